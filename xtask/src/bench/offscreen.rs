//! OpenArena's levels with no window, at the sizes that a hardware GPU draws, beside ioquake3.

use super::ioquake3::{PLAIN, script, timed_views};
use super::openarena::measure_levels;
use super::table::Row;
use crate::corpus::Corpus;
use crate::program::{Program, json, number};
use crate::stats::geometric_mean;
use anyhow::{Context, Result};
use std::path::Path;

/// The milliseconds of a level's frames.
struct Figures {
    plain: f64,
    /// From its first view, with 4 samples and 8x anisotropy.
    smooth: f64,
    /// `opengl1` and `opengl2`.
    theirs: Option<[f64; 2]>,
}

/// None if the peer finds no view in it.
fn measure(
    program: &Program,
    (game, level, size): (&Path, &str, &str),
    peer: Option<&Path>,
) -> Result<Option<Figures>> {
    let theirs = |renderer| {
        let mut command = peer.map(|path| script(path, program, renderer, level));
        if let Some(command) = &mut command {
            command.arg(size);
        }
        timed_views(command)
    };
    let (views, opengl1) = theirs("opengl1")?;
    let Some(first) = views.first() else { return Ok(None) };
    let ours = |view: &Vec<String>, quality: [&str; 2]| {
        let mut command = program.command();
        command.arg("bench").arg(game).args(["--level", level, "--size", size, "--frames=200"]);
        number(&json(command.args(view).args(quality))?, "frame_ms")
    };
    let plain = views.iter().map(|view| ours(view, PLAIN)).collect::<Result<Vec<_>>>()?;
    let (_, opengl2) = theirs("opengl2")?;
    Ok(Some(Figures {
        plain: geometric_mean(&plain),
        smooth: ours(first, ["--msaa=4", "--anisotropy=8"])?,
        theirs: opengl1.zip(opengl2).map(Into::into),
    }))
}

fn rows(program: &Program, corpus: &Corpus, peer: Option<&Path>, size: &str) -> Result<[Row; 4]> {
    eprintln!("| Level at {size} | Frame, ms | opengl1, opengl2 | Smooth, ms |");
    let all = measure_levels(program, corpus, |level| {
        Ok(measure(program, (&corpus.openarena, level, size), peer)?.inspect(|own| {
            eprintln!("| {level} | {:.3} | {:.3?} | {:.3} |", own.plain, own.theirs, own.smooth);
        }))
    })?;
    let mean =
        |figure: fn(&Figures) -> f64| geometric_mean(&all.iter().map(figure).collect::<Vec<_>>());
    let beside = |place: usize, peer| {
        let theirs = all.iter().map(|own| Some(own.theirs?[place])).collect::<Option<Vec<_>>>();
        Row::new(format!("Frame, {size}, {} levels", all.len()), "ms", mean(|own| own.plain))
            .beside(peer, theirs.map(|theirs| geometric_mean(&theirs)))
    };
    let fastest = |own: &Figures| own.theirs.map(|[first, second]| first.min(second));
    let lead = |own: &&Figures| fastest(own).map_or(1.0, |theirs| theirs / own.plain);
    let closest =
        all.iter().min_by(|a, b| lead(a).total_cmp(&lead(b))).context("there are no levels")?;
    Ok([
        beside(0, "ioquake3 `opengl1`"),
        beside(1, "ioquake3 `opengl2`"),
        Row::new(format!("Frame, {size}, the closest level"), "ms", closest.plain)
            .beside("The faster of the two", fastest(closest)),
        Row::new(format!("Frame, {size}, 4 samples, 8x anisotropy"), "ms", mean(|own| own.smooth)),
    ])
}

pub fn run(program: &Program, corpus: &Corpus, peer: Option<&Path>) -> Result<Vec<Row>> {
    let mut all = Vec::new();
    for size in ["1920x1080", "3840x2160"] {
        all.extend(rows(program, corpus, peer, size)?);
    }
    Ok(all)
}
