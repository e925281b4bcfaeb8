//! Groups small cells into zones, which are what portal flow walks.
//!
//! Trees have many slivers of cells around trim and steps. Visiting each costs more than its window
//! saves. Flow does not need convex pieces, so merging cells only widens windows a little.

use crate::{Aabb, LevelData, Plane};
use glam::Vec3;
use std::ops::Range;

/// Cubic metres up to which neighbours merge whatever their shapes.
const SMALL: f32 = 64.0;
/// How many times larger the box of a zone may become by taking in a neighbour.
const GROWTH: f32 = 1.1;

/// One way from a zone into another.
#[derive(Debug, Clone)]
pub(crate) struct Exit {
    /// Faces the zone that it leads into.
    pub plane: Plane,
    pub into: u32,
    pub gate: Option<u32>,
    corners: Range<u32>,
    /// The cells right behind it.
    cells: Range<u32>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Zones {
    /// Each cell's zone.
    pub of_cell: Vec<u32>,
    /// The box around each zone.
    pub bounds: Vec<Aabb>,
    /// Grouped by the zone that they lead out of.
    exits: Vec<Exit>,
    first_exits: Vec<u32>,
    corners: Vec<Vec3>,
    cells: Vec<u32>,
}

fn stretch<'a, T>(items: &'a [T], range: &Range<u32>) -> &'a [T] {
    &items[range.start as usize..range.end as usize]
}

/// Merges across the largest portals first, and never across a gate. Returns each cell's zone.
fn merge(level: &LevelData, gates: &[Option<u32>]) -> Vec<u32> {
    let mut parents: Vec<usize> = (0..level.cells.len()).collect();
    let root = |parents: &mut Vec<usize>, mut cell: usize| {
        while parents[cell] != cell {
            (parents[cell], cell) = (parents[parents[cell]], parents[cell]);
        }
        cell
    };
    let mut boxes: Vec<Aabb> = level.cells.iter().map(|cell| cell.bounds).collect();
    let mut at_gate = vec![false; level.cells.len()];
    level
        .portals
        .iter()
        .zip(gates)
        .filter(|(_, gate)| gate.is_some())
        .flat_map(|(portal, _)| portal.cells)
        .for_each(|cell| at_gate[cell as usize] = true);
    let mut order: Vec<_> = level
        .portals
        .iter()
        .map(|portal| {
            (Aabb::around(portal.corners.iter().copied()).half_size().length(), portal.cells)
        })
        .collect();
    order.sort_by(|a, b| b.0.total_cmp(&a.0));

    let volume = |bounds: Aabb| (bounds.max - bounds.min).element_product();
    for (_, cells) in
        order.into_iter().filter(|(_, cells)| !cells.iter().any(|&cell| at_gate[cell as usize]))
    {
        let [a, b] = cells.map(|cell| root(&mut parents, cell as usize));
        let both = boxes[a].union(boxes[b]);
        if volume(both) <= SMALL.max(GROWTH * volume(boxes[a]).max(volume(boxes[b]))) {
            (parents[a.max(b)], boxes[a.min(b)]) = (a.min(b), both);
        }
    }
    let (mut zones, mut count) = (vec![0; parents.len()], 0);
    for cell in 0..parents.len() {
        let first = root(&mut parents, cell);
        zones[cell] = if first == cell { count } else { zones[first] };
        count += u32::from(first == cell);
    }
    zones
}

impl Zones {
    pub fn new(level: &LevelData) -> Self {
        let mut gates = vec![None; level.portals.len()];
        for (number, gate) in (0..).zip(&level.gates) {
            gate.portals.iter().for_each(|&portal| gates[portal as usize] = Some(number));
        }
        let mut zones = Self { of_cell: merge(level, &gates), ..Self::default() };

        // Portals between the same zones in the same upright or level plane become one rectangle.
        let mut ways = Vec::new();
        for (number, (portal, gate)) in level.portals.iter().zip(gates).enumerate() {
            let [back, front] = portal.cells.map(|cell| zones.of_cell[cell as usize]);
            let Some(plane) = portal.plane().filter(|_| back != front) else { continue };
            for (from, into, plane, cell) in [
                (back, front, plane, portal.cells[1]),
                (front, back, plane.flipped(), portal.cells[0]),
            ] {
                let kin = plane.axis().map(|axis| (axis, plane.offset.to_bits())).ok_or(number);
                ways.push(((from, into, gate, kin), plane, cell, &portal.corners));
            }
        }
        ways.sort_by_key(|(key, ..)| *key);
        let count = zones.of_cell.iter().max().map_or(0, |last| last + 1);
        zones.bounds = vec![Aabb::EMPTY; count as usize];
        for (cell, &zone) in level.cells.iter().zip(&zones.of_cell) {
            zones.bounds[zone as usize] = zones.bounds[zone as usize].union(cell.bounds);
        }
        let mut owners = Vec::new();
        for group in ways.chunk_by(|a, b| a.0 == b.0) {
            let ((from, into, gate, _), plane, _, corners) = group[0];
            let (first_corner, first_cell) = (zones.corners.len() as u32, zones.cells.len() as u32);
            if group.len() == 1 {
                zones.corners.extend(corners);
            } else {
                let Aabb { min, max } =
                    Aabb::around(group.iter().flat_map(|(.., corners)| corners.iter().copied()));
                let along = Vec3::AXES[(plane.normal.abs().max_position() + 1) % 3] * (max - min);
                zones.corners.extend([min, min + along, max, max - along]);
            }
            zones.cells.extend(group.iter().map(|(_, _, cell, _)| cell));
            zones.exits.push(Exit {
                plane,
                into,
                gate,
                corners: first_corner..zones.corners.len() as u32,
                cells: first_cell..zones.cells.len() as u32,
            });
            owners.push(from);
        }
        zones.first_exits =
            (0..=count).map(|zone| owners.partition_point(|&from| from < zone) as u32).collect();
        zones
    }

    pub fn count(&self) -> usize {
        self.first_exits.len() - 1
    }

    pub fn exits(&self, zone: u32) -> &[Exit] {
        stretch(
            &self.exits,
            &(self.first_exits[zone as usize]..self.first_exits[zone as usize + 1]),
        )
    }

    pub fn corners(&self, exit: &Exit) -> &[Vec3] {
        stretch(&self.corners, &exit.corners)
    }

    pub fn cells_behind(&self, exit: &Exit) -> &[u32] {
        stretch(&self.cells, &exit.cells)
    }
}
