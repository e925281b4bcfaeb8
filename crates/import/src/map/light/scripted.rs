//! The lights that shader scripts ask for.

use super::keys::direction;
use embrasure_compile::{Emitter, Falloff, Lamp, Lighting, Sky, Sun};
use embrasure_formats::shader_script::Directive;
use glam::Vec3;

/// The level in a script that leaves a colour as it is.
const NEUTRAL: f32 = 128.0;
/// Maps with such scripts have thousands of lights, and expect each to end at a quarter of a step.
pub(super) const FAINTEST: f32 = 1.0 / 512.0;

/// Whether a shader's line asks for light.
pub(in crate::map) fn gives_light(directive: &Directive) -> bool {
    ["q3map_surfacelight", "q3map_sun", "q3map_sunext", "q3map_skylight"]
        .contains(&directive.keyword.as_str())
}

/// Adds what one such line of a material asks for. `color` is the mean of its image.
pub(super) fn add(
    lighting: &mut Lighting,
    directive: &Directive,
    (material, is_sky): (u32, bool),
    color: Vec3,
) {
    let number = |place| directive.number(place).clamp(0.0, 1e9);
    let hue = |color: Vec3| {
        Some(color / color.max_element()).filter(|hue| hue.is_finite()).unwrap_or(Vec3::ONE)
    };
    let sun = match directive.keyword.as_str() {
        "q3map_surfacelight" if !is_sky => {
            let lamp = Lamp::new(
                Vec3::ZERO,
                hue(color) * number(0) / NEUTRAL,
                Falloff::InverseSquare(1.0),
            );
            let (lamp, materials) = (Lamp { faintest: FAINTEST, ..lamp }, vec![material]);
            let emitter = Emitter {
                materials,
                lamp,
                aims: true,
                by_area: true,
                spacing: 2.0,
                offset: 1.0 / 32.0,
            };
            return lighting.emitters.push(emitter);
        }
        "q3map_surfacelight" | "q3map_skylight" => {
            Sun::new(Sky::Above, Vec3::splat(number(0) / NEUTRAL))
        }
        _ => {
            let toward = direction(directive.number(4), directive.number(5));
            let sky = Sky::Disc { toward, radius: number(6).min(90.0).to_radians() };
            Sun::new(sky, hue(Vec3::from([0, 1, 2].map(number))) * number(3) / NEUTRAL)
        }
    };
    // One sky may have several materials.
    if !lighting.suns.contains(&sun) {
        lighting.suns.push(sun);
    }
}
