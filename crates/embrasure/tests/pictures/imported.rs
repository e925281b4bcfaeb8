//! Levels of one wall, written here byte by byte. It stands at x = 32 and fills the start's view.

use crate::{assert_pixel, shot};
use embrasure::image::{ImageFormat, RgbaImage};
use embrasure::{LoadOptions, Scene, View};
use std::io::{Cursor, Write};
use std::path::Path;

/// Clockwise from the top left, as the start sees them.
const CORNERS: [[f32; 3]; 4] =
    [[32.0, 32.0, 32.0], [32.0, -32.0, 32.0], [32.0, -32.0, -32.0], [32.0, 32.0, -32.0]];

fn bytes<T: bytemuck::Pod>(values: &[T]) -> Vec<u8> {
    bytemuck::cast_slice(values).to_vec()
}

fn padded(name: &str, length: usize) -> Vec<u8> {
    format!("{name:\0<length$}").into_bytes()
}

fn with_lumps(magic: &[u8], lumps: &[Vec<u8>]) -> Vec<u8> {
    let (mut header, mut offset) = (magic.to_vec(), magic.len() + lumps.len() * 8);
    for lump in lumps {
        header.extend(bytes(&[offset as u32, lump.len() as u32]));
        offset += lump.len();
    }
    [header, lumps.concat()].concat()
}

fn entities(eye_height: u32) -> Vec<u8> {
    format!("{{\n\"classname\" \"worldspawn\"\n}}\n{{\n\"classname\" \"info_player_start\"\n\"origin\" \"0 0 -{eye_height}\"\n}}\n\0").into_bytes()
}

/// The texture's left half is palette index 10, and its right half `right`. The face has two light
/// styles: steady at half strength, and style 9 at a quarter.
fn quake(wide: bool, texture: &str, right: u8) -> Vec<u8> {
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
            padded(texture, 16),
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
    with_lumps(if wide { b"BSP2" } else { &[29, 0, 0, 0] }, &lumps)
}

/// Lit at half strength.
fn quake3() -> Vec<u8> {
    let vertex = |(corner, uv): ([f32; 3], [f32; 2])| {
        [bytes(&corner), bytes(&uv), bytes(&[0.5f32, 0.5, -1.0, 0.0, 0.0]), vec![16, 32, 48, 255]]
            .concat()
    };
    let mut lumps = vec![Vec::new(); 17];
    lumps[0] = entities(26);
    lumps[1] = [padded("textures/Test/wall", 64), bytes(&[0, 1])].concat();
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
    with_lumps(b"IBSP\x2e\0\0\0", &lumps)
}

/// The left half has one colour, and the right half is black.
fn image(color: [u8; 3], format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    embrasure::image::RgbImage::from_fn(64, 64, |x, _| if x < 32 { color } else { [0; 3] }.into())
        .write_to(&mut file, format)
        .unwrap();
    file.into_inner()
}

fn write_pk3(path: &Path, files: &[(&str, &[u8])]) {
    let mut zip = zip::ZipWriter::new(std::fs::File::create(path).unwrap());
    for (name, bytes) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap();
}

fn from_start(path: &Path, time: f64) -> (RgbaImage, Vec<String>) {
    let loaded = embrasure::load(path, &LoadOptions::default()).unwrap();
    let (camera, mut scene) = (loaded.level.default_camera(), Scene::new(loaded.level));
    scene.set_time(time);
    (shot(&scene, camera), loaded.report.warnings)
}

#[track_caller]
fn assert_halves(picture: &RgbaImage, left: [f32; 3], right: [f32; 3]) {
    assert_pixel(picture, [16, 32], left);
    assert_pixel(picture, [48, 32], right);
}

#[test]
fn quake_light_styles_fullbrights_fences_and_lit_files() {
    // In Quake's palette, index 10 is this grey and index 254 is white that glows.
    const GREY: f32 = 155.0;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Wall.BSP");
    for wide in [false, true] {
        std::fs::write(&path, quake(wide, "wall", 254)).unwrap();
        assert_halves(&from_start(&path, 0.0).0, [GREY * 0.5; 3], [255.0; 3]);
        assert_halves(
            &from_start(&path, 1.0).0,
            [GREY * (0.5 + 0.25 * 25.0 / 12.0); 3],
            [255.0; 3],
        );
    }
    std::fs::write(&path, quake(false, "trigger", 10)).unwrap();
    assert_halves(&from_start(&path, 0.0).0, [0.0; 3], [0.0; 3]);

    std::fs::write(&path, quake(false, "{fence", 255)).unwrap();
    std::fs::write(
        folder.path().join("wall.lit"),
        [b"QLIT\x01\0\0\0".to_vec(), [128, 64, 0].repeat(50)].concat(),
    )
    .unwrap();
    assert_halves(&from_start(&path, 0.0).0, [GREY, GREY * 0.5, 0.0], [0.0; 3]);
}

