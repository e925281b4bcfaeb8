//! Files just past each stated limit, opened under a cap on memory and time.

use crate::capped;
use embrasure::glam::Vec2;
use embrasure::{
    Gpu, LevelData, Line, Model, Pvs, Sector, SectorData, SectorTexture, Side, Texture,
};
use embrasure_samples::map::{brush, room};
use embrasure_samples::wall::{QUAKE3, quake3_lumps};
use embrasure_samples::{archives, bytes, doom, lump_file, models, textures};
use serde_json::json;

/// Runs a command among the files, and checks its exit status and what it says.
#[track_caller]
fn check(command: &str, files: &[(&str, Vec<u8>)], status: i32, message: &str) {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    let (code, said) = capped("ulimit -d 600000; ulimit -t 20", command, folder.path());
    assert!(code == Some(status) && said.contains(message), "{command}: {code:?}: {said:.600}");
    assert!(status == 0 || said.matches("error: ").count() == 1, "{said}");
}

#[track_caller]
fn refused(name: &str, bytes: impl Into<Vec<u8>>, message: &str) {
    check(&format!("info {name}"), &[(name, bytes.into())], 1, message);
}

/// Only the start of an image, but enough bytes to hold all of it packed.
fn tga_header(width: u16, height: u16) -> Vec<u8> {
    [bytes![[0u8, 0, 10], [0u8; 9], width, height, [24u8, 0]], vec![0; 1 << 20]].concat()
}

#[test]
fn sizes_of_files() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::File::create(folder.path().join("a.bsp")).unwrap().set_len((1 << 30) + 1).unwrap();
    let (code, said) = capped("ulimit -d 100000; ulimit -t 2", "info a.bsp", folder.path());
    assert!(code == Some(1) && said.contains("limit of 1073741824"), "{said}");

    let zip = archives::pk3(&[("maps/a.bsp", &[0; 5000])]);
    let entry = zip.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    for (claimed, message) in [((1u32 << 30) + 1, "limit of 1073741824"), (4999, "\"maps/a.bsp\"")]
    {
        let lying = [&zip[..entry + 24], &claimed.to_le_bytes(), &zip[entry + 28..]].concat();
        check("info a.pk3 --level a", &[("a.pk3", lying)], 1, message);
    }
    refused("a.pak", bytes![*b"PACK", 12, (1 << 26) + 64], "limit of 67108864");
    let script = [("a.map", room("", "").into()), ("scripts/a.shader", vec![b' '; (1 << 23) + 1])];
    check("info a.map", &script, 0, "limit of 8388608");
    let names: Vec<String> = (0..9).map(|number| format!("scripts/{number}.shader")).collect();
    let comment = |name: &String| vec![b'/'; if *name == names[8] { 2 } else { 1 << 23 }];
    let mut scripts: Vec<_> = names.iter().map(|name| (&**name, comment(name))).collect();
    scripts.push(script[0].clone());
    check("info a.map", &scripts, 0, "the rest of \"scripts/8.shader\" is skipped");
}

#[test]
fn images() {
    let wide = [("a.map", room("", "").into()), ("wall.tga", tga_header(8193, 1))];
    check("info a.map", &wide, 0, "8193x1 is outside the limits of 1 to 8192");

    // Each frame is stretched to 8192 by 5462.
    let animated = [
        ("a.map", room("", "").into()),
        ("scripts/a.shader", "textures/wall { { animMap 1 wide tall wide } }".into()),
        ("wide.png", textures::png(8192, 1)),
        ("tall.png", textures::png(1, 5462)),
    ];
    check("info a.map", &animated, 1, "more than 2^27 texels");

    let names: Vec<String> = (0..17).map(|number| format!("{number}.tga")).collect();
    let each = |line: fn(&String) -> String| names.iter().map(line).collect::<String>();
    let model =
        "mtllib a.mtl\nv 0 0 0\n".to_owned() + &each(|name| format!("usemtl {name}\np 1\n"));
    let mut files = vec![
        ("a.obj", model.into()),
        ("a.mtl", each(|name| format!("newmtl {name}\nmap_Kd {name}\n")).into()),
        ("a.map", room(&each(|name| embrasure_samples::map::block(name)), "").into()),
    ];
    files.extend(names.iter().map(|name| (&**name, tga_header(8192, 8192))));
    check("info a.obj", &files, 1, "limit of 4294967296");
    check("info a.map", &files, 1, "limit of 4294967296");
}

