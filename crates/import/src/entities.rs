//! What the entities of the Quake family mean to a viewer.

use embrasure_formats::entities::Keys;
use embrasure_scene::{BrushObject, ColorSpace, Entity, LevelData, LightStyles, Start, map_space};
use glam::{Affine3A, Vec3};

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

/// The part of the level's model that an entity shows: the number in its `"model" "*N"`.
pub(crate) fn visible_part(entity: &Entity) -> Option<u32> {
    let class = entity.class().to_lowercase();
    let is_tool = class.starts_with("trigger")
        || ["func_areaportal", "func_ladder"].contains(&class.as_str());
    entity.get("model")?.trim().strip_prefix('*')?.parse().ok().filter(|&part| part > 0 && !is_tool)
}

fn origin(entity: &Entity) -> Vec3 {
    entity.vector("origin").unwrap_or_default()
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

/// Adds everything that follows from a level's entities.
pub(crate) fn describe(data: LevelData, entities: Vec<Entity>, eye_height: f32) -> LevelData {
    let brush_object = |(number, entity): (u32, &Entity)| {
        let transform = Affine3A::from_translation(map_space::position(origin(entity)));
        Some(BrushObject { entity: number, part: visible_part(entity)?, transform })
    };
    LevelData {
        brush_objects: (0..).zip(&entities).filter_map(brush_object).collect(),
        starts: starts(&entities, eye_height),
        light_styles: light_styles(&entities),
        color_space: ColorSpace::Gamma,
        entities,
        ..data
    }
}
