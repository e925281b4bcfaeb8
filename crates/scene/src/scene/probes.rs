//! The places where a scene's reflections are captured.

use super::Scene;
use crate::{Aabb, ActorId, Handle, Invalid, ObjectId, StaleHandle, require};
use glam::Vec3;

/// A handle to a probe in a [`Scene`].
pub type ProbeId = Handle<Probe>;

/// Captures the scene all round, for materials that reflect their
/// [surroundings](crate::Reflected::Surroundings).
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Probe {
    /// Captured once, when it is first needed. It serves what is nearest and in its line of sight.
    Fixed(Vec3),
    /// Follows an object, serves only that, and is refreshed two sides a frame.
    Object(ObjectId),
    /// Likewise for an actor.
    Actor(ActorId),
}

impl Probe {
    /// The most probes in a scene.
    pub const MAX: usize = 41;
}

impl Scene {
    /// Adds a probe, unless the scene has [`Probe::MAX`] already.
    pub fn add_probe(&mut self, probe: Probe) -> Result<ProbeId, Invalid> {
        require!(self.probes.len() < Probe::MAX, "a scene has at most {} probes", Probe::MAX);
        Ok(self.probes.insert(probe))
    }

    /// Takes a probe out.
    pub fn remove_probe(&mut self, id: ProbeId) -> Result<Probe, StaleHandle> {
        self.probes.remove(id)
    }

    /// Every probe whose object or actor exists, with the box around that or around its position.
    pub fn probes(&self) -> impl Iterator<Item = (ProbeId, Probe, Aabb)> {
        self.probes.iter().filter_map(|(id, &probe)| {
            let bounds = match probe {
                Probe::Fixed(position) => Aabb::around([position]),
                Probe::Object(object) => self.object(object).ok()?.bounds(),
                Probe::Actor(actor) => self.actors.get(actor).ok()?.bounds,
            };
            bounds.is_valid().then_some((id, probe, bounds))
        })
    }

    pub(crate) fn probe_for(&self, point: Vec3) -> Option<ProbeId> {
        let rank = |(id, probe, bounds): (ProbeId, Probe, Aabb)| {
            let (distance, middle) = (bounds.center().distance(point), bounds.center());
            // From a little way off, as the point may be on a wall.
            let is_in_sight = |level: &crate::Level| {
                level.tree.is_open_between(point.move_towards(middle, 0.1), middle)
            };
            match probe {
                Probe::Fixed(_) => {
                    Some((id, 1 + u8::from(!self.level().is_none_or(is_in_sight)), distance))
                }
                _ => (bounds.distance(point) == 0.0).then_some((id, 0, distance)),
            }
        };
        self.probes()
            .filter_map(rank)
            .min_by(|a, b| a.1.cmp(&b.1).then(a.2.total_cmp(&b.2)))
            .map(|(id, ..)| id)
    }
}
