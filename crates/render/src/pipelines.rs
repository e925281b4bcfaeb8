//! Render pipelines, each made once.

use crate::features::Features;
use crate::layouts::{Layouts, VERTEX_BUFFERS};
use crate::shader::Lines;
use embrasure_scene::{Batch, Coplanar, Material, TextureGroup};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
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
    builder: Arc<Builder>,
    shapes: Vec<Arc<Shape>>,
    ids: FxHashMap<Arc<Shape>, ShapeId>,
    background: Option<Background>,
    /// How many have been built while a caller waited.
    pub waited_for: u32,
    built: FxHashMap<PipelineKey, wgpu::RenderPipeline>,
    chores: FxHashMap<(Chore, Formats), wgpu::RenderPipeline>,
}

/// All that building a surface's pipeline needs, on any thread.
#[derive(Debug)]
struct Builder {
    device: wgpu::Device,
    layouts: Layouts,
    is_software: bool,
}

/// A thread that builds pipelines until it is done or this is dropped.
#[derive(Debug)]
struct Background {
    /// Locked only so that a renderer can be shared between threads.
    built: Option<Mutex<Receiver<(PipelineKey, wgpu::RenderPipeline)>>>,
    thread: Option<std::thread::JoinHandle<()>>,
}

impl Drop for Background {
    /// Drivers crash if the process ends while a thread is inside them.
    fn drop(&mut self) {
        self.built = None;
        _ = self.thread.take().map(std::thread::JoinHandle::join);
    }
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

/// Only what the entry points use is kept, as wgpu holds a pipeline's module for as long as it lives.
pub(crate) fn module(
    device: &wgpu::Device,
    source: &str,
    entry_points: &[&str],
) -> wgpu::ShaderModule {
    let trimmed = |mut module: naga::Module| {
        module.entry_points.retain(|entry| entry_points.contains(&entry.name.as_str()));
        naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
        wgpu::ShaderSource::Naga(Cow::Owned(module))
    };
    // wgpu reports a mistake in the text, as it does any other.
    let source = naga::front::wgsl::parse_str(source)
        .map_or(wgpu::ShaderSource::Wgsl(source.into()), trimmed);
    device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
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
        let fragment = self.fragment.map_or("", |(entry_point, _)| entry_point);
        let module = &module(device, self.source, &[self.vertex.0, fragment]);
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
    pub fn new(device: &wgpu::Device, layouts: Layouts, is_software: bool) -> Self {
        let builder = Arc::new(Builder { device: device.clone(), layouts, is_software });
        let (shapes, ids, background, waited_for, built, chores) = Default::default();
        let mut pipelines = Self { builder, shapes, ids, background, waited_for, built, chores };
        pipelines.shape_of(&Batch::new(Material::default()), &[], false);
        pipelines
    }

    pub fn shape_of(&mut self, batch: &Batch, groups: &[TextureGroup], may_pair: bool) -> ShapeId {
        let Material { stages, coplanar, .. } = &batch.material;
        let textures = stages.iter().filter_map(|stage| stage.source.index()).count();
        let shape =
            Shape { lines: Lines::new(batch, groups, may_pair), textures, coplanar: *coplanar };
        *self.ids.entry(Arc::new(shape)).or_insert_with_key(|shape| {
            self.shapes.push(shape.clone());
            ShapeId(self.shapes.len() - 1)
        })
    }

    /// Each key that has no pipeline yet, once, with its shape.
    fn missing(
        &mut self,
        keys: impl Iterator<Item = PipelineKey>,
    ) -> Vec<(PipelineKey, Arc<Shape>)> {
        let arrivals =
            self.background.as_mut().and_then(|work| work.built.as_mut()?.get_mut().ok());
        self.built.extend(arrivals.into_iter().flat_map(|arrivals| arrivals.try_iter()));
        let mut met = FxHashSet::default();
        let missing = keys.filter(|key| !self.built.contains_key(key) && met.insert(*key));
        missing.map(|key| (key, self.shapes[key.shape.0].clone())).collect()
    }

    /// Builds those that are missing, in parallel.
    pub fn ensure(&mut self, keys: impl Iterator<Item = PipelineKey>) {
        let missing = self.missing(keys);
        if !missing.is_empty() {
            self.waited_for += missing.len() as u32;
            let build = |(key, shape): (_, Arc<Shape>)| (key, self.builder.build(key, &shape));
            self.built.extend(missing.into_par_iter().map(build).collect::<Vec<_>>());
        }
    }

    /// Builds those that are missing on a thread, in place of what that was given before.
    pub fn ensure_later(&mut self, keys: impl Iterator<Item = PipelineKey>) {
        let (missing, builder, (sender, built)) =
            (self.missing(keys), self.builder.clone(), mpsc::channel());
        let work = move || {
            _ = missing
                .into_iter()
                .try_for_each(|(key, shape)| sender.send((key, builder.build(key, &shape))));
        };
        // Without the thread, each is built when it is first drawn with.
        let thread = std::thread::Builder::new().spawn(work).ok();
        self.background = Some(Background { built: Some(built.into()), thread });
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
        let build = || {
            self.waited_for += 1;
            build(&self.builder.device)
        };
        self.chores.entry((chore, formats)).or_insert_with(build).clone()
    }

    /// Makes the depth of the viewport infinitely far.
    pub fn clear_depth(&mut self, formats: Formats) -> wgpu::RenderPipeline {
        let recipe = Recipe {
            depth: (true, wgpu::CompareFunction::Always),
            ..Recipe::covering(embrasure_shaders::CONVERT, None)
        };
        self.chore(Chore::ClearDepth, formats, |device| recipe.build(device, formats))
    }
}

impl Builder {
    fn build(&self, key: PipelineKey, shape: &Shape) -> wgpu::RenderPipeline {
        let (layouts, is_depth) = (&self.layouts, matches!(key.output, Output::Depth { .. }));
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
            source: &shape.lines.source(key.features, self.is_software),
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
            depth: match key.output {
                Output::Collect => (true, wgpu::CompareFunction::Always),
                _ => (writes_depth, wgpu::CompareFunction::GreaterEqual),
            },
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
