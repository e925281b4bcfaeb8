//! Lights that are fired from the camera, to see how real-time light and its shadows fall.

use embrasure::glam::{Affine3A, Vec3};
use embrasure::{
    Blend, Camera, Invalid, Light, LightId, Material, Model, Object, ObjectId, Scene, Shape,
    Source, Stage, shapes,
};

const COLORS: [Vec3; 4] = [
    Vec3::new(1.0, 0.7, 0.3),
    Vec3::new(0.35, 0.6, 1.0),
    Vec3::new(0.4, 1.0, 0.4),
    Vec3::new(1.0, 0.35, 0.6),
];
const LIFE_SECONDS: f32 = 10.0;
const BRIGHTNESS: f32 = 1.5;
/// These three are in the metres that the camera flies in a second, so that they suit a small model too.
const SPEED: f32 = 0.6;
const RANGE: f32 = 0.9;
const RADIUS: f32 = 0.008;

struct Flare {
    light: LightId,
    ball: ObjectId,
    position: Vec3,
    velocity: Vec3,
    radius: f32,
    seconds_left: f32,
}

#[derive(Default)]
pub struct Flares {
    flying: Vec<Flare>,
    fired: usize,
    model: Option<Model>,
}

impl Flares {
    pub fn are_flying(&self) -> bool {
        !self.flying.is_empty()
    }

    /// `scale` is the camera's speed in metres a second.
    pub fn fire(&mut self, scene: &mut Scene, camera: &Camera, scale: f32) -> Result<(), Invalid> {
        let glow = Material::from_stages([Stage::new(Source::White, Blend::REPLACE)]);
        let model =
            self.model.take().map_or_else(|| Model::single(shapes::sphere(1.0, 8), glow), Ok)?;
        let color = COLORS[self.fired % COLORS.len()];
        let tint = (color.extend(1.0) * 255.0).as_u8vec4().to_array();
        let ball = Object {
            tint,
            solid: false,
            casts_shadow: false,
            ..Object::new(self.model.insert(model))
        };
        self.flying.push(Flare {
            light: scene.add_light(Light::point(camera.eye, color, RANGE * scale)),
            ball: scene.add_object(ball),
            position: camera.eye - Vec3::Y * RADIUS * scale * 2.0,
            velocity: camera.forward() * SPEED * scale,
            radius: RADIUS * scale,
            seconds_left: LIFE_SECONDS,
        });
        self.fired += 1;
        Ok(())
    }

    /// They bounce off what they meet, and fade in their last second.
    pub fn advance(&mut self, scene: &mut Scene, seconds: f32) {
        self.flying.retain_mut(|flare| {
            let next = flare.position + flare.velocity * seconds;
            let hit = scene
                .trace(Shape::Sphere(flare.radius * 3.0), flare.position, next)
                .filter(|hit| !hit.started_inside);
            flare.position = hit.map_or(next, |hit| hit.position);
            flare.velocity =
                hit.map_or(flare.velocity, |hit| flare.velocity.reflect(hit.normal) * 0.6);
            flare.seconds_left -= seconds;
            if flare.seconds_left <= 0.0 {
                _ = (scene.remove_light(flare.light), scene.remove_object(flare.ball));
                return false;
            }
            let strength = flare.seconds_left.min(1.0);
            let size = Affine3A::from_scale(Vec3::splat(flare.radius * strength));
            _ = scene.set_transform(flare.ball, Affine3A::from_translation(flare.position) * size);
            scene
                .edit_light(flare.light, |light| {
                    (light.position, light.brightness) = (flare.position, BRIGHTNESS * strength)
                })
                .is_ok()
        });
    }
}
