//! Writes the few lines of WGSL that string a material's stages together. Numbers stay out of the
//! text, so materials of the same shape share a shader.

mod carried;
mod stages;
#[cfg(test)]
mod tests;

use crate::batch_state::frames_to_cycle;
use crate::features::Features;
use carried::Carried;
use embrasure_scene::{
    Batch, Compositing, Deform, Finish, FogVolume, Pass, Source, TextureGroup, WaveShape,
};
use stages::Stages;
pub(crate) use stages::is_paired;

/// The binding of a material's first texture stage. Its sampler follows, and then the other stages.
const FIRST_TEXTURE_BINDING: u32 = 3;

/// A material's share of its shader.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Lines {
    text: String,
    carried: Carried,
    /// The names that it sets for `#if` lines.
    names: Vec<&'static str>,
}

impl Lines {
    /// If it `may_pair`, the stages that can are sampled as [`is_paired`] says.
    pub fn new(batch: &Batch, groups: &[TextureGroup], may_pair: bool) -> Self {
        let material = &batch.material;
        let stages = || material.stages.iter().enumerate();
        let textures: String = stages()
            .filter(|(_, stage)| stage.source.index().is_some())
            .zip((FIRST_TEXTURE_BINDING..).step_by(2))
            .map(|((i, _), binding)| {
                format!(
                    "@group(1) @binding({binding}) var map{i}: texture_2d_array<f32>;\n\
                 @group(1) @binding({}) var sampler{i}: sampler;\n",
                    binding + 1
                )
            })
            .collect();
        let deforms: String = material.deforms.iter().enumerate().map(deform).collect();
        let frames: String = stages()
            .filter(|(_, stage)| frames_to_cycle(stage, groups) > 1)
            .map(|(i, _)| format!("layers = next_frame(layers, {i}u, offset);\n"))
            .collect();
        let mut writer = Stages { batch, groups, may_pair, carried: Carried::default() };
        let (holes, stack) = (writer.holes(), writer.stack());
        let text = format!(
            "{textures}fn deformed(corner: Corner) -> Corner {{\nvar c = corner;\n{deforms}return c;\n}}\n\
             fn framed(first: vec2u, offset: u32) -> vec2u {{\nvar layers = first;\n{frames}return layers;\n}}\n\
             fn cut_holes(s: Surface) {{\n{holes}}}\n\
             fn stack_stages(s: Surface, front: bool) -> Stack {{\n{stack}return stack;\n}}\n"
        );
        let names = [
            (
                "STYLED",
                stages().any(|(_, stage)| matches!(stage.source, Source::Lightmap { styles: 1.. })),
            ),
            ("FINISH", material.finish.is_some()),
            ("REFLECTS", material.reflection.is_some()),
            ("METAL_ROUGH", matches!(material.finish, Some(Finish::MetalRough { .. }))),
            ("AMBIENT", material.takes_ambient_light()),
            ("TWO_SIDED", material.double_sided && material.takes_light()),
            ("FACES_CAMERA", material.deforms.iter().any(Deform::faces_camera)),
            ("BACKDROP", material.deforms.contains(&Deform::Backdrop)),
            ("SKY", material.sky),
            ("TRANSPARENT", material.pass() == Pass::Transparent),
            ("TINTS", material.compositing() == Compositing::Tint),
        ];
        let names = names.into_iter().filter_map(|(name, is_set)| is_set.then_some(name)).collect();
        Self { text, carried: writer.carried, names }
    }

    /// The whole shader.
    pub fn source(&self, features: Features, is_software: bool) -> String {
        let is_set = |name: &str| {
            self.names.contains(&name)
                || Features::from_name(name).is_some_and(|flag| features.contains(flag))
        };
        let volumes = Features::OF_VOLUMES[..FogVolume::QUICK]
            .iter()
            .take_while(|&&flag| features.contains(flag))
            .count();
        let (members, functions) = self.carried.declarations(is_set, volumes, is_software);
        let [surface, own] = [embrasure_shaders::SURFACE, &self.text]
            .map(|text| embrasure_shaders::select(text, is_set));
        surface.replacen(embrasure_shaders::CARRIED, &members, 1) + &own + &functions
    }
}

fn deform((index, deform): (usize, &Deform)) -> String {
    let call = match deform {
        Deform::Swell { wave, .. } | Deform::Bulge { wave, .. } => {
            let shape = match wave.shape {
                WaveShape::Sine => "WAVE_SINE",
                WaveShape::Triangle => "WAVE_TRIANGLE",
                WaveShape::Square => "WAVE_SQUARE",
                WaveShape::Sawtooth => "WAVE_SAWTOOTH",
                WaveShape::InverseSawtooth => "WAVE_INVERSE_SAWTOOTH",
                WaveShape::Noise => "WAVE_NOISE",
            };
            &format!("swell(c, batch.deforms[{index}], {shape})")
        }
        Deform::Move { .. } => &format!("shift(c, batch.deforms[{index}])"),
        Deform::Wobble(_) => &format!("wobble(c, batch.deforms[{index}])"),
        Deform::Sprite => "sprite(c, least_scale(c))",
        Deform::Dot => "sprite(c, pixel_metres(c))",
        Deform::UprightSprite => "upright_sprite(c)",
        Deform::AxialSprite => "axial_sprite(c, length(c.normal * c.rows))",
        Deform::Line => "axial_sprite(c, length(c.normal) * pixel_metres(c))",
        Deform::Backdrop => "c",
        Deform::Sides(count) => &format!("sides(c, {count}.0)"),
    };
    format!("c = {call};\n")
}
