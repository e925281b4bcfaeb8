//! The command line.

mod camera;
pub mod techniques;
pub mod values;

pub use camera::{CameraArgs, camera_options, freeze_option};
pub use techniques::{Show, Switch, Techniques};

use clap::error::{ContextKind, ErrorKind};
use clap::{Args, Parser, Subcommand};
use std::path::PathBuf;

/// Shows game levels, takes screenshots of them, and compiles maps.
#[derive(Parser)]
#[command(name = "embrasure", version, about = None, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub view: ViewArgs,
}

impl Cli {
    /// Like `parse`, which alone would take a mistyped command for a file and blame what follows.
    pub fn parse_with_hints() -> Self {
        Self::try_parse().unwrap_or_else(|error| {
            let commands = Command::augment_subcommands(clap::Command::new("embrasure"));
            let typo = commands.try_get_matches().err().filter(|other| {
                error.kind() == ErrorKind::ArgumentConflict
                    && other.get(ContextKind::SuggestedSubcommand).is_some()
            });
            typo.unwrap_or(error).exit()
        })
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Open a window (the default)
    View(ViewArgs),
    /// Draw one frame to a PNG file, with no window
    Shot(ShotArgs),
    /// Say what is in a level, game folder or archive
    Info(InfoArgs),
    /// Compile a .map to a .emb level
    Compile(CompileArgs),
    /// Recompute a Quake BSP's visibility from the .prt file beside it
    Vis(VisArgs),
    /// Answer questions about a level from standard input, one a line
    Query(QueryArgs),
    /// Check that culling does not change the picture
    Verify(VerifyArgs),
    /// Measure frame times
    Bench(BenchArgs),
    /// Write a game configuration and entity definitions for TrenchBroom
    Trenchbroom(EditorArgs),
}

#[derive(Args, Clone)]
pub struct SourceArgs {
    /// A level or model, or a game folder or archive with --level [default: the demo]
    pub file: Option<PathBuf>,
    /// Which level of a game folder or archive
    #[arg(long, value_name = "NAME")]
    pub level: Option<String>,
    #[command(flatten)]
    pub build: BuildArgs,
}

#[derive(Args, Clone)]
pub struct BuildArgs {
    /// Another folder, archive or WAD to find textures in; may repeat
    #[arg(long, value_name = "PATH")]
    pub data: Vec<PathBuf>,
    /// Compile a .map without a tree, and so without cells or a PVS
    #[arg(long)]
    pub no_bsp: bool,
    /// Compile a .map without a PVS
    #[arg(long)]
    pub no_vis: bool,
    /// Compile a .map without baked light
    #[arg(long)]
    pub no_light: bool,
    /// Bake rougher light, sooner
    #[arg(long)]
    pub draft: bool,
    /// Map units that a texel of baked light covers [default: the map's own]
    #[arg(long, value_name = "UNITS", value_parser = values::texel_size)]
    pub texel_size: Option<f32>,
    /// Fail if there is any warning
    #[arg(long)]
    pub strict: bool,
}

#[derive(Args)]
pub struct CompileArgs {
    /// The map
    #[arg(value_name = "FILE.map")]
    pub file: PathBuf,
    /// Where the level goes [default: beside the map]
    #[arg(short, long, value_name = "OUT.emb")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub build: BuildArgs,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct VisArgs {
    /// A BSP 29 or BSP2 level
    #[arg(value_name = "FILE.bsp")]
    pub file: PathBuf,
    /// Where the result goes [default: over the level]
    #[arg(short, long, value_name = "OUT.bsp")]
    pub output: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct QueryArgs {
    #[command(flatten)]
    pub source: SourceArgs,
}

#[derive(Args)]
pub struct PictureArgs {
    /// Picture size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = values::size)]
    pub size: [u32; 2],
    /// The animation clock
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = values::number, allow_hyphen_values = true)]
    pub time: f64,
    /// Whether the window of `view` waits for the display between frames
    #[arg(long, value_enum, default_value_t)]
    pub vsync: Switch,
    #[command(flatten)]
    pub camera: CameraArgs,
    #[command(flatten)]
    pub techniques: Techniques,
}

#[derive(Args)]
pub struct ViewArgs {
    #[command(flatten)]
    pub source: SourceArgs,
    #[command(flatten)]
    pub picture: PictureArgs,
}

#[derive(Args)]
pub struct ShotArgs {
    #[command(flatten)]
    pub source: SourceArgs,
    /// Where the picture goes
    #[arg(short, long, value_name = "OUT.png")]
    pub output: PathBuf,
    /// Say what is at this pixel: its material and entity
    #[arg(long, value_name = "X,Y", value_parser = values::list::<2>)]
    pub pick: Option<[f32; 2]>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub picture: PictureArgs,
}

#[derive(Args)]
pub struct InfoArgs {
    #[command(flatten)]
    pub source: SourceArgs,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct VerifyArgs {
    #[command(flatten)]
    pub source: SourceArgs,
    /// How many random views; a given camera is checked in their place
    #[arg(long, value_name = "N", default_value = "100", value_parser = clap::value_parser!(u32).range(1..))]
    pub views: u32,
    /// Picks the views
    #[arg(long, value_name = "N", default_value = "1")]
    pub seed: u64,
    /// Check the view from each player start instead
    #[arg(long, conflicts_with = "views")]
    pub starts: bool,
    /// Compare the ray caster with the rasteriser instead, at each start and at level views
    #[arg(long, conflicts_with = "starts")]
    pub renderers: bool,
    /// Where the worst pair of pictures goes if any differ
    #[arg(short, long, value_name = "FOLDER", default_value = ".")]
    pub output: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub picture: PictureArgs,
}

#[derive(Args)]
pub struct BenchArgs {
    #[command(flatten)]
    pub source: SourceArgs,
    /// How many frames to time
    #[arg(long, value_name = "N", default_value = "120", value_parser = clap::value_parser!(u32).range(1..))]
    pub frames: u32,
    /// Present each frame in a window, without vsync
    #[arg(long)]
    pub window: bool,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub picture: PictureArgs,
}

#[derive(Args)]
pub struct EditorArgs {
    /// Where the files go
    #[arg(short, long, value_name = "FOLDER", default_value = "Embrasure")]
    pub output: PathBuf,
}
