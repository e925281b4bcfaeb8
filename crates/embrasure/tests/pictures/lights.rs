use crate::reference::*;
use crate::{SIDE, assert_pixel, headless, shot, shot_of};
use embrasure::glam::{Vec2, Vec3, Vec4};
use embrasure::*;
use fastrand::Rng;

const ALBEDO: Vec3 = Vec3::new(0.8, 0.5, 0.3);
const WALL: f32 = 4.0;

fn wall() -> Face {
    shapes::rectangle(Vec3::X * WALL * 2.0, Vec3::Y * WALL * 2.0)
}

/// Phong's formula for [`Material::phong`], seen from the origin, with the fall-off that the manual gives.
fn phong(scene: &Scene, point: Vec3, normal: Vec3) -> Vec3 {
    let shine = |(_, light): (LightId, &Light)| {
        let (mut toward, distance) = (light.position - point).normalize_and_length();
        let mut strength = (1.0 - (distance / light.range).powi(2)).max(0.0).powi(2)
            / (1.0 + light.decay * distance * distance);
        match light.kind {
            LightKind::Sun => (toward, strength) = (-light.direction.normalize(), 1.0),
            LightKind::Spot { inner, outer } => {
                let cosine = -toward.dot(light.direction.normalize());
                strength *=
                    ((cosine - outer.cos()) / (inner.cos() - outer.cos())).clamp(0.0, 1.0).powi(2);
            }
            LightKind::Point => {}
        }
        let (facing, highlight) = (
            toward.dot(normal),
            (-toward).reflect(normal).dot(-point.normalize()).max(0.0).powi(32),
        );
        light.color
            * light.brightness
            * strength
            * (ALBEDO * facing + highlight * 0.5)
            * f32::from(facing > 0.0)
    };
    ALBEDO * scene.environment.ambient + scene.lights().map(shine).sum::<Vec3>()
}

fn lit_wall(model: &Model, lights: impl IntoIterator<Item = Light>) -> Scene {
    let mut scene = gamma_scene();
    scene.add_object(Object::new(model).at(Vec3::NEG_Z * WALL));
    lights.into_iter().for_each(|light| _ = scene.add_light(light));
    scene
}

fn every_kind() -> [Light; 6] {
    [
        Light::point(Vec3::new(1.0, 1.0, -2.0), Vec3::new(0.7, 0.6, 0.2), 6.0),
        Light {
            decay: 0.5,
            brightness: 2.0,
            ..Light::point(Vec3::new(-2.0, -1.0, -3.0), Vec3::new(0.1, 0.3, 0.9), 9.0)
        },
        Light::point(Vec3::new(2.0, -2.0, -1.0), Vec3::Y * 0.6, 12.0)
            .aimed(Vec3::new(-0.3, 0.1, -1.0), 0.6),
        Light::point(Vec3::NEG_Z * 5.0, Vec3::ONE, 6.0),
        Light::sun(Vec3::new(1.0, -1.0, -1.0), Vec3::splat(0.2)),
        Light::sun(Vec3::new(-0.2, 0.3, -1.0), Vec3::X * 0.1),
    ]
}

fn on_wall(ray: Vec3) -> Vec3 {
    ray * (WALL / -ray.z)
}

#[test]
fn every_kind_of_light_follows_the_phong_formula_whatever_makes_its_shadows() {
    let scene = lit_wall(
        &Model::single(wall(), Material::phong(ALBEDO.extend(1.0))).unwrap(),
        every_kind(),
    );
    let expected =
        Expected::new(&Camera::default(), SIDE, |ray| phong(&scene, on_wall(ray), Vec3::Z));
    for shadows in [Shadows::Off, Shadows::Stencil, Shadows::Maps] {
        let picture =
            shot_of(&scene, Camera::default(), SIDE, |view| view.options.shadows = shadows);
        expected.assert_share(&picture, (2.0, 1.0), &format!("phong-{shadows:?}"));
    }
}

#[test]
fn no_light_of_thousands_is_dropped() {
    let mut random = Rng::with_seed(1);
    let light = |_| {
        Light::point(
            point(&mut random, 5.0).with_z(-WALL + 0.3),
            point(&mut random, 0.1).abs(),
            0.8,
        )
    };
    let scene = lit_wall(
        &Model::single(wall(), Material::phong(ALBEDO.extend(1.0))).unwrap(),
        (0..2000).map(light),
    );
    let expected =
        Expected::new(&Camera::default(), SIDE, |ray| phong(&scene, on_wall(ray), Vec3::Z));
    expected.assert_share(&shot(&scene, Camera::default()), (2.0, 1.0), "many-lights");
}

#[test]
fn gouraud_shading_blends_the_light_at_the_corners() {
    let material = Material::phong(ALBEDO.extend(1.0));
    for (own, of_view) in [(Shading::Gouraud, Shading::Phong), (Shading::Phong, Shading::Gouraud)] {
        let scene = lit_wall(
            &Model::single(wall(), Material { shading: own, ..material.clone() }).unwrap(),
            every_kind(),
        );
        let corners: Vec<Vec3> =
            wall().vertices.iter().map(|vertex| vertex.position.with_z(-WALL)).collect();
        let expected = Expected::new(&Camera::default(), SIDE, |ray| {
            let triangle =
                if ray.x > ray.y { [0, 1, 2] } else { [0, 2, 3] }.map(|corner| corners[corner]);
            let weights = barycentric(triangle, on_wall(ray)).unwrap();
            (0..3).map(|corner| phong(&scene, triangle[corner], Vec3::Z) * weights[corner]).sum()
        });
        let picture =
            shot_of(&scene, Camera::default(), SIDE, |view| view.options.shading = of_view);
        expected.assert_share(&picture, (2.0, 1.0), "gouraud");
    }
}

