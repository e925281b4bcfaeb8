//! A renderer for game levels that draws only what can be seen.
//!
//! Load a level into a [`Scene`], cull it with a [`View`], and hand the lists to a [`Renderer`]:
//!
//! ```no_run
//! use embrasure::{LoadOptions, Renderer, Scene, Target, View, wgpu};
//!
//! # fn frame(device: &wgpu::Device, queue: &wgpu::Queue, texture: &wgpu::Texture)
//! # -> Result<(), Box<dyn std::error::Error>> {
//! let level = embrasure::load("maps/start.bsp", &LoadOptions::default())?.level;
//! let mut view = View::new(level.default_camera());
//! let scene = Scene::new(level);
//! let mut renderer = Renderer::new(device, queue);
//!
//! // Each frame:
//! let target = Target::from(texture);
//! let mut encoder = device.create_command_encoder(&Default::default());
//! renderer.render(&mut encoder, &scene, view.cull(&scene, target.size), &target)?;
//! queue.submit([encoder.finish()]);
//! # Ok(()) }
//! ```
//!
//! [`Headless`] does the same with no window and returns the picture, and the `window` feature
//! opens a window for programs that have none. [`Walker`] and [`Doors`] move a player through a
//! level. Space is right-handed, Y up, in metres; [`map_space`] converts from the coordinates of
//! level editors.

#[cfg(feature = "compile")]
mod blueprint;
mod canvas;
mod doors;
mod drawn;
mod gpu;
mod headless;
mod readback;
pub mod screenshot;
mod walker;
#[cfg(feature = "window")]
pub mod window;

#[cfg(feature = "compile")]
pub use blueprint::Blueprint;
pub use canvas::Canvas;
pub use doors::Doors;
pub use drawn::{Pick, each_drawn, pick, ray_meets};
pub use embrasure_render::{Error as RenderError, FrameStats, Quality, Renderer, Target};
pub use embrasure_scene::*;
pub use gpu::{Gpu, GpuError};
pub use headless::Headless;
pub use readback::Readback;
pub use walker::Walker;
#[cfg(feature = "window")]
pub use winit;
pub use {glam, image, wgpu};

#[cfg(feature = "import")]
pub use embrasure_import::{Error as FileError, *};

/// The map compiler, for brushes built in code.
#[cfg(feature = "compile")]
pub use embrasure_compile as compile;

/// Compiles and runs the code in the manual.
#[cfg(all(doctest, feature = "window", feature = "import"))]
#[doc = include_str!("../../../docs/baked-light.md")]
#[doc = include_str!("../../../docs/effects.md")]
#[doc = include_str!("../../../docs/lights.md")]
#[doc = include_str!("../../../docs/models.md")]
#[doc = include_str!("../../../docs/embedding.md")]
#[doc = include_str!("../../../docs/ray-caster.md")]
struct Manual;
