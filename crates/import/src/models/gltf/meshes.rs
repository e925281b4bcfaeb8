//! Each mesh becomes a part, and each of its primitives a face.

use super::materials::Looks;
use super::{Numbers, Reader};
use crate::Cause;
use crate::models::primitives::{MOST_VERTICES, Primitive, distinct};
use embrasure_formats::gltf;
use embrasure_scene::{Face, Influence, ModelData, Vertex};
use glam::{Vec4, Vec4Swizzles};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The indices of strips, loops and fans, as plain lists.
fn listed(mode: u32, mut all: Vec<u32>) -> Result<(Primitive, Vec<u32>), Cause> {
    let thirds = 2..all.len();
    Ok(match mode {
        0 => (Primitive::Points, all),
        1 => (Primitive::Lines, all),
        2 | 3 => {
            all.extend(all.first().copied().filter(|_| mode == 2));
            (Primitive::Lines, all.windows(2).flatten().copied().collect())
        }
        4 => (Primitive::Triangles, all.as_chunks::<3>().0.as_flattened().to_vec()),
        5 => (
            Primitive::Triangles,
            thirds.flat_map(|i| [all[i - 2 + i % 2], all[i - 1 - i % 2], all[i]]).collect(),
        ),
        6 => (Primitive::Triangles, thirds.flat_map(|i| [all[0], all[i - 1], all[i]]).collect()),
        _ => return Err(format!("{mode} is not a primitive mode").into()),
    })
}

fn face(
    reader: &mut Reader,
    source: &gltf::Primitive,
    weights: &[f32],
) -> Result<(Primitive, Face), Cause> {
    let mut attribute = |name: &str| reader.optional(source.attributes.get(name));
    let Some(positions) = attribute("POSITION")? else {
        return Ok((Primitive::Triangles, Face::default()));
    };
    let (normals, uv, second_uv, colors) = (
        attribute("NORMAL")?,
        attribute("TEXCOORD_0")?,
        attribute("TEXCOORD_1")?,
        attribute("COLOR_0")?,
    );
    let skins = [
        attribute("JOINTS_0")?.zip(attribute("WEIGHTS_0")?),
        attribute("JOINTS_1")?.zip(attribute("WEIGHTS_1")?),
    ];
    let indices = reader.optional(source.indices.as_ref())?;
    let count = indices.as_ref().map_or(positions.len(), |indices| indices.all.len());
    if positions.len() > MOST_VERTICES {
        return Err(format!("it has more than {MOST_VERTICES} vertices").into());
    }
    reader.spend(count * if source.mode == 4 { 1 } else { 3 })?;
    let indices = indices.map_or_else(
        || (0..count as u32).collect(),
        |indices| indices.all.iter().map(|&index| index as u32).collect(),
    );
    let (primitive, indices) = listed(source.mode, indices)?;
    // Primitives often share one long list of vertices.
    let (used, indices) = distinct(indices);
    let copies = match primitive {
        Primitive::Triangles if normals.is_some() => used.len(),
        Primitive::Triangles => indices.len(),
        _ => indices.len() * 4,
    };
    reader.spend(copies * 8)?;

    let at = |numbers: &Option<Rc<Numbers>>, index: u32| numbers.as_ref()?.get(index as usize);
    let vertex = |&index: &u32| {
        let position = positions.get(index as usize).ok_or("an index is past the last vertex")?;
        let [normal, uv, second_uv] =
            [&normals, &uv, &second_uv].map(|numbers| at(numbers, index).unwrap_or_default());
        let color = at(&colors, index).unwrap_or(Vec4::ONE).into();
        Ok(Vertex {
            lightmap_uv: second_uv.xy(),
            color,
            ..Vertex::new(position.xyz(), normal.xyz(), uv.xy())
        })
    };
    let mut face = Face {
        vertices: used.iter().map(vertex).collect::<Result<_, Cause>>()?,
        indices,
        ..Face::default()
    };
    for (target, &weight) in
        source.targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0)
    {
        let (shifts, turns) =
            (reader.optional(target.get("POSITION"))?, reader.optional(target.get("NORMAL"))?);
        reader.spend(used.len())?;
        for (vertex, &index) in face.vertices.iter_mut().zip(&used) {
            vertex.position += at(&shifts, index).unwrap_or_default().xyz() * weight;
            vertex.normal += at(&turns, index).unwrap_or_default().xyz() * weight;
        }
    }
    let influence = |&index: &u32| {
        let mut pulls = [(0.0, 0.0); 8];
        for (pulls, (joints, weights)) in
            pulls.as_chunks_mut::<4>().0.iter_mut().zip(skins.iter().flatten())
        {
            let [joints, weights] =
                [joints, weights].map(|numbers| numbers.get(index as usize).unwrap_or_default());
            *pulls = std::array::from_fn(|n| (joints[n], weights[n]));
        }
        pulls.sort_by(|a, b| b.1.total_cmp(&a.1));
        // A joint that does not pull may have any number.
        Influence {
            joints: std::array::from_fn(|n| if pulls[n].1 > 0.0 { pulls[n].0 as u16 } else { 0 }),
            weights: std::array::from_fn(|n| pulls[n].1),
        }
    };
    face.influences.extend(used.iter().filter(|_| skins[0].is_some()).map(influence));
    Ok((
        primitive,
        if primitive == Primitive::Triangles && normals.is_none() {
            face.flat_shaded()
        } else {
            primitive.widen(face)
        },
    ))
}

pub(super) fn convert(reader: &mut Reader, looks: Looks) -> Result<ModelData, Cause> {
    let (mut data, mut known) = (ModelData::default(), FxHashMap::default());
    for (part, mesh) in (0..).zip(&reader.document.meshes) {
        for source in &mesh.primitives {
            let (primitive, face) = face(reader, source, &mesh.weights)
                .map_err(|cause| format!("mesh {part}: {cause}"))?;
            let (has_colors, next) =
                (source.attributes.contains_key("COLOR_0"), data.materials.len() as u32);
            let material = *known.entry((source.material, has_colors, primitive)).or_insert(next);
            if material == next {
                data.materials.push(primitive.adapt(looks.material(source.material, has_colors)?));
            }
            data.faces.push(Face { material, part, ..face });
        }
    }
    Ok(ModelData { textures: looks.textures, ..data })
}
