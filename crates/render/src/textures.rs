//! Texture arrays and samplers, shared by the models that have the same ones.

use crate::{Error, mipmaps};
use embrasure_scene::{ColorSpace, Identity, Model, Sampling, TextureGroup, Wrap};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

#[derive(Debug)]
pub(crate) struct Textures {
    device: wgpu::Device,
    queue: wgpu::Queue,
    arrays: FxHashMap<(Vec<Identity>, ColorSpace), wgpu::TextureView>,
    samplers: FxHashMap<(Sampling, u16), wgpu::Sampler>,
}

impl Textures {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            arrays: Default::default(),
            samplers: Default::default(),
        }
    }

    /// Frees the arrays that have a texture which no longer exists.
    pub fn forget_dropped(&mut self) {
        self.arrays.retain(|(textures, _), _| textures.iter().all(Identity::is_alive));
    }

    pub fn array(
        &mut self,
        model: &Model,
        group: &TextureGroup,
        space: ColorSpace,
    ) -> Result<wgpu::TextureView, Error> {
        let space = if group.holds_data { ColorSpace::Gamma } else { space };
        let key = (
            group
                .textures
                .iter()
                .map(|&index| model.textures()[index as usize].identity())
                .collect(),
            space,
        );
        if let Some(known) = self.arrays.get(&key) {
            return Ok(known.clone());
        }
        let array = self.upload_array(model, group, space)?;
        Ok(self.arrays.entry(key).or_insert(array).clone())
    }

    pub fn sampler(&mut self, sampling: Sampling, anisotropy: u16) -> wgpu::Sampler {
        let [address_mode_u, address_mode_v] = sampling.wrap.map(|wrap| match wrap {
            Wrap::Repeat => wgpu::AddressMode::Repeat,
            Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
            Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        });
        let make = || {
            self.device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u,
                address_mode_v,
                mag_filter: if sampling.blocky {
                    wgpu::FilterMode::Nearest
                } else {
                    wgpu::FilterMode::Linear
                },
                min_filter: wgpu::FilterMode::Linear,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                lod_max_clamp: if sampling.no_mipmaps { 0.0 } else { 32.0 },
                anisotropy_clamp: if sampling.blocky || sampling.no_mipmaps {
                    1
                } else {
                    anisotropy
                },
                ..Default::default()
            })
        };
        self.samplers.entry((sampling, anisotropy)).or_insert_with(make).clone()
    }

    pub fn texture(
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

    pub fn write(&self, texture: &wgpu::Texture, layer: u32, mip_level: u32, pixels: &[[u8; 4]]) {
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

    fn upload_array(
        &self,
        model: &Model,
        group: &TextureGroup,
        space: ColorSpace,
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
        let texture = self.texture(size, levels, crate::convert::native_format(space))?;
        frames.par_iter().enumerate().for_each(|(layer, &frame)| {
            let mut pixels = std::borrow::Cow::from(frame);
            for level in 0..levels {
                self.write(&texture, layer as u32, level, &pixels);
                pixels =
                    mipmaps::halved(&pixels, (group.width >> level).max(1) as usize, space).into();
            }
        });
        Ok(crate::attachments::viewed_as(&texture, wgpu::TextureViewDimension::D2Array))
    }

    pub fn lightmap(&self, model: &Model) -> Result<wgpu::TextureView, Error> {
        let (width, height) = model.lightmap().map_or((1, 1), |map| (map.width(), map.height()));
        let pixels = model.lightmap().and_then(|map| map.frames().next()).unwrap_or(&[[128; 4]]);
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        let texture = self.texture(size, 1, wgpu::TextureFormat::Rgba8Unorm)?;
        self.write(&texture, 0, 0, pixels);
        Ok(texture.create_view(&Default::default()))
    }
}
