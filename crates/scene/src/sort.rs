//! Puts the solid and sky surfaces that culling kept into drawing order, and merges neighbours.
//!
//! Each has a 32-bit key:
//!
//! ```text
//! 30  | 29 .. 26   | 25     | 24     | 23  | 22     | 21 .. 8 | 7 .. 0
//! sky | depth step | object | no fog | lit | shaded | batch   | depth within the step
//! ```

use crate::{Batch, Draw, DrawLists, DrawSource, Pass, Touches};
use std::ops::Range;

/// The part of a key that does not depend on the camera.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct BatchKey(u32);

const SKY: u32 = 1 << 30;
const OBJECT: u32 = 1 << 25;
const NO_FOG: u32 = 1 << 24;
const LIT: u32 = 1 << 23;
const SHADED: u32 = 1 << 22;
const BATCHES: u32 = 0x3fff;
/// The first step ends at a squared distance of 2^6: 8 metres.
const FIRST_STEP_END: u32 = 6;

/// The depth step above 8 bits of depth within it; each step goes twice as far as the one before.
/// The bits of a positive float grow with it, and its exponent is a logarithm for free.
#[inline(always)]
pub(crate) fn depth_code(squared_distance: f32) -> u32 {
    (squared_distance.abs().to_bits() >> 16)
        .saturating_sub(((127 + FIRST_STEP_END) << 7) - 256)
        .min(0xfff)
}

impl BatchKey {
    /// Equal numbers are drawn together.
    pub fn new(batch: &Batch, number: u32) -> Self {
        Self(if batch.pass == Pass::Sky { SKY } else { 0 } | (number & BATCHES) << 8)
    }

    #[inline(always)]
    fn at(self, touches: Touches, squared_distance: f32) -> u32 {
        let depth = depth_code(squared_distance);
        let flags = (u32::from(touches.lights) * LIT)
            | (u32::from(touches.object_shadows) * SHADED)
            | (u32::from(touches.misses_fog) * NO_FOG);
        self.0 | flags | (depth >> 8) << 26 | depth & 0xff
    }
}

/// Collects items, then sorts them. Keeps its memory between frames.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sorter {
    /// The key in the high half; in the low, a place in `faces` or `draws`.
    items: Vec<u64>,
    spare: Vec<u64>,
    faces: Vec<Range<u32>>,
    draws: Vec<Draw>,
}

impl Sorter {
    #[inline(always)]
    pub fn push_face(
        &mut self,
        key: BatchKey,
        touches: Touches,
        squared_distance: f32,
        indices: Range<u32>,
    ) {
        self.items
            .push(u64::from(key.at(touches, squared_distance)) << 32 | self.faces.len() as u64);
        self.faces.push(indices);
    }

    pub fn push_draw(&mut self, key: BatchKey, squared_distance: f32, draw: Draw) {
        let key = key.at(draw.touches, squared_distance) | OBJECT;
        self.items.push(u64::from(key) << 32 | self.draws.len() as u64);
        self.draws.push(draw);
    }

    /// Moves everything into the lists.
    pub fn finish(&mut self, lists: &mut DrawLists) {
        radix_sort(&mut self.items, &mut self.spare, 32);
        for &item in &self.items {
            let (key, place) = ((item >> 32) as u32, item as u32 as usize);
            let draw = if key & OBJECT != 0 {
                self.draws[place].clone()
            } else {
                let faces = lists.add_face(self.faces[place].clone());
                let touches = Touches {
                    lights: key & LIT != 0,
                    object_shadows: key & SHADED != 0,
                    misses_fog: key & NO_FOG != 0,
                };
                Draw { touches, ..Draw::new(DrawSource::Level, key >> 8 & BATCHES, faces, 0..1) }
            };
            draw.append_to(if key < SKY { &mut lists.solid } else { &mut lists.sky });
        }
        self.items.clear();
        self.faces.clear();
        self.draws.clear();
    }
}

/// A stable sort by the bits from `first_bit` up, eight at a time. Bits that all items share are skipped.
pub(crate) fn radix_sort(items: &mut Vec<u64>, spare: &mut Vec<u64>, first_bit: u32) {
    let first = items.first().copied().unwrap_or(0);
    let mut unsorted =
        items.iter().fold(0, |all, item| all | (item ^ first)) >> first_bit << first_bit;
    spare.resize(items.len(), 0);
    while unsorted != 0 {
        let shift = unsorted.trailing_zeros();
        unsorted &= !(0xff << shift);
        let (digit, mut places) = (|item: u64| usize::from((item >> shift) as u8), [0u32; 256]);
        items.iter().for_each(|&item| places[digit(item)] += 1);
        let mut next = 0;
        for place in &mut places {
            next += std::mem::replace(place, next);
        }
        for &item in items.iter() {
            spare[places[digit(item)] as usize] = item;
            places[digit(item)] += 1;
        }
        std::mem::swap(items, spare);
    }
}
