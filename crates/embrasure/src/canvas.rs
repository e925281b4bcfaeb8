//! One frame while it is being recorded.

use crate::{FrameStats, Gpu, GpuError, Renderer, Scene, Target, View};
use wgpu::ErrorFilter;

/// All that a frame is drawn with, in a window or [`Headless`](crate::Headless).
pub struct Canvas<'a> {
    /// The device.
    pub gpu: &'a Gpu,
    /// Its renderer.
    pub renderer: &'a mut Renderer,
    /// The whole picture.
    pub target: Target,
    /// Submitted when the frame ends. Passes of one's own go here too.
    pub encoder: wgpu::CommandEncoder,
}

impl<'a> Canvas<'a> {
    /// Has `draw` record a frame, and submits it. What wgpu objects to comes back as an error.
    pub fn record<T, E: From<GpuError>>(
        gpu: &'a Gpu,
        renderer: &'a mut Renderer,
        target: Target,
        draw: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        // Dropped in the reverse order, as wgpu wants, if `draw` fails.
        let memory = gpu.device.push_error_scope(ErrorFilter::OutOfMemory);
        let validation = gpu.device.push_error_scope(ErrorFilter::Validation);
        let encoder = gpu.device.create_command_encoder(&Default::default());
        let mut canvas = Self { gpu, renderer, target, encoder };
        let drawn = draw(&mut canvas)?;
        gpu.queue.submit([canvas.encoder.finish()]);
        let [invalid, exhausted] =
            [validation, memory].map(|scope| pollster::block_on(scope.pop()));
        exhausted
            .or(invalid)
            .map_or(Ok(drawn), |cause| Err(GpuError::Failed(cause.to_string()).into()))
    }

    /// Culls and draws a view over the whole picture.
    pub fn draw(&mut self, scene: &Scene, view: &mut View) -> Result<FrameStats, GpuError> {
        self.draw_into(&self.target.clone(), scene, view)
    }

    /// Culls and draws a view into another target, or into part of this one.
    pub fn draw_into(
        &mut self,
        target: &Target,
        scene: &Scene,
        view: &mut View,
    ) -> Result<FrameStats, GpuError> {
        Ok(self.renderer.render(&mut self.encoder, scene, view.cull(scene, target.size), target)?)
    }

    /// Submits what has been recorded so far.
    pub fn flush(&mut self) {
        let next = self.gpu.device.create_command_encoder(&Default::default());
        self.gpu.queue.submit([std::mem::replace(&mut self.encoder, next).finish()]);
    }

    /// Begins a pass that draws over the picture. It can test against and write the depth that a
    /// target [was given](Target::with_depth).
    pub fn pass_over(&mut self, depth: Option<&wgpu::TextureView>) -> wgpu::RenderPass<'static> {
        fn kept<V>() -> wgpu::Operations<V> {
            wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store }
        }
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("over the picture"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.target.view,
                depth_slice: None,
                resolve_target: None,
                ops: kept(),
            })],
            depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(kept()),
                stencil_ops: None,
            }),
            ..Default::default()
        };
        self.encoder.begin_render_pass(&descriptor).forget_lifetime()
    }
}
