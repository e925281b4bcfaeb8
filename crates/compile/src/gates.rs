//! Cuts gates into a finished level, through its doors and area portals.
//!
//! A plane is laid through the door. If the door and the opaque brushes around it
//! cover all the open space that the plane crosses there, each cell is cut in two, and the cuts are
//! the gate's portals.

use crate::{Error, TOLERANCE};
use embrasure_scene::convex::{self, DPlane, Placement, Polygon, ROUNDING};
use embrasure_scene::{
    Aabb, Bvh, Cell, Child, Contents, Gate, Leaf, LevelData, Node, Portal, Role, Solid,
};
use glam::{Affine3A, DVec3};

/// Where between the two faces of a door the plane lies. Planes of the tree are often right in the
/// middle, and must not coincide with it.
const DEPTH: f64 = 0.4871;
/// Metres from a face at which a plane is tried.
const BESIDE: f64 = 0.06 / 32.0;
/// Metres around a door within which open space counts as part of its opening.
const REACH: f32 = 1.0 / 256.0;

/// Where a plane crosses an open leaf.
struct Section {
    /// The node above the leaf, and which side of it.
    place: (usize, usize),
    leaf: Leaf,
    cell: u32,
    polygon: Polygon,
}

/// Adds gates to a level in which each cell is one leaf of the tree.
pub struct GateCutter<'a> {
    level: &'a mut LevelData,
    /// The world's solids that cannot be seen through, with their index; found on first use.
    opaque: Option<(Vec<usize>, Bvh)>,
    portals_of_cell: Vec<Vec<usize>>,
    gate_of_portal: Vec<Option<usize>>,
    /// The cell of the PVS that each cell was cut from.
    origins: Vec<[u32; 1]>,
}

fn planes_of(solid: &Solid, transform: &Affine3A) -> Vec<DPlane> {
    solid.sides.iter().map(|side| side.plane.moved(transform).into()).collect()
}

/// Removes what is behind all the planes, and says whether that was anything.
fn carve(polygons: &mut Vec<Polygon>, planes: &[DPlane]) -> bool {
    let mut has_changed = false;
    let may_touch = |polygon: &mut Polygon| {
        planes.iter().all(|plane| {
            matches!(polygon.placement(plane, TOLERANCE * 2.0), Placement::Back | Placement::Across)
        })
    };
    for polygon in polygons.extract_if(.., may_touch).collect::<Vec<_>>() {
        let mut outside = Vec::new();
        let inside = planes.iter().try_fold(polygon.clone(), |rest, plane| {
            match rest.placement(plane, TOLERANCE * 2.0) {
                Placement::Front | Placement::On => None,
                Placement::Back => Some(rest),
                Placement::Across => {
                    let [front, back] = rest.split(plane, TOLERANCE * 2.0);
                    outside.push(front);
                    Some(back)
                }
            }
        });
        has_changed |= inside.is_some();
        outside.retain(|piece| !piece.is_sliver(TOLERANCE * 4.0));
        polygons.extend(if inside.is_some() { outside } else { vec![polygon] });
    }
    has_changed
}

/// Whether the volumes leave nothing of the polygons. It goes depth first and stops at the first
/// piece that is left, as a door of many triangles would shatter an opening that it does not fill.
fn fills(volumes: &[Vec<DPlane>], polygons: &[Polygon]) -> bool {
    let mut pending: Vec<_> = polygons.iter().map(|polygon| (polygon.clone(), 0)).collect();
    while let Some((piece, first)) = pending.pop() {
        let mut left = vec![piece];
        let Some(met) = (first..volumes.len()).find(|&next| carve(&mut left, &volumes[next]))
        else {
            return false;
        };
        pending.extend(left.into_iter().map(|piece| (piece, met + 1)));
    }
    true
}

/// The planes to try for something with this surface, parallel to its largest polygon: through its
/// middle; then just behind and just before its broadest faces, which suits a door that has a handle
/// or that slides along a wall. Also the box around it.
fn planes_to_try(surface: &[Polygon]) -> Option<(Vec<DPlane>, Aabb)> {
    let normal = surface
        .iter()
        .max_by(|a, b| a.area().total_cmp(&b.area()))?
        .vector_area()
        .try_normalize()?;
    let heights = || surface.iter().flat_map(|polygon| &polygon.0).map(|corner| corner.dot(normal));
    let (low, high) = (heights().reduce(f64::min)?, heights().reduce(f64::max)?);
    let broadest = |way: f64| {
        surface.iter().max_by(|a, b| {
            a.vector_area().dot(normal * way).total_cmp(&b.vector_area().dot(normal * way))
        })
    };
    let beside_faces = [1.0, -1.0]
        .into_iter()
        .filter_map(broadest)
        .flat_map(|face| [-BESIDE, BESIDE].map(|step| face.center().dot(normal) + step));
    let planes = [low + (high - low) * DEPTH]
        .into_iter()
        .chain(beside_faces)
        .map(|offset| DPlane { normal, offset }.rounded().into());
    Some((
        planes.collect(),
        surface.iter().fold(Aabb::EMPTY, |all, polygon| all.union(polygon.bounds())),
    ))
}

