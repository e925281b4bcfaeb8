//! The lumps of a level. Its nodes, in whichever form, only restate the lines and are not read.

use super::{Lump, name};
use crate::binary::{Fields, check, check_whole};
use crate::{Result, error};
use glam::IVec2;

/// A wall, or the border between two sectors.
#[derive(Debug, Clone)]
pub struct Line {
    /// Places in the vertices.
    pub ends: [u16; 2],
    /// See the constants.
    pub flags: u16,
    /// What it does; the Doom and Hexen formats number these differently.
    pub special: u16,
    /// The tag of the sectors that it acts on; in the Hexen format, its first argument.
    pub tag: u16,
    /// Places in the sides: on its right, then on its left.
    pub sides: [Option<u16>; 2],
}

impl Line {
    /// Players cannot cross it.
    pub const BLOCKS: u16 = 1;
    /// The upper texture hangs from the ceiling.
    pub const UPPER_UNPEGGED: u16 = 1 << 3;
    /// The middle texture stands on the floor, and the lower one hangs from the ceiling.
    pub const LOWER_UNPEGGED: u16 = 1 << 4;
}

/// What one side of a line looks like.
#[derive(Debug, Clone)]
pub struct Side {
    /// Texels by which its textures are moved left and up.
    pub offset: IVec2,
    /// The texture above the opening.
    pub upper: Option<String>,
    /// The texture below the opening.
    pub lower: Option<String>,
    /// The texture of a whole wall, or the one that hangs in the opening.
    pub middle: Option<String>,
    /// A place in the sectors; not checked unless a line uses the side.
    pub sector: u16,
}

/// An area with one floor and one ceiling.
#[derive(Debug, Clone)]
pub struct Sector {
    /// Of the floor and the ceiling, in map units.
    pub heights: [i16; 2],
    /// Their textures.
    pub flats: [String; 2],
    /// 0 to 255.
    pub light: i16,
    /// What it does.
    pub special: u16,
    /// How lines refer to it.
    pub tag: u16,
}

/// A start, monster, item or ornament.
#[derive(Debug, Clone)]
pub struct Thing {
    /// In map units.
    pub position: IVec2,
    /// Map units above the floor; always 0 in the Doom format.
    pub height: i16,
    /// Degrees from east, counter-clockwise.
    pub angle: i16,
    /// What it is.
    pub kind: u16,
    /// Bits 0 to 2 are the skills at which it is there.
    pub flags: u16,
}

/// A whole level.
#[derive(Debug, Clone)]
pub struct Map {
    /// Whether it is in the Hexen format.
    pub is_hexen: bool,
    /// `VERTEXES`, in map units.
    pub vertices: Vec<IVec2>,
    /// `LINEDEFS`.
    pub lines: Vec<Line>,
    /// `SIDEDEFS`.
    pub sides: Vec<Side>,
    /// `SECTORS`.
    pub sectors: Vec<Sector>,
    /// `THINGS`.
    pub things: Vec<Thing>,
}

fn point(fields: &mut Fields) -> IVec2 {
    fields.next::<[i16; 2]>().map(i32::from).into()
}

fn read<T>(
    lumps: &[Lump],
    name: &str,
    size: usize,
    each: impl Fn(&mut Fields) -> T,
) -> Result<Vec<T>> {
    let lump = lumps.iter().find(|lump| lump.name == name);
    let bytes = lump.ok_or_else(|| error!("it has no {name} lump"))?.bytes;
    check_whole(bytes, size, &format!("{name} lump"))?;
    if bytes.len() / size > Map::MAX_RECORDS {
        return Err(error!("its {name} are more than the limit of {}", Map::MAX_RECORDS));
    }
    Ok(bytes.chunks_exact(size).map(|bytes| each(&mut Fields(bytes))).collect())
}

impl Map {
    /// The most records in a lump.
    pub const MAX_RECORDS: usize = 1 << 17;

    pub(super) fn parse(lumps: &[Lump]) -> Result<Self> {
        let is_hexen = lumps.iter().any(|lump| lump.name == "BEHAVIOR");
        let line = |f: &mut Fields| {
            let (ends, flags) = (f.next(), f.next());
            let [special, tag] = if is_hexen {
                let [special, tag, ..] = f.next::<[u8; 6]>();
                [special.into(), tag.into()]
            } else {
                f.next()
            };
            let sides = f.next::<[u16; 2]>().map(|side| (side != u16::MAX).then_some(side));
            Line { ends, flags, special, tag, sides }
        };
        let thing = |f: &mut Fields| {
            let _id = is_hexen.then(|| f.next::<u16>());
            let (position, height) = (point(f), if is_hexen { f.next() } else { 0 });
            Thing { position, height, angle: f.next(), kind: f.next(), flags: f.next() }
        };
        let texture =
            |f: &mut Fields| Some(name(f.next())).filter(|name| !matches!(&**name, "" | "-"));
        let map = Self {
            is_hexen,
            vertices: read(lumps, "VERTEXES", 4, point)?,
            lines: read(lumps, "LINEDEFS", if is_hexen { 16 } else { 14 }, line)?,
            sides: read(lumps, "SIDEDEFS", 30, |f| Side {
                offset: point(f),
                upper: texture(f),
                lower: texture(f),
                middle: texture(f),
                sector: f.next(),
            })?,
            sectors: read(lumps, "SECTORS", 26, |f| Sector {
                heights: f.next(),
                flats: f.next::<[[u8; 8]; 2]>().map(name),
                light: f.next(),
                special: f.next(),
                tag: f.next(),
            })?,
            things: read(lumps, "THINGS", if is_hexen { 20 } else { 10 }, thing)?,
        };
        let has_side = |&side: &u16| {
            let side = map.sides.get(usize::from(side));
            side.is_some_and(|side| usize::from(side.sector) < map.sectors.len())
        };
        check(&map.lines, "line", "a vertex, side or sector", |line| {
            line.ends.iter().all(|&end| usize::from(end) < map.vertices.len())
                && line.sides.iter().flatten().all(has_side)
        })?;
        Ok(map)
    }

    /// Whether a thing is there for one player at the middle skill.
    pub fn is_in_single_player(&self, thing: &Thing) -> bool {
        let is_for_one =
            if self.is_hexen { thing.flags & 0x100 != 0 } else { thing.flags & 0x10 == 0 };
        is_for_one && thing.flags & 2 != 0
    }
}
