//! What keys and buttons do.

use super::Viewer;
use super::pilot::Mode;
use super::watch::SCREENSHOT_PREFIX;
use crate::cli::techniques::Cull;
use crate::cli::{Show, SourceArgs, values};
use crate::overlay::{Overlay, Painter};
use crate::{output, source};
use anyhow::{Context, Result};
use embrasure::glam::Vec3;
use embrasure::window::{KeyCode, Screen};
use embrasure::{Camera, Canvas, Readback, Renderer, Target, screenshot, wgpu};
use std::path::PathBuf;

#[derive(Clone, Copy)]
pub enum Action {
    Help,
    Panel,
    Move(Mode),
    CaptureMouse,
    Start(isize),
    Level(isize),
    GoToLeak,
    Flare,
    Freeze,
    NextCulling,
    NextDisplay,
    Toggle(Show),
    Copy,
    Screenshot,
    Reload,
    ResetDevice,
    Escape,
}

/// The controls that are held rather than pressed.
pub const MOVES: [(&str, &str); 6] = [
    ("WASD", "Move; Shift runs"),
    ("Space, C", "Up or jump, down"),
    ("Right drag", "Look; so do the arrows"),
    ("Wheel", "Speed, or orbit distance"),
    ("Click", "Material and entity"),
    ("Drop a file", "Open it"),
];

pub const KEYS: [(KeyCode, &str, Action, &str); 25] = [
    (KeyCode::F1, "F1", Action::Help, "This help"),
    (KeyCode::Tab, "Tab", Action::Panel, "The panel"),
    (KeyCode::Digit1, "1", Action::Move(Mode::Fly), "Fly"),
    (KeyCode::Digit2, "2", Action::Move(Mode::Walk), "Walk"),
    (KeyCode::Digit3, "3", Action::Move(Mode::Orbit), "Orbit what is ahead"),
    (KeyCode::KeyM, "M", Action::CaptureMouse, "Capture the mouse"),
    (KeyCode::KeyN, "N", Action::Start(1), "Next start"),
    (KeyCode::KeyB, "B", Action::Start(-1), "Previous start"),
    (KeyCode::PageDown, "Page Down", Action::Level(1), "Next level"),
    (KeyCode::PageUp, "Page Up", Action::Level(-1), "Previous level"),
    (KeyCode::KeyJ, "J", Action::GoToLeak, "Go along the leak"),
    (KeyCode::KeyL, "L", Action::Flare, "Fire a light"),
    (KeyCode::KeyF, "F", Action::Freeze, "Freeze the culling"),
    (KeyCode::KeyX, "X", Action::NextCulling, "Next culling mode"),
    (KeyCode::KeyV, "V", Action::NextDisplay, "Light, depth, overdraw, LOD"),
    (KeyCode::KeyG, "G", Action::Toggle(Show::Wireframe), "Wireframe"),
    (KeyCode::KeyO, "O", Action::Toggle(Show::Portals), "Portals"),
    (KeyCode::KeyT, "T", Action::Toggle(Show::Boxes), "Tree boxes"),
    (KeyCode::KeyU, "U", Action::Toggle(Show::Volumes), "Shadow volumes"),
    (KeyCode::KeyY, "Y", Action::Toggle(Show::Map), "Map of visible cells"),
    (KeyCode::KeyK, "K", Action::Copy, "Copy the camera"),
    (KeyCode::KeyP, "P", Action::Screenshot, "Save a screenshot"),
    (KeyCode::KeyR, "R", Action::Reload, "Reload"),
    (KeyCode::F9, "F9", Action::ResetDevice, "Reopen the GPU"),
    (KeyCode::Escape, "Escape", Action::Escape, "Back out, then quit"),
];

fn stepped(place: usize, step: isize, count: usize) -> Option<usize> {
    (place as isize + step).checked_rem_euclid(count as isize).map(|place| place as usize)
}

