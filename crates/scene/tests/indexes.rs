//! Every index against brute force, as objects come, move and go.

use embrasure_scene::*;
use fastrand::Rng;
use glam::{Affine3A, Vec3, Vec4};

const INDEXES: [Index; 3] = [Index::Abt, Index::Octree, Index::Flat];
/// How near a box may come to a volume and count as in it.
const SLACK: f32 = 1.0 / 256.0;

fn point(random: &mut Rng, reach: f32) -> Vec3 {
    (Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0) * reach
}

/// Mostly small and spread out, but also huge, far off, or all in one spot.
fn place(random: &mut Rng) -> Affine3A {
    let (size, position) = match random.u8(..20) {
        0 => (60.0, point(random, 50.0)),
        1 => (1.0, point(random, 3000.0)),
        2..=4 => (1.0, Vec3::ONE),
        _ => (0.1 + random.f32() * 3.0, point(random, 50.0)),
    };
    Affine3A::from_translation(position) * Affine3A::from_scale(Vec3::splat(size))
}

/// Metres by which a box reaches into a volume; negative if it is outside.
fn depth(volume: Volume, bounds: Aabb) -> f32 {
    match volume {
        Volume::Planes(planes) => {
            let deepest = |plane: &Plane| {
                bounds
                    .corners()
                    .map(|corner| plane.distance(corner))
                    .into_iter()
                    .fold(f32::MIN, f32::max)
            };
            planes.iter().map(deepest).fold(f32::MAX, f32::min)
        }
        Volume::Sphere { center, radius } => radius - bounds.distance(center),
        Volume::Sweep { from, to, half_size } => {
            // The gap along the line is convex, so its least is found by thirds.
            let gap = |share: f32| {
                ((from.lerp(to, share) - bounds.center()).abs() - bounds.half_size() - half_size)
                    .max_element()
            };
            let narrow = |(low, high): (f32, f32), _| {
                let (a, b) = (low + (high - low) / 3.0, high - (high - low) / 3.0);
                if gap(a) < gap(b) { (low, b) } else { (a, high) }
            };
            -gap((0..36).fold((0.0, 1.0), narrow).0)
        }
    }
}

#[test]
fn every_index_finds_what_brute_force_finds() {
    let cube = Model::single(shapes::cuboid(Vec3::ONE), Material::phong(Vec4::ONE)).unwrap();
    let runs = INDEXES.map(|index| {
        let (mut random, mut scene, mut ids, mut answers) =
            (Rng::with_seed(1), Scene::default(), Vec::new(), Vec::new());
        scene.set_index(index);
        for round in 0..60 {
            let (added, removed) = if round < 40 { (80, 30) } else { (5, 100) };
            ids.extend((0..added).map(|_| {
                scene.add_object(Object { transform: place(&mut random), ..Object::new(&cube) })
            }));
            (0..removed).for_each(|_| {
                _ = scene.remove_object(ids.swap_remove(random.usize(..ids.len()))).unwrap()
            });
            for (number, &id) in ids.iter().enumerate() {
                let edit = |object: &mut Object| match number % 8 {
                    0 => object.transform = place(&mut random),
                    1 | 2 => object.transform.translation.x += 2.0,
                    3 => object.hidden = random.u8(..4) == 0,
                    _ => {}
                };
                scene.edit_object(id, edit).unwrap();
            }
            let frustum =
                Lens::new(&Camera::looking_at(point(&mut random, 40.0), Vec3::ZERO), [16, 9])
                    .frustum();
            let (from, to) = (point(&mut random, 60.0), point(&mut random, 60.0));
            let sweep = Volume::Sweep { from, to, half_size: Vec3::splat((round % 3) as f32) };
            for volume in
                [Volume::Planes(&frustum), Volume::Sphere { center: from, radius: 25.0 }, sweep]
            {
                let found = scene.objects_in(volume);
                for (id, object) in scene.objects() {
                    let (depth, is_found) = (
                        depth(volume, object.bounds()),
                        found.binary_search_by_key(&id.slot(), |id| id.slot()).is_ok(),
                    );
                    let is_on_boundary = (-2.0 * SLACK..=0.0).contains(&depth) && !object.hidden;
                    assert!(
                        is_on_boundary || is_found == (depth > 0.0 && !object.hidden),
                        "{index:?} in round {round}: {depth} {volume:?}"
                    );
                }
                answers.push(found.into_iter().map(Handle::slot).collect::<Vec<_>>());
            }
        }
        answers
    });
    assert!(runs[0] == runs[2] && runs[1] == runs[2], "they differ on a boundary");
}

