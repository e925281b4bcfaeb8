//! Keeps a scene's objects and lights in step with its actors and its clock.

use super::Scene;
use crate::{Aabb, Actor, Handle, LightId, ObjectId, Probe, ProbeId, StaleHandle};

/// A handle to an actor in a [`Scene`].
pub type ActorId = Handle<Actor>;

#[derive(Debug, Clone)]
pub(crate) struct Staged {
    actor: Actor,
    objects: Vec<ObjectId>,
    lights: Vec<LightId>,
    probe: Option<ProbeId>,
    pub bounds: Aabb,
}

impl Scene {
    /// The animation clock in seconds.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Sets the clock, which moves the actors that are playing.
    pub fn set_time(&mut self, seconds: f64) {
        self.time = if seconds.is_finite() { seconds } else { self.time };
        for slot in 0..self.actors.slots() as u32 {
            if let Some((id, _)) =
                self.actors.at(slot).filter(|(_, staged)| !staged.actor.playing.is_empty())
            {
                _ = self.edit_actor(id, |_| {});
            }
        }
    }

    /// Moves the clock on.
    pub fn advance(&mut self, seconds: f64) {
        self.set_time(self.time + seconds);
    }

    /// Adds an actor, with its objects and lights.
    pub fn add_actor(&mut self, actor: Actor) -> ActorId {
        let staged = Staged {
            actor,
            objects: Vec::new(),
            lights: Vec::new(),
            probe: None,
            bounds: Aabb::EMPTY,
        };
        let id = self.actors.insert(staged);
        _ = self.edit_actor(id, |_| {});
        id
    }

    /// The actor behind a handle.
    pub fn actor(&self, id: ActorId) -> Result<&Actor, StaleHandle> {
        self.actors.get(id).map(|staged| &staged.actor)
    }

    /// Every actor. Those of the level come first.
    pub fn actors(&self) -> impl Iterator<Item = (ActorId, &Actor)> {
        self.actors.iter().map(|(id, staged)| (id, &staged.actor))
    }

    /// An actor's objects. They may be hidden, tinted and so on; their models, transforms and poses
    /// follow the actor.
    pub fn actor_objects(&self, id: ActorId) -> Result<&[ObjectId], StaleHandle> {
        self.actors.get(id).map(|staged| &staged.objects[..])
    }

    /// The actor that an object belongs to.
    pub fn actor_of(&self, object: ObjectId) -> Option<ActorId> {
        self.actors.iter().find(|(_, staged)| staged.objects.contains(&object)).map(|(id, _)| id)
    }

    /// Moves or changes an actor.
    pub fn edit_actor(
        &mut self,
        id: ActorId,
        edit: impl FnOnce(&mut Actor),
    ) -> Result<(), StaleHandle> {
        let staged = self.actors.get_mut(id)?;
        edit(&mut staged.actor);
        let (actor, mut probe) = (staged.actor.clone(), staged.probe);
        let (mut objects, mut lights) =
            (std::mem::take(&mut staged.objects), std::mem::take(&mut staged.lights));
        let (nodes, mut bounds, mut counts) =
            (actor.node_transforms(self.time), Aabb::EMPTY, [0; 2]);
        for new in actor.objects(&nodes) {
            bounds = Some(new.bounds())
                .filter(|own| own.is_valid())
                .map_or(bounds, |own| bounds.union(own));
            match objects.get(counts[0]).map(|&id| (id, self.object(id))) {
                None => objects.push(self.add_object(new)),
                // What has not moved need not be uploaded again, nor its shadows redrawn.
                Some((id, Ok(old)))
                    if (&old.model, old.part, old.transform, &old.pose, old.solid)
                        != (&new.model, new.part, new.transform, &new.pose, new.solid) =>
                {
                    self.edit_object(id, |old| {
                        (old.model, old.part, old.transform, old.pose, old.solid) =
                            (new.model, new.part, new.transform, new.pose, new.solid)
                    })?
                }
                Some(_) => {}
            }
            counts[0] += 1;
        }
        for new in actor.lights(&nodes) {
            match lights.get(counts[1]) {
                Some(&id) => _ = self.edit_light(id, |old| *old = new),
                None => lights.push(self.add_light(new)),
            }
            counts[1] += 1;
        }
        objects.drain(counts[0]..).for_each(|id| _ = self.remove_object(id));
        lights.drain(counts[1]..).for_each(|id| _ = self.remove_light(id));
        if actor.live_reflections {
            probe = probe.or_else(|| self.add_probe(Probe::Actor(id)).ok());
        } else if let Some(probe) = probe.take() {
            _ = self.remove_probe(probe);
        }
        *self.actors.get_mut(id)? = Staged { actor, objects, lights, probe, bounds };
        Ok(())
    }

    /// Takes an actor out, with its objects and lights.
    pub fn remove_actor(&mut self, id: ActorId) -> Result<Actor, StaleHandle> {
        let Staged { actor, objects, lights, probe, .. } = self.actors.remove(id)?;
        objects.into_iter().for_each(|id| _ = self.remove_object(id));
        lights.into_iter().for_each(|id| _ = self.remove_light(id));
        _ = probe.map(|probe| self.remove_probe(probe));
        Ok(actor)
    }
}
