//! Levels of one wall that fills the start's view.

use crate::{assert_pixel, shot};
use embrasure::image::{ImageFormat, RgbaImage};
use embrasure::{LoadOptions, Scene};
use embrasure_samples::archives::{self, pak};
use embrasure_samples::textures::halves;
use embrasure_samples::wall::{quake, quake3};
use std::path::Path;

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
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("PAK0.PAK"),
        pak(&[("maps/a.bsp", &level), ("gfx/palette.lmp", &palette)]),
    )
    .unwrap();
    assert_pixel(&from_start(folder.path(), 0.0).0, [16, 32], [100.0, 50.0, 0.0]);
}

#[test]
fn quake3_archives_override_and_scripts_apply() {
    let folder = tempfile::tempdir().unwrap();
    let pk3 = |name: &str, files: &[(&str, &[u8])]| {
        std::fs::write(folder.path().join(name), archives::pk3(files)).unwrap()
    };
    pk3("pak0.pk3", &[("maps/a.bsp", &quake3())]);
    assert_eq!(
        from_start(folder.path(), 0.0).1,
        ["texture \"textures/Test/wall\" was not found; --data adds a place to look"]
    );

    pk3("pak1.pk3", &[("textures/test/wall.tga", &halves([200, 0, 0], ImageFormat::Tga))]);
    pk3("pak2.pk3", &[("Textures\\TEST\\Wall.tga", &halves([0, 200, 0], ImageFormat::Png))]);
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
