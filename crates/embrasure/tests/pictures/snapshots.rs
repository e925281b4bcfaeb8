use crate::headless;
use embrasure::image::{Rgba, RgbaImage};
use embrasure::screenshot::{Error, Snapshots};
use embrasure::{LoadOptions, Scene, View};
use std::assert_matches;

#[test]
fn snapshots_of_the_demo() {
    let snapshots = Snapshots::new(
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/snapshots"),
        env!("CARGO_TARGET_TMPDIR"),
    );
    let loaded = embrasure::load_from_memory(
        embrasure_assets::DEMO,
        embrasure_assets::FILES,
        &LoadOptions::default(),
    )
    .unwrap();
    assert!(loaded.level.sealed && loaded.report.warnings.is_empty());
    let (starts, scene) = (loaded.level.starts.clone(), Scene::new(loaded.level));
    for (name, start) in ["courtyard", "hall", "library", "cistern"].into_iter().zip(starts) {
        let picture = headless().shot(&scene, &mut View::new(start.camera()), [320, 180]).unwrap();
        snapshots.check(name, &picture).unwrap_or_else(|error| panic!("{error}"));
    }
}

#[test]
fn a_check_forgives_rounding_but_not_a_change_or_a_missing_reference() {
    let folder = tempfile::tempdir().unwrap();
    let checker = Snapshots { update: false, ..Snapshots::new(folder.path(), folder.path()) };
    let picture = |grey: u8, patch: u32| {
        RgbaImage::from_fn(64, 64, |x, y| {
            Rgba([grey, if x.max(y) < patch { 160 } else { grey }, grey, 255])
        })
    };
    assert_matches!(
        checker.check("a", &picture(100, 0)),
        Err(Error::MissingReference { actual, .. }) if actual.exists()
    );
    Snapshots { update: true, ..checker.clone() }.check("a", &picture(100, 0)).unwrap();
    checker.check("a", &picture(102, 0)).unwrap();
    assert_matches!(
        checker.check("a", &picture(100, 5)),
        Err(Error::Different { actual, difference, .. }) if actual.exists() && difference.exists()
    );
}
