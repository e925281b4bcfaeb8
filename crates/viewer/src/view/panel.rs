//! The panel: figures, and a switch for every technique.

use super::Viewer;
use super::actions::Action;
use super::hud::short;
use crate::cli::{Show, values};
use clap::ValueEnum;
use egui::{CollapsingHeader, Slider, Ui};
use embrasure::{GateState, Renderer, Shows};

/// A row of buttons, of which one is down. It says whether that changed.
fn one_of<T: PartialEq>(
    ui: &mut Ui,
    label: &str,
    value: &mut T,
    choices: impl IntoIterator<Item = (T, impl Into<String>)>,
) -> bool {
    let row = |ui: &mut Ui| {
        ui.label(short(label));
        let clicks = choices
            .into_iter()
            .map(|(choice, name)| ui.selectable_value(value, choice, name.into()));
        clicks.filter(|click| click.changed()).count() > 0
    };
    ui.horizontal_wrapped(row).inner
}

/// The same for an option of the command line.
fn option<T: ValueEnum + PartialEq>(ui: &mut Ui, label: &str, value: &mut T) -> bool {
    one_of(
        ui,
        label,
        value,
        T::value_variants().iter().map(|choice| (choice.clone(), values::name(choice))),
    )
}

fn count(ui: &mut Ui, label: &str, value: &mut Option<u16>, mut now: u16, choices: &[u16]) {
    if one_of(ui, label, &mut now, choices.iter().map(|&choice| (choice, choice.to_string()))) {
        *value = Some(now);
    }
}

fn section(ui: &mut Ui, title: &str, starts_open: bool, contents: impl FnOnce(&mut Ui)) {
    CollapsingHeader::new(title).default_open(starts_open).show_unindented(ui, contents);
}

impl Viewer {
    pub(super) fn panel(&mut self, ui: &mut Ui, renderer: &Renderer, actions: &mut Vec<Action>) {
        let sections = |ui: &mut Ui| {
            self.level_picker(ui);
            section(ui, "Techniques", true, |ui| self.technique_switches(ui, renderer));
            section(ui, "Views", true, |ui| self.view_switches(ui, actions));
            section(ui, "Time", true, |ui| self.meters.times(ui, renderer));
            section(ui, "Culling", true, |ui| self.meters.culling(ui, &self.view.lists().stats));
            section(ui, "Camera", false, |ui| self.camera_controls(ui, actions));
            section(ui, "Gates and regions", false, |ui| self.level_switches(ui));
            section(ui, "Open", false, |ui| self.path_field(ui));
            section(ui, "Warnings", false, |ui| {
                self.subject
                    .report
                    .warnings
                    .iter()
                    .take(200)
                    .for_each(|warning| _ = ui.label(short(warning)))
            });
        };
        egui::Panel::left("panel")
            .default_size(300.0)
            .show(ui, |ui| egui::ScrollArea::vertical().show(ui, sections));
    }

    fn technique_switches(&mut self, ui: &mut Ui, renderer: &Renderer) {
        let (techniques, quality) = (&mut self.techniques, renderer.quality());
        if self.subject.level.sectors.is_some() {
            option(ui, "Renderer", &mut techniques.renderer);
        }
        option(ui, "Culling", &mut techniques.cull);
        option(ui, "Index", &mut techniques.index);
        option(ui, "Level of detail", &mut techniques.lod);
        option(ui, "Shading", &mut techniques.shading);
        option(ui, "Shadows", &mut techniques.shadows);
        count(ui, "MSAA", &mut techniques.msaa, quality.samples as u16, &[1, 4]);
        count(ui, "Anisotropy", &mut techniques.anisotropy, quality.anisotropy, &[1, 2, 4, 8, 16]);
        ui.add(
            Slider::new(&mut techniques.exposure, -4.0..=4.0)
                .clamping(egui::SliderClamping::Edits)
                .step_by(0.25)
                .text("exposure"),
        );
        ui.horizontal_wrapped(|ui| {
            ui.checkbox(&mut self.view.options.reflections, "Reflections");
            ui.checkbox(&mut self.view.options.exact_transparency, "Exact transparency");
        });
    }

