//! Checks over every outside level.

use crate::corpus::Corpus;
use crate::program::{Program, json, measured, number};
use crate::stats::{geometric_mean, greatest, least};
use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use std::ffi::OsString;

#[derive(Clone, Copy, ValueEnum)]
pub enum Check {
    /// Every OpenArena level and BSP file opens and draws something
    Draw,
    /// Every map compiles sealed, answers its samples and has a tight PVS
    Compile,
    /// Culling does not change the picture in any map or level
    Verify,
    /// Freedoom's levels look alike by triangles and by rays, with no holes
    Doom,
}

/// The arguments that name each OpenArena level.
fn openarena_sources(program: &Program, corpus: &Corpus) -> Result<Vec<Vec<OsString>>> {
    Ok(corpus
        .openarena_levels(program)?
        .into_iter()
        .map(|name| vec![corpus.openarena.clone().into(), "--level".into(), name.into()])
        .collect())
}

fn draw(program: &Program, corpus: &Corpus) -> Result<()> {
    let (mut sources, picture) =
        (openarena_sources(program, corpus)?, program.scratch("level.png"));
    sources.extend(corpus.quake_levels()?.into_iter().map(|path| vec![path.into()]));
    for source in &sources {
        let frame = json(
            program
                .command()
                .arg("shot")
                .args(source)
                .args(["--size", "320x180", "-o"])
                .arg(&picture),
        )?;
        let pixels = image::open(&picture)?.into_rgb8();
        let is_blank = pixels.pixels().all(|pixel| pixel == pixels.get_pixel(0, 0));
        ensure!(number(&frame, "triangles_drawn")? > 0.0 && !is_blank, "{source:?} shows nothing");
    }
    println!("{} levels open and draw", sources.len());
    Ok(())
}

fn compile(program: &Program, corpus: &Corpus) -> Result<()> {
    let (mut tightness, mut solid, mut memory, level) =
        (Vec::new(), Vec::new(), Vec::new(), program.scratch("level.emb"));
    for map in corpus.maps()? {
        memory.push(
            measured(program.command().arg("compile").arg(&map.path).arg("-o").arg(&level))?[1],
        );
        anyhow::ensure!(
            program.query(&level, &["sealed".into()])? == ["yes"],
            "{} leaks",
            map.name
        );
        let score = map.score(program, &level)?;
        ensure!(score.wrong == 0, "{} has {} wrong answers", map.name, score.wrong);
        tightness.push(score.tightness);
        solid.push(score.solid_share);
    }
    let (tightness, solid) = (geometric_mean(&tightness), least(&solid));
    println!("{} maps sealed, no wrong sight line or open point", memory.len());
    println!(
        "solid points right: at least {:.0}% a map; tightness {tightness:.3}; peak memory {:.0} MB",
        solid * 100.0,
        greatest(&memory)
    );
    ensure!(
        solid >= 0.98 && tightness <= 1.03,
        "too many solid points are wrong, or the PVS is too loose"
    );
    Ok(())
}

fn verify(program: &Program, corpus: &Corpus) -> Result<()> {
    let files = corpus.maps()?.into_iter().map(|map| map.path).chain(corpus.quake_levels()?);
    let mut sources: Vec<Vec<OsString>> =
        files.map(|path| vec![path.into(), "--views=200".into()]).collect();
    sources.extend(
        openarena_sources(program, corpus)?
            .into_iter()
            .map(|source| [source, vec!["--starts".into()]].concat()),
    );
    let (mut views, mut differing, mut shares) = (0.0, 0.0, Vec::new());
    for source in &sources {
        let run = program
            .command()
            .arg("verify")
            .args(source)
            .args(["--size", "320x180", "--json", "-o"])
            .arg(program.scratch(""))
            .output()?;
        let result: serde_json::Value = serde_json::from_slice(&run.stdout)
            .with_context(|| String::from_utf8_lossy(&run.stderr).into_owned())?;
        if !run.status.success() {
            println!("{source:?}: {}", result["differing"]);
        }
        let through_walls = result["seeing_through_invisible_walls"].as_array().map_or(0, Vec::len);
        if through_walls > 0 {
            println!("{source:?} sees through invisible walls in {through_walls} unculled views");
        }
        views += number(&result, "views")?;
        differing += number(&result, "views_differing")?;
        shares.push(number(&result, "worst_pixel_share")?);
    }
    println!(
        "{} levels, {views} views, {differing} differing; the worst in {:.3}% of pixels",
        sources.len(),
        greatest(&shares) * 100.0
    );
    ensure!(differing == 0.0, "culling changes some pictures");
    Ok(())
}

pub fn run(program: &Program, corpus: &Corpus, checks: &[Check]) -> Result<()> {
    (if checks.is_empty() { Check::value_variants() } else { checks }).iter().try_for_each(
        |check| match check {
            Check::Draw => draw(program, corpus),
            Check::Compile => compile(program, corpus),
            Check::Verify => verify(program, corpus),
            Check::Doom => crate::doom::sweep(program, corpus),
        },
    )
}
