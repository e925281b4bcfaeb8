//! Runs cargo and the `embrasure` program.

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

/// The workspace's folder.
pub const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

pub fn cargo() -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(ROOT);
    command
}

/// Runs a command with its output shown.
pub fn run(command: &mut Command) -> Result<()> {
    ensure!(
        command.status().with_context(|| format!("cannot run {command:?}"))?.success(),
        "{command:?} failed"
    );
    Ok(())
}

/// Runs a command, and returns its standard output.
pub fn output(command: &mut Command) -> Result<String> {
    let result = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(
        result.status.success(),
        "{command:?} failed:\n{}",
        String::from_utf8_lossy(&result.stderr)
    );
    Ok(String::from_utf8_lossy(&result.stdout).into_owned())
}

/// A process that is ended when this is dropped.
pub struct Running(pub std::process::Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// The seconds from a command's start to its end.
pub fn seconds(command: &mut Command) -> Result<f64> {
    let start = Instant::now();
    output(command).map(|_| start.elapsed().as_secs_f64())
}

/// Runs an `embrasure` command with `--json`.
pub fn json(command: &mut Command) -> Result<Value> {
    Ok(serde_json::from_str(&output(command.arg("--json"))?)?)
}

pub fn number(object: &Value, field: &str) -> Result<f64> {
    object[field].as_f64().with_context(|| format!("no number named {field} in {object}"))
}

pub fn target_folder() -> Result<PathBuf> {
    let metadata: Value = serde_json::from_str(&output(cargo().args([
        "metadata",
        "--no-deps",
        "--format-version=1",
    ]))?)?;
    Ok(metadata["target_directory"].as_str().context("cargo names no target folder")?.into())
}

/// The release build of the program, and a folder for what it writes.
pub struct Program {
    pub path: PathBuf,
    scratch: tempfile::TempDir,
}

impl Program {
    pub fn build() -> Result<Self> {
        crate::system::install(crate::system::CPP_COMPILER)?;
        run(cargo().args(["build", "--release", "--workspace", "--bin", "embrasure"]))?;
        Ok(Self { path: target_folder()?.join("release/embrasure"), scratch: tempfile::tempdir()? })
    }

    pub fn command(&self) -> Command {
        Command::new(&self.path)
    }

    pub fn scratch(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// One answer for each question.
    pub fn query(&self, level: &std::path::Path, questions: &[String]) -> Result<Vec<String>> {
        let mut input = tempfile::tempfile()?;
        input.write_all(questions.join("\n").as_bytes())?;
        input.rewind()?;
        let answers: Vec<String> = output(self.command().arg("query").arg(level).stdin(input))?
            .lines()
            .map(str::to_owned)
            .collect();
        ensure!(answers.len() == questions.len(), "{level:?} left questions unanswered");
        Ok(answers)
    }
}
