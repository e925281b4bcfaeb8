//! Finds the textures that a level only names: in WADs, WAL files and image files.

use crate::classic::{self, frame_names};
use crate::entities::scenery;
use crate::images::{self, PLACEHOLDER_SIZE};
use crate::search::Search;
use crate::{Cause, NOT_FOUND, Report};
use embrasure_formats::Files;
use embrasure_formats::miptex::{self, MipTexture, Palette, Wad};
use embrasure_formats::quake_bsp::{Bsp, Dialect};
use embrasure_scene::{Entity, LevelData};
use std::collections::HashMap;

const QUAKE2_PALETTE_FILE: &str = "pics/colormap.pcx";

/// The paletted textures by lower-case name. Those of Quake 2 get their sizes here.
pub(super) fn gather(
    bsp: &mut Bsp,
    world: &Entity,
    search: &Search,
    report: &mut Report,
) -> Result<HashMap<String, MipTexture>, Cause> {
    if bsp.dialect == Dialect::Quake2 {
        read_wals(bsp, &search.files, report)?;
    }
    let named = bsp.textures.iter().flatten().map(|texture| (texture.name.to_lowercase(), texture));
    let (inside, outside): (Vec<_>, Vec<_>) =
        named.partition(|(_, texture)| !texture.indices.is_empty());
    let mut all: HashMap<_, _> =
        inside.into_iter().map(|(name, texture)| (name, texture.clone())).collect();
    if outside.is_empty() {
        return Ok(all);
    }
    // Only Half-Life reads the `wad` key when a level is played.
    let no_keys = Entity::default();
    let (wads, _) = crate::map::wads::load(
        if bsp.dialect == Dialect::HalfLife { world } else { &no_keys },
        search,
        report,
    );
    for name in
        outside.iter().flat_map(|(name, _)| frame_names(name).into_iter().chain([name.clone()]))
    {
        let read = |wad: &Wad| {
            let lump = wad.lump(&name).transpose()?;
            Some(lump.and_then(|lump| MipTexture::parse(lump, wad.has_palettes)))
        };
        if !all.contains_key(&name)
            && let Some(found) = wads.iter().rev().find_map(read)
        {
            let texture = report.texture(&name, found.map(Some).map_err(Cause::from));
            all.extend(texture.map(|texture| (name, texture)));
        }
    }
    Ok(all)
}

/// An image file takes the place of a WAL file's pixels, but not of its size.
fn read_wal(texture: &mut MipTexture, files: &Files, palette: &Palette) -> Result<(), Cause> {
    let name = texture.name.to_lowercase();
    let image = classic::find_image(files, &name)?;
    if let Some(bytes) = files.read(&format!("textures/{name}.wal"))? {
        *texture = MipTexture { name, ..MipTexture::parse_wal(&bytes, palette)? };
        texture.indices.retain(|_| image.is_none());
    } else if let Some((_, bytes)) = image {
        (texture.width, texture.height) = images::size(&bytes)?;
    }
    Ok(())
}

fn read_wals(bsp: &mut Bsp, files: &Files, report: &mut Report) -> Result<(), Cause> {
    let own = files.read(QUAKE2_PALETTE_FILE)?.map(|bytes| miptex::pcx_palette(&bytes)).transpose();
    let own = own.map_err(|cause| format!("in {QUAKE2_PALETTE_FILE}: {cause}"))?;
    let palette = own.map_or_else(|| classic::palette(files), Ok)?;
    for texture in bsp.textures.iter_mut().flatten() {
        (texture.width, texture.height) = (PLACEHOLDER_SIZE, PLACEHOLDER_SIZE);
        let outcome = read_wal(texture, files, &palette);
        report.texture(&texture.name.to_lowercase(), outcome.map(Some));
        if own.is_none() && !texture.indices.is_empty() {
            report.warn(format!(
                "{QUAKE2_PALETTE_FILE} was not found, so WAL textures have Quake's colours"
            ));
        }
    }
    Ok(())
}

/// Adds the sky box, fog and models that entities name. Two games have a sky box by default.
pub(super) fn add_scenery(
    dialect: Dialect,
    level: &mut LevelData,
    entities: &[Entity],
    files: &Files,
    report: &mut Report,
) {
    scenery::add(level, entities, files, report);
    let (key, usual) = match dialect {
        _ if level.environment.sky.is_some() => return,
        Dialect::Quake => return,
        Dialect::Quake2 => ("sky", "unit1_"),
        Dialect::HalfLife => ("skyname", "desert"),
    };
    match entities.first().and_then(|world| world.get(key)).filter(|name| !name.trim().is_empty()) {
        Some(name) => _ = report.warn(format!("the sky box {name:?} {NOT_FOUND}")),
        None => {
            let fog = level.environment.fog;
            scenery::add(level, &[Entity::from_iter([(key, usual)])], files, report);
            level.environment.fog = fog;
        }
    }
}
