//! Quake and Quake 3 levels of one wall. It stands at x = 32 and fills the start's view.

use crate::{lump_file, padded};

/// Clockwise from the top left, as the start sees them.
const CORNERS: [[f32; 3]; 4] =
    [[32.0, 32.0, 32.0], [32.0, -32.0, 32.0], [32.0, -32.0, -32.0], [32.0, 32.0, -32.0]];

fn bytes<T: bytemuck::Pod>(values: &[T]) -> Vec<u8> {
    bytemuck::cast_slice(values).to_vec()
}

fn entities(eye_height: u32) -> Vec<u8> {
    format!("{{\n\"classname\" \"worldspawn\"\n}}\n{{\n\"classname\" \"info_player_start\"\n\"origin\" \"0 0 -{eye_height}\"\n}}\n\0").into_bytes()
}

/// The texture's left half is palette index 10, and its right half `right`. The face has two light
/// styles: steady at half strength, and style 9 at a quarter.
pub fn quake(wide: bool, texture: &str, right: u8) -> Vec<u8> {
    let indices = |values: &[i32]| {
        if wide {
            bytes(values)
        } else {
            bytes(&values.iter().map(|&n| n as i16).collect::<Vec<_>>())
        }
    };
    let bounds = if wide {
        bytes(&[-64f32, -64.0, -64.0, 64.0, 64.0, 64.0])
    } else {
        indices(&[-64, -64, -64, 64, 64, 64])
    };
    let leaf = |contents: i32, faces| {
        [bytes(&[contents, -1]), bounds.clone(), indices(&[0, faces]), vec![0; 4]].concat()
    };
    let lumps = [
        entities(22),
        bytes(&[1f32, 0.0, 0.0, 32.0, 0.0]),
        [
            bytes(&[1, 8]),
            padded::<16>(texture).into(),
            bytes(&[64, 64, 40, 0, 0, 0]),
            [[10; 32], [right; 32]].concat().repeat(64),
        ]
        .concat(),
        bytes(&CORNERS),
        Vec::new(),
        [bytes(&[0]), indices(&[-1, -2]), bounds.clone(), indices(&[0, 1])].concat(),
        bytes(&[0f32, -1.0, 0.0, 32.0, 0.0, 0.0, -1.0, 32.0, 0.0, 0.0]),
        [indices(&[0, 1]), bytes(&[0]), indices(&[4, 0]), vec![0, 9, 255, 255], bytes(&[0])]
            .concat(),
        [[64; 25], [32; 25]].concat(),
        Vec::new(),
        [leaf(-2, 0), leaf(-1, 1)].concat(),
        indices(&[0]),
        indices(&[0, 0, 0, 1, 1, 2, 3, 2, 3, 0]),
        bytes(&[1, 2, -3, 4]),
        [bytes(&[0f32; 9]), bytes(&[0, 0, 0, 0, 1, 0, 1])].concat(),
    ];
    lump_file(if wide { b"BSP2" } else { &[29, 0, 0, 0] }, &lumps, &[])
}

/// A Quake 3 level that is lit at half strength.
pub fn quake3() -> Vec<u8> {
    lump_file(QUAKE3, &quake3_lumps(), &[])
}

/// The start of a Quake 3 level.
pub const QUAKE3: &[u8] = b"IBSP\x2e\0\0\0";

