//! The one conversion from a scene's colour space to a target of the other.

use crate::attachments::cleared;
use crate::layouts::bind_group;
use crate::{Error, Target};
use embrasure_scene::ColorSpace;
use std::collections::HashMap;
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
        Rgba8UnormSrgb | Bgra8UnormSrgb | Rgba16Float => Ok(ColorSpace::Linear),
        _ => Err(Error::UnsupportedFormat(format)),
    }
}

#[derive(Debug, Default)]
pub(crate) struct Converter(HashMap<TextureFormat, wgpu::RenderPipeline>);

impl Converter {
    /// Copies `picture`, which was drawn in `space`, over the whole target.
    pub fn run(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        (picture, space): (&wgpu::TextureView, ColorSpace),
        target: &Target,
    ) {
        let pipeline =
            self.0.entry(target.format).or_insert_with(|| build(device, space, target.format));
        let group = bind_group(
            device,
            &pipeline.get_bind_group_layout(0),
            [wgpu::BindingResource::TextureView(picture)],
        );
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("convert"),
            color_attachments: &[cleared(&target.view, wgpu::Color::TRANSPARENT)],
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    }
}

fn build(device: &wgpu::Device, from: ColorSpace, format: TextureFormat) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl(embrasure_shaders::CONVERT.into());
    let module = &device
        .create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("convert"), source });
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("convert"),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(if from == ColorSpace::Gamma { "to_linear" } else { "to_gamma" }),
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}
