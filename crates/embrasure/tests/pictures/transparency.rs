use crate::reference::*;
use crate::{headless, shot_of};
use embrasure::glam::{Affine3A, Vec2, Vec3, Vec4};
use embrasure::*;
use fastrand::Rng;

const SIDE: u32 = 128;

fn glass(random: &mut Rng) -> Material {
    both_sides(flat(point(random, 1.0).abs().extend(0.3 + random.f32() * 0.4)))
}

/// Sorts each pixel's fragments, and blends them one by one.
fn sorted(scene: &Scene, camera: &Camera) -> Expected {
    let reference = Reference::new(scene);
    Expected::new(camera, SIDE, |ray| {
        reference.seen(camera.eye, ray).rev().fold(
            scene.environment.background.truncate(),
            |behind, hit| {
                let Stage { color, blend, .. } = hit.material.stages[0];
                let (own, alpha) = (color.truncate(), color.w);
                match blend {
                    Blend::ALPHA => behind.lerp(own, alpha),
                    Blend::PREMULTIPLIED => own + behind * (1.0 - alpha),
                    Blend::ADD => own + behind,
                    Blend::MULTIPLY => own * behind,
                    _ => own,
                }
            },
        )
    })
}

/// From every side, and from within.
fn check(name: &str, build: impl Fn(&mut Scene, &mut Rng)) {
    let (mut scene, mut random) = (gamma_scene(), Rng::with_seed(1));
    scene.environment.background = Vec4::new(0.2, 0.25, 0.3, 1.0);
    build(&mut scene, &mut random);
    for (number, direction) in sphere_directions(9).enumerate() {
        let camera = Camera::looking_at(
            direction * if number == 4 { 0.7 } else { 3.3 },
            point(&mut random, 0.3),
        );
        sorted(&scene, &camera).assert_share(
            &shot_of(&scene, camera, SIDE, |_| {}),
            (4.0, 0.995),
            &format!("{name}-{number}"),
        );
    }
}

#[test]
fn a_knot_is_right_inside_itself() {
    check("knot", |scene, random| {
        // In stripes, as one colour would look the same in any order.
        let whole = knot(2.0);
        let pieces =
            (0..).zip(whole.indices.chunks(6)).map(|(number, indices)| (number / 5 % 3, indices));
        let faces = (0..3).map(|material| Face {
            material,
            indices: pieces
                .clone()
                .filter(|(own, _)| *own == material)
                .flat_map(|(_, indices)| indices)
                .copied()
                .collect(),
            ..whole.clone()
        });
        let materials = (0..3).map(|_| glass(random)).collect();
        scene.add_object(Object::new(
            &Model::new(ModelData { faces: faces.collect(), materials, ..Default::default() })
                .unwrap(),
        ));
    });
}

#[test]
fn nested_shells_are_right() {
    check("shells", |scene, random| {
        for radius in [2.0, 0.5, 1.5, 1.0] {
            add(scene, shapes::sphere(radius, 8), glass(random), at(point(random, 0.2)));
        }
        add(
            scene,
            shapes::cuboid(Vec3::splat(0.4)),
            flat([1.0, 1.0, 0.0, 1.0]),
            Affine3A::IDENTITY,
        );
    });
}

#[test]
fn crossing_panes_are_right_with_every_blend() {
    check("panes", |scene, random| {
        for (blend, strength) in [
            (Blend::ALPHA, 1.0),
            (Blend::PREMULTIPLIED, 0.3),
            (Blend::ADD, 0.2),
            (Blend::MULTIPLY, 1.0),
            (Blend::ALPHA, 1.0),
        ] {
            let (mut material, position) = (glass(random), point(random, 0.5));
            (material.stages[0].blend, material.stages[0].color) =
                (blend, material.stages[0].color * Vec3::splat(strength).extend(1.0));
            add(
                scene,
                shapes::rectangle(Vec3::X * 3.5, Vec3::Y * 3.0),
                material,
                tumbled(random, position),
            );
        }
    });
}

#[test]
fn objects_half_under_water_are_right() {
    check("water", |scene, random| {
        add(scene, floor(6.0), glass(random), Affine3A::IDENTITY);
        for number in 0..6 {
            let (material, position) = (
                if number < 2 { flat([0.9, 0.4, 0.1, 1.0]) } else { glass(random) },
                point(random, 2.0).with_y(0.0),
            );
            add(
                scene,
                if number % 2 == 0 { shapes::sphere(0.6, 6) } else { shapes::cuboid(Vec3::ONE) },
                material,
                tumbled(random, position),
            );
        }
    });
}

