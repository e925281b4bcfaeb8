//! A tree of boxes with four children to a node, laid out for packets of rays.

use embrasure_scene::Aabb;
use glam::Vec3;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::builder::build_bvh2;
use smallvec::SmallVec;

/// Set in a child that is one of the things, not a node.
pub(super) const LEAF: u32 = 1 << 31;

#[derive(Debug, Clone, Default)]
pub(super) struct Node {
    /// The least corner, then the greatest.
    pub boxes: [[[f32; 3]; 2]; 4],
    pub children: [u32; 4],
    pub count: u32,
    /// For each octant of directions, two bits for each child, from the furthest to the nearest.
    pub orders: [u8; 8],
}

pub(super) struct Hierarchy {
    /// The root first; empty if there are no things.
    pub nodes: Vec<Node>,
    /// The most nodes on a way down from the root.
    pub depth: usize,
}

/// Up to four nodes that together hold what is under one, found by opening the largest first.
fn opened(binary: &Bvh2, top: u32) -> SmallVec<[u32; 4]> {
    let node = |number: u32| &binary.nodes[number as usize];
    let mut found = SmallVec::from_slice(&[top]);
    while found.len() < 4 {
        let area = |place: &usize| node(found[*place]).aabb().half_area();
        let inner = (0..found.len()).filter(|&place| !node(found[place]).is_leaf());
        let Some(largest) = inner.max_by(|a, b| area(a).total_cmp(&area(b))) else { break };
        found[largest] = node(found[largest]).first_index;
        found.push(found[largest] + 1);
    }
    found
}

impl Hierarchy {
    pub fn new(boxes: &[Aabb]) -> Self {
        if boxes.is_empty() {
            return Self { nodes: Vec::new(), depth: 0 };
        }
        let convert = |bounds: &Aabb| {
            obvhs::aabb::Aabb::new(bounds.min.to_array().into(), bounds.max.to_array().into())
        };
        let boxes: Vec<_> = boxes.iter().map(convert).collect();
        let effort = obvhs::BvhBuildParams {
            max_prims_per_leaf: 1,
            ..obvhs::BvhBuildParams::medium_build()
        };
        let binary = build_bvh2(&boxes, effort, &mut Default::default());

        let (mut nodes, mut depth, mut pending) = (vec![Node::default()], 0, vec![(0, 0, 1)]);
        while let Some((place, top, level)) = pending.pop() {
            let mut node = Node::default();
            for (slot, number) in opened(&binary, top).into_iter().enumerate() {
                let child = &binary.nodes[number as usize];
                node.boxes[slot] = [child.aabb().min.to_array(), child.aabb().max.to_array()];
                node.children[slot] = if child.is_leaf() {
                    LEAF | binary.primitive_indices[child.first_index as usize]
                } else {
                    pending.push((nodes.len(), number, level + 1));
                    nodes.push(Node::default());
                    nodes.len() as u32 - 1
                };
                node.count += 1;
            }
            node.orders = std::array::from_fn(|octant| {
                let direction =
                    Vec3::from([1, 2, 4].map(|bit| if octant & bit == 0 { 1.0 } else { -1.0 }));
                let along = |slot: &u8| -> f32 {
                    node.boxes[usize::from(*slot)].iter().map(|&c| direction.dot(c.into())).sum()
                };
                let mut slots = [0, 1, 2, 3];
                slots[..node.count as usize].sort_by(|a, b| along(b).total_cmp(&along(a)));
                slots.iter().rev().fold(0, |order, slot| order << 2 | slot)
            });
            nodes[place] = node;
            depth = depth.max(level);
        }
        Self { nodes, depth }
    }
}
