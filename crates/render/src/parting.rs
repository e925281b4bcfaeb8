//! Picks the fronts or the backs of a draw on the CPU. The two halves of a glass object then share
//! one draw, and a software driver shades its vertices once instead of twice.

use embrasure_scene::{Batch, Draw, DrawLists, Model, Scene, Sides};
use glam::Vec3;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Parting {
    /// In the model's space.
    eye: Vec3,
    keeps_fronts: bool,
}

impl Parting {
    /// For a draw of one side of one thing, whose vertices are where its model says.
    pub fn of(scene: &Scene, lists: &DrawLists, draw: &Draw, batch: &Batch) -> Option<Self> {
        if draw.sides == Sides::All
            || draw.instances.len() != 1
            || !batch.material.deforms.is_empty()
        {
            return None;
        }
        let mut eye = lists.lens.eye;
        if let Some(slot) = lists.instances.get(draw.instances.start as usize)?.slot() {
            eye = scene.object_in_slot(slot)?.1.transform.inverse().transform_point3(eye);
        }
        eye.is_finite().then_some(Self { eye, keeps_fronts: draw.sides == Sides::Fronts })
    }

    /// The indices of the triangles that show that side.
    pub fn kept<'a>(self, model: &'a Model, indices: &'a [u32]) -> impl Iterator<Item = &'a u32> {
        let (vertices, triangles) = (model.vertices(), indices.as_chunks::<3>().0.iter());
        let is_kept = move |triangle: &&[u32; 3]| {
            let [a, b, c] = triangle.map(|index| vertices[index as usize].position);
            ((b - a).cross(c - a).dot(self.eye - a) > 0.0) == self.keeps_fronts
        };
        triangles.filter(is_kept).flatten()
    }
}
