//! `embrasure verify`.

use crate::cli::{VerifyArgs, camera_options};
use crate::{output, source};
use anyhow::{Context, Result, ensure};
use embrasure::glam::Vec3;
use embrasure::screenshot::{self, Difference};
use embrasure::{Aabb, Camera, Contents, Culling, Headless, Level, Loaded, Scene, Shape, View};
use fastrand::Rng;
use serde_json::json;
use std::f32::consts::TAU;

/// The part of a view's pixels that may differ. Rounding opens a few cracks between triangles, and
/// only the unculled frame has anything behind them.
const ALLOWED_SHARE: f32 = 0.0002;
/// Of 255.
const ALLOWED_ERROR: u8 = 2;

/// Picks cameras: half anywhere in open space, and half in the places where culling goes wrong.
struct Picker<'a> {
    level: &'a Level,
    random: Rng,
}

impl Picker<'_> {
    fn point_in(&mut self, bounds: Aabb) -> Vec3 {
        let shares = Vec3::new(self.random.f32(), self.random.f32(), self.random.f32());
        if bounds.is_valid() { bounds.min + (bounds.max - bounds.min) * shares } else { shares }
    }

    fn is_open(&self, point: Vec3) -> bool {
        self.level.contents(point) < Contents::Sky
    }

    fn open_point(&mut self) -> Vec3 {
        let world = self.level.model.bounds(0);
        let mut point = self.point_in(world);
        for _ in 0..100_000 {
            if self.is_open(point) {
                break;
            }
            point = self.point_in(world);
        }
        point
    }

    /// On a portal: near its middle, or close to a corner, which makes slits of what is behind.
    fn on_portal(&mut self, towards_corner: f32) -> Option<Vec3> {
        let portal = self.random.choice(&self.level.portals)?;
        let middle = portal.corners.iter().sum::<Vec3>() / portal.corners.len() as f32;
        Some(middle.lerp(*self.random.choice(&portal.corners)?, towards_corner))
            .filter(|&point| self.is_open(point))
    }

    /// This many metres short of a wall; inside it if negative.
    fn at_wall(&mut self, gap: f32) -> Option<Vec3> {
        let (from, direction) = (
            self.open_point(),
            self.point_in(Aabb::around([Vec3::ZERO]).grown(1.0)).normalize_or(Vec3::X),
        );
        self.level
            .trace(Shape::Point, from, from + direction * 200.0)
            .map(|hit| hit.position + hit.normal * gap)
    }

    fn camera(&mut self, number: u32, fov: f32) -> Camera {
        let world = self.level.model.bounds(0);
        let eye = match number % 16 {
            1 | 9 => self.on_portal(0.0),
            3 | 11 => self.on_portal(0.98),
            5 => self.at_wall(0.03),
            13 if number % 32 == 13 => self.at_wall(-0.05),
            13 => Some(self.point_in(world.grown(world.half_size().length()))),
            _ => None,
        };
        let eye = eye.unwrap_or_else(|| self.open_point());
        let (pitch, yaw) = ((self.random.f32() - 0.5) * 1.6, self.random.f32() * TAU);
        Camera {
            fov: if number % 8 == 7 { 165_f32.to_radians() } else { fov },
            ..Camera::from_angles(eye, pitch, yaw)
        }
    }
}

pub fn run(args: &VerifyArgs) -> Result<()> {
    let Loaded { level, report, .. } = source::load(&args.source)?;
    let mut scene = Scene::new(level);
    scene.time = args.picture.time;
    let (level, mut culled) =
        (scene.level().context("there is no level")?, args.picture.view(&scene));
    let (fov, mut picker) =
        (culled.camera.fov, Picker { level, random: Rng::with_seed(args.seed) });
    let cameras: Vec<Camera> = match () {
        _ if args.picture.has_camera() || (args.starts && level.starts.is_empty()) => {
            vec![culled.camera]
        }
        _ if args.starts => {
            level.starts.iter().map(|start| Camera { fov, ..start.camera() }).collect()
        }
        _ => (0..args.views).map(|number| picker.camera(number, fov)).collect(),
    };

    let (mut headless, mut unculled) = (Headless::new()?, View::new(culled.camera));
    unculled.culling = Culling::None;
    let (mut differing, mut worst_share, mut worst) = (Vec::new(), 0.0, None);
    for &camera in &cameras {
        (culled.camera, unculled.camera) = (camera, camera);
        let pair = [
            headless.shot(&scene, &mut culled, args.picture.size)?,
            headless.shot(&scene, &mut unculled, args.picture.size)?,
        ];
        let Difference { share, image } = Difference::exact(&pair[0], &pair[1], ALLOWED_ERROR);
        if share > ALLOWED_SHARE {
            differing.push(json!({ "camera": camera_options(&camera, 4), "pixel_share": share }));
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
        "warnings": report.warnings,
    });
    output::print(&fields, args.json)?;

    if let Some((camera, [culled, unculled], difference)) = worst.filter(|_| !differing.is_empty())
    {
        std::fs::create_dir_all(&args.output)
            .with_context(|| format!("cannot make {:?}", args.output))?;
        for (name, picture) in
            [("culled", culled), ("unculled", unculled), ("difference", difference)]
        {
            screenshot::save(&picture, &args.output.join(format!("verify-{name}.png")))?;
        }
        std::fs::write(args.output.join("verify-camera.txt"), camera_options(&camera, 4) + "\n")?;
    }
    ensure!(
        differing.is_empty(),
        "{} views differ; the worst is in {:?}",
        differing.len(),
        args.output.join("verify-*")
    );
    Ok(())
}
