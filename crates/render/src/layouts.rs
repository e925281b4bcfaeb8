//! Bind group and vertex layouts.

use embrasure_scene::{Influence, Instance, Material, Vertex};
use wgpu::{BindingType, BufferBindingType, ShaderStages, TextureSampleType, TextureViewDimension};

/// The last is only for skinned draws.
pub(crate) const VERTEX_BUFFERS: [Option<wgpu::VertexBufferLayout>; 4] = [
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
        attributes: &wgpu::vertex_attr_array![7 => Uint32],
    }),
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Influence>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![8 => Uint16x4, 9 => Float32x4],
    }),
];

/// The groups of `bindings.wgsl`.
#[derive(Debug, Clone)]
pub(crate) struct Layouts {
    pub view: wgpu::BindGroupLayout,
    /// The start of `view`, for passes that draw what the rest of it reads.
    pub bare_view: wgpu::BindGroupLayout,
    /// For each number of texture stages.
    pub batches: Vec<wgpu::BindGroupLayout>,
    pub mirror: wgpu::BindGroupLayout,
    pub fragment_lists: wgpu::BindGroupLayout,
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

/// Some bytes of a buffer.
pub(crate) fn stretch(
    buffer: &wgpu::Buffer,
    offset: usize,
    size: usize,
) -> wgpu::BindingResource<'_> {
    wgpu::BindingResource::Buffer(wgpu::BufferBinding {
        buffer,
        offset: offset as u64,
        size: wgpu::BufferSize::new(size as u64),
    })
}

impl Layouts {
    pub fn new(device: &wgpu::Device) -> Self {
        let group = |bindings: &[(ShaderStages, BindingType)]| {
            let entry = |(binding, &(visibility, ty))| wgpu::BindGroupLayoutEntry {
                binding,
                visibility,
                ty,
                count: None,
            };
            let entries: Vec<_> = (0..).zip(bindings).map(entry).collect();
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &entries,
            })
        };
        let (vertex, fragment, both) =
            (ShaderStages::VERTEX, ShaderStages::FRAGMENT, ShaderStages::VERTEX_FRAGMENT);
        let buffer = |ty, has_dynamic_offset| BindingType::Buffer {
            ty,
            has_dynamic_offset,
            min_binding_size: None,
        };
        let texture = |view_dimension, sample_type| {
            (fragment, BindingType::Texture { sample_type, view_dimension, multisampled: false })
        };
        let image = |dimension| texture(dimension, TextureSampleType::Float { filterable: true });
        let unfiltered =
            texture(TextureViewDimension::D2, TextureSampleType::Float { filterable: false });
        let uniform = (both, buffer(BufferBindingType::Uniform, false));
        let [storage, writable] =
            [true, false].map(|read_only| buffer(BufferBindingType::Storage { read_only }, false));
        let sampler = (fragment, BindingType::Sampler(wgpu::SamplerBindingType::Filtering));
        let view = [
            (both, buffer(BufferBindingType::Uniform, true)),
            uniform,
            (vertex, storage),
            (vertex, storage),
            (both, storage),
            (fragment, storage),
            (fragment, storage),
            (fragment, storage),
            texture(TextureViewDimension::D2Array, TextureSampleType::Depth),
            unfiltered,
            unfiltered,
            image(TextureViewDimension::CubeArray),
            (fragment, BindingType::Sampler(wgpu::SamplerBindingType::Comparison)),
            sampler,
            uniform,
        ];
        let batch = |textures| {
            let stages = [image(TextureViewDimension::D2Array), sampler].repeat(textures);
            group(&[&[uniform, image(TextureViewDimension::D2), sampler], &stages[..]].concat())
        };
        Self {
            view: group(&view),
            bare_view: group(&view[..4]),
            batches: (0..=Material::MAX_STAGES).map(batch).collect(),
            mirror: group(&[image(TextureViewDimension::D2)]),
            fragment_lists: group(&[(fragment, writable); 2]),
        }
    }
}
