//! Turns level files into the one [`Level`](embrasure_scene::Level): Quake (BSP 29, BSP2) and
//! Quake 3 (IBSP 46) levels, loose or in game folders and archives.

mod atlas;
mod bsp_tree;
mod classic;
mod entities;
mod images;
mod lighting;
mod open;
mod patches;
mod quake;
mod quake3;
mod report;
mod scripts;
mod sprites;

pub use open::{LoadOptions, Loaded, holds_levels, level_names, load};
pub use report::Report;

use std::path::{Path, PathBuf};

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// A file that could not be read or written, and why.
#[derive(Debug, thiserror::Error)]
#[error("{file:?}: {cause}")]
pub struct Error {
    /// The file or folder.
    pub file: PathBuf,
    /// What is wrong with it.
    pub cause: Box<dyn std::error::Error + Send + Sync>,
}

impl Error {
    fn at<E: Into<Cause>>(file: &Path) -> impl FnOnce(E) -> Self {
        move |cause| Self { file: file.to_owned(), cause: cause.into() }
    }
}
