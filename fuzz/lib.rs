//! What the fuzz targets share.

use embrasure_samples::{Case, Parser};

/// Makes a program that fuzzes the parser of this name.
#[macro_export]
macro_rules! target {
    ($parser:ident) => {
        static CASES: std::sync::LazyLock<Vec<embrasure_samples::Case>> =
            std::sync::LazyLock::new(|| $crate::set_up(embrasure_samples::Parser::$parser));

        libfuzzer_sys::fuzz_target!(|input: &[u8]| embrasure_samples::Case::fuzz(&CASES, input));
    };
}

/// The parser's cases. If `EMBRASURE_SEEDS` names a folder, each is written there as an input.
pub fn set_up(parser: Parser) -> Vec<Case> {
    // On one thread, an input always takes the same path.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread();
    pool.build_global().expect("nothing has used threads yet");
    let cases = parser.cases();
    if let Some(folder) = std::env::var_os("EMBRASURE_SEEDS") {
        for (pick, case) in (0..).zip(&cases) {
            let path = std::path::Path::new(&folder).join(format!("seed-{pick}"));
            std::fs::write(path, [&[pick], case.whole()].concat()).expect("the folder exists");
        }
    }
    cases
}
