//! The BSP tree: which leaf a point is in, and which leaves a box touches.

use crate::{Aabb, Invalid, Plane, blocks::SLACK, require};
use glam::Vec3;

/// What fills a piece of space.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Contents {
    /// Air.
    Empty,
    /// Water.
    Water,
    /// Slime.
    Slime,
    /// Lava.
    Lava,
    /// The inside of a sky brush.
    Sky,
    /// A wall, or the outside of a sealed level.
    Solid,
}

/// One side of a [`Node`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Child {
    /// A place in [`Tree::nodes`].
    Node(u32),
    /// A place in [`Tree::leaves`].
    Leaf(u32),
}

/// A split of space.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Node {
    /// Where it splits.
    pub plane: Plane,
    /// Front, then back.
    pub children: [Child; 2],
}

/// A convex piece of space.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Leaf {
    /// What fills it.
    pub contents: Contents,
    /// The cell it is part of; none inside walls and outside the level.
    pub cell: Option<u32>,
}

/// A BSP tree. Its root is node 0, or leaf 0 if there are no nodes.
#[derive(Debug, Clone, PartialEq)]
pub struct Tree {
    /// The splits.
    pub nodes: Vec<Node>,
    /// The pieces; several nodes may share one.
    pub leaves: Vec<Leaf>,
}

impl Default for Tree {
    /// All of space, empty and in no cell.
    fn default() -> Self {
        Self { nodes: Vec::new(), leaves: vec![Leaf { contents: Contents::Empty, cell: None }] }
    }
}

impl Tree {
    /// Where every walk starts.
    pub fn root(&self) -> Child {
        if self.nodes.is_empty() { Child::Leaf(0) } else { Child::Node(0) }
    }

    /// Makes all space outside the box solid.
    pub fn enclose(&mut self, bounds: Aabb) {
        let shifted = |child| {
            if let Child::Node(node) = child {
                Child::Node(u32::saturating_add(node, 6))
            } else {
                child
            }
        };
        let (root, outside) = (shifted(self.root()), Child::Leaf(self.leaves.len() as u32));
        self.leaves.push(Leaf { contents: Contents::Solid, cell: None });
        self.nodes.iter_mut().for_each(|node| node.children = node.children.map(shifted));
        let insides = (1..6).map(Child::Node).chain([root]);
        let walls = crate::convex::DPlane::around(bounds)
            .zip(insides)
            .map(|(plane, inside)| Node { plane: plane.rounded(), children: [outside, inside] });
        self.nodes.splice(..0, walls);
    }

    /// Whether a far corner of the world is solid, as the outside of a sealed level is.
    pub fn is_closed(&self) -> bool {
        let far = Vec3::new(0.97, 0.98, 0.99) * crate::convex::WORLD_LIMIT as f32;
        self.check(usize::MAX).is_ok() && self.leaf_at(far).contents == Contents::Solid
    }

    /// Checks what walks rely on: every index is in range and no node is reached twice.
    pub fn check(&self, cells: usize) -> Result<(), Invalid> {
        let mut reached = vec![false; self.nodes.len()];
        let mut pending = vec![self.root()];
        while let Some(child) = pending.pop() {
            match child {
                Child::Leaf(index) => {
                    require!((index as usize) < self.leaves.len(), "the tree has no leaf {index}");
                }
                Child::Node(index) => {
                    let seen =
                        reached.get_mut(index as usize).map(|seen| std::mem::replace(seen, true));
                    require!(
                        seen == Some(false),
                        "tree node {index} is missing or is reached twice"
                    );
                    let node = &self.nodes[index as usize];
                    require!(node.plane.is_valid(), "the plane of tree node {index} is not valid");
                    pending.extend(node.children);
                }
            }
        }
        let in_range =
            self.leaves.iter().filter_map(|leaf| leaf.cell).all(|cell| (cell as usize) < cells);
        require!(in_range, "a leaf is in a cell that does not exist");
        Ok(())
    }

    /// The leaf that holds the point. The tree must have passed [`check`](Self::check).
    pub fn leaf_at(&self, point: Vec3) -> &Leaf {
        let mut child = self.root();
        loop {
            match child {
                Child::Leaf(index) => return &self.leaves[index as usize],
                Child::Node(index) => {
                    let node = &self.nodes[index as usize];
                    child = node.children[usize::from(node.plane.distance(point) < 0.0)];
                }
            }
        }
    }

    /// Whether the line between two points passes through no wall of the tree.
    pub(crate) fn is_open_between(&self, from: Vec3, to: Vec3) -> bool {
        let mut pending = smallvec::SmallVec::<_, 32>::from([(self.root(), from, to)]);
        while let Some((child, from, to)) = pending.pop() {
            match child {
                Child::Leaf(leaf) if self.leaves[leaf as usize].contents >= Contents::Sky => {
                    return false;
                }
                Child::Leaf(_) => {}
                Child::Node(node) => {
                    let Node { plane, children } = self.nodes[node as usize];
                    let (start, end) = (plane.distance(from), plane.distance(to));
                    let [first, last] =
                        [start, end].map(|height| children[usize::from(height < 0.0)]);
                    if (start < 0.0) == (end < 0.0) {
                        pending.push((first, from, to));
                    } else {
                        let crossing = from.lerp(to, start / (start - end));
                        pending.extend([(last, crossing, to), (first, from, crossing)]);
                    }
                }
            }
        }
        true
    }

    /// Whether every leaf that the box may touch passes the test. It stops at the first that fails.
    pub(crate) fn leaves_all(&self, bounds: Aabb, mut test: impl FnMut(&Leaf) -> bool) -> bool {
        let (center, half_size) = (bounds.center(), bounds.half_size());
        let mut pending = smallvec::SmallVec::<Child, 128>::new();
        pending.push(self.root());
        while let Some(child) = pending.pop() {
            match child {
                Child::Leaf(index) if test(&self.leaves[index as usize]) => {}
                Child::Leaf(_) => return false,
                Child::Node(index) => {
                    let Node { plane, children: [front, back] } = self.nodes[index as usize];
                    let (distance, reach) =
                        (plane.distance(center), plane.normal.abs().dot(half_size) + SLACK);
                    if distance >= -reach {
                        pending.push(front);
                    }
                    if distance <= reach {
                        pending.push(back);
                    }
                }
            }
        }
        true
    }
}
