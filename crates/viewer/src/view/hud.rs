//! What is written over the picture: help, progress, errors and what was clicked.

use super::Viewer;
use super::actions::{KEYS, MOVES};
use crate::output::plain;
use egui::{Align2, Color32, RichText, Ui};
use serde_json::Value;
use std::time::{Duration, Instant};

const MESSAGE_TIME: Duration = Duration::from_secs(4);
const ALARM: Color32 = Color32::from_rgb(255, 120, 110);

#[derive(Default)]
pub struct Hud {
    message: Option<(String, Instant)>,
    /// Why the latest save cannot be shown.
    pub error: Option<String>,
}

impl Hud {
    /// Shows a line for a few seconds.
    pub fn say(&mut self, text: String) {
        self.message = Some((text, Instant::now()));
    }
}

/// Text from a file may be of any length.
pub fn short(text: &str) -> String {
    plain(&text.chars().take(400).collect::<String>())
}

fn sign(ui: &Ui, name: &str, corner: Align2, contents: impl FnOnce(&mut Ui)) {
    let room = ui.available_rect_before_wrap().shrink(4.0);
    let area =
        egui::Area::new(egui::Id::unique(name)).pivot(corner).fixed_pos(corner.pos_in_rect(&room));
    area.interactable(false).fade_in(false).show(ui.ctx(), |ui| {
        ui.set_max_width(room.width().max(50.0));
        ui.style_mut().interaction.selectable_labels = false;
        ui.visuals_mut().override_text_color = Some(Color32::from_gray(230));
        egui::Frame::new()
            .fill(Color32::from_black_alpha(190))
            .corner_radius(3)
            .inner_margin(4)
            .show(ui, contents);
    });
}

fn help(ui: &mut Ui) {
    let rows: Vec<_> =
        MOVES.into_iter().chain(KEYS.map(|(_, key, _, meaning)| (key, meaning))).collect();
    let half = rows.len().div_ceil(2);
    egui::Grid::new("keys").min_row_height(0.0).show(ui, |ui| {
        for row in 0..half {
            for (key, meaning) in rows.iter().skip(row).step_by(half) {
                ui.colored_label(Color32::GOLD, *key);
                ui.label(*meaning);
            }
            ui.end_row();
        }
    });
}

fn facts(ui: &mut Ui, object: &Value) {
    let mut fields: Vec<_> = object.as_object().into_iter().flatten().take(40).collect();
    fields.sort_by_key(|(name, value)| (value.is_object(), *name != "classname"));
    for (name, value) in fields {
        match value {
            Value::Object(_) => _ = ui.label(RichText::new(name).underline()),
            Value::Null => continue,
            Value::String(text) => _ = ui.label(short(&format!("{name}: {text}"))),
            _ => _ = ui.label(short(&format!("{name}: {value}").replace('"', ""))),
        }
        ui.indent(name, |ui| facts(ui, value));
    }
}

impl Viewer {
    pub(super) fn hud(&self, ui: &Ui) {
        sign(ui, "status", Align2::LEFT_BOTTOM, |ui| self.status(ui));
        if let Some(picked) = &self.picked {
            sign(ui, "picked", Align2::LEFT_TOP, |ui| facts(ui, &picked.facts));
        }
        if self.shows_help {
            sign(ui, "help", Align2::CENTER_CENTER, help);
        }
    }

    fn status(&self, ui: &mut Ui) {
        if let Some(error) = &self.hud.error {
            ui.colored_label(
                ALARM,
                format!("{}\nThis is the last level that could be read.", short(error)),
            );
        }
        if !self.subject.leak.is_empty() {
            ui.colored_label(ALARM, "The map leaks. Follow the red trail; J goes along it.");
        }
        if let Some(job) = &self.job {
            let (step, share) = job.progress.get();
            ui.add(
                egui::ProgressBar::new(share)
                    .desired_width(180.0)
                    .text(format!("{step} {:.0}%", share * 100.0)),
            );
        }
        if let Some((text, _)) =
            self.hud.message.as_ref().filter(|(_, since)| since.elapsed() < MESSAGE_TIME)
        {
            ui.label(short(text));
        }
        let mut line = String::from("F1 help · Tab panel · WASD moves · right drag looks");
        if self.view.frozen.is_some() {
            line += " · culling is frozen";
        }
        if let count @ 1.. = self.subject.report.warnings.len() {
            line += &format!(" · warnings: {count}");
        }
        ui.label(line);
    }
}
