//! Traces packets of rays against convex polygons, one ray to a SIMD lane.
//!
//! Neighbouring texels look the same way, so their rays meet the same boxes and share the walk, as
//! in Wald and others, *Interactive Rendering with Coherent Ray Tracing* (2001). Each polygon is a
//! hair larger than its face, so that no ray slips between two.

use super::facets::{Facet, edges};
use super::hierarchy::{Hierarchy, LEAF};
use super::{Lighting, Shadow};
use embrasure_scene::{Aabb, Face, Texture, barycentric};
use fearless_simd::{Level, Simd, dispatch, f32x16, prelude::*};
use glam::{Vec2, Vec3};
use smallvec::SmallVec;
use std::ops::Range;

pub(super) const LANES: usize = 16;
pub(super) type Lanes = [f32; LANES];
/// Metres; further than anything in a level.
pub(super) const FAR: f32 = 1e6;
/// Metres by which polygons are grown.
const HAIR: f32 = 5e-4;
/// The reach of a lane that has no ray.
const IDLE: f32 = -1.0;

/// The numbers of the bits that are set.
pub(super) fn lanes(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

#[derive(Debug, Clone)]
#[repr(align(64))]
pub(super) struct Rays {
    pub origin: [Lanes; 3],
    /// Of length one.
    pub direction: [Lanes; 3],
    /// Metres; negative where there is no ray.
    pub reach: Lanes,
}

impl Rays {
    /// Up to [`LANES`] origins, with no ray from any yet.
    pub fn from(origins: impl Iterator<Item = Vec3>) -> Self {
        let mut rays =
            Self { origin: [[0.0; LANES]; 3], direction: [[1.0; LANES]; 3], reach: [IDLE; LANES] };
        for (lane, origin) in origins.enumerate() {
            (0..3).for_each(|axis| rays.origin[axis][lane] = origin[axis]);
        }
        rays
    }

    #[inline]
    pub fn aim(&mut self, lane: usize, direction: Vec3, reach: f32) {
        [self.direction[0][lane], self.direction[1][lane], self.direction[2][lane]] =
            direction.into();
        self.reach[lane] = reach;
    }

    pub fn clear(&mut self) {
        self.reach = [IDLE; LANES];
    }

    #[inline]
    pub fn direction(&self, lane: usize) -> Vec3 {
        Vec3::new(self.direction[0][lane], self.direction[1][lane], self.direction[2][lane])
    }

    #[inline]
    pub fn at(&self, lane: usize, distance: f32) -> Vec3 {
        Vec3::new(self.origin[0][lane], self.origin[1][lane], self.origin[2][lane])
            + self.direction(lane) * distance
    }
}

/// Where rays ended.
pub(super) struct Hits {
    /// A bit for each ray that hit.
    pub lanes: u32,
    /// A bit for each that hit the back of a facet.
    pub backs: u32,
    pub distance: Lanes,
    pub facet: [u32; LANES],
}

/// Whose rays they are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Viewer {
    pub part: u32,
    pub channels: u32,
}

impl Viewer {
    pub const WORLD: Self = Self { part: 0, channels: 1 };
}

struct Holes {
    texture: Texture,
    corners: [Vec3; 3],
    uv: [Vec2; 3],
}

impl Holes {
    fn is_open_at(&self, point: Vec3) -> bool {
        let weights = barycentric(self.corners, point).unwrap_or_default();
        let uv = self.uv[0] * weights.x + self.uv[1] * weights.y + self.uv[2] * weights.z;
        self.texture.texel(0, uv)[3] < 128
    }
}

struct Occluder {
    /// A normal, and the negated offset.
    plane: [f32; 4],
    edges: Range<u32>,
    facet: u32,
    part: u32,
    channels: u32,
    shadow: Shadow,
    holes: Option<Box<Holes>>,
}

impl Occluder {
    #[inline(always)]
    fn stops(&self, viewer: Viewer) -> bool {
        self.channels & viewer.channels != 0
            && (matches!(self.shadow, Shadow::All | Shadow::Sky)
                || self.part == viewer.part
                || (self.shadow == Shadow::OwnPartAndWorld && viewer.part == 0))
    }
}

pub(super) struct Tracer {
    level: Level,
    hierarchy: Hierarchy,
    occluders: Vec<Occluder>,
    /// Planes that face out of their polygons.
    edges: Vec<[f32; 4]>,
}

#[inline(always)]
fn dot<S: Simd>(vectors: &[f32x16<S>; 3], plane: &[f32; 4], plus: f32) -> f32x16<S> {
    let sum = vectors[0].mul_add(plane[0], plus);
    vectors[2].mul_add(plane[2], vectors[1].mul_add(plane[1], sum))
}

impl Tracer {
    /// For the facets whose shadows `takes` accepts.
    pub fn new(
        (facets, faces): (&[Facet], &[Face]),
        lighting: &Lighting,
        takes: fn(Shadow) -> bool,
    ) -> Self {
        let (mut occluders, mut planes, mut boxes) = (Vec::new(), Vec::new(), Vec::new());
        for (number, facet) in (0..).zip(facets) {
            let coat = lighting.coat(facet.material);
            if !takes(coat.shadow) {
                continue;
            }
            let (outline, first) = (facet.outline(), planes.len() as u32);
            planes.extend(edges(&outline).filter_map(|(from, to)| {
                let outward = (to - from).cross(facet.normal).try_normalize()?;
                // A very short edge has no trustworthy direction, and must not cut into the rest.
                let reach = outline.iter().map(|&c| outward.dot(c)).fold(f32::MIN, f32::max);
                Some(outward.extend(-reach - HAIR).to_array())
            }));
            let holes = coat.holes.clone().zip(facet.face).map(|(texture, face)| {
                let (corners, uv) = facet.texture_triangle(&faces[face as usize]);
                Box::new(Holes { texture, corners, uv })
            });
            occluders.push(Occluder {
                plane: facet.normal.extend(-facet.normal.dot(facet.center())).to_array(),
                edges: first..planes.len() as u32,
                facet: number,
                part: facet.part,
                channels: coat.channels,
                shadow: coat.shadow,
                holes,
            });
            boxes.push(Aabb::around(outline).grown(HAIR * 2.0));
        }
        Self { level: Level::new(), hierarchy: Hierarchy::new(&boxes), occluders, edges: planes }
    }

