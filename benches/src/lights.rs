//! Many lights, and shadows.

use crate::stage::{Cube, Stage};
use crate::timing::{Bench, SIZE, medians, point};
use anyhow::{Context, Result};
use embrasure::glam::Vec3;
use embrasure::*;
use fastrand::Rng;
use std::path::Path;

/// Crates on a floor, seen from above at a slant.
fn yard(crates: usize, speed: f32, lights: Vec<Light>) -> Stage {
    let mut random = Rng::with_seed(1);
    let floor =
        Cube { position: Vec3::NEG_Y * 0.5, size: Vec3::new(80.0, 1.0, 80.0), step: Vec3::ZERO };
    let crates = (0..crates).map(|_| Cube {
        position: point(&mut random, 14.0).with_y(0.5),
        size: Vec3::ONE,
        step: point(&mut random, speed).with_y(0.0),
    });
    Stage {
        eye: Vec3::new(0.0, 18.0, 22.0),
        target: Vec3::Z * 2.0,
        cubes: crates.chain([floor]).collect(),
        lights,
    }
}

pub fn run(bench: &mut Bench, bevy: Option<&Path>, level: Option<&Path>) -> Result<()> {
    let mut random = Rng::with_seed(2);
    let small = (0..256).map(|_| Light {
        shadows: Shadows::Off,
        ..Light::point(point(&mut random, 14.0).with_y(0.8), Vec3::splat(0.5), 2.5)
    });
    yard(100, 0.0, small.collect()).frame_row("256 small lights", bench, bevy)?;
    let lamps = |shadows| {
        [(-7.0, -7.0), (-7.0, 7.0), (7.0, -7.0), (7.0, 7.0)]
            .map(|(x, z)| Light {
                shadows,
                ..Light::point(Vec3::new(x, 4.0, z), Vec3::splat(0.6), 16.0)
            })
            .into()
    };
    for (name, speed) in [("still", 0.0), ("moving", 0.02)] {
        yard(100, speed, lamps(Shadows::Automatic)).frame_row(
            &format!("4 shadowed lights, 100 {name} casters"),
            bench,
            bevy,
        )?;
    }

    eprintln!(
        "\n| Casters under 4 lights | Stencil, ms | Maps, ms | Default, ms |\n|---|--:|--:|--:|"
    );
    for (count, speed) in [(4, 0.0), (4, 0.02), (100, 0.0), (100, 0.02)] {
        let mut times = Vec::new();
        for shadows in [Shadows::Stencil, Shadows::Maps, Shadows::Automatic] {
            let mut built = yard(count, speed, lamps(shadows)).build(Index::default())?;
            times.extend(medians::<1>(7, |_| {
                built.advance().and_then(|()| bench.frame(&built.scene, &mut built.view)).map(drop)
            })?);
        }
        eprintln!(
            "| {count}, {} | {:.1} | {:.1} | {:.1} |",
            if speed > 0.0 { "moving" } else { "still" },
            times[0],
            times[1],
            times[2]
        );
    }
    level.map_or(Ok(()), |level| spread_through(bench, level))
}

/// A thousand lights in a level, beside only those that light something in view.
fn spread_through(bench: &mut Bench, path: &Path) -> Result<()> {
    let level = std::sync::Arc::new(load(path, &LoadOptions::default())?.level);
    let (mut all, mut random, bounds) =
        (Scene::new(level.clone()), Rng::with_seed(3), level.bounds());
    let places =
        std::iter::repeat_with(|| bounds.center() + point(&mut random, 1.0) * bounds.half_size())
            .take(1 << 24);
    for place in places
        .filter(|&place| level.cell_at(place).is_some() && level.contents(place) < Contents::Sky)
        .take(1000)
    {
        all.add_light(Light::point(place, Vec3::new(0.5, 0.4, 0.2), 2.5));
    }
    eprintln!(
        "\n| Start | Lights that reach the view | With all 1,000, ms | With only those, ms | Ratio |\n|--:|--:|--:|--:|--:|"
    );
    for (number, start) in level.starts.iter().enumerate().take(4) {
        let (mut views, mut few) =
            ([(); 2].map(|()| View::new(start.camera())), Scene::new(level.clone()));
        for seen in &views[0].cull(&all, SIZE).lights {
            few.add_light(*all.light(seen.id).ok().context("a light has gone")?);
        }
        let [with_all, with_few] =
            medians(15, |turn| bench.frame([&all, &few][turn], &mut views[turn]).map(drop))?;
        eprintln!(
            "| {number} | {} | {with_all:.1} | {with_few:.1} | {:.2} |",
            few.lights().count(),
            with_all / with_few
        );
        bench.keep_picture(&format!("lights-{number}"), &all, &mut views[0])?;
    }
    Ok(())
}
