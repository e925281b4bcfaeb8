// The transparent pass: `added + kept * behind`, left to the blender.

#if TRANSPARENT
// Blended as `colour + (1 - alpha) * behind`, or just added after `tint`.
@fragment
fn over(s: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let stack = shade(s, front);
    return vec4f(stack.added, 1.0 - stack.kept.g);
}

// Blended as `2 * colour * behind`, so that a tint can brighten.
@fragment
fn tint(s: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return vec4f(shade(s, front).kept * 0.5, 1.0);
}

#if COLLECT
// Adds the fragment to its pixel's list. If there is no room left, it is blended as by `over`.
@fragment
fn collect(s: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let stack = shade(s, front);
    // A shader that writes to memory runs before the depth test.
    let is_hidden = s.clip.z < textureLoad(solid_depth, vec2u(s.clip.xy), 0).r;
    if is_hidden || (all(stack.added == vec3f(0.0)) && all(stack.kept == vec3f(1.0))) {
        discard;
    }
    let place = atomicAdd(&heads[0], 1u) + 1u;
    if place >= arrayLength(&fragments) {
        return vec4f(stack.added, 1.0 - stack.kept.g);
    }
    let next = atomicExchange(&heads[head_of(s.clip.xy)], place);
    fragments[place] = Fragment(s.clip.z, next | (batch.layer << 24u), packed(stack.added), packed(stack.kept));
    return vec4f(0.0);
}
#endif
#endif

