//! `embrasure query`.

use crate::cli::QueryArgs;
use crate::source;
use anyhow::{Result, anyhow};
use embrasure::glam::Vec3;
use embrasure::{Level, Shape};
use std::io::{BufRead, Write};

fn answer(level: &Level, line: &str) -> Option<String> {
    let mut words = line.split_whitespace();
    let question = words.next()?;
    let numbers: Vec<f32> = words
        .map(|word| word.parse().ok().filter(|n: &f32| n.is_finite()))
        .collect::<Option<_>>()?;
    let (points, []) = numbers.as_chunks() else { return None };
    let points: Vec<Vec3> =
        points.iter().map(|&point| level.space.to_scene(point.into())).collect();
    let yes_or_no = |yes| if yes { "yes" } else { "no" }.to_owned();
    Some(match (question, &points[..]) {
        ("sealed", []) => yes_or_no(level.sealed),
        ("contents", &[point]) => format!("{:?}", level.contents(point)).to_lowercase(),
        ("sees", &[from, to]) => yes_or_no(level.sees(from, to)),
        ("ray", &[from, to]) => level
            .trace(Shape::Point, from, to)
            .map_or("clear".to_owned(), |hit| format!("{:.6}", hit.fraction)),
        _ => return None,
    })
}

pub fn run(args: &QueryArgs) -> Result<()> {
    let level = source::load(&args.source)?.level;
    let mut out = std::io::stdout().lock();
    for (number, line) in (1..).zip(std::io::stdin().lock().split(b'\n')) {
        let bytes = line?;
        let line = String::from_utf8_lossy(&bytes);
        let line = line.trim_start_matches('\u{feff}').trim();
        if !line.is_empty() {
            let expected = "`sealed`, `contents X Y Z`, `sees X Y Z X Y Z` or `ray X Y Z X Y Z`";
            writeln!(
                out,
                "{}",
                answer(&level, line)
                    .ok_or_else(|| anyhow!("line {number}: expected {expected}, found {line:?}"))?
            )?;
        }
    }
    Ok(())
}
