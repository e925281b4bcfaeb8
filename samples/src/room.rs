//! A room of Quake 2 and of Half-Life.

use crate::{bytes, lump_file, padded};
use embrasure_formats::quake_bsp::quake2::contents;
use glam::Vec3;

/// A room from -32 to 32, whose floor is its one face. Planes 0 to 5 face out of it, and 6 and 7
/// out of a slab across its middle.
struct Room {
    planes: Vec<u8>,
    vertices: Vec<u8>,
    edges: Vec<u8>,
    face_edges: Vec<u8>,
    face: Vec<u8>,
}

const AXES: [[f32; 4]; 2] = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]];
const BOUNDS: [i16; 6] = [-32, -32, -32, 32, 32, 32];
const MODEL_BOUNDS: [f32; 9] = [-32.0, -32.0, -32.0, 32.0, 32.0, 32.0, 0.0, 0.0, 0.0];
/// Of every lightmap texel.
pub const LIGHT: [u8; 3] = [200, 100, 50];

fn room() -> Room {
    let walls =
        [Vec3::X, -Vec3::X, Vec3::Y, -Vec3::Y, Vec3::Z, -Vec3::Z].map(|normal| (normal, 32f32));
    let planes = walls.into_iter().chain([(Vec3::X, 4.0), (-Vec3::X, 4.0)]);
    Room {
        planes: planes.flat_map(|(normal, offset)| bytes![normal, offset, 0]).collect(),
        vertices: bytes![
            [[-32f32, -32.0], [-32.0, 32.0], [32.0, 32.0], [32.0, -32.0]]
                .map(|[x, y]| [x, y, -32.0])
        ],
        edges: bytes![[[0u16, 0], [0, 1], [1, 2], [2, 3], [3, 0]]],
        face_edges: bytes![[1, 2, 3, 4]],
        face: bytes![[5u16, 1], 0, [4u16, 0], [0u8, 255, 255, 255], 0],
    }
}

/// The slab is an area portal. `flags` are the floor's, `world` is more keys, and `extra` BSPX lumps.
pub fn quake2(flags: u32, world: &str, extra: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let Room { planes, vertices, edges, face_edges, face } = room();
    let entities = format!(
        r#"{{"classname" "worldspawn" {world}}}
        {{"classname" "func_areaportal" "targetname" "other" "style" "2"}}
        {{"classname" "func_areaportal" "targetname" "middle" "style" "1"}}"#
    );
    let children = (1..7).map(|next| [!0, next]).chain([[!1, 7], [!2, !3]]);
    let nodes = (0i32..).zip(children).flat_map(|(plane, pair)| bytes![plane, pair, BOUNDS, 0]);
    let leaf = |contents: i32, cluster: i16, area: i16, brushes: u16| {
        bytes![contents, cluster, area, BOUNDS, [0, 1, 0, brushes]]
    };
    let info = |name, next: i32| bytes![AXES, flags, 0, padded::<32>(name), next];
    let lumps = [
        entities.into_bytes(),
        planes,
        vertices,
        bytes![3, [[28, 28], [28, 28], [28, 28]], 0b111u8],
        nodes.collect(),
        [info("e1/Floor", 1), info("e1/next", -1)].concat(),
        face,
        LIGHT.repeat(25),
        [
            leaf(contents::SOLID, -1, 0, 0),
            leaf(0, 0, 1, 0),
            leaf(0, 1, 2, 0),
            leaf(contents::AREA_PORTAL, 2, 1, 1),
        ]
        .concat(),
        bytes![0u16],
        bytes![0u16],
        edges,
        face_edges,
        bytes![MODEL_BOUNDS, 0, [0, 1]],
        bytes![0, 6, contents::AREA_PORTAL],
        bytes![[2u16, 3, 4, 5, 6, 7].map(|plane| [plane, 0])],
        Vec::new(),
        bytes![[[0, 0], [1, 0], [1, 1]]],
        bytes![[[1, 2], [1, 1]]],
    ];
    lump_file(b"IBSP\x26\0\0\0", &lumps, extra)
}

/// Its one face belongs to a `func_wall`, which has these keys too.
pub fn half_life(keys: &str) -> Vec<u8> {
    let Room { planes, vertices, edges, face_edges, face } = room();
    let entities = format!(
        r#"{{"classname" "worldspawn" "wad" "C:\Sierra\valve\Walls.WAD"}}
        {{"classname" "func_wall" "model" "*1" {keys}}}"#
    );
    let node =
        |plane: i32| bytes![plane, [!0, if plane < 5 { plane as i16 + 1 } else { !1 }], BOUNDS, 0];
    let lumps = [
        entities.into_bytes(),
        planes,
        bytes![1, 8, padded::<16>("PANEL"), [16, 16], [0; 4]],
        vertices,
        Vec::new(),
        (0..6).flat_map(node).collect(),
        bytes![AXES, 0, 0],
        face,
        LIGHT.repeat(25),
        Vec::new(),
        bytes![-2, -1, BOUNDS, 0, 0, -1, -1, BOUNDS, 0, 0],
        Vec::new(),
        edges,
        face_edges,
        bytes![MODEL_BOUNDS, [0; 4], 1, [0, 0], MODEL_BOUNDS, [0; 4], 0, [0, 1]],
    ];
    lump_file(&bytes![30], &lumps, &[])
}

/// A BSPX lump with one lightmap texel for the whole floor.
pub fn decoupled_lightmap() -> (&'static str, Vec<u8>) {
    ("DECOUPLED_LM", bytes![[1u16, 1], 3, [0f32; 8]])
}

/// A BSPX lump with a red and a blue point along the map's Y.
pub fn light_grid() -> (&'static str, Vec<u8>) {
    let header = bytes![[32f32; 3], [1, 2, 1], [0f32, -16.0, 0.0], 1u8, 0, 0, 1];
    let leaf = bytes![[0, 0, 0, 1, 2, 1], [1u8, 0, 128, 0, 0], [1u8, 0, 0, 0, 128]];
    ("LIGHTGRID_OCTREE", [header, leaf].concat())
}
