//! A loose tree of moving boxes. An object goes where its middle falls, and each node's box is
//! fitted to what it holds, so an object that stays inside its leaf's box changes nothing.
//! Lopsided branches are built again, as in Galperin and Rivest's scapegoat trees (1993).

use super::{Placement, Share};
use crate::volume::Overlap;
use crate::{Aabb, Volume};
use glam::Vec3;
use smallvec::SmallVec;

/// A leaf splits when it has more objects than this.
const LEAF_SIZE: usize = 48;
/// A leaf's box is fitted again after this many objects have left it.
const DEPARTURES: u8 = 12;
const ROOT: u32 = 0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Splitting {
    /// Into two halves of equal count, across the longest axis.
    Median,
    /// Into the eight cubes of a cube.
    Octants,
}

/// Where an object is.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Link {
    leaf: u32,
    pub place: u32,
    /// Metres that it may surely move within its leaf's box, so that most moves need not read that.
    pub slack: f32,
}

/// By slot.
pub(super) type Links = Vec<Link>;

#[derive(Debug, Clone)]
enum Body {
    Leaf {
        slots: Vec<u32>,
        departures: u8,
    },
    /// A child's number has a bit for each of `axes` along which it is past `split`.
    Branch {
        first_child: u32,
        split: Vec3,
        axes: u8,
    },
}

#[derive(Debug, Clone)]
struct Node {
    count: u32,
    parent: u32,
    body: Body,
}

/// The space of an octree's node.
#[derive(Debug, Clone, Copy)]
struct Cube {
    center: Vec3,
    half_side: f32,
}

