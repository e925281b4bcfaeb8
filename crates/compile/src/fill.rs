//! Finds the inside of the level, and builds its tree.
//!
//! A first, quick tree is flooded from the occupants. If the flood stays in, the faces that it
//! never reached are dropped, and the real tree is built from the rest.

use crate::portals::{Adjacency, Opening, openings};
use crate::shapes::{Piece, Shapes};
use crate::splitter::Effort;
use crate::tree::{BEYOND, Tree};
use crate::{Error, Fill, Leak, Progress, TOLERANCE};
use embrasure_scene::Contents;
use glam::DVec3;
use rayon::prelude::*;
use std::collections::VecDeque;
use std::ops::ControlFlow;

/// What is in an open leaf.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Space {
    pub contents: Contents,
    pub blocks_sight: bool,
}

/// A tree with what is known of its leaves.
pub(crate) struct Partition {
    pub tree: Tree,
    /// Between all leaves, solid or not.
    pub openings: Vec<Opening>,
    pub adjacency: Adjacency,
    /// `None` for a solid leaf.
    pub spaces: Vec<Option<Space>>,
}

pub(crate) struct Filled {
    pub partition: Partition,
    /// The part of the structural boundary that faces open space.
    pub boundary: Vec<Piece>,
    pub sealed: bool,
    pub leak: Option<Leak>,
}

fn space_at(shapes: &Shapes, point: DVec3) -> Option<Space> {
    shapes.fills_at(point).try_fold(
        Space { contents: Contents::Empty, blocks_sight: false },
        |space, fill| {
            let blocks_sight = space.blocks_sight || fill == Fill::Blocker;
            (!fill.is_opaque())
                .then_some(Space { contents: space.contents.max(fill.contents()), blocks_sight })
        },
    )
}

impl Partition {
    /// No boundary runs through a leaf, so looking at its middle tells what is in all of it. Only
    /// a leaf as thin as the tolerance can mislead, so a solid verdict is checked near each corner.
    fn new(tree: Tree, space_at: impl Fn(DVec3) -> Option<Space> + Sync) -> Self {
        let openings = openings(&tree, |_| true);
        let adjacency = Adjacency::new(tree.leaves, &openings);
        let space = |leaf: u32| {
            if leaf == BEYOND {
                return space_at(DVec3::splat(f64::from(f32::MAX)));
            }
            let sides =
                || adjacency.of(leaf).iter().map(|&opening| &openings[opening as usize].polygon);
            let corners = || sides().flat_map(|polygon| &polygon.0);
            let middle = corners().sum::<DVec3>() / corners().count() as f64;
            let is_thin = || {
                sides().any(|side| {
                    side.vector_area().normalize().dot(middle - side.0[0]).abs() < TOLERANCE * 16.0
                })
            };
            let near_corners = || corners().find_map(|&corner| space_at(middle.lerp(corner, 0.75)));
            sides()
                .next()
                .and_then(|_| space_at(middle).or_else(|| is_thin().then(near_corners)?))
        };
        let spaces = (0..tree.leaves as u32).into_par_iter().map(space).collect();
        Self { tree, openings, adjacency, spaces }
    }

    /// For each open leaf that can be reached from `starts`, the opening that it was first reached
    /// through; `Some(None)` for the starts themselves.
    fn flood(&self, starts: impl Iterator<Item = u32>) -> Vec<Option<Option<u32>>> {
        let mut reached = vec![None; self.tree.leaves];
        let mut pending: VecDeque<u32> =
            starts.filter(|&leaf| reached[leaf as usize].replace(None).is_none()).collect();
        while let Some(leaf) = pending.pop_front() {
            for &number in self.adjacency.of(leaf) {
                let opening = &self.openings[number as usize];
                let other = opening.across_from(leaf) as usize;
                if self.spaces[other].is_some()
                    && reached[other].is_none()
                    && !opening.polygon.is_sliver(TOLERANCE)
                {
                    reached[other] = Some(Some(number));
                    pending.push_back(other as u32);
                }
            }
        }
        reached
    }

    /// The way out from the first of the occupants that has one.
    fn leak(&self, occupants: &[(usize, DVec3, u32)]) -> Option<Leak> {
        let from_outside = self.flood([BEYOND].into_iter());
        let &(occupant, position, mut leaf) =
            occupants.iter().find(|(_, _, leaf)| from_outside[*leaf as usize].is_some())?;
        let mut trail = vec![position];
        while let Some(Some(number)) = from_outside[leaf as usize] {
            let opening = &self.openings[number as usize];
            trail.push(opening.polygon.center());
            leaf = opening.across_from(leaf);
        }
        // An occupant that is already outside still needs a line to be drawn.
        trail.extend((trail.len() == 1).then(|| position + position.normalize_or(DVec3::Y) * 4.0));
        Some(Leak { occupant, trail })
    }

    /// Whether there is open space in front of the piece.
    pub fn is_seen(&self, shapes: &Shapes, piece: &Piece) -> bool {
        let stop_if_open = |leaf: u32| {
            self.spaces[leaf as usize].map_or(ControlFlow::Continue(()), ControlFlow::Break)
        };
        self.tree
            .leaves_before(&piece.polygon, shapes.side(piece).side.plane.normal, stop_if_open)
            .is_break()
    }
}

pub(crate) fn fill_outside(
    shapes: &Shapes,
    boundary: Vec<Piece>,
    occupants: &[DVec3],
    progress: &Progress,
) -> Result<Filled, Error> {
    let mut rough =
        Partition::new(Tree::build(shapes, &boundary, Effort::Quick, progress)?, |point| {
            space_at(shapes, point)
        });
    let in_the_open = |(number, &point): (usize, &DVec3)| {
        let leaf = rough.tree.leaf_at(point);
        (point.is_finite() && space_at(shapes, point).and(rough.spaces[leaf as usize]).is_some())
            .then_some((number, point, leaf))
    };
    let occupants: Vec<_> = occupants.iter().enumerate().filter_map(in_the_open).collect();
    let reached = rough.flood(occupants.iter().map(|&(_, _, leaf)| leaf));
    if occupants.is_empty() || reached[BEYOND as usize].is_some() {
        return Ok(Filled {
            leak: rough.leak(&occupants),
            partition: rough,
            boundary,
            sealed: false,
        });
    }

    for (space, reached) in rough.spaces.iter_mut().zip(reached) {
        *space = reached.and(*space);
    }
    (rough.openings, rough.adjacency) = (Vec::new(), Adjacency::new(0, &[]));
    let boundary: Vec<Piece> =
        boundary.into_par_iter().filter(|piece| rough.is_seen(shapes, piece)).collect();
    let tree = Tree::build(shapes, &boundary, Effort::Thorough, progress)?;
    let partition = Partition::new(tree, |point| rough.spaces[rough.tree.leaf_at(point) as usize]);
    Ok(Filled { partition, boundary, sealed: true, leak: None })
}
