//! Writes the few lines of WGSL that string a material's stages together. Numbers stay out of the
//! text, so materials of the same shape share a shader.

use embrasure_scene::{
    AlphaTest, Coords, Deform, Factor, Material, Motion, Pass, Source, Stage, VertexTint, WaveShape,
};
use glam::Vec4;

/// The binding of a material's first texture stage; the others follow.
pub(crate) const FIRST_TEXTURE_BINDING: u32 = 2;

/// The whole shader for a material.
pub(crate) fn source(material: &Material) -> String {
    let pass = match material.pass() {
        Pass::Solid => embrasure_shaders::SOLID,
        Pass::Sky => embrasure_shaders::SKY,
        Pass::Transparent => embrasure_shaders::TRANSPARENT,
    };
    let stages = || material.stages.iter().enumerate();
    let textures: String = (stages()
        .filter(|(_, stage)| matches!(stage.source, Source::Texture { .. })))
    .zip(FIRST_TEXTURE_BINDING..)
    .map(|((i, _), binding)| {
        format!("@group(1) @binding({binding}) var map{i}: texture_2d_array<f32>;\n")
    })
    .collect();
    let deforms: String = material.deforms.iter().enumerate().map(deform).collect();
    let steps: String = stages().map(|(index, s)| stage(index, s)).collect();
    let lit = material.phong.is_some();
    let styled =
        stages().any(|(_, stage)| matches!(stage.source, Source::Lightmap { styles: 1.. }));
    format!(
        "{}{pass}{textures}const LIT = {lit};\nconst STYLED = {styled};\n\
         fn deformed(corner: Corner) -> Corner {{\nvar c = corner;\n{deforms}return c;\n}}\n\
         fn stack_stages(s: Surface) -> Stack {{\nvar stack = EMPTY_STACK;\n{steps}return stack;\n}}\n",
        embrasure_shaders::SHARED
    )
}

fn deform((index, deform): (usize, &Deform)) -> String {
    match deform {
        Deform::Swell { wave, .. } => {
            let shape = match wave.shape {
                WaveShape::Sine => "WAVE_SINE",
                WaveShape::Triangle => "WAVE_TRIANGLE",
                WaveShape::Square => "WAVE_SQUARE",
                WaveShape::Sawtooth => "WAVE_SAWTOOTH",
                WaveShape::InverseSawtooth => "WAVE_INVERSE_SAWTOOTH",
            };
            format!("c = swell(c, batch.deforms[{index}], {shape});\n")
        }
        Deform::Move { .. } => format!("c = shift(c, batch.deforms[{index}]);\n"),
        Deform::Sprite => "c = sprite(c);\n".into(),
        Deform::AxialSprite => "c = axial_sprite(c);\n".into(),
    }
}

fn stage(index: usize, stage: &Stage) -> String {
    let tint = |tint| match tint {
        VertexTint::Ignore => "TINT_IGNORE",
        VertexTint::Multiply => "TINT_MULTIPLY",
        VertexTint::Inverse => "TINT_INVERSE",
    };
    let factor = |factor| match factor {
        Factor::Zero => "FACTOR_ZERO",
        Factor::One => "FACTOR_ONE",
        Factor::Alpha => "FACTOR_ALPHA",
        Factor::OneMinusAlpha => "FACTOR_ONE_MINUS_ALPHA",
        Factor::Other => "FACTOR_OTHER",
        Factor::OneMinusOther => "FACTOR_ONE_MINUS_OTHER",
    };
    let mut color = format!(
        "tinted(s, {}, {}, {})",
        texel(index, stage),
        tint(stage.vertex_color),
        tint(stage.vertex_alpha)
    );
    if stage.color != Vec4::ONE || stage.color_wave.or(stage.alpha_wave).is_some() {
        color += &format!(" * batch.stages[{index}].color");
    }
    let blend = format!(
        "stack = blended(stack, color, {}, {});",
        factor(stage.blend.over),
        factor(stage.blend.under)
    );
    let apply = match stage.alpha_test {
        None => blend,
        Some(test) => {
            let passes = format!(
                "reaches_threshold({index}u, color) == {}",
                matches!(test, AlphaTest::AtLeast(_))
            );
            format!(
                "if {passes} {{ {blend} }}{}",
                if index == 0 { " else { discard; }" } else { "" }
            )
        }
    };
    let widen =
        if matches!(stage.source, Source::Lightmap { .. }) { "stack.ceiling = 2.0; " } else { "" };
    format!("{{ {widen}let color = {color}; {apply} }}\n")
}

