//! The lighting keys of maps. Levels are those of a lightmap, where 128 leaves a colour as it is.

use super::{at, brush, entity, open, png, walls};
use embrasure_compile::{Options, Progress};
use embrasure_import::{LoadOptions, compile_map, load, load_from_memory};
use embrasure_scene::{Level, Vertex};
use glam::{Vec2, Vec3};

type Keys<'a> = &'a [(&'a str, &'a str)];

/// The room of 256 units, with a light in its middle for each set of keys.
fn map(world: Keys, brushes: &str, lights: &[Keys], more: &str) -> String {
    let light = |keys: &Keys| {
        entity(&[&[("classname", "light"), ("origin", "128 128 128")], *keys].concat(), "")
    };
    entity(&[&[("classname", "worldspawn")], world].concat(), &(walls() + brushes))
        + &entity(&[("classname", "info_player_start"), ("origin", "32 32 32")], "")
        + &lights.iter().map(light).collect::<String>()
        + more
}

fn slab(height: i32, texture: &str) -> String {
    brush([0, 0, height], [256, 256, height + 8], &format!("{texture} 0 0 0 1 1"))
}

fn floor_vertex(level: &Level, x: f32) -> Vertex {
    let point = at(x, 128.0, 0.0);
    level.model.vertex_at(level.face_at(point, Vec3::Y, 0).unwrap(), point).unwrap()
}

/// The texel of the floor that is `x` units along the middle of the room.
pub fn floor(level: &Level, x: f32, style: u8) -> [u8; 3] {
    let vertex = floor_vertex(level, x);
    let slot = vertex.styles.iter().position(|&own| own == style).unwrap();
    let uv = vertex.lightmap_uv + Vec2::X * vertex.style_step * slot as f32;
    let [r, g, b, _] = level.model.lightmap().unwrap().texel(0, uv);
    [r, g, b]
}

/// The red under the light, and 96 units aside, where it is 160 units away at a cosine of 0.8.
#[track_caller]
fn check(map: String, wanted: [u8; 2]) {
    let level = open(&map).level;
    let got = [128.0, 224.0].map(|x| floor(&level, x, 0)[0]);
    let keys: Vec<_> = map.lines().filter(|line| line.starts_with('"')).collect();
    assert!((0..2).all(|n| got[n].abs_diff(wanted[n]) <= 1), "{got:?} for {wanted:?}: {keys:?}");
}

const EVEN: [(&str, &str); 3] = [("light", "200"), ("delay", "3"), ("_anglescale", "0")];

#[test]
fn light_keys_give_the_levels_that_their_formulas_do() {
    let cases: [(Keys, [u8; 2]); 13] = [
        (&[], [86, 63]),
        (&[("light", "400 "), ("wait", "2")], [72, 36]),
        (&[("delay", "1")], [150, 108]),
        (&[("delay", "2"), ("_anglescale", "1")], [150, 77]),
        (&[("delay", "3")], [150, 135]),
        (&[("delay", "4")], [150, 150]),
        (&[("delay", "5")], [38, 27]),
        (&[("_falloff", "256"), ("wait", "9")], [75, 51]),
        (&[("_light", "128 0 0 300")], [43, 32]),
        (&[("color", ".5 1 1")], [43, 32]),
        (&[("mangle", "0 -90 0")], [86, 0]),
        (&[("target", "spot"), ("angle", "90")], [86, 63]),
        (&[("mangle", "0 -90 0"), ("angle", "120"), ("_softangle", "1")], [86, 38]),
    ];
    let target =
        entity(&[("classname", "info_null"), ("targetname", "spot"), ("origin", "128 128 8")], "");
    cases.into_iter().for_each(|(keys, wanted)| check(map(&[], "", &[keys], &target), wanted));
    check(map(&[("_minlight", "200")], "", &[&[("light", "-200")]], ""), [64, 82]);
    let orange = open(map(&[], "", &[&[("light", "9000"), ("_color", "255 128 0")]], "")).level;
    assert_eq!(floor(&orange, 128.0, 0), [255, 128, 0]);
}

