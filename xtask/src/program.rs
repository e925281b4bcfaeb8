//! Runs cargo and the `embrasure` program.

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::io::{BufRead, BufReader, Seek, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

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
    Ok(String::from_utf8_lossy_owned(result.stdout))
}

/// A process that is ended when this is dropped.
pub struct Running(pub std::process::Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// A running program, and what it prints on standard error.
pub struct Watched {
    process: Running,
    lines: mpsc::Receiver<String>,
    start: Instant,
}

impl Watched {
    pub fn start(command: &mut Command) -> Result<Self> {
        let (start, (sender, lines)) = (Instant::now(), mpsc::channel());
        let mut process = Running(
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?,
        );
        let errors = BufReader::new(process.0.stderr.take().context("no output")?);
        let mut all = errors.split(b'\n').map_while(Result::ok);
        std::thread::spawn(move || {
            all.try_for_each(|line| sender.send(String::from_utf8_lossy_owned(line)))
        });
        Ok(Self { process, lines, start })
    }

    /// Waits for a line that starts so, and returns those before it.
    pub fn wait_for(&self, start: &str) -> Result<Vec<String>> {
        let next =
            || self.lines.recv_timeout(Duration::from_secs(300)).context("the program has stopped");
        std::iter::repeat_with(next)
            .take_while(|line| !line.as_ref().is_ok_and(|line| line.starts_with(start)))
            .collect()
    }

    /// Since it was started.
    pub fn seconds(&self) -> f64 {
        self.start.elapsed().as_secs_f64()
    }

    pub fn peak_megabytes(&self) -> Result<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.0.id()))?;
        megabytes(status.split("VmHWM:").nth(1).unwrap_or_default())
    }
}

/// From text that starts with kibibytes.
fn megabytes(text: &str) -> Result<f64> {
    Ok(text.split_whitespace().next().unwrap_or_default().parse::<f64>()? * 1024.0 / 1e6)
}

/// The seconds from a command's start to its end, and its peak megabytes.
pub fn measured(command: &mut Command) -> Result<[f64; 2]> {
    crate::system::install(&["time"])?;
    let (report, mut timed) = (tempfile::NamedTempFile::new()?, Command::new("time"));
    timed.args(["--format=%M", "--output"]).arg(report.path());
    let start = Instant::now();
    output(timed.arg(command.get_program()).args(command.get_args()))?;
    Ok([start.elapsed().as_secs_f64(), megabytes(&std::fs::read_to_string(report)?)?])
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
