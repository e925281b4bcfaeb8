//! Tells apart the one kind of difference in which the unculled frame is the wrong one: some levels
//! are sealed by walls that have no faces, and only an unculled frame shows what is beyond them.

use embrasure::glam::{Affine3A, Vec2, Vec3};
use embrasure::{DrawLists, PackedFace, Scene};

/// Metres between the points at which a ray is looked up in the tree.
const STEP: f32 = 1.0 / 64.0;
/// The most pixels of a view that are looked into.
const SAMPLES: usize = 200;

/// Metres along the ray at which it meets the front of the triangle.
fn meets([a, b, c]: [Vec3; 3], eye: Vec3, direction: Vec3) -> Option<f32> {
    let (normal, [a, b, c]) = ((b - a).cross(c - a), [a - eye, b - eye, c - eye]);
    let is_inside =
        [(a, b), (b, c), (c, a)].iter().all(|(from, to)| from.cross(*to).dot(direction) <= 0.0);
    (is_inside && normal.dot(a) < 0.0).then(|| normal.dot(a) / normal.dot(direction))
}

/// Whether the ray leaves open space without having met an opaque face of the world, or anything
/// that was culled.
fn ends_at_one(scene: &Scene, lists: &DrawLists, direction: Vec3) -> bool {
    let Some(level) = scene.level() else { return false };
    let (model, eye) = (&level.model, lists.camera.eye);
    let steps = (model.bounds(0).half_size().length() * 2.0 / STEP) as u32;
    let Some(wall @ 1..) =
        (0..steps).find(|&step| level.cell_at(eye + direction * (step as f32 * STEP)).is_none())
    else {
        return false;
    };
    let reach = (wall + 1) as f32 * STEP;
    let is_met = |face: &PackedFace, transform: Affine3A| {
        let mut triangles = model
            .triangles_of(face)
            .map(|corners| corners.map(|corner| transform.transform_point3(corner)));
        triangles.any(|triangle| {
            meets(triangle, eye, direction).is_some_and(|distance| distance <= reach)
        })
    };
    let mut near = (0..)
        .zip(model.faces())
        .filter(|(_, face)| face.part == 0 && face.bounds.distance(eye) <= reach);
    let would_count = |number, face: &PackedFace| {
        model.materials()[face.material as usize].hides_everything()
            || !lists.faces.contains(&number)
    };
    let mut culled = scene.objects().filter(|(id, object)| {
        object.bounds().distance(eye) <= reach
            && !lists.instances.iter().any(|kept| kept.object == *id)
    });
    !near.any(|(number, face)| is_met(face, Affine3A::IDENTITY) && would_count(number, face))
        && !culled.any(|(_, object)| {
            model
                .faces()
                .iter()
                .any(|face| face.part == object.part && is_met(face, object.transform))
        })
}

/// The part of these pixels, in a picture of `size`, that look at an invisible wall.
pub fn share_looking_at_one(
    scene: &Scene,
    culled: &DrawLists,
    size: [u32; 2],
    pixels: &[[u32; 2]],
) -> f32 {
    let camera = &culled.camera;
    let size = Vec2::from(size.map(|side| side as f32));
    let looks_at_one = |pixel: &&[u32; 2]| {
        let on_screen = (Vec2::from(pixel.map(|place| place as f32)) + 0.5) / size * 2.0 - 1.0;
        let ahead =
            (on_screen * camera.half_extent(size.x / size.y) * Vec2::new(1.0, -1.0)).extend(-1.0);
        ends_at_one(scene, culled, camera.rotation * ahead.normalize())
    };
    let samples = pixels.iter().step_by(pixels.len().div_ceil(SAMPLES).max(1));
    samples.clone().filter(looks_at_one).count() as f32 / samples.len().max(1) as f32
}
