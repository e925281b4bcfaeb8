//! Finds and decodes the lumps that all dialects have.

use super::{Dialect, Face, Leaf, Model, Node, TextureInfo};
use crate::binary::{Fields, Span, check_whole, record, records, run, slice};
use crate::miptex::MipTexture;
use crate::{Result, error};
use bytemuck::Pod;
use glam::Vec3;

/// A lump's name, and its places in the headers of Quake and of Quake 2.
#[derive(Clone, Copy)]
pub(super) struct Lump(pub &'static str, pub [usize; 2]);

/// The place of a lump that a dialect does not have, which then reads as empty.
pub(super) const ABSENT: usize = usize::MAX;

pub(super) const ENTITIES: Lump = Lump("entity lump", [0, 0]);
pub(super) const PLANES: Lump = Lump("plane lump", [1, 1]);
const TEXTURES: Lump = Lump("texture lump", [2, ABSENT]);
const VERTICES: Lump = Lump("vertex lump", [3, 2]);
pub(super) const VISIBILITY: Lump = Lump("visibility lump", [4, 3]);
const NODES: Lump = Lump("node lump", [5, 4]);
pub(super) const TEXTURE_INFOS: Lump = Lump("texture info lump", [6, 5]);
const FACES: Lump = Lump("face lump", [7, 6]);
pub(super) const LIGHTING: Lump = Lump("lighting lump", [8, 7]);
pub(super) const LEAVES: Lump = Lump("leaf lump", [10, 8]);
pub(super) const LEAF_FACES: Lump = Lump("leaf face lump", [11, 9]);
const EDGES: Lump = Lump("edge lump", [12, 11]);
const FACE_EDGES: Lump = Lump("face edge lump", [13, 12]);
const MODELS: Lump = Lump("model lump", [14, 13]);

/// Reads a record whose indices and bounds are 16 bits in the narrow formats and 32 in the wide.
pub(super) struct Record<'a> {
    fields: Fields<'a>,
    wide: bool,
}

impl Record<'_> {
    pub fn next<T: Pod>(&mut self) -> T {
        self.fields.next()
    }

    pub fn index(&mut self) -> u32 {
        if self.wide { self.next() } else { self.next::<u16>().into() }
    }

    /// An index in which all bits set stands for none.
    pub fn optional_index(&mut self) -> Option<u32> {
        let none = if self.wide { u32::MAX } else { u16::MAX.into() };
        Some(self.index()).filter(|&index| index != none)
    }

    fn offset(&mut self) -> Option<usize> {
        self.next::<i32>().try_into().ok()
    }

    pub fn corner(&mut self) -> Vec3 {
        if self.wide { self.next() } else { self.next::<[i16; 3]>().map(f32::from).into() }
    }
}

pub(super) struct Lumps<'a> {
    pub bytes: &'a [u8],
    pub spans: Vec<Span>,
    pub dialect: Dialect,
    pub wide: bool,
}

