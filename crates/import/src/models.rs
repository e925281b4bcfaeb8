//! glTF and OBJ models.

use crate::search::Search;
use crate::{Cause, Report};
use embrasure_scene::Level;

/// A model.
pub struct LoadedModel;

pub(crate) fn is_model(_: &[u8], _: &str) -> bool {
    false
}

pub(crate) fn level(_: &[u8], _: &str, _: &Search, _: &mut Report) -> Result<Level, Cause> {
    Err("not yet".into())
}
