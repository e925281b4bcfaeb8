//! glTF and OBJ models, as prefabs or as scenes of their own.

mod beside;
mod gltf;
mod lighting;
#[cfg(feature = "simplify")]
mod lods;
mod obj;
mod primitives;

#[cfg(feature = "simplify")]
pub use lods::with_generated_lods;

use crate::search::Search;
use crate::{Cause, Error, LoadOptions, NOT_FOUND, Report};
use beside::Beside;
use embrasure_formats::{Files, read_file};
use embrasure_scene::{Actor, Level, LevelData, Model, ModelData, Prefab};
use std::path::Path;

/// A model and what went wrong on the way to it.
#[derive(Debug, Clone)]
pub struct LoadedModel {
    /// To be placed in a scene as an [`Actor`].
    pub prefab: Prefab,
    /// Warnings and missing textures.
    pub report: Report,
}

/// Loads a glTF or OBJ file, to be placed in a scene. Of the options, only the places to look for
/// files count.
pub fn load_model(path: impl AsRef<Path>, options: &LoadOptions) -> Result<LoadedModel, Error> {
    let (path, mut report) = (path.as_ref(), Report::default());
    let bytes = read_file(path).map_err(Error::at(path))?;
    let search = Search::new(options, Some(path), &mut report)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let prefab =
        prefab(&bytes, &Beside::new(&search.files, search.folder.as_deref(), &name), &mut report);
    Ok(LoadedModel { prefab: prefab.map_err(Error::at(path))?, report })
}

/// Loads the model called `name` from files that are in memory, such as ones built into a program.
pub fn load_model_from_memory(name: &str, files: &[(&str, &[u8])]) -> Result<LoadedModel, Error> {
    let (mut search, mut report) = (Files::default(), Report::default());
    search.add_memory(files.iter().map(|(name, bytes)| (name, bytes.to_vec())));
    let (prefab, _) = named(name, &search, &mut report).map_err(Error::at(Path::new(name)))?;
    Ok(LoadedModel { prefab, report })
}

fn has_extension(name: &str, wanted: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case(wanted))
}

pub(crate) fn is_model(bytes: &[u8], name: &str) -> bool {
    embrasure_formats::gltf::is_binary(bytes)
        || ["gltf", "glb", "obj"].iter().any(|wanted| has_extension(name, wanted))
}

/// A model of the search path, and the names of the files that it was made from.
pub(crate) fn named(
    name: &str,
    files: &Files,
    report: &mut Report,
) -> Result<(Prefab, Vec<String>), Cause> {
    let beside = Beside::new(files, None, name);
    let prefab =
        prefab(&files.read(name)?.ok_or_else(|| format!("it {NOT_FOUND}"))?, &beside, report)?;
    Ok((prefab, beside.into_names()))
}

fn prefab(bytes: &[u8], beside: &Beside, report: &mut Report) -> Result<Prefab, Cause> {
    let data = match () {
        _ if bytes.is_empty() => return Err("it is empty".into()),
        _ if !is_model(bytes, beside.name) => return Err("it is not a glTF or OBJ model".into()),
        _ if has_extension(beside.name, "obj") => obj::import(bytes, beside, report)?,
        _ => gltf::import(bytes, beside, report)?,
    };
    Ok(lighting::exposed(data)?)
}

/// Packs an importer's faces.
fn model(mut data: ModelData) -> Result<Model, Cause> {
    data.materials.iter_mut().for_each(|material| material.linear_colors = true);
    #[cfg(feature = "simplify")]
    let data = lods::added(data);
    Ok(Model::new(data)?)
}

/// A scene of just the model, playing its first animation.
pub(crate) fn level(
    bytes: &[u8],
    name: &str,
    search: &Search,
    report: &mut Report,
) -> Result<Level, Cause> {
    let prefab =
        prefab(bytes, &Beside::new(&search.files, search.folder.as_deref(), name), report)?;
    let mut data = LevelData::new(Model::new(ModelData::default())?);
    // A first clip that only stands about would hide that the model can move.
    let clip = prefab.clips.iter().position(|clip| clip.name.to_lowercase().contains("walk"));
    data.actors.push(Actor::new(&prefab).looping(clip.unwrap_or(0)));
    data.actors[0].playing.truncate(prefab.clips.len());
    lighting::add_studio(&mut data, &prefab)?;
    Ok(Level::new(data)?)
}
