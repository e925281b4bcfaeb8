//! Packs lightmaps into one texture.

use embrasure_scene::{Invalid, Texture};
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
        let area: u64 = sizes.iter().map(|size| u64::from(size.x) * u64::from(size.y)).sum();
        let widest = sizes.iter().map(|size| size.x).max().unwrap_or(1);
        let width = (area.isqrt().max(widest.into()).next_power_of_two())
            .min(Texture::MAX_SIZE.into()) as u32;
        let mut order: Vec<usize> = (0..sizes.len()).collect();
        order.sort_by_key(|&index| std::cmp::Reverse(sizes[index].y));

        let (mut corners, mut next, mut height) = (vec![UVec2::ZERO; sizes.len()], UVec2::ZERO, 1);
        for index in order {
            if next.x + sizes[index].x > width {
                next = UVec2::new(0, height);
            }
            corners[index] = next;
            next.x += sizes[index].x;
            height = height.max(next.y + sizes[index].y);
            if next.x.max(height) > Texture::MAX_SIZE {
                let most = Texture::MAX_SIZE;
                return Err(Invalid(format!("its lightmaps do not fit in {most}x{most} texels")));
            }
        }
        Ok(Self {
            size: UVec2::new(width, height),
            corners,
            pixels: vec![[0, 0, 0, 255]; (width * height) as usize],
        })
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
