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
    let is_in_the_open = |&(_, &point): &(usize, &DVec3)| {
        point.is_finite() && space_at(shapes, point).and(rough.space_at(point)).is_some()
    };
    let leaves: Vec<(usize, u32)> = occupants
        .iter()
        .enumerate()
        .filter(is_in_the_open)
        .map(|(number, &point)| (number, rough.tree.leaf_at(point)))
        .collect();

    let outside = rough.flood([BEYOND], |opening, _| !opening.polygon.is_sliver(CRACK_WIDTH));
    let leaking = leaves.iter().find(|(_, leaf)| outside[*leaf as usize] != Reached::Never);
    let leak = leaking.map(|&(occupant, _)| Leak {
        occupant,
        trail: trail(&rough, &outside, occupants[occupant]),
    });
    if leaves.is_empty() || leak.is_some() {
        return Ok(Filled { partition: rough, boundary, sealed: false, leak });
    }
    let inside = rough
        .flood(leaves.iter().map(|&(_, leaf)| leaf), |_, leaf| outside[leaf] == Reached::Never);
    rough.fill_unreached(&inside);
    // From here on only its tree and spaces are needed, and the openings are the bulk of it.
    rough.openings = Vec::new();

    let boundary: Vec<Piece> =
        boundary.into_par_iter().filter(|piece| rough.is_seen(shapes, piece)).collect();
    let tree = Tree::build(shapes, &boundary, Effort::Thorough, progress)?;
    let partition = Partition::new(tree, f64::INFINITY, |point| rough.space_at(point));
    Ok(Filled { partition, boundary, sealed: true, leak: None })
}
