//! Moves the floors and ceilings of a sector world.

use super::Scene;
use crate::{Aabb, GateState, Heights, Invalid, require};
use std::sync::Arc;

impl Scene {
    /// Where each sector's floor and ceiling are now; none if the level has no 2D form.
    pub fn sector_heights(&self) -> Option<&Heights> {
        self.heights.as_ref().or(Some(&self.level()?.sectors.as_ref()?.first_heights))
    }

    /// Moves a sector's floor and ceiling within its [travel](crate::Sector::travel). Both renderers,
    /// portal flow, shadows and the scene's traces follow.
    pub fn set_sector_heights(&mut self, sector: u32, new: [f32; 2]) -> Result<(), Invalid> {
        let level = self.level.clone();
        let Some((level, map)) =
            level.as_ref().and_then(|level| Some((level, level.sectors.as_ref()?)))
        else {
            return Err(Invalid("the level has no sectors".into()));
        };
        let Ok(mover) = map.movers.binary_search(&sector) else {
            return Err(Invalid(format!("sector {sector} does not exist or has no travel")));
        };
        require!(
            map.sectors[sector as usize].allows(new),
            "a floor and ceiling of {new:?} are out of order, or outside the travel of sector {sector}"
        );
        let heights = self.heights.get_or_insert_with(|| map.first_heights.clone());
        if std::mem::replace(&mut Arc::make_mut(heights)[sector as usize], new) == new {
            return Ok(());
        }
        let around = map.edges_of(sector).filter_map(|edge| map.sector_behind(edge));
        let mut changed: Vec<_> = around
            .filter_map(|other| map.movers.binary_search(&other).ok())
            .chain([mover])
            .collect();
        changed.sort_unstable();
        changed.dedup();
        let heights = heights.clone();
        for mover in changed {
            let model = map.moved_part(map.movers[mover], &heights)?;
            // The game may have removed it.
            _ = self.edit_object(self.brush_objects[mover], |object| {
                (object.model, object.part) = (model, 0)
            });
        }
        if let Some(gate) = level.gates.iter().position(|gate| gate.doors == [mover as u32])
            && self.gates[gate].0 != GateState::Closed
        {
            _ = self.set_gate(
                gate,
                if new[0] < new[1] { GateState::Open } else { GateState::Automatic },
            );
        }
        Ok(())
    }

    /// Whether the box reaches into the floor or ceiling of a sector, where those are now.
    pub(crate) fn touches_sector(&self, bounds: Aabb) -> bool {
        let Some((level, heights)) = self.level().zip(self.sector_heights()) else { return false };
        !level.tree.leaves_all(bounds, |leaf| {
            let both = level.sectors.as_ref().zip(leaf.cell);
            both.is_none_or(|(map, cell)| !map.fills(cell, [bounds.min.y, bounds.max.y], heights))
        })
    }

    /// Whether the object in a slot is the faces of a moving sector.
    pub(crate) fn is_sector_part(&self, slot: u32) -> bool {
        // Brush objects are the first that a scene is given.
        let own = self.brush_objects.get(slot as usize);
        self.sector_heights().is_some() && own.is_some_and(|&id| self.object(id).is_ok())
    }
}
