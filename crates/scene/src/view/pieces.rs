//! Faces that are dealt with one by one: transparent ones, mirrors, and the world's shiny ones.

use super::{Gathered, Look};
use crate::model::Form;
use crate::sort::BatchKey;
use crate::{
    Aabb, Batch, Draw, DrawLists, DrawSource, Instance, Model, PackedFace, Pass, Plane, Scene,
    Sides, Touches,
};
use glam::{Affine3A, Vec3};
use std::ops::Range;

#[derive(Debug, Clone)]
pub(super) struct Piece {
    pub source: DrawSource,
    pub face: u32,
    pub indices: Range<u32>,
    pub instance: Instance,
    /// In the scene.
    pub bounds: Aabb,
    pub touches: Touches,
    pub mirror: Option<u8>,
}

/// The number of the image that a shiny surface at a point reflects, which the lists then ask for.
pub(super) fn probe(look: &Look, point: Vec3, lists: &mut DrawLists) -> u8 {
    let probe = look.options.reflections.then(|| look.scene.probe_for(point)).flatten();
    let number = probe.map_or(0, |probe| probe.slot() as u8 + 1);
    lists.probes |= 1 << number;
    number
}

impl Piece {
    pub fn parts<'a>(&self, scene: &'a Scene) -> Option<(&'a Model, &'a PackedFace, &'a Batch)> {
        let model = scene.model_of(self.source)?;
        let face = &model.faces()[self.face as usize];
        Some((model, face, &model.batches()[face.batch as usize]))
    }

    pub fn transform(&self, scene: &Scene) -> Affine3A {
        let object = self.instance.slot().and_then(|slot| scene.objects.all.at(slot));
        object.map_or(Affine3A::IDENTITY, |(_, object)| object.transform)
    }

    /// Its plane in the scene, if it is flat.
    pub fn plane(&self, scene: &Scene) -> Option<Plane> {
        let Form::Flat(plane) = self.parts(scene)?.1.form else { return None };
        Some(if self.source == DrawSource::Level {
            plane
        } else {
            plane.transformed(&self.transform(scene))
        })
    }

    /// Its draw. What that refers to is added to the lists.
    pub fn draw(
        &self,
        look: &Look,
        (face, batch): (&PackedFace, &Batch),
        lists: &mut DrawLists,
    ) -> Draw {
        let image = match (self.mirror, batch.material.reflection) {
            (Some(mirror), _) => mirror,
            (None, Some(_)) => probe(look, self.bounds.center(), lists),
            (None, None) => 0,
        };
        let triangles = match self.source {
            DrawSource::Level => lists.add_face(self.indices.clone()),
            _ => self.indices.clone(),
        };
        // Sharing the instance lets the world's faces share a draw.
        let (instance, last) = (self.instance.reflecting(image), lists.instances.len() as u32 - 1);
        let is_known =
            self.source == DrawSource::Level && lists.instances[last as usize] == instance;
        let instances = if is_known { last..last + 1 } else { lists.add_instance(instance) };
        Draw {
            source: self.source,
            batch: face.batch,
            triangles,
            instances,
            touches: self.touches,
            sides: Sides::All,
            mirror: self.mirror,
        }
    }
}

/// Hands the pieces that are not transparent to the sorter.
pub(super) fn sort_solid(
    look: &Look,
    Gathered { sorter, pieces }: &mut Gathered,
    lists: &mut DrawLists,
) {
    pieces.retain(|piece| {
        let Some((_, face, batch)) = piece.parts(look.scene) else { return false };
        if batch.pass != Pass::Transparent {
            let distance = piece.bounds.center().distance_squared(look.lens.eye);
            sorter.push_draw(
                BatchKey::new(batch, face.batch),
                distance,
                piece.draw(look, (face, batch), lists),
            );
        }
        batch.pass == Pass::Transparent
    });
}
