//! The window on an X server of its own, whose screen can be read back.

use crate::{embrasure, json, room};
use embrasure::image::{self, RgbaImage, imageops};
use embrasure::screenshot::Difference;
use std::cell::RefCell;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

const SCREEN: [u32; 2] = [640, 480];
/// Rows at the bottom of the window that messages may cover.
const STATUS_ROWS: u32 = 110;

struct KilledOnDrop(Child);

impl Drop for KilledOnDrop {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub struct Session {
    viewer: RefCell<KilledOnDrop>,
    _server: KilledOnDrop,
    display: String,
    pub folder: tempfile::TempDir,
    pub map: PathBuf,
    pub size: [u32; 2],
}

impl Session {
    /// Opens the [`room`] and waits until it is lit and on the screen.
    pub fn start(options: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (map, screen) = (room::write(folder.path()), format!("{}x{}x24", SCREEN[0], SCREEN[1]));
        let mut server = Command::new("Xvfb");
        server
            .args(["-displayfd", "1", "-noreset", "-screen", "0", &screen, "-fbdir"])
            .arg(folder.path());
        let server = server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut server =
            KilledOnDrop(server.expect("Xvfb is needed; `cargo xtask test` installs it"));
        let number =
            BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");

        let mut viewer = embrasure();
        viewer.arg(&map).args(["--size", "480x360"]).args(options).current_dir(&folder);
        viewer
            .env("DISPLAY", &display)
            .env("WINIT_X11_SCALE_FACTOR", "1")
            .env_remove("WAYLAND_DISPLAY");
        viewer.stderr(std::fs::File::create(folder.path().join("log")).unwrap());
        let viewer = RefCell::new(KilledOnDrop(viewer.spawn().unwrap()));
        let session = Self { viewer, _server: server, display, folder, map, size: [480, 360] };
        session.wait_for_log("shown: light", 1);
        session.xdotool("search --name Embrasure windowfocus --sync mousemove 400 100");
        session.wait_for_picture();
        session
    }

    pub fn exit_status(&self) -> Option<ExitStatus> {
        self.viewer.borrow_mut().0.try_wait().unwrap()
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    #[track_caller]
    pub fn wait_for<T>(&self, what: &str, mut poll: impl FnMut() -> Option<T>) -> T {
        let start = Instant::now();
        while start.elapsed() < Duration::from_secs(60) {
            if let Some(found) = poll() {
                return found;
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("window {what}.png"));
        self.screen().save(&path).unwrap();
        panic!("timed out waiting for {what}; see {path:?}\n{:?}\n{}", self.options(), self.log());
    }

    #[track_caller]
    pub fn wait_for_log(&self, text: &str, times: usize) {
        self.wait_for(text, || (self.log().matches(text).count() >= times).then_some(()));
    }

    #[track_caller]
    pub fn wait_for_option(&self, text: &str) {
        self.wait_for(text, || self.options()?.contains(text).then_some(()));
    }

    pub fn xdotool(&self, arguments: &str) -> String {
        let output = Command::new("xdotool")
            .env("DISPLAY", &self.display)
            .args(arguments.split(' '))
            .output();
        String::from_utf8(output.expect("xdotool is needed").stdout).unwrap().trim().to_owned()
    }

    /// The options in the window's title.
    pub fn options(&self) -> Option<String> {
        let title = self.xdotool("search --name Embrasure getwindowname");
        Some(title[title.find("--eye")?..].to_owned())
    }

    /// The numbers after one of them.
    pub fn numbers(&self, option: &str) -> Option<Vec<f32>> {
        let options = self.options()?;
        let value = options.split(' ').skip_while(|word| *word != option).nth(1)?;
        value.split(',').map(|number| number.parse().ok()).collect()
    }

    /// The part of the screen that the window is in.
    pub fn screen(&self) -> RgbaImage {
        // The file ends with the screen's pixels.
        let file = std::fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        let pixels = file[file.len() - (SCREEN[0] * SCREEN[1] * 4) as usize..].as_chunks::<4>().0;
        RgbaImage::from_fn(self.size[0], self.size[1], |x, y| {
            let [b, g, r, _] = pixels[(y * SCREEN[0] + x) as usize];
            [r, g, b, 255].into()
        })
    }

    /// What `shot` draws for the options in the title.
    pub fn shot(&self) -> Option<RgbaImage> {
        let (path, size) =
            (self.folder.path().join("shot.picture"), format!("{}x{}", self.size[0], self.size[1]));
        json(
            embrasure()
                .arg("shot")
                .arg(&self.map)
                .args(self.options()?.split(' '))
                .args(["--size", &size, "-o"])
                .arg(&path),
        );
        Some(image::load_from_memory(&std::fs::read(path).unwrap()).unwrap().into_rgba8())
    }

    /// Whether the window shows this picture, but for its messages.
    pub fn shows(&self, picture: &RgbaImage) -> bool {
        let [width, height] = self.size;
        let top = |picture: &RgbaImage| {
            imageops::crop_imm(picture, 0, 0, width, height - STATUS_ROWS).to_image()
        };
        Difference::perceptual(&top(&self.screen()), &top(picture)).share < 0.01
    }

    /// Waits until the window shows what `shot` does, and returns that.
    #[track_caller]
    pub fn wait_for_picture(&self) -> RgbaImage {
        self.wait_for("the picture", || self.shot().filter(|shot| self.shows(shot)))
    }

    /// Waits until one of red, green and blue outweighs the others in the middle of the window.
    #[track_caller]
    pub fn wait_for_middle(&self, channel: usize) {
        self.wait_for(&format!("channel {channel} in the middle"), || {
            let pixel =
                self.screen().get_pixel(self.size[0] / 2, self.size[1] / 2).0.map(u32::from);
            (pixel[channel] * 3 > pixel[..3].iter().sum::<u32>() * 2).then_some(())
        });
    }
}
