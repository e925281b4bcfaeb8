//! The panel's figures: where the time goes, and what culling removed.

use egui::{Color32, Stroke, Ui, vec2};
use embrasure::{FrameStats, Renderer, Stats};
use std::collections::VecDeque;
use std::time::Duration;

const FRAMES_KEPT: usize = 120;

#[derive(Default)]
pub struct Meters {
    /// The work of each recent frame, oldest first, without the rests between them.
    milliseconds: VecDeque<f32>,
    drawn: FrameStats,
}

fn table(ui: &mut Ui, name: &str, rows: impl IntoIterator<Item = (impl Into<String>, String)>) {
    egui::Grid::new(name).striped(true).min_row_height(0.0).show(ui, |ui| {
        for (label, value) in rows {
            ui.label(label.into());
            ui.monospace(value);
            ui.end_row();
        }
    });
}

impl Meters {
    pub fn record(&mut self, time: Duration, drawn: FrameStats) {
        self.milliseconds.drain(..self.milliseconds.len().saturating_sub(FRAMES_KEPT - 1));
        self.milliseconds.push_back(time.as_secs_f32() * 1e3);
        self.drawn = drawn;
    }

    /// The mean of the last few frames.
    pub fn milliseconds(&self) -> f32 {
        let last = self.milliseconds.iter().rev().take(10);
        last.clone().sum::<f32>() / last.len().max(1) as f32
    }

    pub fn times(&self, ui: &mut Ui, renderer: &Renderer) {
        const BUDGET: f32 = 1000.0 / 60.0;
        let worst = self.milliseconds.iter().copied().fold(0.0, f32::max);
        ui.label(format!("{:.1} ms, at worst {worst:.1}; the line is 60 Hz", self.milliseconds()));
        let (area, painter) =
            ui.allocate_painter(vec2(ui.available_width(), 44.0), egui::Sense::hover());
        let (rect, top) = (area.rect, worst.max(BUDGET * 1.2));
        let (width, level) = (rect.width() / FRAMES_KEPT as f32, |time: f32| {
            rect.bottom() - rect.height() * time / top
        });
        painter.rect_filled(rect, 0, Color32::from_gray(16));
        for (age, &time) in self.milliseconds.iter().rev().enumerate() {
            let color = if time > BUDGET * 1.1 { Color32::ORANGE } else { Color32::LIGHT_GREEN };
            painter.vline(
                rect.right() - (age as f32 + 0.5) * width,
                level(time)..=rect.bottom(),
                Stroke::new(width, color),
            );
        }
        painter.hline(rect.x_range(), level(BUDGET), Stroke::new(1.0, Color32::GRAY));

        let passes = renderer.pass_times();
        if passes.is_empty() {
            ui.weak("This device gives no GPU times.");
        }
        table(
            ui,
            "passes",
            passes.iter().map(|(pass, time)| (format!("GPU: {pass}"), format!("{time:6.2} ms"))),
        );
    }

    pub fn culling(&self, ui: &mut Ui, stats: &Stats) {
        let kept = |drawn: u64, total: u64| format!("{drawn} of {total}");
        let rows = [
            ("Triangles drawn", kept(stats.triangles_drawn, stats.triangles_total)),
            ("Objects drawn", kept(stats.objects_drawn.into(), stats.objects_total.into())),
            ("Lights used", kept(stats.lights_drawn.into(), stats.lights_total.into())),
            ("Zones reached", kept(stats.zones_drawn.into(), stats.zones_total.into())),
            ("Portals projected", stats.portals_projected.to_string()),
            ("  outside the PVS", stats.portals_outside_pvs.to_string()),
            ("  shut", stats.portals_shut.to_string()),
            ("Faces in unseen cells", stats.faces_outside_cells.to_string()),
            ("  turned away", stats.faces_turned_away.to_string()),
            ("  outside the view", stats.faces_outside_view.to_string()),
            ("  in hidden regions", stats.faces_in_hidden_regions.to_string()),
            ("Draw calls", self.drawn.draw_calls.to_string()),
            ("Shadow maps drawn", self.drawn.shadow_maps_drawn.to_string()),
            ("Bind group changes", self.drawn.bind_group_changes.to_string()),
        ];
        table(ui, "culling", rows);
    }
}
