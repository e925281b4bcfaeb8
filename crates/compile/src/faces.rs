//! Makes the faces that are drawn: what is left of the brush sides, merged and without cracks.

use crate::csg::{exposed, whole_sides};
use crate::merge::{Outline, merged};
use crate::partition::Partition;
use crate::shapes::{Piece, Shapes};
use crate::triangulate::{Junctions, triangles};
use crate::weld::Welder;
use crate::{Brush, Error, Fill, Mesh, Progress, Side, Step, Surface};
use embrasure_scene::{Face, Vertex};
use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;

/// A face, and whether it is one convex polygon rather than any triangles.
pub(crate) struct Built {
    pub face: Face,
    pub is_polygon: bool,
    /// Whether its triangles stop traces; a brush does that for its own.
    pub is_solid: bool,
}

/// Colours a vertex by its direction alone, so that the shapes of a level with no light can be read.
/// No two of the axis directions get the same brightness.
pub fn shaded(vertex: Vertex) -> Vertex {
    let level = brightness(vertex.normal);
    Vertex { color: [level, level, level, 1.0], ..vertex }
}

pub(crate) fn brightness(normal: Vec3) -> f32 {
    0.9 + normal.dot(Vec3::new(0.08, 0.28, 0.18))
}

/// The parts of drawn sides that nothing hides.
fn visible_pieces(
    shapes: &Shapes,
    boundary: &[Piece],
    reachable: Option<&Partition>,
    progress: &Progress,
) -> Vec<Piece> {
    let is_drawn = |piece: &Piece| {
        let brush = shapes.all[piece.shape as usize].brush;
        brush.fill >= Fill::Blocker
            && shapes.side(piece).side.surface == Surface::Drawn
            && progress.check().is_ok()
    };
    let structural = boundary.par_iter().filter(|piece| is_drawn(piece));
    let structural = structural
        .flat_map_iter(|piece| exposed(shapes, piece.clone(), |brush| !brush.is_structural()));
    let others = (0..shapes.all.len() as u32)
        .into_par_iter()
        .filter(|&shape| !shapes.all[shape as usize].brush.is_structural());
    let others = others.flat_map_iter(|shape| {
        whole_sides(shapes, shape)
            .filter(is_drawn)
            .flat_map(|piece| exposed(shapes, piece, |_| true))
    });
    let is_seen = |piece: &Piece| {
        shapes.all[piece.shape as usize].brush.part != 0
            || reachable.is_none_or(|reachable| reachable.is_seen(shapes, piece))
    };
    structural.chain(others).filter(is_seen).collect()
}

/// Pieces with equal keys may be merged.
fn merge_key(shapes: &Shapes, piece: &Piece) -> (u32, u32, u32, bool, [i64; 8]) {
    let (brush, side) = (shapes.all[piece.shape as usize].brush, shapes.side(piece));
    let uv = side.side.uv.map(|axis| (axis * 1e6).round().as_i64vec4().to_array());
    (
        brush.part,
        side.plane_id,
        side.side.material,
        brush.mirror_inside,
        std::array::from_fn(|i| uv[i / 4][i % 4]),
    )
}

fn face(corners: &[DVec3], side: &Side, brush: &Brush) -> Face {
    let normal = side.plane.normal.as_vec3();
    let vertex = |&corner: &DVec3| {
        let uv = Vec2::from(side.uv.map(|axis| axis.dot(corner.extend(1.0)) as f32));
        Vertex::new(corner.as_vec3(), normal, uv)
    };
    Face {
        material: side.material,
        part: brush.part,
        vertices: corners.iter().map(vertex).collect(),
        indices: triangles(corners, side.plane.normal),
        ..Face::default()
    }
}

fn mirrored(face: &Face) -> Face {
    let last = face.vertices.len() as u32 - 1;
    Face {
        vertices: face
            .vertices
            .iter()
            .rev()
            .map(|vertex| Vertex { normal: -vertex.normal, ..*vertex })
            .collect(),
        indices: face.indices.iter().rev().map(|index| last - index).collect(),
        ..face.clone()
    }
}

/// The faces of one part, from its pieces grouped by merge key.
fn part_faces(shapes: &Shapes, groups: &[Vec<&Piece>]) -> Vec<Face> {
    let mut welder = Welder::default();
    let mut weld = |piece: &&Piece| {
        let mut outline: Outline =
            piece.polygon.0.iter().map(|&corner| welder.number(corner)).collect();
        outline.dedup();
        outline.truncate(outline.len() - usize::from(outline.first() == outline.last()));
        (outline.len() >= 3).then_some(outline)
    };
    let outlines: Vec<Vec<Outline>> =
        groups.iter().map(|group| group.iter().filter_map(&mut weld).collect()).collect();
    let points = &welder.points;
    let merge = |(outlines, group): (_, &Vec<&Piece>)| {
        merged(outlines, points, shapes.side(group[0]).side.plane.normal)
    };
    let outlines: Vec<Vec<Outline>> = outlines.into_par_iter().zip(groups).map(merge).collect();

    let junctions = &Junctions::new(points, outlines.iter().flatten());
    let of_group = outlines.par_iter().zip(groups).flat_map_iter(|(outlines, group)| {
        let (side, brush) = (shapes.side(group[0]).side, shapes.all[group[0].shape as usize].brush);
        outlines.iter().flat_map(move |outline| {
            let corners: Vec<DVec3> =
                junctions.closed(outline).iter().map(|&corner| points[corner as usize]).collect();
            let outside = face(&corners, side, brush);
            let inside = brush.mirror_inside.then(|| mirrored(&outside));
            [outside].into_iter().chain(inside)
        })
    });
    of_group.collect()
}

pub(crate) fn build(
    shapes: &Shapes,
    boundary: &[Piece],
    reachable: Option<&Partition>,
    meshes: &[Mesh],
    progress: &Progress,
) -> Result<Vec<Built>, Error> {
    progress.begin(Step::Faces, 1);
    let pieces = visible_pieces(shapes, boundary, reachable, progress);
    progress.check()?;
    let mut keyed: Vec<_> =
        pieces.par_iter().map(|piece| (merge_key(shapes, piece), piece)).collect();
    keyed.par_sort_by(|a, b| a.0.cmp(&b.0));
    let of_part = |part: &[(_, &Piece)]| {
        let groups = part
            .chunk_by(|a, b| a.0 == b.0)
            .map(|group| group.iter().map(|(_, piece)| *piece).collect());
        part_faces(shapes, &groups.collect::<Vec<_>>())
    };
    let polygons = keyed
        .par_chunk_by(|a, b| a.0.0 == b.0.0)
        .flat_map_iter(of_part)
        .map(|face| Built { face, is_polygon: true, is_solid: false });
    let mut all: Vec<Built> = polygons.collect();
    all.extend(meshes.iter().map(|mesh| Built {
        face: mesh.face.clone(),
        is_polygon: false,
        is_solid: mesh.is_solid,
    }));
    all.iter_mut()
        .flat_map(|built| &mut built.face.vertices)
        .for_each(|vertex| *vertex = shaded(*vertex));
    Ok(all)
}
