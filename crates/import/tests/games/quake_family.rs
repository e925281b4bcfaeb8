use crate::{bytes, open, padded, survives_damage};
use embrasure_formats::quake_bsp::quake2::{contents, surface};
use embrasure_import::{LoadOptions, load};
use embrasure_scene::{
    Blend, Contents, Level, Material, Pass, Shape, map_space, sphere_directions,
};
use glam::{Vec2, Vec3};

/// The lumps follow the header in order, and the BSPX lumps follow them.
fn file(magic: &[u8], lumps: &[Vec<u8>], extra: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let (mut header, mut body, start) = (magic.to_vec(), Vec::new(), magic.len() + lumps.len() * 8);
    for lump in lumps {
        header.extend(bytes![(start + body.len()) as u32, lump.len() as u32]);
        body.extend(lump);
        body.resize(body.len().next_multiple_of(4), 0);
    }
    body.extend(bytes![*b"BSPX", extra.len() as u32]);
    let mut offset = start + body.len() + extra.len() * 32;
    for (name, lump) in extra {
        body.extend(bytes![padded::<24>(name), offset as u32, lump.len() as u32]);
        offset += lump.len();
    }
    [header, body, extra.iter().flat_map(|(_, lump)| lump.clone()).collect()].concat()
}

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
const LIGHT: [u8; 3] = [200, 100, 50];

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

fn quake2(flags: u32, world: &str, extra: &[(&str, Vec<u8>)]) -> Vec<u8> {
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
    file(b"IBSP\x26\0\0\0", &lumps, extra)
}

/// Its one face belongs to a `func_wall`.
fn half_life(keys: &str) -> Vec<u8> {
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
    file(&bytes![30], &lumps, &[])
}

fn palette() -> [[u8; 3]; 256] {
    std::array::from_fn(|index| [index as u8, 7, 9])
}

fn wad3() -> Vec<u8> {
    let texture = bytes![
        padded::<16>("panel"),
        [16, 16],
        [40, 296, 360, 376],
        [240u8; 340],
        256u16,
        palette()
    ];
    let entry = bytes![44, [texture.len() as u32; 2], *b"C\0\0\0", padded::<16>("panel")];
    [bytes![*b"WAD3", 1, 12], entry, texture].concat()
}

fn wal(index: u8) -> Vec<u8> {
    bytes![[0u8; 32], [32, 16], [100, 0, 0, 0], [0u8; 44], [index; 512]]
}

/// Two by two pixels of one colour.
fn pcx(index: u8) -> Vec<u8> {
    bytes![
        [10u8, 5, 1, 8],
        [0u16, 0, 1, 1],
        [0u8; 53],
        1u8,
        2u16,
        [0u8; 60],
        [index; 4],
        12u8,
        palette()
    ]
}

fn material(level: &Level) -> &Material {
    &level.model.materials()[level.model.faces()[0].material as usize]
}

fn first_texel(level: &Level, frame: usize) -> [u8; 4] {
    level.model.textures()[material(level).stages[0].source.index().unwrap()]
        .texel(frame, Vec2::ZERO)
}

fn light_at(level: &Level, [x, y]: [f32; 2]) -> [u8; 3] {
    let point = map_space::position(Vec3::new(x, y, -32.0));
    let vertex = level.model.vertex_at(&level.model.faces()[0], point).unwrap();
    *level.model.lightmap().unwrap().texel(0, vertex.lightmap_uv).first_chunk().unwrap()
}

#[test]
fn quake2_textures_are_wal_files_that_animate_and_do_not_glow() {
    let (bsp, [first, second], colors) = (quake2(0, "", &[]), [240, 3].map(wal), pcx(0));
    let files: [(_, &[u8]); 4] = [
        ("a.bsp", &bsp),
        ("textures/e1/floor.wal", &first),
        ("textures/e1/next.wal", &second),
        ("pics/colormap.pcx", &colors),
    ];
    let loaded = open(&files).unwrap();
    assert_eq!(loaded.report.warnings, [""; 0]);
    assert_eq!(
        [0, 1].map(|frame| first_texel(&loaded.level, frame)),
        [[240, 7, 9, 255], [3, 7, 9, 255]]
    );
    assert!(
        loaded.level.model.vertices().iter().all(|vertex| vertex.uv.abs() == Vec2::new(1.0, 2.0))
    );
    assert_eq!(light_at(&loaded.level, [5.0, 5.0]), LIGHT);
    assert_eq!(open(&files[..1]).unwrap().report.missing_textures, ["e1/floor"]);
    survives_damage(&files, 1000);
}

