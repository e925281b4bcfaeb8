//! Two players who see each other: `cargo run -p embrasure-examples --example split_screen`.
//! Tab hands the controls to the other.

use embrasure::glam::{Affine3A, Vec3, Vec4};
use embrasure::window::{self, KeyCode};
use embrasure::{Camera, Material, Model, Object, Scene, View, shapes};
use embrasure_assets::{DEMO, FILES};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let level = embrasure::load_from_memory(DEMO, FILES, &Default::default())?.level;
    let first = level.starts[1].camera();
    let second = Camera::looking_at(first.eye + first.forward() * 5.0 + Vec3::X, first.eye);
    let mut scene = Scene::new(level);

    let head = Model::single(shapes::sphere(0.4, 16), Material::phong(Vec4::ONE))?;
    let mut players =
        [(first, [255, 60, 60, 255]), (second, [60, 120, 255, 255])].map(|(camera, tint)| {
            (View::new(camera), scene.add_object(Object { tint, ..Object::new(&head) }))
        });
    let mut steered = 0;

    window::run(window::Settings::from_env(), |screen| {
        steered ^= usize::from(screen.input.was_pressed(KeyCode::Tab));
        screen.input.fly(&mut players[steered].0.camera, 6.0);
        scene.advance(screen.input.seconds.into());
        for (view, head) in &mut players {
            scene.set_transform(*head, Affine3A::from_translation(view.camera.eye))?;
            view.excluded = Some(scene.object(*head)?.bounds());
        }
        screen.present(&scene, |canvas| {
            let [width, height] = canvas.target.size;
            let halves = [(0, width / 2), (width / 2, width - width / 2)];
            for ((view, _), (left, width)) in players.iter_mut().zip(halves) {
                let half = canvas.target.clone().with_viewport([left, 0], [width, height]);
                canvas.draw_into(&half, &scene, view)?;
            }
            Ok::<_, embrasure::GpuError>(())
        })?;
        Ok(())
    })
}
