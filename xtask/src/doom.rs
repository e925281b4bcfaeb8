//! Freedoom's levels, drawn by the rasteriser and by the ray caster.

use crate::corpus::Corpus;
use crate::likeness::{brightness, correlation};
use crate::program::{Program, Running, json, number, output};
use crate::stats::{geometric_mean, greatest, least, median};
use crate::system::{self, VirtualDisplay};
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const RENDERERS: [&str; 2] = ["raster", "raycast"];
/// The levels that are set beside dsda-doom and timed.
const SAMPLE: [&str; 10] =
    ["e1m1", "e1m5", "e2m1", "e3m1", "e4m2", "map01", "map07", "map12", "map20", "map28"];

fn wad_of(corpus: &Corpus, level: &str) -> PathBuf {
    corpus.freedoom.join(if level.starts_with('e') { "freedoom1.wad" } else { "freedoom2.wad" })
}

fn on_level(program: &Program, verb: &str, corpus: &Corpus, level: &str) -> Command {
    let mut command = program.command();
    command.arg(verb).arg(wad_of(corpus, level)).args(["--level", level]);
    command
}

/// Every level draws alike both ways with no holes, and culling does not change its picture.
pub fn sweep(program: &Program, corpus: &Corpus) -> Result<()> {
    let mut all: [Vec<Value>; 2] = Default::default();
    for first in ["e1m1", "map01"] {
        let info = json(program.command().arg("info").arg(wad_of(corpus, first)))
            .context("Freedoom is needed; Debian's package is `freedoom`")?;
        for level in serde_json::from_value::<Vec<String>>(info["levels"].clone())? {
            for (results, options) in
                all.iter_mut().zip([&["--renderers", "--views=20"][..], &["--views=100"]])
            {
                let mut command = on_level(program, "verify", corpus, &level);
                let run = command
                    .args(options)
                    .args(["--size=320x180", "--json", "-o"])
                    .arg(program.scratch(""))
                    .output()?;
                let result: Value = serde_json::from_slice(&run.stdout)
                    .with_context(|| String::from_utf8_lossy(&run.stderr).into_owned())?;
                if !run.status.success() {
                    println!("{level} {options:?}: {}", result["differing"]);
                }
                results.push(result);
            }
        }
    }
    let column = |which: usize, field| {
        all[which].iter().map(|result| number(result, field)).collect::<Result<Vec<_>>>()
    };
    let sum = |which, field| anyhow::Ok(column(which, field)?.iter().sum::<f64>());
    println!(
        "{} levels, {} views both ways: correlation at least {:.3}, median {:.3}; {} pixels of holes by triangles, {} by rays",
        all[0].len(),
        sum(0, "views")?,
        least(&column(0, "least_correlation")?),
        median(&column(0, "median_correlation")?),
        sum(0, "raster_hole_pixels")?,
        sum(0, "raycast_hole_pixels")?,
    );
    println!("culling changes {} of {} views", sum(1, "views_differing")?, sum(1, "views")?);
    ensure!(sum(0, "views_differing")? + sum(1, "views_differing")? == 0.0, "some views differ");
    Ok(())
}

/// Saves what dsda-doom shows at a level's start, with no weapon or status bar.
fn peer_shot(
    program: &Program,
    corpus: &Corpus,
    level: &str,
    display: &VirtualDisplay,
    to: &Path,
) -> Result<()> {
    let numbers = level.split(char::is_alphabetic).filter(|part| !part.is_empty());
    let mut game = Command::new("/usr/games/dsda-doom");
    game.arg("-iwad").arg(wad_of(corpus, level)).arg("-warp").args(numbers);
    game.args(
        "-skill 3 -nomonsters -nosound -geom 640x400w -vidmode sw -aspect 16x10 -assign".split(' '),
    );
    game.args("screenblocks=11 hud_displayed=0 render_wipescreen=0 dsda_hide_weapon=1 show_messages=0 use_mouse=0".split(' '));
    game.env("HOME", program.scratch(""))
        .env("DISPLAY", &display.name)
        .env("SDL_RENDER_DRIVER", "software");
    let _game = Running(game.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?);
    std::thread::sleep(std::time::Duration::from_secs(5));
    let grab = "xwd -silent -id $(xdotool search --onlyvisible --name dsda-doom | head -1)";
    let dump = Command::new("sh").args(["-c", grab]).env("DISPLAY", &display.name).output();

    // The dump ends with its pixels, which the game stretches to 480 rows.
    let dump = dump?.stdout;
    let pixels =
        dump.last_chunk::<{ 640 * 480 * 4 }>().context("dsda-doom's window was not found")?;
    let colors = pixels.as_chunks().0.iter().flat_map(|&[b, g, r, _]| [r, g, b]).collect();
    Ok(image::RgbImage::from_raw(640, 480, colors).context("the dump is too short")?.save(to)?)
}

