//! Quake 3 levels: IBSP version 46.

use crate::binary::{Span, check, child_exists, record, records, run, slice, terminated};
use crate::entities::{self, Keys};
use crate::{Result, error};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use std::ops::Range;

/// Texels along each side of a lightmap.
pub const LIGHTMAP_SIZE: usize = 128;
/// The surface flag of faces that are not drawn.
pub const SURFACE_NO_DRAW: u32 = 0x80;
/// The surface flag of sky.
pub const SURFACE_SKY: u32 = 0x4;
/// The content flag of walls.
pub const CONTENTS_SOLID: u32 = 1;
/// The content flag of area portals.
pub const CONTENTS_AREA_PORTAL: u32 = 0x8000;
/// The content flag of what stops only players.
pub const CONTENTS_PLAYER_CLIP: u32 = 0x1_0000;
/// The content flag of fog.
pub const CONTENTS_FOG: u32 = 0x40;
/// The content flag of triggers.
pub const CONTENTS_TRIGGER: u32 = 0x4000_0000;
/// The content flags of lava, slime and water.
pub const CONTENTS_LIQUIDS: [u32; 3] = [8, 16, 32];

/// A material's name and flags.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ShaderEntry {
    name: [u8; 64],
    /// What its faces are like.
    pub surface_flags: u32,
    /// What its brushes hold.
    pub content_flags: u32,
}

impl ShaderEntry {
    /// The name of its script or image.
    pub fn name(&self) -> String {
        terminated(&self.name)
    }
}

/// The points where `normal.dot(p) == offset`.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Plane {
    /// Of length one.
    pub normal: Vec3,
    /// In map units.
    pub offset: f32,
}

/// A split of the tree.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Node {
    /// A place in the planes.
    pub plane: u32,
    /// Front and back: a node, or the bitwise complement of a leaf.
    pub children: [i32; 2],
    bounds: [i32; 6],
}

/// A run of items in another lump.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Run([u32; 2]);

impl Run {
    /// Their places.
    pub fn range(self) -> Range<usize> {
        run(self.0[0], self.0[1])
    }
}

/// A convex piece of space.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Leaf {
    /// Its row of the PVS; negative inside walls.
    pub cluster: i32,
    /// Its area, between area portals.
    pub area: i32,
    /// Least and greatest corner.
    pub bounds: [[i32; 3]; 2],
    /// In the leaf faces.
    pub faces: Run,
    /// In the leaf brushes.
    pub brushes: Run,
}

/// The world (first) or a brush entity.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Model {
    /// Least and greatest corner.
    pub bounds: [Vec3; 2],
    /// In the faces.
    pub faces: Run,
    /// In the brushes.
    pub brushes: Run,
}

/// A convex solid.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Brush {
    /// In the brush sides.
    pub sides: Run,
    /// A place in the shaders.
    pub shader: u32,
}

/// One side of a brush.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct BrushSide {
    /// A place in the planes; it faces outwards.
    pub plane: u32,
    /// A place in the shaders; not checked, as compilers leave any number in added sides.
    pub shader: u32,
}

/// A corner of a face, or a control point of a patch.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// In map units.
    pub position: Vec3,
    /// Texture coordinates.
    pub uv: Vec2,
    /// Coordinates in the face's lightmap.
    pub lightmap_uv: Vec2,
    /// Of length one.
    pub normal: Vec3,
    /// Baked light and alpha.
    pub color: [u8; 4],
}

/// A polygon, patch, mesh or flare.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Face {
    /// A place in the shaders.
    pub shader: u32,
    fog: i32,
    /// [`POLYGON`](Self::POLYGON), [`PATCH`](Self::PATCH), [`MESH`](Self::MESH), or one without triangles.
    pub kind: u32,
    /// In the vertices.
    pub vertices: Run,
    /// In the indices, which count from the face's first vertex and wind clockwise.
    pub indices: Run,
    /// Its lightmap, which may be in a file of its own; negative for none.
    pub lightmap: i32,
    lightmap_placement: [u32; 13],
    /// The normal of a polygon.
    pub normal: Vec3,
    /// Control points across and down a patch: odd, and at least 3.
    pub patch_size: [u32; 2],
}

impl Face {
    /// A flat face.
    pub const POLYGON: u32 = 1;
    /// A grid of quadratic Bézier patches.
    pub const PATCH: u32 = 2;
    /// Any triangles.
    pub const MESH: u32 = 3;
}

/// Which clusters see which.
#[derive(Debug, Clone)]
pub struct Visibility {
    /// How many rows there are.
    pub clusters: usize,
    /// Bytes in a row; enough for a bit for each cluster.
    pub row_bytes: usize,
    /// The rows.
    pub rows: Vec<u8>,
}

