//! Finds the openings between the leaves of a tree.

use crate::TOLERANCE;
use crate::tree::Tree;
use embrasure_scene::Child;
use embrasure_scene::convex::Polygon;
use rayon::prelude::*;
use std::ops::ControlFlow::Continue;

/// Where two leaves meet.
#[derive(Debug, Clone)]
pub(crate) struct Opening {
    /// The leaf behind the polygon, then the one in front.
    pub leaves: [u32; 2],
    pub polygon: Polygon,
}

impl Opening {
    pub fn across_from(&self, leaf: u32) -> u32 {
        self.leaves[usize::from(self.leaves[0] == leaf)]
    }
}

/// Each node's plane, cut down to the node's own space, is cut up among the leaves on both sides.
/// Only leaves that are `wanted` get openings.
pub(crate) fn openings(tree: &Tree, wanted: impl Fn(u32) -> bool + Sync) -> Vec<Opening> {
    let mut parents = vec![None; tree.nodes.len()];
    for (number, node) in tree.nodes.iter().enumerate() {
        for (child, bound) in node.children.into_iter().zip([node.plane.flipped(), node.plane]) {
            if let Child::Node(child) = child {
                parents[child as usize] = Some((number, bound));
            }
        }
    }
    let of_node = |(node, parent): (&crate::tree::Node, &Option<(usize, _)>)| {
        let bounds =
            std::iter::successors(*parent, |(above, _)| parents[*above]).map(|(_, bound)| bound);
        let ([front, back], normal, mut found) = (node.children, node.plane.normal, Vec::new());
        if let Some(whole) = Polygon::within(&node.plane, bounds) {
            _ = tree.distribute::<()>(front, whole, normal, &mut |ahead, part| {
                if !wanted(ahead) {
                    return Continue(());
                }
                tree.distribute(back, part, -normal, &mut |behind, polygon| {
                    if wanted(behind) && behind != ahead && !polygon.is_sliver(TOLERANCE / 8.0) {
                        found.push(Opening { leaves: [behind, ahead], polygon });
                    }
                    Continue(())
                })
            });
        }
        found
    };
    tree.nodes.par_iter().zip(&parents).flat_map_iter(of_node).collect()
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
