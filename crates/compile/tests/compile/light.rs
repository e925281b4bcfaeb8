//! Baked light, against scenes whose answers are known.

use crate::maps::{self, placed};
use embrasure_compile::*;
use embrasure_scene::{Face, Level, Material, PackedFace, Shape, Texture, Vertex};
use fastrand::Rng;
use glam::{DQuat, DVec3, Vec2, Vec3, Vec4, vec3};

/// One step of a lightmap.
const STEP: f32 = 1.0 / 128.0;

fn block(min: [f64; 3], max: [f64; 3], material: u32) -> Brush {
    Brush::cuboid(min.into(), max.into(), material)
}

fn ground() -> Brush {
    block([-8.0, -1.0, -8.0], [8.0, 0.0, 8.0], 0)
}

fn room(size: f64) -> Vec<Brush> {
    Brush::room(DVec3::new(-size, 0.0, -size), DVec3::new(size, size, size), 0.5, 0).into()
}

fn lit_by(lamps: impl Into<Vec<Lamp>>) -> Lighting {
    Lighting { lamps: lamps.into(), ..Lighting::default() }
}

/// A lamp that gives all that it can see the same light.
fn flood(position: Vec3, level: f32) -> Lamp {
    let lamp = Lamp::new(position, Vec3::splat(level), Falloff::None);
    Lamp { shine: Shine { angle_scale: 0.0, ..lamp.shine }, ..lamp }
}

fn source(brushes: Vec<Brush>, lighting: Lighting) -> Source {
    let lamps = lighting.lamps.iter().map(|lamp| lamp.position.as_dvec3());
    let occupants = lamps.chain([DVec3::new(-3.1, 0.4, 0.1), DVec3::new(3.1, 0.4, 0.1)]).collect();
    Source { brushes, occupants, lighting: Some(lighting), ..Source::default() }
}

fn built(source: &Source, options: Options) -> Level {
    let level = compile(source, &options, &Progress::default()).unwrap().level;
    let materials = vec![Material::phong(Vec4::ONE); 3];
    Level::new(level.with_materials(materials, Vec::new()).unwrap()).unwrap()
}

fn baked(brushes: Vec<Brush>, lighting: Lighting) -> Level {
    built(&source(brushes, lighting), Options::default())
}

/// The red of one style of a face, filtered as a GPU would.
fn filtered(level: &Level, face: &PackedFace, point: Vec3, style: u8) -> f32 {
    let (map, vertex) =
        (level.model.lightmap().unwrap(), level.model.vertex_at(face, point).unwrap());
    let Some(slot) = vertex.styles.iter().position(|&own| own == style) else { return 0.0 };
    let size = Vec2::new(map.width() as f32, map.height() as f32);
    let place = (vertex.lightmap_uv + Vec2::X * vertex.style_step * slot as f32) * size - 0.5;
    let weighted = |corner: Vec2| {
        let texel = map.texel(0, (place.floor() + corner + 0.5) / size);
        f32::from(texel[0]) * STEP * (1.0 - (place.fract() - corner).abs()).element_product()
    };
    let sum: f32 = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(weighted).iter().sum();
    (sum * 4096.0).round() / 4096.0
}

fn light(level: &Level, point: Vec3, normal: Vec3) -> f32 {
    filtered(level, level.face_at(point, normal, 0).unwrap(), point, 0)
}

fn floor(level: &Level, x: f32, z: f32) -> f32 {
    light(level, vec3(x, 0.0, z), Vec3::Y)
}

#[track_caller]
fn assert_near(got: f32, wanted: f32, tolerance: f32) {
    assert!((got - wanted).abs() <= tolerance, "{got} is not {wanted}");
}

