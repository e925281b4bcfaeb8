//! Levels whose cells and portals are given by hand.

use crate::csg::whole_sides;
use crate::partition::Partition;
use crate::shapes::Shapes;
use crate::splitter::Effort;
use crate::tree::Tree;
use crate::{Brush, Error, Progress, Side};
use embrasure_scene::convex::DPlane;
use embrasure_scene::{Aabb, Cell, Contents, Gate, Invalid, Leaf, LevelData, Model, Plane, Portal};
use glam::Vec3;

/// Metres by which a face may be outside a room and still belong to it.
const MARGIN: f32 = 1.0 / 64.0;

/// A convex piece of open space. Its walls must hide all that is not seen through its doorways.
#[derive(Debug, Clone, PartialEq)]
pub struct Room {
    /// Facing outwards.
    pub planes: Vec<Plane>,
}

impl From<Aabb> for Room {
    fn from(bounds: Aabb) -> Self {
        Self { planes: DPlane::around(bounds).map(|plane| plane.rounded()).collect() }
    }
}

/// An opening between two rooms.
#[derive(Debug, Clone, PartialEq)]
pub struct Doorway {
    /// One that has a name becomes a [`Gate`], to be opened and closed.
    pub name: String,
    /// Places in the list of rooms, in either order.
    pub rooms: [u32; 2],
    /// A convex outline, wound either way.
    pub corners: Vec<Vec3>,
}

/// A level of `model` in which room `n` is cell `n`. Rooms should not overlap, and all else counts
/// as solid. Each face is drawn whole when a room that it touches is seen, and stops traces.
pub fn declare(model: Model, rooms: &[Room], doorways: &[Doorway]) -> Result<LevelData, Error> {
    let brushes: Vec<_> = rooms
        .iter()
        .map(|room| {
            Brush::new(room.planes.iter().map(|&plane| Side::new(plane.into(), 0)).collect())
        })
        .collect();
    let (shapes, skipped) = Shapes::new(&brushes);
    if let Some(skipped) = skipped.first() {
        return Err(Invalid(format!("room {} {}", skipped.brush, skipped.reason)).into());
    }
    let sides: Vec<_> =
        (0..rooms.len() as u32).flat_map(|room| whole_sides(&shapes, room)).collect();
    let partition =
        Partition::unclassified(Tree::build(&shapes, &sides, Effort::Quick, &Progress::default())?);
    let leaf = |leaf: u32| {
        let cell = partition
            .middle(leaf)
            .filter(|_| leaf != crate::tree::BEYOND)
            .and_then(|middle| shapes.holding(middle).min());
        Leaf { contents: cell.map_or(Contents::Solid, |_| Contents::Empty), cell }
    };
    let tree =
        partition.tree.for_level(&(0..partition.tree.leaves as u32).map(leaf).collect::<Vec<_>>());

    let mut cells: Vec<_> =
        shapes.all.iter().map(|shape| Cell { bounds: shape.bounds, faces: Vec::new() }).collect();
    for (number, face) in (0..).zip(model.faces()).filter(|(_, face)| face.part == 0) {
        for room in shapes.index.touching(face.bounds.grown(MARGIN)) {
            let cell = &mut cells[room as usize];
            cell.faces.push(number);
            cell.bounds = cell.bounds.union(face.bounds);
        }
    }

    let mut portals: Vec<_> = doorways
        .iter()
        .map(|doorway| Portal { cells: doorway.rooms, corners: doorway.corners.clone() })
        .collect();
    Portal::check_all(&portals, rooms.len())?;
    for portal in &mut portals {
        let [back, front] = portal.cells.map(|room| shapes.all[room as usize].middle().as_vec3());
        if portal.plane().is_some_and(|plane| plane.distance(front) < plane.distance(back)) {
            portal.corners.reverse();
        }
    }
    let gate = |(portal, doorway): (u32, &Doorway)| Gate {
        name: doorway.name.clone(),
        portals: vec![portal],
        doors: Vec::new(),
        bounds: Aabb::around(doorway.corners.iter().copied()),
    };
    let gates =
        (0..).zip(doorways).filter(|(_, doorway)| !doorway.name.is_empty()).map(gate).collect();
    let solid_faces = (0..model.faces().len() as u32).collect();
    Ok(LevelData {
        tree,
        cells,
        portals,
        gates,
        solid_faces,
        sealed: true,
        ..LevelData::new(model)
    })
}
