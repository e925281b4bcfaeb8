//! Turns level files into the one [`Level`](embrasure_scene::Level): `.map` sources, our own `.emb`
//! files, the levels of Quake, Quake 2, Half-Life and Quake 3, loose or in game folders and
//! archives, and those of Doom WADs.

mod bsp_tree;
mod bundle;
mod classic;
mod doom;
mod entities;
mod images;
mod level_file;
mod lighting;
mod map;
mod models;
mod open;
mod patches;
mod quake;
mod quake3;
mod report;
mod revis;
mod scripts;
mod search;
mod sprites;
mod switches;
mod texture_list;

pub use map::CompiledMap;
pub use models::*;
pub use open::{
    LoadOptions, Loaded, compile_map, holds_levels, level_names, load, load_from_memory,
};
pub use report::Report;
pub use revis::{VisibilitySummary, recompute_visibility};

use std::path::{Path, PathBuf};

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Ends the message about a file that is in none of the places looked in.
const NOT_FOUND: &str = "was not found; --data adds a place to look";

/// The most WADs that a level may name, and the most material libraries that a model may.
const MAX_LIBRARIES: usize = 256;

/// A file that could not be read or written, and why.
#[derive(Debug, thiserror::Error)]
#[error("{file:?}: {}", report::one_line(&cause.to_string()))]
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

fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    embrasure_formats::write_file(path, bytes).map_err(Error::at(path))
}
