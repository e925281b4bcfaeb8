//! Cuts the view into small boxes and lists the lights that reach each; after Olsson, Billeter and
//! Assarsson, *Clustered Deferred and Forward Shading* (2012).

use crate::{Aabb, Lens, LightKind, ObjectShadow, VisibleLight};
use glam::{Affine3A, UVec2, UVec3, Vec2, Vec3};
use std::ops::Range;

/// The last slice lies beyond every light.
const SLICES: u32 = 17;
/// The most tiles along the longer side of the picture.
const TILES: u32 = 40;

/// The lights of each part of a view. A pixel's cluster is at `pixel / tile_pixels`, in slice
/// `log2(depth) × slicing[0] + slicing[1]`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Clusters {
    /// Clusters across, down and in depth.
    pub size: UVec3,
    /// Pixels along the side of a cluster.
    pub tile_pixels: u32,
    /// See above.
    pub slicing: [f32; 2],
    /// For each cluster, across first: where its lights start in `lights`; then how many they are,
    /// below a bit from 20 up for each object shadow. Empty if there is nothing to list.
    pub cells: Vec<[u32; 2]>,
    /// Places in the lists' lights.
    pub lights: Vec<u32>,
    /// Each light's stretches of the cells.
    spans: Vec<(u32, Range<u32>)>,
}

const COUNT_BITS: u32 = 20;

/// A ball cut to a box, in the camera's space but with z ahead.
#[derive(Clone, Copy)]
struct Reach {
    center: Vec3,
    radius: f32,
    bounds: Aabb,
}

impl Clusters {
    pub(super) fn fill(&mut self, lens: &Lens, lights: &[VisibleLight], shadows: &[ObjectShadow]) {
        let to_camera = Affine3A::from_scale(Vec3::new(1.0, 1.0, -1.0))
            * Affine3A::from_rotation_translation(lens.rotation, lens.eye).inverse();
        let reach = |(center, radius): (Vec3, f32), bounds: Aabb| {
            let (center, radius) = (to_camera.transform_point3(center), radius.min(1e15));
            let bounds =
                bounds.transformed(&to_camera).intersection(Aabb::around([center]).grown(radius));
            Reach { center, radius, bounds }
        };
        let local = (0..).zip(lights).filter(|(_, seen)| seen.light.kind != LightKind::Sun);
        let local = local.map(|(number, seen)| (number, reach(seen.light.sphere(), seen.reach)));
        let shadows = shadows.iter().map(|shadow| {
            reach((shadow.reach.center(), shadow.reach.half_size().length()), shadow.reach)
        });
        let all = local.clone().map(|(_, reach)| reach).chain(shadows.clone());
        let Aabb { min, max } = all.fold(Aabb::EMPTY, |all, reach| all.union(reach.bounds));
        self.cells.clear();
        self.lights.clear();
        if min.z > max.z {
            return;
        }
        let far = max.z.max(lens.near) * 1.001;
        let near = min.z.clamp(far / 64.0, far / 2.0);
        let per_doubling = (SLICES - 1) as f32 / (far / near).log2();
        self.slicing = [per_doubling, -near.log2() * per_doubling];
        self.tile_pixels = lens.size[0].max(lens.size[1]).div_ceil(TILES).max(8);
        self.size =
            UVec2::from(lens.size.map(|side| side.div_ceil(self.tile_pixels))).extend(SLICES);
        self.cells.resize(self.size.element_product() as usize, [0; 2]);

        let mut spans = std::mem::take(&mut self.spans);
        local
            .for_each(|(light, reach)| self.cover(lens, reach, |cells| spans.push((light, cells))));
        spans
            .iter()
            .flat_map(|(_, cells)| cells.clone())
            .for_each(|cell| self.cells[cell as usize][0] += 1);
        let mut total = 0;
        self.cells.iter_mut().for_each(|[first, _]| total += std::mem::replace(first, total));
        self.lights.resize(total as usize, 0);
        for (light, cells) in spans.drain(..) {
            for [first, count] in &mut self.cells[cells.start as usize..cells.end as usize] {
                self.lights[(*first + *count) as usize] = light;
                *count += 1;
            }
        }
        (COUNT_BITS..)
            .zip(shadows)
            .for_each(|(bit, reach)| self.cover(lens, reach, |cells| spans.push((bit, cells))));
        for (bit, cells) in spans.drain(..) {
            cells.for_each(|cell| self.cells[cell as usize][1] |= 1 << bit);
        }
        self.spans = spans;
    }

    /// Gives the stretch of each row of clusters that something reaches.
    fn cover(
        &self,
        lens: &Lens,
        Reach { center, radius, bounds }: Reach,
        mut stretch: impl FnMut(Range<u32>),
    ) {
        let (tile, corner) = (
            lens.pixel_size() * self.tile_pixels as f32,
            Vec2::new(lens.window[0].x, lens.window[1].y),
        );
        // The tiles that a stretch of metres from the top left covers, anywhere between two depths.
        let tiles = |[low, high]: [f32; 2], [near, far]: [f32; 2], start: f32, count: u32| {
            let (low, high) = ((low / near).min(low / far), (high / near).max(high / far));
            (((low - start) / tile) as u32)..(((high - start) / tile).ceil() as u32).min(count)
        };
        let gap = |at: f32, [low, high]: [f32; 2]| (low - at).max(at - high).max(0.0);
        let slice_of = |depth: f32| {
            ((depth.max(1e-9).log2() * self.slicing[0] + self.slicing[1]) as u32).min(SLICES - 2)
        };
        let start_of = |slice: u32| {
            if slice == 0 {
                1e-6
            } else {
                ((slice as f32 - self.slicing[1]) / self.slicing[0]).exp2()
            }
        };
        for slice in slice_of(bounds.min.z)..=slice_of(bounds.max.z) {
            let depths = [
                (start_of(slice) * 0.999).max(bounds.min.z),
                (start_of(slice + 1) * 1.001).min(bounds.max.z),
            ];
            let squared = radius * radius - gap(center.z, depths).powi(2);
            if depths[0] > depths[1] || squared < 0.0 {
                continue;
            }
            let down = [
                (-center.y - squared.sqrt()).max(-bounds.max.y),
                (squared.sqrt() - center.y).min(-bounds.min.y),
            ];
            for row in tiles(down, depths, -corner.y, self.size.y) {
                let [top, bottom] = [row, row + 1].map(|edge| edge as f32 * tile - corner.y);
                let heights = [
                    (top * depths[0]).min(top * depths[1]),
                    (bottom * depths[0]).max(bottom * depths[1]),
                ];
                let half = (squared - gap(-center.y, heights).powi(2)).max(0.0).sqrt();
                let across =
                    [(center.x - half).max(bounds.min.x), (center.x + half).min(bounds.max.x)];
                let (columns, first) = (
                    tiles(across, depths, corner.x, self.size.x),
                    (slice * self.size.y + row) * self.size.x,
                );
                if !columns.is_empty() {
                    stretch(first + columns.start..first + columns.end);
                }
            }
        }
    }
}
