//! The calls of `stage.wgsl` that sample and blend a material's stages.

use super::carried::Carried;
use crate::mipmaps::paired_size;
use embrasure_scene::{
    AlphaTest, Batch, Channel, Coords, Factor, Fade, Finish, Motion, Reflected, Sampling, Source,
    Stage, TextureGroup, VertexTint,
};
use glam::Vec4;

/// Whether a stage's texture can be laid out by [`mipmaps::paired`](crate::mipmaps::paired).
pub(crate) fn is_paired(stage: &Stage, groups: &[TextureGroup]) -> bool {
    let Source::Texture { index, sampling, .. } = stage.source else { return false };
    groups[index as usize].is_grey_detail
        && sampling == Sampling::default()
        && !matches!(stage.coords, Coords::Box | Coords::Panorama)
}

pub(super) struct Stages<'a> {
    pub batch: &'a Batch,
    pub groups: &'a [TextureGroup],
    pub may_pair: bool,
    pub carried: Carried,
}

impl<'a> Stages<'a> {
    fn stage(&self, index: usize) -> &'a Stage {
        &self.batch.material.stages[index]
    }

    fn of(&self, channel: Channel) -> Vec<usize> {
        (0..self.batch.material.stages.len())
            .filter(|&index| self.stage(index).channel == channel)
            .collect()
    }

    /// A field of a stage's `StageState`.
    fn state(&mut self, index: usize, field: &str, kind: &'static str) -> String {
        self.carried.constant(kind, format!("batch.stages[{index}].{field}"))
    }

    /// The body of `cut_holes`.
    pub fn holes(&mut self) -> String {
        let passes = self.batch.material.stages.first().and_then(|_| self.passes(0));
        passes.map_or(String::new(), |passes| {
            format!("let color = {};\nif !({passes}) {{ discard; }}\n", self.color(0, false))
        })
    }

    /// The body of `stack_stages`.
    pub fn stack(&mut self) -> String {
        let material = &self.batch.material;
        let mut text = String::from("var stack = EMPTY_STACK;\n");
        if material.takes_light() || material.reflection.is_some() {
            text += "var p = pixel_point(s, front);\n";
            for i in self.of(Channel::Normal) {
                let (uv, texel) = (self.coords(i), self.texel(i));
                text +=
                    &format!("p = bumped(p, front, {uv}, {texel}, batch.stages[{i}].color.r);\n");
            }
            for i in self.of(Channel::MetalRough) {
                let texel = self.texel(i);
                text += &format!(
                    "{{ let texel = {texel}; p.roughness *= texel.g; p.metallic *= texel.b; }}\n"
                );
            }
            for i in self.of(Channel::Occlusion) {
                let texel = self.texel(i);
                text +=
                    &format!("p.occlusion *= mix(1.0, {texel}.r, batch.stages[{i}].color.r);\n");
            }
        }
        text.extend(material.takes_light().then_some("let shine = shine_on(s, p);\n"));
        text.extend(self.of(Channel::Color).into_iter().map(|i| self.layer(i)));
        if material.finish.is_some() && material.takes_light() {
            text += "stack = finished(stack, s, p, shine);\n";
        }
        text.extend(material.reflection.map(|reflection| {
            match (reflection.image, material.finish) {
                (Reflected::MirrorBeneath, _) => "stack = over_reflection(stack, s, p);\n",
                (_, Some(Finish::MetalRough { .. })) => "",
                _ => "stack = reflecting(stack, s, p);\n",
            }
        }));
        for i in self.of(Channel::Emission) {
            text += &format!("stack.added += ({}).rgb;\n", self.color(i, false));
        }
        text
    }

    fn passes(&mut self, index: usize) -> Option<String> {
        let test =
            if let AlphaTest::AtLeast(_) = self.stage(index).alpha_test? { ">=" } else { "<" };
        Some(format!("color.a {test} {}", self.state(index, "alpha_threshold", "f32")))
    }

    /// Blends a colour stage onto the stack.
    fn layer(&mut self, index: usize) -> String {
        let stage = self.stage(index);
        let factor = |factor| match factor {
            Factor::Zero => "vec2f(0, 0)",
            Factor::One => "vec2f(1, 0)",
            Factor::Alpha => "vec2f(color.a, 0)",
            Factor::OneMinusAlpha => "vec2f(1 - color.a, 0)",
            Factor::Other => "vec2f(0, 1)",
            Factor::OneMinusOther => "vec2f(1, -1)",
        };
        let (over, under) = (factor(stage.blend.over), factor(stage.blend.under));
        let mut blend = format!("stack = blended(stack, color, {over}, {under});");
        if stage.blend.under != Factor::Zero {
            blend += " stack.added = min(stack.added, vec3f(stack.ceiling));";
        }
        let apply = match self.passes(index) {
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
            self.color(index, self.batch.takes_light && stage.takes_light)
        )
    }

    /// A stage's sample with all its tints.
    fn color(&mut self, index: usize, is_relit: bool) -> String {
        let stage = self.stage(index);
        let tint = |tint| match tint {
            VertexTint::Ignore => "vec4f(1.0)",
            VertexTint::Multiply => "s.color",
            VertexTint::Inverse => "saturate(1.0 - s.color)",
        };
        let (mut texel, mut rgb) = (self.texel(index), format!("{}.rgb", tint(stage.vertex_color)));
        if let Some(Fade::Light(_)) = stage.fade {
            let ahead = self.carried.linear("f32", "metres_ahead(s)".into());
            rgb = format!("faded_light({rgb}, {}, {ahead})", self.state(index, "fade.x", "f32"));
        }
        match stage.source {
            Source::Lightmap { .. } if is_relit => {
                texel = format!("vec4f(relit({texel}.rgb, p, shine), 1.0)")
            }
            _ if is_relit => rgb = format!("relit({rgb}, p, shine)"),
            _ => {}
        }
        let fade = match stage.fade {
            Some(Fade::Distance(_)) => {
                format!(" * distance_fade(s, {})", self.state(index, "fade.x", "f32"))
            }
            Some(Fade::Highlight(_)) => {
                format!(" * highlight_fade(s, {})", self.state(index, "fade - lens.eye", "vec3f"))
            }
            Some(Fade::Light(_)) | None => String::new(),
        };
        let is_colored =
            stage.color != Vec4::ONE || stage.color_wave.or(stage.alpha_wave).is_some();
        let own = if is_colored {
            format!(" * {}", self.state(index, "color", "vec4f"))
        } else {
            String::new()
        };
        format!("{texel} * vec4f({rgb}, {}.a{fade}){own}", tint(stage.vertex_alpha))
    }

    fn coords(&mut self, index: usize) -> String {
        let (stage, stages) = (self.stage(index), &self.batch.material.stages);
        let mut uv = match stage.coords {
            Coords::Vertex => "s.coords.xy".into(),
            Coords::Second => "s.coords.zw".into(),
            Coords::Projected(_) => format!("projected_coords(s, {index}u)"),
            Coords::Reflection => "reflected_coords(s)".into(),
            Coords::Clouds { .. } => {
                // Layers at one height then share the work.
                let first = stages.iter().position(|other| other.coords == stage.coords);
                format!(
                    "cloud_coords(s, {})",
                    self.state(first.unwrap_or(index), "projection[0].x", "f32")
                )
            }
            Coords::Dome => "dome_coords(s)".into(),
            Coords::Box => return "box_coords(s.relative)".into(),
            Coords::Panorama => "panorama_coords(s)".into(),
        };
        let is_linear =
            matches!(stage.coords, Coords::Vertex | Coords::Second | Coords::Projected(_));
        if !stage.motions.is_empty() {
            let [transform, shift] =
                [("transform", "vec4f"), ("shift", "vec2f")].map(|(field, kind)| match is_linear {
                    true => format!("batch.stages[{index}].{field}"),
                    false => self.state(index, field, kind),
                });
            uv = format!("moved({uv}, {transform}, {shift})");
        }
        if is_linear && !uv.starts_with("s.") {
            uv = self.carried.linear("vec2f", uv);
        }
        let sway = stage.motions.iter().rev().find_map(|motion| match motion {
            Motion::Turbulence(_) => Some("turbulence"),
            Motion::Ripple(_) => Some("ripple"),
            _ => None,
        });
        if let Some(sway) = sway {
            let angles = self.carried.linear("vec2f", format!("{sway}_angles(s, {index}u)"));
            uv += &format!(" + sway({angles}, {})", self.state(index, "sway", "vec4f"));
        }
        uv
    }

    fn texel(&mut self, index: usize) -> String {
        // Compilers take a sample that is written twice only once.
        let index = usize::from(self.batch.same_sample[index]);
        let stage = self.stage(index);
        let group = match stage.source {
            Source::White => return "vec4f(1.0)".into(),
            Source::Lightmap { styles: 0 } => return "vec4f(steady_light(s), 1.0)".into(),
            Source::Lightmap { styles } => {
                let terms: Vec<_> =
                    (0..styles).map(|style| format!("styled_light(s, {style}u)")).collect();
                return format!("vec4f(min({}, vec3f(2.0)), 1.0)", terms.join(" + "));
            }
            Source::Texture { index, .. } => &self.groups[index as usize],
        };
        let place = format!("{}, layer(s, {index}u)", self.coords(index));
        if let Coords::Box | Coords::Panorama = stage.coords {
            let side = if stage.coords == Coords::Box { " + box_side(s.relative)" } else { "" };
            let level = self
                .carried
                .constant("f32", format!("sky_level(batch.stages[{index}].projection[0].x)"));
            format!("textureSampleLevel(map{index}, sampler{index}, {place}{side}, {level})")
        } else if self.may_pair && is_paired(stage, self.groups) {
            let [width, height] = paired_size(group.width);
            format!(
                "paired_texel(map{index}, {place}, {}.0, vec2f({width}, {height}))",
                group.width
            )
        } else {
            format!("textureSample(map{index}, sampler{index}, {place})")
        }
    }
}
