use crate::{SIDE, assert_pixel, shot};
use embrasure::glam::Vec3;
use embrasure::image::RgbaImage;
use embrasure::*;
use embrasure_samples::models::{BUFFER, CONCAVE, LIBRARY, QUARTERS, quarters, square};
use std::path::{Path, PathBuf};

fn open(name: &str, model: &[u8], library: &str) -> Result<Loaded, FileError> {
    let files = [
        (name, model),
        ("a/data file.bin", &BUFFER),
        ("textures/quarters.png", &quarters()),
        ("a/my looks.mtl", library.as_bytes()),
    ];
    load_from_memory(name, &files, &LoadOptions::default())
}

fn from_the_front(loaded: Loaded) -> RgbaImage {
    assert_eq!(loaded.report.warnings, [""; 0]);
    shot(&Scene::new(loaded.level), Camera::looking_at(Vec3::Z, Vec3::ZERO))
}

#[test]
fn packed_mirrored_and_transformed_gltf_shows_each_texel_in_its_place() {
    let picture = from_the_front(
        open("a/B.GLTF", format!("\u{feff}{}", square(false, 1.0)).as_bytes(), "").unwrap(),
    );
    // The node's mirror and the texture's shift undo each other.
    for (pixel, [r, g, b, _]) in [[16, 16], [48, 16], [16, 48], [48, 48]].into_iter().zip(QUARTERS)
    {
        assert_pixel(&picture, pixel, [r, g, b].map(f32::from));
    }
}

#[test]
fn lights_in_any_unit_give_the_same_well_exposed_picture() {
    let [dim, blinding] = [0.002, 54_000.0].map(|intensity| {
        from_the_front(open("a/b.gltf", square(true, intensity).as_bytes(), "").unwrap())
    });
    assert!(screenshot::Difference::exact(&dim, &blinding, 1).pixels.is_empty());
    assert!((150..250).contains(&dim.get_pixel(48, 48)[0]), "{:?}", dim.get_pixel(48, 48));
}

#[test]
fn an_obj_as_people_save_it_keeps_its_notch_and_finds_its_images() {
    let files = [
        ("b.obj", CONCAVE.as_bytes()),
        ("my looks.mtl", LIBRARY.as_bytes()),
        ("textures/quarters.png", &quarters()),
    ];
    let picture =
        from_the_front(load_from_memory("b.obj", &files, &LoadOptions::default()).unwrap());
    assert_pixel(&picture, [4, 50], [255.0, 0.0, 0.0]);
    assert_eq!(picture.get_pixel(SIDE / 2, SIDE / 2), picture.get_pixel(SIDE / 2, 0));
}

/// A triangle for each name, with the materials of a library.
fn obj_using(names: &[&str], library: &str, images: &[(&str, &[u8])]) -> Loaded {
    let faces: String =
        names.iter().map(|name| format!("usemtl {name}\nf 1//1 2//1 3//1 #1\n")).collect();
    let obj =
        format!("mtllib a #2.mtl # looks\nv 0 0 0\nv 0,5 0 0\nv 0 1 0\nvn -1.#IND00 0 0\n{faces}");
    let files = [("a.obj", obj.as_bytes()), ("a #2.mtl", library.as_bytes())];
    load_from_memory("a.obj", &[&files, images].concat(), &LoadOptions::default()).unwrap()
}

fn colors(loaded: &Loaded) -> Vec<[f32; 3]> {
    let scene = Scene::new(loaded.level.clone());
    let materials = scene.objects().flat_map(|(_, object)| object.model.materials());
    materials.map(|material| material.stages[0].color.truncate().to_array()).collect()
}

#[test]
fn names_of_materials_keep_their_number_signs() {
    let library = "newmtl Material #25\nKd 1 0 0\nnewmtl Material #26 #blue\nKd 0 0 0,5\nnewmtl #ff0\nKd 1 1 0";
    let loaded = obj_using(&["Material #25 # red", "Material #26", "#ff0"], library, &[]);
    assert_eq!(loaded.report.warnings, [""; 0]);
    assert_eq!(colors(&loaded), [[1.0, 0.0, 0.0], [0.0, 0.0, 0.5], [1.0, 1.0, 0.0]]);
}

