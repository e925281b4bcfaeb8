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
fn count_stretching(files: &Files, frames: &[RgbaImage]) -> Result<(), Cause> {
    let (width, height) = images::largest(frames);
    let added = frames.iter().map(|frame| u64::from(width * height) * 4 - frame.len() as u64);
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
        count_stretching(files, &frames)?;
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
                let (frames, sources): (Vec<_>, Vec<_>) = frames
                    .map(|(name, found)| match report.texture(name, found) {
                        Some(frame) => (frame.image, Some(frame.file)),
                        None => (placeholder(), None),
                    })
                    .unzip();
                count_stretching(files, &frames)?;
                match sources.into_iter().collect() {
                    Some(sources) => images::texture_of_files(frames, sources),
                    None => images::texture(frames),
                }
            }
        });
        finished.collect()
    }
}
