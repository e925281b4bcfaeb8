//! Follows the beams from one portal through all that they reach.

use super::EPSILON;
use super::octagon::{Frame, Lanes, Octagon, load};
use super::separators::Separators;
use embrasure_scene::Portal;
use fearless_simd::{Simd, dispatch, prelude::*};
use glam::Vec3;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// One way through a portal.
#[derive(Debug, Clone, Copy)]
struct Exit {
    frame: u32,
    /// The cell that it leads into.
    into: u32,
    /// Points into that cell.
    normal: Vec3,
    center: Vec3,
    radius: f32,
}

pub(super) struct Graph {
    frames: Vec<Frame>,
    /// Grouped by the cell that they lead out of.
    exits: Vec<Exit>,
    first_exits: Vec<usize>,
}

impl Graph {
    pub fn new(cells: usize, portals: &[Portal]) -> Self {
        let (frames, sides): (Vec<_>, Vec<_>) =
            portals.par_iter().filter_map(|p| Some((Frame::new(p)?, p.cells))).unzip();
        let mut exits = Vec::with_capacity(frames.len() * 2);
        for (number, (frame, [back, front])) in (0..).zip(frames.iter().zip(sides)) {
            let exit = Exit {
                frame: number,
                into: front,
                normal: frame.normal,
                center: frame.origin,
                radius: frame.radius,
            };
            exits
                .extend([(back, exit), (front, Exit { into: back, normal: -exit.normal, ..exit })]);
        }
        exits.sort_by_key(|(from, _)| *from);
        let first_exits = (0..=cells)
            .map(|cell| exits.partition_point(|(from, _)| (*from as usize) < cell))
            .collect();
        Self { frames, exits: exits.into_iter().map(|(_, exit)| exit).collect(), first_exits }
    }

    fn exits_of(&self, cell: usize) -> std::ops::Range<usize> {
        self.first_exits[cell]..self.first_exits[cell + 1]
    }
}

/// The parts of the source and of an exit that lines of sight between the two may use.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
struct Beam {
    source: Lanes,
    target: Lanes,
}

#[derive(Debug, Clone, Copy, Default)]
struct Visit {
    /// The beam is from the current source only if this is its number, counted from 1.
    source: u32,
    is_queued: bool,
}

/// One thread's working memory.
pub(super) struct Flow<'a> {
    graph: &'a Graph,
    simd: fearless_simd::Level,
    beams: Vec<Beam>,
    visits: Vec<Visit>,
    /// Exits whose beams have grown, nearest first, so that most are complete before they go on.
    /// The distance is in the high half.
    queue: BinaryHeap<Reverse<u64>>,
}

impl<'a> Flow<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let exits = graph.exits.len();
        let (beams, visits) = (vec![Beam::default(); exits], vec![Visit::default(); exits]);
        Self { graph, simd: fearless_simd::Level::new(), beams, visits, queue: BinaryHeap::new() }
    }

    /// Sets the bit of every cell that may be seen from `cell`.
    pub fn mark_seen_from(&mut self, cell: usize, row: &mut [u64]) {
        for source in self.graph.exits_of(cell) {
            dispatch!(self.simd, simd => self.flow_from(simd, source, row));
        }
    }

    #[inline(always)]
    fn flow_from<S: Simd>(&mut self, simd: S, source_number: usize, row: &mut [u64]) {
        let graph = self.graph;
        let stamp = source_number as u32 + 1;
        let start = graph.exits[source_number];
        let source_frame = &graph.frames[start.frame as usize];
        self.beams[source_number] = Beam { source: source_frame.whole, target: source_frame.whole };
        self.queue.push(Reverse(source_number as u64));

        while let Some(Reverse(entry)) = self.queue.pop() {
            let number = entry as u32 as usize;
            let (through, beam) = (&graph.exits[number], &self.beams[number]);
            self.visits[number].is_queued = false;
            row[through.into as usize / 64] |= 1 << (through.into % 64);
            let source = Octagon::new(source_frame, load(simd, &beam.source));
            let pass =
                Octagon::new(&graph.frames[through.frame as usize], load(simd, &beam.target));
            let onwards = Separators::new((&source, start.normal), (&pass, through.normal));

            for next in graph.exits_of(through.into as usize) {
                let exit = &graph.exits[next];
                // The way back, and any other exit on that side of the cell.
                let turns_back = exit.normal.dot(through.normal) < -0.99999
                    && through.normal.dot(exit.center - through.center) < EPSILON;
                if turns_back
                    || exit.frame == start.frame
                    || onwards.exclude(exit.center, exit.radius)
                {
                    continue;
                }
                let frame = &graph.frames[exit.frame as usize];
                let is_known = self.visits[next].source == stamp;
                let (known_source, known_target) =
                    (load(simd, &self.beams[next].source), load(simd, &self.beams[next].target));
                let source_is_known =
                    is_known && source.reach.simd_le(known_source + EPSILON).all_true();
                let mut target = Octagon::new(frame, load(simd, &frame.whole));
                if source_is_known && target.reach.simd_le(known_target + EPSILON).all_true() {
                    continue;
                }
                let mut narrowed = source;
                let is_open = keep_beyond(&mut narrowed, -exit.normal, exit.center, -start.normal)
                    && onwards.clip(&mut target)
                    && keep_beyond(&mut target, start.normal, start.center, exit.normal);
                if !is_open {
                    continue;
                }
                // The same planes, seen from the other end, narrow the source.
                if !source_is_known
                    && number != source_number
                    && !Separators::new((&target, -exit.normal), (&pass, -through.normal))
                        .clip(&mut narrowed)
                {
                    continue;
                }

                let (mut source_reach, mut target_reach) = (narrowed.reach, target.reach);
                if is_known {
                    if (source_reach.simd_le(known_source + EPSILON)
                        & target_reach.simd_le(known_target + EPSILON))
                    .all_true()
                    {
                        continue;
                    }
                    (source_reach, target_reach) =
                        (source_reach.max(known_source), target_reach.max(known_target));
                }
                self.beams[next] =
                    Beam { source: source_reach.to_array(), target: target_reach.to_array() };
                if !std::mem::replace(
                    &mut self.visits[next],
                    Visit { source: stamp, is_queued: true },
                )
                .is_queued
                {
                    let distance = exit.center.distance_squared(start.center);
                    self.queue.push(Reverse(u64::from(distance.to_bits()) << 32 | next as u64));
                }
            }
        }
    }
}

/// Keeps the part of an octagon that is in front of a plane; false if there is none. One that lies
/// in the plane and `faces` the same way stays whole: the cell between is just very thin.
#[inline(always)]
fn keep_beyond<S: Simd>(octagon: &mut Octagon<S>, normal: Vec3, point: Vec3, faces: Vec3) -> bool {
    let heights = octagon.along(normal, point);
    octagon.keep_positive(heights)
        || (heights.simd_ge(-EPSILON).all_true() && normal.dot(faces) > 0.99)
}