    fn view_switches(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        ui.horizontal_wrapped(|ui| {
            for show in Show::value_variants() {
                let button =
                    ui.selectable_label(self.techniques.show.contains(show), values::name(show));
                actions.extend(button.clicked().then_some(Action::Toggle(*show)));
            }
            let button = ui.selectable_label(self.view.frozen.is_some(), "freeze");
            actions.extend(button.clicked().then_some(Action::Freeze));
        });
    }

    fn camera_controls(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let (mut mode, mut degrees) = (self.pilot.mode, self.view.camera.fov.to_degrees());
        actions.extend(option(ui, "Mode", &mut mode).then_some(Action::Move(mode)));
        let wide = Slider::new(&mut degrees, 10.0..=170.0).clamping(egui::SliderClamping::Edits);
        if ui.add(wide.text("field of view")).changed() {
            self.view.camera.fov = degrees.to_radians();
        }
        ui.add(Slider::new(&mut self.pilot.walker.step_height, 0.0..=1.0).text("step, metres"));
        ui.checkbox(&mut self.pilot.always_opens_doors, "Doors open in flight");
        ui.checkbox(&mut self.is_paused, "Stop the clock");
        let buttons = [
            ("Next start", Action::Start(1)),
            ("Copy", Action::Copy),
            ("Screenshot", Action::Screenshot),
            ("Fire a light", Action::Flare),
        ];
        ui.horizontal_wrapped(|ui| {
            actions.extend(
                buttons
                    .into_iter()
                    .filter(|(name, _)| ui.button(*name).clicked())
                    .map(|(_, action)| action),
            )
        });
    }

    fn level_switches(&mut self, ui: &mut Ui) {
        let (level, scene) = (&self.subject.level, &mut self.subject.scene);
        let label = |name: &str, bounds: embrasure::Aabb| match name {
            "" => format!("at {:.0}", level.space.to_file(bounds.center())),
            name => name.to_owned(),
        };
        for (number, gate) in level.gates.iter().enumerate() {
            let mut state = scene.gate(number).unwrap_or_default();
            let states = [
                (GateState::Automatic, "auto"),
                (GateState::Open, "open"),
                (GateState::Closed, "closed"),
            ];
            if one_of(ui, &label(&gate.name, gate.bounds), &mut state, states) {
                _ = scene.set_gate(number, state);
            }
        }
        for id in scene.regions().map(|(id, _)| id).collect::<Vec<_>>() {
            let Ok(region) = scene.region_mut(id) else { continue };
            let states = [
                (Shows::Always, "shown"),
                (Shows::Never, "hidden"),
                (Shows::FromInside, "from inside"),
            ];
            one_of(ui, &label(&region.name, region.bounds), &mut region.shows, states);
        }
        if level.gates.is_empty() && level.regions.is_empty() {
            ui.weak("This level has none.");
        }
    }

    fn path_field(&mut self, ui: &mut Ui) {
        let field = ui
            .add(egui::TextEdit::singleline(&mut self.typed_path).hint_text("A path, then Enter"));
        if field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)) {
            self.open_file(self.typed_path.trim().trim_matches('"').into());
        }
    }

    fn level_picker(&self, ui: &mut Ui) {
        let Some(now) = self.source.level.as_ref().filter(|_| self.levels.len() > 1) else {
            return;
        };
        let list = egui::ComboBox::from_label(format!("of {} levels", self.levels.len()));
        list.selected_text(short(now)).height(500.0).show_ui(ui, |ui| {
            for name in &self.levels {
                if ui.selectable_label(name == now, short(name)).clicked() {
                    self.open_level(name.clone());
                }
            }
        });
    }
}
