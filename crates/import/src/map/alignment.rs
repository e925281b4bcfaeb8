//! The texture projections of the map dialects, in map units.

use embrasure_formats::map::Alignment;
use glam::{DVec2, DVec3, DVec4};

/// Two vectors that, dotted with `(x, y, z, 1)`, give repeats of a texture of `size` texels.
pub(super) fn projection(alignment: &Alignment, normal: DVec3, size: DVec2) -> [DVec4; 2] {
    let in_repeats = |axes: [DVec4; 2], scale: DVec2| {
        [0, 1].map(|i| {
            (axes[i].truncate() / if scale[i] == 0.0 { 1.0 } else { scale[i] }).extend(axes[i].w)
                / size[i]
        })
    };
    match *alignment {
        Alignment::Axes { axes, scale } => in_repeats(axes, scale),
        Alignment::Standard { offset, rotation, scale } => {
            // The plane of the nearest axis; on a tie Z goes before X, and X before Y.
            let steep = normal.abs();
            let (right, up) = match () {
                _ if steep.z >= steep.x.max(steep.y) - 1e-9 => (DVec3::X, DVec3::Y),
                _ if steep.x >= steep.y - 1e-9 => (DVec3::Y, DVec3::Z),
                _ => (DVec3::X, DVec3::Z),
            };
            let (sin, cos) = rotation.to_radians().sin_cos();
            in_repeats(
                [
                    (right * cos + up * sin).extend(offset.x),
                    (right * sin - up * cos).extend(offset.y),
                ],
                scale,
            )
        }
        Alignment::Matrix(rows) => {
            // The first axis is level, and the second runs down the slope.
            let right = Some(DVec3::Z.cross(normal))
                .filter(|right| right.length() > 1e-6)
                .map_or(DVec3::Y, DVec3::normalize);
            let down = right.cross(normal);
            rows.map(|row| (right * row.x + down * row.y).extend(row.z))
        }
    }
}
