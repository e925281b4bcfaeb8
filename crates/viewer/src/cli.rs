//! The command line.

use clap::{Args, Parser, Subcommand, ValueEnum};
use embrasure::glam::Vec3;
use embrasure::{Camera, Culling, Scene, View, map_space};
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
}

#[derive(Args)]
pub struct SourceArgs {
    /// A level, or a game folder or archive with --level [default: the demo]
    pub file: Option<PathBuf>,
    /// Which level of a game folder or archive
    #[arg(long, value_name = "NAME")]
    pub level: Option<String>,
    #[command(flatten)]
    pub build: BuildArgs,
}

#[derive(Args)]
pub struct BuildArgs {
    /// Another folder, archive or WAD to find textures in; may repeat
    #[arg(long, value_name = "PATH")]
    pub data: Vec<PathBuf>,
    /// Compile a .map without a PVS
    #[arg(long)]
    pub no_vis: bool,
    /// Compile a .map without baked light (none is baked in this release)
    #[arg(long)]
    no_light: bool,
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
    /// Camera position, in the file's own coordinates [default: the first player start]
    #[arg(long, value_name = "X,Y,Z", value_parser = list::<3>, allow_hyphen_values = true)]
    eye: Option<[f32; 3]>,
    /// A point to face
    #[arg(long, value_name = "X,Y,Z", value_parser = list::<3>, allow_hyphen_values = true, conflicts_with = "angles")]
    look_at: Option<[f32; 3]>,
    /// Degrees; positive pitch looks down, and yaw 0 is +X, counter-clockwise from above
    #[arg(long, value_name = "PITCH,YAW", value_parser = list::<2>, allow_hyphen_values = true)]
    angles: Option<[f32; 2]>,
    /// Horizontal field of view
    #[arg(long, value_name = "DEG", default_value = "90", value_parser = field_of_view)]
    fov: f32,
    /// Picture size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    pub size: [u32; 2],
    /// The animation clock
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = number, allow_hyphen_values = true)]
    pub time: f64,
    /// How to leave out what cannot be seen
    #[arg(long, value_enum, default_value = "portals")]
    cull: Cull,
}

#[derive(Args)]
pub struct ViewArgs {
    #[command(flatten)]
    pub source: SourceArgs,
    #[command(flatten)]
    pub picture: PictureArgs,
    /// Wait for the display between frames
    #[arg(long, value_enum, default_value = "on")]
    pub vsync: Switch,
}

#[derive(Args)]
pub struct ShotArgs {
    #[command(flatten)]
    pub source: SourceArgs,
    /// Where the picture goes
    #[arg(short, long, value_name = "OUT.png")]
    pub output: PathBuf,
    #[command(flatten)]
    pub picture: PictureArgs,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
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
    #[command(flatten)]
    pub picture: PictureArgs,
    /// How many random views; a given camera is checked in their place
    #[arg(long, value_name = "N", default_value = "100", value_parser = clap::value_parser!(u32).range(1..))]
    pub views: u32,
    /// Picks the views
    #[arg(long, value_name = "N", default_value = "1")]
    pub seed: u64,
    /// Check the view from each player start instead
    #[arg(long, conflicts_with = "views")]
    pub starts: bool,
    /// Where the worst pair of pictures goes if any differ
    #[arg(short, long, value_name = "FOLDER", default_value = ".")]
    pub output: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct BenchArgs {
    #[command(flatten)]
    pub source: SourceArgs,
    #[command(flatten)]
    pub picture: PictureArgs,
    /// How many frames to time
    #[arg(long, value_name = "N", default_value = "120", value_parser = clap::value_parser!(u32).range(1..))]
    pub frames: u32,
    /// Present each frame in a window, without vsync
    #[arg(long)]
    pub window: bool,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Switch {
    On,
    Off,
}

#[derive(Clone, Copy, ValueEnum)]
enum Cull {
    None,
    Frustum,
    Pvs,
    Portals,
}

fn number(text: &str) -> Result<f64, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|n: &f64| n.abs() < 1e30)
        .ok_or_else(|| format!("{text:?} is not a number"))
}

fn list<const N: usize>(text: &str) -> Result<[f32; N], String> {
    let numbers =
        text.split(',').map(|part| Ok(number(part)? as f32)).collect::<Result<Vec<_>, String>>()?;
    numbers.try_into().map_err(|_| format!("expected {N} numbers with commas between"))
}

fn field_of_view(text: &str) -> Result<f32, String> {
    Some(number(text)? as f32)
        .filter(|degrees| (0.1..=179.0).contains(degrees))
        .ok_or("expected 0.1 to 179 degrees".into())
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |side: &str| side.parse().ok().filter(|&pixels| pixels > 0);
    let sides =
        text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("expected a size such as 1280x720".into())
}

impl PictureArgs {
    /// Whether any option places the camera.
    pub fn has_camera(&self) -> bool {
        self.eye.is_some() || self.look_at.is_some() || self.angles.is_some()
    }

    /// The view that the options ask for.
    pub fn view(&self, scene: &Scene) -> View {
        let default = scene.level().map(|level| level.default_camera()).unwrap_or_default();
        let position = |map: [f32; 3]| map_space::position(Vec3::from(map));
        let eye = self.eye.map_or(default.eye, position);
        let camera = match (self.look_at, self.angles) {
            (Some(target), _) => Camera::looking_at(eye, position(target)),
            (_, Some([pitch, yaw])) => {
                Camera::from_angles(eye, pitch.to_radians(), yaw.to_radians())
            }
            _ => Camera { eye, ..default },
        };
        let mut view = View::new(Camera { fov: self.fov.to_radians(), ..camera });
        view.culling = match self.cull {
            Cull::None => Culling::None,
            Cull::Frustum => Culling::Frustum,
            Cull::Pvs => Culling::Pvs,
            Cull::Portals => Culling::Portals,
        };
        view
    }
}

/// The options that give this camera, with a number of decimal places.
pub fn camera_options(camera: &Camera, places: usize) -> String {
    let ([x, y, z], (pitch, yaw)) = (map_space::to_map(camera.eye).to_array(), camera.angles());
    let [pitch, yaw, fov] = [pitch, yaw, camera.fov].map(f32::to_degrees);
    format!(
        "--eye {x:.places$},{y:.places$},{z:.places$} --angles {pitch:.places$},{yaw:.places$} --fov {fov:.0}"
    )
}
