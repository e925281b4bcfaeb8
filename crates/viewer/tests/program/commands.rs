use crate::{embrasure, json, query, room};
use embrasure::image::{self, RgbaImage};
use embrasure::screenshot::Difference;
use std::path::{Path, PathBuf};

/// Writes the demo's game folder, and returns the path of its map.
fn demo_folder(folder: &Path) -> PathBuf {
    for (name, bytes) in embrasure_assets::FILES {
        let path = folder.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    folder.join(embrasure_assets::DEMO)
}

#[test]
fn a_compiled_level_looks_like_its_map_and_answers_questions() {
    let (source, out) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (map, [level, again, a, b]) = (
        demo_folder(source.path()),
        ["a.emb", "b.emb", "a.png", "b.png"].map(|name| out.path().join(name)),
    );
    let compiled = json(
        embrasure()
            .args(["compile", "--strict"])
            .arg(&map)
            .arg("-o")
            .arg(&level)
            .env("RAYON_NUM_THREADS", "1"),
    );
    assert!(compiled["sealed"] == true && compiled["seconds"]["vis"].as_f64() > Some(0.0));
    json(embrasure().arg("compile").arg(&map).arg("-o").arg(&again).env("RAYON_NUM_THREADS", "5"));
    assert!(std::fs::read(&level).unwrap() == std::fs::read(&again).unwrap());

    let camera =
        ["--eye", "-200,-300,90", "--look-at", "0,500,-20", "--size", "160x90", "--lod=off"];
    let culled = json(embrasure().arg("shot").arg(&level).args(camera).arg("-o").arg(&a));
    let unculled =
        json(embrasure().arg("shot").arg(&map).args(camera).args(["--cull", "none", "-o"]).arg(&b));
    assert!(std::fs::read(a).unwrap() == std::fs::read(b).unwrap());
    assert_eq!(unculled["triangles_drawn"], culled["triangles_total"]);
    assert!(
        culled["triangles_drawn"].as_u64().unwrap() * 2
            < culled["triangles_total"].as_u64().unwrap()
    );

    let questions = [
        "sealed",
        "contents 100 100 -20",
        "contents 0 0 2000",
        "sees 0 -300 50 0 700 50",
        "sees 0 -300 50 1100 900 0",
        "ray 0 -300 75 0 -300 -25",
        "ray 0 -300 9 9 -300 9",
    ];
    assert_eq!(
        query(&level, &questions),
        ["yes", "water", "solid", "yes", "no", "0.750000", "clear"]
    );
}

#[test]
fn a_leak_leaves_a_trail_and_fails_only_when_strict() {
    let folder = tempfile::tempdir().unwrap();
    let (map, level) = (demo_folder(folder.path()), folder.path().join("out.emb"));
    std::fs::write(
        &map,
        std::fs::read_to_string(&map).unwrap()
            + "{\n\"classname\" \"stray\"\n\"origin\" \"0 1500 100\"\n}\n",
    )
    .unwrap();
    std::fs::write(&level, "earlier").unwrap();
    let strict =
        embrasure().args(["compile", "--strict"]).arg(&map).arg("-o").arg(&level).output().unwrap();
    assert_eq!(
        (strict.status.code(), std::fs::read(&level).unwrap()),
        (Some(1), b"earlier".into())
    );

    let result = json(embrasure().arg("compile").arg(&map).arg("-o").arg(&level));
    assert!(
        result["sealed"] == false
            && result["warnings"][0].as_str().unwrap().contains("\"stray\" at 0 1500 100")
    );
    assert!(
        std::fs::read_to_string(folder.path().join("out.pts"))
            .unwrap()
            .starts_with("0.000 1500.000 100.000\n")
    );
    assert_eq!(
        json(embrasure().arg("verify").arg(&level).args(["--views", "32", "--size", "160x90"]))["views_differing"],
        0
    );
}

#[test]
fn the_demo_verifies_and_can_be_timed() {
    let verified = json(embrasure().args(["verify", "--views", "64", "--size", "160x90"]));
    assert!(verified["views"] == 64 && verified["views_differing"] == 0);
    let timed = json(embrasure().args(["bench", "--frames", "3", "--size", "64x64"]));
    assert!(
        ["cull_ms", "cpu_ms", "frame_ms"].map(|name| timed[name].as_f64().unwrap()).is_sorted()
            && timed["adapter"].is_string()
    );
    let info = json(embrasure().arg("info"));
    assert_eq!(
        (&info["starts"][1], info["gates"].as_array().unwrap().len()),
        (&serde_json::json!({ "eye": [0.0, 620.0, 46.0], "yaw": 90.0 }), 3)
    );
}

#[test]
fn a_mistyped_command_is_named_with_the_right_one() {
    let output = embrasure().args(["shto", "a.map", "-o", "a.png"]).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(said.contains("'shto'") && said.contains("'shot'"), "{said}");
    assert_eq!(output.status.code(), Some(2));
}

#[test]
fn bad_input_exits_with_1_and_bad_usage_with_2() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("cut.bsp"), b"IBSP\x2e\0\0\0").unwrap();
    std::fs::write(folder.path().join("odd.map"), "{\n\x1b[2J\u{9b}boo }").unwrap();
    for (arguments, code, message) in [
        (&["info", "cut.bsp"][..], 1, "\"cut.bsp\": the header runs past"),
        (&["info", "odd.map"], 1, "\"odd.map\": line 2: expected"),
        (&["info", "none.bsp"], 1, "\"none.bsp\""),
        (&["compile", "odd.map", "-o", "odd.map"], 1, "the input itself"),
        (&["shot", "-o", "a.png", "--fov", "180"], 2, "179"),
        (&["shot", "-o", "a.png", "--eye", "1,2"], 2, "3 numbers"),
    ] {
        let output = embrasure().args(arguments).current_dir(&folder).output().unwrap();
        let text = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(code)
                && text.contains(message)
                && !text.contains(['\x1b', '\u{9b}']),
            "{arguments:?}: {text}"
        );
    }
}

