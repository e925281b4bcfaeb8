//! Finds and decodes image files.

use crate::Cause;
use embrasure_formats::{Files, file_name, leads_elsewhere};
use embrasure_scene::Texture;
use image::{ImageFormat, ImageReader, Rgba, RgbaImage, imageops};
use rayon::prelude::*;
use std::io::Cursor;

const EXTENSIONS: [&str; 6] = ["tga", "jpg", "jpeg", "png", "pcx", "bmp"];
/// These cannot be decoded. They are looked for last, so that a warning can say so.
const OTHER_EXTENSIONS: [&str; 4] = ["dds", "webp", "tif", "tiff"];

/// Texels along each side of the placeholder.
pub(crate) const PLACEHOLDER_SIZE: u32 = 64;

/// The name without an image extension.
pub(crate) fn stem(name: &str) -> &str {
    let split = name.rsplit_once('.').filter(|(_, end)| {
        EXTENSIONS.iter().chain(&OTHER_EXTENSIONS).any(|known| end.eq_ignore_ascii_case(known))
    });
    split.map_or(name, |(stem, _)| stem)
}

/// Files often name an image with the wrong extension, or none. These are the names to try.
fn spellings(name: &str) -> impl Iterator<Item = String> + use<> {
    let end = name[stem(name).len()..].trim_start_matches('.').to_ascii_lowercase();
    let as_given = EXTENSIONS.contains(&end.as_str()).then(|| name.to_owned());
    let stem = stem(name).to_owned();
    let others = EXTENSIONS.iter().chain(&OTHER_EXTENSIONS).map(move |end| format!("{stem}.{end}"));
    as_given.into_iter().chain(others)
}

/// The first that `read` finds of a model's image, which may also have no extension or any other.
pub(crate) fn read_as_any(name: &str, read: impl Fn(&str) -> Outcome<Vec<u8>>) -> Outcome<Vec<u8>> {
    let as_given = (stem(name) == name).then(|| name.to_owned());
    as_given.into_iter().chain(spellings(name)).find_map(|name| read(&name).transpose()).transpose()
}

/// An image's real name and bytes.
pub(crate) type Found = (String, Vec<u8>);

pub(crate) fn find(files: &Files, name: &str) -> Result<Option<Found>, Cause> {
    read(files, locate(files, &[name.to_owned()]))
}

/// Reads what [`locate`] found.
pub(crate) fn read(files: &Files, located: Option<String>) -> Outcome<Found> {
    let Some(name) = located else { return Ok(None) };
    Ok(files.read(&name)?.map(|bytes| (name, bytes)))
}

/// The real name of the first that exists. Where a path leads to nothing that may be read, its file
/// name is looked for.
pub(crate) fn locate(files: &Files, names: &[String]) -> Option<String> {
    let strays = names.iter().filter(|name| leads_elsewhere(name)).map(|name| file_name(name));
    let nearby = strays.flat_map(|name| [format!("textures/{name}"), name.to_owned()]);
    let mut candidates = names.iter().cloned().chain(nearby).flat_map(|name| spellings(&name));
    candidates.find(|candidate| files.contains(candidate))
}