impl<'a> GateCutter<'a> {
    /// Starts on a level that has its portals and no gates yet.
    pub fn new(level: &'a mut LevelData) -> Result<Self, Error> {
        level.check()?;
        let mut portals_of_cell = vec![Vec::new(); level.cells.len()];
        for (number, portal) in level.portals.iter().enumerate() {
            portal.cells.iter().for_each(|&cell| portals_of_cell[cell as usize].push(number));
        }
        let (gate_of_portal, origins) = (
            vec![None; level.portals.len()],
            (0..level.cells.len() as u32).map(|cell| [cell]).collect(),
        );
        Ok(Self { level, opaque: None, portals_of_cell, gate_of_portal, origins })
    }

    /// Adds a gate if these brush objects, where they start, are opaque and seal an opening.
    pub fn add_doors(&mut self, name: &str, doors: &[u32]) -> bool {
        let (model, mut triangles, mut volumes) = (&self.level.model, Vec::new(), Vec::new());
        for door in doors.iter().filter_map(|&door| self.level.brush_objects.get(door as usize)) {
            for face in model
                .faces()
                .iter()
                .filter(|face| face.part == door.part && !face.indices.is_empty())
            {
                if !model.materials()[face.material as usize].hides_everything() {
                    return false;
                }
                let in_place = |corners: [_; 3]| {
                    Polygon(
                        corners
                            .iter()
                            .map(|&corner| door.transform.transform_point3(corner).as_dvec3())
                            .collect(),
                    )
                };
                triangles.extend(model.triangles_of(face).map(in_place));
            }
            let solids = self
                .level
                .solids
                .iter()
                .filter(|solid| solid.part == door.part && solid.role == Role::Wall);
            volumes.extend(solids.map(|solid| planes_of(solid, &door.transform)));
        }
        let Some((planes, bounds)) = planes_to_try(&triangles) else { return false };
        let normal = planes[0].normal;
        for side in
            volumes.iter_mut().flatten().filter(|side| side.normal.dot(normal).abs() > 0.999)
        {
            side.offset += BESIDE * 2.0;
        }
        // A solid may have sides that are not drawn, so the faces must cover the opening as well,
        // seen from either side.
        let shadows = |facing: DVec3| -> Vec<Vec<DPlane>> {
            let prism = |triangle: &Polygon| {
                triangle
                    .edges()
                    .map(|(from, to)| DPlane::from_points([from, to, from + facing]))
                    .collect()
            };
            triangles
                .iter()
                .filter(|triangle| triangle.vector_area().normalize().dot(facing) > 0.01)
                .filter_map(prism)
                .collect()
        };
        let covers = [volumes, shadows(normal), shadows(-normal)];
        let gate =
            Gate { name: name.to_owned(), portals: Vec::new(), doors: doors.to_vec(), bounds };
        planes.into_iter().any(|plane| self.add(gate.clone(), plane, &covers))
    }

    /// Adds a gate if the solids, moved by `transform`, together fill an opening.
    pub fn add_area_portal(&mut self, name: &str, solids: &[Solid], transform: &Affine3A) -> bool {
        let volumes: Vec<_> = solids.iter().map(|solid| planes_of(solid, transform)).collect();
        let surface: Vec<_> =
            volumes.iter().flat_map(|planes| convex::sides(planes).flatten()).collect();
        let Some((planes, bounds)) = planes_to_try(&surface) else { return false };
        let (gate, covers) = (
            Gate { name: name.to_owned(), portals: Vec::new(), doors: Vec::new(), bounds },
            [volumes],
        );
        planes.into_iter().any(|plane| self.add(gate.clone(), plane, &covers))
    }

    /// Completes the gates and the PVS.
    pub fn finish(self) -> Result<(), Error> {
        for (portal, gate) in (0..).zip(self.gate_of_portal) {
            gate.into_iter().for_each(|gate| self.level.gates[gate].portals.push(portal));
        }
        if let Some(pvs) = self.level.pvs.as_mut().filter(|pvs| pvs.cells() < self.origins.len()) {
            *pvs = pvs.remapped(&self.origins)?;
        }
        Ok(())
    }

