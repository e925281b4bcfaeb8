//! `.map` files as editors save them, and the `.emb` files made from them.

#[path = "maps/light.rs"]
mod light;

use embrasure_import::{LoadOptions, Loaded, compile_map, load, load_from_memory};
use embrasure_samples::map::{block, brush, entity, resealed, room, walls};
use embrasure_samples::textures::{png, wad};
use embrasure_scene::{Contents, Level, Pass, Shows, Vertex, map_space};
use glam::{Vec2, Vec3};
use std::assert_matches;

fn try_open(map: impl AsRef<[u8]>) -> Result<Loaded, String> {
    let files = [
        ("a.map", map.as_ref()),
        ("Textures/WALL.png", &png(64, 32)),
        ("textures/old stone/a very long name.png", &png(8, 8)),
    ];
    load_from_memory("a.map", &files, &LoadOptions::default()).map_err(|error| error.to_string())
}

fn open(map: impl AsRef<[u8]>) -> Loaded {
    try_open(map).unwrap()
}

fn at(x: f32, y: f32, z: f32) -> Vec3 {
    map_space::position(Vec3::new(x, y, z))
}

fn vertices(level: &Level) -> Vec<Vertex> {
    level.model.vertices().to_vec()
}

/// The texture coordinates at a corner of the face that looks along `normal`, both in map axes.
fn uv(level: &Level, corner: [f32; 3], normal: Vec3) -> Vec2 {
    let is_it = |vertex: &&Vertex| {
        vertex.position == map_space::position(corner.into())
            && vertex.normal == map_space::direction(normal)
    };
    level.model.vertices().iter().find(is_it).unwrap().uv
}

#[test]
fn files_as_people_save_them_give_the_same_level() {
    let clean = room(&block("wall"), "");
    let expected = open(&clean);
    assert!(expected.level.sealed && expected.report.warnings.is_empty());
    let utf16: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n").trim_end()),
        clean.replace(" ) ", "\t)\t").replace("{\n", "{ // note\n/* more\n{ */\n; QuArK\n"),
        clean.replace("( ", "(").replace(" )", ")").replace("wall", "WALL"),
        clean
            .replace(" 64 ", " 64. ")
            .replace(" 96 ", " +9.6E1 ")
            .replace("0 0 0 1 1", "-1.5E-46 .0 0 1 1 0 0 0"),
        clean.replace("wall", "\"wall\""),
    ];
    for variant in variants.map(String::into_bytes).into_iter().chain([utf16]) {
        let (got, wanted) = (vertices(&open(&variant).level), vertices(&expected.level));
        assert!(got == wanted, "{}", String::from_utf8_lossy(&variant[..200]));
    }
}

#[test]
fn each_dialect_aligns_its_texture() {
    let corner = [96.0, 64.0, 96.0];
    for (rest, normal, texels) in [
        ("wall 8 4 0 2 0.5", Vec3::Z, [56.0, -124.0]),
        ("wall 0 0 90 1 1", Vec3::Z, [64.0, 96.0]),
        ("wall 0 0 0 1 1", Vec3::X, [64.0, -96.0]),
        ("wall 0 0 0 0 0 134217728 0 0", Vec3::NEG_Y, [96.0, -96.0]),
        ("wall [ 0 1 0 3 ] [ 1 0 1 -2 ] 45 2 4", Vec3::Z, [35.0, 46.0]),
    ] {
        let found = uv(&open(room(&brush([64; 3], [96; 3], rest), "")).level, corner, normal)
            * Vec2::new(64.0, 32.0);
        assert!(found.abs_diff_eq(texels.into(), 1e-3), "{rest}: {found}");
    }
    let primitive = format!(
        "{{\nbrushDef\n{}}}\n",
        brush([64; 3], [96; 3], "( ( 0.125 0 1 ) ( 0 0.25 2 ) ) wall 0 0 0")
    );
    let level = open(room(&primitive, "")).level;
    assert_eq!(
        [Vec3::X, Vec3::Z].map(|normal| uv(&level, corner, normal)),
        [Vec2::new(9.0, -22.0), Vec2::new(9.0, 26.0)]
    );
}

#[test]
fn odd_texture_names_are_one_name() {
    for name in ["512", "{grate", "*water1", "+0button", "__tb_empty"] {
        assert_eq!(open(room(&block(name), "")).report.missing_textures, [name]);
    }
    assert!(open(room(&block("\"Old Stone/A very long name\""), "")).report.warnings.is_empty());
}

