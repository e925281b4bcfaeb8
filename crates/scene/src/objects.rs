//! The objects of a scene, kept in the forms that culling and uploading read.

mod index;
mod kinds;
mod tree;

pub use index::Index;
pub(crate) use index::{Share, SpatialIndex, fill_block, test_each};
pub(crate) use kinds::{Kind, Kinds};

use crate::handle::Arena;
use crate::{Aabb, Handle, Model, Pose, StaleHandle};
use glam::{Affine3A, Vec3, Vec3A};

/// Metres from the origin. Squared distances stay finite within it.
const FARTHEST: f32 = 1e18;

/// A handle to an object in a [`Scene`](crate::Scene).
pub type ObjectId = Handle<Object>;

/// A model placed in a scene. Objects that show the same part of a model are drawn instanced.
#[derive(Debug, Clone)]
pub struct Object {
    /// Its geometry.
    pub model: Model,
    /// Which part of the model shows.
    pub part: u32,
    /// From the model's space to the scene's. One that is zero or not finite draws nothing.
    pub transform: Affine3A,
    /// Moves the vertices that have [`Influence`](crate::Influence)s.
    pub pose: Option<Pose>,
    /// Metres from the eye to its middle past which it is not drawn.
    pub max_distance: f32,
    /// Multiplies its colour, of 255. Alpha fades only transparent materials.
    pub tint: [u8; 4],
    /// Added to the frame that its textures show.
    pub frame: u8,
    /// A hidden object is not drawn, casts no shadow and is not found by queries.
    pub hidden: bool,
    /// Whether it casts shadows.
    pub casts_shadow: bool,
    /// Whether rays and moving shapes meet it.
    pub solid: bool,
}

impl Object {
    /// Part 0 of the model, at the origin.
    pub fn new(model: &Model) -> Self {
        Self {
            model: model.clone(),
            part: 0,
            transform: Affine3A::IDENTITY,
            pose: None,
            max_distance: f32::INFINITY,
            tint: [255; 4],
            frame: 0,
            hidden: false,
            casts_shadow: true,
            solid: true,
        }
    }

    /// The same object, moved to a position in metres.
    pub fn at(mut self, position: Vec3) -> Self {
        self.transform.translation = position.into();
        self
    }

    /// The box around it in the scene.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        self.own_bounds().transformed(&self.transform)
    }

    #[inline]
    fn own_bounds(&self) -> Aabb {
        match &self.pose {
            Some(pose) => self.model.posed_bounds(self.part, pose),
            None => self.model.bounds(self.part),
        }
    }

    /// The corners of some of its model's triangles, where they now are in the scene.
    pub fn triangles(&self, indices: std::ops::Range<u32>) -> impl Iterator<Item = [Vec3; 3]> {
        let triangles =
            self.model.indices()[indices.start as usize..indices.end as usize].as_chunks();
        let corner =
            |index| self.transform.transform_point3(self.model.position(index, self.pose.as_ref()));
        triangles.0.iter().map(move |triangle| triangle.map(corner))
    }
}

/// All that culling reads of most objects, in half a cache line.
#[derive(Debug, Clone, Copy, Default)]
#[repr(C, align(32))]
pub(crate) struct Placement {
    pub center: Vec3,
    pub kind: u32,
    pub half_size: Vec3,
    /// The most that its transform stretches anything.
    pub scale: f32,
}

impl Placement {
    #[inline(always)]
    pub fn bounds(&self) -> Aabb {
        Aabb { min: self.center - self.half_size, max: self.center + self.half_size }
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Objects {
    pub all: Arena<Object>,
    /// By slot.
    pub placements: Vec<Placement>,
    /// By slot: the count of all changes when it last changed.
    pub stamps: Vec<u32>,
    pub kinds: Kinds,
    pub index: SpatialIndex,
    changes: u32,
    /// The least and greatest corner that any has had.
    extent: Option<[Vec3A; 2]>,
}

impl Objects {
    pub fn insert(&mut self, object: Object) -> ObjectId {
        let kind = self.kinds.acquire(&object);
        let id = self.all.insert(object);
        self.placements.resize(self.all.slots(), Placement::default());
        self.stamps.resize(self.all.slots(), 0);
        self.placements[id.slot as usize].kind = kind;
        id
    }

    pub fn remove(&mut self, id: ObjectId) -> Result<Object, StaleHandle> {
        let object = self.all.remove(id)?;
        self.index.remove(id.slot, &self.placements);
        self.kinds.release(self.placements[id.slot as usize].kind);
        Ok(object)
    }

    /// A box around every place where one has shown.
    pub fn extent(&self) -> Aabb {
        Aabb::around(self.extent.into_iter().flatten().map(Vec3::from))
    }

    /// Takes in a new or changed object, and returns its box if it shows.
    #[inline]
    pub fn refresh(&mut self, slot: u32) -> Option<Aabb> {
        let ((_, object), old) = (self.all.at(slot)?, self.placements[slot as usize]);
        let mut kind = old.kind;
        if !self.kinds[kind].fits(object) {
            kind = self.kinds.acquire(object);
            self.kinds.release(old.kind);
        }
        let (center, half_size) = object.own_bounds().transformed_halves(&object.transform);
        let rows = object.transform.matrix3.transpose();
        let squares =
            rows.x_axis * rows.x_axis + rows.y_axis * rows.y_axis + rows.z_axis * rows.z_axis;
        let scale = squares.max_element().sqrt();
        self.placements[slot as usize] =
            Placement { center: center.into(), kind, half_size: half_size.into(), scale };
        let is_placed = (center.abs() + half_size).cmplt(Vec3A::splat(FARTHEST)).all();
        let shows = !object.hidden && is_placed && scale > 0.0;
        if shows {
            let shift = (center - Vec3A::from(old.center)).abs()
                + (half_size - Vec3A::from(old.half_size)).abs();
            self.index.place(slot, (old.center, shift.max_element()), &self.placements);
            let [min, max] = self.extent.get_or_insert([center; 2]);
            (*min, *max) = (min.min(center - half_size), max.max(center + half_size));
        } else {
            self.index.remove(slot, &self.placements);
        }

        self.changes = self.changes.checked_add(1).unwrap_or(1);
        self.stamps[slot as usize] = self.changes;
        shows.then(|| self.placements[slot as usize].bounds())
    }
}
