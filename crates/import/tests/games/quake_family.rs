use crate::open;
use embrasure_formats::quake_bsp::quake2::surface;
use embrasure_import::{LoadOptions, load};
use embrasure_samples::room::{LIGHT, decoupled_lightmap, half_life, light_grid, quake2};
use embrasure_samples::textures::{pcx, wad, wal};
use embrasure_scene::{
    Blend, Contents, Level, Material, Pass, Shape, map_space, sphere_directions,
};
use glam::{Vec2, Vec3};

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
}

#[test]
fn a_quake2_area_portal_becomes_a_gate_with_its_entitys_name() {
    let level = open(&[("a.bsp", &quake2(0, "", &[]))]).unwrap().level;
    assert_eq!(level.gates.iter().map(|gate| &*gate.name).collect::<Vec<_>>(), ["middle"]);
    assert!(level.sealed && level.sees(Vec3::X * 0.5, Vec3::X * -0.5));
}

#[test]
fn bspx_lumps_count_in_any_order_and_a_damaged_one_only_warns() {
    let bsp = quake2(
        0,
        "",
        &[light_grid(), ("UNKNOWN", vec![1; 5]), ("LMSHIFT", vec![4; 9]), decoupled_lightmap()],
    );
    let loaded = open(&[("a.bsp", &bsp)]).unwrap();
    assert!(loaded.report.warnings[0].starts_with("BSPX LMSHIFT is not used"));
    let vertices = loaded.level.model.vertices();
    assert!(vertices.iter().all(|vertex| vertex.lightmap_uv == vertices[0].lightmap_uv));
    let brightest =
        |y| loaded.level.light_at(map_space::position(Vec3::Y * y)).unwrap().ambient.max_position();
    assert_eq!([-15.0, 15.0].map(brightest), [0, 2]);
}

#[test]
fn half_life_textures_come_from_wads_and_render_modes_apply() {
    let wad = wad(b"WAD3", "panel", 240);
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
