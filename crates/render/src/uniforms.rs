//! The Rust side of group 0 of `bindings.wgsl`.

use bytemuck::{Pod, Zeroable};
use embrasure_scene::{
    self as scene, ColorSpace, DrawLists, LightKind, Rect, Scene, ShadowTile, Technique,
    VisibleLight,
};
use glam::{Mat4, UVec3, UVec4, Vec2, Vec3, Vec4};

/// As many as fit in the largest uniform buffer of wgpu's default limits.
pub(crate) const FIRST_LIGHTS: usize = 800;
pub(crate) const FIRST_LIGHTS_BYTES: usize = FIRST_LIGHTS * size_of::<Light>();

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Lens {
    clip_from_relative: Mat4,
    eye: Vec3,
    pixel_size: f32,
    right: Vec4,
    up: Vec4,
    area: UVec4,
    /// Up to the coarsest alignment that a device may ask of a binding.
    rest: [Vec4; 8],
}

impl Lens {
    pub fn new(lens: &scene::Lens) -> Self {
        Self {
            clip_from_relative: lens.clip_from_relative(),
            eye: lens.eye,
            pixel_size: lens.pixel_size(),
            right: (lens.rotation * Vec3::X).extend(0.0),
            up: (lens.rotation * Vec3::Y).extend(0.0),
            ..Self::zeroed()
        }
    }

    pub fn of_tile(tile: &ShadowTile) -> Self {
        Self { clip_from_relative: tile.clip_from_relative, eye: tile.origin, ..Self::zeroed() }
    }

