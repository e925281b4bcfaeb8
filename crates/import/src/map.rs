//! Compiles `.map` files.

mod alignment;
mod brushes;
mod layers;
mod light;
mod traits;
pub(crate) mod wads;

use crate::bundle::Bundle;
use crate::entities::scenery;
use crate::level_file::LevelFile;
use crate::search::Search;
use crate::{Cause, Error, LoadOptions, Loaded, Report};
use embrasure_compile::{BakeSummary, Compiled, Lighting, Options, Progress, Seconds, Source};
use embrasure_formats::map::Map;
use embrasure_scene::{Entity, Invalid, map_space};
use glam::{DVec3, Vec3};
use std::path::{Path, PathBuf};

/// A map that has been compiled.
#[derive(Debug, Clone)]
pub struct CompiledMap {
    pub(crate) file: LevelFile,
    recipe: light::Recipe,
    /// If it leaks, points in map units from the entity to the outside.
    pub leak_trail: Option<Vec<Vec3>>,
    /// How long the compiler took.
    pub seconds: Seconds,
    /// What went into its light, if that is baked.
    pub bake: Option<BakeSummary>,
    /// Warnings, a leak among them, and missing textures.
    pub report: Report,
    /// The WADs, archives, images and scripts that were read for it, to watch beside the map.
    pub files_read: Vec<PathBuf>,
}

impl CompiledMap {
    /// Runs the stages after the tree that `options` asks for and that have not run yet. An editor
    /// can so compile without them, show the [`level`](Self::level), and add them on another thread.
    /// If it is cancelled, the stages that were finished are kept.
    pub fn finish(
        &mut self,
        options: &Options,
        progress: &Progress,
    ) -> Result<(), embrasure_compile::Error> {
        if options.vis {
            self.seconds.vis += self.file.level.add_visibility(progress)?;
        }
        if options.light && self.bake.is_none() {
            let start = std::time::Instant::now();
            let lighting = self.recipe.lighting(&mut self.file, &mut self.report);
            let lighting = lighting.map_err(|cause| Invalid(cause.to_string()))?;
            let bake = self.file.level.add_light(&lighting, options, progress)?;
            if bake.texel_growth > 1.0 && lighting.max_texels == Lighting::MAX_TEXELS {
                self.report.warn(format!(
                    "lightmap texels are {:.1} times as large as asked, to keep within {} of them",
                    bake.texel_growth, lighting.max_texels
                ));
            }
            (self.bake, self.seconds.light) = (Some(bake), start.elapsed().as_secs_f64());
        }
        Ok(())
    }

    /// The level as it stands, ready to draw.
    pub fn level(&self) -> Result<Loaded, Box<dyn std::error::Error + Send + Sync>> {
        let mut report = self.report.clone();
        Ok(Loaded { level: self.file.clone().into_level(&mut report)?, report })
    }

    /// Like [`level`](Self::level), but sooner, as it has no gates. It looks the same.
    pub fn preview(&self) -> Result<Loaded, Box<dyn std::error::Error + Send + Sync>> {
        let mut report = self.report.clone();
        Ok(Loaded { level: self.file.clone().into_preview(&mut report)?, report })
    }

    /// Whether walls close it off from the outside.
    pub fn is_sealed(&self) -> bool {
        self.file.level.sealed
    }

    /// Writes the `.emb` file. A file that is already there stays whole if that fails.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        crate::write_whole(path, &self.file.to_bytes().map_err(Error::at(path))?)
    }

    /// Writes the leak trail as a `.pts` file for level editors. If there is no leak, it removes the
    /// file, as an old trail would mislead.
    pub fn save_leak_trail(&self, path: &Path) -> Result<(), Error> {
        let Some(trail) = &self.leak_trail else {
            return if path.is_file() {
                std::fs::remove_file(path).map_err(Error::at(path))
            } else {
                Ok(())
            };
        };
        let lines: String = trail
            .iter()
            .map(|point| format!("{:.3} {:.3} {:.3}\n", point.x, point.y, point.z))
            .collect();
        crate::write_whole(path, lines.as_bytes())
    }
}

/// Keys that hold numbers, and how many; 0 for any number of them.
const NUMBER_KEYS: [(&str, usize); 8] = [
    ("origin", 3),
    ("angle", 0),
    ("angles", 3),
    ("alpha", 1),
    ("_wateralpha", 1),
    ("_chop_order", 1),
    ("light", 0),
    ("_color", 3),
];

