//! Triangles with their materials and textures: the geometry of a level or an object.

use crate::batch::{batch_materials, group_textures};
use crate::{
    Aabb, Batch, Invalid, Material, Pass, Plane, Source, Texture, TextureGroup, TextureSlot,
    require,
};
use glam::{Vec2, Vec3};
use std::ops::Range;
use std::sync::{Arc, Weak};

/// A corner of a triangle.
#[derive(Debug, Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// In metres.
    pub position: Vec3,
    /// Of length one, except in sprites.
    pub normal: Vec3,
    /// Texture coordinates; (0, 0) is the top left corner and (1, 1) the bottom right.
    pub uv: Vec2,
    /// Lightmap coordinates, likewise.
    pub lightmap_uv: Vec2,
    /// Red, green, blue and alpha in the scene's colour space; 1 leaves a colour as it is.
    pub color: [f32; 4],
    /// Which light style scales each of the face's lightmaps.
    pub styles: [u8; 4],
    /// How far right of the one before each further lightmap lies, in lightmap coordinates.
    pub style_step: f32,
}

impl Vertex {
    /// A white vertex with no lightmap.
    pub fn new(position: Vec3, normal: Vec3, uv: Vec2) -> Self {
        Self { position, normal, uv, color: [1.0; 4], ..bytemuck::Zeroable::zeroed() }
    }
}

/// Triangles of one material that are culled and sorted together.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Face {
    /// Its place in the model's materials.
    pub material: u32,
    /// The part of the model it belongs to. An object shows one part; a level's world is part 0.
    pub part: u32,
    /// The corners.
    pub vertices: Vec<Vertex>,
    /// Three for each triangle, counter-clockwise seen from the front.
    pub indices: Vec<u32>,
}

impl Face {
    /// A convex polygon, wound counter-clockwise, with material and part 0.
    pub fn polygon(vertices: Vec<Vertex>) -> Self {
        let indices = (2..vertices.len() as u32).flat_map(|i| [0, i - 1, i]).collect();
        Self { vertices, indices, ..Self::default() }
    }

    /// A plane that the eye must be in front of to see the front of any triangle, if they are flat.
    fn plane(&self) -> Option<Plane> {
        let corner = |index: u32| self.vertices[index as usize].position;
        let areas = || {
            self.indices
                .chunks_exact(3)
                .map(|t| (corner(t[1]) - corner(t[0])).cross(corner(t[2]) - corner(t[0])))
        };
        let plane =
            Plane::through(self.vertices.first()?.position, areas().sum::<Vec3>().try_normalize()?);
        let flat = self.vertices.iter().all(|v| plane.distance(v.position).abs() < 1e-3);
        (flat && areas().all(|area| area.dot(plane.normal) > -1e-5)).then_some(plane)
    }
}

/// What a [`Model`] is made from.
#[derive(Debug, Clone, Default)]
pub struct ModelData {
    /// The geometry.
    pub faces: Vec<Face>,
    /// What the faces refer to.
    pub materials: Vec<Material>,
    /// What the materials refer to.
    pub textures: Vec<Texture>,
    /// Baked light. Without it, lightmap stages change nothing.
    pub lightmap: Option<Texture>,
}

/// A face inside a [`Model`].
#[derive(Debug, Clone)]
pub struct PackedFace {
    /// Its place in [`Model::materials`].
    pub material: u32,
    /// Its place in [`Model::batches`].
    pub batch: u32,
    /// The part it belongs to.
    pub part: u32,
    /// Its stretch of [`Model::vertices`].
    pub vertices: Range<u32>,
    /// Its stretch of [`Model::indices`]; empty if its material draws nothing.
    pub indices: Range<u32>,
    /// Holds it however its material moves it.
    pub bounds: Aabb,
    /// Set if nothing of the face shows from behind this plane.
    pub plane: Option<Plane>,
}

/// Indices of one part that are culled and sorted together.
#[derive(Debug, Clone)]
pub(crate) struct Run {
    pub batch: u32,
    pub indices: Range<u32>,
    pub bounds: Aabb,
    /// Set if nothing of it shows from behind this plane.
    pub plane: Option<Plane>,
}

#[derive(Debug, Clone)]
pub(crate) struct Part {
    pub bounds: Aabb,
    pub triangles: u32,
    pub runs: Vec<Run>,
}

#[derive(Debug)]
struct Packed {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
    faces: Vec<PackedFace>,
    parts: Vec<Part>,
    materials: Vec<Material>,
    textures: Vec<Texture>,
    lightmap: Option<Texture>,
    groups: Vec<TextureGroup>,
    slots: Vec<TextureSlot>,
    batches: Vec<Batch>,
}

/// Checked, unchanging geometry. Clones share it, and a renderer uploads it once.
#[derive(Debug, Clone)]
pub struct Model(Arc<Packed>);

