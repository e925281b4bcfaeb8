//! Turns the strip that Doom wraps round the view into a panorama.

use super::art::{Art, Usage};
use crate::{Cause, Report, images};
use embrasure_scene::{Sky, Texture};
use glam::Vec4;
use std::f32::consts::PI;

/// The strip's texels in a full turn.
const ROUND: u32 = 1024;
const HORIZON_ROW: f32 = 100.0;
/// The strip's rows for each unit of slope.
const FOCAL_ROWS: f32 = 160.0;
/// Rows beyond its edge over which it fades into the mean of that edge.
const FADE_ROWS: f32 = 48.0;

fn number(level: &str) -> u32 {
    match (level.as_bytes(), level.strip_prefix("MAP").and_then(|number| number.parse().ok())) {
        ([b'E', episode @ b'1'..=b'4', b'M', ..], _) => u32::from(episode - b'0'),
        (_, Some(12..=20u32)) => 2,
        (_, Some(21..)) => 3,
        _ => 1,
    }
}

pub(super) fn of_level(level: &str, art: &Art, report: &mut Report) -> Result<Sky, Cause> {
    let name = format!("SKY{}", number(level));
    let strip =
        report.texture(&name, art.image(&name, Usage::Wall)).unwrap_or_else(images::placeholder);
    let texel = |x: u32, y: u32| {
        Vec4::from(strip.get_pixel(x % strip.width(), y).0.map(f32::from)).with_w(255.0)
    };
    let mut pixels = Vec::with_capacity((ROUND * ROUND / 2) as usize);
    for y in 0..ROUND / 2 {
        let row =
            HORIZON_ROW + FOCAL_ROWS * (((y as f32 + 0.5) / (ROUND / 2) as f32 - 0.5) * PI).tan();
        let nearest = row.clamp(0.0, strip.height() as f32 - 0.5);
        let mean = (0..strip.width()).map(|x| texel(x, nearest as u32)).sum::<Vec4>()
            / strip.width() as f32;
        let fade = ((row - nearest).abs() / FADE_ROWS).min(1.0);
        // Its columns count counter-clockwise from east; a panorama's go clockwise from south.
        let column = |x: u32| (ROUND * 7 / 4 - 1 - x) % ROUND;
        pixels.extend((0..ROUND).map(|x| {
            texel(column(x), nearest as u32).lerp(mean, fade).round().as_u8vec4().to_array()
        }));
    }
    Ok(Sky::panorama(Texture::new(ROUND, ROUND / 2, pixels)?)?)
}
