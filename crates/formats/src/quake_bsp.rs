//! Quake levels: BSP 29, and BSP2, which widens its indices.

use crate::binary::{Span, check, child_exists, record, records, run, slice};
use crate::entities::{self, Keys};
use crate::miptex::MipTexture;
use crate::{Result, error};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use std::ops::Range;

mod rewrite;
pub use rewrite::{ClusterVisibility, with_visibility};

const LUMPS: usize = 15;
const VISIBILITY_LUMP: usize = 4;
const LEAF_LUMP: usize = 10;

/// The points where `normal.dot(p) == offset`.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Plane {
    /// Of length one.
    pub normal: Vec3,
    /// In map units.
    pub offset: f32,
    axis: u32,
}

/// How a texture lies on a face.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct TextureInfo {
    /// Texels across and down, each as a vector to dot with the position and an offset.
    pub axes: [[f32; 4]; 2],
    /// A place in the textures; not checked, as levels without textures keep their numbers.
    pub texture: u32,
    /// Bit 0 is set on faces that take no lightmap.
    pub flags: u32,
}

/// The world (first) or a brush entity.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Model {
    /// Least and greatest corner.
    pub bounds: [Vec3; 2],
    origin: Vec3,
    /// The root of its tree: a node, or the bitwise complement of a leaf.
    pub root: i32,
    hull_roots: [i32; 3],
    /// How many leaves, from leaf 1, the PVS covers.
    pub visible_leaves: u32,
    first_face: u32,
    face_count: u32,
}

impl Model {
    /// Places in the faces.
    pub fn faces(&self) -> Range<usize> {
        run(self.first_face, self.face_count)
    }
}

/// A split of a tree.
#[derive(Debug, Clone)]
pub struct Node {
    /// A place in the planes.
    pub plane: u32,
    /// Front and back: a node, or the bitwise complement of a leaf.
    pub children: [i32; 2],
}

/// A convex polygon.
#[derive(Debug, Clone)]
pub struct Face {
    /// A place in the planes.
    pub plane: u32,
    /// Whether it faces against its plane.
    pub flipped: bool,
    /// Places in the corners; they wind clockwise.
    pub corners: Range<usize>,
    /// A place in the texture infos.
    pub texture_info: u32,
    /// The style of each of its lightmaps; 255 ends the list.
    pub styles: [u8; 4],
    /// Where its lightmaps start, in texels; not checked.
    pub light_offset: Option<usize>,
}

/// A convex piece of space.
#[derive(Debug, Clone)]
pub struct Leaf {
    /// -1 empty, -2 solid, -3 water, -4 slime, -5 lava, -6 sky.
    pub contents: i32,
    /// Where its row starts in the visibility lump; not checked.
    pub visibility_offset: Option<usize>,
    /// Least and greatest corner.
    pub bounds: [Vec3; 2],
    /// Places in the leaf faces.
    pub faces: Range<usize>,
}

/// A whole level.
#[derive(Debug, Clone)]
pub struct Bsp {
    /// The entity lump.
    pub entities: Vec<Keys>,
    /// The plane lump.
    pub planes: Vec<Plane>,
    /// The texture lump; `None` where a slot is marked absent.
    pub textures: Vec<Option<MipTexture>>,
    /// The position at the start of each face edge.
    pub corners: Vec<Vec3>,
    /// The visibility lump; see [`visibility_row`](Self::visibility_row).
    pub visibility: Vec<u8>,
    /// The node lump.
    pub nodes: Vec<Node>,
    /// The texture info lump.
    pub texture_infos: Vec<TextureInfo>,
    /// The face lump.
    pub faces: Vec<Face>,
    /// The lighting lump: one byte a texel.
    pub lighting: Vec<u8>,
    /// The leaf lump; leaf 0 is all solid space.
    pub leaves: Vec<Leaf>,
    /// Places in the faces.
    pub leaf_faces: Vec<u32>,
    /// The model lump; never empty.
    pub models: Vec<Model>,
}

