//! Orders a model's indices into the runs that are culled, sorted and drawn.

use super::{Face, Influence, Lod, PackedFace};
use crate::{Aabb, Batch, Bvh, Pass, Plane, Vertex};
use glam::Vec3;
use std::ops::Range;
use std::sync::OnceLock;

/// The most triangles of a solid run. Larger faces are split, so that parts of them can be culled.
const RUN_TRIANGLES: usize = 512;

/// Indices that are culled and sorted together.
#[derive(Debug, Clone)]
pub(crate) struct Run {
    pub batch: u32,
    /// The first of its faces. One that is transparent or a mirror has no other.
    pub face: u32,
    pub indices: Range<u32>,
    pub bounds: Aabb,
    /// Set if nothing of it shows from behind this plane.
    pub plane: Option<Plane>,
}

#[derive(Debug, Clone)]
pub(crate) struct Part {
    pub bounds: Aabb,
    pub indices: Range<u32>,
    pub runs: Vec<Run>,
    /// Its stand-ins, finest first.
    pub coarser: Vec<Lod>,
    /// The box around the vertices that each joint moves, and around those that none does.
    pub joint_bounds: (Vec<Aabb>, Aabb),
    /// Of its triangles, once a trace has needed it.
    pub triangle_index: OnceLock<Bvh>,
    /// Whether its shadow casters enclose a volume, once a shadow has needed to know.
    pub is_closed: OnceLock<bool>,
}

impl Default for Part {
    fn default() -> Self {
        Self {
            bounds: Aabb::EMPTY,
            indices: 0..0,
            runs: Vec::new(),
            coarser: Vec::new(),
            joint_bounds: (Vec::new(), Aabb::EMPTY),
            triangle_index: OnceLock::new(),
            is_closed: OnceLock::new(),
        }
    }
}

impl Part {
    /// Whether it is worth culling run by run even where it could be instanced.
    pub fn is_huge(&self) -> bool {
        self.indices.len() > RUN_TRIANGLES * 3 * 64
    }

    fn add_influences(&mut self, vertices: &[Vertex], influences: &[Influence]) {
        let (of_joint, unmoved) = &mut self.joint_bounds;
        for (number, vertex) in vertices.iter().enumerate() {
            let point = Aabb::around([vertex.position]);
            let influence = influences.get(number).copied().unwrap_or_default();
            if influence.weights == [0.0; 4] {
                *unmoved = unmoved.union(point);
            }
            for (joint, _) in influence.pulls() {
                of_joint.resize(of_joint.len().max(joint + 1), Aabb::EMPTY);
                of_joint[joint] = of_joint[joint].union(point);
            }
        }
    }
}

/// Halves the items across their longest axis until each piece has at most `most`, and hands the
/// pieces on in order. All but the last are full.
pub(crate) fn split_by_place(
    items: &mut [(Vec3, u32)],
    most: usize,
    piece: &mut impl FnMut(&[(Vec3, u32)]),
) {
    if items.len() <= most {
        items.sort_unstable_by_key(|(_, number)| *number);
        return piece(items);
    }
    let axis = Aabb::around(items.iter().map(|(center, _)| *center)).half_size().max_position();
    let half = items.len().div_ceil(most) / 2 * most;
    items.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = items.split_at_mut(half);
    split_by_place(low, most, piece);
    split_by_place(high, most, piece);
}

/// Appends a face's indices, and returns its runs.
fn append(
    number: usize,
    source: &Face,
    face: &PackedFace,
    whole: bool,
    indices: &mut Vec<u32>,
) -> Vec<Run> {
    let (first, triangles) = (indices.len() as u32, source.indices.as_chunks::<3>().0);
    let run = |indices, bounds| Run {
        batch: face.batch,
        face: number as u32,
        indices,
        bounds,
        plane: face.plane,
    };
    if whole || triangles.len() <= RUN_TRIANGLES {
        indices.extend(source.indices.iter().map(|index| index + face.vertices.start));
        return vec![run(first..indices.len() as u32, face.bounds)];
    }
    let position = |index: u32| source.vertices[index as usize].position;
    let mut items: Vec<_> =
        triangles.iter().map(|t| t.map(position).iter().sum()).zip(0..).collect();
    let mut runs = Vec::new();
    split_by_place(&mut items, RUN_TRIANGLES, &mut |piece| {
        let corners = piece.iter().flat_map(|&(_, triangle)| triangles[triangle as usize]);
        let first = indices.len() as u32;
        indices.extend(corners.clone().map(|index| index + face.vertices.start));
        runs.push(run(first..indices.len() as u32, Aabb::around(corners.map(position))));
    });
    runs
}

/// Orders the indices by part and batch, so that a part takes one draw for each solid batch, and
/// then by the axis that they face along, so that those turned away can be left out in runs.
pub(super) fn lay_out(
    sources: &[Face],
    faces: &mut [PackedFace],
    batches: &[Batch],
) -> (Vec<u32>, Vec<Part>) {
    let part_count = faces.iter().map(|face| face.part as usize + 1).max().unwrap_or(0);
    let mut parts = vec![Part::default(); part_count];
    let is_skinned = sources.iter().any(|face| !face.influences.is_empty());
    let axis = |plane: Option<Plane>| plane.and_then(Plane::axis);
    let is_drawn = |face: &PackedFace| !batches[face.batch as usize].material.stages.is_empty();
    let mut order: Vec<usize> = (0..faces.len()).collect();
    order.sort_by_cached_key(|&number| {
        let face = &faces[number];
        (!is_drawn(face), face.part, face.batch, axis(face.plane))
    });

    let mut indices = Vec::with_capacity(sources.iter().map(|face| face.indices.len()).sum());
    for number in order.into_iter().filter(|&number| !sources[number].indices.is_empty()) {
        let (face, source) = (&mut faces[number], &sources[number]);
        let (batch, first) = (&batches[face.batch as usize], indices.len() as u32);
        let stands_alone = batch.pass == Pass::Transparent || batch.material.is_mirror();
        let whole = stands_alone || !batch.material.deforms.is_empty();
        let runs = append(number, source, face, whole, &mut indices);
        face.all_indices = first..indices.len() as u32;
        if !is_drawn(face) {
            continue;
        }
        face.indices = face.all_indices.clone();
        if runs.len() > 1 {
            face.pieces = runs.iter().map(|run| (run.indices.clone(), run.bounds)).collect();
        }

        let part = &mut parts[face.part as usize];
        part.bounds = part.bounds.union(face.bounds);
        part.indices =
            if part.runs.is_empty() { first } else { part.indices.start }..face.indices.end;
        if is_skinned {
            part.add_influences(&source.vertices, &source.influences);
        }
        for next in runs {
            let joins = |run: &&mut Run| {
                (run.batch, axis(run.plane)) == (next.batch, axis(next.plane))
                    && !stands_alone
                    && run.indices.len() + next.indices.len() <= RUN_TRIANGLES * 3
            };
            let Some(run) = part.runs.last_mut().filter(joins) else {
                part.runs.push(next);
                continue;
            };
            let rearmost = |(a, b): (Plane, Plane)| if a.offset < b.offset { a } else { b };
            run.plane =
                run.plane.zip(next.plane).map(rearmost).filter(|_| axis(next.plane).is_some());
            run.indices.end = next.indices.end;
            run.bounds = run.bounds.union(next.bounds);
        }
    }
    (indices, parts)
}
