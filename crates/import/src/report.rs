//! What went wrong without stopping the load.

use std::collections::HashSet;

/// Problems met while loading. Text from files is quoted, with control codes escaped.
#[derive(Debug, Clone, Default)]
pub struct Report {
    /// Each message once, in the order met.
    pub warnings: Vec<String>,
    /// Names of textures that are drawn as a placeholder, as the file gives them.
    pub missing_textures: Vec<String>,
    said: HashSet<String>,
}

impl Report {
    /// Adds a warning, and says whether it was new.
    pub(crate) fn warn(&mut self, message: String) -> bool {
        let is_new = self.said.insert(message.clone());
        self.warnings.extend(is_new.then_some(message));
        is_new
    }

    pub(crate) fn missing_texture(&mut self, name: &str) {
        if self.warn(format!("texture {name:?} was not found")) {
            self.missing_textures.push(name.to_owned());
        }
    }
}
