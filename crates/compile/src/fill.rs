//! Finds the inside of the level, and builds its tree.
//!
//! A first, quick tree is flooded from the outside. If that reaches no occupant, the faces that no
//! occupant can reach are dropped, and the real tree is built from the rest.

use crate::partition::{Partition, Reached, Space};
use crate::shapes::{Piece, Shapes};
use crate::splitter::Effort;
use crate::tree::{BEYOND, Tree};
use crate::{Brush, Error, Fill, Leak, Progress};
use embrasure_scene::Contents;
use glam::DVec3;
use rayon::prelude::*;

/// Metres. A narrower gap between brushes is no leak; Quake's compilers overlook them too, so maps
/// that have always compiled have them.
pub(crate) const CRACK_WIDTH: f64 = 0.25 / 32.0;

pub(crate) struct Filled {
    pub partition: Partition,
    /// The part of the structural boundary that faces open space.
    pub boundary: Vec<Piece>,
    pub sealed: bool,
    pub leak: Option<Leak>,
    /// Those in open space.
    pub occupants: Vec<DVec3>,
    /// The places of the others in the source.
    pub buried: Vec<usize>,
}

fn space_at(shapes: &Shapes, point: DVec3) -> Option<Space> {
    let air = Space { contents: Contents::Empty, blocks_sight: false };
    shapes.fills_at(point, Brush::is_structural).try_fold(air, |space, fill| {
        let blocks_sight = space.blocks_sight || fill == Fill::Blocker;
        (!fill.is_opaque())
            .then_some(Space { contents: space.contents.max(fill.contents()), blocks_sight })
    })
}

/// The way that the flood from outside took to a point, backwards.
fn trail(partition: &Partition, from_outside: &[Reached], position: DVec3) -> Vec<DVec3> {
    let (mut trail, mut leaf) = (vec![position], partition.tree.leaf_at(position));
    while let Reached::Through(number) = from_outside[leaf as usize] {
        let opening = &partition.openings[number as usize];
        trail.push(opening.polygon.center());
        leaf = opening.across_from(leaf);
    }
    // An occupant that is already outside still needs a line to be drawn.
    trail.extend((trail.len() == 1).then(|| position + position.normalize_or(DVec3::Y) * 4.0));
    trail
}

pub(crate) fn fill_outside(
    shapes: &Shapes,
    boundary: Vec<Piece>,
    occupants: &[DVec3],
    progress: &Progress,
) -> Result<Filled, Error> {
    let tree = Tree::build(shapes, &boundary, Effort::Quick, progress)?;
    let mut rough = Partition::new(tree, CRACK_WIDTH, |point| space_at(shapes, point));
    let outside = rough.flood([BEYOND], |opening, _| !opening.polygon.is_sliver(CRACK_WIDTH));
    let is_open = |point: &DVec3| {
        point.is_finite() && space_at(shapes, *point).and(rough.space_at(*point)).is_some()
    };
    let is_inside = |point: &DVec3| outside[rough.tree.leaf_at(*point) as usize] == Reached::Never;
    let leaking = occupants.iter().position(|point| is_open(point) && !is_inside(point));
    let leak = leaking
        .map(|occupant| Leak { occupant, trail: trail(&rough, &outside, occupants[occupant]) });
    // One that stands right on a floor counts for the room above it, but never as a leak.
    let placed = |&point: &DVec3| {
        Some(point)
            .filter(is_open)
            .or(Some(point + DVec3::Y / 32.0).filter(|above| is_open(above) && is_inside(above)))
    };
    let buried =
        (0..occupants.len()).filter(|&number| placed(&occupants[number]).is_none()).collect();
    let occupants: Vec<DVec3> = occupants.iter().filter_map(placed).collect();
    if occupants.is_empty() || leak.is_some() {
        return Ok(Filled { partition: rough, boundary, sealed: false, leak, occupants, buried });
    }
    let inside = rough
        .flood(occupants.iter().map(|&point| rough.tree.leaf_at(point)), |_, leaf| {
            outside[leaf] == Reached::Never
        });
    rough.fill_unreached(&inside);
    // From here on only its tree and spaces are needed, and the openings are the bulk of it.
    rough.openings = Vec::new();

    let boundary: Vec<Piece> =
        boundary.into_par_iter().filter(|piece| rough.is_seen(shapes, piece)).collect();
    let tree = Tree::build(shapes, &boundary, Effort::Thorough, progress)?;
    let partition = Partition::new(tree, f64::INFINITY, |point| rough.space_at(point));
    Ok(Filled { partition, boundary, sealed: true, leak: None, occupants, buried })
}
