//! Draws one set of lists: a frame, the view in a mirror, or a side of a probe.

use crate::attachments::{DEPTH_FORMAT, Role, color, depth, set_scissor, set_viewport};
use crate::commands::{Purpose, anywhere};
use crate::features::Features;
use crate::layouts::{bind_group, stretch};
use crate::pipelines::Formats;
use crate::ray_caster::Writes;
use crate::renderer::Job;
use crate::shadow_maps::MapPlan;
use crate::tangles::TanglePlan;
use crate::{Error, Renderer, Target, tangles, uniforms};
use embrasure_scene::{Display, Draw, DrawLists, DrawSource, Rect};
use std::ops::Range;
use wgpu::{BindingResource, LoadOp, TextureView};

/// Where a picture goes.
pub(crate) struct Canvas<'a> {
    /// Of the job's format, with one sample a pixel.
    pub view: &'a TextureView,
    pub size: [u32; 2],
    pub scratch: Role,
    /// One whose depth buffer wants the picture's depth.
    pub host: Option<&'a Target>,
}

/// The textures that a picture's earlier passes leave for its later ones.
#[derive(Clone, Copy, Default)]
pub(crate) struct Inputs<'a> {
    pub mask: Option<&'a TextureView>,
    pub solid_depth: Option<&'a TextureView>,
}

fn with_depth(lists: &DrawLists) -> impl Iterator<Item = (&Draw, Option<Rect>)> {
    anywhere(lists.solid.iter().chain(&lists.sky).filter(|draw| draw.source != DrawSource::Sky))
}

/// The stretches of the plan that each pass of a picture issues.
pub(crate) struct Passes<'a> {
    features: Features,
    formats: Formats,
    tangles: &'a [Rect],
    maps: MapPlan,
    backdrop: Range<usize>,
    solid: Range<usize>,
    transparent: Range<usize>,
    listed: TanglePlan,
    early_depth: Option<(Formats, Range<usize>)>,
    host_depth: Option<(Formats, Range<usize>)>,
}

impl Renderer {
    pub(crate) fn draw_picture(
        &mut self,
        job: &mut Job,
        lists: &DrawLists,
        canvas: &Canvas,
    ) -> Result<(), Error> {
        let mut mirrors = Vec::new();
        for (number, mirror) in lists.mirrors.iter().enumerate() {
            let size = mirror.rect.size();
            let view = &self.attachments.get(Role::Mirror(number), size, job.format, 1);
            self.draw_picture(
                job,
                &mirror.lists,
                &Canvas { view, size, scratch: Role::Scratch(Some(number)), host: None },
            )?;
            mirrors.push(bind_group(
                &self.device,
                &self.layouts.mirror,
                [BindingResource::TextureView(view)],
            ));
        }
        let passes = self.plan_picture(job, lists, canvas.host)?;
        self.plan.mirrors = mirrors;
        self.send_picture(job, lists, &passes.maps.pages)?;
        self.cast_rays(job, lists)?;

        let needs_bare = passes.early_depth.is_some()
            || passes.host_depth.is_some()
            || !passes.maps.stale.is_empty();
        let bare = needs_bare.then(|| self.view_group(job, None));
        self.draw_shadow_maps(job, &passes.maps, bare.as_ref());
        let early_depth = passes.early_depth.as_ref().map(|planned| {
            let view = self.attachments.get(canvas.scratch, canvas.size, self.stencil_format, 1);
            self.draw_depth(job, (&view, None), planned, bare.as_ref());
            view
        });
        let stencil = early_depth.as_ref().filter(|_| passes.features.contains(Features::MASK));
        let mask = stencil
            .map(|stencil| self.draw_shadow_mask(job, lists, (canvas, stencil), bare.as_ref()));
        let depth_only = wgpu::TextureViewDescriptor {
            aspect: wgpu::TextureAspect::DepthOnly,
            ..Default::default()
        };
        let early_depth = early_depth.map(|view| view.texture().create_view(&depth_only));
        self.draw_colors(
            job,
            (lists, &passes),
            canvas,
            Inputs { mask: mask.as_ref(), solid_depth: early_depth.as_ref() },
        );
        if let Some((host, planned)) = canvas.host.zip(passes.host_depth.as_ref())
            && let Some(view) = &host.depth
        {
            self.draw_depth(job, (view, Some(host.rect())), planned, bare.as_ref());
        }
        Ok(())
    }

