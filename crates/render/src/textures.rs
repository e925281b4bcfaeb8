//! Texture arrays and samplers, shared by the models that have the same ones.

use crate::renderer::Driver;
use crate::{Error, mipmaps};
use embrasure_scene::{ColorSpace, Identity, Model, Sampling, TextureGroup, Wrap};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// The bytes that are staged before they are sent on, which bounds the memory that staging takes.
const STAGED_BYTES: usize = 1 << 20;

/// How a group's textures are kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Layout {
    /// With mip levels that are averaged in this space.
    Levels(ColorSpace),
    /// See [`mipmaps::paired`].
    Paired,
}

#[derive(Debug)]
pub(crate) struct Textures {
    device: wgpu::Device,
    queue: wgpu::Queue,
    driver: Driver,
    arrays: FxHashMap<(Vec<Identity>, Layout), wgpu::TextureView>,
    samplers: FxHashMap<(Sampling, u16), wgpu::Sampler>,
    staged: usize,
    /// That of the bytes which were last sent on.
    submission: Option<wgpu::SubmissionIndex>,
}

impl Textures {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, driver: Driver) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            driver,
            arrays: Default::default(),
            samplers: Default::default(),
            staged: 0,
            submission: None,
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
        layout: Layout,
    ) -> Result<wgpu::TextureView, Error> {
        let layout = if group.holds_data { Layout::Levels(ColorSpace::Gamma) } else { layout };
        let key = (
            group
                .textures
                .iter()
                .map(|&index| model.textures()[index as usize].identity())
                .collect(),
            layout,
        );
        if let Some(known) = self.arrays.get(&key) {
            return Ok(known.clone());
        }
        let array = self.upload_array(model, group, layout)?;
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

    /// Sends what is staged on once there is enough of it, and waits for what went before.
    fn send_staged(&mut self, more: usize) {
        self.staged += more;
        if self.staged >= STAGED_BYTES {
            self.staged = 0;
            if let Some(earlier) = self.submission.replace(self.queue.submit([])) {
                // A lost device shows in the frame.
                _ = self
                    .device
                    .poll(wgpu::PollType::Wait { submission_index: Some(earlier), timeout: None });
            }
        }
    }

    fn upload_array(
        &mut self,
        model: &Model,
        group: &TextureGroup,
        layout: Layout,
    ) -> Result<wgpu::TextureView, Error> {
        let depth_or_array_layers =
            self.driver.array_layers(group.textures.len() as u32 * group.frames);
        let ([width, height], levels, space) = match layout {
            Layout::Levels(space) => {
                ([group.width, group.height], group.width.max(group.height).bit_width(), space)
            }
            Layout::Paired => (mipmaps::paired_size(group.width), 1, ColorSpace::Gamma),
        };
        let size = wgpu::Extent3d { width, height, depth_or_array_layers };
        let texture = self.texture(size, levels, crate::convert::native_format(space))?;
        let write_frame = |own: &Self, layer: u32, frame: &[[u8; 4]]| {
            let mut pixels = match layout {
                Layout::Levels(_) => Cow::from(frame),
                Layout::Paired => mipmaps::paired(frame, group.width).into(),
            };
            own.write(&texture, layer, 0, &pixels);
            for level in 1..levels {
                pixels =
                    mipmaps::halved(&pixels, (width >> (level - 1)).max(1) as usize, space).into();
                own.write(&texture, layer, level, &pixels);
            }
        };
        let bytes = (width * height) as usize * 4;
        let at_once = (STAGED_BYTES / bytes).max(2);
        let places: Vec<_> = (0..).step_by(group.frames as usize).zip(&group.textures).collect();
        for some in places.chunks(at_once.div_ceil(group.frames as usize)) {
            let pixels: Vec<_> = some
                .par_iter()
                .map(|(_, index)| model.textures()[**index as usize].pixels_once())
                .collect();
            let frames = pixels
                .iter()
                .flat_map(|all| all.chunks_exact((group.width * group.height) as usize));
            for frames in (some[0].0..).zip(frames).collect::<Vec<_>>().chunks(at_once) {
                frames.par_iter().for_each(|&(layer, frame)| write_frame(self, layer, frame));
                self.send_staged(frames.len() * bytes);
            }
        }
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
