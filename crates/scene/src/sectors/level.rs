//! Makes an ordinary level of a sector world. A moving sector is open over all its travel, and its
//! floor, ceiling and walls are a brush object.

use super::faces::{Builder, lifted};
use super::partition::Partition;
use super::{Sector, SectorData, SectorEdge, SectorMap, cells};
use crate::{
    Aabb, BrushObject, Cell, Child, ColorSpace, Contents, Entity, Gate, Invalid, Leaf, Level,
    LevelData, Node, Plane, Portal, Tree,
};
use glam::{Affine3A, Vec2, Vec3};
use std::sync::Arc;

impl LevelData {
    /// A level with cells, portals and a 2D form. Each moving sector that starts shut gets a gate.
    pub fn from_sectors(data: SectorData) -> Result<Self, Invalid> {
        data.check()?;
        let partition = Partition::new(&data.lines)?;
        let (cells, edges, cell_of_leaf) = cells::build(&partition, &data.lines)?;
        let mut cells_of_sector = vec![Vec::new(); data.sectors.len()];
        (0..)
            .zip(&cells)
            .for_each(|(number, cell)| cells_of_sector[cell.sector as usize].push(number));
        let moving = (0..).zip(&data.sectors).filter(|(_, sector)| sector.travel.is_some());
        let mut map = SectorMap {
            movers: moving.map(|(number, _)| number).collect(),
            first_heights: data.sectors.iter().map(|sector| sector.heights).collect(),
            lids: Vec::new(),
            data,
            cells,
            edges,
            cells_of_sector,
        };
        map.lids = map.find_lids();

        let mut level = map.geometry()?;
        level.tree = map.tree(&partition, &cell_of_leaf);
        map.add_portals(&mut level);
        let brush_object = |part| BrushObject { entity: 0, part, transform: Affine3A::IDENTITY };
        level.brush_objects = (1..=map.movers.len() as u32).map(brush_object).collect();
        level.entities = vec![Entity::from_iter([("classname", "worldspawn")])];
        level.environment.ambient = Vec3::splat(0.6);
        Ok(Self {
            sealed: true,
            color_space: ColorSpace::Gamma,
            sectors: Some(Arc::new(map)),
            ..level
        })
    }

    /// The sector that is above or below a place on the map, if the level has a 2D form.
    pub fn sector_at(&self, place: Vec2) -> Option<u32> {
        let (map, mut child) = (self.sectors.as_ref()?, self.tree.root());
        loop {
            child = match child {
                Child::Leaf(leaf) => {
                    return Some(map.cells[self.tree.leaves[leaf as usize].cell? as usize].sector);
                }
                Child::Node(node) => {
                    let Node { plane, children } = self.tree.nodes[node as usize];
                    children[usize::from(
                        plane.normal.y == 0.0 && plane.distance(lifted(place, 0.0)) < 0.0,
                    )]
                }
            }
        }
    }
}

impl Level {
    /// Whether the point is in the floor or ceiling of a moving sector, where that starts.
    pub(crate) fn is_in_mover(&self, point: Vec3) -> bool {
        let in_cell = |map: &Arc<SectorMap>| {
            Some(map.fills(self.cell_at(point)?, [point.y; 2], &map.first_heights))
        };
        self.sectors.as_ref().and_then(in_cell).unwrap_or(false)
    }
}

impl SectorMap {
    fn find_lids(&self) -> Vec<Option<f32>> {
        let (mut lids, mut order) =
            (vec![None; self.sectors.len()], Vec::from_iter(0..self.sectors.len() as u32));
        let top = |sector: u32| self.sectors[sector as usize].reach()[1];
        order.sort_by(|&a, &b| top(b).total_cmp(&top(a)));
        for highest in order {
            let mut pending = vec![highest];
            while let Some(sector) = pending.pop() {
                if self.sectors[sector as usize].is_under_sky() && lids[sector as usize].is_none() {
                    lids[sector as usize] = Some(top(highest));
                    pending
                        .extend(self.edges_of(sector).filter_map(|edge| self.sector_behind(edge)));
                }
            }
        }
        lids
    }

    /// For each zone, whether sky may show in one of its cells.
    pub(crate) fn sky_zones(&self, zones: &crate::zones::Zones) -> Vec<bool> {
        let mut found = vec![false; zones.count()];
        for (number, SectorEdge { side, cell, .. }) in (0..).zip(&self.edges) {
            let sectors = [Some(side.sector), self.sector_behind(number)].into_iter().flatten();
            let flats = sectors.flat_map(|sector| self.sectors[sector as usize].textures);
            let mut all = flats.chain([side.upper, side.middle, side.lower].into_iter().flatten());
            found[zones.of_cell[*cell as usize] as usize] |=
                all.any(|texture| texture == Sector::SKY);
        }
        found
    }

