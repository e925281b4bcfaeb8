//! Builds closed shadow volumes from any triangles, and keeps them while caster and light stand still.
//!
//! Each triangle is turned to face the light and gets a volume of its own. Sides that two of them
//! share cancel, which leaves the silhouette however open or tangled the mesh is; after Kim, Kim and
//! Turk, *A Shadow-Volume Algorithm for Opaque and Transparent Nonmanifold Casters* (2008).

use super::Look;
use super::casters::Casters;
use super::objects::{Group, slot_of, span};
use crate::{Aabb, Casting, DrawLists, Light, LightId, LightKind, Object};
use glam::{Vec3, Vec4};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;
use std::ops::Range;

/// How many more times each edge is run along one way than the other.
#[derive(Debug, Clone, Default)]
struct Edges(FxHashMap<[[u32; 3]; 2], i32>);

impl Edges {
    fn add(&mut self, [a, b, c]: [Vec3; 3]) {
        for edge in [[a, b], [b, c], [c, a]] {
            // Adding zero turns -0 into 0.
            let [from, to] = edge.map(|end| (end + 0.0).to_array().map(f32::to_bits));
            *self.0.entry([from.min(to), from.max(to)]).or_default() += from.cmp(&to) as i32;
        }
    }

    /// Empties it, and gives the edges that are left over, each the way that it runs.
    fn drain(&mut self) -> impl Iterator<Item = [Vec3; 2]> {
        self.0.drain().flat_map(|(ends, count)| {
            let [low, high] = ends.map(|end| Vec3::from(end.map(f32::from_bits)));
            std::iter::repeat_n(
                if count < 0 { [low, high] } else { [high, low] },
                count.unsigned_abs() as usize,
            )
        })
    }
}

#[derive(Debug, Clone, Default)]
struct Kept {
    signature: u64,
    /// Its stretch of the last frame's vertices.
    vertices: Range<usize>,
    is_used: bool,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Volumes {
    /// By light and object's slot; the world has no slot.
    kept: FxHashMap<(LightId, Option<u32>), Kept>,
    edges: Edges,
    last_frame: Vec<Vec4>,
}

/// The indices of a group's casting triangles.
fn casting<'a>(group: &Group<'a>) -> impl Iterator<Item = Range<u32>> + use<'a> {
    group.batches().filter(|(batch, _)| batch.casting != Casting::None).map(|(_, runs)| span(runs))
}

/// Whether the triangles enclose a volume with their fronts outwards. Those that face a light
/// outside it then cast all of its shadow.
fn is_closed(group: &Group) -> bool {
    let (at_rest, mut edges, mut volume) = (Object::new(group.model), Edges::default(), 0.0);
    for corners in casting(group).flat_map(|indices| at_rest.triangles(indices)) {
        let [a, b, c] = corners.map(|corner| corner - group.part.bounds.center());
        volume += a.dot(b.cross(c));
        edges.add(corners);
    }
    volume > 0.0 && edges.drain().next().is_none()
}

impl Volumes {
    /// Adds the volumes of the casters to the lists, and returns their stretch.
    pub fn add(
        &mut self,
        look: &Look,
        (id, light): (LightId, &Light),
        casters: &Casters,
        lists: &mut DrawLists,
    ) -> Range<u32> {
        let first = lists.volumes.len() as u32;
        let source = if light.kind == LightKind::Sun {
            (-light.direction).extend(0.0)
        } else {
            light.position.extend(1.0)
        };
        let toward = |point: Vec3| source.truncate() - point * source.w;
        if let Some(level) = look.scene.level() {
            let world = Object::new(&level.model);
            let triangles =
                casters.faces.iter().flat_map(|(.., indices)| world.triangles(indices.clone()));
            let signature = FxBuildHasher.hash_one((&casters.faces, look.scene.generation().0));
            self.volume((id, None), (source, signature), triangles, &mut lists.volumes);
        }
        for group in casters.groups(look) {
            for &item in group.items {
                let Some((_, object)) = look.scene.objects.all.at(slot_of(item)) else { continue };
                let bounds = look.scene.objects.placements[slot_of(item) as usize].bounds();
                if misses_view(look, bounds, toward) {
                    continue;
                }
                let is_outside = source.w == 0.0 || bounds.distance(light.position) > 0.0;
                let fronts_only = is_outside
                    && !group.kind.traits.posed
                    && *group.part.is_closed.get_or_init(|| is_closed(&group));
                let is_front = |[a, b, c]: &[Vec3; 3]| {
                    ((b - a).cross(c - a).dot(toward(*a)) > 0.0) != group.kind.traits.mirrored
                };
                let triangles = casting(&group).flat_map(|indices| object.triangles(indices));
                let signature = FxBuildHasher.hash_one((
                    item,
                    look.scene.objects.stamps[slot_of(item) as usize],
                    look.scene.generation().0,
                ));
                let triangles = triangles.filter(|corners| !fronts_only || is_front(corners));
                self.volume(
                    (id, Some(slot_of(item))),
                    (source, signature),
                    triangles,
                    &mut lists.volumes,
                );
            }
        }
        first..lists.volumes.len() as u32
    }

    /// `source` is the light's position with a `w` of 1, or the direction towards it with 0.
    fn volume(
        &mut self,
        key: (LightId, Option<u32>),
        (source, signature): (Vec4, u64),
        triangles: impl Iterator<Item = [Vec3; 3]>,
        vertices: &mut Vec<Vec4>,
    ) {
        let signature = FxBuildHasher.hash_one((signature, source.to_array().map(f32::to_bits)));
        let (kept, first) = (self.kept.entry(key).or_default(), vertices.len());
        if kept.signature == signature {
            vertices.extend_from_slice(&self.last_frame[kept.vertices.clone()]);
        } else {
            let (near, far) = (|point: Vec3| point.extend(1.0), |point: Vec3| point.extend(0.0));

            for [a, b, c] in triangles {
                let faces_light = (b - a).cross(c - a).dot(source.truncate() - a * source.w) > 0.0;
                let [a, b, c] = if faces_light { [a, b, c] } else { [a, c, b] };
                vertices.extend([a, b, c].map(near));
                // A sun's volume ends in a point.
                vertices.extend([a, c, b].map(far).iter().filter(|_| source.w != 0.0));
                self.edges.add([a, b, c]);
            }
            for [a, b] in self.edges.drain() {
                vertices.extend([near(b), near(a), far(a)]);
                vertices.extend([near(b), far(a), far(b)].iter().filter(|_| source.w != 0.0));
            }
        }
        *kept = Kept { signature, vertices: first..vertices.len(), is_used: true };
    }

    /// Keeps this frame's volumes, and forgets the rest.
    pub fn end_frame(&mut self, lists: &DrawLists) {
        self.kept.retain(|_, kept| std::mem::take(&mut kept.is_used));
        self.last_frame.clone_from(&lists.volumes);
    }
}

/// Whether a box is outside the view, and its shadow only leads further out.
fn misses_view(look: &Look, bounds: Aabb, toward_light: impl Fn(Vec3) -> Vec3) -> bool {
    let corners = bounds.corners();
    look.frustum.iter().any(|plane| {
        corners.iter().all(|&corner| {
            plane.distance(corner) < 0.0 && plane.normal.dot(toward_light(corner)) >= 0.0
        })
    })
}
