//! Turns stencil shadow volumes into a mask with a bit for each light, so that one pass can shade
//! with all of them.

use crate::Renderer;
use crate::attachments::{color, depth, set_scissor};
use crate::picture::Canvas;
use crate::pipelines::{Chore, Formats, Output, Recipe};
use crate::renderer::Job;
use embrasure_scene::{DrawLists, Rect, Technique};
use embrasure_shaders::VOLUMES;
use wgpu::{CompareFunction, LoadOp, StencilFaceState, StencilOperation, TextureView};

const MASK_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R8Unorm;

const CORNERS: [Option<wgpu::VertexBufferLayout>; 1] = [Some(wgpu::VertexBufferLayout {
    array_stride: 16,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x4],
})];

fn stencil([front, back]: [StencilFaceState; 2]) -> wgpu::StencilState {
    wgpu::StencilState { front, back, read_mask: 255, write_mask: 255 }
}

impl Renderer {
    /// `solid` holds the depth of the solid surfaces, and has a stencil.
    pub(crate) fn draw_shadow_mask(
        &mut self,
        job: &mut Job,
        lists: &DrawLists,
        (canvas, solid): (&Canvas, &TextureView),
        group: Option<&wgpu::BindGroup>,
    ) -> TextureView {
        let formats =
            Formats { color: Some(MASK_FORMAT), depth: Some(self.stencil_format), samples: 1 };
        let groups = &[Some(&self.layouts.bare_view)];
        let volumes = self.pipelines.chore(Chore::Volumes, formats, |device| {
            let counted =
                |depth_fail_op| StencilFaceState { depth_fail_op, ..StencilFaceState::IGNORE };
            let recipe = Recipe {
                groups,
                vertex: ("volume", &CORNERS),
                depth: (false, CompareFunction::GreaterEqual),
                stencil: stencil(
                    [StencilOperation::DecrementWrap, StencilOperation::IncrementWrap].map(counted),
                ),
                // Their corners were moved on the CPU, and may snap to other places in the pixel.
                bias: wgpu::DepthBiasState { constant: -2, slope_scale: -0.02, clamp: 0.0 },
                writes_color: false,
                ..Recipe::covering(VOLUMES, Some(("nothing", None)))
            };
            recipe.build(device, formats)
        });
        let mark = self.pipelines.chore(Chore::Mark, formats, |device| {
            let cleared = StencilFaceState {
                compare: CompareFunction::NotEqual,
                pass_op: StencilOperation::Zero,
                ..StencilFaceState::IGNORE
            };
            let added = Output::Add.fragment().map(|(_, blend)| ("mark", blend));
            Recipe { groups, stencil: stencil([cleared; 2]), ..Recipe::covering(VOLUMES, added) }
                .build(device, formats)
        });

        let mask = self.attachments.get(canvas.scratch, canvas.size, MASK_FORMAT, 1);
        let stencil_ops =
            Some(wgpu::Operations { load: LoadOp::Clear(0), store: wgpu::StoreOp::Store });
        let solid =
            wgpu::RenderPassDepthStencilAttachment { stencil_ops, ..depth(solid, LoadOp::Load) };
        let mut pass = self.timer.begin(
            job.encoder,
            "shadow volumes",
            Some(color(&mask, LoadOp::Clear(wgpu::Color::TRANSPARENT))),
            Some(solid),
        );
        pass.set_bind_group(0, group, &[0]);
        pass.set_vertex_buffer(0, self.buffers.volumes.slice(..));
        for (number, shadow) in (0..).zip(&lists.shadows) {
            let Technique::Volumes { vertices, rect } = &shadow.technique else { continue };
            let Some(rect) =
                rect.intersection(Rect::of_size(canvas.size)).filter(|_| !vertices.is_empty())
            else {
                continue;
            };
            set_scissor(&mut pass, rect);
            for (pipeline, vertices) in [(&volumes, vertices.clone()), (&mark, 0..3)] {
                pass.set_pipeline(pipeline);
                pass.draw(vertices, number..number + 1);
                job.stats.draw_calls += 1;
            }
        }
        drop(pass);
        mask
    }
}
