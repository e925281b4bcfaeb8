//! Sets of directions that are spread evenly.
//!
//! Neighbouring texels take different points within each stratum, and are averaged afterwards, as in
//! Keller and Heidrich's *Interleaved Sampling* (2001). That gives many times the directions for the
//! same rays, with nothing random in it.

use glam::{Vec2, Vec3};
use std::f32::consts::TAU;

/// How many strata there are round an axis.
#[derive(Debug, Clone, Copy)]
pub(super) struct Strata {
    pub rings: u32,
    pub sectors: u32,
}

/// Directions round +Z, for each phase of a texel.
pub(super) struct Spread {
    /// Texels after which the pattern repeats: 1, 2 or 4.
    pub period: u8,
    pub strata: Vec<[Vec3; 16]>,
}

impl Spread {
    /// `angle` turns a share of the directions, 0 to 1, into the radians from the axis that hold it.
    pub fn new(Strata { rings, sectors }: Strata, period: u8, angle: impl Fn(f32) -> f32) -> Self {
        let steps = f32::from(period);
        let direction = |ring: u32, sector: u32, phase: usize| {
            let [x, y] = [phase % 4, phase / 4].map(|n| (n % usize::from(period)) as f32);
            let within = |major: f32, minor: f32| (major + (minor + 0.5) / steps) / steps;
            let (sin, cos) = angle((ring as f32 + within(x, y)) / rings as f32).sin_cos();
            // Each ring is turned against the last, so that no spokes line up with walls.
            let round = (sector as f32 + within(y, x) + ring as f32 * 0.382) / sectors as f32;
            (Vec2::from_angle(round * TAU) * sin).extend(cos)
        };
        let all = (0..rings).flat_map(|ring| (0..sectors).map(move |sector| (ring, sector)));
        let strata = all.map(|(ring, sector)| std::array::from_fn(|n| direction(ring, sector, n)));
        Self { period, strata: strata.collect() }
    }

    /// The same, round another axis.
    pub fn around(mut self, axis: Vec3) -> Self {
        let frame = frame(axis);
        self.strata.iter_mut().flatten().for_each(|direction| *direction = frame * *direction);
        self
    }
}

/// A rotation from +Z to the axis. It changes smoothly but near one direction that walls seldom face.
pub(super) fn frame(axis: Vec3) -> glam::Mat3A {
    let across =
        axis.cross(Vec3::new(0.29, 0.83, 0.47)).normalize_or(axis.any_orthonormal_vector());
    glam::Mat3A::from_cols(across.into(), axis.cross(across).into(), axis.into())
}