#[test]
fn one_light_over_a_plane_follows_its_falloff_and_lamberts_law() {
    type Law = fn(f32) -> f32;
    let laws: [(Falloff, Law); 6] = [
        (Falloff::Linear(7.0), |d| (1.0 - d / 7.0).max(0.0)),
        (Falloff::Inverse(3.0), |d| 3.0 / d),
        (Falloff::InverseSquare(4.0), |d| 16.0 / (d * d)),
        (Falloff::SoftInverseSquare(9.0), |d| 81.0 / ((d + 9.0) * (d + 9.0))),
        (Falloff::None, |_| 1.0),
        (Falloff::Minimum, |_| 1.0),
    ];
    for ((falloff, law), bsp) in laws.into_iter().zip([true, false].into_iter().cycle()) {
        let lighting = lit_by([Lamp::new(Vec3::Y * 4.0, Vec3::ONE, falloff)]);
        let level = built(&source(vec![ground()], lighting), Options { bsp, ..Options::default() });
        assert_eq!(level.cells.is_empty(), !bsp);
        for (x, z) in [(0.0, 0.0), (1.5, 0.0), (-2.2, 3.1), (6.0, -7.0)] {
            let distance = vec3(x, 4.0, z).length();
            assert_near(floor(&level, x, z), law(distance) * 4.0 / distance, STEP);
        }
        assert_eq!(light(&level, Vec3::NEG_Y, Vec3::NEG_Y), 0.0);
    }
}

#[test]
fn a_closed_box_beside_a_light_is_black_inside_however_thin_and_turned() {
    for (thickness, turn, detail) in [(0.5, 0.0, false), (0.04, 0.0, false), (0.04, 0.6, true)] {
        // It is sunk in the floor, whose faces inside and outside lie in one plane.
        let walls =
            Brush::room(DVec3::new(-1.1, -0.2, -1.3), DVec3::new(1.2, 2.0, 1.1), thickness, 0);
        let turned = DQuat::from_rotation_y(turn);
        let mut brushes = room(6.0);
        brushes.extend(walls.map(|wall| Brush { detail, ..placed(wall, turned, DVec3::X * 3.0) }));
        let lighting = Lighting { bounces: 2, ..lit_by([flood(vec3(0.0, 3.0, 0.0), 1.5)]) };
        let (level, mut random) = (baked(brushes, lighting), Rng::with_seed(1));
        let middle = vec3(3.0, 1.0, 0.0);
        for _ in 0..400 {
            let to = middle + maps::direction(&mut random).as_vec3() * 9.0;
            let hit = level.trace(Shape::Point, middle, to).unwrap();
            assert!(light(&level, hit.position, hit.normal) < 1e-3, "{thickness} {hit:?}");
        }
        assert!(floor(&level, 0.0, 0.0) > 1.5);
    }
}

#[test]
fn a_white_room_gains_the_geometric_series_of_its_reflectance() {
    for (bounces, reflectance, wanted) in
        [(1, 1.0, 0.6), (4, 1.0, 1.5), (32, 0.75, 1.2), (3, 0.0, 0.3)]
    {
        let coats = vec![Coat { reflectance: Vec3::splat(reflectance), ..Coat::default() }];
        let level =
            baked(room(4.0), Lighting { bounces, coats, ..lit_by([flood(Vec3::Y * 2.0, 0.3)]) });
        for got in [
            floor(&level, 0.0, 0.0),
            floor(&level, 3.99, 3.99),
            light(&level, vec3(4.0, 1.0, 2.0), Vec3::NEG_X),
        ] {
            assert_near(got, wanted, STEP * 1.5);
        }
    }
}

#[test]
fn a_bright_floor_lights_a_ceiling_by_their_form_factor() {
    let lamp = Lamp {
        cone: Some(Cone { direction: Vec3::NEG_Y, inner: 1.5, outer: 1.5 }),
        ..flood(Vec3::Y * 3.0, 2.0)
    };
    let level =
        baked(room(4.0), Lighting { bounces: 1, coats: vec![Coat::default()], ..lit_by([lamp]) });
    assert_near(floor(&level, 0.0, 0.0), 2.0, STEP * 1.5);
    // From the middle of the ceiling, all is lit that lies below a square 8 m wide and 1.3 m away.
    let half = 4.0 / 1.3f32.hypot(4.0);
    let form_factor = 4.0 / std::f32::consts::PI * half * half.atan();
    assert_near(light(&level, Vec3::Y * 4.0, Vec3::NEG_Y), form_factor, 0.04);
}

