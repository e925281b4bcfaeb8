//! Finds the hollows that detail brushes close off. They count as solid, and nothing in them is
//! drawn. The tree that finds them is thrown away, so detail still splits no cell.

use crate::csg::{exposed, whole_sides};
use crate::fill::{CRACK_WIDTH, Filled};
use crate::partition::Partition;
use crate::shapes::Shapes;
use crate::splitter::Effort;
use crate::tree::Tree;
use crate::{Brush, Error, Fill, Progress, Surface};
use embrasure_scene::{Contents, Role, Solid};

use rayon::prelude::*;

pub(crate) struct Pockets {
    /// Its open leaves are all the space that can be reached.
    pub reachable: Partition,
    pub solids: Vec<Solid>,
}

/// A brush with a hidden side might be seen through.
fn is_closed_detail(brush: &Brush) -> bool {
    brush.part == 0
        && !brush.is_structural()
        && brush.fill == Fill::Solid
        && brush.sides.iter().all(|side| side.surface == Surface::Drawn)
}

/// `None` if the level has no such detail, or is not sealed.
pub(crate) fn find(
    shapes: &Shapes,
    filled: &Filled,

    progress: &Progress,
) -> Result<Option<Pockets>, Error> {
    let detail: Vec<u32> = (0..)
        .zip(&shapes.all)
        .filter(|(_, shape)| is_closed_detail(shape.brush))
        .map(|(number, _)| number)
        .collect();
    if detail.is_empty() || !filled.sealed {
        return Ok(None);
    }
    let closes = |brush: &Brush| brush.is_structural() || is_closed_detail(brush);
    let of_detail = detail.par_iter().flat_map_iter(|&shape| {
        whole_sides(shapes, shape).flat_map(|piece| exposed(shapes, piece, closes))
    });
    let of_walls = filled
        .boundary
        .par_iter()
        .filter(|piece| shapes.all[piece.shape as usize].brush.fill.is_opaque());
    let pieces: Vec<_> = of_detail
        .filter(|piece| filled.partition.is_seen(shapes, piece))
        .chain(of_walls.cloned())
        .collect();

    let space_at = |point| {
        filled
            .partition
            .space_at(point)
            .filter(|_| shapes.fills_at(point, is_closed_detail).next().is_none())
    };
    let mut reachable = Partition::new(
        Tree::build(shapes, &pieces, Effort::Quick, progress)?,
        CRACK_WIDTH,
        space_at,
    );
    let starts = filled.occupants.iter().map(|&point| reachable.tree.leaf_at(point));
    let reached = reachable.flood(starts, |_, _| true);
    let pockets = reachable.fill_unreached(&reached);
    // With every occupant buried in detail, there is no telling which hollow is the level.
    let is_anything_left = reachable.spaces.iter().any(Option::is_some);
    let solid = |leaf| Solid {
        sides: reachable.solid_sides(leaf),
        contents: Contents::Solid,
        role: Role::Wall,
        part: 0,
    };
    let solids = pockets.into_iter().map(solid).filter(|solid| solid.sides.len() >= 4).collect();
    Ok(is_anything_left.then_some(Pockets { solids, reachable }))
}
