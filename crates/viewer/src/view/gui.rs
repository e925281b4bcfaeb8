//! Connects egui to the window and the device.

use egui::ViewportId;
use embrasure::window::Input;
use embrasure::winit::event::WindowEvent;
use embrasure::winit::window::Window;
use embrasure::{Canvas, wgpu};

#[derive(Default)]
pub struct Gui {
    pub context: egui::Context,
    state: Option<egui_winit::State>,
    renderer: Option<(wgpu::TextureFormat, egui_wgpu::Renderer)>,
    /// Every change to a texture since it was last set whole, from which a new renderer starts.
    images: Vec<(egui::TextureId, egui::epaint::ImageDelta)>,
    uploaded: usize,
    /// Pixels to a point, as last announced.
    scale: Option<f64>,
    shapes: Vec<egui::ClippedPrimitive>,
}

impl Gui {
    /// Hands egui its input, and takes from `input` what was meant for egui alone.
    pub fn begin(&mut self, window: &Window, input: &mut Input) -> egui::RawInput {
        let state = self.state.get_or_insert_with(|| {
            self.context.set_theme(egui::Theme::Dark);
            let scale = Some(window.scale_factor() as f32);
            egui_winit::State::new(
                self.context.clone(),
                ViewportId::ROOT,
                window,
                scale,
                None,
                Some(2048),
            )
        });
        let is_typing = self.context.egui_wants_keyboard_input();
        for event in &input.events {
            if let WindowEvent::ScaleFactorChanged { scale_factor, .. } = event {
                self.scale = Some(*scale_factor);
            }
            let is_ours = match event {
                WindowEvent::KeyboardInput { .. } => is_typing,
                WindowEvent::MouseInput { .. } | WindowEvent::CursorMoved { .. } => {
                    !input.captures_mouse
                }
                _ => true,
            };
            if is_ours {
                _ = state.on_window_event(window, event);
            }
        }
        // On X11 the window goes on reporting its old scale after a change of the desktop's setting.
        self.context
            .set_zoom_factor(self.scale.map_or(1.0, |scale| scale / window.scale_factor()) as f32);
        if is_typing {
            input.forget_keys();
        }
        state.take_egui_input(window)
    }

    pub fn end(&mut self, window: &Window, mut output: egui::FullOutput) {
        for (id, changes) in std::mem::take(&mut output.textures_delta.set) {
            for change in changes {
                if change.is_whole() {
                    self.images.retain(|(other, _)| *other != id);
                    self.uploaded = 0;
                }
                self.images.push((id, change));
            }
        }
        // The only texture is the fonts', which is never freed.
        output.textures_delta.clear();
        self.shapes = self.context.tessellate(output.shapes, output.pixels_per_point);
        if let Some(state) = &mut self.state {
            state.handle_platform_output(window, output.platform_output);
        }
    }

    pub fn copy(&self, text: String) {
        self.context.copy_text(text);
    }

    pub fn forget_device(&mut self) {
        self.renderer = None;
    }

    pub fn draw(&mut self, canvas: &mut Canvas) {
        let (device, queue, format) = (&canvas.gpu.device, &canvas.gpu.queue, canvas.target.format);
        self.renderer.take_if(|(own, _)| *own != format);
        let (_, renderer) = self.renderer.get_or_insert_with(|| {
            self.uploaded = 0;
            let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
            (format, egui_wgpu::Renderer::new(device, format, options))
        });
        for (id, change) in &self.images[std::mem::replace(&mut self.uploaded, self.images.len())..]
        {
            renderer.update_texture(device, queue, *id, change);
        }
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: canvas.target.size,
            pixels_per_point: self.context.pixels_per_point(),
        };
        // Only paint callbacks, of which there are none, return commands.
        renderer.update_buffers(device, queue, &mut canvas.encoder, &self.shapes, &screen);
        renderer.render(&mut canvas.pass_over(None), &self.shapes, &screen);
    }
}
