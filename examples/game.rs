//! Hide and seek in the keep: `cargo run --release -p embrasure-examples --example game`.
//!
//! Find the sentries by torchlight and click on them; each leaves a lantern behind. They run when you
//! come close. WASD walks, Space jumps, F switches the torch, and Escape frees the mouse.

use embrasure::glam::{Affine3A, Quat, Vec3};
use embrasure::window::{self, Input, KeyCode, MouseButton};
use embrasure::{Actor, ActorId, Camera, Doors, Light, LightId, Prefab, Scene, View, Walker};
use embrasure_assets::{DEMO, FILES, MODEL};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Metres within which a sentry can be caught, and within which it runs.
const REACH: f32 = 3.5;
const ALARM: f32 = 3.0;

struct Sentry {
    actor: ActorId,
    body: Walker,
    /// Radians about Y.
    facing: f32,
}

impl Sentry {
    fn new(scene: &mut Scene, prefab: &Prefab, eye: Vec3) -> Self {
        // It walks as a box of its own, which must not bump into its own model.
        let actor = scene.add_actor(Actor { solid: false, ..Actor::new(prefab).looping(0) });
        let mut body = Walker::new(eye);
        body.speed = 3.0;
        body.walk(scene, Vec3::ZERO, false, 1.0);
        Self { actor, body, facing: 0.0 }
    }

    fn update(&mut self, scene: &mut Scene, player: Vec3, seconds: f32) -> Result<()> {
        let (away, distance) = (self.body.center - player).with_y(0.0).normalize_and_length();
        let heading = if distance < ALARM { away } else { Vec3::ZERO };
        self.body.walk(scene, heading, false, seconds);
        let ahead = if distance < ALARM { away } else { -away };
        self.facing = ahead.x.atan2(ahead.z);
        let place = Affine3A::from_rotation_translation(
            Quat::from_rotation_y(self.facing),
            self.body.feet(),
        );
        Ok(scene.edit_actor(self.actor, |actor| actor.transform = place)?)
    }
}

struct Game {
    scene: Scene,
    view: View,
    player: Walker,
    doors: Doors,
    torch: LightId,
    sentries: Vec<Sentry>,
}

impl Game {
    fn new() -> Result<Self> {
        let level = embrasure::load_from_memory(DEMO, FILES, &Default::default())?.level;
        let guard = embrasure::load_model_from_memory(MODEL, FILES)?.prefab;
        let starts: Vec<Camera> = level.starts.iter().map(|start| start.camera()).collect();
        let (camera, mut scene) = (starts[1], Scene::new(level));
        let post =
            |start: &Camera| Sentry::new(&mut scene, &guard, start.eye + start.forward() * 3.2);
        Ok(Self {
            sentries: starts.iter().map(post).collect(),
            torch: scene.add_light(
                Light::point(camera.eye, Vec3::new(1.0, 0.9, 0.7), 14.0)
                    .aimed(camera.forward(), 0.5),
            ),
            doors: Doors::new(&scene),
            player: Walker::new(camera.eye),
            view: View::new(camera),
            scene,
        })
    }

    fn update(&mut self, input: &Input) -> Result<()> {
        let (scene, camera) = (&mut self.scene, &mut self.view.camera);
        input.look(camera);
        self.player.walk(
            scene,
            input.heading(camera),
            input.is_held(KeyCode::Space),
            input.seconds,
        );
        camera.eye = self.player.eye();
        scene.edit_light(self.torch, |torch| {
            // Held to one side, or its shadows would hide behind what casts them.
            torch.position = camera.eye + camera.rotation * Vec3::new(0.3, -0.2, 0.0);
            torch.direction = camera.forward();
            if input.was_pressed(KeyCode::KeyF) {
                torch.brightness = 1.0 - torch.brightness;
            }
        })?;

        let mut everyone = vec![self.player.center];
        for sentry in &mut self.sentries {
            sentry.update(scene, self.player.center, input.seconds)?;
            everyone.push(sentry.body.center);
        }
        self.doors.update(scene, &everyone, input.seconds);
        scene.advance(input.seconds.into());
        if input.clicked.contains(&MouseButton::Left) {
            self.catch()?;
        }
        Ok(())
    }

    fn catch(&mut self) -> Result<()> {
        let (scene, camera) = (&mut self.scene, self.view.camera);
        let aim = embrasure::pick(scene, camera.eye, camera.forward());
        let actor = aim.filter(|aim| aim.distance < REACH).and_then(|aim| scene.actor_of(aim.id?));
        for caught in self.sentries.extract_if(.., |sentry| Some(sentry.actor) == actor) {
            scene.remove_actor(caught.actor)?;
            scene.add_light(Light {
                style: 3,
                ..Light::point(caught.body.eye(), Vec3::new(0.3, 1.0, 0.5), 7.0)
            });
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let mut game = Game::new()?;
    window::run(window::Settings::from_env(), |screen| {
        let input = &mut screen.input;
        input.captures_mouse = (input.captures_mouse || !input.clicked.is_empty())
            && !input.was_pressed(KeyCode::Escape);
        game.update(input)?;
        if let Some(window) = screen.window() {
            window.set_title(&match game.sentries.len() {
                0 => "You have found them all".into(),
                left => format!("Sentries left: {left}"),
            });
        }
        Ok(screen.draw(&game.scene, &mut game.view)?)
    })
}
