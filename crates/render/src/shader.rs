//! Writes the few lines of WGSL that string a material's stages together. Numbers stay out of the
//! text, so materials of the same shape share a shader.

use crate::batch_state::frames_to_cycle;
use crate::features::Features;
use embrasure_scene::{
    AlphaTest, Channel, Compositing, Coords, Deform, Factor, Fade, Finish, Material, Motion, Pass,
    Reflected, Source, Stage, TextureGroup, VertexTint, WaveShape,
};
use glam::Vec4;

/// The binding of a material's first texture stage. Its sampler follows, and then the other stages.
const FIRST_TEXTURE_BINDING: u32 = 3;

/// A material's share of its shader.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Lines {
    text: String,
    /// The names that it sets for `#if` lines.
    names: Vec<&'static str>,
}

impl Lines {
    /// `material` is a batch's, so its texture indices name `groups`.
    pub fn new(material: &Material, groups: &[TextureGroup]) -> Self {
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
        let holes = material
            .stages
            .first()
            .and_then(|first| Some((color(0, first, false), passes(0, first)?)))
            .map_or(String::new(), |(color, passes)| {
                format!("let color = {color};\nif !({passes}) {{ discard; }}\n")
            });
        let text = format!(
            "{textures}fn deformed(corner: Corner) -> Corner {{\nvar c = corner;\n{deforms}return c;\n}}\n\
             fn framed(first: vec2u, offset: u32) -> vec2u {{\nvar layers = first;\n{frames}return layers;\n}}\n\
             fn cut_holes(s: Surface) {{\n{holes}}}\n\
             fn stack_stages(s: Surface, front: bool) -> Stack {{\n{}return stack;\n}}\n",
            stack(material)
        );
        let names = [
            (
                "STYLED",
                stages().any(|(_, stage)| matches!(stage.source, Source::Lightmap { styles: 1.. })),
            ),
            ("FINISH", material.finish.is_some()),
            ("METAL_ROUGH", matches!(material.finish, Some(Finish::MetalRough { .. }))),
            ("AMBIENT", material.takes_ambient_light()),
            ("TWO_SIDED", material.double_sided && material.takes_light()),
            ("FACES_CAMERA", material.deforms.iter().any(Deform::faces_camera)),
            ("BACKDROP", material.deforms.contains(&Deform::Backdrop)),
            ("SKY", material.sky),
            ("TRANSPARENT", material.pass() == Pass::Transparent),
            ("TINTS", material.compositing() == Compositing::Tint),
        ];
        Self {
            text,
            names: names.into_iter().filter_map(|(name, is_set)| is_set.then_some(name)).collect(),
        }
    }

