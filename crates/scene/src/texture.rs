//! Pixels.

use crate::{Identity, Invalid, require};
use glam::Vec2;
use std::borrow::Cow;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// One or more equally sized RGBA images, top row first. Colours are sRGB-encoded. Clones
/// share the pixels, and a renderer uploads them once.
#[derive(Clone)]
pub struct Texture {
    width: u32,
    height: u32,
    frames: u32,
    holds_data: bool,
    pixels: Arc<Pixels>,
}

type Texels = Vec<[u8; 4]>;

struct Pixels {
    kept: OnceLock<Texels>,
    /// Until they are kept or taken.
    fresh: Mutex<Option<Texels>>,
    remake: Option<Box<dyn Fn() -> Texels + Send + Sync>>,
}

impl Pixels {
    fn take(&self) -> Texels {
        let fresh = self.fresh.lock().unwrap_or_else(PoisonError::into_inner).take();
        fresh.or_else(|| Some(self.remake.as_ref()?())).unwrap_or_default()
    }

    fn keep(&self) -> &Texels {
        self.kept.get_or_init(|| self.take())
    }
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
        let frames = (pixels.len() / frame) as u32;
        let pixels = Pixels { kept: pixels.into(), fresh: None.into(), remake: None };
        Ok(Self { width, height, frames, holds_data: false, pixels: Arc::new(pixels) })
    }

    /// The same texture, whose pixels leave main memory once a renderer has them. `remake` gives them
    /// again, from a file's packed bytes say, if another renderer or [`frames`](Self::frames) asks.
    pub fn remade_by(self, remake: impl Fn() -> Vec<[u8; 4]> + Send + Sync + 'static) -> Self {
        let count = (self.width * self.height) as usize * self.frames as usize;
        let fresh = match Arc::try_unwrap(self.pixels) {
            Ok(mut own) => own.kept.take().unwrap_or_else(|| own.take()),
            Err(shared) => shared.keep().clone(),
        };
        let whole = move || {
            let mut pixels = remake();
            pixels.resize(count, [0; 4]);
            pixels
        };
        let pixels = Pixels {
            kept: OnceLock::new(),
            fresh: Some(fresh).into(),
            remake: Some(Box::new(whole)),
        };
        Self { pixels: Arc::new(pixels), ..self }
    }

    /// The pixels of all frames, for one use. Unlike [`frames`](Self::frames), it does not make a
    /// texture that can be [remade](Self::remade_by) keep them.
    pub fn pixels_once(&self) -> Cow<'_, [[u8; 4]]> {
        self.pixels.kept.get().map_or_else(|| self.pixels.take().into(), |kept| kept[..].into())
    }

    /// How many frames it has.
    pub fn frame_count(&self) -> u32 {
        self.frames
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
        let first = frame % self.frames as usize * size.element_product() as usize;
        self.pixels.keep()[first + (at.y * size.x + at.x) as usize]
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
        self.pixels.keep().chunks_exact((self.width * self.height) as usize)
    }
}

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        (self.width, self.holds_data) == (other.width, other.holds_data)
            && self.frames().eq(other.frames())
    }
}

impl Eq for Texture {}

impl std::fmt::Debug for Texture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Texture({}x{}x{})", self.width, self.height, self.frames)
    }
}
