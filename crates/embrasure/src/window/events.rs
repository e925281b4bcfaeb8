//! Turns winit's callbacks into one call a frame.

use super::{Screen, Settings, failed};
use crate::{Gpu, GpuError};
use std::sync::Arc;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

type Frame<'a, E> = &'a mut dyn FnMut(&mut Screen) -> Result<(), E>;

struct App<'a, E> {
    settings: &'a Settings,
    frame: Frame<'a, E>,
    screen: Option<Screen>,
    result: Result<(), E>,
}

fn open(events: &ActiveEventLoop, settings: &Settings) -> Result<Screen, GpuError> {
    let size =
        winit::dpi::PhysicalSize::<u32>::from(settings.size.map(|side| side.clamp(1, 16_384)));
    let attributes = Window::default_attributes().with_title(&settings.title).with_inner_size(size);
    let window = Arc::new(events.create_window(attributes).map_err(failed)?);
    let display = || Box::new(events.owned_display_handle());
    let instance =
        Gpu::lean_instance(
            || wgpu::InstanceDescriptor::new_with_display_handle_from_env(display()),
        );
    window.request_redraw();
    Screen::for_window(instance, window, settings.vsync)
}

impl<E: From<GpuError>> App<'_, E> {
    fn wake(&self) {
        if let Some(window) = self.screen.as_ref().and_then(Screen::window) {
            window.request_redraw();
        }
    }
}

impl<E: From<GpuError>> ApplicationHandler for App<'_, E> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        match self.screen.take().map_or_else(|| open(events, self.settings), Ok) {
            Ok(screen) => self.screen = Some(screen),
            Err(error) => {
                self.result = Err(error.into());
                events.exit();
            }
        }
    }

    fn new_events(&mut self, events: &ActiveEventLoop, cause: StartCause) {
        if let StartCause::ResumeTimeReached { .. } = cause {
            events.set_control_flow(ControlFlow::Wait);
            self.wake();
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(screen) = self.screen.as_mut().filter(|_| !events.exiting()) else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::RedrawRequested => {
                self.result = screen.run_frame(self.frame);
                match screen.next_frame {
                    _ if self.result.is_err() || screen.is_closing => events.exit(),
                    Some(due) => events.set_control_flow(ControlFlow::WaitUntil(due)),
                    None => self.wake(),
                }
            }
            event => {
                screen.take_event(event);
                self.wake();
            }
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (DeviceEvent::MouseMotion { delta }, Some(screen)) = (event, &mut self.screen)
            && screen.input.take_motion(delta)
        {
            self.wake();
        }
    }

    /// The surface must go before the display connection does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.screen = None;
    }
}

pub fn run<E: From<GpuError>>(settings: &Settings, frame: Frame<E>) -> Result<(), E> {
    let events = EventLoop::new().map_err(|cause| {
        // winit starts with the place in its own source.
        let text = cause.to_string();
        let cause = text.split_once(": ").map_or(&text[..], |(_, cause)| cause);
        failed(format_args!("there is no display to open it on: {cause}"))
    })?;
    let mut app = App { settings, frame, screen: None, result: Ok(()) };
    events.run_app(&mut app).map_err(failed)?;
    app.result
}
