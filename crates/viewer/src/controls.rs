//! Flying with the mouse and keyboard.

use embrasure::Camera;
use embrasure::glam::{Vec2, Vec3};
use std::collections::HashSet;
use std::f32::consts::FRAC_PI_2;
use winit::event::{ElementState, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{CursorGrabMode, Window};

pub const HELP: &str = "click to look with the mouse; WASD moves, Space and C go up and down, \
                        Shift runs, arrows turn; Escape frees the mouse, then quits";

const METRES_PER_SECOND: f32 = 10.0;
const RUN_FACTOR: f32 = 3.0;
const RADIANS_PER_SECOND: f32 = 2.0;
const RADIANS_PER_MOUSE_STEP: f32 = 0.0025;

#[derive(Default)]
pub struct Controls {
    held: HashSet<KeyCode>,
    /// Mouse movement since the last frame.
    mouse: Vec2,
    has_mouse: bool,
    pub wants_to_quit: bool,
}

impl Controls {
    pub fn input(&mut self, window: &Window, event: &WindowEvent) {
        match event {
            WindowEvent::MouseInput { state: ElementState::Pressed, .. } => {
                self.take_mouse(window, true)
            }
            WindowEvent::Focused(false) => {
                self.held.clear();
                self.take_mouse(window, false);
            }
            WindowEvent::KeyboardInput { event, .. } if !event.repeat => {
                match (event.physical_key, event.state) {
                    (PhysicalKey::Code(KeyCode::Escape), ElementState::Pressed) => {
                        self.wants_to_quit = !self.has_mouse;
                        self.take_mouse(window, false);
                    }
                    (PhysicalKey::Code(key), ElementState::Pressed) => _ = self.held.insert(key),
                    (PhysicalKey::Code(key), ElementState::Released) => _ = self.held.remove(&key),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    pub fn mouse_moved(&mut self, (x, y): (f64, f64)) {
        if self.has_mouse {
            self.mouse += Vec2::new(x as f32, y as f32);
        }
    }

    fn take_mouse(&mut self, window: &Window, take: bool) {
        // Each platform has only one of the two kinds of grab. Looking works without either.
        let modes = if take {
            &[CursorGrabMode::Locked, CursorGrabMode::Confined][..]
        } else {
            &[CursorGrabMode::None]
        };
        _ = modes.iter().any(|&mode| window.set_cursor_grab(mode).is_ok());
        window.set_cursor_visible(!take);
        self.has_mouse = take;
    }

    /// Turns and moves the camera for a frame of `seconds`.
    pub fn steer(&mut self, camera: &mut Camera, seconds: f32) {
        use KeyCode::*;
        let axis = |more, less| {
            f32::from(self.held.contains(&more)) - f32::from(self.held.contains(&less))
        };
        let keys = Vec2::new(axis(ArrowRight, ArrowLeft), axis(ArrowDown, ArrowUp));
        let turn = keys * RADIANS_PER_SECOND * seconds + self.mouse * RADIANS_PER_MOUSE_STEP;
        let (pitch, yaw) = camera.angles();
        camera.rotation = Camera::from_angles(
            camera.eye,
            (pitch + turn.y).clamp(-FRAC_PI_2, FRAC_PI_2),
            yaw - turn.x,
        )
        .rotation;

        let wish = camera.rotation * Vec3::new(axis(KeyD, KeyA), 0.0, axis(KeyS, KeyW))
            + Vec3::Y * axis(Space, KeyC);
        let runs = self.held.contains(&ShiftLeft) || self.held.contains(&ShiftRight);
        camera.eye += wish.normalize_or_zero()
            * METRES_PER_SECOND
            * seconds
            * if runs { RUN_FACTOR } else { 1.0 };
        self.mouse = Vec2::ZERO;
    }
}
