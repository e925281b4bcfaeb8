//! Mazes and terrain of any size, to see how time and memory grow.

use crate::program::{Program, json, measured, number};
use anyhow::{Result, ensure};
use std::fmt::Write;
use std::path::Path;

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

/// Hilly ground of `side` by `side` squares, two triangles to each.
fn terrain(side: usize) -> String {
    let (mut obj, row) = (String::from("s 1\n"), side + 1);
    for point in 0..row * row {
        let [x, z] = [point % row, point / row].map(|steps| steps as f64 / side as f64 * 100.0);
        _ = writeln!(obj, "v {x:.3} {:.3} {z:.3}", (x * 0.3).sin() * (z * 0.2).cos() * 4.0);
    }
    for first in (0..side * row).filter(|point| point % row < side).map(|point| point + 1) {
        _ = writeln!(obj, "f {first} {} {} {}", first + row, first + row + 1, first + 1);
    }
    obj
}

pub fn run(program: &Program) -> Result<()> {
    let both = |[seconds, megabytes]: [f64; 2]| format!("{seconds:.2} s, {megabytes:.0} MB");
    let row = |name: String, compiled: String, file: &Path, size: &str| {
        let loaded = both(measured(program.command().arg("info").arg(file))?);
        let timed = json(
            program.command().arg("bench").arg(file).args(["--frames", "40", "--size", size]),
        )?;
        let shot = measured(
            program
                .command()
                .arg("shot")
                .arg(file)
                .args(["--size", size, "-o"])
                .arg(program.scratch("shot.png")),
        )?;
        let (cull, frame) = (number(&timed, "cull_ms")? * 1e3, number(&timed, "frame_ms")?);
        eprintln!(
            "| {name} | {compiled} | {loaded} | {} | {cull:.0} µs | {frame:.1} ms |",
            both(shot)
        );
        anyhow::Ok(())
    };
    eprintln!(
        "| Input | `compile` | `info` | `shot` | Culling | Frame |\n|---|--:|--:|--:|--:|--:|"
    );
    let [map, level, model] =
        ["maze.map", "maze.emb", "terrain.obj"].map(|name| program.scratch(name));
    for side in [100, 32, 10] {
        std::fs::write(&map, maze(side))?;
        let compiled = measured(program.command().arg("compile").arg(&map).arg("-o").arg(&level))?;
        ensure!(program.query(&level, &["sealed".into()])? == ["yes"], "the maze leaks");
        row(
            format!("Maze of {} brushes", side * side * 5 + 4),
            both(compiled),
            &level,
            "1280x720",
        )?;
    }
    row("The same at ten times the pixels".into(), String::new(), &level, "4048x2276")?;
    for side in [707, 224] {
        std::fs::write(&model, terrain(side))?;
        row(format!("OBJ of {} triangles", side * side * 2), String::new(), &model, "1280x720")?;
    }
    Ok(())
}
