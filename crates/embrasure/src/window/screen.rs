//! What a program is handed each frame.

use super::present::{self, PngFile, Presenter};
use super::{Input, failed};
use crate::{Canvas, Gpu, GpuError, Headless, Renderer, Scene, View};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};
use winit::event::WindowEvent;
use winit::window::{CursorGrabMode, Window};

const LONGEST_STEP_SECONDS: f32 = 0.1;
/// Between frames while there is nothing to draw on.
const REST_WHILE_HIDDEN: Duration = Duration::from_millis(50);
/// A driver that is being reset takes a while to come back.
const LONGEST_RECOVERY: Duration = Duration::from_secs(10);

/// The window, with its device and renderer.
pub struct Screen {
    presenter: Option<Box<dyn Presenter>>,
    /// The device. A lost one is replaced between frames, so keep what you make on it beside a
    /// clone of it, and make that again when the two differ.
    pub gpu: Gpu,
    /// Its renderer.
    pub renderer: Renderer,
    /// The keyboard, the mouse and the clock.
    pub input: Input,
    window: Option<(Arc<Window>, wgpu::Instance)>,
    size: [u32; 2],
    vsync: bool,
    is_lost: Arc<AtomicBool>,
    is_covered: bool,
    is_grabbing: bool,
    last_frame: Instant,
    last_healthy: Instant,
    pub(super) next_frame: Option<Instant>,
    pub(super) is_closing: bool,
}

fn loss_flag(gpu: &Gpu) -> Arc<AtomicBool> {
    let flag = Arc::new(AtomicBool::new(false));
    let raised = flag.clone();
    gpu.device.set_device_lost_callback(move |_, _| raised.store(true, Relaxed));
    flag
}

impl Screen {
    fn new(gpu: Gpu, renderer: Renderer, presenter: Box<dyn Presenter>) -> Self {
        Self {
            presenter: Some(presenter),
            is_lost: loss_flag(&gpu),
            gpu,
            renderer,
            input: Input::default(),
            window: None,
            size: [0; 2],
            vsync: false,
            is_covered: false,
            is_grabbing: false,
            last_frame: Instant::now(),
            last_healthy: Instant::now(),
            next_frame: None,
            is_closing: false,
        }
    }

    pub(super) fn for_file(path: &std::path::Path, size: [u32; 2]) -> Result<Self, GpuError> {
        let Headless { gpu, renderer } = Headless::new()?;
        let file = PngFile(path.to_owned(), Default::default());
        Ok(Self { size, ..Self::new(gpu, renderer, Box::new(file)) })
    }

    pub(super) fn for_window(
        instance: wgpu::Instance,
        window: Arc<Window>,
        vsync: bool,
    ) -> Result<Self, GpuError> {
        let (gpu, presenter) = present::open(&instance, &window, vsync)?;
        let renderer = Renderer::new(&gpu.device, &gpu.queue);
        Ok(Self { window: Some((window, instance)), vsync, ..Self::new(gpu, renderer, presenter) })
    }

    /// The window, unless a [shot](super::Settings::shot) is being taken. Another thread can end a
    /// [`rest`](Self::rest) with its `request_redraw`.
    pub fn window(&self) -> Option<&Arc<Window>> {
        self.window.as_ref().map(|(window, _)| window)
    }

    /// This frame's width and height in pixels. They may be 0 while the window is minimised.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Makes this frame the last.
    pub fn close(&mut self) {
        self.is_closing = true;
    }

    /// Puts off the next frame, unless there is input sooner.
    pub fn rest(&mut self, time: Duration) {
        self.next_frame = self.next_frame.max(Instant::now().checked_add(time));
    }

    /// Culls, draws and shows a view.
    pub fn draw(&mut self, scene: &Scene, view: &mut View) -> Result<(), GpuError> {
        self.present(scene, |canvas| canvas.draw(scene, view)).map(drop)
    }

