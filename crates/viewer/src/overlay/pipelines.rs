//! Puts a sketch on the picture.

use super::sketch::{Sketch, Vertex};
use embrasure::Canvas;
use embrasure::wgpu::util::{BufferInitDescriptor, DeviceExt};
use embrasure::wgpu::{self, PrimitiveTopology, TextureFormat};
use std::collections::HashMap;

pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

#[derive(Default)]
pub struct Pipelines(HashMap<(TextureFormat, PrimitiveTopology), wgpu::RenderPipeline>);

fn pipeline(
    device: &wgpu::Device,
    format: TextureFormat,
    topology: PrimitiveTopology,
) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::include_wgsl!("sketch.wgsl"));
    let is_linear = format.is_srgb() || format == TextureFormat::Rgba16Float;
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("overlay"),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Vertex>() as u64,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Unorm8x4],
            })],
        },
        primitive: wgpu::PrimitiveState { topology, ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(false),
            depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(if is_linear { "as_light" } else { "as_given" }),
            compilation_options: Default::default(),
            targets: &[Some(wgpu::ColorTargetState {
                blend: Some(wgpu::BlendState::ALPHA_BLENDING),
                ..format.into()
            })],
        }),
        multiview_mask: None,
        cache: None,
    })
}

impl Pipelines {
    pub fn draw(&mut self, canvas: &mut Canvas, depth: &wgpu::TextureView, sketch: &Sketch) {
        let mut pass = canvas.pass_over(Some(depth));
        let (device, format) = (&canvas.gpu.device, canvas.target.format);
        let lists = [
            (PrimitiveTopology::LineList, &sketch.lines),
            (PrimitiveTopology::TriangleList, &sketch.triangles),
        ];
        for (topology, vertices) in lists.into_iter().filter(|(_, vertices)| !vertices.is_empty()) {
            let buffer = device.create_buffer_init(&BufferInitDescriptor {
                label: Some("overlay"),
                contents: bytemuck::cast_slice(vertices),
                usage: wgpu::BufferUsages::VERTEX,
            });
            pass.set_pipeline(
                self.0
                    .entry((format, topology))
                    .or_insert_with(|| pipeline(device, format, topology)),
            );
            pass.set_vertex_buffer(0, buffer.slice(..));
            pass.draw(0..vertices.len() as u32, 0..1);
        }
    }
}
