//! glTF's hierarchy, with its lights, cameras, skins and animations.

use super::Reader;
use crate::{Cause, Report};
use embrasure_formats::gltf::{self, Document, item};
use embrasure_scene::{
    Camera, Clip, Interpolation, Light, LightKind, Model, PrefabData, PrefabNode, Property, Skin,
    Stance, Track,
};
use glam::{Affine3A, Mat4, Quat, Vec3, Vec4, Vec4Swizzles};

/// For a camera that leaves the picture's shape open.
const ASPECT: f32 = 16.0 / 9.0;
/// Radians. From far enough away, this narrow a view stands in for an orthographic one.
const NARROW: f32 = 0.01;

/// The nodes with parents before children. Each has its parent's place in that order, and whether it is
/// in the scene that shows.
fn ordered(document: &Document) -> Result<Vec<(usize, Option<u32>, bool)>, Cause> {
    let mut has_parent = vec![false; document.nodes.len()];
    for &child in document.nodes.iter().flat_map(|node| &node.children) {
        item(&document.nodes, child, "node")?;
        if std::mem::replace(&mut has_parent[child], true) {
            return Err(format!("node {child} has two parents").into());
        }
    }
    let mut shows = vec![document.scenes.is_empty(); document.nodes.len()];
    if !document.scenes.is_empty() {
        for &root in &item(&document.scenes, document.scene, "scene")?.nodes {
            item(&document.nodes, root, "node")?;
            shows[root] = true;
        }
    }
    let mut order: Vec<_> = (0..has_parent.len())
        .filter(|&node| !has_parent[node])
        .map(|node| (node, None, shows[node]))
        .collect();
    let mut next = 0;
    while let Some(&(node, _, is_shown)) = order.get(next) {
        order.extend(
            document.nodes[node]
                .children
                .iter()
                .map(|&child| (child, Some(next as u32), is_shown || shows[child])),
        );
        next += 1;
    }
    if order.len() < document.nodes.len() {
        Err("a node is its own ancestor".into())
    } else {
        Ok(order)
    }
}

fn light(source: &gltf::Light) -> Light {
    let (inner, outer) = (source.spot.inner_cone_angle, source.spot.outer_cone_angle);
    let kind = match source.kind.as_str() {
        "directional" => LightKind::Sun,
        "spot" => LightKind::Spot { inner, outer },
        _ => LightKind::Point,
    };
    let range = source
        .range
        .filter(|range| *range > 0.0 && kind != LightKind::Sun)
        .unwrap_or(f32::INFINITY);
    Light {
        kind,
        direction: Vec3::NEG_Z,
        brightness: source.intensity,
        ..Light::point(Vec3::ZERO, source.color.into(), range)
    }
}

fn camera(source: &gltf::Camera) -> Option<Camera> {
    let default = Camera::default();
    let camera = match &source.orthographic {
        Some(flat) => {
            let distance = flat.xmag.abs().max(flat.ymag.abs() * ASPECT) / (NARROW / 2.0).tan();
            Camera { eye: Vec3::Z * distance, fov: NARROW, near: distance + flat.znear, ..default }
        }
        None => {
            let gltf::Perspective { yfov, aspect_ratio, znear } = source.perspective;
            let fov =
                ((yfov / 2.0).tan() * aspect_ratio.unwrap_or(ASPECT).max(ASPECT)).atan() * 2.0;
            Camera { fov, near: if znear > 0.0 { znear } else { default.near }, ..default }
        }
    };
    (camera.fov > 0.0 && camera.near.is_normal()).then_some(camera)
}

fn stance(translation: Vec3, rotation: Vec4, scale: Vec3) -> Stance {
    Stance { translation, rotation: Quat::from_vec4(rotation.normalize_or(Vec4::W)), scale }
}

fn copies(reader: &mut Reader, node: &gltf::Node) -> Result<Vec<Affine3A>, Cause> {
    let mut attribute =
        |name: &str| reader.optional(node.extensions.instancing.attributes.get(name));
    let all = [attribute("TRANSLATION")?, attribute("ROTATION")?, attribute("SCALE")?];
    let count = all.iter().flatten().map(|numbers| numbers.len()).max().unwrap_or(0);
    reader.spend(count * 64)?;
    let copy = |index| {
        let [translation, rotation, scale] =
            all.each_ref().map(|numbers| numbers.as_ref()?.get(index));
        stance(
            translation.unwrap_or_default().xyz(),
            rotation.unwrap_or(Vec4::W),
            scale.unwrap_or(Vec4::ONE).xyz(),
        )
        .into()
    };
    Ok((0..count).map(copy).collect())
}