#[test]
fn maps() {
    refused("a.map", "// nothing", "it is empty");
    let many = "{}".repeat((1 << 20) + 1);
    refused("a.map", format!("{{{many}}}"), "limit of 1048576 brushes");
    refused("a.map", many, "limit of 1048576 entities");
    let side = "( 0 0 0 ) ( 0 1 0 ) ( 0 0 1 ) wall 0 0 0 1 1\n";
    refused("a.map", format!("{{{{{}}}}}", side.repeat(1025)), "limit of 1024 sides");
    let far = room(&brush([0; 3], [262_145, 8, 8], "wall 0 0 0 1 1"), "");
    check("info a.map", &[("a.map", far.into())], 0, "is left out");

    let patch = |side: usize| {
        let point =
            |n: usize| format!("( {} {} {} 0 0 )", n / side * 8, n % side * 8, n % 2 * 4000);
        let row = |row| format!("({})", (row * side..).take(side).map(point).collect::<String>());
        format!(
            "{{{{ patchDef2 {{ wall ( {side} {side} 0 0 0 ) ({}) }} }}}}",
            (0..side).map(row).collect::<String>()
        )
    };
    refused("a.map", patch(257), "from 3 to 255");
    refused("a.map", patch(183), "limit of 4194304");
}

#[test]
fn deep_trees_are_refused_or_walked_without_recursion() {
    for depth in [1025, 200_000] {
        let mut lumps = quake3_lumps();
        let node = |next: i32| bytes![0, -1, if next == depth { -2 } else { next }, [0; 6]];
        lumps[3] = (1..=depth).flat_map(node).collect();
        refused("a.bsp", lump_file(QUAKE3, &lumps, &[]), "limit of 1024");
    }
    let gltf = |more: String| format!(r#"{{"asset": {{"version": "2.0"}}, {more}}}"#);
    let nested = gltf(format!(r#""extras": {}{}"#, "[".repeat(200_000), "]".repeat(200_000)));
    let chain: String =
        (1..100_000).map(|child| format!(r#"{{"children": [{child}]}},"#)).collect();
    for text in [nested, gltf(format!(r#""nodes": [{chain} {{}}]"#))] {
        check("info a.gltf", &[("a.gltf", text.into())], 0, "");
    }
}

#[test]
fn compiled_levels() {
    let mut lumps = quake3_lumps();
    lumps[5] = vec![0; 4 << 12];
    lumps[4] = bytes![[0; 8], [0, 1 << 12, 0, 0]].repeat((1 << 12) + 1);
    refused("a.bsp", lump_file(QUAKE3, &lumps, &[]), "limit of 16777216");

    let (mut lumps, cells) = (vec![Vec::new(); 15], Pvs::MAX_CELLS + 1);
    (lumps[4], lumps[10]) = (vec![0], bytes![-1, -1, [0; 5]].repeat(cells + 1));
    lumps[14] = bytes![[0f32; 9], [-2, 0, 0, 0], cells as u32, [0, 0]];
    let portals = format!("PRT1\n{cells}\n0\n");
    let files = [("a.bsp", lump_file(&bytes![29], &lumps, &[])), ("a.prt", portals.into())];
    check("info a.bsp", &files, 1, "limit of 262144");
    check("vis a.bsp", &files, 1, "limit of 262144");
}

#[test]
fn doom_levels() {
    let with = |name, lump: Vec<u8>| {
        let mut lumps = [doom::map(false, 0), doom::art()].concat();
        lumps.iter_mut().find(|(own, _)| *own == name).unwrap().1 = lump;
        [("a.wad", doom::wad(&lumps))]
    };
    let info = "info a.wad --level map01";
    check(info, &with("VERTEXES", vec![0; ((1 << 17) + 1) * 4]), 1, "limit of 131072");
    check(info, &with("PATCH", bytes![[4097u16, 1, 0, 0]]), 0, "4097x1 is no size");
    let side = |n| bytes![0, [0u8; 16], embrasure_samples::padded::<8>(&format!("W{n}")), 0u16];
    let mut lumps = doom::map(false, 0);
    lumps[2].1 = (0..4097u16).flat_map(|side| bytes![[0u16, 1, 0, 0, 0, side, !0]]).collect();
    lumps[3].1 = (0..4097).flat_map(side).collect();
    check(info, &[("a.wad", doom::wad(&lumps))], 1, "4096");
}

#[test]
fn models_and_materials() {
    let uses: String =
        (0..=Model::MAX_MATERIALS).map(|name| format!("usemtl {name}\np 1\n")).collect();
    refused("a.obj", format!("v 0 0 0\n{uses}"), "limit of 16000");
    refused("a.obj", format!("v 0 0 0\np{}", " 1".repeat((1 << 24) + 1)), "limit of 16777216");
    let unbacked = r#"{"asset": {"version": "2.0"}, "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"componentType": 5126, "count": 1398102, "type": "VEC3"}]}"#;
    refused("a.gltf", unbacked, "more than 4194304 numbers");
    let files = [
        ("a.gltf", models::square(true, 1.0).replace("\"count\": 4", "\"count\": 5").into()),
        ("data file.bin", models::BUFFER.into()),
    ];
    check("info a.gltf", &files, 1, "accessor 0");
    let script = format!("textures/wall {{ {} }}", "{ map $whiteimage }".repeat(9));
    let files = [("a.map", room("", "").into()), ("scripts/a.shader", script.into())];
    check("info a.map", &files, 0, "too many stages");
}

#[test]
fn small_files_that_multiply_their_work() {
    let crowd = room(&embrasure_samples::map::block("wall").repeat(2200), "");
    refused("a.map", crowd, "overlap more often than the limit");
    let names: String = (0..257).map(|number| format!("{number}.wad;")).collect();
    check(
        "info a.map",
        &[("a.map", format!(r#"{{"classname" "worldspawn" "wad" "{names}"}}"#).into())],
        0,
        "limit of 256",
    );
    refused("a.obj", format!("v 0 0 0\nmtllib {}", names.replace(';', " ")), "limit of 256");
    let polygon = format!("f{}\n", " 1".repeat(4096));
    refused("a.obj", format!("v 0 0 0\n{}", polygon.repeat(65)), "pairs of corners");

    let gltf = |corners: usize, primitives: usize, nodes: usize| {
        let accessor = json!({ "componentType": 5126, "count": corners, "type": "VEC3" });
        let primitives = vec![json!({ "attributes": { "POSITION": 0 } }); primitives];
        let (meshes, nodes) =
            ([json!({ "primitives": primitives })], vec![json!({ "mesh": 0 }); nodes]);
        json!({ "asset": { "version": "2.0" }, "accessors": [accessor], "meshes": meshes, "nodes": nodes }).to_string()
    };
    for (corners, primitives) in [(45_000, 1), (3000, 1000)] {
        refused("a.gltf", gltf(corners, primitives, 1), "the limit for its size");
    }
    refused("a.gltf", gltf(3, 2048, 2049), "limit of 4194304");
    refused("a.gltf", gltf(3 << 15, 1, (1 << 16) + 1), "limit of 2147483648");
}

#[test]
fn textures_and_sectors_that_are_made_in_code() {
    assert!(Texture::new(1, 1, vec![[0; 4]; 257]).unwrap_err().0.contains("256 frames"));
    let atlas = embrasure::compile::Atlas::new(&[[8193, 1].into()]);
    assert!(atlas.unwrap_err().0.contains("8192x8192"));

    let room = |reach: f32, textures: usize| {
        let texture = Texture::new(992, 992, vec![[0; 4]; 992 * 992]).unwrap();
        let textures = vec![SectorTexture::new(texture, Vec2::ONE); textures];
        let mut data = SectorData {
            sectors: vec![Sector::new([0.0, 3.0], [0; 2])],
            textures,
            ..Default::default()
        };
        data.add_outline(&[Vec2::ZERO, Vec2::X * reach, Vec2::Y], Some(Side::wall(0, 0)), None);
        LevelData::from_sectors(data).is_ok()
    };
    assert_eq!([room(4095.0, 32), room(4097.0, 32), room(4095.0, 33)], [true, false, false]);
}

#[test]
fn lines_that_cut_a_sector_into_too_many_cells() {
    let mut data = SectorData {
        sectors: vec![Sector::new([0.0, 3.0], [Sector::SKY; 2])],
        ..Default::default()
    };
    let sides = [Some(Side::wall(0, Sector::SKY)); 2];
    for at in 0..1024 {
        let across = [-1.0, 1024.0].map(|end| Vec2::new(at as f32, end));
        let both = [across, across.map(|end| Vec2::new(end.y, end.x))];
        data.lines.extend(both.map(|ends| Line { ends, sides, blocks: false }));
    }
    assert!(LevelData::from_sectors(data).unwrap_err().0.contains("cross each other too often"));
}

#[test]
fn a_pvs_of_too_many_bytes() {
    // Every row differs and spans all cells, so each takes 11,592 bytes.
    let rows = Pvs::from_rows(92_736, |_, row| (row[0], row[row.len() - 1]) = (1, 1));
    assert!(rows.err().unwrap().0.contains(&format!("limit of {} bytes", Pvs::MAX_BYTES)));
}

#[test]
fn pictures() {
    let files = [("a.obj", "v 0 0 0".into())];
    check("shot a.obj -o a.png --size 65537x1", &files, 1, "the picture's side: 65537");
    check(
        "shot a.obj -o a.png --size 16384x8193",
        &files,
        1,
        &format!("limit of {}", Gpu::MAX_PIXELS),
    );
}
