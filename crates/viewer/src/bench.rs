//! `embrasure bench`.

use crate::cli::BenchArgs;
use crate::output;
use crate::source::{self, Subject};
use anyhow::{Result, ensure};
use embrasure::glam::Quat;
use embrasure::{Camera, Canvas, FrameStats, Gpu, Headless, Scene, Stats, View, window};
use serde_json::json;
use std::f32::consts::TAU;
use std::time::{Duration, Instant};

/// Untimed frames, spread over the tour, in which buffers grow and caches fill.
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

    /// Moves the camera and the clock on.
    fn advance(&mut self, scene: &mut Scene) {
        let done = self.samples.len() as u32;
        let progress = done
            .checked_sub(WARM_UP_FRAMES)
            .map_or(done as f32 / WARM_UP_FRAMES as f32, |timed| timed as f32 / self.frames as f32);
        let leg = progress * self.tour.len() as f32;
        if let Some(stop) = self.tour.get(leg as usize) {
            (self.view.camera.eye, self.view.camera.rotation) =
                (stop.eye, Quat::from_rotation_y(leg.fract() * TAU) * stop.rotation);
        }
        scene.advance(SECONDS_PER_FRAME);
    }

    /// Culls and submits a frame. Its `frame` time is left to [`Self::finish`].
    fn submit(&mut self, scene: &Scene, canvas: &mut Canvas) -> Result<Sample> {
        if self.samples.is_empty() {
            canvas.renderer.prepare(scene, self.view.options, canvas.target.format)?;
        }
        let start = Instant::now();
        let lists = self.view.cull(scene, canvas.target.size);
        let cull = start.elapsed();
        let drawn = canvas.renderer.render(&mut canvas.encoder, scene, lists, &canvas.target)?;
        canvas.flush();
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

pub fn run(args: &BenchArgs) -> Result<()> {
    let (mut subject, picture) = (source::load(&args.source)?, &args.picture);
    let view = subject.view(picture)?;
    let Subject { level, mut scene, report, .. } = subject;
    let stops = level.starts.iter().filter(|_| !picture.camera.is_given());
    let tour = stops.map(|start| start.camera()).collect();
    let mut bench =
        Bench { view, tour, frames: args.frames, samples: Vec::new(), adapter: String::new() };
    if args.window {
        let settings = window::Settings { size: picture.size, vsync: false, ..Default::default() };
        window::run(settings, |screen| -> Result<()> {
            picture.techniques.set_quality(&mut screen.renderer)?;
            let start = Instant::now();
            bench.advance(&mut scene);
            if let Some(sample) = screen.present(&scene, |canvas| bench.submit(&scene, canvas))? {
                bench.finish(&screen.gpu, start, sample)?;
            }
            if bench.is_done() {
                screen.close();
            }
            Ok(())
        })?;
        ensure!(bench.is_done(), "the window was closed before the last frame");
    } else {
        let mut headless = Headless::new()?;
        picture.techniques.set_quality(&mut headless.renderer)?;
        let target = headless.target(&scene, picture.size)?;
        while !bench.is_done() {
            let start = Instant::now();
            bench.advance(&mut scene);
            let sample =
                Canvas::record(&headless.gpu, &mut headless.renderer, target.clone(), |canvas| {
                    bench.submit(&scene, canvas)
                })?;
            bench.finish(&headless.gpu, start, sample)?;
        }
    }

    let samples = &mut bench.samples[WARM_UP_FRAMES as usize..];
    let mean_triangles =
        samples.iter().map(|sample| sample.culled.triangles_drawn as f64).sum::<f64>()
            / samples.len() as f64;
    let pipelines_built: u32 = samples.iter().map(|sample| sample.drawn.pipelines_built).sum();
    let worst = samples.iter().map(|sample| sample.frame).max().unwrap_or_default();
    let middle = samples.len() / 2;
    let mut median_ms = |time: fn(&Sample) -> Duration| {
        time(samples.select_nth_unstable_by_key(middle, time).1).as_nanos() as f64 / 1e6
    };
    let times = json!({
        "adapter": bench.adapter,
        "frames": args.frames,
        "mean_triangles_drawn": mean_triangles,
        "pipelines_built": pipelines_built,
        "worst_frame_ms": worst.as_secs_f64() * 1e3,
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
