//! Materials from Quake 3 shader scripts.

use crate::Report;
use crate::images::stem;
use crate::lighting::Lighting;
use crate::texture_list::TextureList;
use embrasure_formats::Files;
use embrasure_formats::shader_script::{self, Directive, Shader};
use embrasure_scene::map_space::{self, UNITS_PER_METRE};
use embrasure_scene::{
    AlphaTest, Blend, Compositing, Coords, Coplanar, Deform, Factor, Fade, Finish, Material,
    Motion, Pass, Reflected, Reflection, Sampling, Source, Stage, Texture, VertexTint, Wave,
    WaveShape,
};
use glam::{Affine2, Vec2, Vec3, Vec4};
use rayon::prelude::*;
use std::collections::HashMap;
use std::f32::consts::TAU;

/// The radius in map units of the world that a script's cloud height is measured from.
const CLOUD_WORLD_RADIUS: f32 = 4096.0;
/// The `sort` value of blended surfaces that give none.
const DEFAULT_SORT: f32 = 9.0;
const PORTAL_SORT: f32 = 1.0;
/// In map units: where the game has the light that `lightingSpecular` mirrors, in every level.
const HIGHLIGHT: Vec3 = Vec3::new(-960.0, 1980.0, 96.0);

/// The most bytes in one script, and in all together.
const MAX_BYTES: [u64; 2] = [1 << 23, 1 << 26];

/// Every definition in the search path, by name.
pub(crate) struct Scripts(HashMap<String, Shader>);

impl Scripts {
    /// Files win in the order that they are listed in; within a file the first counts.
    pub fn load(files: &Files, report: &mut Report) -> Self {
        let names = files.list("scripts", ".shader");
        let mut room = MAX_BYTES[1];
        let read = |name: &String| {
            let bytes = files.read_within(name, MAX_BYTES[0].min(room))?.unwrap_or_default();
            room -= bytes.len() as u64;
            Ok(bytes)
        };
        let texts: Vec<_> = names.iter().map(read).collect();
        let parse = |text: embrasure_formats::Result<Vec<u8>>| match text {
            Ok(bytes) => shader_script::parse(&embrasure_formats::text(&bytes)),
            Err(cause) => (Vec::new(), Some(cause)),
        };
        let parsed: Vec<_> = texts.into_par_iter().map(parse).collect();
        let mut all = HashMap::new();
        for (name, (shaders, damage)) in names.iter().zip(parsed) {
            all.extend(
                shaders.into_iter().rev().map(|shader| (stem(&shader.name).to_owned(), shader)),
            );
            if let Some(cause) = damage {
                report.warn(format!("the rest of {name:?} is skipped: {cause}"));
            }
        }
        Self(all)
    }

    pub fn get(&self, name: &str) -> Option<&Shader> {
        self.0.get(stem(&name.to_lowercase().replace('\\', "/")))
    }
}

/// The image files of a sky box, in the order of [`Coords::Box`].
fn box_sides(base: &str) -> [String; 6] {
    crate::entities::scenery::BOX_SIDES.map(|side| format!("{base}_{side}.tga"))
}

/// Translates shaders, naming their images in a texture list.
pub(crate) struct Translator<'a> {
    pub textures: &'a mut TextureList,
    pub report: &'a mut Report,
}

fn black() -> Stage {
    Stage { color: Vec4::W, ..Stage::new(Source::White, Blend::REPLACE) }
}

fn vector(directive: &Directive, first: usize) -> Vec3 {
    Vec3::from([0, 1, 2].map(|i| directive.number(first + i)))
}

/// Base, amplitude, phase and frequency from argument `first` on.
fn wave_of(shape: WaveShape, directive: &Directive, first: usize) -> Wave {
    let [base, amplitude, phase, frequency] = [0, 1, 2, 3].map(|i| directive.number(first + i));
    Wave { shape, base, amplitude, phase, frequency }
}

