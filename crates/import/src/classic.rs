//! Materials in Quake's style, where a texture's name says what it is.

use crate::images;
use crate::lighting::Lighting;
use crate::texture_list::TextureList;
use crate::{Cause, Report};
use embrasure_formats::Files;
use embrasure_formats::miptex::{MipTexture, Palette};
use embrasure_scene::{
    AlphaTest, Blend, Contents, Coords, Entity, Material, Motion, Source, Stage, Texture, Wave,
    WaveShape,
};
use glam::{Vec2, Vec4};
use image::{Rgba, RgbaImage, imageops};
use std::collections::HashMap;

pub(crate) const PALETTE_FILE: &str = "gfx/palette.lmp";
/// Quake's palette ends with colours that ignore the light.
const FIRST_FULLBRIGHT: u8 = 224;
const TRANSPARENT_INDEX: u8 = 255;
const FRAMES_PER_SECOND: u8 = 5;

/// What a texture's name makes of a surface.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Wall,
    Fence,
    Sky,
    Liquid(Contents),
}

/// The name without its folders.
pub(crate) fn short_name(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

impl Kind {
    /// `name` is in lower case.
    pub fn of(name: &str) -> Self {
        let name = short_name(name);
        match name.strip_prefix(['*', '!', '#']).or(name.strip_prefix("star_")) {
            Some(liquid) if liquid.starts_with("lava") => Self::Liquid(Contents::Lava),
            Some(liquid) if liquid.starts_with("slime") => Self::Liquid(Contents::Slime),
            Some(_) => Self::Liquid(Contents::Water),
            None if name.starts_with("sky") => Self::Sky,
            None if name.starts_with('{') => Self::Fence,
            None => Self::Wall,
        }
    }
}

/// Whether a texture, named in lower case, only marks something for the editor or compiler.
pub(crate) fn is_tool(name: &str) -> bool {
    const TOOLS: [&str; 11] = [
        "skip",
        "hint",
        "hintskip",
        "trigger",
        "aaatrigger",
        "origin",
        "nodraw",
        "null",
        "caulk",
        "bevel",
        "areaportal",
    ];
    TOOLS.contains(&short_name(name))
        || is_clip(name)
        || matches!(Kind::of(name), Kind::Liquid(_)) && name.ends_with("skip")
}

/// Whether a texture, named in lower case, marks a brush that only stops movement.
pub(crate) fn is_clip(name: &str) -> bool {
    ["clip", "playerclip", "monsterclip", "weapclip", "botclip", "fullclip"]
        .contains(&short_name(name))
}

/// How much a surface hides what is behind it, of 255: by its entity's `alpha`, and by the
/// world's keys for liquids.
pub(crate) fn opacity(name: &str, world: Option<&Entity>, owner: Option<&Entity>) -> u8 {
    let key =
        |key: &str| world.and_then(|world| world.number(&format!("_{key}")).or(world.number(key)));
    let of_liquid = match Kind::of(name) {
        Kind::Liquid(_) if name.contains("tele") => key("telealpha"),
        Kind::Liquid(Contents::Lava) => key("lavaalpha"),
        Kind::Liquid(Contents::Slime) => key("slimealpha").or(key("wateralpha")),
        Kind::Liquid(_) => key("wateralpha"),
        _ => None,
    };
    // 0 means "not set" to the game.
    let set = |alpha: &f32| *alpha > 0.0;
    (owner
        .and_then(|owner| owner.number("alpha"))
        .filter(set)
        .or(of_liquid.filter(set))
        .unwrap_or(1.0)
        * 255.0)
        .round()
        .max(1.0) as u8
}

/// The names of a texture's frames, itself first: `+0name` to `+9name` are one animation.
pub(crate) fn frame_names(name: &str) -> Vec<String> {
    let folder = &name[..name.len() - short_name(name).len()];
    match short_name(name).as_bytes() {
        [b'+', b'0'..=b'9', ..] => {
            (0..10).map(|frame| format!("{folder}+{frame}{}", &short_name(name)[2..])).collect()
        }
        _ => vec![name.to_owned()],
    }
}

pub(crate) fn find_image(files: &Files, name: &str) -> images::Outcome<images::Found> {
    images::read(files, locate_image(files, name))
}

/// Where a texture lies as an image file. `*` cannot be in a file name, so it is spelt out.
fn locate_image(files: &Files, name: &str) -> Option<String> {
    let mut spellings = vec![
        name.to_owned(),
        name.replace('*', "#"),
        name.replace('*', "star_").replace('+', "plus_"),
    ];
    spellings.dedup();
    let places = ["textures/", ""]
        .into_iter()
        .flat_map(|folder| spellings.iter().map(move |name| format!("{folder}{name}")));
    images::locate(files, &places.collect::<Vec<_>>())
}

/// What a surface shows, before its light.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Surface {
    /// In lower case.
    pub name: String,
    pub kind: Kind,
    /// The textures that show in turn, up to the first that is not found.
    pub frames: Vec<String>,
    pub frames_per_second: u8,
}