    /// Replaces the plan with that of a picture.
    pub(crate) fn plan_picture<'a>(
        &mut self,
        job: &mut Job,
        lists: &'a DrawLists,
        host: Option<&Target>,
    ) -> Result<Passes<'a>, Error> {
        self.plan.clear();
        self.plan.add_lens(uniforms::Lens::new(&lists.lens));
        let display = lists.options.display;
        let (samples, tangles) = if display.counts() {
            (1, &[][..])
        } else {
            (self.quality.samples, &lists.tangles[..])
        };
        let features = Features::of_view(job.scene, lists, samples);
        let formats = Formats { color: Some(job.format), depth: Some(DEPTH_FORMAT), samples };
        let main = (Purpose::Color(features), formats);

        let backdrop =
            lists.sky.iter().filter(|draw| draw.source == DrawSource::Sky && lists.rays.is_some());
        let rects =
            lists.transparent_rects.iter().filter(|_| !tangles.is_empty()).map(|rect| Some(*rect));
        let transparent = lists.transparent.iter().zip(rects.chain(std::iter::repeat(None)));
        // Stencil volumes come before the main pass, and a multisampled depth buffer cannot be read everywhere.
        let needs_early_depth =
            features.contains(Features::MASK) || (samples > 1 && !tangles.is_empty());
        let depths = [
            needs_early_depth.then_some((self.stencil_format, 1)),
            host.and_then(|host| Some((host.depth.as_ref()?.texture().format(), host.samples()))),
        ];
        let mut plan_depth = |(format, samples)| {
            let formats = Formats { color: None, depth: Some(format), samples };
            Ok::<_, Error>((
                formats,
                self.plan(job, lists, with_depth(lists), (Purpose::Depth, formats))?,
            ))
        };
        let [early_depth, host_depth] =
            depths.map(|wanted| wanted.map(&mut plan_depth).transpose());
        Ok(Passes {
            features,
            formats,
            tangles,
            early_depth: early_depth?,
            host_depth: host_depth?,
            maps: self.plan_shadow_maps(job, lists)?,
            backdrop: self.plan(job, lists, anywhere(backdrop), main)?,
            solid: self.plan(job, lists, anywhere(lists.solid.iter().chain(&lists.sky)), main)?,
            transparent: self.plan(
                job,
                lists,
                transparent.filter(|_| display != Display::SolidCounts),
                main,
            )?,
            listed: self.plan_tangles(job, lists, tangles, features)?,
        })
    }

    /// Replaces the depth of a viewport, or of a whole buffer.
    fn draw_depth(
        &mut self,
        job: &mut Job,
        (view, viewport): (&TextureView, Option<Rect>),
        (formats, commands): &(Formats, Range<usize>),
        bare: Option<&wgpu::BindGroup>,
    ) {
        let viewport = viewport.map(|rect| (rect, self.pipelines.clear_depth(*formats)));
        let load = if viewport.is_some() { LoadOp::Load } else { LoadOp::Clear(0.0) };
        let mut pass = self.timer.begin(job.encoder, "depth", None, Some(depth(view, load)));
        if let Some((rect, clear)) = viewport {
            set_viewport(&mut pass, rect);
            pass.set_pipeline(&clear);
            pass.draw(0..3, 0..1);
        }
        pass.set_bind_group(0, bare, &[0]);
        self.draw_hits(&mut pass, Writes::Depth, *formats, &mut job.stats);
        self.issue(&mut pass, &self.plan.commands[commands.clone()], &mut job.stats);
    }

    fn draw_colors(
        &mut self,
        job: &mut Job,
        (lists, passes): (&DrawLists, &Passes),
        canvas: &Canvas,
        inputs: Inputs,
    ) {
        let &Passes { features, formats: formats @ Formats { samples, .. }, tangles, .. } = passes;
        let main_depth = self.attachments.get(canvas.scratch, canvas.size, DEPTH_FORMAT, samples);
        let multisampled = (samples > 1)
            .then(|| self.attachments.get(canvas.scratch, canvas.size, job.format, samples));
        let exposed = glam::Vec3::splat(uniforms::exposure(job.scene, lists)).extend(1.0);
        let [r, g, b, a] = (job.scene.environment.background
            * exposed
            * f32::from(!lists.options.display.counts()))
        .as_dvec4()
        .to_array();
        let mut picture = color(
            multisampled.as_ref().unwrap_or(canvas.view),
            LoadOp::Clear(wgpu::Color { r, g, b, a }),
        );
        if multisampled.is_some() {
            (picture.resolve_target, picture.ops.store) =
                (Some(canvas.view), wgpu::StoreOp::Discard);
        }
        let group = self.view_group(job, Some(inputs));
        let mut pass = self.timer.begin(
            job.encoder,
            "solid, sky and transparent",
            Some(picture),
            Some(depth(&main_depth, LoadOp::Clear(0.0))),
        );
        pass.set_bind_group(0, &group, &[0]);
        self.draw_hits(&mut pass, Writes::Color(features), formats, &mut job.stats);
        self.issue(&mut pass, &self.plan.commands[passes.backdrop.clone()], &mut job.stats);
        self.draw_hits(&mut pass, Writes::SkyDepth, formats, &mut job.stats);
        self.issue(&mut pass, &self.plan.commands[passes.solid.clone()], &mut job.stats);
        for area in tangles::around(tangles, canvas.size) {
            set_scissor(&mut pass, area);
            self.issue(
                &mut pass,
                tangles::within(&self.plan.commands[passes.transparent.clone()], area),
                &mut job.stats,
            );
        }
        // OpenGL resolves only the samples inside the last scissor.
        set_scissor(&mut pass, Rect::of_size(canvas.size));
        drop(pass);
        let solid_depth = if samples > 1 { inputs.solid_depth } else { Some(&main_depth) };
        self.draw_tangles(job, &passes.listed, canvas.view, Inputs { solid_depth, ..inputs });
    }

    /// Builds the plan's pipelines, and records the copies of all that it reads.
    fn send_picture(
        &mut self,
        job: &mut Job,
        lists: &DrawLists,
        pages: &[u32],
    ) -> Result<(), Error> {
        self.pipelines.ensure(self.plan.commands.iter().map(|command| command.pipeline));
        self.send_objects(job, lists)?;
        // Mesa's software OpenGL lets a copy overtake the fragments of the picture before.
        if self.driver.is_opengl
            && !(lists.lights.is_empty()
                && lists.fog_volumes.is_empty()
                && lists.object_shadows.is_empty())
        {
            self.buffers.renew_storage(&self.device);
        }
        let (sender, buffers, eye) = (&mut self.sender, &mut self.buffers, lists.lens.eye);
        let lights: Vec<_> =
            lists.lights.iter().map(|light| uniforms::Light::new(light, eye)).collect();
        let fog_volumes: Vec<_> =
            lists.fog_volumes.iter().map(|volume| uniforms::FogVolume::new(volume, eye)).collect();
        let frame = uniforms::Frame::new(job.scene, lists, pages, self.quality.shadow_map_size);
        sender.send(job.encoder, &mut buffers.lenses, &self.plan.lenses)?;
        sender.send(job.encoder, &mut buffers.frame, &[frame])?;
        sender.send(job.encoder, &mut buffers.lights, &lights)?;
        sender.send(job.encoder, &mut buffers.clusters, &lists.clusters.cells)?;
        sender.send(job.encoder, &mut buffers.cluster_lights, &lists.clusters.lights)?;
        sender.send(job.encoder, &mut buffers.fog_volumes, &fog_volumes)?;
        sender.send(job.encoder, &mut buffers.instances, &lists.instances)?;
        sender.send(job.encoder, &mut buffers.volumes, &lists.volumes)?;
        sender.send(job.encoder, &mut buffers.index_stream, &self.plan.index_stream)
    }

    /// Group 0. Without inputs it is the bare one.
    pub(crate) fn view_group(&self, job: &Job, inputs: Option<Inputs>) -> wgpu::BindGroup {
        let buffers = &self.buffers;
        let whole = [
            &buffers.frame,
            &job.kept.records.buffer,
            &buffers.joints,
            &buffers.lights,
            &buffers.clusters,
            &buffers.cluster_lights,
            &buffers.fog_volumes,
        ];
        let start = [stretch(&buffers.lenses, 0, size_of::<uniforms::Lens>())]
            .into_iter()
            .chain(whole.map(wgpu::Buffer::as_entire_binding));
        let Some(inputs) = inputs else {
            return bind_group(&self.device, &self.layouts.bare_view, start.take(4));
        };
        let [mask, solid_depth] =
            [inputs.mask, inputs.solid_depth].map(|view| view.unwrap_or(&self.blank));
        let textures = [&self.shadow_maps.view, mask, solid_depth, &job.kept.probes.view]
            .map(BindingResource::TextureView);
        let samplers =
            [&self.shadow_maps.sampler, &self.probe_sampler].map(BindingResource::Sampler);
        let first_lights = stretch(&buffers.lights, 0, uniforms::FIRST_LIGHTS_BYTES);
        bind_group(
            &self.device,
            &self.layouts.view,
            start.chain(textures).chain(samplers).chain([first_lights]),
        )
    }
}
