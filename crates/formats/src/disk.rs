//! Reads and writes single files.

use crate::{Result, error};
use std::io::{Read, Write};
use std::path::Path;

/// The largest file that is read, after unpacking: 1 GiB.
pub const MAX_FILE_BYTES: u64 = 1 << 30;

pub(crate) fn read_limited(reader: impl Read, claimed_size: u64, limit: u64) -> Result<Vec<u8>> {
    if claimed_size > limit {
        return Err(error!("{claimed_size} bytes are more than the limit of {limit}"));
    }
    // The claim is only trusted so far: the rest grows with what is really there.
    let mut bytes = Vec::with_capacity(claimed_size.min(1 << 24) as usize + 1);
    reader.take(claimed_size + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > claimed_size {
        return Err(error!("it is longer than its stated {claimed_size} bytes"));
    }
    Ok(bytes)
}

/// Reads a regular file of at most [`MAX_FILE_BYTES`].
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    read_file_within(path, MAX_FILE_BYTES)
}

pub(crate) fn read_file_within(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let metadata = std::fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(error!("it is not a regular file"));
    }
    read_limited(std::fs::File::open(path)?, metadata.len(), limit)
}

/// Replaces a file in one step, so that it is either whole or as it was. A device or pipe is only
/// written to.
pub fn write_file(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    // The system says why a folder's name cannot be written to.
    let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
    if names_folder || path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return std::fs::write(path, bytes);
    }
    let mut file = atomic_write_file::AtomicWriteFile::open(path)?;
    file.write_all(bytes)?;
    file.commit()
}
