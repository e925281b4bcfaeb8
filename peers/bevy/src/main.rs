//! Times Bevy on a scene that `cargo xtask bench` writes to standard input, and prints the median
//! milliseconds and the objects in view.
//!
//! Usage: `bevy-peer visibility|frame THREADS FRAMES [PICTURE.png]`

use bevy::app::TaskPoolThreadAssignmentPolicy;
use bevy::camera::visibility::check_visibility_cpu_culling;
use bevy::camera::{Exposure, RenderTarget};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::render_resource::{PollType, TextureFormat};
use bevy::render::renderer::RenderDevice;
use bevy::render::settings::WgpuSettings;
use bevy::render::view::screenshot::{Screenshot, save_to_disk};
use bevy::transform::systems::sync_simple_transforms;
use bevy::window::ExitCondition;
use std::time::Instant;

const WARM_UP_FRAMES: usize = 8;

/// Metres that a cube moves in each frame.
#[derive(Component)]
struct Step(Vec3);

fn advance(mut cubes: Query<(&mut Transform, &Step)>) {
    cubes.iter_mut().for_each(|(mut transform, step)| transform.translation += step.0);
}

fn app(draws: bool, threads: usize) -> App {
    let mut render = RenderPlugin { synchronous_pipeline_compilation: true, ..default() };
    if !draws {
        render.render_creation = WgpuSettings { backends: None, ..default() }.into();
    }
    let window =
        WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    let mut pools = TaskPoolPlugin::default();
    pools.task_pool_options.compute = TaskPoolThreadAssignmentPolicy {
        min_threads: threads,
        max_threads: threads,
        ..pools.task_pool_options.compute
    };
    let mut app = App::new();
    app.add_plugins(DefaultPlugins.set(window).set(render).set(pools));
    app.finish();
    app.cleanup();
    app
}

/// Spawns what standard input lists, and returns the image that the camera draws into.
fn spawn_scene(world: &mut World) -> Result<Handle<Image>> {
    let image = Image::new_target_texture(1280, 720, TextureFormat::Rgba8UnormSrgb, None);
    let image = world.add_asset(image);
    let mesh = world.add_asset::<Mesh>(Cuboid::from_length(1.0));
    let material = world.add_asset::<StandardMaterial>(Color::WHITE);
    for line in std::io::stdin().lines() {
        let line = line?;
        let (kind, numbers) = line.split_once(' ').ok_or("a line has no numbers")?;
        let numbers = numbers.split(' ').map(str::parse).collect::<Result<Vec<f32>, _>>()?;
        let vector = |first: usize| Vec3::from_slice(&numbers[first..]);
        let place = Transform::from_translation(vector(0));
        match kind {
            "camera" => {
                let lens = PerspectiveProjection {
                    fov: numbers[6],
                    aspect_ratio: 16.0 / 9.0,
                    ..default()
                };
                world.spawn((
                    (Camera3d::default(), Projection::Perspective(lens), Exposure { ev100: 0.0 }),
                    (RenderTarget::from(image.clone()), place.looking_at(vector(3), Vec3::Y)),
                    (Msaa::Off, Tonemapping::None, DebandDither::Disabled),
                    AmbientLight { brightness: 0.1, ..default() },
                ));
            }
            "cube" => {
                let look = (Mesh3d(mesh.clone()), MeshMaterial3d(material.clone()));
                let mut cube = world.spawn((look, place.with_scale(vector(3))));
                if vector(6) != Vec3::ZERO {
                    cube.insert(Step(vector(6)));
                }
            }
            "point" => {
                let (range, shadow_maps_enabled) = (numbers[3], numbers[4] != 0.0);
                let intensity = 4.0 * range * range;
                world.spawn((PointLight { range, intensity, shadow_maps_enabled, ..default() }, place));
            }
            "sun" => {
                let shadow_maps_enabled = numbers[3] != 0.0;
                let sun = DirectionalLight { illuminance: 3.0, shadow_maps_enabled, ..default() };
                world.spawn((sun, Transform::default().looking_to(vector(0), Vec3::Y)));
            }
            _ => return Err(format!("unknown line {line:?}").into()),
        }
    }
    Ok(image)
}

/// The visibility system alone; with moving cubes, the least that updates them too.
fn visibility(app: &mut App) -> Result {
    let world = app.world_mut();
    if world.query::<&Step>().iter(world).next().is_some() {
        world.run_system_cached(advance)?;
        world.run_system_cached(sync_simple_transforms)?;
    }
    Ok(world.run_system_cached(check_visibility_cpu_culling)?)
}

fn frame(app: &mut App) -> Result {
    app.world_mut().run_system_cached(advance)?;
    app.update();
    app.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely())?;
    Ok(())
}

fn main() -> Result {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [mode, threads, frames, picture @ ..] = &arguments[..] else {
        return Err("usage: bevy-peer visibility|frame THREADS FRAMES [PICTURE.png]".into());
    };
    let draws = mode == "frame";
    let mut app = app(draws, threads.parse()?);
    let image = spawn_scene(app.world_mut())?;
    app.update();

    let mut times = Vec::new();
    for _ in 0..WARM_UP_FRAMES + frames.parse::<usize>()? {
        let start = Instant::now();
        if draws { frame(&mut app) } else { visibility(&mut app) }?;
        times.push(start.elapsed());
    }
    if let [path] = picture {
        app.world_mut().spawn(Screenshot::image(image)).observe(save_to_disk(path.clone()));
        (0..WARM_UP_FRAMES).try_for_each(|_| frame(&mut app))?;
    }

    let times = &mut times[WARM_UP_FRAMES..];
    times.sort();
    let world = app.world_mut();
    let mut cubes = world.query_filtered::<&ViewVisibility, With<Mesh3d>>();
    let in_view = cubes.iter(world).filter(|visibility| visibility.get()).count();
    println!("{} {in_view}", times[times.len() / 2].as_secs_f64() * 1e3);
    Ok(())
}
