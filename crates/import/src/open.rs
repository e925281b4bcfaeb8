//! From a path to a level: picks the file and its importer.

use crate::level_file::LevelFile;
use crate::search::Search;
use crate::{Cause, CompiledMap, Error, Report, doom, map, models, quake, quake3};
use embrasure_compile::Progress;
use embrasure_formats::doom::{self as doom_wad, Wad};
use embrasure_formats::{emb, is_archive, quake_bsp, quake3_bsp, read_file};
use embrasure_scene::Level;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How to load a level.
#[derive(Debug, Clone, Default)]
pub struct LoadOptions {
    /// Which level of a game folder, archive or Doom WAD. Not needed if it holds only one.
    pub level: Option<String>,
    /// More folders, archives and WADs to look for textures in. Later ones override earlier ones,
    /// and the level's own folder and game folder override them all.
    pub data: Vec<PathBuf>,
    /// If the level lies below this folder, the paths that it names may lead anywhere in it.
    /// Otherwise they are kept to its own folder, its game folder and `data`.
    pub project: Option<PathBuf>,
    /// How a `.map` is compiled.
    pub compile: embrasure_compile::Options,
    /// Keep a clone to watch or cancel that compile from another thread.
    pub progress: Arc<Progress>,
}

/// A level and what went wrong on the way to it.
#[derive(Debug, Clone)]
pub struct Loaded {
    /// The level.
    pub level: Level,
    /// Warnings and missing textures.
    pub report: Report,
}

/// Whether the path is a folder, archive or Doom WAD, which holds levels, rather than a level.
pub fn holds_levels(path: &Path) -> bool {
    path.is_dir() || is_archive(path) || doom_wad::is_file(path)
}

/// Each level's name, and its marker in the WADs.
fn doom_levels<'a>(wads: impl IntoIterator<Item = &'a Wad>) -> BTreeMap<String, String> {
    wads.into_iter()
        .flat_map(Wad::level_names)
        .map(|name| (level_name(name), name.to_owned()))
        .collect()
}

/// Each compiled level's name, and its file in the folder or archive.
fn levels(path: &Path, report: &mut Report) -> Result<BTreeMap<String, String>, Error> {
    let mut search = Search::default();
    search.add(path, report)?;
    let places = [("", ".bsp"), ("maps", ".bsp"), ("", ".emb"), ("maps", ".emb")];
    let files = places.into_iter().flat_map(|(folder, end)| search.files.list(folder, end));
    Ok(files.map(|file| (level_name(&file), file)).chain(doom_levels(&search.doom_wads)).collect())
}

fn level_name(written: &str) -> String {
    written
        .to_lowercase()
        .trim_start_matches("maps/")
        .trim_end_matches(".bsp")
        .trim_end_matches(".emb")
        .to_owned()
}

/// The names of the levels in a game folder, archive or Doom WAD, sorted, and any warnings.
pub fn level_names(path: &Path) -> Result<(Vec<String>, Report), Error> {
    let mut report = Report::default();
    Ok((levels(path, &mut report)?.into_keys().collect(), report))
}

fn pick_level(
    mut levels: BTreeMap<String, String>,
    wanted: Option<&str>,
) -> Result<String, String> {
    let count = levels.len();
    match wanted {
        Some(name) => levels
            .remove(&level_name(name))
            .ok_or_else(|| format!("it has no level named {name:?}")),
        None => match levels.pop_first() {
            None => Err("it holds no levels".into()),
            Some((_, file)) if count == 1 => Ok(file),
            Some((name, _)) => Err(format!("it holds {count} levels; name one, such as {name:?}")),
        },
    }
}

/// Loads a level file, or a level from a game folder or archive. A `.map` is compiled on the way.
pub fn load(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Loaded, Error> {
    let (path, mut report) = (path.as_ref(), Report::default());
    let mut search = Search::new(options, Some(path), &mut report)?;
    if path.is_dir() || is_archive(path) {
        search.add(path, &mut report)?;
        let name = pick_level(levels(path, &mut report)?, options.level.as_deref())
            .map_err(Error::at(path))?;
        import_named(&name, &search, options, report)
            .map_err(|cause| Error::at(path)(format!("in {name:?}: {cause}")))
    } else {
        let bytes = read_file(path).map_err(Error::at(path))?;
        import(
            &bytes,
            &path.file_name().unwrap_or_default().to_string_lossy(),
            &search,
            options,
            report,
        )
        .map_err(Error::at(path))
    }
}

/// Loads the level called `name` from files that are in memory, such as ones built into a program.
pub fn load_from_memory(
    name: &str,
    files: &[(&str, &[u8])],
    options: &LoadOptions,
) -> Result<Loaded, Error> {
    let mut report = Report::default();
    let mut search = Search::new(options, None, &mut report)?;
    search.files.add_memory(files.iter().map(|(name, bytes)| (name, bytes.to_vec())));
    import_named(name, &search, options, report).map_err(Error::at(Path::new(name)))
}

/// Compiles a `.map` file, to be saved as a `.emb` level.
pub fn compile_map(path: impl AsRef<Path>, options: &LoadOptions) -> Result<CompiledMap, Error> {
    let (path, mut report) = (path.as_ref(), Report::default());
    let bytes = read_file(path).map_err(Error::at(path))?;
    let search = Search::new(options, Some(path), &mut report)?;
    if doom_wad::is_match(&bytes)
        || emb::is_match(&bytes)
        || quake_bsp::is_match(&bytes)
        || quake3_bsp::is_match(&bytes)
    {
        return Err(Error::at(path)("it is a compiled level, not a .map source"));
    }
    map::compile(&bytes, &search, options, report).map_err(Error::at(path))
}

fn import_named(
    name: &str,
    search: &Search,
    options: &LoadOptions,
    report: Report,
) -> Result<Loaded, Cause> {
    import(&search.files.read(name)?.ok_or("there is no such file")?, name, search, options, report)
}

/// A WAD may only change the look of a level that is in the data.
fn import_doom(
    wad: &Wad,
    search: &Search,
    options: &LoadOptions,
    report: &mut Report,
) -> Result<Level, Cause> {
    let wads: Vec<&Wad> = search.doom_wads.iter().chain([wad]).collect();
    let offered = if options.level.is_some() { &wads[..] } else { &[wad] };
    let name = pick_level(doom_levels(offered.iter().copied()), options.level.as_deref())?;
    Ok(doom::import(&wads, &name, report).map_err(|cause| format!("in {name:?}: {cause}"))?)
}

/// `name` is the level's file in the search path.
fn import(
    bytes: &[u8],
    name: &str,
    search: &Search,
    options: &LoadOptions,
    mut report: Report,
) -> Result<Loaded, Cause> {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let level = match bytes {
        _ if emb::is_match(bytes) => LevelFile::parse(bytes)?.into_level(&mut report)?,
        _ if quake_bsp::is_match(bytes) => quake::import(bytes, stem, search, &mut report)?,
        _ if quake3_bsp::is_match(bytes) => {
            quake3::import(bytes, stem, &search.files, &mut report)?
        }
        _ if doom_wad::is_match(bytes) => {
            import_doom(&Wad::parse(bytes.to_vec())?, search, options, &mut report)?
        }
        _ if extension.eq_ignore_ascii_case("map") => {
            let compiled = map::compile(bytes, search, options, report)?;
            report = compiled.report;
            compiled.file.into_level(&mut report)?
        }
        _ if models::is_model(bytes, name) => models::level(bytes, name, search, &mut report)?,
        [] => return Err("it is empty".into()),
        _ => return Err("it is not a level in a supported format".into()),
    };
    Ok(Loaded { level, report })
}
