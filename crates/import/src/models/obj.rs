//! OBJ models.

use super::beside::Beside;
use super::primitives::{Primitive, distinct};
use crate::{Cause, MAX_LIBRARIES, NOT_FOUND, Report, images};
use embrasure_formats::obj::{Corner, Element, Kind, Map, Mtl, Obj};
use embrasure_formats::{Files, text};
use embrasure_scene::{
    AlphaTest, Blend, Channel, Face, Finish, Material, ModelData, Motion, PrefabData, PrefabNode,
    Sampling, Source, Stage, Texture, Vertex, VertexTint,
};
use glam::{Affine2, Vec2, Vec3};
use image::{RgbaImage, imageops};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// A larger polygon is taken to be convex.
const MOST_CONCAVE_CORNERS: usize = 4096;
/// Cutting up a concave polygon may look at every pair of its corners.
const MOST_CORNER_PAIRS: u64 = 1 << 30;

pub(super) fn import(
    bytes: &[u8],
    beside: &Beside,
    report: &mut Report,
) -> Result<PrefabData, Cause> {
    let mut obj = Obj::parse(&text(bytes))?;
    if obj.elements.is_empty() {
        // A scan's cloud of points.
        obj.corners = (0..obj.positions.len() as u32)
            .map(|position| Corner { position, uv: None, normal: None })
            .collect();
        obj.elements.push(Element {
            kind: Kind::Points,
            corners: 0..obj.corners.len(),
            material: 0,
            smoothing: 0,
        });
    }
    if obj.corners.is_empty() {
        return Err("it has no geometry".into());
    }
    let polygons = obj.elements.iter().filter(|element| element.kind == Kind::Polygon);
    let sizes =
        polygons.map(|polygon| polygon.corners.len()).filter(|&size| size <= MOST_CONCAVE_CORNERS);
    if sizes.map(|size| (size * size) as u64).sum::<u64>() > MOST_CORNER_PAIRS {
        return Err(format!(
            "its polygons have more than the limit of {MOST_CORNER_PAIRS} pairs of corners"
        )
        .into());
    }
    let mut looks = Looks::new(&obj, beside, report)?;
    let mut groups: BTreeMap<_, Vec<&Element>> = BTreeMap::new();
    obj.elements.iter().for_each(|element| {
        groups.entry((element.material, element.kind)).or_default().push(element)
    });
    let (normals, mut data) = (Normals::new(&obj), ModelData::default());
    for ((material, kind), elements) in groups {
        let (primitive, face) = face(&obj, &normals, kind, &elements);
        data.faces.push(Face { material: data.materials.len() as u32, ..primitive.widen(face) });
        data.materials.push(primitive.adapt(looks.material(&obj.materials[material], report)?));
    }
    data.textures = looks.textures;
    let nodes = vec![PrefabNode { part: Some(0), ..PrefabNode::default() }];
    Ok(PrefabData { model: super::model(data)?, nodes, skins: Vec::new(), clips: Vec::new() })
}

fn positions<'a>(obj: &'a Obj, element: &Element) -> impl Iterator<Item = Vec3> + Clone + use<'a> {
    obj.corners[element.corners.clone()]
        .iter()
        .map(|corner| obj.positions[corner.position as usize].0)
}

/// As long as twice its area.
fn polygon_normal(obj: &Obj, element: &Element) -> Vec3 {
    let all = positions(obj, element);
    let first = all.clone().next().unwrap_or_default();
    all.clone().zip(all.skip(1)).map(|(a, b)| (a - first).cross(b - first)).sum()
}

/// For each position in each smoothing group, the sum of its polygons' normals.
struct Normals(FxHashMap<(u32, u32), Vec3>);

impl Normals {
    fn new(obj: &Obj) -> Self {
        let mut sums = FxHashMap::default();
        for element in obj.elements.iter().filter(|element| element.smoothing > 0) {
            let normal = polygon_normal(obj, element);
            for corner in
                obj.corners[element.corners.clone()].iter().filter(|corner| corner.normal.is_none())
            {
                *sums.entry((corner.position, element.smoothing)).or_default() += normal;
            }
        }
        Self(sums)
    }
}

/// Places among a polygon's corners, three for each triangle. It may be concave.
fn triangles(obj: &Obj, element: &Element, normal: Vec3) -> Vec<usize> {
    let (right, up) = normal.any_orthonormal_pair();
    let flat: Vec<Vec2> =
        positions(obj, element).map(|point| Vec2::new(point.dot(right), point.dot(up))).collect();
    let turn = |[a, b, c]: [usize; 3]| (flat[b] - flat[a]).perp_dot(flat[c] - flat[a]);
    let fan = (2..flat.len()).map(|last| [0, last - 1, last]);
    if fan.clone().all(|triangle| turn(triangle) >= 0.0)
        || flat.len() > MOST_CONCAVE_CORNERS
        || !flat.iter().all(|point| point.abs().max_element() < 1e15)
    {
        return fan.flatten().collect();
    }
    let mut places: Vec<usize> = Vec::new();
    earcut::Earcut::new().earcut(
        flat.iter().map(|point| point.as_dvec2().to_array()),
        &[],
        &mut places,
    );
    places
        .as_chunks_mut()
        .0
        .iter_mut()
        .filter(|triangle| turn(**triangle) < 0.0)
        .for_each(|triangle| triangle.reverse());
    places
}

