//! What the program prints.

use anyhow::{Result, ensure};
use embrasure::{FrameStats, Report, Stats};
use serde_json::{Map, Value, json};
use std::fmt::Display;
use std::io::Write;
use std::path::Path;

/// Fails if writing `output` would destroy `input`.
pub fn check_apart(output: &Path, input: &Path) -> Result<()> {
    let is_same =
        output.canonicalize().is_ok_and(|real| input.canonicalize().is_ok_and(|own| own == real));
    ensure!(!is_same, "{output:?} is the input itself; name another output");
    Ok(())
}

/// Control codes, and the marks that turn the direction of text.
fn steers_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Names from files must not steer the terminal.
pub fn plain(text: &str) -> String {
    text.chars()
        .map(|c| if steers_terminal(c) { c.escape_unicode().to_string() } else { c.into() })
        .collect()
}

/// A labelled line on standard error.
pub fn note(label: &str, message: impl Display) {
    // There is nowhere left to report a failure to.
    _ = writeln!(std::io::stderr(), "{label}: {}", plain(&message.to_string()));
}

/// Prints each warning on standard error.
pub fn warn(report: &Report) {
    report.warnings.iter().for_each(|warning| note("warning", warning));
}

/// Thousandths are plenty, and hide the noise of converting.
pub fn rounded(value: f32) -> f64 {
    (f64::from(value) * 1000.0).round() / 1000.0 + 0.0
}

/// The fields of JSON objects, as one.
pub fn merged<const N: usize>(objects: [Value; N]) -> Value {
    let fields = objects
        .into_iter()
        .filter_map(|object| if let Value::Object(fields) = object { Some(fields) } else { None });
    Value::Object(fields.flatten().collect::<Map<_, _>>())
}

/// What `shot` and `bench` say about a frame.
pub fn frame_fields(culled: Stats, drawn: FrameStats, report: &Report) -> Value {
    json!({
        "triangles_total": culled.triangles_total,
        "triangles_drawn": culled.triangles_drawn,
        "objects_total": culled.objects_total,
        "objects_drawn": culled.objects_drawn,
        "zones_total": culled.zones_total,
        "zones_drawn": culled.zones_drawn,
        "lights_total": culled.lights_total,
        "lights_drawn": culled.lights_drawn,
        "portals_projected": culled.portals_projected,
        "portals_outside_pvs": culled.portals_outside_pvs,
        "portals_shut": culled.portals_shut,
        "faces_outside_cells": culled.faces_outside_cells,
        "faces_outside_view": culled.faces_outside_view,
        "faces_turned_away": culled.faces_turned_away,
        "faces_in_hidden_regions": culled.faces_in_hidden_regions,
        "draw_calls": drawn.draw_calls,
        "bind_group_changes": drawn.bind_group_changes,
        "shadow_maps_drawn": drawn.shadow_maps_drawn,
        "warnings": report.warnings,
    })
}

/// Prints an object on standard output: as JSON, or a field a line. In that form warnings are left
/// out, as they are on standard error already.
pub fn print(object: &Value, as_json: bool) -> Result<()> {
    let mut out = std::io::stdout().lock();
    if as_json {
        return Ok(writeln!(out, "{}", plain_json(object))?);
    }
    let text =
        |value: &Value| plain(&value.as_str().map_or_else(|| value.to_string(), str::to_owned));
    for (name, value) in
        object.as_object().into_iter().flatten().filter(|(name, _)| *name != "warnings")
    {
        let name = name.replace('_', " ");
        match value {
            Value::Array(items) => {
                writeln!(out, "{name}: {}", items.len())?;
                items.iter().try_for_each(|item| writeln!(out, "  {}", text(item)))?;
            }
            value => writeln!(out, "{name}: {}", text(value))?,
        }
    }
    Ok(())
}

/// JSON only has to escape the first 32 control codes; terminals also obey those from 127 up.
fn plain_json(object: &Value) -> String {
    object
        .to_string()
        .chars()
        .map(|c| if steers_terminal(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() })
        .collect()
}
