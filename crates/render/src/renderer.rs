//! Turns draw lists into commands.

use crate::attachments::{Attachments, DEPTH_FORMAT, cleared};
use crate::convert::{Converter, native_format, space_of};
use crate::frame::{FrameBuffers, FrameData};
use crate::gpu_model::{GpuModel, Uploader, batch_states};
use crate::layouts::Layouts;
use crate::pipelines::{PipelineKey, Pipelines};
use crate::uniforms::{Frame, Instance};
use embrasure_scene::{ColorSpace, DrawLists, DrawSource, Model, Scene, WeakModel};
use glam::Affine3A;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

/// Why a frame was not drawn. The renderer stays usable.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The target's format is not one of the 8-bit RGBA or BGRA ones, `Rgb10a2Unorm` or `Rgba16Float`.
    #[error("cannot draw into a target of format {0:?}")]
    UnsupportedFormat(wgpu::TextureFormat),
    /// The target is multisampled, or was not made to be drawn into.
    #[error("the target needs RENDER_ATTACHMENT usage and one sample a pixel")]
    UnsuitableTarget,
    /// Something is larger than the device allows.
    #[error("{what}: {size} is more than this device's limit of {limit}")]
    TooLarge {
        /// What it is.
        what: &'static str,
        /// Its size in bytes or texels.
        size: u64,
        /// The device's limit.
        limit: u64,
    },
    /// The lists name something that the scene does not have.
    #[error("the draw lists were not culled from this scene as it is now")]
    StaleLists,
}

impl Error {
    /// [`TooLarge`](Self::TooLarge) if `size` is above `limit`.
    pub fn check_limit(what: &'static str, size: u64, limit: u64) -> Result<(), Self> {
        if size > limit { Err(Self::TooLarge { what, size, limit }) } else { Ok(()) }
    }
}

/// Where a frame goes. For a whole texture in its own format, use `Target::from(&texture)`.
#[derive(Debug, Clone)]
pub struct Target {
    /// One layer and mip level of a texture.
    pub view: wgpu::TextureView,
    /// The view's format.
    pub format: wgpu::TextureFormat,
    /// The view's width and height in pixels.
    pub size: [u32; 2],
}

impl Target {
    /// Width over height, as culling wants it.
    pub fn aspect(&self) -> f32 {
        self.size[0] as f32 / self.size[1] as f32
    }
}

impl From<&wgpu::Texture> for Target {
    fn from(texture: &wgpu::Texture) -> Self {
        let one_image = wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            mip_level_count: Some(1),
            ..Default::default()
        };
        Self {
            view: texture.create_view(&one_image),
            format: texture.format(),
            size: [texture.width(), texture.height()],
        }
    }
}

/// What a frame asked of the GPU.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct FrameStats {
    /// Indexed draws.
    pub draw_calls: u32,
    /// Changes of a batch's bind group.
    pub bind_group_changes: u32,
}

/// A draw with everything looked up.
struct Command {
    /// A place in the frame's models.
    model: usize,
    batch: usize,
    pipeline: PipelineKey,
    /// Whether the indices are in the index stream rather than the model.
    streamed: bool,
    indices: Range<u32>,
    instance: u32,
}

/// Draws scenes. It keeps each model on the GPU from its first use until its last clone is dropped.
pub struct Renderer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    layouts: Layouts,
    pipelines: Pipelines,
    models: HashMap<(WeakModel, ColorSpace), Arc<GpuModel>>,
    buffers: FrameBuffers,
    data: FrameData,
    commands: Vec<Command>,
    attachments: Attachments,
    converter: Converter,
}

/// The format that the passes draw into: the target's, unless it is in the other colour space.
fn drawing_format(
    scene: &Scene,
    target: wgpu::TextureFormat,
) -> Result<wgpu::TextureFormat, Error> {
    Ok(if space_of(target)? == scene.color_space {
        target
    } else {
        native_format(scene.color_space)
    })
}

