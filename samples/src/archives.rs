//! PAK and PK3 archives.

use crate::{bytes, padded};
use std::io::{Cursor, Write};

/// A PAK of these names and contents.
pub fn pak(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut offset = 12 + files.len() * 64;
    let mut file = bytes![*b"PACK", 12, files.len() as u32 * 64];
    for (name, content) in files {
        file.extend(bytes![padded::<56>(name), offset as u32, content.len() as u32]);
        offset += content.len();
    }
    file.extend(files.iter().flat_map(|(_, content)| *content));
    file
}

/// A zip file of these names and contents.
pub fn pk3(files: &[(&str, &[u8])]) -> Vec<u8> {
    let write = || -> zip::result::ZipResult<_> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, content) in files {
            zip.start_file(name, zip::write::SimpleFileOptions::default())?;
            zip.write_all(content)?;
        }
        zip.finish()
    };
    write().expect("the names differ").into_inner()
}
