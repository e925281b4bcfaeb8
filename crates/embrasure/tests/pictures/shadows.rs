use crate::reference::*;
use crate::{assert_pixel, headless, least_device, shot, shot_of};
use embrasure::glam::{Affine3A, UVec3, Vec2, Vec3, Vec4};
use embrasure::image::RgbaImage;
use embrasure::*;
use fastrand::Rng;

const SIDE: u32 = 128;

/// A red point light, a green spot and a blue sun, over casters of every awkward kind.
fn hard_cases(random: &mut Rng) -> (Scene, Camera) {
    let mut scene = gamma_scene();
    add(&mut scene, floor(24.0), matte(), Affine3A::IDENTITY);
    let lamp = point(random, 2.0) + Vec3::Y * 6.0;
    scene.add_light(Light::point(lamp, Vec3::X * 0.8, 30.0));
    let spot = point(random, 3.0).with_y(7.0);
    scene.add_light(Light::point(spot, Vec3::Y * 0.8, 30.0).aimed(-spot, 0.9));
    scene.add_light(Light::sun(point(random, 0.7).with_y(-1.0), Vec3::Z * 0.8));
    let camera = Camera::looking_at(
        point(random, 1.0).with_y(0.0).normalize() * 6.0 + Vec3::Y * 3.5,
        point(random, 1.0),
    );

    let mut bowl = shapes::sphere(1.0, 6);
    bowl.indices.truncate(bowl.indices.len() / 2);
    let fins =
        [Vec3::ZERO, Vec3::Y * 1.5, Vec3::X, Vec3::new(-0.5, 0.0, 0.9), Vec3::new(-0.5, 0.0, -0.9)];
    let vertices = fins.map(|position| Vertex::new(position, Vec3::Y, Vec2::ZERO)).into();
    let fins = Face { vertices, indices: vec![0, 1, 2, 0, 1, 3, 1, 0, 4], ..Face::default() };
    let closed = [shapes::cuboid(Vec3::new(1.5, 0.6, 1.0)), shapes::sphere(0.8, 5), knot(1.2)]
        .map(|face| (face, matte()));
    let open = [bowl, fins, shapes::rectangle(Vec3::X * 1.5, Vec3::Y)]
        .map(|face| (face, both_sides(matte())));
    for (face, material) in closed.into_iter().chain(open) {
        let model = Model::single(face.flat_shaded(), material).unwrap();
        for mirror in [1.0, -1.0] {
            let position = point(random, 5.0).with_y(0.5 + random.f32() * 3.0);
            let transform =
                tumbled(random, position) * Affine3A::from_scale(Vec3::new(mirror, 1.2, 0.8));
            scene.add_object(Object { transform, ..Object::new(&model) });
        }
    }
    // Off the screen, with the camera in its shadow, which so crosses the near plane.
    add(
        &mut scene,
        shapes::cuboid(Vec3::splat(0.5)),
        matte(),
        tumbled(random, camera.eye.lerp(lamp, 0.3)),
    );
    let mut limb = shapes::cuboid(Vec3::new(0.4, 1.5, 0.4));
    limb.influences = vec![
        Influence { joints: [1, 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] };
        limb.vertices.len()
    ];
    let limb = add(&mut scene, limb, matte(), Affine3A::IDENTITY);
    let pose =
        [Affine3A::IDENTITY, tumbled(random, Vec3::new(1.0, 2.0, 0.0))].into_iter().collect();
    scene.edit_object(limb, |object| object.pose = Some(pose)).unwrap();
    (scene, camera)
}

/// `turned_away` stands for the light on a face that shows it its back.
fn ray_traced(
    scene: &Scene,
    reference: &Reference,
    [eye, ray]: [Vec3; 2],
    turned_away: f32,
) -> Vec3 {
    let Some(hit) = reference.seen(eye, ray).next() else { return Vec3::ZERO };
    let point = eye + ray * hit.distance;
    let shine = |(_, light): (LightId, &Light)| {
        let (toward, color) = light.at(point);
        let distance = if light.kind == LightKind::Sun {
            f32::INFINITY
        } else {
            light.position.distance(point)
        };
        let is_hidden = reference
            .all(point + hit.normal * 1e-4, toward)
            .first()
            .is_some_and(|caster| caster.distance < distance);
        color
            * Some(toward.dot(hit.normal))
                .filter(|facing| *facing > 0.0)
                .map_or(turned_away, |facing| facing * f32::from(!is_hidden))
    };
    scene.environment.ambient + scene.lights().map(shine).sum::<Vec3>()
}

