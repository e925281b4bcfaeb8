//! The world's faces as culling reads them: sixteen to a block, with neighbours together.

use crate::LevelData;
use crate::blocks::{BoxBlock, LANES, PlaneBlock};
use crate::sort::BatchKey;
use crate::zones::Zones;
use std::collections::HashSet;

/// Some of the faces of one block.
#[derive(Debug, Clone, Copy)]
pub(crate) struct FaceMask {
    pub block: u32,
    pub lanes: u16,
}

/// What sorting needs of a face, kept small to spare the cache.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct FaceSummary {
    pub face: u32,
    pub key: BatchKey,
    pub triangles: u32,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct FaceBlock {
    pub planes: PlaneBlock,
    pub boxes: BoxBlock,
    pub summaries: [FaceSummary; LANES],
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
    /// For each block, the faces that sight is not followed through.
    pub walls: Vec<u16>,
    pub all: Vec<FaceMask>,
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
        let mut order: Vec<u32> = (0..)
            .zip(faces)
            .filter(|(_, face)| face.part == 0 && !face.indices.is_empty())
            .map(|(number, _)| number)
            .collect();
        order.sort_by_key(|&face| {
            (first_zones[face as usize], faces[face as usize].plane.and_then(crate::Plane::axis))
        });

        let (mut slots, mut blocks) =
            (vec![None; faces.len()], vec![FaceBlock::default(); order.len().div_ceil(LANES)]);
        let (linked, mut walls) =
            (level.portals.iter().map(|portal| portal.cells).collect(), vec![0; blocks.len()]);
        for (slot, &number) in order.iter().enumerate() {
            let (face, block, lane) =
                (&faces[number as usize], &mut blocks[slot / LANES], slot % LANES);
            let key = BatchKey::new(&level.model.batches()[face.batch as usize], Some(face.batch));
            block.summaries[lane] =
                FaceSummary { face: number, key, triangles: face.indices.len() as u32 / 3 };
            block.boxes.set(lane, face.bounds);
            face.plane.into_iter().for_each(|plane| block.planes.set(lane, plane));
            walls[slot / LANES] |= u16::from(is_wall(level, &linked, number)) << lane;
            slots[number as usize] = Some(slot as u32);
        }

        let of_cells: Vec<Vec<u32>> = level
            .cells
            .iter()
            .map(|cell| cell.faces.iter().filter_map(|&face| slots[face as usize]).collect())
            .collect();
        let mut of_zones = vec![Vec::new(); zones.count()];
        of_cells
            .iter()
            .zip(&zones.of_cell)
            .for_each(|(slots, &zone)| of_zones[zone as usize].extend(slots));
        of_zones.push(
            (0..)
                .zip(&order)
                .filter(|(_, face)| first_zones[**face as usize] == no_zone)
                .map(|(slot, _)| slot)
                .collect(),
        );
        let (count, of_cell, of_zone) =
            (order.len() as u32, FaceLists::new(of_cells), FaceLists::new(of_zones));
        Self {
            count,
            blocks,
            walls,
            all: FaceLists::new([(0..count).collect()]).masks,
            of_cell,
            of_zone,
        }
    }
}
