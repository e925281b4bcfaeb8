//! TrenchBroom's layers and groups.

use embrasure_formats::map::Entity;
use std::collections::{HashMap, HashSet};

fn key<'a>(entity: &'a Entity, name: &str) -> Option<&'a str> {
    entity
        .keys
        .iter()
        .rev()
        .find(|(key, _)| key.eq_ignore_ascii_case(name))
        .map(|(_, value)| value.trim())
}

fn is_omitted(layer: &Entity) -> bool {
    key(layer, "_tb_layer_omit_from_export") == Some("1")
}

/// The group or layer that an entity is in; none for the default layer.
fn container(entity: &Entity) -> Option<&str> {
    key(entity, "_tb_group").or(key(entity, "_tb_layer"))
}

/// The entities that are not in a layer marked to be left out, with the world first.
pub(super) fn exported(mut entities: Vec<Entity>) -> Vec<Entity> {
    let world = entities.iter().position(|entity| {
        key(entity, "classname").is_some_and(|class| class.eq_ignore_ascii_case("worldspawn"))
    });
    let new_world =
        || Entity { keys: vec![("classname".into(), "worldspawn".into())], ..Entity::default() };
    let mut world = world.map_or_else(new_world, |place| entities.remove(place));

    let is_layer = |entity: &Entity| key(entity, "_tb_type") == Some("_tb_layer");
    let mut members: HashMap<Option<&str>, Vec<usize>> = HashMap::new();
    for (number, entity) in entities.iter().enumerate().filter(|(_, entity)| !is_layer(entity)) {
        members.entry(container(entity)).or_default().push(number);
    }
    let mut pending: Vec<usize> =
        (0..entities.len()).filter(|&number| is_omitted(&entities[number])).collect();
    // The world stands for the default layer.
    if is_omitted(&world) {
        (world.brushes, world.patches) = Default::default();
        pending.extend(members.remove(&None).unwrap_or_default());
    }
    let mut omitted = HashSet::new();
    while let Some(number) = pending.pop() {
        omitted.insert(number);
        pending.extend(
            key(&entities[number], "_tb_id")
                .and_then(|id| members.remove(&Some(id)))
                .unwrap_or_default(),
        );
    }
    let kept = entities.into_iter().enumerate().filter(|(number, _)| !omitted.contains(number));
    [world].into_iter().chain(kept.map(|(_, entity)| entity)).collect()
}
