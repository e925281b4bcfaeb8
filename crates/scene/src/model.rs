//! Triangles with their materials and textures: the geometry of a level or an object.

mod form;
mod layout;
mod skin;

pub(crate) use form::Form;
pub(crate) use layout::{Part, Run, split_by_place};
pub use skin::{Influence, Pose};

use crate::batch::{batch_materials, group_textures};
use crate::{
    Aabb, Batch, Channel, Identity, Invalid, Material, Pass, Plane, Source, Texture, TextureGroup,
    TextureSlot, require,
};
use glam::{Vec2, Vec3};
use std::ops::Range;
use std::sync::Arc;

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

    /// The weighted mean of a triangle's corners.
    pub fn mixed(corners: [&Self; 3], weights: Vec3) -> Self {
        let (weights, [a, b, c]) = (weights / weights.element_sum(), corners);
        macro_rules! mean {
            ($field:ident) => {
                a.$field * weights.x + b.$field * weights.y + c.$field * weights.z
            };
        }
        Self {
            position: mean!(position),
            normal: mean!(normal).normalize_or(a.normal),
            uv: mean!(uv),
            lightmap_uv: mean!(lightmap_uv),
            color: std::array::from_fn(|n| weights.dot([a, b, c].map(|v| v.color[n]).into())),
            ..*a
        }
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
    /// One for each vertex if the face follows joints; otherwise empty.
    pub influences: Vec<Influence>,
}

impl Face {
    /// A convex polygon, wound counter-clockwise, with material and part 0.
    pub fn polygon(vertices: Vec<Vertex>) -> Self {
        let indices = (2..vertices.len() as u32).flat_map(|i| [0, i - 1, i]).collect();
        Self { vertices, indices, ..Self::default() }
    }

    /// A copy in which each triangle has vertices of its own, with its normal.
    pub fn flat_shaded(&self) -> Self {
        let mut vertices: Vec<Vertex> =
            self.indices.iter().map(|&index| self.vertices[index as usize]).collect();
        for corners in vertices.as_chunks_mut::<3>().0 {
            let [a, b, c] = corners.map(|corner| corner.position);
            corners
                .iter_mut()
                .for_each(|corner| corner.normal = (b - a).cross(c - a).normalize_or(Vec3::Y));
        }
        let influences = self
            .indices
            .iter()
            .filter_map(|&index| self.influences.get(index as usize).copied())
            .collect();
        Self { indices: (0..vertices.len() as u32).collect(), vertices, influences, ..*self }
    }
}

/// A coarser part that stands in for another from far enough away.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lod {
    /// The part that objects name.
    pub part: u32,
    /// The part that is drawn in its place.
    pub stand_in: u32,
    /// The most metres by which the two differ. It is used where that is less than a pixel.
    pub error: f32,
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
    /// Levels of detail, at most [`Model::MAX_LODS`] for each part.
    pub lods: Vec<Lod>,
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
    /// Known only where order matters: for transparent faces and mirrors.
    pub(crate) form: Form,
    /// Its indices, drawn or not.
    all_indices: Range<u32>,
    /// The indices and boxes that a large face is culled by; empty for others.
    pub(crate) pieces: Vec<(Range<u32>, Aabb)>,
}

#[derive(Debug)]
struct Packed {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
    influences: Vec<Influence>,
    joints: usize,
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

/// Models are equal if they are clones.
impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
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
            let has_all = [0, face.vertices.len()].contains(&face.influences.len());
            require!(has_all, "face {number} has influences for only some vertices");
        }
        Ok(())
    }
}

impl Model {
    /// The most materials in a model.
    pub const MAX_MATERIALS: usize = 16_000;
    /// The most parts in a model.
    pub const MAX_PARTS: u32 = 1 << 20;
    /// The most stand-ins of a part.
    pub const MAX_LODS: usize = 7;

