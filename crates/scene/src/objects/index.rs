//! Finds the objects in a volume: a tree for those that keep to their neighbourhood, and a flat
//! list for those that jump about, which no tree could follow as fast as the list is searched.

use super::Placement;
use super::tree::{Links, Splitting, Tree};
use crate::bits::ones;
use crate::blocks::{BoxBlock, Boxes, LANES};
use crate::{Aabb, Volume};
use fearless_simd::Simd;
use glam::Vec3;

/// How a scene finds its objects. Each finds exactly the same ones.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Index {
    /// An adaptive binary tree: it halves the objects at each step, and stays balanced as they move.
    #[default]
    Abt,
    /// A tree that cuts cubes into eight.
    Octree,
    /// No tree: every box is tested, sixteen at a time.
    Flat,
}

/// One of several equal parts of a search.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Share {
    pub number: usize,
    pub of: usize,
}

impl Share {
    pub const ALL: Self = Self { number: 0, of: 1 };
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Home {
    #[default]
    Nowhere,
    Tree,
    /// In the tree, whose leaf has been widened for it once.
    TreeAstray,
    /// In the tree, and its last move was a jump.
    TreeAfterJump,
    List,
}

#[derive(Debug, Clone)]
pub(crate) struct SpatialIndex {
    pub kind: Index,
    tree: Option<Tree>,
    list: Vec<u32>,
    list_boxes: Boxes,
    homes: Vec<Home>,
    links: Links,
    /// Squared metres from which a move counts as a jump.
    jump: f32,
}

impl Default for SpatialIndex {
    fn default() -> Self {
        Self::new(Index::default())
    }
}

/// Copies the boxes of up to sixteen objects into the first lanes.
#[inline(always)]
pub(crate) fn fill_block(block: &mut BoxBlock, slots: &[u32], placements: &[Placement]) {
    for (lane, &slot) in (0..LANES).zip(slots) {
        let Placement { center, half_size, .. } = placements[slot as usize];
        block.put(lane, center, half_size);
    }
}

/// Tests boxes that lie apart in memory, sixteen at a time.
#[inline(always)]
pub(crate) fn test_each<S: Simd>(
    simd: S,
    volume: &Volume,
    (slots, placements): (&[u32], &[Placement]),
    found: &mut impl FnMut(u32),
) {
    let mut block = BoxBlock::default();
    for slots in slots.chunks(LANES) {
        fill_block(&mut block, slots, placements);
        for lane in ones(volume.lanes(simd, &block) & ((1 << slots.len()) - 1)) {
            found(slots[lane]);
        }
    }
}

impl SpatialIndex {
    fn new(kind: Index) -> Self {
        let splitting = match kind {
            Index::Abt => Some(Splitting::Median),
            Index::Octree => Some(Splitting::Octants),
            Index::Flat => None,
        };
        Self {
            kind,
            tree: splitting.map(Tree::new),
            list: Vec::new(),
            list_boxes: Boxes::default(),

            homes: Vec::new(),
            links: Vec::new(),
            jump: 0.0,
        }
    }

    /// The same objects in another kind of index.
    pub fn converted(&self, kind: Index, placements: &[Placement]) -> Self {
        let mut other = Self::new(kind);
        for (slot, _) in (0..).zip(&self.homes).filter(|(_, home)| **home != Home::Nowhere) {
            other.rehome(slot, placements[slot as usize].center, placements);
        }
        other
    }

    /// The boxes of the tree's leaves.
    pub fn regions(&self) -> impl Iterator<Item = Aabb> {
        self.tree.iter().flat_map(Tree::leaf_bounds)
    }

    /// Adds an object, or follows one whose middle was at `from`, and no side of whose box has
    /// moved more than `shift` metres.
    #[inline(always)]
    pub fn place(&mut self, slot: u32, (from, shift): (Vec3, f32), placements: &[Placement]) {
        match self.links.get_mut(slot as usize) {
            Some(link) if shift < link.slack => link.slack -= shift,
            _ => self.rehome(slot, from, placements),
        }
    }

