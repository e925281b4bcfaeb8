//! Saves `screenshot.png`, with no window: `cargo run -p embrasure-examples --example screenshot`.

use embrasure::{Headless, Scene, View, screenshot};
use embrasure_assets::{DEMO, FILES};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let level = embrasure::load_from_memory(DEMO, FILES, &Default::default())?.level;
    let mut view = View::new(level.starts[1].camera());
    let picture = Headless::new()?.shot(&Scene::new(level), &mut view, [480, 270])?;
    Ok(screenshot::save(&picture, "screenshot.png")?)
}
