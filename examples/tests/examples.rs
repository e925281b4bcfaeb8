//! Runs each example, and looks at what it draws.

#[allow(dead_code)]
#[path = "../server.rs"]
mod server;

use embrasure::screenshot::{Difference, Snapshots};
use embrasure::{Camera, Culling, Headless, Shadows, View, image};
use std::env::consts::EXE_SUFFIX;
use std::process::Command;

/// `cargo test` builds the examples too, unless it is told to build only this test.
fn snapshot_of(example: &str) {
    let (folder, name) = (tempfile::tempdir().unwrap(), format!("{example}.png"));
    let (test, file) =
        (std::env::current_exe().unwrap(), format!("examples/{example}{EXE_SUFFIX}"));
    let program = test.ancestors().map(|above| above.join(&file)).find(|path| path.is_file());
    let program = program.expect("the examples have not been built");
    let output =
        Command::new(program).current_dir(&folder).env("EMBRASURE_SHOT", &name).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(output.stdout.is_empty(), "the library prints nothing");

    let snapshots = Snapshots::new(
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/snapshots"),
        env!("CARGO_TARGET_TMPDIR"),
    );
    let picture = image::open(folder.path().join(name)).unwrap().into_rgba8();
    snapshots.check(example, &picture).unwrap_or_else(|error| panic!("{error}"));
}

macro_rules! snapshots {
    ($($example:ident),+) => {
        mod snapshot {
            $(#[test]
            fn $example() {
                super::snapshot_of(stringify!($example));
            })+
        }
    };
}

snapshots!(window, screenshot, host_pass, egui_app, dungeon, split_screen, game, maze);

#[test]
fn the_players_whom_the_server_withholds_would_not_show_in_any_picture() {
    let ((mut scene, players), mut headless) = (server::world().unwrap(), Headless::new().unwrap());
    let mut told = Vec::new();
    for _doors in ["shut", "open"] {
        let mut pairs = 0;
        for player in &players {
            let seen =
                server::in_sight(&scene, &mut View::new(Camera::default()), player, &players);
            pairs += seen.len();
            let mut known = scene.clone();
            for other in
                players.iter().filter(|other| seen.iter().all(|seen| seen.body != other.body))
            {
                known.remove_object(other.body).unwrap();
            }
            for camera in Camera::cube(player.eye) {
                let [all, some] = [&scene, &known].map(|scene| {
                    let mut view = View::new(camera);
                    (view.culling, view.options.shadows, view.options.reflections) =
                        (Culling::None, Shadows::Off, false);
                    headless.shot(scene, &mut view, [96; 2]).unwrap()
                });
                assert_eq!(Difference::exact(&all, &some, 0).share, 0.0, "{}", player.name);
            }
        }
        told.push(pairs);
        server::open_doors(&mut scene).unwrap();
    }
    assert!(0 < told[0] && told[0] < told[1] && told[1] < 20, "{told:?}");
}
