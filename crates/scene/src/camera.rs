//! Where a view is taken from.

use crate::{Aabb, Plane};
use glam::{Mat4, Quat, Vec2, Vec3};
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

    /// Half the width and height of the view one metre ahead. `aspect` is width over height.
    pub fn half_extent(&self, aspect: f32) -> Vec2 {
        let half_width = (self.fov * 0.5).tan();
        Vec2::new(half_width, half_width / aspect)
    }

    /// Takes a position *relative to the eye* to clip space, which keeps its precision far from
    /// the origin. Depth is 1 at the near plane and 0 at infinity.
    pub fn clip_from_relative(&self, aspect: f32) -> Mat4 {
        let vertical_fov = 2.0 * self.half_extent(aspect).y.atan();
        glam::camera::rh::proj::directx::perspective_infinite_reverse(
            vertical_fov,
            aspect,
            self.near,
        ) * Mat4::from_quat(self.rotation.inverse())
    }

    /// A box around the eye and all that lies before the near plane.
    pub(crate) fn near_box(&self, aspect: f32) -> Aabb {
        Aabb::around([self.eye]).grown(self.near * self.half_extent(aspect).extend(1.0).length())
    }

    /// The four sides of the view and the near plane, facing inwards.
    pub fn frustum(&self, aspect: f32) -> [Plane; 5] {
        let half = self.half_extent(aspect);
        let side =
            |x, y, z| Plane::through(self.eye, self.rotation * Vec3::new(x, y, z).normalize());
        [
            side(1.0, 0.0, -half.x),
            side(-1.0, 0.0, -half.x),
            side(0.0, 1.0, -half.y),
            side(0.0, -1.0, -half.y),
            Plane::through(self.eye + self.forward() * self.near, self.forward()),
        ]
    }
}