/// Whether the bytes start like this format.
pub fn is_match(bytes: &[u8]) -> bool {
    matches!(bytes.first_chunk(), Some([29, 0, 0, 0] | b"BSP2"))
}

/// Reads the fields of a record whose indices and bounds are 16 bits in BSP 29 and 32 in BSP2.
struct Fields<'a> {
    rest: &'a [u8],
    wide: bool,
}

impl Fields<'_> {
    fn next<T: Pod>(&mut self) -> T {
        let (field, rest) = self.rest.split_at(size_of::<T>());
        self.rest = rest;
        bytemuck::pod_read_unaligned(field)
    }

    fn index(&mut self) -> u32 {
        if self.wide { self.next() } else { self.next::<u16>().into() }
    }

    fn offset(&mut self) -> Option<usize> {
        self.next::<i32>().try_into().ok()
    }

    fn corner(&mut self) -> Vec3 {
        if self.wide { self.next() } else { self.next::<[i16; 3]>().map(f32::from).into() }
    }
}

struct Lumps<'a> {
    bytes: &'a [u8],
    spans: [Span; LUMPS],
    wide: bool,
}

impl<'a> Lumps<'a> {
    fn new(bytes: &'a [u8]) -> Result<Self> {
        if !is_match(bytes) {
            return Err(error!("it is not a Quake level in BSP 29 or BSP2 format"));
        }
        Ok(Self { bytes, spans: record(bytes, 4, "header")?, wide: bytes.starts_with(b"BSP2") })
    }

    fn plain<T: Pod>(&self, lump: usize, what: &str) -> Result<Vec<T>> {
        records(self.spans[lump].of(self.bytes, what)?, what)
    }

    /// `sizes` are the bytes of a narrow and of a wide record.
    fn sized<T>(
        &self,
        lump: usize,
        what: &str,
        sizes: [usize; 2],
        read: impl Fn(&mut Fields) -> T,
    ) -> Result<Vec<T>> {
        let (bytes, size) = (self.spans[lump].of(self.bytes, what)?, sizes[usize::from(self.wide)]);
        crate::binary::check_whole(bytes, size, what)?;
        Ok(bytes
            .chunks_exact(size)
            .map(|rest| read(&mut Fields { rest, wide: self.wide }))
            .collect())
    }

    fn textures(&self) -> Result<Vec<Option<MipTexture>>> {
        let lump = self.spans[2].of(self.bytes, "texture lump")?;
        let count: u32 =
            if lump.is_empty() { return Ok(Vec::new()) } else { record(lump, 0, "texture lump")? };
        let offsets = slice(lump, 4, (count as usize).saturating_mul(4), "texture lump")?;
        let mut room = lump.len();
        let read = |offset: i32| {
            let Ok(offset) = usize::try_from(offset) else { return Ok(None) };
            let texture = MipTexture::parse(lump.get(offset..).unwrap_or_default(), false)?;
            room = room
                .checked_sub(texture.indices.len())
                .ok_or_else(|| error!("the textures overlap"))?;
            Ok(Some(texture))
        };
        records(offsets, "texture lump")?.into_iter().map(read).collect()
    }

    fn corners(&self) -> Result<Vec<Vec3>> {
        let vertices: Vec<Vec3> = self.plain(3, "vertex lump")?;
        let edges = self.sized(12, "edge lump", [4, 8], |f| [f.index(), f.index()])?;
        let corner = |(number, edge): (usize, i32)| {
            let vertex =
                edges.get(edge.unsigned_abs() as usize).map(|ends| ends[usize::from(edge < 0)]);
            let position =
                vertex.and_then(|vertex| vertices.get(vertex as usize)).filter(|p| p.is_finite());
            position.copied().ok_or_else(|| error!("face edge {number} leads to no valid vertex"))
        };
        self.plain(13, "face edge lump")?.into_iter().enumerate().map(corner).collect()
    }

