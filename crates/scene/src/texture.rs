//! Pixels.

use crate::{Identity, Invalid, require};
use glam::Vec2;
use std::sync::Arc;

/// One or more equally sized RGBA images, top row first. Colours are sRGB-encoded. Clones
/// share the pixels, and a renderer uploads them once.
#[derive(Clone, PartialEq, Eq)]
pub struct Texture {
    width: u32,
    height: u32,
    holds_data: bool,
    pixels: Arc<Vec<[u8; 4]>>,
}

impl Texture {
    /// The longest side in texels, which every wgpu device with default limits can hold.
    pub const MAX_SIZE: u32 = 8192;
    /// The most frames in one texture.
    pub const MAX_FRAMES: u32 = 256;

    /// Fails unless each side is from 1 to [`MAX_SIZE`](Self::MAX_SIZE) texels.
    pub fn check_size(width: u32, height: u32) -> Result<(), Invalid> {
        require!(
            width.min(height) > 0 && width.max(height) <= Self::MAX_SIZE,
            "a texture of {width}x{height} is outside the limits of 1 to {} a side",
            Self::MAX_SIZE
        );
        Ok(())
    }

    /// `pixels` holds whole frames, one after the other.
    pub fn new(width: u32, height: u32, pixels: Vec<[u8; 4]>) -> Result<Self, Invalid> {
        Self::check_size(width, height)?;
        let frame = (width * height) as usize;
        require!(
            pixels.len().is_multiple_of(frame)
                && (1..=Self::MAX_FRAMES as usize).contains(&(pixels.len() / frame)),
            "{} pixels are not 1 to {} frames of {width}x{height}",
            pixels.len(),
            Self::MAX_FRAMES
        );
        Ok(Self { width, height, holds_data: false, pixels: Arc::new(pixels) })
    }

    /// The same pixels as plain numbers rather than colours, as a normal map's are.
    pub fn into_data(self) -> Self {
        Self { holds_data: true, ..self }
    }

    /// Whether its pixels are plain numbers.
    pub fn holds_data(&self) -> bool {
        self.holds_data
    }

    /// A key that stands for its pixels.
    pub fn identity(&self) -> Identity {
        Identity::of(&self.pixels)
    }

    /// The nearest texel of a frame. Both the image and the frames repeat.
    pub fn texel(&self, frame: usize, uv: Vec2) -> [u8; 4] {
        let size = glam::UVec2::new(self.width, self.height);
        let at = (uv.fract_gl() * size.as_vec2()).as_uvec2().min(size - 1);
        let first = frame % self.frames().len() * size.element_product() as usize;
        self.pixels[first + (at.y * size.x + at.x) as usize]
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