    /// Shows whatever `draw` records, in a format that suits the scene. While the window cannot be
    /// drawn to, `draw` is not called.
    pub fn present<T, E: From<GpuError>>(
        &mut self,
        scene: &Scene,
        draw: impl FnOnce(&mut Canvas) -> Result<T, E>,
    ) -> Result<Option<T>, E> {
        let is_shown = !self.size.contains(&0) && !self.is_covered && !self.has_lost_device();
        if let Some(presenter) = self.presenter.as_mut().filter(|_| is_shown) {
            let format = Renderer::best_format(scene, presenter.formats())
                .ok_or_else(|| failed("it offers no usable colour format"))?;
            if let Some(target) = presenter.acquire(&self.gpu, self.size, format)? {
                let drawn = Canvas::record(&self.gpu, &mut self.renderer, target, draw)?;
                presenter.show(&self.gpu)?;
                return Ok(Some(drawn));
            }
        }
        self.rest(REST_WHILE_HIDDEN);
        Ok(None)
    }

    pub(super) fn take_event(&mut self, event: WindowEvent) {
        if let WindowEvent::Occluded(is_covered) = event {
            self.is_covered = is_covered;
        }
        self.input.take_event(event);
    }

    fn has_lost_device(&self) -> bool {
        // wgpu tells of a loss while it polls.
        _ = self.gpu.device.poll(wgpu::PollType::Poll);
        self.is_lost.load(Relaxed)
    }

    fn replace_device(&mut self) -> Result<(), GpuError> {
        let Some((window, instance)) = &self.window else { return Ok(()) };
        // A window can have only one swapchain.
        self.presenter = None;
        let (gpu, presenter) = present::open(instance, window, self.vsync)?;
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue);
        // Another adapter may not offer the same; then its default stands.
        _ = renderer.set_quality(self.renderer.quality());
        (self.is_lost, self.presenter) = (loss_flag(&gpu), Some(presenter));
        (self.gpu, self.renderer) = (gpu, renderer);
        Ok(())
    }

    fn follow_mouse(&mut self) {
        let grabs = self.input.is_looking();
        if let Some(window) = self.window().filter(|_| grabs != self.is_grabbing) {
            // Each platform has only one of the two kinds of grab. Looking works without either.
            use CursorGrabMode as Mode;
            let modes = if grabs { &[Mode::Locked, Mode::Confined][..] } else { &[Mode::None] };
            _ = modes.iter().any(|&mode| window.set_cursor_grab(mode).is_ok());
            window.set_cursor_visible(!grabs);
        }
        self.is_grabbing = grabs;
    }

    pub(super) fn run_frame<E: From<GpuError>>(
        &mut self,
        frame: &mut dyn FnMut(&mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        let now = Instant::now();
        self.next_frame = None;
        if !self.has_lost_device() {
            self.last_healthy = now;
        } else if let Err(error) = self.replace_device() {
            self.rest(REST_WHILE_HIDDEN);
            return if now - self.last_healthy < LONGEST_RECOVERY {
                Ok(())
            } else {
                Err(error.into())
            };
        }
        let step = now - std::mem::replace(&mut self.last_frame, now);
        self.input.seconds = step.as_secs_f32().min(LONGEST_STEP_SECONDS);
        if let Some(window) = self.window() {
            let limit = self.gpu.device.limits().max_texture_dimension_2d;
            self.size = <[u32; 2]>::from(window.inner_size()).map(|side| side.min(limit));
        }

        // Code that meets a lost device halfway through a frame may fail in any way.
        let outcome = catch_unwind(AssertUnwindSafe(|| frame(self)));
        self.input.end_frame();
        self.follow_mouse();
        match outcome {
            Ok(Err(_)) | Err(_) if self.has_lost_device() => Ok(()),
            outcome => outcome.unwrap_or_else(|panic| resume_unwind(panic)),
        }
    }
}
