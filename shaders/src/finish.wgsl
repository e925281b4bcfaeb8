// What a surface makes of the light on it: bumps, highlights and reflections.

// The tangents follow from how the coordinates change between pixels; after Schüler, *Normal
// Mapping without Precomputed Tangents* (2006).
fn bumped(point: Point, front: bool, uv: vec2f, texel: vec4f, scale: f32) -> Point {
    var p = point;
    let across = cross(dpdy(p.position), p.normal);
    let down = cross(p.normal, dpdx(p.position));
    let way = sign(dot(dpdx(p.position), across)) * select(-1.0, 1.0, front);
    let u = across * dpdx(uv.x) + down * dpdy(uv.x);
    let v = across * dpdx(uv.y) + down * dpdy(uv.y);
    let bump = (texel.xyz * 255.0 - 128.0) / 127.0;
    let tilt = u * (bump.x / max(length(u), 1e-30)) - v * (bump.y / max(length(v), 1e-30));
    p.normal = normalize(tilt * (way * scale) + p.normal * max(bump.z, 1e-3));
    return p;
}

fn ambient_from(s: Surface, direction: vec3f) -> vec3f {
    let around = frame.ambient * mix(frame.ground, vec3f(1.0), direction.y * 0.5 + 0.5);
#if GRID
    return mix(around, s.ambient.rgb, s.ambient.a);
#else
    return around;
#endif
}

fn reflected_image(s: Surface, p: Point) -> vec3f {
#if MIRROR
    // Ripples shift the image as they would shift something about as far off as the mirror.
    let tilt = (p.normal - p.flat) * (0.1 / lens.pixel_size);
    let pixel = p.pixel + vec2f(dot(tilt, lens.right.xyz), -dot(tilt, lens.up.xyz));
    let at = (pixel - frame.mirrors[s.numbers.z].xy) * frame.mirrors[s.numbers.z].zw;
    return textureSampleLevel(mirror, flat_sampler, at / vec2f(textureDimensions(mirror)), 0.0).rgb;
#else
    let direction = reflect(-p.to_eye, p.normal);
    // With nothing to mirror, a smooth surface still shows a bright horizon over dark ground.
    let horizon = mix(0.6, 2.4 - direction.y, saturate(direction.y / max(p.roughness * p.roughness, 0.05) + 0.5));
    let plain = ambient_from(s, direction) * mix(horizon, 1.0, p.roughness);
#if PROBES
#if FINISH
    // A texel of the finest level is 1/128 radian; a highlight is 1 / sqrt(shininess) wide.
    let level = max(5.5 - 0.5 * log2(shininess(p)), 0.0);
#else
    let level = 0.0;
#endif
    let image = textureSampleLevel(probes, probe_sampler, direction * vec3f(1.0, 1.0, -1.0), s.numbers.z, level);
    return select(image.rgb, plain, s.numbers.z == 0u && frame.sky == 0.0);
#else
    return plain;
#endif
#endif
}

fn grazing(p: Point) -> f32 {
    let x = 1.0 - saturate(dot(p.normal, p.to_eye));
    return x * x * x * x * x;
}

fn finished(unlit: Stack, s: Surface, p: Point, real_time: Shine) -> Stack {
    var stack = unlit;
    var shine = real_time;
#if GRID
    shine = plus(shine, s.directed, phong(s.direction, p));
#endif
#if AMBIENT
    var diffuse = shine.diffuse + ambient_from(s, p.normal) * p.occlusion;
#else
    var diffuse = vec3f(1.0);
#endif
#if METAL_ROUGH
    let coverage = 1.0 - stack.kept.g;
    let head_on = mix(vec3f(0.04 * coverage), stack.added, p.metallic);
    let mirrored = mix(head_on, max(head_on, vec3f((1.0 - p.roughness) * coverage)), grazing(p));
    stack.added *= diffuse * (1.0 - p.metallic) * 0.96;
    stack.added += shine.specular * head_on + reflected_image(s, p) * mirrored * p.occlusion;
#else
    stack.added = stack.added * diffuse + shine.specular * batch.specular;
#endif
    return stack;
}

fn reflecting(plain: Stack, s: Surface, p: Point) -> Stack {
    let share = mix(batch.reflection, 1.0, batch.fresnel * grazing(p));
    return Stack(mix(plain.added, reflected_image(s, p), share), plain.kept * (1.0 - share), plain.ceiling);
}

fn over_reflection(plain: Stack, s: Surface, p: Point) -> Stack {
    return Stack(plain.added + plain.kept * reflected_image(s, p) * batch.reflection, vec3f(0.0), plain.ceiling);
}

