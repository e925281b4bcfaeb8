//! What the entities of the Quake family mean to a viewer.

pub(crate) mod scenery;

use crate::{Cause, Report, switches};
use embrasure_formats::entities::Keys;
use embrasure_scene::{
    BrushObject, Camera, ColorSpace, Entity, FogVolume, Level, LevelData, LightGrid, LightStyles,
    Outlook, Role, Solid, Space, Start, map_space,
};
use glam::{Affine3A, Quat, Vec3};
use std::collections::HashMap;

/// In order of preference.
const START_CLASSES: [&str; 8] = [
    "info_player_start",
    "info_player_deathmatch",
    "team_ctf_redplayer",
    "team_ctf_blueplayer",
    "team_ctf_redspawn",
    "team_ctf_bluespawn",
    "info_player_coop",
    "info_player_start2",
];

/// Map units from a Quake player's origin up to the eye.
pub(crate) const QUAKE_EYE_HEIGHT: f32 = 22.0;

/// The patterns that levels expect of styles 1 to 11. `a` is dark, `m` normal and `z` double.
const STYLE_PATTERNS: [&str; 11] = [
    "mmnmmommommnonmmonqnmmo",
    "abcdefghijklmnopqrstuvwxyzyxwvutsrqponmlkjihgfedcba",
    "mmmmmaaaaammmmmaaaaaabcdefgabcdefg",
    "mamamamamama",
    "jklmnopqrstuvwxyzyxwvutsrqponmlkj",
    "nmonqnmomnmomomno",
    "mmmaaaabcdefgmmmmaaaammmaamm",
    "mmmaaammmaaammmabcdefaaaammmmabcdefmmmaaaa",
    "aaaaaaaazzzzzzzz",
    "mmamammmmammamamaaamammma",
    "abcdefghijklmnopqrrqponmlkjihgfedcba",
];

pub(crate) fn from_keys(all: Vec<Keys>) -> Vec<Entity> {
    all.into_iter().map(|keys| Entity { keys }).collect()
}

/// What a brush entity is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Solid,
    Illusionary,
    Trigger,
    Region,
    AreaPortal,
}

impl Purpose {
    pub fn of(entity: &Entity) -> Self {
        match entity.class().to_lowercase().as_str() {
            "func_illusionary" => Self::Illusionary,
            "func_region" => Self::Region,
            "func_areaportal" => Self::AreaPortal,
            class if class.starts_with("trigger") || class == "func_ladder" => Self::Trigger,
            _ => Self::Solid,
        }
    }
}

/// The part of the level's model that belongs to an entity: the number in its `"model" "*N"`.
pub(crate) fn part(entity: &Entity) -> Option<u32> {
    entity.get("model")?.trim().strip_prefix('*')?.parse().ok().filter(|&part| part > 0)
}

/// Its part, if that is drawn.
pub(crate) fn visible_part(entity: &Entity) -> Option<u32> {
    part(entity).filter(|_| matches!(Purpose::of(entity), Purpose::Solid | Purpose::Illusionary))
}

/// The entity of each part.
pub(crate) fn owners(entities: &[Entity]) -> HashMap<u32, &Entity> {
    entities.iter().filter_map(|entity| Some((part(entity)?, entity))).collect()
}

/// Where its part starts.
pub(crate) fn transform(entity: &Entity) -> Affine3A {
    Affine3A::from_translation(position(entity))
}

fn origin(entity: &Entity) -> Vec3 {
    entity.vector("origin").unwrap_or_default()
}

fn position(entity: &Entity) -> Vec3 {
    map_space::position(origin(entity))
}

fn rotation(entity: &Entity) -> Quat {
    let yaw = Vec3::Y * entity.number("angle").unwrap_or(0.0);
    map_space::rotation(entity.vector("angles").unwrap_or(yaw))
}

fn starts(entities: &[Entity], eye_height: f32) -> Vec<Start> {
    let start = |entity: &Entity| Start {
        eye: map_space::position(origin(entity) + Vec3::Z * eye_height),
        yaw: entity
            .number("angle")
            .or(entity.vector("angles").map(|angles| angles.y))
            .unwrap_or(0.0)
            .to_radians(),
    };
    let of_class =
        |class| entities.iter().filter(move |entity| entity.class().eq_ignore_ascii_case(class));
    START_CLASSES.into_iter().flat_map(of_class).map(start).collect()
}

