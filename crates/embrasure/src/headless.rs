//! Drawing with no window.

use crate::{
    Canvas, Display, FrameStats, Gpu, GpuError, Quality, Readback, Renderer, Scene, Target, View,
};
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
    /// Opens a device. `WGPU_BACKEND` picks the backend. The quality is [`Quality::PLAIN`] on every
    /// adapter, so that a reference made on a GPU holds where there is none.
    pub fn new() -> Result<Self, GpuError> {
        let instance =
            Gpu::lean_instance(wgpu::InstanceDescriptor::new_without_display_handle_from_env);
        let gpu = Gpu::new(&instance, None)?;
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue);
        renderer.set_quality(Quality::PLAIN)?;
        Ok(Self { gpu, renderer })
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
        self.capture(scene, size, |canvas| canvas.draw(scene, view))
    }

    /// How often the pixels that solid and sky surfaces cover are shaded by them, on average. 1 is ideal.
    pub fn solid_overdraw(
        &mut self,
        scene: &Scene,
        view: &View,
        size: [u32; 2],
    ) -> Result<f32, GpuError> {
        let mut counting = view.clone();
        counting.options.display = Display::SolidCounts;
        let target = Target::from(&self.gpu.texture(size, TextureFormat::Rgba8Unorm)?);
        let (picture, _) = self.capture_in(target, |canvas| canvas.draw(scene, &mut counting))?;
        let counts = picture.pixels().map(|pixel| u64::from(pixel[0])).filter(|&count| count > 0);
        Ok((counts.clone().sum::<u64>() as f32 / counts.count() as f32).max(1.0))
    }

    /// Reads back whatever `draw` records, in a format that suits the scene.
    pub fn capture<T, E: From<GpuError>>(
        &mut self,
        scene: &Scene,
        size: [u32; 2],
        draw: impl FnOnce(&mut Canvas) -> Result<T, E>,
    ) -> Result<(RgbaImage, T), E> {
        self.capture_in(self.target(scene, size)?, draw)
    }

    fn capture_in<T, E: From<GpuError>>(
        &mut self,
        target: Target,
        draw: impl FnOnce(&mut Canvas) -> Result<T, E>,
    ) -> Result<(RgbaImage, T), E> {
        let readback = Readback::new(&self.gpu, target.view.texture())?;
        let drawn = Canvas::record(&self.gpu, &mut self.renderer, target, draw)?;
        Ok((readback.picture(&self.gpu)?, drawn))
    }
}
