//! The world's faces as culling reads them: sixteen to a block, with neighbours together.

use crate::blocks::{BoxBlock, LANES, PlaneBlock};
use crate::sort::BatchKey;
use crate::zones::Zones;
use crate::{Aabb, Bvh, Casting, LevelData, Pass};
use fearless_simd::Simd;
use std::collections::HashSet;
use std::ops::Range;

/// Some of the faces of one block.
#[derive(Debug, Clone, Copy)]
pub(crate) struct FaceMask {
    pub block: u32,
    pub lanes: u16,
}

/// What sorting needs of a face or a piece of a large one, kept small to spare the cache.
#[derive(Debug, Clone, Default)]
pub(crate) struct FaceSummary {
    pub face: u32,
    pub key: BatchKey,
    pub indices: Range<u32>,
}

/// Each has a bit for each face of a block.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Traits {
    /// Sight is not followed through them.
    pub walls: u16,
    pub take_light: u16,
    /// They are transparent or reflect.
    pub stand_alone: u16,
    pub cast: u16,
    /// Stencil volumes would get their shadows, or those on them, wrong.
    pub need_maps: u16,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct FaceBlock {
    pub planes: PlaneBlock,
    pub boxes: BoxBlock,
    pub traits: Traits,
    pub summaries: [FaceSummary; LANES],
}

impl FaceBlock {
    /// One bit for each face that none of the regions hides.
    #[inline(always)]
    pub fn not_hidden<S: Simd>(&self, simd: S, regions: &[Aabb]) -> u64 {
        let mut kept = 0xffff;
        for region in regions {
            kept &= !self.boxes.within(simd, region) | u64::from(self.traits.walls);
        }
        kept
    }
}

/// Many lists of faces.
#[derive(Debug, Clone)]
pub(crate) struct FaceLists {
    masks: Vec<FaceMask>,
    starts: Vec<u32>,
}

impl FaceLists {
    /// Each list holds places in the blocks, counted through all of them.
    fn new(lists: impl IntoIterator<Item = Vec<u32>>) -> Self {
        let (mut masks, mut starts) = (Vec::new(), vec![0]);
        for mut slots in lists {
            slots.sort_unstable();
            let mask = |run: &[u32]| FaceMask {
                block: run[0] / LANES as u32,
                lanes: run.iter().fold(0, |lanes, slot| lanes | 1 << (slot % LANES as u32)),
            };
            masks.extend(slots.chunk_by(|a, b| a / LANES as u32 == b / LANES as u32).map(mask));
            starts.push(masks.len() as u32);
        }
        Self { masks, starts }
    }

    pub fn get(&self, list: u32) -> &[FaceMask] {
        &self.masks[self.starts[list as usize] as usize..self.starts[list as usize + 1] as usize]
    }
}

#[derive(Debug, Clone)]
pub(crate) struct WorldFaces {
    pub count: u32,
    pub blocks: Vec<FaceBlock>,
    /// Of the blocks.
    pub index: Bvh,
    pub of_cell: FaceLists,
    /// After the last zone comes a list of the faces that are in no cell.
    pub of_zone: FaceLists,
}

/// Whether what is just behind a face cannot be reached from just in front of it.
fn is_wall(level: &LevelData, linked: &HashSet<[u32; 2]>, face: u32) -> bool {
    level.model.triangles_of(&level.model.faces()[face as usize]).next().is_some_and(|[a, b, c]| {
        let (middle, step) = ((a + b + c) / 3.0, (b - a).cross(c - a).normalize_or_zero() / 128.0);
        match [middle + step, middle - step].map(|point| level.tree.leaf_at(point).cell) {
            [Some(front), Some(back)] => {
                front != back
                    && !linked.contains(&[front, back])
                    && !linked.contains(&[back, front])
            }
            _ => !level.cells.is_empty(),
        }
    })
}

