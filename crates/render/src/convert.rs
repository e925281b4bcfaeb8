//! Copies a frame into a target that the passes cannot draw into themselves.

use crate::attachments::{color, set_viewport};
use crate::layouts::bind_group;
use crate::pipelines::{Chore, Formats, Recipe};
use crate::{Error, Renderer, Target};
use embrasure_scene::ColorSpace;
use wgpu::TextureFormat;

/// The format that stores colours as displayed and blends them in this space.
pub(crate) fn native_format(space: ColorSpace) -> TextureFormat {
    match space {
        ColorSpace::Gamma => TextureFormat::Rgba8Unorm,
        ColorSpace::Linear => TextureFormat::Rgba8UnormSrgb,
    }
}

/// The space of the values that a shader must write to a target of this format.
pub(crate) fn space_of(format: TextureFormat) -> Result<ColorSpace, Error> {
    use TextureFormat::*;
    match format {
        Rgba8Unorm | Bgra8Unorm | Rgb10a2Unorm => Ok(ColorSpace::Gamma),
        Rgba8UnormSrgb | Bgra8UnormSrgb | Rg11b10Ufloat | Rgba16Float | Rgba32Float => {
            Ok(ColorSpace::Linear)
        }
        _ => Err(Error::UnsupportedFormat(format)),
    }
}

/// The format that the passes draw into: the target's, if that blends in the scene's space.
pub(crate) fn drawing_format(
    space: ColorSpace,
    target: TextureFormat,
) -> Result<TextureFormat, Error> {
    Ok(match target {
        _ if space_of(target)? != space => native_format(space),
        // Not every device can blend or multisample these.
        TextureFormat::Rg11b10Ufloat | TextureFormat::Rgba32Float => TextureFormat::Rgba16Float,
        _ => target,
    })
}

impl Renderer {
    /// `entry_point` is one of `convert.wgsl`.
    pub(crate) fn convert(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        picture: &wgpu::TextureView,
        entry_point: &'static str,
        target: &Target,
    ) {
        let formats =
            Formats { color: Some(target.format), depth: None, samples: target.samples() };
        let recipe = Recipe::covering(embrasure_shaders::CONVERT, Some((entry_point, None)));
        let pipeline = self
            .pipelines
            .chore(Chore::Convert(entry_point), formats, |device| recipe.build(device, formats));
        let group = bind_group(
            &self.device,
            &pipeline.get_bind_group_layout(0),
            [wgpu::BindingResource::TextureView(picture)],
        );
        let load = if target.is_whole() {
            wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT)
        } else {
            wgpu::LoadOp::Load
        };
        let mut pass =
            self.timer.begin(encoder, "copy to target", Some(color(&target.view, load)), None);
        set_viewport(&mut pass, target.rect());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    }
}
