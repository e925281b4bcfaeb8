//! Bakes lightmaps and a light grid.
//!
//! Every value is worked out from the level alone, by one thread, in a fixed order and with nothing
//! random, so the result does not depend on the number of threads.

mod charts;
mod direct;
mod facets;
mod gather;
mod grid;
mod hierarchy;
mod lamps;
mod lighting;
mod lightmaps;
pub(crate) mod materials;
mod points;
mod samples;
mod shade;
mod smoothing;
mod spread;
mod stage;
mod suns;
mod tracer;

pub use lighting::{
    Coat, Cone, Dirt, Emitter, Falloff, Lamp, Lighting, Receiver, Shadow, Shine, Sky, Smoothing,
    Sun,
};

use crate::{BakeSummary, Baked, BareLevel, Error, Options, Progress, Step};
use embrasure_scene::Invalid;
use gather::Patches;
use lamps::{Bulb, Lamps};
use rayon::prelude::*;
use samples::Samples;
use shade::Shade;
use spread::Strata;
use stage::Stage;
use suns::Suns;

/// Marks a vertex's unused light styles.
const NO_STYLE: u8 = 255;

/// How much work goes into a bake.
struct Quality {
    /// Scales the size of texels that the lighting asks for.
    texel_scale: f32,
    dirt: Strata,
    bounce: Strata,
    dome: Strata,
    disc: Strata,
    /// The most points that stand for a lamp with a radius.
    lamp_samples: u32,
    smooths_edges: bool,
    /// Light that is fainter than this is dropped.
    faintest: f32,
    /// The most points of the light grid that are in the open.
    grid_points: u32,
}

impl Quality {
    const FULL: Self = Self {
        texel_scale: 1.0,
        dirt: Strata { rings: 4, sectors: 12 },
        bounce: Strata { rings: 4, sectors: 12 },
        dome: Strata { rings: 7, sectors: 15 },
        disc: Strata { rings: 5, sectors: 20 },
        lamp_samples: 1024,
        smooths_edges: true,
        faintest: 1.0 / 8192.0,
        grid_points: 1 << 16,
    };
    const DRAFT: Self = Self {
        texel_scale: 2.0,
        dirt: Strata { rings: 2, sectors: 6 },
        bounce: Strata { rings: 3, sectors: 6 },
        dome: Strata { rings: 4, sectors: 7 },
        disc: Strata { rings: 2, sectors: 4 },
        lamp_samples: 4,
        smooths_edges: false,
        faintest: 1.0 / 1024.0,
        grid_points: 1 << 13,
    };
}

fn is_dome(sun: &Sun) -> bool {
    !matches!(sun.sky, Sky::Disc { .. })
}

fn takes_away(shine: &Shine) -> bool {
    shine.color.element_sum() < 0.0
}

fn add(shades: &mut [Shade], more: &[Shade]) {
    shades.par_iter_mut().zip(more).for_each(|(shade, more)| shade.add(more, 1.0));
}

/// The direct light of the lamps and suns that `takes` accepts; none if there are none.
fn direct_light(
    (bulbs, samples): (&[Bulb], &Samples),
    stage: &Stage,
    takes: impl Fn(&Shine) -> bool,
) -> Result<Option<Vec<Shade>>, Error> {
    let lamps = Lamps::new(bulbs, |lamp| lamp.falloff != Falloff::Minimum && takes(&lamp.shine));
    let [suns, domes] = [false, true].map(|dome| {
        Suns::new(&stage.lighting.suns, stage.quality, |sun| {
            is_dome(sun) == dome && takes(&sun.shine)
        })
    });
    if lamps.is_empty() && suns.is_empty() && domes.is_empty() {
        return Ok(None);
    }
    let mut shades = direct::sharp(&lamps, &suns, samples, stage)?;
    if !domes.is_empty() {
        add(&mut shades, &direct::soft(&domes, samples, stage)?);
    }
    Ok(Some(shades))
}

