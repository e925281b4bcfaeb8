//! Recovers the portals and solids of a level that came with only a tree.

use crate::Error;
use crate::partition::Partition;
use crate::portals::Opening;
use crate::tree::Tree;
use embrasure_scene::convex::{Polygon, WORLD_LIMIT};
use embrasure_scene::{Aabb, Bvh, Cell, Child, Contents, Leaf, LevelData, PackedFace, Role, Solid};
use glam::Vec3;
use rayon::prelude::*;
use std::ops::ControlFlow;

/// Metres that a point may be off a face and still count as on it.
const ON_FACE: f32 = 1.0 / 256.0;
/// Metres. Narrower gaps between faces are their compiler's rounding.
const LEAST_WINDOW: f64 = 1.0 / 32.0;

/// What the solid leaves of a tree stand for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SolidLeaves {
    /// Only the walls between cells. The level's solids come from elsewhere.
    Structure,
    /// Everything solid, fences and invisible barriers too. They become the level's solids.
    Everything,
}

/// A node, and which side of it.
type Place = (usize, usize);

/// A scene's tree with each of its leaves apart, inside a box.
struct Unfolded {
    partition: Partition,
    /// For each leaf: what it is in the scene's tree, and where.
    leaves: Vec<Option<(Leaf, Option<Place>)>>,
}

impl Unfolded {
    fn new(source: &embrasure_scene::Tree, bounds: Aabb) -> Result<Self, Error> {
        source.check(usize::MAX)?;
        let (mut tree, mut leaves) = (Tree::boxed(bounds), vec![None]);
        let mut pending = vec![(source.root(), None, (tree.nodes.len() - 1, 1), 0)];
        while let Some((child, place, (parent, side), depth)) = pending.pop() {
            Error::check_limit("levels of the tree", depth, crate::tree::MAX_DEPTH)?;
            tree.nodes[parent].children[side] = match child {
                Child::Leaf(leaf) => {
                    leaves.push(Some((source.leaves[leaf as usize], place)));
                    tree.add_leaf()
                }
                Child::Node(node) => {
                    let (embrasure_scene::Node { plane, children }, copy) =
                        (source.nodes[node as usize], tree.nodes.len());
                    pending.extend([1, 0].map(|side| {
                        (children[side], Some((node as usize, side)), (copy, side), depth + 1)
                    }));
                    tree.add_node(plane.into())
                }
            };
        }
        Ok(Self { partition: Partition::unclassified(tree), leaves })
    }

    fn leaf(&self, leaf: u32) -> Option<Leaf> {
        self.leaves[leaf as usize].map(|(leaf, _)| leaf)
    }

    fn solids(&self, part: u32) -> Vec<Solid> {
        let solid = |leaf: u32| {
            let contents = self.leaf(leaf)?.contents;
            (contents >= Contents::Sky).then(|| Solid {
                sides: self.partition.solid_sides(leaf),
                contents,
                role: Role::Wall,
                part,
            })
        };
        let solids = (0..self.leaves.len() as u32).into_par_iter().filter_map(solid);
        solids.filter(|solid| (4..=Solid::MAX_SIDES).contains(&solid.sides.len())).collect()
    }
}

/// The solid leaves of a part's own tree, as far as they are within `bounds`.
pub fn solids_of_tree(
    tree: &embrasure_scene::Tree,
    bounds: Aabb,
    part: u32,
) -> Result<Vec<Solid>, Error> {
    Ok(if bounds.is_valid() { Unfolded::new(tree, bounds)?.solids(part) } else { Vec::new() })
}

/// For each opening, whether it is the side of a solid leaf that no opaque face covers.
fn windows(level: &LevelData, unfolded: &Unfolded, faces: &Bvh) -> Vec<bool> {
    let is_covered = |point: Vec3| {
        let mut near = faces
            .touching(Aabb::around([point]).grown(ON_FACE))
            .map(|face| &level.model.faces()[face as usize]);
        near.any(|face| {
            level.model.materials()[face.material as usize].hides_everything()
                && level.model.covers(face, point, ON_FACE)
        })
    };
    let is_window = |Opening { leaves, polygon, .. }: &Opening| {
        let (are_cells, middle) = (
            leaves.map(|leaf| unfolded.leaf(leaf).map(|leaf| leaf.cell.is_some())),
            polygon.center(),
        );
        let mut samples = polygon.0.iter().map(|&corner| middle.lerp(corner, 0.7)).chain([middle]);
        matches!(are_cells, [Some(a), Some(b)] if a != b)
            && !polygon.is_sliver(LEAST_WINDOW)
            && !samples.all(|point| is_covered(point.as_vec3()))
    };
    unfolded.partition.openings.par_iter().map(is_window).collect()
}

