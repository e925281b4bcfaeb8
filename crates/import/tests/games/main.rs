//! The levels of Quake 2, Half-Life and Doom: small ones that are written here, and real ones.

mod doom;
mod quake_family;

use embrasure_import::{LoadOptions, Loaded, load_from_memory};

/// Loads the first file, with the others beside it.
fn open(files: &[(&str, &[u8])]) -> Result<Loaded, embrasure_import::Error> {
    load_from_memory(files[0].0, files, &LoadOptions::default())
}
