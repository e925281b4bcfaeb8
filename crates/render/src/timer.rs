//! Begins passes, and measures their time on the GPU when asked to.

use std::sync::{Arc, Mutex, PoisonError};
use wgpu::BufferUsages;

const MOST_PASSES: u32 = 256;

type Times = Vec<(&'static str, f32)>;

#[derive(Debug)]
struct Queries {
    set: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    nanoseconds_per_tick: f32,
}

#[derive(Debug, Default)]
pub(crate) struct Timer {
    queries: Option<Queries>,
    labels: Vec<&'static str>,
    /// Filled when the device has finished a frame.
    arrived: Arc<Mutex<Option<Times>>>,
    pub times: Times,
}

fn buffer(device: &wgpu::Device, passes: u32, usage: BufferUsages) -> wgpu::Buffer {
    let size = u64::from(passes * 2 * wgpu::QUERY_SIZE);
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("pass times"),
        size,
        usage,
        mapped_at_creation: false,
    })
}

impl Timer {
    pub fn switch(&mut self, device: &wgpu::Device, queue: &wgpu::Queue, on: bool) {
        if on != self.queries.is_some()
            && device.features().contains(wgpu::Features::TIMESTAMP_QUERY)
        {
            let queries = on.then(|| Queries {
                set: device.create_query_set(&wgpu::QuerySetDescriptor {
                    label: None,
                    ty: wgpu::QueryType::Timestamp,
                    count: MOST_PASSES * 2,
                }),
                resolved: buffer(
                    device,
                    MOST_PASSES,
                    BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC,
                ),
                nanoseconds_per_tick: queue.get_timestamp_period(),
            });
            *self = Self { queries, ..Self::default() };
        }
    }

    pub fn begin<'a>(
        &mut self,
        encoder: &'a mut wgpu::CommandEncoder,
        label: &'static str,
        color: Option<wgpu::RenderPassColorAttachment>,
        depth: Option<wgpu::RenderPassDepthStencilAttachment>,
    ) -> wgpu::RenderPass<'a> {
        let (first, colors) = (self.labels.len() as u32 * 2, [color]);
        let timestamp_writes =
            self.queries.as_ref().filter(|_| first < MOST_PASSES * 2).map(|queries| {
                self.labels.push(label);
                wgpu::RenderPassTimestampWrites {
                    query_set: &queries.set,
                    beginning_of_pass_write_index: Some(first),
                    end_of_pass_write_index: Some(first + 1),
                }
            });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(label),
            color_attachments: if colors[0].is_some() { &colors } else { &[] },
            depth_stencil_attachment: depth,
            timestamp_writes,
            ..Default::default()
        })
    }

    /// Asks for this frame's times, and takes in those of an earlier one.
    pub fn end_frame(&mut self, device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder) {
        let Some(queries) = self.queries.as_ref().filter(|_| !self.labels.is_empty()) else {
            return;
        };
        if let Some(times) = self.arrived.lock().unwrap_or_else(PoisonError::into_inner).take() {
            self.times = times;
        }
        let (labels, arrived, scale) = (
            std::mem::take(&mut self.labels),
            self.arrived.clone(),
            queries.nanoseconds_per_tick / 1e6,
        );
        let readable =
            buffer(device, labels.len() as u32, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        encoder.resolve_query_set(&queries.set, 0..labels.len() as u32 * 2, &queries.resolved, 0);
        encoder.copy_buffer_to_buffer(&queries.resolved, 0, &readable, 0, readable.size());
        encoder.map_buffer_on_submit(&readable.clone(), wgpu::MapMode::Read, .., move |_| {
            let Ok(bytes) = readable.get_mapped_range(..) else { return };
            let mut times = Times::new();
            for (label, [start, end]) in
                labels.into_iter().zip(bytemuck::pod_collect_to_vec::<u8, [u64; 2]>(&bytes))
            {
                let milliseconds = end.saturating_sub(start) as f32 * scale;
                match times.iter_mut().find(|(known, _)| *known == label) {
                    Some((_, sum)) => *sum += milliseconds,
                    None => times.push((label, milliseconds)),
                }
            }
            *arrived.lock().unwrap_or_else(PoisonError::into_inner) = Some(times);
        });
    }
}
