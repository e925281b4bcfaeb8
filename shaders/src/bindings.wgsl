// What every surface shader is given. Group 0 changes with the view, group 1 with the batch.

struct Frame {
    clip_from_relative: mat4x4f,
    eye: vec3f,
    // Radians between neighbouring pixels in the middle of the picture.
    pixel_angle: f32,
    right: vec4f,
    up: vec4f,
    ambient: vec4f,
    // The brightness of each of the 256 light styles.
    styles: array<vec4f, 64>,
}

struct PointLight {
    position: vec3f,
    range: f32,
    color: vec4f,
}

struct StageState {
    // The two columns of a 2x2 matrix.
    transform: vec4f,
    sway: vec4f,
    color: vec4f,
    shift: vec2f,
    sway_phase: f32,
    frame: u32,
    // The two vectors of projected coordinates; for clouds, the height in the first x.
    projection: array<vec4f, 2>,
    alpha_threshold: vec4f,
}

struct DeformState {
    // Base, amplitude and how far through its cycle the wave is.
    wave: vec4f,
    vector: vec4f,
}

struct BatchState {
    specular: vec3f,
    shininess: f32,
    opacity: f32,
    deforms: array<DeformState, 3>,
    stages: array<StageState, 8>,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<storage, read> lights: array<PointLight>;
@group(0) @binding(2) var repeating: sampler;
@group(0) @binding(3) var clamping: sampler;
@group(0) @binding(4) var lightmap_sampler: sampler;

@group(1) @binding(0) var<uniform> batch: BatchState;
@group(1) @binding(1) var lightmap: texture_2d<f32>;

const TAU = 6.2831853;

