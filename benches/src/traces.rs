//! Rays and sweeps through a level.

use crate::timing::{medians, point, report};
use anyhow::{Context, Result};
use embrasure::{LoadOptions, Scene, Shape};
use std::path::Path;

const COUNT: usize = 20_000;
/// Metres.
const LENGTH: f32 = 64.0;

pub fn run(path: &Path) -> Result<()> {
    let level = embrasure::load(path, &LoadOptions::default())?.level;
    let mut random = fastrand::Rng::with_seed(1);
    let line = |_| {
        let from = random.choice(&level.starts)?.eye;
        Some((from, from + point(&mut random, 1.0).normalize() * LENGTH))
    };
    let lines: Vec<_> =
        (0..COUNT).map(line).collect::<Option<_>>().context("the level has no start")?;
    let (scene, file) = (Scene::new(level), path.file_stem().unwrap_or_default().display());
    for (name, shape) in [("Rays", Shape::Point), ("Sweeps of a ball", Shape::Sphere(0.4))] {
        let [milliseconds] = medians(5, |_| {
            lines
                .iter()
                .for_each(|&(from, to)| _ = std::hint::black_box(scene.trace(shape, from, to)));
            Ok(())
        })?;
        report(
            &format!("{name} in `{file}`, API, one thread"),
            "thousand a second",
            COUNT as f64 / milliseconds,
            None,
        );
    }
    Ok(())
}
