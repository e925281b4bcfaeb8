// What shaders are given. Group 0 changes with the view, group 1 with the batch.
// Positions are in metres from the eye, unless they are said to be in the scene.

// What one pass looks through.
struct Lens {
    clip_from_relative: mat4x4f,
    // In the scene.
    eye: vec3f,
    // The metres that a pixel covers, one metre ahead.
    pixel_size: f32,
    right: vec4f,
    up: vec4f,
    // The left, top and width of the pixels whose fragments are being listed.
    area: vec4u,
}

struct Light {
    // For a sun, the direction towards it.
    position: vec3f,
    inverse_square_range: f32,
    color: vec3f,
    decay: f32,
    // Dotted with the direction towards it and a 1, it gives the root of a spot's strength.
    cone: vec4f,
    reach_min: vec3f,
    // A place in the frame's shadows; the last has no strength.
    shadow: u32,
    reach_max: vec3f,
}

struct Shadow {
    // The light's position with a w of 1, or the direction towards it with 0.
    source: vec4f,
    strength: f32,
    // Its bit of the mask, or 0 if it has maps.
    bit: u32,
    page: u32,
    // The side of a cube's maps on their page.
    side: f32,
    // The first cascade, and the one after the last.
    tiles: vec2u,
    light: u32,
}

// A shadow map with parallel rays.
struct Tile {
    // The rows of the transform to its clip space.
    rows: array<vec4f, 3>,
    corner: vec2f,
    side: f32,
    // In metres.
    texel: f32,
}

struct ObjectShadow {
    ambient: vec3f,
    tile: u32,
    directed: vec3f,
    page: u32,
    direction: vec3f,
}

struct FogVolume {
    low: vec3f,
    inverse_depth: f32,
    high: vec3f,
    color: vec3f,
}

struct Frame {
    ambient: vec3f,
    exposure: f32,
    ground: vec3f,
    // 1 if the scene has a sky to reflect.
    sky: f32,
    fog_color: vec3f,
    fog_density: f32,
    fog_on_sky: f32,
    fog_volumes: u32,
    // The lights start with the suns.
    suns: u32,
    lights: u32,
    cluster_counts: vec3u,
    cluster_pixels: f32,
    cluster_slicing: vec2f,
    // The side of a texel on a page of shadow maps.
    shadow_texel: f32,
    shadow_count: u32,
    // Copies of the first of each, as a software driver reads storage ten times slower.
    sun: Light,
    first_fog: array<FogVolume, 4>,
    shadows: array<Shadow, 9>,
    object_shadows: array<ObjectShadow, 12>,
    tiles: array<Tile, 72>,
    // The pixel at which each mirror's picture starts, and the way that it runs from there.
    mirrors: array<vec4f, 32>,
    // The brightness of each of the 256 light styles.
    styles: array<vec4f, 64>,
}

struct Object {
    // Of its transform into the scene.
    rows: array<vec4f, 3>,
    tint: u32,
    // Its frame, below the place of its first joint.
    numbers: u32,
    // A point of the light grid, or zeros.
    light: vec2u,
}

struct StageState {
    // The two columns of a 2x2 matrix.
    transform: vec4f,
    sway: vec4f,
    color: vec4f,
    shift: vec2f,
    sway_phase: f32,
    frame: u32,
    // The two vectors of projected coordinates; for clouds the height in the first x, and for
    // boxes and panoramas the texels in a radian.
    projection: array<vec4f, 2>,
    // A distance in x, or a position in the scene.
    fade: vec3f,
    alpha_threshold: f32,
    frames: u32,
}

struct DeformState {
    // Base, amplitude and how far through its cycle the wave is.
    wave: vec4f,
    vector: vec4f,
}

struct BatchState {
    specular: vec3f,
    shininess: f32,
    metallic: f32,
    roughness: f32,
    reflection: f32,
    fresnel: f32,
    opacity: f32,
    // From 0 to 255.
    layer: u32,
    deforms: array<DeformState, 3>,
    stages: array<StageState, 8>,
}

@group(0) @binding(0) var<uniform> lens: Lens;
@group(0) @binding(1) var<uniform> frame: Frame;
@group(0) @binding(2) var<storage, read> objects: array<Object>;
@group(0) @binding(3) var<storage, read> joints: array<mat3x4f>;
@group(0) @binding(4) var<storage, read> lights: array<Light>;
@group(0) @binding(5) var<storage, read> clusters: array<vec2u>;
@group(0) @binding(6) var<storage, read> cluster_lights: array<u32>;
@group(0) @binding(7) var<storage, read> fog_volumes: array<FogVolume>;
@group(0) @binding(8) var shadow_pages: texture_depth_2d_array;
@group(0) @binding(9) var shadow_mask: texture_2d<f32>;
@group(0) @binding(10) var solid_depth: texture_2d<f32>;
@group(0) @binding(11) var probes: texture_cube_array<f32>;
@group(0) @binding(12) var shadow_sampler: sampler_comparison;
@group(0) @binding(13) var probe_sampler: sampler;
// The start of `lights`, where it is quicker to read.
@group(0) @binding(14) var<uniform> first_lights: array<Light, 800>;

@group(1) @binding(0) var<uniform> batch: BatchState;
@group(1) @binding(1) var lightmap: texture_2d<f32>;
@group(1) @binding(2) var flat_sampler: sampler;

@group(2) @binding(0) var mirror: texture_2d<f32>;

const TAU = 6.2831853;

