//! Adding, changing and finding a scene's objects.

use super::Scene;

use crate::{Aabb, Contents, Index, Model, Object, ObjectId, StaleHandle, Volume};
use fearless_simd::dispatch;
use glam::Affine3A;

impl Scene {
    /// Adds an object.
    pub fn add_object(&mut self, object: Object) -> ObjectId {
        let id = self.objects.insert(object);
        self.refresh(id.slot());
        id
    }

    /// The object behind a handle.
    pub fn object(&self, id: ObjectId) -> Result<&Object, StaleHandle> {
        self.objects.all.get(id)
    }

    /// The object that is in a [slot](crate::Handle::slot).
    pub fn object_in_slot(&self, slot: u32) -> Option<(ObjectId, &Object)> {
        self.objects.all.at(slot)
    }

    /// Every object.
    pub fn objects(&self) -> impl Iterator<Item = (ObjectId, &Object)> {
        self.objects.all.iter()
    }

    /// Changes an object: hides it, tints it, or gives it another model or pose.
    #[inline]
    pub fn edit_object(
        &mut self,
        id: ObjectId,
        edit: impl FnOnce(&mut Object),
    ) -> Result<(), StaleHandle> {
        edit(self.objects.all.get_mut(id)?);
        self.refresh(id.slot());
        Ok(())
    }

    /// Moves an object.
    #[inline]
    pub fn set_transform(&mut self, id: ObjectId, transform: Affine3A) -> Result<(), StaleHandle> {
        self.edit_object(id, |object| object.transform = transform)
    }

    /// Takes an object out. A model is freed, on the GPU too, once nothing holds it.
    pub fn remove_object(&mut self, id: ObjectId) -> Result<Object, StaleHandle> {
        let object = self.objects.remove(id)?;
        self.link(id.slot(), None);
        Ok(object)
    }

    /// Gives every object that shows one model another.
    pub fn replace_model(&mut self, old: &Model, new: &Model) {
        let users: Vec<_> =
            self.objects().filter(|(_, object)| object.model == *old).map(|(id, _)| id).collect();
        users
            .into_iter()
            .for_each(|id| _ = self.edit_object(id, |object| object.model = new.clone()));
    }

    /// How objects are found.
    pub fn index(&self) -> Index {
        self.objects.index.kind
    }

    /// Moves the objects into another kind of index.
    pub fn set_index(&mut self, index: Index) {
        if index != self.index() {
            self.objects.index = self.objects.index.converted(index, &self.objects.placements);
        }
    }

    /// The boxes of the index's leaves.
    pub fn index_regions(&self) -> impl Iterator<Item = Aabb> {
        self.objects.index.regions()
    }

    /// The objects whose boxes are in a volume, in the order of their slots.
    pub fn objects_in(&self, volume: Volume) -> Vec<ObjectId> {
        let (objects, mut slots) = (&self.objects, Vec::new());
        dispatch!(fearless_simd::Level::new(), simd => {
            objects.index.search(simd, &volume, &objects.placements, |slot| slots.push(slot))
        });
        slots.sort_unstable();
        slots.into_iter().filter_map(|slot| Some(objects.all.at(slot)?.0)).collect()
    }

    /// A number that changes whenever the object in a slot does. It is 0 if the slot has had none.
    #[inline]
    pub fn stamp(&self, slot: u32) -> u32 {
        self.objects.stamps.get(slot as usize).copied().unwrap_or(0)
    }

    /// One more than the greatest [slot](crate::Handle::slot) that an object has had.
    pub fn object_slots(&self) -> usize {
        self.objects.all.slots()
    }

    #[inline]
    fn refresh(&mut self, slot: u32) {
        let bounds = self.objects.refresh(slot);
        self.link(slot, bounds);
    }

    /// Records which zones an object is in.
    #[inline]
    fn link(&mut self, slot: u32, bounds: Option<Aabb>) {
        let Some(level) = self.level.as_ref().filter(|level| !level.cells.is_empty()) else {
            return;
        };
        let mut zones = smallvec::SmallVec::<u32, 32>::new();
        if let Some(bounds) = bounds {
            let stays_within_cells = level.tree.leaves_all(bounds, |leaf| {
                zones.extend(leaf.cell.map(|cell| level.zones.of_cell[cell as usize]));
                leaf.cell.is_some() || leaf.contents >= Contents::Sky
            });
            if zones.is_empty() || !stays_within_cells {
                zones = [level.no_zone()].into();
            }
            zones.sort_unstable();
            zones.dedup();
        }
        self.residents.set(slot as usize, &zones);
    }
}