impl<'a> Lumps<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        let dialect = Dialect::of(bytes)
            .ok_or_else(|| error!("it is not a Quake, Quake 2 or Half-Life level"))?;
        let spans = match dialect {
            Dialect::Quake2 => record::<[Span; 19]>(bytes, 8, "header")?.to_vec(),
            _ => record::<[Span; 15]>(bytes, 4, "header")?.to_vec(),
        };
        let wide = bytes.starts_with(b"BSP2") || bytes.starts_with(b"QBSP");
        Ok(Self { bytes, spans, dialect, wide })
    }

    fn is_quake2(&self) -> bool {
        self.dialect == Dialect::Quake2
    }

    pub fn raw(&self, Lump(what, places): Lump) -> Result<&'a [u8]> {
        let span = self.spans.get(places[usize::from(self.is_quake2())]);
        span.map_or(Ok(&[]), |span| span.of(self.bytes, what))
    }

    pub fn plain<T: Pod>(&self, lump: Lump) -> Result<Vec<T>> {
        records(self.raw(lump)?, lump.0)
    }

    /// `sizes` are the bytes of a narrow and of a wide record.
    pub fn sized<T>(
        &self,
        lump: Lump,
        sizes: [usize; 2],
        mut read: impl FnMut(&mut Record) -> T,
    ) -> Result<Vec<T>> {
        let (bytes, size) = (self.raw(lump)?, sizes[usize::from(self.wide)]);
        check_whole(bytes, size, lump.0)?;
        let each = |bytes| read(&mut Record { fields: Fields(bytes), wide: self.wide });
        Ok(bytes.chunks_exact(size).map(each).collect())
    }

    pub fn textures(&self) -> Result<Vec<Option<MipTexture>>> {
        let lump = self.raw(TEXTURES)?;
        let count: u32 =
            if lump.is_empty() { return Ok(Vec::new()) } else { record(lump, 0, TEXTURES.0)? };
        let offsets = slice(lump, 4, (count as usize).saturating_mul(4), TEXTURES.0)?;
        let (mut room, has_palettes) = (lump.len(), self.dialect == Dialect::HalfLife);
        let read = |offset: i32| {
            let Ok(offset) = usize::try_from(offset) else { return Ok(None) };
            let texture = MipTexture::parse(lump.get(offset..).unwrap_or_default(), has_palettes)?;
            room = room
                .checked_sub(texture.indices.len())
                .ok_or_else(|| error!("the textures overlap"))?;
            Ok(Some(texture))
        };
        records(offsets, TEXTURES.0)?.into_iter().map(read).collect()
    }

    pub fn texture_infos(&self) -> Result<Vec<TextureInfo>> {
        self.sized(TEXTURE_INFOS, [40; 2], |f| TextureInfo {
            axes: f.next(),
            texture: f.next(),
            flags: f.next(),
            next_frame: None,
        })
    }

    pub fn corners(&self) -> Result<Vec<Vec3>> {
        let vertices: Vec<Vec3> = self.plain(VERTICES)?;
        let edges = self.sized(EDGES, [4, 8], |f| [f.index(), f.index()])?;
        let corner = |(number, edge): (usize, i32)| {
            let vertex =
                edges.get(edge.unsigned_abs() as usize).map(|ends| ends[usize::from(edge < 0)]);
            let position =
                vertex.and_then(|vertex| vertices.get(vertex as usize)).filter(|p| p.is_finite());
            position.copied().ok_or_else(|| error!("face edge {number} leads to no valid vertex"))
        };
        self.plain(FACE_EDGES)?.into_iter().enumerate().map(corner).collect()
    }

    pub fn nodes(&self) -> Result<Vec<Node>> {
        // Large BSP 29 levels use the 16 bits as unsigned, with leaves counting down from the top.
        let count = self.raw(NODES)?.len() / 24;
        let child = |f: &mut Record| {
            if f.wide || self.is_quake2() {
                return f.next();
            }
            let index = f.index();
            index as i32 - if (index as usize) < count { 0 } else { 0x1_0000 }
        };
        self.sized(NODES, [if self.is_quake2() { 28 } else { 24 }, 44], |f| Node {
            plane: f.next(),
            children: [child(f), child(f)],
        })
    }

    pub fn faces(&self) -> Result<Vec<Face>> {
        self.sized(FACES, [20, 28], |f| Face {
            plane: f.index(),
            flipped: f.index() != 0,
            corners: run(f.next(), f.index()),
            texture_info: f.index(),
            styles: f.next(),
            light_offset: self.dialect.light_offset(f.next()),
            light_layout: super::LightLayout::Spaced(16),
        })
    }

    pub fn leaves(&self) -> Result<Vec<Leaf>> {
        self.sized(LEAVES, [28, 44], |f| Leaf {
            contents: f.next(),
            visibility_offset: f.offset(),
            bounds: [f.corner(), f.corner()],
            faces: run(f.index(), f.index()),
            ..Leaf::default()
        })
    }

    pub fn models(&self) -> Result<Vec<Model>> {
        self.sized(MODELS, [if self.is_quake2() { 48 } else { 64 }; 2], |f| {
            let ([min, max, _origin], root) = (f.next::<[Vec3; 3]>(), f.next());
            // It follows the roots of three clip hulls.
            let visible_leaves = if self.is_quake2() { 0 } else { f.next::<[u32; 4]>()[3] };
            Model { bounds: [min, max], root, visible_leaves, faces: run(f.next(), f.next()) }
        })
    }
}
