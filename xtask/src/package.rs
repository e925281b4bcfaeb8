//! Checks that what would be published works for someone who has nothing else.

use crate::program::{ROOT, cargo, output, run, target_folder};
use crate::system;
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Each published crate's name, and that with its version.
fn published() -> Result<Vec<(String, String)>> {
    let metadata = output(cargo().args(["metadata", "--no-deps", "--format-version=1"]))?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let packages = metadata["packages"].as_array().context("cargo lists no packages")?;
    let names = |package: &Value| {
        let (name, version) = (package["name"].as_str()?, package["version"].as_str()?);
        Some((name.to_owned(), format!("{name}-{version}")))
    };
    Ok(packages.iter().filter(|package| package["publish"].is_null()).filter_map(names).collect())
}

/// Runs a program in an empty folder, where it must leave a picture of something.
fn check_draws(program: &Path, arguments: &[&str]) -> Result<()> {
    let folder = tempfile::tempdir()?;
    run(Command::new(program).args(arguments).current_dir(&folder))?;
    let picture = image::open(folder.path().join("screenshot.png"))?.into_rgb8();
    let colors = picture.pixels().collect::<HashSet<_>>().len();
    ensure!(colors > 1000, "{program:?} drew only {colors} colours");
    Ok(())
}

pub fn check() -> Result<()> {
    system::install(&[system::CPP_COMPILER, system::driver()].concat())?;
    let (target, scratch, crates) =
        (target_folder()?.join("packaged"), tempfile::tempdir()?, published()?);
    // The builds share their dependencies, and none is optimised.
    let build = |task: &str| {
        let mut command = cargo();
        command.arg(task).env("CARGO_TARGET_DIR", &target).env("CARGO_INCREMENTAL", "0");
        for setting in ["opt-level=0", "debug=false", "package.'*'.opt-level=0"] {
            command.args(["--config", &format!("profile.dev.{setting}")]);
        }
        command
    };
    let packages = crates.iter().flat_map(|(name, _)| ["--package", name]);
    run(build("package").arg("--allow-dirty").args(packages))?;

    let mut patches = String::from("[patch.crates-io]\n");
    for (name, release) in &crates {
        let archive = target.join(format!("package/{release}.crate"));
        run(Command::new("tar").arg("-xzf").arg(archive).current_dir(&scratch))?;
        patches += &format!("{name} = {{ path = {:?} }}\n", scratch.path().join(release));
    }
    let config = scratch.path().join("patches.toml");
    std::fs::write(&config, patches)?;
    let unpacked = |wanted: &str| -> Result<PathBuf> {
        let (_, release) =
            crates.iter().find(|(name, _)| name == wanted).context("no such crate")?;
        Ok(scratch.path().join(release))
    };
    let install = |name: &str, command: &mut Command| {
        let root = scratch.path().join(name);
        run(command.args(["--debug", "--root"]).arg(&root))?;
        check_draws(
            &root.join("bin/embrasure"),
            &["shot", "--size", "480x270", "-o", "screenshot.png"],
        )
    };
    install(
        "from-packages",
        build("install")
            .arg("--config")
            .arg(&config)
            .arg("--path")
            .arg(unpacked("embrasure-viewer")?),
    )?;
    let repository =
        output(Command::new("git").args(["rev-parse", "--show-toplevel"]).current_dir(ROOT))?;
    let url = format!("file:///{}", repository.trim().trim_start_matches('/'));
    install("from-git", build("install").args(["--git", &url, "embrasure-viewer"]))?;

    let project = scratch.path().join("outside");
    std::fs::create_dir_all(project.join("src"))?;
    std::fs::copy(Path::new(ROOT).join("examples/screenshot.rs"), project.join("src/main.rs"))?;
    let manifest = "[package]\nname = 'outside'\nedition = '2024'\n\n[dependencies]\nembrasure = '*'\nembrasure-assets = '*'\n";
    std::fs::write(project.join("Cargo.toml"), manifest)?;
    run(build("build").arg("--config").arg(&config).current_dir(&project))?;
    check_draws(&target.join("debug/outside"), &[])?;
    println!(
        "{} crates are packaged; both installs and an outside project draw the demo",
        crates.len()
    );
    Ok(())
}