impl Surface {
    /// What Quake makes of a lower-case name.
    pub fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            kind: Kind::of(name),
            frames: frame_names(name),
            frames_per_second: FRAMES_PER_SECOND,
        }
    }
}

/// The palette in the search path, or else Quake's.
pub(crate) fn palette(files: &Files) -> Result<Palette, Cause> {
    let Some(bytes) = files.read(PALETTE_FILE)? else { return Ok(quake_util::QUAKE_PALETTE) };
    Ok(bytemuck::try_pod_read_unaligned(&bytes)
        .map_err(|_| format!("{PALETTE_FILE} is not 768 bytes long"))?)
}

/// A frame split into what takes light and what glows by itself.
struct Frame {
    lit: RgbaImage,
    glow: Option<RgbaImage>,
}

/// The places of a texture's images in the list.
#[derive(Clone, Copy)]
struct Images {
    base: u32,
    /// The glow, or a sky's front layer.
    second: Option<u32>,
    is_animated: bool,
}

/// Makes materials from paletted textures, or from image files where there are none.
pub(crate) struct Classic<'a> {
    files: &'a Files,
    /// By lower-case name.
    paletted: &'a HashMap<String, MipTexture>,
    palette: Palette,
    known: HashMap<Surface, Images>,
}

impl<'a> Classic<'a> {
    pub fn new(files: &'a Files, paletted: &'a HashMap<String, MipTexture>) -> Result<Self, Cause> {
        Ok(Self { files, paletted, palette: palette(files)?, known: HashMap::new() })
    }

    /// `name` is in lower case.
    pub fn material(
        &mut self,
        name: &str,
        look: (Lighting, u8),
        textures: &mut TextureList,
        report: &mut Report,
    ) -> Result<Material, Cause> {
        self.material_of(&Surface::named(name), look, textures, report)
    }

    /// The first stage is the texture, and the second its light.
    pub fn material_of(
        &mut self,
        surface: &Surface,
        (lighting, opacity): (Lighting, u8),
        textures: &mut TextureList,
        report: &mut Report,
    ) -> Result<Material, Cause> {
        let mut material = Material { name: surface.name.clone(), ..Material::default() };
        if is_tool(&surface.name) {
            return Ok(material);
        }
        let images = match self.known.get(surface) {
            Some(&images) => images,
            None => self.load(surface, textures, report)?,
        };
        self.known.insert(surface.clone(), images);
        let frames_per_second =
            if images.is_animated { surface.frames_per_second.into() } else { 0.0 };
        let stage = |index, blend| {
            Stage::new(
                Source::Texture { index, sampling: Default::default(), frames_per_second },
                blend,
            )
        };
        let mut base = stage(images.base, Blend::REPLACE);
        match surface.kind {
            Kind::Sky => {
                let drifting = |stage, speed| Stage {
                    coords: Coords::Dome,
                    motions: vec![Motion::Scroll(Vec2::splat(speed))],
                    ..stage
                };
                material.sky = true;
                material.stages.push(drifting(base, 1.0 / 16.0));
                material.stages.extend(
                    images.second.map(|front| drifting(stage(front, Blend::ALPHA), 1.0 / 8.0)),
                );
                return Ok(material);
            }
            Kind::Liquid(_) => {
                let frequency = std::f32::consts::TAU.recip();
                base.motions.push(Motion::Ripple(Wave {
                    shape: WaveShape::Sine,
                    base: 0.0,
                    amplitude: 0.125,
                    phase: 0.0,
                    frequency,
                }));
            }
            Kind::Fence => base.alpha_test = Some(AlphaTest::AtLeast(0.5)),
            Kind::Wall => {}
        }
        material.stages = vec![base, lighting.stage()];
        material.stages.extend(images.second.map(|glow| stage(glow, Blend::ADD)));
        material.opacity = f32::from(opacity) / 255.0;
        Ok(material)
    }

