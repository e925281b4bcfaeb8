//! What only saves time or memory leaves the picture as it is.

use crate::{headless, shot_of};
use embrasure::glam::{Affine2, Vec2, Vec3};
use embrasure::screenshot::Difference;
use embrasure::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

fn floor_of(stages: Vec<Stage>, textures: Vec<Texture>) -> Scene {
    let faces = vec![shapes::rectangle(Vec3::X * 40.0, Vec3::NEG_Z * 40.0)];
    let materials = vec![Material::from_stages(stages)];
    let model = Model::new(ModelData { faces, materials, textures, ..Default::default() }).unwrap();
    Scene::new(
        Level::new(LevelData { color_space: ColorSpace::Gamma, ..LevelData::new(model) }).unwrap(),
    )
}

fn over_the_floor(scene: &Scene) -> image::RgbaImage {
    shot_of(scene, Camera::looking_at(Vec3::Y * 0.4, Vec3::new(0.3, 0.0, -0.6)), 128, |_| {})
}

fn noise() -> Vec<[u8; 4]> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..32 * 32).map(|_| random.u8(64..192)).map(|grey| [grey, grey, grey, 255]).collect()
}

#[test]
fn grey_detail_is_filtered_as_the_sampler_would() {
    let [paired, plain] = [255, 254].map(|alpha| {
        let mut pixels = noise();
        pixels[0][3] = alpha;
        let motions = vec![Motion::Transform(Affine2::from_scale(Vec2::splat(60.0)))];
        let detail = Stage { motions, ..Stage::new(Source::texture(0), Blend::MULTIPLY) };
        let scene = floor_of(
            vec![Stage::new(Source::White, Blend::REPLACE), detail],
            vec![Texture::new(32, 32, pixels).unwrap()],
        );
        assert_eq!(scene.level().unwrap().model.texture_groups()[0].is_grey_detail, alpha == 255);
        over_the_floor(&scene)
    });
    assert!(plain.pixels().any(|pixel| pixel[0] > 170), "the texture is magnified near the eye");
    // Drivers may estimate the level of detail as they like, within bounds.
    let differing = Difference::exact(&paired, &plain, 4).share;
    assert!(differing < 0.02, "{differing}");
}

#[test]
fn a_texture_that_was_uploaded_is_remade_when_it_is_asked_for_again() {
    let (remade, texture) =
        (Arc::new(AtomicU32::new(0)), || Texture::new(32, 32, noise()).unwrap());
    let counter = remade.clone();
    let lean = texture().remade_by(move || {
        counter.fetch_add(1, Relaxed);
        noise()
    });
    let draw = |texture| {
        over_the_floor(&floor_of(
            vec![Stage::new(Source::texture(0), Blend::REPLACE)],
            vec![texture],
        ))
    };
    assert!(draw(lean.clone()) == draw(texture()) && remade.load(Relaxed) == 0);
    assert!(lean == texture() && lean.frames().eq([&noise()[..]]) && remade.load(Relaxed) == 1);
}

fn picture_of(scene: &Scene, lists: &DrawLists) -> image::RgbaImage {
    let draw = |Canvas { renderer, encoder, target, .. }: &mut Canvas| {
        Ok::<_, GpuError>(renderer.render(encoder, scene, lists, target)?)
    };
    headless().capture(scene, lists.lens.size, draw).unwrap().0
}

#[test]
fn the_halves_of_a_glass_ball_blend_as_sorted_pixels_do() {
    let mut ball = shapes::sphere(1.0, 8);
    for vertex in &mut ball.vertices {
        vertex.color = (vertex.normal * 0.5 + 0.5).extend(0.6).into();
    }
    let [vertex_color, vertex_alpha] = [VertexTint::Multiply; 2];
    let stage = Stage { vertex_color, vertex_alpha, ..Stage::new(Source::White, Blend::ALPHA) };
    let glass = Material { double_sided: true, ..Material::from_stages([stage]) };
    let model = Model::single(ball, glass).unwrap();
    for (direction, flip) in sphere_directions(6).zip([1.0, -1.0].into_iter().cycle()) {
        let transform = glam::Affine3A::from_scale_rotation_translation(
            Vec3::new(flip, 1.5, 0.7),
            glam::Quat::from_rotation_y(2.0),
            Vec3::X * 9.0,
        );
        let mut scene = Scene::default();
        scene.add_object(Object { transform, ..Object::new(&model) });
        let camera = Camera::looking_at(Vec3::X * 9.0 + direction * 2.5, Vec3::X * 9.0);
        let mut lists = View::new(camera).cull(&scene, [64; 2]).clone();
        assert!(lists.tangles.is_empty() && lists.transparent.len() == 2);
        let halves = picture_of(&scene, &lists);
        lists.tangles.push(Rect::of_size([64; 2]));
        assert!(Difference::exact(&halves, &picture_of(&scene, &lists), 3).share < 0.002);
    }
}

