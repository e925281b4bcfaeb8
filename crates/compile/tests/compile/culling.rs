use crate::maps::*;
use embrasure_compile::{Brush, Doorway, GateCutter, Room, SolidLeaves, declare, rebuild_portals};
use embrasure_scene::*;
use fastrand::Rng;
use glam::{Affine3A, DVec3, Vec2, Vec3, Vec4};

const ALL_MODES: [Culling; 4] = [Culling::None, Culling::Frustum, Culling::Pvs, Culling::Portals];
const SIZE_ON_SCREEN: [u32; 2] = [600, 400];

fn cull(scene: &Scene, camera: Camera, culling: Culling) -> DrawLists {
    let mut view = View::new(camera);
    view.culling = culling;
    view.cull(scene, SIZE_ON_SCREEN).clone()
}

fn shows(scene: &Scene, lists: &DrawLists, object: ObjectId) -> bool {
    lists.object_slots().any(|slot| scene.object_in_slot(slot).is_some_and(|(id, _)| id == object))
}

fn draws(lists: &DrawLists, face: &PackedFace) -> bool {
    lists.faces.iter().any(|drawn| drawn.contains(&face.indices.start))
}

fn marker(position: Vec3) -> Object {
    Object::new(
        &Model::single(shapes::cuboid(Vec3::splat(0.2)), Material::phong(Vec4::ONE)).unwrap(),
    )
    .at(position)
}

#[test]
fn whatever_a_ray_from_the_eye_meets_is_kept() {
    let mut triangles = [0, 0];
    for seed in 20..26 {
        let (source, mut random) = (cluttered(seed), Rng::with_seed(seed));
        let mut data = data(&source);
        // A third of the levels go without a PVS, and a third get their portals from the tree.
        match seed % 3 {
            0 => data.pvs = None,
            1 => rebuild_portals(&mut data, SolidLeaves::Structure).unwrap(),
            _ => {}
        }
        let mut scene = Scene::new(Level::new(data).unwrap());
        let markers: Vec<_> = (0..60).map(|_| scene.add_object(marker(Vec3::ZERO))).collect();
        for view in 0..40 {
            // Moving them all keeps the cells' lists of objects changing.
            markers.iter().for_each(|&id| {
                scene
                    .set_transform(id, Affine3A::from_translation(point(&mut random).as_vec3()))
                    .unwrap()
            });
            let level = scene.level().unwrap();
            let portal = random.choice(&level.portals).unwrap();
            let eye = match view % 4 {
                0 => portal.corners.iter().sum::<Vec3>() / portal.corners.len() as f32,
                1 => point(&mut random).as_vec3(),
                _ => open_point(&source, level, &mut random, 0.0).as_vec3(),
            };
            let camera = Camera {
                fov: [1.0, 2.9][view % 2],
                ..Camera::looking_at(eye, point(&mut random).as_vec3())
            };
            let lists =
                [Culling::Pvs, Culling::Portals].map(|culling| cull(&scene, camera, culling));
            (0..2).for_each(|mode| triangles[mode] += lists[mode].stats.triangles_drawn);
            for _ in 0..25 {
                let ahead =
                    lists[0].lens.ray(Vec2::new(random.f32() * 600.0, random.f32() * 400.0));
                let met = first_face(level, eye.as_dvec3(), ahead.as_dvec3());
                assert!(
                    met.is_none_or(|(face, _)| lists
                        .iter()
                        .all(|lists| draws(lists, &level.model.faces()[face as usize]))),
                    "seed {seed}, view {view}"
                );
            }
            for &id in &markers {
                let place = scene.object(id).unwrap().bounds().center();
                let is_in_view =
                    lists[0].lens.frustum().iter().all(|plane| plane.distance(place) > 0.0);
                let is_in_sight = clearance(&source, eye.into()) > 0.0
                    && first_hit(&source, eye.into(), place.into()).is_none();
                assert!(
                    !(is_in_view && is_in_sight)
                        || lists.iter().all(|lists| shows(&scene, lists, id)),
                    "seed {seed}, view {view}"
                );
            }
        }
    }
    assert!(triangles[1] < triangles[0] * 3 / 4, "{triangles:?}");
}

