// Copies a finished frame into a target, with the sRGB curve if that is in the other colour space.

@group(0) @binding(0) var picture: texture_2d<f32>;

fn texel(c: Covered) -> vec4f {
    return textureLoad(picture, vec2u(c.uv * vec2f(textureDimensions(picture))), 0);
}

@fragment
fn copy(covered: Covered) -> @location(0) vec4f {
    return texel(covered);
}

@fragment
fn to_linear(covered: Covered) -> @location(0) vec4f {
    let c = texel(covered);
    let curve = pow((c.rgb + 0.055) / 1.055, vec3f(2.4));
    return vec4f(select(curve, c.rgb / 12.92, c.rgb <= vec3f(0.04045)), c.a);
}

@fragment
fn to_gamma(covered: Covered) -> @location(0) vec4f {
    let c = texel(covered);
    let curve = 1.055 * pow(c.rgb, vec3f(1.0 / 2.4)) - 0.055;
    return vec4f(select(curve, c.rgb * 12.92, c.rgb <= vec3f(0.0031308)), c.a);
}

// Red counts how often the pixel was shaded.
@fragment
fn overdraw(covered: Covered) -> @location(0) vec4f {
    let count = texel(covered).r * 255.0;
    let ramp = saturate(1.0 - abs(count - vec3f(4.0, 2.5, 1.0)) / vec3f(2.0, 1.5, 1.0));
    return vec4f(max(ramp, saturate((count - vec3f(3.0, 4.0, 4.0)) / vec3f(1.0, 6.0, 6.0))), 1.0);
}
