//! Packs lightmaps into one texture.

use embrasure_scene::{Invalid, Texture, pack_rectangles};
use glam::{UVec2, Vec2};

/// Rectangles of light, side by side.
#[derive(Debug, Clone)]
pub struct Atlas {
    size: UVec2,
    /// The top left corner of each rectangle.
    corners: Vec<UVec2>,
    pixels: Vec<[u8; 4]>,
}

impl Atlas {
    /// Lays the rectangles out on shelves, tallest first. It starts black.
    pub fn new(sizes: &[UVec2]) -> Result<Self, Invalid> {
        let (size, corners) = pack_rectangles(sizes);
        if size.max_element() > Texture::MAX_SIZE {
            let most = Texture::MAX_SIZE;
            return Err(Invalid(format!("its lightmaps do not fit in {most}x{most} texels")));
        }
        Ok(Self { size, corners, pixels: vec![[0, 0, 0, 255]; size.element_product() as usize] })
    }

    /// Fills rows of `width` texels in a rectangle, starting `left` texels in.
    pub fn fill(
        &mut self,
        rectangle: usize,
        left: u32,
        width: u32,
        colors: impl Iterator<Item = [u8; 3]>,
    ) {
        let corner = self.corners[rectangle];
        for (index, [r, g, b]) in (0..).zip(colors) {
            let (x, y) = (corner.x + left + index % width, corner.y + index / width);
            self.pixels[(y * self.size.x + x) as usize] = [r, g, b, 255];
        }
    }

    /// Lightmap coordinates for a position in a rectangle, given in texels from its corner.
    pub fn uv(&self, rectangle: usize, texels: Vec2) -> Vec2 {
        (self.corners[rectangle].as_vec2() + texels) / self.size.as_vec2()
    }

    /// The width of a texel in lightmap coordinates.
    pub fn texel_width(&self) -> f32 {
        (self.size.x as f32).recip()
    }

    /// The texture.
    pub fn finish(self) -> Result<Texture, Invalid> {
        Texture::new(self.size.x, self.size.y, self.pixels)
    }
}
