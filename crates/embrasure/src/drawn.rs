//! Questions about the triangles that are drawn.

use crate::{
    Camera, DrawLists, DrawSource, Object, ObjectId, PackedFace, Scene, Shadows, View, barycentric,
};
use glam::Vec3;
use std::ops::Range;

/// Calls `visit` with each stretch of a model's indices that the lists draw, and the object that it
/// is drawn for. The world comes as an object with no handle. The scene must be as it was culled.
pub fn each_drawn(
    scene: &Scene,
    lists: &DrawLists,
    mut visit: impl FnMut(Option<ObjectId>, &Object, Range<u32>),
) {
    let world = scene.level().map(|level| Object::new(&level.model));
    for draw in lists.draws().filter(|_| scene.is_source_of(lists)) {
        match (draw.source, &world) {
            (DrawSource::Level, Some(world)) => {
                let faces =
                    &lists.faces[draw.triangles.start as usize..draw.triangles.end as usize];
                faces.iter().for_each(|indices| visit(None, world, indices.clone()));
            }
            (DrawSource::Objects { .. }, _) => {
                let slots =
                    draw.instances.clone().filter_map(|copy| lists.instances[copy as usize].slot());
                for (id, object) in slots.filter_map(|slot| scene.object_in_slot(slot)) {
                    visit(Some(id), object, draw.triangles.clone());
                }
            }
            _ => {}
        }
    }
}

/// What a [`pick`] meets.
#[derive(Debug, Clone)]
pub struct Pick {
    /// Metres from the eye.
    pub distance: f32,
    /// Where, in metres.
    pub position: Vec3,
    /// The object's handle; none for the world.
    pub id: Option<ObjectId>,
    /// The object, or the world as one.
    pub object: Object,
    /// The face of its model, which names the material.
    pub face: PackedFace,
}

/// Metres along a ray at which it meets the front of a triangle. `direction` is of length one.
pub fn ray_meets(corners: [Vec3; 3], eye: Vec3, direction: Vec3) -> Option<f32> {
    let [a, b, c] = corners.map(|corner| corner - eye);
    let normal = (b - a).cross(c - a);
    let distance = normal.dot(a) / normal.dot(direction);
    // A little over, so that no ray slips between neighbours.
    let is_inside = || {
        barycentric([a, b, c], direction * distance)
            .is_some_and(|weights| weights.min_element() >= -1e-4)
    };
    (normal.dot(a) < 0.0 && distance > 0.0 && is_inside()).then_some(distance)
}

/// The face that the triangle at a place in the model's indices belongs to.
fn face_of(object: &Object, index: u32) -> &PackedFace {
    let (faces, vertex) = (object.model.faces(), object.model.indices()[index as usize]);
    &faces[faces.partition_point(|face| face.vertices.end <= vertex)]
}

/// The nearest triangle that is drawn along a ray, such as [`Lens::ray`](crate::Lens::ray) gives for
/// a pixel. Unlike [`Scene::trace`], it meets water and what is not solid, and works from outside
/// the level. Holes in textures count as part of their faces.
pub fn pick(scene: &Scene, eye: Vec3, direction: Vec3) -> Option<Pick> {
    let direction = direction.try_normalize()?;
    let rotation = Camera::looking_at(Vec3::ZERO, direction).rotation;
    let mut view = View::new(Camera { eye, rotation, fov: 0.01, near: 1e-4 });
    (view.options.lod_pixels, view.options.shadows) = (0.0, Shadows::Off);
    (view.options.reflections, view.options.exact_transparency) = (false, false);

    let mut nearest: Option<Pick> = None;
    each_drawn(scene, view.cull(scene, [1; 2]), |id, object, indices| {
        let is_mirrored = object.transform.matrix3.determinant() < 0.0;
        for (index, [a, b, c]) in indices.clone().step_by(3).zip(object.triangles(indices)) {
            let [front, back] =
                if is_mirrored { [[c, b, a], [a, b, c]] } else { [[a, b, c], [c, b, a]] };
            let shows_back = |_: &f32| {
                object.model.materials()[face_of(object, index).material as usize].double_sided
            };
            let met = ray_meets(front, eye, direction)
                .or_else(|| ray_meets(back, eye, direction).filter(shows_back));
            if let Some(distance) =
                met.filter(|&met| nearest.as_ref().is_none_or(|pick| met < pick.distance))
            {
                let (position, face) = (eye + direction * distance, face_of(object, index).clone());
                nearest = Some(Pick { distance, position, id, object: object.clone(), face });
            }
        }
    });
    nearest
}
