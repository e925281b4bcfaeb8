//! Draws a level in a host's own device, multisampled texture and encoder. The host then adds a
//! force field in a pass of its own, which the level's pillars hide. It saves `host_pass.png`:
//! `cargo run -p embrasure-examples --example host_pass`.

use embrasure::glam::{Mat4, Vec3};
use embrasure::wgpu::util::DeviceExt;
use embrasure::wgpu::{self, TextureFormat, TextureUsages};
use embrasure::{Gpu, Quality, Readback, Renderer, Scene, Target, View, screenshot};
use embrasure_assets::{DEMO, FILES};

const SIZE: [u32; 2] = [480, 270];
const SAMPLES: u32 = 4;
const COLOR: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;

const SHADER: &str = "
@group(0) @binding(0) var<uniform> clip_from_field: mat4x4f;

@vertex fn vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return clip_from_field * vec4f(f32(corner & 1) * 24 - 12, f32(corner >> 1) * 3 - 2, 0, 1);
}

@fragment fn fragment() -> @location(0) vec4f {
    return vec4f(0.05, 0.5, 1, 0.5);
}";

fn attachment(device: &wgpu::Device, format: TextureFormat) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIZE[0], height: SIZE[1], depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: SAMPLES,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    })
}

fn field_pipeline(device: &wgpu::Device) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl(SHADER.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let blend = Some(wgpu::BlendState::ALPHA_BLENDING);
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..Default::default()
        },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(false),
            // Depth is reversed: nearer is greater.
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: SAMPLES, ..Default::default() },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(wgpu::ColorTargetState { blend, ..COLOR.into() })],
        }),
        multiview_mask: None,
        cache: None,
    })
}

fn kept<V>() -> wgpu::Operations<V> {
    wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let gpu = Gpu::new(&instance, None)?;
    let (device, queue) = (&gpu.device, &gpu.queue);
    let (color, resolved) = (attachment(device, COLOR), gpu.texture(SIZE, COLOR)?);
    let depth = attachment(device, DEPTH).create_view(&Default::default());
    let pipeline = field_pipeline(device);

    let level = embrasure::load_from_memory(DEMO, FILES, &Default::default())?.level;
    let mut view = View::new(level.starts[1].camera());
    let field = view.camera.eye + Vec3::NEG_Z * 13.0;
    let (scene, mut renderer) = (Scene::new(level), Renderer::new(device, queue));
    // The same picture on every adapter.
    renderer.set_quality(Quality::PLAIN)?;

    // The level.
    let target = Target::from(&color).with_depth(depth.clone());
    let mut encoder = device.create_command_encoder(&Default::default());
    let lists = view.cull(&scene, target.size);
    renderer.render(&mut encoder, &scene, lists, &target)?;

    // The host's pass, through the same lens.
    let matrix = lists.lens.clip_from_relative() * Mat4::from_translation(field - lists.lens.eye);
    let uniforms = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: matrix.to_cols_array().map(f32::to_ne_bytes).as_flattened(),
        usage: wgpu::BufferUsages::UNIFORM,
    });
    let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry { binding: 0, resource: uniforms.as_entire_binding() }],
    });
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &target.view,
            depth_slice: None,
            resolve_target: Some(&resolved.create_view(&Default::default())),
            ops: kept(),
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &depth,
            depth_ops: Some(kept()),
            stencil_ops: None,
        }),
        ..Default::default()
    });
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &bindings, &[]);
    pass.draw(0..4, 0..1);
    drop(pass);
    queue.submit([encoder.finish()]);

    Ok(screenshot::save(&Readback::new(&gpu, &resolved)?.picture(&gpu)?, "host_pass.png")?)
}
