//! The convex volumes of a level, which answer what is where.

use crate::convex::{self, DPlane};
use crate::{Aabb, Bvh, Contents, Plane};
use glam::Vec3;

/// What a [`Solid`] does to things that meet it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Stops rays and moving shapes.
    Wall,
    /// Stops moving shapes only.
    Clip,
    /// Stops nothing: a liquid or a trigger.
    Passable,
    /// Stops nothing, and marks an opening that a game may close.
    AreaPortal,
}

/// One plane of a [`Solid`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SolidSide {
    /// Faces outwards.
    pub plane: Plane,
    /// A place in the level's materials, if it is known.
    pub material: Option<u32>,
}

/// The space behind all of some planes.
#[derive(Debug, Clone, PartialEq)]
pub struct Solid {
    /// In the space of its part.
    pub sides: Vec<SolidSide>,
    /// What fills it.
    pub contents: Contents,
    /// What it stops.
    pub role: Role,
    /// The part of the level's model that it moves with; 0 for the world.
    pub part: u32,
}

impl Solid {
    /// Whether the point is inside it or on its surface.
    pub fn contains(&self, point: Vec3) -> bool {
        self.sides.iter().all(|side| side.plane.distance(point) <= 0.0)
    }

    /// The box around it.
    pub fn bounds(&self) -> Aabb {
        let planes: Vec<DPlane> = self.sides.iter().map(|side| side.plane.into()).collect();
        convex::sides(&planes).flatten().fold(Aabb::EMPTY, |all, side| all.union(side.bounds()))
    }
}

pub(crate) fn index(solids: &[Solid]) -> Bvh {
    Bvh::new(solids.iter().map(|solid| if solid.part == 0 { solid.bounds() } else { Aabb::EMPTY }))
}