#[test]
fn world_keys_scale_raise_and_reflect_the_light() {
    let cases: [(Keys, [u8; 2]); 6] = [
        (&[("_range", "1")], [200, 200]),
        (&[("light", "300")], [150, 150]),
        (&[("_minlight", "400"), ("_mincolor", "0 1 1")], [100, 100]),
        (&[("_maxlight", "50")], [50, 50]),
        (&[("_gamma", "2")], [160, 160]),
        // The walls are all but black.
        (&[("_bounce", "1"), ("_bouncecolorscale", "1")], [105, 105]),
    ];
    cases.into_iter().for_each(|(keys, wanted)| check(map(keys, "", &[&EVEN], ""), wanted));
    let red = |world: Keys, more: Keys, x| {
        floor(&open(map(world, "", &[&[&EVEN, more].concat()], "")).level, x, 0)[0]
    };
    assert!(red(&[("_bounce", "1")], &[], 128.0) > 160);
    assert_eq!(red(&[("_bounce", "1")], &[("_bouncescale", "0")], 128.0), 100);
    assert!(red(&[("_dirt", "1")], &[], 255.0) < 65);
    assert_eq!(red(&[("_dirt", "1")], &[("_dirt", "-1")], 255.0), 100);
}

#[test]
fn suns_come_from_the_world_or_an_entity_and_only_through_their_sky() {
    let sky = slab(240, "sky1");
    check(map(&[("_sunlight", "200")], &sky, &[], ""), [100, 100]);
    check(map(&[("_sunlight", "200")], "", &[], ""), [0, 0]);
    check(map(&[("_sunlight", "200"), ("_sun_mangle", "180 -70 0")], &sky, &[], ""), [97, 0]);
    for (texture, wanted) in [("SKY1", 100), ("sky2", 0)] {
        check(
            map(&[], &sky, &[&[("_sun", "1"), ("light", "200"), ("_suntexture", texture)]], ""),
            [wanted; 2],
        );
    }
    let dome =
        |world: Keys, lights: &[Keys]| floor(&open(map(world, &sky, lights, "")).level, 128.0, 0);
    let of_world = dome(&[("_sunlight2", "300")], &[]);
    assert!(of_world[0] > 20 && of_world == dome(&[], &[&[("_sunlight2", "1")]]));
}

#[test]
fn brush_entities_cast_shadows_as_their_keys_say() {
    let cases: [(Keys, &str, u8); 8] = [
        (&[("classname", "func_wall")], "wall", 100),
        (&[("classname", "func_wall"), ("_shadow", "1")], "wall", 0),
        (&[("classname", "func_wall"), ("_shadow", "1")], "skip", 0),
        (&[("classname", "func_wall"), ("_shadowself", "1")], "wall", 100),
        (&[("classname", "func_wall"), ("_object_channel_mask", "2")], "wall", 100),
        (&[("classname", "func_detail_illusionary")], "wall", 0),
        (&[("classname", "func_group"), ("_shadow", "-1")], "wall", 100),
        (&[("classname", "func_group")], "*water", 100),
    ];
    for (keys, texture, wanted) in cases {
        check(map(&[], "", &[&EVEN], &entity(keys, &slab(64, texture))), [wanted; 2]);
    }
}

#[test]
fn surfaces_give_light_by_a_template_or_a_script() {
    let lamp = brush([112, 112, 130], [136, 136, 256], "lamp 0 0 0 1 1");
    let template = [
        ("_surface", "LAMP"),
        ("_surface_spotlight", "1"),
        ("angle", "100"),
        ("delay", "3"),
        ("_anglescale", "0"),
    ];
    // The four sides' lights point away from the floor's middle, and the underside is cut in four.
    let level = open(map(&[], &lamp, &[&[&template[..], &[("light", "50")]].concat()], "")).level;
    assert_eq!(floor(&level, 128.0, 0), [100; 3]);

    let text = map(&[], &slab(128, "lamp"), &[], "");
    let script = b"textures/lamp\n{\nq3map_surfacelight 64\n{\nmap textures/wall.png\n}\n}";
    let files = [
        ("a.map", text.as_bytes()),
        ("scripts/a.shader", script),
        ("textures/wall.png", &png(8, 8)),
    ];
    let level = load_from_memory("a.map", &files, &LoadOptions::default()).unwrap().level;
    // 64, times pi, times the form factor of 0.554.
    assert!(floor(&level, 128.0, 0)[0].abs_diff(111) <= 4);
}

