//! Paletted textures, as BSP files embed them, WAD2 and WAD3 files collect them and WAL files hold them.

use crate::binary::{Span, record, records, slice, terminated};
use crate::{Result, error};
use bytemuck::{Pod, Zeroable};

/// 256 colours.
pub type Palette = [[u8; 3]; 256];

/// A paletted texture at full size.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct MipTexture {
    /// In the file's letter case.
    pub name: String,
    /// Texels across.
    pub width: u32,
    /// Texels down.
    pub height: u32,
    /// Palette indices, top row first; empty if the pixels are kept in another file.
    pub indices: Vec<u8>,
    /// Its own palette, in Half-Life's files.
    pub palette: Option<Box<Palette>>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    name: [u8; 16],
    width: u32,
    height: u32,
    mip_offsets: [u32; 4],
}

impl MipTexture {
    /// Reads a texture lump. Those of WAD3 files have a palette.
    pub fn parse(bytes: &[u8], has_palette: bool) -> Result<Self> {
        let Header { name, width, height, mip_offsets } = record(bytes, 0, "texture header")?;
        let mut texture =
            Self { name: terminated(&name), width, height, indices: Vec::new(), palette: None };
        if mip_offsets[0] != 0 {
            let what = format!("texture {:?}", texture.name);
            let area = (width as usize).saturating_mul(height as usize);
            texture.indices = slice(bytes, mip_offsets[0] as usize, area, &what)?.to_vec();
            if has_palette {
                // It follows the smallest mip level and a 16-bit count.
                let offset =
                    mip_offsets[3] as usize + (width as usize / 8) * (height as usize / 8) + 2;
                texture.palette = Some(Box::new(record(bytes, offset, &what)?));
            }
        }
        Ok(texture)
    }

    /// Reads a Quake 2 WAL file, whose colours are those of `palette`.
    pub fn parse_wal(bytes: &[u8], palette: &Palette) -> Result<Self> {
        let (name, [width, height, offset]): ([u8; 32], [u32; 3]) =
            (record(bytes, 0, "header")?, record(bytes, 32, "header")?);
        let area = (width as usize).saturating_mul(height as usize);
        let indices = slice(bytes, offset as usize, area, "texture")?.to_vec();
        Ok(Self {
            name: terminated(&name),
            width,
            height,
            indices,
            palette: Some(Box::new(*palette)),
        })
    }
}

/// The palette that ends a PCX image of 256 colours.
pub fn pcx_palette(bytes: &[u8]) -> Result<Palette> {
    match (bytes.first(), bytes.last_chunk::<769>()) {
        (Some(10), Some([12, colors @ ..])) => Ok(bytemuck::cast(*colors)),
        _ => Err(error!("it is not a PCX image of 256 colours")),
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct WadEntry {
    span: Span,
    unpacked_length: u32,
    kind: u8,
    compression: u8,
    padding: u16,
    name: [u8; 16],
}

/// A WAD2 or WAD3 file.
#[derive(Debug, Clone)]
pub struct Wad {
    bytes: Vec<u8>,
    /// Whether it is a WAD3 file.
    pub has_palettes: bool,
    textures: std::collections::HashMap<String, Span>,
}

impl Wad {
    /// Reads the directory.
    pub fn parse(bytes: Vec<u8>) -> Result<Self> {
        let (has_palettes, texture_kind) = match bytes.first_chunk() {
            Some(b"WAD2") => (false, b'D'),
            Some(b"WAD3") => (true, b'C'),
            _ => return Err(error!("it is not a WAD2 or WAD3 texture file")),
        };
        let [count, offset]: [u32; 2] = record(&bytes, 4, "header")?;
        let length = (count as usize).saturating_mul(size_of::<WadEntry>());
        let entries: Vec<WadEntry> =
            records(slice(&bytes, offset as usize, length, "directory")?, "directory")?;
        let textures = entries
            .iter()
            .rev()
            .filter(|entry| entry.kind == texture_kind && entry.compression == 0);
        let textures =
            textures.map(|entry| (terminated(&entry.name).to_lowercase(), entry.span)).collect();
        Ok(Self { bytes, has_palettes, textures })
    }

    /// The bytes of the texture of this name, in any letter case.
    pub fn lump(&self, name: &str) -> Result<Option<&[u8]>> {
        self.textures
            .get(&name.to_lowercase())
            .map(|span| span.of(&self.bytes, "texture"))
            .transpose()
    }
}
