//! Checks on outside data, in the folder that `EMBRASURE_CORPUS` names.

use crate::{embrasure, json, query};
use std::io::Write;
use std::path::{Path, PathBuf};

fn corpus() -> Option<PathBuf> {
    let folder = std::env::var_os("EMBRASURE_CORPUS").map(PathBuf::from);
    if folder.is_none() {
        // Written directly, as the test harness hides what a passing test prints.
        let (test, mut stderr) = (std::thread::current(), std::io::stderr());
        writeln!(
            stderr,
            "skipped {}: EMBRASURE_CORPUS is not set",
            test.name().unwrap_or_default()
        )
        .unwrap();
    }
    folder
}

fn assert_samples(corpus: &Path, name: &str, level: &Path, kind: &str) {
    let table =
        std::fs::read_to_string(corpus.join(format!("reference/samples/{name}.tsv"))).unwrap();
    let (questions, answers): (Vec<_>, Vec<_>) = table
        .lines()
        .filter(|row| row.starts_with(kind))
        .filter_map(|row| row.split_once('\t'))
        .unzip();
    assert!(questions.len() >= 100 && query(level, &questions) == answers, "{name}");
}

#[test]
fn every_conformance_row_holds() {
    let Some(folder) = corpus().map(|corpus| corpus.join("reference/conformance")) else { return };
    let table = std::fs::read_to_string(folder.join("checks.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert!(!rows.is_empty());
    for rows in rows.chunk_by(|a, b| a[0] == b[0]) {
        let (questions, answers): (Vec<_>, Vec<_>) =
            rows.iter().map(|row| (row[1], row[2])).unzip();
        assert_eq!(query(folder.join(rows[0][0]), &questions), answers, "{}", rows[0][0]);
    }
}

#[test]
fn real_maps_answer_their_samples() {
    let Some(corpus) = corpus() else { return };
    assert_samples(&corpus, "dm4", &corpus.join("id-maps/dm4.map"), "");
    assert_samples(&corpus, "lqdm3", &corpus.join("librequake/lq1/maps/src/dm/lqdm3.map"), "");
}

#[test]
fn vis_changes_only_visibility_and_another_reader_accepts_it() {
    let (Some(corpus), folder) = (corpus(), tempfile::tempdir().unwrap()) else { return };
    for name in ["dm6", "lqdm3"] {
        let (input, output) =
            (corpus.join(format!("reference/compiled/{name}.bsp")), folder.path().join("out.bsp"));
        json(embrasure().arg("vis").arg(&input).arg("-o").arg(&output));
        assert_samples(&corpus, name, &output, "sees");

        let files = [input, output].map(|path| std::fs::read(path).unwrap());
        for lump in (0..15).filter(|lump| ![4, 10].contains(lump)) {
            let [before, after] = files.each_ref().map(|file| {
                let [offset, length]: [u32; 2] =
                    bytemuck::pod_read_unaligned(&file[4 + lump * 8..][..8]);
                &file[offset as usize..][..length as usize]
            });
            assert!(before == after, "lump {lump}");
        }
        let parse = |bsp| {
            qbsp::BspData::parse(qbsp::BspParseInput {
                bsp,
                lit: None,
                settings: Default::default(),
            })
            .unwrap()
        };
        let [theirs, ours] = [parse(&files[0]), parse(&files[1])];
        let sounds = |leaf: &qbsp::data::nodes::BspLeaf| format!("{:?}", leaf.ambience);
        let same =
            theirs.leaves.iter().zip(&ours.leaves).filter(|(a, b)| sounds(a) == sounds(b)).count();
        assert!(
            same * 100 >= ours.leaves.len() * 95,
            "{name}: {same} of {} leaves sound the same",
            ours.leaves.len()
        );
    }
}

#[test]
fn real_levels_draw_the_same_with_and_without_culling() {
    let (Some(corpus), folder) = (corpus(), tempfile::tempdir().unwrap()) else { return };
    for level in [
        "bsp/quake3-openarena/oacmpdm8.pk3",
        "bsp/quake-librequake/lqdm3.pak",
        "reference/compiled/lq_e1m1.bsp",
        "id-maps/e1m1.map",
    ] {
        let result = json(
            embrasure()
                .arg("verify")
                .arg(corpus.join(level))
                .args(["--views", "32", "--size", "320x180", "-o"])
                .arg(folder.path()),
        );
        assert_eq!(result["views_differing"], 0, "{level}");
    }
}
