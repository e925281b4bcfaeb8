//! Finds the texture WADs that a map names.

use crate::search::Search;
use crate::{Cause, MAX_LIBRARIES, NOT_FOUND, Report};
use embrasure_formats::miptex::Wad;
use embrasure_formats::{MAX_FILE_BYTES, file_name, find_path, read_file};
use embrasure_scene::Entity;
use rayon::prelude::*;
use std::path::PathBuf;

fn by_path(written: &str, search: &Search) -> Option<PathBuf> {
    find_path(search.folder.as_ref()?, written)
}

/// By its path from the map's folder, then in the search path: by its path, then its file name.
fn find(written: &str, search: &Search) -> Result<Option<Vec<u8>>, Cause> {
    if let Some(path) = by_path(written, search) {
        search.files.spend(path.metadata()?.len().min(MAX_FILE_BYTES))?;
        return Ok(Some(read_file(&path)?));
    }
    let name = file_name(written);
    let places = [
        written.to_owned(),
        name.to_owned(),
        format!("wads/{name}"),
        format!("gfx/{name}"),
        format!("textures/{name}"),
    ];
    Ok(places.iter().find_map(|place| search.files.read(place).transpose()).transpose()?)
}

/// Those given as data, then those of the `wad` key. A later one overrides an earlier one. With
/// them come the paths of those that are not in the search path.
pub(crate) fn load(
    world: &Entity,
    search: &Search,
    report: &mut Report,
) -> (Vec<Wad>, Vec<PathBuf>) {
    let key = world.get("wad").or(world.get("_wad")).unwrap_or_default();
    let mut seen = std::collections::HashSet::new();
    let mut names: Vec<&str> = key
        .split(';')
        .map(str::trim)
        .filter(|name| !name.is_empty() && seen.insert(*name))
        .collect();
    if names.len() > MAX_LIBRARIES {
        report.warn(format!("WADs past the limit of {MAX_LIBRARIES} are not used"));
        names.truncate(MAX_LIBRARIES);
    }
    let open = |name: &&str| -> Result<Wad, Cause> {
        Ok(Wad::parse(find(name, search)?.ok_or_else(|| format!("it {NOT_FOUND}"))?)?)
    };
    let is_given =
        |name: &str| search.wads.iter().any(|(given, _)| name.to_lowercase().ends_with(given));

    let mut wads: Vec<Wad> = search.wads.iter().map(|(_, wad)| wad.clone()).collect();
    for (name, opened) in names.iter().zip(names.par_iter().map(open).collect::<Vec<_>>()) {
        match opened {
            Ok(wad) => wads.push(wad),
            Err(_) if is_given(name) => {}
            Err(cause) => _ = report.warn(format!("WAD {name:?} is not used: {cause}")),
        }
    }
    (wads, names.iter().filter_map(|name| by_path(name, search)).collect())
}