    /// Checks and packs the data. Faces keep their numbers.
    pub fn new(data: ModelData) -> Result<Self, Invalid> {
        data.check()?;
        let ModelData { faces: sources, mut materials, textures, lightmap, lods } = data;
        materials.iter_mut().for_each(drop_hidden_stages);
        let (groups, slots) = group_textures(&textures, &materials);
        let (batches, batch_of_material) = batch_materials(&materials, &slots);

        let mut vertices = Vec::with_capacity(sources.iter().map(|f| f.vertices.len()).sum());
        let faces = sources.iter().map(|face| {
            let material = &materials[face.material as usize];
            let first = vertices.len() as u32;
            vertices.extend_from_slice(&face.vertices);
            let normal = face.vertices.iter().map(|v| v.normal.length()).fold(0.0, f32::max);
            let reach = material.deforms.iter().map(|deform| deform.reach(normal)).sum();
            let (plane, needs_form) =
                (face.plane(), material.pass() == Pass::Transparent || material.is_mirror());
            PackedFace {
                form: if needs_form { face.form(material, plane) } else { Form::Any },
                all_indices: 0..0,
                pieces: Vec::new(),
                material: face.material,
                batch: batch_of_material[face.material as usize],
                part: face.part,
                vertices: first..vertices.len() as u32,
                indices: 0..0,
                bounds: Aabb::around(face.vertices.iter().map(|v| v.position)).grown(reach),
                plane: plane.filter(|_| !material.double_sided && material.deforms.is_empty()),
            }
        });
        let mut faces: Vec<PackedFace> = faces.collect();
        let (indices, mut parts) = layout::lay_out(&sources, &mut faces, &batches);
        for lod in lods {
            let exists = (lod.part.max(lod.stand_in) as usize) < parts.len();
            require!(exists && lod.error >= 0.0, "{lod:?} names a missing part or has no error");
            let bounds = parts[lod.stand_in as usize].bounds;
            let part = &mut parts[lod.part as usize];
            require!(
                part.coarser.len() < Self::MAX_LODS,
                "part {} has too many stand-ins",
                lod.part
            );
            part.coarser
                .insert(part.coarser.partition_point(|other| other.error <= lod.error), lod);
            part.bounds = part.bounds.union(bounds);
        }
        let mut influences = Vec::new();
        for (source, face) in
            sources.iter().zip(&faces).filter(|(source, _)| !source.influences.is_empty())
        {
            influences.resize(vertices.len(), Influence::default());
            let own = influences[face.vertices.start as usize..].iter_mut();
            own.zip(&source.influences).for_each(|(packed, given)| *packed = given.normalized());
        }
        let packed = Packed {
            joints: parts.iter().map(|part| part.joint_bounds.0.len()).max().unwrap_or(0),
            influences,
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
    #[inline]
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

    /// A face's vertex data at the point on it that is nearest, give or take.
    pub fn vertex_at(&self, face: &PackedFace, point: Vec3) -> Option<Vertex> {
        let triangles =
            self.indices()[face.indices.start as usize..face.indices.end as usize].as_chunks().0;
        let weighted = triangles.iter().filter_map(|triangle: &[u32; 3]| {
            let corners = triangle.map(|index| &self.vertices()[index as usize]);
            let weights =
                crate::geometry::barycentric(corners.map(|corner| corner.position), point)?;
            Some((weights, corners))
        });
        let miss = |(weights, corners): &(Vec3, [&Vertex; 3])| {
            Vertex::mixed(*corners, weights.max(Vec3::ZERO)).position.distance_squared(point)
        };
        let (weights, corners) = weighted.min_by(|a, b| miss(a).total_cmp(&miss(b)))?;
        Some(Vertex::mixed(corners, weights.max(Vec3::ZERO)))
    }

    /// For each vertex, the joints that move it; empty if none has any.
    pub fn influences(&self) -> &[Influence] {
        &self.0.influences
    }

    /// One more than the greatest joint that a vertex names.
    pub fn joints(&self) -> usize {
        self.0.joints
    }

    /// The stand-ins of all parts.
    pub fn lods(&self) -> impl Iterator<Item = Lod> {
        self.0.parts.iter().flat_map(|part| part.coarser.iter().copied())
    }

    /// A copy with other geometry, materials or textures, to hand to
    /// [`Scene::replace_model`](crate::Scene::replace_model). A renderer does not upload textures again
    /// unless one of their size has changed.
    pub fn edited(&self, edit: impl FnOnce(&mut ModelData)) -> Result<Self, Invalid> {
        let face = |face: &PackedFace| {
            let own = face.vertices.start as usize..face.vertices.end as usize;
            let indices =
                &self.indices()[face.all_indices.start as usize..face.all_indices.end as usize];
            Face {
                material: face.material,
                part: face.part,
                vertices: self.vertices()[own.clone()].to_vec(),
                indices: indices.iter().map(|index| index - face.vertices.start).collect(),
                influences: self.influences().get(own).unwrap_or_default().to_vec(),
            }
        };
        let mut data = ModelData {
            faces: self.faces().iter().map(face).collect(),
            materials: self.materials().to_vec(),
            textures: self.textures().to_vec(),
            lightmap: self.lightmap().cloned(),
            lods: self.lods().collect(),
        };
        edit(&mut data);
        Self::new(data)
    }

    /// A key that stands for this model and its clones.
    pub fn identity(&self) -> Identity {
        Identity::of(&self.0)
    }

    #[inline]
    pub(crate) fn part(&self, part: u32) -> Option<&Part> {
        self.0.parts.get(part as usize)
    }

    /// How many triangles a part draws.
    pub fn triangles(&self, part: u32) -> u32 {
        self.part(part).map_or(0, |part| part.indices.len() as u32 / 3)
    }
}

/// Each stage costs a texture sample, seen or not. A first stage that cuts holes always counts.
fn drop_hidden_stages(material: &mut Material) {
    let stages = &mut material.stages;
    let keep_first = usize::from(stages.first().is_some_and(|stage| stage.alpha_test.is_some()));
    if let Some(cover) =
        stages.iter().rposition(|stage| stage.covers() && stage.alpha_test.is_none())
    {
        stages
            .extract_if(keep_first..cover, |stage| stage.channel == Channel::Color)
            .for_each(drop);
    }
}
