//! Everything that can be drawn: a level, objects and lights.

use crate::{Aabb, Child, Level, LightStyles, Model, PointLight, blocks::Boxes};
use glam::{Affine3A, Vec3, Vec4};
use slotmap::SlotMap;
use std::sync::Arc;

slotmap::new_key_type! {
    /// A handle to an object in a [`Scene`].
    pub struct ObjectId;
    /// A handle to a light in a [`Scene`].
    pub struct LightId;
}

/// The handle's object or light has been removed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the handle's object or light has been removed")]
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

#[derive(Debug, Clone)]
pub(crate) struct Placed {
    pub id: ObjectId,
    pub object: Object,
    /// The level's cells that it touches.
    pub cells: Vec<u32>,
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
    pub(crate) objects: Vec<Placed>,
    pub(crate) object_boxes: Boxes,
    pub(crate) object_triangles: u64,
    pub(crate) lights: SlotMap<LightId, PointLight>,
    tree_walk: Vec<Child>,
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
            tree_walk: Vec::new(),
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
            ..Self::default()
        };
        for brush in &level.brush_objects {
            let object =
                Object { model: level.model.clone(), part: brush.part, transform: brush.transform };
            let id = scene.add_object(object);
            scene.brush_objects.push(id);
        }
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
        self.objects.push(Placed { id, object, cells: Vec::new() });
        self.link(place);
        id
    }

    /// The object behind a handle.
    pub fn object(&self, id: ObjectId) -> Result<&Object, StaleHandle> {
        Ok(&self.objects[*self.places.get(id).ok_or(StaleHandle)?].object)
    }

    /// Every object.
    pub fn objects(&self) -> impl Iterator<Item = (ObjectId, &Object)> {
        self.objects.iter().map(|placed| (placed.id, &placed.object))
    }

    /// Moves an object.
    pub fn set_transform(&mut self, id: ObjectId, transform: Affine3A) -> Result<(), StaleHandle> {
        let place = *self.places.get(id).ok_or(StaleHandle)?;
        self.objects[place].object.transform = transform;
        self.link(place);
        Ok(())
    }

    /// Takes an object out.
    pub fn remove_object(&mut self, id: ObjectId) -> Result<Object, StaleHandle> {
        let place = self.places.remove(id).ok_or(StaleHandle)?;
        let Placed { object, .. } = self.objects.swap_remove(place);
        self.object_triangles -= u64::from(object.model.triangles(object.part));
        if let Some(moved) = self.objects.get(place) {
            self.places[moved.id] = place;
            self.object_boxes.set(place, moved.object.bounds());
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

    /// Records where an object now is.
    fn link(&mut self, place: usize) {
        let Placed { object, cells, .. } = &mut self.objects[place];
        let bounds = object.bounds();
        self.object_boxes.set(place, bounds);
        cells.clear();
        if let Some(level) = self.level.as_ref().filter(|_| bounds.is_valid()) {
            level.tree.leaves_in(bounds, &mut self.tree_walk, |leaf| cells.extend(leaf.cell));
        }
    }
}
