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
use embrasure_scene::{Portal, Pvs, PvsRow};
use flow::{Flow, Graph};
use rayon::prelude::*;
use std::sync::{Mutex, PoisonError};

/// Metres within which a point counts as on a plane: 1/64 of a map unit.
const EPSILON: f32 = 1.0 / 2048.0;

/// Computes which of `cells` convex cells may see which through the portals.
pub fn visibility(cells: usize, portals: &[Portal], progress: &Progress) -> Result<Pvs, Error> {
    Error::check_limit("cells", cells, Pvs::MAX_CELLS)?;
    Portal::check_all(portals, cells)?;
    progress.begin(Step::Visibility, cells);
    let graph = Graph::new(cells, portals);
    let flows: Vec<_> =
        (0..rayon::current_num_threads()).map(|_| Mutex::new(Flow::new(&graph))).collect();
    let seen_from = |cell: usize| {
        let mut flow = flows[rayon::current_thread_index().unwrap_or(0)]
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let mut row = vec![0; cells.div_ceil(64)];
        flow.mark_seen_from(cell, &mut row);
        let (first_word, words) = PvsRow::new(0, &row).span();
        progress.advance().map(|()| (first_word, words.to_vec()))
    };
    let spans: Vec<_> =
        (0..cells).into_par_iter().with_max_len(4).map(seen_from).collect::<Result<_, _>>()?;

    let rows: Vec<_> =
        spans.iter().map(|(first_word, words)| PvsRow::new(*first_word, words)).collect();
    Ok(Pvs::from_rows(cells, |cell, row| {
        for other in rows[cell].cells().map(|other| other as usize) {
            row[other / 8] |= u8::from(rows[other].has(cell as u32)) << (other % 8);
        }
    })?)
}
