//! Everything that can be drawn: a level, objects and lights.

use crate::blocks::Boxes;
use crate::residents::Residents;
use crate::{Aabb, Contents, GateState, Level, LightStyles, Model, PointLight, Region};
use glam::{Affine3A, Vec3, Vec4};
use slotmap::SlotMap;
use std::sync::Arc;

slotmap::new_key_type! {
    /// A handle to an object in a [`Scene`].
    pub struct ObjectId;
    /// A handle to a light in a [`Scene`].
    pub struct LightId;
    /// A handle to a region in a [`Scene`].
    pub struct RegionId;
}

/// What the handle stood for has been removed, or never was.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("what the handle stands for is not in the scene")]
pub struct StaleHandle;

/// The space in which colours are multiplied and blended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub enum ColorSpace {
    /// In proportion to light.
    #[default]
    Linear,
    /// As displayed, which is what the art of classic levels was made for.
    Gamma,
}

/// A model placed in a scene.
#[derive(Debug, Clone)]
pub struct Object {
    /// Its geometry.
    pub model: Model,
    /// Which part of the model shows.
    pub part: u32,
    /// From the model's space to the scene's. One that is not finite draws nothing.
    pub transform: Affine3A,
}

impl Object {
    /// Part 0 of the model, at the origin.
    pub fn new(model: &Model) -> Self {
        Self { model: model.clone(), part: 0, transform: Affine3A::IDENTITY }
    }

    /// The same object, moved to a position in metres.
    pub fn at(mut self, position: Vec3) -> Self {
        self.transform.translation = position.into();
        self
    }

    /// The box around it in the scene.
    pub fn bounds(&self) -> Aabb {
        self.model.bounds(self.part).transformed(&self.transform)
    }
}

/// A level with the objects and lights in it. Culling only reads it, so views can share it.
#[derive(Debug, Clone)]
pub struct Scene {
    /// The animation clock in seconds.
    pub time: f64,
    /// Light that reaches every lit material from all sides.
    pub ambient: Vec3,
    /// What shows where nothing is drawn; premultiplied by its alpha.
    pub background: Vec4,
    /// The space of every colour in the scene but those of textures.
    pub color_space: ColorSpace,
    /// How the baked light flickers.
    pub light_styles: LightStyles,
    level: Option<Arc<Level>>,
    brush_objects: Vec<ObjectId>,
    places: SlotMap<ObjectId, usize>,
    pub(crate) objects: Vec<(ObjectId, Object)>,
    pub(crate) object_boxes: Boxes,
    pub(crate) object_triangles: u64,
    pub(crate) lights: SlotMap<LightId, PointLight>,
    pub(crate) regions: SlotMap<RegionId, Region>,
    pub(crate) residents: Residents,
    /// For each of the level's gates: its state, and the object that covers it while it is closed.
    gates: Vec<(GateState, Option<ObjectId>)>,
}

impl Default for Scene {
    /// A scene with no level.
    fn default() -> Self {
        Self {
            time: 0.0,
            ambient: Vec3::splat(0.2),
            background: Vec4::W,
            color_space: ColorSpace::default(),
            light_styles: LightStyles::default(),
            level: None,
            brush_objects: Vec::new(),
            places: SlotMap::default(),
            objects: Vec::new(),
            object_boxes: Boxes::default(),
            object_triangles: 0,
            lights: SlotMap::default(),
            regions: SlotMap::default(),
            residents: Residents::default(),
            gates: Vec::new(),
        }
    }
}

