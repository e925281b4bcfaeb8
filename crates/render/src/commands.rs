//! Looks up what each draw needs, and issues the result with as few changes of state as it takes.

use crate::features::Features;
use crate::gpu_model::{GpuModel, batch_states};
use crate::parting::{MOST_PARTED, Parting};
use crate::pipelines::{Formats, Output, PipelineKey, ShapeId};
use crate::renderer::Job;
use crate::{Error, FrameStats, Renderer};
use embrasure_scene::{
    Batch, Casting, Compositing, Draw, DrawLists, DrawSource, Model, Pass, Rect, Sides, Sky,
};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// Why something is drawn.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// With the picture's features.
    Color(Features),
    Collect(Features),
    /// For its depth as the camera sees it.
    Depth,
    Shadow,
}

/// A draw with everything looked up.
#[derive(Debug, Clone)]
pub(crate) struct Command {
    model: Arc<GpuModel>,
    batch: Option<wgpu::BindGroup>,
    pub pipeline: PipelineKey,
    mirror: Option<u8>,
    /// Whether the indices are in the index stream rather than the model.
    streamed: bool,
    indices: Range<u32>,
    instances: Range<u32>,
    /// The pixels that it may cover, where that matters.
    pub rect: Option<Rect>,
}

/// The commands of one picture.
#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub commands: Vec<Command>,
    pub index_stream: Vec<u32>,
    pub lenses: Vec<crate::uniforms::Lens>,
    /// The pictures in its mirrors.
    pub mirrors: Vec<wgpu::BindGroup>,
}

impl Plan {
    /// Adds a lens, and returns the offset that binds it.
    pub fn add_lens(&mut self, lens: crate::uniforms::Lens) -> u32 {
        self.lenses.push(lens);
        ((self.lenses.len() - 1) * size_of_val(&lens)) as u32
    }

    /// Whether a draw's indices are in the index stream rather than its model, and their stretch.
    fn indices(
        &mut self,
        lists: &DrawLists,
        (model, draw): (&Model, &Draw),
        parting: Option<Parting>,
    ) -> Result<(bool, Range<u32>), Error> {
        fn part<'a, T>(all: &'a [T], range: &Range<u32>) -> Result<&'a [T], Error> {
            all.get(range.start as usize..range.end as usize).ok_or(Error::StaleLists)
        }
        let faces = match draw.source {
            DrawSource::Level => part(&lists.faces, &draw.triangles)?,
            _ if parting.is_some() => std::slice::from_ref(&draw.triangles),
            _ => {
                return part(model.indices(), &draw.triangles)
                    .map(|_| (false, draw.triangles.clone()));
            }
        };
        let start = self.index_stream.len() as u32;
        for face in faces {
            let indices = part(model.indices(), face)?;
            match parting {
                Some(parting) => parting.keep(model, indices, &mut self.index_stream),
                None => self.index_stream.extend_from_slice(indices),
            }
        }
        Ok((true, start..self.index_stream.len() as u32))
    }

    /// Empties it and keeps its memory.
    pub fn clear(&mut self) {
        self.commands.clear();
        self.index_stream.clear();
        self.lenses.clear();
        self.mirrors.clear();
    }
}

/// The pipeline of each time that a draw is issued.
fn keys(
    draw: &Draw,
    (batch, shape): (&Batch, ShapeId),
    purpose: Purpose,
    formats: Formats,
) -> impl Iterator<Item = PipelineKey> + use<> {
    let (material, vertices) = (&batch.material, Features::of_vertices(draw.source));
    let depth = |is_plain: bool| {
        let has_holes =
            !is_plain && material.stages.first().is_some_and(|stage| stage.alpha_test.is_some());
        (
            if is_plain { ShapeId::PLAIN } else { shape },
            vertices,
            [Some(Output::Depth { has_holes }), None],
        )
    };
    let (shape, features, outputs) = match purpose {
        Purpose::Shadow => depth(batch.casting == Casting::Whole),
        Purpose::Depth => depth(material.hides_everything()),
        Purpose::Collect(all) => {
            (shape, all.for_draw(draw, batch) | Features::COLLECT, [Some(Output::Collect), None])
        }
        Purpose::Color(all) => {
            let outputs = match material.compositing() {
                _ if all.contains(Features::SHOW_OVERDRAW) => {
                    [Some(Output::Count { writes_depth: batch.pass != Pass::Transparent }), None]
                }
                Compositing::Opaque => [Some(Output::Opaque), None],
                Compositing::Over => [Some(Output::Over), None],
                Compositing::Tint => [Some(Output::Tint), None],
                Compositing::TintAndAdd => [Some(Output::Tint), Some(Output::Add)],
            };
            (shape, all.for_draw(draw, batch), outputs)
        }
    };
    let culled = match draw.sides {
        Sides::All if material.double_sided || purpose == Purpose::Shadow => None,
        Sides::All | Sides::Fronts => Some(wgpu::Face::Back),
        Sides::Backs => Some(wgpu::Face::Front),
    };
    let mirrored = purpose != Purpose::Shadow
        && matches!(draw.source, DrawSource::Objects { mirrored: true, .. });
    outputs.into_iter().flatten().map(move |output| PipelineKey {
        shape,
        features,
        output,
        formats,
        culled,
        mirrored,
    })
}

impl Renderer {
    /// The model on the GPU, with its materials as they are at the scene's time.
    fn up_to_date(&mut self, job: &mut Job, model: &Model) -> Result<Arc<GpuModel>, Error> {
        let (uploaded, time) = (self.uploaded(model, job.scene.color_space)?, job.scene.time());
        if uploaded
            .time
            .as_ref()
            .is_some_and(|last| last.swap(time.to_bits(), Relaxed) != time.to_bits())
        {
            self.sender.send(
                job.encoder,
                &mut uploaded.states.clone(),
                &batch_states(model, job.scene.color_space, time),
            )?;
        }
        Ok(uploaded)
    }

