//! Calls that make no sense give an error or draw nothing, and spoil nothing else.

use crate::{SIDE, headless, least_device, shot};
use embrasure::glam::{Affine3A, Quat, Vec3, Vec4};
use embrasure::*;
use embrasure_samples::map::room;
use std::assert_matches;

const ABSURD: [f32; 4] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX];

fn ball(alpha: f32) -> Model {
    Model::single(shapes::sphere(0.5, 8), Material::phong(Vec4::new(1.0, 0.2, 0.2, alpha))).unwrap()
}

/// A lit ball, in a sealed room or in open space, and a camera that looks at it.
fn stages() -> Vec<(Scene, Camera)> {
    let map = room("", "");
    let level =
        load_from_memory("a.map", &[("a.map", map.as_bytes())], &Default::default()).unwrap().level;
    let middle = Vec3::new(4.0, 1.0, -4.0);
    let dressed = |mut scene: Scene| {
        scene.add_object(Object {
            transform: Affine3A::from_translation(middle),
            ..Object::new(&ball(1.0))
        });
        scene.add_light(Light::point(middle + 2.0, Vec3::ONE, 9.0));
        (scene, Camera::looking_at(middle + Vec3::new(0.0, 1.0, 2.0), middle))
    };
    vec![dressed(Scene::new(level)), dressed(Scene::default())]
}

fn senseless_transforms() -> Vec<Affine3A> {
    let here = Affine3A::from_translation(Vec3::new(4.0, 1.5, -3.0));
    let all = ABSURD.map(|n| {
        [
            Affine3A::from_translation(Vec3::splat(n)),
            here * Affine3A::from_scale(Vec3::splat(n * 2.0)),
        ]
    });
    [all.as_flattened(), &[here * Affine3A::from_scale(Vec3::ZERO), Affine3A::ZERO]].concat()
}

#[test]
fn senseless_objects_and_lights_leave_the_picture_as_it_was() {
    let nothing = [
        Model::new(ModelData::default()),
        Model::single(Face::default(), Material::phong(Vec4::ONE)),
    ]
    .map(Result::unwrap);
    for ((mut scene, camera), index) in
        stages().into_iter().cycle().zip([Index::Flat, Index::Octree, Index::default()].repeat(2))
    {
        scene.set_index(index);
        let (before, bounds) = (shot(&scene, camera), scene.bounds());
        for transform in senseless_transforms() {
            for model in [ball(1.0), ball(0.5)] {
                scene.add_object(Object { transform, ..Object::new(&model) });
                let moved = scene.add_object(Object::new(&model));
                scene.set_transform(moved, transform).unwrap();
            }
        }
        nothing.iter().for_each(|model| _ = scene.add_object(Object::new(model)));
        scene.add_object(Object { part: 9, ..Object::new(&ball(1.0)) });
        let light = Light::point(camera.eye, Vec3::ONE, 9.0);
        for senseless in [
            Light { position: Vec3::NAN, ..light },
            Light { position: Vec3::INFINITY, ..light },
            Light { color: Vec3::NAN, ..light },
            Light { brightness: f32::NAN, ..light },
            Light { range: f32::NAN, ..light },
            Light { range: -1.0, ..light },
            Light { range: 0.0, ..light },
            light.aimed(Vec3::NAN, f32::NAN),
            Light { kind: LightKind::Sun, direction: Vec3::NAN, ..light },
        ] {
            scene.add_light(senseless);
        }
        assert!(shot(&scene, camera) == before, "{index:?}");
        assert!(scene.bounds().holds(bounds) && scene.bounds().half_size().max_element() < 99.0);
        let hit =
            scene.trace(Shape::Point, camera.eye, camera.eye + camera.forward() * 9.0).unwrap();
        assert!((hit.distance - (5f32.sqrt() - 0.5)).abs() < 0.05, "{hit:?}");
    }
}

#[test]
fn senseless_cameras_clocks_and_traces_spoil_no_later_frame() {
    for (mut scene, camera) in stages() {
        let (mut view, before) = (View::new(camera), shot(&scene, camera));
        for n in ABSURD.into_iter().chain([0.0, -1.0]) {
            for senseless in [
                Camera { eye: Vec3::splat(n), ..camera },
                Camera { rotation: Quat::from_vec4(Vec4::splat(n)), ..camera },
                Camera { fov: n, ..camera },
                Camera { near: n, ..camera },
            ] {
                view.camera = senseless;
                _ = headless().shot(&scene, &mut view, [SIDE; 2]);
            }
            scene.advance(n.into());
            for shape in [Shape::Point, Shape::Sphere(n), Shape::Sphere(0.5)] {
                scene.trace(shape, Vec3::splat(n), camera.eye);
                scene.slide(shape, camera.eye, Vec3::splat(n));
            }
        }
        view.camera = camera;
        assert!(scene.time().is_finite());
        assert!(headless().shot(&scene, &mut view, [SIDE; 2]).unwrap() == before);
    }
}

#[test]
fn empty_targets_stale_handles_and_stale_lists_are_errors() {
    let (mut scene, camera) = stages().remove(0);
    let (mut view, before) = (View::new(camera), shot(&scene, camera));
    for size in [[0, SIDE], [SIDE, 0], [u32::MAX; 2]] {
        assert!(headless().shot(&scene, &mut view, size).is_err());
    }
    assert!(view.cull(&scene, [0; 2]).solid.len() < 99);

    let object = scene.add_object(Object::new(&ball(1.0)));
    let light = scene.add_light(Light::point(Vec3::ONE, Vec3::ONE, 1.0));
    view.cull(&scene, [SIDE; 2]);
    scene.remove_object(object).unwrap();
    scene.remove_light(light).unwrap();
    // Another takes its slot.
    let heir = scene.add_object(Object::new(&Model::new(ModelData::default()).unwrap()));
    assert!(
        scene.set_transform(object, Affine3A::IDENTITY).is_err()
            && scene.remove_object(object).is_err()
    );
    assert!(scene.remove_light(light).is_err() && scene.object(heir).is_ok());
    assert!(
        Scene::default().object(heir).is_err() && scene.set_gate(9, GateState::Closed).is_err()
    );

    for viewport in [[0; 2], [SIDE; 2]] {
        let drawn = headless().capture(
            &scene,
            [SIDE; 2],
            |Canvas { renderer, encoder, target, .. }| {
                let target = target.clone().with_viewport([0; 2], viewport);
                Ok::<_, GpuError>(renderer.render(encoder, &scene, view.lists(), &target)?)
            },
        );
        assert_matches!(drawn, Err(GpuError::Render(_)));
    }
    assert!(shot(&scene, camera) == before);
}

#[test]
fn one_object_more_than_the_device_holds_is_refused_by_name() {
    let (stage, camera) = stages().remove(1);
    let (mut crowd, model, mut device) = (Scene::default(), ball(1.0), least_device());
    let mut shot = |scene: &Scene| device.shot(scene, &mut View::new(camera), [SIDE; 2]);
    let before = shot(&stage).unwrap();
    crowd.set_index(Index::Flat);
    let transform = Affine3A::from_translation(camera.eye - camera.forward() * 9.0);
    for _ in 0..1 << 21 {
        crowd.add_object(Object { transform, ..Object::new(&model) });
    }
    let refusal = shot(&crowd).unwrap_err().to_string();
    assert!(refusal.contains("all objects: 134217792 is more than"), "{refusal}");
    assert!(shot(&stage).unwrap() == before);
}