    fn rehome(&mut self, slot: u32, from: Vec3, placements: &[Placement]) {
        if self.homes.len() < placements.len() {
            self.homes.resize(placements.len(), Home::Nowhere);
            self.links.resize(placements.len(), Default::default());
        }
        let (placement, link) = (&placements[slot as usize], self.links[slot as usize]);
        let (home, step) = (self.homes[slot as usize], placement.center.distance_squared(from));
        let next = match (&mut self.tree, home) {
            (None, _) => Home::List,
            (_, Home::Nowhere) => Home::Tree,
            (_, Home::List) if step > self.jump => Home::List,
            (_, Home::List) => Home::Tree,
            (Some(tree), _) => {
                let region = tree.region(link);
                let bounds = placement.bounds();
                let slack = (bounds.min - region.min).min(region.max - bounds.max).min_element();
                // Less what rounding may add up to.
                self.links[slot as usize].slack = slack * 0.9;
                if slack >= 0.0 {
                    self.homes[slot as usize] =
                        if home == Home::TreeAfterJump { Home::Tree } else { home };
                    return;
                }
                match (step * 8.0 > region.half_size().length_squared(), home) {
                    (false, Home::Tree) => {
                        self.homes[slot as usize] = Home::TreeAstray;
                        return tree.stretch(link, bounds);
                    }
                    (false, _) => Home::Tree,
                    (true, Home::Tree | Home::TreeAstray) => Home::TreeAfterJump,
                    (true, _) => {
                        self.jump = region.half_size().length_squared() / 16.0;
                        Home::List
                    }
                }
            }
        };
        if (home, next) != (Home::List, Home::List) {
            self.remove(slot, placements);
            self.homes[slot as usize] = next;
            if let Some(tree) = self.tree.as_mut().filter(|_| next != Home::List) {
                return tree.insert(slot, home != Home::Nowhere, placements, &mut self.links);
            }
            self.links[slot as usize].place = self.list.len() as u32;
            self.list.push(slot);
        }
        let place = self.links[slot as usize].place as usize;
        self.list_boxes.put(place, placement.center, placement.half_size);
    }

    pub fn remove(&mut self, slot: u32, placements: &[Placement]) {
        self.links.get_mut(slot as usize).into_iter().for_each(|link| link.slack = 0.0);
        match (self.homes.get_mut(slot as usize).map(std::mem::take), &mut self.tree) {
            (Some(Home::List), _) => {
                let place = self.links[slot as usize].place;
                self.list.swap_remove(place as usize);
                if let Some(&moved) = self.list.get(place as usize) {
                    let Placement { center, half_size, .. } = placements[moved as usize];
                    self.list_boxes.put(place as usize, center, half_size);
                    self.links[moved as usize].place = place;
                }
                self.list_boxes.pop();
            }
            (Some(Home::Tree | Home::TreeAstray | Home::TreeAfterJump), Some(tree)) => {
                tree.remove(slot, placements, &mut self.links)
            }
            _ => {}
        }
    }

    /// Calls `found` once for each object in the volume, in no set order.
    #[inline(always)]
    pub fn search<S: Simd>(
        &self,
        simd: S,
        volume: &Volume,
        placements: &[Placement],
        mut found: impl FnMut(u32),
    ) {
        self.search_roughly(
            simd,
            (volume, Share::ALL),
            #[inline(always)]
            |slots, is_inside| match is_inside {
                true => slots.iter().for_each(|&slot| found(slot)),
                false => test_each(simd, volume, (slots, placements), &mut found),
            },
        );
    }

    /// Gives `found` each object that may be in the volume, and says whether those surely are.
    #[inline(always)]
    pub fn search_roughly<S: Simd>(
        &self,
        simd: S,
        (volume, share): (&Volume, Share),
        mut found: impl FnMut(&[u32], bool),
    ) {
        let blocks = &self.list_boxes.blocks;
        let [first, end] = [share.number, share.number + 1].map(|n| blocks.len() * n / share.of);
        for (block, boxes) in (first..).zip(&blocks[first..end]) {
            for lane in ones(volume.lanes(simd, boxes) & self.list_boxes.used(block)) {
                found(&self.list[block * LANES + lane..][..1], true);
            }
        }
        let Some(tree) = &self.tree else { return };
        let mut walk = tree.walk(volume, share);
        while let Some((slots, is_inside)) = walk.next_leaf() {
            found(slots, is_inside);
        }
    }
}