    fn load(
        &self,
        surface: &Surface,
        textures: &mut TextureList,
        report: &mut Report,
    ) -> Result<Images, Cause> {
        let (name, kind) = (&surface.name, surface.kind);
        let is_plain = matches!(kind, Kind::Wall | Kind::Liquid(_))
            && surface.frames == [name.as_str()]
            && self.paletted(name).is_none();
        if is_plain && let Some(file) = locate_image(self.files, name) {
            return Ok(Images {
                base: textures.request(&[file]),
                second: None,
                is_animated: false,
            });
        }
        let mut found: Vec<Frame> =
            surface.frames.iter().map_while(|frame| self.frame(frame, kind).ok()?).collect();
        if found.is_empty() {
            let Some(frame) = report.texture(name, self.frame(name, kind)) else {
                return Ok(Images {
                    base: textures.placeholder(self.files)?,
                    second: None,
                    is_animated: false,
                });
            };
            found.push(frame);
        }
        let (width, height) = found[0].lit.dimensions();
        if kind == Kind::Sky && width == height * 2 {
            let half = |left| imageops::crop_imm(&found[0].lit, left, 0, height, height).to_image();
            let mut front = half(0);
            front
                .pixels_mut()
                .filter(|pixel| pixel.0[..3] == [0; 3])
                .for_each(|pixel| pixel[3] = 0);
            hide_fringes(&mut front);
            return Ok(Images {
                base: textures.add(self.files, [half(height)])?,
                second: Some(textures.add(self.files, [front])?),
                is_animated: false,
            });
        }
        let any_glow = found.iter().any(|frame| frame.glow.is_some());
        let (lit, glow): (Vec<_>, Vec<_>) = found
            .into_iter()
            .map(|f| (f.lit, f.glow.unwrap_or_else(|| RgbaImage::new(1, 1))))
            .unzip();
        let second = any_glow.then(|| textures.add(self.files, glow)).transpose()?;
        Ok(Images { is_animated: lit.len() > 1, base: textures.add(self.files, lit)?, second })
    }

    fn paletted(&self, name: &str) -> Option<&MipTexture> {
        self.paletted.get(name).filter(|texture| !texture.indices.is_empty())
    }

    fn frame(&self, name: &str, kind: Kind) -> Result<Option<Frame>, Cause> {
        let mut frame = if let Some(texture) = self.paletted(name) {
            Texture::check_size(texture.width, texture.height)?;
            self.files.spend(texture.indices.len() as u64 * 4)?;
            self.expand(texture, kind)
        } else if let Some((_, bytes)) = find_image(self.files, name)?
            && let Some(lit) = images::decode_counted(self.files, bytes)?
        {
            Frame { lit, glow: None }
        } else {
            return Ok(None);
        };
        if kind == Kind::Fence {
            hide_fringes(&mut frame.lit);
        }
        Ok(Some(frame))
    }

    fn expand(&self, texture: &MipTexture, kind: Kind) -> Frame {
        let palette = texture.palette.as_deref().unwrap_or(&self.palette);
        let is_hole = |index| kind == Kind::Fence && index == TRANSPARENT_INDEX;
        let can_glow = texture.palette.is_none() && matches!(kind, Kind::Wall | Kind::Fence);
        let glows = |index| can_glow && index >= FIRST_FULLBRIGHT && !is_hole(index);
        let layer = |glowing: bool| {
            RgbaImage::from_fn(texture.width, texture.height, |x, y| {
                let index = texture.indices[(y * texture.width + x) as usize];
                let [r, g, b] =
                    if glows(index) == glowing { palette[usize::from(index)] } else { [0; 3] };
                Rgba([r, g, b, if is_hole(index) { 0 } else { 255 }])
            })
        };
        Frame {
            lit: layer(false),
            glow: texture.indices.iter().any(|&index| glows(index)).then(|| layer(true)),
        }
    }
}

/// Filtering mixes in the colour of transparent texels, so they take that of their opaque
/// neighbours, or of the whole image.
pub(crate) fn hide_fringes(image: &mut RgbaImage) {
    let source = image.clone();
    let (width, height) = source.dimensions();
    let weighted = |pixel: &Rgba<u8>| {
        let color = Vec4::from(pixel.0.map(f32::from));
        color.with_w(1.0) * color.w
    };
    let whole: Vec4 = source.pixels().map(weighted).sum();
    for (x, y, pixel) in image.enumerate_pixels_mut().filter(|(_, _, pixel)| pixel[3] == 0) {
        let neighbour = |i: u32| {
            source.get_pixel((x + width + i % 3 - 1) % width, (y + height + i / 3 - 1) % height)
        };
        let near: Vec4 = (0..9).map(neighbour).map(weighted).sum();
        let sum = if near.w > 0.0 { near } else { whole };
        pixel.0 = (sum / sum.w.max(1.0)).with_w(0.0).as_u8vec4().to_array();
    }
}
