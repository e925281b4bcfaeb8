//! The keyboard and mouse, as one frame sees them.

use crate::Camera;
use glam::{Vec2, Vec3};
use std::collections::HashSet;
use std::f32::consts::FRAC_PI_2;
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

const RUN_FACTOR: f32 = 2.5;
const RADIANS_PER_SECOND: f32 = 2.0;
const RADIANS_PER_MOUSE_STEP: f32 = 0.0025;
const PIXELS_PER_NOTCH: f64 = 40.0;

/// What has happened since the last frame. Keys are named by their places on a US keyboard.
#[derive(Debug, Default)]
pub struct Input {
    /// Seconds since the last frame: at most a tenth, so that a stall throws nothing across the level.
    pub seconds: f32,
    /// Every event, for a user interface.
    pub events: Vec<WindowEvent>,
    /// The keys that went down, in order.
    pub pressed: Vec<KeyCode>,
    /// The buttons that went down, in order.
    pub clicked: Vec<MouseButton>,
    /// Where the pointer is, in pixels from the top left corner.
    pub pointer: Vec2,
    /// How far the mouse has moved while it was captured or its right button was down.
    pub motion: Vec2,
    /// Notches of the wheel, away from the user.
    pub wheel: f32,
    /// Set it to hide the pointer and look with the mouse. Losing the focus clears it.
    pub captures_mouse: bool,
    held: HashSet<KeyCode>,
    is_dragging: bool,
}

impl Input {
    /// Whether the key is down, or was at any time since the last frame.
    pub fn is_held(&self, key: KeyCode) -> bool {
        self.held.contains(&key) || self.was_pressed(key)
    }

    /// Whether the key went down since the last frame.
    pub fn was_pressed(&self, key: KeyCode) -> bool {
        self.pressed.contains(&key)
    }

    /// Whether nothing has happened, and no key is down.
    pub fn is_idle(&self) -> bool {
        self.events.is_empty() && self.held.is_empty() && self.motion == Vec2::ZERO
    }

    /// Forgets the keys, as when a text field has taken them.
    pub fn forget_keys(&mut self) {
        self.held.clear();
        self.pressed.clear();
    }

    fn axis(&self, more: KeyCode, less: KeyCode) -> f32 {
        f32::from(self.is_held(more)) - f32::from(self.is_held(less))
    }

    /// Turns an upright camera by the mouse and the arrow keys.
    pub fn look(&self, camera: &mut Camera) {
        use KeyCode::*;
        let keys = Vec2::new(self.axis(ArrowRight, ArrowLeft), self.axis(ArrowDown, ArrowUp));
        let turn = keys * RADIANS_PER_SECOND * self.seconds + self.motion * RADIANS_PER_MOUSE_STEP;
        if turn != Vec2::ZERO {
            let (pitch, yaw) = camera.angles();
            let pitch = (pitch + turn.y).clamp(-FRAC_PI_2, FRAC_PI_2);
            camera.rotation = Camera::from_angles(camera.eye, pitch, yaw - turn.x).rotation;
        }
    }

    /// The way that WASD asks to go, seen through the camera. Its length is 0 or 1, or more with Shift.
    pub fn heading(&self, camera: &Camera) -> Vec3 {
        use KeyCode::*;
        let keys = Vec3::new(self.axis(KeyD, KeyA), 0.0, self.axis(KeyS, KeyW));
        camera.rotation * keys.normalize_or_zero() * self.haste()
    }

    fn haste(&self) -> f32 {
        let runs = self.is_held(KeyCode::ShiftLeft) || self.is_held(KeyCode::ShiftRight);
        if runs { RUN_FACTOR } else { 1.0 }
    }

    /// [Looks](Self::look), and flies at `speed` metres a second. Space and C go up and down.
    pub fn fly(&self, camera: &mut Camera, speed: f32) {
        self.look(camera);
        let lift = Vec3::Y * self.axis(KeyCode::Space, KeyCode::KeyC) * self.haste();
        camera.eye += (self.heading(camera) + lift) * speed * self.seconds;
    }

    pub(super) fn is_looking(&self) -> bool {
        self.captures_mouse || self.is_dragging
    }

    /// Says whether the movement counts.
    pub(super) fn take_motion(&mut self, (x, y): (f64, f64)) -> bool {
        self.motion += Vec2::new(x as f32, y as f32) * f32::from(self.is_looking());
        self.is_looking()
    }

    pub(super) fn take_event(&mut self, event: WindowEvent) {
        match &event {
            // The keys that are down when the focus comes, such as Alt and Tab, are not meant for us.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if !event.repeat => {
                match (event.physical_key, event.state.is_pressed()) {
                    (PhysicalKey::Code(key), true) => {
                        self.held.insert(key);
                        self.pressed.push(key);
                    }
                    (PhysicalKey::Code(key), false) => _ = self.held.remove(&key),
                    _ => {}
                }
            }
            &WindowEvent::MouseInput { state, button, .. } => {
                self.clicked.extend(state.is_pressed().then_some(button));
                if button == MouseButton::Right {
                    self.is_dragging = state.is_pressed();
                }
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.pointer = Vec2::new(position.x as f32, position.y as f32)
            }
            WindowEvent::MouseWheel { delta, .. } => {
                self.wheel += match delta {
                    MouseScrollDelta::LineDelta(_, lines) => *lines,
                    MouseScrollDelta::PixelDelta(pixels) => (pixels.y / PIXELS_PER_NOTCH) as f32,
                }
            }
            WindowEvent::Focused(false) => {
                self.held.clear();
                (self.captures_mouse, self.is_dragging) = (false, false);
            }
            _ => {}
        }
        self.events.push(event);
    }

    pub(super) fn end_frame(&mut self) {
        self.events.clear();
        self.pressed.clear();
        self.clicked.clear();
        (self.motion, self.wheel) = (Vec2::ZERO, 0.0);
    }
}
