//! Tells apart the one kind of difference in which the unculled frame is the wrong one: some levels
//! are sealed by walls that have no faces, and only an unculled frame shows what is beyond them.

use embrasure::glam::{Vec2, Vec3};
use embrasure::{Camera, Level};

/// Metres between the points at which a ray is looked up in the tree.
const STEP: f32 = 1.0 / 64.0;
/// The most pixels of a view that are looked into.
const SAMPLES: usize = 200;

/// Metres along the ray at which it meets the front of the triangle.
fn meets([a, b, c]: [Vec3; 3], eye: Vec3, direction: Vec3) -> Option<f32> {
    let (normal, [a, b, c]) = ((b - a).cross(c - a), [a - eye, b - eye, c - eye]);
    let is_inside =
        [(a, b), (b, c), (c, a)].iter().all(|(from, to)| from.cross(*to).dot(direction) <= 0.0);
    (is_inside && normal.dot(direction) < 0.0).then(|| normal.dot(a) / normal.dot(direction))
}

/// Whether the ray leaves open space without having met an opaque face of the world.
fn ends_at_one(level: &Level, eye: Vec3, direction: Vec3) -> bool {
    let (model, steps) =
        (&level.model, (level.model.bounds(0).half_size().length() * 2.0 / STEP) as u32);
    let Some(wall @ 1..) =
        (0..steps).find(|&step| level.cell_at(eye + direction * (step as f32 * STEP)).is_none())
    else {
        return false;
    };
    let reach = (wall + 1) as f32 * STEP;
    let near =
        model.faces().iter().filter(|face| face.part == 0 && face.bounds.distance(eye) <= reach);
    let opaque = near.filter(|face| model.materials()[face.material as usize].hides_everything());
    !opaque
        .flat_map(|face| model.triangles_of(face))
        .filter_map(|triangle| meets(triangle, eye, direction))
        .any(|distance| distance <= reach)
}

/// The part of these pixels, in a picture of `size`, that look at an invisible wall.
pub fn share_looking_at_one(
    level: &Level,
    camera: &Camera,
    size: [u32; 2],
    pixels: &[[u32; 2]],
) -> f32 {
    let size = Vec2::from(size.map(|side| side as f32));
    let looks_at_one = |pixel: &&[u32; 2]| {
        let on_screen = (Vec2::from(pixel.map(|place| place as f32)) + 0.5) / size * 2.0 - 1.0;
        let ahead =
            (on_screen * camera.half_extent(size.x / size.y) * Vec2::new(1.0, -1.0)).extend(-1.0);
        ends_at_one(level, camera.eye, camera.rotation * ahead.normalize())
    };
    let samples = pixels.iter().step_by(pixels.len().div_ceil(SAMPLES).max(1));
    samples.clone().filter(looks_at_one).count() as f32 / samples.len().max(1) as f32
}
