//! The search path: one tree of names over folders, archives and bytes in memory.

use crate::archive::Archive;
use crate::{Result, error};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// The largest file that is read, after unpacking: 1 GiB.
pub const MAX_FILE_BYTES: u64 = 1 << 30;

pub(crate) fn read_limited(reader: impl Read, claimed_size: u64) -> Result<Vec<u8>> {
    if claimed_size > MAX_FILE_BYTES {
        return Err(error!("{claimed_size} bytes are more than the limit of {MAX_FILE_BYTES}"));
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
    let metadata = std::fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(error!("it is not a regular file"));
    }
    read_limited(std::fs::File::open(path)?, metadata.len())
}

/// Whether the name ends in `.pk3`, `.pak` or `.zip`.
pub fn is_archive(path: &Path) -> bool {
    path.extension().is_some_and(|end| {
        ["pk3", "pak", "zip"].iter().any(|known| end.eq_ignore_ascii_case(known))
    })
}

/// Lower case, with single forward slashes between parts.
pub(crate) fn normalized(name: &str) -> String {
    let parts: Vec<&str> =
        name.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    parts.join("/").to_lowercase()
}

/// What is in a folder, by lower-case name.
fn children(folder: &Path) -> BTreeMap<String, PathBuf> {
    let mut paths: Vec<_> = std::fs::read_dir(folder).into_iter().flatten().flatten().collect();
    paths.sort_by_key(std::fs::DirEntry::file_name);
    paths
        .iter()
        .map(|entry| (entry.file_name().to_string_lossy().to_lowercase(), entry.path()))
        .collect()
}

/// Follows a path that was written on another machine, with either kind of slash and in any letter
/// case, to a regular file. A relative one starts from `folder`. Unlike a name given to [`Files`],
/// it may lead anywhere.
pub fn find_path(folder: &Path, written: &str) -> Option<PathBuf> {
    let step = |so_far: PathBuf, part: std::path::Component| {
        let exact = Some(so_far.join(part)).filter(|exact| exact.exists());
        exact.or_else(|| {
            children(&so_far).remove(&part.as_os_str().to_string_lossy().to_lowercase())
        })
    };
    Path::new(&written.replace('\\', "/"))
        .components()
        .try_fold(folder.to_owned(), step)
        .filter(|path| path.is_file())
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

/// Finds files by name, whatever their letter case or kind of slash. What is added later overrides
/// what was added earlier. No name or link leads outside the added folders.
#[derive(Debug, Default)]
pub struct Files {
    sources: Vec<Source>,
    /// Each folder is listed once, as most look-ups are for names that are not there.
    listings: Mutex<HashMap<PathBuf, Arc<BTreeMap<String, PathBuf>>>>,
    /// The loose files and archives that have been read from.
    used: Mutex<BTreeSet<PathBuf>>,
}

impl Files {
    /// Adds a folder's loose files only.
    pub fn add_loose(&mut self, folder: &Path) -> Result<()> {
        self.sources.push(Source::Folder(folder.canonicalize()?));
        Ok(())
    }

    /// Adds a game folder: its PAK and PK3 archives in name order, then its loose files. Returns
    /// the archives that could not be opened, each with the reason.
    pub fn add_folder(&mut self, folder: &Path) -> Result<Vec<(PathBuf, crate::Error)>> {
        let (mut failed, group) = (Vec::new(), self.sources.len());
        for (name, path) in children(folder) {
            if (name.ends_with(".pk3") || name.ends_with(".pak")) && path.is_file() {
                failed.extend(self.add_archive_to(group, &path).err().map(|cause| (path, cause)));
            }
        }
        self.add_loose(folder)?;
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

    /// The bytes of the file, or `None` if there is no such file.
    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let name = normalized(name);
        let found = self.sources.iter().rev().find_map(|source| match source {
            Source::Folder(root) => {
                self.loose_file(root, &name).map(|path| read_file(self.noted(&path)))
            }
            Source::Memory(files) => files.get(&name).cloned().map(Ok),
            Source::Archive { path, archive, .. } => {
                let bytes = archive.read(*archive.index.get(&name)?);
                let path = self.noted(path);
                Some(bytes.map_err(|cause| error!("in {path:?}: {cause}")))
            }
        });
        found.transpose()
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
                name.ends_with(suffix) && name.rsplit_once('/').map_or("", |(f, _)| f) == folder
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

    fn noted<'a>(&self, path: &'a Path) -> &'a Path {
        self.used.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
        path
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

    fn loose_file(&self, root: &Path, name: &str) -> Option<PathBuf> {
        self.allowed(&self.descend(root, name)?)
    }

    /// Where a path really leads, if that is a regular file inside one of the added folders.
    pub fn allowed(&self, path: &Path) -> Option<PathBuf> {
        let path = path.canonicalize().ok()?;
        let holds =
            |source: &Source| matches!(source, Source::Folder(folder) if path.starts_with(folder));
        (path.is_file() && self.sources.iter().any(holds)).then_some(path)
    }
}
