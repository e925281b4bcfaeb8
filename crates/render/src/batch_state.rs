//! A material's numbers at one moment, as `bindings.wgsl` lays them out.

use bytemuck::{Pod, Zeroable};
use embrasure_scene::{
    AlphaTest, Channel, ColorSpace, Coords, Deform, Fade, Finish, Material, Stage, TextureGroup,
    Wave,
};
use glam::{Vec2, Vec3, Vec4};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct StageState {
    transform: Vec4,
    sway: Vec4,
    color: Vec4,
    shift: Vec2,
    sway_phase: f32,
    frame: u32,
    projection: [Vec4; 2],
    fade: Vec3,
    alpha_threshold: f32,
    frames: u32,
    padding: Vec3,
}

/// For a box or panorama, whose mip level is the same all over a picture.
pub(crate) fn texels_a_radian(stage: &Stage, groups: &[TextureGroup]) -> Option<f32> {
    let width = groups[stage.source.index()?].width as f32;
    match stage.coords {
        Coords::Box => Some(width / 2.0),
        Coords::Panorama => Some(width / std::f32::consts::TAU),
        _ => None,
    }
}

impl StageState {
    fn new(stage: &Stage, groups: &[TextureGroup], time: f64) -> Self {
        let frames = frames_to_cycle(stage, groups);
        let state = stage.at(time, frames);
        Self {
            transform: state.transform.matrix2.to_cols_array().into(),
            sway: state.sway.to_cols_array().into(),
            color: state.color,
            shift: state.transform.translation,
            sway_phase: state.sway_phase,
            frame: state.frame,
            projection: match stage.coords {
                Coords::Projected(vectors) => vectors.map(|vector| vector.extend(0.0)),
                Coords::Clouds { height } => [Vec4::splat(height); 2],
                _ => [Vec4::splat(texels_a_radian(stage, groups).unwrap_or(0.0)); 2],
            },
            fade: match stage.fade {
                Some(Fade::Distance(metres) | Fade::Light(metres)) => Vec3::splat(metres),
                Some(Fade::Highlight(position)) => position,
                None => Vec3::ZERO,
            },
            alpha_threshold: match stage.alpha_test {
                Some(AlphaTest::AtLeast(threshold) | AlphaTest::Below(threshold)) => threshold,
                None => 0.0,
            },
            frames,
            padding: Vec3::ZERO,
        }
    }
}

/// A linear colour, near enough as it is displayed.
pub(crate) fn displayed(color: Vec4) -> Vec4 {
    color.truncate().max(Vec3::ZERO).powf(1.0 / 2.2).extend(color.w)
}

/// The frames of a box are its sides, which all show at once.
pub(crate) fn frames_to_cycle(stage: &Stage, groups: &[TextureGroup]) -> u32 {
    stage
        .source
        .index()
        .filter(|_| stage.coords != Coords::Box)
        .map_or(1, |group| groups[group].frames)
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct DeformState {
    wave: Vec4,
    vector: Vec4,
}

impl DeformState {
    fn new(deform: &Deform, time: f64) -> Self {
        let now = |wave: Wave| Vec4::new(wave.base, wave.amplitude, wave.cycle(time), 0.0);
        let (wave, vector) = match *deform {
            Deform::Swell { wave, spread } => (now(wave), spread.extend(0.0)),
            Deform::Bulge { wave, spread } => (now(wave), Vec4::W * spread),
            Deform::Wobble(wave) => (now(wave), Vec4::ZERO),
            Deform::Move { wave, direction } => (Vec4::ZERO, direction.extend(0.0) * wave.at(time)),
            _ => (Vec4::ZERO, Vec4::ZERO),
        };
        Self { wave, vector }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct BatchState {
    specular: Vec3,
    shininess: f32,
    metallic: f32,
    roughness: f32,
    reflection: f32,
    fresnel: f32,
    opacity: f32,
    layer: u32,
    padding: Vec2,
    deforms: [DeformState; Material::MAX_DEFORMS],
    stages: [StageState; Material::MAX_STAGES],
    rest: [Vec4; 7],
}

// The coarsest alignment that a device may ask of a binding.
const _: () = assert!(size_of::<BatchState>().is_multiple_of(256));

impl BatchState {
    /// `material` is a batch's, so its texture indices name `groups`.
    pub fn new(material: &Material, groups: &[TextureGroup], space: ColorSpace, time: f64) -> Self {
        let layer = (i32::from(material.layer) + 128) as u32;
        let mut state = Self { opacity: material.opacity, layer, ..Self::zeroed() };
        match material.finish {
            Some(Finish::Phong { specular, shininess }) => {
                (state.specular, state.shininess) = (specular, shininess)
            }
            Some(Finish::MetalRough { metallic, roughness }) => {
                (state.metallic, state.roughness) = (metallic, roughness)
            }
            None => {}
        }
        if let Some(reflection) = material.reflection {
            (state.reflection, state.fresnel) = (reflection.strength, reflection.fresnel);
        }
        for (slot, deform) in state.deforms.iter_mut().zip(&material.deforms) {
            *slot = DeformState::new(deform, time);
        }
        for (slot, stage) in state.stages.iter_mut().zip(&material.stages) {
            *slot = StageState::new(stage, groups, time);
            if material.linear_colors
                && space == ColorSpace::Gamma
                && matches!(stage.channel, Channel::Color | Channel::Emission)
            {
                slot.color = displayed(slot.color);
            }
        }
        state
    }
}

#[cfg(test)]
#[test]
fn fields_lie_where_wgsl_expects_them() {
    use crate::uniforms::same_layout;
    same_layout!("DeformState", DeformState, wave, vector);
    same_layout!(
        "StageState",
        StageState,
        transform,
        sway,
        color,
        shift,
        sway_phase,
        frame,
        projection,
        fade,
        alpha_threshold,
        frames
    );
    same_layout!(
        "BatchState",
        BatchState,
        specular,
        shininess,
        metallic,
        roughness,
        reflection,
        fresnel,
        opacity,
        layer,
        deforms,
        stages
    );
}
