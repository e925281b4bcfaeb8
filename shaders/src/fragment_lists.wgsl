// A linked list of transparent fragments for each pixel; after Yang, Hensley, Grün and Thibieroz,
// *Real-Time Concurrent Linked List Construction on the GPU* (2010).

#if COLLECT
struct Fragment {
    depth: f32,
    // The place of the next, or 0, below the material's layer.
    link: u32,
    added: u32,
    kept: u32,
}

// The first counts the fragments.
@group(3) @binding(0) var<storage, read_write> heads: array<atomic<u32>>;
@group(3) @binding(1) var<storage, read_write> fragments: array<Fragment>;

fn head_of(pixel: vec2f) -> u32 {
    let at = vec2u(pixel) - lens.area.xy;
    return 1u + at.y * lens.area.z + at.x;
}

// Ten bits of each root, in which 1 is exact and dark colours keep their precision.
fn packed(color: vec3f) -> u32 {
    let steps = vec3u(min(sqrt(max(color, vec3f(0.0))) * 720.0 + 0.5, vec3f(1023.0)));
    return steps.r | (steps.g << 10u) | (steps.b << 20u);
}

fn unpacked(bits: u32) -> vec3f {
    let roots = vec3f((vec3u(bits) >> vec3u(0u, 10u, 20u)) & vec3u(1023u)) / 720.0;
    return roots * roots;
}
#endif

