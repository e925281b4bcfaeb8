//! Sets a view up for the ray caster.

use crate::{Camera, Lens, Scene};
use glam::{Vec2, Vec3Swizzles};

/// Radians. Shearing to straight up or down would take an infinite shift.
const STEEPEST: f32 = 1.2;
/// Metres by which rays start inside their cell, in case the eye is right on its outline.
const INSET: f32 = 1.0 / 1024.0;

/// What draws the level's solid surfaces.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum LevelRenderer {
    /// Its triangles.
    #[default]
    Raster,
    /// One ray for each column of pixels, walked through its [2D form](crate::LevelData::sectors).
    /// The camera stays upright, and looks up and down by shearing. Triangles are drawn if the
    /// level has no such form, or the eye is in a wall.
    RayCast,
}

/// Where the rays of a frame start.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rays {
    /// A place in the cells of the level's 2D form.
    pub cell: u32,
    /// From the eye to a place on the map that is inside that cell, in metres.
    pub inset: Vec2,
    /// If not, no ray ends in the sky.
    pub may_meet_sky: bool,
}

impl LevelRenderer {
    /// What a camera's picture of the scene is seen through.
    pub fn lens(self, scene: &Scene, camera: &Camera, size: [u32; 2]) -> Lens {
        if self == Self::Raster || scene.sector_heights().is_none() {
            return Lens::new(camera, size);
        }
        let (pitch, yaw) = camera.angles();
        let rotation = Camera::from_angles(camera.eye, 0.0, yaw).rotation;
        let level = Lens::new(&Camera { rotation, ..*camera }, size);
        let shift = Vec2::NEG_Y * pitch.clamp(-STEEPEST, STEEPEST).tan();
        Lens { window: level.window.map(|corner| corner + shift), ..level }
    }

    pub(super) fn rays(self, scene: &Scene, Camera { eye, .. }: &Camera) -> Option<Rays> {
        let level = scene.level().filter(|_| self == Self::RayCast)?;
        let (map, cell) = (level.sectors.as_ref()?, level.cell_at(*eye)?);
        let middle = map.outline(cell).map(|corner| corner - eye.xz()).sum::<Vec2>()
            / map.outline(cell).len() as f32;
        let is_buried = map.fills(cell, [eye.y; 2], scene.sector_heights()?);
        (!is_buried).then(|| Rays {
            cell,
            inset: middle.clamp_length_max(INSET),
            may_meet_sky: true,
        })
    }
}

impl super::View {
    /// Rays meet the sky only in the cells that sight reaches, or on the walls of those.
    pub(super) fn look_for_sky(&mut self, scene: &Scene) {
        let (Some(rays), Some(level)) = (&mut self.lists.rays, scene.level()) else { return };
        let seen = &self.flow.seen;
        rays.may_meet_sky =
            seen.is_empty() || seen.iter().any(|seen| level.sky_zones[seen.zone as usize]);
    }
}