/// The window has no alpha of its own, so the destination's counts as 1.
fn factor(word: &str) -> Option<Factor> {
    Some(match word {
        "gl_zero" | "gl_one_minus_dst_alpha" | "gl_src_alpha_saturate" => Factor::Zero,
        "gl_one" | "gl_dst_alpha" => Factor::One,
        "gl_src_alpha" => Factor::Alpha,
        "gl_one_minus_src_alpha" => Factor::OneMinusAlpha,
        "gl_src_color" | "gl_dst_color" => Factor::Other,
        "gl_one_minus_src_color" | "gl_one_minus_dst_color" => Factor::OneMinusOther,
        _ => return None,
    })
}

/// Makes solid what blends by the alpha of a texture that has none, so that it needs no sorting.
pub(crate) fn drop_idle_blends(materials: &mut [Material], textures: &[Texture]) {
    let mut opaque = vec![None; textures.len()];
    let mut is_opaque = |index: usize| {
        let texels = || textures[index].frames().flatten();
        *opaque[index].get_or_insert_with(|| texels().all(|&[.., alpha]| alpha == 255))
    };
    for material in materials.iter_mut().filter(|material| material.reflection.is_none()) {
        if let Some(stage) = material.stages.first_mut()
            && let Blend { over: Factor::One | Factor::Alpha, under: Factor::OneMinusAlpha } =
                stage.blend
            && (stage.color.w, stage.alpha_wave, stage.fade) == (1.0, None, None)
            && stage.vertex_alpha == VertexTint::Ignore
            && stage.source.index().is_some_and(&mut is_opaque)
        {
            stage.blend = Blend::REPLACE;
        }
    }
}