#[test]
fn values_are_read_to_their_closing_quote() {
    let keys = b"{\n\"classname\" \"note\"\n\"a\" \"say \\\"hi\\\" // now\"\n\"b\" \"c:\\wads\\\"\n\"c\" \"two\nlines \xff\"\n\"light\" \"200 \"\n\"angle\" \"east\"\n}\n";
    let Loaded { level, report } = open([room("", "").as_bytes(), keys].concat());
    let note = &level.entities[2];
    assert_eq!(
        ["a", "b", "c"].map(|key| note.get(key).unwrap()),
        ["say \"hi\" // now", "c:\\wads\\", "two\nlines \u{fffd}"]
    );
    assert_eq!(note.number("light"), Some(200.0));
    assert_matches!(&report.warnings[..], [only] if only.contains("\"east\""));

    let error = try_open("{\n\"classname\" \"worldspawn\n\"message\" \"hi\"\n}").unwrap_err();
    assert!(
        error.contains("a.map") && error.contains("line 2: a quote is never closed"),
        "{error}"
    );
}

#[test]
fn groups_join_the_world_and_omitted_layers_do_not() {
    let layer = |id, omit, brushes: &str| {
        entity(
            &[
                ("classname", "func_group"),
                ("_tb_type", "_tb_layer"),
                ("_tb_id", id),
                ("_tb_layer_omit_from_export", omit),
            ],
            brushes,
        )
    };
    let group = entity(
        &[
            ("classname", "func_group"),
            ("_tb_type", "_tb_group"),
            ("_tb_id", "3"),
            ("_tb_layer", "2"),
        ],
        &block("wall"),
    );
    let stray = entity(&[("classname", "light"), ("origin", "900 0 0"), ("_tb_group", "3")], "");
    let level =
        open(
            room("", &(layer("1", "0", &walls()) + &layer("2", "1", "") + &group + &stray))
                .replacen(&walls(), "", 1),
        )
        .level;
    assert!(level.sealed && level.brush_objects.is_empty());
    assert_eq!(level.contents(at(80.0, 80.0, 80.0)), Contents::Empty);
}

#[test]
fn special_textures_and_classes_mean_what_they_should() {
    for (class, texture, contents, faces) in [
        ("func_group", "*lava1", Contents::Lava, 12),
        ("func_group", "*waterskip", Contents::Water, 0),
        ("func_group", "sky4", Contents::Sky, 6),
        ("func_group", "clip", Contents::Empty, 0),
        ("func_group", "hint", Contents::Empty, 0),
        ("func_detail", "skip", Contents::Solid, 0),
        ("func_detail_wall", "wall", Contents::Solid, 6),
        ("func_detail_fence", "{grate", Contents::Solid, 6),
        ("func_detail_illusionary", "wall", Contents::Empty, 6),
        ("func_door", "wall", Contents::Empty, 6),
        ("trigger_once", "wall", Contents::Empty, 0),
    ] {
        let level = open(room("", &entity(&[("classname", class)], &block(texture)))).level;
        assert_eq!(
            (level.contents(at(80.0, 80.0, 80.0)), level.model.faces().len() - 6),
            (contents, faces),
            "{class} of {texture}"
        );
        assert_eq!(
            level.cells.len() > 1,
            class == "func_group" && texture != "clip",
            "{class} of {texture}"
        );
    }
}

#[test]
fn an_origin_brush_moves_the_pivot_and_nothing_else() {
    let door = |extra: &str| {
        open(room(
            "",
            &entity(&[("classname", "func_rotating"), ("speed", "9")], &(block("wall") + extra)),
        ))
        .level
    };
    let (plain, pivoted) = (door(""), door(&brush([56; 3], [72; 3], "origin 0 0 0 1 1")));
    let object = pivoted.brush_objects[0];
    assert_eq!(
        (object.transform.translation, pivoted.entities[object.entity as usize].get("speed")),
        (at(64.0, 64.0, 64.0).into(), Some("9"))
    );
    assert_eq!(pivoted.model.bounds(1).transformed(&object.transform), plain.model.bounds(1));
    assert_eq!(uv(&pivoted, [32.0; 3], Vec3::Z), uv(&plain, [96.0; 3], Vec3::Z));
}