    /// Adds commands to the plan, and returns their stretch.
    pub(crate) fn plan<'a>(
        &mut self,
        job: &mut Job,
        lists: &DrawLists,
        draws: impl IntoIterator<Item = (&'a Draw, Option<Rect>)>,
        (purpose, formats): (Purpose, Formats),
    ) -> Result<Range<usize>, Error> {
        let (scene, first) = (job.scene, self.plan.commands.len());
        let mut last: Option<(&Model, Arc<GpuModel>)> = None;
        for (draw, rect) in draws {
            let model = scene.model_of(draw.source).ok_or(Error::StaleLists)?;
            let (_, uploaded) = match last.take().filter(|(known, _)| *known == model) {
                Some(known) => last.insert(known),
                None => last.insert((model, self.up_to_date(job, model)?)),
            };
            let (mut batch, mut look) = (
                model.batches().get(draw.batch as usize).ok_or(Error::StaleLists)?,
                &uploaded.batches[draw.batch as usize],
            );
            let is_borrowed = batch.pass == Pass::Sky
                && draw.source != DrawSource::Sky
                && matches!(purpose, Purpose::Color(_));
            let sky = scene.environment.sky.as_ref().filter(|_| is_borrowed).map(Sky::model);
            let sky =
                sky.map(|sky| Ok::<_, Error>((sky, self.up_to_date(job, sky)?))).transpose()?;
            let is_double_sided = batch.material.double_sided;
            if let Some((sky, uploaded)) = &sky {
                (batch, look) = (
                    &sky.batches()[Sky::ON_FACES as usize],
                    &uploaded.batches[Sky::ON_FACES as usize],
                );
            }

            let may_part = self.driver.is_software && self.plan.index_stream.len() < MOST_PARTED;
            let parted = may_part.then(|| Parting::of(scene, lists, draw, batch)).flatten();
            let (streamed, indices) = self.plan.indices(lists, (model, draw), parted)?;
            let sides = if parted.is_some() { Sides::All } else { draw.sides };
            for mut pipeline in
                keys(&Draw { sides, ..draw.clone() }, (batch, look.shape), purpose, formats)
            {
                if sky.is_some() {
                    pipeline.features |= Features::BORROWED_SKY;
                    pipeline.culled.take_if(|_| is_double_sided);
                }
                let command = Command {
                    model: uploaded.clone(),
                    batch: (pipeline.shape != ShapeId::PLAIN)
                        .then(|| look.bind_group(&lists.lens).clone()),
                    pipeline,
                    mirror: draw.mirror.filter(|_| pipeline.features.contains(Features::MIRROR)),
                    streamed,
                    indices: indices.clone(),
                    instances: draw.instances.clone(),
                    rect,
                };
                match self.plan.commands[first..].last_mut().filter(|last| last.runs_into(&command))
                {
                    Some(last) => last.indices.end = command.indices.end,
                    None => self.plan.commands.push(command),
                }
            }
        }
        Ok(first..self.plan.commands.len())
    }

    /// Group 0 must be set.
    pub(crate) fn issue<'a>(
        &self,
        pass: &mut wgpu::RenderPass,
        commands: impl IntoIterator<Item = &'a Command>,
        stats: &mut FrameStats,
    ) {
        pass.set_vertex_buffer(2, self.buffers.instances.slice(..));
        let mut previous: Option<&Command> = None;
        for command in commands {
            let model = &command.model;
            let same_model = previous.filter(|previous| Arc::ptr_eq(&previous.model, model));
            if same_model.is_none() {
                pass.set_vertex_buffer(0, model.vertices.slice(..));
                pass.set_vertex_buffer(1, model.layers.slice(..));
                model
                    .influences
                    .iter()
                    .for_each(|influences| pass.set_vertex_buffer(3, influences.slice(..)));
            }
            if same_model.is_none_or(|previous| previous.streamed != command.streamed) {
                let indices =
                    if command.streamed { &self.buffers.index_stream } else { &model.indices };
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
            }
            if previous.is_none_or(|previous| previous.pipeline != command.pipeline) {
                pass.set_pipeline(self.pipelines.get(command.pipeline));
            }
            if command.batch.is_some()
                && previous.is_none_or(|previous| previous.batch != command.batch)
            {
                pass.set_bind_group(1, &command.batch, &[]);
                stats.bind_group_changes += 1;
            }
            if let Some(mirror) = command.mirror {
                pass.set_bind_group(2, self.plan.mirrors.get(usize::from(mirror)), &[]);
            }
            pass.draw_indexed(command.indices.clone(), 0, command.instances.clone());
            stats.draw_calls += 1;
            previous = Some(command);
        }
    }
}

impl Command {
    fn runs_into(&self, next: &Self) -> bool {
        let state = |command: &Self| {
            (
                Arc::as_ptr(&command.model),
                command.pipeline,
                command.mirror,
                command.streamed,
                command.rect,
            )
        };
        self.indices.end == next.indices.start
            && self.instances == next.instances
            && self.batch == next.batch
            && state(self) == state(next)
    }
}

/// Draws whose pixels do not matter.
pub(crate) fn anywhere<'a>(
    draws: impl IntoIterator<Item = &'a Draw>,
) -> impl Iterator<Item = (&'a Draw, Option<Rect>)> {
    draws.into_iter().map(|draw| (draw, None))
}
