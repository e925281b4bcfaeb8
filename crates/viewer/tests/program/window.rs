//! Drives the real window under Xvfb.

use crate::room;
use crate::session::Session;
use embrasure::image;
use embrasure::screenshot::Difference;

const RED: usize = 0;
const GREEN: usize = 1;
const BLUE: usize = 2;

#[test]
fn it_moves_and_survives_resizing_hiding_and_a_lost_device() {
    // On a software driver, these two present in different ways.
    for vsync in ["on", "off"] {
        let mut session = Session::start(&["--vsync", vsync]);
        session.xdotool("key w");
        session.wait_for("W to move forwards", || {
            session.numbers("--eye").filter(|eye| eye[0] > -200.0 && eye[1..] == [0.0, 86.0])
        });
        session.wait_for("the mouse to turn the view down", || {
            session.xdotool(
                "mousedown 3 sleep 0.2 mousemove_relative 0 40 sleep 0.2 mouseup 3 sleep 0.4",
            );
            session.numbers("--angles").filter(|angles| angles[0] > 1.0)
        });
        for size in [[1, 1], [600, 300]] {
            session.xdotool(&format!(
                "search --name Embrasure windowsize --sync {} {} sleep 0.3",
                size[0], size[1]
            ));
            session.size = size;
        }
        session.wait_for_picture();
        session.xdotool("search --name Embrasure windowunmap --sync sleep 0.3 windowmap --sync windowfocus --sync");
        session.wait_for_picture();

        session.xdotool("key F9");
        session.wait_for_log("the graphics device was lost", 1);
        session.xdotool("key n");
        session.wait_for_option("--eye 400,0,62 --angles 0,");
        session.wait_for_picture();

        session.xdotool("key Escape");
        let status = session.wait_for("Escape to quit", || session.exit_status());
        assert!(status.success() && !session.log().contains("panicked"), "{}", session.log());
    }
}

#[test]
fn keys_and_the_panel_switch_techniques_and_views() {
    let session = Session::start(&[]);
    let plain = session.wait_for_picture();
    session.xdotool("key x");
    session.wait_for_option("--cull pvs");
    // The first row of the panel is the culling, and `none` is its first button.
    session.xdotool("key Tab");
    session.wait_for("the panel", || (!session.shows(&plain)).then_some(()));
    session.xdotool("mousemove 78 32 sleep 0.3 click 1");
    session.wait_for_option("--cull none");
    session.xdotool("key Tab v g");
    session.wait_for_option("--show light,wireframe");
    let outlined = session.wait_for_picture();
    assert!(Difference::perceptual(&plain, &outlined).share > 0.02);

    session.xdotool("key p k");
    session.wait_for_log(&format!("copied: {}", session.options().unwrap()), 1);
    let saved = image::open(session.folder.path().join("embrasure-001.png")).unwrap().into_rgba8();
    assert!(Difference::perceptual(&saved, &outlined).share < 0.01);

    session.xdotool("key v v v v g");
    session.wait_for("the plain picture", || session.shows(&plain).then_some(()));
    session.xdotool("key l");
    session.wait_for("the flying light", || (!session.shows(&plain)).then_some(()));
    session.xdotool("mousemove 260 200 sleep 0.3 click 1");
    session.wait_for_log(r#""classname":"func_door""#, 1);
}

#[test]
fn it_follows_the_editor_and_keeps_the_last_good_level() {
    let session = Session::start(&["--eye", "-180,10,70"]);
    let (game, camera) = (session.folder.path(), session.options());
    session.wait_for_middle(BLUE);

    // As editors do: another file takes the map's place. The block's texture comes later.
    let edited = room::map(&room::brush([0, -32, 0], [32, 32, 128], "block"), 528);
    std::fs::write(game.join("maps/room.tmp"), &edited).unwrap();
    std::fs::rename(game.join("maps/room.tmp"), &session.map).unwrap();
    session.wait_for_log("texture \"block\" was not found", 1);
    room::paint(game, "block", [220, 0, 0]);
    session.wait_for_middle(RED);
    room::paint(game, "block", [0, 220, 0]);
    session.wait_for_middle(GREEN);
    let good = session.wait_for_picture();

    std::fs::write(&session.map, edited.replacen("( 0 -32 0 )", "( 0 -32 )", 1)).unwrap();
    session.wait_for_log("room.map\": line 85", 1);
    let is_alarm = |pixel: &image::Rgba<u8>| pixel[RED] > 200 && pixel[GREEN] < 130;
    session.wait_for("the error", || session.screen().pixels().any(is_alarm).then_some(()));
    assert!(session.shows(&good));

    std::fs::write(&session.map, room::map("", -100)).unwrap();
    session.wait_for_option("--show leak");
    session.wait_for_middle(BLUE);
    assert!(session.options().unwrap().starts_with(&camera.unwrap()));
    session.xdotool("key j");
    session.wait_for_option("--eye -200,0,67.2");
    assert!(session.wait_for_picture().pixels().any(is_alarm));
}

#[test]
fn a_walker_falls_climbs_the_step_and_passes_the_door() {
    let session = Session::start(&["--no-vis"]);
    let wait_for_eye = |what, [x, z]: [f32; 2]| {
        let is_there = |eye: &Vec<f32>| (eye[0] - x).abs() < 0.5 && (eye[2] - z).abs() < 0.5;
        session.wait_for(what, || session.numbers("--eye").filter(is_there));
    };
    session.xdotool("key 2");
    wait_for_eye("the floor", [-200.0, 45.5]);
    session.xdotool("keydown w");
    wait_for_eye("the far wall", [497.0, 61.5]);
}
