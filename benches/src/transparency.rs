//! What exact transparency costs.

use crate::timing::{Bench, medians};
use anyhow::Result;
use embrasure::glam::{Affine3A, Vec3, Vec4};
use embrasure::*;

pub fn run(bench: &mut Bench) -> Result<()> {
    eprintln!("| 60 glass objects | Exact, ms | Sorted by object, ms | Ratio |\n|---|--:|--:|--:|");
    let ring = |share: f32| {
        Vec3::new((share * std::f32::consts::TAU).cos(), 0.0, (share * std::f32::consts::TAU).sin())
            * 0.6
    };
    let simple = [
        shapes::sphere(0.8, 16),
        shapes::cuboid(Vec3::ONE),
        shapes::rectangle(Vec3::X * 1.4, Vec3::Y * 1.4),
    ];
    let rings = [shapes::tube(ring, 0.25, 32, 12)];
    for (name, faces, spacing) in [
        ("Balls, boxes and panes, apart", &simple[..], 2.2),
        ("Rings, apart", &rings, 2.2),
        ("Balls, boxes and panes that cross", &simple, 1.0),
    ] {
        let glass =
            Material { double_sided: true, ..Material::phong(Vec4::new(0.4, 0.7, 0.9, 0.4)) };
        let models = faces
            .iter()
            .map(|face| Model::single(face.clone(), glass.clone()))
            .collect::<Result<Vec<_>, _>>()?;
        let mut scene = Scene::default();
        scene.add_light(Light {
            shadows: Shadows::Off,
            ..Light::sun(Vec3::new(0.3, -0.5, -0.8), Vec3::ONE)
        });
        let wall = Model::single(
            shapes::rectangle(Vec3::X * 99.0, Vec3::Y * 99.0),
            Material::phong(Vec4::new(0.5, 0.4, 0.3, 1.0)),
        )?;
        scene.add_object(Object::new(&wall).at(Vec3::NEG_Z * 20.0));
        for (number, model) in (0..60).zip(models.iter().cycle()) {
            let position = Vec3::new((number % 10) as f32 - 4.5, (number / 10) as f32 - 2.5, 0.0)
                * spacing
                - Vec3::Z * 13.0;
            scene.add_object(Object {
                transform: Affine3A::from_translation(position) * Affine3A::from_rotation_x(0.7),
                ..Object::new(model)
            });
        }
        let mut views = [true, false].map(|is_exact| {
            let mut view = View::new(Camera::default());
            view.options.exact_transparency = is_exact;
            view
        });
        let [exact, sorted] = medians(31, |turn| bench.frame(&scene, &mut views[turn]).map(drop))?;
        eprintln!("| {name} | {exact:.1} | {sorted:.1} | {:.2} |", exact / sorted);
    }
    Ok(())
}
