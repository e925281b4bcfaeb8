//! Faces as convex polygons, where they stand while they are lit.

use super::Lighting;
use crate::BareLevel;
use embrasure_scene::convex::{self, DPlane};
use embrasure_scene::{Face, Role};
use glam::{Vec2, Vec3};
use rayon::prelude::*;
use smallvec::SmallVec;

/// Metres within which a corner counts as on a line or in a plane.
const STRAIGHT: f32 = 0.002;

pub(super) type Corners<T> = SmallVec<T, 6>;

/// A brush face, or one triangle of a mesh.
#[derive(Debug, Clone, Default)]
pub(super) struct Facet {
    /// None for a brush side that is not drawn.
    pub face: Option<u32>,
    /// Its place in a mesh's triangles.
    pub triangle: Option<u32>,
    pub material: u32,
    pub part: u32,
    pub normal: Vec3,
    /// Counter-clockwise. Some may lie on the line between their neighbours.
    pub corners: Corners<Vec3>,
    /// The normal that light sees at each corner; empty if it is flat.
    pub normals: Vec<Vec3>,
}

pub(super) fn edges<T: Copy>(corners: &[T]) -> impl Iterator<Item = (T, T)> + Clone {
    corners.iter().copied().zip(corners.iter().copied().cycle().skip(1))
}

fn vector_area(corners: &[Vec3]) -> Vec3 {
    edges(corners).map(|(a, b)| (a - corners[0]).cross(b - corners[0])).sum::<Vec3>() / 2.0
}

impl Facet {
    pub fn area(&self) -> f32 {
        vector_area(&self.corners).length()
    }

    pub fn center(&self) -> Vec3 {
        self.corners.iter().sum::<Vec3>() / self.corners.len() as f32
    }

    /// Its corners, less those that only close T-junctions.
    pub fn outline(&self) -> Corners<Vec3> {
        let mut kept = self.corners.clone();
        for index in (0..kept.len()).rev() {
            let count = kept.len();
            let (before, after) = (kept[(index + count - 1) % count], kept[(index + 1) % count]);
            let (along, out) = (after - before, kept[index] - before);
            let is_between = (0.0..=along.length_squared()).contains(&out.dot(along));
            if count > 3 && is_between && along.cross(out).length() < along.length() * 2e-4 {
                kept.remove(index);
            }
        }
        kept
    }

    /// The normal that light sees at a point inside, by Floater's mean value coordinates (2003).
    pub fn normal_at(&self, point: Vec3) -> Vec3 {
        if self.normals.is_empty() {
            return self.normal;
        }
        let share = |((a, b), (normal_a, normal_b)): ((Vec3, Vec3), (Vec3, Vec3))| {
            let (a, b) = (a - point, b - point);
            let (to_a, to_b) = (a.length(), b.length());
            let half_tangent = a.cross(b).length() / (to_a * to_b + a.dot(b)).max(1e-12);
            (normal_a / to_a + normal_b / to_b) * half_tangent
        };
        let shares = edges(&self.corners).zip(edges(&self.normals)).map(share);
        shares.sum::<Vec3>().normalize_or(self.normal)
    }

    /// Three corners that are well apart, and their texture coordinates.
    pub fn texture_triangle(&self, face: &Face) -> ([Vec3; 3], [Vec2; 3]) {
        let area =
            |three: &[usize; 3]| vector_area(&three.map(|corner| self.corners[corner])).length();
        let count = self.corners.len();
        let all = (1..count).flat_map(|b| (b + 1..count).map(move |c| [0, b, c]));
        let widest = all.max_by(|a, b| area(a).total_cmp(&area(b))).unwrap_or_default();
        let vertex = |corner: usize| match self.triangle {
            Some(triangle) => face.indices[triangle as usize * 3 + corner] as usize,
            None => corner,
        };
        (widest.map(|n| self.corners[n]), widest.map(|n| face.vertices[vertex(n)].uv))
    }
}

