//! Finds the openings between the leaves of a tree.

use crate::TOLERANCE;
use crate::tree::Tree;
use embrasure_scene::convex::Polygon;
use embrasure_scene::{Child, Portal};
use rayon::prelude::*;
use std::ops::ControlFlow::Continue;

/// Where two leaves meet.
#[derive(Debug, Clone)]
pub(crate) struct Opening {
    /// The leaf behind the polygon, then the one in front.
    pub leaves: [u32; 2],
    pub polygon: Polygon,
    /// The node whose plane it is in.
    pub node: u32,
}

impl Opening {
    /// Its portal, if there is a cell on both sides.
    pub fn portal(&self, cell_of: impl Fn(u32) -> Option<u32>) -> Option<Portal> {
        Some(Portal {
            cells: [cell_of(self.leaves[0])?, cell_of(self.leaves[1])?],
            corners: self.polygon.corners(),
        })
    }

    pub fn across_from(&self, leaf: u32) -> u32 {
        self.leaves[usize::from(self.leaves[0] == leaf)]
    }
}

/// Each node's plane, cut down to the node's own space, is cut up among the leaves on both sides.
pub(crate) fn openings(tree: &Tree) -> Vec<Opening> {
    let mut parents = vec![None; tree.nodes.len()];
    for (number, node) in tree.nodes.iter().enumerate() {
        for (child, bound) in node.children.into_iter().zip([node.plane.flipped(), node.plane]) {
            if let Child::Node(child) = child {
                parents[child as usize] = Some((number, bound));
            }
        }
    }
    let of_node = |(number, node): (usize, &crate::tree::Node)| {
        let bounds = std::iter::successors(parents[number], |(above, _)| parents[*above])
            .map(|(_, bound)| bound);
        let ([front, back], normal, mut found) = (node.children, node.plane.normal, Vec::new());
        if let Some(whole) = Polygon::within(&node.plane, bounds) {
            _ = tree.distribute::<()>(front, whole, normal, &mut |ahead, part| {
                tree.distribute(back, part, -normal, &mut |behind, polygon| {
                    if behind != ahead && !polygon.is_sliver(TOLERANCE / 8.0) {
                        found.push(Opening {
                            leaves: [behind, ahead],
                            polygon,
                            node: number as u32,
                        });
                    }
                    Continue(())
                })
            });
        }
        found
    };
    tree.nodes.par_iter().enumerate().flat_map_iter(of_node).collect()
}

/// The openings of each leaf, as places in the list of all.
pub(crate) struct Adjacency {
    starts: Vec<usize>,
    openings: Vec<u32>,
}

impl Adjacency {
    pub fn new(leaves: usize, all: &[Opening]) -> Self {
        let mut starts = vec![0; leaves + 1];
        all.iter().flat_map(|opening| opening.leaves).for_each(|leaf| starts[leaf as usize] += 1);
        (1..=leaves).for_each(|leaf| starts[leaf] += starts[leaf - 1]);
        let mut openings = vec![0; all.len() * 2];
        for (number, opening) in (0..).zip(all) {
            for leaf in opening.leaves {
                starts[leaf as usize] -= 1;
                openings[starts[leaf as usize]] = number;
            }
        }
        Self { starts, openings }
    }

    pub fn of(&self, leaf: u32) -> &[u32] {
        &self.openings[self.starts[leaf as usize]..self.starts[leaf as usize + 1]]
    }
}
