//! A server that tells each player only of the others whom they may see, which saves bandwidth and
//! foils wall hacks: `cargo run -p embrasure-examples --example server`. It needs no GPU: the scene
//! crate answers, and the import crate only reads the level.

#![allow(missing_docs, reason = "it is public only for its test")]

use embrasure_assets::{DEMO, FILES};
use embrasure_scene::{Camera, Material, Model, Object, ObjectId, Scene, View, shapes};
use glam::{Vec3, Vec4};

pub struct Player {
    pub name: &'static str,
    pub eye: Vec3,
    pub body: ObjectId,
}

/// The level, with a player at each start and one in the hall's doorway.
pub fn world() -> Result<(Scene, Vec<Player>), Box<dyn std::error::Error>> {
    let mut options = embrasure_import::LoadOptions::default();
    options.compile.light = false;
    let level = embrasure_import::load_from_memory(DEMO, FILES, &options)?.level;
    let mut eyes: Vec<Vec3> = level.starts.iter().map(|start| start.eye).collect();
    eyes.insert(0, eyes[1] + Vec3::Z * 7.0);
    let mut scene = Scene::new(level);
    let body = Model::single(shapes::cuboid(Vec3::new(0.8, 1.8, 0.8)), Material::phong(Vec4::ONE))?;
    let names = ["doorway", "courtyard", "hall", "library", "cistern"];
    let join = |(name, eye): (_, Vec3)| Player {
        name,
        eye,
        body: scene.add_object(Object::new(&body).at(eye - Vec3::Y * 0.5)),
    };
    let players = names.into_iter().zip(eyes).map(join).collect();
    Ok((scene, players))
}

/// The others who may show, whichever way the player turns before the next update.
pub fn in_sight<'a>(
    scene: &Scene,
    view: &mut View,
    player: &Player,
    all: &'a [Player],
) -> Vec<&'a Player> {
    let mut slots = Vec::new();
    for camera in Camera::cube(player.eye) {
        view.camera = camera;
        slots.extend(view.cull(scene, [512; 2]).object_slots());
    }
    all.iter()
        .filter(|other| other.body != player.body && slots.contains(&other.body.slot()))
        .collect()
}

pub fn open_doors(scene: &mut Scene) -> Result<(), embrasure_scene::StaleHandle> {
    let doors = scene.brush_objects().to_vec();
    doors
        .into_iter()
        .try_for_each(|door| scene.edit_object(door, |door| door.transform.translation.y += 8.0))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let ((mut scene, players), mut view) = (world()?, View::new(Camera::default()));
    // Only who is in view matters here, not whose shadow or reflection is.
    (view.options.shadows, view.options.reflections) = (embrasure_scene::Shadows::Off, false);
    for doors in ["shut", "open"] {
        println!("With the doors {doors}:");
        for player in &players {
            let seen = in_sight(&scene, &mut view, player, &players);
            println!(
                "  {} is told of {:?}",
                player.name,
                seen.iter().map(|other| other.name).collect::<Vec<_>>()
            );
        }
        open_doors(&mut scene)?;
    }
    Ok(())
}
