//! A tree of boxes with four children to a node, laid out for packets of rays.
//!
//! It is split as in Wald's *On Fast Construction of SAH-based Bounding Volume Hierarchies* (2007).

use embrasure_scene::Aabb;
use glam::{Vec3, Vec3Swizzles};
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

/// A box and its number.
type Thing = (Aabb, u32);

fn around(things: &[Thing]) -> Aabb {
    things.iter().fold(Aabb::EMPTY, |all, thing| all.union(thing.0))
}

/// In proportion to the chance that a ray meets the box.
fn surface(bounds: Aabb) -> f32 {
    let half = bounds.half_size().max(Vec3::ZERO);
    half.dot(half.yzx())
}

/// Parts two or more things where rays will meet the fewest.
fn split(things: &mut [Thing]) -> (&mut [Thing], &mut [Thing]) {
    const BINS: usize = 16;
    let centers = Aabb::around(things.iter().map(|thing| thing.0.center()));
    let scale = BINS as f32 * 0.499 / centers.half_size().max(Vec3::splat(1e-6));
    let bin_of = |thing: &Thing| ((thing.0.center() - centers.min) * scale).as_usizevec3();
    let join = |a: (Aabb, usize), b: &(Aabb, usize)| (a.0.union(b.0), a.1 + b.1);
    let mut bins = [[(Aabb::EMPTY, 0); BINS]; 3];
    for thing in &*things {
        for (bins, bin) in bins.iter_mut().zip(bin_of(thing).to_array()) {
            bins[bin] = join(bins[bin], &(thing.0, 1));
        }
    }
    let cut = |(axis, last): (usize, usize)| {
        let (below, above) = bins[axis].split_at(last + 1);
        let sides = [below, above].map(|bins| bins.iter().fold((Aabb::EMPTY, 0), join));
        let cost: f32 = sides.iter().map(|&(bounds, count)| surface(bounds) * count as f32).sum();
        (sides[1].1 > 0).then_some((cost, axis, sides[0].1))
    };
    let ends = (0..3).flat_map(|axis| (0..BINS).map(move |bin| (axis, bin)));
    let cuts = ends.filter(|&(axis, bin)| bins[axis][bin].1 > 0).filter_map(cut);
    let (_, axis, count) =
        cuts.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, 0, things.len() / 2));
    things.select_nth_unstable_by(count, |a, b| a.0.center()[axis].total_cmp(&b.0.center()[axis]));
    things.split_at_mut(count)
}

/// Up to four groups with their boxes, made by splitting the largest each time.
fn groups(things: &mut [Thing]) -> SmallVec<(Aabb, &mut [Thing]), 4> {
    let mut found: SmallVec<_, 4> = [(around(things), things)].into();
    while found.len() < 4 {
        let size = |place: &usize| surface(found[*place].0);
        let open = (0..found.len()).filter(|&place| found[place].1.len() > 1);
        let Some(largest) = open.max_by(|a, b| size(a).total_cmp(&size(b))) else { break };
        let (low, high) = split(found.swap_remove(largest).1);
        found.extend([(around(low), low), (around(high), high)]);
    }
    found
}

impl Hierarchy {
    pub fn new(boxes: &[Aabb]) -> Self {
        if boxes.is_empty() {
            return Self { nodes: Vec::new(), depth: 0 };
        }
        let mut things: Vec<Thing> = boxes.iter().copied().zip(0..).collect();
        let (mut nodes, mut depth) = (vec![Node::default()], 0);
        let mut pending = vec![(0, &mut things[..], 1)];
        while let Some((place, things, level)) = pending.pop() {
            let mut node = Node::default();
            for (slot, (bounds, group)) in groups(things).into_iter().enumerate() {
                node.boxes[slot] = [bounds.min.to_array(), bounds.max.to_array()];
                node.children[slot] = if let [(_, only)] = group {
                    LEAF | *only
                } else {
                    pending.push((nodes.len(), group, level + 1));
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
