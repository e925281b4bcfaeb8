//! From saving a map to the new picture in the window, beside ericw-tools' `qbsp`.

use super::table::Row;
use crate::corpus::Corpus;
use crate::program::{Program, Watched, measured, output};
use crate::stats::{greatest, median};
use crate::system::{self, VirtualDisplay};
use anyhow::Result;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

/// LibreQuake's largest maps.
const MAPS: [&str; 3] = ["e4/lq_e4m3", "e1/lq_e1m1", "e3/lq_e3m4"];
const SAVES: usize = 5;

pub fn run(program: &Program, corpus: &Corpus, peer: Option<&Path>) -> Result<Vec<Row>> {
    system::install(&["xdotool"])?;
    let (display, game) = (VirtualDisplay::start()?, corpus.root.join("librequake"));
    let xdotool = |arguments: &str| {
        output(Command::new("xdotool").env("DISPLAY", &display.name).args(arguments.split(' ')))
    };
    let mut rows = Vec::new();
    for name in MAPS {
        let (source, map) =
            (game.join(format!("lq1/maps/src/{name}.map")), program.scratch("edited.map"));
        let compile = |peer: &Path| {
            let mut qbsp = Command::new(peer.join("qbsp"));
            qbsp.args(["-noclip", "-nolog"]).arg(&source).arg(program.scratch("peer.bsp"));
            let times = (0..3).map(|_| Ok(measured(&mut qbsp)?[0]));
            anyhow::Ok(median(&times.collect::<Result<Vec<_>>>()?))
        };
        let theirs = peer.map(compile).transpose()?;

        let text = std::fs::read(&source)?;
        std::fs::write(&map, &text)?;
        let mut command = program.command();
        let viewer = Watched::start(
            display.show(command.arg(&map).arg("--data").arg(game.join("texture-wads"))),
        )?;

        // Each save comes while the light of the one before is being baked.
        let mut ours = Vec::new();
        for _ in 0..SAVES {
            viewer.wait_for("shown: PVS")?;
            std::thread::sleep(Duration::from_millis(700));
            let start = Instant::now();
            std::fs::write(&map, &text)?;
            viewer.wait_for("shown: geometry")?;
            ours.push(start.elapsed().as_secs_f64());
        }

        // K prints the camera. It is pressed from one more save until the light is on show.
        viewer.wait_for("shown: PVS")?;
        xdotool("search --name Embrasure windowfocus --sync")?;
        std::fs::write(&map, &text)?;
        let (mut answers, mut is_lit) = (Vec::new(), false);
        while !is_lit {
            let start = Instant::now();
            xdotool("key --delay 0 k")?;
            is_lit =
                viewer.wait_for("copied:")?.iter().any(|line| line.starts_with("shown: light"));
            answers.push(start.elapsed().as_secs_f64() * 1e3);
            std::thread::sleep(Duration::from_millis(50));
        }
        let (name, usual, worst) = (&name[3..], median(&answers), greatest(&answers));
        eprintln!("{name}: a key is answered in {usual:.0} ms meanwhile, and at worst {worst:.0}");
        let row =
            Row::new(format!("From saving `{name}` to its picture, window"), "s", median(&ours));
        rows.push(row.beside("ericw-tools `qbsp`", theirs));
    }
    Ok(rows)
}
