//! The potentially visible set, from the portals between convex cells.
//!
//! As in Teller's *Visibility Computations in Densely Occluded Polyhedral Environments* (1992),
//! sight flows from each portal through the others, narrowed by the planes that separate them.
//! Following each chain of portals apart takes exponential time, so here all the chains that
//! arrive at a portal are merged into one beam: the part of the source and the part of that portal
//! which any of them uses. Merging only adds lines of sight, so the result stays conservative.
//! Sight is symmetric, so two cells are linked only if the flow from each finds the other.

mod flow;
mod octagon;
mod separators;

use crate::{Error, Progress, Step};
use embrasure_scene::{Portal, Pvs};
use flow::{Flow, Graph};
use rayon::prelude::*;

/// Metres within which a point counts as on a plane: 1/64 of a map unit.
const EPSILON: f32 = 1.0 / 2048.0;

/// Computes which of `cells` convex cells may see which through the portals.
pub fn visibility(cells: usize, portals: &[Portal], progress: &Progress) -> Result<Pvs, Error> {
    Error::check_limit("cells", cells, Pvs::MAX_CELLS)?;
    Portal::check_all(portals, cells)?;
    progress.begin(Step::Visibility, cells);
    let graph = Graph::new(cells, portals);
    let row_bytes = cells.div_ceil(8).max(1);
    let mut rows = vec![0u8; cells * row_bytes];
    let flows: Vec<_> = (0..rayon::current_num_threads())
        .map(|_| std::sync::Mutex::new(Flow::new(&graph)))
        .collect();
    rows.par_chunks_mut(row_bytes).with_max_len(4).enumerate().try_for_each(|(cell, row)| {
        let flow = &flows[rayon::current_thread_index().unwrap_or(0)];
        flow.lock().unwrap_or_else(std::sync::PoisonError::into_inner).mark_seen_from(cell, row);
        progress.advance()
    })?;

    let sees = |from: usize, to: usize| rows[from * row_bytes + to / 8] >> (to % 8) & 1 == 1;
    Ok(Pvs::from_rows(cells, |cell, row| {
        for (index, (both, &seen)) in row
            .iter_mut()
            .zip(&rows[cell * row_bytes..])
            .enumerate()
            .filter(|(_, (_, seen))| **seen != 0)
        {
            *both = (0..8)
                .filter(|bit| seen >> bit & 1 == 1 && sees(index * 8 + bit, cell))
                .map(|bit| 1 << bit)
                .sum();
        }
    })?)
}
