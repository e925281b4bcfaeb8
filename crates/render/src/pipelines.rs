//! Render pipelines, each made once.

use crate::features::Features;
use crate::layouts::{Layouts, VERTEX_BUFFERS};
use crate::shader::Lines;
use embrasure_scene::{Coplanar, Material, TextureGroup};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use wgpu::{BlendComponent, BlendFactor, BlendState, TextureFormat};

/// What a draw writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Output {
    Opaque,
    Over,
    Tint,
    Add,
    /// Into its pixels' lists.
    Collect,
    /// One for each time that a pixel is shaded.
    Count {
        writes_depth: bool,
    },
    Depth {
        has_holes: bool,
    },
}

impl Output {
    /// Its entry point, and how that is blended.
    pub fn fragment(self) -> Option<(&'static str, Option<BlendState>)> {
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
        Some(match self {
            Self::Opaque => ("opaque", None),
            Self::Over => ("over", Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING)),
            Self::Tint => ("tint", color_only(BlendFactor::Dst, BlendFactor::Src)),
            Self::Add => ("over", color_only(BlendFactor::One, BlendFactor::One)),
            Self::Collect => ("collect", Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING)),
            Self::Count { .. } => ("opaque", color_only(BlendFactor::One, BlendFactor::One)),
            Self::Depth { has_holes } => (has_holes.then_some("holes")?, None),
        })
    }
}

/// The formats of a pass's attachments.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Formats {
    pub color: Option<TextureFormat>,
    pub depth: Option<TextureFormat>,
    pub samples: u32,
}

/// Everything about a material that a pipeline depends on.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Shape {
    lines: Lines,
    textures: usize,
    coplanar: Coplanar,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ShapeId(usize);

impl ShapeId {
    /// That of a material with no stages, which gives the depth of most others.
    pub const PLAIN: Self = Self(0);
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct PipelineKey {
    pub shape: ShapeId,
    pub features: Features,
    pub output: Output,
    pub formats: Formats,
    pub culled: Option<wgpu::Face>,
    /// A mirroring transform turns the winding round.
    pub mirrored: bool,
}

/// The pipelines that draw no material.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Chore {
    ClearDepth,
    Volumes,
    Mark,
    Untangle(Output),
    /// With this entry point.
    Convert(&'static str),
}

#[derive(Debug)]
pub(crate) struct Pipelines {
    device: wgpu::Device,
    shapes: Vec<Shape>,
    ids: FxHashMap<Shape, ShapeId>,
    built: FxHashMap<PipelineKey, wgpu::RenderPipeline>,
    chores: FxHashMap<(Chore, Formats), wgpu::RenderPipeline>,
}

/// A pipeline in the terms that differ between ours.
pub(crate) struct Recipe<'a> {
    pub source: &'a str,
    /// With none, they follow from the shader.
    pub groups: &'a [Option<&'a wgpu::BindGroupLayout>],
    pub vertex: (&'a str, &'a [Option<wgpu::VertexBufferLayout<'a>>]),
    pub primitive: wgpu::PrimitiveState,
    pub fragment: Option<(&'a str, Option<BlendState>)>,
    pub writes_color: bool,
    /// Whether depth is written, and the test.
    pub depth: (bool, wgpu::CompareFunction),
    pub stencil: wgpu::StencilState,
    pub bias: wgpu::DepthBiasState,
}

pub(crate) fn module(device: &wgpu::Device, source: &str) -> wgpu::ShaderModule {
    device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(source.into()),
    })
}

