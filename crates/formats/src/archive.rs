//! PK3 (zip) and PAK archives.

use crate::binary::{Span, record, records, terminated};
use crate::files::{normalized, read_limited};
use crate::{Result, error};
use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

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

fn read_span(file: &mut File, span: Span) -> Result<Vec<u8>> {
    file.seek(SeekFrom::Start(span.offset.into()))?;
    let bytes = read_limited(file.take(span.length.into()), span.length.into())?;
    if bytes.len() < span.length as usize {
        return Err(error!("the archive is cut short"));
    }
    Ok(bytes)
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = File::open(path)?;
        let header = read_span(&mut file, Span { offset: 0, length: 12 })?;
        let (names, reader): (Vec<String>, _) = if header.starts_with(b"PACK") {
            let directory = read_span(&mut file, record(&header, 4, "header")?)?;
            let entries: Vec<PakEntry> = records(&directory, "directory")?;
            let (names, spans) =
                entries.iter().map(|entry| (terminated(&entry.name), entry.span)).unzip();
            (names, Reader::Pak(file, spans))
        } else {
            let zip =
                zip::ZipArchive::new(BufReader::new(file)).map_err(|cause| error!("{cause}"))?;
            (zip.file_names_raw().map(terminated).collect(), Reader::Zip(zip))
        };
        let index = names.iter().map(|name| normalized(name)).zip(0..).collect();
        Ok(Self { index, reader: Mutex::new(reader) })
    }

    pub fn read(&self, place: usize) -> Result<Vec<u8>> {
        match &mut *self.reader.lock().unwrap_or_else(PoisonError::into_inner) {
            Reader::Pak(file, spans) => read_span(file, spans[place]),
            Reader::Zip(zip) => {
                let entry = zip.by_index(place).map_err(|cause| error!("{cause}"))?;
                let size = entry.size();
                read_limited(entry, size)
            }
        }
    }
}
