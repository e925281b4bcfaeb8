//! A model's buffers, textures and bind groups, uploaded once.

use crate::layouts::{Layouts, bind_group};
use crate::pipelines::{Pipelines, ShapeId};
use crate::uniforms::BatchState;
use crate::{Error, mipmaps};
use embrasure_scene::{ColorSpace, Material, Model, Source, Stage, TextureGroup};
use rayon::prelude::*;
use wgpu::util::DeviceExt;
use wgpu::{BindingResource, BufferUsages};

#[derive(Debug)]
pub(crate) struct GpuBatch {
    pub shape: ShapeId,
    pub bind_group: wgpu::BindGroup,
}

#[derive(Debug)]
pub(crate) struct GpuModel {
    pub vertices: wgpu::Buffer,
    pub layers: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    /// A [`BatchState`] for each batch.
    pub states: wgpu::Buffer,
    pub batches: Vec<GpuBatch>,
    pub is_animated: bool,
}

pub(crate) fn batch_states(model: &Model, time: f64) -> impl Iterator<Item = BatchState> {
    model
        .batches()
        .iter()
        .map(move |batch| BatchState::new(&batch.material, model.texture_groups(), time))
}

/// What an upload needs.
pub(crate) struct Uploader<'a> {
    pub device: &'a wgpu::Device,
    pub queue: &'a wgpu::Queue,
    pub layouts: &'a Layouts,
    pub space: ColorSpace,
}

impl Uploader<'_> {
    pub fn upload(&self, model: &Model, pipelines: &mut Pipelines) -> Result<GpuModel, Error> {
        let arrays = model.texture_groups().iter().map(|group| self.texture_array(model, group));
        let arrays = arrays.collect::<Result<Vec<_>, _>>()?;
        let lightmap = self.lightmap(model)?;
        let states: Vec<_> = batch_states(model, 0.0).collect();
        let states =
            self.buffer("batch states", &states, BufferUsages::UNIFORM | BufferUsages::COPY_DST)?;

        let batches = model.batches().iter().enumerate().map(|(number, batch)| {
            let size = size_of::<BatchState>() as u64;
            let state = wgpu::BufferBinding {
                buffer: &states,
                offset: number as u64 * size,
                size: size.try_into().ok(),
            };
            let textures: Vec<_> = (batch.material.stages.iter().filter_map(texture_index))
                .map(|group| BindingResource::TextureView(&arrays[group]))
                .collect();
            let layout = &self.layouts.batches[textures.len()];
            let fixed = [BindingResource::Buffer(state), BindingResource::TextureView(&lightmap)];
            let bind_group = bind_group(self.device, layout, fixed.into_iter().chain(textures));
            GpuBatch { shape: pipelines.shape_of(&batch.material), bind_group }
        });
        let moves = |material: &Material| {
            !material.deforms.is_empty() || material.stages.iter().any(Stage::is_animated)
        };
        Ok(GpuModel {
            batches: batches.collect(),
            vertices: self.buffer("vertices", model.vertices(), BufferUsages::VERTEX)?,
            layers: self.buffer("texture layers", &vertex_layers(model), BufferUsages::VERTEX)?,
            indices: self.buffer("indices", model.indices(), BufferUsages::INDEX)?,
            states,
            is_animated: model.materials().iter().any(moves),
        })
    }

    fn buffer<T: bytemuck::Pod>(
        &self,
        label: &'static str,
        items: &[T],
        usage: BufferUsages,
    ) -> Result<wgpu::Buffer, Error> {
        let contents = bytemuck::cast_slice(items);
        Error::check_limit(label, contents.len() as u64, self.device.limits().max_buffer_size)?;
        Ok(self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some(label),
            contents,
            usage,
        }))
    }

    fn texture(
        &self,
        size: wgpu::Extent3d,
        mip_level_count: u32,
        format: wgpu::TextureFormat,
    ) -> Result<wgpu::Texture, Error> {
        let limits = self.device.limits();
        Error::check_limit(
            "a texture's side",
            size.width.max(size.height).into(),
            limits.max_texture_dimension_2d.into(),
        )?;
        Error::check_limit(
            "texture layers",
            size.depth_or_array_layers.into(),
            limits.max_texture_array_layers.into(),
        )?;
        Ok(self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("model texture"),
            size,
            mip_level_count,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        }))
    }

    fn write(&self, texture: &wgpu::Texture, layer: u32, mip_level: u32, pixels: &[[u8; 4]]) {
        let size = texture.size().mip_level_size(mip_level, wgpu::TextureDimension::D2);
        self.queue.write_texture(
            wgpu::TexelCopyTextureInfo {
                mip_level,
                origin: wgpu::Origin3d { x: 0, y: 0, z: layer },
                ..texture.as_image_copy()
            },
            pixels.as_flattened(),
            wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(size.width * 4),
                ..Default::default()
            },
            wgpu::Extent3d { depth_or_array_layers: 1, ..size },
        );
    }

    fn texture_array(
        &self,
        model: &Model,
        group: &TextureGroup,
    ) -> Result<wgpu::TextureView, Error> {
        let frames: Vec<_> = group
            .textures
            .iter()
            .flat_map(|&index| model.textures()[index as usize].frames())
            .collect();
        // The GL backend takes one layer for a plain texture, and a multiple of six for cube maps.
        let ambiguous = frames.len() == 1 || frames.len().is_multiple_of(6);
        let spare = ambiguous && self.device.adapter_info().backend == wgpu::Backend::Gl;
        let depth_or_array_layers = frames.len() as u32 + u32::from(spare);
        let size =
            wgpu::Extent3d { width: group.width, height: group.height, depth_or_array_layers };
        let levels = size.max_mips(wgpu::TextureDimension::D2);
        let texture = self.texture(size, levels, crate::convert::native_format(self.space))?;
        frames.par_iter().enumerate().for_each(|(layer, &frame)| {
            let mut pixels = std::borrow::Cow::from(frame);
            for level in 0..levels {
                self.write(&texture, layer as u32, level, &pixels);
                pixels =
                    mipmaps::halved(&pixels, (group.width >> level).max(1) as usize, self.space)
                        .into();
            }
        });
        let dimension = Some(wgpu::TextureViewDimension::D2Array);
        Ok(texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() }))
    }

    fn lightmap(&self, model: &Model) -> Result<wgpu::TextureView, Error> {
        let (width, height) = model.lightmap().map_or((1, 1), |map| (map.width(), map.height()));
        let pixels = model.lightmap().and_then(|map| map.frames().next()).unwrap_or(&[[128; 4]]);
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        let texture = self.texture(size, 1, wgpu::TextureFormat::Rgba8Unorm)?;
        self.write(&texture, 0, 0, pixels);
        Ok(texture.create_view(&Default::default()))
    }
}

fn texture_index(stage: &Stage) -> Option<usize> {
    match stage.source {
        Source::Texture { index, .. } => Some(index as usize),
        _ => None,
    }
}

/// For each vertex, the array layer of each stage of its material.
fn vertex_layers(model: &Model) -> Vec<[u8; Material::MAX_STAGES]> {
    let mut all = vec![[0; Material::MAX_STAGES]; model.vertices().len()];
    for face in model.faces() {
        let stages = &model.materials()[face.material as usize].stages;
        let layer = |stage| {
            stages
                .get(stage)
                .and_then(texture_index)
                .map_or(0, |index| model.texture_slots()[index].layer)
        };
        all[face.vertices.start as usize..face.vertices.end as usize]
            .fill(std::array::from_fn(layer));
    }
    all
}
