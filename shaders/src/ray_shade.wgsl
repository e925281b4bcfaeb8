// Shades what the rays hit, with the same light, shadows and fog as any surface.

// In place of a batch's textures.
@group(1) @binding(1) var<uniform> rays: Rays;
@group(1) @binding(2) var atlas: texture_2d<f32>;
@group(1) @binding(3) var hits: texture_2d<u32>;
@group(1) @binding(4) var atlas_sampler: sampler;

var<private> hit: vec4u;

// A surface shader asks these of its material.
fn deformed(corner: Corner) -> Corner { return corner; }
fn framed(layers: vec2u, offset: u32) -> vec2u { return layers; }
fn carrying(s: Surface) -> Surface { return s; }
fn cut_holes(s: Surface) {}

fn through_first_fog(clear: Stack, s: Surface) -> Stack {
    var stack = clear;
    for (var i = 0u; i < min(frame.fog_volumes, 4u); i++) {
        stack = through_fog(stack, frame.first_fog[i], s.relative);
    }
    return stack;
}

fn stack_stages(s: Surface, front: bool) -> Stack {
#if SHOW_LIGHT
    let color = vec3f(0.5);
#else
    let color = textureSampleLevel(atlas, atlas_sampler, bitcast<vec2f>(hit.xy), f32((hit.w >> 16u) & 63u) / LEVEL_STEPS).rgb;
#endif
    let p = point_of(s, front);
    return Stack(color * relit(faded_light(s.color.rgb, batch.stages[0].fade.x, metres_ahead(s)), p, shine_on(s, p)), vec3f(0.0), 2.0);
}

struct Shaded {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

// The sky is left for the backdrop.
@fragment
fn ray_color(covered: Covered) -> Shaded {
    let pixel = covered.pixel.xy;
    hit = textureLoad(hits, place_of_hit(vec2i(pixel)), 0);
    let depth = bitcast<f32>(hit.z);
    let facing = hit.w >> 22u;
    let angle = f32(facing) * FACING_STEP;
    var s: Surface;
    s.clip = vec4f(pixel, depth, 1.0);
    s.relative = (rays.corner + rays.step * pixel.x - vec3f(0.0, rays.pixel_size * pixel.y, 0.0)) * (rays.near / depth);
    let upwards = f32(facing == FLOOR) - f32(facing == CEILING);
    s.normal = select(vec4f(cos(angle), 0.0, sin(angle), 0.0), vec4f(0.0, upwards, 0.0, 0.0), upwards != 0.0);
    s.color = vec4f(unpack2x16float(hit.w & 0xffffu).x);
#if SHOW_OVERDRAW
    let color = vec4f(1.0 / 255.0);
#else
    let color = vec4f(shade(s, true).added, 1.0);
#endif
    if facing == SKY_FACING {
        discard;
    }
    return Shaded(color, depth);
}

@fragment
fn ray_depth(covered: Covered) -> @builtin(frag_depth) f32 {
    // The viewport need not start at the first pixel.
    return bitcast<f32>(textureLoad(hits, place_of_hit(vec2i(covered.uv * vec2f(rays.size))), 0).z);
}