/// `places` has each node's place in the prefab.
fn skin(reader: &mut Reader, source: &gltf::Skin, places: &[u32]) -> Result<Skin, Cause> {
    let matrices = reader.optional(source.inverse_bind_matrices.as_ref())?;
    let matrices = matrices
        .iter()
        .flat_map(|numbers| numbers.all.as_chunks().0)
        .map(|matrix| Affine3A::from_mat4(Mat4::from_cols_array(matrix)));
    let joints = source.joints.iter().zip(matrices.chain(std::iter::repeat(Affine3A::IDENTITY)));
    joints.map(|(&joint, bind)| Ok((*item(places, joint, "node")?, bind))).collect()
}

fn clip(
    reader: &mut Reader,
    source: &gltf::Animation,
    places: &[u32],
    report: &mut Report,
) -> Result<Clip, Cause> {
    let mut clip = Clip { name: source.name.clone(), tracks: Vec::new() };
    for channel in &source.channels {
        let (node, property) = match (channel.target.node, channel.target.path.as_str()) {
            (Some(node), "translation") => (node, Property::Translation),
            (Some(node), "rotation") => (node, Property::Rotation),
            (Some(node), "scale") => (node, Property::Scale),
            (_, path) => {
                report.warn(format!("animations of {path:?} are not played"));
                continue;
            }
        };
        let keys = item(&source.samplers, channel.sampler, "animation sampler")?;
        let interpolation = match keys.interpolation.as_str() {
            "STEP" => Interpolation::Step,
            "CUBICSPLINE" => Interpolation::Cubic,
            _ => Interpolation::Linear,
        };
        let (times, values) = (reader.numbers(keys.input)?, reader.numbers(keys.output)?);
        reader.spend(times.all.len() + values.len() * 4)?;
        clip.tracks.push(Track {
            node: *item(places, node, "node")?,
            property,
            interpolation,
            times: times.all.clone(),
            values: values.iter().collect(),
        });
    }
    Ok(clip)
}

/// A few nodes can name a mesh, and a few bytes copy it, more often than any frame could draw it.
fn check_placed(document: &Document, model: &Model, nodes: &[PrefabNode]) -> Result<(), Cause> {
    let placed = |of_mesh: &dyn Fn(u32) -> u64| {
        let of_node =
            |node: &PrefabNode| Some(of_mesh(node.part?) * node.copies.len().max(1) as u64);
        nodes.iter().filter_map(of_node).fold(0, u64::saturating_add)
    };
    for (what, count, limit) in [
        (
            "primitives",
            placed(&|mesh| document.meshes[mesh as usize].primitives.len() as u64),
            1u64 << 22,
        ),
        ("triangles", placed(&|mesh| model.triangles(mesh).into()), 1 << 31),
    ] {
        if count > limit {
            return Err(format!("it places {count} {what}, more than the limit of {limit}").into());
        }
    }
    Ok(())
}

pub(super) fn convert(
    reader: &mut Reader,
    model: Model,
    report: &mut Report,
) -> Result<PrefabData, Cause> {
    let (document, mut nodes) = (reader.document, Vec::new());
    let mut places = vec![0; document.nodes.len()];
    for (number, parent, shows) in ordered(document)? {
        let source = &document.nodes[number];
        let shown = |index: Option<usize>| index.filter(|_| shows);
        places[number] = nodes.len() as u32;
        nodes.push(PrefabNode {
            name: source.name.clone(),
            parent,
            stance: stance(source.translation.into(), source.rotation.into(), source.scale.into()),
            // Exporters write the identity on nodes that they animate, too.
            matrix: source
                .matrix
                .map(|matrix| Affine3A::from_mat4(Mat4::from_cols_array(&matrix)))
                .filter(|matrix| *matrix != Affine3A::IDENTITY),
            part: shown(source.mesh)
                .map(|mesh| item(&document.meshes, mesh, "mesh").map(|_| mesh as u32))
                .transpose()?,
            copies: copies(reader, source)?,
            skin: source
                .skin
                .map(|skin| item(&document.skins, skin, "skin").map(|_| skin as u32))
                .transpose()?,
            light: shown(source.extensions.punctual.light)
                .map(|index| item(&document.extensions.punctual.lights, index, "light"))
                .transpose()?
                .map(light),
            camera: shown(source.camera)
                .map(|index| item(&document.cameras, index, "camera"))
                .transpose()?
                .and_then(camera),
        });
    }
    check_placed(document, &model, &nodes)?;
    let skins = document
        .skins
        .iter()
        .map(|source| skin(reader, source, &places))
        .collect::<Result<_, _>>()?;
    let clips = document
        .animations
        .iter()
        .map(|source| clip(reader, source, &places, report))
        .collect::<Result<_, _>>()?;
    Ok(PrefabData { model, nodes, skins, clips })
}