#[test]
fn a_patch_is_curved_faces_outwards_and_is_solid() {
    let column =
        |x, z| format!("( ( {x} 64 {z} 0 0 ) ( {x} 96 {z} 0 0.5 ) ( {x} 128 {z} 0 1 ) )\n");
    let patch = format!(
        "{{\npatchDef2\n{{\nwall\n( 3 3 0 0 0 )\n(\n{}{}{})\n}}\n}}\n",
        column(64, 0),
        column(128, 128),
        column(192, 0)
    );
    let level = open(room(&patch, "")).level;
    let hit = level
        .trace(embrasure_scene::Shape::Point, at(128.0, 90.0, 200.0), at(128.0, 90.0, 0.0))
        .unwrap();
    assert!((map_space::to_map(hit.position).z - 64.0).abs() < 1.5);
    let face = &level.model.faces()[level.solid_faces[0] as usize];
    assert!(level.model.triangles_of(face).all(|[a, b, c]| (b - a).cross(c - a).y > 0.0));
}

#[test]
fn doors_area_portals_and_regions_become_switches() {
    let slab = |x, y0, y1, texture: &str| {
        brush([x, y0, 0], [x + 8, y1, 256], &format!("{texture} 0 0 0 1 1"))
    };
    let entities = [
        entity(&[("classname", "func_door"), ("targetname", "pair")], &slab(100, 0, 128, "wall")),
        entity(&[("classname", "func_door")], &slab(100, 128, 256, "wall")),
        entity(&[("classname", "func_door"), ("targetname", "bars")], &slab(130, 0, 256, "{bars")),
        entity(
            &[("classname", "func_areaportal"), ("targetname", "marked")],
            &slab(160, 0, 256, "wall"),
        ),
        entity(&[("classname", "func_areaportal")], &block("wall")),
        entity(
            &[("classname", "func_region"), ("targetname", "loft"), ("spawnflags", "2")],
            &block("trigger"),
        ),
    ];
    let Loaded { level, report } =
        open(room(&slab(200, 0, 256, "common/areaportal"), &entities.concat()));
    assert_eq!(
        level.gates.iter().map(|gate| (gate.name.as_str(), gate.doors.len())).collect::<Vec<_>>(),
        [("pair", 2), ("", 0), ("marked", 0)]
    );
    assert!(
        report.warnings.iter().any(|warning| warning.contains("area portal at 80 80 80")),
        "{:?}",
        report.warnings
    );
    let region = &level.regions[0];
    assert_eq!(
        (region.name.as_str(), region.shows, region.bounds.center()),
        ("loft", Shows::FromInside, at(80.0, 80.0, 80.0))
    );
}

#[test]
fn undrawn_sides_yield_and_clip_flags_only_add_collision() {
    let contents = |brush: String| open(room(&brush, "")).level.contents(at(80.0, 80.0, 80.0));
    assert_eq!(contents(block("*water").replacen("*water", "common/caulk", 5)), Contents::Water);
    let window = open(room(&brush([64; 3], [96; 3], "wall 0 0 0 1 1 65538 0 0"), "")).level;
    assert_eq!(
        (window.model.faces().len(), window.contents(at(80.0, 80.0, 80.0))),
        (12, Contents::Solid)
    );
}

#[test]
fn a_skip_brush_is_an_invisible_barrier_unless_it_seals() {
    let barrier = open(room(&block("skip"), "")).level;
    assert_eq!(
        (barrier.model.faces().len(), barrier.contents(at(80.0, 80.0, 80.0))),
        (6, Contents::Solid)
    );
    let sealing = open(room("", "").replacen("wall", "skip", 6)).level;
    assert!(sealing.sealed && sealing.model.faces().len() == 6);
}

#[test]
fn detail_that_a_region_hides_leaves_the_floor_whole() {
    let on_floor = |texture: &str| brush([64, 64, 0], [96; 3], &format!("{texture} 0 0 0 1 1"));
    let entities = entity(&[("classname", "func_detail")], &on_floor("wall"))
        + &entity(&[("classname", "func_region")], &on_floor("trigger"));
    assert_eq!(open(room("", &entities)).level.model.faces().len(), 6 + 5);
}

