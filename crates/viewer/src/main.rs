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

use clap::Parser;
use cli::{Cli, Command};
use std::process::ExitCode;

fn main() -> ExitCode {
    let cli = Cli::parse();
    let result = match cli.command.unwrap_or(Command::View(cli.view)) {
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
