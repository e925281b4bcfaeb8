//! Frames whose right pixels can be worked out by hand.

mod imported;
mod passes;
mod snapshots;

use embrasure::image::RgbaImage;
use embrasure::{Camera, Headless, Scene, View};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

const SIDE: u32 = 64;

fn headless() -> MutexGuard<'static, Headless> {
    static HEADLESS: LazyLock<Mutex<Headless>> =
        LazyLock::new(|| Mutex::new(Headless::new().unwrap()));
    HEADLESS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn shot(scene: &Scene, camera: Camera) -> RgbaImage {
    headless().shot(scene, &mut View::new(camera), [SIDE; 2]).unwrap()
}

#[track_caller]
fn assert_pixel(picture: &RgbaImage, [x, y]: [u32; 2], expected: [f32; 3]) {
    let found = picture.get_pixel(x, y).0;
    let is_close = found
        .iter()
        .zip(expected)
        .all(|(&found, expected)| (f32::from(found) - expected.min(255.0)).abs() <= 2.0);
    assert!(is_close, "{found:?} at {x},{y} is not {expected:?}");
}
