//! `embrasure view`.

mod actions;
mod flares;
mod gui;
mod hud;
mod loader;
mod meters;
mod panel;
mod pilot;
mod swap;
mod watch;

use crate::cli::{
    CameraArgs, Show, SourceArgs, Switch, Techniques, ViewArgs, camera_options, freeze_option,
};
use crate::overlay::{Overlay, Painter};
use crate::pick::{self, Picked};
use crate::source::{self, Subject};
use crate::{output, progress};
use anyhow::{Context, Result};
use embrasure::window::{self, MouseButton, Screen};
use embrasure::winit::event::WindowEvent;
use embrasure::winit::window::Window;
use embrasure::{View, wgpu};
use loader::{Arrival, Job, Loader};
use std::time::{Duration, Instant};

const TITLE_INTERVAL: Duration = Duration::from_millis(250);
/// After this long with no input, the window leaves the processor to the editor and the compiler.
const IDLE_AFTER: Duration = Duration::from_millis(600);
const IDLE_REST: Duration = Duration::from_millis(100);

struct Viewer {
    source: SourceArgs,
    /// The others in its folder or archive.
    levels: Vec<String>,
    subject: Subject,
    view: View,
    techniques: Techniques,
    /// For the camera of another level.
    unplaced: CameraArgs,
    pilot: pilot::Pilot,
    flares: flares::Flares,
    picked: Option<Picked>,
    start: usize,
    leak_leg: usize,
    is_paused: bool,

    loader: Loader,
    job: Option<Job>,
    awaits_first_stage: bool,
    /// The stage that the next frame is the first to show, and when its files changed.
    unannounced: Option<(&'static str, Instant)>,

    /// What `painter` and `gui` were made on.
    device: Option<wgpu::Device>,
    painter: Painter,
    gui: gui::Gui,
    hud: hud::Hud,
    meters: meters::Meters,
    shows_help: bool,
    shows_panel: bool,
    typed_path: String,
    last_input: Instant,
    last_title: Instant,
}

impl Viewer {
    /// Waits for the first stage, so that a file which cannot be read is an error like any other.
    fn open(args: &ViewArgs) -> Result<Self> {
        let loader = Loader::start(args.source.clone());
        let (job, first) = loop {
            let job = loader.jobs.recv()?;
            match progress::shown(&job.progress, || job.arrivals.recv()) {
                Err(_) if job.progress.is_cancelled() => {}
                first => break (job, first.context("the load has stopped")??),
            }
        };
        let Arrival { mut subject, stage, source, levels } = first;
        output::warn(&subject.report);
        let view = subject.view(&args.picture)?;
        let mut techniques = args.picture.techniques.clone();
        techniques.show.extend((!techniques.show.contains(&Show::Leak)).then_some(Show::Leak));
        Ok(Self {
            pilot: pilot::Pilot::new(&subject.level, &subject.scene, &view.camera),
            shows_panel: levels.len() > 1 && args.source.level.is_none(),
            unannounced: Some((stage, job.since)),
            job: Some(job),
            unplaced: args.picture.camera.unplaced(),
            source,
            levels,
            subject,
            view,
            techniques,
            loader,
            flares: Default::default(),
            picked: None,
            start: 0,
            leak_leg: 0,
            is_paused: false,
            awaits_first_stage: false,
            device: None,
            painter: Default::default(),
            gui: Default::default(),
            hud: Default::default(),
            meters: Default::default(),
            shows_help: false,
            typed_path: String::new(),
            last_input: Instant::now(),
            last_title: Instant::now(),
        })
    }

    /// What `shot` needs to take this picture.
    fn options(&self, places: i32) -> String {
        let (space, mut techniques) = (self.subject.level.space, self.techniques.clone());
        techniques.show.retain(|&show| show != Show::Leak || !self.subject.leak.is_empty());
        let frozen = self.view.frozen.map(|frozen| freeze_option(&frozen, space, places));
        let all = [camera_options(&self.view.camera, space, places)].into_iter().chain(frozen);
        all.chain(techniques.options()).collect::<Vec<_>>().join(" ")
    }

    fn frame(&mut self, screen: &mut Screen) -> Result<()> {
        let (start, window) =
            (Instant::now(), screen.window().context("there is no window")?.clone());
        match self.device.replace(screen.gpu.device.clone()) {
            None => {
                self.loader.wakes(&window);
                self.techniques.set_quality(&mut screen.renderer)?;
            }
            Some(old) if old != screen.gpu.device => {
                output::note("note", "the graphics device was lost, and has been opened again");
                self.painter = Painter::default();
                self.gui.forget_device();
            }
            Some(_) => {}
        }
        self.receive(screen.size());
        self.take_input(&window, screen);
        self.draw(screen, start)?;
        self.set_title(&window);
        self.pace(&window, screen, start.elapsed());
        Ok(())
    }

