//! The OpenArena levels that frames are reported on.

use crate::corpus::Corpus;
use crate::program::Program;
use anyhow::Result;

const LEVELS: usize = 20;
/// The renderer was tuned on these, so they are not reported on.
const TUNED_ON: [&str; 11] = [
    "aggressor",
    "am_galmevish",
    "am_lavaarena",
    "am_underworks2",
    "ce1m7",
    "czest2ctf",
    "kaos2",
    "oa_ctf2",
    "oa_dm1",
    "oa_thor",
    "wrackdm17",
];

/// The figures of levels that are spread through the alphabet. Where `measure` gives none, the next
/// level takes its place.
pub fn measure_levels<T>(
    program: &Program,
    corpus: &Corpus,
    mut measure: impl FnMut(&str) -> Result<Option<T>>,
) -> Result<Vec<T>> {
    let mut names = corpus.openarena_levels(program)?;
    names.retain(|name| !TUNED_ON.contains(&name.as_str()));
    (0..LEVELS)
        .map(|part| &names[part * names.len() / LEVELS..(part + 1) * names.len() / LEVELS])
        .filter_map(|stretch| stretch.iter().find_map(|level| measure(level).transpose()))
        .collect()
}
