//! Reads the numbers and colours of lighting keys.

use crate::Report;
use embrasure_scene::{Entity, map_space};
use glam::Vec3;

/// An entity's keys, each of which may be written with or without its leading underscore.
#[derive(Clone, Copy)]
pub(super) struct Keys<'a>(pub &'a Entity);

impl<'a> Keys<'a> {
    /// What `read` makes of the first of the names, which spaces part, that it can read.
    fn find<T>(self, names: &str, read: impl Fn(&str) -> Option<T>) -> Option<T> {
        let either = |name: &str| read(name).or_else(|| read(name.strip_prefix('_')?));
        names.split(' ').find_map(either)
    }

    pub fn text(self, names: &str) -> Option<&'a str> {
        self.find(names, |name| self.0.get(name).map(str::trim).filter(|text| !text.is_empty()))
    }

    pub fn number(self, names: &str) -> Option<f32> {
        self.find(names, |name| self.0.number(name)).map(|number| number.clamp(-1e9, 1e9))
    }

    /// A number for which 0 means "not set".
    pub fn positive(self, names: &str) -> Option<f32> {
        self.number(names).filter(|number| *number > 0.0)
    }

    /// 1 for yes, -1 for no and 0 for "not set".
    pub fn switch(self, names: &str) -> Option<bool> {
        self.number(names).filter(|number| *number != 0.0).map(|number| number > 0.0)
    }

    pub fn is_on(self, names: &str) -> bool {
        self.switch(names) == Some(true)
    }

    pub fn color(self, names: &str) -> Option<Vec3> {
        self.find(names, |name| self.0.vector(name)).map(color)
    }

    pub fn tint(self, names: &str) -> Vec3 {
        self.color(names).unwrap_or(Vec3::ONE)
    }

    /// The scene direction of a yaw and a pitch, which is positive upwards.
    pub fn mangle(self, names: &str) -> Option<Vec3> {
        self.find(names, |name| self.0.vector(name)).map(|angles| direction(angles.x, angles.y))
    }

    /// A light's level, and the colour that Half-Life writes before it.
    pub fn level(self) -> Option<(f32, Option<Vec3>)> {
        let with_color = |name: &str| {
            let four = self.0.numbers(name).map(|[r, g, b, level]| (level, Vec3::new(r, g, b)));
            four.or(self.0.vector(name).map(|rgb| (255.0, rgb)))
        };
        let colored = self.find("_light", with_color).map(|(level, rgb)| (level, Some(color(rgb))));
        self.number("_light")
            .map(|level| (level, None))
            .or(colored)
            .map(|(level, color)| (level.clamp(-1e9, 1e9), color))
    }
}

/// Written from 0 to 1 or from 0 to 255.
fn color(written: Vec3) -> Vec3 {
    (written / if written.max_element() > 1.0 { 255.0 } else { 1.0 })
        .clamp(Vec3::ZERO, Vec3::splat(1e3))
}

/// In the scene, from degrees.
pub(super) fn direction(yaw: f32, pitch: f32) -> Vec3 {
    map_space::rotation(Vec3::new(-pitch, yaw, 0.0)) * Vec3::X
}

/// Keys that hold one number, on any entity.
const NUMBERS: &str = "_minlight _maxlight _dist _range _gamma _sunlight _sunlight2 _sunlight3 \
    _sunlight_penumbra _anglescale _softangle _falloff _deviance _samples _bounce _bouncescale \
    _bouncecolorscale _dirt _dirtdepth _dirtscale _dirtgain _dirtangle _phong _phong_angle _shadow \
    _surface_offset _lightmap_scale _world_units_per_luxel";
/// Keys that hold three.
const VECTORS: &str = "_mincolor _minlight_color _sunlight_color _sunlight2_color _sunlight3_color \
    _sun_mangle _sunlight_mangle";
const UNSUPPORTED: [&str; 3] =
    ["_project_texture", "_switchableshadow", "_switchableshadow_target"];

/// The lighting keys that an entity may have, each with how many numbers it holds.
pub(in crate::map) fn number_keys(entity: &Entity) -> impl Iterator<Item = (&'static str, usize)> {
    let of_lights = [("wait", 1), ("delay", 1), ("style", 1), ("mangle", 3)];
    let has_any =
        entity.keys.iter().any(|(key, _)| key.starts_with('_') && !key.starts_with("_tb"));
    let lists = [(NUMBERS, 1), (VECTORS, 3)].into_iter().filter(move |_| has_any);
    let general =
        lists.flat_map(|(keys, count)| keys.split_whitespace().map(move |key| (key, count)));
    general.chain(super::is_baked_light(entity).then_some(of_lights).into_iter().flatten())
}

pub(super) fn warn_of_unsupported(entity: &Entity, report: &mut Report) {
    for key in UNSUPPORTED
        .into_iter()
        .filter(|key| Keys(entity).text(key).is_some_and(|value| value != "0"))
    {
        report.warn(format!("the lighting key {key} is not supported"));
    }
}
