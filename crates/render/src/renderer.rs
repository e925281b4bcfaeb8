//! The renderer: what it keeps between frames, and the steps of one.

use crate::attachments::{Attachments, DEPTH_FORMAT, Role, drawable};
use crate::buffers::{Buffers, Sender};
use crate::commands::{Plan, Purpose, keys};
use crate::convert::{drawing_format, space_of};
use crate::features::Features;
use crate::gpu_model::GpuModel;
use crate::layouts::Layouts;
use crate::objects::{Records, Scatter};
use crate::picture::Canvas;
use crate::pipelines::{Formats, Pipelines};
use crate::probes::Probes;
use crate::ray_caster::{RayCaster, World};
use crate::shadow_maps::ShadowMaps;
use crate::tangles::FragmentLists;
use crate::textures::Textures;
use crate::timer::Timer;
use crate::{Error, Quality, Target};
use embrasure_scene::{ColorSpace, Display, Draw, DrawLists, Identity, Sampling, Scene};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use wgpu::TextureFormat;

/// What a frame asked of the GPU, its mirrors, probes and shadows included.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct FrameStats {
    /// Draws.
    pub draw_calls: u32,
    /// Changes of a batch's bind group.
    pub bind_group_changes: u32,
    /// Objects that were uploaded, as they were new, changed or posed.
    pub objects_sent: u32,
    /// Shadow maps that were drawn, as no earlier one still held.
    pub shadow_maps_drawn: u32,
    /// Pipelines that had to be built first.
    pub pipelines_built: u32,
}

/// What is kept on the GPU for one scene.
pub(crate) struct Kept {
    pub records: Records,
    pub probes: Probes,
    /// Its 2D form, once rays have been cast.
    pub world: Option<World>,
}

/// One call of [`Renderer::render`].
pub(crate) struct Job<'a> {
    pub encoder: &'a mut wgpu::CommandEncoder,
    pub scene: &'a Scene,
    pub kept: Kept,
    /// What the passes draw into.
    pub format: TextureFormat,
    pub stats: FrameStats,
}

/// Draws scenes. It keeps each model on the GPU from its first use until its last clone is dropped.
pub struct Renderer {
    pub(crate) device: wgpu::Device,
    queue: wgpu::Queue,
    pub(crate) quality: Quality,
    pub(crate) stencil_format: TextureFormat,
    pub(crate) layouts: Layouts,
    pub(crate) pipelines: Pipelines,
    pub(crate) textures: Textures,
    pub(crate) models: FxHashMap<(Identity, ColorSpace), Arc<GpuModel>>,
    scenes: FxHashMap<Identity, Kept>,
    pub(crate) buffers: Buffers,
    pub(crate) sender: Sender,
    pub(crate) scatter: Scatter,
    pub(crate) plan: Plan,
    pub(crate) attachments: Attachments,
    pub(crate) shadow_maps: ShadowMaps,
    pub(crate) fragment_lists: FragmentLists,
    pub(crate) ray_caster: RayCaster,
    pub(crate) timer: Timer,
    /// Bound where a picture has no texture of its own.
    pub(crate) blank: wgpu::TextureView,
    pub(crate) probe_sampler: wgpu::Sampler,
}

impl Renderer {
    /// Device features that are used where they are present: a finer depth buffer for stencil shadows,
    /// and [`pass_times`](Self::pass_times).
    pub const OPTIONAL_FEATURES: wgpu::Features =
        wgpu::Features::DEPTH32FLOAT_STENCIL8.union(wgpu::Features::TIMESTAMP_QUERY);

