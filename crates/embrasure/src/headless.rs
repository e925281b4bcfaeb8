//! Drawing with no window.

use crate::{FrameStats, Gpu, GpuError, Readback, Renderer, Scene, Target, View};
use image::RgbaImage;
use wgpu::TextureFormat;

/// A device and a renderer of its own, for screenshots.
pub struct Headless {
    /// The device.
    pub gpu: Gpu,
    /// The renderer, which keeps what it has uploaded between shots.
    pub renderer: Renderer,
}

impl Headless {
    /// Opens a device. `WGPU_BACKEND` picks the backend.
    pub fn new() -> Result<Self, GpuError> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let gpu = Gpu::new(&instance, None)?;
        Ok(Self { renderer: Renderer::new(&gpu.device, &gpu.queue), gpu })
    }

    /// A target of `size` pixels that the scene is drawn into with no conversion.
    pub fn target(&self, scene: &Scene, size: [u32; 2]) -> Result<Target, GpuError> {
        let format = Renderer::best_format(
            scene,
            &[TextureFormat::Rgba8Unorm, TextureFormat::Rgba8UnormSrgb],
        );
        Ok(Target::from(&self.gpu.texture(size, format.unwrap_or(TextureFormat::Rgba8Unorm))?))
    }

    /// Culls, draws and reads back one frame of `size` pixels. The picture is sRGB-encoded.
    pub fn shot(
        &mut self,
        scene: &Scene,
        view: &mut View,
        size: [u32; 2],
    ) -> Result<RgbaImage, GpuError> {
        self.shot_with_stats(scene, view, size).map(|(picture, _)| picture)
    }

    /// Like [`shot`](Self::shot), and also says what the frame asked of the GPU.
    pub fn shot_with_stats(
        &mut self,
        scene: &Scene,
        view: &mut View,
        size: [u32; 2],
    ) -> Result<(RgbaImage, FrameStats), GpuError> {
        let target = self.target(scene, size)?;
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let stats =
            self.renderer.render(&mut encoder, scene, view.cull(scene, target.size), &target)?;
        self.gpu.queue.submit([encoder.finish()]);
        let readback = Readback::new(&self.gpu, target.view.texture())?;
        let mut picture = RgbaImage::new(size[0], size[1]);
        readback.read(&self.gpu, &mut picture)?;
        Ok((picture, stats))
    }
}
