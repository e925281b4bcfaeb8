//! Whether a face can hide parts of itself.

use crate::{Deform, Face, Material, Plane};
use glam::Vec3;

/// Metres that a vertex may be off a plane and still count as on it.
const FLATNESS: f32 = 1e-3;
/// The most tests of a vertex against a triangle that are spent on one face.
const MOST_TESTS: usize = 1 << 26;

/// The shape of a face, as far as drawing it in order goes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Form {
    /// A ray meets it at most once.
    Flat(Plane),
    /// One sprite, which lies across the view.
    Sprite,
    /// A ray meets at most a front and then a back.
    Convex,
    /// A ray meets at most a back and then a front.
    Concave,
    Any,
}

impl Face {
    fn corners(&self) -> impl Iterator<Item = [Vec3; 3]> + Clone {
        let triangles = self.indices.as_chunks().0.iter();
        triangles.map(|triangle| triangle.map(|index| self.vertices[index as usize].position))
    }

    /// A plane that the eye must be in front of to see the front of any triangle, if they are flat.
    pub(super) fn plane(&self) -> Option<Plane> {
        let mut areas = self.corners().map(|[a, b, c]| (b - a).cross(c - a));
        let normal = areas.clone().sum::<Vec3>().try_normalize()?;
        let plane = Plane::through(self.vertices.first()?.position, normal);
        let flat = self.vertices.iter().all(|v| plane.distance(v.position).abs() < FLATNESS);
        (flat && areas.all(|area| area.dot(normal) > -1e-5)).then_some(plane)
    }

    pub(super) fn form(&self, material: &Material, plane: Option<Plane>) -> Form {
        if let Some(sprite) = material.deforms.iter().find(|deform| deform.faces_camera()) {
            return match (self.vertices.len(), sprite) {
                (..=4, Deform::Sprite) => Form::Sprite,
                (..=4, _) => Form::Convex,
                _ => Form::Any,
            };
        }
        if !self.influences.is_empty() {
            return Form::Any;
        }
        if let Some(plane) = plane {
            return Form::Flat(plane);
        }
        let size =
            crate::Aabb::around(self.vertices.iter().map(|v| v.position)).half_size().length();
        let is_all_behind = |side: f32| {
            self.corners().all(|[a, b, c]| {
                // Slivers have no plane to speak of.
                let area = (b - a).cross(c - a) * side;
                let plane = Plane::through(a, area.normalize());
                area.length() < size * size * 1e-6
                    || self.vertices.iter().all(|v| plane.distance(v.position) < size * FLATNESS)
            })
        };
        match () {
            _ if self.vertices.len() * self.indices.len() / 3 > MOST_TESTS => Form::Any,
            _ if is_all_behind(1.0) => Form::Convex,
            _ if is_all_behind(-1.0) => Form::Concave,
            _ => Form::Any,
        }
    }
}
