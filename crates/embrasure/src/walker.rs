//! A body that walks through a scene.

#[cfg(all(test, feature = "compile"))]
mod tests;

use crate::{Contents, Hit, Scene, Shape};
use glam::Vec3;

/// The least upward part of a floor's normal: about 45 degrees.
const WALKABLE: f32 = 0.7;
const LONGEST_STEP_SECONDS: f32 = 1.0 / 60.0;
/// Metres a second.
const FASTEST_FALL: f32 = 50.0;
/// How fast the eye catches up after a stair, for each second.
const EASING: f32 = 14.0;

/// A box that falls, climbs steps, slides along walls, jumps and swims. The default sizes are those
/// that Quake's levels are built for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Walker {
    /// The middle of the box, in metres.
    pub center: Vec3,
    /// Half its size, in metres.
    pub half_size: Vec3,
    /// Metres from its middle up to the eye.
    pub eye_height: f32,
    /// Metres of the highest step that it climbs.
    pub step_height: f32,
    /// Metres a second.
    pub speed: f32,
    /// Metres a second at which a jump starts.
    pub jump_speed: f32,
    /// Metres a second, each second.
    pub gravity: f32,
    rising: f32,
    is_on_ground: bool,
    /// Metres by which the eye trails the body.
    lag: f32,
}

impl Walker {
    /// A walker whose eye is here.
    pub fn new(eye: Vec3) -> Self {
        let eye_height = 18.0 / 32.0;
        Self {
            center: eye - Vec3::Y * eye_height,
            half_size: Vec3::new(15.0, 27.5, 15.0) / 32.0,
            eye_height,
            step_height: 18.5 / 32.0,
            speed: 6.0,
            jump_speed: 8.4,
            gravity: 25.0,
            rising: 0.0,
            is_on_ground: false,
            lag: 0.0,
        }
    }

    /// Where the camera goes. It glides over stairs.
    pub fn eye(&self) -> Vec3 {
        self.center + Vec3::Y * (self.eye_height - self.lag)
    }

    /// The middle of the bottom of its box.
    pub fn feet(&self) -> Vec3 {
        self.center - Vec3::Y * self.half_size.y
    }

    /// Whether it stands on something.
    pub fn is_on_ground(&self) -> bool {
        self.is_on_ground
    }

    /// Moves it for up to a second. `heading` is the way to go, of length 1 for its usual speed; out
    /// of water, only the level part counts. One that is stuck deep in a wall floats until it is free.
    pub fn walk(&mut self, scene: &Scene, heading: Vec3, jumps: bool, seconds: f32) {
        let seconds = seconds.min(1.0);
        let steps = (seconds / LONGEST_STEP_SECONDS).ceil();
        if heading.is_finite() {
            (0..steps as u32).for_each(|_| self.advance(scene, heading, jumps, seconds / steps));
        }
    }

    fn shape(&self) -> Shape {
        Shape::Box(self.half_size)
    }

    fn trace(&self, scene: &Scene, from: Vec3, rise: f32) -> Option<Hit> {
        scene.trace(self.shape(), from, from + Vec3::Y * rise)
    }

    fn floor_below(&self, scene: &Scene, from: Vec3, depth: f32) -> Option<Vec3> {
        let hit = self.trace(scene, from, -depth)?;
        (hit.normal.y >= WALKABLE && !hit.started_inside).then_some(hit.position)
    }

    /// The nearest place that it fits in: starts are often flush with a floor, and doors push.
    fn free_place(&self, scene: &Scene) -> Option<Vec3> {
        let ways = [Vec3::Y, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z, Vec3::NEG_Y];
        let shifts = [0.01, 0.05, 0.2, 0.5].into_iter().flat_map(|far| ways.map(|way| way * far));
        let mut places = [Vec3::ZERO].into_iter().chain(shifts).map(|shift| self.center + shift);
        places.find(|&place| self.trace(scene, place, 0.0).is_none_or(|hit| !hit.started_inside))
    }

    fn advance(&mut self, scene: &Scene, heading: Vec3, jumps: bool, seconds: f32) {
        self.lag *= (-EASING * seconds).exp();
        let Some(free) = self.free_place(scene) else {
            self.center += heading * self.speed * seconds;
            (self.rising, self.is_on_ground) = (0.0, false);
            return;
        };
        self.center = free;
        let liquids = Contents::Water..=Contents::Lava;
        let swims = scene.level().is_some_and(|level| liquids.contains(&level.contents(free)));
        let mut way = heading.with_y(0.0);
        if jumps && (self.is_on_ground || swims) {
            (self.rising, self.is_on_ground) = (self.jump_speed, false);
        } else if swims {
            self.rising = heading.y * self.speed - 0.5;
        }
        if !swims {
            way = way.normalize_or_zero() * heading.length();
            self.rising = (self.rising - self.gravity * seconds).max(-FASTEST_FALL);
        }
        if way != Vec3::ZERO {
            self.go(scene, way * self.speed * seconds, self.is_on_ground || swims);
        }
        self.fall(scene, seconds);
    }

    /// Slides along, or goes over a step if that leads farther.
    fn go(&mut self, scene: &Scene, way: Vec3, climbs: bool) {
        let start = self.center;
        self.center = scene.slide(self.shape(), start, way);
        let gain = |end: Vec3| (end - start).dot(way) / way.length_squared();
        if climbs && gain(self.center) < 0.99 {
            let headroom = self.trace(scene, start, self.step_height);
            let top = headroom.map_or(start + Vec3::Y * self.step_height, |hit| hit.position);
            let over = scene.slide(self.shape(), top, way);
            let landing = self.floor_below(scene, over, over.y - start.y + 0.01);
            if let Some(end) = landing.filter(|&end| gain(end) > gain(self.center) + 0.01) {
                self.step_to(end);
            }
        }
    }

    fn step_to(&mut self, floor: Vec3) {
        self.lag = (self.lag + floor.y - self.center.y).clamp(-self.step_height, self.step_height);
        self.center = floor;
    }

    fn fall(&mut self, scene: &Scene, seconds: f32) {
        let (start, rise) = (self.center, self.rising * seconds);
        // Feet stay on stairs and slopes that lead down.
        let reach = if self.is_on_ground { self.step_height } else { -rise };
        if rise <= 0.0
            && let Some(floor) = self.floor_below(scene, start, reach)
        {
            if self.is_on_ground {
                self.step_to(floor)
            } else {
                self.center = floor
            }
            (self.rising, self.is_on_ground) = (0.0, true);
            return;
        }
        self.center = scene.slide(self.shape(), start, Vec3::Y * rise);
        // Under a ceiling, or wedged between two steep slopes. At the top of a jump it hardly moves either.
        let is_stopped =
            rise.abs() > Shape::SKIN && (self.center.y - start.y).abs() < rise.abs() * 0.05;
        self.is_on_ground = is_stopped && rise < 0.0;
        if is_stopped {
            self.rising = 0.0;
        }
    }
}
