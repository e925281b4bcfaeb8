// The sky pass. Sky faces write their own depth, and no light falls on them.

@fragment
fn opaque(s: Surface) -> @location(0) vec4f {
    return vec4f(stack_stages(s).added, 1.0);
}