fn face(obj: &Obj, smooth: &Normals, kind: Kind, elements: &[&Element]) -> (Primitive, Face) {
    let corners = elements.iter().flat_map(|element| {
        let flat = polygon_normal(obj, element).normalize_or(Vec3::Y);
        let places = match kind {
            Kind::Polygon => triangles(obj, element, flat),
            Kind::Lines => (1..element.corners.len()).flat_map(|end| [end - 1, end]).collect(),
            Kind::Points => (0..element.corners.len()).collect(),
        };
        places.into_iter().map(move |place| {
            let corner = obj.corners[element.corners.start + place];
            let given = corner.normal.map(|normal| &obj.normals[normal as usize]);
            let normal = given
                .or(smooth.0.get(&(corner.position, element.smoothing)))
                .map_or(flat, |normal| normal.normalize_or(flat));
            (corner.position, corner.uv, normal.to_array().map(f32::to_bits))
        })
    });
    let (distinct, indices) = distinct(corners);
    let vertex = |(position, uv, normal): (u32, Option<u32>, [u32; 3])| {
        let ((position, color), uv) =
            (obj.positions[position as usize], uv.map_or(Vec2::ZERO, |uv| obj.uvs[uv as usize]));
        // Scanners write the colours that they saw, from 0 to 1 or to 255.
        let color = color.map_or(Vec3::ONE, |color| {
            (color / if color.max_element() > 1.001 { 255.0 } else { 1.0 })
                .max(Vec3::ZERO)
                .powf(2.2)
        });
        Vertex {
            color: color.extend(1.0).into(),
            ..Vertex::new(position, normal.map(f32::from_bits).into(), Vec2::new(uv.x, 1.0 - uv.y))
        }
    };
    let primitive = match kind {
        Kind::Polygon => Primitive::Triangles,
        Kind::Lines => Primitive::Lines,
        Kind::Points => Primitive::Points,
    };
    (
        primitive,
        Face { vertices: distinct.into_iter().map(vertex).collect(), indices, ..Face::default() },
    )
}

/// The materials of a model's libraries, and their images.
struct Looks<'a> {
    files: &'a Files,
    known: FxHashMap<String, Mtl>,
    /// By file name. Those that are missing have no entry.
    images: FxHashMap<String, RgbaImage>,
    /// By the names of the image and of its mask.
    places: FxHashMap<(String, Option<String>, bool), u32>,
    textures: Vec<Texture>,
}

impl<'a> Looks<'a> {
    fn new(obj: &Obj, beside: &Beside<'a>, report: &mut Report) -> Result<Self, Cause> {
        let mut known = FxHashMap::default();
        let libraries = distinct(obj.libraries.iter().map(|written| written.trim_matches('"'))).0;
        if libraries.iter().flat_map(|written| written.split_whitespace()).count() > MAX_LIBRARIES {
            return Err(format!(
                "it names more than the limit of {MAX_LIBRARIES} material libraries"
            )
            .into());
        }
        for written in libraries {
            let is_one = matches!(beside.read(written), Ok(Some(_)))
                || written.to_lowercase().matches(".mtl").count() < 2;
            for name in if is_one { vec![written] } else { written.split_whitespace().collect() } {
                let missing = || format!("it {NOT_FOUND}").into();
                let read = beside.read(name).and_then(|bytes| bytes.ok_or_else(missing));
                let warning = match read.map(|bytes| Mtl::parse_all(&text(&bytes))) {
                    Ok((all, _)) if all.is_empty() && obj.materials.len() > 1 => {
                        Some(format!("{name:?} defines no material"))
                    }
                    Ok((all, problem)) => {
                        known.extend(all.into_iter().map(|own| (own.name.clone(), own)));
                        problem.map(|cause| format!("a value in {name:?} is skipped: {cause}"))
                    }
                    Err(cause) => Some(format!("the materials of {name:?} are left out: {cause}")),
                };
                warning.into_iter().for_each(|warning| _ = report.warn(warning));
            }
        }
        let used = obj.materials.iter().filter_map(|name| known.get(name));
        let maps = used
            .flat_map(|used| {
                [&used.diffuse_map, &used.emission_map, &used.opacity_map, &used.bump_map]
            })
            .flatten();
        let (names, files) = (distinct(maps.map(|map| map.file.as_str())).0, beside.files);
        let decoded = images::decode_all(
            files,
            names
                .par_iter()
                .map(|name| images::read_as_any(name, |name| beside.read(name)))
                .collect(),
        )?;
        let images = names
            .into_iter()
            .zip(decoded)
            .filter_map(|(file, found)| Some((file.to_owned(), report.texture(file, found)?.image)))
            .collect();
        Ok(Self { files, known, images, places: Default::default(), textures: Vec::new() })
    }