fn check(level: &BareLevel, lighting: &Lighting, options: &Options) -> Result<(), Error> {
    lighting.check()?;
    level.tree.check(level.cells.len())?;
    let is_whole = |face: &embrasure_scene::Face| {
        face.indices.iter().all(|&index| (index as usize) < face.vertices.len())
            && face
                .vertices
                .iter()
                .all(|vertex| vertex.position.abs().cmplt(glam::Vec3::splat(tracer::FAR)).all())
    };
    let problem = match () {
        _ if !options.texel_size.is_none_or(|size| size > 0.0 && size.is_finite()) => {
            "the texel size must be above 0"
        }
        _ if !level.faces.iter().all(is_whole) => {
            "a face has a vertex that is missing or too far away"
        }
        _ if level.pvs.as_ref().is_some_and(|pvs| pvs.cells() != level.cells.len()) => {
            "the PVS is not for these cells"
        }
        _ => return Ok(()),
    };
    Err(Invalid(problem.into()).into())
}

/// The level is only changed if this succeeds.
pub(crate) fn bake(
    level: &mut BareLevel,
    lighting: &Lighting,
    options: &Options,
    progress: &Progress,
) -> Result<BakeSummary, Error> {
    let start = std::time::Instant::now();
    check(level, lighting, options)?;
    progress.begin(Step::Light, usize::MAX);
    let quality = if options.draft { &Quality::DRAFT } else { &Quality::FULL };
    let stage = &Stage::new(level, lighting, quality, progress);
    let bulbs = lamps::bulbs(stage)?;
    let (sheets, texel_growth) = charts::lay_out(&stage.facets, lighting, |receiver| {
        let asked = receiver.texel_size.unwrap_or(lighting.texel_size) * quality.texel_scale;
        options.texel_size.unwrap_or(asked).max(1e-3)
    });
    let mut samples = Samples::new(sheets, stage)?;

    let mut dirts = lighting
        .shines()
        .map(|shine| shine.dirt)
        .chain([lighting.minimum_dirt, lighting.bounce_dirt]);
    let has_dirt = dirts.any(|dirt| dirt.is_some());
    // Lights that are reflected alike are summed together.
    let kind = |shine: &Shine| {
        if lighting.bounces > 0 { (shine.bounce_scale * 20.0).round() as u8 } else { 0 }
    };
    let kinds: std::collections::BTreeSet<u8> = lighting.shines().map(kind).collect();
    let passes =
        [has_dirt, lighting.bounces > 0, lighting.bounces > 1, lighting.suns.iter().any(is_dome)];
    progress.begin(
        Step::Light,
        samples.points.len() * (kinds.len() + 1 + passes.map(usize::from).iter().sum::<usize>()),
    );

    if has_dirt {
        gather::occlude(&mut samples, stage)?;
    }
    let mut shades = vec![Shade::default(); samples.points.len()];
    let mut patches = (lighting.bounces > 0).then(|| Patches::new(&samples, stage));
    for own in kinds {
        if let Some(light) =
            direct_light((&bulbs, &samples), stage, |s| kind(s) == own && !takes_away(s))?
        {
            patches
                .iter_mut()
                .for_each(|patches| patches.reflect(&light, f32::from(own) / 20.0, stage));
            add(&mut shades, &light);
        }
    }
    if let Some(patches) = &mut patches {
        patches.bounce(&mut shades, &samples, stage)?;
    }
    direct::raise(
        &mut shades,
        &Lamps::new(&bulbs, |lamp| lamp.falloff == Falloff::Minimum),
        &samples,
        stage,
    )?;
    if let Some(darkness) = direct_light((&bulbs, &samples), stage, takes_away)? {
        add(&mut shades, &darkness);
    }

    let (grid, packed) = rayon::join(
        || grid::bake(&bulbs, patches.as_ref(), stage),
        || lightmaps::pack(shades, &samples, stage),
    );
    let (grid, (lightmap, faces)) = (grid?, packed?);
    let texels = samples.charts.iter().map(|chart| chart.samples.len()).sum();
    (level.faces, level.light) = (faces, Some(Baked { lightmap, grid }));
    Ok(BakeSummary {
        seconds: start.elapsed().as_secs_f64(),
        texels,
        samples: samples.points.len(),
        texel_growth,
    })
}
