//! Real-time lights, and the styles that make light flicker.

use crate::{Aabb, Handle};
use glam::Vec3;

/// A handle to a light in a [`Scene`](crate::Scene).
pub type LightId = Handle<Light>;

/// Where a light shines.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LightKind {
    /// In all directions.
    Point,
    /// In a cone. Between the two angles it fades as the square of the way, in cosines, to `outer`.
    Spot {
        /// Radians from the axis up to which it is at full strength.
        inner: f32,
        /// Radians from the axis at which it has faded to nothing.
        outer: f32,
    },
    /// In one direction, equally everywhere.
    Sun,
}

/// How shadows are made.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Shadows {
    /// By whichever technique is right for what is near the light, and then by the faster.
    #[default]
    Automatic,
    /// By stencil volumes, which are exact but miss holes in textures and do not fall on glass.
    Stencil,
    /// By shadow maps.
    Maps,
    /// Not at all.
    Off,
}

/// A real-time light. At `d` metres its colour is scaled by
/// `brightness × (1 - (d / range)²)² / (1 + decay × d²)`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Light {
    /// Where it shines.
    pub kind: LightKind,
    /// In metres. A sun has none.
    pub position: Vec3,
    /// The way that a spot or sun shines.
    pub direction: Vec3,
    /// In the scene's colour space.
    pub color: Vec3,
    /// At 1, a white light shows a surface that faces it in its own colour.
    pub brightness: f32,
    /// Metres at which it has faded to nothing.
    pub range: f32,
    /// For each square metre. 0 fades gently; higher values come close to the inverse square law.
    pub decay: f32,
    /// Which of the scene's [`LightStyles`] makes it flicker.
    pub style: u8,
    /// How it casts shadows.
    pub shadows: Shadows,
}

impl Light {
    /// A light that shines in all directions for `range` metres.
    pub fn point(position: Vec3, color: Vec3, range: f32) -> Self {
        Self {
            kind: LightKind::Point,
            position,
            direction: Vec3::NEG_Y,
            color,
            brightness: 1.0,
            range,
            decay: 0.0,
            style: 0,
            shadows: Shadows::Automatic,
        }
    }

    /// A light that shines in the direction given, everywhere.
    pub fn sun(direction: Vec3, color: Vec3) -> Self {
        Self { kind: LightKind::Sun, direction, ..Self::point(Vec3::ZERO, color, f32::INFINITY) }
    }

    /// The same light as a spot with a soft edge, `angle` radians from its axis.
    pub fn aimed(self, direction: Vec3, angle: f32) -> Self {
        Self { kind: LightKind::Spot { inner: angle * 0.75, outer: angle }, direction, ..self }
    }

    /// The scale and offset that take the cosine of the angle from its axis to the root of its strength.
    pub fn cone(&self) -> [f32; 2] {
        let LightKind::Spot { inner, outer } = self.kind else { return [0.0, 1.0] };
        let scale = (inner.cos() - outer.cos()).max(1e-4).recip();
        [scale, -outer.cos() * scale]
    }

    /// The direction towards it from a point, and its colour there if nothing is in the way.
    pub fn at(&self, point: Vec3) -> (Vec3, Vec3) {
        let (axis, color) = (self.direction.normalize_or_zero(), self.color * self.brightness);
        if self.kind == LightKind::Sun {
            return (-axis, color);
        }
        let (toward, distance) = (self.position - point).normalize_and_length();
        let [scale, offset] = self.cone();
        let fade = (1.0 - (distance / self.range).powi(2)).max(0.0)
            * (offset - axis.dot(toward) * scale).clamp(0.0, 1.0);
        (toward, color * fade * fade / (1.0 + self.decay * distance * distance))
    }

    /// Whether it can light anything.
    pub(crate) fn shines(&self) -> bool {
        let color = self.color * self.brightness;
        let is_aimed = self.kind == LightKind::Point || self.direction.try_normalize().is_some();
        let is_placed = self.position.is_finite() && self.range > 0.0 && self.decay >= 0.0;
        color.is_finite()
            && self.cone().iter().all(|term| term.is_finite())
            && color != Vec3::ZERO
            && is_aimed
            && (is_placed || self.kind == LightKind::Sun)
    }

    /// The middle and radius of a ball around all that it reaches.
    pub(crate) fn sphere(&self) -> (Vec3, f32) {
        match self.kind {
            LightKind::Spot { outer, .. } if outer.cos() > 0.5 => {
                let radius = self.range / (2.0 * outer.cos());
                (self.position + self.direction.normalize() * radius, radius)
            }
            _ => (self.position, self.range),
        }
    }

    pub(crate) fn bounds(&self) -> Aabb {
        let (center, radius) = self.sphere();
        Aabb::around([center]).grown(radius)
    }
}

/// How bright each of the 256 styles of light is over time. All start steady at 1.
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
