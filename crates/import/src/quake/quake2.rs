//! The cells, PVS, brushes and area portals of a Quake 2 level.

use super::{cell, tree};
use crate::Cause;
use crate::bsp_tree::check_total;
use crate::entities::Purpose;
use embrasure_formats::quake_bsp::quake2::{Brush, BrushSide, contents, surface};
use embrasure_formats::quake_bsp::{self as format, Bsp};
use embrasure_scene::{
    Bvh, Contents, Entity, Leaf, LevelData, Pvs, Role, Solid, SolidSide, map_space,
};
use std::collections::BTreeSet;

/// The first that applies counts.
const MEANINGS: [(i32, Contents, Role); 6] = [
    (contents::AREA_PORTAL, Contents::Empty, Role::AreaPortal),
    (contents::SOLID | contents::WINDOW, Contents::Solid, Role::Wall),
    (contents::PLAYER_CLIP, Contents::Empty, Role::Clip),
    (contents::LAVA, Contents::Lava, Role::Passable),
    (contents::SLIME, Contents::Slime, Role::Passable),
    (contents::WATER, Contents::Water, Role::Passable),
];

fn solid(bsp: &Bsp, brush: &Brush, part: u32) -> Option<Solid> {
    let &(_, contents, role) = MEANINGS.iter().find(|(flags, ..)| brush.contents & flags != 0)?;
    let sides = &bsp.quake2.brush_sides[brush.sides.clone()];
    let is_sky = |info: u32| bsp.texture_infos[info as usize].flags & surface::SKY != 0;
    let infos = || sides.iter().filter_map(|side| side.texture_info);
    let is_all_sky = role == Role::Wall && infos().any(is_sky) && infos().all(is_sky);
    let side = |side: &BrushSide| {
        let plane = bsp.planes[side.plane as usize];
        SolidSide { plane: map_space::plane(plane.normal, plane.offset), material: None }
    };
    (4..=Solid::MAX_SIDES).contains(&sides.len()).then(|| Solid {
        sides: sides.iter().map(side).collect(),
        contents: if is_all_sky { Contents::Sky } else { contents },
        role,
        part,
    })
}

/// Gives the level its tree, cells, PVS and solids. Each open leaf of the world is a cell.
pub(super) fn add_structure(
    bsp: &Bsp,
    entities: &mut [Entity],
    level: &mut LevelData,
) -> Result<(), Cause> {
    let extras = &bsp.quake2;
    check_total(extras.brushes.iter().map(|brush| brush.sides.len()), "brush sides")?;
    check_total(bsp.leaves.iter().map(|leaf| leaf.brushes.len()), "leaf brushes")?;
    let has_pvs = !extras.cluster_offsets.is_empty();
    let (mut is_used, mut is_met) = (vec![false; bsp.nodes.len()], vec![false; bsp.leaves.len()]);
    let (mut parts, mut open) = (vec![None; extras.brushes.len()], Vec::new());
    for (part, model) in
        (0..).zip(&bsp.models).filter(|(part, model)| *part == 0 || model.root != 0)
    {
        let own = tree(bsp, model.root, &mut is_used, |number| {
            let leaf = &bsp.leaves[number as usize];
            let is_new = !std::mem::replace(&mut is_met[number as usize], true);
            for &brush in if is_new { &extras.leaf_brushes[leaf.brushes.clone()] } else { &[] } {
                parts[brush as usize].get_or_insert(part);
            }
            if leaf.contents & contents::SOLID != 0 {
                return Leaf { contents: Contents::Solid, cell: None };
            }
            let liquid = MEANINGS
                .iter()
                .find(|(flags, _, role)| *role == Role::Passable && leaf.contents & flags != 0);
            let is_cell = part == 0 && is_new && (leaf.cluster.is_some() || !has_pvs);
            open.extend(is_cell.then_some(leaf));
            Leaf {
                contents: liquid.map_or(Contents::Empty, |meaning| meaning.1),
                cell: is_cell.then(|| open.len() as u32 - 1),
            }
        })?;
        if part == 0 {
            level.tree = own;
        }
    }
    level.cells = open.iter().map(|leaf| cell(bsp, leaf)).collect();
    if has_pvs {
        let offsets = &extras.cluster_offsets;
        let of_clusters = Pvs::from_rows(offsets.len(), |cluster, row| {
            bsp.visibility_row(Some(offsets[cluster]), row)
        })?;
        let origins: Vec<_> = open.iter().map(|leaf| leaf.cluster.as_slice()).collect();
        level.pvs = Some(of_clusters.remapped(&origins)?);
    }
    let solids =
        extras.brushes.iter().zip(parts).filter_map(|(brush, part)| solid(bsp, brush, part?));
    level.solids = solids.collect();
    return_area_portals(bsp, &open, entities, level);
    Ok(())
}

/// The compiler moves an area portal's brush into the world, and keeps only which areas it joins.
/// This makes it a part of its entity again, so that its gate gets a name.
fn return_area_portals(
    bsp: &Bsp,
    open: &[&format::Leaf],
    entities: &mut [Entity],
    level: &mut LevelData,
) {
    if bsp.quake2.area_portals.is_empty() {
        return;
    }
    let cells = Bvh::new(level.cells.iter().map(|cell| cell.bounds));
    let mut waiting: Vec<_> =
        entities.iter_mut().filter(|entity| Purpose::of(entity) == Purpose::AreaPortal).collect();
    let marked = level.solids.iter_mut().filter(|solid| solid.role == Role::AreaPortal);
    for (part, solid) in (bsp.models.len() as u32..).zip(marked) {
        let areas: BTreeSet<u32> =
            cells.touching(solid.bounds()).map(|cell| open[cell as usize].area).collect();
        let between = bsp
            .quake2
            .area_portals
            .iter()
            .filter(|portal| portal.areas.iter().all(|area| areas.contains(area)));
        let numbers: BTreeSet<u32> = between.map(|portal| portal.number).collect();
        let is_its = |entity: &&mut Entity| {
            entity.number("style").is_some_and(|style| numbers.contains(&(style as u32)))
        };
        if let Some(place) = waiting.iter().position(is_its) {
            waiting.remove(place).set("model", format!("*{part}"));
            solid.part = part;
        }
    }
}
