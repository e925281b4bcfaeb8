use crate::reference::{flat, gamma_scene};
use crate::{SIDE, assert_pixel, headless, shot};
use embrasure::glam::{Affine3A, Vec3, Vec4};
use embrasure::*;

const MIDDLE: [u32; 2] = [SIDE / 2; 2];

fn layer(color: [f32; 4], blend: Blend) -> Stage {
    Stage { color: color.into(), ..Stage::new(Source::White, blend) }
}

/// Adds a square that just fills the default camera's view from this many metres away.
fn add_pane(
    scene: &mut Scene,
    distance: f32,
    material: Material,
    textures: Vec<Texture>,
) -> ObjectId {
    let faces = vec![shapes::rectangle(Vec3::X * distance * 2.0, Vec3::Y * distance * 2.0)];
    let model =
        Model::new(ModelData { faces, materials: vec![material], textures, ..Default::default() })
            .unwrap();
    scene.add_object(Object::new(&model).at(Vec3::NEG_Z * distance))
}

fn middle_is(scene: &Scene, expected: [f32; 3]) {
    assert_pixel(&shot(scene, Camera::default()), MIDDLE, expected.map(|share| share * 255.0));
}

#[test]
fn folded_stages_equal_blending_them_one_by_one() {
    use Factor::*;
    let (behind, colors) =
        (Vec3::new(0.3, 0.5, 0.2), [[0.4, 0.2, 0.3, 0.25], [0.5, 0.3, 0.6, 0.6]]);
    let others =
        [(Other, Other), (Alpha, One), (Zero, OneMinusOther), (OneMinusOther, OneMinusAlpha)]
            .map(|(over, under)| Blend { over, under });
    let blends = [[Blend::REPLACE, Blend::ADD, Blend::MULTIPLY, Blend::ALPHA], others].concat();
    for pair in
        blends.iter().flat_map(|&first| blends[1..5].iter().map(move |&second| [first, second]))
    {
        let expected = pair.iter().zip(colors).fold(behind, |under, (blend, color)| {
            let (over, alpha) = (Vec4::from(color).truncate(), Vec3::splat(color[3]));
            let weight = |factor, other: Vec3| {
                [Vec3::ZERO, Vec3::ONE, alpha, 1.0 - alpha, other, 1.0 - other][factor as usize]
            };
            over * weight(blend.over, under) + under * weight(blend.under, over)
        });
        let mut scene = gamma_scene();
        scene.environment.background = behind.extend(1.0);
        add_pane(
            &mut scene,
            2.0,
            Material::from_stages([0, 1].map(|i| layer(colors[i], pair[i]))),
            Vec::new(),
        );
        middle_is(&scene, expected.into());
    }
}

#[test]
fn sky_hides_what_is_behind_it_and_shows_through_glass_in_order() {
    let mut scene = gamma_scene();
    add_pane(&mut scene, 1.0, flat([1.0, 0.0, 0.0, 0.5]), Vec::new());
    add_pane(&mut scene, 9.0, flat([1.0, 1.0, 1.0, 1.0]), Vec::new());
    add_pane(&mut scene, 7.0, flat([1.0, 1.0, 1.0, 0.5]), Vec::new());
    add_pane(&mut scene, 5.0, Material { sky: true, ..flat([0.0, 0.0, 1.0, 1.0]) }, Vec::new());
    add_pane(&mut scene, 2.0, flat([0.0, 1.0, 0.0, 0.5]), Vec::new());
    middle_is(&scene, [0.5, 0.25, 0.25]);
}

#[test]
fn layers_of_sky_shade_each_pixel_once() {
    let mut scene = gamma_scene();
    for distance in [9.0, 3.0, 5.0] {
        let sky = Material { sky: true, ..flat([0.0, 0.0, 1.0, 1.0]) };
        add_pane(&mut scene, distance, sky, Vec::new());
    }
    let view = View::new(Camera::default());
    assert_eq!(crate::headless().solid_overdraw(&scene, &view, [crate::SIDE; 2]).unwrap(), 1.0);
}

#[test]
fn walls_five_centimetres_apart_do_not_fight_at_five_kilometres() {
    let mut scene = gamma_scene();
    // OpenGL moves depth to -1..1, which loses the precision of floats near 0.
    let far =
        if headless().gpu.adapter.get_info().backend == wgpu::Backend::Gl { 20.0 } else { 5000.0 };
    // The far one is drawn last, and would win any tie.
    add_pane(&mut scene, far, flat([0.0, 1.0, 0.0, 1.0]), Vec::new());
    add_pane(&mut scene, far + 0.05, flat([1.0, 0.0, 0.0, 1.0]), Vec::new());
    let slanted = Camera {
        fov: 0.5,
        ..Camera::looking_at(Vec3::new(0.18, 0.06, 0.0) * far, Vec3::NEG_Z * far)
    };
    assert!(shot(&scene, slanted).pixels().all(|pixel| pixel.0 == [0, 255, 0, 255]));
}

