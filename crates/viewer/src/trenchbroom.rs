//! `embrasure trenchbroom`.

use crate::cli::EditorArgs;
use crate::output;
use anyhow::{Result, anyhow};

const FILES: [(&str, &str); 2] = [
    ("GameConfig.cfg", include_str!("trenchbroom/GameConfig.cfg")),
    ("Embrasure.fgd", include_str!("trenchbroom/Embrasure.fgd")),
];

/// Where TrenchBroom looks for the user's own games.
const GAMES: &str = if cfg!(windows) {
    r"%APPDATA%\TrenchBroom\games"
} else if cfg!(target_os = "macos") {
    "~/Library/Application Support/TrenchBroom/games"
} else {
    "~/.TrenchBroom/games"
};

pub fn run(args: &EditorArgs) -> Result<()> {
    let folder = &args.output;
    std::fs::create_dir_all(folder).map_err(|cause| anyhow!("cannot make {folder:?}: {cause}"))?;
    for (name, text) in FILES {
        let path = folder.join(name);
        std::fs::write(&path, text).map_err(|cause| anyhow!("cannot write {path:?}: {cause}"))?;
    }
    output::note("done", format_args!("TrenchBroom finds {folder:?} when it is in {GAMES}"));
    Ok(())
}
