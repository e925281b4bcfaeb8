//! A maze of rooms with doors, generated and compiled as it starts:
//! `cargo run --release -p embrasure-examples --example dungeon [SEED]`. WASD walks, dragging with the
//! right button looks around, and the title shows how little is drawn while the doors are shut.

use embrasure::compile::Brush;
use embrasure::glam::{DVec3, IVec2, Vec3, Vec4};
use embrasure::window::{self, KeyCode};
use embrasure::{Blueprint, Doors, Level, Light, Material, Scene, Start, View, Walker};
use std::collections::HashSet;

/// Rooms along each side.
const ROOMS: i32 = 8;
/// Metres from one room to the next.
const PITCH: f64 = 8.0;
const HEIGHT: f64 = 4.0;

fn middle(room: IVec2) -> DVec3 {
    DVec3::new(room.x.into(), 0.0, room.y.into()) * PITCH
}

/// The pairs of rooms that have a door between them, the lesser first: a walk that backs up at dead ends.
fn passages(seed: u64) -> HashSet<[IVec2; 2]> {
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut path, mut seen, mut passages) =
        (vec![IVec2::ZERO], HashSet::from([IVec2::ZERO]), HashSet::new());
    while let Some(&room) = path.last() {
        let mut around = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| room + step);
        around.rotate_left(random.u8(..4).into());
        let is_inside = |next: &IVec2| next.min_element() >= 0 && next.max_element() < ROOMS;
        match around.into_iter().filter(is_inside).find(|&next| seen.insert(next)) {
            Some(next) => {
                passages.insert([room.min(next), room.max(next)]);
                path.push(next);
            }
            None => _ = path.pop(),
        }
    }
    passages
}

fn dungeon(seed: u64) -> Result<Level, embrasure::compile::Error> {
    let (mut plan, passages) = (Blueprint::default(), passages(seed));
    let stone = plan.add_material(Material::phong(Vec4::new(0.5, 0.5, 0.55, 1.0)));
    let wood = plan.add_material(Material::phong(Vec4::new(0.55, 0.25, 0.08, 1.0)));
    let (near, far) =
        (middle(IVec2::ZERO) - PITCH / 2.0, middle(IVec2::splat(ROOMS)) - PITCH / 2.0);
    plan.source.brushes.extend(Brush::room(near.with_y(0.0), far.with_y(HEIGHT), 0.5, stone));

    for room in (0..ROOMS * ROOMS).map(|number| IVec2::new(number % ROOMS, number / ROOMS)) {
        for (step, along) in [(IVec2::X, DVec3::Z), (IVec2::Y, DVec3::X)] {
            // A stretch of the wall between this room and the next.
            let (base, across) = (middle(room) + middle(step) / 2.0, middle(step) / PITCH);
            let slab = |[from, to]: [f64; 2], [bottom, top]: [f64; 2], half: f64, material| {
                let corner =
                    |side, height, depth| base + along * side + DVec3::Y * height + across * depth;
                Brush::cuboid(corner(from, bottom, -half), corner(to, top, half), material)
            };
            let wall = |sides, bottom| slab(sides, [bottom, HEIGHT], 0.25, stone);
            plan.source.brushes.extend([wall([-4.0, -1.0], 0.0), wall([1.0, 4.0], 0.0)]);
            if passages.contains(&[room, room + step]) {
                plan.source.brushes.push(wall([-1.0, 1.0], 2.75));
                plan.add_door("", slab([-1.0, 1.0], [0.0, 2.75], 0.125, wood), Vec3::Y);
            } else {
                plan.source.brushes.push(wall([-1.0, 1.0], 0.0));
            }
        }
        let pillar = middle(room) + DVec3::new(1.25, 0.0, 1.75);
        plan.source.brushes.push(Brush {
            detail: true,
            ..Brush::cuboid(pillar, pillar + DVec3::new(0.5, HEIGHT, 0.5), stone)
        });
    }
    plan.starts.push(Start { eye: Vec3::new(-2.5, 1.45, -2.5), yaw: -45_f32.to_radians() });
    plan.build()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let level = dungeon(std::env::args().nth(1).map_or(Ok(1), |seed| seed.parse())?)?;
    let mut view = View::new(level.default_camera());
    let mut scene = Scene::new(level);
    scene.environment.ambient = Vec3::splat(0.04);
    for number in 0..ROOMS * ROOMS {
        let place = middle(IVec2::new(number % ROOMS, number / ROOMS)).as_vec3() + Vec3::Y * 3.0;
        scene.add_light(Light::point(
            place,
            Vec3::new(1.0, 0.7, 0.3 + (number % 3) as f32 * 0.35),
            9.0,
        ));
    }
    let (mut walker, mut doors) = (Walker::new(view.camera.eye), Doors::new(&scene));

    Ok(window::run(window::Settings::from_env(), |screen| {
        let input = &screen.input;
        input.look(&mut view.camera);
        walker.walk(
            &scene,
            input.heading(&view.camera),
            input.is_held(KeyCode::Space),
            input.seconds,
        );
        view.camera.eye = walker.eye();
        doors.update(&mut scene, &[walker.center], input.seconds);
        scene.advance(input.seconds.into());
        if let (Some(window), stats) = (screen.window(), view.lists().stats) {
            window.set_title(&format!(
                "{} of {} triangles",
                stats.triangles_drawn, stats.triangles_total
            ));
        }
        screen.draw(&scene, &mut view)
    })?)
}
