//! Scenes of cubes and lights, which both Embrasure and Bevy can be given.

use crate::timing::{Bench, medians, report};
use anyhow::{Context, Result, ensure};
use embrasure::glam::{Affine3A, Vec3, Vec4};
use embrasure::*;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

const VERTICAL_FOV: f32 = 58_f32.to_radians();

#[derive(Clone, Copy)]
pub struct Cube {
    pub position: Vec3,
    pub size: Vec3,
    /// Metres that it moves in each frame.
    pub step: Vec3,
}

pub struct Stage {
    pub eye: Vec3,
    pub target: Vec3,
    pub cubes: Vec<Cube>,
    pub lights: Vec<Light>,
}

pub struct Built {
    pub scene: Scene,
    pub view: View,
    moving: Vec<(ObjectId, Vec3)>,
}

impl Built {
    pub fn advance(&mut self) -> Result<()> {
        Ok(self.moving.iter().try_for_each(|&(id, step)| {
            self.scene
                .edit_object(id, |object| object.transform.translation += glam::Vec3A::from(step))
        })?)
    }
}

impl Stage {
    pub fn build(&self, index: Index) -> Result<Built> {
        let (mut scene, model) = (
            Scene::default(),
            Model::single(shapes::cuboid(Vec3::ONE), Material::phong(Vec4::ONE))?,
        );
        scene.set_index(index);
        scene.environment.ambient = Vec3::splat(0.1);
        let add = |cube: &Cube| {
            let transform =
                Affine3A::from_translation(cube.position) * Affine3A::from_scale(cube.size);
            (scene.add_object(Object { transform, ..Object::new(&model) }), cube.step)
        };
        let moving = self.cubes.iter().map(add).filter(|(_, step)| *step != Vec3::ZERO).collect();
        self.lights.iter().for_each(|light| _ = scene.add_light(*light));
        let fov = ((VERTICAL_FOV / 2.0).tan() * 16.0 / 9.0).atan() * 2.0;
        Ok(Built {
            scene,
            view: View::new(Camera { fov, near: 0.1, ..Camera::looking_at(self.eye, self.target) }),
            moving,
        })
    }

    /// The median milliseconds of the program in `peers/bevy`, and how many cubes it has in view.
    pub fn bevy(&self, program: &Path, arguments: &[&str]) -> Result<(f64, u32)> {
        let mut child = Command::new(program)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot run {program:?}"))?;
        let mut input = std::io::BufWriter::new(child.stdin.take().context("no input")?);
        let words = |Vec3 { x, y, z }| format!("{x} {y} {z}");
        writeln!(input, "camera {} {} {VERTICAL_FOV}", words(self.eye), words(self.target))?;
        for cube in &self.cubes {
            writeln!(
                input,
                "cube {} {} {}",
                words(cube.position),
                words(cube.size),
                words(cube.step)
            )?;
        }
        for light in &self.lights {
            let shadows = u8::from(light.shadows != Shadows::Off);
            match light.kind {
                LightKind::Sun => writeln!(input, "sun {} {shadows}", words(light.direction))?,
                _ => writeln!(input, "point {} {} {shadows}", words(light.position), light.range)?,
            }
        }
        drop(input);
        let output = child.wait_with_output()?;
        ensure!(output.status.success(), "{program:?} failed");
        let text = String::from_utf8(output.stdout)?;
        let (milliseconds, in_view) = text.trim().split_once(' ').context("no figures")?;
        Ok((milliseconds.parse()?, in_view.parse()?))
    }

    /// Prints a row of whole frames.
    pub fn frame_row(&self, name: &str, bench: &mut Bench, bevy: Option<&Path>) -> Result<()> {
        let mut built = self.build(Index::default())?;
        let file = name.replace(|letter: char| !letter.is_alphanumeric(), "");
        let picture = bench
            .pictures
            .as_ref()
            .map(|folder| folder.join(format!("{file}-bevy.png")).display().to_string());
        let threads = rayon::current_num_threads().to_string();
        let arguments: Vec<&str> =
            ["frame", &threads, "11"].into_iter().chain(picture.as_deref()).collect();
        let theirs = bevy.map(|program| self.bevy(program, &arguments)).transpose()?;
        let [ours] = medians(15, |_| {
            built.advance().and_then(|()| bench.frame(&built.scene, &mut built.view)).map(drop)
        })?;
        report(
            &format!("Frame, API: {name}"),
            "ms",
            ours,
            Some(("Bevy", theirs.map(|(milliseconds, _)| milliseconds))),
        );
        bench.keep_picture(&file, &built.scene, &mut built.view)
    }
}
