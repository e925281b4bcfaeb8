//! Draws the pixels where no order of transparent faces is right, by sorting each one's fragments.

use crate::attachments::{DEPTH_FORMAT, Role, color, depth, set_scissor};
use crate::buffers::{buffer, grow};
use crate::commands::{Command, Purpose};
use crate::features::Features;
use crate::layouts::bind_group;
use crate::picture::Inputs;
use crate::pipelines::{Chore, Formats, Output, Recipe};
use crate::renderer::Job;
use crate::{Error, Renderer, uniforms};
use embrasure_scene::{Compositing, Draw, DrawLists, Rect};
use glam::UVec2;
use std::ops::Range;

/// The pixels that are listed at once.
const BAND_PIXELS: u32 = 1 << 18;
/// There is room for this many fragments in each pixel of a band, on average.
const MEAN_LAYERS: u64 = 16;
const FRAGMENT_BYTES: u64 = 16;

#[derive(Debug)]
pub(crate) struct FragmentLists {
    heads: wgpu::Buffer,
    fragments: wgpu::Buffer,
}

impl FragmentLists {
    pub fn new(device: &wgpu::Device) -> Self {
        let [heads, fragments] =
            [(); 2].map(|()| buffer(device, FRAGMENT_BYTES, wgpu::BufferUsages::STORAGE));
        Self { heads, fragments }
    }
}

#[derive(Default)]
pub(crate) struct TanglePlan {
    /// Each with the offset of its lens.
    bands: Vec<(Rect, u32)>,
    commands: Range<usize>,
    /// What blends the lists into the picture.
    untanglers: Vec<wgpu::RenderPipeline>,
}

/// Rectangles that cover what the tangles do not.
pub(crate) fn around(tangles: &[Rect], size: [u32; 2]) -> impl Iterator<Item = Rect> {
    let rect = |min: [u32; 2], max: [u32; 2]| Rect { min: min.into(), max: max.into() };
    let tops = [0].into_iter().chain(tangles.iter().map(|tangle| tangle.max.y));
    let bottoms = tangles.iter().map(|tangle| tangle.min.y).chain([size[1]]);
    let between = tops.zip(bottoms).map(move |(top, bottom)| rect([0, top], [size[0], bottom]));
    let beside = tangles.iter().flat_map(move |Rect { min, max }| {
        [rect([0, min.y], [min.x, max.y]), rect([max.x, min.y], [size[0], max.y])]
    });
    between.chain(beside).filter_map(move |area| area.intersection(Rect::of_size(size)))
}

pub(crate) fn within(
    commands: &[Command],
    area: Rect,
) -> impl DoubleEndedIterator<Item = &Command> {
    commands
        .iter()
        .filter(move |command| command.rect.is_none_or(|rect| rect.intersection(area).is_some()))
}