    fn take_input(&mut self, window: &Window, screen: &mut Screen) {
        let (raw, context, mut actions) =
            (self.gui.begin(window, &mut screen.input), self.gui.context.clone(), Vec::new());
        let quality = (self.techniques.msaa, self.techniques.anisotropy);
        let output = context.run_ui(raw, |ui| {
            if self.shows_panel {
                self.panel(ui, &screen.renderer, &mut actions);
            }
            self.hud(ui);
        });
        self.gui.end(window, output);
        if let Err(error) = self.techniques.set_quality(&mut screen.renderer) {
            (self.techniques.msaa, self.techniques.anisotropy) = quality;
            self.hud.say(error.to_string());
        }

        let (size, input) = (screen.size(), &mut screen.input);
        if !input.captures_mouse
            && (context.is_pointer_over_egui() || context.egui_wants_pointer_input())
        {
            input.wheel = 0.0;
        } else if input.clicked.contains(&MouseButton::Left) {
            let middle = embrasure::glam::UVec2::from(size).as_vec2() / 2.0;
            let pixel = if input.captures_mouse { middle } else { input.pointer + 0.5 };
            self.picked = pick::at(&self.subject, &self.view, size, pixel);
            self.picked.iter().for_each(|picked| output::note("picked", &picked.facts));
        }
        for event in &input.events {
            if let WindowEvent::DroppedFile(file) = event {
                self.open_file(file.clone());
            }
        }
        for key in &input.pressed {
            actions.extend(
                actions::KEYS.iter().find(|(own, ..)| own == key).map(|(_, _, action, _)| *action),
            );
        }
        for action in actions {
            if let Err(error) = self.act(action, screen) {
                self.hud.say(error.to_string());
            }
        }

        let (scene, seconds) = (&mut self.subject.scene, screen.input.seconds);
        self.pilot.steer(&screen.input, scene, &mut self.view.camera);
        if !self.is_paused {
            scene.advance(seconds.into());
        }
        self.flares.advance(scene, if self.is_paused { 0.0 } else { seconds });
        self.techniques.apply(scene, &mut self.view);
    }

    fn draw(&mut self, screen: &mut Screen, start: Instant) -> Result<()> {
        screen.renderer.time_passes(self.shows_panel);
        let overlay = Overlay { show: &self.techniques.show, picked: self.picked.as_ref() };
        let drawn = screen.present(&self.subject.scene, |canvas| {
            // A level that is too much for the device must not end the session.
            let drawn = self.painter.draw(canvas, &self.subject, &mut self.view, &overlay);
            self.gui.draw(canvas);
            anyhow::Ok(drawn.map(|drawn| (drawn, canvas.target.format)))
        })?;
        let format = match drawn {
            Some(Ok((drawn, format))) => {
                self.meters.record(start.elapsed(), drawn);
                Some(format)
            }
            Some(Err(error)) => {
                self.hud.say(format!("The frame cannot be drawn: {error}"));
                None
            }
            None => return Ok(()),
        };
        if let Some((stage, since)) = self.unannounced.take() {
            screen.gpu.wait()?;
            output::note(
                "shown",
                format_args!("{stage} after {:.3} s", since.elapsed().as_secs_f32()),
            );
            if let Some(format) = format {
                // What fails here fails again in the frame that needs it, and is shown then.
                _ = screen.renderer.prepare_in_background(
                    &self.subject.scene,
                    self.view.options,
                    format,
                );
            }
        }
        Ok(())
    }

    fn set_title(&mut self, window: &Window) {
        if self.last_title.elapsed() > TITLE_INTERVAL {
            let file = self
                .source
                .file
                .as_ref()
                .and_then(|file| file.file_name())
                .map(|name| name.to_string_lossy());
            let name = self.source.level.as_deref().or(file.as_deref()).unwrap_or("demo");
            let (name, time) = (hud::short(name), self.meters.milliseconds());
            window.set_title(&format!("Embrasure  {name}  {time:.1} ms  {}", self.options(1)));
            self.last_title = Instant::now();
        }
    }

    /// Input and the loader both end a rest at once.
    fn pace(&mut self, window: &Window, screen: &mut Screen, work: Duration) {
        let is_falling = self.pilot.mode == pilot::Mode::Walk && !self.pilot.walker.is_on_ground();
        if !screen.input.is_idle() || is_falling || (self.flares.are_flying() && !self.is_paused) {
            self.last_input = Instant::now();
        }
        if self.last_input.elapsed() > IDLE_AFTER && (self.job.is_some() || !window.has_focus()) {
            // A software driver draws with the cores that the compiler needs.
            screen.rest(IDLE_REST.max(work * 10).min(Duration::from_secs(1)));
        }
    }
}

pub fn run(args: &ViewArgs) -> Result<()> {
    let mut viewer = Viewer::open(args)?;
    let vsync = args.picture.vsync == Switch::On;
    window::run(
        window::Settings { size: args.picture.size, vsync, ..Default::default() },
        |screen| viewer.frame(screen),
    )
}
