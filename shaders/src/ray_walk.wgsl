// Walks one ray for each column of pixels through the convex cells of a 2D map. Each cell fills the
// column in from the top and the bottom, and the ray stops when the two meet.
//
// Places are in metres from the eye.

struct Cell {
    first_edge: u32,
    edges: u32,
    // Of the floor and the top.
    heights: vec2f,
    textures: vec2u,
    light: f32,
}

struct Edge {
    end: vec2f,
    // The same edge in the cell behind, and that cell.
    twin: u32,
    behind: u32,
}

struct Panel {
    span: vec2f,
    // The height of its texture's top row.
    origin: f32,
    texture: u32,
}

struct Wall {
    lower: Panel,
    middle: Panel,
    upper: Panel,
    // The place on the textures of the edge's start.
    offset: f32,
    light: f32,
}

// The frame of a texture that shows now.
struct Tile {
    // In the atlas's coordinates.
    corner: vec2f,
    size: vec2f,
    texels_a_metre: vec2f,
    repeats_a_metre: vec2f,
    shift: vec2f,
}

@group(0) @binding(0) var<uniform> rays: Rays;
@group(0) @binding(1) var<storage, read> cells: array<Cell>;
@group(0) @binding(2) var<storage, read> edges: array<Edge>;
@group(0) @binding(3) var<storage, read> walls: array<Wall>;
@group(0) @binding(4) var<storage, read> tiles: array<Tile>;
@group(0) @binding(5) var atlas: texture_2d<f32>;
@group(0) @binding(6) var hits: texture_storage_2d<rgba32uint, write>;
@group(0) @binding(7) var atlas_sampler: sampler;

const SKY = 0xffffffffu;
const NO_TWIN = 0xffffffffu;
const COARSEST_LEVEL = 4.0;
// See-through walls beyond this many in one column are left out.
const MAX_VEILS = 64u;

// Where a ray leaves a cell.
struct Crossing {
    edge: u32,
    depth: f32,
    // Metres from the edge's start.
    along: f32,
    facing: u32,
    // How many times more of it a pixel covers across than down.
    slant: f32,
}

// A see-through wall, with the rows that were still open.
struct Veil {
    crossing: Crossing,
    rows: vec2i,
}

var<private> column: i32;
var<private> direction: vec2f;

fn slope_of(row: i32) -> f32 {
    return rays.corner.y - (f32(row) + 0.5) * rays.pixel_size;
}

// The first of the open rows whose middle is below a height.
fn row_below(height: f32, depth: f32, open: vec2i) -> i32 {
    let row = ceil((rays.corner.y - (height - rays.eye.y) / depth) / rays.pixel_size - 0.5);
    return i32(clamp(row, f32(open.x), f32(open.y)));
}

fn tile_of(texture: u32) -> Tile {
    return tiles[min(texture, arrayLength(&tiles) - 1u)];
}

// The bits of a float are close to its logarithm.
fn level_for(texels_a_pixel: f32) -> f32 {
    return clamp(f32(bitcast<i32>(texels_a_pixel)) / 8388608.0 - 126.96, 0.0, COARSEST_LEVEL);
}

fn atlas_coords(tile: Tile, metres: vec2f) -> vec2f {
    return tile.corner + fract(metres * tile.repeats_a_metre + tile.shift) * tile.size;
}

// All of a hit's last number but the mip level.
fn look_of(light: f32, facing: u32, texture: u32) -> u32 {
    return pack2x16float(vec2f(light, 0.0)) | (select(facing, SKY_FACING, texture == SKY) << 22u);
}

fn store(row: i32, uv: vec2f, level: f32, depth: f32, look: u32) {
    let place = bitcast<vec3u>(vec3f(uv, rays.near / depth));
    textureStore(hits, place_of_hit(vec2i(column, row)), vec4u(place, look | (u32(level * LEVEL_STEPS) << 16u)));
}

// Loops are tested at the bottom, as a software driver would run the body once more to leave at the top.
fn paint_flat(rows: vec2i, cell: Cell, which: u32, depths: vec2f) {
    let tile = tile_of(cell.textures[which]);
    let look = look_of(cell.light, FLOOR + which, cell.textures[which]);
    let height = abs(cell.heights[which] - rays.eye.y);
    let texels = tile.texels_a_metre.x * rays.pixel_size;
    let foreshortening = length(direction) / max(height, 1e-6);
    var row = rows.x;
    loop {
        if row < rows.y {
            let depth = clamp(height / max(abs(slope_of(row)), 1e-9), depths.x, depths.y);
            let level = level_for(texels * depth * max(depth * foreshortening, 1.0));
            store(row, atlas_coords(tile, rays.eye.xz + direction * depth), level, depth, look);
        }
        continuing {
            row++;
            break if row >= rows.y;
        }
    }
}

