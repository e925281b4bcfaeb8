//! Conversions from and to the coordinates of level editors: Z up, 32 units to the metre.
//! They are exact in floating point.

use crate::{Aabb, Plane};
use glam::{Quat, Vec3};

/// Map units in a metre.
pub const UNITS_PER_METRE: f32 = 32.0;

/// A direction given in map axes, in scene axes.
pub fn direction(map: Vec3) -> Vec3 {
    Vec3::new(map.x, map.z, -map.y)
}

/// A position given in map units, in metres.
pub fn position(map: Vec3) -> Vec3 {
    direction(map) / UNITS_PER_METRE
}

/// A position given in metres, in map units.
pub fn to_map(scene: Vec3) -> Vec3 {
    Vec3::new(scene.x, -scene.z, scene.y) * UNITS_PER_METRE
}

/// A plane given in map units, in metres.
pub fn plane(normal: Vec3, offset: f32) -> Plane {
    Plane { normal: direction(normal), offset: offset / UNITS_PER_METRE }
}

/// A box given in map units, in metres.
pub fn bounds(min: Vec3, max: Vec3) -> Aabb {
    Aabb::around([position(min), position(max)])
}

/// The scene rotation for an entity's pitch (positive down), yaw and roll, in degrees.
pub fn rotation(angles: Vec3) -> Quat {
    let [pitch, yaw, roll] = angles.to_array().map(f32::to_radians);
    Quat::from_rotation_y(yaw) * Quat::from_rotation_z(-pitch) * Quat::from_rotation_x(roll)
}