impl Translator<'_> {
    /// `lightmap` says what stands in for `$lightmap`.
    pub fn material(&mut self, shader: &Shader, lightmap: Lighting) -> Material {
        let mut material =
            Material { name: shader.name.clone(), fog: fog(shader), ..Material::default() };
        if shader.has_parm("nodraw") {
            return material;
        }
        material.stages =
            shader.stages.iter().filter_map(|stage| self.stage(stage, lightmap)).collect();
        if let Some(word) = shader.stages.iter().flatten().find_map(Directive::bad_number) {
            self.report.warn(format!(
                "shader {:?}: {word:?} is not a number, and counts as 0",
                shader.name
            ));
        }
        let mut sort = None;
        for directive in &shader.directives {
            match directive.keyword.as_str() {
                "cull" => {
                    material.double_sided =
                        matches!(directive.word(0), "none" | "disable" | "twosided")
                }
                "polygonoffset" => material.coplanar = Coplanar::Wins,
                "deformvertexes" => material.deforms.extend(self.deform(directive)),
                "skyparms" => self.sky(directive, &mut material),
                "sort" => sort = Some(sort_value(directive)),
                "portal" => sort = sort.or(Some(PORTAL_SORT)),
                "fogparms" => {}
                "nomipmaps" => {
                    for stage in &mut material.stages {
                        if let Source::Texture { sampling, .. } = &mut stage.source {
                            sampling.no_mipmaps = true;
                        }
                    }
                }
                "emb_phong" => {
                    material.finish = Some(Finish::Phong {
                        specular: vector(directive, 0),
                        shininess: directive.number(3).max(1.0),
                    })
                }
                keyword @ ("emb_mirror" | "emb_reflect") => {
                    let image = if keyword == "emb_mirror" {
                        Reflected::Mirror
                    } else {
                        Reflected::Surroundings
                    };
                    material.reflection = Some(Reflection {
                        image,
                        strength: directive.number(0),
                        fresnel: directive.number(1),
                    });
                }
                // For the compiler, or for settings and entities of the game.
                "surfaceparm" | "nopicmip" | "tesssize" | "entitymergable" | "light"
                | "clamptime" => {}
                word if ["q3map_", "qer_", "xon_", "dp_"]
                    .iter()
                    .any(|prefix| word.starts_with(prefix)) => {}
                word => self.unknown(word),
            }
        }
        if sort == Some(PORTAL_SORT) && material.compositing() != Compositing::Opaque {
            material.reflection =
                Some(Reflection { image: Reflected::MirrorBeneath, strength: 1.0, fresnel: 0.0 });
        }
        // With no lightmap, the vertex colours of a solid surface are its baked light.
        if !material.takes_light() && !material.sky && material.pass() == Pass::Solid {
            let is_lit = |stage: &&mut Stage| {
                stage.vertex_color == VertexTint::Multiply && stage.blend != Blend::ADD
            };
            material.stages.iter_mut().filter(is_lit).for_each(|stage| stage.takes_light = true);
        }
        material.layer =
            (sort.unwrap_or(if material.coplanar == Coplanar::Wins { 4.0 } else { DEFAULT_SORT })
                - DEFAULT_SORT) as i8;
        if material.stages.len() > Material::MAX_STAGES
            || material.deforms.len() > Material::MAX_DEFORMS
        {
            self.report.warn(format!(
                "shader {:?} has too many stages or deforms; the last are left out",
                shader.name
            ));
            material.stages.truncate(Material::MAX_STAGES);
            material.deforms.truncate(Material::MAX_DEFORMS);
        }
        material
    }

    fn unknown(&mut self, word: &str) {
        self.report.warn(format!("unknown shader keyword {word:?}"));
    }

    fn unsupported(&mut self, feature: &str) {
        self.report.warn(format!("shader keyword {feature:?} is not supported"));
    }

    fn sky(&mut self, directive: &Directive, material: &mut Material) {
        material.sky = true;
        let height = Some(directive.number(1)).filter(|height| *height > 0.0).unwrap_or(512.0);
        for stage in material.stages.iter_mut().filter(|stage| stage.coords == Coords::Vertex) {
            stage.coords = Coords::Clouds { height: height / CLOUD_WORLD_RADIUS };
        }
        if material
            .stages
            .first()
            .is_some_and(|stage| stage.blend == Blend::REPLACE && stage.alpha_test.is_none())
        {
            return;
        }
        let backdrop = match directive.word(0) {
            "" | "-" | "full" | "half" => black(),
            base => {
                let source = Source::texture(self.textures.request(&box_sides(base)));
                Stage { coords: Coords::Box, ..Stage::new(source, Blend::REPLACE) }
            }
        };
        material.stages.insert(0, backdrop);
    }

    fn wave(&mut self, directive: &Directive, first: usize) -> Wave {
        let shape = match directive.word(first) {
            "sin" => WaveShape::Sine,
            "triangle" => WaveShape::Triangle,
            "square" => WaveShape::Square,
            "sawtooth" => WaveShape::Sawtooth,
            "inversesawtooth" => WaveShape::InverseSawtooth,
            "noise" => WaveShape::Noise,
            other => {
                self.unsupported(other);
                WaveShape::Sine
            }
        };
        wave_of(shape, directive, first + 1)
    }

    fn deform(&mut self, directive: &Directive) -> Option<Deform> {
        match directive.word(0) {
            "wave" => {
                let mut wave = self.wave(directive, 2);
                (wave.base, wave.amplitude) =
                    (wave.base / UNITS_PER_METRE, wave.amplitude / UNITS_PER_METRE);
                let length =
                    Some(directive.number(1)).filter(|length| *length != 0.0).unwrap_or(0.01);
                Some(Deform::Swell {
                    wave,
                    spread: map_space::direction(Vec3::ONE) * UNITS_PER_METRE / length,
                })
            }
            "move" => Some(Deform::Move {
                wave: self.wave(directive, 4),
                direction: map_space::position(vector(directive, 1)),
            }),
            "bulge" => {
                let (amplitude, frequency) =
                    (directive.number(2) / UNITS_PER_METRE, directive.number(3) / TAU);
                Some(Deform::Bulge {
                    wave: Wave {
                        shape: WaveShape::Sine,
                        base: 0.0,
                        amplitude,
                        phase: 0.0,
                        frequency,
                    },
                    spread: directive.number(1) / TAU,
                })
            }
            "normal" => {
                // The game's noise changes once in each unit of time, which is half a wave.
                let (amplitude, frequency) = (directive.number(1), directive.number(2) / 2.0);
                Some(Deform::Wobble(Wave {
                    shape: WaveShape::Noise,
                    base: 0.0,
                    amplitude,
                    phase: 0.0,
                    frequency,
                }))
            }
            "autosprite" => Some(Deform::Sprite),
            "autosprite2" => Some(Deform::AxialSprite),
            other => {
                self.unsupported(&format!("deformvertexes {other}"));
                None
            }
        }
    }

    fn motion(&mut self, directive: &Directive) -> Option<Motion> {
        let pair = |first| Vec2::new(directive.number(first), directive.number(first + 1));
        Some(match directive.word(0) {
            "scale" => Motion::Transform(Affine2::from_scale(pair(1))),
            "transform" => Motion::Transform(Affine2::from_cols(pair(1), pair(3), pair(5))),
            "scroll" => Motion::Scroll(pair(1)),
            "rotate" => Motion::Rotate(-directive.number(1).to_radians() / TAU),
            "stretch" => Motion::Stretch(self.wave(directive, 1)),
            "turb" => Motion::Turbulence(wave_of(WaveShape::Sine, directive, 1)),
            other => {
                self.unsupported(&format!("tcmod {other}"));
                return None;
            }
        })
    }

    fn source(&mut self, directive: &Directive, lightmap: Lighting) -> Option<Stage> {
        let (names, frames_per_second) = match (directive.keyword.as_str(), directive.word(0)) {
            ("map" | "clampmap", "$lightmap") => {
                return Some(Stage { blend: Blend::REPLACE, ..lightmap.stage() });
            }
            ("map" | "clampmap", "$whiteimage" | "*white") => {
                return Some(Stage::new(Source::White, Blend::REPLACE));
            }
            ("map" | "clampmap", _) => (directive.arguments.get(..1)?, 0.0),
            ("animmap" | "clampanimmap", _) => (directive.arguments.get(1..)?, directive.number(0)),
            _ => return None,
        };
        let names = names.chunks(64).next()?;
        let sampling = if directive.keyword.starts_with("clamp") {
            Sampling::CLAMPED
        } else {
            Sampling::default()
        };
        Some(Stage::new(
            Source::Texture { index: self.textures.request(names), sampling, frames_per_second },
            Blend::REPLACE,
        ))
    }

    fn stage(&mut self, directives: &[Directive], lightmap: Lighting) -> Option<Stage> {
        let mut stage =
            directives.iter().rev().find_map(|directive| self.source(directive, lightmap))?;
        let has = |keyword: &str| directives.iter().any(|directive| directive.keyword == keyword);
        for directive in directives {
            match (directive.keyword.as_str(), directive.word(0)) {
                ("blendfunc", "add" | "gl_add") => stage.blend = Blend::ADD,
                ("blendfunc", "filter") => stage.blend = Blend::MULTIPLY,
                ("blendfunc", "blend") => stage.blend = Blend::ALPHA,
                ("blendfunc", first) => match (factor(first), factor(directive.word(1))) {
                    (Some(over), Some(under)) => stage.blend = Blend { over, under },
                    _ => self.unknown(&directive.arguments.join(" ")),
                },
                ("alphafunc", "gt0") => stage.alpha_test = Some(AlphaTest::AtLeast(0.5 / 255.0)),
                ("alphafunc", "ge128") => stage.alpha_test = Some(AlphaTest::AtLeast(0.5)),
                ("alphafunc", "lt128") => stage.alpha_test = Some(AlphaTest::Below(0.5)),
                ("rgbgen" | "alphagen", "identity" | "identitylighting" | "entity") => {}
                ("rgbgen", "const") => stage.color = vector(directive, 1).extend(stage.color.w),
                ("rgbgen", "wave") => stage.color_wave = Some(self.wave(directive, 1)),
                ("rgbgen", "vertex") if !has("alphagen") => {
                    (stage.vertex_color, stage.vertex_alpha) =
                        (VertexTint::Multiply, VertexTint::Multiply);
                }
                ("rgbgen", "vertex" | "exactvertex" | "lightingdiffuse") => {
                    stage.vertex_color = VertexTint::Multiply
                }
                ("rgbgen", "oneminusvertex") => stage.vertex_color = VertexTint::Inverse,
                ("alphagen", "const") => stage.color.w = directive.number(1),
                ("alphagen", "wave") => stage.alpha_wave = Some(self.wave(directive, 1)),
                ("alphagen", "vertex") => stage.vertex_alpha = VertexTint::Multiply,
                ("alphagen", "oneminusvertex") => stage.vertex_alpha = VertexTint::Inverse,
                ("alphagen", "lightingspecular") => {
                    stage.fade = Some(Fade::Highlight(map_space::position(HIGHLIGHT)))
                }
                ("alphagen", "portal") => {
                    let range =
                        Some(directive.number(1)).filter(|range| *range > 0.0).unwrap_or(256.0);
                    stage.fade = Some(Fade::Distance(range / UNITS_PER_METRE));
                }
                ("rgbgen", "oneminusentity") => stage.color *= Vec4::W,
                ("alphagen", "oneminusentity") => stage.color.w = 0.0,
                ("tcgen" | "texgen", "base" | "texture") => {}
                ("tcgen" | "texgen", "lightmap") => stage.coords = Coords::Second,
                ("tcgen" | "texgen", "environment") => stage.coords = Coords::Reflection,
                ("tcgen" | "texgen", "vector") => {
                    let axis =
                        |first| map_space::direction(vector(directive, first)) * UNITS_PER_METRE;
                    stage.coords = Coords::Projected([axis(1), axis(4)]);
                }
                // The world's entity does not move.
                ("tcmod", "entitytranslate") => {}
                ("tcmod", _) => stage.motions.extend(self.motion(directive)),
                // Stages share one pass, so all keep to the holes of the first, as `depthFunc equal` asks.
                (
                    "map" | "clampmap" | "animmap" | "clampanimmap" | "depthwrite" | "depthfunc"
                    | "detail",
                    _,
                ) => {}
                (keyword @ ("alphafunc" | "rgbgen" | "alphagen" | "tcgen" | "texgen"), word) => {
                    self.unsupported(&format!("{keyword} {word}"));
                }
                (keyword, _) => self.unknown(keyword),
            }
        }
        // What passes such a test is nearly opaque and writes depth: a cut-out, not glass.
        if has("depthwrite")
            && stage.blend == Blend::ALPHA
            && stage.alpha_test == Some(AlphaTest::AtLeast(0.5))
        {
            stage.blend = Blend::REPLACE;
        }
        Some(stage)
    }
}