fn shot(file: &Path, options: &str) -> (RgbaImage, serde_json::Value) {
    let path = file.with_file_name("shot.png");
    let fields = json(
        embrasure()
            .arg("shot")
            .arg(file)
            .args(["--size", "160x90", "-o"])
            .arg(&path)
            .args(options.split_whitespace()),
    );
    (image::open(path).unwrap().into_rgba8(), fields)
}

#[test]
fn shot_has_the_views_of_the_window() {
    let folder = tempfile::tempdir().unwrap();
    let map = room::write(folder.path());
    let lamp = r#"{ "classname" "light_dynamic" "origin" "60 0 100" "range" "300" }"#;
    std::fs::write(&map, room::map(&room::brush([100, 60, 0], [120, 80, 60], "wall"), 528) + lamp)
        .unwrap();
    let (plain, kept) = shot(&map, "--pick 80,45");
    let picked = &kept["picked"];
    assert!(picked["entity"]["targetname"] == "east" && picked["position"][0] == 260.0, "{picked}");
    assert!(picked["material"].as_str().unwrap().ends_with("door"));

    let mut pictures = vec![plain];
    for view in
        ["light", "depth", "overdraw", "lod", "wireframe", "portals", "boxes", "volumes", "map"]
    {
        let (picture, _) = shot(&map, &format!("--show {view} --shadows stencil"));
        assert!(
            pictures.iter().all(|other| Difference::exact(&picture, other, 16).share > 0.002),
            "{view}"
        );
        pictures.push(picture);
    }
    // Behind the shut door, nothing but the door was kept.
    let (frozen, fields) = shot(&map, "--eye 400,0,60 --angles 0,0 --freeze -200,0,86,0,0");
    assert_eq!(fields["triangles_drawn"], kept["triangles_drawn"]);
    assert_eq!(frozen.get_pixel(80, 30).0, [0, 0, 0, 255]);
}

#[test]
fn a_model_is_framed_verified_and_addressed_in_its_own_coordinates() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("sign.obj");
    std::fs::write(&model, "v 10 20 30\nv 12 20 30\nv 12 24 30\nv 10 24 30\nf 1 2 3 4\n").unwrap();
    for camera in ["", "--eye 14,25,40 --look-at 11,22,30"] {
        let position = &shot(&model, &format!("--pick 79.5,44.5 {camera}")).1["picked"]["position"];
        assert_eq!(*position, serde_json::json!([11.0, 22.0, 30.0]));
    }
    assert!(shot(&model, "--pick 80,0").1["picked"].is_null(), "there is a margin");
    let verified =
        json(embrasure().arg("verify").arg(&model).args(["--views", "8", "--size", "64x64"]));
    assert_eq!(verified["views_differing"], 0);
}

#[test]
fn the_editor_configuration_defines_every_class_of_the_demo() {
    let folder = tempfile::tempdir().unwrap();
    assert!(embrasure().arg("trenchbroom").current_dir(&folder).output().unwrap().status.success());
    let read =
        |name: &str| std::fs::read_to_string(folder.path().join("Embrasure").join(name)).unwrap();
    let config: serde_json::Value = serde_json::from_str(&read("GameConfig.cfg")).unwrap();
    let definitions = read(config["entities"]["definitions"][0].as_str().unwrap());
    let map = std::fs::read_to_string(demo_folder(folder.path())).unwrap();
    let classes: Vec<_> =
        map.lines().filter_map(|line| line.strip_prefix("\"classname\" ")).collect();
    assert!(classes.len() > 10);
    for class in classes {
        assert!(
            definitions.contains(&format!("= {} :", class.trim().trim_matches('"'))),
            "{class}"
        );
    }
}
