//! The two ways that a frame reaches the window.

use anyhow::{Context, Result, anyhow, bail};
use embrasure::wgpu::{self, CurrentSurfaceTexture, TextureFormat};
use embrasure::{Gpu, Readback, Renderer, Scene, Target};
use std::sync::Arc;
use winit::window::Window;

/// Submits a frame for a target.
pub type Draw<'a> = &'a mut dyn FnMut(&Target) -> Result<()>;

pub trait Presenter {
    /// The format of the targets that it hands out.
    fn format(&self) -> TextureFormat;
    /// Draws and shows a frame of a size that is not zero, unless the window cannot take one now.
    fn present(&mut self, gpu: &Gpu, size: [u32; 2], draw: Draw) -> Result<()>;
}

/// Opens a device for the window, and the faster presenter for it.
pub fn open(
    instance: wgpu::Instance,
    window: Arc<Window>,
    scene: &Scene,
    vsync: bool,
) -> Result<(Gpu, Box<dyn Presenter>)> {
    let surface = instance.create_surface(window.clone())?;
    let gpu = Gpu::new(&instance, Some(&surface))?;
    if !vsync
        && gpu.adapter.get_info().device_type == wgpu::DeviceType::Cpu
        && let Some(shared) = SharedMemory::new(&window, scene)
    {
        return Ok((gpu, Box::new(shared)));
    }
    let mut config = surface
        .get_default_config(&gpu.adapter, 0, 0)
        .context("the adapter cannot draw to this window")?;
    let formats = surface.get_capabilities(&gpu.adapter).formats;
    config.format = Renderer::best_format(scene, &formats)
        .context("the window offers no usable colour format")?;
    config.present_mode =
        if vsync { wgpu::PresentMode::AutoVsync } else { wgpu::PresentMode::AutoNoVsync };
    // One image on screen and one being drawn.
    config.desired_maximum_frame_latency = 1;
    Ok((gpu, Box::new(Swapchain { instance, window, surface, config, is_configured: false })))
}

struct Swapchain {
    instance: wgpu::Instance,
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
}

impl Presenter for Swapchain {
    fn format(&self) -> TextureFormat {
        self.config.format
    }

    fn present(&mut self, gpu: &Gpu, size: [u32; 2], draw: Draw) -> Result<()> {
        if !self.is_configured || size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            self.surface.configure(&gpu.device, &self.config);
        }
        let next = self.surface.get_current_texture();
        use CurrentSurfaceTexture::*;
        self.is_configured = matches!(next, Success(_) | Timeout | Occluded);
        match next {
            Success(image) | Suboptimal(image) => {
                draw(&Target::from(&image.texture))?;
                self.window.pre_present_notify();
                gpu.queue.present(image);
            }
            Timeout | Occluded | Outdated => {}
            Lost => self.surface = self.instance.create_surface(self.window.clone())?,
            Validation => bail!("the window's surface cannot be drawn to"),
        }
        Ok(())
    }
}

/// For software drivers, whose frames are in main memory anyway. Their swapchains push each frame
/// through the X socket, which takes about 3 ms at 1280x720; shared memory takes about 1.
struct SharedMemory {
    surface: softbuffer::Surface<Arc<Window>, Arc<Window>>,
    format: TextureFormat,
    image: Option<(Target, Readback)>,
}

impl SharedMemory {
    fn new(window: &Arc<Window>, scene: &Scene) -> Option<Self> {
        let surface = softbuffer::Surface::new(
            &softbuffer::Context::new(window.clone()).ok()?,
            window.clone(),
        )
        .ok()?;
        let format = Renderer::best_format(
            scene,
            &[TextureFormat::Bgra8Unorm, TextureFormat::Bgra8UnormSrgb],
        )?;
        Some(Self { surface, format, image: None })
    }
}

impl Presenter for SharedMemory {
    fn format(&self) -> TextureFormat {
        self.format
    }

    fn present(&mut self, gpu: &Gpu, size: [u32; 2], draw: Draw) -> Result<()> {
        let failed = |cause| anyhow!("the frame cannot be shown: {cause}");
        let image = match self.image.take().filter(|(target, _)| target.size == size) {
            Some(image) => image,
            None => {
                self.surface.resize(size[0].try_into()?, size[1].try_into()?).map_err(failed)?;
                let texture = gpu.texture(size, self.format)?;
                (Target::from(&texture), Readback::new(gpu, &texture)?)
            }
        };
        let (target, readback) = self.image.insert(image);
        draw(target)?;
        let mut pixels = self.surface.buffer_mut().map_err(failed)?;
        readback.read(gpu, bytemuck::cast_slice_mut(&mut pixels))?;
        pixels.present().map_err(failed)
    }
}
