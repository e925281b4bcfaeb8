// Copies a finished frame into a target of the other colour space, with the sRGB curve.

@group(0) @binding(0) var picture: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index & 2u) * 2.0 - 1.0, 0.0, 1.0);
}

@fragment
fn to_linear(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let c = textureLoad(picture, vec2u(pixel.xy), 0);
    let curve = pow((c.rgb + 0.055) / 1.055, vec3f(2.4));
    return vec4f(select(curve, c.rgb / 12.92, c.rgb <= vec3f(0.04045)), c.a);
}

@fragment
fn to_gamma(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let c = textureLoad(picture, vec2u(pixel.xy), 0);
    let curve = 1.055 * pow(c.rgb, vec3f(1.0 / 2.4)) - 0.055;
    return vec4f(select(curve, c.rgb * 12.92, c.rgb <= vec3f(0.0031308)), c.a);
}
