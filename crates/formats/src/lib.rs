//! Readers that turn bytes into checked structs mirroring each file format, and the search path
//! that finds those bytes in folders and archives.
//!
//! Every index in a returned struct is in range. Coordinates are the file's own.

#[cfg(target_endian = "big")]
compile_error!("records are read in place, which needs a little-endian target");

mod archive;
mod binary;
mod disk;
pub mod doom;
pub mod emb;
pub mod entities;
mod files;
pub mod gltf;
pub mod map;
pub mod miptex;
pub mod obj;
mod paths;
pub mod portal_file;
pub mod quake3_bsp;
pub mod quake_bsp;
mod scanner;
pub mod shader_script;
pub mod zero_runs;

pub use disk::{MAX_FILE_BYTES, read_file, write_file};
pub use files::{Files, is_archive};
pub use paths::{file_name, find_path, leads_elsewhere};

/// Why something could not be read. Text from a file is quoted, with control codes escaped.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self(error.to_string())
    }
}

/// The result of every reader.
pub type Result<T> = std::result::Result<T, Error>;

/// Makes an [`Error`] from a format string.
macro_rules! error {
    ($($message:tt)+) => { $crate::Error(format!($($message)+)) };
}
pub(crate) use error;

/// Bytes as text. A byte order mark is obeyed; what is no text becomes replacement characters.
pub fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
