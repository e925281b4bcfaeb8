//! `embrasure verify`.

mod cameras;
mod invisible_walls;
mod renderers;

use crate::cli::{VerifyArgs, camera_options};
use crate::output;
use crate::source::{self, Subject};
use anyhow::{Result, anyhow, ensure};
use cameras::Picker;
use embrasure::screenshot::{self, Difference};
use embrasure::{Camera, Culling, Headless};
use serde_json::json;

/// The part of a view's pixels that may differ. Rounding opens a few cracks between triangles, and
/// only the unculled frame has anything behind them.
const ALLOWED_SHARE: f32 = 0.0002;
/// Of 255.
const ALLOWED_ERROR: u8 = 2;

pub fn run(args: &VerifyArgs) -> Result<()> {
    if args.renderers {
        return renderers::run(args);
    }
    let mut subject = source::load(&args.source)?;
    let mut settings = subject.view(&args.picture)?;
    let Subject { level, scene, report, .. } = subject;
    let (given, mut picker) = (settings.camera, Picker::new(&level, args.seed));
    let options = |camera: &Camera| camera_options(camera, level.space, 4);
    let cameras: Vec<Camera> = match () {
        _ if args.picture.camera.is_given() || (args.starts && level.starts.is_empty()) => {
            vec![given]
        }
        _ if args.starts => {
            level.starts.iter().map(|start| Camera { fov: given.fov, ..start.camera() }).collect()
        }
        _ => (0..args.views).map(|number| picker.camera(number, given)).collect(),
    };

    let mut headless = Headless::new()?;
    args.picture.techniques.set_quality(&mut headless.renderer)?;
    let (mut differing, mut through_walls, mut worst_share, mut worst) =
        (Vec::new(), Vec::new(), 0.0, None);
    for &camera in &cameras {
        settings.camera = camera;
        let [mut culled, mut unculled] = [(); 2].map(|()| source::fresh(&settings));
        unculled.culling = Culling::None;
        let pair = [
            headless.shot(&scene, &mut culled, args.picture.size)?,
            headless.shot(&scene, &mut unculled, args.picture.size)?,
        ];
        let Difference { mut share, pixels, image } =
            Difference::exact(&pair[0], &pair[1], ALLOWED_ERROR);
        if share > ALLOWED_SHARE {
            let explained =
                share * invisible_walls::share_looking_at_one(&scene, culled.lists(), &pixels);
            through_walls.extend(
                (explained > 0.0)
                    .then(|| json!({ "camera": options(&camera), "pixel_share": explained })),
            );
            share -= explained;
        }
        if share > ALLOWED_SHARE {
            differing.push(json!({ "camera": options(&camera), "pixel_share": share }));
        }
        if share > worst_share {
            (worst_share, worst) = (share, Some((camera, pair, image)));
        }
    }
    let fields = json!({
        "views": cameras.len(),
        "views_differing": differing.len(),
        "worst_pixel_share": worst_share,
        "differing": differing,
        "seeing_through_invisible_walls": through_walls,
        "warnings": report.warnings,
    });
    output::print(&fields, args.json)?;

    if let Some((camera, [culled, unculled], difference)) = worst.filter(|_| !differing.is_empty())
    {
        std::fs::create_dir_all(&args.output)
            .map_err(|cause| anyhow!("cannot make {:?}: {cause}", args.output))?;
        for (name, picture) in
            [("culled", culled), ("unculled", unculled), ("difference", difference)]
        {
            screenshot::save(&picture, args.output.join(format!("verify-{name}.png")))?;
        }
        std::fs::write(args.output.join("verify-camera.txt"), options(&camera) + "\n")?;
    }
    ensure!(
        differing.is_empty(),
        "{} views differ; the worst is in {:?}",
        differing.len(),
        args.output.join("verify-*")
    );
    Ok(())
}
