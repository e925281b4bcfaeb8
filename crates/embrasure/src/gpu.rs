//! Opens a device, for programs that have none of their own.

use crate::RenderError;

/// Why there is no picture.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    /// The machine has no usable driver.
    #[error(
        "no graphics adapter was found; install a Vulkan, Metal, DirectX 12 or OpenGL driver \
         (Debian's mesa-vulkan-drivers works without a GPU), or check WGPU_BACKEND"
    )]
    NoAdapter(#[from] wgpu::RequestAdapterError),
    /// The adapter would not give a device.
    #[error("the graphics device could not be opened: {0}")]
    NoDevice(#[from] wgpu::RequestDeviceError),
    /// A picture with no pixels was asked for.
    #[error("a picture needs at least one pixel")]
    EmptyPicture,
    /// The frame could not be recorded.
    #[error(transparent)]
    Render(#[from] RenderError),
    /// The device failed while drawing or reading back.
    #[error("the graphics device failed: {0}")]
    Failed(String),
    /// A window could not be opened or drawn to.
    #[error("the window failed: {0}")]
    Window(String),
}

/// An adapter with its device and queue.
#[derive(Debug, Clone)]
pub struct Gpu {
    /// The adapter.
    pub adapter: wgpu::Adapter,
    /// The device, with the adapter's own limits and the optional features that a renderer uses.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// The most pixels in a picture: 16,384 by 8,192.
    pub const MAX_PIXELS: u64 = 1 << 27;

    /// An instance without OpenGL, unless only that has hardware or an adapter at all. Its driver
    /// takes 10 MB even if it is not used.
    pub(crate) fn lean_instance(
        descriptor: impl Fn() -> wgpu::InstanceDescriptor,
    ) -> wgpu::Instance {
        let open = |backends| {
            let wanted = descriptor();
            let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
                backends: wanted.backends & backends,
                ..wanted
            });
            let adapters = pollster::block_on(instance.enumerate_adapters(backends));
            let has_hardware = adapters
                .iter()
                .map(|adapter| adapter.get_info().device_type != wgpu::DeviceType::Cpu)
                .max();
            (instance, has_hardware)
        };
        match open(!wgpu::Backends::GL) {
            (others, Some(true)) => others,
            (others, theirs) => Some(open(wgpu::Backends::GL))
                .filter(|(_, own)| *own > theirs)
                .map_or(others, |(opengl, _)| opengl),
        }
    }

    /// Opens the fastest adapter, unless `WGPU_POWER_PREF` says otherwise. Given a surface, it is
    /// one that can present to it.
    pub fn new(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface>,
    ) -> Result<Self, GpuError> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env()
                .unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let descriptor = wgpu::DeviceDescriptor {
            required_limits: adapter.limits(),
            required_features: adapter.features() & crate::Renderer::OPTIONAL_FEATURES,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        Ok(Self { adapter, device, queue })
    }

    /// Blocks until everything submitted has been done.
    pub fn wait(&self) -> Result<(), GpuError> {
        self.device
            .poll(wgpu::PollType::wait_indefinitely())
            .map(drop)
            .map_err(|cause| GpuError::Failed(cause.to_string()))
    }

    /// A texture to draw into. One of a colour format can also be read back and sampled.
    pub fn texture(
        &self,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
    ) -> Result<wgpu::Texture, GpuError> {
        if width.min(height) == 0 {
            return Err(GpuError::EmptyPicture);
        }
        let limit = self.device.limits().max_texture_dimension_2d;
        RenderError::check_limit("the picture's side", width.max(height).into(), limit.into())?;
        let pixels = u64::from(width) * u64::from(height);
        RenderError::check_limit("the picture's pixels", pixels, Self::MAX_PIXELS)?;
        let mut usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
        if format.has_color_aspect() {
            usage |= wgpu::TextureUsages::COPY_SRC | wgpu::TextureUsages::TEXTURE_BINDING;
        }
        Ok(self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("picture"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        }))
    }
}
