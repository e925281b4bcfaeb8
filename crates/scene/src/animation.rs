//! The parts of a material that change with time.

use crate::{Source, Stage};
use glam::{Affine2, Mat2, Vec2, Vec3, Vec4};
use std::f32::consts::TAU;

/// The form of a [`Wave`] over one cycle.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WaveShape {
    /// 0, 1, 0, -1, smoothly.
    Sine,
    /// 0, 1, 0, -1, in straight lines.
    Triangle,
    /// 1, then -1.
    Square,
    /// From 0 up to 1.
    Sawtooth,
    /// From 1 down to 0.
    InverseSawtooth,
    /// From one random value in -1 to 1 to the next.
    Noise,
}

/// `base + amplitude × shape(phase + frequency × time)`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Wave {
    /// The form of a cycle.
    pub shape: WaveShape,
    /// The value where the shape is 0.
    pub base: f32,
    /// How much a shape of 1 adds.
    pub amplitude: f32,
    /// Cycles done at time 0.
    pub phase: f32,
    /// Cycles a second.
    pub frequency: f32,
}

/// The fractional part of `rate × time`, kept exact however long the clock has run.
fn cycle(rate: f32, time: f64) -> f32 {
    (f64::from(rate) * time).rem_euclid(1.0) as f32
}

impl Wave {
    /// How far through its cycle the wave is at `time` seconds, 0 to 1.
    pub fn cycle(&self, time: f64) -> f32 {
        (self.phase + cycle(self.frequency, time)).rem_euclid(1.0)
    }

    /// The value at `time` seconds.
    pub fn at(&self, time: f64) -> f32 {
        let x = self.cycle(time);
        let shape = match self.shape {
            WaveShape::Sine => (x * TAU).sin(),
            WaveShape::Triangle => 4.0 * ((x + 0.75).fract() - 0.5).abs() - 1.0,
            WaveShape::Square => (0.5 - x).signum(),
            WaveShape::Sawtooth => x,
            WaveShape::InverseSawtooth => 1.0 - x,
            WaveShape::Noise => {
                let cycles = (f64::from(self.phase) + f64::from(self.frequency) * time).floor();
                let random = |n: f64| ((n * 12.9898).sin() * 43758.5453).rem_euclid(1.0) as f32;
                (random(cycles) * (1.0 - x) + random(cycles + 1.0) * x) * 2.0 - 1.0
            }
        };
        self.base + self.amplitude * shape
    }
}

/// A change to texture coordinates, in which 1 is the texture's size.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Motion {
    /// A fixed scale, shear or shift.
    Transform(Affine2),
    /// Slides by this much a second.
    Scroll(Vec2),
    /// Turns about the middle by this many turns a second.
    Rotate(f32),
    /// Magnifies about the middle by the wave's value.
    Stretch(Wave),
    /// Sways with position; one wave is 32 metres long. The shape and base are not used.
    Turbulence(Wave),
    /// Ripples with the coordinates themselves; one wave spans two repeats of the texture.
    /// The shape and base are not used.
    Ripple(Wave),
}

/// Vertex movement.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Deform {
    /// Along the normal by the wave's value in metres.
    Swell {
        /// The movement.
        wave: Wave,
        /// Cycles of phase for each metre along each axis.
        spread: Vec3,
    },
    /// Along `direction` times the wave's value, in metres.
    Move {
        /// The movement.
        wave: Wave,
        /// Where a value of 1 leads.
        direction: Vec3,
    },
    /// Faces the camera. Each vertex sits at the sprite's centre, and its normal's x and y are
    /// its offset to the right and upwards in metres.
    Sprite,
    /// Turns about an axis to face the camera. Each vertex sits on the axis, and its normal runs
    /// along the axis, as long as the vertex is far from it; opposite sides have opposite normals.
    AxialSprite,
    /// Like [`Sprite`](Self::Sprite), but it stays upright and turns only about +Y.
    UprightSprite,
    /// Along the normal by the wave's value in metres, as a wave that runs along the texture.
    Bulge {
        /// The movement.
        wave: Wave,
        /// Cycles of phase for each repeat of the texture's width.
        spread: f32,
    },
    /// Tilts the normals to and fro by the wave's amplitude, and moves nothing.
    Wobble(Wave),
    /// Like [`Sprite`](Self::Sprite), with the offset in pixels.
    Dot,
    /// Like [`AxialSprite`](Self::AxialSprite), with the offset in pixels.
    Line,
    /// Keeps the vertices around the eye, infinitely far away.
    Backdrop,
    /// Moves nothing. The texture holds this many pictures in a row, and the one for the side that
    /// the eye is on shows: the first from the model's +X, then counter-clockwise seen from above.
    Sides(u8),
}

