//! Doom's WAD files: levels in the Doom and Hexen formats, and the pictures that they show.
//!
//! Names are in upper case.

mod map;
mod picture;
mod textures;

pub use map::{Line, Map, Sector, Side, Thing};
pub use picture::Picture;
pub use textures::{Animation, Composite, Placement, animations, composites};

use crate::binary::{Span, record, records, slice, terminated};
use crate::{Result, error};
use std::collections::BTreeMap;

/// The lumps that may follow a level's marker.
const LEVEL_LUMPS: [&str; 12] = [
    "THINGS", "LINEDEFS", "SIDEDEFS", "VERTEXES", "SEGS", "SSECTORS", "NODES", "SECTORS", "REJECT",
    "BLOCKMAP", "BEHAVIOR", "SCRIPTS",
];

fn name(bytes: [u8; 8]) -> String {
    terminated(&bytes).trim_end().to_ascii_uppercase()
}

/// The part of a directory, between markers, that a lump is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Section {
    /// None in particular.
    Global,
    /// Floor and ceiling textures.
    Flats,
    /// The pictures of things.
    Sprites,
    /// Wall textures that are one picture each.
    Textures,
}

/// A named stretch of a WAD.
#[derive(Debug, Clone, Copy)]
pub struct Lump<'a> {
    /// At most eight letters.
    pub name: &'a str,
    /// Where in the directory it is.
    pub section: Section,
    /// What it holds.
    pub bytes: &'a [u8],
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Entry {
    span: Span,
    name: [u8; 8],
}

/// An IWAD or PWAD.
#[derive(Debug, Clone)]
pub struct Wad {
    bytes: Vec<u8>,
    entries: Vec<(String, Section, Span)>,
}

/// Whether the bytes start like this format.
pub fn is_match(bytes: &[u8]) -> bool {
    matches!(bytes.first_chunk(), Some(b"IWAD" | b"PWAD"))
}

/// Whether a file starts like this format.
pub fn is_file(path: &std::path::Path) -> bool {
    let mut magic = [0; 4];
    let read = |mut file| std::io::Read::read_exact(&mut file, &mut magic);
    path.is_file() && std::fs::File::open(path).and_then(read).is_ok() && is_match(&magic)
}

impl Wad {
    /// Reads and checks the directory.
    pub fn parse(bytes: Vec<u8>) -> Result<Self> {
        if !is_match(&bytes) {
            return Err(error!("it is not a Doom WAD"));
        }
        let [count, offset]: [u32; 2] = record(&bytes, 4, "header")?;
        let length = (count as usize).saturating_mul(size_of::<Entry>());
        let directory = records(slice(&bytes, offset as usize, length, "directory")?, "directory")?;
        let mut section = Section::Global;
        let entry = |entry: Entry| {
            let name = name(entry.name);
            section = match name.as_str() {
                "F_START" | "FF_START" => Section::Flats,
                "S_START" | "SS_START" => Section::Sprites,
                "TX_START" => Section::Textures,
                "F_END" | "FF_END" | "S_END" | "SS_END" | "TX_END" => Section::Global,
                _ => section,
            };
            entry.span.of(&bytes, "lump").map_err(|cause| error!("in {name:?}: {cause}"))?;
            Ok((name, section, entry.span))
        };
        Ok(Self { entries: directory.into_iter().map(entry).collect::<Result<_>>()?, bytes })
    }

    fn lump(&self, place: usize) -> Lump<'_> {
        let (name, section, span) = &self.entries[place];
        Lump { name, section: *section, bytes: span.of(&self.bytes, name).unwrap_or_default() }
    }

    /// Every lump, in order.
    pub fn lumps(&self) -> impl Iterator<Item = Lump<'_>> {
        (0..self.entries.len()).map(|place| self.lump(place))
    }

    /// Each level's name, and the place of the lump after its marker.
    fn levels(&self) -> BTreeMap<&str, usize> {
        let pairs = (1..).zip(self.entries.windows(2));
        let markers = pairs.filter(|(_, pair)| matches!(&*pair[1].0, "THINGS" | "TEXTMAP"));
        markers.map(|(place, pair)| (pair[0].0.as_str(), place)).collect()
    }

    /// The names of its levels, sorted.
    pub fn level_names(&self) -> impl Iterator<Item = &str> {
        self.levels().into_keys()
    }

    /// Reads and checks a level.
    pub fn map(&self, level: &str) -> Result<Map> {
        let first = *self.levels().get(level).ok_or_else(|| error!("there is no such level"))?;
        if self.lump(first).name == "TEXTMAP" {
            return Err(error!("it is in the UDMF format, which is not supported"));
        }
        let lumps = (first..self.entries.len()).map(|place| self.lump(place));
        let own = lumps.take(LEVEL_LUMPS.len()).take_while(|lump| LEVEL_LUMPS.contains(&lump.name));
        Map::parse(&own.collect::<Vec<_>>())
    }
}