#[test]
fn panes_that_never_cross_are_ordered_without_sorting_pixels() {
    let build = |scene: &mut Scene, random: &mut Rng| {
        // Long and staggered, so that their middles say nothing about their order.
        for layer in 0..8 {
            let position = point(random, 1.5).with_z(layer as f32 * 0.1 - 0.4);
            add(
                scene,
                shapes::rectangle(Vec3::X * 4.0, Vec3::Y * 2.0),
                glass(random),
                at(position),
            );
        }
    };
    check("layers", build);
    let mut scene = Scene::default();
    build(&mut scene, &mut Rng::with_seed(2));
    assert!(sphere_directions(50).all(|from| {
        View::new(Camera::looking_at(from * 3.0, Vec3::ZERO))
            .cull(&scene, [99; 2])
            .tangles
            .is_empty()
    }));
}

#[test]
fn a_deep_tangle_larger_than_one_band_is_right() {
    let (mut scene, mut random) = (gamma_scene(), Rng::with_seed(3));
    for turn in 0..6 {
        let transform = Affine3A::from_rotation_y(turn as f32 * 0.2 - 0.5);
        add(
            &mut scene,
            shapes::rectangle(Vec3::X * 99.0, Vec3::Y * 99.0),
            glass(&mut random),
            at([0.01, 0.0, -2.0]) * transform,
        );
    }
    let (camera, reference) = (Camera::default(), Reference::new(&scene));
    let blend = |behind: Vec3, hit: Meeting| {
        behind.lerp(hit.material.stages[0].color.truncate(), hit.material.stages[0].color.w)
    };
    let expected = Expected::new(&camera, 600, |ray| {
        reference.seen(camera.eye, ray).rev().fold(Vec3::ZERO, blend)
    });
    expected.assert_share(&shot_of(&scene, camera, 600, |_| {}), (4.0, 0.995), "bands");
}

#[test]
fn ten_thousand_sprites_take_one_draw_and_shrink_with_distance() {
    let (mut scene, mut random) = (gamma_scene(), Rng::with_seed(1));
    let sprite = Model::single(
        shapes::sprite(Vec2::ONE),
        Material { deforms: vec![Deform::Sprite], ..flat([1.0, 1.0, 1.0, 0.5]) },
    )
    .unwrap();
    let first = scene.add_object(Object::new(&sprite));
    for (distance, pixels) in [(2.0, 32 * 32), (8.0, 8 * 8)] {
        let picture = shot_of(
            &scene,
            Camera::looking_at(Vec3::new(2.0, 1.0, -2.0) / 3.0 * distance, Vec3::ZERO),
            SIDE,
            |_| {},
        );
        assert_eq!(picture.pixels().filter(|pixel| pixel[0] > 0).count(), pixels);
    }
    scene.remove_object(first).unwrap();
    (0..10_000).for_each(|_| {
        _ = scene.add_object(Object::new(&sprite).at(point(&mut random, 30.0) - Vec3::Z * 90.0))
    });
    let mut view = View::new(Camera::default());
    let stats = headless().shot_with_stats(&scene, &mut view, [SIDE; 2]).unwrap().1;
    assert_eq!((stats.draw_calls, view.lists().stats.objects_drawn), (1, 10_000));
}

#[test]
fn panes_that_both_tint_and_add_do_so_one_after_the_other() {
    let stage = |level, blend| Stage {
        color: Vec3::splat(level).extend(1.0),
        ..Stage::new(Source::White, blend)
    };
    let material = Material::from_stages([stage(0.5, Blend::MULTIPLY), stage(0.2, Blend::ADD)]);
    let pane = Model::single(shapes::rectangle(Vec3::X, Vec3::Y), material).unwrap();
    let mut scene = gamma_scene();
    scene.environment.background = Vec4::W;
    for depth in [2.0, 3.0] {
        scene.add_object(Object::new(&pane).at(Vec3::NEG_Z * depth));
    }
    let picture = shot_of(&scene, Camera::default(), SIDE, |_| {});
    crate::assert_pixel(&picture, [SIDE / 2; 2], [255.0 * (0.2 * 0.5 + 0.2); 3]);
}
