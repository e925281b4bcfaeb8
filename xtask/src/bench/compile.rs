//! The compiler beside ericw-tools, whole process against whole process.

use super::table::Row;
use crate::corpus::{Corpus, Map};
use crate::program::{Program, json, measured, number};
use crate::stats::{geometric_mean, greatest, least};
use anyhow::{Result, ensure};
use embrasure_formats::quake_bsp::{Bsp, Face};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

/// Map units along a texel, in both compilers, where a texture is not scaled.
const TEXEL: f64 = 16.0;

/// How many points the peer measured light at: one for each texel of each face that takes light.
fn peer_samples(path: &Path) -> Result<f64> {
    let bsp = Bsp::parse(&std::fs::read(path)?)?;
    let of_face = |face: &Face| {
        let info = &bsp.texture_infos[face.texture_info as usize];
        let along = |[x, y, z, offset]: [f32; 4]| {
            let corners = bsp.corners[face.corners.clone()].iter();
            let texels = corners.map(|c| f64::from(c.x * x + c.y * y + c.z * z + offset) / TEXEL);
            let texels: Vec<f64> = texels.collect();
            greatest(&texels).ceil() - least(&texels).floor() + 1.0
        };
        if info.flags & 1 == 0 { info.axes.map(along).iter().product() } else { 0.0 }
    };
    Ok(bsp.faces.iter().map(of_face).sum())
}

/// One run of our compiler.
#[derive(Clone, Copy)]
struct Run {
    whole: f64,
    /// All but the tree and the PVS, so reading and writing count towards it as they do for the peer.
    light: f64,
    vis: f64,
    samples: f64,
}

fn compile(program: &Program, map: &Path, texel: Option<f64>) -> Result<Run> {
    let (mut command, start) = (program.command(), Instant::now());
    command.arg("compile").arg(map).arg("-o").arg(program.scratch("ours.emb"));
    command.args(texel.map(|size| format!("--texel-size={size}")));
    let (report, whole) = (json(&mut command)?, start.elapsed().as_secs_f64());
    let vis = number(&report["seconds"], "vis")?;
    let light = whole - number(&report["seconds"], "bsp")? - vis;
    Ok(Run { whole, light, vis, samples: number(&report["lightmap"], "samples")? })
}

/// Our seconds or megabytes, and the peer's.
type Pair = (f64, Option<f64>);

/// Makes the figure of all maps from those of each.
type Summary = fn(&[f64]) -> f64;

struct Figures {
    tree: Pair,
    vis: Pair,
    /// Only LibreQuake's maps ask for much light.
    light: Option<Pair>,
    /// With texels so small that we take as many samples as the peer, which measures a point anew
    /// for each face that shares it.
    dense_light: Option<Pair>,
    whole: Pair,
    memory: Pair,
}

fn measure(program: &Program, map: &Map, is_lit: bool, peer: Option<&Path>) -> Result<Figures> {
    let [bsp, copy, emb] = ["peer.bsp", "ours.bsp", "ours.emb"].map(|name| program.scratch(name));
    let [tree, memory] = measured(
        program
            .command()
            .arg("compile")
            .arg(&map.path)
            .args(["--no-vis", "--no-light", "-o"])
            .arg(&emb),
    )?;
    let ours = compile(program, &map.path, None)?;
    let Some(peer) = peer else {
        let [tree, vis, light, whole, memory] =
            [tree, ours.vis, ours.light, ours.whole, memory].map(|own| (own, None));
        return Ok(Figures {
            tree,
            vis,
            light: is_lit.then_some(light),
            dense_light: None,
            whole,
            memory,
        });
    };
    let tool = |name: &str, options: &[&str], files: &[&Path]| {
        measured(Command::new(peer.join(name)).arg("-nolog").args(options).args(files))
    };
    let [their_tree, their_memory] = tool("qbsp", &["-noclip"], &[&map.path, &bsp])?;
    // Ours goes first, as the peer rewrites its input.
    let [vis, _] = measured(program.command().arg("vis").arg(&bsp).arg("-o").arg(&copy))?;
    let ([their_vis, _], [their_light, _]) =
        (tool("vis", &["-nostate"], &[&bsp])?, tool("light", &[], &[&bsp])?);
    let (mut dense, mut texel, wanted) = (ours, TEXEL, peer_samples(&bsp)?);
    while is_lit && dense.samples < wanted {
        texel *= (dense.samples / wanted).powf(0.6) * 0.98;
        ensure!(texel > 0.1, "{} never gets as many samples", map.name);
        dense = compile(program, &map.path, Some(texel))?;
    }
    let score = map.score(program, &copy)?;
    ensure!(score.wrong == 0, "the PVS of {} hides what can be seen", map.name);
    eprintln!(
        "| {} | {tree:.3}, {their_tree:.2} | {vis:.3}, {their_vis:.2} | {:.3} | {:.2}, {:.2}, {their_light:.2} |",
        map.name, score.tightness, ours.light, dense.light
    );
    Ok(Figures {
        tree: (tree, Some(their_tree)),
        vis: (vis, Some(their_vis)),
        light: is_lit.then_some((ours.light, Some(their_light))),
        dense_light: is_lit.then_some((dense.light, Some(their_light))),
        whole: (ours.whole, Some(their_tree + their_vis + their_light)),
        memory: (memory, Some(their_memory)),
    })
}

pub fn run(program: &Program, corpus: &Corpus, peer: Option<&Path>) -> Result<Vec<Row>> {
    eprintln!(
        "| Map | Tree, s: ours, peer's | PVS, s: the same | Tightness | Light, s: ours, with as many samples, peer's |"
    );
    let of_map = |map: &Map| {
        measure(program, map, map.path.starts_with(corpus.root.join("librequake")), peer)
    };
    let all = corpus.maps()?.iter().map(of_map).collect::<Result<Vec<_>>>()?;
    let row = |(work, unit, tool), summary: Summary, pair: fn(&Figures) -> Option<Pair>| {
        let (ours, theirs): (Vec<_>, Vec<_>) = all.iter().filter_map(pair).unzip();
        let theirs = theirs.into_iter().collect::<Option<Vec<_>>>().map(|theirs| summary(&theirs));
        let work = format!("{work} {} maps", ours.len());
        (!ours.is_empty()).then(|| {
            Row::new(work, unit, summary(&ours)).beside(&format!("ericw-tools {tool}"), theirs)
        })
    };
    let sum: Summary = |all| all.iter().sum();
    let rows = [
        row(("Tree, geometric mean of", "s", "`qbsp`"), geometric_mean, |own| Some(own.tree)),
        row(("Tree, peak memory of", "MB", "`qbsp`"), greatest, |own| Some(own.memory)),
        row(("PVS, geometric mean of", "s", "`vis`"), geometric_mean, |own| Some(own.vis)),
        row(("Light, sum of", "s", "`light`"), sum, |own| own.light),
        row(("Light at as many points, sum of", "s", "`light`"), sum, |own| own.dense_light),
        row(("Whole compile, sum of", "s", "all three"), sum, |own| Some(own.whole)),
    ];
    Ok(rows.into_iter().flatten().collect())
}