    /// A renderer on the host's device.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let (has_floats, mut textures) = (
            device.features().contains(wgpu::Features::DEPTH32FLOAT_STENCIL8),
            Textures::new(device, queue),
        );
        Self {
            device: device.clone(),
            queue: queue.clone(),
            quality: Quality::for_device(device),
            stencil_format: if has_floats {
                TextureFormat::Depth32FloatStencil8
            } else {
                TextureFormat::Depth24PlusStencil8
            },
            layouts: Layouts::new(device),
            pipelines: Pipelines::new(device),
            probe_sampler: textures.sampler(Sampling::CLAMPED, 1),
            textures,
            models: FxHashMap::default(),
            scenes: FxHashMap::default(),
            buffers: Buffers::new(device),
            sender: Sender::new(device),
            scatter: Scatter::default(),
            plan: Plan::default(),
            attachments: Attachments::new(device),
            shadow_maps: ShadowMaps::new(device),
            fragment_lists: FragmentLists::new(device),
            ray_caster: RayCaster::default(),
            timer: Timer::default(),
            blank: drawable(device, [1; 3], TextureFormat::R8Unorm, (1, 1))
                .create_view(&Default::default()),
        }
    }

    /// How finely it samples.
    pub fn quality(&self) -> Quality {
        self.quality
    }

    /// Changes how finely it samples.
    pub fn set_quality(&mut self, quality: Quality) -> Result<(), Error> {
        quality.check(&self.device)?;
        if std::mem::replace(&mut self.quality, quality).anisotropy != quality.anisotropy {
            self.models.clear();
        }
        Ok(())
    }

    /// Starts or stops measuring passes on the GPU. It needs `TIMESTAMP_QUERY`.
    pub fn time_passes(&mut self, on: bool) {
        self.timer.switch(&self.device, &self.queue, on);
    }

    /// The milliseconds that each kind of pass took in the latest frame that the GPU has finished.
    pub fn pass_times(&self) -> &[(&'static str, f32)] {
        &self.timer.times
    }

    /// The first of `offered` that the scene can be drawn into with no conversion pass; failing
    /// that, the first that it can be drawn into at all.
    pub fn best_format(scene: &Scene, offered: &[TextureFormat]) -> Option<TextureFormat> {
        let usable = offered
            .iter()
            .filter_map(|&format| Some((format, drawing_format(scene.color_space, format).ok()?)));
        usable.min_by_key(|(format, drawn)| format != drawn).map(|(format, _)| format)
    }

    /// Uploads the whole scene, and builds the pipelines that its surfaces need in a target of `format`
    /// where no point or spot light falls. Optional: it moves that work out of the frames.
    pub fn prepare(&mut self, scene: &Scene, format: TextureFormat) -> Result<(), Error> {
        let color = Some(drawing_format(scene.color_space, format)?);
        let formats = Formats { color, depth: Some(DEPTH_FORMAT), samples: self.quality.samples };
        let (purpose, mut all) = (Purpose::Color(Features::of_scene(scene)), Vec::new());
        for (source, model) in
            scene.sources().filter_map(|source| Some((source, scene.model_of(source)?)))
        {
            let (uploaded, draw) =
                (self.uploaded(model, scene.color_space)?, Draw::new(source, 0, 0..0, 0..0));
            let batches = model
                .batches()
                .iter()
                .zip(&uploaded.batches)
                .filter(|(batch, _)| !batch.material.stages.is_empty());
            all.extend(
                batches
                    .flat_map(|(batch, look)| keys(&draw, (batch, look.shape), purpose, formats)),
            );
        }
        self.pipelines.ensure(&self.layouts, all.into_iter());
        Ok(())
    }

    /// Records a frame that replaces the target's viewport. `lists` come from
    /// [`View::cull`](embrasure_scene::View::cull) on this scene, for the target's size.
    ///
    /// Several frames may be recorded before a submit. Submit every encoder that has been given a
    /// frame, in order, as later frames use what it uploads.
    pub fn render(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Scene,
        lists: &DrawLists,
        target: &Target,
    ) -> Result<FrameStats, Error> {
        target.check()?;
        let counts = lists.options.display == Display::Overdraw;
        let format = drawing_format(scene.color_space, target.format)?;
        match () {
            _ if !scene.is_source_of(lists) => return Err(Error::StaleLists),
            _ if lists.lens.size != target.size => {
                return Err(Error::UnsuitableTarget(
                    "the lists were culled for a picture of another size",
                ));
            }
            _ => self.next_frame(),
        }
        let kept = self.scenes.remove(&scene.identity()).unwrap_or_else(|| Kept {
            records: Records::new(&self.device),
            probes: Probes::new(&self.device),
            world: None,
        });
        let built = self.pipelines.count();
        let format = if counts { TextureFormat::Rgba8Unorm } else { format };
        let mut job = Job { encoder, scene, kept, format, stats: FrameStats::default() };
        let result = self.record(&mut job, lists, target);
        self.sender.end_frame(job.encoder);
        self.timer.end_frame(&self.device, job.encoder);
        if result.is_ok() {
            self.scenes.insert(scene.identity(), job.kept);
        } else {
            // The host may well drop the encoder, and with it what was to be uploaded or cached.
            self.shadow_maps = ShadowMaps::new(&self.device);
            self.models.retain(|_, model| model.time.is_none());
            self.plan.clear();
        }
        result.map(|()| FrameStats {
            pipelines_built: job.stats.pipelines_built + self.pipelines.count() - built,
            ..job.stats
        })
    }

    fn next_frame(&mut self) {
        let known = self.models.len();
        self.models.retain(|(model, _), _| model.is_alive());
        self.scenes.retain(|scene, _| scene.is_alive());
        if self.models.len() < known {
            self.textures.forget_dropped();
        }
        self.attachments.next_frame();
        self.shadow_maps.next_frame();
    }

    fn record(&mut self, job: &mut Job, lists: &DrawLists, target: &Target) -> Result<(), Error> {
        self.refresh_probes(job, lists)?;
        let conversion = match (job.scene.color_space, space_of(target.format)?) {
            _ if lists.options.display == Display::Overdraw => Some("overdraw"),
            (ColorSpace::Gamma, ColorSpace::Linear) => Some("to_linear"),
            (ColorSpace::Linear, ColorSpace::Gamma) => Some("to_gamma"),
            _ => (job.format != target.format || target.samples() > 1 || !target.is_whole())
                .then_some("copy"),
        };
        let between =
            conversion.map(|_| self.attachments.get(Role::Between, target.size, job.format, 1));
        let view = between.as_ref().unwrap_or(&target.view);
        self.draw_picture(
            job,
            lists,
            &Canvas { view, size: target.size, scratch: Role::Scratch(None), host: Some(target) },
        )?;
        conversion
            .into_iter()
            .for_each(|entry_point| self.convert(job.encoder, view, entry_point, target));
        Ok(())
    }
}
