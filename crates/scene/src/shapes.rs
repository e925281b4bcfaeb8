//! Simple faces for objects made in code. Each has material 0 and is centred on the origin.

use crate::{Face, Vertex};
use glam::{Vec2, Vec3};
use std::f32::consts::{PI, TAU};

/// A rectangle that spans `right` and `up` (metres) and faces their cross product.
pub fn rectangle(right: Vec3, up: Vec3) -> Face {
    let normal = right.cross(up).normalize_or_zero();
    let corner = |(u, v): (f32, f32)| {
        Vertex::new(right * (u - 0.5) + up * (0.5 - v), normal, Vec2::new(u, v))
    };
    Face::polygon([(0.0, 1.0), (1.0, 1.0), (1.0, 0.0), (0.0, 0.0)].map(corner).into())
}

/// A box of this size in metres.
pub fn cuboid(size: Vec3) -> Face {
    let mut all = Face::default();
    for normal in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z] {
        let up = if normal.y == 0.0 { Vec3::Y } else { Vec3::Z };
        let side = rectangle(up.cross(normal) * size, up * size);
        let first = all.vertices.len() as u32;
        all.indices.extend(side.indices.iter().map(|index| index + first));
        let moved = |v: &Vertex| Vertex { position: v.position + normal * size * 0.5, ..*v };
        all.vertices.extend(side.vertices.iter().map(moved));
    }
    all
}

/// A ball of this radius in metres, with `rings` bands from pole to pole (at least 2).
pub fn sphere(radius: f32, rings: u32) -> Face {
    let (rings, mut face) = (rings.max(2), Face::default());
    let columns = rings * 2;
    for (ring, column) in (0..=rings).flat_map(|r| (0..=columns).map(move |c| (r, c))) {
        let uv = Vec2::new(column as f32 / columns as f32, ring as f32 / rings as f32);
        let ((sin_down, cos_down), (sin_round, cos_round)) =
            ((uv.y * PI).sin_cos(), (uv.x * TAU).sin_cos());
        let normal = Vec3::new(sin_down * sin_round, cos_down, sin_down * cos_round);
        let here = face.vertices.len() as u32;
        face.vertices.push(Vertex::new(normal * radius, normal, uv));
        if ring < rings && column < columns {
            let below = here + columns + 1;
            face.indices.extend([here, below, below + 1, here, below + 1, here + 1]);
        }
    }
    face
}
