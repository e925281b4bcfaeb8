//! Reads and writes the values of options.

use clap::ValueEnum;

pub fn number(text: &str) -> Result<f64, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|n: &f64| n.abs() < 1e30)
        .ok_or_else(|| format!("{text:?} is not a number between -1e30 and 1e30"))
}

pub fn list<const N: usize>(text: &str) -> Result<[f32; N], String> {
    let numbers =
        text.split(',').map(|part| Ok(number(part)? as f32)).collect::<Result<Vec<_>, String>>()?;
    numbers.try_into().map_err(|_| format!("expected {N} numbers with commas between"))
}

fn within(text: &str, least: f32, most: f32, unit: &str) -> Result<f32, String> {
    Some(number(text)? as f32)
        .filter(|value| (least..=most).contains(value))
        .ok_or(format!("expected {least} to {most} {unit}"))
}

pub fn field_of_view(text: &str) -> Result<f32, String> {
    within(text, 0.1, 179.0, "degrees")
}

pub fn stops(text: &str) -> Result<f32, String> {
    within(text, -30.0, 30.0, "stops")
}

pub fn texel_size(text: &str) -> Result<f32, String> {
    within(text, 0.25, 1024.0, "map units")
}

/// 0 means "off" in many programs, so it is taken as 1.
pub fn samples(text: &str) -> Result<u16, String> {
    let count = text.trim().parse().ok().map(|count: u16| count.max(1));
    count
        .filter(|count| count.is_power_of_two() && *count <= 16)
        .ok_or("expected 1, 2, 4, 8 or 16".into())
}

pub fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |side: &str| side.parse().ok().filter(|&pixels| pixels > 0);
    let sides =
        text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("expected a size such as 1280x720".into())
}

/// A choice as it is written on the command line.
pub fn name(choice: &impl ValueEnum) -> String {
    choice.to_possible_value().map_or_default(|value| value.get_name().to_owned())
}
