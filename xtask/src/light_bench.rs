//! Baked light beside ericw-tools': how long it takes, and how alike it looks.

use crate::corpus::Corpus;
use crate::likeness::{brightness, correlation, mean};
use crate::program::{Program, json, number, output, seconds};
use crate::stats::{greatest, least, median};
use anyhow::{Context, Result, ensure};
use embrasure_formats::quake_bsp::{Bsp, Face};
use serde_json::Value;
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
    samples: f64,
}

fn compile(program: &Program, map: &Path, texel: Option<f64>) -> Result<Run> {
    let (mut command, start) = (program.command(), Instant::now());
    command.arg("compile").arg(map).arg("-o").arg(program.scratch("ours.emb"));
    command.args(texel.map(|size| format!("--texel-size={size}")));
    let (report, whole) = (json(&mut command)?, start.elapsed().as_secs_f64());
    let light = whole - number(&report["seconds"], "bsp")? - number(&report["seconds"], "vis")?;
    Ok(Run { whole, light, samples: number(&report["lightmap"], "samples")? })
}

/// Each map is baked as it asks, and again with texels so small that we take as many samples as the
/// peer, which measures a point anew for each face that shares it.
pub fn speed(program: &Program, corpus: &Corpus, peer: Option<&Path>) -> Result<()> {
    let (peer, bsp) =
        (peer.context("this table needs --ericw-tools")?, program.scratch("peer.bsp"));
    println!(
        "| Map | Peer's light, s | Samples | Light, s | Samples | With as many samples, s | Peer's three, s | compile, s |\n|---|--:|--:|--:|--:|--:|--:|--:|"
    );
    let (mut lights, mut wholes) = ([0.0; 3], [0.0; 2]);
    for map in corpus.maps()? {
        let tool = |name: &str, options: &[&str], files: &[&Path]| {
            seconds(Command::new(peer.join(name)).arg("-nolog").args(options).args(files))
        };
        let before =
            tool("qbsp", &["-noclip"], &[&map.path, &bsp])? + tool("vis", &["-nostate"], &[&bsp])?;
        let (theirs, wanted) = (tool("light", &[], &[&bsp])?, peer_samples(&bsp)?);
        let ours = compile(program, &map.path, None)?;
        let (mut dense, mut texel) = (ours, TEXEL);
        let is_librequake = map.path.starts_with(corpus.root.join("librequake"));
        while is_librequake && dense.samples < wanted {
            texel *= (dense.samples / wanted).powf(0.6) * 0.98;
            ensure!(texel > 0.1, "{} never gets as many samples", map.name);
            dense = compile(program, &map.path, Some(texel))?;
        }
        let at_par = if is_librequake { format!("{:.2}", dense.light) } else { String::new() };
        println!(
            "| {} | {theirs:.2} | {wanted} | {:.2} | {} | {at_par} | {:.2} | {:.2} |",
            map.name,
            ours.light,
            ours.samples,
            before + theirs,
            ours.whole
        );
        wholes = [wholes[0] + before + theirs, wholes[1] + ours.whole];
        if is_librequake {
            lights = [lights[0] + theirs, lights[1] + ours.light, lights[2] + dense.light];
        }
    }
    let ([theirs, ours, dense], [their_whole, our_whole]) = (lights, wholes);
    println!(
        "\nLibreQuake light: the peer {theirs:.1} s; ours {ours:.1} s, {:.1} times faster; with as many samples {dense:.1} s, {:.1} times",
        theirs / ours,
        theirs / dense
    );
    println!(
        "All stages: the peer {their_whole:.1} s; ours {our_whole:.1} s, {:.1} times faster",
        their_whole / our_whole
    );
    Ok(())
}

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
        compile(program, &map.path, None)?;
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
