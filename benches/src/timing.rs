//! Times frames.

use anyhow::Result;
use embrasure::glam::Vec3;
use embrasure::{FrameStats, Headless, Scene, View, screenshot};
use std::path::PathBuf;
use std::time::Instant;

pub const SIZE: [u32; 2] = [1280, 720];
const WARM_UP: usize = 4;

pub fn point(random: &mut fastrand::Rng, reach: f32) -> Vec3 {
    (Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0) * reach
}

/// The median milliseconds of each of `N` kinds of work, which take turns.
pub fn medians<const N: usize>(
    rounds: usize,
    mut work: impl FnMut(usize) -> Result<()>,
) -> Result<[f64; N]> {
    let mut times = [(); N].map(|()| Vec::new());
    for turn in 0..(WARM_UP + rounds) * N {
        let start = Instant::now();
        work(turn % N)?;
        times[turn % N].push(start.elapsed());
    }
    Ok(times
        .map(|mut times| times[WARM_UP..].select_nth_unstable(rounds / 2).1.as_secs_f64() * 1e3))
}

/// Prints a row of the summary for `cargo xtask bench`: the work, its unit, our figure, and the peer
/// with its figure if it was given.
pub fn report(work: &str, unit: &str, ours: f64, peer: Option<(&str, Option<f64>)>) {
    let (peer, theirs) = peer.unwrap_or_default();
    println!(
        "{work}\t{unit}\t{ours}\t{peer}\t{}",
        theirs.map_or_default(|theirs| theirs.to_string())
    );
}

/// The megabytes of this process that are in memory. On a software GPU they include the device's.
pub fn resident_megabytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(
        status.split("VmRSS:").nth(1)?.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0
            / 1e6,
    )
}

pub struct Bench {
    pub headless: Headless,
    target: embrasure::Target,
    pub pictures: Option<PathBuf>,
}

impl Bench {
    pub fn new(pictures: Option<PathBuf>) -> Result<Self> {
        let headless = Headless::new()?;
        Ok(Self { target: headless.target(&Scene::default(), SIZE)?, headless, pictures })
    }

    /// Culls, draws and waits.
    pub fn frame(&mut self, scene: &Scene, view: &mut View) -> Result<FrameStats> {
        if embrasure::Renderer::best_format(
            scene,
            &[
                self.target.format,
                self.target.format.remove_srgb_suffix(),
                self.target.format.add_srgb_suffix(),
            ],
        ) != Some(self.target.format)
        {
            self.target = self.headless.target(scene, SIZE)?;
        }
        let Headless { gpu, renderer } = &mut self.headless;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let stats = renderer.render(&mut encoder, scene, view.cull(scene, SIZE), &self.target)?;
        gpu.queue.submit([encoder.finish()]);
        gpu.wait()?;
        Ok(stats)
    }

    pub fn keep_picture(&mut self, name: &str, scene: &Scene, view: &mut View) -> Result<()> {
        let Some(folder) = &self.pictures else { return Ok(()) };
        Ok(screenshot::save(
            &self.headless.shot(scene, view, SIZE)?,
            folder.join(format!("{name}.png")),
        )?)
    }
}
