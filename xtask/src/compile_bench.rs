//! The compiler beside ericw-tools, whole process against whole process.

use crate::corpus::Corpus;
use crate::program::{Program, seconds};
use crate::stats::{geometric_mean, least};
use anyhow::{Context, Result};
use std::path::Path;
use std::process::Command;

pub fn run(program: &Program, corpus: &Corpus, peer: Option<&Path>) -> Result<()> {
    let peer = peer.context("this table needs --ericw-tools")?;
    let [bsp, ours, emb] = ["peer.bsp", "ours.bsp", "ours.emb"].map(|name| program.scratch(name));
    println!(
        "| Map | qbsp, s | compile, s | Times faster | Peer's vis, s | vis, s | Times faster | Tightness |\n|---|--:|--:|--:|--:|--:|--:|--:|"
    );
    let (mut trees, mut vises, mut tightness, mut wrong) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for map in corpus.maps()? {
        let their_tree = seconds(
            Command::new(peer.join("qbsp")).args(["-noclip", "-nolog"]).arg(&map.path).arg(&bsp),
        )?;
        let our_tree = seconds(
            program
                .command()
                .arg("compile")
                .arg(&map.path)
                .args(["--no-vis", "--no-light", "-o"])
                .arg(&emb),
        )?;
        // Ours goes first, as the peer rewrites its input.
        let our_vis = seconds(program.command().arg("vis").arg(&bsp).arg("-o").arg(&ours))?;
        let their_vis =
            seconds(Command::new(peer.join("vis")).args(["-nolog", "-nostate"]).arg(&bsp))?;
        let score = map.score(program, &ours)?;
        let (tree, vis) = (their_tree / our_tree, their_vis / our_vis);
        println!(
            "| {} | {their_tree:.2} | {our_tree:.3} | {tree:.1} | {their_vis:.2} | {our_vis:.3} | {vis:.1} | {:.3} |",
            map.name, score.tightness
        );
        trees.push(tree);
        vises.push(vis);
        tightness.push(score.tightness);
        wrong += score.wrong;
    }
    println!(
        "\ncompile: {:.1} times faster by geometric mean, least {:.1}",
        geometric_mean(&trees),
        least(&trees)
    );
    println!(
        "vis: {:.1} times faster, least {:.1}; tightness {:.3}; {wrong} wrong answers",
        geometric_mean(&vises),
        least(&vises),
        geometric_mean(&tightness)
    );
    Ok(())
}