impl Deform {
    /// The most metres it can move a vertex whose normal has this length.
    pub(crate) fn reach(&self, normal_length: f32) -> f32 {
        let peak = |wave: &Wave| wave.base.abs() + wave.amplitude.abs();
        match self {
            Self::Swell { wave, .. } | Self::Bulge { wave, .. } => peak(wave) * normal_length,
            Self::Move { wave, direction } => peak(wave) * direction.length(),
            Self::Sprite | Self::AxialSprite | Self::UprightSprite => normal_length,
            Self::Wobble(_) | Self::Dot | Self::Line | Self::Backdrop | Self::Sides(_) => 0.0,
        }
    }

    /// Whether where it puts a vertex depends on the camera.
    pub fn faces_camera(&self) -> bool {
        !matches!(
            self,
            Self::Swell { .. } | Self::Move { .. } | Self::Bulge { .. } | Self::Wobble(_)
        )
    }
}

/// A stage at one moment.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct StageState {
    /// All motions but the swaying one, as one transform.
    pub transform: Affine2,
    /// Takes the two sines of a turbulence or ripple to an offset of the final coordinates.
    pub sway: Mat2,
    /// The phase of those sines in radians.
    pub sway_phase: f32,
    /// Multiplies the sample.
    pub color: Vec4,
    /// Which frame of the texture shows.
    pub frame: u32,
}

impl Stage {
    /// Whether [`at`](Self::at) depends on the time.
    pub fn is_animated(&self) -> bool {
        self.motions.iter().any(|motion| !matches!(motion, Motion::Transform(_)))
            || self.color_wave.or(self.alpha_wave).is_some()
            || matches!(self.source, Source::Texture { frames_per_second, .. } if frames_per_second != 0.0)
    }

    /// The stage at `time` seconds, given how many frames its texture has.
    pub fn at(&self, time: f64, frames: u32) -> StageState {
        let about_middle = |m: Mat2| Affine2::from_mat2_translation(m, 0.5 - m * Vec2::splat(0.5));
        let (mut transform, mut sway, mut sway_phase) = (Affine2::IDENTITY, Mat2::ZERO, 0.0);
        for motion in &self.motions {
            let step = match *motion {
                Motion::Transform(fixed) => fixed,
                Motion::Scroll(speed) => {
                    Affine2::from_translation(Vec2::new(cycle(speed.x, time), cycle(speed.y, time)))
                }
                Motion::Rotate(speed) => about_middle(Mat2::from_angle(cycle(speed, time) * TAU)),
                Motion::Stretch(wave) => {
                    about_middle(Mat2::IDENTITY * wave.at(time).recip().clamp(-1e4, 1e4))
                }
                Motion::Turbulence(wave) | Motion::Ripple(wave) => {
                    (sway, sway_phase) = (Mat2::IDENTITY * wave.amplitude, wave.cycle(time) * TAU);
                    continue;
                }
            };
            transform = step * transform;
            sway = step.matrix2 * sway;
        }
        let level = |wave: Option<Wave>| wave.map_or(1.0, |wave| wave.at(time).clamp(0.0, 1.0));
        let frame = match self.source {
            Source::Texture { frames_per_second, .. } => {
                (f64::from(frames_per_second) * time).floor().rem_euclid(f64::from(frames)) as u32
            }
            _ => 0,
        };
        let color = self.color * Vec3::splat(level(self.color_wave)).extend(level(self.alpha_wave));
        StageState { transform, sway, sway_phase, color, frame }
    }
}
