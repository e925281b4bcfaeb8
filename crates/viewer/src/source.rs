//! Opens what the command line names.

use crate::cli::SourceArgs;
use crate::output;
use anyhow::Result;
use embrasure::{LoadOptions, Loaded};

/// Loads the level and prints its warnings.
pub fn load(args: &SourceArgs) -> Result<Loaded> {
    let options = LoadOptions { level: args.level.clone(), data: args.data.clone() };
    let loaded = embrasure::load(args.file.as_ref().unwrap(), &options)?;
    loaded.report.warnings.iter().for_each(|warning| output::note("warning", warning));
    Ok(loaded)
}
