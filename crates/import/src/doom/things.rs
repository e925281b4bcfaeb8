//! Things: starts, and the sprites of those that one player meets at the middle skill.

use super::art::Art;
use super::catalog::{self, Appearance};
use super::{NEAR_LIGHT, TICS_PER_SECOND, light, metres, place};
use crate::{Cause, Report, classic, images};
use embrasure_formats::doom::{Map, Section, Thing};
use embrasure_scene::map_space::UNITS_PER_METRE;
use embrasure_scene::{
    Actor, AlphaTest, Deform, Entity, Face, LevelData, Material, Model, ModelData, Prefab,
    PrefabData, PrefabNode, SectorTexture, Stage, Start, shapes,
};
use glam::{Affine3A, IVec2, Quat, Vec2, Vec3, Vec4};
use image::{RgbaImage, imageops};
use std::collections::HashMap;

const EYE_HEIGHT: i16 = 41;
const TICS_PER_FRAME: f32 = 8.0;

/// A frame as seen from one of eight sides, counter-clockwise from its front. A lump's name gives a
/// frame and a side, or 0 for all; and may give another, for which it is mirrored.
fn view(art: &Art, sprite: &str, frame: u8, side: u8) -> Result<Option<(RgbaImage, IVec2)>, Cause> {
    let sprites = art.lumps.iter().rev().filter(|lump| lump.section == Section::Sprites);
    let mut uses = sprites.filter_map(|lump| {
        let pairs = lump.name.strip_prefix(sprite)?.as_bytes().as_chunks().0;
        Some((
            lump.bytes,
            pairs.iter().position(|&pair| pair == [frame, b'0'] || pair == [frame, b'1' + side])?,
        ))
    });
    let Some((bytes, place)) = uses.next() else { return Ok(None) };
    let (image, origin) = art.picture(bytes)?;
    Ok(Some((if place == 0 { image } else { imageops::flip_horizontal(&image) }, origin)))
}

/// The pictures of one kind of thing.
struct Sheet {
    /// Each has its sides in a row.
    frames: Vec<RgbaImage>,
    sides: u8,
    /// Of one picture, in texels.
    size: IVec2,
    /// Texels from where it stands up to the picture's top.
    top: i32,
}

fn sheet(art: &Art, Appearance { sprite, frames, .. }: Appearance) -> Result<Option<Sheet>, Cause> {
    let first = frames.as_bytes()[0];
    let sides = if view(art, sprite, first, 0)? == view(art, sprite, first, 2)? { 1 } else { 8 };
    let views =
        frames.bytes().flat_map(|frame| (0..sides).map(move |side| view(art, sprite, frame, side)));
    let Some(views) = views.collect::<Result<Option<Vec<_>>, _>>()? else { return Ok(None) };
    let reach = |(image, origin): &(RgbaImage, IVec2)| {
        glam::IVec3::new(
            origin.x.max(image.width() as i32 - origin.x),
            origin.y,
            image.height() as i32 - origin.y,
        )
    };
    // A clear texel all round keeps neighbours apart.
    let [aside, above, below] =
        (views.iter().map(reach).fold(glam::IVec3::MIN, glam::IVec3::max) + 1).to_array();
    let size = IVec2::new(aside * 2, above + below);
    let frame = |views: &[(RgbaImage, IVec2)]| {
        let [width, height] = (size * IVec2::new(sides.into(), 1)).as_uvec2().to_array();
        art.spend([width, height])?;
        let mut row = RgbaImage::new(width, height);
        for (column, (image, origin)) in (0..).zip(views) {
            imageops::replace(
                &mut row,
                image,
                (column * size.x + aside - origin.x).into(),
                (above - origin.y).into(),
            );
        }
        classic::hide_fringes(&mut row);
        Ok(row)
    };
    let frames = views.chunks(sides.into()).map(frame).collect::<Result<_, Cause>>()?;
    // The game draws feet over the floor that they reach into, which a depth test cannot.
    Ok(Some(Sheet { frames, sides, size, top: above.max(size.y - 1) }))
}