    fn nodes(&self) -> Result<Vec<Node>> {
        // Large BSP 29 levels use the 16 bits as unsigned, with leaves counting down from the top.
        let count = self.spans[5].length / 24;
        let child = |f: &mut Fields| match f.index() {
            index if f.wide || index < count => index as i32,
            index => index as i32 - 0x1_0000,
        };
        self.sized(5, "node lump", [24, 44], |f| Node {
            plane: f.next(),
            children: [child(f), child(f)],
        })
    }
}

impl Bsp {
    /// Reads and checks a level.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let lumps = Lumps::new(bytes)?;
        let bsp = Self {
            entities: entities::parse(lumps.spans[0].of(bytes, "entity lump")?)?,
            planes: lumps.plain(1, "plane lump")?,
            textures: lumps.textures()?,
            corners: lumps.corners()?,
            visibility: lumps.plain(VISIBILITY_LUMP, "visibility lump")?,
            nodes: lumps.nodes()?,
            texture_infos: lumps.plain(6, "texture info lump")?,
            faces: lumps.sized(7, "face lump", [20, 28], |f| Face {
                plane: f.index(),
                flipped: f.index() != 0,
                corners: run(f.next(), f.index()),
                texture_info: f.index(),
                styles: f.next(),
                light_offset: f.offset(),
            })?,
            lighting: lumps.plain(8, "lighting lump")?,
            leaves: lumps.sized(LEAF_LUMP, "leaf lump", [28, 44], |f| Leaf {
                contents: f.next(),
                visibility_offset: f.offset(),
                bounds: [f.corner(), f.corner()],
                faces: run(f.index(), f.index()),
            })?,
            leaf_faces: lumps.sized(11, "leaf face lump", [2, 4], |f| f.index())?,
            models: lumps.plain(14, "model lump")?,
        };
        bsp.check()?;
        Ok(bsp)
    }

    fn check(&self) -> Result<()> {
        if self
            .models
            .first()
            .is_none_or(|world| world.visible_leaves as usize >= self.leaves.len())
        {
            return Err(error!("it has no world model, or too few leaves for it"));
        }
        let has_plane = |plane: u32| (plane as usize) < self.planes.len();
        let has_child = |child: i32| child_exists(child, self.nodes.len(), self.leaves.len());
        check(&self.nodes, "node", "a plane or child", |node| {
            has_plane(node.plane) && node.children.into_iter().all(has_child)
        })?;
        check(&self.faces, "face", "a plane, edges or a texture info", |face| {
            has_plane(face.plane)
                && face.corners.end <= self.corners.len()
                && (face.texture_info as usize) < self.texture_infos.len()
        })?;
        check(&self.leaves, "leaf", "faces", |leaf| leaf.faces.end <= self.leaf_faces.len())?;
        check(&self.leaf_faces, "leaf face", "a face", |&face| (face as usize) < self.faces.len())?;
        check(&self.models, "model", "faces or a node", |model| {
            model.faces().end <= self.faces.len() && has_child(model.root)
        })
    }

    /// Unpacks what a leaf sees into a zeroed row, whose bit 0 is leaf 1. Where the file says
    /// nothing, everything is seen.
    pub fn visibility_row(&self, leaf: &Leaf, row: &mut [u8]) {
        let packed = leaf.visibility_offset.and_then(|offset| self.visibility.get(offset..));
        crate::zero_runs::unpack(packed.unwrap_or_default(), row);
    }
}

/// Reads a `.lit` file: the colours of a lighting lump of `texels` bytes.
pub fn parse_lit(bytes: &[u8], texels: usize) -> Result<Vec<[u8; 3]>> {
    let colors = bytes
        .strip_prefix(b"QLIT\x01\0\0\0")
        .ok_or_else(|| error!("it is not a version 1 .lit file"))?;
    // The lump may have been padded to a multiple of four after the colours were written.
    if (colors.len() / 3).abs_diff(texels) > 3 {
        return Err(error!("it has {} texels where the level has {texels}", colors.len() / 3));
    }
    Ok(colors.as_chunks().0.to_vec())
}
