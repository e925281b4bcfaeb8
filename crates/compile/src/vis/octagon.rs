//! Parts of a portal as octagons with fixed edge directions, one edge to a SIMD lane.
//!
//! Such a part is just eight distances, so the union of two is a lane-wise maximum. The directions
//! include those of the portal's own edges, so the whole portal is exact.

use super::EPSILON;
use embrasure_scene::Portal;
use fearless_simd::{Simd, f32x8, prelude::*};
use glam::{Vec2, Vec3};
use std::f32::consts::TAU;

pub(super) type Lanes = [f32; 8];

/// Radians. The corner between edges closer than this would be lost in rounding.
const LEAST_TURN: f32 = 0.04;
/// Radians. The corner between edges further apart than this would be far away.
const GREATEST_TURN: f32 = 2.2;

/// A portal's plane and edge directions.
#[derive(Debug, Clone)]
#[repr(align(32))]
pub(super) struct Frame {
    /// The outward normal of each edge, in the plane's coordinates, counter-clockwise.
    pub outward: [Lanes; 2],
    /// Corner `i` is `reach[i] * own + reach[i + 1] * next`.
    own: [Lanes; 2],
    next: [Lanes; 2],
    /// How far each edge of the whole portal is from the origin.
    pub whole: Lanes,
    pub origin: Vec3,
    /// Holds the whole octagon, around the origin.
    pub radius: f32,
    pub axes: [Vec3; 2],
    pub normal: Vec3,
}

/// Eight angles, ascending, that include as many as possible of the polygon's edge normals.
fn edge_angles(corners: &[Vec2]) -> [f32; 8] {
    let edges = corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&a, &b)| b - a);
    let mut edges: Vec<Vec2> = edges.filter(|edge| edge.length() > EPSILON).collect();
    edges.sort_by(|a, b| b.length_squared().total_cmp(&a.length_squared()));
    let mut angles: Vec<f32> = Vec::with_capacity(12);
    let gap_after = |angles: &[f32], i: usize| {
        angles.get(i + 1).copied().unwrap_or(angles[0] + TAU) - angles[i]
    };
    let widest = |angles: &[f32]| {
        (0..angles.len()).max_by(|&a, &b| gap_after(angles, a).total_cmp(&gap_after(angles, b)))
    };
    // Longest edge first, leaving room to fill the gaps that would stay too wide.
    for angle in edges.iter().map(|edge| (-edge.perp()).to_angle()) {
        let place = angles.partition_point(|&other| other < angle);
        angles.insert(place, angle);
        let gaps = (0..angles.len()).map(|i| gap_after(&angles, i));
        let needed: u32 =
            gaps.clone().map(|gap| ((gap / GREATEST_TURN).ceil() as u32).next_power_of_two()).sum();
        if needed > 8 || { gaps }.any(|gap| gap < LEAST_TURN) {
            angles.remove(place);
        }
    }
    while angles.len() < 8 {
        match widest(&angles) {
            Some(i) => angles.insert(i + 1, angles[i] + gap_after(&angles, i) / 2.0),
            None => angles.push(0.0),
        }
    }
    std::array::from_fn(|i| angles[i])
}

