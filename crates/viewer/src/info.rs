//! `embrasure info`.

use crate::cli::InfoArgs;
use crate::{output, source};
use anyhow::Result;
use embrasure::{Aabb, Model, Start};
use output::rounded;
use serde_json::json;
use std::collections::BTreeSet;

pub fn run(args: &InfoArgs) -> Result<()> {
    if let Some(collection) = args.source.collection().filter(|_| args.source.level.is_none()) {
        let (levels, report) = embrasure::level_names(collection)?;
        output::warn(&report);
        return output::print(
            &json!({ "levels": levels, "missing_textures": [], "warnings": report.warnings }),
            args.json,
        );
    }
    let source::Subject { level, scene, report, .. } = source::load(&args.source)?;
    let start = |start: &Start| json!({ "eye": level.space.to_file(start.eye).to_array().map(rounded), "yaw": rounded(start.yaw.to_degrees()) });
    let place = |name: &str, bounds: Aabb| json!({ "name": name, "center": level.space.to_file(bounds.center()).to_array().map(rounded) });
    let mut models = vec![&level.model];
    for actor in &level.actors {
        if !models.contains(&&actor.prefab.model) {
            models.push(&actor.prefab.model);
        }
    }
    let total = |count: fn(&Model) -> usize| models.iter().map(|model| count(model)).sum::<usize>();
    let bounds = Some(level.bounds()).filter(|bounds| bounds.is_valid());
    let bounds = bounds
        .map(|bounds| Aabb::around(bounds.corners().map(|corner| level.space.to_file(corner))));
    let clips = level.actors.iter().flat_map(|actor| &actor.prefab.clips);
    let triangles =
        scene.objects().map(|(_, object)| u64::from(object.model.triangles(object.part)));
    let fields = json!({
        "triangles": u64::from(level.model.triangles(0)) + triangles.sum::<u64>(),
        "faces": total(|model| model.faces().iter().filter(|face| !face.indices.is_empty()).count()),
        "materials": total(|model| model.materials().iter().filter(|material| !material.stages.is_empty()).count()),
        "textures": total(|model| model.textures().len()),
        "bounds": bounds.map(|bounds| json!({ "min": bounds.min.to_array().map(rounded), "max": bounds.max.to_array().map(rounded) })),
        "cells": level.cells.len(),
        "portals": level.portals.len(),
        "gates": level.gates.iter().map(|gate| place(&gate.name, gate.bounds)).collect::<Vec<_>>(),
        "regions": level.regions.iter().map(|region| place(&region.name, region.bounds)).collect::<Vec<_>>(),
        "sealed": level.sealed,
        "has_pvs": level.pvs.is_some(),
        "entities": level.entities.len(),
        "brush_objects": level.brush_objects.len(),
        "objects": scene.objects().count(),
        "lights": scene.lights().count(),
        "animations": clips.map(|clip| &clip.name).collect::<BTreeSet<_>>(),
        "starts": level.starts.iter().map(start).collect::<Vec<_>>(),
        "missing_textures": report.missing_textures,
        "warnings": report.warnings,
    });
    output::print(&fields, args.json)
}
