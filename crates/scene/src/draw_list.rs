//! The result of culling: plain data that says what to draw, in order.

use crate::{
    Clusters, FogVolume, Lens, ObjectShadow, Rect, Shadow, ShadowTile, Stats, ViewOptions,
    VisibleLight,
};
use glam::Vec4;
use std::ops::Range;

/// Triangles that share all GPU state.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Draw {
    /// Whose triangles.
    pub source: DrawSource,
    /// A place in the batches of its model.
    pub batch: u32,
    /// A stretch of its model's indices; for the level, a stretch of [`DrawLists::faces`].
    pub triangles: Range<u32>,
    /// A stretch of [`DrawLists::instances`].
    pub instances: Range<u32>,
    /// What may fall on it.
    pub touches: Touches,
    /// Which sides of a double-sided material it draws.
    pub sides: Sides,
    /// A place in [`DrawLists::mirrors`].
    pub mirror: Option<u8>,
}

impl Draw {
    /// A draw of all sides, on which nothing falls.
    pub fn new(
        source: DrawSource,
        batch: u32,
        triangles: Range<u32>,
        instances: Range<u32>,
    ) -> Self {
        let (touches, sides) = Default::default();
        Self { source, batch, triangles, instances, touches, sides, mirror: None }
    }

    /// Adds a draw to a list, as part of the last one if it goes on where that ends.
    pub(crate) fn append_to(self, draws: &mut Vec<Self>) {
        let state = |draw: &Self| (draw.source, draw.batch, draw.touches, draw.sides, draw.mirror);
        match draws.last_mut().filter(|last| state(last) == state(&self)) {
            Some(last)
                if last.instances == self.instances
                    && last.triangles.end == self.triangles.start =>
            {
                last.triangles.end = self.triangles.end
            }
            Some(last)
                if last.triangles == self.triangles
                    && last.instances.end == self.instances.start =>
            {
                last.instances.end = self.instances.end
            }
            _ => draws.push(self),
        }
    }
}

/// Whose triangles a [`Draw`] has; see [`Scene::model_of`](crate::Scene::model_of).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum DrawSource {
    /// The world's.
    Level,
    /// Those of objects that are alike.
    Objects {
        /// The scene's number for such objects.
        kind: u32,
        /// Whether their transforms turn the winding round.
        mirrored: bool,
        /// Whether they follow joints.
        posed: bool,
        /// Whether they have tints.
        tinted: bool,
    },
    /// The scene's sky.
    Sky,
}

/// What may fall on a [`Draw`]. Where nothing does, a cheaper shader gives the same picture.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Touches {
    /// Point and spot lights.
    pub lights: bool,
    /// [`ObjectShadow`]s.
    pub object_shadows: bool,
    /// Set where it is known that no fog volume lies between it and the eye.
    pub misses_fog: bool,
}

/// The sides of triangles that a [`Draw`] has.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Sides {
    /// All that the material shows.
    #[default]
    All,
    /// Only fronts.
    Fronts,
    /// Only backs.
    Backs,
}

/// What one copy of a draw belongs to. The low 24 bits are 0 for the world, or one more than an
/// object's slot. The high 8 are its place in the mirrors, or else one more than its probe's slot.
#[derive(Debug, Clone, Copy, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Instance(u32);

impl Instance {
    /// The number of object slots that can be drawn.
    pub const SLOTS: usize = (1 << 24) - 1;
    pub(crate) const WORLD: Self = Self(0);

    #[inline(always)]
    pub(crate) fn of_slot(slot: u32) -> Self {
        Self(slot + 1)
    }

    pub(crate) fn reflecting(self, image: u8) -> Self {
        Self(self.0 & Self::SLOTS as u32 | u32::from(image) << 24)
    }

    /// The [slot](crate::Handle::slot) of its object.
    pub fn slot(self) -> Option<u32> {
        (self.0 & Self::SLOTS as u32).checked_sub(1)
    }
}

