//! What a stranger's file may read, and what a failed run may write.

use crate::{capped, embrasure, json};
use embrasure_samples::map::{block, entity, room};
use embrasure_samples::textures::png;
use embrasure_samples::{Parser, archives, wall};
use std::path::Path;

fn write(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, bytes).unwrap();
}

fn warnings(folder: &Path, arguments: &[&str]) -> String {
    json(embrasure().arg("info").args(arguments).current_dir(folder))["warnings"].to_string()
}

#[test]
fn paths_reach_the_current_folder_only_from_below_it_and_never_further() {
    let root = tempfile::tempdir().unwrap();
    let project = root.path().join("project");
    write(&project, "art/wall.png", png(2, 2));
    write(&project, "src/near.png", png(2, 2));
    write(root.path(), "secret.png", png(2, 2));
    std::os::unix::fs::symlink(root.path().join("secret.png"), project.join("src/link.png"))
        .unwrap();
    let absolute = |name| root.path().join(name).display().to_string();
    for (path, found) in [
        ("../art/wall.png", [true, false]),
        ("..\\ART\\Wall.PNG", [true, false]),
        (&absolute("project/art/wall.png"), [true, false]),
        ("../../secret.png", [false; 2]),
        (&absolute("secret.png"), [false; 2]),
        ("link.png", [false; 2]),
        ("../../elsewhere/near.png", [true; 2]),
        ("C:\\Users\\me\\near.png", [true; 2]),
    ] {
        write(&project, "src/a.obj", "mtllib a.mtl\nv 0 0 0\nusemtl a\np 1");
        write(&project, "src/a.mtl", format!("newmtl a\nmap_Kd {path}"));
        let textured = room(&block("wall"), "").replace("wall", &format!("\"{path}\""));
        write(&project, "src/a.map", textured);
        for file in ["a.obj", "a.map"] {
            let said = [
                warnings(&project, &[&format!("src/{file}")]),
                warnings(&project.join("src"), &[file]),
            ];
            assert_eq!(
                said.each_ref().map(|said| said == "[]"),
                found,
                "{path} in {file}: {said:?}"
            );
            assert!(said.iter().all(|said| said == "[]" || said.contains("--data")));
        }
    }
}

#[test]
fn a_model_above_its_map_is_packed_with_its_images() {
    let project = tempfile::tempdir().unwrap();
    let model = entity(&[("classname", "misc_model"), ("model", "../props/a.obj")], "");
    write(project.path(), "src/a.map", room("", &model));
    write(project.path(), "src/wall.png", png(2, 2));
    write(project.path(), "props/a.obj", "mtllib a.mtl\nv 0 0 0\nusemtl a\np 1");
    write(project.path(), "props/a.mtl", "newmtl a\nmap_Kd ../art/b.png");
    write(project.path(), "art/b.png", png(2, 2));
    let elsewhere = tempfile::tempdir().unwrap();
    json(
        embrasure()
            .args(["compile", "src/a.map", "-o"])
            .arg(elsewhere.path().join("a.emb"))
            .current_dir(&project),
    );
    assert_eq!(warnings(elsewhere.path(), &["a.emb"]), "[]");
}

#[test]
fn a_linked_archive_is_read_only_in_a_folder_that_was_named() {
    let root = tempfile::tempdir().unwrap();
    write(root.path(), "secret.pk3", archives::pk3(&[("textures/test/wall.png", &png(2, 2))]));
    write(root.path(), "upload/a.bsp", wall::quake3());
    let upload = root.path().join("upload");
    std::os::unix::fs::symlink("../secret.pk3", upload.join("link.pk3")).unwrap();
    assert!(warnings(&upload, &["a.bsp"]).contains("textures/Test/wall"));
    assert!(!warnings(&upload, &["a.bsp", "--data", "."]).contains("textures/Test/wall"));
}

#[test]
fn a_folder_zipped_on_a_mac_and_names_in_other_scripts_open() {
    let folder = tempfile::tempdir().unwrap();
    let files: [(_, &[u8]); 4] = [
        ("__MACOSX/My Mod/maps/._a.bsp", b"junk"),
        ("My Mod/maps/Замок.BSP", &wall::quake3()),
        ("My Mod/scripts/a.shader", "textures/test/wall { { map CAF\u{c9}.png } }".as_bytes()),
        ("My Mod/cafe\u{301}.png", &png(2, 2)),
    ];
    write(folder.path(), "城 1.ZIP", archives::pk3(&files));
    write(folder.path(), "._pak0.pk3", "junk");
    assert_eq!(warnings(folder.path(), &["城 1.ZIP", "--level", "замок"]), "[]");
}

