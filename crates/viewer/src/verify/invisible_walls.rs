//! Tells apart the one kind of difference in which the unculled frame is the wrong one: some levels
//! are sealed by walls that have no faces, and only an unculled frame shows what is beyond them.

use embrasure::glam::{Affine3A, UVec2, Vec3};
use embrasure::{DrawLists, Model, PackedFace, Scene, ray_meets};

/// Metres between the points at which a ray is looked up in the tree.
const STEP: f32 = 1.0 / 64.0;
/// The most pixels of a view that are looked into.
const SAMPLES: usize = 200;

/// Whether the ray leaves open space without having met an opaque face of the world, or anything
/// that was culled.
fn ends_at_one(scene: &Scene, lists: &DrawLists, direction: Vec3) -> bool {
    let Some(level) = scene.level().filter(|level| !level.cells.is_empty()) else { return false };
    let (model, eye) = (&level.model, lists.lens.eye);
    let steps = (model.bounds(0).half_size().length() * 2.0 / STEP) as u32;
    let Some(wall @ 1..) =
        (0..steps).find(|&step| level.cell_at(eye + direction * (step as f32 * STEP)).is_none())
    else {
        return false;
    };
    let reach = (wall + 1) as f32 * STEP;
    let is_met = |model: &Model, face: &PackedFace, transform: Affine3A| {
        let mut triangles = model
            .triangles_of(face)
            .map(|corners| corners.map(|corner| transform.transform_point3(corner)));
        triangles.any(|triangle| {
            ray_meets(triangle, eye, direction).is_some_and(|distance| distance <= reach)
        })
    };
    let mut near =
        model.faces().iter().filter(|face| face.part == 0 && face.bounds.distance(eye) <= reach);
    let would_count = |face: &PackedFace| {
        model.materials()[face.material as usize].hides_everything()
            || !lists.faces.iter().any(|kept| kept.contains(&face.indices.start))
    };
    let mut culled = scene.objects().filter(|(id, object)| {
        object.bounds().distance(eye) <= reach
            && !lists.object_slots().any(|kept| kept == id.slot())
    });
    !near.any(|face| is_met(model, face, Affine3A::IDENTITY) && would_count(face))
        && !culled.any(|(_, object)| {
            let mut faces = object.model.faces().iter().filter(|face| face.part == object.part);
            faces.any(|face| is_met(&object.model, face, object.transform))
        })
}

/// The part of these pixels that look at an invisible wall.
pub fn share_looking_at_one(scene: &Scene, culled: &DrawLists, pixels: &[[u32; 2]]) -> f32 {
    let looks_at_one = |pixel: &&[u32; 2]| {
        ends_at_one(scene, culled, culled.lens.ray(UVec2::from(**pixel).as_vec2() + 0.5))
    };
    let samples = pixels.iter().step_by(pixels.len().div_ceil(SAMPLES).max(1));
    samples.clone().filter(looks_at_one).count() as f32 / samples.len().max(1) as f32
}
