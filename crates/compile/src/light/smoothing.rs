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

/// Sets the corner normals of the brush faces that ask for it: the mean over the faces that meet
/// there, weighted by angle and area so that a wall stays flat beside a small bevel.
pub(super) fn smooth(facets: &mut [Facet], lighting: &Lighting) {
    let asks = |facet: &Facet| {
        facet.triangle.is_none() && lighting.coat(facet.material).smoothing.is_some()
    };
    let mut meeting: FxHashMap<[u32; 4], SmallVec<[(u32, f32); 4]>> = FxHashMap::default();
    for (number, facet) in (0..).zip(&*facets).filter(|(_, facet)| asks(facet)) {
        let (count, area) = (facet.corners.len(), facet.area());
        for (index, &corner) in facet.corners.iter().enumerate() {
            let [before, after] = [count - 1, 1].map(|step| facet.corners[(index + step) % count]);
            let angle = (before - corner).angle_between(after - corner);
            meeting.entry(corner_key(facet.part, corner)).or_default().push((number, angle * area));
        }
    }
    let normals_of = |facet: &Facet| {
        let at = |&corner: &Vec3| {
            let others = meeting[&corner_key(facet.part, corner)].iter();
            let others = others.map(|&(other, weight)| (&facets[other as usize], weight));
            let joined = others.filter(|(other, _)| are_joined(facet, other, lighting));
            let sum: Vec3 = joined.map(|(other, weight)| other.normal * weight).sum();
            sum.normalize_or(facet.normal)
        };
        let normals: Vec<Vec3> = asks(facet).then(|| facet.corners.iter().map(at).collect())?;
        normals.iter().any(|normal| !normal.abs_diff_eq(facet.normal, 1e-3)).then_some(normals)
    };
    let all: Vec<_> = facets.par_iter().map(normals_of).collect();
    for (facet, normals) in facets.iter_mut().zip(all) {
        normals.into_iter().for_each(|normals| facet.normals = normals);
    }
}
