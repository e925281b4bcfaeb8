// Vertex movement. See `Deform` in the scene crate.

struct Corner {
    // In the model's space.
    position: vec3f,
    normal: vec3f,
    // Added in the scene's space.
    offset: vec3f,
    uv: vec2f,
    // From the model's space to the scene's, relative to the eye.
    rows: mat3x3f,
    origin: vec3f,
}

fn from_eye(c: Corner) -> vec3f {
    return c.position * c.rows + c.origin;
}

const WAVE_SINE = 0u;
const WAVE_TRIANGLE = 1u;
const WAVE_SQUARE = 2u;
const WAVE_SAWTOOTH = 3u;
const WAVE_INVERSE_SAWTOOTH = 4u;
const WAVE_NOISE = 5u;

fn wave(shape: u32, cycles: f32) -> f32 {
    let x = fract(cycles);
    switch shape {
        case WAVE_TRIANGLE: { return 4.0 * abs(fract(x + 0.75) - 0.5) - 1.0; }
        case WAVE_SQUARE: { return select(-1.0, 1.0, x <= 0.5); }
        case WAVE_SAWTOOTH: { return x; }
        case WAVE_INVERSE_SAWTOOTH: { return 1.0 - x; }
        case WAVE_NOISE: {
            // It must repeat, as only the place within a cycle is known.
            return dot(sin(x * TAU * vec3f(1.0, 2.0, 5.0) + vec3f(0.0, 1.3, 4.1)), vec3f(0.5, 0.3, 0.2));
        }
        default: { return sin(x * TAU); }
    }
}

fn swell(corner: Corner, state: DeformState, shape: u32) -> Corner {
    var c = corner;
    let cycles = state.wave.z + dot(vec4f(c.position, c.uv.x), state.vector);
    c.position += c.normal * (state.wave.x + state.wave.y * wave(shape, cycles));
    return c;
}

fn shift(corner: Corner, state: DeformState) -> Corner {
    var c = corner;
    c.position += state.vector.xyz;
    return c;
}

fn wobble(corner: Corner, state: DeformState) -> Corner {
    var c = corner;
    let p = c.position * 7.0;
    c.normal = normalize(c.normal + state.wave.y * 0.5 * sin(p.yzx + p.zxy * 1.7 + state.wave.z * TAU));
    return c;
}

// The least scale keeps a sprite inside its object's box.
fn least_scale(c: Corner) -> f32 {
    let axes = transpose(c.rows);
    return min(length(axes[0]), min(length(axes[1]), length(axes[2])));
}

// The metres that a pixel covers at the corner.
fn pixel_metres(c: Corner) -> f32 {
    return lens.pixel_size * abs(dot(from_eye(c), cross(lens.up.xyz, lens.right.xyz)));
}

fn sprite(corner: Corner, scale: f32) -> Corner {
    var c = corner;
    c.offset += (lens.right.xyz * c.normal.x + lens.up.xyz * c.normal.y) * scale;
    return c;
}

fn upright_sprite(corner: Corner) -> Corner {
    var c = corner;
    let right = normalize(lens.right.xz + vec2f(1e-9, 0.0)) * c.normal.x;
    c.offset += vec3f(right.x, c.normal.y, right.y) * least_scale(c);
    return c;
}

fn sides(corner: Corner, count: f32) -> Corner {
    var c = corner;
    let to_eye = c.rows * -c.origin;
    let side = floor(fract(atan2(-to_eye.z, to_eye.x) / TAU + 0.5 / count) * count);
    c.uv.x = (c.uv.x + side) / count;
    return c;
}

fn axial_sprite(corner: Corner, reach: f32) -> Corner {
    var c = corner;
    let across = cross(from_eye(c), c.normal * c.rows);
    c.offset += across * (reach / max(length(across), 1e-20));
    return c;
}

