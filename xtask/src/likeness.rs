//! How much our screenshots look like ioquake3's.

use crate::corpus::Corpus;
use crate::program::{Program, output};
use crate::stats::{greatest, least, median};
use anyhow::Result;
use std::path::Path;

/// Below this, a view is drawn again at other times, as the reference's clock is not known.
const POOR: f64 = 0.8;

/// The brightness of each pixel at 160x90.
pub fn brightness(path: &Path) -> Result<Vec<f64>> {
    let small = image::open(path)?.thumbnail_exact(160, 90).into_rgb8();
    let of_pixel = |pixel: &image::Rgb<u8>| {
        pixel.0.iter().zip([0.299, 0.587, 0.114]).map(|(&c, weight)| f64::from(c) * weight).sum()
    };
    Ok(small.pixels().map(of_pixel).collect())
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let dot = |a: &[f64], b: &[f64]| {
        let (mean_a, mean_b) = (mean(a), mean(b));
        a.iter().zip(b).map(|(a, b)| (a - mean_a) * (b - mean_b)).sum::<f64>()
    };
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}

pub fn run(program: &Program, corpus: &Corpus) -> Result<()> {
    let (mut all, picture) = (Vec::new(), program.scratch("view.png"));
    for row in &corpus.table("reference/ioquake3/views.tsv")?[1..] {
        let reference = brightness(&corpus.root.join("reference/ioquake3").join(&row[3]))?;
        let at = |time: f64| -> Result<f64> {
            let view = [
                "--level",
                &row[0],
                "--eye",
                &row[1],
                "--angles",
                &format!("0,{}", row[2]),
                "--time",
                &time.to_string(),
            ];
            output(
                program
                    .command()
                    .arg("shot")
                    .arg(&corpus.openarena)
                    .args(view)
                    .arg("-o")
                    .arg(&picture),
            )?;
            Ok(correlation(&brightness(&picture)?, &reference))
        };
        let likeness = at(0.0)?;
        print!("{:18}{likeness:.3}", row[3]);
        if likeness < POOR {
            let others =
                (1..=20).map(|tenths| at(f64::from(tenths) / 10.0)).collect::<Result<Vec<_>>>()?;
            print!(
                "  (from 0.1 to 2 s: {:.3} to {:.3}, median {:.3})",
                least(&others),
                greatest(&others),
                median(&others)
            );
        }
        println!();
        all.push(likeness);
    }
    println!("at time 0: median {:.3}, least {:.3}", median(&all), least(&all));
    Ok(())
}
