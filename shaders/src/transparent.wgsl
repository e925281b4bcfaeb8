// The transparent pass: `added + kept * behind`, left to the blender.

// Blended as `colour + (1 - alpha) * behind`, or just added after `tint`.
@fragment
fn over(s: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let stack = lit(stack_stages(s), s, front);
    return vec4f(stack.added, 1.0 - stack.kept.g) * batch.opacity;
}

// Blended as `2 * colour * behind`, so that a tint can brighten.
@fragment
fn tint(s: Surface) -> @location(0) vec4f {
    return vec4f(mix(vec3f(1.0), stack_stages(s).kept, batch.opacity) * 0.5, 1.0);
}

