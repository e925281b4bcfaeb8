//! Joins the leaves of a partition edge to edge, and finds the sector of each.
//!
//! Every corner on a split becomes a corner of the leaves on both its sides. So no crack opens
//! between faces, and a ray that leaves one cell is in the next whatever the rounding.

use super::partition::{Partition, Split};
use super::{Line, SectorCell, SectorEdge, Side};
use crate::{Invalid, require};
use glam::{DVec2, IVec2, Vec2};
use std::collections::{HashMap, VecDeque};
use std::ops::Range;

/// Metres within which corners become one.
const WELD: f32 = 1.0 / 2048.0;
/// Metres. A narrower gap between walls is closed, and the floor runs on through a wider one.
const LEAST_GAP: f32 = 1.0 / 8.0;

/// The most spans that all lines together may cover.
const MAX_COVERED: usize = 1 << 24;

#[derive(Default)]
struct Welder(HashMap<IVec2, Vec2>);

impl Welder {
    fn weld(&mut self, point: DVec2) -> Vec2 {
        let square = (point / f64::from(WELD)).round().as_ivec2();
        let mut around =
            [4, 1, 3, 5, 7, 0, 2, 6, 8].into_iter().map(|n| square + IVec2::new(n % 3, n / 3) - 1);
        let near = around.find_map(|square| self.0.get(&square).copied());
        *self.0.entry(square).or_insert(near.unwrap_or(point.as_vec2()))
    }
}

/// The corners on one split, in order, and the spans between them.
#[derive(Default)]
struct Seam {
    corners: Vec<Vec2>,
    spans: Vec<[Facing; 2]>,
}

/// One side of a span: the edge that runs with its split, or against it.
#[derive(Clone, Copy, Default)]
struct Facing {
    /// A line, and which of its sides this is.
    line: Option<(u32, usize)>,
    edge: Option<usize>,
}

/// Orders the corners on a split, and tells apart those that are equally far along it.
fn order(split: &Split, a: &Vec2, b: &Vec2) -> std::cmp::Ordering {
    let key =
        |corner: &Vec2| [corner.as_dvec2().dot(split.axis.along), corner.x.into(), corner.y.into()];
    key(a).partial_cmp(&key(b)).unwrap_or(std::cmp::Ordering::Equal)
}

impl Seam {
    /// The spans from one corner to another, and 1 if that is against the split.
    fn between(
        &self,
        split: &Split,
        ends: [Vec2; 2],
    ) -> (impl Iterator<Item = usize> + use<>, usize) {
        let [from, to] = ends
            .map(|end| self.corners.partition_point(|corner| order(split, corner, &end).is_lt()));
        ((from..to).chain((to..from).rev()), usize::from(to < from))
    }
}

struct Edge {
    ends: [Vec2; 2],
    leaf: usize,
    line: Option<(u32, usize)>,
    twin: Option<usize>,
}

impl Edge {
    fn length(&self) -> f32 {
        self.ends[0].distance(self.ends[1])
    }
}

/// The edges of all leaves, and each leaf's stretch of them.
fn join(tree: &Partition, lines: &[Line]) -> Result<(Vec<Edge>, Vec<Range<usize>>), Invalid> {
    let (mut welder, mut covered) = (Welder::default(), 0);
    lines.iter().flat_map(|line| line.ends).for_each(|end| _ = welder.weld(end.into()));
    let mut seams: Vec<Seam> = tree.splits.iter().map(|_| Seam::default()).collect();
    let outlines = || {
        tree.leaves.iter().map(|outline| {
            let pairs = outline.iter().zip(outline.iter().cycle().skip(1));
            pairs.map(|(&(from, split), &(to, _))| (split as usize, [from, to]))
        })
    };
    for (split, ends) in outlines().flatten() {
        seams[split].corners.extend(ends.map(|end| welder.weld(end)));
    }
    for (seam, split) in seams.iter_mut().zip(&tree.splits) {
        seam.corners.extend(
            split.stretches.iter().flat_map(|stretch| stretch.ends).map(|end| welder.weld(end)),
        );
        seam.corners.sort_unstable_by(|a, b| order(split, a, b));
        seam.corners.dedup();
        seam.spans.resize(seam.corners.len(), Default::default());
        for stretch in &split.stretches {
            let (spans, way) = seam.between(split, stretch.ends.map(|end| welder.weld(end)));
            covered += spans.size_hint().0;
            require!(covered <= MAX_COVERED, "too many lines lie on top of each other");
            for (span, side) in spans.flat_map(|span| [(span, 0), (span, 1)]) {
                // Where lines overlap, one that faces this way counts.
                let known = &mut seam.spans[span][way ^ side].line;
                if known.is_none_or(|(line, side)| lines[line as usize].sides[side].is_none()) {
                    *known = Some((stretch.line, side));
                }
            }
        }
    }
    let (mut edges, mut ranges) = (Vec::<Edge>::new(), Vec::new());
    for (leaf, outline) in outlines().enumerate() {
        let first = edges.len();
        for (split, ends) in outline {
            let seam = &mut seams[split];
            let (spans, way) = seam.between(&tree.splits[split], ends.map(|end| welder.weld(end)));
            for span in spans {
                let (number, facings) = (edges.len(), &mut seam.spans[span]);
                let twin = facings[1 - way].edge.take();
                match twin {
                    Some(twin) => edges[twin].twin = Some(number),
                    None => facings[way].edge = Some(number),
                }
                let ends = [span + way, span + 1 - way].map(|corner| seam.corners[corner]);
                edges.push(Edge { ends, leaf, line: facings[way].line, twin });
            }
        }
        ranges.push(first..edges.len());
    }
    Ok((edges, ranges))
}

