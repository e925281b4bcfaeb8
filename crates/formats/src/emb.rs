//! The container of `.emb` level files: a checked header, then tagged chunks of plain values.
//! `docs/emb-format.md` describes what the chunks hold.

use crate::binary::{record, slice};
use crate::{Result, error};
use bytemuck::Pod;

/// The version that is written, and the highest that is read.
pub const VERSION: u32 = 1;
const MAGIC: &[u8; 8] = b"\x89EMB\r\n\x1a\n";
const HEADER_BYTES: usize = 16;

/// Whether the bytes start like this format.
pub fn is_match(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC[..4])
}

/// Builds a file.
#[derive(Debug, Clone)]
pub struct Writer(Vec<u8>);

impl Default for Writer {
    fn default() -> Self {
        Self([&MAGIC[..], &VERSION.to_le_bytes(), &[0; 4]].concat())
    }
}

impl Writer {
    /// Writes a chunk with whatever `body` writes.
    pub fn chunk(&mut self, tag: &[u8; 4], body: impl FnOnce(&mut Self)) {
        self.value(*tag);
        let length_at = self.0.len();
        self.value(0u32);
        body(self);
        let length = (self.0.len() - length_at - 4) as u32;
        self.0[length_at..][..4].copy_from_slice(&length.to_le_bytes());
    }

    /// Writes one value.
    pub fn value<T: Pod>(&mut self, value: T) {
        self.0.extend_from_slice(bytemuck::bytes_of(&value));
    }

    /// Writes a count, then the values.
    pub fn values<T: Pod>(&mut self, values: &[T]) {
        self.value(values.len() as u32);
        self.0.extend_from_slice(bytemuck::cast_slice(values));
    }

    /// Writes a count, then each item with `write`.
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        let items = items.into_iter();
        self.value(items.len() as u32);
        items.for_each(|item| write(self, item));
    }

    /// The whole file, with its checksum. Fails if it would be too large to read back.
    pub fn finish(mut self) -> Result<Vec<u8>> {
        if self.0.len() as u64 > crate::MAX_FILE_BYTES {
            return Err(error!(
                "it would be larger than the limit of {} bytes",
                crate::MAX_FILE_BYTES
            ));
        }
        let checksum = crc32fast::hash(&self.0[HEADER_BYTES..]);
        self.0[HEADER_BYTES - 4..HEADER_BYTES].copy_from_slice(&checksum.to_le_bytes());
        Ok(self.0)
    }
}

/// Reads what a [`Writer`] wrote into one chunk.
#[derive(Debug, Clone)]
pub struct Reader<'a> {
    rest: &'a [u8],
    name: String,
}

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let taken = slice(self.rest, 0, length, &self.name)?;
        self.rest = &self.rest[length..];
        Ok(taken)
    }

    /// Reads one value.
    pub fn value<T: Pod>(&mut self) -> Result<T> {
        self.take(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    /// Reads a count, then that many values.
    pub fn values<T: Pod>(&mut self) -> Result<Vec<T>> {
        let count: u32 = self.value()?;
        self.take((count as usize).saturating_mul(size_of::<T>())).map(bytemuck::pod_collect_to_vec)
    }

    /// Reads a count, then that many bytes of text.
    pub fn text(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy_owned(self.values()?))
    }

    /// Reads a count, then that many items with `read`, which must take at least a byte each time.
    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.value::<u32>()?).map(|_| read(self)).collect()
    }

    /// Reads a number, and returns the option at that place.
    pub fn one_of<T: Copy>(&mut self, options: &[T]) -> Result<T> {
        let number: u32 = self.value()?;
        options
            .get(number as usize)
            .copied()
            .ok_or_else(|| error!("the {} has the unknown value {number}", self.name))
    }
}

/// The chunks of a file whose header and checksum are right.
#[derive(Debug, Clone)]
pub struct Chunks<'a>(std::collections::HashMap<[u8; 4], &'a [u8]>);

impl<'a> Chunks<'a> {
    /// A chunk that is not `known` is skipped if its tag starts in lower case, and refused if not.
    pub fn parse(bytes: &'a [u8], known: &[&[u8; 4]]) -> Result<Self> {
        let [version, checksum]: [u32; 2] = record(bytes, MAGIC.len(), "header")?;
        if !bytes.starts_with(MAGIC) {
            return Err(error!("its header is damaged; was it copied as text?"));
        }
        if version != VERSION {
            return Err(error!(
                "it has format version {version}, and this release reads version {VERSION}"
            ));
        }
        let mut reader = Reader { rest: &bytes[HEADER_BYTES..], name: "list of chunks".into() };
        if crc32fast::hash(reader.rest) != checksum {
            return Err(error!("its checksum is wrong; the file is cut short or damaged"));
        }
        let mut chunks = std::collections::HashMap::new();
        while !reader.rest.is_empty() {
            let (tag, length): ([u8; 4], u32) = (reader.value()?, reader.value()?);
            let body = reader.take(length as usize)?;
            if known.contains(&&tag) {
                chunks.insert(tag, body);
            } else if !tag[0].is_ascii_lowercase() {
                return Err(error!(
                    "it needs a later release, for its chunk \"{}\"",
                    tag.escape_ascii()
                ));
            }
        }
        Ok(Self(chunks))
    }

    /// A chunk that may be absent.
    pub fn optional(&self, tag: &[u8; 4]) -> Option<Reader<'a>> {
        self.0.get(tag).map(|rest| Reader { rest, name: format!("{} chunk", tag.escape_ascii()) })
    }

    /// A chunk that must be there.
    pub fn get(&self, tag: &[u8; 4]) -> Result<Reader<'a>> {
        self.optional(tag).ok_or_else(|| error!("it has no {} chunk", tag.escape_ascii()))
    }
}
