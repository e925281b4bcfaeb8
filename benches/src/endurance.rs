//! A long run of small frames, with things coming and going, in which memory must stay flat.

use crate::timing::{Bench, point, report, resident_megabytes};
use anyhow::{Result, ensure};
use embrasure::glam::{Vec3, Vec4};
use embrasure::*;
use embrasure_samples::Parser;
use std::collections::VecDeque;

const FRAMES: usize = 100_000;
const FRAMES_A_LEVEL: usize = 200;
const READINGS: usize = 10;
/// Megabytes by which the later readings may pass the earlier ones.
const SLACK: f64 = 2.0;

/// A model that no earlier frame has drawn, with a texture of its own.
fn new_model(random: &mut fastrand::Rng) -> Result<Model> {
    let side = 1 << random.u32(1..6);
    let texture = Texture::new(side, side, vec![[random.u8(..); 4]; (side * side) as usize])?;
    let mut material = Material::phong(Vec4::ONE.with_w(if random.bool() { 1.0 } else { 0.5 }));
    material.stages[0].source = Source::texture(0);
    let faces = vec![shapes::cuboid(Vec3::splat(0.1))];
    Ok(Model::new(ModelData {
        faces,
        materials: vec![material],
        textures: vec![texture],
        ..Default::default()
    })?)
}

pub fn run(bench: &mut Bench) -> Result<()> {
    let cases = [Parser::Map, Parser::QuakeBsp, Parser::Quake3Bsp, Parser::Doom, Parser::Gltf]
        .map(|parser| parser.cases().remove(0));
    let (mut random, mut readings) = (fastrand::Rng::with_seed(1), Vec::new());
    let (headless, mut view) = (&mut bench.headless, View::new(Camera::default()));
    for (number, case) in (1..=FRAMES / FRAMES_A_LEVEL).zip(cases.iter().cycle()) {
        let level = case.load(case.whole())?.level;
        view.camera = level.default_camera();
        let (mut scene, mut present) = (Scene::new(level), VecDeque::new());
        let target = headless.target(&scene, [random.u32(16..48), 16])?;
        for _ in 0..FRAMES_A_LEVEL {
            let place = view.camera.eye + view.camera.forward() + point(&mut random, 0.5);
            let lamp = Light { shadows: Shadows::Off, ..Light::point(place, Vec3::ONE, 0.5) };
            present.push_back((
                scene.add_object(Object::new(&new_model(&mut random)?).at(place)),
                scene.add_light(lamp),
            ));
            if present.len() > 4
                && let Some((object, light)) = present.pop_front()
            {
                scene.remove_object(object)?;
                scene.remove_light(light)?;
            }
            scene.advance(0.01);
            Canvas::record(&headless.gpu, &mut headless.renderer, target.clone(), |canvas| {
                canvas.draw(&scene, &mut view)
            })?;
            headless.gpu.wait()?;
        }
        if (number * FRAMES_A_LEVEL).is_multiple_of(FRAMES / READINGS) {
            let on_device = headless
                .gpu
                .device
                .generate_allocator_report()
                .map(|all| all.total_allocated_bytes as f64 / 1e6);
            readings.push([resident_megabytes(), on_device]);
            eprintln!(
                "After {} frames: {:.1?} MB in the process and on the device",
                number * FRAMES_A_LEVEL,
                readings[readings.len() - 1]
            );
        }
    }
    for (place, name) in ["the process", "the device"].into_iter().enumerate() {
        let greatest =
            |half: &[[Option<f64>; 2]]| half.iter().filter_map(|both| both[place]).reduce(f64::max);
        let (earlier, later) = readings.split_at(READINGS / 2);
        let Some((earlier, later)) = greatest(earlier).zip(greatest(later)) else { continue };
        report(
            &format!("Growth of {name} in the second half of {FRAMES} frames"),
            "MB",
            later - earlier,
            None,
        );
        ensure!(later < earlier + SLACK, "the memory of {name} grows");
    }
    Ok(())
}