#[test]
fn shadows_agree_with_brute_force_and_ignore_the_pvs_and_the_threads() {
    let mut source = maps::cluttered(3);
    let (unlit, mut random) = (maps::level(&source), Rng::with_seed(3));
    let places: Vec<DVec3> =
        (0..4).map(|_| maps::open_point(&source, &unlit, &mut random, 0.5)).collect();
    source.lighting =
        Some(lit_by(places.iter().map(|place| flood(place.as_vec3(), 0.4)).collect::<Vec<_>>()));
    let level = built(&source, Options { texel_size: Some(0.25), ..Options::default() });
    let seen = |point: DVec3| {
        places.iter().filter(|&&lamp| maps::first_hit(&source, lamp, point).is_none()).count()
    };
    let mut checked = [0; 5];
    for _ in 0..300 {
        let point = maps::open_point(&source, &level, &mut random, 0.0).with_y(0.01);
        let around = (0..25)
            .map(|n| point + DVec3::new(f64::from(n % 5 - 2), 0.0, f64::from(n / 5 - 2)) * 0.22);
        let count = seen(point);
        if around
            .into_iter()
            .all(|near| maps::clearance(&source, near) > 0.005 && seen(near) == count)
        {
            assert_near(floor(&level, point.x as f32, point.z as f32), count as f32 * 0.4, STEP);
            checked[count] += 1;
        }
    }
    assert!(checked[0] > 10 && checked[1] > 10, "{checked:?}");

    let lighting = source.lighting.as_mut().unwrap();
    (lighting.bounces, lighting.bounce_dirt, lighting.lamps[0].shine.style) =
        (2, Some(Dirt::default()), 5);
    let bake = |threads: usize, vis: bool| {
        let options = Options { vis, texel_size: Some(1.0), ..Options::default() };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let level =
            pool.install(|| compile(&source, &options, &Progress::default()).unwrap().level);
        (level.faces, level.light.unwrap())
    };
    assert!(bake(1, true) == bake(5, true) && bake(2, true) == bake(2, false));
}

#[test]
fn faces_in_one_plane_show_no_seam_and_edges_are_not_dark() {
    let turned = DQuat::from_scaled_axis(DVec3::new(0.2, 0.5, 0.1));
    for turned in [DQuat::IDENTITY, turned] {
        let halves = [
            block([-5.0, -1.0, -5.0], [0.3, 0.0, 5.0], 0),
            block([0.3, -1.0, -5.0], [5.0, 0.0, 5.0], 1),
        ];
        let mut brushes: Vec<_> = halves.map(|half| placed(half, turned, DVec3::ZERO)).into();
        brushes.push(placed(block([-1.0, 1.0, -1.0], [1.0, 1.2, 0.6], 0), turned, DVec3::ZERO));
        let turned = turned.as_quat();
        let lamp = Lamp::new(turned * vec3(1.0, 3.0, 1.0), Vec3::ONE, Falloff::InverseSquare(3.0));
        let suns = vec![Sun::new(Sky::Above, Vec3::splat(0.5))];
        let level = baked(brushes, Lighting { bounces: 1, suns, ..lit_by([lamp]) });
        for z in (-49..50).map(|tenths| tenths as f32 / 10.0) {
            let [left, right] = [0.25, 0.35].map(|x| {
                let face = level.face_at(turned * vec3(x, 0.0, z), turned * Vec3::Y, 0).unwrap();
                (face.material, filtered(&level, face, turned * vec3(0.3, 0.0, z), 0))
            });
            assert_ne!(left.0, right.0);
            assert_near(left.1, right.1, 1e-3);
        }
    }
    // The floor is cut by the first pillar, and runs on under the second.
    for fill in [Fill::Solid, Fill::Wall] {
        let mut brushes = room(4.0);
        brushes.push(Brush { fill, detail: true, ..block([1.1, 0.0, -1.9], [2.9, 4.0, 1.9], 0) });
        let level = baked(brushes, lit_by([flood(Vec3::Y * 2.0, 1.0)]));
        for (x, z) in [(1.09, 0.1), (1.09, 0.9), (-3.99, 3.99)] {
            assert_near(floor(&level, x, z), 1.0, STEP);
        }
    }
}

