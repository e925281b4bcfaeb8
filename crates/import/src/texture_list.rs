//! The textures of a level. Image files are only named at first, and decoded together at the end.

use crate::images::{self, placeholder};
use crate::{Cause, Report};
use embrasure_formats::Files;
use embrasure_scene::Texture;
use image::RgbaImage;
use rayon::prelude::*;
use std::collections::HashMap;

enum Entry {
    /// The image file of each frame.
    Files(Vec<String>),
    Ready(Texture),
}

#[derive(Default)]
pub(crate) struct TextureList {
    entries: Vec<Entry>,
    places: HashMap<Vec<String>, u32>,
    placeholder: Option<u32>,
}

/// Counts what stretching will add to the frames.
fn count_stretching<'a>(
    files: &Files,
    frames: impl Iterator<Item = &'a RgbaImage> + Clone,
) -> Result<(), Cause> {
    let (width, height) = images::largest(frames.clone());
    let added = frames.map(|frame| u64::from(width * height) * 4 - frame.len() as u64);
    Ok(files.spend(added.sum())?)
}

impl TextureList {
    /// The place of the texture that has these image files as its frames.
    pub fn request(&mut self, names: &[String]) -> u32 {
        *self.places.entry(names.to_vec()).or_insert_with(|| {
            self.entries.push(Entry::Files(names.to_vec()));
            self.entries.len() as u32 - 1
        })
    }

    /// The image files named so far.
    pub fn requested(&self) -> impl Iterator<Item = &String> {
        self.entries
            .iter()
            .flat_map(|entry| if let Entry::Files(names) = entry { &names[..] } else { &[] })
    }

    /// The frames have been counted against the limit of `files`.
    pub fn add(&mut self, files: &Files, frames: impl Into<Vec<RgbaImage>>) -> Result<u32, Cause> {
        let frames = frames.into();
        count_stretching(files, frames.iter())?;
        self.entries.push(Entry::Ready(images::texture(frames)?));
        Ok(self.entries.len() as u32 - 1)
    }

    /// The place of the one placeholder that all missing textures share.
    pub fn placeholder(&mut self, files: &Files) -> Result<u32, Cause> {
        let place = self.placeholder.map_or_else(|| self.add(files, [placeholder()]), Ok)?;
        Ok(*self.placeholder.insert(place))
    }

    pub fn finish(self, files: &Files, report: &mut Report) -> Result<Vec<Texture>, Cause> {
        let read = |name: &&String| Ok(images::find(files, name)?.map(|(_, bytes)| bytes));
        let found = self.requested().collect::<Vec<_>>().par_iter().map(read).collect();
        let mut decoded = images::decode_all(files, found)?.into_iter();
        let finished = self.entries.into_iter().map(|entry| match entry {
            Entry::Ready(texture) => Ok(texture),
            Entry::Files(names) => {
                let frames = names.iter().zip(&mut decoded);
                let found: Vec<_> =
                    frames.map(|(name, found)| report.texture(name, found)).collect();
                if found.iter().all(Option::is_some) {
                    count_stretching(files, found.iter().flatten().map(|frame| &frame.image))?;
                    return images::texture_of_files(found.into_iter().flatten().collect());
                }
                let frames: Vec<_> = found
                    .into_iter()
                    .map(|frame| frame.map_or_else(placeholder, |frame| frame.image))
                    .collect();
                count_stretching(files, frames.iter())?;
                images::texture(frames)
            }
        });
        finished.collect()
    }
}
