//! Turns quadratic Bézier patches into triangles, with no cracks between neighbours.

use embrasure_scene::{Face, Vertex};
use glam::{Vec3, Vec4};
use std::collections::HashMap;

/// The most metres that the triangles may stray from a curve: 1.5 map units.
const TOLERANCE: f32 = 1.5 / 32.0;
const MAX_SEGMENTS: u32 = 16;
const MAX_TRIANGLES: u64 = 1 << 22;

/// Control points, row by row; both counts are odd. It faces along-the-row × down-the-rows.
pub(crate) struct Patch {
    pub width: usize,
    pub points: Vec<Vertex>,
}

impl Patch {
    fn height(&self) -> usize {
        self.points.len() / self.width
    }

    /// For each strip of the patch, the parallel curves that must be cut alike: first the strips
    /// along the rows, then those down them.
    fn strips(&self) -> impl Iterator<Item = Vec<[Vec3; 3]>> {
        let curve =
            |first: usize, step: usize| [0, 1, 2].map(|i| self.points[first + i * step].position);
        let (width, height) = (self.width, self.height());
        let along =
            (0..width / 2).map(move |x| (0..height).map(|y| curve(y * width + x * 2, 1)).collect());
        along.chain(
            (0..height / 2)
                .map(move |y| (0..width).map(|x| curve(y * 2 * width + x, width)).collect()),
        )
    }
}

/// A power of two, so that a curve meets a neighbour that is made of its two halves.
fn segments_for([a, b, c]: [Vec3; 3]) -> u32 {
    let bulge = (a + c - 2.0 * b).length() / 4.0;
    ((bulge / TOLERANCE).sqrt().ceil() as u32).clamp(1, MAX_SEGMENTS).next_power_of_two()
}

/// How many segments each strip of all the patches gets. Strips that share a curve get the same.
fn shared_segments(patches: &[Patch]) -> Vec<u32> {
    let mut segments = Vec::new();
    let mut strips_of_curve: HashMap<_, Vec<usize>> = HashMap::new();
    for curves in patches.iter().flat_map(Patch::strips) {
        for &curve in curves.iter().filter(|[a, b, c]| a != b || b != c) {
            let [a, b, c] = curve.map(|point| (point * 256.0).round().as_ivec3().to_array());
            strips_of_curve.entry([a.min(c), b, a.max(c)]).or_default().push(segments.len());
        }
        segments.push(curves.into_iter().map(segments_for).max().unwrap_or(1));
    }
    let mut neighbours = vec![Vec::new(); segments.len()];
    for pair in strips_of_curve.values().flat_map(|strips| strips.windows(2)) {
        neighbours[pair[0]].push(pair[1]);
        neighbours[pair[1]].push(pair[0]);
    }
    let mut raised: Vec<usize> = (0..segments.len()).collect();
    while let Some(strip) = raised.pop() {
        for &neighbour in &neighbours[strip] {
            if segments[neighbour] < segments[strip] {
                segments[neighbour] = segments[strip];
                raised.push(neighbour);
            }
        }
    }
    segments
}

/// The sum is symmetric, so a neighbour that runs the other way gets the very same bits.
fn point_on([a, b, c]: [&Vertex; 3], step: u32, steps: u32) -> Vertex {
    let t = step as f32 / steps as f32;
    let (first, middle, last) = ((1.0 - t) * (1.0 - t), 2.0 * t * (1.0 - t), t * t);
    macro_rules! mix {
        ($get:expr) => {{
            let get: fn(&Vertex) -> _ = $get;
            (get(a) * first + get(c) * last) + get(b) * middle
        }};
    }
    Vertex {
        position: mix!(|v| v.position),
        normal: mix!(|v| v.normal),
        uv: mix!(|v| v.uv),
        lightmap_uv: mix!(|v| v.lightmap_uv),
        color: mix!(|v| Vec4::from(v.color)).into(),
        ..*a
    }
}

/// Evaluates each row, and returns the result with rows and columns swapped.
fn refine_and_transpose(patch: &Patch, segments: &[u32]) -> Patch {
    let mut points = Vec::new();
    for (strip, &steps) in segments.iter().enumerate() {
        for step in u32::from(strip > 0)..=steps {
            let rows = patch.points.chunks_exact(patch.width);
            points.extend(
                rows.map(|row| point_on([0, 1, 2].map(|i| &row[strip * 2 + i]), step, steps)),
            );
        }
    }
    Patch { width: patch.height(), points }
}