#[test]
fn doors_with_handles_or_in_front_of_their_wall_get_gates() {
    let slab = |min, max| brush(min, max, "wall 0 0 0 1 1");
    let wall = slab([120, 0, 0], [136, 100, 256]) + &slab([120, 164, 0], [136, 256, 256]);
    for door in [
        slab([126, 100, 0], [130, 164, 256]) + &slab([90, 110, 40], [126, 114, 44]),
        slab([112, 90, 0], [120, 174, 256]),
    ] {
        assert_eq!(
            open(room(&wall, &entity(&[("classname", "func_door")], &door))).level.gates.len(),
            1
        );
    }
}

#[test]
fn a_start_on_the_floor_keeps_its_room_and_one_in_the_wall_warns() {
    let with_start = |origin| open(room("", "").replace("32 32 32", origin));
    assert!(with_start("32 32 0").level.sealed);
    assert!(
        with_start("32 32 -8").report.warnings[0]
            .ends_with("\"info_player_start\" is inside a wall")
    );
}

#[test]
fn a_brush_with_no_volume_is_reported_with_its_line() {
    let Loaded { level, report } = open(room(&brush([64; 3], [96, 96, 64], "wall 0 0 0 1 1"), ""));
    assert_eq!(
        (level.model.faces().len(), &report.warnings[..]),
        (6, &["line 51: the brush has no volume, and is left out".to_owned()][..])
    );
}

#[test]
fn wads_are_found_and_the_level_file_needs_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    ["src", "Art"].iter().for_each(|name| std::fs::create_dir(path(name)).unwrap());
    std::fs::write(path("Art/Old.WAD"), wad(b"WAD2", "WALL", 5)).unwrap();
    std::fs::write(path("src/new.wad"), wad(b"WAD3", "*glass", 5)).unwrap();
    let key = "\"worldspawn\"\n\"_wateralpha\" \"0.5\"\n\"wad\" \"..\\art\\old.wad;C:\\Users\\me\\NEW.wad\"";
    std::fs::write(path("src/a.map"), room(&block("*glass"), "").replace("\"worldspawn\"", key))
        .unwrap();
    let direct = load(path("src/a.map"), &LoadOptions::default()).unwrap();
    let out = tempfile::tempdir().unwrap();
    compile_map(path("src/a.map"), &LoadOptions::default())
        .unwrap()
        .save(&out.path().join("a.emb"))
        .unwrap();
    drop(folder);

    let Loaded { level, report } = load(out.path().join("a.emb"), &LoadOptions::default()).unwrap();
    assert!(
        report.warnings.is_empty() && direct.report.warnings.is_empty(),
        "{:?}",
        direct.report.warnings
    );
    let first_texels: Vec<_> =
        level.model.textures().iter().map(|texture| texture.frames().next().unwrap()[0]).collect();
    assert_eq!(first_texels, [[75, 75, 75, 255], [5, 7, 9, 255]]);
    assert_eq!(
        level.model.materials().iter().map(|material| material.pass()).collect::<Vec<_>>(),
        [Pass::Solid, Pass::Transparent]
    );
    let whole = |level: &Level| {
        format!(
            "{:?}",
            (
                vertices(level),
                &level.tree,
                &level.cells,
                &level.portals,
                &level.pvs,
                &level.solids,
                &level.entities
            )
        )
    };
    assert_eq!(whole(&level), whole(&direct.level));
}

#[test]
fn no_texture_name_leads_out_of_the_maps_folder() {
    let folder = tempfile::tempdir().unwrap();
    let (inside, secret) = (folder.path().join("inside"), folder.path().join("secret.png"));
    std::fs::create_dir(&inside).unwrap();
    std::fs::write(&secret, png(2, 2)).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink(&secret, inside.join("link.png")).unwrap();
    for name in ["../secret", "link", &format!("\"{}\"", secret.display())] {
        std::fs::write(inside.join("a.map"), room(&block(name), "")).unwrap();
        assert_eq!(
            load(inside.join("a.map"), &LoadOptions::default())
                .unwrap()
                .report
                .missing_textures
                .len(),
            2,
            "{name}"
        );
    }
}

/// Written by the first release of format version 1, and never to be written again.
const VERSION_1: &[u8] = include_bytes!("version-1.emb");

fn open_level_file(bytes: &[u8]) -> Result<Loaded, String> {
    load_from_memory("a.emb", &[("a.emb", bytes)], &LoadOptions::default())
        .map_err(|error| error.to_string())
}

