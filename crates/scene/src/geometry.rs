//! Boxes and planes.

use glam::{Affine3A, Vec3, Vec3A};

/// An axis-aligned box, in metres.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Aabb {
    /// The least corner.
    pub min: Vec3,
    /// The greatest corner.
    pub max: Vec3,
}

impl Default for Aabb {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Aabb {
    /// Holds nothing; the identity of [`union`](Self::union).
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The smallest box around the points.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, p| all.union(Self { min: p, max: p }))
    }

    /// The smallest box around both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The box with every side moved outwards by `margin` metres.
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The middle.
    pub fn center(self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    /// Half the size along each axis.
    pub fn half_size(self) -> Vec3 {
        (self.max - self.min) * 0.5
    }

    /// Whether the box holds at least one point and all of it is finite.
    pub fn is_valid(self) -> bool {
        self.min.cmple(self.max).all() && (self.max - self.min).is_finite()
    }

    /// Whether the boxes share a point.
    pub fn touches(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    /// Whether all of `other` is inside.
    pub fn holds(self, other: Self) -> bool {
        self.min.cmple(other.min).all() && other.max.cmple(self.max).all()
    }

    /// Metres from the point to the nearest part of the box; zero inside it.
    pub fn distance(self, point: Vec3) -> f32 {
        point.max(self.min).min(self.max).distance(point)
    }

    /// The part that is in both; not valid if there is none.
    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// Its corners. Bits 0, 1 and 2 of a corner's number say whether x, y and z are the greater.
    pub fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|n| {
            Vec3::select([1, 2, 4].map(|bit| n & bit != 0).into(), self.max, self.min)
        })
    }

    /// Its six sides, facing inwards.
    pub fn planes(self) -> [Plane; 6] {
        std::array::from_fn(|side| match Vec3::AXES[side / 2] {
            axis if side % 2 == 0 => Plane::through(self.min, axis),
            axis => Plane::through(self.max, -axis),
        })
    }

    /// The smallest box around this one after the transform.
    #[inline]
    pub fn transformed(self, transform: &Affine3A) -> Self {
        let (center, half) = self.transformed_halves(transform);
        Self { min: (center - half).into(), max: (center + half).into() }
    }

    /// The middle and half size of [`transformed`](Self::transformed), in SIMD registers.
    #[inline(always)]
    pub(crate) fn transformed_halves(self, transform: &Affine3A) -> (Vec3A, Vec3A) {
        let [min, max] = [self.min, self.max].map(Vec3A::from);
        (
            transform.transform_point3a((min + max) * 0.5),
            transform.matrix3.abs() * ((max - min) * 0.5),
        )
    }
}

/// The points where `normal.dot(p) == offset`. The front is the side the normal points to.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Plane {
    /// Of length one.
    pub normal: Vec3,
    /// Metres from the origin along the normal.
    pub offset: f32,
}

impl Plane {
    /// The plane through `point`.
    pub fn through(point: Vec3, normal: Vec3) -> Self {
        Self { normal, offset: normal.dot(point) }
    }

    /// Metres in front of the plane; negative behind it.
    pub fn distance(self, point: Vec3) -> f32 {
        self.normal.dot(point) - self.offset
    }

    /// The same plane, facing the other way.
    pub fn flipped(self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }

    /// The plane after a transform that only turns and shifts.
    pub fn moved(self, transform: &Affine3A) -> Self {
        let normal = transform.transform_vector3(self.normal);
        Self { normal, offset: self.offset + normal.dot(transform.translation.into()) }
    }

    /// The plane after any transform that flattens nothing.
    pub(crate) fn transformed(self, transform: &Affine3A) -> Self {
        let normal = transform.matrix3.inverse().transpose() * self.normal;
        Self::through(transform.transform_point3(self.normal * self.offset), normal.normalize())
    }

    /// Which of the six axis directions it faces exactly.
    pub(crate) fn axis(self) -> Option<usize> {
        Vec3::AXES
            .iter()
            .flat_map(|&axis| [axis, -axis])
            .position(|axis| self.normal.abs_diff_eq(axis, 1e-6))
    }

    /// Whether it is finite, and its normal is about one long.
    pub fn is_valid(self) -> bool {
        (0.5..2.0).contains(&self.normal.length()) && self.offset.is_finite()
    }
}

/// The weights of a triangle's corners at the point of its plane nearest to `point`; none if it has
/// no area.
pub fn barycentric([a, b, c]: [Vec3; 3], point: Vec3) -> Option<Vec3> {
    let normal = (b - a).cross(c - a);
    let weight = |from: Vec3, to: Vec3| (to - from).cross(point - from).dot(normal);
    Some(Vec3::new(weight(b, c), weight(c, a), weight(a, b)) / normal.length_squared())
        .filter(|weights| weights.is_finite())
}
