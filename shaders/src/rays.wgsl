// What the ray caster's two halves share.

// Where the rays of a picture go. Directions are as long as one metre of depth.
struct Rays {
    // Through the picture's top left corner.
    corner: vec3f,
    // From one row of pixels to the next.
    pixel_size: f32,
    // From one column to the next.
    step: vec3f,
    near: f32,
    // In the scene.
    eye: vec3f,
    cell: u32,
    // From the eye to a place inside that cell.
    inset: vec2f,
    size: vec2u,
}

// A pixel's hit is four numbers. Three are floats: its coordinates in the atlas, and its depth. From
// its low bits up, the last has its light (a half), its mip level (6 bits) and its facing (10 bits).
const LEVEL_STEPS = 15.0;
// The facings below the floor's are those of walls, from +X round towards +Z.
const FLOOR = 1000u;
const CEILING = 1001u;
const SKY_FACING = 1002u;
const FACING_STEP = 0.0062831853;

// Where a pixel's hit is kept. In each block of 256 by 32, a strip of eight columns becomes one row,
// so that rays write to memory in order.
fn place_of_hit(pixel: vec2i) -> vec2i {
    return (pixel & vec2i(~0xf8, ~31)) | vec2i((pixel.y & 31) << 3u, (pixel.x >> 3u) & 31);
}