#[test]
fn a_version_1_level_file_opens_whole() {
    let Loaded { level, report } = open_level_file(VERSION_1).unwrap();
    assert!(level.sealed && level.pvs.is_some() && report.warnings.is_empty());
    assert_eq!(
        [32.0, 80.0, 300.0].map(|n| level.contents(at(n, n, n))),
        [Contents::Empty, Contents::Water, Contents::Solid]
    );
    assert_eq!(
        (level.gates[0].name.as_str(), level.solid_faces.len(), level.starts[0].eye),
        ("gate", 1, at(32.0, 32.0, 54.0))
    );
    assert_eq!(
        level.model.textures().iter().map(|texture| texture.width()).collect::<Vec<_>>(),
        [16, 4]
    );
    let [steady, flickering] = [0, 5].map(|style| light::floor(&level, 128.0, style));
    // The light gives 86 right below it, but this texel is the mean over 128 units.
    assert_eq!((steady, flickering), ([25; 3], [78; 3]));
    assert!(level.light_at(at(128.0, 128.0, 64.0)).unwrap().direction.y > 0.95);
}

#[test]
fn a_level_file_holds_its_models_sky_and_fog() {
    let folder = tempfile::tempdir().unwrap();
    let model = [("classname", "misc_model"), ("model", "rock.obj"), ("origin", "99 99 9")];
    let map = room(&block("mist"), &entity(&model, "")).replacen(
        "\"worldspawn\"",
        "\"worldspawn\"\n\"sky\" \"dawn\"",
        1,
    );
    let script = "textures/mist\n{\nsurfaceparm fog\nfogparms ( 1 0 0 ) 256\n}";
    std::fs::create_dir(folder.path().join("scripts")).unwrap();
    for (name, bytes) in [
        ("a.map", map.into_bytes()),
        ("wall.png", png(8, 8)),
        ("dawn.png", png(8, 4)),
        ("scripts/a.shader", script.into()),
        ("rock.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n".into()),
    ] {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let [source, saved] = ["a.map", "a.emb"].map(|name| folder.path().join(name));
    compile_map(source, &LoadOptions::default()).unwrap().save(&saved).unwrap();
    let Loaded { level, report } = open_level_file(&std::fs::read(saved).unwrap()).unwrap();
    assert_eq!(report.warnings, [""; 0]);
    assert!(level.actors.len() == 1 && level.environment.sky.is_some());
    assert_eq!(level.contents(at(80.0, 80.0, 80.0)), Contents::Empty);
    assert_eq!(embrasure_scene::Scene::new(level).environment.fog_volumes.len(), 1);
}

#[test]
fn damaged_or_later_level_files_are_refused_by_cause() {
    let with_chunk = |tag: &[u8]| resealed([VERSION_1, tag, &[1, 0, 0, 0, 9]].concat());
    assert!(open_level_file(&with_chunk(b"note")).is_ok());
    for (bytes, cause) in [
        (with_chunk(b"NEXT"), "later release"),
        ([&VERSION_1[..8], &[2], &VERSION_1[9..]].concat(), "version 2"),
        (VERSION_1[..VERSION_1.len() - 1].to_vec(), "checksum"),
    ] {
        assert!(open_level_file(&bytes).unwrap_err().contains(cause), "{cause}");
    }
}

#[test]
fn a_damaged_texture_is_named_once_with_its_cause() {
    let map = room("", "");
    let files = [("a.map", map.as_bytes()), ("wall.png", b"\x89PNG\r\n\x1a\n")];
    let report = load_from_memory("a.map", &files, &Default::default()).unwrap().report;
    let about_it: Vec<_> = report.warnings.iter().filter(|text| text.contains("wall")).collect();
    assert!(matches!(about_it[..], [only] if only.contains("cannot be read")), "{about_it:?}");
    assert_eq!(report.missing_textures, ["wall"]);
}

#[test]
fn a_shader_with_a_word_for_a_number_warns() {
    let (map, script) = (room("", ""), "textures/wall { { map $whiteimage\ntcMod scale 2 x } }");
    let files = [("a.map", map.as_bytes()), ("scripts/a.shader", script.as_bytes())];
    let report = load_from_memory("a.map", &files, &Default::default()).unwrap().report;
    assert_eq!(
        report.warnings,
        [r#"shader "textures/wall": "x" is not a number, and counts as 0"#]
    );
}