    /// All that a cell may ever span.
    fn reach(&self, cell: u32) -> [f32; 2] {
        let sector = self.cells[cell as usize].sector;
        self.open_span(sector, self.sectors[sector as usize].reach())
    }

    fn bounds(&self, cell: u32) -> Aabb {
        Aabb::around(
            self.outline(cell)
                .flat_map(|place| self.reach(cell).map(|height| lifted(place, height))),
        )
    }

    fn geometry(&self) -> Result<LevelData, Invalid> {
        let mut builder = Builder::new(self, &self.first_heights, 0..self.edges.len() as u32);
        let part =
            |sector: u32| self.movers.binary_search(&sector).map_or(0, |place| place as u32 + 1);
        let mut cells = Vec::with_capacity(self.cells.len());
        for (number, cell) in (0..).zip(&self.cells) {
            let own = part(cell.sector);
            let mut faces: Vec<_> = builder.add_flats(number, own).filter(|_| own == 0).collect();
            for edge in cell.edges.clone() {
                let own = self.mover_of(edge).map_or(0, part);
                faces.extend(builder.add_wall(edge, own).filter(|_| own == 0));
            }
            cells.push(Cell { bounds: self.bounds(number), faces });
        }
        let solid_faces = std::mem::take(&mut builder.solid);
        Ok(LevelData { cells, solid_faces, ..LevelData::new(builder.finish()?) })
    }

    /// Below the upright splits, each cell has one for its floor and one for its top, which both have
    /// the cell in front.
    fn tree(&self, partition: &Partition, cell_of_leaf: &[Option<u32>]) -> Tree {
        let [solid, sky] = [0, 1].map(Child::Leaf);
        let closed = [Contents::Solid, Contents::Sky].map(|contents| Leaf { contents, cell: None });
        let open = (0..self.cells.len() as u32)
            .map(|cell| Leaf { contents: Contents::Empty, cell: Some(cell) });
        let child = |child: Child| match child {
            Child::Leaf(leaf) => cell_of_leaf[leaf as usize]
                .map_or(solid, |cell| Child::Node(partition.splits.len() as u32 + cell * 2)),
            node => node,
        };
        let upright = partition.splits.iter().map(|split| {
            let right = split.axis.along.perp();
            let plane = Plane {
                normal: lifted(right.as_vec2(), 0.0),
                offset: right.dot(split.axis.origin) as f32,
            };
            Node { plane, children: split.children.map(child) }
        });
        let level = (0..).zip(&self.cells).flat_map(|(number, cell)| {
            let ([floor, top], next) =
                (self.reach(number), partition.splits.len() as u32 + number * 2 + 1);
            let [below, above] = self.sectors[cell.sector as usize]
                .textures
                .map(|texture| if texture == Sector::SKY { sky } else { solid });
            [
                Node {
                    plane: Plane { normal: Vec3::Y, offset: floor },
                    children: [Child::Node(next), below],
                },
                Node {
                    plane: Plane { normal: Vec3::NEG_Y, offset: -top },
                    children: [Child::Leaf(number + 2), above],
                },
            ]
        });
        Tree {
            nodes: upright.chain(level).collect(),
            leaves: closed.into_iter().chain(open).collect(),
        }
    }

    fn add_portals(&self, level: &mut LevelData) {
        let widest: Vec<_> = self.sectors.iter().map(Sector::reach).collect();
        let mut portal_of_edge = vec![None; self.edges.len()];
        for (number, edge) in (0..).zip(&self.edges) {
            let Some(twin) = edge.twin.filter(|&twin| twin > number) else { continue };
            let ([bottom, top], [left, right]) = (self.wall(number, &widest).opening(), edge.ends);
            if bottom < top {
                [number, twin].into_iter().for_each(|edge| {
                    portal_of_edge[edge as usize] = Some(level.portals.len() as u32)
                });
                level.portals.push(Portal {
                    cells: [self.edges[twin as usize].cell, edge.cell],
                    corners: vec![
                        lifted(left, bottom),
                        lifted(right, bottom),
                        lifted(right, top),
                        lifted(left, top),
                    ],
                });
            }
        }
        for (door, &sector) in (0..).zip(&self.movers) {
            let outer =
                self.edges_of(sector).filter(|&edge| self.sector_behind(edge) != Some(sector));
            let portals: Vec<_> = outer.filter_map(|edge| portal_of_edge[edge as usize]).collect();
            let [floor, top] = self.open_span(sector, self.first_heights[sector as usize]);
            if floor >= top && !portals.is_empty() {
                let bounds = self
                    .cells_of(sector)
                    .iter()
                    .fold(Aabb::EMPTY, |all, &cell| all.union(self.bounds(cell)));
                level.gates.push(Gate {
                    name: format!("sector {sector}"),
                    portals,
                    doors: vec![door],
                    bounds,
                });
            }
        }
    }
}
