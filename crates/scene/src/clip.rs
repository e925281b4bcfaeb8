//! Keyframe animation of a prefab's nodes.

use crate::{Invalid, Stance, require};
use glam::{Quat, Vec4};

/// What a [`Track`] changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Property {
    /// The values' x, y and z are metres.
    Translation,
    /// The values are quaternions.
    Rotation,
    /// The values' x, y and z are factors.
    Scale,
}

/// How a [`Track`] gets from one key to the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Interpolation {
    /// It jumps.
    Step,
    /// At a steady rate.
    Linear,
    /// Along a Hermite curve. Each key has three values: the slope in, the value and the slope out.
    Cubic,
}

/// One property of one node over time.
#[derive(Debug, Clone, PartialEq)]
pub struct Track {
    /// A place in the prefab's nodes.
    pub node: u32,
    /// What changes.
    pub property: Property,
    /// What happens between keys.
    pub interpolation: Interpolation,
    /// The seconds of each key, rising.
    pub times: Vec<f32>,
    /// The value of each key.
    pub values: Vec<Vec4>,
}

/// An animation.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Clip {
    /// For people; it may be empty.
    pub name: String,
    /// What it changes.
    pub tracks: Vec<Track>,
}

impl Track {
    fn at(&self, seconds: f32) -> Vec4 {
        let after = self.times.partition_point(|&time| time <= seconds);
        let (from, to) = (after.saturating_sub(1), after.min(self.times.len() - 1));
        let span = self.times[to] - self.times[from];
        let t = if span > 0.0 { (seconds - self.times[from]) / span } else { 0.0 };
        match (self.interpolation, self.property) {
            (Interpolation::Step, _) => self.values[from],
            (Interpolation::Linear, Property::Rotation) => {
                rotation(self.values[from]).slerp(rotation(self.values[to]), t).into()
            }
            (Interpolation::Linear, _) => self.values[from].lerp(self.values[to], t),
            (Interpolation::Cubic, _) => {
                let (a, b, rest) = (&self.values[from * 3..], &self.values[to * 3..], 1.0 - t);
                a[1].lerp(b[1], t * t * (3.0 - 2.0 * t))
                    + (a[2] * rest - b[0] * t) * span * t * rest
            }
        }
    }
}

fn rotation(value: Vec4) -> Quat {
    Quat::from_vec4(value.normalize_or(Vec4::W))
}

impl Clip {
    /// How long it runs.
    pub fn seconds(&self) -> f32 {
        self.tracks.iter().filter_map(|track| track.times.last().copied()).fold(0.0, f32::max)
    }

    pub(crate) fn check(&self, nodes: usize) -> Result<(), Invalid> {
        for track in &self.tracks {
            let per_key = if track.interpolation == Interpolation::Cubic { 3 } else { 1 };
            require!(
                (track.node as usize) < nodes
                    && !track.times.is_empty()
                    && track.times.is_sorted()
                    && track.values.len() == track.times.len() * per_key,
                "animation {:?} has a track whose node is missing, or whose keys are out of order or incomplete",
                self.name
            );
        }
        Ok(())
    }

    /// Moves the stances `weight` of the way to where it has them.
    pub(crate) fn apply(&self, seconds: f32, weight: f32, stances: &mut [Stance]) {
        for track in &self.tracks {
            let (stance, value) = (&mut stances[track.node as usize], track.at(seconds));
            match track.property {
                Property::Translation => {
                    stance.translation = stance.translation.lerp(value.truncate(), weight)
                }
                Property::Rotation => {
                    stance.rotation = stance.rotation.lerp(rotation(value), weight)
                }
                Property::Scale => stance.scale = stance.scale.lerp(value.truncate(), weight),
            }
        }
    }
}