fn texel(index: usize, stage: &Stage) -> String {
    let (clamp, cycles) = match stage.source {
        Source::White => return "vec4f(1.0)".into(),
        Source::Lightmap { styles: 0 } => return "vec4f(steady_light(s), 1.0)".into(),
        Source::Lightmap { styles } => {
            let terms: Vec<_> =
                (0..styles).map(|style| format!("styled_light(s, {style}u)")).collect();
            return format!("vec4f(min({}, vec3f(2.0)), 1.0)", terms.join(" + "));
        }
        Source::Texture { clamp, frames_per_second, .. } => (clamp, frames_per_second != 0.0),
    };
    let (map, mut layer) = (format!("map{index}"), format!("layer(s, {index}u)"));
    layer.extend(cycles.then(|| format!(" + batch.stages[{index}].frame")));
    let kind = match stage.coords {
        Coords::Vertex => "COORDS_VERTEX",
        Coords::Reflection => "COORDS_REFLECTION",
        Coords::Projected(_) => "COORDS_PROJECTED",
        Coords::Clouds { .. } => "COORDS_CLOUDS",
        Coords::Dome => "COORDS_DOME",
        Coords::Box => {
            let (point, level) =
                ("box_point(s.relative)", format!("box_level(textureDimensions({map}).x)"));
            return format!(
                "textureSampleLevel({map}, clamping, {point}.uv, {layer} + {point}.side, {level})"
            );
        }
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
    format!("textureSample({map}, {}, {uv}, {layer})", if clamp { "clamping" } else { "repeating" })
}

#[cfg(test)]
mod tests {
    use super::*;
    use embrasure_scene::{Blend, Wave};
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
            with(&|s| s.source = Source::Texture { index: 0, clamp: true, frames_per_second: 1.0 }),
            with(&|s| s.color = Vec4::ZERO),
        ];
        all.extend((0..=4).map(|styles| with(&|s| s.source = Source::Lightmap { styles })));
        let coords =
            [Coords::Reflection, Coords::Projected([Vec3::X; 2]), Coords::Clouds { height: 0.1 }];
        all.extend(
            coords.into_iter().chain([Coords::Dome, Coords::Box]).map(|c| with(&|s| s.coords = c)),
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
        validate(embrasure_shaders::CONVERT);
        let passes = [(false, Blend::REPLACE), (true, Blend::REPLACE), (false, Blend::ADD)];
        for (variant, (sky, blend)) in
            stage_variants().iter().flat_map(|v| passes.map(|pass| (v, pass)))
        {
            // As the first stage, and in every later place.
            let mut stages = vec![variant.clone(); Material::MAX_STAGES];
            stages[0].blend = blend;
            stages[1..]
                .iter_mut()
                .filter(|s| s.blend == Blend::REPLACE)
                .for_each(|s| s.blend = blend);
            for phong in [None, Material::phong(Vec4::ONE).phong] {
                validate(&source(&Material {
                    sky,
                    phong,
                    ..Material::from_stages(stages.clone())
                }));
            }
        }
        use WaveShape::*;
        let swells = [Sine, Triangle, Square, Sawtooth, InverseSawtooth]
            .map(|shape| Deform::Swell { wave: wave(shape), spread: Vec3::ONE });
        let others = [
            Deform::Move { wave: wave(Sine), direction: Vec3::X },
            Deform::Sprite,
            Deform::AxialSprite,
        ];
        for deform in swells.into_iter().chain(others) {
            validate(&source(&Material {
                deforms: vec![deform; Material::MAX_DEFORMS],
                ..Material::phong(Vec4::ONE)
            }));
        }
    }
}