fn light_styles(entities: &[Entity]) -> LightStyles {
    let mut styles = LightStyles::default();
    for (style, pattern) in (1..).zip(STYLE_PATTERNS) {
        styles.set(style, pattern.bytes().map(|letter| f32::from(letter - b'a') / 12.0));
    }
    // Styles from 32 up belong to switchable lights, whose first spawn flag means "starts off".
    for light in entities.iter().filter(|entity| entity.class().starts_with("light")) {
        let starts_off = light.number("spawnflags").is_some_and(|flags| flags as u32 & 1 == 1);
        if let Some(style) =
            light.number("style").filter(|style| starts_off && (32.0..255.0).contains(style))
        {
            styles.set(style as u8, [0.0]);
        }
    }
    styles
}

/// A `misc_portal_surface` that aims at a camera, which may itself aim at something.
fn outlooks(entities: &[Entity]) -> Vec<Outlook> {
    let named: HashMap<_, _> =
        entities.iter().filter_map(|entity| Some((entity.get("targetname")?, entity))).collect();
    let target = |entity: &Entity| named.get(entity.get("target")?).copied();
    let outlook = |surface: &Entity| {
        let camera = target(surface)?;
        let ahead = target(camera).map_or(position(camera) + rotation(camera) * Vec3::X, position);
        Some(Outlook {
            position: position(surface),
            camera: Camera::looking_at(position(camera), ahead),
        })
    };
    entities
        .iter()
        .filter(|entity| entity.class() == "misc_portal_surface")
        .filter_map(outlook)
        .collect()
}

fn fog_volume(data: &LevelData, solid: &Solid) -> Option<FogVolume> {
    let (color, depth) = solid
        .sides
        .iter()
        .find_map(|side| data.model.materials().get(side.material? as usize)?.fog)?;
    Some(FogVolume { bounds: solid.bounds(), color, depth })
        .filter(|volume| volume.bounds.is_valid() && solid.part == 0)
}

/// Adds everything that follows from a level's entities.
pub(crate) fn finish(
    data: LevelData,
    entities: Vec<Entity>,
    eye_height: f32,
    report: &mut Report,
) -> Result<Level, Cause> {
    let mut data = without_gates(data, entities, eye_height);
    switches::cut_gates(&mut data, report)?;
    Ok(Level::new(data)?)
}

/// All of [`finish`] but the slow part, without which shut doors hide nothing from culling.
pub(crate) fn without_gates(
    mut data: LevelData,
    entities: Vec<Entity>,
    eye_height: f32,
) -> LevelData {
    let owners = owners(&entities);
    for solid in &mut data.solids {
        match owners.get(&solid.part).map(|owner| Purpose::of(owner)) {
            None | Some(Purpose::Solid) => {}
            Some(Purpose::AreaPortal) => solid.role = Role::AreaPortal,
            Some(_) => solid.role = Role::Passable,
        }
    }
    let brush_object = |(number, entity): (u32, &Entity)| {
        Some(BrushObject {
            entity: number,
            part: visible_part(entity)?,
            transform: transform(entity),
        })
    };
    data.brush_objects = (0..).zip(&entities).filter_map(brush_object).collect();
    data.starts = starts(&entities, eye_height);
    data.light_styles = light_styles(&entities);
    (data.color_space, data.space) = (ColorSpace::Gamma, Space::Map);
    if data.light_grid.is_none() && data.model.lightmap().is_some() {
        data.light_grid =
            LightGrid::new(LightGrid::layout_for(data.model.bounds(0), 1.0, 1 << 18), []).ok();
    }
    data.outlooks = outlooks(&entities);
    data.environment.fog_volumes =
        data.solids.iter().filter_map(|solid| fog_volume(&data, solid)).collect();
    if data.light_grid.is_none() {
        // Its own faces are drawn about this bright.
        data.environment.ambient = Vec3::splat(0.8);
    }
    data.entities = entities;
    data.regions = switches::regions(&data);
    data
}