impl Viewer {
    pub(super) fn act(&mut self, action: Action, screen: &mut Screen) -> Result<()> {
        match action {
            Action::Help => self.shows_help ^= true,
            Action::Panel => {
                (self.shows_panel, screen.input.captures_mouse) = (!self.shows_panel, false)
            }
            Action::Move(mode) => self.set_mode(mode),
            Action::CaptureMouse => screen.input.captures_mouse ^= true,
            Action::Start(step) => {
                let starts = &self.subject.level.starts;
                self.start = stepped(self.start, step, starts.len())
                    .context("the level has no player starts")?;
                self.hud.say(format!("Start {} of {}", self.start + 1, starts.len()));
                self.go_to(starts[self.start].camera());
            }
            Action::Level(step) => {
                let now =
                    self.levels.iter().position(|name| Some(name) == self.source.level.as_ref());
                let next = stepped(now.unwrap_or(0), step, self.levels.len())
                    .context("there are no other levels here")?;
                self.open_level(self.levels[next].clone());
            }
            Action::GoToLeak => self.follow_leak()?,
            Action::Flare => {
                self.flares.fire(&mut self.subject.scene, &self.view.camera, self.pilot.speed)?
            }
            Action::Freeze => self.view.frozen = self.view.frozen.xor(Some(self.view.camera)),
            Action::NextCulling => {
                let order = [Cull::Portals, Cull::Pvs, Cull::Frustum, Cull::None, Cull::Portals];
                let now = self.techniques.cull;
                self.techniques.cull =
                    order.into_iter().skip_while(|&cull| cull != now).nth(1).unwrap_or(now);
                self.hud.say(format!("Culling: {}", values::name(&self.techniques.cull)));
            }
            Action::NextDisplay => {
                let order = [Show::Light, Show::Depth, Show::Overdraw, Show::Lod, Show::Lod];
                let now = order.iter().position(|show| self.techniques.show.contains(show));
                self.techniques.toggle(order[now.map_or(0, |now| now + 1)]);
            }
            Action::Toggle(show) => self.techniques.toggle(show),
            Action::Copy => {
                let options = self.options(3);
                output::note("copied", &options);
                self.hud.say(format!("Copied {options}"));
                self.gui.copy(options);
            }
            Action::Screenshot => self.save_screenshot(screen)?,
            Action::Reload => self.loader.reload(),
            Action::ResetDevice => screen.gpu.device.destroy(),
            Action::Escape if screen.input.captures_mouse => screen.input.captures_mouse = false,
            Action::Escape if self.shows_help => self.shows_help = false,
            Action::Escape if self.picked.is_some() => self.picked = None,
            Action::Escape => screen.close(),
        }
        Ok(())
    }

    pub(super) fn open_file(&self, file: PathBuf) {
        self.loader.open(SourceArgs { file: Some(file), level: None, ..self.source.clone() });
    }

    pub(super) fn open_level(&self, name: String) {
        self.loader.open(SourceArgs { level: Some(name), ..self.source.clone() });
    }

    fn go_to(&mut self, place: Camera) {
        (self.view.camera.eye, self.view.camera.rotation) = (place.eye, place.rotation);
    }

    fn set_mode(&mut self, mode: Mode) {
        let camera = &self.view.camera;
        if mode == Mode::Orbit
            && let Some(ahead) = embrasure::pick(&self.subject.scene, camera.eye, camera.forward())
        {
            self.pilot.distance = ahead.distance;
        }
        self.pilot.mode = mode;
        self.hud.say(format!("Mode: {}", values::name(&mode)));
    }

    /// Goes to the next bend of the trail, a little above it so that it can be seen.
    fn follow_leak(&mut self) -> Result<()> {
        let legs = self.subject.leak.len().saturating_sub(1);
        let leg = self.leak_leg.checked_rem(legs).context("the level does not leak")?;
        let [from, to] = [leg, leg + 1].map(|point| self.subject.leak[point]);
        (self.leak_leg, self.pilot.mode) = (leg + 1, Mode::Fly);
        self.go_to(Camera::looking_at(from + Vec3::Y * 0.1, to));
        self.hud.say(format!("Leak: leg {} of {legs}", leg + 1));
        Ok(())
    }

    /// The picture that `shot` would take, without the panel.
    fn save_screenshot(&mut self, screen: &mut Screen) -> Result<()> {
        use wgpu::TextureFormat::{Rgba8Unorm, Rgba8UnormSrgb};
        let format = Renderer::best_format(&self.subject.scene, &[Rgba8Unorm, Rgba8UnormSrgb]);
        let texture = screen.gpu.texture(screen.size(), format.unwrap_or(Rgba8Unorm))?;
        let overlay = Overlay { show: &self.techniques.show, picked: None };
        Canvas::record(&screen.gpu, &mut screen.renderer, Target::from(&texture), |canvas| {
            Painter::default().draw(canvas, &self.subject, &mut source::fresh(&self.view), &overlay)
        })?;
        let mut names =
            (1..).map(|number| PathBuf::from(format!("{SCREENSHOT_PREFIX}{number:03}.png")));
        let path = std::path::absolute(names.find(|name| !name.exists()).unwrap_or_default())?;
        screenshot::save(&Readback::new(&screen.gpu, &texture)?.picture(&screen.gpu)?, &path)?;
        output::note("saved", format_args!("{path:?}"));
        self.hud.say(format!("Saved {}", path.display()));
        Ok(())
    }
}
