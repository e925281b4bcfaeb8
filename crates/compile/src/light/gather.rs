//! What a point sees all round: ambient occlusion and reflected light.

use super::charts::Chart;
use super::points::{Point, Tiles, rays_from};
use super::samples::Samples;
use super::shade::Shade;
use super::spread::{Spread, frame};
use super::tracer::{FAR, Hits, LANES, Rays, lanes};
use super::{Dirt, Shadow, Stage};
use crate::Error;
use glam::{Mat3A, UVec2, Vec3, Vec3A};
use rayon::prelude::*;

/// Texels along a patch.
const PATCH: u32 = 3;
/// Texels after which the pattern of directions for reflected light repeats.
const PERIOD: u8 = 4;
/// The most light that a texel reflects, so that one right beside a lamp throws no blotches.
const HOTTEST: f32 = 8.0;

/// Calls `meet` with what each stratum's rays hit, and returns how many rays each point cast. Those
/// that a smoothed normal would send into the point's own face are left out.
pub(super) fn look_round(
    packet: &[Point],
    (spread, reach): (&Spread, f32),
    stage: &Stage,
    mut meet: impl FnMut(&Rays, &Hits),
) -> [f32; LANES] {
    let mut frames = [Mat3A::IDENTITY; LANES];
    for (own, point) in frames.iter_mut().zip(packet).filter(|(_, p)| p.normal != Vec3::ZERO) {
        *own = frame(point.normal);
    }
    let (mut rays, mut counts) = (rays_from(packet), [0.0f32; LANES]);
    for stratum in &spread.strata {
        for (lane, point) in packet.iter().enumerate() {
            let direction = frames[lane] * Vec3A::from(stratum[usize::from(point.phase & 15)]);
            let is_cast = direction.dot(point.flat_normal.into()) >= 0.0;
            rays.aim(lane, direction.into(), if is_cast { reach } else { -1.0 });
            counts[lane] += f32::from(is_cast);
        }
        meet(&rays, &stage.tracer.nearest(&rays, packet[0].viewer));
    }
    counts.map(|count| count.max(1.0))
}

/// Sets each point's occlusion: how near things are, on the whole, within the depth.
pub(super) fn occlude(samples: &mut Samples, stage: &Stage) -> Result<(), Error> {
    let depth = stage.lighting.dirt_depth;
    let spread = Spread::new(stage.quality.dirt, 2, |share| share * stage.lighting.dirt_angle);
    let is_sky: Vec<bool> = stage
        .facets
        .iter()
        .map(|f| stage.lighting.coat(f.material).shadow == Shadow::Sky)
        .collect();
    let found = samples.tiles.map(&samples.points, stage.progress, |tile, found: &mut [f32]| {
        for (packet, found) in tile.chunks(LANES).zip(found.chunks_mut(LANES)) {
            let counts = look_round(packet, (&spread, depth), stage, |_, hits| {
                for lane in lanes(hits.lanes).filter(|&lane| !is_sky[hits.facet[lane] as usize]) {
                    found[lane] += 1.0 - hits.distance[lane] / depth;
                }
            });
            found.iter_mut().zip(counts).for_each(|(sum, count)| *sum /= count);
        }
    })?;
    let mix = |parts: [(&f32, f32); 3]| parts.iter().map(|(value, weight)| *value * weight).sum();
    let found = samples.blur(found, spread.period, mix);
    for (point, occlusion) in samples.points.iter_mut().zip(found) {
        point.occlusion = if stage.receiver(point.material).takes_dirt { occlusion } else { 0.0 };
    }
    Ok(())
}

/// Small squares of the charts, each of which reflects one colour.
pub(super) struct Patches<'a> {
    /// For each facet: its chart, and that chart's first patch.
    of_facet: Vec<Option<(&'a Chart, u32)>>,
    /// The live samples of each, and its reflectance.
    all: Vec<(Vec<u32>, Vec3)>,
    /// What each gives off.
    pub light: Vec<Shade>,
}

fn patch_of(chart: &Chart, texel: UVec2) -> u32 {
    texel.y / PATCH * chart.size.x.div_ceil(PATCH) + texel.x / PATCH
}

impl<'a> Patches<'a> {
    pub fn new(samples: &'a Samples, stage: &Stage) -> Self {
        let (mut of_facet, mut all) = (vec![None; stage.facets.len()], Vec::new());
        for chart in &samples.charts {
            let coat = stage.lighting.coat(stage.facets[chart.facets[0] as usize].material);
            if coat.shadow == Shadow::None || coat.reflectance == Vec3::ZERO {
                continue;
            }
            let first = all.len();
            chart.facets.iter().for_each(|&f| of_facet[f as usize] = Some((chart, first as u32)));
            all.resize(
                first + patch_of(chart, chart.size - 1) as usize + 1,
                (Vec::new(), coat.reflectance),
            );
            for (place, &sample) in (0..).zip(&chart.samples).filter(|(_, s)| samples.is_live(**s))
            {
                let texel = UVec2::new(place % chart.size.x, place / chart.size.x);
                all[first + patch_of(chart, texel) as usize].0.push(sample);
            }
        }
        Self { of_facet, light: vec![Shade::default(); all.len()], all }
    }

