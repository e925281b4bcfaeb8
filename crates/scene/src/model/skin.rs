//! Vertices that follow joints.

use crate::{Aabb, Model};
use glam::{Affine3A, Vec3};
use std::sync::Arc;

/// How much each of four joints moves a vertex.
#[derive(Debug, Clone, Copy, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Influence {
    /// Places in a [`Pose`].
    pub joints: [u16; 4],
    /// They are scaled to add up to one. If all are zero, the vertex stays where it is.
    pub weights: [f32; 4],
}

impl Influence {
    /// The joints that count, with their weights.
    pub(super) fn pulls(self) -> impl Iterator<Item = (usize, f32)> {
        self.joints.map(usize::from).into_iter().zip(self.weights).filter(|(_, pull)| *pull > 0.0)
    }

    pub(super) fn normalized(self) -> Self {
        let weights =
            self.weights.map(|weight| if weight.is_normal() { weight.max(0.0) } else { 0.0 });
        let sum = weights.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        Self { weights: weights.map(|weight| weight / sum), ..self }
    }
}

/// For each joint, where it takes the vertices that follow it, in the model's space. Clones share it.
#[derive(Debug, Clone, PartialEq)]
pub struct Pose(Arc<Vec<Affine3A>>);

impl Pose {
    /// Its transforms. Joints past the last stay at rest.
    pub fn joints(&self) -> &[Affine3A] {
        &self.0
    }

    fn joint(&self, joint: usize) -> &Affine3A {
        self.0.get(joint).unwrap_or(&Affine3A::IDENTITY)
    }
}

impl FromIterator<Affine3A> for Pose {
    fn from_iter<T: IntoIterator<Item = Affine3A>>(joints: T) -> Self {
        Self(Arc::new(joints.into_iter().collect()))
    }
}

impl Model {
    /// A vertex is a weighted mean of where its joints take it, so it stays in the box around those.
    pub(crate) fn posed_bounds(&self, part: u32, pose: &Pose) -> Aabb {
        let Some(part) = self.part(part).filter(|_| !self.influences().is_empty()) else {
            return self.bounds(part);
        };
        let (of_joint, unmoved) = &part.joint_bounds;
        let used = of_joint.iter().enumerate().filter(|(_, bounds)| bounds.is_valid());
        used.fold(*unmoved, |all, (joint, bounds)| all.union(bounds.transformed(pose.joint(joint))))
    }

    /// Where a vertex is in the model's space.
    pub(crate) fn position(&self, vertex: u32, pose: Option<&Pose>) -> Vec3 {
        let rest = self.vertices()[vertex as usize].position;
        let Some((pose, influence)) = pose.zip(self.influences().get(vertex as usize)) else {
            return rest;
        };
        let shift = |(joint, weight)| (pose.joint(joint).transform_point3(rest) - rest) * weight;
        rest + influence.pulls().map(shift).sum::<Vec3>()
    }
}
