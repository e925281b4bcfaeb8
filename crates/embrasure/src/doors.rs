//! Doors that open for whoever comes near.

use crate::{Aabb, Bvh, Entity, Gate, Level, ObjectId, Scene, map_space};
use glam::{Affine3A, Quat, Vec2, Vec3};

#[derive(Debug, Clone)]
struct Door {
    object: ObjectId,
    shut: Affine3A,
    /// How it has moved when it is open.
    travel: Vec3,
    turn: Quat,
    /// Around it and the doors that it touches, which open with it.
    group: Aabb,
    openness: f32,
}

/// A sector that starts shut.
#[derive(Debug, Clone)]
struct SectorDoor {
    sector: u32,
    /// Its floor and ceiling when it is shut, and when it is open.
    heights: [Vec2; 2],
    bounds: Aabb,
    openness: f32,
}

/// Each opens as far as the nearest floor below it and the nearest ceiling above it.
fn sector_doors(level: &Level) -> Vec<SectorDoor> {
    let Some(map) = &level.sectors else { return Vec::new() };
    let door = |gate: &Gate| {
        let sector = *map.movers().get(*gate.doors.first()? as usize)?;
        let (shut, [lowest, highest]) =
            (map.sectors[sector as usize].heights, map.sectors[sector as usize].travel?);
        let around = || {
            map.edges_of(sector)
                .filter_map(|edge| map.sector_behind(edge))
                .map(|other| map.sectors[other as usize].heights)
        };
        let open = || around().filter(|[floor, ceiling]| floor < ceiling);
        let ceiling = open().map(|[_, ceiling]| ceiling).fold(highest, f32::min).max(shut[1]);
        let floor = if ceiling > shut[1] {
            shut[0]
        } else {
            open().map(|[floor, _]| floor).fold(lowest, f32::max).min(shut[0])
        };
        Some(SectorDoor {
            sector,
            heights: [shut.into(), Vec2::new(floor, ceiling)],
            bounds: gate.bounds,
            openness: 0.0,
        })
    };
    level.gates.iter().filter_map(door).collect()
}

/// Moves a level's `func_door…` objects, and its sectors that start shut. A door's gate follows it without being told.
#[derive(Debug, Clone)]
pub struct Doors {
    /// Metres from a door within which it opens.
    pub reach: f32,
    /// Seconds that it takes to open or shut.
    pub seconds: f32,
    doors: Vec<Door>,
    sectors: Vec<SectorDoor>,
}

/// By the keys that editors document: `angle` (-1 is up, -2 down) or `angles`, `lip` and `distance`.
fn opening(entity: &Entity, bounds: Aabb) -> (Vec3, Quat) {
    if entity.class().ends_with("rotating") {
        let degrees = entity.number("distance").filter(|&turn| turn != 0.0).unwrap_or(90.0);
        return (Vec3::ZERO, Quat::from_rotation_y(degrees.to_radians()));
    }
    let yaw = entity.number("angle").map(|yaw| Vec3::Y * yaw);
    let angles = yaw.or(entity.vector("angles")).unwrap_or_default();
    let way = match angles.y {
        -1.0 => Vec3::Y,
        -2.0 => Vec3::NEG_Y,
        _ => map_space::rotation(angles) * Vec3::X,
    };
    let lip = entity.number("lip").unwrap_or(8.0) / map_space::UNITS_PER_METRE;
    (way * (way.abs().dot(bounds.half_size() * 2.0) - lip), Quat::IDENTITY)
}

impl Doors {
    /// The doors of the scene's level, all shut.
    pub fn new(scene: &Scene) -> Self {
        let mut doors = Vec::new();
        if let Some(level) = scene.level() {
            for (brush, &object) in level.brush_objects.iter().zip(scene.brush_objects()) {
                let entity = &level.entities[brush.entity as usize];
                if entity.class().starts_with("func_door") {
                    let group = level.model.bounds(brush.part).transformed(&brush.transform);
                    let (travel, turn) = opening(entity, group);
                    doors.push(Door {
                        object,
                        shut: brush.transform,
                        travel,
                        turn,
                        group,
                        openness: 0.0,
                    });
                }
            }
        }
        let boxes: Vec<Aabb> = doors.iter().map(|door| door.group).collect();
        let index = Bvh::new(boxes.iter().copied());
        for door in &mut doors {
            let touching = index.touching(door.group.grown(1.0 / 64.0));
            door.group = touching.fold(door.group, |all, other| all.union(boxes[other as usize]));
        }
        Self {
            reach: 2.5,
            seconds: 0.4,
            doors,
            sectors: scene.level().map_or_default(sector_doors),
        }
    }

    /// Opens the doors that are near any of these places for `seconds`, and shuts the others.
    pub fn update(&mut self, scene: &mut Scene, visitors: &[Vec3], seconds: f32) {
        let step = (seconds / self.seconds).min(1.0);
        let moved = |bounds: Aabb, openness: &mut f32| {
            let opens = visitors.iter().any(|&place| bounds.distance(place) < self.reach);
            let new = (*openness + if opens { step } else { -step }).clamp(0.0, 1.0);
            (new != std::mem::replace(openness, new)).then_some(new)
        };
        for door in &mut self.sectors {
            if let Some(openness) = moved(door.bounds, &mut door.openness) {
                let [shut, open] = door.heights;
                let heights =
                    (shut + (open - shut) * openness).clamp(shut.min(open), shut.max(open));
                _ = scene.set_sector_heights(door.sector, heights.into());
            }
        }
        for door in &mut self.doors {
            if let Some(openness) = moved(door.group, &mut door.openness) {
                let turn = Affine3A::from_quat(Quat::IDENTITY.slerp(door.turn, openness));
                let moved = Affine3A::from_translation(door.travel * openness) * door.shut * turn;
                // Its gate shuts only if it is exactly in place. A door that was removed stays so.
                _ = scene
                    .set_transform(door.object, if openness > 0.0 { moved } else { door.shut });
            }
        }
    }
}
