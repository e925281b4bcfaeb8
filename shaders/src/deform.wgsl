// Vertex movement. See `Deform` in the scene crate.

struct Corner {
    // In the model's space.
    position: vec3f,
    normal: vec3f,
    // Added in the scene's space.
    offset: vec3f,
    // From the model's space to the scene's.
    rows: mat3x3f,
    origin: vec3f,
}

const WAVE_SINE = 0u;
const WAVE_TRIANGLE = 1u;
const WAVE_SQUARE = 2u;
const WAVE_SAWTOOTH = 3u;
const WAVE_INVERSE_SAWTOOTH = 4u;

fn wave(shape: u32, cycles: f32) -> f32 {
    let x = fract(cycles);
    switch shape {
        case WAVE_TRIANGLE: { return 4.0 * abs(fract(x + 0.75) - 0.5) - 1.0; }
        case WAVE_SQUARE: { return select(-1.0, 1.0, x <= 0.5); }
        case WAVE_SAWTOOTH: { return x; }
        case WAVE_INVERSE_SAWTOOTH: { return 1.0 - x; }
        default: { return sin(x * TAU); }
    }
}

fn swell(corner: Corner, state: DeformState, shape: u32) -> Corner {
    var c = corner;
    let cycles = state.wave.z + dot(c.position, state.vector.xyz);
    c.position += c.normal * (state.wave.x + state.wave.y * wave(shape, cycles));
    return c;
}

fn shift(corner: Corner, state: DeformState) -> Corner {
    var c = corner;
    c.position += state.vector.xyz;
    return c;
}

fn sprite(corner: Corner) -> Corner {
    var c = corner;
    // The least scale keeps the sprite inside its object's box.
    let scale = min(length(c.rows[0]), min(length(c.rows[1]), length(c.rows[2])));
    c.offset += (frame.right.xyz * c.normal.x + frame.up.xyz * c.normal.y) * scale;
    return c;
}

fn axial_sprite(corner: Corner) -> Corner {
    var c = corner;
    let axis = c.normal * c.rows;
    let across = cross(axis, frame.eye - c.position * c.rows - c.origin);
    c.offset += across * (length(axis) / max(length(across), 1e-9));
    return c;
}

