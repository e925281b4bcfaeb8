//! Paletted pictures with holes, stored as columns of posts: wall patches and sprites.

use crate::binary::{Stream, record};
use crate::{Result, error};
use glam::IVec2;

/// A decoded picture.
#[derive(Debug, Clone)]
pub struct Picture {
    /// Texels across.
    pub width: u32,
    /// Texels down.
    pub height: u32,
    /// The point that a sprite stands on, in texels from the top left corner.
    pub origin: IVec2,
    /// Palette indices, top row first; none in holes.
    pub indices: Vec<Option<u8>>,
}

impl Picture {
    /// The longest side in texels.
    pub const MAX_SIZE: u32 = 4096;

    /// Texels across and down, from the header alone.
    pub fn size(bytes: &[u8]) -> Result<[u32; 2]> {
        let [width, height] = record::<[u16; 2]>(bytes, 0, "picture")?.map(u32::from);
        if width.min(height) == 0 || width.max(height) > Self::MAX_SIZE {
            return Err(error!("{width}x{height} is no size for a picture"));
        }
        Ok([width, height])
    }

    /// Reads a picture lump.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let [width, height] = Self::size(bytes)?;
        let origin = record::<[i16; 2]>(bytes, 4, "picture")?.map(i32::from).into();
        let mut indices = vec![None; (width * height) as usize];
        for column in 0..width as usize {
            let offset: u32 = record(bytes, 8 + column * 4, "picture")?;
            let mut posts =
                Stream::new(bytes.get(offset as usize..).unwrap_or_default(), "picture");
            let mut last_top = None;
            // Columns can share their posts, so the lump's size does not bound the work.
            for _ in 0..=height {
                let top @ ..255 = usize::from(posts.next::<u8>()?) else { break };
                // In tall pictures, a post that is no lower than the last counts on from it.
                let top = last_top.filter(|&last| top <= last).unwrap_or(0) + top;
                last_top = Some(top);
                let length = usize::from(posts.next::<u8>()?);
                let padded = posts.take(length + 2)?;
                for (row, &index) in (top..height as usize).zip(&padded[1..=length]) {
                    indices[row * width as usize + column] = Some(index);
                }
            }
        }
        Ok(Self { width, height, origin, indices })
    }
}
