//! What went wrong without stopping the load.

use crate::NOT_FOUND;
use std::collections::HashSet;

/// Problems met while loading. Text from files is quoted, with control codes escaped.
#[derive(Debug, Clone, Default)]
pub struct Report {
    /// Each message once, in the order met.
    pub warnings: Vec<String>,
    /// Names of textures that are drawn as a placeholder, as the file gives them.
    pub missing_textures: Vec<String>,
    said: HashSet<String>,
    textures_met: HashSet<String>,
}

/// The messages of image and zip decoders may hold line breaks, or bytes from the file.
pub(crate) fn one_line(message: &str) -> String {
    message.trim_end().replace(char::is_control, " ")
}

impl Report {
    /// Adds a warning, and says whether it was new.
    pub(crate) fn warn(&mut self, message: String) -> bool {
        let message = one_line(&message);
        let is_new = self.said.insert(message.clone());
        self.warnings.extend(is_new.then_some(message));
        is_new
    }

    /// Passes on a texture that was found; warns of one that is missing or cannot be read.
    pub(crate) fn texture<T>(
        &mut self,
        name: &str,
        found: Result<Option<T>, crate::Cause>,
    ) -> Option<T> {
        let problem = match found {
            Ok(Some(texture)) => return Some(texture),
            Ok(None) => NOT_FOUND.to_owned(),
            Err(cause) => format!("cannot be read: {cause}"),
        };
        // A map's damaged texture is left out when it is compiled, and so missed again on loading.
        if self.textures_met.insert(name.to_owned()) {
            self.warn(format!("texture {name:?} {problem}"));
            self.missing_textures.push(name.to_owned());
        }
        None
    }
}
