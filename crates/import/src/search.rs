//! Sets up where the files of a level are looked for.

use crate::{Cause, Error, Report};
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
    /// Searches `data`; and if `level` is a file, its game folder and then its own folder.
    pub fn new(data: &[PathBuf], level: Option<&Path>, report: &mut Report) -> Result<Self, Error> {
        let mut search = Self::default();
        let mut around = Vec::new();
        if let Some(level) = level.filter(|level| !level.is_dir()) {
            around = surroundings(level).map_err(Error::at(level))?;
            search.folder = around.last().cloned();
        }
        data.iter().chain(&around).try_for_each(|place| search.add(place, report))?;
        Ok(search)
    }

    /// Adds a folder, archive or WAD.
    pub fn add(&mut self, path: &Path, report: &mut Report) -> Result<(), Error> {
        if path.is_dir() {
            for (archive, cause) in self.files.add_folder(path).map_err(Error::at(path))? {
                report.warn(format!("{archive:?} is skipped: {cause}"));
            }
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

/// The folder above the nearest `maps` folder that holds a file, then the file's own.
fn surroundings(file: &Path) -> Result<Vec<PathBuf>, Cause> {
    file.metadata()?;
    let folder = std::path::absolute(file)?.parent().ok_or("it is in no folder")?.canonicalize()?;
    let maps = folder
        .ancestors()
        .find(|above| above.file_name().is_some_and(|name| name.eq_ignore_ascii_case("maps")));
    let game = maps.and_then(Path::parent).map(Path::to_owned);
    Ok(game.into_iter().chain([folder]).collect())
}