/// A whole level.
#[derive(Debug, Clone)]
pub struct Bsp {
    /// Lump 0.
    pub entities: Vec<Keys>,
    /// Lump 1.
    pub shaders: Vec<ShaderEntry>,
    /// Lump 2.
    pub planes: Vec<Plane>,
    /// Lump 3.
    pub nodes: Vec<Node>,
    /// Lump 4.
    pub leaves: Vec<Leaf>,
    /// Lump 5: places in the faces.
    pub leaf_faces: Vec<u32>,
    /// Lump 7; never empty.
    pub models: Vec<Model>,
    /// Lump 8.
    pub brushes: Vec<Brush>,
    /// Lump 9.
    pub brush_sides: Vec<BrushSide>,
    /// Lump 10.
    pub vertices: Vec<Vertex>,
    /// Lump 11.
    pub indices: Vec<u32>,
    /// Lump 13.
    pub faces: Vec<Face>,
    /// Lump 14: the texels of each lightmap in turn.
    pub lightmaps: Vec<[u8; 3]>,
    /// Ambient and directed light, and two angles towards that: down from +Z, and round from +X.
    pub light_grid: Vec<[u8; 8]>,
    /// Lump 16.
    pub visibility: Option<Visibility>,
}

/// Whether the bytes start like this format. Quake Live's version 47 only adds a lump.
pub fn is_match(bytes: &[u8]) -> bool {
    matches!(bytes, [b'I', b'B', b'S', b'P', 46 | 47, 0, 0, 0, ..])
}

fn visibility(lump: &[u8]) -> Result<Option<Visibility>> {
    if lump.is_empty() {
        return Ok(None);
    }
    let [clusters, row_bytes] = record::<[u32; 2]>(lump, 0, "visibility lump")?.map(|n| n as usize);
    if row_bytes < clusters.div_ceil(8) {
        return Err(error!("the visibility lump's rows are too short for {clusters} clusters"));
    }
    let rows = slice(lump, 8, clusters.saturating_mul(row_bytes), "visibility lump")?.to_vec();
    Ok((clusters > 0).then_some(Visibility { clusters, row_bytes, rows }))
}

impl Bsp {
    /// Reads and checks a level.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        if !is_match(bytes) {
            return Err(error!("it is not a Quake 3 level"));
        }
        let spans: [Span; 17] = record(bytes, 8, "header")?;
        fn lump<T: Pod>(bytes: &[u8], span: Span, what: &str) -> Result<Vec<T>> {
            records(span.of(bytes, what)?, what)
        }
        let bsp = Self {
            entities: entities::parse(spans[0].of(bytes, "entity lump")?)?,
            shaders: lump(bytes, spans[1], "shader lump")?,
            planes: lump(bytes, spans[2], "plane lump")?,
            nodes: lump(bytes, spans[3], "node lump")?,
            leaves: lump(bytes, spans[4], "leaf lump")?,
            leaf_faces: lump(bytes, spans[5], "leaf face lump")?,
            models: lump(bytes, spans[7], "model lump")?,
            brushes: lump(bytes, spans[8], "brush lump")?,
            brush_sides: lump(bytes, spans[9], "brush side lump")?,
            vertices: lump(bytes, spans[10], "vertex lump")?,
            indices: lump(bytes, spans[11], "index lump")?,
            faces: lump(bytes, spans[13], "face lump")?,
            lightmaps: lump(bytes, spans[14], "lightmap lump")?,
            light_grid: spans[15].of(bytes, "light grid lump")?.as_chunks().0.to_vec(),
            visibility: visibility(spans[16].of(bytes, "visibility lump")?)?,
        };
        bsp.check()?;
        Ok(bsp)
    }

    fn check(&self) -> Result<()> {
        if self.models.is_empty() || self.leaves.is_empty() {
            return Err(error!("it has no world model or no leaves"));
        }
        let has_plane = |plane: u32| (plane as usize) < self.planes.len();
        let has_shader = |shader: u32| (shader as usize) < self.shaders.len();
        check(&self.nodes, "node", "a plane or child", |node| {
            has_plane(node.plane)
                && node
                    .children
                    .iter()
                    .all(|&c| child_exists(c, self.nodes.len(), self.leaves.len()))
        })?;
        let clusters =
            self.visibility.as_ref().map_or(self.leaves.len(), |visibility| visibility.clusters);
        check(&self.leaves, "leaf", "faces or a cluster", |leaf| {
            leaf.faces.range().end <= self.leaf_faces.len()
                && i64::from(leaf.cluster) < clusters as i64
        })?;
        check(&self.leaf_faces, "leaf face", "a face", |&face| (face as usize) < self.faces.len())?;
        check(&self.models, "model", "faces or brushes", |model| {
            model.faces.range().end <= self.faces.len()
                && model.brushes.range().end <= self.brushes.len()
        })?;
        check(&self.brushes, "brush", "sides or a shader", |brush| {
            brush.sides.range().end <= self.brush_sides.len() && has_shader(brush.shader)
        })?;
        check(&self.brush_sides, "brush side", "a plane", |side| has_plane(side.plane))?;
        check(&self.faces, "face", "a shader, vertices or indices", |face| {
            let (vertices, [across, down]) =
                (face.vertices.range(), face.patch_size.map(u64::from));
            let shape_fits = match face.kind {
                Face::PATCH => {
                    across.min(down) >= 3
                        && across * down % 2 == 1
                        && across * down <= vertices.len() as u64
                }
                Face::POLYGON | Face::MESH => {
                    self.indices.get(face.indices.range()).is_some_and(|indices| {
                        indices.len().is_multiple_of(3)
                            && indices.iter().all(|&i| (i as usize) < vertices.len())
                    })
                }
                _ => true,
            };
            has_shader(face.shader) && vertices.end <= self.vertices.len() && shape_fits
        })
    }
}