#[test]
fn a_warm_frame_allocates_nothing_and_its_counters_add_up() {
    let (source, mut random) = (cluttered(7), Rng::with_seed(7));
    let mut scene = Scene::new(level(&source));
    for _ in 0..50 {
        scene.add_object(marker(point(&mut random).as_vec3()));
        scene.add_light(Light::point(point(&mut random).as_vec3(), Vec3::ONE, 5.0));
    }
    let cameras: Vec<_> = (0..30)
        .map(|_| Camera::looking_at(point(&mut random).as_vec3(), point(&mut random).as_vec3()))
        .collect();
    let (mut view, faces) = (View::new(cameras[0]), scene.level().unwrap().model.faces());
    // With shadows, the faces that cast them are listed too, and would spoil the sum.
    view.options.shadows = Shadows::Off;
    let mut tour = || {
        for (&camera, culling) in
            cameras.iter().flat_map(|camera| ALL_MODES.map(|culling| (camera, culling)))
        {
            (view.camera, view.culling) = (camera, culling);
            let lists @ DrawLists { stats, .. } = view.cull(&scene, SIZE_ON_SCREEN);
            let drawn = faces.iter().filter(|face| draws(lists, face));
            assert_eq!(
                drawn.count() as u32
                    + stats.faces_outside_cells
                    + stats.faces_turned_away
                    + stats.faces_outside_view,
                faces.len() as u32
            );
        }
    };
    tour();
    assert_eq!(allocation_counter::measure(tour).count_total, 0);

    view.options.shadows = Shadows::Automatic;
    let mut tour = || {
        for &camera in &cameras {
            view.camera = camera;
            view.cull(&scene, SIZE_ON_SCREEN);
        }
    };
    // Which lights have shadows depends on the frames before.
    (0..3).for_each(|_| tour());
    assert_eq!(allocation_counter::measure(tour).count_total, 0);
}

/// A hall with a wall across it at x = 15, and in its doorway a door of the given height.
fn with_door(height: f64, material: Material) -> (Scene, bool) {
    let slab = |min: [f64; 3], max: [f64; 3]| Brush::cuboid(min.into(), max.into(), 0);
    let mut brushes = Vec::from(Brush::room(DVec3::ZERO, SIZE, 1.0, 0));
    brushes.extend([
        slab([14.0, 0.0, 0.0], [16.0, 6.0, 14.0]),
        slab([14.0, 0.0, 16.0], [16.0, 6.0, 30.0]),
        slab([14.0, 3.0, 14.0], [16.0, 6.0, 16.0]),
    ]);
    brushes.push(Brush {
        part: 1,
        ..Brush::cuboid(DVec3::new(14.75, 0.0, 14.0), DVec3::new(15.25, height, 16.0), 1)
    });
    let source = embrasure_compile::Source {
        brushes,
        meshes: Vec::new(),
        lighting: None,
        occupants: vec![DVec3::ONE],
    };
    let compiled =
        embrasure_compile::compile(&source, &Default::default(), &Default::default()).unwrap();
    let mut data = compiled
        .level
        .with_materials(vec![Material::phong(Vec4::ONE), material], Vec::new())
        .unwrap();
    data.entities.push(Entity::default());
    data.brush_objects.push(BrushObject { entity: 0, part: 1, transform: Affine3A::IDENTITY });
    let mut cutter = GateCutter::new(&mut data).unwrap();
    let has_gate = cutter.add_doors("hall", &[0]);
    cutter.finish().unwrap();
    (Scene::new(Level::new(data).unwrap()), has_gate)
}

#[test]
fn only_an_opaque_door_that_seals_gets_a_gate() {
    assert!(with_door(3.0, Material::phong(Vec4::ONE)).1);
    assert!(!with_door(2.9, Material::phong(Vec4::ONE)).1);
    assert!(!with_door(3.0, Material::phong(Vec4::splat(0.5))).1);
    assert!(!with_door(3.0, Material::default()).1);
}

#[test]
fn a_gate_follows_its_door_until_the_game_sets_it() {
    let (mut scene, _) = with_door(3.0, Material::phong(Vec4::ONE));
    let (beyond, door, level) =
        (Vec3::new(25.0, 1.5, 15.0), scene.brush_objects()[0], scene.level().unwrap());
    assert_eq!(
        [
            level.gate_named("hall"),
            level.gate_near(Vec3::new(13.0, 1.0, 15.0), 2.0),
            level.gate_near(Vec3::ONE, 2.0)
        ],
        [Some(0), Some(0), None]
    );
    let hidden = scene.add_object(marker(beyond));
    scene.add_light(Light::point(beyond, Vec3::ONE, 3.0));
    let look = |scene: &Scene, x: f32| {
        let lists = cull(scene, Camera::looking_at(beyond.with_x(x), beyond), Culling::Portals);
        (shows(scene, &lists, hidden), lists.stats.lights_drawn, shows(scene, &lists, door))
    };
    assert_eq!(look(&scene, 5.0), (false, 0, true));
    assert!(look(&scene, 14.8).0, "from inside the door");
    scene.set_gate(0, GateState::Open).unwrap();
    assert_eq!(look(&scene, 5.0), (true, 1, true));
    scene.set_gate(0, GateState::Automatic).unwrap();
    scene.set_transform(door, Affine3A::from_translation(Vec3::Y)).unwrap();
    assert!(look(&scene, 5.0).0);
    scene.set_gate(0, GateState::Closed).unwrap();
    assert!(!look(&scene, 5.0).0);
}