fn sky_coats() -> Vec<Coat> {
    vec![Coat::default(), Coat { receiver: None, shadow: Shadow::Sky, ..Coat::default() }]
}

#[test]
fn the_sun_comes_through_the_sky_and_its_disc_softens_shadows() {
    let mut brushes = room(8.0);
    brushes[3] = Brush { fill: Fill::Sky, ..block([-9.0, 8.0, -9.0], [9.0, 9.0, 9.0], 1) };
    brushes.push(block([-8.0, 6.0, -8.0], [0.0, 6.01, 8.0], 0));
    let under = |radius: f32| {
        let suns = vec![Sun::new(Sky::Disc { toward: Vec3::Y, radius }, Vec3::ONE)];
        let level =
            baked(brushes.clone(), Lighting { suns, coats: sky_coats(), ..Lighting::default() });
        [-2.0, -0.5, 0.5, 2.0].map(|x| floor(&level, x, 0.0))
    };
    assert_eq!(under(0.0), [0.0, 0.0, 1.0, 1.0]);
    // Half way to its rim, a line cuts 0.196 off a disc.
    for (got, wanted) in under((1.0f32 / 6.0).atan()).into_iter().zip([0.0, 0.196, 0.804, 1.0]) {
        assert_near(got, wanted, 0.03);
    }
}

#[test]
fn a_dome_lights_open_ground_fully_and_a_wall_by_half() {
    let sun = Sun::new(Sky::Above, Vec3::ONE);
    let suns = vec![Sun { shine: Shine { angle_scale: 0.0, ..sun.shine }, ..sun }];
    let level = baked(vec![ground()], Lighting { suns, ..Lighting::default() });
    assert_near(floor(&level, 1.0, 1.0), 1.0, STEP);
    assert_near(light(&level, vec3(8.0, -0.5, 0.0), Vec3::X), 0.5, 0.03);
    assert_eq!(light(&level, Vec3::NEG_Y, Vec3::NEG_Y), 0.0);
}

#[test]
fn occlusion_darkens_corners_and_minimum_light_is_a_floor() {
    let lighting =
        Lighting { minimum: Vec3::ONE, minimum_dirt: Some(Dirt::default()), ..Lighting::default() };
    let level = built(
        &source(room(6.0), lighting),
        Options { texel_size: Some(0.125), ..Options::default() },
    );
    // A wall takes up half of the view, and two take three quarters.
    for ((x, z), wanted) in [((0.0, 0.0), 1.0), ((6.0, 0.0), 0.5), ((6.0, 6.0), 0.25)] {
        assert_near(floor(&level, x * 0.9999, z * 0.9999), wanted, 0.07);
    }
    let lamp = Lamp::new(Vec3::Y, Vec3::ONE, Falloff::Linear(4.0));
    let level = baked(room(6.0), Lighting { minimum: Vec3::splat(0.25), ..lit_by([lamp]) });
    assert_near(floor(&level, 0.0, 0.0), 0.75, 0.03);
    assert_eq!(floor(&level, 5.0, 5.0), 0.25);
}

