//! Finds and decodes image files.

use crate::{Cause, Report};
use embrasure_formats::Files;
use embrasure_scene::Texture;
use image::{ImageFormat, ImageReader, Rgba, RgbaImage, imageops};
use rayon::prelude::*;
use std::io::Cursor;

const EXTENSIONS: [&str; 5] = ["tga", "jpg", "jpeg", "png", "pcx"];

/// Texels along each side of the placeholder.
pub(crate) const PLACEHOLDER_SIZE: u32 = 64;

/// The name without an image extension.
pub(crate) fn stem(name: &str) -> &str {
    let split = name
        .rsplit_once('.')
        .filter(|(_, end)| EXTENSIONS.iter().any(|known| end.eq_ignore_ascii_case(known)));
    split.map_or(name, |(stem, _)| stem)
}

/// The image's real name and bytes. Files often name an image with the wrong extension.
pub(crate) fn find(files: &Files, name: &str) -> Result<Option<(String, Vec<u8>)>, Cause> {
    let as_given = (stem(name) != name).then(|| name.to_owned());
    for candidate in
        as_given.into_iter().chain(EXTENSIONS.map(|end| format!("{}.{end}", stem(name))))
    {
        if let Some(bytes) = files.read(&candidate)? {
            return Ok(Some((candidate, bytes)));
        }
    }
    Ok(None)
}

/// TGA has no signature, so it is what is left when no other matches.
fn reader(bytes: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>, Cause> {
    let mut reader =
        ImageReader::with_format(Cursor::new(bytes), ImageFormat::Tga).with_guessed_format()?;
    let mut limits = image::Limits::default();
    (limits.max_image_width, limits.max_image_height) =
        (Some(Texture::MAX_SIZE), Some(Texture::MAX_SIZE));
    reader.limits(limits);
    Ok(reader)
}

/// No TGA file starts like this, as its second byte is 0 or 1.
fn pcx_reader(bytes: &[u8]) -> Result<Option<pcx::Reader<Cursor<&[u8]>>>, Cause> {
    let Some(reader) =
        bytes.starts_with(&[10, 5]).then(|| pcx::Reader::from_mem(bytes)).transpose()?
    else {
        return Ok(None);
    };
    let [width, height] = [reader.width(), reader.height()].map(u32::from);
    // Two bytes hold a run of at most 63.
    if width.max(height) > Texture::MAX_SIZE || (width * height) as usize > bytes.len() * 32 {
        return Err(format!("it is too large, or too short for {width}x{height} pixels").into());
    }
    Ok(Some(reader))
}

/// Width and height, from the header alone.
pub(crate) fn size(bytes: &[u8]) -> Result<(u32, u32), Cause> {
    match pcx_reader(bytes)? {
        Some(pcx) => Ok((pcx.width().into(), pcx.height().into())),
        None => Ok(reader(bytes)?.into_dimensions()?),
    }
}

pub(crate) fn decode(bytes: &[u8]) -> Result<RgbaImage, Cause> {
    let image = match pcx_reader(bytes)? {
        Some(mut pcx) => {
            let mut colors = image::RgbImage::new(pcx.width().into(), pcx.height().into());
            pcx.read_rgb_pixels(&mut colors)?;
            colors.into()
        }
        None => reader(bytes)?.decode()?,
    };
    let image = image.into_rgba8();
    if image.is_empty() { Err("it has no pixels".into()) } else { Ok(image) }
}

/// The decoded image, or `None` if there is no such file.
pub(crate) fn load(files: &Files, name: &str) -> Result<Option<RgbaImage>, Cause> {
    find(files, name)?.map(|(_, bytes)| decode(&bytes)).transpose()
}

/// Grey squares with a violet edge: plainly no real texture, yet it shows the light.
pub(crate) fn placeholder() -> RgbaImage {
    RgbaImage::from_fn(PLACEHOLDER_SIZE, PLACEHOLDER_SIZE, |x, y| {
        match (x.min(y), (x / 16 + y / 16) % 2) {
            (0, _) => Rgba([170, 70, 170, 255]),
            (_, 0) => Rgba([132, 132, 132, 255]),
            _ => Rgba([114, 114, 114, 255]),
        }
    })
}

/// One texture of the frames, each stretched to the size of the largest.
pub(crate) fn texture(frames: &[RgbaImage]) -> Result<Texture, Cause> {
    let (width, height) =
        frames.iter().fold((0, 0), |(w, h), frame| (frame.width().max(w), frame.height().max(h)));
    if u64::from(width) * u64::from(height) * frames.len() as u64 > 1 << 27 {
        return Err("an animated texture has more than 2^27 texels".into());
    }
    let mut pixels = Vec::with_capacity((width * height) as usize * frames.len());
    for frame in frames {
        if frame.dimensions() == (width, height) {
            pixels.extend_from_slice(frame.as_chunks().0);
        } else {
            pixels.extend_from_slice(
                imageops::resize(frame, width, height, imageops::Triangle).as_chunks().0,
            );
        }
    }
    Ok(Texture::new(width, height, pixels)?)
}

enum Entry {
    /// The image file of each frame.
    Files(Vec<String>),
    Ready(Texture),
}

/// The textures of a level. Image files are only named at first, and decoded together at the end.
#[derive(Default)]
pub(crate) struct TextureList {
    entries: Vec<Entry>,
    placeholder: Option<u32>,
}

impl TextureList {
    /// The place of the texture that has these image files as its frames.
    pub fn request(&mut self, names: &[String]) -> u32 {
        let same = |entry: &Entry| matches!(entry, Entry::Files(known) if known == names);
        self.entries
            .iter()
            .position(same)
            .map_or_else(|| self.push(Entry::Files(names.to_vec())), |place| place as u32)
    }

    /// The image files named so far.
    pub fn requested(&self) -> impl Iterator<Item = &String> {
        self.entries
            .iter()
            .flat_map(|entry| if let Entry::Files(names) = entry { &names[..] } else { &[] })
    }

    pub fn add(&mut self, frames: &[RgbaImage]) -> Result<u32, Cause> {
        Ok(self.push(Entry::Ready(texture(frames)?)))
    }

    /// The place of the one placeholder that all missing textures share.
    pub fn placeholder(&mut self) -> Result<u32, Cause> {
        let place = self.placeholder.map_or_else(|| self.add(&[placeholder()]), Ok)?;
        Ok(*self.placeholder.insert(place))
    }

    fn push(&mut self, entry: Entry) -> u32 {
        self.entries.push(entry);
        self.entries.len() as u32 - 1
    }

    pub fn finish(self, files: &Files, report: &mut Report) -> Result<Vec<Texture>, Cause> {
        let load_frames = |entry: &Entry| match entry {
            Entry::Files(names) => names.par_iter().map(|name| load(files, name)).collect(),
            Entry::Ready(_) => Vec::new(),
        };
        let loaded: Vec<_> = self.entries.par_iter().with_max_len(1).map(load_frames).collect();
        let finished = self.entries.into_iter().zip(loaded).map(|(entry, found)| match entry {
            Entry::Ready(texture) => Ok(texture),
            Entry::Files(names) => {
                let frames = found
                    .into_iter()
                    .zip(&names)
                    .map(|(found, name)| report.texture(name, found).unwrap_or_else(placeholder));
                texture(&frames.collect::<Vec<_>>())
            }
        });
        finished.collect()
    }
}
