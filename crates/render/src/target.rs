//! Where a frame goes.

use crate::Error;
use embrasure_scene::Rect;
use glam::UVec2;

/// Where a frame goes. For a whole texture in its own format, use `Target::from(&texture)`.
#[derive(Debug, Clone)]
pub struct Target {
    /// One layer of a texture's first mip level, with any number of samples.
    pub view: wgpu::TextureView,
    /// The view's format.
    pub format: wgpu::TextureFormat,
    /// The width and height of the pixels that the frame replaces. Culling wants the same.
    pub size: [u32; 2],
    /// The first column and row of those pixels.
    pub origin: [u32; 2],
    /// Gets the depth of those pixels' solid surfaces: 1 at the near plane, 0 at infinity. It has any
    /// depth format, and the size and samples of `view`.
    pub depth: Option<wgpu::TextureView>,
}

impl Target {
    /// The same texture, of which only these pixels are drawn.
    pub fn with_viewport(self, origin: [u32; 2], size: [u32; 2]) -> Self {
        Self { origin, size, ..self }
    }

    /// The same target with a depth buffer, for the host to draw against afterwards.
    pub fn with_depth(self, depth: wgpu::TextureView) -> Self {
        Self { depth: Some(depth), ..self }
    }

    pub(crate) fn rect(&self) -> Rect {
        Rect {
            min: self.origin.into(),
            max: UVec2::from(self.origin).saturating_add(self.size.into()),
        }
    }

    fn whole(view: &wgpu::TextureView) -> Rect {
        Rect::of_size([view.texture().width(), view.texture().height()])
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.rect() == Self::whole(&self.view)
    }

    pub(crate) fn samples(&self) -> u32 {
        self.view.texture().sample_count()
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let is_drawable = |view: &wgpu::TextureView| {
            view.texture().usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT)
        };
        let fits = |depth: &wgpu::TextureView| {
            let texture = depth.texture();
            texture.format().has_depth_aspect()
                && (Self::whole(depth), texture.sample_count())
                    == (Self::whole(&self.view), self.samples())
        };
        Err(Error::UnsuitableTarget(match () {
            _ if !self.depth.iter().chain([&self.view]).all(is_drawable) => {
                "the target needs RENDER_ATTACHMENT usage"
            }
            _ if self.rect().intersection(Self::whole(&self.view)) != Some(self.rect()) => {
                "the viewport is empty, or reaches outside the target"
            }
            _ if !self.depth.as_ref().is_none_or(fits) => {
                "the depth buffer needs a depth format, and the target's size and samples"
            }
            _ => return Ok(()),
        }))
    }
}

impl From<&wgpu::Texture> for Target {
    fn from(texture: &wgpu::Texture) -> Self {
        let size = [texture.width(), texture.height()];
        Self {
            view: crate::attachments::one_image(texture, 0, 0),
            format: texture.format(),
            size,
            origin: [0; 2],
            depth: None,
        }
    }
}
