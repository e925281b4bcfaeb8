//! A tree with its openings and what is in each leaf.

use crate::portals::{Adjacency, Opening, openings};
use crate::shapes::{Piece, Shapes};
use crate::tree::{BEYOND, Tree};
use embrasure_scene::convex::Polygon;
use embrasure_scene::{Aabb, Contents, SolidSide};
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

/// How a flood came to a leaf.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reached {
    Never,
    AsStart,
    Through(u32),
}

pub(crate) struct Partition {
    pub tree: Tree,
    /// Between all leaves, solid or not.
    pub openings: Vec<Opening>,
    pub adjacency: Adjacency,
    /// `None` for a solid leaf.
    pub spaces: Vec<Option<Space>>,
}

impl Partition {
    /// Finds the openings, and leaves `spaces` empty.
    pub fn unclassified(tree: Tree) -> Self {
        let openings = openings(&tree);
        Self {
            adjacency: Adjacency::new(tree.leaves, &openings),
            tree,
            openings,
            spaces: Vec::new(),
        }
    }

    /// No boundary runs through a leaf, so looking at its middle tells what is in all of it. That
    /// can mislead in a leaf that is thin or reaches through a crack, so a solid verdict is checked
    /// near each corner of any leaf whose middle is within `doubt` metres of its surface.
    pub fn new(tree: Tree, doubt: f64, space_at: impl Fn(DVec3) -> Option<Space> + Sync) -> Self {
        let mut partition = Self::unclassified(tree);
        let space = |leaf: u32| {
            if leaf == BEYOND {
                return space_at(DVec3::splat(f32::MAX.into()));
            }
            let corners = || partition.sides(leaf).flat_map(|polygon| &polygon.0);
            let middle = partition.middle(leaf)?;
            let is_near = |side: &Polygon| {
                side.vector_area().normalize().dot(middle - side.0[0]).abs() < doubt
            };
            let near_corners = || corners().find_map(|&corner| space_at(middle.lerp(corner, 0.75)));
            space_at(middle).or_else(|| partition.sides(leaf).any(is_near).then(near_corners)?)
        };
        partition.spaces = (0..partition.tree.leaves as u32).into_par_iter().map(space).collect();
        partition
    }

    /// The polygons that make up a leaf's surface. They may face either way.
    pub fn sides(&self, leaf: u32) -> impl Iterator<Item = &Polygon> {
        self.adjacency.of(leaf).iter().map(|&opening| &self.openings[opening as usize].polygon)
    }

    /// The mean of a leaf's corners; none if it is too thin to have any.
    pub fn middle(&self, leaf: u32) -> Option<DVec3> {
        let corners = || self.sides(leaf).flat_map(|polygon| &polygon.0);
        corners().next().map(|_| corners().sum::<DVec3>() / corners().count() as f64)
    }

    pub fn bounds(&self, leaf: u32) -> Aabb {
        self.sides(leaf).map(Polygon::bounds).fold(Aabb::EMPTY, Aabb::union)
    }

    /// The planes around a leaf.
    pub fn solid_sides(&self, leaf: u32) -> Vec<SolidSide> {
        let openings =
            self.adjacency.of(leaf).iter().map(|&opening| &self.openings[opening as usize]);
        let mut nodes: Vec<_> =
            openings.map(|opening| (opening.node, opening.leaves[0] == leaf)).collect();
        nodes.sort_unstable();
        nodes.dedup();
        let side = |(node, is_behind): (u32, bool)| {
            let plane = self.tree.nodes[node as usize].plane.rounded();
            SolidSide { plane: if is_behind { plane } else { plane.flipped() }, material: None }
        };
        nodes.into_iter().map(side).collect()
    }

    pub fn space_at(&self, point: DVec3) -> Option<Space> {
        self.spaces[self.tree.leaf_at(point) as usize]
    }

    /// Spreads through open leaves by the fewest openings. `may_enter` gets an opening and the leaf
    /// beyond it.
    pub fn flood(
        &self,
        starts: impl IntoIterator<Item = u32>,
        may_enter: impl Fn(&Opening, usize) -> bool,
    ) -> Vec<Reached> {
        let mut reached = vec![Reached::Never; self.tree.leaves];
        let mut pending: VecDeque<u32> =
            starts.into_iter().filter(|&leaf| self.spaces[leaf as usize].is_some()).collect();
        pending.iter().for_each(|&leaf| reached[leaf as usize] = Reached::AsStart);
        while let Some(leaf) = pending.pop_front() {
            for &number in self.adjacency.of(leaf) {
                let opening = &self.openings[number as usize];
                let other = opening.across_from(leaf) as usize;
                if self.spaces[other].is_some()
                    && reached[other] == Reached::Never
                    && may_enter(opening, other)
                {
                    reached[other] = Reached::Through(number);
                    pending.push_back(other as u32);
                }
            }
        }
        reached
    }

    /// Makes solid the open leaves that a flood did not reach, and returns them.
    pub fn fill_unreached(&mut self, reached: &[Reached]) -> Vec<u32> {
        let unreached = (0..).zip(reached).filter(|(_, reached)| **reached == Reached::Never);
        unreached
            .filter_map(|(leaf, _)| self.spaces[leaf as usize].take().and(Some(leaf)))
            .collect()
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
