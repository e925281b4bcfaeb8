//! Draws [`DrawLists`](embrasure_scene::DrawLists) with wgpu, into the host's device and texture.
//! It decides nothing about visibility, and needs only wgpu's default features and limits.

mod attachments;
mod convert;
mod frame;
mod gpu_model;
mod layouts;
mod mipmaps;
mod pipelines;
mod renderer;
mod shader;
mod uniforms;

pub use renderer::{Error, FrameStats, Renderer, Target};
