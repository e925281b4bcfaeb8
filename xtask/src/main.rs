//! Development commands: `cargo xtask --help`.

mod compile_bench;
mod corpus;
mod culling_bench;
mod doom;
mod frame_bench;
mod generated;
mod light_bench;
mod likeness;
mod package;
mod program;
mod reload_bench;
mod stats;
mod sweep;
mod system;

use anyhow::Result;
use clap::{Args, Parser, ValueEnum};
use corpus::Corpus;
use program::{Program, cargo, run};
use std::path::{Path, PathBuf};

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
    Bench(BenchArgs),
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

#[derive(Args)]
struct BenchArgs {
    /// Which tables
    #[arg(value_enum, default_value = "frames")]
    tables: Vec<Table>,
    /// A script that times ioquake3 [default: tools/ioquake3.py beside the corpus]
    #[arg(long, value_name = "SCRIPT")]
    ioquake3: Option<PathBuf>,
    /// A folder with ericw-tools' qbsp, vis and light
    #[arg(long, value_name = "FOLDER")]
    ericw_tools: Option<PathBuf>,
    /// The program in peers/bevy, built
    #[arg(long, value_name = "PROGRAM")]
    bevy: Option<PathBuf>,
    #[command(flatten)]
    corpus: Corpus,
}

#[derive(Clone, Copy, ValueEnum)]
enum Table {
    /// Presented frames beside ioquake3
    Frames,
    /// The compiler beside ericw-tools
    Compile,
    /// From saving a map to the new picture, beside ericw-tools
    Reload,
    /// Baking, and the whole compile, beside ericw-tools
    Light,
    /// How much baked light looks like ericw-tools'
    LightLikeness,
    /// Portal flow beside PVS culling
    Culling,
    /// Up to a million objects beside Bevy, and level of detail
    Objects,
    /// Lights and shadows beside Bevy
    Lights,
    /// Exact transparency beside plain sorting
    Transparency,
    /// Generated mazes of growing size
    Scale,
    /// The ray caster beside the rasteriser
    Rays,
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

/// Runs the benchmarks that need the library rather than the program.
fn scenes(args: &BenchArgs, tables: &[&str], level: Option<&Path>) -> Result<()> {
    run(cargo().args(["build", "--release", "--workspace", "--bin", "embrasure-benches"]))?;
    let mut command =
        std::process::Command::new(program::target_folder()?.join("release/embrasure-benches"));
    for (option, path) in [("--bevy", args.bevy.as_deref()), ("--level", level)] {
        command.args(path.into_iter().flat_map(|path| [Path::new(option), path]));
    }
    run(command.args(tables))
}

fn bench(args: &BenchArgs) -> Result<()> {
    let program = Program::build()?;
    args.tables.iter().try_for_each(|table| match table {
        Table::Frames => frame_bench::run(&program, &args.corpus, args.ioquake3.as_deref()),
        Table::Compile => compile_bench::run(&program, &args.corpus, args.ericw_tools.as_deref()),
        Table::Reload => reload_bench::run(&program, &args.corpus, args.ericw_tools.as_deref()),
        Table::Light => light_bench::speed(&program, &args.corpus, args.ericw_tools.as_deref()),
        Table::LightLikeness => light_bench::likeness(&program, &args.corpus),
        Table::Culling => culling_bench::run(&program, &args.corpus),
        Table::Objects => scenes(args, &["memory", "objects", "cubes", "lod"], None),
        Table::Lights => {
            scenes(args, &["lights"], args.corpus.maps()?.first().map(|map| &*map.path))
        }
        Table::Transparency => scenes(args, &["transparency"], None),
        Table::Rays => doom::bench(&program, &args.corpus),
        Table::Scale => generated::run(&program),
    })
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
        Task::Bench(args) => bench(&args),
        Task::DoomLikeness(corpus) => doom::likeness(&Program::build()?, &corpus),
        Task::Likeness(corpus) => likeness::run(&Program::build()?, &corpus),
        Task::Sweep { checks, corpus } => sweep::run(&Program::build()?, &corpus, &checks),
    }
}
