use crate::reference::*;
use crate::{assert_pixel, headless, shot, shot_of};
use embrasure::glam::{Affine3A, Vec3};
use embrasure::*;
use fastrand::Rng;

const SIDE: u32 = 128;

fn mirror(image: Reflected) -> Material {
    Material {
        reflection: Some(Reflection { image, strength: 1.0, fresnel: 0.0 }),
        ..flat([0.0, 0.0, 0.0, 1.0])
    }
}

/// Boxes of many colours all round the origin.
fn surrounded(distance: f32) -> Scene {
    let (mut scene, mut random) = (gamma_scene(), Rng::with_seed(1));
    for direction in sphere_directions(24) {
        add(
            &mut scene,
            shapes::cuboid(Vec3::splat(distance / 3.0)),
            flat(point(&mut random, 1.0).abs().extend(1.0)),
            tumbled(&mut random, direction * distance),
        );
    }
    scene
}

fn color_of(hit: Option<Meeting>) -> Vec3 {
    hit.map_or(Vec3::ZERO, |hit| hit.material.stages[0].color.truncate())
}

#[test]
fn flat_mirrors_show_what_rays_meet() {
    let (mut scene, mut random) = (surrounded(6.0), Rng::with_seed(2));
    let pane = add(
        &mut scene,
        shapes::rectangle(Vec3::X * 4.0, Vec3::Y * 3.0),
        both_sides(mirror(Reflected::Mirror)),
        Affine3A::IDENTITY,
    );
    for (number, from) in sphere_directions(8).enumerate() {
        let position = point(&mut random, 0.8);
        scene.set_transform(pane, tumbled(&mut random, position)).unwrap();
        let (camera, reference) =
            (Camera::looking_at(from * 3.0, Vec3::ZERO), Reference::new(&scene));
        let expected =
            Expected::new(&camera, SIDE, |ray| match reference.seen(camera.eye, ray).next() {
                Some(hit) if hit.object == pane => color_of(
                    reference
                        .seen(
                            camera.eye + ray * hit.distance + hit.normal * 1e-4,
                            ray.reflect(hit.normal),
                        )
                        .next(),
                ),
                hit => color_of(hit),
            });
        expected.assert_share(
            &shot_of(&scene, camera, SIDE, |_| {}),
            (3.0, 0.995),
            &format!("mirror-{number}"),
        );
    }
}

#[test]
fn a_mirror_ball_shows_what_rays_meet() {
    let mut scene = surrounded(150.0);
    let ball = add(
        &mut scene,
        shapes::sphere(1.0, 48),
        mirror(Reflected::Surroundings),
        Affine3A::IDENTITY,
    );
    scene.add_probe(Probe::Object(ball)).unwrap();
    let reference = Reference::new(&scene);
    for (number, from) in sphere_directions(4).enumerate() {
        let camera = Camera { fov: 0.5, ..Camera::looking_at(from * 3.0, Vec3::ZERO) };
        let expected = Expected::new(&camera, SIDE, |ray| {
            let along = -camera.eye.dot(ray);
            let point = camera.eye + ray * (along - (along * along - 8.0).sqrt());
            color_of(reference.seen(point, ray.reflect(point)).find(|hit| hit.object != ball))
        });
        // The rest are on the edges of boxes, which the cube map's texels blur.
        expected.assert_share(
            &shot_of(&scene, camera, SIDE, |_| {}),
            (40.0, 0.96),
            &format!("ball-{number}"),
        );
    }
}

#[test]
fn a_live_probe_follows_changes_within_three_frames_and_a_fixed_one_does_not() {
    for is_live in [true, false] {
        let mut scene = gamma_scene();
        let ball = add(
            &mut scene,
            shapes::sphere(1.0, 16),
            mirror(Reflected::Surroundings),
            at([0.0, 0.0, -3.0]),
        );
        let behind =
            add(&mut scene, shapes::cuboid(Vec3::splat(5.0)), flat([1.0; 4]), at([0.0, 0.0, 6.0]));
        scene
            .add_probe(if is_live { Probe::Object(ball) } else { Probe::Fixed(Vec3::NEG_Z * 3.0) })
            .unwrap();
        assert_pixel(&shot(&scene, Camera::default()), [32, 32], [255.0; 3]);
        scene.edit_object(behind, |object| object.tint = [255, 0, 0, 255]).unwrap();
        let [.., last] = [(); 3].map(|()| shot(&scene, Camera::default()));
        assert_pixel(&last, [32, 32], if is_live { [255.0, 0.0, 0.0] } else { [255.0; 3] });
    }
}

#[test]
fn the_sky_shows_behind_everything_on_sky_faces_and_in_reflections() {
    let mut face = shapes::rectangle(Vec3::X, Vec3::Y);
    face.vertices.iter_mut().for_each(|vertex| vertex.position.z = 2.0);
    let own_sky = both_sides(Material { sky: true, ..flat([1.0; 4]) });
    let mut scene =
        Scene::new(Level::new(LevelData::new(Model::single(face, own_sky).unwrap())).unwrap());
    // Each quarter of the way round has a colour.
    let colors = [[200, 0, 0, 255], [0, 200, 0, 255], [0, 0, 200, 255], [200, 200, 0, 255]];
    let pixels = (0..64).map(|x| colors[(x + 8) / 16 % 4]).collect();
    scene.environment.sky = Sky::panorama(Texture::new(64, 1, pixels).unwrap()).ok();
    add(&mut scene, shapes::cuboid(Vec3::ONE), flat([1.0; 4]), at([0.0, 0.0, 9.0]));
    add(&mut scene, shapes::sphere(1.0, 16), mirror(Reflected::Surroundings), at([3.0, 0.0, 0.0]));
    for (direction, color) in [(Vec3::Z, 0), (Vec3::NEG_X, 1), (Vec3::NEG_Z, 2), (Vec3::X, 1)] {
        let picture = headless()
            .shot(&scene, &mut View::new(Camera::looking_at(Vec3::ZERO, direction)), [64; 2])
            .unwrap();
        assert_pixel(&picture, [32, 32], [0, 1, 2].map(|channel| colors[color][channel].into()));
    }
}

#[test]
fn an_outlook_shows_another_place_the_right_way_round() {
    let mut face = shapes::rectangle(Vec3::X * 9.0, Vec3::Y * 9.0);
    face.vertices.iter_mut().for_each(|vertex| vertex.position.z = -2.0);
    let outlooks = vec![Outlook {
        position: Vec3::NEG_Z * 2.5,
        camera: Camera::looking_at(Vec3::Y * 50.0, Vec3::new(1.0, 50.0, 0.0)),
    }];
    let mut scene = Scene::new(
        Level::new(LevelData {
            outlooks,
            ..LevelData::new(Model::single(face, mirror(Reflected::Mirror)).unwrap())
        })
        .unwrap(),
    );
    add(&mut scene, shapes::cuboid(Vec3::splat(0.5)), flat([1.0; 4]), at([2.0, 51.0, 2.0]));
    let picture = shot(&scene, Camera::default());
    assert_pixel(&picture, [48, 24], [255.0; 3]);
    assert_pixel(&picture, [16, 24], [0.0; 3]);
}
