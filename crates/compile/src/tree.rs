//! Builds a BSP tree from polygons, and sends points and polygons down it.

use crate::shapes::{Piece, Shapes};
use crate::splitter::{self, Effort, Fragment};
use crate::{Error, Progress, Surface, TOLERANCE};
use embrasure_scene::convex::{DPlane, Placement, Polygon, ROUNDING};
use embrasure_scene::{Aabb, Child, Contents, Leaf};
use glam::DVec3;
use std::ops::ControlFlow;

/// The deepest tree that is built; it keeps the recursion within a thread's stack.
pub(crate) const MAX_DEPTH: usize = 1024;
/// Metres of open space between the brushes and the box that ends the world.
const MARGIN: f32 = 2.0;
/// Fewer fragments than this are not worth another thread.
const PARALLEL_FROM: usize = 64;

/// The leaf that is all of space beyond the box around the world.
pub(crate) const BEYOND: u32 = 0;

#[derive(Debug, Clone)]
pub(crate) struct Node {
    pub plane: DPlane,
    /// Front, then back.
    pub children: [Child; 2],
}

/// Its root is node 0, and a node comes before its children.
#[derive(Debug, Clone)]
pub(crate) struct Tree {
    pub nodes: Vec<Node>,
    pub leaves: usize,
}

/// A subtree while it is built; `None` is a leaf.
type Branch = Option<Box<Fork>>;

struct Fork {
    plane: u32,
    children: [Branch; 2],
}

struct Builder<'a> {
    planes: Vec<DPlane>,
    effort: Effort,
    progress: &'a Progress,
}

impl Builder<'_> {
    fn branch(&self, fragments: Vec<Fragment>, depth: usize) -> Result<Branch, Error> {
        if fragments.is_empty() {
            return Ok(None);
        }
        self.progress.check()?;
        Error::check_limit("levels of the tree", depth, MAX_DEPTH)?;
        let plane = splitter::choose(&fragments, &self.planes, self.effort);
        let [front, back] = self.divide(fragments, plane);
        let is_large = front.len().min(back.len()) >= PARALLEL_FROM;
        let (front, back) = (|| self.branch(front, depth + 1), || self.branch(back, depth + 1));
        let (front, back) = if is_large { rayon::join(front, back) } else { (front(), back()) };
        Ok(Some(Box::new(Fork { plane, children: [front?, back?] })))
    }

    /// Fragments in the plane are used up.
    #[inline(never)]
    fn divide(&self, fragments: Vec<Fragment>, plane_number: u32) -> [Vec<Fragment>; 2] {
        let plane = &self.planes[plane_number as usize];
        let mut sides = [(); 2].map(|()| Vec::with_capacity(fragments.len() / 2));
        for fragment in fragments.into_iter().filter(|fragment| fragment.plane != plane_number) {
            match fragment.polygon.placement(plane, TOLERANCE) {
                Placement::On => {}
                Placement::Front => sides[0].push(fragment),
                Placement::Back => sides[1].push(fragment),
                Placement::Across => {
                    for (side, part) in
                        sides.iter_mut().zip(fragment.polygon.split(plane, TOLERANCE))
                    {
                        side.push(Fragment::new(part, fragment.plane, fragment.is_hint));
                    }
                }
            }
        }
        sides
    }
}

impl Tree {
    /// Every leaf is wholly on one side of every piece. The first six nodes are a box around the
    /// world, so that all leaves but [`BEYOND`] are bounded.
    pub fn build(
        shapes: &Shapes,
        pieces: &[Piece],
        effort: Effort,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let mut order: Vec<(u32, &Piece)> =
            pieces.iter().map(|piece| (shapes.side(piece).plane_id / 2, piece)).collect();
        order.sort_by_key(|(id, _)| *id);
        let (mut planes, mut fragments) = (Vec::new(), Vec::with_capacity(pieces.len()));
        for group in order.chunk_by(|a, b| a.0 == b.0) {
            fragments.extend(group.iter().map(|(_, piece)| {
                Fragment::new(
                    piece.polygon.clone(),
                    planes.len() as u32,
                    shapes.side(piece).side.surface == Surface::Hint,
                )
            }));
            planes.push(shapes.side(group[0].1).side.plane);
        }
        let builder = Builder { planes, effort, progress };
        let root = builder.branch(fragments, 0)?;

        let world = shapes
            .all
            .iter()
            .map(|shape| shape.bounds)
            .reduce(Aabb::union)
            .unwrap_or(Aabb::around([glam::Vec3::ZERO]))
            .grown(MARGIN);
        let mut tree = Self::boxed(Aabb { min: world.min.floor(), max: world.max.ceil() });
        tree.nodes[5].children[1] = tree.append(root, &builder.planes);
        Ok(tree)
    }