#[test]
fn named_lights_can_be_switched_and_real_time_ones_are_not_baked() {
    let named = [&EVEN[..], &[("targetname", "lamp"), ("spawnflags", "1")]].concat();
    let flickering = [&EVEN[..], &[("style", "5"), ("light", "100")]].concat();
    let others: [Keys; 3] = [
        &[("classname", "light_dynamic")],
        &[("classname", "light_probe")],
        &[("_nostaticlight", "1")],
    ];
    let level = open(map(&[], "", &[&[&named[..], &flickering], &others[..]].concat(), "")).level;
    assert_eq!([0, 32, 5].map(|style| floor(&level, 128.0, style)[0]), [0, 100, 50]);
    assert_eq!(
        (level.entities[2].number("style"), level.light_styles.at(32, 0.0)),
        (Some(32.0), 0.0)
    );
}

#[test]
fn a_map_without_lights_is_evenly_lit_with_darker_corners() {
    let level = open(map(&[], "", &[], "")).level;
    let [middle, edge] = [128.0, 255.0].map(|x| floor(&level, x, 0)[0]);
    assert!(middle > 128 && (70..110).contains(&edge), "{middle} {edge}");
    assert!(level.light_at(at(99.0, 99.0, 99.0)).unwrap().ambient.x > 0.5);
}

#[test]
fn bad_values_warn_and_absurd_ones_bake_or_fail_cleanly() {
    let loaded =
        open(map(&[("_dirt", "yes")], "", &[&[("wait", "slow"), ("_project_texture", "a")]], ""));
    assert_eq!((floor(&loaded.level, 128.0, 0), loaded.report.warnings.len()), ([86; 3], 3));
    let keys = "light wait _falloff _deviance _samples angle _softangle _surface_offset style _bounce \
        _bouncescale _dist _range _gamma _dirtdepth _dirtgain _sunlight _sunlight_penumbra _maxlight";
    for value in ["1e38", "-1e38", "1e-38", "0"] {
        let keys: Vec<_> = keys.split_whitespace().map(|key| (key, value)).collect();
        let world = [&keys[..], &[("_dirt", "1"), ("_lightmap_scale", "128")]].concat();
        assert!(open(map(&world, &slab(240, "sky1"), &[&keys], "")).level.light_grid.is_some());
    }
}

#[test]
fn stages_added_later_and_a_saved_file_give_the_same_level() {
    let folder = tempfile::tempdir().unwrap();
    let [source, whole, staged] = ["a.map", "a.emb", "b.emb"].map(|name| folder.path().join(name));
    std::fs::write(&source, map(&[("_bounce", "1")], "", &[&[], &[("style", "2")]], "")).unwrap();
    std::fs::write(folder.path().join("wall.png"), png(8, 8)).unwrap();
    let options = LoadOptions::default();
    compile_map(&source, &options).unwrap().save(&whole).unwrap();

    let first = Options { vis: false, light: false, ..options.compile };
    let mut map =
        compile_map(&source, &LoadOptions { compile: first, ..LoadOptions::default() }).unwrap();
    assert!(map.level().unwrap().level.model.lightmap().is_none());
    assert!(map.files_read.iter().any(|file| file.ends_with("wall.png")));
    map.finish(&options.compile, &Progress::default()).unwrap();
    map.save(&staged).unwrap();
    assert!(std::fs::read(&whole).unwrap() == std::fs::read(&staged).unwrap());

    let [fresh, saved] = [map.level().unwrap().level, load(&whole, &options).unwrap().level];
    assert!(
        fresh.model.vertices() == saved.model.vertices() && fresh.light_grid == saved.light_grid
    );
    assert_eq!(fresh.model.lightmap(), saved.model.lightmap());
}
