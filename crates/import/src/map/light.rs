//! Turns a map's lights and lighting keys into what the baker takes.

mod keys;
mod manner;
mod scripted;
mod sources;

pub(super) use keys::number_keys;
pub(super) use manner::Manner;
pub(super) use scripted::gives_light;

use crate::level_file::LevelFile;
use crate::{Cause, Report, bundle, classic, entities};
use embrasure_compile::{Emitter, Lighting, Shadow, Sun};
use embrasure_formats::shader_script::Directive;
use embrasure_scene::map_space::UNITS_PER_METRE;
use embrasure_scene::{Blend, Entity, Material, Texture};
use glam::Vec3;
use keys::Keys;
use sources::Light;
use std::collections::HashMap;

/// The first style that is given to lights that can be switched.
const FIRST_SWITCHED_STYLE: u8 = 32;
/// The even light of a map whose only lights are real-time ones, which must show against it.
const DUSK: f32 = 0.4;

/// What baking needs to know of a map's brushes.
#[derive(Debug, Clone, Default)]
pub(super) struct Recipe {
    pub manners: Vec<Manner>,
    /// For each material: its place in the manners, and the lines of its script that give light.
    pub materials: Vec<(usize, Vec<Directive>)>,
    /// Whether light passes through anything that stops sight.
    pub has_clear_walls: bool,
}

/// What the whole map says about each light.
struct World<'a> {
    keys: Keys<'a>,
    /// One level of a light, in the units of a lightmap.
    unit: f32,
    /// Where named entities are, in map units.
    targets: HashMap<&'a str, Vec3>,
    /// Whether its scripts give light, so that its lights were set for Quake 3's falloff.
    is_quake3: bool,
}

fn is_baked_light(entity: &Entity) -> bool {
    let class = entity.class().to_lowercase();
    class.starts_with("light")
        && !["light_dynamic", "light_probe"].contains(&class.as_str())
        && !Keys(entity).is_on("_nostaticlight")
        && entity.get("_switchableshadow_target").is_none()
}

/// Of the images that make up a material's look, 0 to 1.
fn mean_color(look: &Material, textures: &[Texture]) -> Vec3 {
    let mean = |texture: &Texture| {
        let pixels = texture.frames().next().unwrap_or_default().iter().step_by(7);
        let sum: glam::DVec4 = pixels
            .map(|pixel| glam::DVec4::from(pixel.map(f64::from)))
            .map(|pixel| pixel.with_w(255.0) * pixel.w)
            .sum();
        (sum.truncate() / sum.w.max(1.0)).as_vec3()
    };
    let images = look
        .stages
        .iter()
        .filter_map(|stage| Some((stage.blend, textures.get(stage.source.index()?)?)));
    let shown =
        images.enumerate().filter(|(place, (blend, _))| *place == 0 || *blend == Blend::ADD);
    shown.map(|(_, (_, image))| mean(image)).sum::<Vec3>().min(Vec3::ONE)
}

/// Gives the lights of each `targetname` a style of their own, in their `style` key.
fn assign_styles(entities: &mut [Entity], report: &mut Report) {
    let taken: Vec<f32> =
        entities.iter().filter(|e| is_baked_light(e)).filter_map(|e| e.number("style")).collect();
    let mut free = (FIRST_SWITCHED_STYLE..u8::MAX).filter(|&style| !taken.contains(&style.into()));
    let mut known = HashMap::new();
    for light in entities.iter_mut().filter(|entity| is_baked_light(entity)) {
        let name =
            Keys(light).text("targetname").filter(|_| Keys(light).positive("style").is_none());
        match name.map(|name| *known.entry(name.to_owned()).or_insert_with(|| free.next())) {
            Some(Some(style)) => light.set("style", style.to_string()),
            Some(None) => {
                _ = report.warn("too many lights can be switched; the last stay on".into())
            }
            None => {}
        }
    }
}

