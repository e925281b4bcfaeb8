//! The `embrasure` program, run as a user runs it.

mod commands;
mod corpus;
#[cfg(target_os = "linux")]
mod limits;
mod room;
#[cfg(target_os = "linux")]
mod session;
#[cfg(target_os = "linux")]
mod strangers;
#[cfg(target_os = "linux")]
mod window;

use serde_json::Value;
use std::ffi::OsStr;
use std::io::Write;
use std::process::{Command, Output, Stdio};

fn embrasure() -> Command {
    Command::new(env!("CARGO_BIN_EXE_embrasure"))
}

fn json(command: &mut Command) -> Value {
    let Output { status, stdout, stderr } = command.arg("--json").output().unwrap();
    assert!(status.success(), "{command:?}: {}", String::from_utf8_lossy(&stderr));
    serde_json::from_slice(&stdout).unwrap()
}

/// Runs the program in a shell after `caps`, and returns its exit status and all that it printed.
#[cfg(target_os = "linux")]
fn capped(caps: &str, arguments: &str, folder: &std::path::Path) -> (Option<i32>, String) {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{caps}; exec \"$0\" {arguments}")]).arg(embrasure().get_program());
    // As in a container, whatever the desktop that runs the tests.
    shell.env_remove("XDG_RUNTIME_DIR");
    // Each thread's stack counts as memory.
    shell.envs(["RAYON_NUM_THREADS", "LP_NUM_THREADS"].map(|name| (name, "2")));
    let Output { status, stdout, stderr } = shell.current_dir(folder).output().unwrap();
    (status.code(), String::from_utf8_lossy_owned([stderr, stdout].concat()))
}

/// One answer for each question. There must be few enough to fit in a pipe.
fn query(file: impl AsRef<OsStr>, questions: &[&str]) -> Vec<String> {
    let mut child = embrasure()
        .arg("query")
        .arg(file)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(questions.join("\n").as_bytes()).unwrap();
    String::from_utf8(child.wait_with_output().unwrap().stdout)
        .unwrap()
        .lines()
        .map(str::to_owned)
        .collect()
}
