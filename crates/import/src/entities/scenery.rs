//! What entities add to a level at run time: sky, fog, real-time lights, probes and models.

use super::position;
use crate::{Cause, Report, images, models};
use embrasure_formats::Files;
use embrasure_scene::map_space::{self, UNITS_PER_METRE};
use embrasure_scene::{
    Actor, Blend, Clip, Entity, Fog, Interpolation, LevelData, Light, Material, Model, Playing,
    Prefab, PrefabData, PrefabNode, Probe, Property, Shadows, Sky, Source, Stage, Track, shapes,
};
use glam::{Affine3A, Quat, Vec3};
use std::collections::HashMap;
use std::f32::consts::{FRAC_PI_2, TAU};

/// The ends of the names of a sky box's images, in the order of [`Coords::Box`](embrasure_scene::Coords::Box).
pub(crate) const BOX_SIDES: [&str; 6] = ["rt", "lf", "up", "dn", "ft", "bk"];

/// Keys that only some engines know are written with an underscore, too.
fn either<'a>(entity: &'a Entity, key: &str) -> Option<&'a str> {
    entity
        .get(key)
        .or(entity.get(&format!("_{key}")))
        .map(str::trim)
        .filter(|value| !value.is_empty())
}

/// The six images of the world's sky box, or its one panorama.
fn sky_files(world: &Entity, files: &Files) -> Option<Vec<String>> {
    let name = either(world, "sky").or(either(world, "skyname"))?;
    let bases = ["gfx/env/", "env/", ""].map(|folder| format!("{folder}{name}"));
    let sets = bases.iter().flat_map(|base| {
        ["", "_"].map(|joint| BOX_SIDES.map(|side| format!("{base}{joint}{side}")).to_vec())
    });
    let found = |name: &String| Some(images::find(files, name).ok()??.0);
    sets.chain(bases.iter().map(|base| vec![base.clone()]))
        .find_map(|set| set.iter().map(found).collect())
}

fn sky(names: &[String], files: &Files) -> Result<Sky, Cause> {
    let frames = names.iter().map(|name| images::load(files, name)?.ok_or("it has gone".into()));
    let texture = images::texture(frames.collect::<Result<Vec<_>, Cause>>()?)?;
    Ok(if names.len() == 1 { Sky::panorama(texture) } else { Sky::cube(texture) }?)
}

fn fog(world: &Entity) -> Option<Fog> {
    let numbers: Vec<f32> = either(world, "fog")?
        .split_whitespace()
        .map_while(|word| word.parse().ok().filter(|number: &f32| number.is_finite()))
        .collect();
    Some(Fog {
        // The key's density is for each 64 units.
        density: numbers.first().filter(|density| **density > 0.0)? * UNITS_PER_METRE / 64.0,
        color: numbers.get(1..4).map_or(Vec3::splat(0.3), Vec3::from_slice),
        sky: either(world, "skyfog")
            .and_then(|share| share.parse().ok())
            .filter(|share| (0.0..=1.0).contains(share))
            .unwrap_or(0.5),
    })
}

fn model_name(entity: &Entity) -> Option<&str> {
    entity
        .get("model")
        .map(str::trim)
        .filter(|name| entity.class() == "misc_model" && models::is_model(&[], name))
}

/// The names of the files in the search path that [`add`] reads.
pub(crate) fn files_needed(entities: &[Entity], files: &Files) -> Vec<String> {
    let names: std::collections::BTreeSet<_> = entities.iter().filter_map(model_name).collect();
    let of_models = names
        .into_iter()
        .filter_map(|name| models::named(name, files, &mut Report::default()).ok());
    of_models
        .flat_map(|(_, names)| names)
        .chain(entities.first().and_then(|world| sky_files(world, files)).into_iter().flatten())
        .collect()
}

