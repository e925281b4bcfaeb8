//! Finds the files that a model names.

use crate::Cause;
use embrasure_formats::{Files, file_name};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

pub(super) struct Beside<'a> {
    pub files: &'a Files,
    /// The model's own, if it is a loose file.
    folder: Option<&'a Path>,
    /// The model's, in the search path.
    pub name: &'a str,
    found: Mutex<BTreeSet<String>>,
}

impl<'a> Beside<'a> {
    pub fn new(files: &'a Files, folder: Option<&'a Path>, name: &'a str) -> Self {
        Self { files, folder, name, found: Mutex::new([name.to_owned()].into()) }
    }

    /// Follows the path if that stays in the folders that may be read, and otherwise looks for its
    /// file name alone.
    pub fn read(&self, written: &str) -> Result<Option<Vec<u8>>, Cause> {
        if let Some(folder) = self.folder
            && let Some(bytes) = self.files.follow(folder, written)?
        {
            return Ok(Some(bytes));
        }
        let own_folder = self.name.strip_suffix(file_name(self.name)).unwrap_or_default();
        let (from_model, short) = (|path: &str| format!("{own_folder}{path}"), file_name(written));
        let places = [
            from_model(written),
            written.to_owned(),
            from_model(short),
            from_model(&format!("textures/{short}")),
            short.to_owned(),
        ];
        for name in places {
            if let Some(bytes) = self.files.read(&name)? {
                self.found.lock().unwrap_or_else(PoisonError::into_inner).insert(name);
                return Ok(Some(bytes));
            }
        }
        Ok(None)
    }

    /// Like [`read`](Self::read), for a URI, which may hold the bytes itself. Nothing is ever fetched.
    pub fn read_uri(&self, uri: &str) -> Result<Option<Vec<u8>>, Cause> {
        if let Ok(data) = data_url::DataUrl::process(uri) {
            return Ok(Some(data.decode_to_vec().map_err(|_| "its data URI is damaged")?.0));
        }
        let decoded = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        self.read(&decoded)?.map_or_else(|| self.read(uri), |bytes| Ok(Some(bytes)))
    }

    /// The files of the search path that have been read, and the model.
    pub fn into_names(self) -> Vec<String> {
        self.found.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().collect()
    }
}