#[test]
fn a_region_hides_its_contents_but_not_its_walls_in_every_mode() {
    let crate_ = Brush {
        detail: true,
        ..Brush::cuboid(DVec3::new(24.0, 1.0, 4.0), DVec3::new(26.0, 3.0, 6.0), 0)
    };
    let brushes = Brush::room(DVec3::ZERO, SIZE, 1.0, 0).into_iter().chain([crate_]).collect();
    let mut scene = Scene::new(level(&embrasure_compile::Source {
        brushes,
        meshes: Vec::new(),
        lighting: None,
        occupants: vec![DVec3::ONE],
    }));
    let target = Vec3::new(28.0, 2.0, 10.0);
    let inside = scene.add_object(marker(target));
    let bounds = Aabb { min: Vec3::new(20.0, -1.0, -1.0), max: Vec3::splat(31.0) };
    let region = scene.add_region(Region { name: "vault".into(), bounds, shows: Shows::Always });
    assert_eq!(scene.region_named("vault"), Some(region));
    for (rule, x, expected) in [
        (Shows::Always, 5.0, true),
        (Shows::Never, 21.0, false),
        (Shows::FromInside, 5.0, false),
        (Shows::FromInside, 21.0, true),
    ] {
        scene.region_mut(region).unwrap().shows = rule;
        for culling in ALL_MODES {
            let lists = cull(&scene, Camera::looking_at(target.with_x(x), target), culling);
            let faces = scene.level().unwrap().model.faces();
            let boxes = || faces.iter().filter(|face| draws(&lists, face)).map(|face| face.bounds);
            assert_eq!(
                (shows(&scene, &lists, inside), boxes().any(|face| face.min.x == 24.0)),
                (expected, expected),
                "{rule:?} {culling:?}"
            );
            assert!(boxes().any(|face| face.min.x == 30.0), "the far wall");
        }
    }
}

#[test]
fn declared_rooms_are_seen_through_their_doorways_only() {
    let rooms =
        [0.0, 10.0, 20.0].map(|x| Aabb { min: Vec3::X * x, max: Vec3::new(x + 10.0, 4.0, 10.0) });
    let doorway = |name: &str, rooms, x, z| {
        let corners = [(0.0, z), (0.0, z + 2.0), (3.0, z + 2.0), (3.0, z)]
            .map(|(y, z)| Vec3::new(x, y, z))
            .into();
        Doorway { name: String::from(name), rooms, corners }
    };
    let model = Model::single(
        shapes::rectangle(Vec3::X * 90.0, Vec3::NEG_Z * 90.0),
        Material::phong(Vec4::ONE),
    )
    .unwrap();
    let data = declare(
        model,
        &rooms.map(Room::from),
        &[doorway("", [0, 1], 10.0, 4.0), doorway("far", [2, 1], 20.0, 4.0)],
    )
    .unwrap();
    let mut scene = Scene::new(Level::new(data).unwrap());
    let (ahead, aside) = (Vec3::new(25.0, 1.0, 5.0), Vec3::new(22.0, 1.0, 9.5));
    assert_eq!([ahead, -ahead].map(|point| scene.level().unwrap().cell_at(point)), [Some(2), None]);
    let markers = [ahead, aside].map(|place| scene.add_object(marker(place)));
    let look = |scene: &Scene| {
        markers.map(|id| {
            shows(
                scene,
                &cull(scene, Camera::looking_at(ahead.with_x(2.0), ahead), Culling::Portals),
                id,
            )
        })
    };
    assert_eq!(look(&scene), [true, false]);
    scene.set_gate(scene.level().unwrap().gate_named("far").unwrap(), GateState::Closed).unwrap();
    assert_eq!(look(&scene), [false, false]);
    assert_eq!(
        scene
            .level()
            .unwrap()
            .trace(Shape::Point, ahead, ahead - Vec3::Y * 4.0)
            .map(|hit| hit.distance),
        Some(1.0)
    );
}
