//! From saving a map to the new picture in the window, beside ericw-tools' `qbsp`.

use crate::corpus::Corpus;
use crate::program::{Program, Running, output, seconds};
use crate::stats::{greatest, median};
use crate::system::{self, VirtualDisplay};
use anyhow::{Context, Result};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

/// LibreQuake's largest maps.
const MAPS: [&str; 3] = ["e4/lq_e4m3", "e1/lq_e1m1", "e3/lq_e3m4"];
const SAVES: usize = 5;

/// Waits for a line that starts so. It says whether the light has arrived meanwhile.
fn wait_for(log: &Receiver<String>, start: &str) -> Result<bool> {
    let mut is_lit = false;
    loop {
        let line = log.recv_timeout(Duration::from_secs(300)).context("the window has stopped")?;
        is_lit |= line.starts_with("shown: light");
        if line.starts_with(start) {
            return Ok(is_lit);
        }
    }
}

pub fn run(program: &Program, corpus: &Corpus, peer: Option<&Path>) -> Result<()> {
    let qbsp = peer.context("this table needs --ericw-tools")?.join("qbsp");
    system::install(&["xdotool"])?;
    let (display, game) = (VirtualDisplay::start()?, corpus.root.join("librequake"));
    let xdotool = |arguments: &str| {
        output(Command::new("xdotool").env("DISPLAY", &display.name).args(arguments.split(' ')))
    };
    println!(
        "| Map | qbsp, s | Save to picture, s | Share | Answer to a key, ms: median | Worst |\n|---|--:|--:|--:|--:|--:|"
    );
    for name in MAPS {
        let (source, map) =
            (game.join(format!("lq1/maps/src/{name}.map")), program.scratch("edited.map"));
        let compile = |_| {
            seconds(
                Command::new(&qbsp)
                    .args(["-noclip", "-nolog"])
                    .arg(&source)
                    .arg(program.scratch("peer.bsp")),
            )
        };
        let theirs = median(&(0..3).map(compile).collect::<Result<Vec<_>>>()?);

        let text = std::fs::read(&source)?;
        std::fs::write(&map, &text)?;
        let mut command = program.command();
        command.arg(&map).arg("--data").arg(game.join("texture-wads")).stderr(Stdio::piped());
        let mut viewer =
            Running(command.env("DISPLAY", &display.name).env_remove("WAYLAND_DISPLAY").spawn()?);
        let (errors, (sender, log)) =
            (viewer.0.stderr.take().context("no output")?, mpsc::channel());
        std::thread::spawn(move || {
            BufReader::new(errors)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });

        // Each save comes while the light of the one before is being baked.
        let mut ours = Vec::new();
        for _ in 0..SAVES {
            wait_for(&log, "shown: PVS")?;
            std::thread::sleep(Duration::from_millis(700));
            let start = Instant::now();
            std::fs::write(&map, &text)?;
            wait_for(&log, "shown: geometry")?;
            ours.push(start.elapsed().as_secs_f64());
        }

        // K prints the camera. It is pressed from one more save until the light is on show.
        wait_for(&log, "shown: PVS")?;
        xdotool("search --name Embrasure windowfocus --sync")?;
        std::fs::write(&map, &text)?;
        let (mut answers, mut is_lit) = (Vec::new(), false);
        while !is_lit {
            let start = Instant::now();
            xdotool("key --delay 0 k")?;
            is_lit = wait_for(&log, "copied:")?;
            answers.push(start.elapsed().as_secs_f64() * 1e3);
            std::thread::sleep(Duration::from_millis(50));
        }
        let (ours, usual, worst) = (median(&ours), median(&answers), greatest(&answers));
        println!(
            "| {} | {theirs:.2} | {ours:.2} | {:.2} | {usual:.0} | {worst:.0} |",
            &name[3..],
            ours / theirs
        );
    }
    Ok(())
}
