//! Compiles brushes to a BSP tree, portals and a PVS. No files; metres, Y up.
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

mod cells;
mod csg;
mod declared;
mod faces;
mod fill;
mod gates;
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

pub use declared::{Doorway, Room, declare};
pub use faces::shaded;
pub use gates::GateCutter;
pub use output::{BareLevel, Compiled, Leak, Seconds, SkippedBrush};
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

/// Which stages run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Options {
    /// Whether to compute the PVS. A level that is not sealed never gets one.
    pub vis: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { vis: true }
    }
}

/// Compiles a level. One that leaks is compiled too, with its outside left open.
pub fn compile(source: &Source, options: &Options, progress: &Progress) -> Result<Compiled, Error> {
    Error::check_limit("brushes", source.brushes.len(), MAX_BRUSHES)?;
    let start = Instant::now();
    let (shapes, skipped) = shapes::Shapes::new(&source.brushes);
    let boundary = csg::structural_boundary(&shapes, progress)?;

    progress.begin(Step::Tree, 1);
    let filled = fill::fill_outside(&shapes, boundary, &source.occupants, progress)?;

    let pockets = pockets::find(&shapes, &filled, progress)?;

    progress.begin(Step::Faces, 1);
    let reachable = pockets.as_ref().map_or(&filled.partition, |pockets| &pockets.reachable);
    let faces = faces::build(&shapes, &filled.boundary, reachable, &source.meshes, progress)?;
    let mut level = cells::assemble(&shapes, &filled, faces);
    level.solids.extend(pockets.into_iter().flat_map(|pockets| pockets.solids));
    let bsp = start.elapsed().as_secs_f64();

    let mut vis = 0.0;
    if options.vis && level.sealed {
        level.pvs = Some(visibility(level.cells.len(), &level.portals, progress)?);
        vis = start.elapsed().as_secs_f64() - bsp;
    }
    Ok(Compiled {
        level,
        leak: filled.leak,
        skipped,
        buried: filled.buried,
        seconds: Seconds { bsp, vis },
    })
}
