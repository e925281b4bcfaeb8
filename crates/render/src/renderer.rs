//! The renderer: what it keeps between frames, and the steps of one.

use crate::attachments::{Attachments, Role, drawable};
use crate::buffers::{Buffers, Sender};
use crate::commands::Plan;
use crate::convert::{drawing_format, space_of};
use crate::gpu_model::GpuModel;
use crate::layouts::Layouts;
use crate::objects::{Records, Scatter};
use crate::picture::Canvas;
use crate::pipelines::Pipelines;
use crate::probes::Probes;
use crate::ray_caster::{RayCaster, World};
use crate::shadow_maps::ShadowMaps;
use crate::tangles::FragmentLists;
use crate::textures::Textures;
use crate::timer::Timer;
use crate::{Error, Quality, Target};
use embrasure_scene::{ColorSpace, Display, DrawLists, Identity, Sampling, Scene, ViewOptions};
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

/// What kind of driver the device has, where that changes the quickest way to the same picture.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Driver {
    pub is_software: bool,
    pub is_opengl: bool,
}

impl Driver {
    fn default_quality(self) -> Quality {
        if self.is_software { Quality::PLAIN } else { Quality::SMOOTH }
    }

    /// The layers to ask for, so that an array of `wanted` is one. OpenGL takes one layer for a plain
    /// texture, and a multiple of six for cube maps.
    pub fn array_layers(self, wanted: u32) -> u32 {
        wanted + u32::from(self.is_opengl && (wanted == 1 || wanted.is_multiple_of(6)))
    }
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
    pub(crate) driver: Driver,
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
        let has_floats = device.features().contains(wgpu::Features::DEPTH32FLOAT_STENCIL8);
        let (adapter, layouts) = (device.adapter_info(), Layouts::new(device));
        let is_software = adapter.device_type == wgpu::DeviceType::Cpu;
        let driver = Driver { is_software, is_opengl: adapter.backend == wgpu::Backend::Gl };
        let mut textures = Textures::new(device, queue, driver);
        Self {
            driver,
            device: device.clone(),
            queue: queue.clone(),
            quality: driver.default_quality(),
            stencil_format: if has_floats {
                TextureFormat::Depth32FloatStencil8
            } else {
                TextureFormat::Depth24PlusStencil8
            },
            pipelines: Pipelines::new(device, layouts.clone(), is_software),
            layouts,
            probe_sampler: textures.sampler(Sampling::CLAMPED, 1),
            textures,
            models: FxHashMap::default(),
            scenes: FxHashMap::default(),
            buffers: Buffers::new(device),
            sender: Sender::new(device),
            scatter: Scatter::default(),
            plan: Plan::default(),
            attachments: Attachments::new(device),
            shadow_maps: ShadowMaps::new(device, driver),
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

    /// The quality that suits its device, and that it starts with.
    pub fn default_quality(&self) -> Quality {
        self.driver.default_quality()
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

    /// Uploads the scene, builds the pipelines of its [rehearsals](Scene::rehearsals) for a target of
    /// `format`, and draws with each once, as some drivers compile only then. Optional: it moves that
    /// work out of the frames, to a loading screen. It submits to the queue.
    pub fn prepare(
        &mut self,
        scene: &Scene,
        options: ViewOptions,
        format: TextureFormat,
    ) -> Result<(), Error> {
        drawing_format(scene.color_space, format)?;
        for lists in scene.rehearsals(options) {
            let [width, height] = lists.lens.size;
            let target = Target::from(&drawable(&self.device, [width, height, 1], format, (1, 1)));
            let mut encoder = self.device.create_command_encoder(&Default::default());
            self.render(&mut encoder, scene, &lists, &target)?;
            self.queue.submit([encoder.finish()]);
        }
        Ok(())
    }

    /// Uploads the scene, and starts to build the same pipelines on a thread while frames go on.
    pub fn prepare_in_background(
        &mut self,
        scene: &Scene,
        options: ViewOptions,
        format: TextureFormat,
    ) -> Result<(), Error> {
        let (mut encoder, mut keys) =
            (self.device.create_command_encoder(&Default::default()), Vec::new());
        self.run_job(
            &mut encoder,
            scene,
            drawing_format(scene.color_space, format)?,
            |renderer, job| {
                scene.rehearsals(options).iter().try_for_each(|lists| {
                    renderer.plan_picture(job, lists, None)?;
                    keys.extend(renderer.plan.commands.iter().map(|command| command.pipeline));
                    Ok(())
                })
            },
        )?;
        self.queue.submit([encoder.finish()]);
        // Planning has marked maps as drawn.
        self.shadow_maps = ShadowMaps::new(&self.device, self.driver);
        self.pipelines.ensure_later(keys.into_iter());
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
        let format =
            if lists.options.display.counts() { TextureFormat::Rgba8Unorm } else { format };
        self.run_job(encoder, scene, format, |renderer, job| renderer.record(job, lists, target))
    }

    fn run_job(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Scene,
        format: TextureFormat,
        work: impl FnOnce(&mut Self, &mut Job) -> Result<(), Error>,
    ) -> Result<FrameStats, Error> {
        let kept = self.scenes.remove(&scene.identity()).unwrap_or_else(|| Kept {
            records: Records::new(&self.device),
            probes: Probes::new(&self.device),
            world: None,
        });
        let built = self.pipelines.waited_for;
        let mut job = Job { encoder, scene, kept, format, stats: FrameStats::default() };
        let result = work(self, &mut job);
        self.plan.clear();
        self.sender.end_frame(job.encoder);
        self.timer.end_frame(&self.device, job.encoder);
        if result.is_ok() {
            self.scenes.insert(scene.identity(), job.kept);
        } else {
            // The host may well drop the encoder, and with it what was to be uploaded or cached.
            self.shadow_maps = ShadowMaps::new(&self.device, self.driver);
            self.models.retain(|_, model| model.time.is_none());
        }
        result.map(|()| FrameStats {
            pipelines_built: job.stats.pipelines_built + self.pipelines.waited_for - built,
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
            _ if lists.options.display == Display::SolidCounts => Some("copy"),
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
