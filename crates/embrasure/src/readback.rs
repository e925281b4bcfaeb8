//! Copies a texture's pixels back to the CPU.

use crate::{Gpu, GpuError, RenderError};

/// A buffer for reading one texture again and again.
#[derive(Debug)]
pub struct Readback {
    texture: wgpu::Texture,
    buffer: wgpu::Buffer,
    stride: u32,
}

impl Readback {
    /// The texture needs `COPY_SRC` usage and an 8-bit RGBA or BGRA format.
    pub fn new(gpu: &Gpu, texture: &wgpu::Texture) -> Result<Self, GpuError> {
        use wgpu::TextureFormat::{Bgra8Unorm, Rgba8Unorm};
        if ![Rgba8Unorm, Bgra8Unorm].contains(&texture.format().remove_srgb_suffix()) {
            return Err(RenderError::UnsupportedFormat(texture.format()).into());
        }
        let stride = (texture.width() * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let size = u64::from(stride) * u64::from(texture.height());
        RenderError::check_limit("the picture's bytes", size, gpu.device.limits().max_buffer_size)?;
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        });
        Ok(Self { texture: texture.clone(), buffer, stride })
    }

    /// Waits for everything submitted so far, and returns the picture as RGBA.
    pub fn picture(&self, gpu: &Gpu) -> Result<image::RgbaImage, GpuError> {
        let mut picture = image::RgbaImage::new(self.texture.width(), self.texture.height());
        self.read(gpu, &mut picture)?;
        if self.texture.format().remove_srgb_suffix() == wgpu::TextureFormat::Bgra8Unorm {
            picture.pixels_mut().for_each(|pixel| pixel.0.swap(0, 2));
        }
        Ok(picture)
    }

    /// Waits for everything submitted so far, then fills `pixels` with rows of four bytes a pixel.
    pub fn read(&self, gpu: &Gpu, pixels: &mut [u8]) -> Result<(), GpuError> {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(self.stride), ..Default::default() };
        let extent = wgpu::Extent3d { depth_or_array_layers: 1, ..self.texture.size() };
        encoder.copy_texture_to_buffer(
            self.texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &self.buffer, layout },
            extent,
        );
        // A failure to map shows below, when the range is asked for.
        encoder.map_buffer_on_submit(&self.buffer, wgpu::MapMode::Read, .., drop);
        gpu.queue.submit([encoder.finish()]);
        gpu.wait()?;

        let mapped = self
            .buffer
            .get_mapped_range(..)
            .map_err(|cause| GpuError::Failed(cause.to_string()))?;
        for (row, padded) in pixels
            .chunks_exact_mut(extent.width as usize * 4)
            .zip(mapped.chunks_exact(self.stride as usize))
        {
            row.copy_from_slice(&padded[..row.len()]);
        }
        drop(mapped);
        self.buffer.unmap();
        Ok(())
    }
}