/// Identifies a [`Model`] without keeping it alive, for use as a cache key.
#[derive(Debug, Clone)]
pub struct WeakModel(Weak<Packed>);

impl WeakModel {
    /// Whether any clone of the model is left.
    pub fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }
}

impl PartialEq for WeakModel {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

impl Eq for WeakModel {}

impl std::hash::Hash for WeakModel {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.as_ptr().hash(state);
    }
}

impl ModelData {
    fn check(&self) -> Result<(), Invalid> {
        require!(
            self.materials.len() <= Model::MAX_MATERIALS,
            "{} materials are more than the limit of {}",
            self.materials.len(),
            Model::MAX_MATERIALS
        );
        for Material { name, stages, deforms, .. } in &self.materials {
            require!(
                stages.len() <= Material::MAX_STAGES && deforms.len() <= Material::MAX_DEFORMS,
                "material {name:?} has more than {} stages or {} deforms",
                Material::MAX_STAGES,
                Material::MAX_DEFORMS
            );
            for stage in stages {
                let exists = match stage.source {
                    Source::White => true,
                    Source::Lightmap { styles } => styles <= 4,
                    Source::Texture { index, .. } => (index as usize) < self.textures.len(),
                };
                require!(
                    exists,
                    "material {name:?} samples {:?}, which does not exist",
                    stage.source
                );
            }
        }
        for (number, face) in self.faces.iter().enumerate() {
            require!(
                (face.material as usize) < self.materials.len(),
                "face {number} has no such material"
            );
            require!(face.part < Model::MAX_PARTS, "face {number} is in a part past the limit");
            require!(
                face.indices.len().is_multiple_of(3)
                    && face.indices.iter().all(|&i| (i as usize) < face.vertices.len()),
                "the indices of face {number} are not triangles of its vertices"
            );
            require!(
                face.vertices.iter().all(|v| v.position.is_finite()),
                "face {number} has a vertex that is not a finite number"
            );
        }
        Ok(())
    }
}

impl Model {
    /// The most materials in a model.
    pub const MAX_MATERIALS: usize = 16_000;
    /// The most parts in a model.
    pub const MAX_PARTS: u32 = 1 << 16;

    /// Checks and packs the data. Faces keep their numbers.
    pub fn new(data: ModelData) -> Result<Self, Invalid> {
        data.check()?;
        let ModelData { faces: sources, mut materials, textures, lightmap } = data;
        materials.iter_mut().for_each(drop_hidden_stages);
        let (groups, slots) = group_textures(&textures);
        let (batches, batch_of_material) = batch_materials(&materials, &slots);

        let mut vertices = Vec::with_capacity(sources.iter().map(|f| f.vertices.len()).sum());
        let faces = sources.iter().map(|face| {
            let material = &materials[face.material as usize];
            let first = vertices.len() as u32;
            vertices.extend_from_slice(&face.vertices);
            let normal = face.vertices.iter().map(|v| v.normal.length()).fold(0.0, f32::max);
            let reach = material.deforms.iter().map(|deform| deform.reach(normal)).sum();
            PackedFace {
                material: face.material,
                batch: batch_of_material[face.material as usize],
                part: face.part,
                vertices: first..vertices.len() as u32,
                indices: 0..0,
                bounds: Aabb::around(face.vertices.iter().map(|v| v.position)).grown(reach),
                plane: face
                    .plane()
                    .filter(|_| !material.double_sided && material.deforms.is_empty()),
            }
        });
        let mut faces: Vec<PackedFace> = faces.collect();
        let (indices, parts) = lay_out_indices(&sources, &mut faces, &batches);
        let packed = Packed {
            vertices,
            indices,
            faces,
            parts,
            materials,
            textures,
            lightmap,
            groups,
            slots,
            batches,
        };
        Ok(Self(Arc::new(packed)))
    }

    /// A model of one face and one untextured material.
    pub fn single(face: Face, material: Material) -> Result<Self, Invalid> {
        Self::new(ModelData {
            faces: vec![face],
            materials: vec![material],
            ..ModelData::default()
        })
    }

    /// Every face's vertices.
    pub fn vertices(&self) -> &[Vertex] {
        &self.0.vertices
    }

    /// Every face's triangles, as places in [`vertices`](Self::vertices).
    pub fn indices(&self) -> &[u32] {
        &self.0.indices
    }

    /// The faces, in the order given.
    pub fn faces(&self) -> &[PackedFace] {
        &self.0.faces
    }

    /// The materials, less any stage that a later one hides.
    pub fn materials(&self) -> &[Material] {
        &self.0.materials
    }

    /// The textures.
    pub fn textures(&self) -> &[Texture] {
        &self.0.textures
    }

