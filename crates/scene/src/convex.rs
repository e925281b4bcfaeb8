//! Convex polygons and solids in double precision, for building things rather than for frames.

use crate::{Aabb, Plane};
use glam::{DVec3, Vec3};
use smallvec::SmallVec;

/// Metres from the origin that geometry may reach along each axis: 262,144 map units.
pub const WORLD_LIMIT: f64 = 8192.0;

/// Metres that only cover the rounding of `f64`.
pub const ROUNDING: f64 = 1e-9;

/// A [`Plane`] in double precision.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DPlane {
    /// Of length one.
    pub normal: DVec3,
    /// Metres from the origin along the normal.
    pub offset: f64,
}

impl DPlane {
    /// The plane through three points that wind counter-clockwise seen from its front; none if they
    /// are on a line.
    pub fn from_points([a, b, c]: [DVec3; 3]) -> Option<Self> {
        let normal = (b - a).cross(c - a);
        // Dividing keeps axis-aligned normals exact, where multiplying by the inverse may not.
        let normal = Some(normal / normal.length()).filter(|normal| normal.is_normalized())?;
        Some(Self { normal, offset: normal.dot(a) })
    }

    /// The six sides of a box, facing outwards.
    pub fn around(bounds: Aabb) -> impl Iterator<Item = Self> {
        let sides =
            DVec3::AXES.into_iter().flat_map(move |axis| [(axis, bounds.max), (-axis, bounds.min)]);
        sides.map(|(normal, corner)| Self { normal, offset: normal.dot(corner.as_dvec3()) })
    }

    /// Metres in front of the plane; negative behind it.
    pub fn distance(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }

    /// The same plane, facing the other way.
    pub fn flipped(&self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }

    /// The same plane in single precision.
    pub fn rounded(&self) -> Plane {
        Plane { normal: self.normal.as_vec3(), offset: self.offset as f32 }
    }
}

impl From<Plane> for DPlane {
    fn from(plane: Plane) -> Self {
        let length = plane.normal.as_dvec3().length();
        Self { normal: plane.normal.as_dvec3() / length, offset: f64::from(plane.offset) / length }
    }
}

/// Where a polygon is in relation to a plane.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// In front, perhaps touching.
    Front,
    /// Behind, perhaps touching.
    Back,
    /// In it.
    On,
    /// On both sides.
    Across,
}

/// A convex polygon, counter-clockwise seen from the front.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Polygon(pub SmallVec<DVec3, 6>);

impl Polygon {
    /// The polygon of these corners.
    pub fn from_corners(corners: &[Vec3]) -> Self {
        Self(corners.iter().map(|corner| corner.as_dvec3()).collect())
    }

    /// Its corners in single precision.
    pub fn corners(&self) -> Vec<Vec3> {
        self.0.iter().map(|corner| corner.as_vec3()).collect()
    }

    /// A square in the plane that covers the whole world.
    pub fn covering(plane: &DPlane) -> Self {
        let axis = DVec3::AXES[plane.normal.abs().min_position()];
        let right = axis.cross(plane.normal).normalize() * WORLD_LIMIT * 4.0;
        let (up, middle) = (plane.normal.cross(right), plane.normal * plane.offset);
        Self(
            [-right - up, right - up, right + up, up - right]
                .into_iter()
                .map(|corner| middle + corner)
                .collect(),
        )
    }

    /// The part of `plane` that is behind all of `bounds`.
    pub fn within(plane: &DPlane, bounds: impl IntoIterator<Item = DPlane>) -> Option<Self> {
        bounds
            .into_iter()
            .try_fold(Self::covering(plane), |polygon, bound| polygon.behind(&bound, ROUNDING))
    }