/// Compilers may list a face in only some of the leaves that it looks into. That is enough for a
/// PVS, but not for portal flow.
fn relist_faces(level: &mut LevelData, partition: &Partition, cells: &[Option<u32>]) {
    let cells_of = |face: &PackedFace| {
        let mut found = Vec::new();
        for triangle in level
            .model
            .triangles_of(face)
            .filter(|_| face.part == 0)
            .map(|corners| Polygon::from_corners(&corners))
        {
            _ = partition.tree.leaves_before::<()>(
                &triangle,
                triangle.vector_area().normalize_or_zero(),
                |leaf| {
                    found.extend(cells[leaf as usize]);
                    ControlFlow::Continue(())
                },
            );
        }
        found
    };
    for (face, found) in (0..).zip(level.model.faces().par_iter().map(cells_of).collect::<Vec<_>>())
    {
        found.into_iter().for_each(|cell| level.cells[cell as usize].faces.push(face));
    }
    for cell in &mut level.cells {
        cell.faces.sort_unstable();
        cell.faces.dedup();
    }
}

/// Gives a level the portals of its tree, in which each cell must be one leaf. A solid leaf that
/// can be looked into, such as a fence or an invisible barrier, becomes a cell too.
pub fn rebuild_portals(level: &mut LevelData, solid_leaves: SolidLeaves) -> Result<(), Error> {
    level.check()?;
    let everywhere = Aabb::around([Vec3::ZERO]).grown(WORLD_LIMIT as f32);
    let inside =
        level.cells.iter().fold(Aabb::EMPTY, |all, cell| all.union(cell.bounds)).grown(2.0);
    let unfolded = Unfolded::new(
        &level.tree,
        if level.sealed && inside.is_valid() && everywhere.holds(inside) {
            inside
        } else {
            everywhere
        },
    )?;
    let partition = &unfolded.partition;
    if solid_leaves == SolidLeaves::Everything {
        level.solids.extend(unfolded.solids(0));
    }

    let world = level.model.faces().iter().map(|face| {
        if face.part == 0 && !face.indices.is_empty() { face.bounds } else { Aabb::EMPTY }
    });
    let faces = Bvh::new(world);
    let windows = windows(level, &unfolded, &faces);
    let open_cell = |leaf: u32| unfolded.leaf(leaf)?.cell;
    let mut cells: Vec<_> = (0..unfolded.leaves.len() as u32).map(open_cell).collect();
    let mut origins: Vec<_> = (0..level.cells.len() as u32).map(|cell| vec![cell]).collect();
    for (number, found) in (0..).zip(&unfolded.leaves) {
        let Some((leaf @ Leaf { cell: None, .. }, Some((node, side)))) = *found else { continue };
        let own_windows =
            partition.adjacency.of(number).iter().filter(|&&opening| windows[opening as usize]);
        let onlookers: Vec<u32> = own_windows
            .filter_map(|&opening| {
                open_cell(partition.openings[opening as usize].across_from(number))
            })
            .collect();
        if !onlookers.is_empty() {
            let (cell, bounds) = (Some(level.cells.len() as u32), partition.bounds(number));
            level
                .cells
                .push(Cell { bounds, faces: faces.touching(bounds.grown(ON_FACE)).collect() });
            level.tree.nodes[node].children[side] = Child::Leaf(level.tree.leaves.len() as u32);
            level.tree.leaves.push(Leaf { cell, ..leaf });
            cells[number as usize] = cell;
            origins.push(onlookers);
        }
    }
    relist_faces(level, partition, &cells);
    if let Some(pvs) = level.pvs.as_mut().filter(|pvs| pvs.cells() < origins.len()) {
        *pvs = pvs.remapped(&origins)?;
    }
    let lets_sight_through = |(opening, is_window): &(&Opening, bool)| {
        *is_window
            || open_cell(opening.leaves[0]).is_some() == open_cell(opening.leaves[1]).is_some()
    };
    let passable = partition.openings.iter().zip(windows).filter(lets_sight_through);
    level.portals =
        passable.filter_map(|(opening, _)| opening.portal(|leaf| cells[leaf as usize])).collect();
    Ok(())
}
