//! The ray caster, against geometry and against the rasteriser.

use crate::{SIDE, assert_pixel, headless};
use embrasure::glam::{UVec2, Vec2, Vec3, Vec4};
use embrasure::image::RgbaImage;
use embrasure::screenshot::Difference;
use embrasure::*;

const COLORS: [[u8; 3]; 4] = [[200, 0, 0], [0, 200, 0], [0, 0, 200], [200, 200, 0]];
const BLUE_SKY: [u8; 3] = [10, 120, 250];
const BARS: u32 = 4;

/// A texture for each colour, then grey bars whose upper half is clear.
fn textures() -> Vec<SectorTexture> {
    let bars = (0..256).map(|texel| [99, 99, 99, if texel < 128 { 0 } else { 255 }]).collect();
    let plain = COLORS.map(|[r, g, b]| vec![[r, g, b, 255]; 256]);
    let all = plain.into_iter().chain([bars]).map(|pixels| Texture::new(16, 16, pixels).unwrap());
    all.map(|texture| SectorTexture::new(texture, Vec2::splat(2.0))).collect()
}

fn scene(data: SectorData) -> Scene {
    let mut scene = Scene::new(Level::new(LevelData::from_sectors(data).unwrap()).unwrap());
    scene.environment.sky = Some(Sky::gradient(BLUE_SKY, BLUE_SKY, BLUE_SKY).unwrap());
    scene
}

/// 16 metres along +X and 2 high, with a green floor, a blue ceiling and red walls. From 4 to 8 it
/// is sector 1, which can move, and whose sides are yellow.
fn hall() -> SectorData {
    let room = Sector::new([0.0, 2.0], [1, 2]);
    let mut data = SectorData {
        sectors: vec![room, Sector { travel: Some([0.0, 2.0]), ..room }],
        textures: textures(),
        ..Default::default()
    };
    data.add_grid([4, 1], 4.0, |at| Tile {
        sector: Some((at.x == 1).into()),
        texture: u32::from(at.x == 1) * 3,
    });
    data
}

fn down_the_hall(pitch: f32) -> Camera {
    Camera::from_angles(Vec3::new(2.0, 1.0, 2.0), pitch, 0.0)
}

fn shot(scene: &Scene, camera: Camera, renderer: LevelRenderer) -> RgbaImage {
    let mut view = View::new(camera);
    view.options.renderer = renderer;
    let picture = headless().shot(scene, &mut view, [SIDE; 2]).unwrap();
    assert_eq!(view.lists().rays.is_some(), renderer == LevelRenderer::RayCast);
    picture
}

/// Each colour goes down the middle column to just before its row.
#[track_caller]
fn assert_column(picture: &RgbaImage, runs: &[([u8; 3], u32)]) {
    for row in 0..SIDE {
        let (color, _) = runs.iter().find(|(_, end)| row < *end).unwrap();
        assert_pixel(picture, [SIDE / 2, row], color.map(f32::from));
    }
}

#[test]
fn steps_and_doors_are_where_perspective_puts_them_in_both_renderers() {
    let ([red, green, blue, yellow], mut scene) = (COLORS, scene(hall()));
    for renderer in [LevelRenderer::RayCast, LevelRenderer::Raster] {
        // One metre at a depth of d is 32 / d rows.
        for (heights, runs) in [
            ([0.0, 2.0], &[(blue, 30), (red, 34), (green, 64)][..]),
            (
                [0.5, 1.25],
                &[
                    (blue, 16),
                    (yellow, 28),
                    (blue, 31),
                    (red, 34),
                    (green, 40),
                    (yellow, 48),
                    (green, 64),
                ],
            ),
            ([0.0, 0.0], &[(blue, 16), (yellow, 48), (green, 64)]),
        ] {
            scene.set_sector_heights(1, heights).unwrap();
            assert_column(&shot(&scene, down_the_hall(0.0), renderer), runs);
        }
    }
    let sheared = shot(&scene, down_the_hall(0.25_f32.atan()), LevelRenderer::RayCast);
    assert_column(&sheared, &[(blue, 8), (yellow, 40), (green, 64)]);
}

#[test]
fn bars_are_seen_through_and_the_sky_hides_what_is_above_it() {
    let ([red, green, ..], mut data) = (COLORS, hall());
    data.sectors.iter_mut().for_each(|sector| sector.textures[1] = Sector::SKY);
    let bars = Some(Side::wall(0, BARS));
    data.lines.push(Line {
        ends: [Vec2::new(3.5, 0.0), Vec2::new(3.5, 4.0)],
        sides: [bars; 2],
        blocks: true,
    });
    let (mut scene, ball) =
        (scene(data), Model::single(shapes::sphere(1.0, 8), Material::cover()).unwrap());
    scene.add_object(Object::new(&ball).at(Vec3::new(12.0, 3.1, 2.0)));
    for renderer in [LevelRenderer::RayCast, LevelRenderer::Raster] {
        assert_column(
            &shot(&scene, down_the_hall(0.0), renderer),
            &[(BLUE_SKY, 30), (red, 32), ([99; 3], 53), (green, 64)],
        );
    }
}

