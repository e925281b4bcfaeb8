//! Mazes of any size, to see how the compiler and a frame grow with the level.

use crate::program::{Program, json, number};
use crate::stats::median;
use crate::system;
use anyhow::Result;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

/// Map units from one room to the next.
const PITCH: i64 = 288;

fn brush(map: &mut String, [x0, y0, z0]: [i64; 3], [x1, y1, z1]: [i64; 3]) {
    let planes = [
        [[x0, 0, 0], [x0, 1, 0], [x0, 0, 1]],
        [[x1, 0, 0], [x1, 0, 1], [x1, 1, 0]],
        [[0, y0, 0], [0, y0, 1], [1, y0, 0]],
        [[0, y1, 0], [1, y1, 0], [0, y1, 1]],
        [[0, 0, z0], [1, 0, z0], [0, 1, z0]],
        [[0, 0, z1], [0, 1, z1], [1, 0, z1]],
    ];
    *map += "{\n";
    for points in planes {
        points.iter().for_each(|[x, y, z]| _ = write!(map, "( {x} {y} {z} ) "));
        *map += "wall 0 0 0 1 1\n";
    }
    *map += "}\n";
}

/// A square of rooms, five brushes to each: floor, ceiling, a shut wall, and a wall with a doorway.
/// The pattern repeats every ten rooms, so mazes of every size have the same views from their starts.
fn maze(side: i64) -> String {
    let (mut map, end) = ("{\n\"classname\" \"worldspawn\"\n".to_owned(), side * PITCH);
    for (column, row) in (0..side * side).map(|room| (room % side, room / side)) {
        let (x, y, noise) = (
            column * PITCH,
            row * PITCH,
            ((column % 10 * 10 + row % 10 + 1) * 2_654_435_761) >> 11,
        );
        brush(&mut map, [x, y, -16], [x + PITCH, y + PITCH, 0]);
        brush(&mut map, [x, y, 160], [x + PITCH, y + PITCH, 176]);
        // Each room opens to the west or the south, which joins them all.
        let (opens_west, door) =
            (row == 0 || (column > 0 && noise % 2 == 0), 48 + noise / 2 % 5 * 32);
        for (is_west, from, to) in
            [(!opens_west, 0, PITCH), (opens_west, 0, door), (opens_west, door + 64, PITCH)]
        {
            let (low, high) = if is_west {
                ([x, y + from, 0], [x + 32, y + to, 160])
            } else {
                ([x + from, y, 0], [x + to, y + 32, 160])
            };
            brush(&mut map, low, high);
        }
    }
    for (low, high) in [
        ([-16, 0], [0, end]),
        ([end, 0], [end + 16, end]),
        ([0, -16], [end, 0]),
        ([0, end], [end, end + 16]),
    ] {
        brush(&mut map, [low[0], low[1], -16], [high[0], high[1], 176]);
    }
    map += "}\n";
    for room in 3..7 {
        _ = writeln!(
            map,
            "{{\n\"classname\" \"info_player_start\"\n\"origin\" \"{0} {0} 32\"\n}}",
            room * PITCH + 150
        );
    }
    map
}

/// Compiles a map, and returns the seconds and the peak megabytes.
pub fn measured_compile(program: &Program, map: &Path, level: &Path) -> Result<(f64, f64)> {
    system::install(&["time"])?;
    let report = program.scratch("time.txt");
    let mut timed = Command::new("time");
    let result = json(
        timed
            .args(["--format=%M", "--output"])
            .arg(&report)
            .arg(&program.path)
            .arg("compile")
            .arg(map)
            .arg("-o")
            .arg(level),
    )?;
    anyhow::ensure!(result["sealed"] == true, "{map:?} is not sealed");
    Ok((
        number(&result["seconds"], "total")?,
        std::fs::read_to_string(report)?.trim().parse::<f64>()? * 1024.0 / 1e6,
    ))
}

pub fn run(program: &Program) -> Result<()> {
    let mut mazes = Vec::new();
    for side in [10, 100] {
        let (map, level) =
            (program.scratch("maze.map"), program.scratch(&format!("maze{side}.emb")));
        std::fs::write(&map, maze(side))?;
        mazes.push((
            side * side,
            measured_compile(program, &map, &level)?,
            level,
            [Vec::new(), Vec::new()],
        ));
    }
    for _ in 0..9 {
        for (_, _, level, times) in &mut mazes {
            let frame = json(program.command().arg("bench").arg(&level))?;
            times[0].push(number(&frame, "cull_ms")? * 1e3);
            times[1].push(number(&frame, "cpu_ms")? * 1e3);
        }
    }
    println!(
        "| Rooms | Brushes | Compile, s | Peak, MB | Cull, µs | CPU frame, µs |\n|--:|--:|--:|--:|--:|--:|"
    );
    for (rooms, (seconds, megabytes), _, [cull, cpu]) in mazes {
        println!(
            "| {rooms} | {} | {seconds:.2} | {megabytes:.0} | {:.1} | {:.0} |",
            rooms * 5 + 4,
            median(&cull),
            median(&cpu)
        );
    }
    Ok(())
}
