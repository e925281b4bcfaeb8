//! The light that comes straight from lamps and suns.

use super::lamps::Lamps;
use super::points::{Point, Tiles, rays_from};
use super::samples::{INSET, Samples};
use super::shade::Shade;
use super::suns::{DOME_PERIOD, Suns};
use super::tracer::{LANES, lanes};
use super::{Dirt, Shine, Stage};
use crate::Error;
use glam::{Vec2, Vec3};
use rayon::prelude::*;

/// In texels: a grid that is turned, so that each is in a row and column of its own.
const SUBSAMPLES: [[f32; 2]; 4] = [[0.2, 0.4], [0.4, -0.2], [-0.2, -0.4], [-0.4, 0.2]];

fn add(
    tile: &[Point],
    shades: &mut [Shade],
    stage: &Stage,
) -> impl FnMut(usize, &Shine, f32, Vec3) {
    move |place, shine, amount, _| {
        if !stage.receiver(tile[place].material).ignores_lights {
            let left = Dirt::leaves(shine.dirt, tile[place].occlusion);
            *shades[place].of_style(shine.style) += shine.color * (amount * left);
        }
    }
}

/// The samples round which the light bends sharply, as at the edge of a shadow.
fn on_edges(samples: &Samples, shades: &[Shade]) -> Vec<u32> {
    let levels: Vec<f32> =
        shades.par_iter().map(|shade| shade.total(&[]).abs().max_element().min(2.0)).collect();
    let is_on_edge = |&sample: &u32| {
        let level = levels[sample as usize];
        let bends = |axis| {
            let [before, after] =
                samples.neighbours(sample as usize, axis).map(|other| levels[other]);
            (before + after - level * 2.0).abs() > 0.05 + level.min(before).min(after) * 0.15
        };
        samples.is_live(sample) && (bends(0) || bends(1))
    };
    (0..shades.len() as u32).into_par_iter().filter(is_on_edge).collect()
}

/// The points moved along their surfaces, but for those that would then be behind a wall.
fn shifted(tile: &[Point], by: Vec2, stage: &Stage) -> Vec<Point> {
    let mut moved = tile.to_vec();
    for packet in moved.chunks_mut(LANES) {
        let mut rays = rays_from(packet);
        for (lane, point) in packet.iter().enumerate() {
            let (across, down) = point.flat_normal.any_orthonormal_pair();
            let direction = (across * by.x + down * by.y) / by.length();
            rays.aim(lane, direction, by.length() * point.spacing + INSET);
        }
        let free = !stage.tracer.blocked(&rays, packet[0].viewer) & ((1 << packet.len()) - 1);
        for lane in lanes(free) {
            let position = rays.at(lane, rays.reach[lane] - INSET);
            packet[lane] = Point { position, cell: stage.cell_at(position), ..packet[lane] };
        }
    }
    moved
}

/// Light that casts distinct shadows, whose edges are smoothed with more samples.
pub(super) fn sharp(
    lamps: &Lamps,
    suns: &Suns,
    samples: &Samples,
    stage: &Stage,
) -> Result<Vec<Shade>, Error> {
    let light = |tile: &[Point], shades: &mut [Shade]| {
        lamps.shine(tile, stage, add(tile, shades, stage));
        suns.shine(tile, stage, add(tile, shades, stage));
    };
    let mut shades = samples.tiles.map(&samples.points, stage.progress, light)?;
    if stage.quality.smooths_edges {
        let edges = on_edges(samples, &shades);
        let points: Vec<Point> = edges.iter().map(|&n| samples.points[n as usize]).collect();
        let around = Tiles::of_all(&points).map(&points, stage.progress, |tile, shades| {
            SUBSAMPLES.into_iter().for_each(|by| light(&shifted(tile, by.into(), stage), shades));
        })?;
        let share = (SUBSAMPLES.len() as f32 + 1.0).recip();
        for (&sample, around) in edges.iter().zip(&around) {
            let shade = &mut shades[sample as usize];
            *shade = Shade::mix([(&*shade, share), (around, share)]);
        }
    }
    Ok(shades)
}

/// The light of sky domes.
pub(super) fn soft(domes: &Suns, samples: &Samples, stage: &Stage) -> Result<Vec<Shade>, Error> {
    let shades = samples.tiles.map(&samples.points, stage.progress, |tile, shades| {
        domes.shine(tile, stage, add(tile, shades, stage))
    })?;
    Ok(samples.blur(shades, DOME_PERIOD, |parts| Shade::mix(parts)))
}

/// Raises the light to the level's and the surfaces' minimum, and to that of the lamps given.
pub(super) fn raise(
    shades: &mut [Shade],
    lamps: &Lamps,
    samples: &Samples,
    stage: &Stage,
) -> Result<(), Error> {
    let lighting = stage.lighting;
    shades.par_iter_mut().zip(&samples.points).for_each(|(shade, point)| {
        let by_direction =
            if lighting.shades_minimum { crate::faces::brightness(point.normal) } else { 1.0 };
        let least = (lighting.minimum * by_direction).max(stage.receiver(point.material).minimum);
        shade.steady =
            shade.steady.max(least * Dirt::leaves(lighting.minimum_dirt, point.occlusion));
    });
    if !lamps.is_empty() {
        let floors =
            samples.tiles.map(&samples.points, stage.progress, |tile, floors: &mut [Shade]| {
                lamps.shine(tile, stage, |place, shine, amount, _| {
                    let floor = floors[place].of_style(shine.style);
                    *floor = floor.max(
                        shine.color * amount * Dirt::leaves(shine.dirt, tile[place].occlusion),
                    );
                })
            })?;
        for (shade, floor) in shades.iter_mut().zip(floors) {
            for &(style, color) in [(0, floor.steady)].iter().chain(floor.styled()) {
                *shade.of_style(style) = shade.of_style(style).max(color);
            }
        }
    }
    Ok(())
}
