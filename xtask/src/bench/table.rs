//! The summary of a run.

use crate::program::{cargo, output, run, target_folder};
use anyhow::{Context, Result};
use std::process::{Command, Stdio};

pub struct Row {
    pub work: String,
    unit: String,
    pub ours: f64,
    /// Its name, and its figure if it is installed.
    peer: Option<(String, Option<f64>)>,
}

impl Row {
    pub fn new(work: impl Into<String>, unit: &str, ours: f64) -> Self {
        Self { work: work.into(), unit: unit.into(), ours, peer: None }
    }

    /// For a figure of which less is better.
    pub fn beside(self, peer: &str, theirs: Option<f64>) -> Self {
        Self { peer: Some((peer.into(), theirs)), ..self }
    }

    /// Those of the [`scenes_program`].
    pub fn printed_by(command: &mut Command) -> Result<Vec<Self>> {
        let row = |line: &str| {
            let [work, unit, ours, peer, theirs] =
                line.split('\t').collect::<Vec<_>>().try_into().ok()?;
            let row = Self::new(work, unit, ours.parse().ok()?);
            Some(if peer.is_empty() { row } else { row.beside(peer, theirs.parse().ok()) })
        };
        output(command.stderr(Stdio::inherit()))?
            .lines()
            .map(row)
            .collect::<Option<_>>()
            .context("a row cannot be read")
    }
}

/// The benchmarks that need the library rather than the program.
pub fn scenes_program() -> Result<Command> {
    run(cargo().args([
        "build",
        "--quiet",
        "--release",
        "--workspace",
        "--bin",
        "embrasure-benches",
    ]))?;
    Ok(Command::new(target_folder()?.join("release/embrasure-benches")))
}

/// To three significant digits, or in whole numbers.
fn figure(value: f64) -> String {
    let places = if value == 0.0 { 0.0 } else { 2.0 - value.abs().log10().floor() };
    format!("{value:.*}", places.clamp(0.0, 4.0) as usize)
}

#[derive(Default)]
pub struct Table(pub Vec<Row>);

impl std::fmt::Display for Table {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        if !self.0.is_empty() {
            writeln!(
                f,
                "| Work | Unit | Embrasure | Peer | Its figure | Ratio |\n|---|---|--:|---|--:|--:|"
            )?;
        }
        self.0.iter().try_for_each(|Row { work, unit, ours, peer }| {
            let comparison = match peer {
                Some((name, Some(theirs))) => {
                    format!("{name} | {} | {}", figure(*theirs), figure(theirs / ours))
                }
                Some((name, None)) => format!("{name} | not installed |"),
                None => "| |".into(),
            };
            writeln!(f, "| {work} | {unit} | {} | {comparison} |", figure(*ours))
        })
    }
}
