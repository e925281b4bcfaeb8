//! The lumps and flags that only Quake 2 has.

use super::lumps::{ABSENT, LEAVES, Lump, Lumps, TEXTURE_INFOS, VISIBILITY};
use super::{Bsp, Leaf, TextureInfo};
use crate::binary::{check, record, records, run, slice, terminated};
use crate::miptex::MipTexture;
use crate::{Result, error};
use std::collections::HashMap;
use std::ops::Range;

/// Bits of [`TextureInfo::flags`].
pub mod surface {
    /// The sky shows here.
    pub const SKY: u32 = 1 << 2;
    /// It ripples as a liquid does.
    pub const WARP: u32 = 1 << 3;
    /// It hides a third of what is behind it.
    pub const THIRD_OPAQUE: u32 = 1 << 4;
    /// It hides two thirds of what is behind it.
    pub const TWO_THIRDS_OPAQUE: u32 = 1 << 5;
    /// Its texture slides along.
    pub const FLOWING: u32 = 1 << 6;
    /// It is not drawn.
    pub const NO_DRAW: u32 = 1 << 7;
    /// Its texture has holes.
    pub const ALPHA_TEST: u32 = 1 << 25;
}

/// Bits of [`Leaf::contents`] and [`Brush::contents`].
pub mod contents {
    /// A wall.
    pub const SOLID: i32 = 1;
    /// A wall that can be seen through.
    pub const WINDOW: i32 = 1 << 1;
    /// Lava.
    pub const LAVA: i32 = 1 << 3;
    /// Slime.
    pub const SLIME: i32 = 1 << 4;
    /// Water.
    pub const WATER: i32 = 1 << 5;
    /// An opening that the game may close.
    pub const AREA_PORTAL: i32 = 1 << 15;
    /// It stops players only.
    pub const PLAYER_CLIP: i32 = 1 << 16;
}

/// A convex volume.
#[derive(Debug, Clone)]
pub struct Brush {
    /// Places in the brush sides.
    pub sides: Range<usize>,
    /// See [`contents`].
    pub contents: i32,
}

/// One plane of a brush.
#[derive(Debug, Clone, Copy)]
pub struct BrushSide {
    /// A place in the planes.
    pub plane: u32,
    /// A place in the texture infos.
    pub texture_info: Option<u32>,
}

/// An opening between two areas.
#[derive(Debug, Clone, Copy)]
pub struct AreaPortal {
    /// The `style` of its entity.
    pub number: u32,
    /// As [`Leaf::area`] gives them; not checked.
    pub areas: [u32; 2],
}

/// All empty in a level of another dialect.
#[derive(Debug, Clone, Default)]
pub struct Extras {
    /// The brush lump.
    pub brushes: Vec<Brush>,
    /// The brush side lump.
    pub brush_sides: Vec<BrushSide>,
    /// Places in the brushes.
    pub leaf_brushes: Vec<u32>,
    /// Each is listed once from either side.
    pub area_portals: Vec<AreaPortal>,
    /// Where each cluster's row starts in the visibility lump; not checked.
    pub cluster_offsets: Vec<usize>,
}

impl Extras {
    pub(super) fn parse(lumps: &Lumps) -> Result<Self> {
        let own = |what, place| Lump(what, [ABSENT, place]);
        let areas: Vec<[u32; 2]> = lumps.plain(own("area lump", 17))?;
        let mut portals = lumps.plain::<[u32; 2]>(own("area portal lump", 18))?;
        let mut area_portals = Vec::new();
        for (area, [count, first]) in (0..).zip(areas) {
            let listed = portals.get_mut(run(first, count));
            let listed = listed.filter(|listed| listed.iter().all(|portal| portal[1] != u32::MAX));
            for [number, other] in listed.ok_or_else(|| error!("area {area} has bad portals"))? {
                area_portals.push(AreaPortal { number: *number, areas: [area, *other] });
                // Marks it as taken, so that overlapping runs cannot multiply it.
                *other = u32::MAX;
            }
        }
        let (visibility, mut cluster_offsets) = (lumps.raw(VISIBILITY)?, Vec::new());
        if !visibility.is_empty() {
            let length = (record::<u32>(visibility, 0, VISIBILITY.0)? as usize).saturating_mul(8);
            let seen_and_heard: Vec<[u32; 2]> =
                records(slice(visibility, 4, length, VISIBILITY.0)?, VISIBILITY.0)?;
            cluster_offsets.extend(seen_and_heard.iter().map(|[seen, _]| *seen as usize));
        }
        Ok(Self {
            brushes: lumps.sized(own("brush lump", 14), [12; 2], |f| Brush {
                sides: run(f.next(), f.next()),
                contents: f.next(),
            })?,
            brush_sides: lumps.sized(own("brush side lump", 15), [4, 8], |f| BrushSide {
                plane: f.index(),
                texture_info: f.optional_index(),
            })?,
            leaf_brushes: lumps.sized(own("leaf brush lump", 10), [2, 4], |f| f.index())?,
            area_portals,
            cluster_offsets,
        })
    }

    pub(super) fn check(&self, bsp: &Bsp) -> Result<()> {
        let has_info =
            |info: Option<u32>| info.is_none_or(|n| (n as usize) < bsp.texture_infos.len());
        check(&bsp.texture_infos, "texture info", "a frame", |info| has_info(info.next_frame))?;
        check(&self.brushes, "brush", "sides", |brush| brush.sides.end <= self.brush_sides.len())?;
        check(&self.brush_sides, "brush side", "a plane or texture info", |side| {
            (side.plane as usize) < bsp.planes.len() && has_info(side.texture_info)
        })?;
        check(&self.leaf_brushes, "leaf brush", "a brush", |&n| (n as usize) < self.brushes.len())?;
        let clusters = self.cluster_offsets.len();
        check(&bsp.leaves, "leaf", "brushes or a cluster", |leaf| {
            leaf.brushes.end <= self.leaf_brushes.len()
                && leaf.cluster.is_none_or(|cluster| clusters == 0 || (cluster as usize) < clusters)
        })
    }
}

/// Each texture info names its texture; the names become textures of no size.
pub(super) fn textures(lumps: &Lumps) -> Result<(Vec<TextureInfo>, Vec<Option<MipTexture>>)> {
    let (mut textures, mut places) = (Vec::new(), HashMap::new());
    let infos = lumps.sized(TEXTURE_INFOS, [76; 2], |f| {
        let (axes, [flags, _light]) = (f.next(), f.next::<[u32; 2]>());
        let texture = *places.entry(terminated(&f.next::<[u8; 32]>())).or_insert_with_key(|name| {
            textures.push(Some(MipTexture { name: name.clone(), ..MipTexture::default() }));
            textures.len() as u32 - 1
        });
        // Compilers end a chain with 0 or -1.
        let next_frame = u32::try_from(f.next::<i32>()).ok().filter(|&next| next > 0);
        TextureInfo { axes, texture, flags, next_frame }
    })?;
    Ok((infos, textures))
}

pub(super) fn leaves(lumps: &Lumps) -> Result<Vec<Leaf>> {
    lumps.sized(LEAVES, [28, 52], |f| Leaf {
        contents: f.next(),
        cluster: f.optional_index(),
        area: f.index(),
        bounds: [f.corner(), f.corner()],
        faces: run(f.index(), f.index()),
        brushes: run(f.index(), f.index()),
        visibility_offset: None,
    })
}