/// A second view, through a mirror.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Mirror {
    /// The pixels of the first view that it covers.
    pub rect: Rect,
    /// Whether its picture is turned left to right, as all are but those of outlooks.
    pub is_turned: bool,
    /// What it draws.
    pub lists: DrawLists,
}

/// What one view draws.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct DrawLists {
    /// What they are seen through.
    pub lens: Lens,
    /// The view's options.
    pub options: ViewOptions,
    /// Set if the ray caster draws the world, whose faces are then in no list.
    pub rays: Option<crate::Rays>,
    /// Front to back in coarse steps, and by batch within a step.
    pub solid: Vec<Draw>,
    /// By batch.
    pub sky: Vec<Draw>,
    /// By layer, then back to front.
    pub transparent: Vec<Draw>,
    /// Where that order is not enough, so that each pixel must sort its own fragments. They go from
    /// the top down, and no two share a row.
    pub tangles: Vec<Rect>,
    /// If there are tangles, the pixels that each transparent draw may cover.
    pub transparent_rects: Vec<Rect>,
    /// Stretches of the level's indices, in drawing order.
    pub faces: Vec<Range<u32>>,
    /// What the draws are copies for. The world is the first.
    pub instances: Vec<Instance>,
    /// The lights that reach into the view, suns first.
    pub lights: Vec<VisibleLight>,
    /// Which of the others, and which object shadows, reach where.
    pub clusters: Clusters,
    /// The shadows of lights.
    pub shadows: Vec<Shadow>,
    /// The shadows of objects in baked light.
    pub object_shadows: Vec<ObjectShadow>,
    /// The shadow maps of both.
    pub tiles: Vec<ShadowTile>,
    /// The draws of those.
    pub casters: Vec<Draw>,
    /// Three corners for each triangle of the shadow volumes. One whose `w` is 0 lies infinitely far
    /// beyond that position, seen from the light.
    pub volumes: Vec<Vec4>,
    /// The fog volumes in view.
    pub fog_volumes: Vec<FogVolume>,
    /// The views through mirrors.
    pub mirrors: Vec<Mirror>,
    /// A bit for each image that is reflected: 0 is the sky, and the others follow the probes' slots.
    pub probes: u64,
    /// Counts.
    pub stats: Stats,
    pub(crate) scene: (u64, u64),
}

impl DrawLists {
    /// Every draw of the picture itself, in order.
    pub fn draws(&self) -> impl Iterator<Item = &Draw> {
        self.solid.iter().chain(&self.sky).chain(&self.transparent)
    }

    /// How many of the lights are suns.
    pub fn suns(&self) -> usize {
        self.lights.partition_point(|seen| seen.light.kind == crate::LightKind::Sun)
    }

    /// The slots of the objects in the picture itself, once for each draw of each.
    pub fn object_slots(&self) -> impl Iterator<Item = u32> {
        let instances = self.draws().flat_map(|draw| draw.instances.clone());
        instances.filter_map(|instance| self.instances[instance as usize].slot())
    }

    /// Adds an instance, and returns its stretch.
    pub(crate) fn add_instance(&mut self, instance: Instance) -> Range<u32> {
        if instance == Instance::WORLD {
            return 0..1;
        }
        self.instances.push(instance);
        self.instances.len() as u32 - 1..self.instances.len() as u32
    }

    /// Adds some of the level's indices, and returns their stretch of the faces.
    #[inline]
    pub(crate) fn add_face(&mut self, indices: Range<u32>) -> Range<u32> {
        self.faces.push(indices);
        self.faces.len() as u32 - 1..self.faces.len() as u32
    }

    /// Empties the lists and keeps their memory.
    pub(crate) fn clear(&mut self) {
        macro_rules! clear {
            ($($list:ident),+) => { $(self.$list.clear();)+ };
        }
        clear!(solid, sky, transparent, tangles, transparent_rects, faces, instances, lights);
        clear!(shadows, object_shadows, tiles, casters, volumes, fog_volumes);
        self.instances.push(Instance::WORLD);
        self.probes = 0;
    }
}