#[test]
fn names_cannot_steer_the_terminal_or_break_the_json() {
    let folder = tempfile::tempdir().unwrap();
    let name = "a\x1b]0;\x07\u{9b}2j\u{202e}\\\"";
    write(folder.path(), "a.map", room(&block(&format!("\"{name}x\"")), ""));
    write(folder.path(), "a.pk3", archives::pk3(&[(&format!("maps/{}.bsp", &name[..13]), b"")]));
    for command in ["info a.map", "info a.pk3", "compile a.map", "query a.pk3"] {
        let said = capped("true", command, folder.path()).1;
        assert!(
            said.contains("2j") && !said.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']),
            "{said:?}"
        );
    }
    let fields = json(embrasure().args(["info", "a.map"]).current_dir(&folder));
    assert!(fields["missing_textures"].to_string().contains('\u{202e}'));
}

#[test]
fn earlier_output_survives_a_kill_or_a_full_disk_during_the_write() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "a.map", room("", ""));
    for (name, bytes) in Parser::PortalFile.cases()[0].files() {
        write(folder.path(), name, bytes);
    }
    for command in ["compile a.map", "vis a.bsp", "shot a.map --size 64x64"] {
        // The first byte that is written brings a fatal signal, or if that is ignored an error.
        for (cap, status) in [("ulimit -f 0", None), ("trap '' XFSZ; ulimit -f 0", Some(1))] {
            write(folder.path(), "out", "earlier");
            let cap = format!("export MESA_SHADER_CACHE_DISABLE=true; {cap}");
            let (code, said) = capped(&cap, &format!("{command} -o out"), folder.path());
            assert_eq!(code, status, "{command}: {said}");
            assert_eq!(std::fs::read(folder.path().join("out")).unwrap(), b"earlier");
        }
    }
}

#[test]
fn a_pipe_is_written_to_but_never_replaced_or_waited_on() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "a.map", room("", ""));
    let (code, said) = capped("mkfifo out; cat out & true", "compile a.map -o out", folder.path());
    assert!(code == Some(0) && said.contains("EMB") && !folder.path().join("out").is_file());
    let (code, said) = capped("mkfifo a.pk3", "info a.pk3", folder.path());
    assert!(code == Some(1) && said.contains("not a regular file"), "{said}");
}

#[test]
fn with_no_adapter_the_message_says_what_to_install() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "a.obj", "v 0 0 0");
    let (code, said) = capped("export WGPU_BACKEND=dx12", "shot a.obj -o a.png", folder.path());
    assert!(code == Some(1) && said.contains("mesa-vulkan-drivers"), "{said}");
}

#[test]
fn the_message_of_a_decoder_stays_on_one_line() {
    let map = room("", "");
    let jpeg = b"\xff\xd8\xff\x10\x10\xcd\0\0\0\0\0\x10\x10\x40\x10\x10\x10\x43\x0a\xc4\x3b\xc4\x26\x3b\x3b\x45\x05";
    let files = [("a.map", map.as_bytes()), ("wall.jpg", jpeg)];
    let loaded = embrasure::load_from_memory("a.map", &files, &Default::default()).unwrap();
    let warning = loaded.report.warnings.iter().find(|text| text.contains("Jpeg")).unwrap();
    assert!(!warning.contains(char::is_control), "{warning:?}");
}

#[test]
fn the_name_of_a_picture_picks_its_format_and_must_not_be_a_folder() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "a.obj", "v 0 0 0");
    let shot = |name| capped("true", &format!("shot a.obj --size 8x8 -o {name}"), folder.path());
    for name in ["a.JPG", "a.tga", "a.bmp"] {
        assert_eq!(shot(name), (Some(0), String::new()));
        assert_eq!(embrasure::image::open(folder.path().join(name)).unwrap().width(), 8);
    }
    assert!(shot("new/").0 == Some(1) && !folder.path().join("new").exists());
}
