// The solid and sky passes: surfaces that hide what is behind them, perhaps with holes.

@fragment
fn opaque(s: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
#if SHOW_OVERDRAW
    cut_holes(s);
    return vec4f(1.0 / 255.0);
#else
    return vec4f(shade(s, front).added, 1.0);
#endif
}

// For passes that write only depth.
@fragment
fn holes(s: Surface) {
    cut_holes(s);
}

