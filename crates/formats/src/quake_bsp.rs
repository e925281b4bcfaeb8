//! The levels of Quake (BSP 29, BSP2), Half-Life (BSP 30) and Quake 2 (IBSP 38, QBSP), with their
//! BSPX lumps. BSP2 and QBSP only widen the indices.

use crate::binary::{check, child_exists};
use crate::entities::{self, Keys};
use crate::miptex::MipTexture;
use crate::{Error, Result, error};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use lumps::Lumps;
use std::ops::Range;

mod bspx;
mod light_grid;
mod lumps;
pub mod quake2;
mod rewrite;
pub use light_grid::{GridPoint, LightGrid};
pub use rewrite::{ClusterVisibility, with_visibility};

/// Which game's variant of the format a level is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// BSP 29 or BSP2.
    Quake,
    /// BSP 30: light is coloured, and textures have their own palettes.
    HalfLife,
    /// IBSP 38 or QBSP: light is coloured, textures are only named, and brushes are kept.
    Quake2,
}

impl Dialect {
    fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [29, 0, 0, 0, ..] | [b'B', b'S', b'P', b'2', ..] => Some(Self::Quake),
            [30, 0, 0, 0, ..] => Some(Self::HalfLife),
            [b'I' | b'Q', b'B', b'S', b'P', 38, 0, 0, 0, ..] => Some(Self::Quake2),
            _ => None,
        }
    }

    /// An offset in the file's lighting lump, as one in [`Bsp::lighting`].
    fn light_offset(self, stored: i32) -> Option<usize> {
        Some(usize::try_from(stored).ok()?.saturating_mul(if self == Self::Quake { 3 } else { 1 }))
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
    axis: u32,
}

/// How a texture lies on a face.
#[derive(Debug, Clone, Copy)]
pub struct TextureInfo {
    /// Texels across and down, each as a vector to dot with the position and an offset.
    pub axes: [[f32; 4]; 2],
    /// A place in the textures; not checked, as levels without textures keep their numbers.
    pub texture: u32,
    /// Bit 0 is set on faces that take no lightmap; but for Quake 2, see [`quake2::surface`].
    pub flags: u32,
    /// Quake 2: the texture info of the next frame of its animation.
    pub next_frame: Option<u32>,
}

/// The world (first) or a brush entity.
#[derive(Debug, Clone)]
pub struct Model {
    /// Least and greatest corner.
    pub bounds: [Vec3; 2],
    /// The root of its tree: a node, or the bitwise complement of a leaf.
    pub root: i32,
    /// How many leaves, from leaf 1, the PVS covers; 0 in Quake 2.
    pub visible_leaves: u32,
    /// Places in the faces.
    pub faces: Range<usize>,
}

/// How lightmaps lie on a face.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LightLayout {
    /// Along its texture, with this many texels from one sample to the next.
    Spaced(u16),
    /// Decoupled from its texture.
    Own {
        /// Samples across and down.
        size: [u16; 2],
        /// Like [`TextureInfo::axes`], in samples.
        axes: [[f32; 4]; 2],
    },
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
    /// Where its lightmaps start in [`Bsp::lighting`]; not checked.
    pub light_offset: Option<usize>,
    /// How they lie on it.
    pub light_layout: LightLayout,
}

/// A convex piece of space.
#[derive(Debug, Clone, Default)]
pub struct Leaf {
    /// -1 empty, -2 solid, -3 water, -4 slime, -5 lava, -6 sky; or see [`quake2::contents`].
    pub contents: i32,
    /// Where its row starts in the visibility lump; not checked.
    pub visibility_offset: Option<usize>,
    /// Least and greatest corner.
    pub bounds: [Vec3; 2],
    /// Places in the leaf faces.
    pub faces: Range<usize>,
    /// Quake 2: the group of leaves whose row it shares.
    pub cluster: Option<u32>,
    /// Quake 2: the part of the level, between area portals, that it is in.
    pub area: u32,
    /// Quake 2: places in the leaf brushes.
    pub brushes: Range<usize>,
}

/// A whole level.
#[derive(Debug, Clone)]
pub struct Bsp {
    /// Which game it is for.
    pub dialect: Dialect,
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
    /// The red, green and blue of each lightmap texel.
    pub lighting: Vec<u8>,
    /// The leaf lump; leaf 0 is all solid space.
    pub leaves: Vec<Leaf>,
    /// Places in the faces.
    pub leaf_faces: Vec<u32>,
    /// The model lump; never empty.
    pub models: Vec<Model>,
    /// What only Quake 2 has.
    pub quake2: quake2::Extras,
    /// The baked light for objects.
    pub light_grid: Option<LightGrid>,
    /// The BSPX lumps that are damaged, and so were left out.
    pub skipped: Vec<(&'static str, Error)>,
}

/// Whether the bytes start like this format.
pub fn is_match(bytes: &[u8]) -> bool {
    Dialect::of(bytes).is_some()
}

impl Bsp {
    /// Reads and checks a level.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let lumps = Lumps::new(bytes)?;
        let ((texture_infos, textures), leaves, quake2) = match lumps.dialect {
            Dialect::Quake2 => {
                (quake2::textures(&lumps)?, quake2::leaves(&lumps)?, quake2::Extras::parse(&lumps)?)
            }
            _ => ((lumps.texture_infos()?, lumps.textures()?), lumps.leaves()?, Default::default()),
        };
        let light = lumps.raw(lumps::LIGHTING)?;
        let mut bsp = Self {
            dialect: lumps.dialect,
            entities: entities::parse(lumps.raw(lumps::ENTITIES)?)?,
            planes: lumps.plain(lumps::PLANES)?,
            textures,
            corners: lumps.corners()?,
            visibility: lumps.plain(lumps::VISIBILITY)?,
            nodes: lumps.nodes()?,
            texture_infos,
            faces: lumps.faces()?,
            lighting: match lumps.dialect {
                Dialect::Quake => light.iter().flat_map(|&grey| [grey; 3]).collect(),
                _ => light.to_vec(),
            },
            leaves,
            leaf_faces: lumps.sized(lumps::LEAF_FACES, [2, 4], |f| f.index())?,
            models: lumps.models()?,
            quake2,
            light_grid: None,
            skipped: Vec::new(),
        };
        bsp.check()?;
        bsp.quake2.check(&bsp)?;
        bspx::apply(&lumps, &mut bsp);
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
            model.faces.end <= self.faces.len() && has_child(model.root)
        })
    }

    /// Unpacks the row at an offset into a zeroed one, whose bit 0 is leaf 1, or cluster 0 in
    /// Quake 2. Where the file says nothing, everything is seen.
    pub fn visibility_row(&self, offset: Option<usize>, row: &mut [u8]) {
        let packed = offset.and_then(|offset| self.visibility.get(offset..));
        crate::zero_runs::unpack(packed.unwrap_or_default(), row);
    }

    /// Takes the colours of the light from a `.lit` file.
    pub fn apply_lit(&mut self, bytes: &[u8]) -> Result<()> {
        let colors = bytes.strip_prefix(b"QLIT\x01\0\0\0");
        self.set_colors(colors.ok_or_else(|| error!("it is not a version 1 .lit file"))?)
    }

    fn set_colors(&mut self, colors: &[u8]) -> Result<()> {
        let [given, texels] = [colors.len() / 3, self.lighting.len() / 3];
        // The lump may have been padded to a multiple of four after the colours were written, or
        // left out in their favour.
        if texels > 0 && given.abs_diff(texels) > 3 {
            return Err(error!("it has {given} texels where the level has {texels}"));
        }
        self.lighting = colors.to_vec();
        Ok(())
    }
}
