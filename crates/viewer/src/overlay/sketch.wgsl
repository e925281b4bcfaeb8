// Draws lines and triangles that are in clip space already.

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
}

@vertex
fn vertex(@location(0) clip: vec4f, @location(1) color: vec4f) -> Corner {
    return Corner(clip, color);
}

@fragment
fn as_given(corner: Corner) -> @location(0) vec4f {
    return corner.color;
}

// For targets that hold linear light, or encode it themselves.
@fragment
fn as_light(corner: Corner) -> @location(0) vec4f {
    return vec4f(pow(corner.color.rgb, vec3f(2.2)), corner.color.a);
}