    /// Adds what is reflected of the light that falls on the samples.
    pub fn reflect(&mut self, shades: &[Shade], scale: f32, stage: &Stage) {
        self.light.par_iter_mut().zip(&self.all).for_each(|(light, (samples, reflectance))| {
            let share = *reflectance * (scale / samples.len() as f32);
            for shade in samples.iter().map(|&sample| &shades[sample as usize]) {
                light.add(shade, share / (shade.total(&[]).max_element() / HOTTEST).max(1.0));
            }
            light.retain(|color| {
                stage.lighting.bounces_styles && color.max_element() > stage.quality.faintest
            });
        });
    }

    /// What a ray sees of `light`, which has a value for each patch.
    #[inline]
    pub fn seen<'b>(
        &self,
        light: &'b [Shade],
        rays: &Rays,
        hits: &Hits,
        lane: usize,
    ) -> Option<&'b Shade> {
        let (chart, first) = self.of_facet[hits.facet[lane] as usize]?;
        let texel = (chart.place(rays.at(lane, hits.distance[lane])) + 0.5).as_uvec2();
        light.get((first + patch_of(chart, texel)) as usize)
    }

    /// The light that falls on each point from the patches.
    fn gather(
        &self,
        light: &[Shade],
        (points, tiles): (&[Point], &Tiles),
        stage: &Stage,
    ) -> Result<Vec<Shade>, Error> {
        let spread = Spread::new(stage.quality.bounce, PERIOD, |share| share.sqrt().asin());
        tiles.map(points, stage.progress, |tile, shades: &mut [Shade]| {
            if tile[0].viewer.channels & 1 == 0 {
                return;
            }
            for (packet, shades) in tile.chunks(LANES).zip(shades.chunks_mut(LANES)) {
                let counts = look_round(packet, (&spread, FAR), stage, |rays, hits| {
                    for lane in lanes(hits.lanes & !hits.backs) {
                        if let Some(seen) = self.seen(light, rays, hits, lane) {
                            shades[lane].add(seen, 1.0);
                        }
                    }
                });
                for (shade, count) in shades.iter_mut().zip(counts) {
                    *shade = Shade::mix([(&*shade, count.recip())]);
                }
            }
        })
    }

    /// Adds the light that falls on the samples after one or more bounces. All but the last are
    /// only followed from patch to patch.
    pub fn bounce(
        &mut self,
        shades: &mut [Shade],
        samples: &Samples,
        stage: &Stage,
    ) -> Result<(), Error> {
        if stage.lighting.bounces > 1 {
            let middle = |(number, (own, _)): (usize, &(Vec<u32>, Vec3))| {
                let point = own.get(own.len() / 2).map(|&sample| samples.points[sample as usize]);
                Point {
                    phase: (number * 7 % 16) as u8,
                    ..point.unwrap_or(Point::in_air(Vec3::ZERO, None))
                }
            };
            let points: Vec<Point> = self.all.iter().enumerate().map(middle).collect();
            let live =
                (0..points.len() as u32).filter(|&patch| !self.all[patch as usize].0.is_empty());
            let (tiles, mut latest) = (Tiles::new(&points, live), self.light.clone());
            for _ in 1..stage.lighting.bounces {
                let fallen = self.gather(&latest, (&points, &tiles), stage)?;
                for (patch, fallen) in fallen.iter().enumerate() {
                    let left = Dirt::leaves(stage.lighting.bounce_dirt, points[patch].occlusion);
                    latest[patch] = Shade::default();
                    latest[patch].add(fallen, self.all[patch].1 * left);
                    latest[patch].retain(|color| color.max_element() > stage.quality.faintest);
                    self.light[patch].add(&latest[patch], 1.0);
                }
                if latest
                    .iter()
                    .all(|shade| shade.total(&[]).max_element() < stage.quality.faintest)
                {
                    break;
                }
            }
        }
        let fallen = self.gather(&self.light, (&samples.points, &samples.tiles), stage)?;
        let fallen = samples.blur(fallen, PERIOD, |parts| Shade::mix(parts));
        shades.par_iter_mut().zip(fallen).zip(&samples.points).for_each(
            |((shade, fallen), point)| {
                if !stage.receiver(point.material).ignores_lights {
                    shade.add(&fallen, Dirt::leaves(stage.lighting.bounce_dirt, point.occlusion));
                }
            },
        );
        Ok(())
    }
}
