//! Puts a lit ball in the demo level and saves a picture: `cargo run -p embrasure-examples --example screenshot`.

use embrasure::glam::{Vec3, Vec4};
use embrasure::{
    Headless, LoadOptions, Material, Model, Object, PointLight, Scene, View, screenshot, shapes,
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let level = embrasure::load_from_memory(
        embrasure_assets::DEMO,
        embrasure_assets::FILES,
        &LoadOptions::default(),
    )?
    .level;
    let mut view = View::new(level.default_camera());
    let mut scene = Scene::new(level);

    let place = view.camera.eye + view.camera.forward() * 5.0 - Vec3::Y;
    let ball =
        Model::single(shapes::sphere(0.8, 24), Material::phong(Vec4::new(0.9, 0.2, 0.2, 1.0)))?;
    scene.add_object(Object::new(&ball).at(place));
    scene.add_light(PointLight {
        position: place + Vec3::new(1.5, 2.5, 2.5),
        color: Vec3::ONE,
        range: 20.0,
    });

    let picture = Headless::new()?.shot(&scene, &mut view, [1280, 720])?;
    Ok(screenshot::save(&picture, "screenshot.png".as_ref())?)
}