impl Renderer {
    pub(crate) fn plan_tangles(
        &mut self,
        job: &mut Job,
        lists: &DrawLists,
        tangles: &[Rect],
        features: Features,
    ) -> Result<TanglePlan, Error> {
        let mut plan = TanglePlan::default();
        for tangle in tangles {
            let rows = (BAND_PIXELS / tangle.size()[0]).max(1);
            for top in (tangle.min.y..tangle.max.y).step_by(rows as usize) {
                let band = Rect {
                    min: UVec2::new(tangle.min.x, top),
                    max: tangle.max.with_y(tangle.max.y.min(top + rows)),
                };
                plan.bands.push((
                    band,
                    self.plan.add_lens(uniforms::Lens::new(&lists.lens).listing(band)),
                ));
            }
        }
        let Some(pixels) =
            plan.bands.iter().map(|(band, _)| (band.max - band.min).element_product()).max()
        else {
            return Ok(plan);
        };
        let (own, pixels) = (&mut self.fragment_lists, u64::from(pixels.next_power_of_two()));
        grow(&self.device, &mut own.heads, "the bytes of a tangle", (pixels + 1) * 4)?;
        // Small tangles tend to be deep, and cost little more.
        let room = (pixels * 4).min(BAND_PIXELS.into()) * MEAN_LAYERS;
        grow(&self.device, &mut own.fragments, "the bytes of a tangle", room * FRAGMENT_BYTES)?;

        let is_tangled = |(_, rect): &(&Draw, &Rect)| {
            tangles.iter().any(|tangle| tangle.intersection(**rect).is_some())
        };
        let draws = lists.transparent.iter().zip(&lists.transparent_rects).filter(is_tangled);
        let batch =
            |draw: &Draw| job.scene.model_of(draw.source)?.batches().get(draw.batch as usize);
        let tints = draws
            .clone()
            .filter_map(|(draw, _)| batch(draw))
            .any(|batch| batch.material.compositing() != Compositing::Over);
        let (layouts, formats) = (
            &self.layouts,
            Formats { color: Some(job.format), depth: Some(DEPTH_FORMAT), samples: 1 },
        );
        let outputs: &[Output] = if tints { &[Output::Tint, Output::Add] } else { &[Output::Over] };
        let untangle = |&output: &Output| {
            self.pipelines.chore(Chore::Untangle(output), formats, |device| {
                let source = embrasure_shaders::select(embrasure_shaders::UNTANGLE, |_| true);
                let groups = &[Some(&layouts.view), None, None, Some(&layouts.fragment_lists)];
                // Only where a fragment has left its depth: most pixels of a tangle have none.
                Recipe {
                    groups,
                    depth: (false, wgpu::CompareFunction::Less),
                    ..Recipe::covering(&source, output.fragment())
                }
                .build(device, formats)
            })
        };
        plan.untanglers = outputs.iter().map(untangle).collect();
        plan.commands = self.plan(
            job,
            lists,
            draws.map(|(draw, rect)| (draw, Some(*rect))),
            (Purpose::Collect(features), formats),
        )?;
        Ok(plan)
    }

    pub(crate) fn draw_tangles(
        &mut self,
        job: &mut Job,
        plan: &TanglePlan,
        picture: &wgpu::TextureView,
        inputs: Inputs,
    ) {
        if plan.bands.is_empty() {
            return;
        }
        let FragmentLists { heads, fragments } = &self.fragment_lists;
        let lists = bind_group(
            &self.device,
            &self.layouts.fragment_lists,
            [heads, fragments].map(wgpu::Buffer::as_entire_binding),
        );
        let (group, heads) = (self.view_group(job, Some(inputs)), heads.clone());
        let size = [picture.texture().width(), picture.texture().height()];
        let (marks, mut load) =
            (self.attachments.get(Role::Listed, size, DEPTH_FORMAT, 1), wgpu::LoadOp::Clear(0.0));
        for &(band, lens) in &plan.bands {
            job.encoder.clear_buffer(
                &heads,
                0,
                Some(u64::from((band.max - band.min).element_product() + 1) * 4),
            );
            // Only the end of a pass makes its writes visible.
            for is_listed in [false, true] {
                let mut pass = self.timer.begin(
                    job.encoder,
                    "sorting by pixel",
                    Some(color(picture, wgpu::LoadOp::Load)),
                    Some(depth(&marks, std::mem::replace(&mut load, wgpu::LoadOp::Load))),
                );
                set_scissor(&mut pass, band);
                pass.set_bind_group(0, &group, &[lens]);
                pass.set_bind_group(3, &lists, &[]);
                if !is_listed {
                    // Nearest first, so that what finds no room lies behind the rest.
                    self.issue(
                        &mut pass,
                        within(&self.plan.commands[plan.commands.clone()], band).rev(),
                        &mut job.stats,
                    );
                    continue;
                }
                for pipeline in &plan.untanglers {
                    pass.set_pipeline(pipeline);
                    pass.draw(0..3, 0..1);
                    job.stats.draw_calls += 1;
                }
            }
        }
    }
}
