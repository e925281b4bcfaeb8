//! Many objects: culling, memory, frames and level of detail.

use crate::stage::{Cube, Stage};
use crate::timing::{Bench, SIZE, medians, point, report, resident_megabytes};
use anyhow::{Result, ensure};
use embrasure::glam::{Affine3A, Quat, Vec3, Vec4};
use embrasure::screenshot::Difference;
use embrasure::*;
use fastrand::Rng;
use std::path::Path;

/// One cube in each 100 cubic metres, round the camera. Every tenth may move at up to 10 m/s.
fn cubes(count: usize, moving: bool) -> Stage {
    let (mut random, reach) = (Rng::with_seed(1), (count as f32 * 100.0).cbrt() / 2.0);
    let cube = |number| Cube {
        position: point(&mut random, reach),
        size: Vec3::ONE,
        step: point(&mut random, 0.1) * f32::from(moving && number % 10 == 0),
    };
    let sun = Light {
        shadows: Shadows::Off,
        ..Light::sun(Vec3::new(-0.3, -0.6, -0.7), Vec3::splat(0.9))
    };
    Stage {
        eye: Vec3::ZERO,
        target: Vec3::NEG_Z,
        cubes: (0..count).map(cube).collect(),
        lights: vec![sun],
    }
}

pub fn culling(bevy: Option<&Path>) -> Result<()> {
    eprintln!(
        "| Cubes | Moving | Threads | Flat, ms | Octree, ms | Adaptive tree, ms |\n|--:|---|--:|--:|--:|--:|"
    );
    for (count, moving) in
        [(100_000, false), (100_000, true), (1_000_000, false), (1_000_000, true)]
    {
        let stage = cubes(count, moving);
        let mut all = [Index::Flat, Index::Octree, Index::Abt]
            .map(|index| stage.build(index))
            .into_iter()
            .collect::<Result<Vec<_>>>()?;
        for threads in std::collections::BTreeSet::from([1, rayon::current_num_threads()]) {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
            // One after the other, like Bevy, so that each has the caches to itself.
            let time = |built: &mut crate::stage::Built| {
                pool.install(|| {
                    medians::<1>(41, |_| {
                        built.advance().map(|()| _ = built.view.cull(&built.scene, SIZE))
                    })
                })
            };
            let times = all.iter_mut().map(time).collect::<Result<Vec<_>>>()?.concat();
            let theirs = bevy
                .map(|program| stage.bevy(program, &["visibility", &threads.to_string(), "21"]))
                .transpose()?;
            let kept = all[2].view.lists().stats.objects_drawn;
            ensure!(
                theirs.is_none_or(|(_, in_view)| in_view.abs_diff(kept) < kept / 50),
                "Bevy kept {theirs:?} where we kept {kept}"
            );
            let motion = if moving { "a tenth moving" } else { "still" };
            eprintln!(
                "| {count} | {motion} | {threads} | {:.3} | {:.3} | {:.3} |",
                times[0], times[1], times[2]
            );
            let work = format!("Culling {count} cubes, {motion}, threads: {threads}");
            report(
                &work,
                "ms",
                times[2],
                Some(("Bevy", theirs.map(|(milliseconds, _)| milliseconds))),
            );
        }
    }
    Ok(())
}

/// The growth of the process.
pub fn memory(bench: &mut Bench) -> Result<()> {
    for count in [100_000, 1_000_000] {
        let (stage, mut warm) =
            (cubes(count, false), cubes(10_000, false).build(Index::default())?);
        bench.frame(&warm.scene, &mut warm.view)?;
        let (before, mut built) = (resident_megabytes(), stage.build(Index::default())?);
        built.view.cull(&built.scene, SIZE);
        let (culled, stats) = (resident_megabytes(), bench.frame(&built.scene, &mut built.view)?);
        let bytes = before.zip(culled).map_or("unknown".into(), |(before, culled)| {
            format!("{:.0}", (culled - before) * 1e6 / count as f64)
        });
        eprintln!(
            "{count} cubes: {bytes} bytes each in the scene and view, 68 in the renderer; {} draw calls",
            stats.draw_calls
        );
    }
    Ok(())
}

pub fn frames(bench: &mut Bench, bevy: Option<&Path>) -> Result<()> {
    cubes(10_000, false).frame_row("10,000 cubes and a sun", bench, bevy)
}

/// A field of boulders of 9,216 triangles each.
pub fn level_of_detail(bench: &mut Bench) -> Result<()> {
    let (mut scene, mut random) = (Scene::default(), Rng::with_seed(1));
    let mut boulder = shapes::sphere(1.0, 48);
    for vertex in &mut boulder.vertices {
        let waves = vertex.normal * Vec3::new(5.0, 7.0, 6.0) + 1.0;
        let slope = waves.map(f32::cos) * Vec3::new(5.0, 7.0, 6.0) * 0.06;
        vertex.position *= 1.0 + waves.map(f32::sin).element_sum() * 0.06;
        vertex.normal = (vertex.normal - slope.reject_from(vertex.normal)).normalize();
    }
    let boulder = with_generated_lods(&Model::single(
        boulder,
        Material::phong(Vec4::new(0.5, 0.42, 0.35, 1.0)),
    )?)?;
    for _ in 0..10_000 {
        let (size, position) = (0.5 + random.f32(), point(&mut random, 300.0).with_y(0.3));
        let transform = Affine3A::from_scale_rotation_translation(
            Vec3::splat(size),
            Quat::from_scaled_axis(point(&mut random, 3.0)),
            position,
        );
        scene.add_object(Object { transform, ..Object::new(&boulder) });
    }
    let ground = shapes::rectangle(Vec3::X * 900.0, Vec3::NEG_Z * 900.0);
    scene.add_object(Object::new(&Model::single(
        ground,
        Material::phong(Vec4::new(0.2, 0.3, 0.1, 1.0)),
    )?));
    scene.add_light(Light {
        shadows: Shadows::Off,
        ..Light::sun(Vec3::new(0.5, -0.7, -0.4), Vec3::ONE)
    });
    scene.environment.sky = Some(Sky::gradient([70, 120, 200], [190, 210, 230], [60, 60, 60])?);

    let mut results = Vec::new();
    for lod_pixels in [0.0, ViewOptions::default().lod_pixels] {
        let mut view = View::new(Camera::looking_at(Vec3::Y * 6.0, Vec3::new(10.0, 2.0, -30.0)));
        view.options.lod_pixels = lod_pixels;
        results.push((
            bench.headless.shot(&scene, &mut view, SIZE)?,
            view.lists().stats.triangles_drawn,
        ));
        bench.keep_picture(&format!("lod-{lod_pixels}"), &scene, &mut view)?;
    }
    let (all, fewer) = (results[0].1, results[1].1);
    let share = Difference::perceptual(&results[0].0, &results[1].0).share * 100.0;
    eprintln!(
        "10,000 boulders: {all} triangles, or {fewer} with levels of detail: {:.1} times fewer. {share:.3}% of pixels differ visibly.",
        all as f64 / fewer as f64
    );
    Ok(())
}
