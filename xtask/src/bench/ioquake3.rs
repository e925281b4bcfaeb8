//! Runs Debian's OpenArena, with networking off.

use crate::program::{Program, Watched, output};
use crate::stats::geometric_mean;
use anyhow::Result;
use std::path::{Path, PathBuf};
use std::process::Command;

const GAME: &str = "/usr/games/openarena";
/// Those that bear on loading, as the script has them.
const SETTINGS: &str = "seta r_mode -1;seta r_customwidth 1280;seta r_customheight 720;seta r_fullscreen 0
seta s_initsound 0;seta r_picmip 0;seta bot_enable 0;seta sv_pure 0;seta in_nograb 1;seta com_hunkMegs 256";

pub struct Ioquake3<'a> {
    script: PathBuf,
    display: &'a str,
}

/// Our options for the quality that it is timed at.
pub const PLAIN: [&str; 2] = ["--msaa=1", "--anisotropy=1"];

/// The command that runs a script which times a level.
pub fn script(path: &Path, program: &Program, renderer: &str, level: &str) -> Command {
    let mut script = Command::new("/usr/bin/python3");
    script.arg(path).args([renderer, level]).arg(program.scratch(""));
    script
}

/// Runs a [`script`]. It gives the camera of each view as our options, and the geometric mean of their
/// milliseconds. With no script, the one view is the level's first start.
pub fn timed_views(script: Option<Command>) -> Result<(Vec<Vec<String>>, Option<f64>)> {
    let Some(mut script) = script else { return Ok((vec![Vec::new()], None)) };
    let (mut cameras, mut times) = (Vec::new(), Vec::new());
    for line in output(&mut script)?.lines() {
        let row: Vec<&str> = line.split('\t').collect();
        cameras
            .push(vec![format!("--eye={}", row[1..4].join(",")), format!("--angles=0,{}", row[4])]);
        times.push(row[5].parse()?);
    }
    Ok((cameras, Some(geometric_mean(&times))))
}

impl<'a> Ioquake3<'a> {
    /// None unless the game and the script that times it are there.
    pub fn find(script: PathBuf, display: &'a str) -> Option<Self> {
        (script.exists() && Path::new(GAME).exists()).then_some(Self { script, display })
    }

    /// Its [`script`], on its display.
    pub fn script(&self, program: &Program, renderer: &str, level: &str) -> Command {
        let mut command = script(&self.script, program, renderer, level);
        command.env("DISPLAY", self.display);
        command
    }

    /// The seconds until it is about to draw the level, and its peak megabytes once it has.
    pub fn start(&self, level: &str) -> Result<[f64; 2]> {
        let home = tempfile::tempdir()?;
        let game = home.path().join("baseoa");
        std::fs::create_dir(&game)?;
        std::fs::write(game.join("autoexec.cfg"), SETTINGS)?;
        std::fs::write(game.join("marks.cfg"), "echo LOADED;wait 4;echo DRAWN")?;
        let options = "+set net_enabled 0 +set cl_motd 0 +set cl_renderer opengl1 +set g_instantgib 1 \
                       +set activeAction exec marks.cfg +set fs_homepath";
        let mut command = Command::new(GAME);
        command.args(options.split(' ')).arg(home.path()).args(["+devmap", level]);
        let running = Watched::start(command.env("DISPLAY", self.display))?;
        running.wait_for("LOADED")?;
        let seconds = running.seconds();
        running.wait_for("DRAWN")?;
        Ok([seconds, running.peak_megabytes()?])
    }
}
