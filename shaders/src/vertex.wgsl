// The vertex stage of every surface.

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    // Texture coordinates, then lightmap coordinates.
    @location(2) coords: vec4f,
    @location(3) color: vec4f,
    @location(4) styles: vec4u,
    @location(5) style_step: f32,
    // A byte for each stage: the array layer of its texture.
    @location(6) layers: vec2u,
}

struct Instance {
    // The rows of its transform.
    @location(7) x: vec4f,
    @location(8) y: vec4f,
    @location(9) z: vec4f,
    // The first light that reaches it, and the one after the last.
    @location(10) lights: vec2u,
}

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) coords: vec4f,
    // The layers, then the lights.
    @location(1) @interpolate(flat, either) numbers: vec4u,
    @location(2) color: vec4f,
    // From the eye, in metres.
    @location(3) relative: vec3f,
    // The normal, then the style step.
    @location(4) normal: vec4f,
    @location(5) @interpolate(flat, either) styles: vec4f,
}

fn style_brightness(style: u32) -> f32 {
    return frame.styles[style / 4u][style % 4u];
}

@vertex
fn vertex(v: Vertex, instance: Instance) -> Surface {
    let rows = mat3x3f(instance.x.xyz, instance.y.xyz, instance.z.xyz);
    let corner = deformed(Corner(v.position, v.normal, vec3f(0.0), rows, instance_origin(instance)));

    var s: Surface;
    s.relative = corner.position * rows + corner.origin + corner.offset - frame.eye;
    s.clip = frame.clip_from_relative * vec4f(s.relative, 1.0);
    s.coords = v.coords;
    s.numbers = vec4u(v.layers, instance.lights);
    s.color = v.color;
    // The cofactors keep a normal perpendicular under any scale; a mirror would turn it inwards.
    let cofactors = mat3x3f(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
    s.normal = vec4f(v.normal * cofactors * sign(dot(rows[0], cofactors[0])), v.style_step);
    if STYLED {
        s.styles = vec4f(
            style_brightness(v.styles.x),
            style_brightness(v.styles.y),
            style_brightness(v.styles.z),
            style_brightness(v.styles.w),
        );
    }
    return s;
}

fn instance_origin(instance: Instance) -> vec3f {
    return vec3f(instance.x.w, instance.y.w, instance.z.w);
}