/// Checks the share of right pixels, and that near each wrong one the right colour changes sharply.
fn check(
    seed: u64,
    (least, pixels_from_edge): (f32, f32),
    name: &str,
    draw: impl Fn(&Scene, Camera) -> RgbaImage,
) {
    let (scene, camera) = hard_cases(&mut Rng::with_seed(seed));
    let (reference, lens, name) =
        (Reference::new(&scene), Lens::new(&camera, [SIDE; 2]), format!("{name}-{seed}"));
    let color = |ray| ray_traced(&scene, &reference, [camera.eye, ray], 0.0);
    let (expected, picture) = (Expected::new(&camera, SIDE, color), draw(&scene, camera));
    expected.assert_share(&picture, (12.0, least), &name);
    // A shadow also ends where it meets the back of its caster.
    let color = |ray| ray_traced(&scene, &reference, [camera.eye, ray], -1.0);
    for [x, y] in expected.misses(&picture, 12.0) {
        let middle = Vec2::new(x as f32, y as f32) + 0.5;
        let own = color(lens.ray(middle));
        let mut around = (0..200).map(|step| {
            middle + Vec2::from_angle(step as f32 * 2.4) * pixels_from_edge * step as f32 / 200.0
        });
        if around.all(|pixel| (color(lens.ray(pixel)) - own).abs().max_element() < 12.0 / 255.0) {
            expected.leave(&picture, &name);
            panic!("{name}: the pixel at {x},{y} is wrong, and on no edge");
        }
    }
}

#[test]
fn stencil_shadows_match_shadow_rays() {
    for seed in 0..8 {
        check(seed, (0.995, 1.0), "stencil", |scene, camera| {
            shot_of(scene, camera, SIDE, |view| view.options.shadows = Shadows::Stencil)
        });
    }
}

#[test]
fn stencil_shadows_need_no_optional_feature() {
    let plain = std::cell::RefCell::new(least_device());
    for seed in 8..11 {
        check(seed, (0.995, 1.0), "stencil-24", |scene, camera| {
            let mut view = View::new(camera);
            view.options.shadows = Shadows::Stencil;
            plain.borrow_mut().shot(scene, &mut view, [SIDE; 2]).unwrap()
        });
    }
}

#[test]
fn shadow_maps_match_shadow_rays() {
    for seed in 0..8 {
        check(seed, (0.98, 2.0), "maps", |scene, camera| {
            shot_of(scene, camera, SIDE, |view| view.options.shadows = Shadows::Maps)
        });
    }
}

fn from_above(height: f32) -> Camera {
    Camera::from_angles(Vec3::Y * height, std::f32::consts::FRAC_PI_2, std::f32::consts::FRAC_PI_2)
}

#[test]
fn by_default_light_passes_through_holes_and_shadows_fall_on_glass() {
    for receiver in [matte(), Material { opacity: 0.5, ..matte() }] {
        let (mut scene, shown) = (gamma_scene(), receiver.opacity * 255.0);
        scene.environment.ambient = Vec3::ZERO;
        add(&mut scene, floor(9.0), receiver, Affine3A::IDENTITY);
        let fence = Stage {
            alpha_test: Some(AlphaTest::AtLeast(0.5)),
            ..Stage::new(Source::texture(0), Blend::REPLACE)
        };
        let textures = vec![Texture::new(2, 1, vec![[255; 4], [0; 4]]).unwrap()];
        let model = Model::new(ModelData {
            faces: vec![floor(1.0)],
            materials: vec![Material::from_stages([fence])],
            textures,
            ..Default::default()
        });
        scene.add_object(Object::new(&model.unwrap()).at(Vec3::Y * 10.0));
        scene.add_light(Light::point(Vec3::Y * 20.0, Vec3::ONE, 1e4));
        let picture = shot(&scene, from_above(1.0));
        assert_pixel(&picture, [16, 32], [0.0; 3]);
        assert_pixel(&picture, [48, 32], [shown; 3]);
    }
}