impl Renderer {
    /// A renderer on the host's device.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let layouts = Layouts::new(device);
        Self {
            device: device.clone(),
            queue: queue.clone(),
            pipelines: Pipelines::default(),
            models: HashMap::new(),
            buffers: FrameBuffers::new(device, &layouts),
            data: FrameData::default(),
            commands: Vec::new(),
            attachments: Attachments::default(),
            converter: Converter::default(),
            layouts,
        }
    }

    /// The first of `offered` that the scene can be drawn into with no conversion pass; failing
    /// that, the first that it can be drawn into at all.
    pub fn best_format(
        scene: &Scene,
        offered: &[wgpu::TextureFormat],
    ) -> Option<wgpu::TextureFormat> {
        let usable = offered.iter().filter_map(|&format| Some((format, space_of(format).ok()?)));
        usable.min_by_key(|&(_, space)| space != scene.color_space).map(|(format, _)| format)
    }

    /// Uploads the whole scene and builds its pipelines for targets of `format`. Optional: it moves
    /// that work out of the frames that would first need it.
    pub fn prepare(&mut self, scene: &Scene, format: wgpu::TextureFormat) -> Result<(), Error> {
        let format = drawing_format(scene, format)?;
        let objects = scene.objects().map(|(_, object)| &object.model);
        let mut keys = Vec::new();
        for model in scene.level().map(|level| &level.model).into_iter().chain(objects) {
            let uploaded = self.uploaded(model, scene.color_space)?;
            keys.extend(uploaded.batches.iter().map(|batch| PipelineKey {
                shape: batch.shape,
                format,
                mirrored: false,
            }));
        }
        self.pipelines.ensure(&self.device, &self.layouts, keys.into_iter());
        Ok(())
    }

    /// Records a frame that replaces the whole target: solid, sky, then transparent surfaces.
    /// `lists` come from [`View::cull`](embrasure_scene::View::cull) on this scene. Several frames
    /// may be recorded before the encoder is submitted.
    pub fn render(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Scene,
        lists: &DrawLists,
        target: &Target,
    ) -> Result<FrameStats, Error> {
        let texture = target.view.texture();
        if texture.sample_count() != 1
            || !texture.usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT)
        {
            return Err(Error::UnsuitableTarget);
        }
        let format = drawing_format(scene, target.format)?;
        self.models.retain(|(model, _), _| model.is_alive());

        let models = self.plan(scene, lists, format)?;
        self.pipelines.ensure(
            &self.device,
            &self.layouts,
            self.commands.iter().map(|command| command.pipeline),
        );
        let animated = models.iter().filter(|(_, uploaded)| uploaded.is_animated);
        let states = animated
            .map(|(model, uploaded)| (&uploaded.states, batch_states(model, scene.time).collect()));
        self.buffers.send(
            encoder,
            &self.layouts,
            (&Frame::new(scene, lists, target.size[0]), &self.data),
            states,
        )?;

        let between = (format != target.format)
            .then(|| self.attachments.get(&self.device, target.size, format));
        let depth = self.attachments.get(&self.device, target.size, DEPTH_FORMAT);
        let [r, g, b, a] = scene.background.as_dvec4().to_array();
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("solid, sky and transparent"),
            color_attachments: &[cleared(
                between.as_ref().unwrap_or(&target.view),
                wgpu::Color { r, g, b, a },
            )],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &depth,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(0.0),
                    store: wgpu::StoreOp::Store,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        let stats = self.draw(pass, &models);
        if let Some(between) = &between {
            self.converter.run(&self.device, encoder, (between, scene.color_space), target);
        }
        Ok(stats)
    }

    fn uploaded(&mut self, model: &Model, space: ColorSpace) -> Result<Arc<GpuModel>, Error> {
        let key = (model.downgrade(), space);
        if let Some(known) = self.models.get(&key) {
            return Ok(known.clone());
        }
        let uploader =
            Uploader { device: &self.device, queue: &self.queue, layouts: &self.layouts, space };
        let uploaded = Arc::new(uploader.upload(model, &mut self.pipelines)?);
        self.models.insert(key, uploaded.clone());
        Ok(uploaded)
    }

    /// Fills the frame's data and commands, and returns the models that they use.
    fn plan<'a>(
        &mut self,
        scene: &'a Scene,
        lists: &DrawLists,
        format: wgpu::TextureFormat,
    ) -> Result<Vec<(&'a Model, Arc<GpuModel>)>, Error> {
        let object = |instance: &embrasure_scene::Instance| {
            scene.object(instance.object).map_err(|_| Error::StaleLists)
        };
        self.commands.clear();
        self.data.index_stream.clear();
        self.data.lights.clear();
        self.data.lights.extend(lists.lights.iter().map(crate::uniforms::Light::from));
        self.data.instances.clear();
        // The level is instance 0.
        self.data.instances.push(Instance::new(&Affine3A::IDENTITY, 0..0));
        for instance in &lists.instances {
            self.data
                .instances
                .push(Instance::new(&object(instance)?.transform, instance.lights.clone()));
        }

        let (mut models, mut places) = (Vec::new(), HashMap::new());
        for draw in lists.draws() {
            let (model, indices, instance, mirrored) = match &draw.source {
                DrawSource::Level(faces) => {
                    let model = &scene.level().ok_or(Error::StaleLists)?.model;
                    let indices = stream(model, lists, faces, &mut self.data.index_stream);
                    (model, indices.ok_or(Error::StaleLists)?, 0, false)
                }
                DrawSource::Object { instance, indices } => {
                    let object =
                        object(lists.instances.get(*instance as usize).ok_or(Error::StaleLists)?)?;
                    object
                        .model
                        .indices()
                        .get(indices.start as usize..indices.end as usize)
                        .ok_or(Error::StaleLists)?;
                    (
                        &object.model,
                        indices.clone(),
                        instance + 1,
                        object.transform.matrix3.determinant() < 0.0,
                    )
                }
            };
            let place = *places.entry(model.downgrade()).or_insert(models.len());
            if place == models.len() {
                models.push((model, self.uploaded(model, scene.color_space)?));
            }
            let batch = draw.batch as usize;
            let shape = models[place].1.batches.get(batch).ok_or(Error::StaleLists)?.shape;
            let pipeline = PipelineKey { shape, format, mirrored };
            self.commands.push(Command {
                model: place,
                batch,
                pipeline,
                streamed: instance == 0,
                indices,
                instance,
            });
        }
        Ok(models)
    }

    /// Issues the commands, setting only the state that changes.
    fn draw(&self, mut pass: wgpu::RenderPass, models: &[(&Model, Arc<GpuModel>)]) -> FrameStats {
        let mut stats = FrameStats::default();
        pass.set_bind_group(0, &self.buffers.bind_group, &[]);
        pass.set_vertex_buffer(2, self.buffers.instances.slice(..));
        let mut previous: Option<&Command> = None;
        for command in &self.commands {
            let model = &models[command.model].1;
            let same_model = previous.filter(|previous| previous.model == command.model);
            if same_model.is_none() {
                pass.set_vertex_buffer(0, model.vertices.slice(..));
                pass.set_vertex_buffer(1, model.layers.slice(..));
            }
            if same_model.is_none_or(|previous| previous.streamed != command.streamed) {
                let indices =
                    if command.streamed { &self.buffers.index_stream } else { &model.indices };
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
            }
            if same_model.is_none_or(|previous| previous.batch != command.batch) {
                pass.set_bind_group(1, &model.batches[command.batch].bind_group, &[]);
                stats.bind_group_changes += 1;
            }
            for pipeline in self.pipelines.get(command.pipeline) {
                // wgpu skips a pipeline that is already set.
                pass.set_pipeline(pipeline);
                pass.draw_indexed(
                    command.indices.clone(),
                    0,
                    command.instance..command.instance + 1,
                );
                stats.draw_calls += 1;
            }
            previous = Some(command);
        }
        stats
    }
}

/// Appends the indices of a stretch of the lists' faces, and returns where they went.
fn stream(
    model: &Model,
    lists: &DrawLists,
    faces: &Range<u32>,
    indices: &mut Vec<u32>,
) -> Option<Range<u32>> {
    let first = indices.len() as u32;
    for &face in lists.faces.get(faces.start as usize..faces.end as usize)? {
        let range = &model.faces().get(face as usize)?.indices;
        indices.extend_from_slice(&model.indices()[range.start as usize..range.end as usize]);
    }
    Some(first..indices.len() as u32)
}
