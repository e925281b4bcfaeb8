//! Development commands: `cargo xtask --help`.

mod bench;
mod corpus;
mod doom;
mod fuzz;
mod light_likeness;
mod likeness;
mod package;
mod program;
mod stats;
mod sweep;
mod system;

use anyhow::Result;
use clap::Parser;
use corpus::Corpus;
use program::{Program, cargo, run};

#[derive(Parser)]
enum Task {
    /// Show the demo level: in a window, or as a PNG where there is no display
    Demo,
    /// Check formatting and lints, and run every test
    Test,
    /// Replace the screenshot tests' reference images
    Snapshots,
    /// Package the crates, install the program from them and from git, and build against them
    Package,
    /// Time Embrasure, beside its peers where they are given
    Bench(bench::Arguments),
    /// Run fuzz targets with cargo-fuzz
    Fuzz(fuzz::Arguments),
    /// Compare baked light with ericw-tools'
    LightLikeness(Corpus),
    /// Compare screenshots with ioquake3's
    Likeness(Corpus),
    /// Compare screenshots with dsda-doom's
    DoomLikeness(Corpus),
    /// Open, draw or compile every outside level, and check the answers
    Sweep {
        /// Which checks [default: all]
        #[arg(value_enum)]
        checks: Vec<sweep::Check>,
        #[command(flatten)]
        corpus: Corpus,
    },
}

fn demo() -> Result<()> {
    let has_display = system::has_display();
    system::install(&[system::driver(), if has_display { system::WINDOW } else { &[] }].concat())?;
    let program = Program::build()?;
    if has_display {
        return run(&mut program.command());
    }
    let picture = program::target_folder()?.join("demo.png");
    run(program.command().args(["shot", "-o"]).arg(&picture))?;
    println!("There is no display, so the demo was drawn to {}", picture.display());
    Ok(())
}

fn test() -> Result<()> {
    system::install_for_tests()?;
    run(cargo().args(["fmt", "--all", "--check"]))?;
    run(cargo().args([
        "clippy",
        "--workspace",
        "--all-targets",
        "--locked",
        "--",
        "-D",
        "warnings",
    ]))?;
    run(cargo().args(["check", "--package", "embrasure", "--no-default-features", "--locked"]))?;
    let manual = ["doc", "--workspace", "--no-deps", "--locked"];
    run(cargo().args(manual).env("RUSTDOCFLAGS", "-D warnings"))?;
    run(cargo().args(["test", "--workspace", "--locked"]))?;
    if cfg!(target_os = "linux") {
        let pictures = ["--test", "pictures", "--test", "examples"];
        run(cargo()
            .args(["test", "--workspace", "--locked"])
            .args(pictures)
            .env("WGPU_BACKEND", "gl"))?;
    }
    Ok(())
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Demo => demo(),
        Task::Test => test(),
        Task::Snapshots => {
            system::install_for_tests()?;
            run(cargo()
                .args(["test", "--workspace", "--", "snapshot"])
                .env("EMBRASURE_UPDATE_SNAPSHOTS", "1"))
        }
        Task::Package => package::check(),
        Task::Bench(args) => bench::run(&args),
        Task::Fuzz(args) => fuzz::run(&args),
        Task::LightLikeness(corpus) => light_likeness::likeness(&Program::build()?, &corpus),
        Task::DoomLikeness(corpus) => doom::likeness(&Program::build()?, &corpus),
        Task::Likeness(corpus) => likeness::run(&Program::build()?, &corpus),
        Task::Sweep { checks, corpus } => sweep::run(&Program::build()?, &corpus, &checks),
    }
}