#[test]
fn light_fades_with_depth_and_glass_composes_by_depth() {
    let mut data = SectorData { near_light: 1.4, ..hall() };
    data.sectors.iter_mut().for_each(|sector| sector.light = 0.25);
    let mut scene = scene(data);
    let glass = Material::from_stages([Stage {
        color: Vec4::new(0.0, 0.0, 1.0, 0.5),
        ..Stage::new(Source::White, Blend::ALPHA)
    }]);
    let pane = Model::single(shapes::rectangle(Vec3::Z, Vec3::Y * 4.0), glass).unwrap();
    scene.add_object(Object::new(&pane).at(Vec3::new(6.0, 1.0, 2.0)));
    for renderer in [LevelRenderer::RayCast, LevelRenderer::Raster] {
        let picture = shot(&scene, down_the_hall(0.0), renderer);
        assert_pixel(&picture, [32, 32], [100.0 * (0.25 + 1.4 / 14.0), 0.0, 127.5]);
        assert_pixel(&picture, [32, 44], [0.0, 200.0 * (0.25 + 1.4 * 12.5 / 32.0), 0.0]);
    }
}

#[test]
fn a_sprite_shows_the_side_that_the_eye_is_on() {
    let sides = Texture::new(4, 1, COLORS.map(|[r, g, b]| [r, g, b, 255]).into()).unwrap();
    let material = Material {
        deforms: vec![Deform::UprightSprite, Deform::Sides(4)],
        ..Material::from_stages([SectorTexture::new(sides.clone(), Vec2::ONE).stage(0)])
    };
    let data = ModelData {
        faces: vec![shapes::sprite(Vec2::ONE)],
        materials: vec![material],
        textures: vec![sides],
        ..Default::default()
    };
    let mut scene = Scene::default();
    let transform = glam::Affine3A::from_rotation_y(std::f32::consts::FRAC_PI_2);
    scene.add_object(Object { transform, ..Object::new(&Model::new(data).unwrap()) });
    for (eye, color) in [-Vec3::Z, -Vec3::X, Vec3::Z, Vec3::X].into_iter().zip(COLORS) {
        assert_pixel(
            &crate::shot(&scene, Camera::looking_at(eye, Vec3::ZERO)),
            [32; 2],
            color.map(f32::from),
        );
    }
}

#[test]
fn both_renderers_agree_in_random_lit_and_foggy_worlds() {
    let mut random = fastrand::Rng::with_seed(3);
    for shadows in [Shadows::Maps, Shadows::Stencil] {
        let sector = |n: u32| Sector {
            light: 0.3,
            ..Sector::new(
                [n as f32 * 0.3, 4.0 - n as f32 * 0.5],
                [n, if n < 2 { Sector::SKY } else { 3 - n }],
            )
        };
        let mut data = SectorData {
            sectors: (0..4).map(sector).collect(),
            textures: textures(),
            near_light: 1.0,
            lines: Vec::new(),
        };
        let tiles: Vec<_> = (0..64)
            .map(|_| Tile {
                sector: Some(random.u32(..5)).filter(|&n| n < 4),
                texture: random.u32(..4),
            })
            .collect();
        data.add_grid([8, 8], 2.0, |at| tiles[(at.y * 8 + at.x) as usize]);
        data.lines
            .iter_mut()
            .for_each(|line| line.ends = line.ends.map(|end| end.rotate(Vec2::new(0.8, 0.6))));
        let mut scene = scene(data);
        scene.environment.fog = Some(Fog { color: Vec3::ONE, density: 0.08, sky: 0.3 });
        let open = (0..64).filter(|&n| tiles[n as usize].sector.is_some());
        for tile in open.step_by(7) {
            let place = ((UVec2::new(tile % 8, tile / 8).as_vec2() + Vec2::new(0.4, 0.7)) * 2.0)
                .rotate(Vec2::new(0.8, 0.6));
            let camera =
                Camera::from_angles(Vec3::new(place.x, 1.53, place.y), 0.0, random.f32() * 7.0);
            let light = scene
                .add_light(Light { shadows, ..Light::point(camera.eye + 0.45, Vec3::ONE, 9.0) });
            let [drawn, cast] = [LevelRenderer::Raster, LevelRenderer::RayCast]
                .map(|renderer| shot(&scene, camera, renderer));
            let share = Difference::exact(&drawn, &cast, 3).share;
            assert!(share < 0.005, "{share} of the pixels differ from {camera:?}");
            scene.remove_light(light).unwrap();
        }
    }
}

#[test]
fn a_sector_that_starts_shut_opens_for_a_visitor() {
    let mut data = hall();
    data.sectors[1].heights = [0.0; 2];
    let mut scene = scene(data);
    let mut doors = Doors::new(&scene);
    for (x, heights) in [(2.0, [0.0, 2.0]), (15.0, [0.0, 0.0])] {
        doors.update(&mut scene, &[Vec3::new(x, 1.0, 2.0)], 1.0);
        assert_eq!(scene.sector_heights().unwrap()[1], heights);
    }
}
