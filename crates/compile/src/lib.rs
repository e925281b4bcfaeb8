//! Compiles brushes to a BSP tree, portals, a PVS and baked light. No files; metres, Y up.
//!
//! ```
//! use embrasure_compile::{Brush, Options, Progress, Source, compile};
//! use embrasure_scene::{Contents, Level, Material};
//! use glam::{DVec3, Vec4};
//!
//! let source = Source {
//!     brushes: Brush::room(DVec3::ZERO, DVec3::new(8.0, 3.0, 8.0), 0.5, 0).into(),
//!     occupants: vec![DVec3::ONE],
//!     ..Source::default()
//! };
//! let compiled = compile(&source, &Options::default(), &Progress::default())?;
//! let level = Level::new(compiled.level.with_materials(vec![Material::phong(Vec4::ONE)], vec![])?)?;
//! assert!(level.sealed);
//! assert_eq!(level.contents(glam::Vec3::splat(-9.0)), Contents::Solid);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The work is spread over rayon's threads, and the result is the same for any number of them.

mod atlas;
mod cells;
mod csg;
mod declared;
mod faces;
mod fill;
mod gates;
mod light;
mod merge;
mod output;
mod partition;
mod pockets;
mod portals;
mod progress;
mod rebuild;
mod shapes;
mod source;
mod splitter;
mod tree;
mod triangulate;
mod vis;
mod weld;

pub use atlas::Atlas;
pub use declared::{Doorway, Room, declare};
pub use faces::shaded;
pub use gates::GateCutter;
pub use light::{
    Coat, Cone, Dirt, Emitter, Falloff, Lamp, Lighting, Receiver, Shadow, Shine, Sky, Smoothing,
    Sun,
};
pub use output::{BakeSummary, Baked, BareLevel, Compiled, Leak, Seconds, SkippedBrush};
pub use progress::{Progress, Step};
pub use rebuild::{SolidLeaves, rebuild_portals, solids_of_tree};
pub use source::{Brush, Fill, Mesh, Side, Source, Surface};
pub use vis::visibility;

use std::time::Instant;

/// Metres within which things count as touching: a hundredth of a map unit.
const TOLERANCE: f64 = 0.01 / 32.0;

/// The most brushes in a level.
pub const MAX_BRUSHES: usize = 1 << 20;

/// Why nothing was compiled.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// [`Progress::cancel`] was called.
    #[error("the compile was cancelled")]
    Cancelled,
    /// The input contradicts itself or passes a limit.
    #[error(transparent)]
    Invalid(#[from] embrasure_scene::Invalid),
}

impl Error {
    fn check_limit(what: &str, count: usize, limit: usize) -> Result<(), Self> {
        if count > limit {
            return Err(embrasure_scene::Invalid(format!(
                "{count} {what} are more than the limit of {limit}"
            ))
            .into());
        }
        Ok(())
    }
}

/// Which stages run, and how well.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Options {
    /// Whether to build the tree and its portals. Without them, as suits open terrain, a level has
    /// no cells and no PVS, and cannot leak.
    pub bsp: bool,
    /// Whether to compute the PVS. A level that is not sealed never gets one.
    pub vis: bool,
    /// Whether to bake the source's lighting, if it has any.
    pub light: bool,
    /// Whether to bake quickly and roughly, for editing.
    pub draft: bool,
    /// Metres along a lightmap texel, in place of what the source asks for.
    pub texel_size: Option<f32>,
}

impl Default for Options {
    fn default() -> Self {
        Self { bsp: true, vis: true, light: true, draft: false, texel_size: None }
    }
}

/// Compiles a level. One that leaks is compiled too, with its outside left open.
pub fn compile(source: &Source, options: &Options, progress: &Progress) -> Result<Compiled, Error> {
    Error::check_limit("brushes", source.brushes.len(), MAX_BRUSHES)?;
    let start = Instant::now();
    let (shapes, skipped) = shapes::Shapes::new(&source.brushes);
    csg::check_crowding(&shapes)?;
    let boundary = csg::structural_boundary(&shapes, progress)?;

    let (mut level, leak, buried) = if options.bsp {
        progress.begin(Step::Tree, 1);
        let filled = fill::fill_outside(&shapes, boundary, &source.occupants, progress)?;
        let pockets = pockets::find(&shapes, &filled, progress)?;
        let reachable = pockets.as_ref().map_or(&filled.partition, |pockets| &pockets.reachable);
        let faces =
            faces::build(&shapes, &filled.boundary, Some(reachable), &source.meshes, progress)?;
        let mut level = cells::assemble(&shapes, &filled, faces);
        level.solids.extend(pockets.into_iter().flat_map(|pockets| pockets.solids));
        (level, filled.leak, filled.buried)
    } else {
        let faces = faces::build(&shapes, &boundary, None, &source.meshes, progress)?;
        (cells::without_cells(&shapes, faces), None, Vec::new())
    };
    let mut seconds = Seconds { bsp: start.elapsed().as_secs_f64(), ..Seconds::default() };

    if options.vis {
        seconds.vis = level.add_visibility(progress)?;
    }
    if let Some(lighting) = source.lighting.as_ref().filter(|_| options.light) {
        seconds.light = level.add_light(lighting, options, progress)?.seconds;
    }
    Ok(Compiled { level, leak, skipped, buried, seconds })
}