fn lamp(entity: &Entity) -> Result<Actor, Cause> {
    let color = entity
        .vector("_color")
        .map_or(Vec3::ONE, |color| color / if color.max_element() > 1.0 { 255.0 } else { 1.0 });
    let mut light =
        Light::point(Vec3::ZERO, color, entity.number("range").unwrap_or(256.0) / UNITS_PER_METRE);
    (light.brightness, light.style) =
        (entity.number("brightness").unwrap_or(1.0), entity.number("style").unwrap_or(0.0) as u8);
    if entity.number("_shadow") == Some(0.0) {
        light.shadows = Shadows::Off;
    }
    if let Some([yaw, pitch, _]) = entity.numbers("mangle") {
        let direction = map_space::rotation(Vec3::new(-pitch, yaw, 0.0)) * Vec3::X;
        light = light.aimed(direction, entity.number("cone").unwrap_or(60.0).to_radians() / 2.0);
    }
    let bulb = entity.number("bulb").unwrap_or(0.0) / UNITS_PER_METRE;
    let glow = Stage {
        color: (color * 0.6 + 0.5).extend(1.0),
        ..Stage::new(Source::White, Blend::REPLACE)
    };
    let model = Model::single(
        shapes::sphere(bulb, 6),
        Material { casts_shadow: false, ..Material::from_stages([glow]) },
    )?;

    let [radius, seconds] =
        entity.numbers("orbit").filter(|[_, seconds]| *seconds != 0.0).unwrap_or_default();
    let mut own = PrefabNode {
        parent: Some(0),
        light: Some(light),
        part: (bulb > 0.0).then_some(0),
        ..PrefabNode::default()
    };
    own.stance.translation.x = radius / UNITS_PER_METRE;
    let shares = [0.0, 0.25, 0.5, 0.75, 1.0];
    let turn = Track {
        node: 0,
        property: Property::Rotation,
        interpolation: Interpolation::Linear,
        times: shares.map(|share| share * seconds.abs()).into(),
        values: shares
            .map(|share| Quat::from_rotation_y(share * TAU * seconds.signum()).into())
            .into(),
    };
    let clips = vec![Clip { name: "orbit".into(), tracks: vec![turn] }];
    let prefab = Prefab::new(PrefabData {
        model,
        nodes: vec![PrefabNode::default(), own],
        skins: Vec::new(),
        clips,
    })?;
    let playing = (radius != 0.0).then_some(Playing::looped(0)).into_iter().collect();
    Ok(Actor { playing, solid: false, ..Actor::new(&prefab).at(position(entity)) })
}

fn placed(entity: &Entity, prefab: &Prefab, report: &mut Report) -> Actor {
    // A model faces +Z, and an entity +X.
    let rotation = super::rotation(entity) * Quat::from_rotation_y(FRAC_PI_2);
    let scale =
        Vec3::splat(entity.number("modelscale").filter(|scale| *scale != 0.0).unwrap_or(1.0));
    let clip = either(entity, "animation").and_then(|name| {
        let found = prefab
            .clip_named(name)
            .or(name.parse().ok().filter(|number| *number < prefab.clips.len()));
        found.or_else(|| {
            report.warn(format!(
                "the model {:?} has no animation {name:?}",
                entity.get("model").unwrap_or_default()
            ));
            None
        })
    });
    Actor {
        transform: Affine3A::from_scale_rotation_translation(scale, rotation, position(entity)),
        playing: clip.map(Playing::looped).into_iter().collect(),
        live_reflections: entity.number("_live_reflections").is_some_and(|flag| flag != 0.0),
        ..Actor::new(prefab)
    }
}

/// Adds it all to the level. What cannot be had is left out, with a warning.
pub(crate) fn add(data: &mut LevelData, entities: &[Entity], files: &Files, report: &mut Report) {
    if let Some(world) = entities.first() {
        data.environment.fog = fog(world);
        match sky_files(world, files).map(|names| sky(&names, files)) {
            Some(Ok(sky)) => data.environment.sky = Some(sky),
            Some(Err(cause)) => _ = report.warn(format!("the sky cannot be read: {cause}")),
            // Its faces still have a texture of their own.
            None => {}
        }
    }
    let mut prefabs = HashMap::new();
    for entity in entities {
        match (entity.class(), model_name(entity)) {
            ("light_probe", _) if data.probes.len() < Probe::MAX => {
                data.probes.push(position(entity))
            }
            ("light_probe", _) => {
                _ = report
                    .warn(format!("only the first {} light_probe entities are used", Probe::MAX))
            }
            ("light_dynamic", _) => match lamp(entity) {
                Ok(actor) => data.actors.push(actor),
                Err(cause) => _ = report.warn(format!("a light_dynamic is left out: {cause}")),
            },
            (_, Some(name)) => match prefabs
                .entry(name)
                .or_insert_with(|| models::named(name, files, report))
            {
                Ok((prefab, _)) => data.actors.push(placed(entity, prefab, report)),
                Err(cause) => _ = report.warn(format!("the model {name:?} is left out: {cause}")),
            },
            _ => {}
        }
    }
}
