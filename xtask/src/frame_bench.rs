//! Presented frames beside ioquake3's, view by view.

use crate::corpus::Corpus;
use crate::program::{Program, json, number, output};
use crate::stats::{geometric_mean, greatest, least, median};
use crate::system::{self, VirtualDisplay};
use anyhow::{Result, ensure};
use std::path::Path;
use std::process::Command;

/// The two programs take turns this often, and each figure is the median.
const ROUNDS: usize = 3;

pub fn run(program: &Program, corpus: &Corpus, script: Option<&Path>) -> Result<()> {
    let script = script.map_or_else(|| corpus.root.join("../tools/ioquake3.py"), Path::to_owned);
    ensure!(script.exists(), "{script:?} is missing; see --ioquake3");
    let mut levels: Vec<String> = corpus.table("reference/ioquake3/views.tsv")?[1..]
        .iter()
        .map(|row| row[0].clone())
        .collect();
    levels.dedup();
    system::install(&["openarena", "libgl1-mesa-dri", "python3-pil"])?;
    let display = VirtualDisplay::start()?;

    println!(
        "| View | ioquake3 opengl1, ms | Embrasure, ms | Times faster | Culling, % of frame |\n|---|--:|--:|--:|--:|"
    );
    let (mut ratios, mut shares) = (Vec::new(), Vec::new());
    for level in &levels {
        // For each view: the peer's times, ours, and our culling times.
        let mut views: Vec<[Vec<f64>; 3]> = Vec::new();
        for _ in 0..ROUNDS {
            let mut peer = Command::new("/usr/bin/python3");
            let rows = output(
                peer.arg(&script)
                    .args(["opengl1", level])
                    .arg(program.scratch(""))
                    .env("DISPLAY", &display.name),
            )?;
            views.resize(rows.lines().count(), Default::default());
            for (row, times) in rows.lines().zip(&mut views) {
                let row: Vec<&str> = row.split('\t').collect();
                let view = [
                    "--level",
                    level,
                    "--eye",
                    &row[1..4].join(","),
                    "--angles",
                    &format!("0,{}", row[4]),
                    "--frames",
                    "26",
                    "--window",
                ];
                let ours = json(
                    program
                        .command()
                        .arg("bench")
                        .arg(&corpus.openarena)
                        .args(view)
                        .env("DISPLAY", &display.name)
                        .env_remove("WAYLAND_DISPLAY"),
                )?;
                let round =
                    [row[5].parse()?, number(&ours, "frame_ms")?, number(&ours, "cull_ms")?];
                times.iter_mut().zip(round).for_each(|(all, time)| all.push(time));
            }
        }
        for (view, times) in views.iter().enumerate() {
            let [theirs, ours, cull] = times.each_ref().map(|all| median(all));
            println!(
                "| {level}-{view} | {theirs:.1} | {ours:.1} | {:.2} | {:.2} |",
                theirs / ours,
                cull / ours * 100.0
            );
            ratios.push(theirs / ours);
            shares.push(cull / ours * 100.0);
        }
    }
    let faster = ratios.iter().filter(|&&ratio| ratio > 1.0).count();
    println!(
        "\n{:.2} times faster by geometric mean; faster on {faster} of {} views, least {:.2}",
        geometric_mean(&ratios),
        ratios.len(),
        least(&ratios)
    );
    println!(
        "culling: median {:.2}% of a frame, greatest {:.2}%",
        median(&shares),
        greatest(&shares)
    );
    Ok(())
}