#[test]
fn an_object_in_baked_light_darkens_only_the_floor_that_it_stands_over() {
    let mut material = flat(Vec4::ONE);
    material.stages.push(Stage {
        takes_light: true,
        ..Stage::new(Source::Lightmap { styles: 0 }, Blend::MULTIPLY)
    });
    let storey = |height: f32| {
        let mut face = floor(9.0);
        face.vertices.iter_mut().for_each(|vertex| vertex.position.y = height);
        face
    };
    let lightmap = Texture::new(1, 1, vec![[96; 4]]).ok();
    let model = Model::new(ModelData {
        faces: vec![storey(0.0), storey(-1.0)],
        materials: vec![material],
        lightmap,
        ..Default::default()
    });
    let light =
        BakedLight { ambient: Vec3::splat(0.25), directed: Vec3::splat(0.7), direction: Vec3::Y };
    let light_grid = LightGrid::new((Vec3::ZERO, Vec3::ONE, UVec3::ONE), [light.to_bytes()]).ok();
    let mut scene = Scene::new(
        Level::new(LevelData {
            light_grid,
            color_space: ColorSpace::Gamma,
            ..LevelData::new(model.unwrap())
        })
        .unwrap(),
    );
    add(&mut scene, shapes::cuboid(Vec3::splat(0.5)), matte(), at([0.0, 1.0, 0.0]));
    let [over, under, below] = [3.0, 0.5, -0.5].map(|height| shot(&scene, from_above(height)));
    assert_pixel(&over, [32, 32], [0.95 * 255.0; 3]);
    assert_pixel(&under, [32, 32], [0.25 * 255.0; 3]);
    assert_pixel(&under, [2, 2], [0.75 * 255.0; 3]);
    assert_pixel(&below, [32, 32], [0.75 * 255.0; 3]);
}

#[test]
fn multisampling_smooths_edges_and_changes_nothing_else() {
    let (mut scene, camera) = hard_cases(&mut Rng::with_seed(1));
    add(&mut scene, knot(1.5), both_sides(flat([1.0, 0.5, 0.0, 0.5])), at([0.0, 2.0, 0.0]));
    let mut headless = headless();
    let [smooth, plain] = [(4, SIDE), (1, SIDE * 4)].map(|(samples, side)| {
        let mut view = View::new(camera);
        view.options.shadows = Shadows::Stencil;
        headless.renderer.set_quality(Quality { samples, ..Quality::PLAIN }).unwrap();
        headless.shot(&scene, &mut view, [side; 2]).unwrap()
    });
    // Each pixel must lie between the least and the greatest of the finer pixels around it.
    let is_between = |(x, y, pixel): &(u32, u32, &image::Rgba<u8>)| {
        let finer = (0..64).filter_map(|n| {
            plain
                .get_pixel_checked((x * 4 + n % 8).wrapping_sub(2), (y * 4 + n / 8).wrapping_sub(2))
        });
        (0..3).all(|c| {
            finer.clone().any(|fine| fine[c] <= pixel[c].saturating_add(3))
                && finer.clone().any(|fine| fine[c] >= pixel[c].saturating_sub(3))
        })
    };
    let wrong: Vec<_> = smooth.enumerate_pixels().filter(|pixel| !is_between(pixel)).collect();
    assert!(wrong.len() <= 8, "{} pixels, such as {:?}", wrong.len(), wrong[0]);
    let is_blend = |(x, y, pixel): &(u32, u32, &image::Rgba<u8>)| {
        (0..16).all(|n| plain.get_pixel(x * 4 + n % 4, y * 4 + n / 4)[2].abs_diff(pixel[2]) > 16)
    };
    assert!(smooth.enumerate_pixels().filter(is_blend).count() > 50);
}