    fn stage(&mut self, map: &Map, mask: Option<&Map>, channel: Channel) -> Result<Stage, Cause> {
        let name = |map: &Map| self.images.contains_key(&map.file).then(|| map.file.clone());
        let key = (name(map).unwrap_or_default(), mask.and_then(name), channel == Channel::Normal);
        if !self.places.contains_key(&key) {
            let mut image = self.images.get(&key.0).cloned().unwrap_or_else(images::placeholder);
            if let Some(mask) = key.1.as_ref().map(|mask| &self.images[mask]) {
                self.files.spend(image.len() as u64)?;
                let channel = if mask.pixels().any(|pixel| pixel[3] < 255) { 3 } else { 1 };
                let mask = imageops::resize(mask, image.width(), image.height(), imageops::Nearest);
                image
                    .pixels_mut()
                    .zip(mask.pixels())
                    .for_each(|(pixel, mask)| pixel[3] = mask[channel]);
            }
            let texture = images::texture([image])?;
            self.places.insert(key.clone(), self.textures.len() as u32);
            self.textures.push(if key.2 { texture.into_data() } else { texture });
        }
        let sampling = if map.clamped { Sampling::CLAMPED } else { Sampling::default() };
        let mut stage = Stage {
            channel,
            ..Stage::new(
                Source::Texture { index: self.places[&key], sampling, frames_per_second: 0.0 },
                Blend::REPLACE,
            )
        };
        let moved = Affine2::from_scale_angle_translation(
            map.scale,
            0.0,
            Vec2::new(map.offset.x, 1.0 - map.scale.y - map.offset.y),
        );
        stage.motions.extend((moved != Affine2::IDENTITY).then_some(Motion::Transform(moved)));
        Ok(stage)
    }

    fn material(&mut self, name: &str, report: &mut Report) -> Result<Material, Cause> {
        let source = self.known.get(name).cloned().unwrap_or_else(|| {
            if !name.is_empty() && !self.known.is_empty() {
                report.warn(format!("material {name:?} is in no library"));
            }
            Mtl::default()
        });
        let plain = Stage::new(Source::White, Blend::REPLACE);
        let mask = source.opacity_map.as_ref().filter(|mask| self.images.contains_key(&mask.file));
        let mut base = source
            .diffuse_map
            .as_ref()
            .or(mask)
            .map_or(Ok(plain.clone()), |map| self.stage(map, mask, Channel::Color))?;
        // Exporters write black for a colour that a map replaces.
        let diffuse =
            source.diffuse.filter(|color| *color != Vec3::ZERO || source.diffuse_map.is_none());
        // Some write `Tr` for what others call `d`, and nobody means a material to be invisible.
        let opacity =
            source.opacity.filter(|opacity| *opacity > 0.0).map_or(1.0, |opacity| opacity.min(1.0));
        base.color = diffuse
            .unwrap_or(Vec3::splat(if source.diffuse_map.is_some() { 1.0 } else { 0.8 }))
            .extend(opacity);
        base.vertex_color = VertexTint::Multiply;
        match opacity < 1.0 {
            true => base.blend = Blend::ALPHA,
            false => base.alpha_test = mask.map(|_| AlphaTest::AtLeast(0.5)),
        }
        let mut stages = vec![base];
        // The same keywords name grey maps of height, which are not used.
        let is_blue =
            |image: &RgbaImage| image.pixels().any(|pixel| pixel[2] > pixel[0].saturating_add(32));
        if let Some(map) =
            source.bump_map.as_ref().filter(|map| self.images.get(&map.file).is_some_and(is_blue))
        {
            stages.push(self.stage(map, None, Channel::Normal)?);
        }
        match source.emission_map.as_ref() {
            Some(map) if self.images.contains_key(&map.file) => {
                stages.push(self.stage(map, None, Channel::Emission)?)
            }
            None if source.emission != Vec3::ZERO => stages.push(Stage {
                channel: Channel::Emission,
                color: source.emission.extend(1.0),
                ..plain
            }),
            _ => {}
        }
        let shininess = source.shininess.unwrap_or(32.0).clamp(1.0, 1000.0);
        // A wide highlight at full strength would wash the colour out.
        let finish = Some(Finish::Phong {
            specular: source.specular * (shininess / 32.0).min(1.0),
            shininess,
        });
        // OBJ does not say which side is the front.
        Ok(Material {
            name: name.to_owned(),
            double_sided: true,
            finish,
            ..Material::from_stages(stages)
        })
    }
}
