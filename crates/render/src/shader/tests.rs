use super::*;
use embrasure_scene::*;
use glam::{Vec2, Vec3, Vec4};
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
        [AlphaTest::AtLeast(0.5), AlphaTest::Below(0.5)].map(|t| with(&|s| s.alpha_test = Some(t))),
    );
    let channels = [Channel::Emission, Channel::Normal, Channel::MetalRough, Channel::Occlusion];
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
    [CONVERT, SCATTER, UNTANGLE, VOLUMES].iter().for_each(|text| validate(&select(text, |_| true)));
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
        is_grey_detail: frames == 1,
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
            deforms: deforms.get(random.usize(..deforms.len() * 2)).into_iter().copied().collect(),
            ..Material::from_stages(stages)
        };
        validate(
            &Lines::new(&Batch::new(material), &groups, random.bool())
                .source(Features::from_bits_truncate(random.u32(..)), random.bool()),
        );
    }
}
