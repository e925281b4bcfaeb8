//! The `embrasure` program.

mod bench;
mod cli;
mod compile;
mod info;
mod output;
mod overlay;
mod pick;
mod progress;
mod query;
mod shot;
mod source;
mod trenchbroom;
mod verify;
mod view;

use cli::{Cli, Command};
use std::process::ExitCode;

/// Mesa asks for a Wayland display even to draw with no window. Where no runtime folder is named,
/// as in most containers, libwayland then prints lines that look like errors of ours. Starting again
/// with one that can hold no socket keeps it quiet; changing our own environment would be unsafe.
#[cfg(target_os = "linux")]
fn quieten_wayland() {
    use std::os::unix::process::CommandExt;
    const FOLDER: &str = "XDG_RUNTIME_DIR";
    if std::env::var_os(FOLDER).is_none()
        && let Ok(program) = std::env::current_exe()
    {
        let arguments = std::env::args_os().skip(1);
        _ = std::process::Command::new(program).args(arguments).env(FOLDER, "/dev/null").exec();
    }
}

fn main() -> ExitCode {
    let cli = Cli::parse_with_hints();
    let command = cli.command.unwrap_or(Command::View(cli.view));
    #[cfg(target_os = "linux")]
    if let Command::View(_) | Command::Shot(_) | Command::Verify(_) | Command::Bench(_) = command {
        quieten_wayland();
    }
    let result = match command {
        Command::View(args) => view::run(&args),
        Command::Shot(args) => shot::run(&args),
        Command::Info(args) => info::run(&args),
        Command::Compile(args) => compile::run(&args),
        Command::Vis(args) => compile::run_vis(&args),
        Command::Query(args) => query::run(&args),
        Command::Verify(args) => verify::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Trenchbroom(args) => trenchbroom::run(&args),
    };
    if let Err(error) = &result {
        output::note("error", error);
    }
    ExitCode::from(u8::from(result.is_err()))
}
