//! Draws [`DrawLists`](embrasure_scene::DrawLists) with wgpu, into the host's device and texture.
//! It decides nothing about visibility, and needs only wgpu's default features and limits.

mod attachments;
mod batch_state;
mod buffers;
mod commands;
mod convert;
mod error;
mod features;
mod gpu_model;
mod layouts;
mod mipmaps;
mod objects;
mod parting;
mod picture;
mod pipelines;
mod probes;
mod quality;
mod ray_caster;
mod renderer;
mod shader;
mod shadow_maps;
mod shadow_volumes;
mod tangles;
mod target;
mod textures;
mod timer;
mod uniforms;

pub use error::Error;
pub use quality::Quality;
pub use renderer::{FrameStats, Renderer};
pub use target::Target;
