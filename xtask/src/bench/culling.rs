//! Portal flow beside PVS culling, on each map's tour of its player starts.

use crate::corpus::Corpus;
use crate::program::{Program, json, number, output};
use crate::stats::{geometric_mean, greatest, median};
use anyhow::Result;

/// The two modes take turns this often, and each time is the median.
const ROUNDS: usize = 3;

pub fn run(program: &Program, corpus: &Corpus) -> Result<()> {
    eprintln!(
        "| Map | Triangles, pvs | portals | % of level | Cull, µs, pvs | portals | Frame, ms, pvs | portals |\n|---|--:|--:|--:|--:|--:|--:|--:|"
    );
    let (mut totals, mut shares, mut culls, mut ratios, level) =
        ([0.0; 2], Vec::new(), Vec::new(), Vec::new(), program.scratch("level.emb"));
    for map in corpus.maps()? {
        output(program.command().arg("compile").arg(&map.path).arg("-o").arg(&level))?;
        let mut runs = [Vec::new(), Vec::new()];
        for turn in 0..ROUNDS * 2 {
            let mode = ["--frames", "48", "--cull", ["pvs", "portals"][turn % 2]];
            runs[turn % 2].push(json(program.command().arg("bench").arg(&level).args(mode))?);
        }
        let both = |field: &str| -> Result<[f64; 2]> {
            let of_mode = |mode: usize| {
                runs[mode].iter().map(|run| number(run, field)).collect::<Result<Vec<_>>>()
            };
            Ok([median(&of_mode(0)?), median(&of_mode(1)?)])
        };
        let (triangles, cull, frame) =
            (both("mean_triangles_drawn")?, both("cull_ms")?.map(|ms| ms * 1e3), both("frame_ms")?);
        let share = triangles[1] / both("triangles_total")?[1] * 100.0;
        eprintln!(
            "| {} | {:.0} | {:.0} | {share:.1} | {:.0} | {:.0} | {:.1} | {:.1} |",
            map.name, triangles[0], triangles[1], cull[0], cull[1], frame[0], frame[1]
        );
        totals = [totals[0] + triangles[0], totals[1] + triangles[1]];
        shares.push(share);
        culls.push(cull[1]);
        ratios.push(frame[1] / frame[0]);
    }
    let mean_share = shares.iter().sum::<f64>() / shares.len() as f64;
    eprintln!(
        "\nportal flow draws {:.2} of the PVS's triangles, and {mean_share:.1}% of a level (median {:.1}%)",
        totals[1] / totals[0],
        median(&shares)
    );
    eprintln!(
        "it culls in a median of {:.0} µs; its frames take {:.2} of the time, at worst {:.2}",
        median(&culls),
        geometric_mean(&ratios),
        greatest(&ratios)
    );
    Ok(())
}