/// Adds a kind's material, and returns its face and whether it glows and hangs.
fn add_kind(
    kind: u16,
    art: &Art,
    model: &mut ModelData,
    report: &mut Report,
) -> Result<Option<(Face, Appearance)>, Cause> {
    let Some(look) = catalog::appearance(kind) else {
        if !catalog::STARTS.contains(&kind) && !catalog::UNSEEN.contains(&kind) {
            report.warn(format!("things of type {kind} are not known, and are not drawn"));
        }
        return Ok(None);
    };
    let Some(Sheet { frames, sides, size, top }) = report.texture(look.sprite, sheet(art, look))
    else {
        return Ok(None);
    };
    let frames_per_second = if frames.len() > 1 { TICS_PER_SECOND / TICS_PER_FRAME } else { 0.0 };
    let texture = SectorTexture {
        frames_per_second,
        ..SectorTexture::new(images::texture(frames)?, Vec2::ONE)
    };
    let base = Stage {
        alpha_test: Some(AlphaTest::AtLeast(0.5)),
        color: if look.is_shadow { Vec4::W } else { Vec4::ONE },
        ..texture.stage(model.textures.len() as u32)
    };
    model.textures.push(texture.texture);
    model.materials.push(Material {
        name: look.sprite.into(),
        opacity: if look.is_shadow { 0.3 } else { 1.0 },
        deforms: [Deform::UprightSprite]
            .into_iter()
            .chain((sides > 1).then_some(Deform::Sides(sides)))
            .collect(),
        ..Material::from_stages([base, Stage::sector_light(NEAR_LIGHT)])
    });
    let mut face = shapes::sprite(size.as_vec2() / UNITS_PER_METRE);
    let middle = (if look.hangs { 1 } else { top } as f32 - size.y as f32 / 2.0) / UNITS_PER_METRE;
    face.vertices.iter_mut().for_each(|vertex| vertex.position.y = middle);
    Ok(Some((Face { material: model.materials.len() as u32 - 1, ..face }, look)))
}

fn entity(thing: &Thing, height: f32) -> Entity {
    Entity::from_iter([
        ("classname", "thing".into()),
        ("type", thing.kind.to_string()),
        (
            "origin",
            format!("{} {} {}", thing.position.x, thing.position.y, height * UNITS_PER_METRE),
        ),
        ("angle", thing.angle.to_string()),
        ("spawnflags", thing.flags.to_string()),
    ])
}

/// Adds the starts, an entity for each thing, and one actor with all the sprites.
pub(super) fn add(
    map: &Map,
    art: &Art,
    level: &mut LevelData,
    report: &mut Report,
) -> Result<(), Cause> {
    let (mut model, mut nodes, mut starts) = (ModelData::default(), Vec::new(), Vec::new());
    let (mut kinds, mut parts) = (HashMap::new(), HashMap::new());
    for thing in &map.things {
        let at = place(thing.position);
        // One that stands right on a wall may be on either side of it.
        let mut around = [Vec2::ZERO, Vec2::ONE, Vec2::NEG_ONE]
            .into_iter()
            .map(|step| at + step * Vec2::new(0.011, 0.007));
        let Some((at, sector)) =
            around.find_map(|at| Some((at, &map.sectors[level.sector_at(at)? as usize])))
        else {
            continue;
        };
        let ([floor, ceiling], yaw) =
            (sector.heights.map(metres), f32::from(thing.angle).to_radians());
        let foot = Vec3::new(at.x, floor + metres(thing.height), at.y);
        level.entities.push(entity(thing, foot.y));
        if let Some(rank) = catalog::STARTS.iter().position(|&kind| kind == thing.kind) {
            let height = (foot.y + metres(EYE_HEIGHT))
                .min(ceiling - metres(4))
                .max(floor.midpoint(ceiling).min(foot.y));
            starts.push((rank, Start { eye: foot.with_y(height), yaw }));
        }
        if !map.is_in_single_player(thing) {
            continue;
        }
        if let std::collections::hash_map::Entry::Vacant(entry) = kinds.entry(thing.kind) {
            entry.insert(add_kind(thing.kind, art, &mut model, report)?);
        }
        let Some((face, look)) = &kinds[&thing.kind] else { continue };
        let brightness = if look.glows { 1.0 } else { light(sector) };
        let part = *parts.entry((thing.kind, brightness.to_bits())).or_insert_with(|| {
            let mut face = Face { part: model.faces.len() as u32, ..face.clone() };
            face.vertices.iter_mut().for_each(|vertex| vertex.color[..3].fill(brightness));
            model.faces.push(face);
            model.faces.len() as u32 - 1
        });
        let position = if look.hangs { foot.with_y(ceiling - metres(thing.height)) } else { foot };
        let matrix =
            Some(Affine3A::from_rotation_translation(Quat::from_rotation_y(yaw), position));
        nodes.push(PrefabNode { part: Some(part), matrix, ..PrefabNode::default() });
    }
    // Of several starts for one player, the last is the real one.
    starts.reverse();
    starts.sort_by_key(|(rank, _)| *rank);
    level.starts = starts.into_iter().map(|(_, start)| start).collect();
    let prefab = Prefab::new(PrefabData {
        model: Model::new(model)?,
        nodes,
        skins: Vec::new(),
        clips: Vec::new(),
    })?;
    level.actors.push(Actor { solid: false, ..Actor::new(&prefab) });
    Ok(())
}
