use crate::open;
use embrasure_import::{LoadOptions, level_names, load};
use embrasure_samples::doom::{art, map, wad};
use embrasure_scene::{Contents, Deform, Level, Scene, Shape, Vertex, map_space};
use glam::{Vec2, Vec3};

fn level(is_hexen: bool, flags: u16) -> Level {
    open(&[("a.wad", &wad(&[map(is_hexen, flags), art()].concat()))]).unwrap().level
}

fn at(x: f32, y: f32, z: f32) -> Vec3 {
    map_space::position(Vec3::new(x, y, z))
}

/// What is at a point of a part: its vertex, and the red of its texture's first three frames.
fn surface(level: &Level, part: u32, point: Vec3, normal: Vec3) -> (Vertex, [u8; 3]) {
    let face = level.face_at(point, normal, part).unwrap();
    let (vertex, stage) = (
        level.model.vertex_at(face, point).unwrap(),
        &level.model.materials()[face.material as usize].stages[0],
    );
    (
        vertex,
        [0, 1, 2].map(|frame| {
            level.model.textures()[stage.source.index().unwrap()].texel(frame, vertex.uv)[0]
        }),
    )
}

#[test]
fn textures_are_composed_pegged_offset_and_animated_in_both_formats() {
    for (is_hexen, flags, [wall_row, door_row]) in
        [(false, 0, [40.0, -40.0]), (true, 0, [40.0, -40.0]), (false, 24, [-40.0, 40.0])]
    {
        let level = level(is_hexen, flags);
        let texels = |part, x, normal| {
            surface(&level, part, at(x, 28.0, 100.0), normal).0.uv * Vec2::new(8.0, 48.0)
        };
        assert!(texels(0, 0.0, Vec3::X).abs_diff_eq(Vec2::new(30.0, wall_row), 1e-3));
        assert!(texels(1, 128.0, -Vec3::X).abs_diff_eq(Vec2::new(102.0, door_row), 1e-3));
        assert_eq!(surface(&level, 0, at(9.0, 9.0, 0.0), Vec3::Y).1, [2, 3, 1]);
    }
    let level = level(false, 0);
    assert_eq!([2.5, 3.5].map(|y| surface(&level, 0, at(0.0, y, 85.5), Vec3::X).1[0]), [50, 51]);
    assert_eq!(surface(&level, 0, at(9.0, 9.0, 0.0), Vec3::Y).0.color[0], 0.375);
    assert_eq!(level.contents(at(9.0, 9.0, 130.0)), Contents::Sky);
}

#[test]
fn things_are_starts_and_sprites_with_eight_sides() {
    for is_hexen in [false, true] {
        let loaded = open(&[("a.wad", &wad(&[map(is_hexen, 0), art()].concat()))]).unwrap();
        assert_eq!(loaded.report.warnings, ["things of type 999 are not known, and are not drawn"]);
        assert_eq!(
            (loaded.level.starts[0].eye, loaded.level.starts[0].yaw.to_degrees()),
            (at(32.0, 64.0, 41.0), 90.0)
        );
        let prefab = &loaded.level.actors[0].prefab;
        assert_eq!(prefab.nodes.len(), 1, "one of the two is only there at the hardest skill");
        assert!(prefab.model.materials()[0].deforms.contains(&Deform::Sides(8)));
        let left_texel = |side: u8| {
            prefab.model.textures()[0].texel(0, Vec2::new((f32::from(side) + 0.4) / 8.0, 0.5))[0]
        };
        assert_eq!([0, 1, 2, 3, 4, 5, 6, 7].map(left_texel), [10, 20, 30, 40, 50, 41, 31, 21]);
    }
}

#[test]
fn a_door_is_shut_until_it_is_raised() {
    for level in [level(false, 0), level(true, 0)] {
        assert_eq!(
            (level.gates.len(), level.contents(at(136.0, 64.0, 41.0))),
            (1, Contents::Solid)
        );
        let mut scene = Scene::new(level);
        let reach = |scene: &Scene| {
            scene
                .trace(Shape::Point, at(0.5, 60.0, 41.0), at(256.5, 60.0, 41.0))
                .unwrap()
                .position
                .x
                * 32.0
        };
        assert!((reach(&scene) - 128.0).abs() < 0.01);
        scene.set_sector_heights(1, [0.0, 2.0]).unwrap();
        assert!((reach(&scene) - 144.0).abs() < 0.01);
    }
}

#[test]
fn a_pwad_takes_its_art_from_the_data() {
    let folder = tempfile::tempdir().unwrap();
    let [pwad, iwad] = [("my.WAD", map(false, 0)), ("game.wad", art())].map(|(name, lumps)| {
        std::fs::write(folder.path().join(name), wad(&lumps)).unwrap();
        folder.path().join(name)
    });
    assert_eq!(level_names(&pwad).unwrap().0, ["map01"]);
    let alone = load(&pwad, &LoadOptions::default()).unwrap().report;
    assert!(alone.warnings[0].contains("IWAD") && alone.missing_textures.contains(&"WALL".into()));
    let options =
        LoadOptions { data: vec![iwad], level: Some("Map01".into()), ..LoadOptions::default() };
    assert_eq!(load(&pwad, &options).unwrap().report.missing_textures, [""; 0]);
}

#[test]
fn udmf_is_refused_by_name() {
    let text = wad(&vec![
        ("MAP01", Vec::new()),
        ("TEXTMAP", b"namespace=\"doom\";".to_vec()),
        ("ENDMAP", Vec::new()),
    ]);
    assert!(open(&[("a.wad", &text)]).unwrap_err().to_string().contains("UDMF"));
}
