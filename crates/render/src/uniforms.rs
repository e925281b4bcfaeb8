//! The Rust side of `bindings.wgsl` and of the instance input of `vertex.wgsl`.

use bytemuck::{Pod, Zeroable};
use embrasure_scene::{
    AlphaTest, Coords, Deform, DrawLists, Material, PointLight, Scene, Source, Stage, TextureGroup,
};
use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4};
use std::ops::Range;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Frame {
    clip_from_relative: Mat4,
    eye: Vec3,
    pixel_angle: f32,
    right: Vec4,
    up: Vec4,
    ambient: Vec4,
    styles: [f32; 256],
}

impl Frame {
    pub fn new(scene: &Scene, lists: &DrawLists, width: u32) -> Self {
        let camera = &lists.camera;
        Self {
            clip_from_relative: camera.clip_from_relative(lists.aspect),
            eye: camera.eye,
            pixel_angle: 2.0 * camera.half_extent(lists.aspect).x / width as f32,
            right: (camera.rotation * Vec3::X).extend(0.0),
            up: (camera.rotation * Vec3::Y).extend(0.0),
            ambient: scene.ambient.extend(0.0),
            styles: std::array::from_fn(|style| scene.light_styles.at(style as u8, scene.time)),
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Light {
    position: Vec3,
    range: f32,
    color: Vec4,
}

impl From<&PointLight> for Light {
    fn from(light: &PointLight) -> Self {
        Self { position: light.position, range: light.range, color: light.color.extend(0.0) }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Instance {
    rows: [[f32; 4]; 3],
    lights: [u32; 2],
}

impl Instance {
    pub fn new(transform: &Affine3A, lights: Range<u32>) -> Self {
        let matrix = Mat4::from(*transform);
        Self {
            rows: [0, 1, 2].map(|row| matrix.row(row).into()),
            lights: [lights.start, lights.end],
        }
    }
}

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
    alpha_threshold: Vec4,
}

impl StageState {
    fn new(stage: &Stage, groups: &[TextureGroup], time: f64) -> Self {
        let frames = match stage.source {
            Source::Texture { index, .. } => groups[index as usize].frames,
            _ => 1,
        };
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
                _ => [Vec4::ZERO; 2],
            },
            alpha_threshold: match stage.alpha_test {
                Some(AlphaTest::AtLeast(threshold) | AlphaTest::Below(threshold)) => {
                    Vec4::splat(threshold)
                }
                None => Vec4::ZERO,
            },
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct DeformState {
    wave: Vec4,
    vector: Vec4,
}

impl DeformState {
    fn new(deform: &Deform, time: f64) -> Self {
        let (wave, vector) = match *deform {
            Deform::Swell { wave, spread } => {
                (Vec3::new(wave.base, wave.amplitude, wave.cycle(time)), spread)
            }
            Deform::Move { wave, direction } => (Vec3::ZERO, direction * wave.at(time)),
            Deform::Sprite | Deform::AxialSprite => (Vec3::ZERO, Vec3::ZERO),
        };
        Self { wave: wave.extend(0.0), vector: vector.extend(0.0) }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct BatchState {
    specular: Vec3,
    shininess: f32,
    opacity: f32,
    padding: Vec3,
    deforms: [DeformState; Material::MAX_DEFORMS],
    stages: [StageState; Material::MAX_STAGES],
}

// The coarsest alignment that a device may ask of a binding.
const _: () = assert!(size_of::<BatchState>().is_multiple_of(256));

impl BatchState {
    /// `material` is a batch's, so its texture indices name `groups`.
    pub fn new(material: &Material, groups: &[TextureGroup], time: f64) -> Self {
        let mut state = Self { opacity: material.opacity, ..Self::zeroed() };
        if let Some(phong) = material.phong {
            (state.specular, state.shininess) = (phong.specular, phong.shininess);
        }
        for (slot, deform) in state.deforms.iter_mut().zip(&material.deforms) {
            *slot = DeformState::new(deform, time);
        }
        for (slot, stage) in state.stages.iter_mut().zip(&material.stages) {
            *slot = StageState::new(stage, groups, time);
        }
        state
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::mem::offset_of;

    #[test]
    fn fields_lie_where_wgsl_expects_them() {
        let source = crate::shader::source(&Material::phong(Vec4::ONE));
        let module = naga::front::wgsl::parse_str(&source).unwrap();
        let layout = |name: &str| {
            let (_, found) =
                module.types.iter().find(|(_, t)| t.name.as_deref() == Some(name)).unwrap();
            let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("{name}") };
            let fields: Vec<_> =
                members.iter().map(|m| (m.name.as_deref().unwrap(), m.offset as usize)).collect();
            (fields, *span as usize)
        };
        macro_rules! same {
            ($wgsl:literal, $rust:ty, $size:expr, $($field:ident),+) => {
                assert_eq!(layout($wgsl), (vec![$((stringify!($field), offset_of!($rust, $field))),+], $size));
            };
        }
        same!(
            "Frame",
            Frame,
            size_of::<Frame>(),
            clip_from_relative,
            eye,
            pixel_angle,
            right,
            up,
            ambient,
            styles
        );
        same!("PointLight", Light, size_of::<Light>(), position, range, color);
        same!("DeformState", DeformState, size_of::<DeformState>(), wave, vector);
        same!(
            "BatchState",
            BatchState,
            size_of::<BatchState>(),
            specular,
            shininess,
            opacity,
            deforms,
            stages
        );
        same!(
            "StageState",
            StageState,
            size_of::<StageState>(),
            transform,
            sway,
            color,
            shift,
            sway_phase,
            frame,
            projection,
            alpha_threshold
        );
    }
}