impl Frame {
    /// `None` if the portal has no area.
    pub fn new(portal: &Portal) -> Option<Self> {
        let normal = portal.plane()?.normal;
        let origin = portal.corners.iter().sum::<Vec3>() / portal.corners.len() as f32;
        let first_axis = normal.any_orthonormal_vector();
        let axes = [first_axis, normal.cross(first_axis)];
        let corners: Vec<Vec2> =
            portal.corners.iter().map(|&p| axes.map(|axis| axis.dot(p - origin)).into()).collect();

        let outward = edge_angles(&corners).map(Vec2::from_angle);
        let whole = outward.map(|direction| {
            corners.iter().map(|corner| corner.dot(direction)).fold(f32::MIN, f32::max)
        });
        let pair = |i: usize| (outward[i], outward[(i + 1) % 8]);
        let own: [Vec2; 8] = std::array::from_fn(pair).map(|(a, b)| -b.perp() / a.perp_dot(b));
        let next: [Vec2; 8] = std::array::from_fn(pair).map(|(a, b)| a.perp() / a.perp_dot(b));
        let radius = (0..8)
            .map(|i| (own[i] * whole[i] + next[i] * whole[(i + 1) % 8]).length())
            .fold(0.0, f32::max);
        let lanes = |vectors: [Vec2; 8]| [vectors.map(|v| v.x), vectors.map(|v| v.y)];
        Some(Self {
            outward: lanes(outward),
            own: lanes(own),
            next: lanes(next),
            whole,
            origin,
            radius,
            axes,
            normal,
        })
    }
}

/// A part of a portal.
#[derive(Clone, Copy)]
pub(super) struct Octagon<'a, S: Simd> {
    pub frame: &'a Frame,
    /// How far each edge is from the frame's origin.
    pub reach: f32x8<S>,
    /// Corner `i` ends edge `i`.
    pub x: f32x8<S>,
    pub y: f32x8<S>,
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, lanes: &Lanes) -> f32x8<S> {
    f32x8::load_array_ref(simd, lanes)
}

impl<'a, S: Simd> Octagon<'a, S> {
    #[inline(always)]
    pub fn new(frame: &'a Frame, reach: f32x8<S>) -> Self {
        let (simd, following) = (reach.simd, reach.rotate_elements_left::<1>());
        let x = reach.mul_add(load(simd, &frame.own[0]), following * load(simd, &frame.next[0]));
        let y = reach.mul_add(load(simd, &frame.own[1]), following * load(simd, &frame.next[1]));
        Self { frame, reach, x, y }
    }

    /// How far each corner is from `origin` along `direction`.
    #[inline(always)]
    pub fn along(&self, direction: Vec3, origin: Vec3) -> f32x8<S> {
        let [u, v] = self.frame.axes;
        self.heights(Vec3::new(
            direction.dot(u),
            direction.dot(v),
            direction.dot(self.frame.origin - origin),
        ))
    }

    /// `line.x * x + line.y * y + line.z` at each corner.
    #[inline(always)]
    pub fn heights(&self, line: Vec3) -> f32x8<S> {
        self.x.mul_add(line.x, self.y.mul_add(line.y, line.z))
    }

    /// Shrinks it to hold only the part where a linear function, given at the corners, is positive.
    /// Returns false if no part is clearly there.
    #[inline(always)]
    pub fn keep_positive(&mut self, heights: f32x8<S>) -> bool {
        if !heights.simd_gt(EPSILON).any_true() {
            return false;
        }
        if !heights.simd_lt(-EPSILON).any_true() {
            return true;
        }
        let simd = heights.simd;
        let inside = heights.simd_ge(0.0);
        let before = heights.rotate_elements_right::<1>();
        let inside_before = before.simd_ge(0.0);
        let share = heights / (heights - before);
        let x = (self.x.rotate_elements_right::<1>() - self.x).mul_add(share, self.x).to_array();
        let y = (self.y.rotate_elements_right::<1>() - self.y).mul_add(share, self.y).to_array();

        // An edge with an end inside stays; the others move in to the furthest crossing point.
        let (out_x, out_y) =
            (load(simd, &self.frame.outward[0]), load(simd, &self.frame.outward[1]));
        let mut furthest = f32x8::splat(simd, f32::MIN);
        let mut crossing = (inside ^ inside_before).to_bitmask();
        while crossing != 0 {
            let edge = crossing.trailing_zeros() as usize % 8;
            furthest = furthest.max(out_x.mul_add(x[edge], out_y * y[edge]));
            crossing &= crossing - 1;
        }
        *self = Self::new(self.frame, (inside | inside_before).select(self.reach, furthest));
        true
    }
}
