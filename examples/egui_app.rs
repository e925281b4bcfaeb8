//! A level as one widget among others: `cargo run -p embrasure-examples --example egui_app`.
//! With eframe, [`Viewport`] takes the device, queue and renderer of its `RenderState`.

use embrasure::{Camera, Canvas, GpuError, Scene, Target, View, wgpu, window};
use embrasure_assets::{DEMO, FILES};

/// The texture that the level is drawn into, and egui's name for it.
struct Viewport {
    target: Target,
    id: egui::TextureId,
}

impl Viewport {
    fn new(
        canvas: &Canvas,
        painter: &mut egui_wgpu::Renderer,
        size: [u32; 2],
    ) -> Result<Self, GpuError> {
        // egui wants encoded colours, in a format that does not decode them.
        let target = Target::from(&canvas.gpu.texture(size, wgpu::TextureFormat::Rgba8Unorm)?);
        let id = painter.register_native_texture(
            &canvas.gpu.device,
            &target.view,
            wgpu::FilterMode::Nearest,
        );
        Ok(Self { target, id })
    }
}

/// Lays the window out, and returns the room that is left for the level.
fn widgets(ui: &mut egui::Ui, view: &mut View, starts: &[Camera]) -> egui::Rect {
    egui::Panel::left("settings").show(ui, |ui| {
        ui.heading("The Keep");
        for (number, start) in (1..).zip(starts) {
            if ui.button(format!("Go to start {number}")).clicked() {
                view.camera = *start;
            }
        }
        ui.label("Exposure");
        ui.add(egui::Slider::new(&mut view.options.exposure, -2.0..=2.0));
    });
    let area = ui.allocate_response(ui.available_size(), egui::Sense::drag());
    let ((pitch, yaw), turn) = (view.camera.angles(), area.drag_delta() * 0.005);
    view.camera =
        Camera::from_angles(view.camera.eye, (pitch + turn.y).clamp(-1.5, 1.5), yaw - turn.x);
    area.rect
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let level = embrasure::load_from_memory(DEMO, FILES, &Default::default())?.level;
    let starts: Vec<Camera> = level.starts.iter().map(|start| start.camera()).collect();
    let (mut view, mut scene) = (View::new(starts[0]), Scene::new(level));
    let context = egui::Context::default();
    let (mut state, mut painter, mut viewport) = (None, None, None::<Viewport>);

    Ok(window::run(window::Settings::from_env(), |screen| {
        scene.advance(screen.input.seconds.into());
        let size = egui::Vec2::from(screen.size().map(|side| side as f32));
        let mut input = egui::RawInput {
            screen_rect: Some(egui::Rect::from_min_size(egui::Pos2::ZERO, size)),
            ..Default::default()
        };
        if let Some(window) = screen.window() {
            let state = state.get_or_insert_with(|| {
                egui_winit::State::new(
                    context.clone(),
                    egui::ViewportId::ROOT,
                    window,
                    None,
                    None,
                    None,
                )
            });
            screen.input.events.iter().for_each(|event| _ = state.on_window_event(window, event));
            input = state.take_egui_input(window);
        }
        let frame = |canvas: &mut Canvas| {
            let (device, queue) = (&canvas.gpu.device, &canvas.gpu.queue);
            let painter = painter.get_or_insert_with(|| {
                egui_wgpu::Renderer::new(device, canvas.target.format, Default::default())
            });
            let mut room = egui::Rect::ZERO;
            let mut output = context.run_ui(input, |ui| room = widgets(ui, &mut view, &starts));
            for (id, changes) in std::mem::take(&mut output.textures_delta.set) {
                changes.iter().for_each(|change| painter.update_texture(device, queue, id, change));
            }
            output.textures_delta.free.drain().for_each(|id| painter.free_texture(&id));

            let pixels_per_point = output.pixels_per_point;
            let size =
                [room.width(), room.height()].map(|side| (side * pixels_per_point).max(1.0) as u32);
            if let Some(old) = viewport.take_if(|old| old.target.size != size) {
                painter.free_texture(&old.id);
            }
            let shown = viewport.take().map_or_else(|| Viewport::new(canvas, painter, size), Ok)?;
            canvas.draw_into(&shown.target, &scene, &mut view)?;
            let whole = egui::Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));
            let shape =
                egui::Shape::image(viewport.insert(shown).id, room, whole, egui::Color32::WHITE);
            output.shapes.insert(0, egui::epaint::ClippedShape::new(room, shape));

            let shapes = context.tessellate(output.shapes, pixels_per_point);
            let sizes = egui_wgpu::ScreenDescriptor {
                size_in_pixels: canvas.target.size,
                pixels_per_point,
            };
            painter.update_buffers(device, queue, &mut canvas.encoder, &shapes, &sizes);
            painter.render(&mut canvas.pass_over(None), &shapes, &sizes);
            Ok::<_, GpuError>(())
        };
        screen.present(&scene, frame).map(drop)
    })?)
}
