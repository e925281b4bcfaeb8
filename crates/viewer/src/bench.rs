//! `embrasure bench`.

use crate::cli::BenchArgs;
use crate::window::{self, Program, Screen};
use crate::{output, source};
use anyhow::{Result, ensure};
use embrasure::glam::Quat;
use embrasure::{Camera, FrameStats, Gpu, Headless, Loaded, Renderer, Scene, Stats, Target, View};
use serde_json::json;
use std::f32::consts::TAU;
use std::time::{Duration, Instant};

/// Untimed frames, spread over the tour, in which the driver compiles its shaders.
const WARM_UP_FRAMES: u32 = 8;
const SECONDS_PER_FRAME: f64 = 1.0 / 60.0;

#[derive(Clone, Copy)]
struct Sample {
    cull: Duration,
    cpu: Duration,
    frame: Duration,
    culled: Stats,
    drawn: FrameStats,
}

struct Bench {
    scene: Scene,
    view: View,
    /// The places to turn a full circle at; none to hold the camera still.
    tour: Vec<Camera>,
    frames: u32,
    /// Warm-up frames included.
    samples: Vec<Sample>,
    adapter: String,
}

impl Bench {
    fn is_done(&self) -> bool {
        self.samples.len() >= WARM_UP_FRAMES as usize + self.frames as usize
    }

    /// Moves on, then culls and submits a frame. Its `frame` time is left to [`Self::finish`].
    fn submit(&mut self, gpu: &Gpu, renderer: &mut Renderer, target: &Target) -> Result<Sample> {
        let done = self.samples.len() as u32;
        let progress = done
            .checked_sub(WARM_UP_FRAMES)
            .map_or(done as f32 / WARM_UP_FRAMES as f32, |timed| timed as f32 / self.frames as f32);
        let leg = progress * self.tour.len() as f32;
        if let Some(stop) = self.tour.get(leg as usize) {
            (self.view.camera.eye, self.view.camera.rotation) =
                (stop.eye, Quat::from_rotation_y(leg.fract() * TAU) * stop.rotation);
        }
        self.scene.time += SECONDS_PER_FRAME;

        let start = Instant::now();
        let lists = self.view.cull(&self.scene, target.aspect());
        let cull = start.elapsed();
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let drawn = renderer.render(&mut encoder, &self.scene, lists, target)?;
        gpu.queue.submit([encoder.finish()]);
        Ok(Sample { cull, cpu: start.elapsed(), frame: Duration::ZERO, culled: lists.stats, drawn })
    }

    /// Waits for the GPU and records the frame that began at `start`.
    fn finish(&mut self, gpu: &Gpu, start: Instant, sample: Sample) -> Result<()> {
        gpu.wait()?;
        self.samples.push(Sample { frame: start.elapsed(), ..sample });
        if self.adapter.is_empty() {
            self.adapter = gpu.adapter.get_info().name;
        }
        Ok(())
    }
}

impl Program for Bench {
    fn scene(&self) -> &Scene {
        &self.scene
    }

    fn frame(&mut self, screen: &mut Screen) -> Result<bool> {
        let start = Instant::now();
        if let Some(sample) =
            screen.present(|gpu, renderer, target| self.submit(gpu, renderer, target))?
        {
            self.finish(&screen.gpu, start, sample)?;
        }
        Ok(!self.is_done())
    }
}

pub fn run(args: &BenchArgs) -> Result<()> {
    let Loaded { level, report, .. } = source::load(&args.source)?;
    let tour = level
        .starts
        .iter()
        .filter(|_| !args.picture.has_camera())
        .map(|start| start.camera())
        .collect();
    let mut scene = Scene::new(level);
    scene.time = args.picture.time;
    let view = args.picture.view(&scene);
    let mut bench = Bench {
        scene,
        view,
        tour,
        frames: args.frames,
        samples: Vec::new(),
        adapter: String::new(),
    };
    if args.window {
        window::run(&mut bench, args.picture.size, false)?;
        ensure!(bench.is_done(), "the window was closed before the last frame");
    } else {
        let mut headless = Headless::new()?;
        let target = headless.target(&bench.scene, args.picture.size)?;
        headless.renderer.prepare(&bench.scene, target.format)?;
        while !bench.is_done() {
            let start = Instant::now();
            let sample = bench.submit(&headless.gpu, &mut headless.renderer, &target)?;
            bench.finish(&headless.gpu, start, sample)?;
        }
    }

    let samples = &mut bench.samples[WARM_UP_FRAMES as usize..];
    let mean_triangles =
        samples.iter().map(|sample| sample.culled.triangles_drawn as f64).sum::<f64>()
            / samples.len() as f64;
    let middle = samples.len() / 2;
    let mut median_ms = |time: fn(&Sample) -> Duration| {
        time(samples.select_nth_unstable_by_key(middle, time).1).as_nanos() as f64 / 1e6
    };
    let times = json!({
        "adapter": bench.adapter,
        "frames": args.frames,
    "mean_triangles_drawn": mean_triangles,
        "cull_ms": median_ms(|sample| sample.cull),
        "cpu_ms": median_ms(|sample| sample.cpu),
        "frame_ms": median_ms(|sample| sample.frame),
    });
    let typical =
        samples.select_nth_unstable_by_key(middle, |sample| sample.culled.triangles_drawn).1;
    output::print(
        &output::merged([output::frame_fields(typical.culled, typical.drawn, &report), times]),
        args.json,
    )
}
