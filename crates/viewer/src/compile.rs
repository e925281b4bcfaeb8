//! `embrasure compile` and `embrasure vis`.

use crate::cli::{CompileArgs, VisArgs};
use crate::{output, progress};
use anyhow::{Result, ensure};
use embrasure::compile::Progress;
use serde_json::json;
use std::time::Instant;

pub fn run(args: &CompileArgs) -> Result<()> {
    let (start, options) = (Instant::now(), args.build.options());
    let target = args.output.clone().unwrap_or_else(|| args.file.with_extension("emb"));
    let trail = target.with_extension("pts");
    output::check_apart(&target, &args.file)?;
    output::check_apart(&trail, &args.file)?;
    ensure!(trail != target, "{target:?} is the name of the leak trail; name another output");

    let compiled =
        progress::shown(&options.progress, || embrasure::compile_map(&args.file, &options))?;
    output::warn(&compiled.report);
    compiled.save_leak_trail(&trail)?;
    if compiled.leak_trail.is_some() {
        output::note("note", format_args!("load {trail:?} in the editor to follow the leak"));
    }
    let accepted = args.build.check_strict(&compiled.report);
    if accepted.is_ok() {
        compiled.save(&target)?;
    }
    let fields = json!({
        "sealed": compiled.is_sealed(),
        "seconds": { "bsp": compiled.seconds.bsp, "vis": compiled.seconds.vis, "light": compiled.seconds.light, "total": start.elapsed().as_secs_f64() },
        "lightmap": compiled.bake.map(|bake| json!({ "texels": bake.texels, "samples": bake.samples })),
        "missing_textures": compiled.report.missing_textures,
        "warnings": compiled.report.warnings,
    });
    if args.json {
        output::print(&fields, true)?;
    } else if accepted.is_ok() {
        let state = if compiled.is_sealed() { "sealed" } else { "not sealed" };
        output::note(
            "done",
            format_args!("{target:?}, {state}, in {:.2} s", start.elapsed().as_secs_f64()),
        );
    }
    accepted
}

pub fn run_vis(args: &VisArgs) -> Result<()> {
    let (start, watched) = (Instant::now(), Progress::default());
    let target = args.output.as_ref().unwrap_or(&args.file);
    let summary = progress::shown(&watched, || {
        embrasure::recompute_visibility(&args.file, target, &watched)
    })?;
    let fields = json!({
        "clusters": summary.clusters,
        "portals": summary.portals,
        "visible_share": summary.visible_share,
        "seconds": start.elapsed().as_secs_f64(),
    });
    output::print(&fields, args.json)
}
