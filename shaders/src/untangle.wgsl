// Blends a pixel's fragments from the nearest on. Lists are short, so each round just picks the next.

// Keeps a pixel with thousands of fragments from stalling the device.
const MOST_ROUNDS = 256u;

// Keys are the layer, the depth's bits, and the place counted down. Greater ones are in front.
fn is_behind(a: vec3u, b: vec3u) -> bool {
    return select(select(a.z < b.z, a.y < b.y, a.y != b.y), a.x < b.x, a.x != b.x);
}

// What they add, and what they keep of the picture behind.
fn blended_list(pixel: vec2f) -> mat2x3f {
    let head = atomicLoad(&heads[head_of(pixel)]);
    var added = vec3f(0.0);
    var kept = vec3f(1.0);
    var last = vec3u(256u);
    var rounds = 0u;
    loop {
        var best = vec3u(0u);
        var left = 0u;
        var at = head;
        loop {
            let link = fragments[at].link;
            let key = vec3u(link >> 24u, bitcast<u32>(fragments[at].depth), ~at);
            if at != 0u && is_behind(key, last) {
                left++;
                best = select(best, key, is_behind(best, key));
            }
            continuing {
                at = link & 0xffffffu;
                break if at == 0u;
            }
        }
        if left > 0u {
            added += kept * unpacked(fragments[~best.z].added);
            kept *= unpacked(fragments[~best.z].kept);
        }
        continuing {
            last = best;
            rounds++;
            break if left <= 1u || rounds == MOST_ROUNDS || all(kept < vec3f(1e-4));
        }
    }
    return mat2x3f(added, kept);
}

// These are blended like those of the transparent pass.
@fragment
fn over(covered: Covered) -> @location(0) vec4f {
    let list = blended_list(covered.pixel.xy);
    return vec4f(list[0], 1.0 - list[1].g);
}

@fragment
fn tint(covered: Covered) -> @location(0) vec4f {
    return vec4f(blended_list(covered.pixel.xy)[1] * 0.5, 1.0);
}