/// One face for each patch, with material 0. Where control points have no normals, they are made.
pub(crate) fn tessellate(patches: &[Patch]) -> Result<Vec<Face>, crate::Cause> {
    let segments = shared_segments(patches);
    let mut rest = &segments[..];
    let mut cuts = |patch: &Patch| {
        [patch.width, patch.height()].map(|points| rest.split_off(..points / 2).unwrap_or_default())
    };
    let cuts: Vec<[&[u32]; 2]> = patches.iter().map(&mut cuts).collect();
    let quads: u64 = cuts
        .iter()
        .map(|cuts| cuts.iter().map(|steps| u64::from(steps.iter().sum::<u32>())).product::<u64>())
        .sum();
    if quads * 2 > MAX_TRIANGLES {
        return Err(format!(
            "its patches need {} triangles, more than the limit of {MAX_TRIANGLES}",
            quads * 2
        )
        .into());
    }
    let face = |(patch, [along, down]): (&Patch, [&[u32]; 2])| {
        let Patch { width, points: mut vertices } =
            refine_and_transpose(&refine_and_transpose(patch, along), down);

        let (mut indices, mut areas) = (Vec::new(), vec![Vec3::ZERO; vertices.len()]);
        for here in (0..vertices.len() - width).filter(|here| (here + 1) % width != 0) {
            for triangle in
                [[here, here + 1, here + width], [here + 1, here + width + 1, here + width]]
            {
                let [a, b, c] = triangle.map(|corner| vertices[corner].position);
                let area = (b - a).cross(c - a);
                if area != Vec3::ZERO {
                    indices.extend(triangle.map(|corner| corner as u32));
                    triangle.iter().for_each(|&corner| areas[corner] += area);
                }
            }
        }
        for (vertex, area) in vertices.iter_mut().zip(areas) {
            vertex.normal = vertex.normal.normalize_or(area.normalize_or(Vec3::Y));
        }
        Face { vertices, indices, ..Face::default() }
    };
    Ok(patches.iter().zip(cuts).map(face).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::Vec2;

    fn patch(rows: [[Vec3; 3]; 3]) -> Patch {
        Patch {
            width: 3,
            points: rows
                .as_flattened()
                .iter()
                .map(|&p| Vertex::new(p, Vec3::ZERO, Vec2::ZERO))
                .collect(),
        }
    }

    fn arch(height: f32, z: f32) -> [Vec3; 3] {
        [Vec3::new(0.1, 0.3, z), Vec3::new(1.3, height, z), Vec3::new(2.7, 0.7, z)]
    }

    #[test]
    fn neighbours_of_different_curvature_and_direction_share_every_edge_vertex() {
        let gentle = patch([arch(0.9, -2.0), arch(0.9, -1.0), arch(0.9, 0.0)]);
        let reversed = |[a, b, c]: [Vec3; 3]| [c, b, a];
        let steep = patch([arch(0.9, 0.0), arch(4.0, 1.0), arch(9.0, 2.0)].map(reversed));
        let alone = tessellate(std::slice::from_ref(&gentle)).unwrap();
        let on_seam = |face: &Face| {
            let seam = face.vertices.iter().filter(|v| v.position.z == 0.0);
            seam.map(|v| v.position.to_array().map(f32::to_bits))
                .collect::<std::collections::BTreeSet<_>>()
        };
        let both = tessellate(&[gentle, steep]).unwrap();
        assert!(on_seam(&alone[0]).len() < on_seam(&both[0]).len());
        assert_eq!(on_seam(&both[0]), on_seam(&both[1]));
    }

    #[test]
    fn a_flat_patch_is_two_triangles_facing_row_cross_column() {
        let flat = patch([0.0, 1.0, 2.0].map(|y| [0.0, 1.0, 2.0].map(|x| Vec3::new(x, y, 0.0))));
        let face = &tessellate(&[flat]).unwrap()[0];
        assert_eq!((face.indices.len(), face.vertices[0].normal), (6, Vec3::Z));
    }
}
