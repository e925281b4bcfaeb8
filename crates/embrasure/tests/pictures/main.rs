//! Frames whose right pixels can be worked out by hand.

mod imported;
mod lights;
mod misuse;
mod models;
mod objects;
mod passes;
mod rays;
mod reference;
mod reflections;
mod shadows;
mod shortcuts;
mod snapshots;
mod transparency;

use embrasure::image::RgbaImage;
use embrasure::{Camera, Gpu, Headless, Quality, Renderer, Scene, View};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

const SIDE: u32 = 64;

fn headless() -> MutexGuard<'static, Headless> {
    static HEADLESS: LazyLock<Mutex<Headless>> =
        LazyLock::new(|| Mutex::new(Headless::new().unwrap()));
    HEADLESS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A device with wgpu's default limits and no optional feature.
fn least_device() -> Headless {
    // An adapter of its own, as two devices on one OpenGL adapter spoil each other.
    let adapter = Headless::new().unwrap().gpu.adapter;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    let mut renderer = Renderer::new(&device, &queue);
    renderer.set_quality(Quality::PLAIN).unwrap();
    Headless { renderer, gpu: Gpu { adapter, device, queue } }
}

fn shot(scene: &Scene, camera: Camera) -> RgbaImage {
    shot_of(scene, camera, SIDE, |_| {})
}

fn shot_of(scene: &Scene, camera: Camera, side: u32, set_up: impl Fn(&mut View)) -> RgbaImage {
    let mut view = View::new(camera);
    set_up(&mut view);
    headless().shot(scene, &mut view, [side; 2]).unwrap()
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
