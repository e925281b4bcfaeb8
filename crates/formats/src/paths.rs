//! Paths as files write them: with either slash, in any letter case, from any machine.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use unicode_normalization::UnicodeNormalization;

/// One spelling for all letter cases, and for both ways of writing an accent.
fn folded(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { name.to_lowercase().nfc().collect() }
}

/// Folded, with single forward slashes between parts, and `..` only at the start.
pub(crate) fn normalized(name: &str) -> String {
    let mut parts = Vec::new();
    for part in name.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    folded(&parts.join("/"))
}

/// What macOS leaves beside each file on foreign disks and in zip files.
pub(crate) fn is_litter(name: &str) -> bool {
    file_name(name).starts_with("._")
}

/// The last part of a written path.
pub fn file_name(written: &str) -> &str {
    written.rsplit(['/', '\\', ':']).next().unwrap_or(written)
}

/// Whether a written path starts at a root, a drive or a URL, or goes up.
pub fn leads_elsewhere(written: &str) -> bool {
    written.starts_with(['/', '\\'])
        || written.contains(':')
        || written.split(['/', '\\']).any(|part| part == "..")
}

/// What is in a folder, by folded name.
pub(crate) fn children(folder: &Path) -> BTreeMap<String, PathBuf> {
    let mut paths: Vec<_> = std::fs::read_dir(folder).into_iter().flatten().flatten().collect();
    paths.sort_by_key(std::fs::DirEntry::file_name);
    paths.iter().map(|entry| (folded(&entry.file_name().to_string_lossy()), entry.path())).collect()
}

/// Follows a written path to a regular file. A relative one starts from `folder`. Unlike a name
/// given to [`Files`](crate::Files), it may lead anywhere on this machine.
pub fn find_path(folder: &Path, written: &str) -> Option<PathBuf> {
    let step = |so_far: PathBuf, part: std::path::Component| {
        let exact = Some(so_far.join(part)).filter(|exact| exact.exists());
        exact.or_else(|| children(&so_far).remove(&folded(&part.as_os_str().to_string_lossy())))
    };
    // Windows would call the host that such a path names, even to see whether it exists.
    let written = Some(written.replace('\\', "/")).filter(|path| !path.starts_with("//"))?;
    Path::new(&written).components().try_fold(folder.to_owned(), step).filter(|path| path.is_file())
}