fn check_keys(entity: &Entity, line: u32, report: &mut Report) {
    for (key, count) in NUMBER_KEYS.into_iter().chain(light::number_keys(entity)) {
        let Some(value) = entity.get(key).filter(|value| !value.trim().is_empty()) else {
            continue;
        };
        let words = value.split_whitespace();
        if words.clone().any(|word| !word.parse().is_ok_and(f32::is_finite))
            || ![0, words.count()].contains(&count)
        {
            report.warn(format!(
                "line {line}: the {key} {value:?} cannot be read, so the default is used"
            ));
        }
    }
    let is_drawn = crate::models::is_model(&[], entity.get("model").unwrap_or_default().trim());
    match entity.class() {
        "misc_external_map" => _ = report.warn("misc_external_map entities are not drawn".into()),
        "misc_model" if !is_drawn => {
            _ = report.warn("only the misc_model entities of glTF and OBJ files are drawn".into())
        }
        _ => {}
    }
}

/// Whether an entity's position must be inside the level. Editors leave those that have no place
/// at the origin.
fn occupant(entity: &Entity) -> Option<DVec3> {
    let has_place =
        |origin: &Vec3| *origin != Vec3::ZERO || entity.class().starts_with("info_player");
    let is_exempt = entity.number("_nofill").is_some_and(|flag| flag != 0.0);
    entity
        .vector("origin")
        .filter(|origin| has_place(origin) && !is_exempt)
        .map(|origin| map_space::position(origin).as_dvec3())
}

pub(crate) fn compile(
    bytes: &[u8],
    search: &Search,
    options: &LoadOptions,
    mut report: Report,
) -> Result<CompiledMap, Cause> {
    let Map { entities: sources, textures } = Map::parse(&embrasure_formats::text(bytes))?;
    if sources.is_empty() {
        return Err("it is empty".into());
    }
    let mut sources = layers::exported(sources);
    let mut entities: Vec<Entity> = sources
        .iter_mut()
        .map(|source| Entity { keys: std::mem::take(&mut source.keys) })
        .collect();
    for (entity, source) in entities.iter().zip(&sources) {
        check_keys(entity, source.line, &mut report);
    }
    let is_point = |&number: &usize| {
        number > 0 && sources[number].brushes.is_empty() && sources[number].patches.is_empty()
    };
    let (owners, occupants): (Vec<usize>, Vec<DVec3>) = (0..entities.len())
        .filter(is_point)
        .filter_map(|number| Some((number, occupant(&entities[number])?)))
        .unzip();

    let (wads, mut files_read) = wads::load(&entities[0], search, &mut report);
    let mut bundle = Bundle::new(&search.files, &wads, &mut report)?;
    let mut geometry = brushes::convert(&sources, &mut entities, &textures, &mut bundle)?;
    scenery::files_needed(&entities, &search.files)
        .into_iter()
        .for_each(|name| bundle.add_file(name));
    let files = bundle.finish();
    geometry.source.occupants = occupants;
    let lines: Vec<u32> = sources.into_iter().map(|source| source.line).collect();

    let first_stage = Options { vis: false, light: false, ..options.compile };
    let run = |source: &Source| embrasure_compile::compile(source, &first_stage, &options.progress);
    let with_barriers = geometry.with_barriers().as_ref().map(run).transpose()?;
    // Invisible brushes stop sight only in a level that they are needed to seal.
    let Compiled { level, leak, skipped, buried, seconds } = match with_barriers {
        Some(compiled) if compiled.level.sealed || !first_stage.bsp => compiled,
        leaking => {
            let walled = run(&geometry.source)?;
            leaking.filter(|_| !walled.level.sealed).unwrap_or(walled)
        }
    };
    for owner in buried
        .into_iter()
        .map(|occupant| owners[occupant])
        .filter(|&owner| entities[owner].class().starts_with("info_player"))
    {
        report.warn(format!(
            "line {}: {:?} is inside a wall",
            lines[owner],
            entities[owner].class()
        ));
    }
    for skipped in skipped {
        report.warn(format!(
            "line {}: the brush {}, and is left out",
            geometry.brush_lines[skipped.brush], skipped.reason
        ));
    }
    let leak_trail = leak.as_ref().map(|leak| {
        leak.trail.iter().map(|point| map_space::to_map(point.as_vec3())).collect::<Vec<_>>()
    });
    if let Some((leak, trail)) = leak.zip(leak_trail.as_ref()) {
        let (owner, [x, y, z]) = (owners[leak.occupant], (trail[0] + 0.0).to_array());
        report.warn(format!(
            "line {}: leak: {:?} at {x} {y} {z} can reach the outside",
            lines[owner],
            entities[owner].class()
        ));
    } else if !level.sealed && first_stage.bsp {
        report.warn("no entity stands in open space, so the map cannot be sealed".into());
    }
    files_read.extend(search.files.used());
    let mut compiled = CompiledMap {
        file: LevelFile { level, entities, materials: geometry.materials, files },
        recipe: geometry.recipe,
        bake: None,
        leak_trail,
        seconds,
        report,
        files_read,
    };
    compiled.finish(&options.compile, &options.progress)?;
    Ok(compiled)
}
