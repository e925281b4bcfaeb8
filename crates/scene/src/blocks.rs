//! Boxes and planes laid out sixteen at a time, and the SIMD tests on them.

use crate::{Aabb, Plane};
use fearless_simd::{Simd, f32x16, prelude::*};
use glam::Vec3;

pub(crate) const LANES: usize = 16;

/// Metres by which tests err towards drawing, to cover rounding.
pub(crate) const SLACK: f32 = 1.0 / 256.0;

type Lanes = [f32; LANES];

#[inline(always)]
fn load<S: Simd>(simd: S, rows: &[Lanes; 3]) -> [f32x16<S>; 3] {
    [
        f32x16::load_array_ref(simd, &rows[0]),
        f32x16::load_array_ref(simd, &rows[1]),
        f32x16::load_array_ref(simd, &rows[2]),
    ]
}

#[inline(always)]
fn dot<S: Simd>([x, y, z]: [f32x16<S>; 3], v: Vec3) -> f32x16<S> {
    x * v.x + y * v.y + z * v.z
}

#[inline(always)]
fn store(rows: &mut [Lanes; 3], lane: usize, value: Vec3) {
    for (row, component) in rows.iter_mut().zip(value.to_array()) {
        row[lane] = component;
    }
}

#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct BoxBlock {
    center: [Lanes; 3],
    half_size: [Lanes; 3],
}

impl BoxBlock {
    /// An invalid box is inside nothing.
    pub fn set(&mut self, lane: usize, bounds: Aabb) {
        self.put(
            lane,
            if bounds.is_valid() { bounds.center() } else { Vec3::NAN },
            bounds.half_size(),
        );
    }

    #[inline(always)]
    pub fn put(&mut self, lane: usize, center: Vec3, half_size: Vec3) {
        store(&mut self.center, lane, center);
        store(&mut self.half_size, lane, half_size);
    }

    /// One bit for each box that comes within `radius` metres of the point.
    #[inline(always)]
    pub fn near<S: Simd>(&self, simd: S, point: Vec3, radius: f32) -> u64 {
        let (center, half_size) = (load(simd, &self.center), load(simd, &self.half_size));
        let mut squared = f32x16::splat(simd, 0.0);
        for axis in 0..3 {
            let gap = ((center[axis] - point[axis]).abs() - half_size[axis]).max(0.0);
            squared += gap * gap;
        }
        squared.simd_le((radius + SLACK) * (radius + SLACK).abs()).to_bitmask()
    }

    /// One bit for each box that a box of `reach` meets along the line.
    #[inline(always)]
    pub fn crossed<S: Simd>(&self, simd: S, [from, to]: [Vec3; 2], reach: Vec3) -> u64 {
        let (center, half_size) = (load(simd, &self.center), load(simd, &self.half_size));
        let (per_metre, reach) = (crate::volume::per_metre(to - from), reach + SLACK);
        let (mut enter, mut leave) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        for axis in 0..3 {
            let (middle, half) = (center[axis] - from[axis], half_size[axis] + reach[axis]);
            let (a, b) = ((middle - half) * per_metre[axis], (middle + half) * per_metre[axis]);
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        }
        enter.simd_le(leave).to_bitmask()
    }

    /// One bit for each box that is not wholly behind any of the planes.
    #[inline(always)]
    pub fn inside<S: Simd>(&self, simd: S, planes: &[Plane]) -> u64 {
        let (center, half_size) = (load(simd, &self.center), load(simd, &self.half_size));
        let mut inside = 0xffff;
        for plane in planes {
            let reach = dot(center, plane.normal) + dot(half_size, plane.normal.abs());
            inside &= reach.simd_ge(plane.offset - SLACK).to_bitmask();
        }
        inside
    }

    /// One bit for each box that touches `other`, which may be infinite.
    #[inline(always)]
    pub fn touching<S: Simd>(&self, simd: S, other: &Aabb) -> u64 {
        let (center, half_size, mut touching) =
            (load(simd, &self.center), load(simd, &self.half_size), 0xffff);
        for axis in 0..3 {
            let reaches_up = (center[axis] + half_size[axis]).simd_ge(other.min[axis] - SLACK);
            let reaches_down = (center[axis] - half_size[axis]).simd_le(other.max[axis] + SLACK);
            touching &= (reaches_up & reaches_down).to_bitmask();
        }
        touching
    }

    /// One bit for each box that is wholly inside `outer`.
    #[inline(always)]
    pub fn within<S: Simd>(&self, simd: S, outer: &Aabb) -> u64 {
        let (center, half_size, mut within) =
            (load(simd, &self.center), load(simd, &self.half_size), 0xffff);
        for axis in 0..3 {
            within &= ((center[axis] - outer.center()[axis]).abs() + half_size[axis])
                .simd_le(outer.half_size()[axis])
                .to_bitmask();
        }
        within
    }

    /// Squared metres from the eye to each box's centre.
    #[inline(always)]
    pub fn squared_distances<S: Simd>(&self, simd: S, eye: Vec3) -> Lanes {
        let [x, y, z] = load(simd, &self.center);
        let (x, y, z) = (x - eye.x, y - eye.y, z - eye.z);
        (x * x + y * y + z * z).to_array()
    }
}

/// A growable list of boxes.
#[derive(Debug, Clone, Default)]
pub(crate) struct Boxes {
    pub blocks: Vec<BoxBlock>,
    len: usize,
}

impl Boxes {
    /// Stores a box, growing the list to reach `index`.
    #[inline]
    pub fn put(&mut self, index: usize, center: Vec3, half_size: Vec3) {
        if index >= self.len {
            self.len = index + 1;
            self.blocks.resize(self.len.div_ceil(LANES), BoxBlock::default());
        }
        self.blocks[index / LANES].put(index % LANES, center, half_size);
    }

    /// Forgets the last box.
    pub fn pop(&mut self) {
        self.len -= 1;
        self.blocks.truncate(self.len.div_ceil(LANES));
    }

    /// One bit for each lane of the block that holds a box.
    pub fn used(&self, block: usize) -> u64 {
        (1 << (self.len - block * LANES).min(LANES)) - 1
    }
}

impl FromIterator<Aabb> for Boxes {
    fn from_iter<T: IntoIterator<Item = Aabb>>(all: T) -> Self {
        let mut boxes = Self::default();
        all.into_iter()
            .for_each(|bounds| boxes.put(boxes.len, bounds.center(), bounds.half_size()));
        boxes
    }
}

#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct PlaneBlock {
    normal: [Lanes; 3],
    offset: Lanes,
}

impl PlaneBlock {
    /// A lane that is never set faces every eye.
    pub fn set(&mut self, lane: usize, plane: Plane) {
        store(&mut self.normal, lane, plane.normal);
        self.offset[lane] = plane.offset;
    }

    /// One bit for each plane that has the eye in front.
    #[inline(always)]
    pub fn facing<S: Simd>(&self, simd: S, eye: Vec3) -> u64 {
        let offset = f32x16::load_array_ref(simd, &self.offset);
        dot(load(simd, &self.normal), eye).simd_ge(offset - SLACK).to_bitmask()
    }
}
