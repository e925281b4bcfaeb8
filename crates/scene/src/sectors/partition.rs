//! Cuts the map along its lines until every piece is convex: a BSP tree in two dimensions.

use super::Line;
use crate::{Child, Invalid, require};
use glam::{DVec2, Vec2};

/// Metres within which a point is on a split.
const ON: f64 = 1e-6;
/// Metres of room around the lines, into which the floor of a sector that is not closed runs on.
const MARGIN: f32 = 2.0;
/// How many lines are tried for each split.
const TRIES: usize = 24;
/// Lines that all cross each other make pieces by the square of their number.
const MAX_PIECES: usize = 1 << 20;

/// A stretch of a line.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    pub line: u32,
    pub ends: [DVec2; 2],
}

#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub origin: DVec2,
    /// Of length one.
    pub along: DVec2,
}

impl Axis {
    fn through([from, to]: [Vec2; 2]) -> Self {
        Self { origin: from.into(), along: (to.as_dvec2() - from.as_dvec2()).normalize() }
    }

    /// Metres to its right, or exactly 0.
    fn distance(&self, point: DVec2) -> f64 {
        let distance = self.along.perp_dot(point - self.origin);
        if distance.abs() < ON { 0.0 } else { distance }
    }
}

pub(super) struct Split {
    pub axis: Axis,
    /// Right, then left.
    pub children: [Child; 2],
    /// What lies on it.
    pub stretches: Vec<Stretch>,
}

/// Each corner, clockwise from above, with the split that the edge from it lies on.
pub(super) type Outline = Vec<(DVec2, u32)>;

pub(super) struct Partition {
    pub splits: Vec<Split>,
    /// The first is all that is outside the map, and has no corners.
    pub leaves: Vec<Outline>,
}

/// Each stretch that is cut adds cells, and lopsided splits add depth.
fn cost(axis: &Axis, stretches: &[Stretch], must_part: bool) -> usize {
    let (mut right, mut left, mut cut, mut on) = (0usize, 0usize, 0, 0);
    for stretch in stretches {
        let [from, to] = stretch.ends.map(|end| axis.distance(end));
        match (from.max(to) > 0.0, from.min(to) < 0.0) {
            (true, true) => cut += 1,
            (true, false) => right += 1,
            (false, true) => left += 1,
            (false, false) => on += 1,
        }
    }
    let is_slanted = axis.along.element_product() != 0.0;
    let own = right.abs_diff(left) + cut * 8 + usize::from(is_slanted) * (2 + stretches.len() / 16);
    if must_part && right.min(left) == 0 { usize::MAX } else { own + (stretches.len() - on) }
}

fn choose(stretches: &[Stretch], lines: &[Line]) -> Option<Axis> {
    let tried = stretches.iter().step_by(stretches.len().div_ceil(TRIES).max(1));
    let own = tried.map(|stretch| (Axis::through(lines[stretch.line as usize].ends), false));
    // No line of a round room parts the others, so a large set may be halved through a corner.
    let halving =
        [DVec2::X, DVec2::Y].into_iter().filter(|_| stretches.len() > TRIES * 4).map(|along| {
            let mut corners: Vec<_> = stretches.iter().map(|stretch| stretch.ends[0]).collect();
            let order = |a: &DVec2, b: &DVec2| along.perp_dot(*a).total_cmp(&along.perp_dot(*b));
            (
                Axis {
                    origin: *corners.select_nth_unstable_by(stretches.len() / 2, order).1,
                    along,
                },
                true,
            )
        });
    own.chain(halving)
        .min_by_key(|(axis, must_part)| cost(axis, stretches, *must_part))
        .map(|(axis, _)| axis)
}

/// Those on the right, on the left, and on the axis.
fn sort_out(stretches: Vec<Stretch>, axis: &Axis) -> [Vec<Stretch>; 3] {
    let mut sorted = [const { Vec::new() }; 3];
    for stretch in stretches {
        let ([start, end], [from, to]) = (stretch.ends, stretch.ends.map(|end| axis.distance(end)));
        if from * to < 0.0 {
            let crossing = start.lerp(end, from / (from - to));
            sorted[usize::from(from < 0.0)].push(Stretch { ends: [start, crossing], ..stretch });
            sorted[usize::from(to < 0.0)].push(Stretch { ends: [crossing, end], ..stretch });
        } else {
            sorted[if from + to == 0.0 { 2 } else { usize::from(from + to < 0.0) }].push(stretch);
        }
    }
    sorted
}

/// The part on the right of the axis if `way` is 1, or on its left if it is -1.
fn clipped(outline: &Outline, (axis, split): (&Axis, u32), way: f64) -> Outline {
    let mut kept = Vec::with_capacity(outline.len() + 1);
    for (&(corner, own), &(next, _)) in outline.iter().zip(outline.iter().cycle().skip(1)) {
        let [from, to] = [corner, next].map(|point| axis.distance(point) * way);
        if from >= 0.0 {
            kept.push((corner, if from == 0.0 && to < 0.0 { split } else { own }));
        }
        if from * to < 0.0 {
            kept.push((corner.lerp(next, from / (from - to)), if to < 0.0 { split } else { own }));
        }
    }
    kept
}

impl Partition {
    pub fn new(lines: &[Line]) -> Result<Self, Invalid> {
        // A line inside one sector shows nothing but its middle textures.
        let shows = |line: &Line| {
            line.sides.iter().flatten().any(|side| !line.is_inner() || side.middle.is_some())
        };
        let used = (0..).zip(lines).filter(|(_, line)| shows(line) && line.ends[0] != line.ends[1]);
        let stretches: Vec<_> =
            used.map(|(line, own)| Stretch { line, ends: own.ends.map(DVec2::from) }).collect();
        require!(!stretches.is_empty(), "there are no walls");
        let corners = || lines.iter().flat_map(|line| line.ends);
        let (min, max) = (
            corners().fold(Vec2::MAX, Vec2::min) - MARGIN,
            corners().fold(Vec2::MIN, Vec2::max) + MARGIN,
        );
        let frame = [min, min.with_x(max.x), max, max.with_x(min.x)];
        let rim = |side: usize| Split {
            axis: Axis::through([frame[side], frame[(side + 1) % 4]]),
            children: [Child::Node(side as u32 + 1), Child::Leaf(0)],
            stretches: Vec::new(),
        };
        let mut tree = Self { splits: (0..4).map(rim).collect(), leaves: vec![Vec::new()] };
        let mut pending =
            vec![((3, 0), frame.into_iter().map(DVec2::from).zip(0..).collect(), stretches)];
        let mut work = 0;
        while let Some(((parent, side), outline, stretches)) = pending.pop() {
            work += stretches.len();
            require!(
                tree.leaves.len() < MAX_PIECES && work < MAX_PIECES * 32,
                "the lines are too many, or cross each other too often"
            );
            tree.splits[parent].children[side] = match choose(&stretches, lines) {
                None => {
                    tree.leaves.push(outline);
                    Child::Leaf(tree.leaves.len() as u32 - 1)
                }
                Some(axis) => {
                    let (number, [right, left, on]) =
                        (tree.splits.len(), sort_out(stretches, &axis));
                    let part = |way| clipped(&outline, (&axis, number as u32), way);
                    pending
                        .extend([((number, 1), part(-1.0), left), ((number, 0), part(1.0), right)]);
                    tree.splits.push(Split { axis, children: [Child::Leaf(0); 2], stretches: on });
                    Child::Node(number as u32)
                }
            };
        }
        Ok(tree)
    }
}
