//! Removes the parts of brush sides that other brushes hide.

use crate::shapes::{Piece, Shape, Shapes};
use crate::{Brush, Error, Fill, Progress, Step, Surface, TOLERANCE};
use embrasure_scene::Invalid;
use embrasure_scene::convex::{Placement, Polygon};
use glam::DVec3;
use rayon::prelude::*;
use smallvec::SmallVec;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Fails if so many brushes lie in one another that cutting each by each would seem to hang. In real
/// maps a brush's box touches a few dozen others.
pub(crate) fn check_crowding(shapes: &Shapes) -> Result<(), Error> {
    let (limit, pairs) = ((1 << 22) + shapes.all.len() * 256, AtomicUsize::new(0));
    shapes.all.par_chunks(64).try_for_each(|some| {
        let own = some.iter().map(|shape| shapes.index.touching(shape.bounds).count()).sum();
        if pairs.fetch_add(own, Relaxed) + own > limit {
            return Err(Invalid(format!(
                "its brushes overlap more often than the limit of {limit}"
            ))
            .into());
        }
        Ok(())
    })
}

/// What one brush removes of another's faces.
#[derive(Debug, Clone, Copy)]
struct Hiding {
    /// What is inside it, or pressed against it.
    inside: bool,
    /// What lies in one of its own faces and looks the same way.
    flush: bool,
}

fn hiding((by, by_number): (&Brush, u32), (of, of_number): (&Brush, u32)) -> Option<Hiding> {
    let rank =
        |brush: &Brush, number| (brush.fill.is_opaque(), brush.is_structural(), brush.fill, number);
    let outranks = rank(by, by_number) > rank(of, of_number);
    let alike = by.fill == of.fill && by.fill >= Fill::Blocker;
    match () {
        _ if by.part != of.part || by_number == of_number => None,
        _ if by.fill.is_opaque() => Some(Hiding { inside: true, flush: outranks }),
        _ if alike => Some(Hiding {
            inside: by.fill == Fill::Blocker || !of.keep_touching_faces,
            flush: outranks,
        }),
        _ if by.fill.is_liquid() && of.fill.is_liquid() && by.fill > of.fill => {
            Some(Hiding { inside: true, flush: true })
        }
        _ => None,
    }
}

/// The parts of a polygon that are left, and whether what was removed lay in a face of the brush;
/// `None` if nothing is removed.
fn subtract(
    polygon: &Polygon,
    normal: DVec3,
    shape: &Shape,
    hiding: Hiding,
) -> Option<(SmallVec<Polygon, 4>, bool)> {
    let planes = || shape.sides.iter().map(|side| &side.side.plane);
    let is_parallel = |plane_normal: DVec3| plane_normal.dot(normal).abs() > 0.999;
    if planes().any(|plane| {
        polygon.placement(plane, TOLERANCE) == Placement::Front && !is_parallel(plane.normal)
    }) {
        return None;
    }
    let (mut inside, mut left, mut is_flush) = (polygon.clone(), SmallVec::new(), false);
    // Parallel planes go last. Two nearly flush faces are then compared only where they overlap,
    // so both come to the same answer.
    for plane in planes()
        .filter(|p| !is_parallel(p.normal))
        .chain(planes().filter(|p| is_parallel(p.normal)))
    {
        match inside.placement(plane, TOLERANCE) {
            Placement::Front => return None,
            Placement::Back => {}
            Placement::On if !is_parallel(plane.normal) => return None,
            Placement::On => is_flush |= plane.normal.dot(normal) > 0.0,
            Placement::Across => {
                let [front, back] = inside.split(plane, TOLERANCE);
                left.push(front);
                inside = back;
            }
        }
    }
    (if is_flush { hiding.flush } else { hiding.inside }).then_some((left, is_flush))
}

/// What is left of a piece after the brushes that `takes_part` accepts have hidden what they do.
pub(crate) fn exposed(
    shapes: &Shapes,
    piece: Piece,
    takes_part: impl Fn(&Brush) -> bool,
) -> Vec<Piece> {
    let (own, normal) =
        (shapes.all[piece.shape as usize].brush, shapes.side(&piece).side.plane.normal);
    let hider = |number: u32| {
        let shape = &shapes.all[number as usize];
        let hiding = takes_part(shape.brush)
            .then(|| hiding((shape.brush, number), (own, piece.shape)))??;
        Some((number, shape, hiding))
    };
    let mut hiders: SmallVec<_, 32> =
        shapes.index.touching(piece.polygon.bounds()).filter_map(hider).collect();
    hiders.sort_unstable_by_key(|(number, shape, _)| (shape.brush.fill == Fill::Wall, *number));

    let mut parts = vec![piece];
    for (_, shape, hiding) in hiders {
        // Backwards, so that the parts that are added are not cut again.
        for index in (0..parts.len()).rev() {
            let part = &parts[index];
            if part.polygon.bounds().touches(shape.bounds)
                && let Some((left, is_flush)) = subtract(&part.polygon, normal, shape, hiding)
                && (shape.brush.fill != Fill::Wall || is_flush || left.is_empty())
            {
                let Piece { shape, side, .. } = parts.swap_remove(index);
                parts.extend(left.into_iter().map(|polygon| Piece { shape, side, polygon }));
            }
        }
    }
    parts
}

/// Each side of a brush, whole.
pub(crate) fn whole_sides(shapes: &Shapes, shape: u32) -> impl Iterator<Item = Piece> {
    (0..).zip(&shapes.all[shape as usize].sides).map(move |(side, whole)| Piece {
        shape,
        side,
        polygon: whole.polygon.clone(),
    })
}

/// The surfaces where structural space changes from one thing to another, and the hints.
pub(crate) fn structural_boundary(
    shapes: &Shapes,
    progress: &Progress,
) -> Result<Vec<Piece>, Error> {
    let structural: Vec<u32> = (0..)
        .zip(&shapes.all)
        .filter(|(_, shape)| shape.brush.is_structural())
        .map(|(number, _)| number)
        .collect();
    progress.begin(Step::Csg, structural.len());
    let pieces =
        structural.par_iter().filter(|_| progress.advance().is_ok()).flat_map_iter(|&shape| {
            let is_hint = shapes.all[shape as usize].brush.fill == Fill::Hint;
            let sides = whole_sides(shapes, shape)
                .filter(move |piece| !is_hint || shapes.side(piece).side.surface == Surface::Hint);
            sides.flat_map(|piece| exposed(shapes, piece, Brush::is_structural))
        });
    let pieces = pieces.collect();
    progress.check().map(|()| pieces)
}