fn paint_panel(rows: vec2i, panel: Panel, wall: Wall, at: Crossing, has_holes: bool) {
    let tile = tile_of(panel.texture);
    let texels = tile.texels_a_metre * vec2f(at.slant, 1.0) * (rays.pixel_size * at.depth);
    let level = level_for(max(texels.x, texels.y));
    let look = look_of(wall.light, at.facing, panel.texture);
    var row = rows.x;
    loop {
        let down = panel.origin - rays.eye.y - slope_of(row) * at.depth;
        let uv = atlas_coords(tile, vec2f(wall.offset + at.along, down));
        if row < rows.y && (!has_holes || textureSampleLevel(atlas, atlas_sampler, uv, level).a >= 0.5) {
            store(row, uv, level, at.depth, look);
        }
        continuing {
            row++;
            break if row >= rows.y;
        }
    }
}

fn corner_of(cell: Cell, number: u32) -> vec2f {
    return edges[cell.first_edge + number].end - rays.eye.xz;
}

fn right_of_ray(place: vec2f) -> f32 {
    let offset = place - rays.inset;
    return direction.x * offset.y - direction.y * offset.x;
}

fn next_edge(cell: Cell, number: u32) -> u32 {
    return select(number + 1u, 0u, number + 1u == cell.edges);
}

// Goes clockwise from an edge that ends on the ray's left to the first that ends on its right. Cells
// share their corners, so no ray slips between two.
fn leave(cell: Cell, entry: u32, least_depth: f32) -> Crossing {
    var number = entry;
    var start: vec2f;
    var end = corner_of(cell, entry);
    loop {
        number = next_edge(cell, number);
        start = end;
        end = corner_of(cell, number);
        if right_of_ray(end) > 0.0 || next_edge(cell, number) == entry {
            break;
        }
    }
    let run = end - start;
    let across = max(right_of_ray(end) - right_of_ray(start), 1e-12);
    // The inset only chooses the edge: the hit is on the ray from the eye itself.
    let share = saturate(-right_of_ray(start + rays.inset) / across);
    let ahead = vec2f(rays.step.z, -rays.step.x) / rays.pixel_size;
    let depth = max(dot(start + run * share, ahead), least_depth);
    let facing = u32(round(atan2(run.x, -run.y) / FACING_STEP) + f32(FLOOR)) % FLOOR;
    return Crossing(cell.first_edge + number, depth, length(run) * share, facing, length(run) / across);
}

@compute @workgroup_size(32)
fn walk(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= rays.size.x {
        return;
    }
    column = i32(id.x);
    direction = rays.corner.xz + rays.step.xz * (f32(id.x) + 0.5);
    var cell = cells[rays.cell];
    var entry = 0u;
    while entry + 1u < cell.edges && right_of_ray(corner_of(cell, entry)) > 0.0 {
        entry++;
    }
    var open = vec2i(0, i32(rays.size.y));
    var depth = rays.near;
    var veils: array<Veil, MAX_VEILS>;
    var veil_count = 0u;
    var steps_left = arrayLength(&edges);
    loop {
        let at = leave(cell, entry, depth);
        let edge = edges[at.edge];
        let wall = walls[at.edge];
        let top = row_below(cell.heights.y, at.depth, open);
        let ceiling = row_below(wall.upper.span.y, at.depth, open);
        let lintel = row_below(wall.upper.span.x, at.depth, open);
        let sill = row_below(wall.lower.span.y, at.depth, open);
        let ground = row_below(cell.heights.x, at.depth, open);
        paint_flat(vec2i(open.x, top), cell, 1u, vec2f(depth, at.depth));
        paint_panel(vec2i(top, ceiling), Panel(vec2f(), 0.0, SKY), wall, at, false);
        paint_panel(vec2i(ceiling, lintel), wall.upper, wall, at, false);
        paint_panel(vec2i(sill, ground), wall.lower, wall, at, false);
        paint_flat(vec2i(ground, open.y), cell, 0u, vec2f(depth, at.depth));
        open = vec2i(lintel, sill);
        let veiled = vec2i(row_below(wall.middle.span.y, at.depth, open), row_below(wall.middle.span.x, at.depth, open));
        if veiled.x < veiled.y && veil_count < MAX_VEILS {
            veils[veil_count] = Veil(at, veiled);
            veil_count++;
        }
        cell = cells[edge.behind];
        entry = edge.twin - cell.first_edge;
        depth = at.depth;
        steps_left--;
        if open.x >= open.y || edge.twin == NO_TWIN || steps_left == 0u {
            break;
        }
    }
    while veil_count > 0u {
        veil_count--;
        let veil = veils[veil_count];
        let wall = walls[veil.crossing.edge];
        paint_panel(veil.rows, wall.middle, wall, veil.crossing, true);
    }
}
