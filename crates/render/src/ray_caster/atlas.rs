//! Every frame of a sector world's textures in one image, as a ray may meet any of them.

use crate::textures::Textures;
use crate::{Error, mipmaps};
use embrasure_scene::{ColorSpace, SectorTexture, Texture};
use glam::UVec2;

const LEVELS: u32 = 5;
/// Each frame has room of its own in multiples of this, so that no mip level mixes two.
const GRID: u32 = 1 << (LEVELS - 1);
/// Texels by which a frame repeats beyond its edges: as far as the coarsest level's filter reaches.
const BORDER: u32 = GRID;

#[derive(Debug)]
pub(super) struct Atlas {
    pub view: wgpu::TextureView,
    /// For each texture, the top left corner of each frame.
    pub corners: Vec<Vec<UVec2>>,
}

fn padded(texture: &Texture) -> UVec2 {
    UVec2::new(texture.width(), texture.height())
        .map(|side| side.next_multiple_of(GRID) + BORDER * 2)
}

impl Atlas {
    pub fn new(
        textures: &Textures,
        all: &[SectorTexture],
        space: ColorSpace,
    ) -> Result<Self, Error> {
        let frames =
            || all.iter().flat_map(|own| own.texture.frames().map(|frame| (&own.texture, frame)));
        let (size, packed) = embrasure_scene::pack_rectangles(
            &frames().map(|(texture, _)| padded(texture)).collect::<Vec<_>>(),
        );
        let extent = wgpu::Extent3d {
            width: size.x.max(GRID),
            height: size.y.max(GRID),
            depth_or_array_layers: 1,
        };
        let texture = textures.texture(extent, LEVELS, crate::convert::native_format(space))?;

        let mut pixels = vec![[0; 4]; (extent.width * extent.height) as usize];
        for ((texture, frame), corner) in frames().zip(&packed) {
            let (width, height) = (texture.width() as usize, texture.height() as usize);
            let lead = |side: usize| side - BORDER as usize % side;
            let rows = frame.chunks_exact(width).cycle().skip(lead(height));
            for (y, row) in (corner.y..corner.y + padded(texture).y).zip(rows) {
                let own = &mut pixels[(y * extent.width + corner.x) as usize..]
                    [..padded(texture).x as usize];
                own.iter_mut()
                    .zip(row.iter().cycle().skip(lead(width)))
                    .for_each(|(to, from)| *to = *from);
            }
        }
        for level in 0..LEVELS {
            textures.write(&texture, 0, level, &pixels);
            pixels = mipmaps::halved(&pixels, (extent.width >> level) as usize, space);
        }
        let mut packed = packed.into_iter().map(|corner| corner + BORDER);
        let corners =
            all.iter().map(|own| packed.by_ref().take(own.texture.frames().len()).collect());
        Ok(Self { view: texture.create_view(&Default::default()), corners: corners.collect() })
    }
}
