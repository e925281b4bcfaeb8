//! Point lights, and the styles that make baked light flicker.

use glam::Vec3;

/// A light that shines equally in all directions on materials with [`Phong`](crate::Phong).
///
/// At distance `d` its colour is scaled by `(1 - (d / range)²)²`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PointLight {
    /// In metres.
    pub position: Vec3,
    /// In the scene's colour space; 1 shows a surface that faces the light in its own colour.
    pub color: Vec3,
    /// Metres at which it has faded to nothing.
    pub range: f32,
}

/// How bright each of the 256 styles of baked light is over time. All start steady at 1.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct LightStyles(Vec<Vec<f32>>);

impl LightStyles {
    /// Steps of a pattern in each second.
    pub const STEPS_PER_SECOND: f64 = 10.0;

    /// Makes a style cycle through these brightnesses. One value switches it to that for good.
    /// Faces lit by style 0 alone are always steady.
    pub fn set(&mut self, style: u8, pattern: impl IntoIterator<Item = f32>) {
        self.0.resize(self.0.len().max(usize::from(style) + 1), Vec::new());
        self.0[usize::from(style)] = pattern.into_iter().collect();
    }

    /// A style's brightness at `time` seconds.
    pub fn at(&self, style: u8, time: f64) -> f32 {
        let Some(pattern) = self.0.get(usize::from(style)).filter(|p| !p.is_empty()) else {
            return 1.0;
        };
        pattern[((time * Self::STEPS_PER_SECOND).floor() as i64).rem_euclid(pattern.len() as i64)
            as usize]
    }
}