fn sort_value(directive: &Directive) -> f32 {
    match directive.word(0) {
        "portal" => PORTAL_SORT,
        "sky" => 2.0,
        "opaque" => 3.0,
        "decal" => 4.0,
        "seethrough" => 5.0,
        "banner" => 6.0,
        "underwater" => 8.0,
        "additive" => 10.0,
        "nearest" => 16.0,
        _ => directive.number(0),
    }
}

/// Whether the shader shows only the backs of its faces.
pub(crate) fn shows_back(shader: &Shader) -> bool {
    shader
        .directives
        .iter()
        .any(|directive| directive.keyword == "cull" && directive.word(0).starts_with("back"))
}

/// The colour and depth of the fog that the shader's brushes are made of.
pub(crate) fn fog(shader: &Shader) -> Option<(Vec3, f32)> {
    let directive = shader.directives.iter().find(|directive| directive.keyword == "fogparms")?;
    Some((vector(directive, 0), directive.number(3) / UNITS_PER_METRE))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blend_is_dropped_only_where_nothing_can_show_through() {
        let textures = [255, 254].map(|alpha| Texture::new(1, 1, vec![[alpha; 4]]).unwrap());
        let blended = |index| Stage::new(Source::texture(index), Blend::ALPHA);
        let mut materials = [
            blended(0),
            blended(1),
            Stage { color: Vec4::splat(0.5), ..blended(0) },
            Stage { vertex_alpha: VertexTint::Multiply, ..blended(0) },
            Stage { blend: Blend::ADD, ..blended(0) },
        ]
        .map(|stage| Material::from_stages([stage]));
        drop_idle_blends(&mut materials, &textures);
        let solid = materials.map(|material| material.pass() == Pass::Solid);
        assert_eq!(solid, [true, false, false, false, false]);
    }
}
