//! From a path to a level: sets up the search path and picks the importer.

use crate::{Cause, Error, Report, quake, quake3};
use embrasure_formats::{Files, is_archive, quake_bsp, quake3_bsp, read_file};
use embrasure_scene::Level;
use std::path::{Path, PathBuf};

/// How to load a level.
#[derive(Debug, Clone, Default)]
pub struct LoadOptions {
    /// Which level of a game folder or archive. Not needed if it holds only one.
    pub level: Option<String>,
    /// More folders and archives to look for textures in. Later ones override earlier ones, and
    /// the level's own folder and game folder override them all.
    pub data: Vec<PathBuf>,
}

/// A level and what went wrong on the way to it.
#[derive(Debug, Clone)]
pub struct Loaded {
    /// The level.
    pub level: Level,
    /// Warnings and missing textures.
    pub report: Report,
}

/// Whether the path is a folder or archive, which holds levels, rather than a level.
pub fn holds_levels(path: &Path) -> bool {
    path.is_dir() || is_archive(path)
}

fn add(files: &mut Files, path: &Path, report: &mut Report) -> Result<(), Error> {
    if path.is_dir() {
        for (archive, cause) in files.add_folder(path).map_err(Error::at(path))? {
            report.warn(format!("{archive:?} is skipped: {cause}"));
        }
        Ok(())
    } else {
        files.add_archive(path).map_err(Error::at(path))
    }
}

/// The names of the levels in a game folder or archive, sorted, and any warnings.
pub fn level_names(path: &Path) -> Result<(Vec<String>, Report), Error> {
    let (mut files, mut report) = (Files::default(), Report::default());
    add(&mut files, path, &mut report)?;
    let found = ["maps", ""].into_iter().flat_map(|folder| files.list(folder, ".bsp"));
    let names =
        found.map(|name| name.trim_start_matches("maps/").trim_end_matches(".bsp").to_owned());
    Ok((names.collect::<std::collections::BTreeSet<_>>().into_iter().collect(), report))
}

/// The folder of a file, and the one above the nearest `maps` folder that holds it.
fn surroundings(file: &Path) -> Result<Vec<PathBuf>, Cause> {
    let folder = std::path::absolute(file)?.parent().ok_or("it is in no folder")?.canonicalize()?;
    let maps = folder
        .ancestors()
        .find(|above| above.file_name().is_some_and(|name| name.eq_ignore_ascii_case("maps")));
    let game = maps.and_then(Path::parent).map(Path::to_owned);
    Ok(game.into_iter().chain([folder]).collect())
}

/// Loads a level file, or a level from a game folder or archive.
pub fn load(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Loaded, Error> {
    let path = path.as_ref();
    path.metadata().map_err(Error::at(path))?;
    let (mut files, mut report) = (Files::default(), Report::default());
    let around =
        if path.is_dir() { Vec::new() } else { surroundings(path).map_err(Error::at(path))? };
    for place in options.data.iter().chain(&around) {
        add(&mut files, place, &mut report)?;
    }
    let level = if holds_levels(path) {
        add(&mut files, path, &mut report)?;
        let name =
            pick_level(&level_names(path)?.0, options.level.as_deref()).map_err(Error::at(path))?;
        let read = |stem: String| {
            files.read(&format!("{stem}.bsp")).transpose().map(|bytes| (stem, bytes))
        };
        let mut import = || -> Result<Level, Cause> {
            let (stem, bytes) = read(format!("maps/{name}"))
                .or_else(|| read(name.clone()))
                .ok_or("it cannot be read")?;
            import(&bytes?, &stem, &files, &mut report)
        };
        import().map_err(|cause| format!("level {name:?}: {cause}")).map_err(Error::at(path))?
    } else {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let bytes = read_file(path).map_err(Error::at(path))?;
        import(&bytes, &stem, &files, &mut report).map_err(Error::at(path))?
    };
    Ok(Loaded { level, report })
}

fn pick_level(names: &[String], wanted: Option<&str>) -> Result<String, Cause> {
    let wanted = wanted.map(|name| {
        name.to_lowercase().trim_start_matches("maps/").trim_end_matches(".bsp").to_owned()
    });
    match (wanted, names) {
        (_, []) => Err("it holds no levels".into()),
        (None, [only]) => Ok(only.clone()),
        (None, _) => {
            Err(format!("it holds {} levels; name one, such as {:?}", names.len(), names[0]).into())
        }
        (Some(name), _) if names.contains(&name) => Ok(name),
        (Some(name), _) => Err(format!("it has no level named {name:?}").into()),
    }
}

fn import(bytes: &[u8], stem: &str, files: &Files, report: &mut Report) -> Result<Level, Cause> {
    match bytes {
        _ if quake_bsp::is_match(bytes) => quake::import(bytes, stem, files, report),
        _ if quake3_bsp::is_match(bytes) => quake3::import(bytes, stem, files, report),
        [30, 0, 0, 0, ..] => Err("it is a Half-Life level (BSP 30), which is not supported".into()),
        [b'I' | b'Q', b'B', b'S', b'P', 38, ..] => {
            Err("it is a Quake 2 level, which is not supported".into())
        }
        [] => Err("it is empty".into()),
        _ => Err("it is not a level in a supported format".into()),
    }
}