#[test]
fn a_normal_map_tilts_the_normal_right_and_up() {
    let mut material = Material::phong(ALBEDO.extend(1.0));
    material
        .stages
        .push(Stage { channel: Channel::Normal, ..Stage::new(Source::texture(0), Blend::REPLACE) });
    let textures = vec![Texture::new(1, 1, vec![[168, 188, 230, 255]]).unwrap().into_data()];
    let model = Model::new(ModelData {
        faces: vec![wall()],
        materials: vec![material],
        textures,
        ..Default::default()
    });
    let scene = lit_wall(
        &model.unwrap(),
        every_kind().into_iter().filter(|light| light.position.z > -WALL),
    );
    let normal = Vec3::new(40.0, 60.0, 102.0).normalize();
    let expected =
        Expected::new(&Camera::default(), SIDE, |ray| phong(&scene, on_wall(ray), normal));
    expected.assert_share(&shot(&scene, Camera::default()), (2.0, 0.999), "normal-map");
}

#[test]
fn real_time_light_adds_to_baked_light_and_exposure_doubles_both() {
    let baked =
        Stage { takes_light: true, ..Stage::new(Source::Lightmap { styles: 0 }, Blend::MULTIPLY) };
    let mut material = flat([0.5, 0.5, 0.5, 1.0]);
    material.stages.push(baked);
    let lightmap = Texture::new(1, 1, vec![[32; 4]]).ok();
    let model = Model::new(ModelData {
        faces: vec![wall()],
        materials: vec![material],
        lightmap,
        ..Default::default()
    });
    let scene = lit_wall(&model.unwrap(), [Light::sun(Vec3::NEG_Z, Vec3::X * 0.5)]);
    for (stops, scale) in [(0.0, 255.0), (2.2, 510.0)] {
        let picture =
            shot_of(&scene, Camera::default(), SIDE, |view| view.options.exposure = stops);
        assert_pixel(&picture, [9, 9], [0.375 * scale, 0.125 * scale, 0.125 * scale]);
    }
}

#[test]
fn fog_hides_by_distance_and_by_the_metres_of_a_volume_looked_through() {
    let mut scene = lit_wall(&Model::single(wall(), flat(Vec4::ONE)).unwrap(), []);
    add(
        &mut scene,
        shapes::rectangle(Vec3::X * 4.0, Vec3::Y * 4.0),
        flat([0.0, 0.0, 0.0, 0.5]),
        at([0.0, 0.0, -1.0]),
    );
    scene.environment.fog = Some(Fog { color: Vec3::X, density: 0.2, sky: 0.0 });
    let in_fog = |color: Vec3, metres: f32| Vec3::X.lerp(color, (-(0.2 * metres).powi(2)).exp());
    let expected = Expected::new(&Camera::default(), SIDE, |ray| {
        (in_fog(Vec3::ONE, WALL / -ray.z) + in_fog(Vec3::ZERO, 1.0 / -ray.z)) / 2.0
    });
    expected.assert_share(&shot(&scene, Camera::default()), (2.0, 1.0), "fog");

    scene.environment.fog = None;
    let bounds = Aabb { min: Vec2::splat(-9.0).extend(-9.0), max: Vec2::splat(9.0).extend(-3.0) };
    scene.environment.fog_volumes.push(FogVolume { bounds, color: Vec3::Y, depth: 8.0 });
    let expected = Expected::new(&Camera::default(), SIDE, |ray| {
        Vec3::ONE.lerp(Vec3::Y, (1.0 / -ray.z / 8.0).sqrt()) / 2.0
    });
    expected.assert_share(&shot(&scene, Camera::default()), (2.0, 1.0), "fog-volume");
}

#[test]
fn only_what_changed_is_sent_or_drawn_again() {
    let mut scene = gamma_scene();
    add(&mut scene, floor(9.0), matte(), at([0.0, -2.0, -5.0]));
    let cube = Model::single(shapes::cuboid(Vec3::splat(0.3)), matte()).unwrap();
    let cubes: Vec<_> = (0..5)
        .map(|x| scene.add_object(Object::new(&cube).at(Vec3::new(x as f32 * 0.4, -1.0, -5.0))))
        .collect();
    scene.add_light(Light {
        shadows: Shadows::Maps,
        ..Light::point(Vec3::new(0.0, 2.0, -5.0), Vec3::ONE, 8.0)
    });
    let (mut view, mut headless) = (View::new(Camera::default()), headless());
    let mut work = |scene: &Scene| {
        let stats = headless.shot_with_stats(scene, &mut view, [SIDE; 2]).unwrap().1;
        (stats.objects_sent, stats.shadow_maps_drawn)
    };
    assert_eq!([work(&scene), work(&scene)], [(6, 6), (0, 0)]);
    scene.set_transform(cubes[0], at([0.0, -1.5, -5.0])).unwrap();
    assert_eq!(work(&scene), (1, 1));
}