#[test]
fn a_pak_brings_its_own_palette() {
    let (level, palette) = (quake(false, "wall", 10), [200, 100, 0].repeat(256));
    let entry = |name, offset: usize, length: usize| {
        [padded(name, 56), bytes(&[offset as u32, length as u32])].concat()
    };
    let directory =
        [entry("maps/a.bsp", 140, level.len()), entry("gfx/palette.lmp", 140 + level.len(), 768)]
            .concat();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("PAK0.PAK"),
        [b"PACK".to_vec(), bytes(&[12, 128]), directory, level, palette].concat(),
    )
    .unwrap();
    assert_pixel(&from_start(folder.path(), 0.0).0, [16, 32], [100.0, 50.0, 0.0]);
}

#[test]
fn quake3_archives_override_and_scripts_apply() {
    let folder = tempfile::tempdir().unwrap();
    let pk3 = |name: &str, files: &[(&str, &[u8])]| write_pk3(&folder.path().join(name), files);
    pk3("pak0.pk3", &[("maps/a.bsp", &quake3())]);
    assert_eq!(from_start(folder.path(), 0.0).1, ["texture \"textures/Test/wall\" was not found"]);

    pk3("pak1.pk3", &[("textures/test/wall.tga", &image([200, 0, 0], ImageFormat::Tga))]);
    pk3("pak2.pk3", &[("Textures\\TEST\\Wall.tga", &image([0, 200, 0], ImageFormat::Png))]);
    assert_halves(&from_start(folder.path(), 0.0).0, [0.0, 100.0, 0.0], [0.0; 3]);

    let script = "textures/test/wall // note\r\n{\r\nwobble 3\r\n{ Map $lightmap }\r\n{\r\nmap textures/test/wall.jpg\r\nBlendFunc GL_DST_COLOR GL_ZERO\r\n\
                  tcMod Scroll 0.25 0\r\n}\r\n{ map $whiteimage rgbGen vertex blendFunc add }\r\n}";
    pk3("pak3.pk3", &[("scripts/a.shader", script.as_bytes())]);
    let (picture, warnings) = from_start(folder.path(), 2.0);
    assert_halves(&picture, [64.0, 128.0, 192.0], [64.0, 228.0, 192.0]);
    assert_eq!(warnings, ["unknown shader keyword \"wobble\""]);

    pk3(
        "pak4.pk3",
        &[("scripts/a.shader", b"textures/test/wall { cull back\n{ map $whiteimage } }")],
    );
    assert_halves(&from_start(folder.path(), 0.0).0, [0.0; 3], [0.0; 3]);
}

#[test]
fn damaged_levels_load_or_fail_by_name_but_never_panic() {
    let (mut random, mut refused) = (fastrand::Rng::with_seed(1), 0);
    for whole in [quake(false, "wall", 0), quake(true, "*water", 0), quake3()] {
        for round in 0..1500 {
            let mut level = whole.clone();
            // The pixels in between are of no interest.
            let place = |random: &mut fastrand::Rng| {
                if random.bool() {
                    random.usize(..900)
                } else {
                    whole.len() - 1 - random.usize(..500)
                }
            };
            (0..2).for_each(|_| {
                level[place(&mut random)] = [0, 127, 255, random.u8(..)][random.usize(..4)]
            });
            level.truncate(if round % 50 == 0 { random.usize(..whole.len()) } else { whole.len() });
            match embrasure::load_from_memory(
                "a.bsp",
                &[("a.bsp", &level)],
                &LoadOptions::default(),
            ) {
                Ok(loaded) => {
                    _ = View::new(loaded.level.default_camera())
                        .cull(&Scene::new(loaded.level), [64; 2])
                }
                Err(error) => refused += u32::from(error.to_string().starts_with("\"a.bsp\": ")),
            }
        }
    }
    assert!((1000..4000).contains(&refused), "{refused}");
}
