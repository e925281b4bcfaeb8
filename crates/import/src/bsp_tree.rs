//! What the trees and models of compiled Quake-family files have in common.

use crate::Cause;
use embrasure_scene::{Child, Node, Plane};
use std::ops::Range;

/// The most face references that all leaves, or vertices that all faces, may add up to. Runs in a
/// file can overlap, so its size alone does not bound them.
pub(crate) fn check_total(lengths: impl Iterator<Item = usize>, what: &str) -> Result<(), Cause> {
    const LIMIT: usize = 1 << 24;
    match lengths.fold(0, usize::saturating_add) {
        ..=LIMIT => Ok(()),
        total => Err(format!("it has {total} {what}, more than the limit of {LIMIT}").into()),
    }
}

/// A negative child is the complement of a leaf.
pub(crate) fn node(plane: Plane, children: [i32; 2]) -> Node {
    Node {
        plane,
        children: children.map(|child| {
            if child < 0 { Child::Leaf(!child as u32) } else { Child::Node(child as u32) }
        }),
    }
}

/// For each face, the model that it belongs to, if that is shown by an entity, or is the world and
/// the face is among those `listed` by open leaves. The games never draw the others.
pub(crate) fn parts_of_faces<'a>(
    face_count: usize,
    listed: impl Iterator<Item = &'a u32>,
    models: impl Iterator<Item = Range<usize>> + Clone,
    entities: &[embrasure_scene::Entity],
) -> Result<Vec<Option<u32>>, Cause> {
    check_total(models.clone().map(|faces| faces.len()), "model faces")?;
    let shown: std::collections::HashSet<u32> =
        entities.iter().filter_map(crate::entities::visible_part).collect();
    let mut parts = vec![None; face_count];
    for (part, faces) in (0..).zip(models).filter(|(part, _)| *part == 0 || shown.contains(part)) {
        parts[faces].fill(Some(part));
    }
    let mut is_listed = vec![false; face_count];
    listed.for_each(|&face| is_listed[face as usize] = true);
    if is_listed.contains(&true) {
        parts
            .iter_mut()
            .zip(is_listed)
            .filter(|(part, is_listed)| **part == Some(0) && !is_listed)
            .for_each(|(part, _)| *part = None);
    }
    Ok(parts)
}
