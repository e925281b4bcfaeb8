//! Faces from triangles, lines and points.

use embrasure_scene::{Deform, Face, Material, Vertex};
use glam::Vec3;

/// The most vertices in a model, and the most triangles.
pub(super) const MOST_VERTICES: usize = 1 << 24;
/// Pixels.
const DOT_RADIUS: f32 = 2.0;
const LINE_RADIUS: f32 = 0.75;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Primitive {
    Points,
    Lines,
    Triangles,
}

impl Primitive {
    /// Points and lines have no surface for light to fall on.
    pub fn adapt(self, material: Material) -> Material {
        let deform = match self {
            Self::Points => Deform::Dot,
            Self::Lines => Deform::Line,
            Self::Triangles => return material,
        };
        Material {
            deforms: vec![deform],
            double_sided: true,
            finish: None,
            reflection: None,
            ..material
        }
    }

    /// Turns a face whose indices are points or pairs into quads, whose size is in pixels.
    pub fn widen(self, face: Face) -> Face {
        let mut quads = Face { material: face.material, part: face.part, ..Face::default() };
        let mut add = |corners: [(u32, Vec3); 4]| {
            quads
                .indices
                .extend([0, 1, 2, 0, 2, 3].map(|corner| corner + quads.vertices.len() as u32));
            quads.vertices.extend(
                corners.map(|(index, normal)| Vertex { normal, ..face.vertices[index as usize] }),
            );
            quads.influences.extend(
                corners.iter().filter_map(|(index, _)| face.influences.get(*index as usize)),
            );
        };
        match self {
            Self::Points => face.indices.iter().for_each(|&index| {
                add([(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
                    .map(|(x, y)| (index, Vec3::new(x, y, 0.0) * DOT_RADIUS)))
            }),
            Self::Lines => face.indices.as_chunks().0.iter().for_each(|&[from, to]| {
                let along = (face.vertices[to as usize].position
                    - face.vertices[from as usize].position)
                    .normalize_or_zero()
                    * LINE_RADIUS;
                add([(from, -along), (from, along), (to, along), (to, -along)])
            }),
            Self::Triangles => return face,
        }
        quads
    }
}

/// Numbers the distinct keys in the order met. Returns them, and each key's number.
pub(super) fn distinct<K: Copy + Eq + std::hash::Hash>(
    keys: impl IntoIterator<Item = K>,
) -> (Vec<K>, Vec<u32>) {
    let (mut known, mut all) = (rustc_hash::FxHashMap::default(), Vec::new());
    let number = |key| {
        *known.entry(key).or_insert_with(|| {
            all.push(key);
            all.len() as u32 - 1
        })
    };
    let numbers = keys.into_iter().map(number).collect();
    (all, numbers)
}

/// Other triangles of a face's vertices, with only the vertices that they use.
pub(super) fn reindexed(face: &Face, indices: impl IntoIterator<Item = u32>) -> Face {
    let (used, indices) = distinct(indices);
    Face {
        vertices: used.iter().map(|&index| face.vertices[index as usize]).collect(),
        influences: used
            .iter()
            .filter_map(|&index| face.influences.get(index as usize).copied())
            .collect(),
        indices,
        ..*face
    }
}
