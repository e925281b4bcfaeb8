//! The ways that a frame leaves the device.

use super::failed;
use crate::{Gpu, GpuError, Readback, Target, screenshot};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;
use wgpu::{CurrentSurfaceTexture, TextureFormat};
use winit::window::Window;

pub trait Presenter {
    /// The formats that it can show.
    fn formats(&self) -> &[TextureFormat];
    /// What the next frame is drawn into, unless none can be taken now. The size is not zero.
    fn acquire(
        &mut self,
        gpu: &Gpu,
        size: [u32; 2],
        format: TextureFormat,
    ) -> Result<Option<Target>, GpuError>;
    /// Shows that frame, once it has been submitted.
    fn show(&mut self, gpu: &Gpu) -> Result<(), GpuError>;
}

/// Opens a device for the window, and the faster presenter for it.
pub fn open(
    instance: &wgpu::Instance,
    window: &Arc<Window>,
    vsync: bool,
) -> Result<(Gpu, Box<dyn Presenter>), GpuError> {
    let surface = instance.create_surface(window.clone()).map_err(failed)?;
    let gpu = Gpu::new(instance, Some(&surface))?;
    if !vsync
        && gpu.adapter.get_info().device_type == wgpu::DeviceType::Cpu
        && let Ok(context) = softbuffer::Context::new(window.clone())
        && let Ok(surface) = softbuffer::Surface::new(&context, window.clone())
    {
        return Ok((gpu, Box::new(SharedMemory { surface, image: Image::default() })));
    }
    let mut config = surface
        .get_default_config(&gpu.adapter, 0, 0)
        .ok_or_else(|| failed("the adapter cannot draw to it"))?;
    config.present_mode =
        if vsync { wgpu::PresentMode::AutoVsync } else { wgpu::PresentMode::AutoNoVsync };
    // One image on screen and one being drawn.
    config.desired_maximum_frame_latency = 1;
    let swapchain = Swapchain {
        image: None,
        formats: surface.get_capabilities(&gpu.adapter).formats,
        surface: Some(surface),
        instance: instance.clone(),
        window: window.clone(),
        config,
        is_configured: false,
    };
    Ok((gpu, Box::new(swapchain)))
}

struct Swapchain {
    image: Option<wgpu::SurfaceTexture>,
    /// None once it has been lost.
    surface: Option<wgpu::Surface<'static>>,
    instance: wgpu::Instance,
    window: Arc<Window>,
    formats: Vec<TextureFormat>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
}

impl Presenter for Swapchain {
    fn formats(&self) -> &[TextureFormat] {
        &self.formats
    }

    fn acquire(
        &mut self,
        gpu: &Gpu,
        size: [u32; 2],
        format: TextureFormat,
    ) -> Result<Option<Target>, GpuError> {
        use CurrentSurfaceTexture::*;
        self.image = None;
        let surface = match self.surface.take() {
            Some(surface) => surface,
            None => self.instance.create_surface(self.window.clone()).map_err(failed)?,
        };
        // The window may change again before it is configured. The next frame tries once more.
        let _quiet = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let config = &mut self.config;
        if !self.is_configured || (size, format) != ([config.width, config.height], config.format) {
            ([config.width, config.height], config.format) = (size, format);
            surface.configure(&gpu.device, config);
        }
        let next = surface.get_current_texture();
        self.is_configured = matches!(next, Success(_) | Timeout | Occluded);
        self.surface = (!matches!(next, Lost | Validation)).then_some(surface);
        if let Success(image) | Suboptimal(image) = next {
            self.image = Some(image);
        }
        Ok(self.image.as_ref().map(|image| Target::from(&image.texture)))
    }

    fn show(&mut self, gpu: &Gpu) -> Result<(), GpuError> {
        if let Some(image) = self.image.take() {
            self.window.pre_present_notify();
            gpu.queue.present(image);
        }
        Ok(())
    }
}

/// A texture that is read back, kept for as long as it fits.
#[derive(Default)]
pub struct Image(Option<(Target, Readback)>);

impl Image {
    const FORMATS: &[TextureFormat] = &[TextureFormat::Bgra8Unorm, TextureFormat::Bgra8UnormSrgb];

    fn target(
        &mut self,
        gpu: &Gpu,
        size: [u32; 2],
        format: TextureFormat,
    ) -> Result<Option<Target>, GpuError> {
        if self.0.as_ref().is_none_or(|(target, _)| (target.size, target.format) != (size, format))
        {
            let texture = gpu.texture(size, format)?;
            self.0 = Some((Target::from(&texture), Readback::new(gpu, &texture)?));
        }
        Ok(self.0.as_ref().map(|(target, _)| target.clone()))
    }
}

/// For software drivers, whose frames are in main memory anyway. Their swapchains push each frame
/// through the X socket, which takes about 3 ms at 1280x720; shared memory takes about 1.
struct SharedMemory {
    surface: softbuffer::Surface<Arc<Window>, Arc<Window>>,
    image: Image,
}

impl Presenter for SharedMemory {
    fn formats(&self) -> &[TextureFormat] {
        Image::FORMATS
    }

    fn acquire(
        &mut self,
        gpu: &Gpu,
        size: [u32; 2],
        format: TextureFormat,
    ) -> Result<Option<Target>, GpuError> {
        let [width, height] = size.map(|side| NonZeroU32::new(side).unwrap_or(NonZeroU32::MIN));
        self.surface.resize(width, height).map_err(failed)?;
        self.image.target(gpu, size, format)
    }

    fn show(&mut self, gpu: &Gpu) -> Result<(), GpuError> {
        let Some((_, readback)) = &self.image.0 else { return Ok(()) };
        let mut pixels = self.surface.buffer_mut().map_err(failed)?;
        readback.read(gpu, bytemuck::cast_slice_mut(&mut pixels))?;
        pixels.present().map_err(failed)
    }
}

/// Stands in for a window.
pub struct PngFile(pub PathBuf, pub Image);

impl Presenter for PngFile {
    fn formats(&self) -> &[TextureFormat] {
        &[TextureFormat::Rgba8Unorm, TextureFormat::Rgba8UnormSrgb]
    }

    fn acquire(
        &mut self,
        gpu: &Gpu,
        size: [u32; 2],
        format: TextureFormat,
    ) -> Result<Option<Target>, GpuError> {
        self.1.target(gpu, size, format)
    }

    fn show(&mut self, gpu: &Gpu) -> Result<(), GpuError> {
        let Some((_, readback)) = &self.1.0 else { return Ok(()) };
        screenshot::save(&readback.picture(gpu)?, &self.0).map_err(failed)
    }
}
