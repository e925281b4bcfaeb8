//! A double-buffered window that a program draws into.

use crate::present::{self, Presenter};
use anyhow::{Result, anyhow};
use embrasure::{Gpu, Renderer, Scene, Target, wgpu};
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

/// The window with its device and renderer.
pub struct Screen {
    pub window: Arc<Window>,
    pub gpu: Gpu,
    renderer: Renderer,
    presenter: Box<dyn Presenter>,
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
        let (gpu, presenter) = present::open(instance, window.clone(), scene, vsync)?;
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue);
        renderer.prepare(scene, presenter.format())?;
        Ok(Self { window, gpu, renderer, presenter })
    }

    /// Has `draw` submit a frame and presents it. Does nothing while the window cannot be drawn to.
    pub fn present<T>(
        &mut self,
        mut draw: impl FnMut(&Gpu, &mut Renderer, &Target) -> Result<T>,
    ) -> Result<Option<T>> {
        let limit = self.gpu.device.limits().max_texture_dimension_2d;
        let size = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.min(limit));
        let mut result = None;
        if !size.contains(&0) {
            let mut draw = |target: &Target| {
                draw(&self.gpu, &mut self.renderer, target).map(|drawn| result = Some(drawn))
            };
            self.presenter.present(&self.gpu, size, &mut draw)?;
        }
        if result.is_none() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        Ok(result)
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
