//! The light at points in the air, for the objects that move through it.

use super::gather::{Patches, look_round};
use super::lamps::{Bulb, Lamps};
use super::points::{Point, Tiles};
use super::spread::{Spread, Strata};
use super::suns::Suns;
use super::tracer::{FAR, LANES, lanes};
use super::{Falloff, Quality, Shine, Stage};
use crate::Error;
use embrasure_scene::{Aabb, BakedLight, Contents, LightGrid};
use glam::{UVec3, Vec3};
use rayon::prelude::*;

/// Metres between points, unless that would make too many.
const STEP: f32 = 1.0;
/// Metres of air over the highest thing in a level that is open to the sky.
const HEADROOM: f32 = 2.0;

struct Lights<'a> {
    lamps: Lamps<'a>,
    floors: Lamps<'a>,
    suns: Suns<'a>,
    patches: Option<&'a Patches<'a>>,
    all_round: Spread,
}

fn light_tile(tile: &[Point], stored: &mut [[u8; 8]], lights: &Lights, stage: &Stage) {
    let (lighting, mut arrived) = (stage.lighting, vec![Vec::new(); tile.len()]);
    let is_on = |shine: &Shine| !lighting.styles_off.contains(&shine.style);
    let mut arrive = |place: usize, shine: &Shine, amount: f32, toward: Vec3| {
        arrived[place].extend(is_on(shine).then_some((shine.color * amount, toward)));
    };
    lights.lamps.shine(tile, stage, &mut arrive);
    lights.suns.shine(tile, stage, &mut arrive);
    let mut floors = vec![lighting.minimum; tile.len()];
    lights.floors.shine(tile, stage, |place, shine, amount, _| {
        floors[place] = floors[place].max(shine.color * amount * f32::from(is_on(shine)));
    });

    for (first, packet) in (0..).step_by(LANES).zip(tile.chunks(LANES)) {
        let (mut reflected, mut backs) = ([Vec3::ZERO; LANES], [0.0; LANES]);
        let counts = look_round(packet, (&lights.all_round, FAR), stage, |rays, hits| {
            lanes(hits.backs).for_each(|n| backs[n] += f32::from(stage.is_skin(hits.facet[n])));
            for lane in lanes(hits.lanes & !hits.backs) {
                let seen = lights.patches.and_then(|all| all.seen(&all.light, rays, hits, lane));
                reflected[lane] += seen.map_or(Vec3::ZERO, |seen| seen.total(&lighting.styles_off));
            }
        });
        for lane in (0..packet.len()).filter(|&lane| backs[lane] < counts[lane] * 0.2) {
            let mut light = BakedLight::from_lights(arrived[first + lane].iter().copied());
            let floor = floors[first + lane];
            if lighting.shades_minimum {
                light.directed += floor * 0.5;
            }
            let floor = floor * if lighting.shades_minimum { 0.65 } else { 1.0 };
            light.ambient =
                stage.graded((light.ambient + reflected[lane] / counts[lane]).max(floor));
            light.directed =
                stage.graded(light.ambient + light.directed.max(Vec3::ZERO)) - light.ambient;
            stored[first + lane] = light.to_bytes();
        }
    }
}

/// The points of a grid that are in no wall of the tree, and their numbers.
fn open_points((origin, step, size): (Vec3, Vec3, UVec3), stage: &Stage) -> (Vec<u32>, Vec<Point>) {
    let in_air = |number: u32| {
        let place = UVec3::new(number % size.x, number / size.x % size.y, number / size.x / size.y);
        let position = origin + place.as_vec3() * step;
        let leaf = stage.level.tree.leaf_at(position);
        (leaf.contents < Contents::Sky).then(|| (number, Point::in_air(position, leaf.cell)))
    };
    (0..size.element_product()).into_par_iter().filter_map(in_air).unzip()
}

pub(super) fn bake(
    bulbs: &[Bulb],
    patches: Option<&Patches>,
    stage: &Stage,
) -> Result<LightGrid, Error> {
    let mut bounds =
        Aabb::around(stage.facets.iter().flat_map(|facet| facet.corners.iter().copied()));
    if !bounds.is_valid() {
        bounds = Aabb::around([Vec3::ZERO]);
    } else if !stage.level.sealed {
        bounds.max.y += HEADROOM;
    }
    let has_direction = !bulbs.is_empty() || !stage.lighting.suns.is_empty();
    let most = if has_direction { stage.quality.grid_points } else { 1 << 9 };
    // Most of the box round a sealed level is solid, and costs nothing.
    let mut layout = LightGrid::layout_for(bounds, STEP, most * 8);
    let (mut numbers, mut points) = open_points(layout, stage);
    if points.len() > most as usize {
        let all = f64::from(layout.2.element_product()) * f64::from(most) / points.len() as f64;
        layout = LightGrid::layout_for(bounds, STEP, all as u32);
        (numbers, points) = open_points(layout, stage);
    }

    let strata = if patches.is_some() {
        Strata { rings: 4, sectors: 6 }
    } else {
        Strata { rings: 2, sectors: 3 }
    };
    let lights = Lights {
        lamps: Lamps::new(bulbs, |lamp| lamp.falloff != Falloff::Minimum),
        floors: Lamps::new(bulbs, |lamp| lamp.falloff == Falloff::Minimum),
        suns: Suns::new(&stage.lighting.suns, &Quality::DRAFT, |_| true),
        patches,
        all_round: Spread::new(strata, 1, |share| (1.0 - share * 2.0).acos()),
    };
    let found = Tiles::of_all(&points)
        .map(&points, stage.progress, |tile, stored| light_tile(tile, stored, &lights, stage))?;
    let mut all = vec![LightGrid::BURIED; layout.2.element_product() as usize];
    numbers.into_iter().zip(found).for_each(|(number, light)| all[number as usize] = light);
    Ok(LightGrid::new(layout, all)?)
}
