// One triangle over the whole viewport, infinitely far away.

struct Covered {
    @builtin(position) pixel: vec4f,
    // From (0, 0) at the viewport's top left to (1, 1).
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat, either) instance: u32,
}

@vertex
fn cover(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Covered {
    let uv = vec2f(f32(index & 1u) * 2.0, f32(index & 2u));
    return Covered(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv, instance);
}