#[test]
fn backs_are_culled_and_a_mirrored_front_is_not() {
    for (scale, double_sided, shows) in [
        ([-1.0, 1.0, -1.0], false, 0.0),
        ([-1.0, 1.0, -1.0], true, 1.0),
        ([-1.0, 1.0, 1.0], false, 1.0),
    ] {
        let mut scene = gamma_scene();
        let pane =
            add_pane(&mut scene, 2.0, Material { double_sided, ..flat([1.0; 4]) }, Vec::new());
        scene
            .set_transform(
                pane,
                Affine3A::from_translation(Vec3::NEG_Z * 2.0) * Affine3A::from_scale(scale.into()),
            )
            .unwrap();
        middle_is(&scene, [shows; 3]);
    }
}

#[test]
fn alpha_tested_holes_show_what_is_behind() {
    let mut scene = gamma_scene();
    let cut_out = Stage {
        alpha_test: Some(AlphaTest::AtLeast(0.5)),
        ..Stage::new(Source::texture(0), Blend::REPLACE)
    };
    add_pane(
        &mut scene,
        1.0,
        Material::from_stages([cut_out]),
        vec![Texture::new(2, 1, vec![[255, 0, 0, 255], [255, 0, 0, 0]]).unwrap()],
    );
    add_pane(&mut scene, 20.0, flat([0.0, 0.0, 1.0, 1.0]), Vec::new());
    let picture = shot(&scene, Camera::default());
    assert_pixel(&picture, [16, 32], [255.0, 0.0, 0.0]);
    assert_pixel(&picture, [48, 32], [0.0, 0.0, 255.0]);
}

#[test]
fn a_fine_pattern_averages_out_in_the_scenes_colour_space() {
    for (space, grey) in [(ColorSpace::Gamma, 128), (ColorSpace::Linear, 188)] {
        let mut scene = Scene::default();
        scene.color_space = space;
        let stripes = Texture::new(
            300,
            300,
            (0..90_000).map(|index| [[0; 4], [255; 4]][index % 2]).collect(),
        )
        .unwrap();
        add_pane(
            &mut scene,
            1.0,
            Material::from_stages([Stage::new(Source::texture(0), Blend::REPLACE)]),
            vec![stripes],
        );
        assert!(
            shot(&scene, Camera::default()).pixels().all(|pixel| pixel[0].abs_diff(grey) <= 2),
            "{space:?}"
        );
    }
}

#[test]
fn a_sky_box_shows_each_side_the_right_way_up() {
    // Red names the side, green grows to the right and blue downwards.
    let pixels = (0..6 * 4)
        .map(|index: u8| [index / 4 * 50, index % 2 * 255, index / 2 % 2 * 255, 255])
        .collect();
    let sky = Stage { coords: Coords::Box, ..Stage::new(Source::texture(0), Blend::REPLACE) };
    let materials =
        vec![Material { sky: true, double_sided: true, ..Material::from_stages([sky]) }];
    let textures = vec![Texture::new(2, 2, pixels).unwrap()];
    let mut scene = gamma_scene();
    scene.add_object(Object::new(
        &Model::new(ModelData {
            faces: vec![shapes::sphere(9.0, 8)],
            materials,
            textures,
            ..Default::default()
        })
        .unwrap(),
    ));
    for (side, (pitch, yaw)) in
        [(0.0, 0.0), (0.0, 180.0), (-90.0, 0.0), (90.0, 0.0), (0.0, -90.0), (0.0, 90.0)]
            .into_iter()
            .enumerate()
    {
        let picture = shot(
            &scene,
            Camera::from_angles(Vec3::ZERO, f32::to_radians(pitch), f32::to_radians(yaw)),
        );
        assert_pixel(&picture, [60, 3], [side as f32 * 50.0, 255.0, 0.0]);
        assert_pixel(&picture, [3, 60], [side as f32 * 50.0, 0.0, 255.0]);
    }
}

#[test]
fn views_share_an_encoder_and_every_target_gets_the_same_colours() {
    use wgpu::TextureFormat::{Bgra8Unorm, Rgba8UnormSrgb};
    for (space, stored) in [(ColorSpace::Gamma, 128), (ColorSpace::Linear, 188)] {
        let mut scene = Scene::default();
        scene.color_space = space;
        add_pane(&mut scene, 2.0, flat([0.0, 1.0, 0.0, 0.5]), Vec::new());
        let Headless { gpu, renderer } = &mut *headless();
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let ahead = Camera::default();
        let textures = [
            (Bgra8Unorm, ahead),
            (Rgba8UnormSrgb, ahead),
            (Bgra8Unorm, Camera::looking_at(Vec3::ZERO, Vec3::Z)),
        ]
        .map(|(format, camera)| {
            let texture = gpu.texture([1, 1], format).unwrap();
            renderer
                .render(
                    &mut encoder,
                    &scene,
                    View::new(camera).cull(&scene, [1, 1]),
                    &Target::from(&texture),
                )
                .unwrap();
            texture
        });
        gpu.queue.submit([encoder.finish()]);
        for (texture, expected) in textures.iter().zip([stored, stored, 0]) {
            let mut pixel = [0; 4];
            Readback::new(gpu, texture).unwrap().read(gpu, &mut pixel).unwrap();
            assert!(
                pixel[1].abs_diff(expected) <= 1,
                "{space:?} into {:?}: {pixel:?}",
                texture.format()
            );
        }
    }
}

#[test]
fn impossible_pictures_are_errors() {
    let mut view = View::new(Camera::default());
    assert!(
        [[0, 9], [1 << 20, 9]]
            .into_iter()
            .all(|size| headless().shot(&Scene::default(), &mut view, size).is_err())
    );
}
