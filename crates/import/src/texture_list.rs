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

/// Counts what stretching adds to the frames.
fn counted(files: &Files, frames: Vec<RgbaImage>) -> Result<Texture, Cause> {
    let given: usize = frames.iter().map(|frame| frame.len()).sum();
    let texture = images::texture(frames)?;
    files.spend((texture.frames().map(size_of_val).sum::<usize>() - given) as u64)?;
    Ok(texture)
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
        self.entries.push(Entry::Ready(counted(files, frames.into())?));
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
                let frame = |(name, found): (&String, _)| {
                    report.texture(name, found).unwrap_or_else(placeholder)
                };
                let frames: Vec<_> = frames.map(frame).collect();
                counted(files, frames)
            }
        });
        finished.collect()
    }
}
