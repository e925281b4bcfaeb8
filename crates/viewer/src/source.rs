//! Opens what the command line names.

use crate::cli::{BuildArgs, SourceArgs};
use crate::{output, progress};
use anyhow::{Result, ensure};
use embrasure::{LoadOptions, Loaded, Report, compile};

impl BuildArgs {
    pub fn options(&self) -> LoadOptions {
        LoadOptions {
            data: self.data.clone(),
            compile: compile::Options { vis: !self.no_vis },
            ..LoadOptions::default()
        }
    }

    /// Fails if there are warnings and they are to count as errors.
    pub fn check_strict(&self, report: &Report) -> Result<()> {
        ensure!(
            !self.strict || report.warnings.is_empty(),
            "there are warnings, and --strict is set"
        );
        Ok(())
    }
}

/// Loads the level and prints its warnings.
pub fn load(args: &SourceArgs) -> Result<Loaded> {
    let options = LoadOptions { level: args.level.clone(), ..args.build.options() };
    let loaded = progress::shown(&options.progress, || match &args.file {
        Some(file) => embrasure::load(file, &options),
        None => {
            embrasure::load_from_memory(embrasure_assets::DEMO, embrasure_assets::FILES, &options)
        }
    })?;
    output::warn(&loaded.report);
    args.build.check_strict(&loaded.report)?;
    Ok(loaded)
}
