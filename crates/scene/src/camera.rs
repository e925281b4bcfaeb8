//! Where a view is taken from.

use crate::Aabb;
use glam::{Quat, Vec2, Vec3};
use std::f32::consts::FRAC_PI_2;

/// A perspective camera with no far plane.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Camera {
    /// Position in metres.
    pub eye: Vec3,
    /// With no rotation the camera looks along -Z, with +Y up.
    pub rotation: Quat,
    /// Horizontal field of view in radians, below π.
    pub fov: f32,
    /// Metres to the near plane.
    pub near: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self { eye: Vec3::ZERO, rotation: Quat::IDENTITY, fov: FRAC_PI_2, near: 1.0 / 256.0 }
    }
}

impl Camera {
    /// An upright camera. Radians: yaw 0 is +X and grows counter-clockwise seen from above;
    /// positive pitch looks down.
    pub fn from_angles(eye: Vec3, pitch: f32, yaw: f32) -> Self {
        let rotation = Quat::from_rotation_y(yaw - FRAC_PI_2) * Quat::from_rotation_x(-pitch);
        Self { eye, rotation, ..Self::default() }
    }

    /// An upright camera that faces `target`.
    pub fn looking_at(eye: Vec3, target: Vec3) -> Self {
        let to = target - eye;
        Self::from_angles(eye, (-to.y).atan2(to.x.hypot(to.z)), (-to.z).atan2(to.x))
    }

    /// Pitch and yaw of an upright camera, as [`from_angles`](Self::from_angles) takes them.
    pub fn angles(&self) -> (f32, f32) {
        let (forward, right) = (self.forward(), self.rotation * Vec3::X);
        ((-forward.y).atan2(forward.x.hypot(forward.z)), right.x.atan2(right.z))
    }

    /// The direction of view.
    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// The six cameras that see all round a point, in the order of [`Coords::Box`](crate::Coords::Box).
    pub fn cube(eye: Vec3) -> [Self; 6] {
        let angles = [(0, 0), (0, 2), (-1, 0), (1, 0), (0, -1), (0, 1)];
        angles.map(|(pitch, yaw)| {
            Self::from_angles(eye, pitch as f32 * FRAC_PI_2, yaw as f32 * FRAC_PI_2)
        })
    }

    /// A camera that faces along `direction` and has all of the box in a picture of this width
    /// over height.
    pub fn framing(bounds: Aabb, direction: Vec3, fov: f32, aspect: f32) -> Self {
        let turned = Self { fov, ..Self::looking_at(Vec3::ZERO, direction) };
        let half = Vec2::new(1.0, aspect.recip()) * (fov * 0.5).tan() * 0.92;
        let needed = bounds.corners().map(|corner| {
            let seen = turned.rotation.inverse() * (corner - bounds.center());
            seen.z + (seen.truncate().abs() / half).max_element()
        });
        let distance = needed.into_iter().fold(1e-6, f32::max);
        let near = turned.near.min(distance / 256.0);
        Self { eye: bounds.center() - turned.forward() * distance, near, ..turned }
    }
}
