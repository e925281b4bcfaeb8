//! The buffers that are written for each frame.
//!
//! They are filled by copies in the host's encoder, not through the queue, so that several views
//! can be recorded before one submit.

use crate::Error;
use crate::layouts::{Layouts, bind_group};
use crate::uniforms::{Frame, Instance, Light};
use bytemuck::Pod;
use wgpu::util::StagingBelt;
use wgpu::{AddressMode, BindingResource, BufferUsages};

#[derive(Debug)]
pub(crate) struct FrameBuffers {
    device: wgpu::Device,
    belt: StagingBelt,
    frame: wgpu::Buffer,
    lights: wgpu::Buffer,
    samplers: [wgpu::Sampler; 3],
    pub bind_group: wgpu::BindGroup,
    pub instances: wgpu::Buffer,
    /// The indices of the level's visible faces, in drawing order.
    pub index_stream: wgpu::Buffer,
}

/// What a frame sends.
#[derive(Default)]
pub(crate) struct FrameData {
    pub lights: Vec<Light>,
    pub instances: Vec<Instance>,
    pub index_stream: Vec<u32>,
}

fn buffer(device: &wgpu::Device, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    let usage = usage | BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("frame data"),
        size,
        usage,
        mapped_at_creation: false,
    })
}

/// Replaces the buffer if it is too small, and says whether it did.
fn grow<T>(
    device: &wgpu::Device,
    old: &mut wgpu::Buffer,
    items: &[T],
    limit: u64,
) -> Result<bool, Error> {
    let size = size_of_val(items) as u64;
    Error::check_limit("a frame's data", size, limit)?;
    let too_small = old.size() < size;
    if too_small {
        *old = buffer(device, size.next_power_of_two().min(limit), old.usage());
    }
    Ok(too_small)
}

fn frame_group(
    device: &wgpu::Device,
    layouts: &Layouts,
    buffers: [&wgpu::Buffer; 2],
    samplers: &[wgpu::Sampler],
) -> wgpu::BindGroup {
    let resources = buffers
        .map(wgpu::Buffer::as_entire_binding)
        .into_iter()
        .chain(samplers.iter().map(BindingResource::Sampler));
    bind_group(device, &layouts.frame, resources)
}

impl FrameBuffers {
    pub fn new(device: &wgpu::Device, layouts: &Layouts) -> Self {
        let sampler = |mode, lod_max_clamp| {
            device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: mode,
                address_mode_v: mode,
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                lod_max_clamp,
                ..Default::default()
            })
        };
        let samplers = [
            sampler(AddressMode::Repeat, 32.0),
            sampler(AddressMode::ClampToEdge, 32.0),
            // Lightmaps have one level, and saying so spares the search for one.
            sampler(AddressMode::ClampToEdge, 0.0),
        ];
        let frame = buffer(device, size_of::<Frame>() as u64, BufferUsages::UNIFORM);
        let lights = buffer(device, 1024, BufferUsages::STORAGE);
        Self {
            device: device.clone(),
            belt: StagingBelt::new(device.clone(), 1 << 20),
            bind_group: frame_group(device, layouts, [&frame, &lights], &samplers),
            instances: buffer(device, 1024, BufferUsages::VERTEX),
            index_stream: buffer(device, 1024, BufferUsages::INDEX),
            frame,
            lights,
            samplers,
        }
    }

    /// Records the copies of a frame's data, and of `states` into each of their buffers.
    pub fn send<'a, T: Pod>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        layouts: &Layouts,
        (frame, data): (&Frame, &FrameData),
        states: impl Iterator<Item = (&'a wgpu::Buffer, Vec<T>)>,
    ) -> Result<(), Error> {
        let (device, limits) = (&self.device, self.device.limits());
        grow(device, &mut self.instances, &data.instances, limits.max_buffer_size)?;
        grow(device, &mut self.index_stream, &data.index_stream, limits.max_buffer_size)?;
        if grow(device, &mut self.lights, &data.lights, limits.max_storage_buffer_binding_size)? {
            self.bind_group =
                frame_group(device, layouts, [&self.frame, &self.lights], &self.samplers);
        }
        let mut copy = |target: &wgpu::Buffer, bytes: &[u8]| {
            if let Some(size) = wgpu::BufferSize::new(bytes.len() as u64) {
                self.belt.write_buffer(encoder, target, 0, size).copy_from_slice(bytes);
            }
        };
        copy(&self.frame, bytemuck::bytes_of(frame));
        copy(&self.lights, bytemuck::cast_slice(&data.lights));
        copy(&self.instances, bytemuck::cast_slice(&data.instances));
        copy(&self.index_stream, bytemuck::cast_slice(&data.index_stream));
        states.for_each(|(target, states)| copy(target, bytemuck::cast_slice(&states)));
        self.belt.finish_and_recall_on_submit(encoder);
        Ok(())
    }
}
