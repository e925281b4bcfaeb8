// The stages of a material, folded into one shader. See `Stage` in the scene crate.

// What the stages so far do to the picture behind: `added + kept * behind`.
struct Stack {
    added: vec3f,
    kept: vec3f,
    // Where sums saturate: 1, or 2 once a lightmap has widened the range.
    ceiling: f32,
}

const EMPTY_STACK = Stack(vec3f(0.0), vec3f(1.0), 1.0);

fn reflected_coords(s: Surface) -> vec2f {
    return 0.5 - 0.5 * reflect(normalize(s.relative), normalize(s.normal.xyz)).zy;
}

fn projected_coords(s: Surface, stage: u32) -> vec2f {
    let position = s.relative + lens.eye;
    let projection = batch.stages[stage].projection;
    return vec2f(dot(position, projection[0].xyz), dot(position, projection[1].xyz));
}

// The eye stands on a sphere of radius 1, inside a larger one.
fn cloud_coords(s: Surface, height: f32) -> vec2f {
    let direction = normalize(s.relative);
    let radius = 1.0 + height;
    let distance = sqrt(direction.y * direction.y + radius * radius - 1.0) - direction.y;
    return acos(vec2f(direction.x, -direction.z) * (distance / radius));
}

fn dome_coords(s: Surface) -> vec2f {
    let direction = normalize(s.relative * vec3f(1.0, 3.0, 1.0));
    return vec2f(direction.x, -direction.z) * 3.0;
}

fn panorama_coords(s: Surface) -> vec2f {
    let d = s.relative;
    return vec2f(atan2(d.x, -d.z), atan2(length(d.xz), d.y) * 2.0) / TAU + vec2f(0.5, 0.0);
}

fn moved(uv: vec2f, transform: vec4f, shift: vec2f) -> vec2f {
    return transform.xy * uv.x + transform.zw * uv.y + shift;
}

fn sway(angles: vec2f, reach: vec4f) -> vec2f {
    let sines = sin(angles);
    return reach.xy * sines.x + reach.zw * sines.y;
}

fn turbulence_angles(s: Surface, stage: u32) -> vec2f {
    let position = s.relative + lens.eye;
    return vec2f(position.x + position.y, -position.z) * (TAU / 32.0) + batch.stages[stage].sway_phase;
}

fn ripple_angles(s: Surface, stage: u32) -> vec2f {
    return s.coords.yx * (TAU / 2.0) + batch.stages[stage].sway_phase;
}

fn layer(s: Surface, stage: u32) -> u32 {
    return (s.numbers[stage / 4u] >> (stage % 4u * 8u)) & 255u;
}

// Which side of a box a direction meets.
fn box_side(d: vec3f) -> u32 {
    let size = abs(d);
    let other = select(4u + u32(d.z < 0.0), 2u + u32(d.y < 0.0), size.y >= size.z);
    return select(other, u32(d.x < 0.0), size.x >= size.y && size.x >= size.z);
}

// A position as one side's camera sees it: right, down and ahead.
fn on_side(d: vec3f, side: u32) -> vec3f {
    let way = select(1.0, -1.0, (side & 1u) == 1u);
    let other = select(vec3f(-d.x * way, -d.y, d.z * way), vec3f(d.z, d.x * way, d.y * way), side < 4u);
    return select(other, vec3f(d.z * way, -d.y, d.x * way), side < 2u);
}

fn box_coords(d: vec3f) -> vec2f {
    let seen = on_side(d, box_side(d));
    return seen.xy / seen.z * 0.5 + 0.5;
}

// The coordinates of boxes and panoramas jump, so their derivatives cannot choose the mip level.
fn sky_level(texels_a_radian: f32) -> f32 {
    return max(log2(texels_a_radian * lens.pixel_size), 0.0);
}

// Trilinear filtering in one sample, of a texture that `mipmaps::paired` has laid out. `side` is
// the texture's own, and `size` that of the layout.
fn paired_texel(map: texture_2d_array<f32>, uv: vec2f, layer: u32, side: f32, size: vec2f) -> vec4f {
    let across = dpdx(uv * side);
    let down = dpdy(uv * side);
    // The bits of a float are its logarithm, near enough, in units of 2^-23.
    let one = bitcast<i32>(1.0f);
    let squared = bitcast<i32>(max(dot(across, across), dot(down, down)));
    let detail = clamp((squared - one) >> 1u, 0, bitcast<i32>(side) - one);
    let level = detail >> 23u;
    let knots = bitcast<f32>(bitcast<i32>(side * 2.0) - (level << 23u));
    let at = fract(uv) * knots + vec2f(side * 4.0 - knots * 2.0 + f32(level), 0.0) + 0.5;
    let pair = textureSample(map, flat_sampler, at * (1.0 / size), layer);
    return vec4f(vec3f(mix(pair.r, pair.g, f32(detail & 0x7fffff) * 0x1p-23)), 1.0);
}

fn lightmap_texel(uv: vec2f) -> vec3f {
    return textureSample(lightmap, flat_sampler, uv).rgb * (255.0 / 128.0);
}

fn steady_light(s: Surface) -> vec3f {
    return lightmap_texel(s.coords.zw);
}

#if STYLED
fn styled_light(s: Surface, index: u32) -> vec3f {
    return lightmap_texel(s.coords.zw + vec2f(s.normal.w * f32(index), 0.0)) * s.styles[index];
}
#endif

fn distance_fade(s: Surface, metres: f32) -> f32 {
    return saturate(length(s.relative) / metres);
}

fn metres_ahead(s: Surface) -> f32 {
    return dot(s.relative, cross(lens.up.xyz, lens.right.xyz));
}

fn faded_light(light: vec3f, metres: f32, ahead: f32) -> vec3f {
    return clamp(light + min(metres / ahead, 0.75), vec3f(1.0 / 32.0), vec3f(1.0));
}

// `source` is relative to the eye.
fn highlight_fade(s: Surface, source: vec3f) -> f32 {
    let from_light = normalize(s.relative - source);
    let aim = saturate(-dot(reflect(from_light, normalize(s.normal.xyz)), normalize(s.relative)));
    return aim * aim * aim * aim;
}

// Each factor is `x + y * other`.
fn blended(beneath: Stack, color: vec4f, over: vec2f, under: vec2f) -> Stack {
    let kept = under.x + color.rgb * (over.y + under.y);
    return Stack(color.rgb * over.x + kept * beneath.added, kept * beneath.kept, beneath.ceiling);
}