impl Cube {
    fn octant(self, number: u32) -> Self {
        let signs = Vec3::from([1, 2, 4].map(|bit| if number & bit == 0 { -0.5 } else { 0.5 }));
        Self { center: self.center + signs * self.half_side, half_side: self.half_side * 0.5 }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Tree {
    splitting: Splitting,
    nodes: Vec<Node>,
    /// Apart from the nodes, as most moves read nothing else.
    boxes: Vec<Aabb>,
    /// The first nodes of unused sets of children.
    free: Vec<u32>,
    cube: Cube,
}

fn child_number(point: Vec3, split: Vec3, axes: u8) -> u32 {
    (point.cmpge(split).bitmask() & u32::from(axes)) >> axes.trailing_zeros()
}

fn fitted(slots: &[u32], placements: &[Placement]) -> Aabb {
    slots.iter().fold(Aabb::EMPTY, |all, &slot| all.union(placements[slot as usize].bounds()))
}

impl Node {
    const EMPTY: Self =
        Self { count: 0, parent: ROOT, body: Body::Leaf { slots: Vec::new(), departures: 0 } };

    fn children(&self) -> std::ops::Range<u32> {
        match self.body {
            Body::Leaf { .. } => 0..0,
            Body::Branch { first_child, axes, .. } => {
                first_child..first_child + (1 << axes.count_ones())
            }
        }
    }
}

impl Tree {
    pub fn new(splitting: Splitting) -> Self {
        let cube = Cube { center: Vec3::ZERO, half_side: 0.0 };
        Self {
            splitting,
            nodes: vec![Node::EMPTY],
            boxes: vec![Aabb::EMPTY],
            free: Vec::new(),
            cube,
        }
    }

    /// The box that an object may move in freely.
    #[inline]
    pub fn region(&self, link: Link) -> Aabb {
        self.boxes[link.leaf as usize]
    }

    /// Widens an object's leaf to hold it, with room to go on.
    pub fn stretch(&mut self, link: Link, bounds: Aabb) {
        let region = self.region(link);
        self.set_bounds(
            link.leaf,
            region.union(bounds.grown(region.half_size().max_element().max(0.0) / 3.0)),
        );
    }

    pub fn leaf_bounds(&self) -> impl Iterator<Item = Aabb> {
        let is_leaf = |node: &Node| node.count > 0 && node.children().is_empty();
        self.nodes.iter().zip(&self.boxes).filter(move |(node, _)| is_leaf(node)).map(|(_, at)| *at)
    }

    /// One that `is_moving` is given room to go on.
    pub fn insert(
        &mut self,
        slot: u32,
        is_moving: bool,
        placements: &[Placement],
        links: &mut Links,
    ) {
        let (center, mut cube, mut at) = (placements[slot as usize].center, self.cube, ROOT);
        let is_outside = (center - cube.center).abs().max_element() > cube.half_side;
        let mut rebuilt =
            (self.splitting == Splitting::Octants && is_outside).then_some((ROOT, cube));
        loop {
            let node = &mut self.nodes[at as usize];
            node.count += 1;
            let count = node.count as usize;
            match &mut node.body {
                Body::Branch { first_child, split, axes } => {
                    let number = child_number(center, *split, *axes);
                    let child = *first_child + number;
                    let is_lopsided = self.splitting == Splitting::Median
                        && count > LEAF_SIZE * 4
                        && self.nodes[child as usize].count as usize * 5 > count * 4;
                    rebuilt = rebuilt.or(is_lopsided.then_some((at, cube)));
                    (at, cube) = (child, cube.octant(number));
                }
                Body::Leaf { slots, .. } => {
                    links[slot as usize] = Link { leaf: at, place: slots.len() as u32, slack: 0.0 };
                    slots.push(slot);
                    // Objects in one spot cannot be parted, so that is tried ever more rarely.
                    let is_full = count > LEAF_SIZE && (count - LEAF_SIZE).is_power_of_two();
                    rebuilt = rebuilt.or(is_full.then_some((at, cube)));
                    break;
                }
            }
        }
        let bounds = placements[slot as usize].bounds();
        match is_moving {
            true => self.stretch(links[slot as usize], bounds),
            false => self.set_bounds(at, self.boxes[at as usize].union(bounds)),
        }
        if let Some((node, cube)) = rebuilt {
            self.rebuild(node, cube, placements, links);
        }
    }

    pub fn remove(&mut self, slot: u32, placements: &[Placement], links: &mut Links) {
        let Link { leaf, place, .. } = links[slot as usize];
        let Body::Leaf { slots, departures } = &mut self.nodes[leaf as usize].body else { return };
        slots.swap_remove(place as usize);
        if let Some(&moved) = slots.get(place as usize) {
            links[moved as usize].place = place;
        }
        *departures = (*departures + 1) % DEPARTURES;
        if *departures == 0 || slots.len() < 4 {
            let bounds = fitted(slots, placements);
            slots.iter().for_each(|&slot| links[slot as usize].slack = 0.0);
            self.set_bounds(leaf, bounds);
        }
        let (mut at, mut sparse) = (leaf, leaf);
        loop {
            let node = &mut self.nodes[at as usize];
            node.count -= 1;
            if node.count as usize <= LEAF_SIZE / 2 {
                sparse = at;
            }
            if std::mem::replace(&mut at, node.parent) == ROOT {
                break;
            }
        }
        if sparse != leaf {
            self.rebuild(sparse, self.cube, placements, links);
        }
    }

    fn children_bounds(&self, node: u32) -> Aabb {
        let children = self.nodes[node as usize].children();
        children.fold(Aabb::EMPTY, |all, child| all.union(self.boxes[child as usize]))
    }

    /// Gives a node a box, and fits those above it.
    fn set_bounds(&mut self, mut node: u32, mut bounds: Aabb) {
        while std::mem::replace(&mut self.boxes[node as usize], bounds) != bounds && node != ROOT {
            node = self.nodes[node as usize].parent;
            bounds = self.children_bounds(node);
        }
    }

    fn rebuild(&mut self, top: u32, mut cube: Cube, placements: &[Placement], links: &mut Links) {
        let mut items = Vec::with_capacity(self.nodes[top as usize].count as usize);
        let mut pending = vec![top];
        while let Some(at) = pending.pop() {
            let node = &mut self.nodes[at as usize];
            pending.extend(node.children());
            node.count = 0;
            match std::mem::replace(&mut node.body, Node::EMPTY.body) {
                Body::Branch { first_child, .. } => self.free.push(first_child),
                Body::Leaf { slots, .. } => {
                    items.extend(slots.iter().map(|&slot| (placements[slot as usize].center, slot)))
                }
            }
        }
        if top == ROOT {
            // Twice the size, so that a growing scene is seldom built again.
            let middles = Aabb::around(items.iter().map(|(center, _)| *center));
            cube = Cube {
                center: middles.center(),
                half_side: middles.half_size().max_element() * 2.0,
            };
            self.cube = cube;
        }
        let old = self.boxes[top as usize];
        self.build(top, cube, &mut items, (placements, links));
        let new = std::mem::replace(&mut self.boxes[top as usize], old);
        self.set_bounds(top, new);
    }

    fn build(
        &mut self,
        at: u32,
        cube: Cube,
        items: &mut [(Vec3, u32)],
        (placements, links): (&[Placement], &mut Links),
    ) {
        self.nodes[at as usize].count = items.len() as u32;
        let spread = Aabb::around(items.iter().map(|(center, _)| *center)).half_size();
        let is_too_fine = self.splitting == Splitting::Octants
            && (spread == Vec3::ZERO || cube.half_side <= self.cube.half_side * 1e-7);
        if items.len() <= LEAF_SIZE || is_too_fine {
            let slots: Vec<u32> = items.iter().map(|(_, slot)| *slot).collect();
            (0..).zip(&slots).for_each(|(place, &slot)| {
                links[slot as usize] = Link { leaf: at, place, slack: 0.0 }
            });
            self.boxes[at as usize] = fitted(&slots, placements);
            self.nodes[at as usize].body = Body::Leaf { slots, departures: 0 };
            return;
        }
        let (split, axes, ends): (_, u8, SmallVec<usize, 8>) = match self.splitting {
            Splitting::Median => {
                let (axis, half) = (spread.max_position(), items.len() / 2);
                items.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]));
                (items[half].0, 1 << axis, [half, items.len()][..].into())
            }
            Splitting::Octants => {
                let octant = |item: &(Vec3, u32)| child_number(item.0, cube.center, 7);
                items.sort_unstable_by_key(octant);
                let end = |number| items.partition_point(|item| octant(item) <= number);
                (cube.center, 7, (0..8).map(end).collect())
            }
        };
        let first_child = self.free.pop().unwrap_or(self.nodes.len() as u32);
        let needed = self.nodes.len().max(first_child as usize + ends.len());
        self.nodes.resize(needed, Node::EMPTY);
        self.boxes.resize(needed, Aabb::EMPTY);
        self.nodes[at as usize].body = Body::Branch { first_child, split, axes };
        let mut start = 0;
        for (number, end) in (0..).zip(ends) {
            self.nodes[(first_child + number) as usize].parent = at;
            let own = &mut items[std::mem::replace(&mut start, end)..end];
            self.build(first_child + number, cube.octant(number), own, (placements, links));
        }
        self.boxes[at as usize] = self.children_bounds(at);
    }

    pub fn walk<'a>(&'a self, volume: &'a Volume, share: Share) -> Walk<'a> {
        let first = Step { node: ROOT, is_inside: false, is_own: share.of == 1 };
        let lot_size = self.nodes[ROOT as usize].count / (share.of as u32 * 64);
        Walk { tree: self, volume, share, lot_size, lots: 0, pending: [first].into() }
    }
}

