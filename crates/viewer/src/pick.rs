//! Says what is drawn at a pixel.

use crate::output::rounded;
use crate::source::Subject;
use embrasure::glam::{Vec2, Vec3};
use embrasure::{Entity, ObjectId, Pick, map_space};
use serde_json::{Value, json};

pub struct Picked {
    pub pick: Pick,
    /// An object of what there is to say about it.
    pub facts: Value,
}

fn entity_of(Subject { level, scene, .. }: &Subject, id: Option<ObjectId>) -> Option<&Entity> {
    let Some(id) = id else { return level.entities.first() };
    if let Some(brush) = scene.brush_objects().iter().position(|&brush| brush == id) {
        return level.entities.get(level.brush_objects[brush].entity as usize);
    }
    // An actor stands where its entity does.
    let place = Vec3::from(scene.actor(scene.actor_of(id)?).ok()?.transform.translation);
    let is_there = |origin| map_space::position(origin).distance(place) < 0.01;
    let there =
        level.entities.iter().filter(|entity| entity.vector("origin").is_some_and(is_there));
    there.min_by_key(|entity| entity.get("model").is_none())
}

/// `pixel` is counted from the top left corner of a picture of `size`.
pub fn at(
    subject: &Subject,
    view: &embrasure::View,
    size: [u32; 2],
    pixel: Vec2,
) -> Option<Picked> {
    let lens = view.options.renderer.lens(&subject.scene, &view.camera, size);
    let pick = embrasure::pick(&subject.scene, lens.eye, lens.ray(pixel))?;
    let Pick { id, position, ref object, ref face, .. } = pick;
    let material = &object.model.materials()[face.material as usize];
    let textures = material
        .stages
        .iter()
        .filter_map(|stage| object.model.textures().get(stage.source.index()?));
    let keys = entity_of(subject, id).into_iter().flat_map(|entity| &entity.keys);
    let facts = json!({
        "material": material.name,
        "textures": textures.map(|texture| format!("{}x{}", texture.width(), texture.height())).collect::<Vec<_>>(),
        "position": subject.level.space.to_file(position).to_array().map(rounded),
        "object": id.map(|id| id.slot()),
        "entity": keys.map(|(key, value)| (key.clone(), Value::from(&value[..]))).collect::<Value>(),
    });
    Some(Picked { pick, facts })
}
