//! Rewrites faces in the form that their materials expect.

use embrasure_scene::{Deform, Face, Material, Vertex};
use glam::Vec3;

/// Turns the face round if it `shows_back`, and makes a sprite of each four vertices if the material asks for that. A face that is not made of
/// quads cannot be one, and is emptied.
pub(crate) fn adapt(face: &mut Face, material: &Material, shows_back: bool) {
    if shows_back {
        face.indices.reverse();
    }
    let rewrite = material.deforms.iter().find_map(|deform| match deform {
        Deform::Sprite => Some(free as fn(&mut [Vertex; 4]) -> [u32; 6]),
        Deform::AxialSprite => Some(axial),
        _ => None,
    });
    if let Some(rewrite) = rewrite {
        let (quads, rest) = face.vertices.as_chunks_mut();
        let quads = if rest.is_empty() { quads } else { &mut [] };
        face.indices = (0..)
            .zip(quads)
            .flat_map(|(number, quad)| rewrite(quad).map(|i| i + number * 4))
            .collect();
    }
}

/// An upright square with the quad's diagonal, showing the whole texture.
fn free(quad: &mut [Vertex; 4]) -> [u32; 6] {
    let center = quad.iter().map(|vertex| vertex.position).sum::<Vec3>() / 4.0;
    let half_side = quad[0].position.distance(center) * std::f32::consts::FRAC_1_SQRT_2;
    for (vertex, (u, v)) in quad.iter_mut().zip([(0.0, 1.0), (1.0, 1.0), (1.0, 0.0), (0.0, 0.0)]) {
        let normal = Vec3::new(u * 2.0 - 1.0, 1.0 - v * 2.0, 0.0) * half_side;
        *vertex = Vertex { position: center, normal, uv: (u, v).into(), ..*vertex };
    }
    [0, 1, 2, 0, 2, 3]
}

/// Turns about the line through the middles of its two short sides.
fn axial(quad: &mut [Vertex; 4]) -> [u32; 6] {
    let at = quad.map(|vertex| vertex.position);
    let length = |[a, b, c, d]: [usize; 4]| at[a].distance(at[b]) + at[c].distance(at[d]);
    let pairings = [[0, 1, 2, 3], [0, 2, 1, 3], [0, 3, 1, 2]];
    let [mut a, mut b, mut c, mut d] =
        pairings.into_iter().min_by(|&x, &y| length(x).total_cmp(&length(y))).unwrap_or_default();
    let axis = (at[c] + at[d] - at[a] - at[b]).normalize_or_zero();
    // `a` and `c` become the left corners, seen from the front with the axis pointing up.
    if (at[b] - at[a]).cross(axis).dot(quad[0].normal) < 0.0 {
        (a, b) = (b, a);
    }
    if (at[d] - at[c]).dot(at[b] - at[a]) < 0.0 {
        (c, d) = (d, c);
    }
    for (left, right) in [(a, b), (c, d)] {
        let (middle, reach) =
            (at[left].midpoint(at[right]), axis * at[left].distance(at[right]) / 2.0);
        (quad[left].position, quad[left].normal) = (middle, -reach);
        (quad[right].position, quad[right].normal) = (middle, reach);
    }
    [a, b, d, a, d, c].map(|corner| corner as u32)
}
