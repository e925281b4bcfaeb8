//! Closes T-junctions, and cuts the resulting polygons into triangles.

use crate::merge::{Outline, bulge, edges};
use crate::weld::REACH;
use embrasure_scene::{Aabb, Bvh};
use glam::DVec3;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// Knows the corners and edges of all polygons, to find corners that lie on another's edge.
pub(crate) struct Junctions<'a> {
    points: &'a [DVec3],
    corners: Bvh,
    edges: FxHashSet<(u32, u32)>,
}

impl<'a> Junctions<'a> {
    pub fn new<'b>(
        points: &'a [DVec3],
        outlines: impl Iterator<Item = &'b Outline> + Clone + Send,
    ) -> Self {
        let mut boxes = vec![Aabb::EMPTY; points.len()];
        for &corner in outlines.clone().flatten() {
            boxes[corner as usize] = Aabb::around([points[corner as usize].as_vec3()]);
        }
        let (corners, edges) = rayon::join(
            || Bvh::new(boxes),
            || outlines.flat_map(|outline| edges(outline)).collect(),
        );
        Self { points, corners, edges }
    }

    /// The outline with every corner that lies on one of its edges. The rasteriser rounds such a
    /// corner off the edge, which would leave a crack.
    pub fn closed(&self, outline: &[u32]) -> Outline {
        let mut closed = Outline::new();
        for (from, to) in edges(outline) {
            closed.push(from);
            // An edge that another polygon shares whole is tight as it is.
            if self.edges.contains(&(to, from)) {
                continue;
            }
            let (start, end) = (self.points[from as usize], self.points[to as usize]);
            let (direction, length) = (end - start).normalize_and_length();
            let on_edge = |corner: u32| {
                let offset = self.points[corner as usize] - start;
                let along = offset.dot(direction);
                let is_between = along > 0.0
                    && along < length
                    && offset.distance_squared(direction * along) < REACH * REACH;
                (is_between && !outline.contains(&corner)).then_some((along, corner))
            };
            let near = self
                .corners
                .touching(Aabb::around([start.as_vec3(), end.as_vec3()]).grown(REACH as f32 * 4.0));
            let mut found: SmallVec<_, 8> = near.filter_map(on_edge).collect();
            found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            closed.extend(found.into_iter().map(|(_, corner)| corner));
        }
        closed
    }
}

/// Triangles for a convex polygon that may have corners along its straight sides. Every corner is
/// used, and no triangle is flat unless the polygon is.
pub(crate) fn triangles(corners: &[DVec3], normal: DVec3) -> Vec<u32> {
    let mut left: SmallVec<u32, 16> = (0..corners.len() as u32).collect();
    let mut indices = Vec::with_capacity(corners.len().saturating_sub(2) * 3);
    while left.len() > 3 {
        let count = left.len();
        // The ear with the shortest cut, among those that leave some area on both sides of it.
        let cost = |place: usize| {
            let [before, ear, after, next] =
                [count - 1, 0, 1, 2].map(|step| corners[left[(place + step) % count] as usize]);
            let is_clean = bulge([before, ear, after], normal) > REACH
                && bulge([after, next, before], normal) > REACH;
            (!is_clean, before.distance_squared(after).to_bits())
        };
        let place = (0..count).min_by_key(|&place| cost(place)).unwrap_or(0);
        indices.extend([count - 1, 0, 1].map(|step| left[(place + step) % count]));
        left.remove(place);
    }
    indices.extend(left);
    indices
}
