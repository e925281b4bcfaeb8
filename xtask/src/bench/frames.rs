//! OpenArena's levels in a window, beside ioquake3 and the floor. The three take turns, level by level.

use super::ioquake3::{Ioquake3, PLAIN, timed_views};
use super::openarena::measure_levels;
use super::table::{Row, scenes_program};
use crate::corpus::Corpus;
use crate::program::{Program, Watched, json, number};
use crate::stats::{geometric_mean, greatest, median};
use crate::system::VirtualDisplay;
use anyhow::{Context, Result};
use std::path::Path;

/// The figures of one level. Times are in milliseconds, and the start is seconds and megabytes.
struct Figures {
    frame: f64,
    /// `opengl1` and `opengl2`.
    their_frames: Option<[f64; 2]>,
    /// With two mip levels, and magnified.
    floors: [f64; 2],
    overdraw: f64,
    culling_share: f64,
    pipelines_built: f64,
    start: [f64; 2],
    their_start: Option<[f64; 2]>,
}

impl std::fmt::Display for Figures {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { frame, their_frames, floors, overdraw, start, their_start, .. } = self;
        write!(f, "{frame:.1} | {their_frames:.1?} | {floors:.1?} | {overdraw:.3} | ")?;
        write!(f, "{:.1} | {} | ", self.culling_share, self.pipelines_built)?;
        write!(f, "{start:.2?} | {their_start:.2?}")
    }
}

/// None if the peer finds no view in it.
fn measure(
    program: &Program,
    (game, level): (&Path, &str),
    display: &VirtualDisplay,
    peer: Option<&Ioquake3>,
) -> Result<Option<Figures>> {
    let ours = |task: &str| {
        let mut command = program.command();
        display.show(command.arg(task).arg(game).args(["--level", level]));
        command
    };
    let theirs = |renderer| timed_views(peer.map(|peer| peer.script(program, renderer, level)));
    let (views, opengl1) = theirs("opengl1")?;
    if views.is_empty() {
        return Ok(None);
    }
    let (mut frames, mut shares, mut overdraw) = (Vec::new(), Vec::new(), 0.0);
    for view in &views {
        let timed =
            json(ours("bench").args(view).args(["--frames", "26", "--window"]).args(PLAIN))?;
        frames.push(number(&timed, "frame_ms")?);
        shares.push(number(&timed, "cull_ms")? / number(&timed, "frame_ms")? * 100.0);
    }
    let floors = Row::printed_by(display.show(scenes_program()?.arg("floor")))?;
    let (_, opengl2) = theirs("opengl2")?;
    for view in &views {
        let counted = json(
            ours("shot")
                .args(view)
                .args(["--show", "overdraw", "-o"])
                .arg(program.scratch("overdraw.png")),
        )?;
        overdraw += number(&counted, "solid_overdraw")? / views.len() as f64;
    }
    let tour = json(ours("bench").args(["--frames", "300", "--size", "160x90"]))?;

    let window = Watched::start(&mut ours("view"))?;
    window.wait_for("shown:")?;
    let start = [window.seconds(), window.peak_megabytes()?];
    drop(window);
    Ok(Some(Figures {
        frame: geometric_mean(&frames),
        their_frames: opengl1.zip(opengl2).map(Into::into),
        floors: [floors.first().context("there is no floor")?.ours, floors[floors.len() - 1].ours],
        overdraw,
        culling_share: greatest(&shares),
        pipelines_built: number(&tour, "pipelines_built")?,
        start,
        their_start: peer.map(|peer| peer.start(level)).transpose()?,
    }))
}

pub fn run(program: &Program, corpus: &Corpus, script: Option<&Path>) -> Result<Vec<Row>> {
    let script = script.map_or_else(|| corpus.root.join("../tools/ioquake3.py"), Path::to_owned);
    let display = VirtualDisplay::start()?;
    let peer = Ioquake3::find(script, &display.name);
    eprintln!(
        "| Level | Frame, ms | opengl1, opengl2 | Floors | Overdraw | Culling, % | Pipelines | Start, s and MB | ioquake3's |"
    );
    let all = measure_levels(program, corpus, |level| {
        let figures = measure(program, (&corpus.openarena, level), &display, peer.as_ref())?;
        Ok(figures.inspect(|figures| eprintln!("| {level} | {figures} |")))
    })?;

    let each = |figure: &dyn Fn(&Figures) -> f64| all.iter().map(figure).collect::<Vec<_>>();
    let mean = |figure: &dyn Fn(&Figures) -> Option<f64>| {
        all.iter().map(figure).collect::<Option<Vec<_>>>().map(|all| geometric_mean(&all))
    };
    let frame = || {
        Row::new(
            format!("Presented frame, window, {} levels", all.len()),
            "ms",
            geometric_mean(&each(&|own| own.frame)),
        )
    };
    let lead = |own: &&Figures| own.their_frames.map_or(1.0, |theirs| theirs[0] / own.frame);
    let closest =
        all.iter().min_by(|a, b| lead(a).total_cmp(&lead(b))).context("there are no levels")?;
    let start = |place: usize, work, unit| {
        Row::new(work, unit, geometric_mean(&each(&|own| own.start[place])))
            .beside("ioquake3 `opengl1`", mean(&|own| Some(own.their_start?[place])))
    };
    Ok(vec![
        frame().beside("ioquake3 `opengl1`", mean(&|own| Some(own.their_frames?[0]))),
        frame().beside("ioquake3 `opengl2`", mean(&|own| Some(own.their_frames?[1]))),
        frame().beside("Floor, two mip levels", mean(&|own| Some(own.floors[0]))),
        frame().beside("Floor, magnified", mean(&|own| Some(own.floors[1]))),
        Row::new("Presented frame, the closest level", "ms", closest.frame)
            .beside("ioquake3 `opengl1`", closest.their_frames.map(|theirs| theirs[0])),
        Row::new(
            "Solid overdraw, mean",
            "times",
            each(&|own| own.overdraw).iter().sum::<f64>() / all.len() as f64,
        ),
        Row::new(
            "Culling's share of a frame, median of each level's worst view",
            "%",
            median(&each(&|own| own.culling_share)),
        ),
        Row::new(
            "Pipelines built during the tours",
            "count",
            each(&|own| own.pipelines_built).iter().sum(),
        ),
        start(0, "From starting the viewer to its first frame", "s"),
        start(1, "Peak memory by then", "MB"),
    ])
}
