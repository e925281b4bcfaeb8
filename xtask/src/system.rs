//! Installs what the machine lacks, and starts a display where there is none.

use crate::program::{Running, cargo, run};
use anyhow::{Context, Result};
use std::io::BufRead;
use std::process::{Command, Stdio};

const SOFTWARE_DRIVER: &[&str] = &["libvulkan1", "mesa-vulkan-drivers"];
/// For the library that simplifies models.
pub const CPP_COMPILER: &[&str] = &["g++"];
/// Mesa's OpenGL, which needs no GPU either.
const OPENGL: &[&str] = &["libegl1", "libegl-mesa0", "libgl1-mesa-dri"];
/// What winit loads at run time on X11.
pub const WINDOW: &[&str] = &["libx11-xcb1", "libxcursor1", "libxi6", "libxkbcommon-x11-0"];
pub const VIRTUAL_DISPLAY: &[&str] = &["xvfb"];

pub fn has_display() -> bool {
    !cfg!(target_os = "linux")
        || ["DISPLAY", "WAYLAND_DISPLAY"]
            .iter()
            .any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()))
}

/// The packages that give the machine a Vulkan driver, if it has none.
pub fn driver() -> &'static [&'static str] {
    let has_driver = ["/usr/share/vulkan/icd.d", "/etc/vulkan/icd.d"]
        .iter()
        .any(|folder| std::fs::read_dir(folder).is_ok_and(|mut files| files.next().is_some()));
    if has_driver { &SOFTWARE_DRIVER[..1] } else { SOFTWARE_DRIVER }
}

/// Installs the Debian packages that are missing. On other systems it does nothing.
pub fn install(packages: &[&str]) -> Result<()> {
    let is_missing = |package: &&str| {
        let status = Command::new("dpkg-query")
            .args(["--show", "--showformat=${db:Status-Status}", package])
            .output();
        status.is_ok_and(|status| !status.stdout.starts_with(b"installed"))
    };
    let missing: Vec<&str> = packages.iter().copied().filter(is_missing).collect();
    if missing.is_empty() {
        return Ok(());
    }
    eprintln!("Installing with apt-get: {}", missing.join(" "));
    let is_root = Command::new("id").arg("-u").output()?.stdout.trim_ascii() == b"0";
    let apt = || {
        let mut command = Command::new(if is_root { "env" } else { "sudo" });
        command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]);
        command
    };
    run(apt().arg("update"))?;
    run(apt().args(["install", "--yes", "--no-install-recommends"]).args(missing))
}

pub fn install_for_tests() -> Result<()> {
    install(&[CPP_COMPILER, driver(), OPENGL, WINDOW, VIRTUAL_DISPLAY, &["xdotool"]].concat())?;
    for (command, component) in [("fmt", "rustfmt"), ("clippy", "clippy")] {
        if !cargo().args([command, "--version"]).output()?.status.success() {
            eprintln!("Installing with rustup: {component}");
            run(Command::new("rustup").args(["component", "add", component]))?;
        }
    }
    Ok(())
}

/// An Xvfb server of 1280x720 that stops when dropped.
pub struct VirtualDisplay {
    server: Running,
    /// The value for `DISPLAY`.
    pub name: String,
}

impl VirtualDisplay {
    pub fn start() -> Result<Self> {
        install(&[driver(), WINDOW, VIRTUAL_DISPLAY].concat())?;
        let arguments = ["-displayfd", "1", "-noreset", "-screen", "0", "1280x720x24"];
        let server = Command::new("Xvfb")
            .args(arguments)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .context("cannot start Xvfb")?;
        let mut display = Self { server: Running(server), name: ":".into() };
        std::io::BufReader::new(display.server.0.stdout.as_mut().context("no output")?)
            .read_line(&mut display.name)?;
        display.name.truncate(display.name.trim_end().len());
        Ok(display)
    }

    /// Makes a command open its windows here.
    pub fn show<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env("DISPLAY", &self.name).env_remove("WAYLAND_DISPLAY")
    }
}
