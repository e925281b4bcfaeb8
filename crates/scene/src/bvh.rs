//! A tree of boxes that never change.

use crate::Aabb;

const LEAF_SIZE: usize = 4;

#[derive(Debug, Clone)]
struct Node {
    bounds: Aabb,
    /// The node that follows this one's subtree.
    skip: u32,
    /// Its first item. Its last is the one before the first of `skip`.
    first: u32,
}

/// Finds which of many boxes are near something.
#[derive(Debug, Clone, Default)]
pub struct Bvh {
    /// Depth first, so a walk needs no stack.
    nodes: Vec<Node>,
    items: Vec<(Aabb, u32)>,
}

impl Bvh {
    /// Items are numbered in the order given. Invalid boxes are never found.
    pub fn new(boxes: impl IntoIterator<Item = Aabb>) -> Self {
        let mut items: Vec<_> =
            boxes.into_iter().zip(0..).filter(|(bounds, _)| bounds.is_valid()).collect();
        let mut nodes = Vec::with_capacity(items.len());
        build(&mut nodes, &mut items, 0);
        Self { nodes, items }
    }

    /// The box around all items.
    pub fn bounds(&self) -> Aabb {
        self.nodes.first().map_or(Aabb::EMPTY, |root| root.bounds)
    }

    /// The items whose boxes pass the test, which must also pass for any box that holds them.
    pub fn matching(&self, mut test: impl FnMut(Aabb) -> bool) -> impl Iterator<Item = u32> {
        let (mut next, mut items) = (0, [].iter());
        std::iter::from_fn(move || {
            loop {
                if let Some(&(_, item)) = items.find(|&&(bounds, _)| test(bounds)) {
                    return Some(item);
                }
                let node = self.nodes.get(next)?;
                next = if test(node.bounds) {
                    if node.skip as usize == next + 1 {
                        let end = self
                            .nodes
                            .get(next + 1)
                            .map_or(self.items.len(), |after| after.first as usize);
                        items = self.items[node.first as usize..end].iter();
                    }
                    next + 1
                } else {
                    node.skip as usize
                };
            }
        })
    }

    /// The items whose boxes touch this one.
    pub fn touching(&self, bounds: Aabb) -> impl Iterator<Item = u32> {
        self.matching(move |other| other.touches(bounds))
    }
}

fn build(nodes: &mut Vec<Node>, items: &mut [(Aabb, u32)], first: usize) -> Aabb {
    let place = nodes.len();
    nodes.push(Node { bounds: Aabb::EMPTY, skip: 0, first: first as u32 });
    let bounds = if items.len() <= LEAF_SIZE {
        items.iter().fold(Aabb::EMPTY, |all, (bounds, _)| all.union(*bounds))
    } else {
        let axis = Aabb::around(items.iter().map(|(bounds, _)| bounds.center()))
            .half_size()
            .max_position();
        let (half, middle) = (items.len() / 2, |bounds: &Aabb| bounds.min[axis] + bounds.max[axis]);
        items.select_nth_unstable_by(half, |(a, _), (b, _)| middle(a).total_cmp(&middle(b)));
        let (low, high) = items.split_at_mut(half);
        build(nodes, low, first).union(build(nodes, high, first + half))
    };
    (nodes[place].bounds, nodes[place].skip) = (bounds, nodes.len() as u32);
    bounds
}