/// For each leaf, the sector that most of the lines around it face it with; none outside the level.
///
/// A line with one sector on both sides has no say, so a sector that only refers to itself is drawn
/// as the one around it.
fn sectors_of_leaves(edges: &[Edge], leaves: &[Range<usize>], lines: &[Line]) -> Vec<Option<u32>> {
    let bounding = |edge: &Edge| edge.line.filter(|&(line, _)| !lines[line as usize].is_inner());
    let vote = |leaf: &Range<usize>| {
        let named = |edge: &Edge| {
            let (line, side) = bounding(edge)?;
            Some((lines[line as usize].sides[side].map(|side| side.sector), edge.length()))
        };
        let mut votes: Vec<_> = edges[leaf.clone()].iter().filter_map(named).collect();
        votes.sort_by_key(|(sector, _)| *sector);
        let totals = votes
            .chunk_by(|a, b| a.0 == b.0)
            .map(|same| (same[0].0, same.iter().map(|vote| vote.1).sum::<f32>()));
        let weight = |&(sector, length): &(Option<u32>, f32)| {
            if sector.is_some() { length } else { length.min(LEAST_GAP) }
        };
        totals.max_by(|a, b| weight(a).total_cmp(&weight(b))).map(|(sector, _)| sector)
    };
    let mut found: Vec<Option<Option<u32>>> = leaves.iter().map(vote).collect();
    let gaps = |leaf: usize| {
        let open = edges[leaves[leaf].clone()].iter().filter(|edge| bounding(edge).is_none());
        open.filter_map(|edge| Some((edges[edge.twin?].leaf, edge.length())))
    };
    let mut queue: VecDeque<usize> =
        (0..leaves.len()).filter(|&leaf| found[leaf].is_some()).collect();
    while let Some(leaf) = queue.pop_front() {
        for (next, _) in gaps(leaf) {
            if found[next].is_none() {
                found[next] = found[leaf];
                queue.push_back(next);
            }
        }
    }
    let spilt = |leaf: usize| {
        gaps(leaf)
            .filter(|(_, width)| *width > LEAST_GAP)
            .find_map(|(next, _)| found[next].flatten())
    };
    (0..leaves.len()).map(|leaf| found[leaf].flatten().or_else(|| spilt(leaf))).collect()
}

/// The cells, their edges, and the cell of each leaf.
pub(super) type Built = (Vec<SectorCell>, Vec<SectorEdge>, Vec<Option<u32>>);

pub(super) fn build(tree: &Partition, lines: &[Line]) -> Result<Built, Invalid> {
    let (edges, leaves) = join(tree, lines)?;
    let (mut cells, mut places, mut count) = (Vec::new(), vec![None; edges.len()], 0);
    let mut add_cell = |(leaf, sector): (&Range<usize>, Option<u32>)| {
        let (sector, first) = (sector.filter(|_| !leaf.is_empty())?, count);
        count += leaf.len() as u32;
        places[leaf.clone()].iter_mut().zip(first..).for_each(|(place, new)| *place = Some(new));
        cells.push(SectorCell { sector, edges: first..count });
        Some(cells.len() as u32 - 1)
    };
    let cell_of_leaf: Vec<_> =
        leaves.iter().zip(sectors_of_leaves(&edges, &leaves, lines)).map(&mut add_cell).collect();
    let line_of = |edge: &Edge| edge.line.map(|(line, side)| (&lines[line as usize], side));
    let is_wall = |edge: &Edge| line_of(edge).is_some_and(|(line, _)| line.sides.contains(&None));
    let finished = edges.iter().filter_map(|edge| {
        let cell = cell_of_leaf[edge.leaf]?;
        let side = line_of(edge).and_then(|(line, side)| {
            let own = line.sides[side].or(line.sides[1 - side])?;
            Some(Side {
                offset: own.offset + Vec2::X * edge.ends[0].distance(line.ends[side]),
                ..own
            })
        });
        Some(SectorEdge {
            ends: edge.ends,
            cell,
            twin: edge
                .twin
                .filter(|&twin| !is_wall(edge) && !is_wall(&edges[twin]))
                .and_then(|twin| places[twin]),
            side: Side { sector: cells[cell as usize].sector, ..side.unwrap_or_default() },
            blocks: line_of(edge).is_some_and(|(line, _)| line.blocks),
        })
    });
    let finished = finished.collect();
    Ok((cells, finished, cell_of_leaf))
}
