//! Tells which changes on disk call for a reload. Editors replace files, so folders are watched.

use crate::cli::SourceArgs;
use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// How the files that a level draws on end.
const ASSETS: [&str; 16] = [
    "png", "jpg", "jpeg", "tga", "bmp", "pcx", "wal", "wad", "pak", "pk3", "shader", "lit", "mtl",
    "bin", "glb", "gltf",
];
/// How the window's own screenshots begin.
pub const SCREENSHOT_PREFIX: &str = "embrasure-";

/// What a load has read.
#[derive(Default)]
pub struct Inputs {
    pub files: Vec<PathBuf>,
    /// Whether no other file could make a difference.
    pub is_complete: bool,
}

pub struct Watch {
    _watcher: RecommendedWatcher,
    files: HashSet<PathBuf>,
    is_complete: bool,
    /// Whether it is a folder of levels.
    is_folder: bool,
}

/// The names by which events may know a file: in its real folder, and at the end of its link.
fn real_names(file: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let in_real_folder = || {
        Some(std::path::absolute(file).ok()?.parent()?.canonicalize().ok()?.join(file.file_name()?))
    };
    in_real_folder().into_iter().chain(file.canonicalize().ok())
}

impl Watch {
    pub fn new(
        source: &SourceArgs,
        inputs: &Inputs,
        handler: impl notify::EventHandler,
    ) -> notify::Result<Self> {
        let given = source.file.iter().chain(&source.build.data);
        let files: HashSet<PathBuf> =
            given.clone().chain(&inputs.files).flat_map(|file| real_names(file)).collect();
        let folder_of = |file: &PathBuf| {
            if file.is_dir() { Some(file.clone()) } else { file.parent().map(Path::to_owned) }
        };
        let mut folders: BTreeMap<PathBuf, RecursiveMode> = files
            .iter()
            .filter_map(folder_of)
            .map(|folder| (folder, RecursiveMode::NonRecursive))
            .collect();
        // Where a texture that is missing may turn up.
        for own in given
            .flat_map(|file| real_names(file))
            .filter_map(|file| folder_of(&file))
            .filter(|_| !inputs.is_complete)
        {
            let maps = own.ancestors().find(|above| {
                above.file_name().is_some_and(|name| name.eq_ignore_ascii_case("maps"))
            });
            for root in maps.and_then(Path::parent).into_iter().chain([&*own]) {
                folders.extend(
                    [root.to_owned(), root.join("maps"), root.join("scripts")]
                        .map(|folder| (folder, RecursiveMode::NonRecursive)),
                );
                folders.insert(root.join("textures"), RecursiveMode::Recursive);
            }
        }
        let mut watcher = notify::recommended_watcher(handler)?;
        for (folder, &mode) in folders.iter().filter(|(folder, _)| folder.is_dir()) {
            watcher.watch(folder, mode)?;
        }
        let is_folder = source.file.as_ref().is_some_and(|file| file.is_dir());
        Ok(Self { _watcher: watcher, files, is_complete: inputs.is_complete, is_folder })
    }

    pub fn matters(&self, event: &Event) -> bool {
        let is_change = match event.kind {
            // Loading reads the files, which must not start another load.
            EventKind::Access(access) => access == AccessKind::Close(AccessMode::Write),
            kind => !matches!(kind, EventKind::Modify(ModifyKind::Metadata(_))),
        };
        let may_be_used = |path: &PathBuf| {
            let end = path.extension().and_then(OsStr::to_str).unwrap_or_default().to_lowercase();
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_new_folder = matches!(event.kind, EventKind::Create(_))
                && path.is_dir()
                && path.iter().any(|part| part == "textures");
            (ASSETS.contains(&&*end) && !name.starts_with(SCREENSHOT_PREFIX))
                || (self.is_folder && ["bsp", "emb"].contains(&&*end))
                || is_new_folder
        };
        let is_used = |path| self.files.contains(path) || (!self.is_complete && may_be_used(path));
        event.need_rescan() || (is_change && event.paths.iter().any(is_used))
    }
}
