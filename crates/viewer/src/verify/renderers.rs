//! `embrasure verify --renderers`: the ray caster against the rasteriser.

use super::cameras::Picker;
use crate::cli::{VerifyArgs, camera_options};
use crate::output;
use crate::source::{self, Subject};
use anyhow::{Result, ensure};
use embrasure::glam::Vec4;
use embrasure::image::{RgbaImage, imageops};
use embrasure::{Camera, Headless, LevelRenderer, Scene, Shape, Start};
use serde_json::json;

const LEAST_CORRELATION: f64 = 0.95;
/// A picture whose brightness varies by less than this, of 255, has nothing to correlate.
const PLAIN: f64 = 1.0;
const HOLE: [u8; 4] = [255, 0, 255, 255];

/// Of the brightness at 160x90.
fn correlation(pair: &[RgbaImage; 2]) -> f64 {
    let [a, b] = pair.each_ref().map(|picture| {
        let small = imageops::grayscale(&imageops::thumbnail(picture, 160, 90));
        let mean = small.iter().map(|&value| f64::from(value)).sum::<f64>() / small.len() as f64;
        Vec::from_iter(small.iter().map(|&value| f64::from(value) - mean))
    });
    let mean_product =
        |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>() / a.len() as f64;
    let spreads = [mean_product(&a, &a).sqrt(), mean_product(&b, &b).sqrt()];
    if spreads[0].max(spreads[1]) < PLAIN {
        1.0
    } else {
        mean_product(&a, &b) / (spreads[0] * spreads[1]).max(1e-9)
    }
}

/// The pixels of each that show the background, in a scene with no sky. Where the sky would be, the
/// rasteriser then draws black, and the ray caster nothing.
fn holes([drawn, cast]: &[RgbaImage; 2]) -> [usize; 2] {
    let is_near_sky = |x: u32, y: u32| {
        let around = (0..9).map(|n| ((x + n % 3).wrapping_sub(1), (y + n / 3).wrapping_sub(1)));
        around
            .filter_map(|(x, y)| drawn.get_pixel_checked(x, y))
            .any(|pixel| pixel.0[..3] == [0; 3])
    };
    [
        drawn.pixels().filter(|pixel| pixel.0 == HOLE).count(),
        cast.enumerate_pixels()
            .filter(|&(x, y, pixel)| pixel.0 == HOLE && !is_near_sky(x, y))
            .count(),
    ]
}

pub fn run(args: &VerifyArgs) -> Result<()> {
    let mut subject = source::load(&args.source)?;
    subject.check_ray_caster()?;
    let settings = subject.view(&args.picture)?;
    let Subject { level, scene, report, .. } = subject;
    let mut bare = scene.clone();
    (bare.environment.sky, bare.environment.background) =
        (None, Vec4::from(HOLE.map(f32::from)) / 255.0);

    // A sheared picture is not meant to match a tilted one, so the views are level.
    let (given, mut picker) = (settings.camera, Picker::new(&level, args.seed));
    // Triangles are cut off at the near plane, so a camera that touches a wall looks through it.
    let is_clear =
        |any: &Camera| scene.trace(Shape::Sphere(any.near * 2.0), any.eye, any.eye).is_none();
    let random = (0..args.views.saturating_mul(4))
        .map(|_| picker.camera(0, given))
        .filter(is_clear)
        .take(args.views as usize)
        .map(|any| Start { eye: any.eye, yaw: any.angles().1 });
    let places = level
        .starts
        .iter()
        .copied()
        .chain(random)
        .map(|place| Camera { fov: given.fov, ..place.camera() });
    let cameras: Vec<_> =
        if args.picture.camera.is_given() { vec![given] } else { places.collect() };

    ensure!(!cameras.is_empty(), "the level has no open space to look from");

    let mut headless = Headless::new()?;
    args.picture.techniques.set_quality(&mut headless.renderer)?;
    let (mut all, mut differing, mut all_holes) = (Vec::new(), Vec::new(), [0; 2]);
    for &camera in &cameras {
        let mut both = |scene: &Scene| {
            let [drawn, cast] = [LevelRenderer::Raster, LevelRenderer::RayCast].map(|renderer| {
                let mut view = source::fresh(&settings);
                (view.camera, view.options.renderer) = (camera, renderer);
                headless.shot(scene, &mut view, args.picture.size)
            });
            anyhow::Ok([drawn?, cast?])
        };
        let (likeness, holes) = (correlation(&both(&scene)?), holes(&both(&bare)?));
        let pixels = f64::from(args.picture.size[0]) * f64::from(args.picture.size[1]);
        if likeness < LEAST_CORRELATION
            || holes[0].max(holes[1]) as f64 > pixels * f64::from(super::ALLOWED_SHARE)
        {
            differing.push(json!({ "camera": camera_options(&camera, level.space, 4), "correlation": likeness, "holes": holes }));
        }
        all_holes = [all_holes[0] + holes[0], all_holes[1] + holes[1]];
        all.push(likeness);
    }
    all.sort_by(f64::total_cmp);
    let fields = json!({
        "views": all.len(),
        "views_differing": differing.len(),
        "least_correlation": all[0],
        "median_correlation": all[all.len() / 2],
        "raster_hole_pixels": all_holes[0],
        "raycast_hole_pixels": all_holes[1],
        "differing": differing,
        "warnings": report.warnings,
    });
    output::print(&fields, args.json)?;
    ensure!(differing.is_empty(), "{} views differ or have holes", differing.len());
    Ok(())
}
