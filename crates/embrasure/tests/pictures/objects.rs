use crate::reference::*;
use crate::{SIDE, assert_pixel, headless, shot};
use embrasure::glam::{Affine3A, Vec3, Vec4};
use embrasure::*;
use fastrand::Rng;

#[test]
fn the_picture_is_the_same_under_every_index() {
    let (mut scene, mut random) = (Scene::default(), Rng::with_seed(1));
    let models = [1.0, 0.5].map(|alpha| {
        Model::single(shapes::cuboid(Vec3::ONE), Material::phong(Vec4::new(1.0, 0.5, 0.2, alpha)))
            .unwrap()
    });
    for number in 0..600 {
        let position = point(&mut random, 15.0);
        scene.add_object(Object {
            transform: tumbled(&mut random, position),
            ..Object::new(&models[usize::from(number % 10 == 0)])
        });
    }
    scene.add_light(Light::point(Vec3::new(3.0, 2.0, -4.0), Vec3::ONE, 20.0));
    let [tree, octree, flat] = [Index::Abt, Index::Octree, Index::Flat].map(|index| {
        scene.set_index(index);
        shot(&scene, Camera::default())
    });
    assert!(
        tree == octree && tree == flat && tree.pixels().filter(|pixel| pixel[0] > 0).count() > 500
    );
}

#[test]
fn objects_show_their_tint_frame_and_latest_model_and_nothing_once_hidden() {
    let frames = Texture::new(1, 1, vec![[255, 0, 0, 255], [255, 255, 0, 255]]).unwrap();
    let materials = vec![Material::from_stages([Stage::new(Source::texture(0), Blend::REPLACE)])];
    let model = Model::new(ModelData {
        faces: vec![shapes::cuboid(Vec3::ONE)],
        materials,
        textures: vec![frames],
        ..Default::default()
    })
    .unwrap();
    let mut scene = gamma_scene();
    let id = scene.add_object(Object::new(&model).at(Vec3::NEG_Z * 2.0));
    let shows = |scene: &Scene, color: [f32; 3]| {
        assert_pixel(&shot(scene, Camera::default()), [SIDE / 2; 2], color)
    };
    shows(&scene, [255.0, 0.0, 0.0]);
    scene.edit_object(id, |object| (object.frame, object.tint) = (3, [100, 200, 0, 255])).unwrap();
    shows(&scene, [100.0, 200.0, 0.0]);
    scene.replace_model(
        &model,
        &model
            .edited(|data| data.textures[0] = Texture::new(1, 1, vec![[0, 255, 0, 255]]).unwrap())
            .unwrap(),
    );
    shows(&scene, [0.0, 200.0, 0.0]);
    scene.edit_object(id, |object| object.hidden = true).unwrap();
    shows(&scene, [0.0; 3]);
}

#[test]
fn a_skinned_model_is_drawn_where_its_pose_puts_it() {
    let guard =
        load_model_from_memory(embrasure_assets::MODEL, embrasure_assets::FILES).unwrap().prefab;
    let mut scene = gamma_scene();
    scene.environment.ambient = Vec3::splat(1000.0);
    scene.add_actor(Actor::new(&guard).looping(guard.clip_named("patrol").unwrap()));
    for time in [0.3, 2.0, 6.1] {
        scene.set_time(time);
        let middle = scene.objects().next().unwrap().1.bounds().center();
        // It has walked out of its box at rest, which is not in view.
        let (camera, reference) = (
            Camera { fov: 1.0, ..Camera::looking_at(middle * 0.05 + Vec3::Y, middle) },
            Reference::new(&scene),
        );
        let expected = Expected::new(&camera, 128, |ray| {
            Vec3::splat(reference.seen(camera.eye, ray).next().is_some().into())
        });
        let picture = crate::shot_of(&scene, camera, 128, |view| view.options.lod_pixels = 0.0);
        expected.assert_share(&picture, (2.0, 0.998), "skinned");
        assert!(picture.pixels().filter(|pixel| pixel[0] > 0).count() > 1000);
    }
}

#[test]
fn broken_objects_and_lights_spoil_nothing_else() {
    let mut scene = gamma_scene();
    add(&mut scene, shapes::cuboid(Vec3::ONE), matte(), at([0.0, 0.0, -2.0]));
    scene.add_light(Light::point(Vec3::ZERO, Vec3::ONE, 9.0));
    let clean = shot(&scene, Camera::default());
    for material in [matte(), flat([1.0, 0.0, 0.0, 0.5])] {
        add(&mut scene, Face::default(), material.clone(), Affine3A::IDENTITY);
        for transform in [
            at(Vec3::NAN),
            at(Vec3::INFINITY),
            Affine3A::NAN,
            at([0.0, 0.0, -1.0]) * Affine3A::ZERO,
        ] {
            add(&mut scene, shapes::cuboid(Vec3::ONE), material.clone(), transform);
        }
    }
    let lamp = Light::point(Vec3::ZERO, Vec3::ONE, 9.0);
    let broken = [
        Light { position: Vec3::NAN, ..lamp },
        Light { range: -1.0, ..lamp },
        Light { brightness: f32::NAN, ..lamp },
        lamp.aimed(Vec3::ZERO, 1.0),
        lamp.aimed(Vec3::NEG_Z, f32::NAN),
        Light::sun(Vec3::NAN, Vec3::ONE),
    ];
    broken.into_iter().for_each(|light| _ = scene.add_light(light));
    assert!(shot(&scene, Camera::default()) == clean);
    let ahead = Camera::default();
    for camera in [
        Camera { eye: Vec3::NAN, ..ahead },
        Camera { fov: 0.0, ..ahead },
        Camera { fov: f32::NAN, ..ahead },
        Camera { near: -1.0, ..ahead },
        Camera { rotation: glam::Quat::NAN, ..ahead },
    ] {
        headless().shot(&scene, &mut View::new(camera), [SIDE; 2]).unwrap();
    }
    assert!(shot(&scene, Camera::default()) == clean);
}
