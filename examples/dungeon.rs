//! Compiles two rooms from brushes made in code, then asks the level questions. It needs no GPU:
//! `cargo run -p embrasure-examples --example dungeon`.

use embrasure::compile::{Brush, Options, Progress, Source, compile};
use embrasure::glam::{DVec3, Vec3, Vec4};
use embrasure::{Camera, Level, Material, Scene, Shape, View};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut brushes = Vec::from(Brush::room(DVec3::ZERO, DVec3::new(20.0, 4.0, 8.0), 0.5, 0));
    // A wall across the middle, with a gap at one end.
    brushes.push(Brush::cuboid(DVec3::new(9.5, 0.0, 0.0), DVec3::new(10.5, 4.0, 6.0), 0));
    let player = Vec3::new(2.0, 1.0, 2.0);
    let source = Source { brushes, occupants: vec![player.into()], ..Source::default() };
    let compiled = compile(&source, &Options::default(), &Progress::default())?;
    let scene = Scene::new(Level::new(
        compiled.level.with_materials(vec![Material::phong(Vec4::ONE)], Vec::new())?,
    )?);

    let stats =
        View::new(Camera::looking_at(player, player + Vec3::X)).cull(&scene, 16.0 / 9.0).stats;
    println!("{} of {} triangles may be seen", stats.triangles_drawn, stats.triangles_total);

    if let Some(hit) = scene.trace(Shape::Point, player, player + Vec3::X * 100.0) {
        println!("the wall is {} m ahead", hit.distance);
    }
    let body = Shape::Box(Vec3::new(0.5, 0.9, 0.5));
    println!(
        "walking into it at a slant ends at {}",
        scene.slide(body, player, Vec3::new(12.0, 0.0, 2.0))
    );
    Ok(())
}
