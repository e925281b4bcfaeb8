//! How much baked light looks like ericw-tools'.

use crate::corpus::Corpus;
use crate::likeness::{brightness, correlation, mean};
use crate::program::{Program, json, output};
use crate::stats::{least, median};
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::path::Path;

/// Draws our bake and the peer's from every player start of the maps that the corpus has both of.
pub fn likeness(program: &Program, corpus: &Corpus) -> Result<()> {
    println!(
        "| Map | Views | Correlation: median | Least | Mean brightness, ours over the peer's |\n|---|--:|--:|--:|--:|"
    );
    let (ours, picture) = (program.scratch("ours.emb"), program.scratch("view.png"));
    for map in corpus.maps()? {
        let theirs = corpus.root.join(format!("reference/compiled/{}.bsp", map.name));
        if !theirs.with_extension("lit").is_file() {
            continue;
        }
        output(
            program
                .command()
                .arg("compile")
                .arg(&map.path)
                .arg("-o")
                .arg(program.scratch("ours.emb")),
        )?;
        let draw = |level: &Path, start: &Value| {
            let eye = [0, 1, 2].map(|axis| start["eye"][axis].to_string()).join(",");
            let view =
                ["--eye", &eye, "--angles", &format!("0,{}", start["yaw"]), "--size", "640x360"];
            output(program.command().arg("shot").arg(level).args(view).arg("-o").arg(&picture))?;
            brightness(&picture)
        };
        let (mut all, mut sums) = (Vec::new(), [0.0; 2]);
        let info = json(program.command().arg("info").arg(&ours))?;
        for start in info["starts"].as_array().context("info lists no starts")? {
            let (own, other) = (draw(&ours, start)?, draw(&theirs, start)?);
            all.push(correlation(&own, &other));
            sums = [sums[0] + mean(&own), sums[1] + mean(&other)];
        }
        let (middle, ratio) = (median(&all), sums[0] / sums[1]);
        println!(
            "| {} | {} | {middle:.3} | {:.3} | {ratio:.3} |",
            map.name,
            all.len(),
            least(&all)
        );
        ensure!(
            middle >= 0.95 && (ratio - 1.0).abs() <= 0.1,
            "{} is lit too differently",
            map.name
        );
    }
    Ok(())
}
