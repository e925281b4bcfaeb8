//! Makes a model's own lights neither dim nor blinding, and lights one that has none.

use crate::Cause;
use embrasure_scene::{
    Actor, Invalid, LevelData, Light, LightKind, Prefab, PrefabData, PrefabNode, Shadows,
};
use glam::{Vec3, Vec4};

/// The most pairs of a light and a point that are measured.
const MOST_MEASUREMENTS: usize = 1 << 22;
/// The share of the lit surface that is no brighter than its own colour.
const UNBURNT: f32 = 0.9;
/// A light with no range ends where it has faded to this.
const FAINTEST: f32 = 1.0 / 256.0;

/// Points on the surface, each with its normal and the area that it stands for.
fn samples(actor: &Actor, most: usize) -> Vec<(Vec3, Vec3, f32)> {
    let nodes = actor.node_transforms(0.0);
    let total: usize =
        actor.objects(&nodes).map(|object| object.model.triangles(object.part) as usize).sum();
    let step = total.div_ceil(most).max(1);
    let mut of_part =
        vec![
            Vec::new();
            actor.prefab.model.faces().iter().map(|face| face.part as usize + 1).max().unwrap_or(0)
        ];
    actor
        .prefab
        .model
        .faces()
        .iter()
        .for_each(|face| of_part[face.part as usize].push(face.indices.clone()));
    let (mut all, mut next) = (Vec::new(), 0);
    for object in actor.objects(&nodes) {
        for indices in of_part.get(object.part as usize).into_iter().flatten() {
            for first in indices.clone().step_by(3).skip(next).step_by(step) {
                for [a, b, c] in object.triangles(first..first + 3) {
                    let (normal, area) = (b - a).cross(c - a).normalize_and_length();
                    // Several, as one large floor may be all that there is.
                    let middle = (a + b + c) / 3.0;
                    all.extend(
                        [a, b, c, middle].map(|corner| (corner.midpoint(middle), normal, area)),
                    );
                }
            }
            next = (next as isize - indices.len() as isize / 3).rem_euclid(step as isize) as usize;
        }
    }
    all
}

/// Exporters disagree about units by factors of a thousand, so only the lights' ratios are kept. Each
/// comes with its intensity as its brightness, and no decay.
pub(super) fn exposed(mut data: PrefabData) -> Result<Prefab, Invalid> {
    let count = data.nodes.iter().filter(|node| node.light.is_some()).count();
    if count == 0 {
        return Prefab::new(data);
    }
    let bounds = Actor::new(&Prefab::new(data.clone())?).bounds(0.0);
    // The inverse square law levels off at the size of a bulb.
    let bulb = Some(bounds.half_size().length() / 64.0)
        .filter(|size| size.is_normal())
        .map_or(0.1, |size| size.min(0.25));
    for light in data
        .nodes
        .iter_mut()
        .filter_map(|node| node.light.as_mut())
        .filter(|light| light.kind != LightKind::Sun)
    {
        light.decay = bulb.powi(-2);
        light.brightness *= light.decay;
    }
    let actor = Actor::new(&Prefab::new(data.clone())?);
    let lights: Vec<Light> = actor.lights(&actor.node_transforms(0.0)).collect();
    let brightness = |(point, normal, area): (Vec3, Vec3, f32)| {
        let each = lights
            .iter()
            .map(|light| light.at(point))
            .map(|(toward, color)| color * toward.dot(normal).max(0.0));
        (each.sum::<Vec3>().max_element(), area)
    };
    let all = samples(&actor, (MOST_MEASUREMENTS / 4 / count).clamp(16, 4096))
        .into_iter()
        .map(brightness);
    let mut lit: Vec<_> =
        all.filter(|(brightness, area)| (brightness * area).is_normal()).collect();
    lit.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = lit.iter().map(|(_, area)| area).sum::<f32>() * UNBURNT;
    let typical = lit.iter().find(|(_, area)| {
        left -= area;
        left <= 0.0
    });
    let a_metre_off = |light: &Light| light.brightness / (1.0 + light.decay);
    let scale = typical
        .map_or_else(
            || lights.iter().map(a_metre_off).fold(0.0, f32::max),
            |(brightness, _)| *brightness,
        )
        .recip()
        * 0.85;
    for light in data.nodes.iter_mut().filter_map(|node| node.light.as_mut()) {
        light.brightness *= scale;
        if light.kind != LightKind::Sun {
            light.range = light.range.min((light.brightness / light.decay / FAINTEST).sqrt());
        }
    }
    Prefab::new(data)
}

/// Daylight from above, and unless the model has lights, a sun and two soft fills.
pub(super) fn add_studio(data: &mut LevelData, prefab: &Prefab) -> Result<(), Cause> {
    let (environment, has_lights) =
        (&mut data.environment, prefab.nodes.iter().any(|node| node.light.is_some()));
    (environment.ambient, environment.ground) =
        (Vec3::splat(if has_lights { 0.25 } else { 0.32 }), Vec3::new(0.4, 0.37, 0.34));
    environment.background = Vec4::new(0.03, 0.033, 0.04, 1.0);
    if !has_lights {
        let fill = |direction, strength| Light {
            shadows: Shadows::Off,
            ..Light::sun(direction, Vec3::splat(strength))
        };
        let sun = Light::sun(Vec3::new(-0.35, -0.75, -0.6), Vec3::new(0.62, 0.6, 0.56));
        let lights =
            [sun, fill(Vec3::new(0.5, -0.1, -0.8), 0.12), fill(Vec3::new(-0.5, -0.2, 0.8), 0.2)];
        let nodes =
            lights.map(|light| PrefabNode { light: Some(light), ..PrefabNode::default() }).into();
        let lamps =
            PrefabData { model: data.model.clone(), nodes, skins: Vec::new(), clips: Vec::new() };
        data.actors.push(Actor::new(&Prefab::new(lamps)?));
    }
    Ok(())
}