    /// Points within `tolerance` metres of the plane count as on it.
    pub fn placement(&self, plane: &DPlane, tolerance: f64) -> Placement {
        let (mut front, mut back) = (false, false);
        for &corner in &self.0 {
            let distance = plane.distance(corner);
            front |= distance > tolerance;
            back |= distance < -tolerance;
        }
        match (front, back) {
            (true, true) => Placement::Across,
            (true, false) => Placement::Front,
            (false, true) => Placement::Back,
            (false, false) => Placement::On,
        }
    }

    /// The front and back parts of a polygon that lies [`Across`](Placement::Across) the plane.
    pub fn split(&self, plane: &DPlane, tolerance: f64) -> [Self; 2] {
        let [mut front, mut back] = [Self::default(), Self::default()];
        for (from, to) in self.edges() {
            let (here, there) = (plane.distance(from), plane.distance(to));
            if here >= -tolerance {
                front.0.push(from);
            }
            if here <= tolerance {
                back.0.push(from);
            }
            if here.min(there) < -tolerance && here.max(there) > tolerance {
                let crossing = from + (to - from) * (here / (here - there));
                let on_axis = plane.normal.abs().cmpeq(DVec3::ONE);
                let crossing = DVec3::select(on_axis, plane.normal * plane.offset, crossing);
                front.0.push(crossing);
                back.0.push(crossing);
            }
        }
        [front, back]
    }

    /// The part behind the plane or on it.
    pub fn behind(self, plane: &DPlane, tolerance: f64) -> Option<Self> {
        match self.placement(plane, tolerance) {
            Placement::Front => None,
            Placement::Back | Placement::On => Some(self),
            Placement::Across => {
                let [_, back] = self.split(plane, tolerance);
                Some(back)
            }
        }
    }

    /// Each corner with the next.
    pub fn edges(&self) -> impl Iterator<Item = (DVec3, DVec3)> {
        let corners = &self.0[..];
        corners
            .iter()
            .enumerate()
            .map(move |(i, &from)| (from, *corners.get(i + 1).unwrap_or(&corners[0])))
    }

    /// Its normal times its area.
    pub fn vector_area(&self) -> DVec3 {
        self.edges().map(|(from, to)| (from - self.0[0]).cross(to - self.0[0])).sum::<DVec3>() / 2.0
    }

    /// Square metres.
    pub fn area(&self) -> f64 {
        self.vector_area().length()
    }

    /// Whether it is nowhere much wider than `width` metres.
    pub fn is_sliver(&self, width: f64) -> bool {
        let longest =
            self.edges().map(|(from, to)| from.distance_squared(to)).fold(0.0, f64::max).sqrt();
        self.area() <= longest * width / 2.0
    }

    /// The mean of the corners.
    pub fn center(&self) -> DVec3 {
        self.0.iter().sum::<DVec3>() / self.0.len() as f64
    }

    /// The box around it, to the precision of `f32`.
    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.0.iter().map(|corner| corner.as_vec3()))
    }

    /// The same polygon, shifted.
    pub fn moved(&self, by: DVec3) -> Self {
        Self(self.0.iter().map(|&corner| corner + by).collect())
    }
}

/// For each plane, the side that it gives to the solid behind them all. A plane that repeats an
/// earlier one or does not touch the solid gives none.
pub fn sides(planes: &[DPlane]) -> impl Iterator<Item = Option<Polygon>> {
    planes.iter().enumerate().map(|(index, plane)| {
        let others = planes[..index].iter().chain(&planes[index + 1..]).copied();
        let side = Polygon::within(plane, others).filter(|side| !side.is_sliver(ROUNDING * 1e3))?;
        let repeats = |earlier: &DPlane| {
            earlier.normal.dot(plane.normal) > 0.0
                && side.placement(earlier, ROUNDING) == Placement::On
        };
        (!planes[..index].iter().any(repeats)).then_some(side)
    })
}

/// The box around the solid behind all the planes.
pub fn bounds(planes: &[DPlane]) -> Aabb {
    sides(planes).flatten().fold(Aabb::EMPTY, |all, side| all.union(side.bounds()))
}
