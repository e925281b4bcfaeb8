//! The light of suns and of the sky.

use super::points::{Point, rays_from};
use super::spread::{Spread, Strata};
use super::tracer::{FAR, LANES, Viewer, lanes};
use super::{Quality, Shine, Sky, Stage, Sun};
use glam::Vec3;
use std::f32::consts::FRAC_PI_2;

/// Texels after which the pattern of a dome's directions repeats.
pub(super) const DOME_PERIOD: u8 = 2;

/// Some suns, each with the directions that stand for it.
pub(super) struct Suns<'a>(Vec<(&'a Sun, Spread)>);

fn spread(sky: Sky, quality: &Quality) -> Spread {
    // Denser overhead, which matches the skies that maps were tuned to.
    let dome =
        || Spread::new(quality.dome, DOME_PERIOD, |share| FRAC_PI_2 * (1.0 - share.powf(1.25)));
    match sky {
        Sky::Disc { toward, radius } => {
            let strata = if radius > 0.0 { quality.disc } else { Strata { rings: 1, sectors: 1 } };
            Spread::new(strata, 1, |share| radius * share.sqrt())
                .around(toward.normalize_or(Vec3::Y))
        }
        Sky::Above => dome().around(Vec3::Y),
        Sky::Below => dome().around(Vec3::NEG_Y),
    }
}

impl<'a> Suns<'a> {
    pub fn new(all: &'a [Sun], quality: &Quality, takes: impl Fn(&Sun) -> bool) -> Self {
        Self(
            all.iter()
                .filter(|sun| takes(sun))
                .map(|sun| (sun, spread(sun.sky, quality)))
                .collect(),
        )
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Calls `arrive` for each sun that a point sees some of, with the point's place in the tile, the
    /// light, how much of that it takes, and where from on the whole.
    pub fn shine(
        &self,
        tile: &[Point],
        stage: &Stage,
        mut arrive: impl FnMut(usize, &Shine, f32, Vec3),
    ) {
        for (first, packet) in (0..).step_by(LANES).zip(tile.chunks(LANES)) {
            let viewer = packet[0].viewer;
            if self.is_empty()
                || viewer.channels & 1 == 0
                || !packet.iter().any(|point| stage.may_see_sky(point))
            {
                continue;
            }
            let mut rays = rays_from(packet);
            for (sun, spread) in &self.0 {
                let (mut totals, mut ways) = ([0.0; LANES], [Vec3::ZERO; LANES]);
                for stratum in &spread.strata {
                    let (mut amounts, mut lit) = ([0.0; LANES], 0);
                    rays.clear();
                    for (lane, point) in packet.iter().enumerate() {
                        let toward = stratum[usize::from(point.phase)];
                        amounts[lane] = point.facing(toward, sun.shine.angle_scale);
                        if amounts[lane] > 0.0 {
                            rays.aim(lane, toward, FAR);
                            lit |= 1 << lane;
                        }
                    }
                    if lit == 0 {
                        continue;
                    }
                    // The sky's few faces go first: most rays that miss them need go no further,
                    // and the rest can stop at the first thing in their way.
                    let sky =
                        stage.sky.nearest(&rays, Viewer { channels: sun.sky_channels, ..viewer });
                    let missed = if stage.level.sealed { lit & !sky.lanes } else { 0 };
                    rays.reach = sky.distance.map(|distance| distance - 0.004);
                    lanes(missed).for_each(|lane| rays.reach[lane] = -1.0);
                    lit &= !missed;
                    lit &= !stage.tracer.blocked(&rays, Viewer { channels: 1, ..viewer });
                    for lane in lanes(lit) {
                        totals[lane] += amounts[lane];
                        ways[lane] += rays.direction(lane);
                    }
                }
                for lane in (0..packet.len()).filter(|&lane| totals[lane] > 0.0) {
                    let amount = totals[lane] / spread.strata.len() as f32;
                    arrive(first + lane, &sun.shine, amount, ways[lane].normalize_or_zero());
                }
            }
        }
    }
}
