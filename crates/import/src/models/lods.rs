//! Generates levels of detail with meshoptimizer.

use super::primitives::reindexed;
use embrasure_scene::{Face, Invalid, Lod, Model, ModelData, Vertex};
use meshopt::{SimplifyOptions, VertexDataAdapter};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// A part with fewer triangles gains too little.
const FEWEST_TRIANGLES: usize = 96;
/// Each level aims for this share of the triangles of the one before.
const STEP: f32 = 0.4;
/// For the numbers of a vertex from its normal to its colour: the share of the face's size that a
/// change by 1 counts as.
const WEIGHTS: [f32; 11] = [0.2, 0.2, 0.2, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1];

/// The model with coarser stand-ins for each of its detailed parts that has none. Loaded models have
/// them already.
pub fn with_generated_lods(model: &Model) -> Result<Model, Invalid> {
    model.edited(|data| *data = added(std::mem::take(data)))
}

/// A coarser face, and the most metres by which it differs.
fn simplified(face: &Face, options: SimplifyOptions) -> (Face, f32) {
    let Ok(positions) =
        VertexDataAdapter::new(bytemuck::cast_slice(&face.vertices), size_of::<Vertex>(), 0)
    else {
        return (face.clone(), 0.0);
    };
    let attributes: Vec<f32> = face
        .vertices
        .iter()
        .flat_map(|vertex| {
            &bytemuck::cast_slice::<_, f32>(std::slice::from_ref(vertex))[3..][..WEIGHTS.len()]
        })
        .map(|&n| if n.is_finite() { n } else { 0.0 })
        .collect();
    let (wanted, mut error) = ((face.indices.len() as f32 * STEP) as usize, 0.0);
    let unlocked = vec![false; face.vertices.len()];
    let indices = meshopt::simplify_with_attributes_and_locks(
        &face.indices,
        &positions,
        &attributes,
        &WEIGHTS,
        size_of_val(&WEIGHTS),
        &unlocked,
        wanted,
        0.25,
        options,
        Some(&mut error),
    );
    // The library gives a root mean square, and the worst place is about twice as far off.
    (reindexed(face, indices), 2.0 * error * meshopt::simplify_scale(&positions))
}

/// Each level's faces and error.
fn levels(faces: &[&Face]) -> Vec<(Vec<Face>, f32)> {
    let count = |faces: &[&Face]| faces.iter().map(|face| face.indices.len() / 3).sum::<usize>();
    // Faces must still meet where their materials change.
    let mut options =
        if faces.len() > 1 { SimplifyOptions::LockBorder } else { SimplifyOptions::None };
    // Joints bend what is flat at rest.
    options.set(SimplifyOptions::Regularize, faces.iter().any(|face| !face.influences.is_empty()));
    let mut all: Vec<(Vec<Face>, f32)> = Vec::new();
    while all.len() < Model::MAX_LODS {
        let (finer, so_far) = all
            .last()
            .map_or((faces.to_vec(), 0.0), |(faces, error)| (faces.iter().collect(), *error));
        if count(&finer) < FEWEST_TRIANGLES {
            break;
        }
        let (coarser, errors): (Vec<Face>, Vec<f32>) =
            finer.par_iter().map(|face| simplified(face, options)).unzip();
        let error = so_far + errors.into_iter().fold(0.0, f32::max);
        if !(1..count(&finer) * 3 / 4).contains(&count(&coarser.iter().collect::<Vec<_>>()))
            || !error.is_finite()
        {
            break;
        }
        all.push((coarser, error));
    }
    all
}

pub(super) fn added(mut data: ModelData) -> ModelData {
    let mut parts: BTreeMap<u32, Vec<&Face>> = BTreeMap::new();
    data.faces.iter().for_each(|face| parts.entry(face.part).or_default().push(face));
    let first = parts.last_key_value().map_or(0, |(part, _)| part.saturating_add(1));
    data.lods
        .iter()
        .flat_map(|lod| [lod.part, lod.stand_in])
        .for_each(|part| _ = parts.remove(&part));
    // A wave needs the vertices that it moves.
    let is_suitable = |face: &&Face| {
        data.materials
            .get(face.material as usize)
            .is_some_and(|material| material.deforms.is_empty())
            && face.vertices.iter().all(|vertex| vertex.position.is_finite())
    };
    let suitable = parts.into_par_iter().filter(|(_, faces)| faces.iter().all(is_suitable));
    let generated: Vec<_> = suitable
        .flat_map_iter(|(part, faces)| levels(&faces).into_iter().map(move |level| (part, level)))
        .collect();
    for (next, (part, (faces, error))) in (first..Model::MAX_PARTS).zip(generated) {
        data.faces.extend(faces.into_iter().map(|face| Face { part: next, ..face }));
        data.lods.push(Lod { part, stand_in: next, error });
    }
    data
}
