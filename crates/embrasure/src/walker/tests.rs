use crate::compile::{Brush, Fill, Side};
use crate::convex::DPlane;
use crate::{Blueprint, Camera, Doors, Material, Scene, Shape, Start, View, Walker, pick};
use glam::{DVec3, Vec3, Vec4};

const START: Vec3 = Vec3::new(2.0, 1.5, 4.0);

fn cuboid(min: [f64; 3], max: [f64; 3]) -> Brush {
    Brush::cuboid(min.into(), max.into(), 0)
}

/// A hall of 20 by 8 by 8 metres.
fn hall(furnish: impl FnOnce(&mut Blueprint)) -> Scene {
    let mut plan = Blueprint::default();
    let stone = plan.add_material(Material::phong(Vec4::ONE));
    plan.source.brushes.extend(Brush::room(DVec3::ZERO, DVec3::new(20.0, 8.0, 8.0), 0.5, stone));
    plan.starts.push(Start { eye: START, yaw: 0.0 });
    furnish(&mut plan);
    Scene::new(plan.build().unwrap())
}

fn ramp(degrees: f64) -> Brush {
    let (mut brush, (sin, cos)) =
        (cuboid([6.0, 0.0, 0.0], [20.0, 4.0, 8.0]), degrees.to_radians().sin_cos());
    brush
        .sides
        .push(Side::new(DPlane { normal: DVec3::new(-sin, cos, 0.0), offset: -sin * 6.0 }, 0));
    brush
}

fn feet_after(scene: &Scene, heading: Vec3, jumps: bool, frames_per_second: u32) -> Vec3 {
    let mut walker = Walker::new(START);
    (0..5 * frames_per_second)
        .for_each(|_| walker.walk(scene, heading, jumps, 1.0 / frames_per_second as f32));
    walker.walk(scene, Vec3::ZERO, false, 1.0);
    assert!(walker.is_on_ground());
    walker.feet()
}

#[test]
fn it_climbs_steps_and_gentle_slopes_but_not_ledges_and_steep_ones() {
    let ledge = |height| cuboid([6.0, 0.0, 0.0], [20.0, height, 8.0]);
    let (far, near) = (20.0 - 15.0 / 32.0, 6.0 - 15.0 / 32.0);
    for (obstacle, jumps, [x, y]) in [
        (ledge(0.56), false, [far, 0.56]),
        (ledge(0.62), false, [near, 0.0]),
        (ledge(1.25), true, [far, 1.25]),
        (ledge(2.25), true, [near, 0.0]),
        (ramp(40.0), false, [far, 4.0]),
        (ramp(55.0), false, [near, 0.0]),
    ] {
        let scene = hall(|plan| plan.source.brushes.push(obstacle));
        for rate in [5, 60, 500] {
            let feet = feet_after(&scene, Vec3::X, jumps, rate);
            assert!(
                feet.distance(Vec3::new(x, y, 4.0)) < 0.05,
                "{feet} is not {x} {y} at {rate} Hz"
            );
        }
    }
}

#[test]
fn it_slides_into_a_corner_and_never_ends_inside_anything() {
    let corner = feet_after(&hall(|_| {}), Vec3::new(0.8, 0.0, 0.6), false, 60);
    assert!(corner.distance(Vec3::new(19.53, 0.0, 7.53)) < 0.02, "{corner}");

    let mut random = fastrand::Rng::with_seed(1);
    let scene = hall(|plan| {
        plan.source.brushes.push(ramp(30.0));
        for _ in 0..30 {
            let min = [4.0 + random.f64() * 14.0, random.f64() * 4.0, random.f64() * 7.0];
            plan.source.brushes.push(cuboid(min, min.map(|side| side + 0.2 + random.f64())));
        }
    });
    let mut walker = Walker::new(START);
    for _ in 0..400 {
        walker.walk(
            &scene,
            Vec3::new(random.f32() * 2.0 - 0.8, 0.0, random.f32() * 2.0 - 1.0),
            random.bool(),
            0.2,
        );
        assert_eq!(scene.trace(Shape::Box(walker.half_size), walker.center, walker.center), None);
    }
}

#[test]
fn it_swims_where_it_looks_and_a_pick_meets_the_water_that_a_trace_passes() {
    let water = Brush { fill: Fill::Water, ..cuboid([0.0; 3], [20.0, 5.0, 8.0]) };
    let scene = hall(|plan| plan.source.brushes.push(water));
    let mut walker = Walker::new(START);
    walker.walk(&scene, Vec3::Y, false, 0.5);
    assert!((walker.eye().y - (1.5 + 5.5 * 0.5)).abs() < 0.01, "{walker:?}");

    let above = START.with_y(7.0);
    assert!((pick(&scene, above, Vec3::NEG_Y).unwrap().distance - 2.0).abs() < 1e-4);
    assert!(
        (scene.trace(Shape::Point, above, above.with_y(-1.0)).unwrap().distance - 7.0).abs() < 1e-4
    );
}

#[test]
fn a_door_opens_its_gate_for_a_walker_and_shuts_it_behind() {
    let mut scene = hall(|plan| {
        let wall = [([0.0, 0.0], [8.0, 3.0]), ([0.0, 5.0], [8.0, 8.0]), ([3.0, 3.0], [8.0, 5.0])];
        plan.source
            .brushes
            .extend(wall.map(|([y, z], [top, end])| cuboid([9.5, y, z], [10.5, top, end])));
        plan.add_door("middle", cuboid([9.9, 0.0, 3.0], [10.1, 3.0, 5.0]), Vec3::Z);
    });
    let is_shut = |scene: &Scene| {
        View::new(Camera::from_angles(START, 0.0, 0.0)).cull(scene, [64; 2]).stats.portals_shut > 0
    };
    assert!(scene.level().unwrap().gate_named("middle").is_some() && is_shut(&scene));
    assert_eq!(pick(&scene, START, Vec3::X).unwrap().id, Some(scene.brush_objects()[0]));
    assert!(feet_after(&scene, Vec3::X, false, 60).x < 9.9);

    let (mut walker, mut doors, mut states) = (Walker::new(START), Doors::new(&scene), Vec::new());
    for _ in 0..100 {
        walker.walk(&scene, Vec3::X, false, 0.05);
        doors.update(&mut scene, &[walker.center], 0.05);
        states.push(is_shut(&scene));
    }
    states.dedup();
    assert!(states == [true, false, true] && walker.center.x > 19.0, "{states:?} {walker:?}");
}

#[test]
fn a_blueprint_that_leaks_is_refused() {
    let mut plan = Blueprint::default();
    plan.add_material(Material::default());
    plan.source.brushes.push(cuboid([0.0; 3], [8.0, 1.0, 8.0]));
    plan.starts.push(Start { eye: START, yaw: 0.0 });
    assert!(plan.build().unwrap_err().to_string().contains("leaks"));
}