#[test]
fn a_sky_keeps_its_mip_levels_until_it_is_magnified() {
    let checks = (0..64 * 64 * 6)
        .map(|n: u32| if (n + n / 64).is_multiple_of(2) { [0; 4] } else { [255; 4] });
    let mut scene = Scene::default();
    scene.environment.sky =
        Some(Sky::cube(Texture::new(64, 64, checks.collect()).unwrap()).unwrap());
    let contrast = |side| {
        let picture = shot_of(&scene, Camera::default(), side, |_| {});
        let reds = || picture.pixels().map(|pixel| pixel[0]);
        reds().max().unwrap() - reds().min().unwrap()
    };
    assert!(contrast(21) <= 2 && contrast(192) > 240, "{} {}", contrast(21), contrast(192));
}

#[test]
fn faces_are_spared_fog_only_where_none_is_in_the_way() {
    let map = embrasure_samples::map::room("", "");
    let level =
        load_from_memory("a.map", &[("a.map", map.as_bytes())], &Default::default()).unwrap().level;
    let (mut scene, mut random, mut spared) = (Scene::new(level), fastrand::Rng::with_seed(1), 0);
    let mut place = || Vec3::new(random.f32(), random.f32(), -random.f32()) * 8.0;
    for _ in 0..24 {
        let bounds = Aabb::around([place(), place()]);
        scene.environment.fog_volumes = vec![FogVolume { bounds, color: Vec3::X, depth: 2.0 }];
        let mut lists =
            View::new(Camera::looking_at(place(), place())).cull(&scene, [32; 2]).clone();
        spared += lists
            .solid
            .iter()
            .filter(|draw| draw.touches.misses_fog && !lists.fog_volumes.is_empty())
            .count();
        let [quick, thorough] = [(); 2].map(|()| {
            let picture = picture_of(&scene, &lists);
            lists.solid.iter_mut().for_each(|draw| draw.touches.misses_fog = false);
            picture
        });
        assert!(Difference::exact(&quick, &thorough, 1).pixels.is_empty());
    }
    assert!(spared > 0);
}

#[test]
fn each_of_many_fog_volumes_counts() {
    let mut scene = floor_of(vec![Stage::new(Source::White, Blend::REPLACE)], Vec::new());
    for count in 1..=FogVolume::QUICK + 2 {
        let top = count as f32;
        let bounds = Aabb { min: Vec3::new(-9.0, top - 1.0, -9.0), max: Vec3::new(9.0, top, 9.0) };
        // A metre of it hides a quarter.
        scene.environment.fog_volumes.push(FogVolume { bounds, color: Vec3::ZERO, depth: 16.0 });
        let picture = crate::shot(
            &scene,
            Camera::from_angles(Vec3::Y * 8.0, std::f32::consts::FRAC_PI_2, 0.0),
        );
        crate::assert_pixel(&picture, [32; 2], [255.0 * 0.75f32.powi(count as i32); 3]);
    }
}

#[test]
fn no_frame_builds_a_pipeline_once_the_scene_is_prepared() {
    let case = &embrasure_samples::Parser::Quake3Bsp.cases()[0];
    let mut scene = Scene::new(case.load(case.whole()).unwrap().level);
    let glass =
        Model::single(shapes::cuboid(Vec3::ONE), Material::phong(glam::Vec4::splat(0.5))).unwrap();
    [0.0, 0.3].into_iter().for_each(|shift| {
        _ = scene.add_object(Object::new(&glass).at(Vec3::splat(shift) + Vec3::Z * 3.0))
    });
    let mut shared = headless();
    // The shared renderer may have built them already.
    let gpu = shared.gpu.clone();
    let own = &mut Headless { renderer: Renderer::new(&gpu.device, &gpu.queue), gpu };
    own.renderer.set_quality(Quality::PLAIN).unwrap();
    own.renderer.prepare(&scene, ViewOptions::default(), wgpu::TextureFormat::Rgba8Unorm).unwrap();
    for direction in sphere_directions(24) {
        let view = &mut View::new(Camera::looking_at(direction * 6.0, Vec3::Z));
        let (picture, stats) = own.shot_with_stats(&scene, view, [32; 2]).unwrap();
        assert!(
            stats.pipelines_built == 0 && picture == shared.shot(&scene, view, [32; 2]).unwrap()
        );
    }
}

#[test]
fn overdraw_counts_solid_layers_that_are_drawn_from_the_back() {
    let sheet = |z: f32| {
        let mut face = shapes::rectangle(Vec3::X * 9.0, Vec3::Y * 9.0);
        face.vertices.iter_mut().for_each(|vertex| vertex.position.z = z);
        face
    };
    for (order, expected) in [([-1.0, -2.0], 1.0), ([-2.0, -1.0], 2.0)] {
        let materials = vec![Material::phong(glam::Vec4::ONE)];
        let model = Model::new(ModelData {
            faces: order.map(sheet).into(),
            materials,
            ..Default::default()
        })
        .unwrap();
        let mut scene = Scene::default();
        scene.add_object(Object::new(&model));
        assert_eq!(
            headless().solid_overdraw(&scene, &View::new(Camera::default()), [16; 2]).unwrap(),
            expected
        );
    }
}