impl WorldFaces {
    pub fn new(level: &LevelData, zones: &Zones) -> Self {
        let (faces, no_zone) = (level.model.faces(), zones.count() as u32);
        let mut first_zones = vec![no_zone; faces.len()];
        for (cell, &zone) in level.cells.iter().zip(&zones.of_cell) {
            cell.faces.iter().for_each(|&face| {
                first_zones[face as usize] = first_zones[face as usize].min(zone)
            });
        }
        // Each face, or each piece of a large one, with its indices and its box.
        let drawn = (0..).zip(faces).filter(|(_, face)| face.part == 0 && !face.indices.is_empty());
        let pieces = drawn.flat_map(|(number, face)| {
            let whole = face.pieces.is_empty().then(|| (face.indices.clone(), face.bounds));
            face.pieces
                .iter()
                .cloned()
                .chain(whole)
                .map(move |(indices, bounds)| (number, indices, bounds))
        });
        let (mut loose, mut order): (Vec<(u32, _, Aabb)>, Vec<_>) =
            pieces.partition(|(face, ..)| first_zones[*face as usize] == no_zone);
        order.sort_by_key(|&(face, ..)| {
            (first_zones[face as usize], faces[face as usize].plane.and_then(crate::Plane::axis))
        });
        // Faces that no cell orders become the leaves of an adaptive tree.
        let mut places: Vec<_> =
            loose.iter().map(|(.., bounds)| bounds.center()).zip(0..).collect();
        crate::model::split_by_place(&mut places, LANES, &mut |leaf| {
            order.extend(leaf.iter().map(|&(_, piece)| std::mem::take(&mut loose[piece as usize])))
        });

        let mut slots = vec![smallvec::SmallVec::<u32, 2>::new(); faces.len()];
        let mut blocks = vec![FaceBlock::default(); order.len().div_ceil(LANES)];
        let linked = level.portals.iter().map(|portal| portal.cells).collect();
        for (slot, (number, indices, bounds)) in order.iter().cloned().enumerate() {
            let (face, block, lane) =
                (&faces[number as usize], &mut blocks[slot / LANES], slot % LANES);
            let batch = &level.model.batches()[face.batch as usize];
            block.summaries[lane] =
                FaceSummary { face: number, key: BatchKey::new(batch, face.batch), indices };
            block.boxes.set(lane, bounds);
            face.plane.into_iter().for_each(|plane| block.planes.set(lane, plane));
            let (traits, is_glass, bit) =
                (&mut block.traits, batch.pass == Pass::Transparent, |is: bool| {
                    u16::from(is) << lane
                });
            traits.walls |= bit(is_wall(level, &linked, number));
            traits.take_light |= bit(batch.takes_light);
            traits.stand_alone |= bit(is_glass || batch.material.reflection.is_some());
            traits.cast |= bit(batch.casting != Casting::None);
            traits.need_maps |=
                bit(batch.casting == Casting::Shaped || (is_glass && batch.takes_light));
            slots[number as usize].push(slot as u32);
        }

        let of_cells: Vec<Vec<u32>> = level
            .cells
            .iter()
            .map(|cell| cell.faces.iter().flat_map(|&face| slots[face as usize].clone()).collect())
            .collect();
        let mut of_zones = vec![Vec::new(); zones.count()];
        of_cells
            .iter()
            .zip(&zones.of_cell)
            .for_each(|(slots, &zone)| of_zones[zone as usize].extend(slots));
        of_zones.push(
            (0..)
                .zip(&order)
                .filter(|(_, (face, ..))| first_zones[*face as usize] == no_zone)
                .map(|(slot, _)| slot)
                .collect(),
        );
        let (count, of_cell, of_zone) =
            (order.len() as u32, FaceLists::new(of_cells), FaceLists::new(of_zones));
        let boxes = order
            .chunks(LANES)
            .map(|block| block.iter().fold(Aabb::EMPTY, |all, (.., own)| all.union(*own)));
        Self { count, blocks, index: Bvh::new(boxes), of_cell, of_zone }
    }

    /// All the faces of a block.
    pub fn whole(&self, block: u32) -> FaceMask {
        let count = (self.count - block * LANES as u32).min(LANES as u32);
        FaceMask { block, lanes: ((1u32 << count) - 1) as u16 }
    }
}