/// The lumps of [`quake3`].
pub fn quake3_lumps() -> Vec<Vec<u8>> {
    let vertex = |(corner, uv): ([f32; 3], [f32; 2])| {
        [bytes(&corner), bytes(&uv), bytes(&[0.5f32, 0.5, -1.0, 0.0, 0.0]), vec![16, 32, 48, 255]]
            .concat()
    };
    let mut lumps = vec![Vec::new(); 17];
    lumps[0] = entities(26);
    lumps[1] = [padded::<64>("textures/Test/wall").into(), bytes(&[0, 1])].concat();
    lumps[2] = bytes(&[1f32, 0.0, 0.0, 32.0]);
    lumps[3] = bytes(&[0, -1, -2, 0, 0, 0, 0, 0, 0]);
    lumps[4] = bytes(&[
        [-1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0],
        [0, 0, -64, -64, -64, 64, 64, 64, 0, 1, 0, 0],
    ]);
    lumps[5] = bytes(&[0]);
    lumps[7] = bytes(&[0, 0, 0, 0, 0, 0, 0, 1, 0, 0]);
    lumps[10] = CORNERS
        .into_iter()
        .zip([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]])
        .flat_map(vertex)
        .collect();
    lumps[11] = bytes(&[0, 1, 2, 0, 2, 3]);
    lumps[13] = [bytes(&[0, -1, 1, 0, 4, 0, 6, 0]), vec![0; 72]].concat();
    lumps[14] = vec![32; 128 * 128 * 3];
    lumps
}

/// The wall with no lightmap, but with a patch, a brush of fog, a door, a light grid and a PVS.
pub fn quake3_furnished() -> Vec<u8> {
    let mut lumps = quake3_lumps();
    lumps[0].pop();
    lumps[0].extend(
        br#"{"classname" "func_door" "model" "*1" "origin" "1 2 3"}
        {"classname" "misc_portal_surface" "target" "eye"} {"targetname" "eye" "angle" "90"}"#,
    );
    lumps[1].extend([&padded::<64>("textures/test/mist")[..], &bytes(&[0, 0x40])].concat());
    for axis in glam::Vec3::AXES {
        lumps[2].extend(bytes(&[axis.extend(16.0).to_array(), (-axis).extend(16.0).to_array()]));
    }
    let model =
        |faces: [u32; 2], brush| [bytes(&[0f32; 6]), bytes(&faces), bytes(&[brush, 1u32])].concat();
    lumps[7] = [model([0, 1], 0), model([1, 1], 1)].concat();
    lumps[8] = bytes(&[0, 6, 1, 0, 6, 0]);
    lumps[9] = bytes(&[1, 2, 3, 4, 5, 6].map(|plane| [plane, 1]));
    for point in 0..9u8 {
        let position = [point % 3 * 8, point / 3 * 8, point % 2 * 8].map(f32::from);
        lumps[10].extend([bytes(&position), vec![0; 32]].concat());
    }
    lumps[13].extend([bytes(&[0, -1, 2, 4, 9, 0, 0, -1]), vec![0; 64], bytes(&[3, 3])].concat());
    (lumps[14], lumps[15], lumps[16]) = (Vec::new(), vec![9; 8], bytes(&[1, 4, 1]));
    lump_file(QUAKE3, &lumps, &[])
}

/// Shader scripts for [`quake3_furnished`], with most keywords between them.
pub const SCRIPTS: [&str; 3] = [
    "textures/test/wall { cull none
    deformVertexes wave 100 sin 0 3 0 1
    deformVertexes move 0 0 1 noise 0 1 0 1
    deformVertexes bulge 1 2 3
    { map $lightmap } { map wall.png blendFunc GL_DST_COLOR GL_ZERO tcMod scroll 1 0 tcMod turb 0 1 0 1
    tcMod rotate 9 tcMod stretch square 1 1 0 1 tcMod transform 1 0 0 1 0 0 rgbGen const ( 1 1 0 ) }
    { animMap 2 wall.png other.png
    blendFunc add tcGen environment alphaGen lightingSpecular rgbGen wave triangle 0 1 0 1 } }
    textures/test/mist { surfaceparm fog
    fogparms ( 1 0 0 ) 256 }",
    "textures/test/wall { skyParms env/day 512 - { map wall.png blendFunc blend tcMod scale 2 2 } }",
    "textures/test/wall { portal
    deformVertexes autosprite2
    polygonOffset
    emb_mirror 0.5 1
    sort 3 { clampMap wall.png alphaFunc GE128 alphaGen portal 9 tcGen vector ( 1 0 0 ) ( 0 1 0 ) } }",
];
