//! The convex volumes of a level, which answer what is where.

use crate::convex::{self, DPlane};
use crate::{Aabb, Contents, Plane};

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
    /// The most sides of a solid.
    pub const MAX_SIDES: usize = 1024;

    /// The box around it.
    pub fn bounds(&self) -> Aabb {
        let planes: Vec<DPlane> = self.sides.iter().map(|side| side.plane.into()).collect();
        convex::bounds(&planes)
    }
}
