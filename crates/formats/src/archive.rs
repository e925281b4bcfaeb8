//! PK3 (zip) and PAK archives.

use crate::binary::{Span, record, records, terminated};
use crate::disk::read_limited;
use crate::paths::{is_litter, normalized};
use crate::{Result, error};
use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

/// The most bytes in a PAK's directory: a million files.
const MAX_DIRECTORY_BYTES: u64 = 1 << 26;

#[derive(Debug)]
enum Reader {
    Zip(zip::ZipArchive<BufReader<File>>),
    Pak(File, Vec<Span>),
}

#[derive(Debug)]
pub(crate) struct Archive {
    /// Normalized names, and their places in the reader.
    pub index: HashMap<String, usize>,
    reader: Mutex<Reader>,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct PakEntry {
    name: [u8; 56],
    span: Span,
}

fn read_span(file: &mut File, span: Span, limit: u64) -> Result<Vec<u8>> {
    file.seek(SeekFrom::Start(span.offset.into()))?;
    let bytes = read_limited(file.take(span.length.into()), span.length.into(), limit)?;
    if bytes.len() < span.length as usize {
        return Err(error!("the archive is cut short"));
    }
    Ok(bytes)
}

/// The `mine/` of a game folder that was zipped whole, with all its levels in `mine/maps/`.
fn wrapping_folder(names: &[String]) -> Option<&str> {
    let mut levels = names
        .iter()
        .filter(|name| !is_litter(name) && (name.ends_with(".bsp") || name.ends_with(".emb")));
    let first = levels.next()?;
    let folder = &first[..=first.find("/maps/")?];
    levels.all(|name| name.starts_with(folder)).then_some(folder)
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        // Opening a pipe would wait for ever.
        if !path.metadata()?.is_file() {
            return Err(error!("it is not a regular file"));
        }
        let mut file = File::open(path)?;
        let header = read_span(&mut file, Span { offset: 0, length: 12 }, 12)?;
        let (names, reader): (Vec<String>, _) = if header.starts_with(b"PACK") {
            let directory =
                read_span(&mut file, record(&header, 4, "header")?, MAX_DIRECTORY_BYTES)?;
            let entries: Vec<PakEntry> = records(&directory, "directory")?;
            let (names, spans) =
                entries.iter().map(|entry| (terminated(&entry.name), entry.span)).unzip();
            (names, Reader::Pak(file, spans))
        } else {
            let zip = zip::ZipArchive::new(BufReader::new(file))
                .map_err(|cause| error!("it is no archive, or is cut short: {cause}"))?;
            (zip.file_names_raw().map(terminated).collect(), Reader::Zip(zip))
        };
        let names: Vec<String> = names.iter().map(|name| normalized(name)).collect();
        let wrapper = wrapping_folder(&names).unwrap_or_default();
        let unwrapped = names.iter().map(|name| name.trim_prefix(wrapper).into());
        let index = unwrapped.zip(0..).collect();
        Ok(Self { index, reader: Mutex::new(reader) })
    }

    pub fn read(&self, place: usize, limit: u64) -> Result<Vec<u8>> {
        match &mut *self.reader.lock().unwrap_or_else(PoisonError::into_inner) {
            Reader::Pak(file, spans) => read_span(file, spans[place], limit),
            Reader::Zip(zip) => {
                let entry = zip.by_index(place).map_err(|cause| error!("{cause}"))?;
                let size = entry.size();
                read_limited(entry, size, limit)
            }
        }
    }
}
