//! Puts what culling kept into drawing order, and merges neighbours into draws.
//!
//! Each item has a 32-bit key:
//!
//! ```text
//!              31 30 | 29 .. 24   | 23 .. 8 | 7 .. 0
//! solid         0  0 | depth step | batch   | depth within the step
//! sky           0  1 | 0          | batch   | 0
//! transparent   1 | layer (8 bits) | depth, far first (23 bits)
//! ```

use crate::{Batch, Draw, DrawLists, DrawSource, Pass};

/// The part of a key that does not depend on the camera.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct BatchKey(u32);

const SKY: u32 = 1 << 30;
const TRANSPARENT: u32 = 1 << 31;
/// Takes the place of the batch for objects, which follow the level's faces in each step.
const OBJECTS: u32 = 0xffff;
/// Marks an item's value as a place among the object draws, not a face.
const OBJECT_ITEM: u32 = 1 << 31;
/// The first step ends at a squared distance of 2^6: 8 metres.
const FIRST_STEP_END: u32 = 6;
/// Each further step multiplies the squared distance by 2^2, so the distance by 2.
const STEP_SHIFT: u32 = 1;

impl BatchKey {
    /// `level_batch` is the batch's number if it is the world's.
    pub fn new(batch: &Batch, level_batch: Option<u32>) -> Self {
        let number = level_batch.unwrap_or(OBJECTS) << 8;
        Self(match batch.pass {
            Pass::Solid => number,
            Pass::Sky => SKY | number,
            Pass::Transparent => {
                TRANSPARENT | ((i32::from(batch.material.layer) + 128) as u32) << 23
            }
        })
    }

    /// The bits of a positive float grow with it, and its exponent is a logarithm for free.
    #[inline(always)]
    fn at(self, squared_distance: f32) -> u32 {
        let depth = squared_distance.to_bits() & !(1 << 31);
        if self.0 < SKY {
            let logarithm = (depth >> (15 + STEP_SHIFT))
                .saturating_sub(((127 + FIRST_STEP_END) << (8 - STEP_SHIFT)) - 256)
                .min(0x3fff);
            self.0 | (logarithm >> 8) << 24 | logarithm & 0xff
        } else if self.0 < TRANSPARENT {
            self.0
        } else {
            self.0 | (0x7f_ffff - (depth >> 8))
        }
    }
}

/// Collects items, then sorts them. Keeps its memory between frames.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sorter {
    /// Key in the high half, value in the low.
    items: Vec<u64>,
    spare: Vec<u64>,
    object_draws: Vec<Draw>,
}

impl Sorter {
    #[inline(always)]
    pub fn push_face(&mut self, key: BatchKey, squared_distance: f32, face: u32) {
        self.items.push(u64::from(key.at(squared_distance)) << 32 | u64::from(face));
    }

    pub fn push_object(&mut self, key: BatchKey, squared_distance: f32, draw: Draw) {
        self.push_face(key, squared_distance, OBJECT_ITEM | self.object_draws.len() as u32);
        self.object_draws.push(draw);
    }

    /// Moves everything into the lists.
    pub fn finish(&mut self, lists: &mut DrawLists, batch_of_face: impl Fn(u32) -> u32) {
        radix_sort(&mut self.items, &mut self.spare);
        for &item in &self.items {
            let (key, value) = ((item >> 32) as u32, item as u32);
            let pass = match key {
                ..SKY => Pass::Solid,
                SKY..TRANSPARENT => Pass::Sky,
                TRANSPARENT.. => Pass::Transparent,
            };
            if value & OBJECT_ITEM != 0 {
                lists
                    .pass_mut(pass)
                    .push(self.object_draws[(value ^ OBJECT_ITEM) as usize].clone());
                continue;
            }
            let batch =
                if pass == Pass::Transparent { batch_of_face(value) } else { key >> 8 & 0xffff };
            lists.faces.push(value);
            let end = lists.faces.len() as u32;
            let draws = lists.pass_mut(pass);
            match draws.last_mut() {
                Some(Draw { batch: last, source: DrawSource::Level(faces) }) if *last == batch => {
                    faces.end = end
                }
                _ => draws.push(Draw { batch, source: DrawSource::Level(end - 1..end) }),
            }
        }
        self.items.clear();
        self.object_draws.clear();
    }
}

/// A stable sort by the high 32 bits, one byte at a time.
fn radix_sort(items: &mut Vec<u64>, spare: &mut Vec<u64>) {
    let mut counts = [[0u32; 256]; 4];
    for item in items.iter() {
        for (digit, counts) in counts.iter_mut().enumerate() {
            counts[usize::from((item >> (32 + 8 * digit)) as u8)] += 1;
        }
    }
    spare.resize(items.len(), 0);
    for (digit, places) in counts.iter_mut().enumerate() {
        let mut next = 0;
        for place in places.iter_mut() {
            next += std::mem::replace(place, next);
        }
        for &item in items.iter() {
            let place = &mut places[usize::from((item >> (32 + 8 * digit)) as u8)];
            spare[*place as usize] = item;
            *place += 1;
        }
        std::mem::swap(items, spare);
    }
}
