//! Seeded cameras for a level.

use embrasure::glam::Vec3;
use embrasure::{Aabb, Camera, Contents, Level, Shape};
use fastrand::Rng;
use std::f32::consts::TAU;

/// Picks cameras: half anywhere in open space, and half in the places where culling goes wrong.
/// A model has no such places, and is looked at from all round and from within.
pub struct Picker<'a> {
    level: &'a Level,
    world: Aabb,
    random: Rng,
}

impl<'a> Picker<'a> {
    pub fn new(level: &'a Level, seed: u64) -> Self {
        Self { level, world: level.bounds(), random: Rng::with_seed(seed) }
    }

    fn point_in(&mut self, bounds: Aabb) -> Vec3 {
        let shares = Vec3::new(self.random.f32(), self.random.f32(), self.random.f32());
        if bounds.is_valid() { bounds.min + (bounds.max - bounds.min) * shares } else { shares }
    }

    fn is_open(&self, point: Vec3) -> bool {
        self.level.contents(point) < Contents::Sky
    }

    fn open_point(&mut self) -> Vec3 {
        let world = self.world;
        let mut point = self.point_in(world);
        for _ in 0..100_000 {
            if self.is_open(point) {
                break;
            }
            point = self.point_in(world);
        }
        point
    }

    /// On a portal: near its middle, or close to a corner, which makes slits of what is behind.
    fn on_portal(&mut self, towards_corner: f32) -> Option<Vec3> {
        let portal = self.random.choice(&self.level.portals)?;
        let middle = portal.corners.iter().sum::<Vec3>() / portal.corners.len() as f32;
        Some(middle.lerp(*self.random.choice(&portal.corners)?, towards_corner))
            .filter(|&point| self.is_open(point))
    }

    /// This many metres short of a wall; inside it if negative.
    fn at_wall(&mut self, gap: f32) -> Option<Vec3> {
        let (from, direction) = (
            self.open_point(),
            self.point_in(Aabb::around([Vec3::ZERO]).grown(1.0)).normalize_or(Vec3::X),
        );
        self.level
            .trace(Shape::Point, from, from + direction * 200.0)
            .map(|hit| hit.position + hit.normal * gap)
    }

    /// It has the field of view and the near plane of `like`, but for a few that are very wide.
    pub fn camera(&mut self, number: u32, like: Camera) -> Camera {
        let world = self.world;
        let eye = match number % 16 {
            _ if self.level.cells.is_empty() => {
                Some(self.point_in(world.grown(world.half_size().length() * (number % 4) as f32)))
            }
            1 | 9 => self.on_portal(0.0),
            3 | 11 => self.on_portal(0.98),
            5 => self.at_wall(0.03),
            13 if number % 32 == 13 => self.at_wall(-0.05),
            13 => Some(self.point_in(world.grown(world.half_size().length()))),
            _ => None,
        };
        let eye = eye.unwrap_or_else(|| self.open_point());
        let (pitch, yaw) = ((self.random.f32() - 0.5) * 1.6, self.random.f32() * TAU);
        let turned = if self.level.cells.is_empty() {
            // Often past it, so that the frustum cuts through it.
            Camera::looking_at(eye, self.point_in(world.grown(world.half_size().length())))
        } else {
            Camera::from_angles(eye, pitch, yaw)
        };
        let fov = if number % 8 == 7 { 165_f32.to_radians() } else { like.fov };
        Camera { fov, near: like.near, ..turned }
    }
}
