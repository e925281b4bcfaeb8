//! The gates and regions that a level's entities and brushes ask for.

use crate::entities::{self, Purpose};
use crate::{Cause, Report};
use embrasure_compile::GateCutter;
use embrasure_scene::{Aabb, Bvh, Entity, LevelData, Region, Role, Shows, Solid, map_space};
use glam::Affine3A;

const STARTS_HIDDEN: u32 = 1;
const ONLY_FROM_INSIDE: u32 = 2;

fn name(entity: &Entity) -> String {
    entity.get("targetname").unwrap_or_default().to_owned()
}

pub(crate) fn regions(level: &LevelData) -> Vec<Region> {
    let region = |entity: &Entity| {
        let part = entities::part(entity).filter(|_| Purpose::of(entity) == Purpose::Region)?;
        let solids = level.solids.iter().filter(|solid| solid.part == part);
        let bounds = solids
            .fold(Aabb::EMPTY, |all, solid| all.union(solid.bounds()))
            .transformed(&entities::transform(entity));
        let shows = match entity.number("spawnflags").unwrap_or(0.0) as u32 {
            flags if flags & STARTS_HIDDEN != 0 => Shows::Never,
            flags if flags & ONLY_FROM_INSIDE != 0 => Shows::FromInside,
            _ => Shows::Always,
        };
        bounds.is_valid().then(|| Region { name: name(entity), bounds, shows })
    };
    level.entities.iter().filter_map(region).collect()
}

/// A door alone gets a gate if it seals its opening; failing that, with the doors that it touches.
pub(crate) fn cut_gates(level: &mut LevelData, report: &mut Report) -> Result<(), Cause> {
    let entity_of = |object: usize| &level.entities[level.brush_objects[object].entity as usize];
    let doors: Vec<_> = (0..)
        .zip(&level.brush_objects)
        .filter(|(number, _)| entity_of(*number).class().starts_with("func_door"))
        .collect();
    let boxes: Vec<Aabb> = doors
        .iter()
        .map(|(_, door)| {
            level.model.bounds(door.part).transformed(&door.transform).grown(1.0 / 256.0)
        })
        .collect();
    let doors: Vec<(u32, String)> =
        doors.iter().map(|&(number, _)| (number as u32, name(entity_of(number)))).collect();

    let owners = entities::owners(&level.entities);
    let area_portal = |solids: &[Solid]| {
        let owner = owners.get(&solids[0].part).copied();
        (
            owner.map_or_default(name),
            solids.to_vec(),
            owner.map_or(Affine3A::IDENTITY, entities::transform),
        )
    };
    let marked: Vec<Solid> =
        level.solids.iter().filter(|solid| solid.role == Role::AreaPortal).cloned().collect();
    // An entity's brushes belong together; those of the world stand alone.
    let area_portals: Vec<_> =
        marked.chunk_by(|a, b| a.part == b.part && a.part != 0).map(area_portal).collect();

    let mut cutter = GateCutter::new(level)?;
    let mut is_done: Vec<bool> =
        doors.iter().map(|(door, name)| cutter.add_doors(name, &[*door])).collect();
    let index = Bvh::new(boxes.iter().copied());
    for first in 0..doors.len() {
        let (mut group, mut pending) = (Vec::new(), vec![first as u32]);
        while let Some(door) = pending.pop().map(|door| door as usize) {
            if !std::mem::replace(&mut is_done[door], true) {
                group.push(&doors[door]);
                pending.extend(index.touching(boxes[door]));
            }
        }
        if group.len() > 1 {
            let name = group
                .iter()
                .map(|(_, name)| name.as_str())
                .find(|name| !name.is_empty())
                .unwrap_or_default();
            cutter.add_doors(name, &group.iter().map(|(door, _)| *door).collect::<Vec<_>>());
        }
    }
    for (name, solids, transform) in area_portals {
        if !cutter.add_area_portal(&name, &solids, &transform) {
            let [x, y, z] = map_space::to_map(solids[0].bounds().transformed(&transform).center())
                .round()
                .as_ivec3()
                .to_array();
            report.warn(format!(
                "the area portal at {x} {y} {z} does not fill an opening, and is not used"
            ));
        }
    }
    Ok(cutter.finish()?)
}
