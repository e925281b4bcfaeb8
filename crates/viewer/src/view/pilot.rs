//! Flying, walking and orbiting.

use clap::ValueEnum;
use embrasure::glam::Vec3;
use embrasure::window::{Input, KeyCode};
use embrasure::{Camera, Doors, Level, Scene, Walker};

/// What a notch of the wheel multiplies the speed by, or divides the distance by.
const NOTCH: f32 = 1.2;
/// Metres below everything at which a walker who has fallen out starts to fly.
const DEEPEST_FALL: f32 = 10.0;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Mode {
    Fly,
    Walk,
    Orbit,
}

pub struct Pilot {
    pub mode: Mode,
    /// Metres a second, in flight.
    pub speed: f32,
    /// Metres from the eye to the point that it orbits.
    pub distance: f32,
    pub walker: Walker,
    pub doors: Doors,
    /// Whether doors open for a flying camera too.
    pub always_opens_doors: bool,
}

impl Pilot {
    /// Flies through a level, or orbits a model.
    pub fn new(level: &Level, scene: &Scene, camera: &Camera) -> Self {
        let bounds =
            Some(level.bounds()).filter(|bounds| bounds.is_valid() && level.entities.is_empty());
        Self {
            mode: if bounds.is_some() && level.own_camera().is_none() {
                Mode::Orbit
            } else {
                Mode::Fly
            },
            speed: bounds.map_or(10.0, |bounds| bounds.half_size().length().max(1e-3)),
            distance: bounds.map_or(5.0, |bounds| bounds.center().distance(camera.eye).max(1e-3)),
            walker: Walker::new(camera.eye),
            doors: Doors::new(scene),
            always_opens_doors: false,
        }
    }

    pub fn steer(&mut self, input: &Input, scene: &mut Scene, camera: &mut Camera) {
        match self.mode {
            Mode::Fly => {
                self.speed = (self.speed * NOTCH.powf(input.wheel)).clamp(1e-3, 1e5);
                input.fly(camera, self.speed);
            }
            Mode::Walk => self.walk(input, scene, camera),
            Mode::Orbit => self.orbit(input, camera),
        }
        self.move_doors(scene, camera.eye, input.seconds);
    }

    pub fn move_doors(&mut self, scene: &mut Scene, eye: Vec3, seconds: f32) {
        let visitor = (self.mode == Mode::Walk || self.always_opens_doors).then_some(eye);
        self.doors.update(scene, visitor.as_slice(), seconds);
    }

    fn walk(&mut self, input: &Input, scene: &Scene, camera: &mut Camera) {
        if camera.eye != self.walker.eye() {
            // Something else has moved the camera.
            let step_height = self.walker.step_height;
            self.walker = Walker::new(camera.eye);
            self.walker.step_height = step_height;
        }
        input.look(camera);
        self.walker.walk(
            scene,
            input.heading(camera),
            input.is_held(KeyCode::Space),
            input.seconds,
        );
        camera.eye = self.walker.eye();
        if camera.eye.y < scene.bounds().min.y - DEEPEST_FALL {
            self.mode = Mode::Fly;
        }
    }

    /// W and S go in and out; the other keys carry the middle along.
    fn orbit(&mut self, input: &Input, camera: &mut Camera) {
        if input.is_idle() {
            return;
        }
        let (middle, start) = (camera.eye + camera.forward() * self.distance, camera.eye);
        input.fly(camera, 1.0);
        let (moved, ahead) = (camera.eye - start, camera.forward());
        let middle = middle + moved.reject_from_normalized(ahead) * self.distance;
        self.distance =
            (self.distance * (-moved.dot(ahead)).exp() / NOTCH.powf(input.wheel)).clamp(1e-4, 1e6);
        camera.eye = middle - ahead * self.distance;
    }
}
