//! Times scenes that are built in code. `cargo xtask bench` runs it, and takes the rows of its
//! summary from standard output. Details go to standard error.

mod endurance;
mod floor;
mod lights;
mod objects;
mod stage;
mod timing;
mod traces;
mod transparency;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};
use std::path::PathBuf;

#[derive(Parser)]
struct Arguments {
    #[arg(value_enum)]
    tables: Vec<Table>,
    /// The program in `peers/bevy`, built
    #[arg(long)]
    bevy: Option<PathBuf>,
    /// A level to spread lights or traces through
    #[arg(long)]
    level: Option<PathBuf>,
    /// A folder for a picture of each scene
    #[arg(long)]
    pictures: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Table {
    Memory,
    Objects,
    Cubes,
    Lod,
    Lights,
    Transparency,
    Traces,
    Endurance,
    Floor,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let (mut bench, bevy) = (timing::Bench::new(arguments.pictures)?, arguments.bevy.as_deref());
    arguments.tables.iter().try_for_each(|table| match table {
        Table::Memory => objects::memory(&mut bench),
        Table::Objects => objects::culling(bevy),
        Table::Cubes => objects::frames(&mut bench, bevy),
        Table::Lod => objects::level_of_detail(&mut bench),
        Table::Lights => lights::run(&mut bench, bevy, arguments.level.as_deref()),
        Table::Transparency => transparency::run(&mut bench),
        Table::Traces => traces::run(arguments.level.as_deref().context("traces need --level")?),
        Table::Endurance => endurance::run(&mut bench),
        Table::Floor => floor::run(),
    })
}
