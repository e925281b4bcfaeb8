//! Openings between cells.

use crate::{Invalid, Plane, require};
use glam::{DVec3, Vec3};

/// A convex opening between two cells.
#[derive(Debug, Clone, PartialEq)]
pub struct Portal {
    /// The cell behind it, then the one in front.
    pub cells: [u32; 2],
    /// In metres, counter-clockwise seen from the front.
    pub corners: Vec<Vec3>,
}

impl Portal {
    /// Its plane; none if it has no area.
    pub fn plane(&self) -> Option<Plane> {
        let first = *self.corners.first()?;
        let from_first = |corner: Vec3| corner.as_dvec3() - first.as_dvec3();
        let area: DVec3 = self
            .corners
            .windows(2)
            .map(|edge| from_first(edge[0]).cross(from_first(edge[1])))
            .sum();
        Some(Plane::through(first, area.try_normalize()?.as_vec3()))
    }

    /// Checks that each portal is a finite polygon between two of `cells` cells.
    pub fn check_all(portals: &[Self], cells: usize) -> Result<(), Invalid> {
        for (number, portal) in portals.iter().enumerate() {
            require!(
                portal.cells.iter().all(|&cell| (cell as usize) < cells),
                "portal {number} leads to a cell that does not exist"
            );
            let is_polygon = portal.corners.len() >= 3
                && portal.corners.iter().all(|corner| corner.abs().cmplt(Vec3::splat(1e7)).all());
            require!(
                is_polygon,
                "portal {number} has fewer than three corners, or one that is out of range"
            );
        }
        Ok(())
    }
}