    /// Each of `covers` is a set of volumes that must fill what the world's brushes leave open.
    fn add(&mut self, mut gate: Gate, plane: DPlane, covers: &[Vec<Vec<DPlane>>]) -> bool {
        let Some(sections) = self.sections(&plane, gate.bounds.grown(REACH)) else { return false };
        let mut open: Vec<Polygon> =
            sections.iter().map(|section| section.polygon.clone()).collect();
        gate.bounds = open.iter().fold(gate.bounds, |all, polygon| all.union(polygon.bounds()));
        open.retain(|polygon| !polygon.is_sliver(TOLERANCE * 4.0));

        let level = &*self.level;
        let (opaque, index) = self.opaque.get_or_insert_with(|| {
            let hides =
                |material: u32| level.model.materials()[material as usize].hides_everything();
            let is_opaque = |solid: &Solid| {
                solid.part == 0
                    && solid.role == Role::Wall
                    && solid.sides.iter().all(|side| side.material.is_some_and(hides))
            };
            let opaque: Vec<usize> =
                (0..level.solids.len()).filter(|&solid| is_opaque(&level.solids[solid])).collect();
            let index = Bvh::new(opaque.iter().map(|&solid| level.solids[solid].bounds()));
            (opaque, index)
        });
        for solid in index.touching(gate.bounds).map(|found| &level.solids[opaque[found as usize]])
        {
            if carve(&mut open, &planes_of(solid, &Affine3A::IDENTITY)) {
                gate.bounds = gate.bounds.union(solid.bounds());
            }
        }
        let is_sealed = !open.is_empty() && covers.iter().all(|volumes| fills(volumes, &open));
        if is_sealed {
            self.level.gates.push(gate);
            sections.into_iter().for_each(|section| self.cut(section, &plane));
        }
        is_sealed
    }

    /// The whole section of each open leaf that the plane crosses within the box. `None` if it
    /// crosses open space that is in no cell.
    fn sections(&self, plane: &DPlane, bounds: Aabb) -> Option<Vec<Section>> {
        let (tree, mut found) = (&self.level.tree, Vec::new());
        let mut pending = vec![(tree.root(), None, Polygon::covering(plane))];
        while let Some((child, place, polygon)) = pending.pop() {
            if DPlane::around(bounds)
                .try_fold(polygon.clone(), |rest, wall| rest.behind(&wall, ROUNDING))
                .is_none()
            {
                continue;
            }
            match child {
                Child::Leaf(leaf) => match tree.leaves[leaf as usize] {
                    leaf if leaf.contents >= Contents::Sky => {}
                    leaf @ Leaf { cell: Some(cell), .. } => {
                        found.push(Section { place: place?, leaf, cell, polygon })
                    }
                    _ => return None,
                },
                Child::Node(node) => {
                    let (Node { plane, children }, node) =
                        (tree.nodes[node as usize], node as usize);
                    for (side, bound) in
                        [DPlane::from(plane).flipped(), plane.into()].iter().enumerate()
                    {
                        pending.extend(
                            polygon
                                .clone()
                                .behind(bound, ROUNDING)
                                .map(|part| (children[side], Some((node, side)), part)),
                        );
                    }
                }
            }
        }
        Some(found)
    }

    /// The cell keeps what is in front of the plane, and a new one takes the rest.
    fn cut(
        &mut self,
        Section { place: (node, side), leaf, cell, polygon }: Section,
        plane: &DPlane,
    ) {
        let (level, behind) = (&mut *self.level, self.origins.len() as u32);
        let front_leaf =
            std::mem::replace(&mut level.tree.nodes[node].children[side], Child::Leaf(0));
        level.tree.nodes[node].children[side] = Child::Node(level.tree.nodes.len() as u32);
        level.tree.nodes.push(Node {
            plane: plane.rounded(),
            children: [front_leaf, Child::Leaf(level.tree.leaves.len() as u32)],
        });
        level.tree.leaves.push(Leaf { cell: Some(behind), ..leaf });
        self.origins.push(self.origins[cell as usize]);

        let Cell { bounds, faces } = level.cells[cell as usize].clone();
        let [front, back] = [plane.rounded(), plane.flipped().rounded()].map(|side| {
            let reaches = |bounds: Aabb| {
                side.distance(bounds.center()) + side.normal.abs().dot(bounds.half_size()) > -REACH
            };
            Cell {
                bounds,
                faces: faces
                    .iter()
                    .copied()
                    .filter(|&face| reaches(level.model.faces()[face as usize].bounds))
                    .collect(),
            }
        });
        level.cells[cell as usize] = front;
        level.cells.push(back);

        self.portals_of_cell.push(Vec::new());
        for number in std::mem::take(&mut self.portals_of_cell[cell as usize]) {
            let portal = &mut self.level.portals[number];
            let (whole, moved) = (
                Polygon::from_corners(&portal.corners),
                portal.cells.map(|old| if old == cell { behind } else { old }),
            );
            let owner = match whole.placement(plane, TOLERANCE) {
                Placement::Front | Placement::On => cell,
                Placement::Back => {
                    portal.cells = moved;
                    behind
                }
                Placement::Across => {
                    let [front, back] = whole.split(plane, TOLERANCE);
                    portal.corners = front.corners();
                    self.add_portal(
                        Portal { cells: moved, corners: back.corners() },
                        self.gate_of_portal[number],
                    );
                    cell
                }
            };
            self.portals_of_cell[owner as usize].push(number);
        }
        self.add_portal(
            Portal { cells: [behind, cell], corners: polygon.corners() },
            Some(self.level.gates.len() - 1),
        );
    }

    fn add_portal(&mut self, portal: Portal, gate: Option<usize>) {
        portal
            .cells
            .iter()
            .for_each(|&cell| self.portals_of_cell[cell as usize].push(self.level.portals.len()));
        self.level.portals.push(portal);
        self.gate_of_portal.push(gate);
    }
}
