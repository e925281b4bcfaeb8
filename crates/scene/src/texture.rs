//! Pixels.

use crate::{Invalid, require};

/// One or more equally sized RGBA images, top row first. Colours are sRGB-encoded.
#[derive(Clone, PartialEq, Eq)]
pub struct Texture {
    width: u32,
    height: u32,
    pixels: Vec<[u8; 4]>,
}

impl Texture {
    /// The longest side in texels, which every wgpu device with default limits can hold.
    pub const MAX_SIZE: u32 = 8192;
    /// The most frames in one texture.
    pub const MAX_FRAMES: u32 = 256;

    /// `pixels` holds whole frames, one after the other.
    pub fn new(width: u32, height: u32, pixels: Vec<[u8; 4]>) -> Result<Self, Invalid> {
        require!(
            width.min(height) > 0 && width.max(height) <= Self::MAX_SIZE,
            "a texture of {width}x{height} is outside the limits of 1 to {} a side",
            Self::MAX_SIZE
        );
        let frame = (width * height) as usize;
        require!(
            pixels.len().is_multiple_of(frame)
                && (1..=Self::MAX_FRAMES as usize).contains(&(pixels.len() / frame)),
            "{} pixels are not 1 to {} frames of {width}x{height}",
            pixels.len(),
            Self::MAX_FRAMES
        );
        Ok(Self { width, height, pixels })
    }

    /// Texels across.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Texels down.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The pixels of each frame.
    pub fn frames(&self) -> std::slice::ChunksExact<'_, [u8; 4]> {
        self.pixels.chunks_exact((self.width * self.height) as usize)
    }
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Texture({}x{}x{})", self.width, self.height, self.frames().len())
    }
}