    /// For listing the fragments of some pixels.
    pub fn listing(self, area: Rect) -> Self {
        Self { area: area.min.extend(area.size()[0]).extend(0), ..self }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Light {
    position: Vec3,
    inverse_square_range: f32,
    color: Vec3,
    decay: f32,
    cone: Vec4,
    reach_min: Vec3,
    shadow: u32,
    reach_max: Vec3,
    padding: f32,
}

/// Its position relative to the eye with a `w` of 1, or the direction towards it with 0.
fn source(light: &scene::Light, eye: Vec3) -> Vec4 {
    if light.kind == LightKind::Sun {
        -light.direction.extend(0.0)
    } else {
        (light.position - eye).extend(1.0)
    }
}

impl Light {
    pub fn new(VisibleLight { light, reach, shadow, .. }: &VisibleLight, eye: Vec3) -> Self {
        let [scale, offset] = light.cone();
        Self {
            position: source(light, eye).truncate(),
            inverse_square_range: light.range.powi(-2),
            color: light.color * light.brightness,
            decay: light.decay,
            cone: (light.direction * -scale).extend(offset),
            reach_min: reach.min - eye,
            shadow: shadow.map_or(scene::Shadow::MAX as u32, u32::from),
            reach_max: reach.max - eye,
            padding: 0.0,
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Shadow {
    source: Vec4,
    strength: f32,
    bit: u32,
    page: u32,
    side: f32,
    tiles: [u32; 2],
    light: u32,
    padding: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Tile {
    rows: [Vec4; 3],
    corner: Vec2,
    side: f32,
    texel: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ObjectShadow {
    ambient: Vec3,
    tile: u32,
    directed: Vec3,
    page: u32,
    direction: Vec3,
    padding: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct FogVolume {
    low: Vec3,
    inverse_depth: f32,
    high: Vec4,
    color: Vec4,
}

impl FogVolume {
    pub fn new(volume: &scene::FogVolume, eye: Vec3) -> Self {
        Self {
            low: volume.bounds.min - eye,
            inverse_depth: volume.depth.max(1e-6).recip(),
            high: (volume.bounds.max - eye).extend(0.0),
            color: volume.color.extend(0.0),
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Frame {
    ambient: Vec3,
    exposure: f32,
    ground: Vec3,
    sky: f32,
    fog_color: Vec3,
    fog_density: f32,
    fog_on_sky: f32,
    fog_volumes: u32,
    suns: u32,
    lights: u32,
    cluster_counts: UVec3,
    cluster_pixels: f32,
    cluster_slicing: [f32; 2],
    shadow_texel: f32,
    shadow_count: u32,
    sun: Light,
    first_fog: [FogVolume; scene::FogVolume::QUICK],
    shadows: [Shadow; scene::Shadow::MAX + 1],
    object_shadows: [ObjectShadow; scene::ObjectShadow::MAX],
    tiles: [Tile; scene::Shadow::MAX * 6 + scene::ObjectShadow::MAX * 2],
    mirrors: [Vec4; scene::Mirror::MAX],
    styles: [f32; 256],
}

/// What a view's exposure multiplies colours by.
pub(crate) fn exposure(scene: &Scene, lists: &DrawLists) -> f32 {
    let stops = Some(lists.options.exposure.clamp(-64.0, 64.0))
        .filter(|stops| !stops.is_nan())
        .unwrap_or(0.0);
    (stops / if scene.color_space == ColorSpace::Gamma { 2.2 } else { 1.0 }).exp2()
}

impl Frame {
    /// `pages` has the page of each tile.
    pub fn new(scene: &Scene, lists: &DrawLists, pages: &[u32], map_size: u32) -> Self {
        let (environment, eye) = (&scene.environment, lists.lens.eye);
        let mut frame = Self {
            ambient: environment.ambient,
            exposure: exposure(scene, lists),
            ground: environment.ground,
            sky: environment.sky.is_some().into(),
            fog_volumes: lists.fog_volumes.len() as u32,
            suns: lists.suns() as u32,
            lights: lists.lights.len() as u32,
            cluster_counts: lists.clusters.size,
            cluster_pixels: lists.clusters.tile_pixels as f32,
            cluster_slicing: lists.clusters.slicing,
            shadow_texel: (map_size as f32).recip(),
            shadow_count: lists.shadows.len() as u32,
            sun: lists.lights.first().map_or(Light::zeroed(), |sun| Light::new(sun, eye)),
            styles: std::array::from_fn(|style| scene.light_styles.at(style as u8, scene.time())),
            ..Self::zeroed()
        };
        for (slot, volume) in frame.first_fog.iter_mut().zip(&lists.fog_volumes) {
            *slot = FogVolume::new(volume, eye);
        }
        if let Some(fog) = environment.fog {
            (frame.fog_color, frame.fog_density, frame.fog_on_sky) =
                (fog.color, fog.density, fog.sky);
        }
        // One with no maps reads a bit that is never set, so that no sample can spoil it.
        frame.shadows.iter_mut().for_each(|slot| (slot.bit, slot.side) = (1 << 8, 1.0));
        for (number, (slot, shadow)) in frame.shadows.iter_mut().zip(&lists.shadows).enumerate() {
            (slot.strength, slot.light) = (shadow.strength, shadow.light);
            slot.source = source(&lists.lights[shadow.light as usize].light, eye);
            match &shadow.technique {
                Technique::Volumes { .. } => slot.bit = 1 << number,
                Technique::Maps(tiles) if tiles.is_empty() => {}
                Technique::Maps(tiles) => {
                    (slot.bit, slot.tiles) = (0, [tiles.start, tiles.end]);
                    (slot.page, slot.side) =
                        (pages[tiles.start as usize], lists.tiles[tiles.start as usize].side);
                }
            }
        }
        for (slot, &scene::ObjectShadow { light, tile, .. }) in
            frame.object_shadows.iter_mut().zip(&lists.object_shadows)
        {
            let scene::BakedLight { ambient, directed, direction } = light;
            *slot = ObjectShadow {
                ambient,
                tile,
                directed,
                page: pages[tile as usize],
                direction,
                padding: 0,
            };
        }
        for (slot, tile) in frame.tiles.iter_mut().zip(&lists.tiles) {
            let matrix = tile.clip_from_relative * Mat4::from_translation(eye - tile.origin);
            let texel = 2.0 / (matrix.row(0).truncate().length() * tile.side * map_size as f32);
            *slot = Tile {
                rows: [0, 1, 2].map(|row| matrix.row(row)),
                corner: tile.corner,
                side: tile.side,
                texel,
            };
        }
        for (slot, mirror) in frame.mirrors.iter_mut().zip(&lists.mirrors) {
            let (start, way) =
                if mirror.is_turned { (mirror.rect.max.x, -1.0) } else { (mirror.rect.min.x, 1.0) };
            *slot = Vec4::new(start as f32, mirror.rect.min.y as f32, way, 1.0);
        }
        frame
    }
}

/// Asserts that a struct of `bindings.wgsl` has these fields, where a Rust struct has them.
#[cfg(test)]
macro_rules! same_layout {
    ($wgsl:literal, $($rest:tt)+) => { $crate::uniforms::same_layout!(in VOLUMES, $wgsl, $($rest)+) };
    (in $shader:ident, $wgsl:literal, $rust:ty, $($field:ident),+) => {{
        let module = naga::front::wgsl::parse_str(embrasure_shaders::$shader).unwrap();
        let (_, found) = module.types.iter().find(|(_, t)| t.name.as_deref() == Some($wgsl)).unwrap();
        let naga::TypeInner::Struct { members, span } = &found.inner else { panic!($wgsl) };
        let fields: Vec<_> = members.iter().map(|m| (m.name.as_deref().unwrap(), m.offset as usize)).collect();
        assert_eq!(fields, [$((stringify!($field), std::mem::offset_of!($rust, $field))),+]);
        assert!([*span, span.next_multiple_of(256)].contains(&(size_of::<$rust>() as u32)), $wgsl);
    }};
}
#[cfg(test)]
pub(crate) use same_layout;

#[cfg(test)]
#[test]
fn fields_lie_where_wgsl_expects_them() {
    same_layout!("Lens", Lens, clip_from_relative, eye, pixel_size, right, up, area);
    same_layout!(
        "Light",
        Light,
        position,
        inverse_square_range,
        color,
        decay,
        cone,
        reach_min,
        shadow,
        reach_max
    );
    same_layout!("Shadow", Shadow, source, strength, bit, page, side, tiles, light);
    same_layout!("Tile", Tile, rows, corner, side, texel);
    same_layout!("ObjectShadow", ObjectShadow, ambient, tile, directed, page, direction);
    same_layout!("FogVolume", FogVolume, low, inverse_depth, high, color);
    same_layout!(
        "Frame",
        Frame,
        ambient,
        exposure,
        ground,
        sky,
        fog_color,
        fog_density,
        fog_on_sky,
        fog_volumes,
        suns,
        lights,
        cluster_counts,
        cluster_pixels,
        cluster_slicing,
        shadow_texel,
        shadow_count,
        sun,
        first_fog,
        shadows,
        object_shadows,
        tiles,
        mirrors,
        styles
    );
}
