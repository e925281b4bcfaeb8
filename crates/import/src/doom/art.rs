//! Finds and decodes the wall textures, flats and pictures of a stack of WADs.

use super::{TICS_PER_SECOND, catalog};
use crate::{Cause, Report, classic, images};
use embrasure_formats::doom::{self as format, Animation, Composite, Lump, Picture, Section, Wad};
use embrasure_formats::miptex::Palette;
use embrasure_scene::map_space::UNITS_PER_METRE;
use embrasure_scene::{SectorData, SectorTexture, Texture};
use glam::{IVec2, UVec2};
use image::{Rgba, RgbaImage, imageops};
use std::cell::Cell;
use std::collections::HashMap;

/// Pictures can share their data, so a WAD's size does not bound the texels that it stands for.
const MAX_DECODED: u64 = SectorData::MAX_TEXELS * 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Usage {
    Wall,
    Flat,
}

pub(super) struct Art<'a> {
    /// Of all the WADs, in order.
    pub lumps: Vec<Lump<'a>>,
    /// By name, and whether it is a flat.
    named: HashMap<(&'a str, bool), &'a [u8]>,
    composites: Vec<Composite>,
    animations: Vec<Animation>,
    palette: Palette,
    decoded: Cell<u64>,
}

impl<'a> Art<'a> {
    pub fn new(wads: &[&'a Wad], report: &mut Report) -> Result<Self, Cause> {
        let lumps: Vec<_> = wads.iter().flat_map(|wad| wad.lumps()).collect();
        let named: HashMap<_, _> = lumps
            .iter()
            .map(|lump| ((lump.name, lump.section == Section::Flats), lump.bytes))
            .collect();
        let global = |name| named.get(&(name, false)).copied();
        let mut composites = Vec::new();
        for wad in wads {
            let own =
                |name| wad.lumps().filter(|lump| lump.name == name).last().map(|lump| lump.bytes);
            let patch_names = own("PNAMES").or(global("PNAMES")).unwrap_or_default();
            for list in ["TEXTURE1", "TEXTURE2"].into_iter().filter_map(own) {
                composites.extend(format::composites(list, patch_names)?);
            }
        }
        let palette = match global("PLAYPAL") {
            Some(bytes) => {
                bytemuck::cast(*bytes.first_chunk::<768>().ok_or("PLAYPAL is too short")?)
            }
            None => {
                report.warn("there is no palette; give the game's IWAD as data".into());
                std::array::from_fn(|index| [index as u8; 3])
            }
        };
        let animations = global("ANIMATED").map_or_else(catalog::animations, format::animations);
        Ok(Self { lumps, named, composites, animations, palette, decoded: Cell::new(0) })
    }

    /// Counts texels against the limit.
    pub fn spend(&self, [width, height]: [u32; 2]) -> Result<(), Cause> {
        self.decoded.set(self.decoded.get() + u64::from(width) * u64::from(height));
        if self.decoded.get() > MAX_DECODED
            || width.max(height) > Texture::MAX_SIZE
            || width.min(height) == 0
        {
            return Err(format!("{width}x{height} texels are none, or past the limits").into());
        }
        Ok(())
    }

    fn color(&self, index: Option<u8>) -> Rgba<u8> {
        let opaque = |[r, g, b]: [u8; 3]| [r, g, b, 255];
        Rgba(index.map_or([0; 4], |index| opaque(self.palette[usize::from(index)])))
    }

    /// The image in a lump, and the point that it stands on.
    pub fn picture(&self, bytes: &[u8]) -> Result<(RgbaImage, IVec2), Cause> {
        if bytes.starts_with(b"\x89PNG") {
            self.spend(images::size(bytes)?.into())?;
            let image = images::decode(bytes)?;
            let foot = UVec2::new(image.width() / 2, image.height()).as_ivec2();
            return Ok((image, foot));
        }
        self.spend(Picture::size(bytes)?)?;
        let Picture { width, height, origin, indices } = Picture::parse(bytes)?;
        Ok((
            RgbaImage::from_fn(width, height, |x, y| self.color(indices[(y * width + x) as usize])),
            origin,
        ))
    }

    fn flat(&self, bytes: &[u8]) -> Result<RgbaImage, Cause> {
        if bytes.starts_with(b"\x89PNG") {
            return Ok(self.picture(bytes)?.0);
        }
        // Larger flats are square; some games add rows to those of 64.
        let side = if bytes.len() < 128 * 128 { 64 } else { bytes.len().isqrt() as u32 };
        self.spend([side; 2])?;
        let indices = bytes.get(..(side * side) as usize).ok_or("it is shorter than a flat")?;
        Ok(RgbaImage::from_fn(side, side, |x, y| {
            self.color(Some(indices[(y * side + x) as usize]))
        }))
    }

    fn composed(&self, composite: &Composite) -> Result<RgbaImage, Cause> {
        let [width, height] = composite.size.map(u32::from);
        self.spend([width, height])?;
        let mut whole = RgbaImage::new(width, height);
        for placement in &composite.placements {
            let name = placement.patch.as_deref().ok_or("it has a patch that PNAMES does not")?;
            let bytes = self
                .named
                .get(&(name, false))
                .ok_or_else(|| format!("patch {name:?} was not found"))?;
            imageops::overlay(
                &mut whole,
                &self.picture(bytes)?.0,
                placement.corner.x.into(),
                placement.corner.y.into(),
            );
        }
        Ok(whole)
    }

    /// Newer ports let walls and floors use each other's textures.
    pub fn image(&self, name: &str, usage: Usage) -> Result<Option<RgbaImage>, Cause> {
        let flat = || Some(self.flat(self.named.get(&(name, true))?));
        let wall = || {
            let whole = || {
                self.lumps
                    .iter()
                    .rfind(|lump| lump.section == Section::Textures && lump.name == name)
            };
            let composite = self.composites.iter().rfind(|composite| composite.name == name);
            composite
                .map(|composite| self.composed(composite))
                .or_else(|| Some(self.picture(whole()?.bytes).map(|(image, _)| image)))
        };
        let mut image =
            if usage == Usage::Flat { flat().or_else(wall) } else { wall().or_else(flat) }
                .transpose()?;
        image
            .iter_mut()
            .filter(|image| image.pixels().any(|pixel| pixel[3] == 0))
            .for_each(classic::hide_fringes);
        Ok(image)
    }

    /// The names of a texture's frames, itself first, and the tics that each lasts.
    fn frames<'b>(&'b self, name: &'b str, usage: Usage) -> (Vec<&'b str>, u32) {
        let list: Vec<&str> = match usage {
            Usage::Wall => self.composites.iter().map(|composite| &*composite.name).collect(),
            Usage::Flat => self
                .lumps
                .iter()
                .filter(|lump| lump.section == Section::Flats)
                .map(|lump| lump.name)
                .collect(),
        };
        let frames = |Animation { ends: [first, last], tics, .. }: &Animation| {
            let end = list.iter().rposition(|known| known == last)?;
            let start = list[..end]
                .iter()
                .rev()
                .take(Texture::MAX_FRAMES as usize - 1)
                .position(|known| known == first)?;
            let (before, after) = list[end - start - 1..=end]
                .split_at(list[end - start - 1..=end].iter().position(|known| *known == name)?);
            Some(([after, before].concat(), (*tics).max(1)))
        };
        let mut own =
            self.animations.iter().filter(|animation| animation.is_wall == (usage == Usage::Wall));
        own.find_map(frames).unwrap_or_else(|| (vec![name], 0))
    }

    /// A placeholder if it is missing or damaged.
    pub fn texture(
        &self,
        name: &str,
        usage: Usage,
        report: &mut Report,
    ) -> Result<SectorTexture, Cause> {
        let (names, tics) = self.frames(name, usage);
        let frame = |name: &&str| {
            report.texture(name, self.image(name, usage)).unwrap_or_else(images::placeholder)
        };
        let texture = images::texture(names.iter().map(frame).collect::<Vec<_>>())?;
        self.spend([texture.width(), texture.height()])?;
        let size = UVec2::new(texture.width(), texture.height()).as_vec2() / UNITS_PER_METRE;
        let frames_per_second = if tics == 0 { 0.0 } else { TICS_PER_SECOND / tics as f32 };
        Ok(SectorTexture {
            name: name.to_owned(),
            frames_per_second,
            ..SectorTexture::new(texture, size)
        })
    }
}