fn settings(world: &World, entities: &[Entity]) -> Lighting {
    let keys = world.keys;
    let mut part_positions = Vec::new();
    for (part, owner) in
        entities::owners(entities).into_iter().filter(|(part, _)| (*part as usize) < entities.len())
    {
        part_positions.resize(part_positions.len().max(part as usize + 1), Vec3::ZERO);
        part_positions[part as usize] = entities::transform(owner).translation.into();
    }
    let starts_off = |light: &&Entity| {
        is_baked_light(light)
            && light.number("spawnflags").is_some_and(|flags| flags as u32 & 1 == 1)
    };
    let styles =
        entities.iter().filter(starts_off).filter_map(|light| Some(light.number("style")? as u8));
    let mut styles_off: Vec<u8> = styles.filter(|&style| style >= FIRST_SWITCHED_STYLE).collect();
    styles_off.sort_unstable();
    styles_off.dedup();
    let default = Lighting::default();
    Lighting {
        suns: world.suns(),
        part_positions,
        texel_size: manner::texel_size(keys).unwrap_or(default.texel_size),
        bounces: (keys.positive("_bounce").unwrap_or(0.0) as u32).min(Lighting::MAX_BOUNCES),
        bounces_styles: keys.number("_bouncestyled") != Some(0.0),
        bounce_dirt: world.dirt(None, keys),
        minimum: keys.tint("_minlight_color _mincolor")
            * keys.positive("_minlight _light").unwrap_or(0.0)
            * world.unit,
        minimum_dirt: world.dirt(keys.switch("_minlight_dirt"), keys),
        dirt_depth: keys
            .positive("_dirtdepth")
            .map_or(default.dirt_depth, |depth| depth.max(1.0) / UNITS_PER_METRE),
        dirt_angle: keys
            .positive("_dirtangle")
            .map_or(default.dirt_angle, |angle| angle.clamp(1.0, 90.0).to_radians()),
        maximum: keys.positive("_maxlight").map_or(default.maximum, |level| level / 128.0),
        gamma: keys.positive("_gamma").unwrap_or(1.0),
        styles_off,
        ..default
    }
}

/// Keeps a sun to the sky faces of one name, by a channel of its own.
fn keep_to_sky(sun: &mut Sun, lighting: &mut Lighting, is_named: impl Fn(usize) -> bool) {
    sun.sky_channels = 2 << (lighting.suns.len() % 31);
    let skies =
        lighting.coats.iter_mut().enumerate().filter(|(_, coat)| coat.shadow == Shadow::Sky);
    skies
        .filter(|(material, _)| is_named(*material))
        .for_each(|(_, coat)| coat.channels |= sun.sky_channels);
}

impl Recipe {
    /// It also gives switchable lights their styles.
    pub fn lighting(&self, file: &mut LevelFile, report: &mut Report) -> Result<Lighting, Cause> {
        assign_styles(&mut file.entities, report);
        let LevelFile { entities, materials, files, .. } = &*file;
        entities.iter().for_each(|entity| keys::warn_of_unsupported(entity, report));
        let (looks, textures, _) = bundle::looks(materials, files.clone(), &mut Report::default())?;
        let target = |entity| Some((Keys(entity).text("targetname")?, entity.vector("origin")?));
        let world = World {
            keys: Keys(&entities[0]),
            unit: Keys(&entities[0]).positive("_range").unwrap_or(0.5).min(1e3) / 128.0,
            targets: entities.iter().rev().filter_map(target).collect(),
            is_quake3: self.materials.iter().any(|(_, lines)| !lines.is_empty()),
        };

        let mut lighting =
            Lighting { trusts_pvs: !self.has_clear_walls, ..settings(&world, entities) };
        for (number, (manner, lines)) in self.materials.iter().enumerate() {
            let look = &looks[number].0;
            lighting.coats.push(self.manners[*manner].coat(
                &materials[number],
                (look, &textures),
                &world,
            ));
            for line in lines {
                scripted::add(
                    &mut lighting,
                    line,
                    (number as u32, look.sky),
                    mean_color(look, &textures),
                );
            }
        }
        let is_named = |material: usize, wanted: &str| {
            let name = &materials[material].name;
            [name, classic::short_name(name)].iter().any(|name| name.eq_ignore_ascii_case(wanted))
        };
        for entity in entities.iter().filter(|entity| is_baked_light(entity)) {
            match world.light(Keys(entity)) {
                Light::Lamp(lamp) => lighting.lamps.push(lamp),
                Light::Sun(mut sun, only) => {
                    only.into_iter().for_each(|only| {
                        keep_to_sky(&mut sun, &mut lighting, |n| is_named(n, only))
                    });
                    lighting.suns.push(sun);
                }
                Light::Emitter(emitter, texture, group) => {
                    let is_in_group = |n: usize| {
                        [0, self.manners[self.materials[n].0].emitter_group].contains(&group)
                    };
                    let emitting =
                        (0..materials.len()).filter(|&n| is_named(n, texture) && is_in_group(n));
                    let materials: Vec<u32> = emitting.map(|number| number as u32).collect();
                    lighting.emitters.extend(
                        (!materials.is_empty()).then_some(Emitter { materials, ..emitter }),
                    );
                }
            }
        }

        let Lighting { lamps, suns, emitters, minimum, .. } = &lighting;
        if lamps.len() + suns.len() + emitters.len() > 0 || *minimum != Vec3::ZERO {
            return Ok(lighting);
        }
        let has_real_time =
            entities.iter().any(|entity| entity.class().eq_ignore_ascii_case("light_dynamic"));
        let Lighting { coats, part_positions, texel_size, .. } = lighting;
        Ok(Lighting {
            coats,
            part_positions,
            texel_size,
            ..Lighting::overcast(if has_real_time { DUSK } else { 1.0 })
        })
    }
}
