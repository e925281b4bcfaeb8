//! A double-buffered window that a program draws into.

use anyhow::{Context, Result, anyhow, bail};
use embrasure::wgpu::{self, CurrentSurfaceTexture};
use embrasure::{Gpu, Renderer, Scene, Target};
use std::sync::Arc;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

/// What runs in the window.
pub trait Program {
    /// The scene that the window is set up for.
    fn scene(&self) -> &Scene;
    /// Draws a frame, and says whether to go on.
    fn frame(&mut self, screen: &mut Screen) -> Result<bool>;
    /// Takes input.
    fn input(&mut self, _window: &Window, _event: &WindowEvent) {}
    /// Takes raw mouse movement.
    fn mouse_moved(&mut self, _delta: (f64, f64)) {}
}

/// The window with its surface and renderer.
pub struct Screen {
    pub window: Arc<Window>,
    pub gpu: Gpu,
    renderer: Renderer,
    instance: wgpu::Instance,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
}

impl Screen {
    fn open(
        events: &ActiveEventLoop,
        scene: &Scene,
        [width, height]: [u32; 2],
        vsync: bool,
    ) -> Result<Self> {
        let size = winit::dpi::PhysicalSize::new(width, height);
        let window = Arc::new(events.create_window(
            Window::default_attributes().with_title("Embrasure").with_inner_size(size),
        )?);
        let display = Box::new(events.owned_display_handle());
        let instance = wgpu::Instance::new(
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(display),
        );
        let surface = instance.create_surface(window.clone())?;
        let gpu = Gpu::new(&instance, Some(&surface))?;

        let mut config = surface
            .get_default_config(&gpu.adapter, width, height)
            .context("the adapter cannot draw to this window")?;
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        config.format = Renderer::best_format(scene, &formats)
            .context("the window offers no usable colour format")?;
        config.present_mode =
            if vsync { wgpu::PresentMode::AutoVsync } else { wgpu::PresentMode::AutoNoVsync };
        // One image on screen and one being drawn.
        config.desired_maximum_frame_latency = 1;
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue);
        renderer.prepare(scene, config.format)?;
        Ok(Self { window, gpu, renderer, instance, surface, config, is_configured: false })
    }

    /// Has `draw` submit a frame and presents it. Does nothing while the window cannot be drawn to.
    pub fn present<T>(
        &mut self,
        draw: impl FnOnce(&Gpu, &mut Renderer, &Target) -> Result<T>,
    ) -> Result<Option<T>> {
        let Some(image) = self.next_image()? else {
            std::thread::sleep(std::time::Duration::from_millis(10));
            return Ok(None);
        };
        let result = draw(&self.gpu, &mut self.renderer, &Target::from(&image.texture))?;
        self.window.pre_present_notify();
        self.gpu.queue.present(image);
        Ok(Some(result))
    }

    fn next_image(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        let (size, limit) =
            (self.window.inner_size(), self.gpu.device.limits().max_texture_dimension_2d);
        let size = (size.width.min(limit), size.height.min(limit));
        if size.0 == 0 || size.1 == 0 {
            return Ok(None);
        }
        if !self.is_configured || size != (self.config.width, self.config.height) {
            (self.config.width, self.config.height) = size;
            self.surface.configure(&self.gpu.device, &self.config);
            self.is_configured = true;
        }
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(image) => return Ok(Some(image)),
            CurrentSurfaceTexture::Suboptimal(image) => {
                self.is_configured = false;
                return Ok(Some(image));
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {}
            CurrentSurfaceTexture::Outdated => self.is_configured = false,
            CurrentSurfaceTexture::Lost => {
                self.surface = self.instance.create_surface(self.window.clone())?;
                self.is_configured = false;
            }
            CurrentSurfaceTexture::Validation => bail!("the window's surface cannot be drawn to"),
        }
        Ok(None)
    }
}

struct App<'a, P> {
    program: &'a mut P,
    size: [u32; 2],
    vsync: bool,
    screen: Option<Screen>,
    result: Result<()>,
}

impl<P: Program> ApplicationHandler for App<'_, P> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        match Screen::open(events, self.program.scene(), self.size, self.vsync) {
            Ok(screen) => self.screen = Some(screen),
            Err(error) => {
                self.result = Err(error);
                events.exit();
            }
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(screen) = self.screen.as_mut().filter(|_| !events.exiting()) else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::RedrawRequested => match self.program.frame(screen) {
                Ok(true) => screen.window.request_redraw(),
                finished => {
                    self.result = finished.map(drop);
                    events.exit();
                }
            },
            event => self.program.input(&screen.window, &event),
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta } = event {
            self.program.mouse_moved(delta);
        }
    }

    /// The surface must go before the display connection does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.screen = None;
    }
}

/// Runs the program until it ends or the window is closed.
pub fn run(program: &mut impl Program, size: [u32; 2], vsync: bool) -> Result<()> {
    let events = EventLoop::new().map_err(|cause| {
        anyhow!("no window can be opened (`embrasure shot` needs none): {cause}")
    })?;
    let mut app = App { program, size, vsync, screen: None, result: Ok(()) };
    events.run_app(&mut app)?;
    app.result
}
