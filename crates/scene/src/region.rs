//! Boxes whose contents can be hidden.

use crate::Aabb;
use glam::Vec3;

/// A box that can hide the objects, lights and level faces that lie wholly inside it, in every
/// culling mode. The walls between cells stay, as culling relies on them.
#[derive(Debug, Clone, PartialEq)]
pub struct Region {
    /// The `targetname` of its entity; it may be empty.
    pub name: String,
    /// In metres.
    pub bounds: Aabb,
    /// When its contents show.
    pub shows: Shows,
}

/// When the contents of a [`Region`] are drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shows {
    /// Always.
    Always,
    /// Never.
    Never,
    /// While the camera is inside it.
    FromInside,
}

impl Region {
    pub(crate) fn hides_from(&self, eye: Vec3) -> bool {
        match self.shows {
            Shows::Always => false,
            Shows::Never => true,
            Shows::FromInside => self.bounds.distance(eye) > 0.0,
        }
    }
}