impl Scene {
    /// A scene of the level, with an object for each of its brush objects.
    pub fn new(level: impl Into<Arc<Level>>) -> Self {
        let level = level.into();
        let mut scene = Self {
            color_space: level.color_space,
            light_styles: level.light_styles.clone(),
            level: Some(level.clone()),
            gates: vec![Default::default(); level.gates.len()],
            ..Self::default()
        };
        for brush in &level.brush_objects {
            let object =
                Object { model: level.model.clone(), part: brush.part, transform: brush.transform };
            let id = scene.add_object(object);
            scene.brush_objects.push(id);
        }
        level.regions.iter().for_each(|region| _ = scene.add_region(region.clone()));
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

    /// Adds an object.
    pub fn add_object(&mut self, object: Object) -> ObjectId {
        let place = self.objects.len();
        let id = self.places.insert(place);
        self.object_triangles += u64::from(object.model.triangles(object.part));
        self.objects.push((id, object));
        self.link(place);
        id
    }

    /// The object behind a handle.
    pub fn object(&self, id: ObjectId) -> Result<&Object, StaleHandle> {
        Ok(&self.objects[*self.places.get(id).ok_or(StaleHandle)?].1)
    }

    /// Every object.
    pub fn objects(&self) -> impl Iterator<Item = (ObjectId, &Object)> {
        self.objects.iter().map(|(id, object)| (*id, object))
    }

    /// Moves an object.
    pub fn set_transform(&mut self, id: ObjectId, transform: Affine3A) -> Result<(), StaleHandle> {
        let place = *self.places.get(id).ok_or(StaleHandle)?;
        self.objects[place].1.transform = transform;
        self.link(place);
        Ok(())
    }

    /// Takes an object out.
    pub fn remove_object(&mut self, id: ObjectId) -> Result<Object, StaleHandle> {
        let place = self.places.remove(id).ok_or(StaleHandle)?;
        let (_, object) = self.objects.swap_remove(place);
        self.object_triangles -= u64::from(object.model.triangles(object.part));
        self.residents.set(self.objects.len(), &[]);
        if let Some((moved, _)) = self.objects.get(place) {
            self.places[*moved] = place;
            self.link(place);
        }
        self.object_boxes.pop();
        Ok(object)
    }

    /// Adds a light.
    pub fn add_light(&mut self, light: PointLight) -> LightId {
        self.lights.insert(light)
    }

    /// The light behind a handle, to move or change.
    pub fn light_mut(&mut self, id: LightId) -> Result<&mut PointLight, StaleHandle> {
        self.lights.get_mut(id).ok_or(StaleHandle)
    }

    /// Takes a light out.
    pub fn remove_light(&mut self, id: LightId) -> Result<PointLight, StaleHandle> {
        self.lights.remove(id).ok_or(StaleHandle)
    }

    /// Adds a region. Those of the level are there from the start.
    pub fn add_region(&mut self, region: Region) -> RegionId {
        self.regions.insert(region)
    }

    /// The first region of this name.
    pub fn region_named(&self, name: &str) -> Option<RegionId> {
        self.regions.iter().find(|(_, region)| region.name == name).map(|(id, _)| id)
    }

    /// The region behind a handle, to switch or move.
    pub fn region_mut(&mut self, id: RegionId) -> Result<&mut Region, StaleHandle> {
        self.regions.get_mut(id).ok_or(StaleHandle)
    }

    /// Takes a region out.
    pub fn remove_region(&mut self, id: RegionId) -> Result<Region, StaleHandle> {
        self.regions.remove(id).ok_or(StaleHandle)
    }

    /// Opens or closes one of the level's gates. A closed one adds an object that covers it.
    pub fn set_gate(&mut self, gate: usize, state: GateState) -> Result<(), StaleHandle> {
        let (level, &(_, old_cover)) =
            self.level.clone().zip(self.gates.get(gate)).ok_or(StaleHandle)?;
        // The game may have removed it already.
        _ = old_cover.map(|cover| self.remove_object(cover));
        let cover = (state == GateState::Closed)
            .then(|| self.add_object(Object { part: gate as u32, ..Object::new(&level.covers) }));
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

    pub(crate) fn is_cover(&self, object: &Object) -> bool {
        self.level().is_some_and(|level| level.covers.downgrade() == object.model.downgrade())
    }

    /// Records where an object now is.
    fn link(&mut self, place: usize) {
        let bounds = self.objects[place].1.bounds();
        self.object_boxes.set(place, bounds);
        let Some(level) = &self.level else { return };
        let mut zones = smallvec::SmallVec::<[u32; 32]>::new();
        if bounds.is_valid() {
            let stays_within_cells = level.tree.leaves_all(bounds, |leaf| {
                zones.extend(leaf.cell.map(|cell| level.zones.of_cell[cell as usize]));
                leaf.cell.is_some() || leaf.contents >= Contents::Sky
            });
            if zones.is_empty() || !stays_within_cells {
                zones = smallvec::smallvec![level.no_zone()];
            }
            zones.sort_unstable();
            zones.dedup();
        }
        self.residents.set(place, &zones);
    }
}