impl<'a> Recipe<'a> {
    /// One that covers the viewport, and tests nothing.
    pub fn covering(source: &'a str, fragment: Option<(&'a str, Option<BlendState>)>) -> Self {
        let (primitive, stencil, bias) = Default::default();
        Self {
            source,
            groups: &[],
            vertex: ("cover", &[]),
            primitive,
            fragment,
            writes_color: true,
            depth: (false, wgpu::CompareFunction::Always),
            stencil,
            bias,
        }
    }

    pub fn build(self, device: &wgpu::Device, formats: Formats) -> wgpu::RenderPipeline {
        let module = &module(device, self.source);
        let descriptor = wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: self.groups,
            ..Default::default()
        };
        let layout = (!self.groups.is_empty()).then(|| device.create_pipeline_layout(&descriptor));
        let blend = self.fragment.and_then(|(_, blend)| blend);
        let write_mask =
            if self.writes_color { wgpu::ColorWrites::ALL } else { wgpu::ColorWrites::empty() };
        let targets =
            formats.color.map(|format| Some(wgpu::ColorTargetState { format, blend, write_mask }));
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: self.fragment.map(|(entry_point, _)| entry_point),
            layout: layout.as_ref(),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(self.vertex.0),
                compilation_options: Default::default(),
                buffers: self.vertex.1,
            },
            primitive: self.primitive,
            depth_stencil: formats.depth.map(|format| wgpu::DepthStencilState {
                format,
                depth_write_enabled: Some(self.depth.0),
                depth_compare: Some(self.depth.1),
                stencil: self.stencil,
                bias: self.bias,
            }),
            multisample: wgpu::MultisampleState { count: formats.samples, ..Default::default() },
            fragment: self.fragment.map(|(entry_point, _)| wgpu::FragmentState {
                module,
                entry_point: Some(entry_point),
                compilation_options: Default::default(),
                targets: targets.as_slice(),
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        let (shapes, ids, built, chores) = Default::default();
        let mut pipelines = Self { device: device.clone(), shapes, ids, built, chores };
        pipelines.shape_of(&Material::default(), &[]);
        pipelines
    }

    pub fn count(&self) -> u32 {
        (self.built.len() + self.chores.len()) as u32
    }

    pub fn shape_of(&mut self, material: &Material, groups: &[TextureGroup]) -> ShapeId {
        let textures = material.stages.iter().filter_map(|stage| stage.source.index()).count();
        let shape =
            Shape { lines: Lines::new(material, groups), textures, coplanar: material.coplanar };
        *self.ids.entry(shape).or_insert_with_key(|shape| {
            self.shapes.push(shape.clone());
            ShapeId(self.shapes.len() - 1)
        })
    }

    /// Builds those that are missing, in parallel.
    pub fn ensure(&mut self, layouts: &Layouts, keys: impl Iterator<Item = PipelineKey>) {
        let missing: FxHashSet<_> = keys.filter(|key| !self.built.contains_key(key)).collect();
        if !missing.is_empty() {
            let built: Vec<_> =
                missing.into_par_iter().map(|key| (key, self.build(layouts, key))).collect();
            self.built.extend(built);
        }
    }

    pub fn get(&self, key: PipelineKey) -> &wgpu::RenderPipeline {
        &self.built[&key]
    }

    pub fn chore(
        &mut self,
        chore: Chore,
        formats: Formats,
        build: impl FnOnce(&wgpu::Device) -> wgpu::RenderPipeline,
    ) -> wgpu::RenderPipeline {
        self.chores.entry((chore, formats)).or_insert_with(|| build(&self.device)).clone()
    }

    /// Makes the depth of the viewport infinitely far.
    pub fn clear_depth(&mut self, formats: Formats) -> wgpu::RenderPipeline {
        let recipe = Recipe {
            depth: (true, wgpu::CompareFunction::Always),
            ..Recipe::covering(embrasure_shaders::CONVERT, None)
        };
        self.chore(Chore::ClearDepth, formats, |device| recipe.build(device, formats))
    }

    fn build(&self, layouts: &Layouts, key: PipelineKey) -> wgpu::RenderPipeline {
        let (shape, is_depth) =
            (&self.shapes[key.shape.0], matches!(key.output, Output::Depth { .. }));
        let nearer = match shape.coplanar {
            Coplanar::Ties => 0,
            Coplanar::Wins => 1,
            Coplanar::Loses => -1,
        };
        let groups = [
            Some(if is_depth { &layouts.bare_view } else { &layouts.view }),
            (key.shape != ShapeId::PLAIN).then(|| &layouts.batches[shape.textures]),
            key.features.contains(Features::MIRROR).then_some(&layouts.mirror),
            key.features.contains(Features::COLLECT).then_some(&layouts.fragment_lists),
        ];
        let writes_depth =
            is_depth || matches!(key.output, Output::Opaque | Output::Count { writes_depth: true });
        let recipe = Recipe {
            source: &shape.lines.source(key.features),
            groups: &groups[..=groups.iter().rposition(Option::is_some).unwrap_or(0)],
            vertex: (
                "vertex",
                &VERTEX_BUFFERS[..3 + usize::from(key.features.contains(Features::SKINNED))],
            ),
            primitive: wgpu::PrimitiveState {
                front_face: if key.mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
                cull_mode: key.culled,
                ..Default::default()
            },
            fragment: key.output.fragment(),
            writes_color: true,
            depth: (writes_depth, wgpu::CompareFunction::GreaterEqual),
            stencil: Default::default(),
            bias: wgpu::DepthBiasState {
                constant: 64 * nearer,
                slope_scale: nearer as f32,
                clamp: 0.0,
            },
        };
        recipe.build(&self.device, key.formats)
    }
}
