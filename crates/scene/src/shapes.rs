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
    sheet([rings.max(2) * 2, rings.max(2)], |uv| {
        // The seam and the poles must close exactly, or shadows would take it for an open mesh.
        let (round, ring) = (Vec2::from_angle(uv.x.fract() * TAU), (uv.y.fract() * PI).sin());
        let normal = Vec3::new(ring * round.y, (uv.y * PI).cos(), ring * round.x);
        (normal * radius, normal)
    })
}

/// A sprite of this size in metres, for a material with [`Deform::Sprite`](crate::Deform::Sprite) or
/// [`UprightSprite`](crate::Deform::UprightSprite).
pub fn sprite(size: Vec2) -> Face {
    let mut face = rectangle(Vec3::X * size.x, Vec3::Y * size.y);
    face.vertices
        .iter_mut()
        .for_each(|vertex| vertex.normal = std::mem::take(&mut vertex.position));
    face
}

/// A tube of `radius` metres round a closed curve. `curve` gives its points from 0 to 1, and must
/// never run along Y.
pub fn tube(curve: impl Fn(f32) -> Vec3, radius: f32, segments: u32, sides: u32) -> Face {
    sheet([segments.max(3), sides.max(3)], |uv| {
        let uv = uv.fract();
        let along = (curve(uv.x + 1e-3) - curve(uv.x - 1e-3)).normalize();
        let (across, round) = (along.cross(Vec3::Y).normalize(), Vec2::from_angle(-uv.y * TAU));
        let normal = across * round.x + across.cross(along) * round.y;
        (curve(uv.x) + normal * radius, normal)
    })
}

/// A grid of quads. `point` takes texture coordinates to a position and a normal.
pub fn sheet([columns, rows]: [u32; 2], point: impl Fn(Vec2) -> (Vec3, Vec3)) -> Face {
    let mut face = Face::default();
    for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
        let uv = Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32);
        let (here, (position, normal)) = (face.vertices.len() as u32, point(uv));
        face.vertices.push(Vertex::new(position, normal, uv));
        if row < rows && column < columns {
            let below = here + columns + 1;
            face.indices.extend([here, below, below + 1, here, below + 1, here + 1]);
        }
    }
    face
}