    /// Just the six nodes of the box. What is inside becomes the back child of the last.
    pub fn boxed(bounds: Aabb) -> Self {
        let wall =
            |(plane, next)| Node { plane, children: [Child::Leaf(BEYOND), Child::Node(next)] };
        Self { nodes: DPlane::around(bounds).zip(1..).map(wall).collect(), leaves: 1 }
    }

    pub fn add_leaf(&mut self) -> Child {
        self.leaves += 1;
        Child::Leaf(self.leaves as u32 - 1)
    }

    /// Its children are still to be set.
    pub fn add_node(&mut self, plane: DPlane) -> Child {
        self.nodes.push(Node { plane, children: [Child::Leaf(BEYOND); 2] });
        Child::Node(self.nodes.len() as u32 - 1)
    }

    fn append(&mut self, branch: Branch, planes: &[DPlane]) -> Child {
        let Some(fork) = branch else { return self.add_leaf() };
        let (place, node, [front, back]) =
            (self.nodes.len(), self.add_node(planes[fork.plane as usize]), fork.children);
        self.nodes[place].children = [self.append(front, planes), self.append(back, planes)];
        node
    }

    /// The tree as a level keeps it, given an entry for each leaf. There, leaf 0 stands for all solid
    /// space and leaf 1 for what is beyond the world.
    pub fn for_level(&self, leaves: &[Leaf]) -> embrasure_scene::Tree {
        let mut kept =
            vec![Leaf { contents: Contents::Solid, cell: None }, leaves[BEYOND as usize]];
        let mut child = |child| match child {
            Child::Leaf(BEYOND) => Child::Leaf(1),
            Child::Leaf(leaf) if leaves[leaf as usize].cell.is_none() => Child::Leaf(0),
            Child::Leaf(leaf) => {
                kept.push(leaves[leaf as usize]);
                Child::Leaf(kept.len() as u32 - 1)
            }
            node => node,
        };
        let node = |node: &Node| embrasure_scene::Node {
            plane: node.plane.rounded(),
            children: node.children.map(&mut child),
        };
        embrasure_scene::Tree { nodes: self.nodes.iter().map(node).collect(), leaves: kept }
    }

    pub fn leaf_at(&self, point: DVec3) -> u32 {
        let mut child = Child::Node(0);
        loop {
            match child {
                Child::Leaf(leaf) => return leaf,
                Child::Node(node) => {
                    let node = &self.nodes[node as usize];
                    child = node.children[usize::from(node.plane.distance(point) < 0.0)];
                }
            }
        }
    }

    /// Cuts a polygon up among the leaves below `child`. Where it lies in a plane, it goes to the
    /// side that `facing` points to.
    pub fn distribute<T>(
        &self,
        mut child: Child,
        mut polygon: Polygon,
        facing: DVec3,
        visit: &mut impl FnMut(u32, Polygon) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        loop {
            let node = match child {
                Child::Leaf(leaf) => return visit(leaf, polygon),
                Child::Node(node) => &self.nodes[node as usize],
            };
            let side = match polygon.placement(&node.plane, ROUNDING) {
                Placement::Front => 0,
                Placement::Back => 1,
                Placement::On => usize::from(node.plane.normal.dot(facing) < 0.0),
                Placement::Across => {
                    let [front, back] = polygon.split(&node.plane, ROUNDING);
                    self.distribute(node.children[0], front, facing, visit)?;
                    polygon = back;
                    1
                }
            };
            child = node.children[side];
        }
    }

    /// Visits the leaves that a face looks into: those just in front of it.
    pub fn leaves_before<T>(
        &self,
        polygon: &Polygon,
        normal: DVec3,
        mut visit: impl FnMut(u32) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let lifted = polygon.moved(normal * TOLERANCE * 3.0);
        self.distribute(Child::Node(0), lifted, normal, &mut |leaf, part| {
            if part.is_sliver(TOLERANCE / 8.0) { ControlFlow::Continue(()) } else { visit(leaf) }
        })
    }
}
