//! The textures that passes draw into, and the ways that they start.

use embrasure_scene::Rect;
use wgpu::{LoadOp, TextureFormat, TextureView};

/// With depth reversed, floats are about equally precise at every distance.
pub(crate) const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// Enough for a few views of different sizes in each frame.
const SIZES_KEPT: usize = 3;
const FRAMES_KEPT: u64 = 256;

/// What a texture is for. Two of different roles are never the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// Read only by the picture that is being drawn, which is the mirror of this number if any.
    Scratch(Option<usize>),
    Mirror(usize),
    Between,
    /// Marks the pixels that have a list of fragments.
    Listed,
    ProbeLevel(u32),
}

#[derive(Debug)]
pub(crate) struct Attachments {
    device: wgpu::Device,
    /// With the frame of its last use. The most recent is last.
    kept: Vec<(Role, TextureView, u64)>,
    frame: u64,
}

/// A texture to draw into, which can be read unless it is multisampled.
pub(crate) fn drawable(
    device: &wgpu::Device,
    [width, height, layers]: [u32; 3],
    format: TextureFormat,
    (samples, levels): (u32, u32),
) -> wgpu::Texture {
    let mut usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
    usage.set(wgpu::TextureUsages::TEXTURE_BINDING, samples == 1);
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some("attachment"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: layers },
        mip_level_count: levels,
        sample_count: samples,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    })
}

pub(crate) fn one_image(texture: &wgpu::Texture, layer: u32, level: u32) -> TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2),
        base_mip_level: level,
        mip_level_count: Some(1),
        base_array_layer: layer,
        array_layer_count: Some(1),
        ..Default::default()
    })
}

pub(crate) fn viewed_as(
    texture: &wgpu::Texture,
    dimension: wgpu::TextureViewDimension,
) -> TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(dimension),
        ..Default::default()
    })
}

impl Attachments {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), kept: Vec::new(), frame: 0 }
    }

    pub fn next_frame(&mut self) {
        self.frame += 1;
        self.kept.retain(|(.., used)| used + FRAMES_KEPT > self.frame);
    }

    pub fn get(
        &mut self,
        role: Role,
        size: [u32; 2],
        format: TextureFormat,
        samples: u32,
    ) -> TextureView {
        let is_alike = |(own, view, _): &(Role, TextureView, u64)| {
            (*own, view.texture().format(), view.texture().sample_count())
                == (role, format, samples)
        };
        let has_size =
            |view: &TextureView| [view.texture().width(), view.texture().height()] == size;
        let view = match self.kept.iter().position(|kept| is_alike(kept) && has_size(&kept.1)) {
            Some(place) => self.kept.remove(place).1,
            None => drawable(&self.device, [size[0], size[1], 1], format, (samples, 1))
                .create_view(&Default::default()),
        };
        let surplus =
            (self.kept.iter().filter(|kept| is_alike(kept)).count() + 1).saturating_sub(SIZES_KEPT);
        self.kept.extract_if(.., |kept| is_alike(kept)).take(surplus).for_each(drop);
        self.kept.push((role, view.clone(), self.frame));
        view
    }
}

pub(crate) fn color(
    view: &TextureView,
    load: LoadOp<wgpu::Color>,
) -> wgpu::RenderPassColorAttachment<'_> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops }
}

/// A depth attachment whose stencil, if it has one, is left as it is.
pub(crate) fn depth(
    view: &TextureView,
    load: LoadOp<f32>,
) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let depth_ops = Some(wgpu::Operations { load, store: wgpu::StoreOp::Store });
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
}

pub(crate) fn set_scissor(pass: &mut wgpu::RenderPass, rect: Rect) {
    pass.set_scissor_rect(rect.min.x, rect.min.y, rect.size()[0], rect.size()[1]);
}

pub(crate) fn set_viewport(pass: &mut wgpu::RenderPass, rect: Rect) {
    let ([x, y], [width, height]) =
        (rect.min.as_vec2().to_array(), rect.size().map(|side| side as f32));
    pass.set_viewport(x, y, width, height, 0.0, 1.0);
    set_scissor(pass, rect);
}