#[derive(Clone, Copy)]
struct Step {
    node: u32,
    is_inside: bool,
    is_own: bool,
}

/// A search of a tree. Small branches are dealt out in turn to those who share it.
pub(super) struct Walk<'a> {
    tree: &'a Tree,
    volume: &'a Volume<'a>,
    share: Share,
    lot_size: u32,
    lots: usize,
    pending: SmallVec<Step, 192>,
}

impl<'a> Walk<'a> {
    /// The objects of the next leaf that the volume touches, and whether it holds them all.
    #[inline(always)]
    pub fn next_leaf(&mut self) -> Option<(&'a [u32], bool)> {
        loop {
            let mut step = self.pending.pop()?;
            let node = &self.tree.nodes[step.node as usize];
            if node.count == 0 {
                continue;
            }
            if !step.is_own && (node.count <= self.lot_size || node.children().is_empty()) {
                self.lots += 1;
                if self.lots % self.share.of != self.share.number {
                    continue;
                }
                step.is_own = true;
            }
            if !step.is_inside {
                match self.volume.overlap(self.tree.boxes[step.node as usize]) {
                    Overlap::None => continue,
                    overlap => step.is_inside = overlap == Overlap::All,
                }
            }
            if let Body::Leaf { slots, .. } = &node.body {
                return Some((slots, step.is_inside));
            }
            for node in node.children() {
                self.pending.push(Step { node, ..step });
            }
        }
    }
}
