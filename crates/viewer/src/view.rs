//! `embrasure view`.

use crate::cli::{Switch, ViewArgs, camera_options};
use crate::controls::{self, Controls};
use crate::window::{self, Program, Screen};
use crate::{output, source};
use anyhow::Result;
use embrasure::{Scene, View};
use std::time::{Duration, Instant};
use winit::event::WindowEvent;
use winit::window::Window;

const TITLE_INTERVAL: Duration = Duration::from_millis(250);
/// A stall must not throw the camera across the level.
const LONGEST_STEP_SECONDS: f32 = 0.1;

struct Viewer {
    scene: Scene,
    view: View,
    controls: Controls,
    last_frame: Instant,
    last_title: Instant,
    frames_since_title: u32,
}

impl Program for Viewer {
    fn scene(&self) -> &Scene {
        &self.scene
    }

    fn frame(&mut self, screen: &mut Screen) -> Result<bool> {
        let step = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        self.scene.time += step.as_secs_f64();
        self.controls.steer(&mut self.view.camera, step.as_secs_f32().min(LONGEST_STEP_SECONDS));
        screen.present(|gpu, renderer, target| {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            renderer.render(
                &mut encoder,
                &self.scene,
                self.view.cull(&self.scene, target.aspect()),
                target,
            )?;
            Ok(gpu.queue.submit([encoder.finish()]))
        })?;

        self.frames_since_title += 1;
        if self.last_title.elapsed() > TITLE_INTERVAL {
            let milliseconds =
                (self.last_title.elapsed() / self.frames_since_title).as_secs_f32() * 1e3;
            screen.window.set_title(&format!(
                "Embrasure  {milliseconds:.1} ms  {}",
                camera_options(&self.view.camera, 1)
            ));
            (self.last_title, self.frames_since_title) = (Instant::now(), 0);
        }
        Ok(!self.controls.wants_to_quit)
    }

    fn input(&mut self, window: &Window, event: &WindowEvent) {
        self.controls.input(window, event);
    }

    fn mouse_moved(&mut self, delta: (f64, f64)) {
        self.controls.mouse_moved(delta);
    }
}

pub fn run(args: &ViewArgs) -> Result<()> {
    let mut scene = Scene::new(source::load(&args.source)?.level);
    scene.time = args.picture.time;
    let (view, now) = (args.picture.view(&scene), Instant::now());
    let mut viewer = Viewer {
        scene,
        view,
        controls: Controls::default(),
        last_frame: now,
        last_title: now,
        frames_since_title: 0,
    };
    output::note("keys", controls::HELP);
    window::run(&mut viewer, args.picture.size, args.vsync == Switch::On)
}