#[test]
fn a_fence_casts_its_shape_and_parts_cast_only_as_they_are_told() {
    let sheet =
        |part| Brush { fill: Fill::Fence, part, ..block([-8.0, 2.0, -8.0], [8.0, 2.1, 8.0], 1) };
    let suns = vec![Sun::new(Sky::Disc { toward: Vec3::Y, radius: 0.0 }, Vec3::ONE)];
    let under = |part, coat: Coat| {
        let lighting = Lighting {
            suns: suns.clone(),
            coats: vec![Coat::default(), coat],
            ..Lighting::default()
        };
        let level = baked(vec![ground(), sheet(part)], lighting);
        [0.5, 1.5].map(|x| floor(&level, x, 0.0))
    };
    let holes = Texture::new(2, 1, vec![[9, 9, 9, 0], [9, 9, 9, 255]]).ok();
    assert_eq!(under(0, Coat { holes, ..Coat::default() }), [1.0, 0.0]);
    for (shadow, channels, wanted) in [
        (Shadow::None, 1, 1.0),
        (Shadow::OwnPart, 1, 1.0),
        (Shadow::OwnPartAndWorld, 1, 0.0),
        (Shadow::All, 2, 1.0),
    ] {
        assert_eq!(
            under(1, Coat { shadow, channels, ..Coat::default() }),
            [wanted; 2],
            "{shadow:?}"
        );
    }
}

#[test]
fn a_smoothed_column_and_a_mesh_are_lit_as_cylinders() {
    let radial = |step: f64| DQuat::from_rotation_y(step * std::f64::consts::TAU / 12.0) * DVec3::X;
    let side = |normal, offset| Side::new(embrasure_scene::convex::DPlane { normal, offset }, 0);
    let sides = (0..12).map(|step| side(radial(step.into()), 2.0));
    let column = Brush::new(sides.chain([side(DVec3::Y, 2.0), side(DVec3::NEG_Y, 2.0)]).collect());
    let radius = 2.0 / 15f32.to_radians().cos();
    let corner = |number: u32| {
        let normal = radial(f64::from(number / 2) + 0.5).as_vec3();
        Vertex::new((normal * radius).with_y([-2.0, 2.0][number as usize % 2]), normal, Vec2::ZERO)
    };
    let indices = (0..12).flat_map(|n| [0, 2, 3, 0, 3, 1].map(|k| (n * 2 + k) % 24)).collect();
    let tube = Mesh {
        face: Face { vertices: (0..24).map(corner).collect(), indices, ..Face::default() },
        is_solid: true,
    };

    let smoothing = Some(Smoothing { convex: 1.0, concave: 1.0, group: 0 });
    let lighting = Some(Lighting {
        suns: vec![Sun::new(Sky::Disc { toward: Vec3::X, radius: 0.0 }, Vec3::ONE)],
        coats: vec![Coat { smoothing, ..Coat::default() }],
        ..Lighting::default()
    });
    for (brushes, meshes) in [(vec![column], vec![]), (vec![], vec![tube])] {
        let source = Source { brushes, meshes, lighting: lighting.clone(), ..Source::default() };
        let level = built(&source, Options { bsp: false, ..Options::default() });
        for degrees in [-58.0f32, -44.0, -16.0, -14.0, 0.0, 30.0, 46.0] {
            let outward = radial(f64::from(degrees) / 30.0).as_vec3();
            let hit = level.trace(Shape::Point, outward * 5.0, Vec3::ZERO).unwrap();
            assert_near(light(&level, hit.position, hit.normal), degrees.to_radians().cos(), 0.025);
        }
    }
}

