// The solid pass: surfaces that hide what is behind them, perhaps with holes.

@fragment
fn opaque(s: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return vec4f(lit(stack_stages(s), s, front).added, 1.0);
}

