// How much of a light gets past what is in the way.

const SHADOW_NEAR = 1.0 / 64.0;
const CUBE_MARGIN = 1.0 + 1.0 / 64.0;

// How far a point is moved so that filtering never finds its own triangle above it. Half of that is
// off the triangle, which shifts shadows, and half towards the light, which shortens them.
fn lift(p: Point, to_light: vec3f, texel: f32) -> vec3f {
    let facing = max(dot(p.flat, to_light), 0.1);
    return (p.flat + to_light * (sqrt(saturate(1.0 - facing * facing)) / facing)) * (texel * 0.72);
}

// A bit for each light whose stencil volumes hold the surface.
fn mask_at(s: Surface) -> u32 {
#if MASK
    var pixel = vec2i(s.clip.xy);
#if MULTISAMPLED
    // The mask is of the pixel's middle, which at an edge may belong to another surface.
    let middle = pixel;
    var least = abs(textureLoad(solid_depth, middle, 0).r - s.clip.z) - fwidth(s.clip.z) * 2.0;
    for (var i = 0; i < 9; i++) {
        let other = clamp(middle + vec2i(i % 3, i / 3) - 1, vec2i(0), vec2i(textureDimensions(solid_depth)) - 1);
        let gap = abs(textureLoad(solid_depth, other, 0).r - s.clip.z);
        pixel = select(pixel, other, gap < least);
        least = min(least, gap);
    }
#endif
    return u32(textureLoad(shadow_mask, pixel, 0).r * 255.0 + 0.5);
#else
    return 0u;
#endif
}

// `clip` is in the map's clip space.
fn map_share(page: u32, corner: vec2f, side: f32, clip: vec3f) -> f32 {
    let uv = (corner + (clip.xy * vec2f(0.5, -0.5) + 0.5) * side) / vec2f(3.0, 2.0);
    return textureSampleCompareLevel(shadow_pages, shadow_sampler, uv, page, clip.z);
}

fn in_tile(tile: u32, p: Point) -> vec3f {
    let rows = frame.tiles[tile].rows;
    let at = vec4f(p.position + lift(p, normalize(rows[2].xyz), frame.tiles[tile].texel), 1.0);
    return vec3f(dot(rows[0], at), dot(rows[1], at), dot(rows[2], at));
}

fn tile_share(page: u32, tile: u32, clip: vec3f) -> f32 {
    return map_share(page, frame.tiles[tile].corner, frame.tiles[tile].side, clip);
}

// `mapped` is what its maps let through, if it has any.
fn light_share(number: u32, mapped: f32, mask: u32) -> f32 {
#if CUBES CASCADES MASK
    let bit = frame.shadows[number].bit;
    return mix(1.0, select(f32((mask & bit) == 0u), mapped, bit == 0u), frame.shadows[number].strength);
#else
    return 1.0;
#endif
}

fn local_share(number: u32, p: Point, mask: u32) -> f32 {
#if CUBES
    let offset = p.position - frame.shadows[number].source.xyz;
    let side = box_side(offset);
    let size = frame.shadows[number].side;
    let texel = on_side(offset, side).z * 2.0 * CUBE_MARGIN * frame.shadow_texel / size;
    let seen = on_side(offset + lift(p, -normalize(offset), texel), side);
    let clip = vec3f(seen.x / CUBE_MARGIN, -seen.y / CUBE_MARGIN, SHADOW_NEAR) / max(seen.z, 1e-9);
    let corner = select(vec2f(f32(side), 0.0), vec2f(f32(side) - 3.0, 1.0), side >= 3u);
    return light_share(number, map_share(frame.shadows[number].page, corner, size, clip), mask);
#else
    return light_share(number, 1.0, mask);
#endif
}

fn sun_share(number: u32, p: Point, mask: u32) -> f32 {
#if CASCADES
    let tiles = frame.shadows[number].tiles;
    var tile = tiles.x;
    var clip: vec3f;
    loop {
        clip = in_tile(tile, p);
        continuing {
            let is_found = max(abs(clip.x), abs(clip.y)) < 0.98 || tile + 1u >= tiles.y;
            tile += u32(!is_found);
            break if is_found;
        }
    }
    let beyond = saturate((max(abs(clip.x), abs(clip.y)) - 0.98) * 64.0);
    return light_share(number, max(tile_share(frame.shadows[number].page, tile, clip), beyond), mask);
#else
    return light_share(number, 1.0, mask);
#endif
}

// 1 where objects hide the baked light from the first surface of the level behind them.
fn object_shadow_at(shadow: ObjectShadow, p: Point) -> f32 {
    let clip = in_tile(shadow.tile, p);
    let hidden = 1.0 - tile_share(shadow.page, shadow.tile, clip);
    let is_first = tile_share(shadow.page, shadow.tile + 1u, in_tile(shadow.tile + 1u, p));
    return hidden * is_first * saturate(clip.z * 3.0) * f32(max(abs(clip.x), abs(clip.y)) < 0.995);
}