/// The face as one facet, if its vertices go round a flat, convex polygon that its triangles fill.
fn whole(face: &Face, blank: &Facet, offset: Vec3) -> Option<Facet> {
    let normal = face.vertices.first()?.normal;
    let corners: Corners<Vec3> = face.vertices.iter().map(|v| v.position + offset).collect();
    let is_flat = face.vertices.iter().all(|vertex| vertex.normal == normal)
        && corners.iter().all(|&corner| (corner - corners[0]).dot(normal).abs() < STRAIGHT * 4.0);
    let area = vector_area(&corners).dot(normal);
    let covered: f32 = (face.indices.as_chunks::<3>().0.iter())
        .map(|three| vector_area(&[0, 1, 2].map(|n| corners[three[n] as usize])).length())
        .sum();
    let turns_left = |(a, b): ((Vec3, Vec3), (Vec3, Vec3))| {
        let (first, second) = (a.1 - a.0, b.1 - b.0);
        first.cross(second).dot(normal) > -STRAIGHT * (first.length() + second.length())
    };
    let is_convex = edges(&corners).zip(edges(&corners).cycle().skip(1)).all(turns_left);
    (is_flat && is_convex && area > 0.0 && (covered - area).abs() < area * 0.01 + 1e-4)
        .then(|| Facet { normal, corners: corners.clone(), ..blank.clone() })
}

fn of_face(number: u32, face: &Face, offset: Vec3) -> Vec<Facet> {
    let blank =
        Facet { face: Some(number), material: face.material, part: face.part, ..Facet::default() };
    if let Some(facet) = whole(face, &blank, offset) {
        return vec![facet];
    }
    let triangle = |(triangle, three): (u32, &[u32; 3])| {
        let vertices = || three.iter().map(|&index| &face.vertices[index as usize]);
        let corners: Corners<Vec3> = vertices().map(|vertex| vertex.position + offset).collect();
        let normal = Some(vector_area(&corners)).filter(|area| area.length() > 1e-7)?.normalize();
        let normals = vertices().map(|vertex| vertex.normal.normalize_or(normal)).collect();
        Some(Facet { triangle: Some(triangle), normal, corners, normals, ..blank.clone() })
    };
    (0..).zip(face.indices.as_chunks().0).filter_map(triangle).collect()
}

/// The brush sides that cast shadows without being drawn.
fn undrawn(level: &BareLevel, lighting: &Lighting) -> Vec<Facet> {
    let casts = |material: &u32| lighting.coat(*material).casts_undrawn;
    let mut all = Vec::new();
    for solid in level.solids.iter().filter(|solid| solid.role == Role::Wall) {
        if !solid.sides.iter().any(|side| side.material.as_ref().is_some_and(casts)) {
            continue;
        }
        let planes: Vec<DPlane> = (solid.sides.iter().map(|side| side.plane))
            .map(|plane| DPlane { normal: plane.normal.as_dvec3(), offset: plane.offset.into() })
            .collect();
        let offset = lighting.part_position(solid.part);
        all.extend(solid.sides.iter().zip(convex::sides(&planes)).filter_map(|(side, polygon)| {
            Some(Facet {
                material: side.material.filter(casts)?,
                part: solid.part,
                normal: side.plane.normal,
                corners: polygon?.0.iter().map(|corner| corner.as_vec3() + offset).collect(),
                ..Facet::default()
            })
        }));
    }
    all
}

/// In the order of the faces.
pub(super) fn all(level: &BareLevel, lighting: &Lighting) -> Vec<Facet> {
    let drawn = level.faces.par_iter().enumerate().flat_map_iter(|(number, face)| {
        of_face(number as u32, face, lighting.part_position(face.part))
    });
    drawn.chain(undrawn(level, lighting)).collect()
}

/// A key that is the same for corners in the same place of the same part.
pub(super) fn corner_key(part: u32, corner: Vec3) -> [u32; 4] {
    let [x, y, z] = (corner + 0.0).to_array().map(f32::to_bits);
    [part, x, y, z]
}
