//! `embrasure shot`.

use crate::cli::ShotArgs;
use crate::{output, source};
use anyhow::Result;
use embrasure::{Headless, Loaded, Scene, screenshot};

pub fn run(args: &ShotArgs) -> Result<()> {
    // Drivers take a while to start, so that happens beside the load.
    let opening = std::thread::spawn(Headless::new);
    let loaded = source::load(&args.source);
    let headless = opening.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    let Loaded { level, report, .. } = loaded?;

    let mut scene = Scene::new(level);
    scene.time = args.picture.time;
    let mut view = args.picture.view(&scene);
    let (picture, drawn) = headless?.shot_with_stats(&scene, &mut view, args.picture.size)?;
    screenshot::save(&picture, &args.output)?;
    if args.json {
        output::print(&output::frame_fields(view.lists().stats, drawn, &report), true)?;
    }
    Ok(())
}