#[test]
fn quake2_flags_choose_the_pass_and_the_sky_box_is_found() {
    let with =
        |flags| material(&open(&[("a.bsp", &quake2(flags, "", &[]))]).unwrap().level).clone();
    assert_eq!(
        [0, surface::SKY, surface::THIRD_OPAQUE].map(|flags| with(flags).pass()),
        [Pass::Solid, Pass::Sky, Pass::Transparent]
    );
    assert!(with(surface::NO_DRAW).stages.is_empty() && with(surface::FLOWING).is_animated());

    let (bsp, side) = (quake2(surface::SKY | surface::NO_DRAW, r#""sky" "Dusk""#, &[]), pcx(77));
    let names = ["rt", "lf", "up", "dn", "ft", "bk"].map(|end| format!("env/dusk{end}.pcx"));
    let files: Vec<_> = [("a.bsp", &bsp[..])]
        .into_iter()
        .chain(names.iter().map(|name| (&**name, &side[..])))
        .collect();
    let level = open(&files).unwrap().level;
    assert_eq!(
        level.environment.sky.as_ref().unwrap().model().textures()[0].texel(5, Vec2::ZERO),
        [77, 7, 9, 255]
    );
    assert_eq!(material(&level).pass(), Pass::Sky);
    assert!(open(&files[..6]).unwrap().report.warnings[0].contains("sky box \"Dusk\""));
    survives_damage(&files, 300);
}

#[test]
fn a_quake2_area_portal_becomes_a_gate_with_its_entitys_name() {
    let level = open(&[("a.bsp", &quake2(0, "", &[]))]).unwrap().level;
    assert_eq!(level.gates.iter().map(|gate| &*gate.name).collect::<Vec<_>>(), ["middle"]);
    assert!(level.sealed && level.sees(Vec3::X * 0.5, Vec3::X * -0.5));
}

#[test]
fn bspx_lumps_count_in_any_order_and_a_damaged_one_only_warns() {
    // One texel for the whole floor, and two grid points along the map's Y.
    let decoupled = ("DECOUPLED_LM", bytes![[1u16, 1], 3, [0f32; 8]]);
    let header = bytes![[32f32; 3], [1, 2, 1], [0f32, -16.0, 0.0], 1u8, 0, 0, 1];
    let grid = (
        "LIGHTGRID_OCTREE",
        [header, bytes![[0, 0, 0, 1, 2, 1], [1u8, 0, 128, 0, 0], [1u8, 0, 0, 0, 128]]].concat(),
    );
    let bsp = quake2(0, "", &[grid, ("UNKNOWN", vec![1; 5]), ("LMSHIFT", vec![4; 9]), decoupled]);
    let loaded = open(&[("a.bsp", &bsp)]).unwrap();
    assert!(loaded.report.warnings[0].starts_with("BSPX LMSHIFT is not used"));
    let vertices = loaded.level.model.vertices();
    assert!(vertices.iter().all(|vertex| vertex.lightmap_uv == vertices[0].lightmap_uv));
    let brightest =
        |y| loaded.level.light_at(map_space::position(Vec3::Y * y)).unwrap().ambient.max_position();
    assert_eq!([-15.0, 15.0].map(brightest), [0, 2]);
    survives_damage(&[("a.bsp", &bsp)], 1000);
}

#[test]
fn half_life_textures_come_from_wads_and_render_modes_apply() {
    let wad = wad3();
    let with = |keys| open(&[("a.bsp", &half_life(keys)), ("walls.wad", &wad)]).unwrap().level;
    assert_eq!(
        (first_texel(&with(""), 0), light_at(&with(""), [0.0; 2])),
        ([240, 7, 9, 255], LIGHT)
    );
    assert_eq!(material(&with(r#""rendermode" "2" "renderamt" "51""#)).opacity, 0.2);
    assert_eq!(material(&with(r#""rendermode" "4" "renderamt" "51""#)).pass(), Pass::Solid);
    assert_eq!(
        material(&with(r#""rendermode" "5" "renderamt" "255""#)).stages[0].blend,
        Blend::ADD
    );
    assert!(material(&with(r#""rendermode" "2""#)).stages.is_empty());
    survives_damage(&[("a.bsp", &half_life("")), ("walls.wad", &wad)], 1000);
}

#[test]
fn one_level_has_the_same_shape_in_five_formats() {
    let Some(corpus) = std::env::var_os("EMBRASURE_CORPUS") else {
        return eprintln!("skipped: EMBRASURE_CORPUS is not set");
    };
    let [first, others @ ..] = ["bsp29", "bsp2", "halflife", "quake2", "qbism"].map(|format| {
        let path =
            std::path::Path::new(&corpus).join(format!("bsp/qbsp-example/example-{format}.bsp"));
        load(path, &LoadOptions::default()).unwrap().level
    });
    let (eye, mut hits) = (first.starts[0].eye, 0);
    assert_eq!(first.contents(eye), Contents::Empty);
    for direction in sphere_directions(2000) {
        let reach = |level: &Level| {
            level
                .trace(Shape::Point, eye, eye + direction * 100.0)
                .map_or(100.0, |hit| hit.distance)
        };
        assert!(
            others.iter().all(|other| (reach(other) - reach(&first)).abs() < 0.01),
            "along {direction}"
        );
        hits += usize::from(reach(&first) < 100.0);
    }
    assert!(hits > 500);
}
