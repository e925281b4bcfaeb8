//! Runs the fuzz targets, starting from the samples and from what earlier runs found.

use crate::program::{ROOT, cargo, output, run as run_shown, target_folder};
use anyhow::Result;
use std::path::Path;

#[derive(clap::Args)]
pub struct Arguments {
    /// Which targets [default: all]
    targets: Vec<String>,
    /// How long each runs
    #[arg(long, default_value = "600")]
    seconds: u32,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    if output(cargo().args(["fuzz", "--version"])).is_err() {
        eprintln!("Installing with cargo: cargo-fuzz");
        run_shown(cargo().args(["install", "--locked", "cargo-fuzz"]))?;
    }
    let all = output(cargo().args(["fuzz", "list"]))?;
    let named = arguments.targets.iter().map(String::as_str);
    for target in named.chain(all.lines().filter(|_| arguments.targets.is_empty())) {
        let corpus = Path::new(ROOT).join("fuzz/corpus").join(target);
        std::fs::create_dir_all(&corpus)?;
        // The first, empty run writes the seeds.
        for length in ["-runs=1".to_owned(), format!("-max_total_time={}", arguments.seconds)] {
            let mut command = cargo();
            // Our parsers have no `unsafe`, and without a sanitizer stable Rust will do.
            command.args(["fuzz", "run", target, "--sanitizer=none", "--codegen-units=16"]);
            command.arg("--target-dir").arg(target_folder()?.join("fuzz")).arg("--").arg(length);
            command.args([
                "-dict=fuzz/numbers.dict",
                "-max_len=20000",
                "-timeout=10",
                "-rss_limit_mb=2500",
                "-malloc_limit_mb=1100",
            ]);
            run_shown(command.env("EMBRASURE_SEEDS", &corpus))?;
        }
    }
    Ok(())
}
