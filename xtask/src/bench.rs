//! `cargo xtask bench`: one table on standard output, and the details behind it on standard error.

mod compile;
mod culling;
mod formats;
mod frames;
mod ioquake3;
mod offscreen;
mod openarena;
mod reload;
mod scale;
mod table;

use crate::corpus::Corpus;
use crate::doom;
use crate::program::Program;
use anyhow::Result;
use clap::ValueEnum;
use std::path::{Path, PathBuf};
use table::{Row, Table};

#[derive(clap::Args)]
pub struct Arguments {
    /// Which parts
    #[arg(value_enum, default_values = ["frames", "formats", "objects", "lights", "traces", "compile", "reload"])]
    parts: Vec<Part>,
    /// A script that times ioquake3 [default: tools/ioquake3.py beside the corpus]
    #[arg(long, value_name = "SCRIPT")]
    ioquake3: Option<PathBuf>,
    /// A script that times ioquake3 with no window, for the part `offscreen`
    #[arg(long, value_name = "SCRIPT")]
    ioquake3_offscreen: Option<PathBuf>,
    /// A folder with ericw-tools' qbsp, vis and light
    #[arg(long, value_name = "FOLDER")]
    ericw_tools: Option<PathBuf>,
    /// The program in peers/bevy, built
    #[arg(long, value_name = "PROGRAM")]
    bevy: Option<PathBuf>,
    #[command(flatten)]
    corpus: Corpus,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// Presented frames, overdraw, the start and memory, beside ioquake3 and the floor
    Frames,
    /// Frames with no window at 1920x1080 and 3840x2160 beside ioquake3, for a hardware GPU
    Offscreen,
    /// A screenshot and a tour of files of each format
    Formats,
    /// Up to a million objects beside Bevy, and level of detail
    Objects,
    /// Lights and shadows beside Bevy
    Lights,
    /// Rays and sweeps
    Traces,
    /// Each stage of the compiler beside ericw-tools
    Compile,
    /// From saving a map to the new picture, beside ericw-tools
    Reload,
    /// Portal flow beside PVS culling
    Culling,
    /// Exact transparency beside plain sorting
    Transparency,
    /// Inputs of growing size
    Scale,
    /// The ray caster beside the rasteriser
    Rays,
    /// Memory over 100,000 frames
    Endurance,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (program, mut table) = (&Program::build()?, Table::default());
    let (corpus, ericw_tools) = (&arguments.corpus, arguments.ericw_tools.as_deref());
    let scenes = |names: &[&str], level: Option<&Path>| {
        let mut command = table::scenes_program()?;
        for (option, path) in [("--bevy", arguments.bevy.as_deref()), ("--level", level)] {
            command.args(path.into_iter().flat_map(|path| [Path::new(option), path]));
        }
        Row::printed_by(command.args(names))
    };
    let first_map = || anyhow::Ok(corpus.maps()?.into_iter().next().map(|map| map.path));
    let details_only = |()| Vec::new();
    let result = arguments.parts.iter().try_for_each(|part| {
        table.0.extend(match part {
            Part::Frames => frames::run(program, corpus, arguments.ioquake3.as_deref()),
            Part::Offscreen => {
                offscreen::run(program, corpus, arguments.ioquake3_offscreen.as_deref())
            }
            Part::Formats => formats::run(program, corpus),
            Part::Objects => scenes(&["memory", "objects", "cubes", "lod"], None),
            Part::Lights => scenes(&["lights"], first_map()?.as_deref()),
            Part::Traces => scenes(&["traces"], first_map()?.as_deref()),
            Part::Compile => compile::run(program, corpus, ericw_tools),
            Part::Reload => reload::run(program, corpus, ericw_tools),
            Part::Culling => culling::run(program, corpus).map(details_only),
            Part::Transparency => scenes(&["transparency"], None),
            Part::Scale => scale::run(program).map(details_only),
            Part::Rays => doom::bench(program, corpus).map(details_only),
            Part::Endurance => scenes(&["endurance"], None),
        }?);
        Ok(())
    });
    // What was measured before a failure still counts.
    print!("{table}");
    result
}