    /// The whole shader.
    pub fn source(&self, features: Features) -> String {
        let is_set = |name: &str| {
            self.names.contains(&name)
                || Features::from_name(name).is_some_and(|flag| features.contains(flag))
        };
        [embrasure_shaders::SURFACE, &self.text]
            .map(|text| embrasure_shaders::select(text, is_set))
            .concat()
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

/// The body of `stack_stages`.
fn stack(material: &Material) -> String {
    let of = |channel| {
        material.stages.iter().enumerate().filter(move |(_, stage)| stage.channel == channel)
    };
    let mut text = String::from("var stack = EMPTY_STACK;\n");
    if material.takes_light() || material.reflection.is_some() {
        text += "var p = pixel_point(s, front);\n";
        text.extend(of(Channel::Normal).map(|(i, stage)| {
            format!(
                "p = bumped(p, front, {}, {}, batch.stages[{i}].color.r);\n",
                coords(i, stage),
                texel(i, stage)
            )
        }));
        text.extend(of(Channel::MetalRough).map(|(i, stage)| {
            format!(
                "{{ let texel = {}; p.roughness *= texel.g; p.metallic *= texel.b; }}\n",
                texel(i, stage)
            )
        }));
        text.extend(of(Channel::Occlusion).map(|(i, stage)| {
            format!("p.occlusion *= mix(1.0, {}.r, batch.stages[{i}].color.r);\n", texel(i, stage))
        }));
    }
    text.extend(material.takes_light().then_some("let shine = shine_on(s, p);\n"));
    text.extend(of(Channel::Color).map(|(i, stage)| layer(i, stage, material.takes_light())));
    text.extend(
        material
            .finish
            .filter(|_| material.takes_light())
            .map(|_| "stack = finished(stack, s, p, shine);\n"),
    );
    text.extend(material.reflection.map(|reflection| match (reflection.image, material.finish) {
        (Reflected::MirrorBeneath, _) => "stack = over_reflection(stack, s, p);\n",
        (_, Some(Finish::MetalRough { .. })) => "",
        _ => "stack = reflecting(stack, s, p);\n",
    }));
    text.extend(
        of(Channel::Emission)
            .map(|(i, stage)| format!("stack.added += ({}).rgb;\n", color(i, stage, false))),
    );
    text
}

fn passes(index: usize, stage: &Stage) -> Option<String> {
    Some(format!(
        "reaches_threshold({index}u, color) == {}",
        matches!(stage.alpha_test?, AlphaTest::AtLeast(_))
    ))
}

/// Blends a colour stage onto the stack.
fn layer(index: usize, stage: &Stage, is_lit: bool) -> String {
    let factor = |factor| match factor {
        Factor::Zero => "FACTOR_ZERO",
        Factor::One => "FACTOR_ONE",
        Factor::Alpha => "FACTOR_ALPHA",
        Factor::OneMinusAlpha => "FACTOR_ONE_MINUS_ALPHA",
        Factor::Other => "FACTOR_OTHER",
        Factor::OneMinusOther => "FACTOR_ONE_MINUS_OTHER",
    };
    let blend = format!(
        "stack = blended(stack, color, {}, {});",
        factor(stage.blend.over),
        factor(stage.blend.under)
    );
    let apply = match passes(index, stage) {
        None => blend,
        Some(passes) => format!(
            "if {passes} {{ {blend} }}{}",
            if index == 0 { " else { discard; }" } else { "" }
        ),
    };
    let is_light = stage.takes_light || matches!(stage.source, Source::Lightmap { .. });
    let widen = if is_light { "stack.ceiling = 2.0;" } else { "" };
    let grey = if stage.blend.under == Factor::One { "0.0" } else { "0.5" };
    let plain = if is_light {
        String::new()
    } else {
        format!("\n#if SHOW_LIGHT\ncolor = vec4f(vec3f({grey}), color.a);\n#endif\n")
    };
    format!(
        "{{ {widen} var color = {}; {plain}{apply} }}\n",
        color(index, stage, is_lit && stage.takes_light)
    )
}

/// A stage's sample with all its tints.
fn color(index: usize, stage: &Stage, is_relit: bool) -> String {
    let tint = |tint| match tint {
        VertexTint::Ignore => "vertex_tint(s, TINT_IGNORE)",
        VertexTint::Multiply => "vertex_tint(s, TINT_MULTIPLY)",
        VertexTint::Inverse => "vertex_tint(s, TINT_INVERSE)",
    };
    let (mut texel, mut rgb) = (texel(index, stage), format!("{}.rgb", tint(stage.vertex_color)));
    if let Some(Fade::Light(_)) = stage.fade {
        rgb = format!("faded_light(s, {index}u, {rgb})");
    }
    match stage.source {
        Source::Lightmap { .. } if is_relit => {
            texel = format!("vec4f(relit({texel}.rgb, p, shine), 1.0)")
        }
        _ if is_relit => rgb = format!("relit({rgb}, p, shine)"),
        _ => {}
    }
    let fade = match stage.fade {
        Some(Fade::Distance(_)) => format!(" * distance_fade(s, {index}u)"),
        Some(Fade::Highlight(_)) => format!(" * highlight_fade(s, {index}u)"),
        Some(Fade::Light(_)) | None => String::new(),
    };
    let is_colored = stage.color != Vec4::ONE || stage.color_wave.or(stage.alpha_wave).is_some();
    let own = if is_colored { format!(" * batch.stages[{index}].color") } else { String::new() };
    format!("{texel} * vec4f({rgb}, {}.a{fade}){own}", tint(stage.vertex_alpha))
}

fn coords(index: usize, stage: &Stage) -> String {
    let kind = match stage.coords {
        Coords::Vertex => "COORDS_VERTEX",
        Coords::Second => "COORDS_SECOND",
        Coords::Reflection => "COORDS_REFLECTION",
        Coords::Projected(_) => "COORDS_PROJECTED",
        Coords::Clouds { .. } => "COORDS_CLOUDS",
        Coords::Dome => "COORDS_DOME",
        Coords::Box => return "box_coords(s.relative)".into(),
        Coords::Panorama => "COORDS_PANORAMA",
    };
    let mut uv = format!("coords(s, {index}u, {kind})");
    if !stage.motions.is_empty() {
        uv = format!("moved({index}u, {uv})");
    }
    let sway = stage.motions.iter().rev().find_map(|motion| match motion {
        Motion::Turbulence(_) => Some("turbulence"),
        Motion::Ripple(_) => Some("ripple"),
        _ => None,
    });
    uv.extend(sway.map(|sway| format!(" + {sway}(s, {index}u)")));
    uv
}

fn texel(index: usize, stage: &Stage) -> String {
    let arguments =
        format!("map{index}, sampler{index}, {}, layer(s, {index}u)", coords(index, stage));
    let width = format!("f32(textureDimensions(map{index}).x)");
    match (stage.source, stage.coords) {
        (Source::White, _) => "vec4f(1.0)".into(),
        (Source::Lightmap { styles: 0 }, _) => "vec4f(steady_light(s), 1.0)".into(),
        (Source::Lightmap { styles }, _) => {
            let terms: Vec<_> =
                (0..styles).map(|style| format!("styled_light(s, {style}u)")).collect();
            format!("vec4f(min({}, vec3f(2.0)), 1.0)", terms.join(" + "))
        }
        (_, Coords::Box) => format!(
            "textureSampleLevel({arguments} + box_side(s.relative), sky_level({width} / 2.0))"
        ),
        (_, Coords::Panorama) => {
            format!("textureSampleLevel({arguments}, sky_level({width} / TAU))")
        }
        _ => format!("textureSample({arguments})"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use embrasure_scene::{Blend, Reflection, Wave};
    use glam::{Vec2, Vec3};
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    fn validate(source: &str) {
        let module = naga::front::wgsl::parse_str(source)
            .unwrap_or_else(|e| panic!("{}", e.emit_to_string(source)));
        if let Err(error) =
            Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module)
        {
            panic!("{}", error.emit_to_string(source));
        }
    }

    fn wave(shape: WaveShape) -> Wave {
        Wave { shape, base: 0.0, amplitude: 1.0, phase: 0.0, frequency: 1.0 }
    }

    /// Each option's text stands alone in a stage, so one stage for each value covers them all.
    fn stage_variants() -> Vec<Stage> {
        use Factor::*;
        let plain = Stage::new(Source::texture(0), Blend::REPLACE);
        let with = |change: &dyn Fn(&mut Stage)| {
            let mut stage = plain.clone();
            change(&mut stage);
            stage
        };
        let mut all = vec![
            with(&|s| s.source = Source::White),
            with(&|s| s.source = Source::texture(1)),
            with(&|s| s.takes_light = true),
            with(&|s| (s.source, s.takes_light) = (Source::Lightmap { styles: 2 }, true)),
            with(&|s| s.fade = Some(Fade::Distance(1.0))),
            with(&|s| s.fade = Some(Fade::Highlight(Vec3::X))),
            with(&|s| s.fade = Some(Fade::Light(1.0))),
            with(&|s| s.color = Vec4::ZERO),
        ];
        all.extend((0..=4).map(|styles| with(&|s| s.source = Source::Lightmap { styles })));
        let coords =
            [Coords::Reflection, Coords::Projected([Vec3::X; 2]), Coords::Clouds { height: 0.1 }];
        all.extend(
            coords
                .into_iter()
                .chain([Coords::Dome, Coords::Box, Coords::Panorama, Coords::Second])
                .map(|c| with(&|s| s.coords = c)),
        );
        let sine = wave(WaveShape::Sine);
        let motions = [Motion::Scroll(Vec2::X), Motion::Turbulence(sine), Motion::Ripple(sine)];
        all.extend(motions.map(|motion| with(&|s| s.motions.push(motion))));
        let tints = [VertexTint::Multiply, VertexTint::Inverse];
        all.extend(tints.map(|tint| with(&|s| (s.vertex_color, s.vertex_alpha) = (tint, tint))));
        all.extend(
            [AlphaTest::AtLeast(0.5), AlphaTest::Below(0.5)]
                .map(|t| with(&|s| s.alpha_test = Some(t))),
        );
        let channels =
            [Channel::Emission, Channel::Normal, Channel::MetalRough, Channel::Occlusion];
        all.extend(channels.map(|channel| with(&|s| s.channel = channel)));
        let factors = [Zero, One, Alpha, OneMinusAlpha, Other, OneMinusOther];
        all.extend(
            factors
                .iter()
                .flat_map(|&over| factors.map(|under| with(&|s| s.blend = Blend { over, under }))),
        );
        all
    }

    #[test]
    fn every_variant_is_valid() {
        use embrasure_shaders::{CONVERT, SCATTER, UNTANGLE, VOLUMES, select};
        [CONVERT, SCATTER, UNTANGLE, VOLUMES]
            .iter()
            .for_each(|text| validate(&select(text, |_| true)));
        use WaveShape::*;
        let swells = [Sine, Triangle, Square, Sawtooth, InverseSawtooth, Noise]
            .map(|shape| Deform::Swell { wave: wave(shape), spread: Vec3::ONE });
        let others = [
            Deform::Move { wave: wave(Sine), direction: Vec3::X },
            Deform::Wobble(wave(Sine)),
            Deform::Sprite,
            Deform::AxialSprite,
            Deform::UprightSprite,
            Deform::Dot,
            Deform::Line,
            Deform::Backdrop,
            Deform::Sides(8),
        ];
        let deforms = [&swells[..], &others].concat();
        let groups = [1, 6].map(|frames| TextureGroup {
            width: 1,
            height: 1,
            frames,
            holds_data: false,
            textures: Vec::new(),
        });
        let (variants, mut random) = (stage_variants(), fastrand::Rng::with_seed(1));
        for first in variants.iter().cycle().take(variants.len() * 4) {
            let mut stages = vec![first.clone()];
            stages.extend(
                (0..random.usize(..Material::MAX_STAGES))
                    .filter_map(|_| random.choice(&variants).cloned()),
            );
            let finishes = [
                None,
                Material::phong(Vec4::ONE).finish,
                Some(Finish::MetalRough { metallic: 1.0, roughness: 1.0 }),
            ];
            let images = [
                None,
                Some(Reflected::Surroundings),
                Some(Reflected::Mirror),
                Some(Reflected::MirrorBeneath),
            ];
            let material = Material {
                sky: random.u8(..8) == 0,
                double_sided: random.bool(),
                finish: random.choice(finishes).flatten(),
                reflection: random.choice(images).flatten().map(|image| Reflection {
                    image,
                    strength: 1.0,
                    fresnel: 1.0,
                }),
                deforms: deforms
                    .get(random.usize(..deforms.len() * 2))
                    .into_iter()
                    .copied()
                    .collect(),
                ..Material::from_stages(stages)
            };
            validate(
                &Lines::new(&material, &groups)
                    .source(Features::from_bits_truncate(random.u32(..))),
            );
        }
    }
}
