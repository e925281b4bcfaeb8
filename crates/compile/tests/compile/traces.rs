use crate::maps::*;
use embrasure_compile::{Brush, Fill, Mesh, SolidLeaves, Source, rebuild_portals};
use embrasure_scene::convex::{self, DPlane, Polygon};
use embrasure_scene::{BrushObject, Entity, Level, Scene, Shape, shapes};
use fastrand::Rng;
use glam::{Affine3A, DVec3, Quat, Vec3};

const SHAPES: [Shape; 2] = [Shape::Box(Vec3::new(0.4, 0.7, 0.3)), Shape::Sphere(0.5)];

/// Every side of every brush, and its plane.
fn sides(source: &Source) -> Vec<(Polygon, DPlane)> {
    let of_brush = |brush: &Brush| {
        let planes: Vec<_> = brush.sides.iter().map(|side| side.plane).collect();
        convex::sides(&planes).map(Option::unwrap).zip(planes.iter().copied()).collect::<Vec<_>>()
    };
    source.brushes.iter().flat_map(of_brush).collect()
}

/// Whether any side reaches into the shape, made larger by `margin` metres.
fn overlaps(sides: &[(Polygon, DPlane)], shape: Shape, center: Vec3, margin: f32) -> bool {
    let at = center.as_dvec3();
    sides.iter().filter(|(_, plane)| plane.distance(at).abs() < 1.0).any(|(polygon, plane)| {
        match shape {
            Shape::Box(half) => {
                let bounds =
                    embrasure_scene::Aabb { min: center - half, max: center + half }.grown(margin);
                DPlane::around(bounds)
                    .try_fold(polygon.clone(), |rest, wall| rest.behind(&wall, 0.0))
                    .is_some()
            }
            Shape::Sphere(radius) => {
                let to_edge = |(a, b): (DVec3, DVec3)| {
                    a.lerp(b, ((at - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0))
                        .distance(at)
                };
                let is_over =
                    polygon.edges().all(|(a, b)| (b - a).cross(at - a).dot(plane.normal) >= 0.0);
                (if is_over {
                    plane.distance(at).abs()
                } else {
                    polygon.edges().map(to_edge).fold(f64::MAX, f64::min)
                }) < f64::from(radius + margin)
            }
            Shape::Point => unreachable!(),
        }
    })
}

#[test]
fn rays_agree_with_testing_every_side() {
    for seed in 30..34 {
        let (mut source, mut random) = (cluttered(seed), Rng::with_seed(seed));
        source.brushes.iter_mut().for_each(|brush| brush.detail &= seed % 2 == 0);
        let mut data = data(&source);
        // Half the levels are traced as imported ones are, against the leaves of their tree.
        if seed % 2 == 1 {
            data.solids.clear();
            rebuild_portals(&mut data, SolidLeaves::Everything).unwrap();
        }
        let level = Level::new(data).unwrap();
        for _ in 0..3000 {
            let (from, to) = (
                open_point(&source, &level, &mut random, 0.01).as_vec3(),
                point(&mut random).as_vec3(),
            );
            match (level.trace(Shape::Point, from, to), first_hit(&source, from.into(), to.into()))
            {
                (None, None) => {}
                (Some(hit), Some(fraction)) => {
                    assert!(
                        (hit.distance - fraction as f32 * from.distance(to)).abs() < 2e-3,
                        "{hit:?} for {fraction}"
                    );
                    assert!(hit.normal.dot(to - from) < 0.0 && hit.material == Some(0), "{hit:?}");
                }
                mismatch => panic!("seed {seed}: {mismatch:?}"),
            }
        }
    }
}

#[test]
fn swept_shapes_are_free_all_the_way_and_touch_where_they_stop() {
    for (seed, shape) in (40..44).zip(SHAPES.into_iter().cycle()) {
        let (source, mut random) = (cluttered(seed), Rng::with_seed(seed));
        let (level, sides) = (level(&source), sides(&source));
        for _ in 0..400 {
            let from = open_point(&source, &level, &mut random, 0.0).as_vec3();
            let to = from + direction(&mut random).as_vec3() * 4.0;
            let hit = level.trace(shape, from, to);
            if hit.is_some_and(|hit| hit.started_inside) {
                assert!(overlaps(&sides, shape, from, 0.0));
                continue;
            }
            let end = hit.map_or(to, |hit| hit.position);
            assert!(
                (0..=40).all(|step| !overlaps(
                    &sides,
                    shape,
                    from.lerp(end, step as f32 / 40.0),
                    -1e-3
                )),
                "seed {seed}: {hit:?}"
            );
            assert!(hit.is_none() || overlaps(&sides, shape, end, 0.02), "seed {seed}: {hit:?}");
        }
    }
}

#[test]
fn a_million_sliding_steps_never_end_inside_a_wall() {
    let source = cluttered(50);
    let (scene, sides) = (Scene::new(level(&source)), sides(&source));
    let walk = |shape: Shape, steps: u32| {
        let mut random = Rng::with_seed(50);
        let (mut position, mut push, mut travelled) = (Vec3::ZERO, Vec3::ZERO, 0.0);
        for step in 0..steps {
            if step % 10_000 == 0 {
                position = open_point(&source, scene.level().unwrap(), &mut random, 1.0).as_vec3();
            }
            // Pushing one way for long presses it into corners.
            if step % 60 == 0 {
                push = [direction(&mut random).as_vec3(), direction(&mut random).as_vec3().round()]
                    [step as usize / 60 % 2]
                    * 0.3;
            }
            let next = scene.slide(shape, position, push);
            assert!(
                next == position || !overlaps(&sides, shape, next, -1e-3),
                "{shape:?} at step {step}"
            );
            (travelled, position) = (travelled + next.distance(position), next);
        }
        assert!(travelled > steps as f32 * 0.02, "{shape:?} is stuck: {travelled} m");
    };
    rayon::join(|| walk(SHAPES[0], 1_000_000), || walk(SHAPES[1], 200_000));
}

#[test]
fn clip_brushes_meshes_and_moved_objects_stop_what_they_should() {
    let block =
        |x: f64, z: f64| Brush::cuboid(DVec3::new(x, 0.0, z), DVec3::new(x + 1.0, 6.0, z + 4.0), 0);
    let mut brushes = Vec::from(Brush::room(DVec3::ZERO, SIZE, 1.0, 0));
    brushes.extend([
        Brush { fill: Fill::Clip, ..block(10.0, 0.0) },
        Brush { fill: Fill::Water, ..block(5.0, 0.0) },
        Brush { part: 1, ..block(0.0, 0.0) },
    ]);
    let mut face = shapes::rectangle(Vec3::Z * 4.0, Vec3::Y * 4.0);
    face.vertices.iter_mut().for_each(|vertex| vertex.position += Vec3::new(12.0, 3.0, 10.0));
    let mut data = data(&Source {
        brushes,
        meshes: vec![Mesh { face, is_solid: true }],
        lighting: None,
        occupants: vec![DVec3::splat(3.0)],
    });
    data.entities.push(Entity::default());
    data.brush_objects.push(BrushObject { entity: 0, part: 1, transform: Affine3A::IDENTITY });
    let mut scene = Scene::new(Level::new(data).unwrap());
    let door = scene.brush_objects()[0];
    scene
        .set_transform(
            door,
            Affine3A::from_rotation_translation(
                Quat::from_rotation_y(std::f32::consts::FRAC_PI_2),
                Vec3::new(16.0, 0.0, 20.5),
            ),
        )
        .unwrap();

    let stop = |shape, z| {
        let hit = scene.trace(shape, Vec3::new(2.0, 3.0, z), Vec3::new(40.0, 3.0, z)).unwrap();
        assert!(hit.normal.abs_diff_eq(Vec3::NEG_X, 1e-4), "{hit:?}");
        ((hit.position.x * 100.0).round() / 100.0, hit.object)
    };
    assert_eq!(
        [2.0, 10.0, 20.0].map(|z| stop(Shape::Point, z)),
        [(30.0, None), (12.0, None), (16.0, Some(door))]
    );
    assert_eq!(
        [2.0, 10.0, 20.0].map(|z| stop(SHAPES[0], z)),
        [(9.6, None), (11.6, None), (15.6, Some(door))]
    );
    assert_eq!(
        [2.0, 10.0, 20.0].map(|z| stop(SHAPES[1], z)),
        [(9.5, None), (11.5, None), (15.5, Some(door))]
    );
}

#[test]
fn the_seams_of_a_floor_let_no_ray_through_and_catch_no_shape() {
    let tile =
        |n: u32| Brush::cuboid(DVec3::X * f64::from(n), DVec3::new(f64::from(n + 1), 1.0, 30.0), 0);
    let brushes =
        Brush::room(DVec3::ZERO, SIZE, 1.0, 0).into_iter().chain((0..30).map(tile)).collect();
    let level = level(&Source {
        brushes,
        meshes: Vec::new(),
        lighting: None,
        occupants: vec![DVec3::splat(3.0)],
    });
    let down_a_seam = level.trace(Shape::Point, Vec3::splat(3.0), Vec3::new(3.0, -9.0, 3.0));
    assert_eq!(down_a_seam.map(|hit| hit.position), Some(Vec3::new(3.0, 1.0, 3.0)));
    for shape in SHAPES {
        let rest = level.trace(shape, Vec3::splat(3.0), Vec3::new(3.0, 0.0, 3.0)).unwrap().position;
        assert_eq!(level.trace(shape, rest, rest + Vec3::X * 20.0), None);
    }
}
