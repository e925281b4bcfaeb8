//! Sets up where the files of a level are looked for.

use crate::{Cause, Error, LoadOptions, Report};
use embrasure_formats::miptex::Wad;
use embrasure_formats::{Files, doom, read_file};
use std::path::{Path, PathBuf};

#[derive(Default)]
pub(crate) struct Search {
    pub files: Files,
    /// Texture WADs that were given as data, each with its lower-case file name.
    pub wads: Vec<(String, Wad)>,
    /// Doom WADs that were given as data.
    pub doom_wads: Vec<doom::Wad>,
    /// The folder of the level's file.
    pub folder: Option<PathBuf>,
}

impl Search {
    /// Searches the data; and if `level` is a file, its game folder and then its own folder.
    pub fn new(
        options: &LoadOptions,
        level: Option<&Path>,
        report: &mut Report,
    ) -> Result<Self, Error> {
        let mut search = Self::default();
        options.data.iter().try_for_each(|place| search.add(place, report))?;
        let Some(level) = level else { return Ok(search) };
        let folder = folder_of(level).map_err(Error::at(level))?;
        let project = options.project.as_ref().and_then(|project| project.canonicalize().ok());
        if let Some(project) = project.filter(|project| folder.starts_with(project)) {
            search.files.allow(&project).map_err(Error::at(&project))?;
        }
        if !level.is_dir() {
            for place in game_folder(&folder).into_iter().chain([&*folder]) {
                search.add_folder(place, false, report)?;
            }
            search.folder = Some(folder);
        }
        Ok(search)
    }

    fn add_folder(
        &mut self,
        path: &Path,
        is_trusted: bool,
        report: &mut Report,
    ) -> Result<(), Error> {
        for (archive, cause) in self.files.add_folder(path, is_trusted).map_err(Error::at(path))? {
            report.warn(format!("{archive:?} is skipped: {cause}"));
        }
        Ok(())
    }

    /// Adds a folder, archive or WAD that the user has named.
    pub fn add(&mut self, path: &Path, report: &mut Report) -> Result<(), Error> {
        if path.is_dir() {
            self.add_folder(path, true, report)?;
        } else if doom::is_file(path) {
            self.doom_wads
                .push(read_file(path).and_then(doom::Wad::parse).map_err(Error::at(path))?);
        } else if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("wad")) {
            let wad = read_file(path).and_then(Wad::parse).map_err(Error::at(path))?;
            self.wads
                .push((path.file_name().unwrap_or_default().to_string_lossy().to_lowercase(), wad));
        } else {
            self.files.add_archive(path).map_err(Error::at(path))?;
        }
        Ok(())
    }
}

/// The real folder that a path is in, or that it is.
fn folder_of(path: &Path) -> Result<PathBuf, Cause> {
    if path.metadata()?.is_dir() {
        return Ok(path.canonicalize()?);
    }
    Ok(std::path::absolute(path)?.parent().ok_or("it is in no folder")?.canonicalize()?)
}

/// The folder above the nearest `maps` folder.
fn game_folder(folder: &Path) -> Option<&Path> {
    let is_maps =
        |above: &&Path| above.file_name().is_some_and(|name| name.eq_ignore_ascii_case("maps"));
    folder.ancestors().find(is_maps)?.parent()
}
