//! The shapes that things are looked up by.

use crate::blocks::{BoxBlock, SLACK};
use crate::{Aabb, Plane};
use fearless_simd::Simd;
use glam::Vec3;

/// A part of space. A box counts as in it if it comes within 4 mm.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Volume<'a> {
    /// What is in front of all the planes. A box is in it unless it is wholly behind one.
    Planes(&'a [Plane]),
    /// A ball.
    Sphere {
        /// Its middle.
        center: Vec3,
        /// In metres.
        radius: f32,
    },
    /// What a box passes through as it moves along a line.
    Sweep {
        /// Where its middle starts.
        from: Vec3,
        /// Where its middle ends.
        to: Vec3,
        /// Zero for a ray.
        half_size: Vec3,
    },
}

/// How much of a box is in a volume.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Overlap {
    None,
    Some,
    All,
}

/// The share of a line that one metre is along each axis, kept finite.
pub(crate) fn per_metre(line: Vec3) -> Vec3 {
    line.recip().clamp(Vec3::splat(-1e30), Vec3::splat(1e30))
}

impl Volume<'_> {
    /// For a box around others. It errs towards [`Overlap::Some`] by more than rounding, so that
    /// [`Self::lanes`] alone decides about those inside.
    #[inline(always)]
    pub(crate) fn overlap(&self, bounds: Aabb) -> Overlap {
        let (center, half_size) = (bounds.center(), bounds.half_size());
        let margin = 2.0 * SLACK + (center.abs() + half_size).max_element() * 1e-5;
        let (least, most) = match *self {
            Self::Planes(planes) => planes.iter().fold((f32::MAX, f32::MAX), |all, plane| {
                let (middle, reach) =
                    (plane.distance(center), plane.normal.abs().dot(half_size + margin));
                (all.0.min(middle - reach), all.1.min(middle + reach + SLACK))
            }),
            Self::Sphere { center: middle, radius } => {
                let farthest = ((center - middle).abs() + half_size).length();
                (radius - margin - farthest, radius + margin - bounds.distance(middle))
            }
            Self::Sweep { from, to, half_size: own } => {
                let (per_metre, reach) = (per_metre(to - from), half_size + own + margin);
                let [a, b] = [-reach, reach].map(|side| (center + side - from) * per_metre);
                (-1.0, a.max(b).min_element().min(1.0) - a.min(b).max_element().max(0.0))
            }
        };
        match () {
            _ if most < 0.0 => Overlap::None,
            _ if least > 0.0 => Overlap::All,
            _ => Overlap::Some,
        }
    }

    /// Whether the box may be in it.
    #[inline(always)]
    pub(crate) fn may_touch(&self, bounds: Aabb) -> bool {
        self.overlap(bounds) != Overlap::None
    }

    /// One bit for each box that is in it.
    #[inline(always)]
    pub(crate) fn lanes<S: Simd>(&self, simd: S, boxes: &BoxBlock) -> u64 {
        match *self {
            Self::Planes(planes) => boxes.inside(simd, planes),
            Self::Sphere { center, radius } => boxes.near(simd, center, radius),
            Self::Sweep { from, to, half_size } => boxes.crossed(simd, [from, to], half_size),
        }
    }
}