#[test]
fn a_bad_value_in_a_library_costs_only_itself() {
    let loaded = obj_using(&["a"], "newmtl a\nKs 1 x 1\nKd 0 1 0", &[]);
    assert_eq!(colors(&loaded), [[0.0, 1.0, 0.0]]);
    assert_eq!(
        loaded.report.warnings,
        [r#"a value in "a #2.mtl" is skipped: line 2: "x" is not a number"#]
    );
    assert_eq!(
        obj_using(&["a"], "\0\u{1}", &[]).report.warnings,
        [r#""a #2.mtl" defines no material"#]
    );
}

#[test]
fn a_models_image_is_found_under_any_extension_or_named_with_its_fault() {
    let mut bmp = std::io::Cursor::new(Vec::new());
    RgbaImage::new(2, 2).write_to(&mut bmp, image::ImageFormat::Bmp).unwrap();
    for (written, file, bytes, warning) in [
        ("wall.tif", "wall.png", &quarters()[..], ""),
        ("wall.png", "wall.BMP", bmp.get_ref(), ""),
        ("-s 1 1 1 01 wall #1.png", "01 wall #1.png", &quarters(), ""),
        ("wall.png", "wall.png", b"", "it is empty"),
        ("wall.png", "wall.png", b"version https://example.invalid", "it is no PNG"),
        ("wall.png", "wall.dds", b"DDS |\0\0\0", "Dds"),
    ] {
        let library = format!("newmtl a\nmap_Kd {written}");
        let said = obj_using(&["a"], &library, &[(file, bytes)]).report.warnings.concat();
        assert!(said.contains(warning) && said.is_empty() == warning.is_empty(), "{file}: {said}");
    }
}

#[test]
fn integers_of_a_gltf_may_have_a_decimal_point() {
    let [plain, pointed] = ["4", "4.0"].map(|count| {
        let text = square(false, 1.0).replace("\"count\": 4", &format!("\"count\": {count}"));
        from_the_front(open("a/b.gltf", text.as_bytes(), "").unwrap())
    });
    assert!(plain == pointed);
}

#[test]
fn what_cannot_be_read_is_named() {
    let gltf = |from, to| ("a/b.gltf", square(true, 1.0).replace(from, to));
    for ((name, text), cause) in [
        (gltf("KHR_mesh_quantization", "KHR_draco_mesh_compression"), "KHR_draco_mesh_compression"),
        (gltf("data%20file", "https://example.invalid/x"), "x.bin\" was not found"),
        (gltf("\"count\": 4", "\"count\": 4000000000"), "accessor 0: it reaches past"),
        (gltf("{\"mesh\": 0}", "{\"children\": [0]}"), "its own ancestor"),
        (gltf("\"mode\": 5,", "\"mode\": 5"), "line 11"),
        (("a/b.obj", CONCAVE.replace("5/1\r", "6/1\r")), "line 10: the corner \"6/1\""),
    ] {
        let message = open(name, text.as_bytes(), "").unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_model_reads_nothing_outside_the_folders_that_it_may() {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in [
        ("a/b.gltf", square(false, 1.0).into_bytes()),
        ("a/data file.bin", BUFFER.into()),
        ("textures/quarters.png", quarters()),
    ] {
        std::fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let missing = |data: Vec<PathBuf>| {
        load_model(folder.path().join("a/b.gltf"), &LoadOptions { data, ..Default::default() })
            .unwrap()
            .report
            .missing_textures
    };
    assert_eq!(missing(Vec::new()), ["../textures/quarters.png"]);
    assert_eq!(missing(vec![folder.path().into()]), [""; 0]);
}

fn models_in(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let is_model =
        |path: &PathBuf| path.extension().is_some_and(|end| end == "gltf" || end == "glb");
    paths
        .flat_map(|path| if path.is_dir() { models_in(&path) } else { vec![path] })
        .filter(is_model)
        .collect()
}

#[test]
fn khronos_models_draw_and_those_that_walk_move() {
    let Some(corpus) = std::env::var_os("EMBRASURE_CORPUS") else {
        return eprintln!("skipped: EMBRASURE_CORPUS is not set");
    };
    let all = models_in(&Path::new(&corpus).join("gltf/khronos"));
    let chosen = [
        "Fox.glb",
        "CesiumMan.glb",
        "MeshPrimitiveModes.gltf",
        "SimpleInstancing.glb",
        "Box With Spaces.gltf",
    ];
    for name in chosen {
        let level =
            load(all.iter().find(|path| path.ends_with(name)).unwrap(), &LoadOptions::default())
                .unwrap()
                .level;
        let (camera, mut scene) = (level.framing_camera(1.0, 1.0), Scene::new(level));
        let first = shot(&scene, camera);
        scene.set_time(0.3);
        assert!(
            first.pixels().filter(|pixel| *pixel != first.get_pixel(0, 0)).count() > 50,
            "{name}"
        );
        assert_eq!(first != shot(&scene, camera), chosen[..2].contains(&name), "{name}");
    }
}
