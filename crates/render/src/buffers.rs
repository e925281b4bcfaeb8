//! The buffers that are written for each picture.
//!
//! They are filled by copies in the host's encoder, not through the queue, so that several pictures
//! can be recorded before one submit.

use crate::Error;
use bytemuck::Pod;
use wgpu::BufferUsages;
use wgpu::util::StagingBelt;

#[derive(Debug)]
pub(crate) struct Buffers {
    pub lenses: wgpu::Buffer,
    pub frame: wgpu::Buffer,
    pub joints: wgpu::Buffer,
    pub lights: wgpu::Buffer,
    pub clusters: wgpu::Buffer,
    pub cluster_lights: wgpu::Buffer,
    pub fog_volumes: wgpu::Buffer,
    pub changes: wgpu::Buffer,
    pub instances: wgpu::Buffer,
    /// The indices of the level's visible faces, in drawing order.
    pub index_stream: wgpu::Buffer,
    pub volumes: wgpu::Buffer,
}

pub(crate) fn buffer(device: &wgpu::Device, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    let usage = usage | BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("frame data"),
        size,
        usage,
        mapped_at_creation: false,
    })
}

/// Replaces a buffer of fewer than `size` bytes with an empty one, and says whether it did.
pub(crate) fn grow(
    device: &wgpu::Device,
    old: &mut wgpu::Buffer,
    what: &'static str,
    size: u64,
) -> Result<bool, Error> {
    if size <= old.size() {
        return Ok(false);
    }
    let mut limit = device.limits().max_buffer_size;
    if old.usage().contains(BufferUsages::STORAGE) {
        limit = limit.min(device.limits().max_storage_buffer_binding_size);
    }
    Error::check_limit(what, size, limit)?;
    *old = buffer(device, size.max(old.size() * 2).min(limit & !255).max(size), old.usage());
    Ok(true)
}

impl Buffers {
    /// Replaces those that fragments read as storage.
    pub fn renew_storage(&mut self, device: &wgpu::Device) {
        for old in
            [&mut self.lights, &mut self.clusters, &mut self.cluster_lights, &mut self.fog_volumes]
        {
            *old = buffer(device, old.size(), old.usage());
        }
    }

    pub fn new(device: &wgpu::Device) -> Self {
        let small = |usage| buffer(device, 1024, usage);
        Self {
            lenses: small(BufferUsages::UNIFORM),
            frame: small(BufferUsages::UNIFORM),
            joints: small(BufferUsages::STORAGE),
            lights: buffer(
                device,
                crate::uniforms::FIRST_LIGHTS_BYTES as u64,
                BufferUsages::STORAGE | BufferUsages::UNIFORM,
            ),
            clusters: small(BufferUsages::STORAGE),
            cluster_lights: small(BufferUsages::STORAGE),
            fog_volumes: small(BufferUsages::STORAGE),
            changes: small(BufferUsages::STORAGE),
            instances: small(BufferUsages::VERTEX),
            index_stream: small(BufferUsages::INDEX),
            volumes: small(BufferUsages::VERTEX),
        }
    }
}

/// Records copies into buffers.
#[derive(Debug)]
pub(crate) struct Sender {
    device: wgpu::Device,
    belt: StagingBelt,
}

impl Sender {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), belt: StagingBelt::new(device.clone(), 1 << 20) }
    }

    /// Replaces the buffer first if it is too small.
    pub fn send<T: Pod>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &mut wgpu::Buffer,
        items: &[T],
    ) -> Result<(), Error> {
        let bytes = bytemuck::cast_slice(items);
        grow(&self.device, target, "the bytes of a frame's data", bytes.len() as u64)?;
        // In pieces, so that the belt's chunks are all alike and can be used again.
        for (offset, piece) in (0..).step_by(1 << 20).zip(bytes.chunks(1 << 20)) {
            let size = wgpu::BufferSize::new(piece.len() as u64).unwrap_or(wgpu::BufferSize::MIN);
            self.belt.write_buffer(encoder, target, offset, size).copy_from_slice(piece);
        }

        Ok(())
    }

    pub fn end_frame(&mut self, encoder: &wgpu::CommandEncoder) {
        self.belt.finish_and_recall_on_submit(encoder);
    }
}
