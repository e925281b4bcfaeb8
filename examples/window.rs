//! The smallest window: `cargo run --release -p embrasure-examples --example window [LEVEL]`.
//! WASD flies, and dragging with the right button looks around.

use embrasure::{LoadOptions, Scene, View, window};
use embrasure_assets::{DEMO, FILES};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let loaded = match std::env::args_os().nth(1) {
        Some(path) => embrasure::load(path, &LoadOptions::default())?,
        None => embrasure::load_from_memory(DEMO, FILES, &LoadOptions::default())?,
    };
    let mut view = View::new(loaded.level.default_camera());
    let mut scene = Scene::new(loaded.level);

    window::run(window::Settings::from_env(), |screen| {
        screen.input.fly(&mut view.camera, 10.0);
        scene.advance(screen.input.seconds.into());
        Ok(screen.draw(&scene, &mut view)?)
    })
}
