//! Makes a cell of each open leaf, and lists the faces that are in it.

use crate::BareLevel;
use crate::faces::Built;
use crate::fill::Filled;
use crate::partition::Partition;
use crate::shapes::{Shape, Shapes};
use crate::tree::BEYOND;
use embrasure_scene::convex::Polygon;
use embrasure_scene::{Cell, Contents, Leaf, Solid, SolidSide};
use glam::DVec3;
use rayon::prelude::*;
use smallvec::SmallVec;
use std::ops::ControlFlow;

/// The cells that a face of the world is in.
fn cells_of(built: &Built, partition: &Partition, leaves: &[Leaf]) -> SmallVec<u32, 6> {
    let (face, mut cells) = (&built.face, SmallVec::new());
    let mut add = |polygon: Polygon, normal: DVec3| {
        _ = partition.tree.leaves_before::<()>(&polygon, normal, |leaf| {
            cells.extend(leaves[leaf as usize].cell);
            ControlFlow::Continue(())
        });
    };
    if built.is_polygon {
        add(
            Polygon(face.vertices.iter().map(|vertex| vertex.position.as_dvec3()).collect()),
            face.vertices[0].normal.as_dvec3(),
        );
    } else {
        for triangle in face.indices.as_chunks::<3>().0 {
            let corners = triangle.iter().filter_map(|&index| face.vertices.get(index as usize));
            let polygon = Polygon(corners.map(|vertex| vertex.position.as_dvec3()).collect());
            let normal = polygon.vector_area().normalize_or_zero();
            // Its material may show both sides.
            add(polygon.clone(), -normal);
            add(polygon, normal);
        }
    }
    cells.sort_unstable();
    cells.dedup();
    cells
}

fn solid(shape: &Shape) -> Option<Solid> {
    let sides = shape.sides.iter().map(|side| SolidSide {
        plane: side.side.plane.rounded(),
        material: Some(side.side.material),
    });
    let role = shape.brush.fill.role()?;
    Some(Solid {
        sides: sides.collect(),
        contents: shape.brush.fill.contents(),
        role,
        part: shape.brush.part,
    })
}

pub(crate) fn assemble(
    shapes: &Shapes,
    Filled { partition, sealed, .. }: &Filled,
    faces: Vec<Built>,
) -> BareLevel {
    let (mut cells, mut leaves) = (Vec::new(), Vec::new());
    for (leaf, space) in (0..).zip(&partition.spaces) {
        let is_cell = space.is_some() && leaf != BEYOND;
        leaves.push(Leaf {
            contents: space.map_or(Contents::Solid, |space| space.contents),
            cell: is_cell.then_some(cells.len() as u32),
        });
        if is_cell {
            cells.push(Cell { bounds: partition.bounds(leaf), faces: Vec::new() });
        }
    }
    let portal = |opening: &crate::portals::Opening| {
        let [behind, ahead] = opening
            .leaves
            .map(|leaf| partition.spaces[leaf as usize].map(|space| space.blocks_sight));
        opening.portal(|leaf| leaves[leaf as usize].cell.filter(|_| behind == ahead))
    };

    // Faces of one cell get neighbouring numbers, so that culling finds them in few blocks.
    let place = |built: Built| {
        (
            if built.face.part == 0 {
                cells_of(&built, partition, &leaves)
            } else {
                SmallVec::new()
            },
            built,
        )
    };
    let mut placed: Vec<_> = faces
        .into_par_iter()
        .map(place)
        .filter(|(cells, built)| built.face.part != 0 || !cells.is_empty() || !sealed)
        .collect();
    placed.sort_by_key(|(cells, built)| (built.face.part, cells.first().copied()));
    for (face, (in_cells, _)) in (0..).zip(&placed) {
        in_cells.iter().for_each(|&cell| cells[cell as usize].faces.push(face));
    }
    BareLevel {
        tree: partition.tree.for_level(&leaves),
        portals: partition.openings.iter().filter_map(portal).collect(),
        cells,
        sealed: *sealed,
        ..without_cells(shapes, placed.into_iter().map(|(_, built)| built).collect())
    }
}

/// A level of just faces and volumes.
pub(crate) fn without_cells(shapes: &Shapes, faces: Vec<Built>) -> BareLevel {
    let solid_faces = (0..).zip(&faces).filter(|(_, built)| built.is_solid).map(|(face, _)| face);
    BareLevel {
        solid_faces: solid_faces.collect(),
        faces: faces.into_iter().map(|built| built.face).collect(),
        solids: shapes.all.iter().filter_map(solid).collect(),
        ..BareLevel::default()
    }
}
