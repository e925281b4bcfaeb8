//! `embrasure shot`.

use crate::cli::ShotArgs;
use crate::overlay::{Overlay, Painter};
use crate::{output, pick, source};
use anyhow::Result;
use embrasure::glam::Vec2;
use embrasure::{Headless, screenshot};
use serde_json::json;

pub fn run(args: &ShotArgs) -> Result<()> {
    args.source.file.iter().try_for_each(|file| output::check_apart(&args.output, file))?;
    // Drivers take a while to start, so that happens beside the load.
    let opening = std::thread::spawn(Headless::new);
    let loaded = source::load(&args.source);
    let headless = opening.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    let (mut subject, mut headless) = (loaded?, headless?);

    let (size, techniques) = (args.picture.size, &args.picture.techniques);
    let mut view = subject.view(&args.picture)?;
    techniques.set_quality(&mut headless.renderer)?;
    let picked = args.pick.map(|pixel| pick::at(&subject, &view, size, Vec2::from(pixel) + 0.5));
    let overlay =
        Overlay { show: &techniques.show, picked: picked.as_ref().and_then(Option::as_ref) };
    let (picture, drawn) = headless.capture(&subject.scene, size, |canvas| {
        Painter::default().draw(canvas, &subject, &mut view, &overlay)
    })?;
    screenshot::save(&picture, &args.output)?;

    let picked = picked.map(|picked| json!({ "picked": picked.map(|picked| picked.facts) }));
    if args.json {
        let frame = output::frame_fields(view.lists().stats, drawn, &subject.report);
        let counts = view.options.display.counts();
        let overdraw =
            counts.then(|| headless.solid_overdraw(&subject.scene, &view, size)).transpose()?;
        let overdraw = overdraw
            .map(|mean| json!({ "solid_overdraw": output::rounded(mean) }))
            .unwrap_or_default();
        output::print(&output::merged([frame, overdraw, picked.unwrap_or_default()]), true)?;
    } else if let Some(picked) = picked {
        output::print(
            Some(&picked["picked"]).filter(|facts| facts.is_object()).unwrap_or(&picked),
            false,
        )?;
    }
    Ok(())
}
