//! Doom levels, in the Doom and Hexen map formats.

mod art;
mod catalog;
mod sky;
mod things;

use crate::{Cause, Report};
use art::{Art, Usage};
use embrasure_formats::doom::{self as format, Map, Wad};
use embrasure_scene::map_space::UNITS_PER_METRE;
use embrasure_scene::{Level, LevelData, Line, Sector, SectorData, SectorTexture, Side, Space};
use glam::{IVec2, Vec2};
use std::collections::{HashMap, HashSet};

const MAX_TEXTURES: u32 = 4096;
const TICS_PER_SECOND: f32 = 35.0;
/// The game's shades go from black to full in 32 steps. A surface gains one for each time that its
/// distance goes into 1,280 map units, and four for each 16 of its sector's light.
const NEAR_LIGHT: f32 = 1280.0 / 32.0 / UNITS_PER_METRE;
const LIGHT_STEP: f32 = 4.0 / 32.0;

fn light(sector: &format::Sector) -> f32 {
    f32::from(sector.light.clamp(0, 255) / 16 - 7) * LIGHT_STEP
}

fn metres(units: i16) -> f32 {
    f32::from(units) / UNITS_PER_METRE
}

/// North is -Z.
fn place(units: IVec2) -> Vec2 {
    IVec2::new(units.x, -units.y).as_vec2() / UNITS_PER_METRE
}

/// Later WADs override earlier ones. `name` is in upper case.
pub(crate) fn import(wads: &[&Wad], name: &str, report: &mut Report) -> Result<Level, Cause> {
    let holder = wads.iter().rfind(|wad| wad.level_names().any(|known| known == name));
    let map = holder.ok_or("there is no such level")?.map(name)?;
    let art = Art::new(wads, report)?;
    let mut textures = Textures { art: &art, report, list: Vec::new(), places: HashMap::new() };
    let mut data = SectorData {
        sectors: map
            .sectors
            .iter()
            .map(|sector| textures.sector(sector))
            .collect::<Result<_, _>>()?,
        lines: map.lines.iter().map(|line| textures.line(line, &map)).collect::<Result<_, _>>()?,
        textures: textures.list,
        near_light: NEAR_LIGHT,
    };
    add_travel(&map, &mut data);
    let has_sky = data.sectors.iter().any(|sector| sector.textures.contains(&Sector::SKY));
    let mut level = LevelData { space: Space::Map, ..LevelData::from_sectors(data)? };
    level.environment.sky = has_sky.then(|| sky::of_level(name, &art, report)).transpose()?;
    things::add(&map, &art, &mut level, report)?;
    Ok(Level::new(level)?)
}

/// The textures that have been named so far.
struct Textures<'a> {
    art: &'a Art<'a>,
    report: &'a mut Report,
    list: Vec<SectorTexture>,
    /// By name, usage and whether it scrolls.
    places: HashMap<(&'a str, Usage, bool), u32>,
}

impl<'a> Textures<'a> {
    fn place(&mut self, name: &'a str, usage: Usage, scrolls: bool) -> Result<u32, Cause> {
        let place = *self.places.entry((name, usage, scrolls)).or_insert(self.list.len() as u32);
        if place >= MAX_TEXTURES {
            return Err(format!("it has more textures than the limit of {MAX_TEXTURES}").into());
        }
        if place as usize == self.list.len() {
            let scroll = Vec2::X * f32::from(scrolls) * TICS_PER_SECOND / UNITS_PER_METRE;
            self.list.push(SectorTexture { scroll, ..self.art.texture(name, usage, self.report)? });
        }
        Ok(place)
    }

    fn sector(&mut self, sector: &'a format::Sector) -> Result<Sector, Cause> {
        let [floor, ceiling] = sector.flats.each_ref().map(|name| match name.as_str() {
            "F_SKY1" | "F_SKY" => Ok(Sector::SKY),
            _ => self.place(name, Usage::Flat, false),
        });
        let [low, high] = sector.heights.map(metres);
        Ok(Sector { light: light(sector), ..Sector::new([low, high.max(low)], [floor?, ceiling?]) })
    }

    fn line(&mut self, line: &format::Line, map: &'a Map) -> Result<Line, Cause> {
        let ends = line.ends.map(|end| place(map.vertices[usize::from(end)]));
        let (has, is_border) = (|flag: u16| line.flags & flag != 0, !line.sides.contains(&None));
        let mut sides = [None; 2];
        for (number, side) in
            line.sides.iter().enumerate().filter_map(|(number, side)| Some((number, (*side)?)))
        {
            let side = &map.sides[usize::from(side)];
            let scrolls = number == 0 && catalog::scrolls(line.special, map.is_hexen);
            let mut texture = |name: &'a Option<String>, can_show: bool| {
                name.as_ref()
                    .filter(|_| can_show)
                    .map(|name| self.place(name, Usage::Wall, scrolls))
                    .transpose()
            };
            sides[number] = Some(Side {
                sector: side.sector.into(),
                upper: texture(&side.upper, is_border)?,
                middle: texture(&side.middle, true)?,
                lower: texture(&side.lower, is_border)?,
                offset: side.offset.as_vec2() / UNITS_PER_METRE,
                pin_upper: has(format::Line::UPPER_UNPEGGED),
                pin_lower: has(format::Line::LOWER_UNPEGGED),
                // Walls that run north are drawn brighter, and those that run east darker.
                light: (f32::from(ends[0].x == ends[1].x) - f32::from(ends[0].y == ends[1].y))
                    * LIGHT_STEP,
            });
        }
        Ok(Line { ends, sides, blocks: has(format::Line::BLOCKS) })
    }
}

/// Lets each sector that a line moves go as low and as high as its neighbours.
fn add_travel(map: &Map, data: &mut SectorData) {
    let (mut tags, mut doors) = (HashSet::new(), HashSet::new());
    for (line, own) in map.lines.iter().zip(&data.lines) {
        if catalog::moves_own_sector(line, map.is_hexen) {
            doors.extend(own.sides[1].map(|side| side.sector as usize));
        } else if line.tag != 0 && catalog::moves_sectors(line.special, map.is_hexen) {
            tags.insert(line.tag);
        }
    }
    for (number, (source, sector)) in map.sectors.iter().zip(&mut data.sectors).enumerate() {
        sector.travel =
            (doors.contains(&number) || tags.contains(&source.tag)).then_some(sector.heights);
    }
    for line in &data.lines {
        let [Some(right), Some(left)] =
            line.sides.map(|side| side.map(|side| side.sector as usize))
        else {
            continue;
        };
        for (own, other) in [(right, left), (left, right)] {
            let [floor, ceiling] = data.sectors[other].heights;
            if let Some([low, high]) = &mut data.sectors[own].travel {
                (*low, *high) = (low.min(floor), high.max(ceiling));
            }
        }
    }
}
