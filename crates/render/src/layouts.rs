//! Bind group and vertex layouts.

use crate::shader::FIRST_TEXTURE_BINDING;
use crate::uniforms::Instance;
use embrasure_scene::{Material, Vertex};
use wgpu::{BindingType, ShaderStages};

pub(crate) const VERTEX_BUFFERS: [Option<wgpu::VertexBufferLayout>; 3] = [
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![
            0 => Float32x3, 1 => Float32x3, 2 => Float32x4, 3 => Float32x4, 4 => Uint8x4, 5 => Float32
        ],
    }),
    Some(wgpu::VertexBufferLayout {
        array_stride: Material::MAX_STAGES as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![6 => Uint32x2],
    }),
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Instance>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![7 => Float32x4, 8 => Float32x4, 9 => Float32x4, 10 => Uint32x2],
    }),
];

#[derive(Debug)]
pub(crate) struct Layouts {
    pub frame: wgpu::BindGroupLayout,
    /// For each number of texture stages.
    pub batches: Vec<wgpu::BindGroupLayout>,
    pub pipelines: Vec<wgpu::PipelineLayout>,
}

fn group_layout(
    device: &wgpu::Device,
    types: impl IntoIterator<Item = BindingType>,
) -> wgpu::BindGroupLayout {
    let entry = |(binding, ty)| {
        let in_vertex_stage =
            matches!(ty, BindingType::Buffer { ty: wgpu::BufferBindingType::Uniform, .. });
        let visibility =
            if in_vertex_stage { ShaderStages::VERTEX_FRAGMENT } else { ShaderStages::FRAGMENT };
        wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
    };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}

/// A bind group whose bindings count up from 0.
pub(crate) fn bind_group<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> = (0..)
        .zip(resources)
        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
        .collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

impl Layouts {
    pub fn new(device: &wgpu::Device) -> Self {
        let buffer =
            |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let texture = |view_dimension| BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension,
            multisampled: false,
        };
        let uniform = buffer(wgpu::BufferBindingType::Uniform);
        let storage = buffer(wgpu::BufferBindingType::Storage { read_only: true });
        let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let frame = group_layout(device, [uniform, storage, sampler, sampler, sampler]);

        let batch = |textures| {
            let fixed: [_; FIRST_TEXTURE_BINDING as usize] =
                [uniform, texture(wgpu::TextureViewDimension::D2)];
            let arrays =
                std::iter::repeat_n(texture(wgpu::TextureViewDimension::D2Array), textures);
            group_layout(device, fixed.into_iter().chain(arrays))
        };
        let batches: Vec<_> = (0..=Material::MAX_STAGES).map(batch).collect();
        let pipeline = |batch| {
            let bind_group_layouts = &[Some(&frame), Some(batch)];
            device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts,
                ..Default::default()
            })
        };
        Self { pipelines: batches.iter().map(pipeline).collect(), frame, batches }
    }
}