#[test]
fn styles_get_their_own_lightmaps_and_a_fifth_is_shown_as_it_starts() {
    let styled = |style: u8, level: f32| {
        let lamp = flood(Vec3::Y, level);
        Lamp { shine: Shine { style, ..lamp.shine }, ..lamp }
    };
    let lamps = [(0, 0.25), (1, 1.0), (2, 0.75), (40, 0.5), (3, 0.125), (41, 0.375)]
        .map(|(s, l)| styled(s, l));
    let level = baked(room(4.0), Lighting { styles_off: vec![40, 41], ..lit_by(lamps) });
    let face = level.face_at(Vec3::ZERO, Vec3::Y, 0).unwrap();
    assert_eq!(
        [0, 1, 2, 40].map(|style| filtered(&level, face, Vec3::ZERO, style)),
        [0.375, 1.0, 0.75, 0.5]
    );
    let stage = level.model.materials()[face.material as usize].stages.last().unwrap();
    assert_eq!(stage.source, embrasure_scene::Source::Lightmap { styles: 4 });
}

#[test]
fn a_glowing_ceiling_lights_the_floor_by_its_form_factor() {
    let mut brushes = room(4.0);
    brushes[3] = block([-5.0, 4.0, -5.0], [5.0, 5.0, 5.0], 1);
    let lamp = Lamp::new(
        Vec3::ZERO,
        Vec3::splat(std::f32::consts::FRAC_1_PI),
        Falloff::InverseSquare(1.0),
    );
    let emitter =
        Emitter { materials: vec![1], lamp, aims: true, by_area: true, spacing: 1.0, offset: 0.01 };
    let level = baked(brushes, Lighting { emitters: vec![emitter], ..Lighting::default() });
    assert_near(floor(&level, 0.0, 0.0), 0.554, 0.015);
}

#[test]
fn the_grid_points_at_the_lamp_and_stays_on_its_side_of_a_wall() {
    let mut brushes = room(6.0);
    brushes.push(block([0.0, 0.0, -6.0], [0.1, 6.0, 6.0], 0));
    let lamp = vec3(-4.0, 5.0, 3.0);
    let level = baked(brushes, lit_by([Lamp::new(lamp, Vec3::X, Falloff::Linear(12.0))]));
    for point in [vec3(-2.0, 1.0, -1.0), vec3(-0.1, 3.0, 3.0)] {
        let light = level.light_at(point).unwrap();
        assert!(light.direction.dot((lamp - point).normalize()) > 0.98, "{light:?}");
        assert_near((light.ambient + light.directed).x, 1.0 - lamp.distance(point) / 12.0, 0.06);
        assert_eq!(light.ambient.y + light.directed.y, 0.0);
    }
    let behind = level.light_at(vec3(0.15, 3.0, 3.0)).unwrap();
    assert!((behind.ambient + behind.directed).x < 1e-3);
}

#[test]
fn texel_size_limits_and_cancelling_are_obeyed() {
    let source =
        source(room(8.0), lit_by([Lamp::new(Vec3::ONE, Vec3::ONE, Falloff::Inverse(2.0))]));
    let (full, lighting) = (Options::default(), source.lighting.clone().unwrap());
    let unlit =
        compile(&source, &Options { light: false, ..full }, &Progress::default()).unwrap().level;
    let bake = |lighting: &Lighting, options| {
        unlit.clone().add_light(lighting, &options, &Progress::default())
    };
    let texels = |options| bake(&lighting, options).unwrap().texels;
    let across = |n: usize| 2 * (n * 2 + 1).pow(2) + 4 * (n * 2 + 1) * (n + 1);
    assert_eq!(
        [full, Options { draft: true, ..full }, Options { texel_size: Some(2.0), ..full }]
            .map(texels),
        [16, 8, 4].map(across)
    );
    let squeezed = bake(&Lighting { max_texels: 1000, ..lighting.clone() }, full).unwrap();
    assert!((500..=1000).contains(&squeezed.texels) && squeezed.texel_growth > 2.0);
    for size in [0.0, -1.0, f32::NAN] {
        assert!(bake(&lighting, Options { texel_size: Some(size), ..full }).is_err());
    }
    let (mut level, cancelled) = (unlit.clone(), Progress::default());
    cancelled.cancel();
    assert_eq!(level.add_light(&lighting, &full, &cancelled), Err(Error::Cancelled));
    assert!(level == unlit && unlit.light.is_none());
}
