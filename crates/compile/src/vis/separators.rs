//! The planes that bound all lines through two octagons, beyond the second.

use super::EPSILON;
use super::octagon::{Octagon, load};
use fearless_simd::{Simd, f32x8, f32x16, prelude::*};
use glam::Vec3;

/// A steeper plane is nearly that of its own octagon. It would rule out little, and could mistake
/// the far side of a very thin cell for a grazing line.
const STEEPEST: f32 = 64.0;

/// Sixteen planes with unit normals. Sight goes on only in front of all of them.
pub(super) struct Separators<S: Simd> {
    normal: [f32x16<S>; 3],
    /// The height of `origin` over each.
    height: f32x16<S>,
    origin: Vec3,
}

/// For each edge of `hinges`, the plane through it that just touches `other` and has `hinges`
/// behind it and `other` in front, times `sign`: its normal, and the height of `origin` over it.
/// `towards` is the normal of `hinges` on the side of `other`.
#[inline(always)]
fn tangents<S: Simd>(
    hinges: &Octagon<S>,
    towards: Vec3,
    other: &Octagon<S>,
    sign: f32,
    origin: Vec3,
) -> [f32x8<S>; 4] {
    let (simd, frame) = (hinges.reach.simd, hinges.frame);
    let (out_x, out_y) = (load(simd, &frame.outward[0]), load(simd, &frame.outward[1]));
    let [u, v] = frame.axes;
    let (x, y, z) = (
        other.along(u, frame.origin),
        other.along(v, frame.origin),
        other.along(towards, frame.origin),
    );

    // The plane is `outward · (x, y) - reach + slope * z = 0`. Corners that are too near the
    // hinges' plane to give a slope are left out here, and checked below.
    let is_far = z.simd_gt(EPSILON);
    let inverse = is_far.select(f32x8::splat(simd, 1.0) / z, f32x8::splat(simd, 0.0));
    let ignored = is_far.select(f32x8::splat(simd, 0.0), f32x8::splat(simd, -1e9)).to_array();
    let (over_x, over_y, inverse) =
        ((-x * inverse).to_array(), (-y * inverse).to_array(), inverse.to_array());
    let mut slope = f32x8::splat(simd, -1e9);
    for i in 0..8 {
        slope = slope.max(out_x.mul_add(
            over_x[i],
            out_y.mul_add(over_y[i], hinges.reach.mul_add(inverse[i], ignored[i])),
        ));
    }
    let length = slope.mul_add(slope, 1.0).sqrt();
    let mut holds = slope.simd_gt(-1e8) & slope.simd_lt(STEEPEST);
    let mut near = !is_far.to_bitmask() & 0xff;
    while near != 0 {
        let i = near.trailing_zeros() as usize % 8;
        let height = out_x.mul_add(x[i], out_y.mul_add(y[i], slope.mul_add(z[i], -hinges.reach)));
        holds &= height.simd_ge(length * -EPSILON);
        near &= near - 1;
    }

    let scale = holds.select(f32x8::splat(simd, sign) / length, f32x8::splat(simd, 0.0));
    let (a, b, c) = (out_x * scale, out_y * scale, slope * scale);
    let shift = origin - frame.origin;
    let height = a.mul_add(
        u.dot(shift),
        b.mul_add(v.dot(shift), c.mul_add(towards.dot(shift), -hinges.reach * scale)),
    );
    [
        a.mul_add(u.x, b.mul_add(v.x, c * towards.x)),
        a.mul_add(u.y, b.mul_add(v.y, c * towards.y)),
        a.mul_add(u.z, b.mul_add(v.z, c * towards.z)),
        holds.select(height, f32x8::splat(simd, 1e9)),
    ]
}

impl<S: Simd> Separators<S> {
    /// For lines through `first` and then `second`, each given with its normal along the lines.
    #[inline(always)]
    pub fn new(
        (first, first_normal): (&Octagon<S>, Vec3),
        (second, second_normal): (&Octagon<S>, Vec3),
    ) -> Self {
        let origin = second.frame.origin;
        let a = tangents(second, -second_normal, first, -1.0, origin);
        let b = tangents(first, first_normal, second, 1.0, origin);
        Self {
            normal: [a[0].combine(b[0]), a[1].combine(b[1]), a[2].combine(b[2])],
            height: a[3].combine(b[3]),
            origin,
        }
    }

    #[inline(always)]
    fn dot(&self, v: Vec3) -> f32x16<S> {
        self.normal[0].mul_add(v.x, self.normal[1].mul_add(v.y, self.normal[2] * v.z))
    }

    /// Whether a ball is wholly behind one of the planes.
    #[inline(always)]
    pub fn exclude(&self, center: Vec3, radius: f32) -> bool {
        (self.dot(center - self.origin) + self.height).simd_lt(-radius).any_true()
    }

    /// Shrinks the octagon to the part in front of all the planes; false if there is none.
    #[inline(always)]
    pub fn clip(&self, target: &mut Octagon<S>) -> bool {
        let frame = target.frame;
        let (a, b, c) = (
            self.dot(frame.axes[0]),
            self.dot(frame.axes[1]),
            self.dot(frame.origin - self.origin) + self.height,
        );
        let (x, y) = (target.x.to_array(), target.y.to_array());
        let mut lowest = a.mul_add(x[0], b.mul_add(y[0], c));
        let mut highest = lowest;
        for i in 1..8 {
            let heights = a.mul_add(x[i], b.mul_add(y[i], c));
            (lowest, highest) = (lowest.min(heights), highest.max(heights));
        }
        if highest.simd_le(EPSILON).any_true() {
            return false;
        }
        let mut cutting = lowest.simd_lt(-EPSILON).to_bitmask();
        let (a, b, c) = (a.to_array(), b.to_array(), c.to_array());
        while cutting != 0 {
            let i = cutting.trailing_zeros() as usize % 16;
            if !target.keep_positive(target.heights(Vec3::new(a[i], b[i], c[i]))) {
                return false;
            }
            cutting &= cutting - 1;
        }
        true
    }
}
