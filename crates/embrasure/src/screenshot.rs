//! Saving pictures, and comparing them as the eye would.

use image::buffer::ConvertBuffer;
use image::{ImageFormat, RgbImage, Rgba, RgbaImage, imageops};
use std::path::{Path, PathBuf};

/// Why a picture was not saved or did not pass.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("{0:?}: {1}")]
    File(PathBuf, image::ImageError),
    /// There is nothing to compare with.
    #[error("there is no reference {reference:?}; the picture is in {actual:?}")]
    MissingReference {
        /// Where it should be.
        reference: PathBuf,
        /// Where the picture was left.
        actual: PathBuf,
    },
    /// The pictures differ visibly.
    #[error("{:.3}% of pixels differ visibly from the reference; see {actual:?} and {difference:?}", share * 100.0)]
    Different {
        /// The part of all pixels that differs, 0 to 1.
        share: f32,
        /// Where the picture was left.
        actual: PathBuf,
        /// Where the image of the difference was left.
        difference: PathBuf,
    },
}

/// Writes a PNG, unless the name ends in `.jpg`, `.tga` or `.bmp`. A file that is already there
/// stays whole if that fails.
pub fn save(picture: &RgbaImage, path: impl AsRef<Path>) -> Result<(), Error> {
    let path = path.as_ref();
    let write = || -> image::ImageResult<()> {
        let mut file = std::io::Cursor::new(Vec::new());
        match ImageFormat::from_path(path) {
            Ok(ImageFormat::Jpeg) => {
                RgbImage::write_to(&picture.convert(), &mut file, ImageFormat::Jpeg)?
            }
            Ok(format @ (ImageFormat::Tga | ImageFormat::Bmp)) => {
                picture.write_to(&mut file, format)?
            }
            _ => picture.write_to(&mut file, ImageFormat::Png)?,
        }
        Ok(embrasure_formats::write_file(path, file.get_ref())?)
    };
    write().map_err(|cause| Error::File(path.to_owned(), cause))
}

/// Where two pictures differ.
#[derive(Debug, Clone)]
pub struct Difference {
    /// The part of all pixels that differs, 0 to 1. Pictures of different sizes differ wholly.
    pub share: f32,
    /// The column and row of each of those pixels.
    pub pixels: Vec<[u32; 2]>,
    /// The first picture dimmed, with those pixels in red.
    pub image: RgbaImage,
}

impl Difference {
    /// Pixels where a channel differs by more than `tolerance` of 255.
    pub fn exact(a: &RgbaImage, b: &RgbaImage, tolerance: u8) -> Self {
        Self::by(a, b, |p, q| p.0.iter().zip(q.0).any(|(p, q)| p.abs_diff(q) > tolerance))
    }

    /// Pixels that look different. Both pictures are blurred slightly, which forgives the way that
    /// drivers round edges and filter textures, and brightness counts for more than hue.
    pub fn perceptual(a: &RgbaImage, b: &RgbaImage) -> Self {
        const JUST_VISIBLE: f32 = 8.0;
        Self::by(&imageops::blur(a, 1.0), &imageops::blur(b, 1.0), |p, q| {
            let change =
                glam::Vec4::from(p.0.map(f32::from)) - glam::Vec4::from(q.0.map(f32::from));
            let brightness = change.dot(LUMA);
            let hue = glam::Vec2::new(change.x - brightness, change.z - brightness) * 0.4;
            hue.extend(brightness).extend(change.w).length() > JUST_VISIBLE
        })
    }

    fn by(a: &RgbaImage, b: &RgbaImage, differs: impl Fn(&Rgba<u8>, &Rgba<u8>) -> bool) -> Self {
        let (mut image, mut pixels) = (a.clone(), Vec::new());
        for (x, y, pixel) in image.enumerate_pixels_mut() {
            let is_different =
                a.dimensions() != b.dimensions() || differs(pixel, b.get_pixel(x, y));
            pixels.extend(is_different.then_some([x, y]));
            pixel.0 = if is_different {
                [255, 0, 0, 255]
            } else {
                [pixel[0] / 3, pixel[1] / 3, pixel[2] / 3, 255]
            };
        }
        Self { share: pixels.len() as f32 / a.pixels().len().max(1) as f32, pixels, image }
    }
}

const LUMA: glam::Vec4 = glam::Vec4::new(0.299, 0.587, 0.114, 0.0);

/// Checks pictures against a folder of references.
#[derive(Debug, Clone)]
pub struct Snapshots {
    /// The folder of `NAME.png` references.
    pub references: PathBuf,
    /// Where `NAME.actual.png` and `NAME.difference.png` are left on failure.
    pub failures: PathBuf,
    /// The part of all pixels that may differ visibly, 0 to 1.
    pub tolerance: f32,
    /// Whether pictures replace their references instead of being checked.
    pub update: bool,
}

impl Snapshots {
    /// A tolerance of 0.2%; it updates if `EMBRASURE_UPDATE_SNAPSHOTS` is `1`.
    pub fn new(references: impl Into<PathBuf>, failures: impl Into<PathBuf>) -> Self {
        let update =
            std::env::var_os("EMBRASURE_UPDATE_SNAPSHOTS").is_some_and(|value| value == "1");
        Self { references: references.into(), failures: failures.into(), tolerance: 0.002, update }
    }

    /// Fails if the picture differs visibly from its reference, or has none.
    pub fn check(&self, name: &str, picture: &RgbaImage) -> Result<(), Error> {
        let write = |folder: &Path, suffix: &str, image: &RgbaImage| {
            std::fs::create_dir_all(folder)
                .map_err(|cause| Error::File(folder.to_owned(), cause.into()))?;
            let path = folder.join(format!("{name}{suffix}.png"));
            save(image, &path).map(|()| path)
        };
        if self.update {
            return write(&self.references, "", picture).map(drop);
        }
        let (reference, leave) = (self.references.join(format!("{name}.png")), || {
            write(&self.failures, ".actual", picture)
        });
        if !reference.exists() {
            return Err(Error::MissingReference { reference, actual: leave()? });
        }
        let expected =
            image::open(&reference).map_err(|cause| Error::File(reference, cause))?.into_rgba8();
        let Difference { share, image, .. } = Difference::perceptual(picture, &expected);
        if share > self.tolerance {
            return Err(Error::Different {
                share,
                actual: leave()?,
                difference: write(&self.failures, ".difference", &image)?,
            });
        }
        Ok(())
    }
}
