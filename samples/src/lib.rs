//! Small files of every format that Embrasure reads, for its tests and fuzz targets.

pub mod archives;
pub mod doom;
pub mod map;
pub mod models;
mod parsers;
pub mod room;
pub mod textures;
pub mod wall;

pub use parsers::{Case, Parser, exercise};

/// Values as little-endian bytes, one after the other.
#[macro_export]
macro_rules! bytes {
    ($($value:expr),* $(,)?) => { [$(bytemuck::bytes_of(&$value)),*].concat() };
}

/// A name in a field of fixed size.
pub fn padded<const N: usize>(name: &str) -> [u8; N] {
    std::array::from_fn(|place| name.as_bytes().get(place).copied().unwrap_or(0))
}

/// The lumps follow the header in order, and the BSPX lumps follow them.
pub fn lump_file(magic: &[u8], lumps: &[Vec<u8>], extra: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let (mut header, mut body, start) = (magic.to_vec(), Vec::new(), magic.len() + lumps.len() * 8);
    for lump in lumps {
        header.extend(bytes![(start + body.len()) as u32, lump.len() as u32]);
        body.extend(lump);
        body.resize(body.len().next_multiple_of(4), 0);
    }
    body.extend(bytes![*b"BSPX", extra.len() as u32]);
    let mut offset = start + body.len() + extra.len() * 32;
    for (name, lump) in extra {
        body.extend(bytes![padded::<24>(name), offset as u32, lump.len() as u32]);
        offset += lump.len();
    }
    [header, body, extra.iter().flat_map(|(_, lump)| lump.clone()).collect()].concat()
}
