//! A window with its device and renderer, for programs that have none of their own.
//!
//! ```no_run
//! use embrasure::{Camera, Scene, View, window};
//!
//! let (scene, mut view) = (Scene::default(), View::new(Camera::default()));
//! window::run(window::Settings::default(), |screen| {
//!     screen.input.fly(&mut view.camera, 10.0);
//!     screen.draw(&scene, &mut view)
//! })?;
//! # Ok::<(), embrasure::GpuError>(())
//! ```

mod events;
mod input;
mod present;
mod screen;

pub use input::Input;
pub use screen::Screen;
pub use winit::event::MouseButton;
pub use winit::keyboard::KeyCode;

use crate::GpuError;
use std::path::PathBuf;

/// How a window opens.
#[derive(Debug, Clone)]
pub struct Settings {
    /// Its title.
    pub title: String,
    /// Its width and height in pixels.
    pub size: [u32; 2],
    /// Whether it waits for the display between frames.
    pub vsync: bool,
    /// When set, no window opens: one frame is drawn to this PNG file.
    pub shot: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { title: "Embrasure".into(), size: [1280, 720], vsync: true, shot: None }
    }
}

impl Settings {
    /// The defaults; but if `EMBRASURE_SHOT` names a file, a [`shot`](Self::shot) of 480 by 270
    /// pixels, so that a test can see what the program shows.
    pub fn from_env() -> Self {
        match std::env::var_os("EMBRASURE_SHOT").filter(|path| !path.is_empty()) {
            Some(path) => Self { shot: Some(path.into()), size: [480, 270], ..Self::default() },
            None => Self::default(),
        }
    }
}

/// Calls `frame` for each frame until it fails or the window closes. Call it once, from the main
/// thread. The window survives being resized and minimised, and the loss of its surface or device.
pub fn run<E: From<GpuError>>(
    settings: Settings,
    mut frame: impl FnMut(&mut Screen) -> Result<(), E>,
) -> Result<(), E> {
    match &settings.shot {
        Some(path) => frame(&mut Screen::for_file(path, settings.size)?),
        None => events::run(&settings, &mut frame),
    }
}

fn failed(cause: impl std::fmt::Display) -> GpuError {
    GpuError::Window(cause.to_string())
}
