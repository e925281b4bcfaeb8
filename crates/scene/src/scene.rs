//! Everything that can be drawn: a level, objects and lights.

mod actors;
mod lights;
mod objects;
mod probes;
mod sectors;

pub use actors::ActorId;
pub(crate) use lights::Spread;
pub use probes::{Probe, ProbeId};

use crate::handle::Arena;
use crate::objects::Objects;
use crate::residents::Residents;
use crate::{
    Aabb, Actor, DrawLists, DrawSource, Environment, GateState, Handle, Identity, Level, Light,
    LightStyles, Model, Object, ObjectId, Region, StaleHandle,
};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A handle to a region in a [`Scene`].
pub type RegionId = Handle<Region>;

/// The space in which colours are multiplied and blended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub enum ColorSpace {
    /// In proportion to light.
    #[default]
    Linear,
    /// As displayed, which is what the art of classic levels was made for.
    Gamma,
}

/// Tells a scene from all others, its clones too.
#[derive(Debug)]
struct Serial(Arc<u64>);

impl Default for Serial {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(Arc::new(NEXT.fetch_add(1, Relaxed)))
    }
}

impl Clone for Serial {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// A level with the objects and lights in it. Culling only reads it, so views can share it.
#[derive(Debug, Clone, Default)]
pub struct Scene {
    /// Its ambient light, sky and fog.
    pub environment: Environment,
    /// The space of every colour in the scene but those of textures.
    pub color_space: ColorSpace,
    /// How light flickers.
    pub light_styles: LightStyles,
    serial: Serial,
    time: f64,
    level: Option<Arc<Level>>,
    brush_objects: Vec<ObjectId>,
    /// Those of the sectors, once any has moved.
    heights: Option<crate::Heights>,
    pub(crate) objects: Objects,
    pub(crate) lights: Arena<Light, (Light, Spread)>,
    pub(crate) regions: Arena<Region>,
    actors: Arena<Actor, actors::Staged>,
    probes: Arena<Probe>,
    pub(crate) residents: Residents,
    /// For each of the level's gates: its state, and the object that covers it while it is closed.
    gates: Vec<(GateState, Option<ObjectId>)>,
}

impl Scene {
    /// A scene of the level, with its brush objects, actors, probes and regions.
    pub fn new(level: impl Into<Arc<Level>>) -> Self {
        let level = level.into();
        let mut scene = Self {
            environment: level.environment.clone(),
            color_space: level.color_space,
            light_styles: level.light_styles.clone(),
            level: Some(level.clone()),
            gates: vec![Default::default(); level.gates.len()],
            ..Self::default()
        };
        for brush in &level.brush_objects {
            let object = Object {
                part: brush.part,
                transform: brush.transform,
                ..Object::new(&level.model)
            };
            let id = scene.add_object(object);
            scene.brush_objects.push(id);
        }
        level.regions.iter().for_each(|region| _ = scene.add_region(region.clone()));
        level.actors.iter().for_each(|actor| _ = scene.add_actor(actor.clone()));
        level.probes.iter().for_each(|&position| _ = scene.add_probe(Probe::Fixed(position)));
        scene
    }

    /// The level.
    pub fn level(&self) -> Option<&Level> {
        self.level.as_deref()
    }

    /// The handles of the level's brush objects, in the level's order.
    pub fn brush_objects(&self) -> &[ObjectId] {
        &self.brush_objects
    }

    /// A box around the world and every place that an object has been.
    pub fn bounds(&self) -> Aabb {
        self.level().map_or(Aabb::EMPTY, |level| level.model.bounds(0)).union(self.objects.extent())
    }

    /// A key that stands for this scene, and not for its clones.
    pub fn identity(&self) -> Identity {
        Identity::of(&self.serial.0)
    }

    /// The model that a draw's triangles are in.
    pub fn model_of(&self, source: DrawSource) -> Option<&Model> {
        match source {
            DrawSource::Level => Some(&self.level()?.model),
            DrawSource::Objects { kind, .. } => {
                self.objects.kinds.all.get(kind as usize)?.model.as_ref()
            }
            DrawSource::Sky => Some(self.environment.sky.as_ref()?.model()),
        }
    }

    /// What each kind of thing in it would be drawn from.
    pub fn sources(&self) -> impl Iterator<Item = DrawSource> {
        let kinds = (0..).zip(&self.objects.kinds.all).map(|(number, kind)| kind.source(number));
        [DrawSource::Level, DrawSource::Sky]
            .into_iter()
            .chain(kinds)
            .filter(|&source| self.model_of(source).is_some())
    }

    /// Whether the lists were culled from this scene, and all that they name is still in it.
    pub fn is_source_of(&self, lists: &DrawLists) -> bool {
        lists.scene == self.generation()
    }

    pub(crate) fn generation(&self) -> (u64, u64) {
        (*self.serial.0, self.objects.kinds.generation)
    }

    /// Adds a region. Those of the level are there from the start.
    pub fn add_region(&mut self, region: Region) -> RegionId {
        self.regions.insert(region)
    }

    /// Every region.
    pub fn regions(&self) -> impl Iterator<Item = (RegionId, &Region)> {
        self.regions.iter()
    }

    /// The first region of this name.
    pub fn region_named(&self, name: &str) -> Option<RegionId> {
        self.regions.iter().find(|(_, region)| region.name == name).map(|(id, _)| id)
    }

    /// The region behind a handle, to switch or move.
    pub fn region_mut(&mut self, id: RegionId) -> Result<&mut Region, StaleHandle> {
        self.regions.get_mut(id)
    }

    /// Takes a region out.
    pub fn remove_region(&mut self, id: RegionId) -> Result<Region, StaleHandle> {
        self.regions.remove(id)
    }

    /// Opens or closes one of the level's gates. A closed one adds an object that covers it.
    pub fn set_gate(&mut self, gate: usize, state: GateState) -> Result<(), StaleHandle> {
        let (level, &(_, old_cover)) =
            self.level.clone().zip(self.gates.get(gate)).ok_or(StaleHandle)?;
        // The game may have removed it already.
        _ = old_cover.map(|cover| self.remove_object(cover));
        let cover = (state == GateState::Closed).then(|| {
            self.add_object(Object {
                part: gate as u32,
                solid: false,
                ..Object::new(&level.covers)
            })
        });
        self.gates[gate] = (state, cover);
        Ok(())
    }

    /// The state that a gate was last given.
    pub fn gate(&self, gate: usize) -> Result<GateState, StaleHandle> {
        self.gates.get(gate).map(|(state, _)| *state).ok_or(StaleHandle)
    }

    /// `may_be_seen_through` gets the box around what fills the gate.
    pub(crate) fn is_gate_shut(
        &self,
        number: u32,
        may_be_seen_through: impl Fn(Aabb) -> bool,
    ) -> bool {
        let Some(level) = self.level() else { return false };
        let gate = &level.gates[number as usize];
        let is_in_place = |&door: &u32| {
            self.object(self.brush_objects[door as usize]).is_ok_and(|object| {
                object.transform == level.brush_objects[door as usize].transform
            })
        };
        let is_filled = match self.gates[number as usize] {
            (GateState::Automatic, _) => {
                !gate.doors.is_empty() && gate.doors.iter().all(is_in_place)
            }
            (_, cover) => cover.is_some_and(|cover| self.object(cover).is_ok()),
        };
        is_filled && !may_be_seen_through(gate.bounds)
    }

    pub(crate) fn is_cover(&self, model: &Model) -> bool {
        self.level().is_some_and(|level| level.covers == *model)
    }
}