#[test]
fn a_hundred_thousand_cubes_take_few_draws_in_the_same_order_from_any_index() {
    let (mut random, mut scene) = (Rng::with_seed(2), Scene::default());
    let cube = Model::single(shapes::cuboid(Vec3::ONE), Material::phong(Vec4::ONE)).unwrap();
    // Enough for two threads.
    (0..140_000)
        .for_each(|_| _ = scene.add_object(Object::new(&cube).at(point(&mut random, 108.0))));
    let lists = INDEXES.map(|index| {
        scene.set_index(index);
        View::new(Camera::default()).cull(&scene, [1280, 720]).clone()
    });
    assert!(lists[0] == lists[1] && lists[0] == lists[2]);
    let frustum = lists[0].lens.frustum();
    assert_eq!(lists[0].object_slots().count(), scene.objects_in(Volume::Planes(&frustum)).len());
    assert!(lists[0].draws().count() <= 64);
}

#[test]
fn a_huge_mesh_is_culled_in_parts_and_rays_meet_its_triangles() {
    let hills = shapes::sheet([200, 200], |uv| {
        (Vec3::new(uv.x * 200.0 - 100.0, (uv.x * 50.0).sin(), uv.y * 200.0 - 100.0), Vec3::Y)
    });
    let mut scene = Scene::default();
    let id =
        scene.add_object(Object::new(&Model::single(hills, Material::phong(Vec4::ONE)).unwrap()));
    let stats = View::new(Camera::from_angles(Vec3::Y * 9.0, 1.5, 0.0)).cull(&scene, [64; 2]).stats;
    assert!(stats.triangles_drawn > 0 && stats.triangles_drawn * 10 < stats.triangles_total);
    for x in [-40.0, 3.0, 77.0] {
        let hit =
            scene.trace(Shape::Point, Vec3::new(x, 9.0, 0.3), Vec3::new(x, -9.0, 0.3)).unwrap();
        assert!(
            (hit.position.y - ((x + 100.0) / 4.0).sin()).abs() < 1e-3 && hit.object == Some(id)
        );
    }
}

#[test]
fn levels_of_detail_follow_the_error_on_screen_and_do_not_flicker() {
    let faces = vec![shapes::sphere(1.0, 16), Face { part: 1, ..shapes::sphere(1.0, 4) }];
    let lods = vec![Lod { part: 0, stand_in: 1, error: 0.05 }];
    let model = Model::new(ModelData {
        faces,
        materials: vec![Material::phong(Vec4::ONE)],
        lods,
        ..Default::default()
    })
    .unwrap();
    let (mut scene, mut view) = (Scene::default(), View::new(Camera::default()));
    scene.add_object(Object { max_distance: 100.0, ..Object::new(&model) });
    let mut triangles = |distance: f32| {
        view.camera.eye.z = distance + 1.0;
        view.cull(&scene, [1000; 2]).stats.triangles_drawn
    };
    // The error is half a pixel at 50 metres.
    let drawn = [10.0, 49.0, 51.0, 49.0, 70.0, 51.0, 70.0, 49.0, 51.0, 101.0].map(&mut triangles);
    assert_eq!(drawn, [1024, 1024, 1024, 1024, 64, 64, 64, 1024, 1024, 0]);
}

#[test]
fn shadows_go_to_the_most_important_lights_and_fade_over() {
    let mut scene = Scene::default();
    scene.add_object(
        Object::new(
            &Model::single(shapes::cuboid(Vec3::new(99.0, 1.0, 99.0)), Material::phong(Vec4::ONE))
                .unwrap(),
        )
        .at(Vec3::NEG_Y * 2.0),
    );
    let [near, far] =
        [-5.0, -30.0].map(|z| scene.add_light(Light::point(Vec3::Z * z, Vec3::ONE, 4.0)));
    let mut view = View::new(Camera::default());
    view.options.shadow_budget = 1;
    let mut strengths = |scene: &Scene| {
        let lists = view.cull(scene, [64; 2]);
        [near, far].map(|id| {
            lists
                .shadows
                .iter()
                .filter(|shadow| lists.lights[shadow.light as usize].id == id)
                .map(|shadow| shadow.strength)
                .sum::<f32>()
        })
    };
    let mut last = strengths(&scene);
    assert_eq!(last, [1.0, 0.0]);
    scene.edit_light(far, |light| light.position.z = -1.0).unwrap();
    for _ in 0..60 {
        scene.advance(1.0 / 60.0);
        let now = strengths(&scene);
        assert!((0..2).all(|light| (now[light] - last[light]).abs() < 0.1), "{last:?} to {now:?}");
        last = now;
    }
    assert_eq!(last, [0.0, 1.0]);
}
