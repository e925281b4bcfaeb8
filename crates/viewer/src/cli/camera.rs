//! The options that place the camera. They are in the opened file's own coordinates.

use super::values::{field_of_view, list};
use clap::Args;
use embrasure::{Camera, Level, Space};

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Camera")]
pub struct CameraArgs {
    /// Position, in the file's own coordinates [default: the first player start, the file's
    /// camera, or a view of all of it]
    #[arg(long, value_name = "X,Y,Z", value_parser = list::<3>, allow_hyphen_values = true)]
    eye: Option<[f32; 3]>,
    /// A point to face
    #[arg(long, value_name = "X,Y,Z", value_parser = list::<3>, allow_hyphen_values = true, conflicts_with = "angles")]
    look_at: Option<[f32; 3]>,
    /// Degrees; positive pitch looks down, and yaw 0 is +X, counter-clockwise from above
    #[arg(long, value_name = "PITCH,YAW", value_parser = list::<2>, allow_hyphen_values = true)]
    angles: Option<[f32; 2]>,
    /// Horizontal field of view [default: 90, or that of the default camera]
    #[arg(long, value_name = "DEG", value_parser = field_of_view)]
    fov: Option<f32>,
    /// Draw only what a camera here would keep
    #[arg(long, value_name = "X,Y,Z,PITCH,YAW", value_parser = list::<5>, allow_hyphen_values = true)]
    freeze: Option<[f32; 5]>,
}

impl CameraArgs {
    /// Whether any option places the camera.
    pub fn is_given(&self) -> bool {
        self.eye.is_some() || self.look_at.is_some() || self.angles.is_some()
    }

    /// The same field of view, for another level.
    pub fn unplaced(&self) -> Self {
        Self { fov: self.fov, ..Self::default() }
    }

    /// The camera for a picture of `size` pixels, with the clock at `time` seconds.
    pub fn camera(&self, level: &Level, [width, height]: [u32; 2], time: f64) -> Camera {
        let fov = self.fov.map(f32::to_radians);
        let of_actor = || level.actors.iter().find_map(|actor| actor.cameras(time).next());
        let own = level.starts.first().map(|start| start.camera()).or_else(of_actor);
        let default = own.unwrap_or_else(|| {
            level.framing_camera(fov.unwrap_or(Level::FRAMING_FOV), width as f32 / height as f32)
        });
        let position = |file: [f32; 3]| level.space.to_scene(file.into());
        let eye = self.eye.map_or(default.eye, position);
        let rotation = match (self.look_at, self.angles) {
            (Some(target), _) => Camera::looking_at(eye, position(target)).rotation,
            (_, Some([pitch, yaw])) => {
                Camera::from_angles(eye, pitch.to_radians(), yaw.to_radians()).rotation
            }
            _ => default.rotation,
        };
        let usual = if self.eye.is_some() { Camera::default() } else { default };
        Camera { eye, rotation, fov: fov.unwrap_or(usual.fov), near: default.near.min(usual.near) }
    }

    /// The camera that culls in the place of `camera`, if there is one.
    pub fn frozen(&self, space: Space, camera: Camera) -> Option<Camera> {
        let [x, y, z, pitch, yaw] = self.freeze?;
        let Camera { eye, rotation, .. } = Camera::from_angles(
            space.to_scene([x, y, z].into()),
            pitch.to_radians(),
            yaw.to_radians(),
        );
        Some(Camera { eye, rotation, ..camera })
    }
}

fn joined(numbers: &[f32], places: i32) -> String {
    let scale = 10_f64.powi(places);
    let rounded = |number: &f32| ((f64::from(*number) * scale).round() / scale + 0.0).to_string();
    numbers.iter().map(rounded).collect::<Vec<_>>().join(",")
}

/// A camera's position and angles. `places` is the decimals of a map unit or a degree.
fn written(camera: &Camera, space: Space, places: i32) -> [String; 2] {
    let (pitch, yaw) = camera.angles();
    let finer = if space == Space::Map { 0 } else { 4 };
    [
        joined(&space.to_file(camera.eye).to_array(), places + finer),
        joined(&[pitch, yaw].map(f32::to_degrees), places),
    ]
}

/// The options that give this camera.
pub fn camera_options(camera: &Camera, space: Space, places: i32) -> String {
    let ([eye, angles], fov) =
        (written(camera, space, places), joined(&[camera.fov.to_degrees()], 2));
    format!("--eye {eye} --angles {angles} --fov {fov}")
}

/// The option that freezes the culling at this camera.
pub fn freeze_option(camera: &Camera, space: Space, places: i32) -> String {
    format!("--freeze {}", written(camera, space, places).join(","))
}