    /// The baked light.
    pub fn lightmap(&self) -> Option<&Texture> {
        self.0.lightmap.as_ref()
    }

    /// The textures, grouped by size.
    pub fn texture_groups(&self) -> &[TextureGroup] {
        &self.0.groups
    }

    /// Where each texture is among the groups.
    pub fn texture_slots(&self) -> &[TextureSlot] {
        &self.0.slots
    }

    /// The materials, grouped by what can share a draw.
    pub fn batches(&self) -> &[Batch] {
        &self.0.batches
    }

    /// The box around a part; empty if the part draws nothing.
    pub fn bounds(&self, part: u32) -> Aabb {
        self.part(part).map_or(Aabb::EMPTY, |part| part.bounds)
    }

    /// The corners of each triangle of one of its faces.
    pub fn triangles_of(&self, face: &PackedFace) -> impl Iterator<Item = [Vec3; 3]> {
        let indices =
            self.indices()[face.indices.start as usize..face.indices.end as usize].as_chunks().0;
        indices
            .iter()
            .map(|triangle| triangle.map(|index| self.vertices()[index as usize].position))
    }

    /// Whether the point is on one of its faces, give or take `margin` metres.
    pub fn covers(&self, face: &PackedFace, point: Vec3, margin: f32) -> bool {
        face.bounds.distance(point) <= margin
            && self.triangles_of(face).any(|[a, b, c]| {
                let normal = (b - a).cross(c - a).normalize();
                let is_inside = |(from, to): (Vec3, Vec3)| {
                    (to - from).cross(point - from).dot(normal) >= -margin * from.distance(to)
                };
                normal.dot(point - a).abs() <= margin
                    && [(a, b), (b, c), (c, a)].into_iter().all(is_inside)
            })
    }

    /// A key that stands for this model and its clones.
    pub fn downgrade(&self) -> WeakModel {
        WeakModel(Arc::downgrade(&self.0))
    }

    pub(crate) fn part(&self, part: u32) -> Option<&Part> {
        self.0.parts.get(part as usize)
    }

    pub(crate) fn triangles(&self, part: u32) -> u32 {
        self.part(part).map_or(0, |part| part.triangles)
    }
}

/// Each stage costs a texture sample, seen or not. A first stage that cuts holes always counts.
fn drop_hidden_stages(material: &mut Material) {
    let stages = &mut material.stages;
    let keep_first = usize::from(stages.first().is_some_and(|stage| stage.alpha_test.is_some()));
    if let Some(cover) =
        stages.iter().rposition(|stage| stage.covers() && stage.alpha_test.is_none())
    {
        stages.drain(keep_first..cover);
    }
}

/// Orders the indices by part and batch, so that a part takes one draw for each solid batch, and
/// then by the axis that they face along, so that those turned away can be left out in runs.
fn lay_out_indices(
    sources: &[Face],
    faces: &mut [PackedFace],
    batches: &[Batch],
) -> (Vec<u32>, Vec<Part>) {
    let part_count = faces.iter().map(|face| face.part as usize + 1).max().unwrap_or(0);
    let mut parts = vec![Part { bounds: Aabb::EMPTY, triangles: 0, runs: Vec::new() }; part_count];
    let mut order: Vec<usize> = (0..faces.len()).collect();
    order.sort_by_key(|&face| {
        (faces[face].part, faces[face].batch, faces[face].plane.and_then(Plane::axis))
    });

    let mut indices = Vec::with_capacity(sources.iter().map(|face| face.indices.len()).sum());
    for number in order {
        let (face, source) = (&mut faces[number], &sources[number]);
        let batch = &batches[face.batch as usize];
        if batch.material.stages.is_empty() || source.indices.is_empty() {
            continue;
        }
        let first = indices.len() as u32;
        indices.extend(source.indices.iter().map(|index| index + face.vertices.start));
        face.indices = first..indices.len() as u32;

        let part = &mut parts[face.part as usize];
        part.bounds = part.bounds.union(face.bounds);
        part.triangles += source.indices.len() as u32 / 3;
        match part.runs.last_mut() {
            Some(run)
                if (run.batch, run.plane.and_then(Plane::axis))
                    == (face.batch, face.plane.and_then(Plane::axis))
                    && batch.pass != Pass::Transparent =>
            {
                let rearmost = |(a, b): (Plane, Plane)| if a.offset < b.offset { a } else { b };
                run.plane = run
                    .plane
                    .zip(face.plane)
                    .map(rearmost)
                    .filter(|_| face.plane.and_then(Plane::axis).is_some());
                run.indices.end = face.indices.end;
                run.bounds = run.bounds.union(face.bounds);
            }
            _ => part.runs.push(Run {
                batch: face.batch,
                indices: face.indices.clone(),
                bounds: face.bounds,
                plane: face.plane,
            }),
        }
    }
    (indices, parts)
}
