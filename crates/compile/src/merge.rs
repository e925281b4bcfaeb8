//! Joins polygons of one plane and look into larger convex ones.

use crate::TOLERANCE;
use glam::DVec3;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The numbers of a polygon's corners, counter-clockwise.
pub(crate) type Outline = SmallVec<u32, 8>;

pub(crate) fn edges(outline: &[u32]) -> impl Iterator<Item = (u32, u32)> {
    outline.iter().copied().zip(outline.iter().copied().cycle().skip(1))
}

/// Metres by which `corner` stands out from the line between its neighbours; negative for a dent.
pub(crate) fn bulge([before, corner, after]: [DVec3; 3], normal: DVec3) -> f64 {
    (corner - before).cross(after - before).dot(normal)
        / before.distance(after).max(f64::MIN_POSITIVE)
}

/// The union of two outlines, the first of which has the edge `from`, `to` and the second the same
/// edge backwards, if that union is convex.
fn joined(
    first: &[u32],
    second: &[u32],
    (from, to): (u32, u32),
    points: &[DVec3],
    normal: DVec3,
) -> Option<Outline> {
    let starting_at = |outline: &[u32], start: u32| -> Option<Outline> {
        let place = outline.iter().position(|&corner| corner == start)?;
        Some(outline.iter().cycle().skip(place).take(outline.len() - 1).copied().collect())
    };
    let mut union = starting_at(first, to)?;
    let seam = union.len();
    union.extend(starting_at(second, from)?);
    for place in [seam, 0] {
        let count = union.len();
        let around = [count - 1, 0, 1].map(|step| points[union[(place + step) % count] as usize]);
        match bulge(around, normal) {
            dent if dent < -TOLERANCE / 8.0 => return None,
            flat if flat <= TOLERANCE / 8.0 => _ = union.remove(place),
            _ => {}
        }
    }
    (union.len() >= 3).then_some(union)
}

pub(crate) fn merged(outlines: Vec<Outline>, points: &[DVec3], normal: DVec3) -> Vec<Outline> {
    if outlines.len() < 2 {
        return outlines;
    }
    let mut kept: Vec<Option<Outline>> = Vec::with_capacity(outlines.len());
    let mut owners: FxHashMap<(u32, u32), usize> = FxHashMap::default();
    for mut outline in outlines {
        loop {
            let with_neighbour = |(from, to)| {
                let &owner = owners.get(&(to, from))?;
                Some((owner, joined(&outline, kept[owner].as_ref()?, (from, to), points, normal)?))
            };
            let Some((owner, union)) = edges(&outline).find_map(with_neighbour) else { break };
            (kept[owner], outline) = (None, union);
        }
        owners.extend(edges(&outline).map(|edge| (edge, kept.len())));
        kept.push(Some(outline));
    }
    kept.into_iter().flatten().collect()
}
