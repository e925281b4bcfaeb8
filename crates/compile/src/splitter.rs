//! Chooses the plane that a node splits along.

use crate::TOLERANCE;
use embrasure_scene::convex::{DPlane, Polygon};
use glam::Vec3A;

/// A polygon on its way down the tree, with what the choice needs to know about it.
#[derive(Debug, Clone)]
pub(crate) struct Fragment {
    pub polygon: Box<Polygon>,
    /// A place in the planes. Fragments are kept in this order.
    pub plane: u32,
    pub is_hint: bool,
    area: f32,
    center: Vec3A,
    half_size: Vec3A,
}

impl Fragment {
    pub fn new(polygon: Polygon, plane: u32, is_hint: bool) -> Self {
        let (bounds, area) = (polygon.bounds(), polygon.area() as f32);
        Self {
            polygon: polygon.into(),
            plane,
            is_hint,
            area,
            center: bounds.center().into(),
            half_size: bounds.half_size().into(),
        }
    }
}

/// How many planes are tried at a node.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Effort {
    /// For a tree that is only used to find the outside.
    Quick,
    Thorough,
}

struct Candidate {
    plane: u32,
    /// The area in the plane, less for a slanted one and far more for a hint.
    weight: f32,
}

/// Large walls make good splits, as the portals beside them are small; splits that cut many faces
/// or leave one side nearly empty make poor ones.
pub(crate) fn choose(fragments: &[Fragment], planes: &[DPlane], effort: Effort) -> u32 {
    let candidate = |group: &[Fragment]| {
        let is_axial = planes[group[0].plane as usize].normal.abs().max_element() == 1.0;
        let area: f32 = group
            .iter()
            .map(|fragment| fragment.area * if fragment.is_hint { 64.0 } else { 1.0 })
            .sum();
        Candidate { plane: group[0].plane, weight: area / if is_axial { 1.0 } else { 8.0 } }
    };
    let mut candidates: Vec<_> =
        fragments.chunk_by(|a, b| a.plane == b.plane).map(candidate).collect();
    if let [only] = &candidates[..] {
        return only.plane;
    }
    let tried = match effort {
        Effort::Quick => 3,
        Effort::Thorough => 24,
    } + fragments.len() / 256;
    let tried = tried.min(48);
    if candidates.len() > tried {
        // Half are the heaviest; the rest are spread evenly, so that some are near the middle.
        let spread: Vec<_> = (1..=tried / 2)
            .map(|i| i * candidates.len() / (tried / 2 + 1))
            .map(|i| Candidate { ..candidates[i] })
            .collect();
        candidates.select_nth_unstable_by(tried / 2, |a, b| {
            b.weight.total_cmp(&a.weight).then(a.plane.cmp(&b.plane))
        });
        candidates.truncate(tried / 2 + 1);
        candidates.extend(spread);
    }
    let scored = candidates.iter().map(|candidate| {
        (score(candidate, &planes[candidate.plane as usize], fragments), candidate.plane)
    });
    scored
        .max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))
        .map_or(fragments[0].plane, |(_, plane)| plane)
}

fn score(candidate: &Candidate, plane: &DPlane, fragments: &[Fragment]) -> f32 {
    let (normal, offset) = (plane.normal.as_vec3a(), plane.offset as f32);
    let (mut front, mut back, mut cut) = (0, 0, 0);
    for fragment in fragments.iter().filter(|fragment| fragment.plane != candidate.plane) {
        let (distance, reach) = (
            normal.dot(fragment.center) - offset,
            normal.abs().dot(fragment.half_size) - TOLERANCE as f32 * 4.0,
        );
        let (in_front, behind) = (distance + reach > 0.0, distance - reach < 0.0);
        (front, back, cut) = (
            front + u32::from(in_front),
            back + u32::from(behind),
            cut + u32::from(in_front && behind),
        );
    }
    let count = fragments.len() as f32;
    let balance = (front.min(back) as f32 + 1.0) / count;
    // Tuned for the tightest PVS over real maps. Among a handful of fragments balance hardly matters.
    candidate.weight.powf(0.1) * balance.powf((count / 10.0).min(1.0)) / (cut as f32 + 0.25)
}