    pub fn is_empty(&self) -> bool {
        self.occluders.is_empty()
    }

    /// A bit for each ray that hits anything.
    #[inline(never)]
    pub fn blocked(&self, rays: &Rays, viewer: Viewer) -> u32 {
        dispatch!(self.level, simd => self.trace::<_, false>(simd, rays, viewer).lanes)
    }

    /// What each ray hits first.
    #[inline(never)]
    pub fn nearest(&self, rays: &Rays, viewer: Viewer) -> Hits {
        dispatch!(self.level, simd => self.trace::<_, true>(simd, rays, viewer))
    }

    #[inline(always)]
    fn trace<S: Simd, const NEAREST: bool>(&self, simd: S, rays: &Rays, viewer: Viewer) -> Hits {
        let mut hits = Hits { lanes: 0, backs: 0, distance: rays.reach, facet: [0; LANES] };
        let mut reach = f32x16::load_array_ref(simd, &rays.reach);
        let active = reach.simd_gt(0.0).to_bitmask() as u32;
        if active == 0 || self.is_empty() {
            return hits;
        }
        let (zero, tiny) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1e-9));
        let [mut origin, mut direction, mut inverse, mut start] = [[zero; 3]; 4];
        let mut octant = 0;
        for axis in 0..3 {
            origin[axis] = f32x16::load_array_ref(simd, &rays.origin[axis]);
            direction[axis] = f32x16::load_array_ref(simd, &rays.direction[axis]);
            let never_zero = direction[axis].abs().simd_lt(tiny).select(tiny, direction[axis]);
            inverse[axis] = f32x16::splat(simd, 1.0) / never_zero;
            start[axis] = origin[axis] * inverse[axis];
            let leader = rays.direction[axis][active.trailing_zeros() as usize];
            octant |= usize::from(leader < 0.0) << axis;
        }

        let mut stack: SmallVec<u32, 64> = SmallVec::from([0; 64]);
        if self.hierarchy.depth * 3 + 2 > stack.len() {
            stack.resize(self.hierarchy.depth * 3 + 2, 0);
        }
        let (stack, mut height) = (&mut stack[..], 1);
        while height > 0 {
            height -= 1;
            let top = stack[height];
            if top & LEAF == 0 {
                let node = &self.hierarchy.nodes[top as usize];
                let mut order = usize::from(node.orders[octant]);
                for _ in 0..node.count {
                    let [min, max] = &node.boxes[order & 3];
                    let (mut enter, mut leave) = (zero, reach);
                    for axis in 0..3 {
                        let low = inverse[axis].mul_sub(min[axis], start[axis]);
                        let high = inverse[axis].mul_sub(max[axis], start[axis]);
                        (enter, leave) = (enter.max(low.min(high)), leave.min(low.max(high)));
                    }
                    // Always written and only sometimes kept, as a branch here cannot be predicted.
                    stack[height] = node.children[order & 3];
                    height += usize::from(enter.simd_le(leave).any_true());
                    order >>= 2;
                }
                continue;
            }
            let occluder = &self.occluders[(top & !LEAF) as usize];
            let slope = dot(&direction, &occluder.plane, 0.0);
            let distance = -dot(&origin, &occluder.plane, occluder.plane[3]) / slope;
            let point = [
                direction[0].mul_add(distance, origin[0]),
                direction[1].mul_add(distance, origin[1]),
                direction[2].mul_add(distance, origin[2]),
            ];
            let mut outside = f32x16::splat(simd, -1.0);
            for edge in &self.edges[occluder.edges.start as usize..occluder.edges.end as usize] {
                outside = outside.max(dot(&point, edge, edge[3]));
            }
            let is_hit = distance.simd_gt(zero) & distance.simd_lt(reach) & outside.simd_le(zero);
            let mut found = is_hit.to_bitmask() as u32;
            if found == 0 || !occluder.stops(viewer) {
                continue;
            }
            let mut is_hit = is_hit;
            if let Some(holes) = &occluder.holes {
                for lane in lanes(found) {
                    found &= !(u32::from(holes.is_open_at(rays.at(lane, distance[lane]))) << lane);
                }
                is_hit = SimdMask::from_bitmask(simd, found.into());
            }
            hits.lanes |= found;
            if NEAREST {
                reach = is_hit.select(distance, reach);
                hits.backs = hits.backs & !found | found & slope.simd_gt(zero).to_bitmask() as u32;
                let facets = fearless_simd::u32x16::load_array_ref(simd, &hits.facet);
                hits.facet = is_hit.select(SimdBase::splat(simd, occluder.facet), facets).into();
            } else if hits.lanes == active {
                break;
            } else {
                reach = is_hit.select(f32x16::splat(simd, IDLE), reach);
            }
        }
        hits.distance = reach.into();
        hits
    }
}
