//! Images and texture files.

use crate::{bytes, padded};
use image::{DynamicImage, ImageFormat, RgbaImage};

/// The red of a colour is its index.
pub fn palette() -> [[u8; 3]; 256] {
    std::array::from_fn(|index| [index as u8, 7, 9])
}

/// 32 by 16 texels of one colour.
pub fn wal(index: u8) -> Vec<u8> {
    bytes![[0u8; 32], [32, 16], [100, 0, 0, 0], [0u8; 44], [index; 512]]
}

/// Two by two pixels of one colour.
pub fn pcx(index: u8) -> Vec<u8> {
    bytes![
        [10u8, 5, 1, 8],
        [0u16, 0, 1, 1],
        [0u8; 53],
        1u8,
        2u16,
        [0u8; 60],
        [index; 4],
        12u8,
        palette()
    ]
}

/// A WAD2 or WAD3 file with one texture of 16 by 16 texels of one colour.
pub fn wad(magic: &[u8; 4], name: &str, index: u8) -> Vec<u8> {
    let texture =
        bytes![padded::<16>(name), [16, 16], [40, 296, 360, 376], [index; 340], 256u16, palette()];
    let kind = u32::from(if magic == b"WAD2" { b'D' } else { b'C' });
    let entry = bytes![44, [texture.len() as u32; 2], kind, padded::<16>(name)];
    [bytes![*magic, 1, 12], entry, texture].concat()
}

/// The image as a file.
pub fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).expect("the format can hold the image");
    file.into_inner()
}

/// One dark colour.
pub fn png(width: u32, height: u32) -> Vec<u8> {
    encoded(RgbaImage::from_pixel(width, height, [9, 8, 7, 255].into()), ImageFormat::Png)
}

/// The left half has one colour, and the right half is black.
pub fn halves(color: [u8; 3], format: ImageFormat) -> Vec<u8> {
    let texel = |x, _| if x < 32 { color } else { [0; 3] }.into();
    encoded(image::RgbImage::from_fn(64, 64, texel), format)
}
