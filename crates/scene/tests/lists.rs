//! Draw lists of scenes that have no cells.

use embrasure_scene::*;
use fastrand::Rng;
use glam::{Affine3A, Vec3, Vec4};

const GLASS: Vec4 = Vec4::new(1.0, 1.0, 1.0, 0.5);

fn point(random: &mut Rng, reach: f32) -> Vec3 {
    (Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0) * reach
}

fn cube() -> Model {
    Model::single(shapes::cuboid(Vec3::ONE), Material::phong(Vec4::ONE)).unwrap()
}

#[test]
fn objects_kept_are_those_that_a_plain_loop_keeps() {
    let (mut random, mut scene, cube, mut ids) =
        (Rng::with_seed(1), Scene::default(), cube(), Vec::new());
    let mut view = View::new(Camera::default());
    for _ in 0..200 {
        (0..5).for_each(|_| {
            ids.push(scene.add_object(Object::new(&cube).at(point(&mut random, 30.0))))
        });
        scene.remove_object(ids.swap_remove(random.usize(..ids.len()))).unwrap();
        scene
            .set_transform(
                ids[random.usize(..ids.len())],
                Affine3A::from_translation(point(&mut random, 30.0)),
            )
            .unwrap();
        view.camera = Camera::looking_at(point(&mut random, 20.0), point(&mut random, 20.0));

        let kept: Vec<_> = view.cull(&scene, [96, 64]).object_slots().collect();
        for (id, object) in scene.objects() {
            let bounds = object.bounds();
            let reach = |plane: Plane| {
                plane.distance(bounds.center()) + plane.normal.abs().dot(bounds.half_size())
            };
            let margin =
                view.lists().lens.frustum().map(reach).into_iter().fold(f32::INFINITY, f32::min);
            assert!(margin.abs() < 0.01 || kept.contains(&id.slot()) == (margin > 0.0));
        }
    }
}

#[test]
fn solid_faces_go_front_to_back_in_few_draws_and_transparent_ones_back_to_front() {
    let mut random = Rng::with_seed(2);
    let face = |number: u32| {
        let (mut face, place) = (
            shapes::rectangle(Vec3::X, Vec3::Y),
            point(&mut random, 1.0).with_z(-2.0 - random.f32() * 100.0),
        );
        face.vertices.iter_mut().for_each(|vertex| vertex.position += place);
        Face { material: number % 12, ..face }
    };
    // Ten materials differ only in textures of one size, so they can share draws.
    let mut materials: Vec<_> = (0..10)
        .map(|index| Material::from_stages([Stage::new(Source::texture(index), Blend::REPLACE)]))
        .collect();
    materials.extend([Material::phong(Vec4::ONE), Material::phong(GLASS)]);
    let textures = vec![Texture::new(1, 1, vec![[0; 4]]).unwrap(); 10];
    let model = Model::new(ModelData {
        faces: (0..1200).map(face).collect(),
        materials,
        textures,
        ..Default::default()
    })
    .unwrap();
    let scene = Scene::new(Level::new(LevelData::new(model.clone())).unwrap());
    let lists = View::new(Camera::default()).cull(&scene, [64; 2]).clone();

    let middles = |draws: &[Draw]| -> Vec<Vec3> {
        let face = |place: u32| {
            model.faces().iter().find(|face| face.indices == lists.faces[place as usize]).unwrap()
        };
        draws
            .iter()
            .flat_map(|draw| draw.triangles.clone())
            .map(|place| face(place).bounds.center())
            .collect()
    };
    let (solid, transparent) = (middles(&lists.solid), middles(&lists.transparent));
    assert_eq!((solid.len(), transparent.len(), lists.transparent.len()), (1100, 100, 1));
    assert!(lists.solid.len() <= 10, "{} draws", lists.solid.len());
    assert!(transparent.is_sorted_by(|a, b| a.z <= b.z + 0.01));
    let mut furthest = 0.0_f32;
    for distance in solid.into_iter().map(Vec3::length) {
        furthest = furthest.max(distance);
        assert!(furthest <= (distance * 2.0).max(8.0), "{distance} comes after {furthest}");
    }
}

#[test]
fn an_object_with_solid_and_transparent_parts_is_in_both_lists() {
    let faces = vec![shapes::sphere(1.0, 4), Face { material: 1, ..shapes::sphere(2.0, 4) }];
    let model = Model::new(ModelData {
        faces,
        materials: vec![Material::phong(Vec4::ONE), Material::phong(GLASS)],
        ..Default::default()
    });
    let mut scene = Scene::default();
    scene.add_object(Object::new(&model.unwrap()).at(Vec3::NEG_Z * 5.0));
    let lists = View::new(Camera::default()).cull(&scene, [64; 2]).clone();
    assert_eq!((lists.solid.len(), lists.transparent.len(), lists.stats.objects_drawn), (1, 1, 1));
}

#[test]
fn stale_handles_are_errors_and_broken_transforms_draw_nothing() {
    let (mut scene, object) = (Scene::default(), Object::new(&cube()).at(Vec3::NEG_Z * 5.0));
    let removed = scene.add_object(object.clone());
    scene.remove_object(removed).unwrap();
    scene.add_object(object.clone().at(Vec3::NAN));
    scene.add_object(object);
    assert_eq!(scene.set_transform(removed, Affine3A::IDENTITY), Err(StaleHandle));
    assert_eq!(scene.set_gate(0, GateState::Open), Err(StaleHandle));
    for culling in [Culling::None, Culling::Portals] {
        let mut view = View::new(Camera::default());
        view.culling = culling;
        assert_eq!(view.cull(&scene, [64; 2]).stats.objects_drawn, 1);
    }
}

#[test]
fn contradictory_data_is_refused() {
    let bad_index = Face { indices: vec![0, 1, 9], ..shapes::rectangle(Vec3::X, Vec3::Y) };
    assert!(Model::single(bad_index, Material::default()).is_err());
    assert!(
        Model::single(
            Face::default(),
            Material::from_stages([Stage::new(Source::texture(0), Blend::ADD)])
        )
        .is_err()
    );
    let mut cyclic = LevelData::new(cube());
    cyclic.tree.nodes.push(Node {
        plane: Plane { normal: Vec3::X, offset: 0.0 },
        children: [Child::Node(0), Child::Leaf(0)],
    });
    assert!(Level::new(cyclic).unwrap_err().0.contains("reached twice"));
}
