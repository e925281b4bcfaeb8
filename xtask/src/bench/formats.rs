//! The command line on files of each format.

use super::table::Row;
use crate::corpus::Corpus;
use crate::program::{Program, json, measured, number};
use anyhow::Result;

pub fn run(program: &Program, corpus: &Corpus) -> Result<Vec<Row>> {
    let (inside, doom) = (|name| corpus.root.join(name), corpus.freedoom.join("freedoom2.wad"));
    let (map, level) =
        (inside("librequake/lq1/maps/src/e1/lq_e1m1.map"), program.scratch("lq_e1m1.emb"));
    json(program.command().arg("compile").arg(&map).arg("-o").arg(&level))?;
    let files = [
        ("Map, compiled on the way", map, None),
        ("`.emb`", level, None),
        ("Quake", inside("bsp/quake-librequake/e3m3.bsp"), None),
        ("Quake 2", inside("bsp/quake2-librequake/maps/lq_e0m3-quake2.bsp"), None),
        ("Half-Life, small", inside("bsp/qbsp-example/example-halflife.bsp"), None),
        ("Quake 3", inside("bsp/quake3-openarena/oacmpdm8.pk3"), None),
        ("Doom, small", doom.clone(), Some("map01")),
        ("Doom, large", doom, Some("map28")),
        ("glTF, small", inside("gltf/khronos/Fox/glTF-Binary/Fox.glb"), None),
        ("glTF, large", inside("gltf/scenes/zdm2/zdm2.glb"), None),
        ("OBJ", inside("gltf/scenes/pandora-obj/pandora.obj"), None),
    ];
    let mut rows = Vec::new();
    for (format, path, level) in files {
        let command = |task| {
            let mut command = program.command();
            command.arg(task).arg(&path).args(level.map(|level| format!("--level={level}")));
            command
        };
        // It also fills the driver's cache of shaders.
        let frame = number(&json(command("bench").args(["--frames", "48"]))?, "frame_ms")?;
        let [seconds, megabytes] =
            measured(command("shot").arg("-o").arg(program.scratch("shot.png")))?;
        eprintln!("{path:?}: {megabytes:.0} MB");
        rows.push(Row::new(format!("{format}: `shot`"), "s", seconds));
        rows.push(Row::new(format!("{format}: headless frame"), "ms", frame));
    }
    Ok(rows)
}
