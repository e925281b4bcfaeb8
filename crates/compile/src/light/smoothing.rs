//! Gives curved brushwork the normals of a curve.

use super::Lighting;
use super::facets::{Facet, corner_key};
use glam::Vec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

fn are_joined(a: &Facet, b: &Facet, lighting: &Lighting) -> bool {
    let [Some(first), Some(second)] = [a, b].map(|facet| lighting.coat(facet.material).smoothing)
    else {
        return false;
    };
    let is_concave = (b.center() - a.center()).dot(a.normal - b.normal) > 0.0;
    let limit = match is_concave {
        true => first.concave.min(second.concave),
        false => first.convex.min(second.convex),
    };
    // The two sides of a sheet, such as a fence, share their corners but are not one surface.
    first.group == second.group && a.normal.dot(b.normal) >= (limit.min(3.0) + 1e-3).cos()
}

/// A facet at one of its corners.
#[derive(Clone, Copy)]
struct Wedge {
    facet: u32,
    /// The corners before and after.
    ends: [Vec3; 2],
    weight: f32,
}

/// The mean normal of the wedges that can be reached from one over smooth edges.
fn mean_normal(wedges: &[Wedge], own: &Facet, facets: &[Facet], lighting: &Lighting) -> Vec3 {
    let facet = |wedge: &Wedge| &facets[wedge.facet as usize];
    let (mut joined, mut others): (SmallVec<Wedge, 8>, SmallVec<Wedge, 8>) =
        wedges.iter().copied().partition(|wedge| std::ptr::eq(facet(wedge), own));
    let mut next = 0;
    while let Some(&from) = joined.get(next) {
        next += 1;
        others.retain(|to| {
            let shares_edge = from.ends[0] == to.ends[1] || from.ends[1] == to.ends[0];
            let is_joined = shares_edge && are_joined(facet(&from), facet(to), lighting);
            joined.extend(is_joined.then_some(*to));
            !is_joined
        });
    }
    let sum: Vec3 = joined.iter().map(|wedge| facet(wedge).normal * wedge.weight).sum();
    Some(sum.normalize_or_zero()).filter(|mean| mean.dot(own.normal) > 0.1).unwrap_or(own.normal)
}

/// Sets the corner normals of the brush faces that ask for it: the mean over the faces that meet
/// there, weighted by angle and area so that a wall stays flat beside a small bevel.
pub(super) fn smooth(facets: &mut [Facet], lighting: &Lighting) {
    let asks = |facet: &Facet| {
        facet.triangle.is_none() && lighting.coat(facet.material).smoothing.is_some()
    };
    let mut meeting: FxHashMap<[u32; 4], SmallVec<Wedge, 4>> = FxHashMap::default();
    for (number, facet) in (0..).zip(&*facets).filter(|(_, facet)| asks(facet)) {
        let (count, area) = (facet.corners.len(), facet.area());
        for (index, &corner) in facet.corners.iter().enumerate() {
            let ends = [count - 1, 1].map(|step| facet.corners[(index + step) % count]);
            let weight = (ends[0] - corner).angle_between(ends[1] - corner) * area;
            let wedge = Wedge { facet: number, ends, weight };
            meeting.entry(corner_key(facet.part, corner)).or_default().push(wedge);
        }
    }
    let normals_of = |facet: &Facet| {
        let at = |&corner: &Vec3| {
            mean_normal(&meeting[&corner_key(facet.part, corner)], facet, facets, lighting)
        };
        let normals: Vec<Vec3> = asks(facet).then(|| facet.corners.iter().map(at).collect())?;
        normals.iter().any(|normal| !normal.abs_diff_eq(facet.normal, 1e-3)).then_some(normals)
    };
    let all: Vec<_> = facets.par_iter().map(normals_of).collect();
    for (facet, normals) in facets.iter_mut().zip(all) {
        normals.into_iter().for_each(|normals| facet.normals = normals);
    }
}
