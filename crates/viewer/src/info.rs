//! `embrasure info`.

use crate::cli::InfoArgs;
use crate::{output, source};
use anyhow::Result;
use embrasure::{Aabb, Loaded, Start, map_space};
use serde_json::json;

/// Thousandths are plenty, and hide the noise of converting.
fn rounded(value: f32) -> f64 {
    (f64::from(value) * 1000.0).round() / 1000.0 + 0.0
}

pub fn run(args: &InfoArgs) -> Result<()> {
    let collection = args
        .source
        .file
        .as_ref()
        .filter(|file| args.source.level.is_none() && embrasure::holds_levels(file));
    if let Some(collection) = collection {
        let (levels, report) = embrasure::level_names(collection)?;
        output::warn(&report);
        return output::print(
            &json!({ "levels": levels, "missing_textures": [], "warnings": report.warnings }),
            args.json,
        );
    }
    let Loaded { level, report, .. } = source::load(&args.source)?;
    let start = |start: &Start| json!({ "eye": map_space::to_map(start.eye).to_array().map(rounded), "yaw": rounded(start.yaw.to_degrees()) });
    let place = |name: &str, bounds: Aabb| json!({ "name": name, "center": map_space::to_map(bounds.center()).to_array().map(rounded) });
    let model = &level.model;
    let fields = json!({
        "triangles": model.indices().len() / 3,
        "faces": model.faces().iter().filter(|face| !face.indices.is_empty()).count(),
        "materials": model.materials().iter().filter(|material| !material.stages.is_empty()).count(),
        "textures": model.textures().len(),
        "cells": level.cells.len(),
        "portals": level.portals.len(),
    "gates": level.gates.iter().map(|gate| place(&gate.name, gate.bounds)).collect::<Vec<_>>(),
    "regions": level.regions.iter().map(|region| place(&region.name, region.bounds)).collect::<Vec<_>>(),
    "sealed": level.sealed,
    "has_pvs": level.pvs.is_some(),
        "entities": level.entities.len(),
        "brush_objects": level.brush_objects.len(),
        "starts": level.starts.iter().map(start).collect::<Vec<_>>(),
        "missing_textures": report.missing_textures,
        "warnings": report.warnings,
    });
    output::print(&fields, args.json)
}
