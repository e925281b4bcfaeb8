//! A scene's lights, and how far through the level each spreads.

use super::Scene;
use crate::blocks::SLACK;
use crate::{Aabb, Level, Light, LightId, LightKind, StaleHandle};

/// The zones that a light shines into. None are listed for one that is in no cell.
#[derive(Debug, Clone, Default)]
pub(crate) struct Spread {
    pub zones: Vec<u32>,
    /// Holds all that it lights.
    pub bounds: Aabb,
    pub passes_gates: bool,
}

impl Spread {
    /// Follows the portals that are in range and lead away from the light.
    pub fn find(&mut self, level: Option<&Level>, light: &Light, is_shut: impl Fn(u32) -> bool) {
        self.zones.clear();
        (self.bounds, self.passes_gates) =
            (light.bounds().intersection(Aabb::around([light.position]).grown(1e15)), false);
        let level =
            level.filter(|level| level.sealed && light.kind != LightKind::Sun && light.shines());
        let Some((level, cell)) =
            level.and_then(|level| Some((level, level.cell_at(light.position)?)))
        else {
            return;
        };
        if !level.has_portals() && level.cells.len() > 1 && level.pvs.is_none() {
            return;
        }
        let (zones, row) = (&level.zones, level.pvs.as_ref().map(|pvs| pvs.row(cell)));
        self.zones.push(zones.of_cell[cell as usize]);
        let (mut done, mut rooms) = (0, Aabb::EMPTY);
        while let Some(&zone) = self.zones.get(done) {
            (done, rooms) = (done + 1, rooms.union(zones.bounds[zone as usize]));
            for exit in
                zones.exits(zone).iter().filter(|exit| exit.plane.distance(light.position) <= SLACK)
            {
                let opening = Aabb::around(zones.corners(exit).iter().copied());
                let is_passed = opening.distance(light.position) < light.range
                    && opening.touches(self.bounds)
                    && row.is_none_or(|row| {
                        zones.cells_behind(exit).iter().any(|&cell| row.has(cell))
                    })
                    && !self.zones.contains(&exit.into);
                self.passes_gates |= is_passed && exit.gate.is_some();
                self.zones
                    .extend((is_passed && !exit.gate.is_some_and(&is_shut)).then_some(exit.into));
            }
        }
        // Far enough to light the doors that stand in its gates.
        self.bounds = self.bounds.intersection(rooms.grown(1.0 / 32.0));
    }
}

impl Scene {
    /// Adds a light.
    pub fn add_light(&mut self, light: Light) -> LightId {
        let mut spread = Spread::default();
        spread.find(self.level(), &light, |_| false);
        self.lights.insert((light, spread))
    }

    /// The light behind a handle.
    pub fn light(&self, id: LightId) -> Result<&Light, StaleHandle> {
        self.lights.get(id).map(|(light, _)| light)
    }

    /// Every light.
    pub fn lights(&self) -> impl Iterator<Item = (LightId, &Light)> {
        self.lights.iter().map(|(id, (light, _))| (id, light))
    }

    /// Moves or changes a light.
    pub fn edit_light(
        &mut self,
        id: LightId,
        edit: impl FnOnce(&mut Light),
    ) -> Result<(), StaleHandle> {
        let (light, spread) = self.lights.get_mut(id)?;
        edit(light);
        spread.find(self.level.as_deref(), light, |_| false);
        Ok(())
    }

    /// Takes a light out.
    pub fn remove_light(&mut self, id: LightId) -> Result<Light, StaleHandle> {
        self.lights.remove(id).map(|(light, _)| light)
    }
}
