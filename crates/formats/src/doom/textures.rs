//! The lumps that say how wall textures are put together, and which textures move.

use super::name;
use crate::binary::{Fields, Stream, record, records, slice};
use crate::{Result, error};
use glam::IVec2;

/// A picture in a wall texture.
#[derive(Debug, Clone)]
pub struct Placement {
    /// Its lump; none if `PNAMES` is too short to say.
    pub patch: Option<String>,
    /// Where its top left corner goes, in texels.
    pub corner: IVec2,
}

/// A wall texture.
#[derive(Debug, Clone)]
pub struct Composite {
    /// What sides call it.
    pub name: String,
    /// Texels across and down.
    pub size: [u16; 2],
    /// Each is drawn over those before it.
    pub placements: Vec<Placement>,
}

/// Reads `TEXTURE1` or `TEXTURE2`, given `PNAMES`.
pub fn composites(lump: &[u8], patch_names: &[u8]) -> Result<Vec<Composite>> {
    const WHAT: &str = "texture list";
    let count = record::<u32>(lump, 0, WHAT)? as usize;
    let offsets: Vec<u32> = records(slice(lump, 4, count.saturating_mul(4), WHAT)?, WHAT)?;
    let (patches, mut room) = (patch_names.get(4..).unwrap_or_default().as_chunks().0, lump.len());
    let placement = |bytes: &[u8; 10]| {
        let mut fields = Fields(bytes);
        let corner = fields.next::<[i16; 2]>().map(i32::from).into();
        Placement {
            corner,
            patch: patches.get(usize::from(fields.next::<u16>())).copied().map(name),
        }
    };
    let composite = |offset: u32| {
        let mut stream = Stream::new(lump.get(offset as usize..).unwrap_or_default(), WHAT);
        let (name, [_, _, width, height, _, _, count]) =
            (name(stream.next()?), stream.next::<[u16; 7]>()?);
        let placed = stream.take(usize::from(count) * 10)?;
        room = room.checked_sub(placed.len()).ok_or_else(|| error!("the textures overlap"))?;
        let placements = placed.as_chunks().0.iter().map(placement).collect();
        Ok(Composite { name, size: [width, height], placements })
    };
    offsets.into_iter().map(composite).collect()
}

/// Textures that show in turn: all that lie between two in their list.
#[derive(Debug, Clone)]
pub struct Animation {
    /// Whether they are wall textures rather than flats.
    pub is_wall: bool,
    /// The first and the last.
    pub ends: [String; 2],
    /// How long each shows, in 35ths of a second.
    pub tics: u32,
}

/// Reads Boom's `ANIMATED` lump.
pub fn animations(lump: &[u8]) -> Vec<Animation> {
    let animation = |bytes: &[u8; 23]| {
        let mut fields = Fields(bytes);
        let kind: u8 = fields.next();
        let [last, first] = fields.next::<[[u8; 9]; 2]>().map(|[text @ .., _]| name(text));
        Animation { is_wall: kind & 1 == 1, ends: [first, last], tics: fields.next() }
    };
    lump.as_chunks().0.iter().take_while(|record| record[0] != 255).map(animation).collect()
}
