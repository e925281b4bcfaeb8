// What happens to a surface's colour on its way to the eye.

// What is behind the surface has been fogged already.
fn fogged(clear: Stack, color: vec3f, share: f32) -> Stack {
    var stack = clear;
#if TINTS
    stack.kept = mix(stack.kept, vec3f(1.0), share);
#else
    stack.added = mix(stack.added, color * (1.0 - stack.kept), share);
#endif
    return stack;
}

fn through_fog(clear: Stack, volume: FogVolume, position: vec3f) -> Stack {
    let per_metre = 1.0 / select(position, vec3f(1e-20), position == vec3f(0.0));
    let first = min(volume.low * per_metre, volume.high * per_metre);
    let last = max(volume.low * per_metre, volume.high * per_metre);
#if BACKDROP
    let end = min(last.x, min(last.y, last.z));
#else
    let end = min(min(last.x, 1.0), min(last.y, last.z));
#endif
    let metres = (end - max(max(first.x, 0.0), max(first.y, first.z))) * length(position);
    return fogged(clear, volume.color, sqrt(saturate(metres * volume.inverse_depth)));
}

fn shade(s: Surface, front: bool) -> Stack {
    var stack = stack_stages(s, front);
#if TRANSPARENT
    var opacity = batch.opacity;
#else
    stack.kept = vec3f(0.0);
#endif
#if TINTED
    let tint = unpack4x8unorm(s.numbers.w);
    stack.added *= tint.rgb;
#if TRANSPARENT
    opacity *= tint.a;
#endif
#endif
#if TRANSPARENT
    stack.added *= opacity;
    stack.kept = mix(vec3f(1.0), stack.kept, opacity);
#endif
#if FOG_VOLUME
    stack = through_first_fog(stack, s);
#endif
#if MORE_FOG_VOLUMES
    for (var i = 4u; i < frame.fog_volumes; i++) {
        stack = through_fog(stack, fog_volumes[i], s.relative);
    }
#endif
#if FOG
#if SKY
    stack = fogged(stack, frame.fog_color, frame.fog_on_sky);
#else
    let thickness = frame.fog_density * frame.fog_density * dot(s.relative, s.relative);
    stack = fogged(stack, frame.fog_color, 1.0 - exp(-thickness));
#endif
#endif
#if EXPOSED
    stack.added *= frame.exposure;
#endif
#if SHOW_DEPTH
#if BACKDROP
    stack.added = vec3f(0.0);
#else
    stack.added = exp2(-length(s.relative) / 16.0) * (1.0 - stack.kept);
#endif
#endif
#if SHOW_LOD
    let hue = saturate(1.5 - abs(f32(s.numbers.z) - vec3f(1.5, 0.25, 4.0)) * vec3f(0.6, 0.7, 0.35));
    let lightness = 0.3 + 0.7 * abs(dot(normalize(s.normal.xyz), normalize(s.relative)));
    stack.added = hue * lightness * (1.0 - stack.kept);
#endif
    return stack;
}

