//! The least that a presented frame can cost: each pixel shaded once, with a texture and a lightmap,
//! and no depth buffer.

use crate::timing::{SIZE, report};
use anyhow::Result;
use embrasure::{Canvas, ColorSpace, Scene, wgpu, window};
use std::time::Instant;

const FRAMES: usize = 31;
/// Trilinear filtering reads two mip levels where there is more than one texel to a pixel.
const CASES: [(&str, f64); 2] = [("two mip levels", 1.4), ("magnified", 0.3)];

fn set_up(
    device: &wgpu::Device,
    format: wgpu::TextureFormat,
    texels_a_pixel: f64,
) -> (wgpu::RenderPipeline, wgpu::BindGroup) {
    let module = &device.create_shader_module(wgpu::include_wgsl!("floor.wgsl"));
    let constants = &[("texels_a_pixel", texels_a_pixel)];
    let options = || wgpu::PipelineCompilationOptions { constants, ..Default::default() };
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: options(),
            buffers: &[],
        },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: options(),
            targets: &[Some(format.into())],
        }),
        multiview_mask: None,
        cache: None,
    });
    let [map, lightmap] = [9, 1].map(|mip_level_count| {
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: 256, height: 256, depth_or_array_layers: 1 },
            mip_level_count,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        device.create_texture(&descriptor).create_view(&Default::default())
    });
    let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: wgpu::AddressMode::Repeat,
        address_mode_v: wgpu::AddressMode::Repeat,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    });
    use wgpu::BindingResource::{Sampler, TextureView};
    let resources = [TextureView(&map), TextureView(&lightmap), Sampler(&sampler)];
    let entries: Vec<_> = (0..)
        .zip(resources)
        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
        .collect();
    let layout = &pipeline.get_bind_group_layout(0);
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout,
        entries: &entries,
    });
    (pipeline, group)
}

pub fn run() -> Result<()> {
    let (mut scene, mut parts, mut times) =
        (Scene::default(), [None, None], [Vec::new(), Vec::new()]);
    scene.color_space = ColorSpace::Gamma;
    window::run(window::Settings { size: SIZE, vsync: false, ..Default::default() }, |screen| {
        let (case, start) = (usize::from(times[1].len() < times[0].len()), Instant::now());
        screen.present(&scene, |canvas: &mut Canvas| {
            let (pipeline, group) = parts[case].get_or_insert_with(|| {
                set_up(&canvas.gpu.device, canvas.target.format, CASES[case].1)
            });
            let mut pass = canvas.pass_over(None);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &*group, &[]);
            pass.draw(0..3, 0..1);
            anyhow::Ok(())
        })?;
        screen.gpu.wait()?;
        times[case].push(start.elapsed());
        if times[1].len() == FRAMES {
            screen.close();
        }
        anyhow::Ok(())
    })?;
    for ((name, _), mut times) in CASES.into_iter().zip(times) {
        report(name, "ms", times.select_nth_unstable(FRAMES / 2).1.as_secs_f64() * 1e3, None);
    }
    Ok(())
}
