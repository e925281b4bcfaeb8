//! The depth buffer and other textures that last one frame and follow the target's size.

/// With depth reversed, floats are about equally precise at every distance.
pub(crate) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// Enough for a few views of different sizes in each frame.
const KEPT: usize = 6;

/// The most recently used is last.
#[derive(Debug, Default)]
pub(crate) struct Attachments(Vec<wgpu::TextureView>);

impl Attachments {
    pub fn get(
        &mut self,
        device: &wgpu::Device,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
    ) -> wgpu::TextureView {
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        let view = match self
            .0
            .iter()
            .position(|view| (view.texture().size(), view.texture().format()) == (size, format))
        {
            Some(place) => self.0.remove(place),
            None => {
                let texture = device.create_texture(&wgpu::TextureDescriptor {
                    label: Some("attachment"),
                    size,
                    mip_level_count: 1,
                    sample_count: 1,
                    dimension: wgpu::TextureDimension::D2,
                    format,
                    usage: wgpu::TextureUsages::RENDER_ATTACHMENT
                        | wgpu::TextureUsages::TEXTURE_BINDING,
                    view_formats: &[],
                });
                texture.create_view(&Default::default())
            }
        };
        self.0.drain(..self.0.len().saturating_sub(KEPT - 1));
        self.0.push(view.clone());
        view
    }
}

/// A colour attachment that starts as `color`.
pub(crate) fn cleared(
    view: &wgpu::TextureView,
    color: wgpu::Color,
) -> Option<wgpu::RenderPassColorAttachment<'_>> {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(color), store: wgpu::StoreOp::Store };
    Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
}
