//! Groups textures and materials so that many faces can share a draw.

use crate::{Casting, Channel, Factor, Material, Pass, Source, Stage, Texture};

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
    /// Whether they are small, grey, opaque squares that only lighten and darken other stages.
    pub is_grey_detail: bool,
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
    /// For each stage, the first that samples the same texture at the same place.
    pub same_sample: [u8; Material::MAX_STAGES],
}

fn same_samples(material: &Material) -> [u8; Material::MAX_STAGES] {
    std::array::from_fn(|place| {
        let first = material.stages.get(place).and_then(|own| {
            let is_same = |other: &Stage| {
                (other.source, other.coords, &other.motions)
                    == (own.source, own.coords, &own.motions)
            };
            material.stages.iter().position(is_same)
        });
        first.unwrap_or(place) as u8
    })
}

impl Batch {
    /// The batch of one material, each of whose textures is a group of its own.
    pub fn new(material: Material) -> Self {
        Self {
            pass: material.pass(),
            casting: material.casting(),
            takes_light: material.takes_light(),
            same_sample: same_samples(&material),
            material,
        }
    }
}

/// For each texture, whether it is as [`TextureGroup::is_grey_detail`] says.
fn grey_details(textures: &[Texture], materials: &[Material]) -> Vec<bool> {
    let mut only_tints = vec![true; textures.len()];
    for stage in materials.iter().flat_map(|material| &material.stages) {
        let tints = stage.channel == Channel::Color
            && stage.blend.over == Factor::Other
            && !stage.motions.is_empty();
        stage.source.index().into_iter().for_each(|index| only_tints[index] &= tints);
    }
    let is_grey = |texture: &Texture| {
        let side = texture.width();
        (texture.height(), texture.frame_count(), texture.holds_data()) == (side, 1, false)
            && side.is_power_of_two()
            && side <= 256
            && texture.frames().flatten().all(|&texel @ [r, ..]| texel == [r, r, r, 255])
    };
    textures
        .iter()
        .zip(only_tints)
        .map(|(texture, only_tints)| only_tints && is_grey(texture))
        .collect()
}

pub(crate) fn group_textures(
    textures: &[Texture],
    materials: &[Material],
) -> (Vec<TextureGroup>, Vec<TextureSlot>) {
    let mut groups: Vec<TextureGroup> = Vec::new();
    let details = grey_details(textures, materials);
    let slots = (0..).zip(textures).zip(details).map(|((index, texture), is_grey_detail)| {
        let (width, height, frames) = (texture.width(), texture.height(), texture.frame_count());
        let holds_data = texture.holds_data();
        let has_room = |g: &TextureGroup| {
            (g.width, g.height, g.frames, g.holds_data) == (width, height, frames, holds_data)
                && g.is_grey_detail == is_grey_detail
                && (g.textures.len() as u64 + 1) * u64::from(width * height) <= GROUP_TEXELS
                && (g.textures.len() as u32 + 1) * frames <= Texture::MAX_FRAMES
        };
        let group = groups.iter().rposition(has_room).unwrap_or_else(|| {
            groups.push(TextureGroup {
                width,
                height,
                frames,
                holds_data,
                is_grey_detail,
                textures: Vec::new(),
            });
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
        let same_sample = same_samples(material);
        let is_same = |batch: &Batch| batch.same_sample == same_sample && batch.material == shared;
        alike.iter().copied().find(|&batch| is_same(&batches[batch])).unwrap_or_else(|| {
            alike.push(batches.len());
            batches.push(Batch { same_sample, ..Batch::new(shared) });
            batches.len() - 1
        }) as u32
    });
    let batch_of_material = batch_of_material.collect();
    (batches, batch_of_material)
}