/// TGA has no signature, so it is what is left when no other matches.
fn reader(bytes: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>, Cause> {
    Ok(ImageReader::with_format(Cursor::new(bytes), ImageFormat::Tga).with_guessed_format()?)
}

/// No TGA file starts like this, as its second byte is 0 or 1.
fn pcx_reader(bytes: &[u8]) -> Result<Option<pcx::Reader<Cursor<&[u8]>>>, Cause> {
    Ok(bytes.starts_with(&[10, 5]).then(|| pcx::Reader::from_mem(bytes)).transpose()?)
}

fn most_pixels_a_byte(bytes: &[u8]) -> usize {
    match image::guess_format(bytes) {
        // Deflate packs 1,032 bytes in one, and each may hold eight pixels.
        Ok(ImageFormat::Png) => 8256,
        // One bit for a block of 64.
        Ok(ImageFormat::Jpeg) => 512,
        // Two bytes for a run of 255.
        Ok(ImageFormat::Bmp) => 128,
        // Two bytes for a run of 128.
        _ => 64,
    }
}

/// Width and height, from the header alone. Fails if it is no size for a texture.
pub(crate) fn size(bytes: &[u8]) -> Result<(u32, u32), Cause> {
    let (width, height) = match pcx_reader(bytes)? {
        Some(pcx) => (pcx.width().into(), pcx.height().into()),
        None if bytes.is_empty() => return Err("it is empty".into()),
        None if image::guess_format(bytes).is_ok() => reader(bytes)?.into_dimensions()?,
        None => reader(bytes)?
            .into_dimensions()
            .map_err(|_| "it is no PNG, JPEG, TGA, BMP or PCX image that can be decoded")?,
    };
    Texture::check_size(width, height)?;
    if (width * height) as usize > bytes.len() * most_pixels_a_byte(bytes) {
        return Err(format!("it is too short for {width}x{height} pixels").into());
    }
    Ok((width, height))
}

/// An image, none if there is no such file, or why it cannot be read.
pub(crate) type Outcome<T> = Result<Option<T>, Cause>;

/// An image, and the file that it came from.
pub(crate) struct Decoded {
    pub image: RgbaImage,
    pub file: Vec<u8>,
}

/// Like [`texture`]. If the files are the smaller, they are what stays in main memory.
pub(crate) fn texture_of_files(
    images: Vec<RgbaImage>,
    files: Vec<Vec<u8>>,
) -> Result<Texture, Cause> {
    let is_packed = images.iter().zip(&files).all(|(image, file)| file.len() < image.len());
    let remake = move || {
        let images: Result<Vec<_>, _> = files.iter().map(|file| decode(file)).collect();
        images.and_then(stacked).map_or_default(|(_, pixels)| pixels)
    };
    texture(images).map(|texture| if is_packed { texture.remade_by(remake) } else { texture })
}

/// Decodes files in parallel. It fails at once if together they are past the limit.
pub(crate) fn decode_all(
    files: &Files,
    all: Vec<Outcome<Vec<u8>>>,
) -> Result<Vec<Outcome<Decoded>>, Cause> {
    let sizes = all.iter().flatten().flatten().filter_map(|bytes| size(bytes).ok());
    files.spend(sizes.map(|(width, height)| u64::from(width * height) * 4).sum())?;
    let decoded = |found: Outcome<Vec<u8>>| {
        found?.map(|file| Ok(Decoded { image: decode(&file)?, file })).transpose()
    };
    Ok(all.into_par_iter().with_max_len(1).map(decoded).collect())
}

/// One image, counted against the limit.
pub(crate) fn decode_counted(files: &Files, bytes: Vec<u8>) -> Outcome<RgbaImage> {
    Ok(decode_all(files, vec![Ok(Some(bytes))])?.remove(0)?.map(|decoded| decoded.image))
}

/// Whether it is a JPEG with no end marker. The decoder would make up what is missing.
fn is_cut_short(bytes: &[u8]) -> bool {
    let Some(mut rest) = bytes.strip_prefix(b"\xff\xd8") else { return false };
    // Segments of metadata may hold a thumbnail, with an end of its own.
    while let [0xff, 0xe0..=0xef, high, low, ..] = *rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    !rest.windows(2).rev().any(|marker| marker == b"\xff\xd9")
}

/// The caller counts it against a limit.
pub(crate) fn decode(bytes: &[u8]) -> Result<RgbaImage, Cause> {
    size(bytes)?;
    if is_cut_short(bytes) {
        return Err("it is cut short".into());
    }
    let image = match pcx_reader(bytes)? {
        Some(mut pcx) => {
            let mut colors = image::RgbImage::new(pcx.width().into(), pcx.height().into());
            pcx.read_rgb_pixels(&mut colors)?;
            colors.into()
        }
        None => reader(bytes)?.decode()?,
    };
    Ok(image.into_rgba8())
}

pub(crate) fn load(files: &Files, name: &str) -> Outcome<RgbaImage> {
    find(files, name)?.map_or(Ok(None), |(_, bytes)| decode_counted(files, bytes))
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
pub(crate) fn texture(frames: impl Into<Vec<RgbaImage>>) -> Result<Texture, Cause> {
    let ([width, height], pixels) = stacked(frames.into())?;
    Ok(Texture::new(width, height, pixels)?)
}

/// The greatest width and the greatest height.
pub(crate) fn largest(frames: &[RgbaImage]) -> (u32, u32) {
    frames.iter().fold((0, 0), |(w, h), frame| (frame.width().max(w), frame.height().max(h)))
}

fn stacked(frames: Vec<RgbaImage>) -> Result<([u32; 2], Vec<[u8; 4]>), Cause> {
    let (width, height) = largest(&frames);
    if u64::from(width) * u64::from(height) * frames.len() as u64 > 1 << 27 {
        return Err("an animated texture has more than 2^27 texels".into());
    }
    let fitted = frames.into_iter().map(|frame| match frame.dimensions() == (width, height) {
        true => frame.into_raw(),
        false => imageops::resize(&frame, width, height, imageops::Triangle).into_raw(),
    });
    // The first frame's memory becomes the texture's.
    let bytes = fitted.reduce(|mut all, next| {
        all.extend(next);
        all
    });
    let bytes = bytes.unwrap_or_default().into_boxed_slice();
    Ok(([width, height], bytemuck::cast_slice_box(bytes).into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jpeg_may_have_a_thumbnail_and_a_trailer_but_must_not_be_cut_short() {
        let mut plain = Cursor::new(Vec::new());
        image::RgbImage::from_fn(64, 64, |x, y| image::Rgb([(x * y) as u8; 3]))
            .write_to(&mut plain, ImageFormat::Jpeg)
            .unwrap();
        let plain = plain.into_inner();
        let thumbnail = b"\xff\xe5\0\x06\xff\xd8\xff\xd9";
        let whole = [&plain[..2], thumbnail, &plain[2..], b"trailer"].concat();
        assert_eq!(decode(&whole).unwrap(), decode(&plain).unwrap());
        assert_eq!(decode(&whole[..whole.len() - 200]).unwrap_err().to_string(), "it is cut short");
    }
}
