// One triangle over the picture, with a texture and a lightmap.

override texels_a_pixel: f32;

@group(0) @binding(0) var map: texture_2d<f32>;
@group(0) @binding(1) var lightmap: texture_2d<f32>;
@group(0) @binding(2) var trilinear: sampler;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) coords: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) number: u32) -> Corner {
    let place = vec2f(f32(number & 1u), f32(number >> 1u)) * 2.0;
    let texels = place * vec2f(1280.0, 720.0) * texels_a_pixel;
    return Corner(vec4f(place * 2.0 - 1.0, 0.5, 1.0), vec4f(texels, texels / 32.0) / 256.0);
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    let light = textureSample(lightmap, trilinear, corner.coords.zw);
    return vec4f(textureSample(map, trilinear, corner.coords.xy).rgb * light.rgb, 1.0);
}
