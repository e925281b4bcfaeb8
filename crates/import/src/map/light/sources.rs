//! Lamps, suns and emitters from the keys of the world and of light entities.

use super::World;
use super::keys::Keys;
use embrasure_compile::{Cone, Dirt, Emitter, Falloff, Lamp, Shine, Sky, Sun};
use embrasure_scene::map_space::{self, UNITS_PER_METRE};
use glam::Vec3;

/// Map units at which a light that fades as `1/x` or `1/x²` has its own level.
const FALLOFF_UNIT: f32 = 128.0;
/// Map units between the lights on a surface.
const EMITTER_SPACING: f32 = 128.0;

/// What a light entity is.
pub(super) enum Light<'a> {
    Lamp(Lamp),
    /// With the name of the sky that it is kept to.
    Sun(Sun, Option<&'a str>),
    /// With the name of its texture, and its group. It has no materials yet.
    Emitter(Emitter, &'a str, i32),
}

fn disc(shines_along: Option<Vec3>, penumbra: Option<f32>) -> Sky {
    let radius = penumbra.unwrap_or(0.0).min(90.0).to_radians();
    Sky::Disc { toward: -shines_along.unwrap_or(Vec3::NEG_Y), radius }
}

impl<'a> World<'a> {
    /// `choice` is a light's own say in whether it is darkened, and `keys` may say how.
    pub fn dirt(&self, choice: Option<bool>, keys: Keys) -> Option<Dirt> {
        let setting = |key| keys.positive(key).or(self.keys.positive(key)).unwrap_or(1.0);
        let is_on = choice.unwrap_or(self.keys.is_on("_dirt _dirty"));
        is_on.then(|| Dirt { scale: setting("_dirtscale"), gain: setting("_dirtgain") })
    }

    fn angle_scale(&self, keys: Keys) -> f32 {
        let of =
            |keys: Keys| keys.number("_anglescale _anglesense").filter(|n| (0.0..=1.0).contains(n));
        of(keys).or(of(self.keys)).unwrap_or(0.5)
    }

    /// The suns and domes that the world's own keys ask for.
    pub fn suns(&self) -> Vec<Sun> {
        let keys = self.keys;
        let lit_by = |names| disc(keys.mangle(names), keys.positive("_sunlight_penumbra"));
        let all = [
            (
                "_sunlight _sun_light",
                "_sunlight_color _sun_color",
                "_sunlight_dirt",
                lit_by("_sunlight_mangle _sun_mangle _sun_angle"),
            ),
            ("_sun2", "_sun2_color", "_sunlight_dirt", lit_by("_sun2_mangle")),
            ("_sunlight2", "_sunlight2_color _sunlight_color2", "_sunlight2_dirt", Sky::Above),
            ("_sunlight3", "_sunlight3_color _sunlight_color3", "_sunlight2_dirt", Sky::Below),
        ];
        let sun = |(level, color, dirt, sky)| {
            let color =
                keys.tint(color) * keys.number(level).filter(|level| *level != 0.0)? * self.unit;
            let (angle_scale, dirt) = (self.angle_scale(keys), self.dirt(keys.switch(dirt), keys));
            Some(Sun {
                shine: Shine { angle_scale, dirt, ..Shine::new(color) },
                ..Sun::new(sky, color)
            })
        };
        all.into_iter().filter_map(sun).collect()
    }

    /// `reach` is in map units, for a spot light that ends at its target.
    fn falloff(&self, keys: Keys, level: f32, reach: Option<f32>) -> Falloff {
        let rate =
            keys.positive("wait").unwrap_or(1.0) * self.keys.positive("_dist").unwrap_or(1.0);
        let unit = FALLOFF_UNIT / rate / UNITS_PER_METRE;
        match keys.number("delay").map(|formula| formula as i32) {
            None if self.is_quake3 => Falloff::InverseSquare(unit),
            Some(1) => Falloff::Inverse(unit),
            Some(2) => Falloff::InverseSquare(unit),
            Some(3) => Falloff::None,
            Some(4) => Falloff::Minimum,
            Some(5) => Falloff::SoftInverseSquare(unit),
            _ => Falloff::Linear(
                keys.positive("_falloff").or(reach).unwrap_or(level.abs() / rate) / UNITS_PER_METRE,
            ),
        }
    }

    pub fn light(&self, keys: Keys<'a>) -> Light<'a> {
        let (level, level_color) = keys.level().unwrap_or((300.0, None));
        let mut shine = Shine {
            color: keys.color("_color").or(level_color).unwrap_or(Vec3::ONE) * level * self.unit,
            style: keys.number("style").filter(|style| *style < 255.0).unwrap_or(0.0) as u8,
            angle_scale: self.angle_scale(keys),
            dirt: self.dirt(keys.switch("_dirt"), keys),
            bounce_scale: keys.number("_bouncescale").unwrap_or(1.0),
        };
        let origin = keys.0.vector("origin").unwrap_or_default().clamp_length_max(1e7);
        let to_target = keys
            .text("target")
            .and_then(|name| self.targets.get(name))
            .map(|target| *target - origin);
        let aimed = to_target
            .and_then(|way| map_space::direction(way).try_normalize())
            .or(keys.mangle("mangle"));
        let sky = match () {
            _ if keys.is_on("_sunlight2") => Some(Sky::Above),
            _ if keys.is_on("_sunlight3") => Some(Sky::Below),
            _ => keys.is_on("_sun").then(|| disc(aimed, keys.positive("_deviance"))),
        };
        if let Some(sky) = sky {
            return Light::Sun(
                Sun { shine, ..Sun::new(sky, shine.color) },
                keys.text("_suntexture"),
            );
        }

        let half_angle = |key| {
            keys.number(key).filter(|n| *n != 0.0).map(|n| n.abs().min(360.0).to_radians() / 2.0)
        };
        let by_radius = to_target
            .filter(|_| self.is_quake3)
            .map(|way| keys.positive("radius").unwrap_or(64.0).atan2(way.length()));
        let outer = by_radius.or(half_angle("angle")).unwrap_or(20f32.to_radians());
        let inner = half_angle("_softangle").unwrap_or(outer).min(outer);
        let aims = keys.is_on("_surface_spotlight");
        let ends_at_target = to_target.filter(|_| self.keys.is_on("_spotlightautofalloff"));
        let falloff = self.falloff(
            keys,
            level,
            ends_at_target.map(|way| way.length() * (1.0 + outer.min(1.4).tan())),
        );
        let radius = keys.positive("_deviance").unwrap_or(0.0).min(1e4) / UNITS_PER_METRE;
        let samples = keys.positive("_samples").map_or(16, |count| count.clamp(1.0, 1024.0) as u32);
        if radius > 0.0 && matches!(falloff, Falloff::Linear(_)) {
            // Maps expect each point of such a light to be as bright as the whole would be.
            shine.color *= samples as f32;
        }
        if falloff == Falloff::Minimum {
            shine.angle_scale = 0.0;
        } else if self.is_quake3 && keys.text("delay").is_none() {
            shine.angle_scale = 1.0;
        }
        let mask = |key| keys.number(key).map(|mask| mask as i32 as u32);
        let channels = mask("_light_channel_mask").unwrap_or(1);
        let lamp = Lamp {
            position: map_space::position(origin),
            shine,
            falloff,
            core: 0.0,
            faintest: if self.is_quake3 { super::scripted::FAINTEST } else { 0.0 },
            cone: aimed.or(aims.then_some(Vec3::Y)).map(|direction| Cone {
                direction,
                inner,
                outer,
            }),
            radius,
            samples,
            channels,
            shadow_channels: mask("_shadow_channel_mask").unwrap_or(channels),
        };
        let Some(texture) = keys.text("_surface") else { return Light::Lamp(lamp) };
        let emitter = Emitter {
            materials: Vec::new(),
            lamp,
            aims,
            by_area: false,
            spacing: EMITTER_SPACING / UNITS_PER_METRE,
            offset: keys.number("_surface_offset").unwrap_or(2.0).clamp(-1e4, 1e4)
                / UNITS_PER_METRE,
        };
        Light::Emitter(emitter, texture, keys.number("_surflight_group").unwrap_or(0.0) as i32)
    }
}
