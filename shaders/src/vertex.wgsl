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
    // A place in the objects, below the number of a mirror, probe or level of detail.
    @location(7) instance: u32,
#if SKINNED
    @location(8) joints: vec4u,
    @location(9) weights: vec4f,
#endif
}

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) coords: vec4f,
    // The layers, the instance's number, and the object's tint.
    @location(1) @interpolate(flat, either) numbers: vec4u,
    @location(2) color: vec4f,
    // From the eye, in metres.
    @location(3) relative: vec3f,
    // The normal, then the style step.
    @location(4) normal: vec4f,
#if STYLED
    @location(5) @interpolate(flat, either) styles: vec4f,
#endif
#if GRID
    @location(6) @interpolate(flat, either) ambient: vec4f,
    @location(7) @interpolate(flat, either) directed: vec3f,
    @location(8) @interpolate(flat, either) direction: vec3f,
#endif
#if GOURAUD
    @location(9) diffuse: vec3f,
    @location(10) specular: vec3f,
    // The diffuse and specular strength of each light that casts shadows.
    @location(11) shadowed0: vec4f,
    @location(12) shadowed1: vec4f,
    @location(13) shadowed2: vec4f,
    @location(14) shadowed3: vec4f,
#endif
    // What the material carries.
}

fn style_brightness(style: u32) -> f32 {
    return frame.styles[style / 4u][style % 4u];
}

// The cofactors keep a normal perpendicular under any scale; a mirror would turn it inwards.
fn moved_normal(normal: vec3f, rows: mat3x3f) -> vec3f {
    let cofactors = mat3x3f(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
    let moved = normal * cofactors * sign(dot(rows[0], cofactors[0]));
    return moved / max(length(moved), 1e-30);
}

// Moves one stage's layer on to the frame that shows.
fn next_frame(layers: vec2u, stage: u32, offset: u32) -> vec2u {
    var moved = layers;
    moved[stage / 4u] += ((batch.stages[stage].frame + offset) % batch.stages[stage].frames) << (stage % 4u * 8u);
    return moved;
}

@vertex
fn vertex(v: Vertex) -> Surface {
#if WORLD
    let object = Object(array(vec4f(1.0, 0.0, 0.0, 0.0), vec4f(0.0, 1.0, 0.0, 0.0), vec4f(0.0, 0.0, 1.0, 0.0)), 0u, 0u, vec2u(0u));
#else
    let object = objects[v.instance & 0xffffffu];
#endif
    let rows = mat3x3f(object.rows[0].xyz, object.rows[1].xyz, object.rows[2].xyz);
    let origin = vec3f(object.rows[0].w, object.rows[1].w, object.rows[2].w) - lens.eye;
    var corner = Corner(v.position, v.normal, vec3f(0.0), v.coords.xy, rows, origin);
#if SKINNED
    let at = v.joints + (object.numbers >> 8u);
    let pose = joints[at.x] * v.weights.x + joints[at.y] * v.weights.y
        + joints[at.z] * v.weights.z + joints[at.w] * v.weights.w;
    if any(v.weights > vec4f(0.0)) {
        corner.position = vec4f(v.position, 1.0) * pose;
        corner.normal = moved_normal(v.normal, mat3x3f(pose[0].xyz, pose[1].xyz, pose[2].xyz));
    }
#endif
    corner = deformed(corner);

    var s: Surface;
#if BACKDROP
    s.relative = corner.position;
    s.clip = lens.clip_from_relative * vec4f(s.relative, 0.0) * vec4f(1.0, 1.0, 0.0, 1.0);
#else
    s.relative = from_eye(corner) + corner.offset;
    s.clip = lens.clip_from_relative * vec4f(s.relative, 1.0);
#endif
    s.coords = vec4f(corner.uv, v.coords.zw);
#if BORROWED_SKY
#else
    s.numbers = vec4u(framed(v.layers, object.numbers & 255u), v.instance >> 24u, object.tint);
#endif
    s.color = v.color;
#if FACES_CAMERA
    s.normal = vec4f(cross(lens.right.xyz, lens.up.xyz), v.style_step);
#else
    s.normal = vec4f(moved_normal(corner.normal, rows), v.style_step);
#endif
#if STYLED
    s.styles = vec4f(
        style_brightness(v.styles.x),
        style_brightness(v.styles.y),
        style_brightness(v.styles.z),
        style_brightness(v.styles.w),
    );
#endif
#if GRID
    let first = unpack4x8unorm(object.light.x) * (255.0 / 128.0);
    let second = unpack4x8unorm(object.light.y);
    let angles = second.zw * TAU;
    s.ambient = vec4f(first.rgb, f32(object.light.y != 0u));
    s.directed = vec3f(first.a, second.xy * (255.0 / 128.0));
    s.direction = vec3f(cos(angles.y) * sin(angles.x), cos(angles.x), sin(angles.y) * sin(angles.x));
#endif
#if GOURAUD
    s = lit_vertex(s);
#endif
    return carrying(s);
}

