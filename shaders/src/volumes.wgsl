// Shadow volumes are counted in the stencil buffer where they fail the depth test, and what is left
// there becomes one bit of the shadow mask. The instance is the number of the shadow.

@vertex
fn volume(@location(0) corner: vec4f, @builtin(instance_index) shadow: u32) -> @builtin(position) vec4f {
    let source = frame.shadows[shadow].source;
    let position = corner.xyz - lens.eye;
    let at = select(position * source.w - source.xyz, position, corner.w == 1.0);
    // A little further from the eye, so that a lit face is in front of its own volume.
    return lens.clip_from_relative * vec4f(at, corner.w) * vec4f(1.0, 1.0, 1.0 - 1e-4, 1.0);
}

@fragment
fn nothing() -> @location(0) vec4f {
    return vec4f(0.0);
}

@fragment
fn mark(covered: Covered) -> @location(0) vec4f {
    return vec4f(f32(1u << covered.instance) / 255.0);
}
