//! Picks the fronts or the backs of a draw on the CPU. The two halves of a glass object then share
//! one draw, and a software driver shades its vertices once instead of twice.

use embrasure_scene::{Batch, Draw, DrawLists, Model, Scene, Sides};
use glam::Vec3A;

/// Once a picture has this many streamed indices, the rest of its glass is drawn twice.
pub(crate) const MOST_PARTED: usize = 1 << 22;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Parting {
    /// In the model's space.
    eye: Vec3A,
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
        let mut eye = Vec3A::from(lists.lens.eye);
        if let Some(slot) = lists.instances.get(draw.instances.start as usize)?.slot() {
            eye = scene.object_in_slot(slot)?.1.transform.inverse().transform_point3a(eye);
        }
        eye.is_finite().then_some(Self { eye, keeps_fronts: draw.sides == Sides::Fronts })
    }

    /// Adds the indices of the triangles that show that side.
    pub fn keep(self, model: &Model, indices: &[u32], kept: &mut Vec<u32>) {
        let vertices = model.vertices();
        let from_eye = |index: u32| Vec3A::from(vertices[index as usize].position) - self.eye;
        for triangle @ &[a, b, c] in indices.as_chunks().0 {
            let [a, b, c] = [from_eye(a), from_eye(b), from_eye(c)];
            if ((b - a).cross(c - a).dot(a) < 0.0) == self.keeps_fronts {
                kept.extend_from_slice(triangle);
            }
        }
    }
}
