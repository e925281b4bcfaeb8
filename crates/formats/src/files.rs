//! The search path: one tree of names over folders, archives and bytes in memory.

use crate::archive::Archive;
use crate::disk::{MAX_FILE_BYTES, read_file_within, read_limited};
use crate::paths::{children, find_path, is_litter, leads_elsewhere, normalized};
use crate::{Result, error};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

/// Whether the name ends in `.pk3`, `.pak` or `.zip`.
pub fn is_archive(path: &Path) -> bool {
    path.extension().is_some_and(|end| {
        ["pk3", "pak", "zip"].iter().any(|known| end.eq_ignore_ascii_case(known))
    })
}

#[derive(Debug)]
enum Source {
    Folder(PathBuf),
    /// `group` is the place of the first archive of the same game folder.
    Archive {
        path: PathBuf,
        archive: Archive,
        group: usize,
    },
    Memory(BTreeMap<String, Vec<u8>>),
}

/// Where one file is.
enum Place<'a> {
    Loose(PathBuf),
    Packed(&'a Path, &'a Archive, usize),
    Memory(&'a [u8]),
}

/// Finds files by name, whatever their letter case or kind of slash. What is added later overrides
/// what was added earlier. No name or link leads outside the added and allowed folders.
#[derive(Debug, Default)]
pub struct Files {
    sources: Vec<Source>,
    /// Where a written path may lead.
    allowed: Vec<PathBuf>,
    /// The bytes that have been read or [spent](Self::spend).
    spent: AtomicU64,
    /// Each folder is listed once, as most look-ups are for names that are not there.
    listings: Mutex<HashMap<PathBuf, Arc<BTreeMap<String, PathBuf>>>>,
    /// The loose files and archives that have been read from.
    used: Mutex<BTreeSet<PathBuf>>,
}

impl Files {
    /// The most bytes that are read through one search path and decoded from that, together: 4 GiB.
    pub const MAX_TOTAL_BYTES: u64 = 1 << 32;

    /// Lets paths and links lead into a folder, without searching it.
    pub fn allow(&mut self, folder: &Path) -> Result<()> {
        self.allowed.push(folder.canonicalize()?);
        Ok(())
    }

    /// Adds a game folder: its PAK and PK3 archives in name order, then its loose files. Unless it
    /// `is_trusted`, an archive may not be a link that leads out of the allowed folders. Returns the
    /// archives that are left out, each with the reason.
    pub fn add_folder(
        &mut self,
        folder: &Path,
        is_trusted: bool,
    ) -> Result<Vec<(PathBuf, crate::Error)>> {
        self.allow(folder)?;
        let (mut failed, group) = (Vec::new(), self.sources.len());
        for (name, path) in children(folder) {
            if (name.ends_with(".pk3") || name.ends_with(".pak"))
                && path.is_file()
                && !is_litter(&name)
            {
                let added = match is_trusted || self.confined(&path).is_some() {
                    true => self.add_archive_to(group, &path),
                    false => Err(error!("it links out of the level's folders; --data allows it")),
                };
                failed.extend(added.err().map(|cause| (path, cause)));
            }
        }
        self.sources.push(Source::Folder(folder.canonicalize()?));
        Ok(failed)
    }

    /// Adds a PAK or zip archive.
    pub fn add_archive(&mut self, path: &Path) -> Result<()> {
        self.add_archive_to(self.sources.len(), path)
    }

    fn add_archive_to(&mut self, group: usize, path: &Path) -> Result<()> {
        self.sources.push(Source::Archive {
            path: path.to_owned(),
            archive: Archive::open(path)?,
            group,
        });
        Ok(())
    }

    /// Adds files that are already in memory.
    pub fn add_memory<N: AsRef<str>>(&mut self, files: impl IntoIterator<Item = (N, Vec<u8>)>) {
        let files = files.into_iter().map(|(name, bytes)| (normalized(name.as_ref()), bytes));
        self.sources.push(Source::Memory(files.collect()));
    }