/// Sets ten starts beside dsda-doom's, and leaves the pictures in `target/doom`.
pub fn likeness(program: &Program, corpus: &Corpus) -> Result<()> {
    system::install(&["dsda-doom", "x11-apps", "xdotool"])?;
    let (display, folder) =
        (VirtualDisplay::start()?, crate::program::target_folder()?.join("doom"));
    std::fs::create_dir_all(&folder)?;
    println!("| Start | Rasteriser | Ray caster |\n|---|--:|--:|");
    for level in SAMPLE {
        let theirs = folder.join(format!("{level}-dsda.png"));
        peer_shot(program, corpus, level, &display, &theirs)?;
        let [drawn, cast] = RENDERERS.map(|renderer| {
            let ours = folder.join(format!("{level}-{renderer}.png"));
            output(
                on_level(program, "shot", corpus, level)
                    .args(["--size=640x400", "--renderer", renderer, "-o"])
                    .arg(&ours),
            )?;
            anyhow::Ok(correlation(&brightness(&ours)?, &brightness(&theirs)?))
        });
        println!("| {level} | {:.3} | {:.3} |", drawn?, cast?);
    }
    Ok(())
}

/// A PWAD of `side` by `side` rooms that do not see each other. The start is in the first.
fn rooms(side: i16) -> Vec<u8> {
    let words =
        |values: &[i16]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>();
    let name = |name: &str| format!("{name:\0<8}").into_bytes();
    let (mut vertices, mut lines) = (Vec::new(), Vec::new());
    for room in 0..side * side {
        let [x, y] = [room % side, room / side].map(|place| place * 320);
        vertices.extend(words(&[x, y, x, y + 256, x + 256, y + 256, x + 256, y]));
        lines.extend(
            (0..4).flat_map(|wall| {
                words(&[room * 4 + wall, room * 4 + (wall + 1) % 4, 1, 0, 0, 0, -1])
            }),
        );
    }
    let lumps = [
        ("MAP01", Vec::new()),
        ("THINGS", words(&[32, 32, 45, 1, 7])),
        ("LINEDEFS", lines),
        (
            "SIDEDEFS",
            [words(&[0, 0]), name("-"), name("-"), name("STARTAN2"), words(&[0])].concat(),
        ),
        ("VERTEXES", vertices),
        (
            "SECTORS",
            [words(&[0, 128]), name("FLOOR4_8"), name("CEIL3_5"), words(&[192, 0, 0])].concat(),
        ),
    ];
    let (mut file, mut offset) =
        ([*b"PWAD", 6u32.to_le_bytes(), 12u32.to_le_bytes()].concat(), 12 + 6 * 16);
    for (lump, bytes) in &lumps {
        file.extend(
            [offset, bytes.len() as u32].into_iter().flat_map(u32::to_le_bytes).chain(name(lump)),
        );
        offset += bytes.len() as u32;
    }
    file.into_iter().chain(lumps.into_iter().flat_map(|(_, bytes)| bytes)).collect()
}

/// Both renderers' frames on real levels, then the ray caster's as the level and the picture grow.
pub fn bench(program: &Program, corpus: &Corpus) -> Result<()> {
    let frame_ms = |command: &mut Command, renderer| {
        number(&json(command.args(["--frames=40", "--renderer", renderer]))?, "frame_ms")
    };
    eprintln!("| Level | Rasteriser, ms | Ray caster, ms |\n|---|--:|--:|");
    let mut ratios = Vec::new();
    for level in SAMPLE {
        let [drawn, cast] = RENDERERS
            .map(|renderer| frame_ms(&mut on_level(program, "bench", corpus, level), renderer));
        let (drawn, cast) = (drawn?, cast?);
        eprintln!("| {level} | {drawn:.1} | {cast:.1} |");
        ratios.push(cast / drawn);
    }
    eprintln!(
        "\nRays take {:.2} times as long by geometric mean, at most {:.2}\n",
        geometric_mean(&ratios),
        greatest(&ratios)
    );
    eprintln!("| Walls | Picture | Ray caster, ms |\n|--:|---|--:|");
    let wad = program.scratch("rooms.wad");
    for (side, size) in
        [(1, "1280x720"), (10, "1280x720"), (90, "1280x720"), (90, "640x720"), (90, "2560x720")]
    {
        std::fs::write(&wad, rooms(side))?;
        let mut command = program.command();
        command.arg("bench").arg(&wad).arg("--data").arg(wad_of(corpus, "map01"));
        let time =
            frame_ms(command.args(["--eye=32,32,41", "--angles=0,45", "--size", size]), "raycast")?;
        eprintln!("| {} | {size} | {time:.1} |", side * side * 4);
    }
    Ok(())
}
