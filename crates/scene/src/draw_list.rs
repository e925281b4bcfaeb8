//! The result of culling: plain data that says what to draw, in order.

use crate::{Camera, ObjectId, Pass, PointLight};
use std::ops::Range;

/// Triangles that share all GPU state.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Draw {
    /// A place in the batches of the level's or the object's model.
    pub batch: u32,
    /// Which triangles.
    pub source: DrawSource,
}

/// Where the triangles of a [`Draw`] are.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum DrawSource {
    /// A stretch of [`DrawLists::faces`].
    Level(Range<u32>),
    /// Some of an object.
    Object {
        /// A place in [`DrawLists::instances`].
        instance: u32,
        /// A stretch of its model's indices.
        indices: Range<u32>,
    },
}

/// An object in view.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Instance {
    /// Which object.
    pub object: ObjectId,
    /// The stretch of [`DrawLists::lights`] that reaches it.
    pub lights: Range<u32>,
}

/// How much there is, and how much of it is drawn.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Stats {
    /// Triangles of the world and all objects.
    pub triangles_total: u64,
    /// Triangles in the lists.
    pub triangles_drawn: u64,
    /// Objects in the scene.
    pub objects_total: u32,
    /// Objects in the lists.
    pub objects_drawn: u32,
    /// Lights in the scene.
    pub lights_total: u32,
    /// Lights that may reach something in view.
    pub lights_drawn: u32,
    /// Zones in the level: its cells, with small ones merged.
    pub zones_total: u32,
    /// Zones that were looked into; 0 if the camera is in no cell or cells were not used.
    pub zones_drawn: u32,
    /// Portals whose outline on the screen was worked out.
    pub portals_projected: u32,
    /// Portals not followed because the PVS rules out what they lead to.
    pub portals_outside_pvs: u32,
    /// Portals not followed because their gate is shut.
    pub portals_shut: u32,
    /// The world's faces that were dropped with their cells.
    pub faces_outside_cells: u32,
    /// Those of the rest that show the camera their backs.
    pub faces_turned_away: u32,
    /// Those of the rest that are outside the frustum, or their cell's part of the view.
    pub faces_outside_view: u32,
    /// Those of the rest that a region hides.
    pub faces_in_hidden_regions: u32,
}

/// What one view draws.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct DrawLists {
    /// The camera they were culled for.
    pub camera: Camera,
    /// The picture's width over its height.
    pub aspect: f32,
    /// Front to back in coarse steps, and by batch within a step.
    pub solid: Vec<Draw>,
    /// By batch.
    pub sky: Vec<Draw>,
    /// By layer, then back to front.
    pub transparent: Vec<Draw>,
    /// The level's faces, in drawing order.
    pub faces: Vec<u32>,
    /// The objects in view.
    pub instances: Vec<Instance>,
    /// The lights of each instance, one after the other.
    pub lights: Vec<PointLight>,
    /// Counts.
    pub stats: Stats,
}

impl DrawLists {
    /// Every draw, in order.
    pub fn draws(&self) -> impl Iterator<Item = &Draw> {
        self.solid.iter().chain(&self.sky).chain(&self.transparent)
    }

    pub(crate) fn pass_mut(&mut self, pass: Pass) -> &mut Vec<Draw> {
        match pass {
            Pass::Solid => &mut self.solid,
            Pass::Sky => &mut self.sky,
            Pass::Transparent => &mut self.transparent,
        }
    }

    /// Empties the lists and keeps their memory.
    pub(crate) fn clear(&mut self) {
        self.solid.clear();
        self.sky.clear();
        self.transparent.clear();
        self.faces.clear();
        self.instances.clear();
        self.lights.clear();
    }
}