    /// The bytes of the file, or `None` if there is no such file. A name that goes up or starts at
    /// the root is followed from each folder.
    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.read_within(name, MAX_FILE_BYTES)
    }

    /// Like [`read`](Self::read), but refuses a file of more than `limit` bytes unread.
    pub fn read_within(&self, written: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        let read = |place| match place {
            Place::Loose(path) => self.counted(&path, || read_file_within(&path, limit)),
            Place::Memory(bytes) => read_limited(bytes, bytes.len() as u64, limit),
            Place::Packed(path, archive, entry) => self
                .counted(path, || archive.read(entry, limit))
                .map_err(|cause| error!("in {path:?}: {cause}")),
        };
        self.place_of(written).map(read).transpose()
    }

    /// Whether [`read`](Self::read) would find the file.
    pub fn contains(&self, name: &str) -> bool {
        self.place_of(name).is_some()
    }

    fn place_of(&self, written: &str) -> Option<Place<'_>> {
        let name = normalized(written);
        self.sources.iter().rev().find_map(|source| match source {
            Source::Folder(root) => {
                let followed =
                    || leads_elsewhere(written).then(|| find_path(root, written)).flatten();
                self.confined(&self.descend(root, &name).or_else(followed)?).map(Place::Loose)
            }
            Source::Memory(files) => Some(Place::Memory(files.get(&name)?)),
            Source::Archive { path, archive, .. } => {
                Some(Place::Packed(path, archive, *archive.index.get(&name)?))
            }
        })
    }

    /// The bytes at a path from `folder`, if it leads to a file in the allowed folders. Of names
    /// that differ only in case, it takes the one that is written.
    pub fn follow(&self, folder: &Path, written: &str) -> Result<Option<Vec<u8>>> {
        let path = find_path(folder, written).and_then(|path| self.confined(&path));
        path.map(|path| self.counted(&path, || read_file_within(&path, MAX_FILE_BYTES))).transpose()
    }

    /// Counts bytes that are about to be decoded against [`MAX_TOTAL_BYTES`](Self::MAX_TOTAL_BYTES).
    /// Once that is passed, nothing more is read.
    pub fn spend(&self, bytes: u64) -> Result<()> {
        let (bytes, limit) = (bytes.min(Self::MAX_TOTAL_BYTES + 1), Self::MAX_TOTAL_BYTES);
        if self.spent.fetch_add(bytes, Relaxed) + bytes > limit {
            return Err(error!(
                "the files and images unpack to more than the limit of {limit} bytes"
            ));
        }
        Ok(())
    }

    /// The names of the files directly in `folder` that end in `suffix`, in lower case, ordered so
    /// that what a later file defines should win.
    ///
    /// That is the order of adding, then of names. Among the archives of one game folder it is
    /// reversed, as in Quake 3: a later archive replaces files, but does not redefine what an
    /// earlier one's files define.
    pub fn list(&self, folder: &str, suffix: &str) -> Vec<String> {
        let folder = normalized(folder);
        let mut ranks = BTreeMap::new();
        for (place, source) in self.sources.iter().enumerate() {
            let (names, group): (Vec<String>, _) = match source {
                Source::Folder(root) => {
                    let inside = self
                        .descend(root, &folder)
                        .map(|path| self.listing(path))
                        .unwrap_or_default();
                    (
                        inside.keys().map(|name| normalized(&format!("{folder}/{name}"))).collect(),
                        place,
                    )
                }
                Source::Archive { archive, group, .. } => (
                    archive.index.keys().filter(|name| name.ends_with(suffix)).cloned().collect(),
                    *group,
                ),
                Source::Memory(files) => (files.keys().cloned().collect(), place),
            };
            let is_wanted = |name: &String| {
                name.ends_with(suffix)
                    && !is_litter(name)
                    && name.rsplit_once('/').map_or("", |(f, _)| f) == folder
            };
            ranks.extend(
                names.into_iter().filter(is_wanted).map(|name| (name, (group, Reverse(place)))),
            );
        }
        let mut ranked: Vec<_> = ranks.into_iter().collect();
        ranked.sort_by_key(|(_, rank)| *rank);
        ranked.into_iter().map(|(name, _)| name).collect()
    }

    /// The loose files and archives that have been read from so far, in order of their paths.
    pub fn used(&self) -> Vec<PathBuf> {
        self.used.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    fn counted(&self, path: &Path, read: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        self.used.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
        self.spend(0)?;
        let bytes = read()?;
        self.spend(bytes.len() as u64).map(|()| bytes)
    }

    fn listing(&self, folder: PathBuf) -> Arc<BTreeMap<String, PathBuf>> {
        let mut listings = self.listings.lock().unwrap_or_else(PoisonError::into_inner);
        listings.entry(folder).or_insert_with_key(|folder| children(folder).into()).clone()
    }

    /// Follows a normalized name down from a folder. Listings hold no `..`, so it cannot go up.
    fn descend(&self, root: &Path, name: &str) -> Option<PathBuf> {
        let mut parts = name.split('/').filter(|part| !part.is_empty());
        parts.try_fold(root.to_owned(), |folder, part| self.listing(folder).get(part).cloned())
    }

    /// Where a path really leads, if that is a regular file inside one of the allowed folders.
    fn confined(&self, path: &Path) -> Option<PathBuf> {
        let path = path.canonicalize().ok()?;
        (path.is_file() && self.allowed.iter().any(|folder| path.starts_with(folder)))
            .then_some(path)
    }
}
