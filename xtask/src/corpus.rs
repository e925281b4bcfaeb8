//! The outside data that benchmarks and sweeps read. `docs/development.md` gives its layout.

use crate::program::{Program, json};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Corpus {
    /// The folder of outside levels and reference results
    #[arg(long = "corpus", env = "EMBRASURE_CORPUS", default_value = "../shared/data")]
    pub root: PathBuf,
    /// OpenArena's baseoa folder
    #[arg(long, default_value = "/usr/share/games/openarena/baseoa")]
    pub openarena: PathBuf,
    /// The folder of freedoom1.wad and freedoom2.wad
    #[arg(long, default_value = "/usr/share/games/doom")]
    pub freedoom: PathBuf,
}

/// A map that has reference results.
pub struct Map {
    pub name: String,
    pub path: PathBuf,
    /// The part of all pairs of its open sample points that ericw-tools' PVS links.
    pair_share: f64,
    /// Questions and their right answers.
    samples: Vec<Vec<String>>,
}

/// How a level answered a map's samples.
pub struct Score {
    /// Sight lines and open points that are wrong.
    pub wrong: usize,
    /// The part of the solid points that is right.
    pub solid_share: f64,
    /// Its share of linked pairs over ericw-tools'. Lower is tighter.
    pub tightness: f64,
}

impl Corpus {
    /// The rows of a tab-separated file.
    pub fn table(&self, name: &str) -> Result<Vec<Vec<String>>> {
        let path = self.root.join(name);
        let text = std::fs::read_to_string(&path)
            .with_context(|| format!("cannot read {path:?}; see --corpus"))?;
        Ok(text.lines().map(|line| line.split('\t').map(str::to_owned).collect()).collect())
    }

    pub fn maps(&self) -> Result<Vec<Map>> {
        let map = |row: &Vec<String>| {
            let samples = self.table(&format!("reference/samples/{}.tsv", row[0]))?;
            Ok(Map {
                name: row[0].clone(),
                path: self.root.join(&row[1]),
                pair_share: row[5].parse()?,
                samples,
            })
        };
        self.table("reference/figures.tsv")?[1..].iter().map(map).collect()
    }

    /// The names of OpenArena's levels.
    pub fn openarena_levels(&self, program: &Program) -> Result<Vec<String>> {
        let info = json(program.command().arg("info").arg(&self.openarena))
            .context("OpenArena is needed; Debian's package is `openarena`")?;
        Ok(serde_json::from_value(info["levels"].clone())?)
    }

    /// Every BSP file.
    pub fn quake_levels(&self) -> Result<Vec<PathBuf>> {
        let (mut found, mut folders) = (Vec::new(), vec![self.root.clone()]);
        while let Some(folder) = folders.pop() {
            for entry in std::fs::read_dir(folder)? {
                let path = entry?.path();
                if path.is_dir() {
                    folders.push(path);
                } else if path.extension().is_some_and(|end| end == "bsp") {
                    found.push(path);
                }
            }
        }
        found.sort();
        Ok(found)
    }
}

impl Map {
    /// Asks a level that was made from this map.
    pub fn score(&self, program: &Program, level: &Path) -> Result<Score> {
        let open: Vec<&str> = self
            .samples
            .iter()
            .filter(|row| row[1] != "solid")
            .filter_map(|row| row[0].strip_prefix("contents "))
            .collect();
        let pairs = (0..open.len())
            .flat_map(|a| (0..a).map(move |b| (a, b)))
            .map(|(a, b)| format!("sees {} {}", open[a], open[b]));
        let answers = program.query(
            level,
            &self.samples.iter().map(|row| row[0].clone()).chain(pairs).collect::<Vec<_>>(),
        )?;
        let (answers, linked) = answers.split_at(self.samples.len());
        let (solid, other): (Vec<_>, Vec<_>) = self
            .samples
            .iter()
            .map(|row| &row[1])
            .zip(answers)
            .partition(|(right, _)| *right == "solid");
        Ok(Score {
            wrong: other.iter().filter(|(right, given)| right != given).count(),
            solid_share: solid.iter().filter(|(right, given)| right == given).count() as f64
                / solid.len() as f64,
            tightness: linked.iter().filter(|answer| *answer == "yes").count() as f64
                / linked.len() as f64
                / self.pair_share,
        })
    }
}
