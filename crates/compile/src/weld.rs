//! Gives corners that are nearly in the same place the same number.

use crate::TOLERANCE;
use glam::{DVec3, IVec3};
use rustc_hash::FxHashMap;

/// Metres within which corners become one.
pub(crate) const REACH: f64 = TOLERANCE * 2.0;
/// The side of a grid cell: half a map unit, so that usual coordinates are in the middle of one.
const CELL: f64 = 1.0 / 64.0;

#[derive(Default)]
pub(crate) struct Welder {
    pub points: Vec<DVec3>,
    /// For each point, the one that was in its cell before it.
    earlier: Vec<Option<u32>>,
    latest: FxHashMap<IVec3, u32>,
}

impl Welder {
    pub fn number(&mut self, point: DVec3) -> u32 {
        let cell = |point: DVec3| (point / CELL).round().as_ivec3();
        let (low, high) = (cell(point - REACH), cell(point + REACH));
        for x in low.x..=high.x {
            for y in low.y..=high.y {
                for z in low.z..=high.z {
                    let latest = self.latest.get(&IVec3::new(x, y, z)).copied();
                    let mut in_cell =
                        std::iter::successors(latest, |&number| self.earlier[number as usize]);
                    if let Some(near) = in_cell
                        .find(|&number| self.points[number as usize].abs_diff_eq(point, REACH))
                    {
                        return near;
                    }
                }
            }
        }
        let number = self.points.len() as u32;
        self.points.push(point);
        self.earlier.push(self.latest.insert(cell(point), number));
        number
    }
}
