//! Groups textures and materials so that many faces can share a draw.

use crate::{Casting, Material, Pass, Source, Texture};

/// Keeps an array within the largest allocation that drivers allow.
const GROUP_TEXELS: u64 = 1 << 26;

/// Textures of one size and frame count, which a renderer keeps in one array.
#[derive(Debug, Clone)]
pub struct TextureGroup {
    /// Texels across.
    pub width: u32,
    /// Texels down.
    pub height: u32,
    /// Frames in each texture.
    pub frames: u32,
    /// Whether they hold plain numbers rather than colours.
    pub holds_data: bool,
    /// The model's textures, in layer order.
    pub textures: Vec<u32>,
}

/// Where a texture is among the groups.
#[derive(Debug, Clone, Copy)]
pub struct TextureSlot {
    /// Which group.
    pub group: u32,
    /// The array layer of its first frame.
    pub layer: u8,
}

/// Materials that differ only in which layers of the same texture groups they show.
#[derive(Debug, Clone)]
pub struct Batch {
    /// What they have in common. Its texture indices name groups.
    pub material: Material,
    /// The pass that draws them.
    pub pass: Pass,
    /// How it keeps light from what is behind it.
    pub casting: Casting,
    /// Whether real-time light falls on it.
    pub takes_light: bool,
}

pub(crate) fn group_textures(textures: &[Texture]) -> (Vec<TextureGroup>, Vec<TextureSlot>) {
    let mut groups: Vec<TextureGroup> = Vec::new();
    let slots = (0..).zip(textures).map(|(index, texture)| {
        let (width, height, frames) =
            (texture.width(), texture.height(), texture.frames().len() as u32);
        let holds_data = texture.holds_data();
        let has_room = |g: &TextureGroup| {
            (g.width, g.height, g.frames, g.holds_data) == (width, height, frames, holds_data)
                && (g.textures.len() as u64 + 1) * u64::from(width * height) <= GROUP_TEXELS
                && (g.textures.len() as u32 + 1) * frames <= Texture::MAX_FRAMES
        };
        let group = groups.iter().rposition(has_room).unwrap_or_else(|| {
            groups.push(TextureGroup { width, height, frames, holds_data, textures: Vec::new() });
            groups.len() - 1
        });
        let layer = (groups[group].textures.len() as u32 * frames) as u8;
        groups[group].textures.push(index);
        TextureSlot { group: group as u32, layer }
    });
    let slots = slots.collect();
    (groups, slots)
}

/// The batches, and which one each material is in.
pub(crate) fn batch_materials(
    materials: &[Material],
    slots: &[TextureSlot],
) -> (Vec<Batch>, Vec<u32>) {
    let mut batches: Vec<Batch> = Vec::new();
    let mut by_look: std::collections::HashMap<_, Vec<usize>> = Default::default();
    let batch_of_material = materials.iter().map(|material| {
        let mut shared = Material { name: String::new(), ..material.clone() };
        for stage in &mut shared.stages {
            if let Source::Texture { index, .. } = &mut stage.source {
                *index = slots[*index as usize].group;
            }
        }
        // Only those of one colour and texture are compared, or many materials would take long.
        let look = shared
            .stages
            .first()
            .map(|stage| (stage.color.to_array().map(f32::to_bits), stage.source.index()));
        let alike = by_look.entry(look).or_default();
        alike.iter().copied().find(|&batch| batches[batch].material == shared).unwrap_or_else(
            || {
                alike.push(batches.len());
                batches.push(Batch {
                    pass: shared.pass(),
                    casting: shared.casting(),
                    takes_light: shared.takes_light(),
                    material: shared,
                });
                batches.len() - 1
            },
        ) as u32
    });
    let batch_of_material = batch_of_material.collect();
    (batches, batch_of_material)
}
