//! Render pipelines, made once for each shape of material and target format.

use crate::attachments::DEPTH_FORMAT;
use crate::layouts::{Layouts, VERTEX_BUFFERS};
use embrasure_scene::{Compositing, Coplanar, Material, Source};
use rayon::prelude::*;
use std::collections::{HashMap, HashSet};
use wgpu::{BlendComponent, BlendFactor, BlendState};

/// What one draw of a material writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Output {
    Opaque,
    Over,
    Tint,
    Add,
}

/// Everything about a material that a pipeline depends on.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Shape {
    source: String,
    textures: usize,
    outputs: &'static [Output],
    double_sided: bool,
    coplanar: Coplanar,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ShapeId(usize);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct PipelineKey {
    pub shape: ShapeId,
    pub format: wgpu::TextureFormat,
    /// A mirroring transform turns the winding round.
    pub mirrored: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Pipelines {
    shapes: Vec<Shape>,
    /// One for each draw that the material takes.
    built: HashMap<PipelineKey, Vec<wgpu::RenderPipeline>>,
}

impl Pipelines {
    pub fn shape_of(&mut self, material: &Material) -> ShapeId {
        let shape = Shape {
            source: crate::shader::source(material),
            textures: material
                .stages
                .iter()
                .filter(|stage| matches!(stage.source, Source::Texture { .. }))
                .count(),
            outputs: match material.compositing() {
                Compositing::Opaque => &[Output::Opaque],
                Compositing::Over => &[Output::Over],
                Compositing::Tint => &[Output::Tint],
                Compositing::TintAndAdd => &[Output::Tint, Output::Add],
            },
            double_sided: material.double_sided,
            coplanar: material.coplanar,
        };
        ShapeId(self.shapes.iter().position(|known| *known == shape).unwrap_or_else(|| {
            self.shapes.push(shape);
            self.shapes.len() - 1
        }))
    }

    /// Builds those that are missing, in parallel.
    pub fn ensure(
        &mut self,
        device: &wgpu::Device,
        layouts: &Layouts,
        keys: impl Iterator<Item = PipelineKey>,
    ) {
        let missing: HashSet<_> = keys.filter(|key| !self.built.contains_key(key)).collect();
        if !missing.is_empty() {
            let built = missing
                .into_par_iter()
                .map(|key| (key, build(device, layouts, &self.shapes[key.shape.0], key)));
            self.built.par_extend(built);
        }
    }

    pub fn get(&self, key: PipelineKey) -> &[wgpu::RenderPipeline] {
        &self.built[&key]
    }
}

fn build(
    device: &wgpu::Device,
    layouts: &Layouts,
    shape: &Shape,
    key: PipelineKey,
) -> Vec<wgpu::RenderPipeline> {
    let source = wgpu::ShaderSource::Wgsl(shape.source.as_str().into());
    let module = &device
        .create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("surface"), source });
    let color_only = |src_factor, dst_factor| {
        let component = |src_factor, dst_factor| BlendComponent {
            src_factor,
            dst_factor,
            ..BlendComponent::REPLACE
        };
        Some(BlendState {
            color: component(src_factor, dst_factor),
            alpha: component(BlendFactor::Zero, BlendFactor::One),
        })
    };
    let pipeline = |&output: &Output| {
        let (entry_point, blend) = match output {
            Output::Opaque => ("opaque", None),
            Output::Over => ("over", Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING)),
            Output::Tint => ("tint", color_only(BlendFactor::Dst, BlendFactor::Src)),
            Output::Add => ("over", color_only(BlendFactor::One, BlendFactor::One)),
        };
        let nearer = match shape.coplanar {
            Coplanar::Ties => 0,
            Coplanar::Wins => 1,
            Coplanar::Loses => -1,
        };
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(entry_point),
            layout: Some(&layouts.pipelines[shape.textures]),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("vertex"),
                compilation_options: Default::default(),
                buffers: &VERTEX_BUFFERS,
            },
            primitive: wgpu::PrimitiveState {
                front_face: if key.mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
                cull_mode: (!shape.double_sided).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(output == Output::Opaque),
                depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                stencil: Default::default(),
                bias: wgpu::DepthBiasState {
                    constant: 64 * nearer,
                    slope_scale: nearer as f32,
                    clamp: 0.0,
                },
            }),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(entry_point),
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState { blend, ..key.format.into() })],
            }),
            multiview_mask: None,
            cache: None,
        })
    };
    shape.outputs.iter().map(pipeline).collect()
}
