//! Drives the real window under Xvfb, and reads the screen back.

use crate::{embrasure, json};
use embrasure::image::{self, RgbaImage};
use embrasure::screenshot::Difference;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

struct KilledOnDrop(Child);

impl Drop for KilledOnDrop {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

struct Display {
    name: String,
    _server: KilledOnDrop,
    folder: tempfile::TempDir,
}

#[track_caller]
fn wait_for<T>(what: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = poll() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(90), "timed out waiting for {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

impl Display {
    fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut server = Command::new("Xvfb");
        server
            .args(["-displayfd", "1", "-noreset", "-screen", "0", "400x300x24", "-fbdir"])
            .arg(folder.path());
        let mut server = KilledOnDrop(
            server
                .stdout(Stdio::piped())
                .spawn()
                .expect("Xvfb is needed; `cargo xtask test` installs it"),
        );
        let number =
            BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { name: format!(":{number}"), _server: server, folder }
    }

    fn on_it<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env("DISPLAY", &self.name).env_remove("WAYLAND_DISPLAY")
    }

    fn xdotool(&self, arguments: &str) -> String {
        let output = self
            .on_it(&mut Command::new("xdotool"))
            .args(arguments.split(' '))
            .output()
            .expect("xdotool is needed");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// The camera options in the window's title.
    fn camera(&self) -> Option<Vec<String>> {
        let title = self.xdotool("search --name Embrasure getwindowname");
        Some(title[title.find("--eye")?..].split(' ').map(str::to_owned).collect())
    }

    /// Waits until the top left of the screen shows what `shot` does for the window's camera.
    fn wait_for_picture(&self, [width, height]: [u32; 2]) {
        let path = self.folder.path().join("shot.png");
        wait_for("the picture", || {
            json(
                embrasure()
                    .arg("shot")
                    .args(self.camera()?)
                    .args(["--size", &format!("{width}x{height}"), "-o"])
                    .arg(&path),
            );
            // The file ends with the screen's pixels.
            let file = std::fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
            let pixels = file[file.len() - 400 * 300 * 4..].as_chunks::<4>().0;
            let screen = RgbaImage::from_fn(width, height, |x, y| {
                let [b, g, r, _] = pixels[(y * 400 + x) as usize];
                [r, g, b, 255].into()
            });
            (Difference::perceptual(&screen, &image::open(&path).unwrap().into_rgba8()).share
                < 0.02)
                .then_some(())
        });
    }
}

#[test]
fn the_window_draws_moves_looks_resizes_and_quits() {
    // On a software driver, these two present in different ways.
    for vsync in ["on", "off"] {
        let display = Display::start();
        let options =
            ["--eye", "-440,1136,60", "--angles", "0,180", "--size", "320x180", "--vsync", vsync];
        let mut viewer =
            KilledOnDrop(display.on_it(&mut embrasure()).args(options).spawn().unwrap());
        display.wait_for_picture([320, 180]);

        let numbers = |option: usize| {
            Some(
                display.camera()?[option]
                    .split(',')
                    .map(|n| n.parse().unwrap())
                    .collect::<Vec<f32>>(),
            )
        };
        display.xdotool("search --name Embrasure windowfocus --sync mousemove 100 100");
        wait_for("W to move forwards", || {
            display.xdotool("keydown w sleep 0.1 keyup w sleep 0.4");
            numbers(1).filter(|eye| eye[0] < -441.0 && eye[1..] == [1136.0, 60.0])
        });
        wait_for("the mouse to turn the view down", || {
            display.xdotool("click 1 sleep 0.1 mousemove_relative 0 40 sleep 0.4");
            numbers(3).filter(|angles| angles[0] > 1.0)
        });
        display.xdotool("search --name Embrasure windowsize 240 260");
        display.wait_for_picture([240, 260]);

        let status = wait_for("Escape to quit", || {
            display.xdotool("key Escape");
            viewer.0.try_wait().unwrap()
        });
        assert!(status.success());
    }
}
