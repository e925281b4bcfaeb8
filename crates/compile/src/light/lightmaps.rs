//! Turns the samples' light into a texture, and points the faces at it.

use super::charts::Chart;
use super::samples::{NONE, Samples};
use super::shade::Shade;
use super::{NO_STYLE, Stage};
use crate::{Atlas, Error};
use embrasure_scene::{Face, Texture, Vertex};
use glam::{UVec2, Vec2, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// A style that adds less than this anywhere on a face gets no lightmap there.
const FAINT_STYLE: f32 = 1.5 / 128.0;

/// Buried samples take the light of the nearest open ones, so that they darken no edge. What is left
/// of a moving part, such as the side of a door in its frame, takes that part's mean.
fn fill_buried(shades: &mut [Shade], samples: &Samples) {
    let mut is_known: Vec<bool> = samples.is_buried.iter().map(|is_buried| !is_buried).collect();
    let linked = |sample: usize| {
        samples.links[sample].into_iter().flatten().filter(|&n| n != NONE).map(|n| n as usize)
    };
    let mut wave: Vec<usize> = (0..shades.len()).filter(|&sample| !is_known[sample]).collect();
    while !wave.is_empty() {
        let mean = |&sample: &usize| {
            let known = || linked(sample).filter(|&other| is_known[other]);
            let share = (known().next().map(|_| known().count())? as f32).recip();
            Some((sample, Shade::mix(known().map(|other| (&shades[other], share)))))
        };
        let filled: Vec<(usize, Shade)> = wave.iter().filter_map(mean).collect();
        wave = filled.iter().flat_map(|(sample, _)| linked(*sample)).collect();
        for (sample, shade) in filled {
            (shades[sample], is_known[sample]) = (shade, true);
        }
        wave.retain(|&sample| !is_known[sample]);
        wave.sort_unstable();
        wave.dedup();
    }
    let mut sums: FxHashMap<u32, (Shade, f32)> = FxHashMap::default();
    let of_parts =
        || samples.points.iter().map(|p| p.viewer.part).enumerate().filter(|(_, part)| *part != 0);
    for (sample, part) in of_parts().filter(|(sample, _)| samples.is_live(*sample as u32)) {
        let (sum, count) = sums.entry(part).or_default();
        sum.add(&shades[sample], 1.0);
        *count += 1.0;
    }
    for (sample, part) in of_parts().filter(|(sample, _)| !is_known[*sample]) {
        if let Some((sum, count)) = sums.get(&part) {
            shades[sample] = Shade::mix([(sum, count.recip())]);
        }
    }
}

/// Steady light, then the three strongest other styles on a face.
fn styles_of(charts: &[&Chart], shades: &[Shade]) -> [u8; 4] {
    let mut peaks = Shade::default();
    let samples = charts.iter().flat_map(|chart| &chart.samples);
    for (style, color) in samples.filter_map(|&s| shades.get(s as usize)).flat_map(Shade::styled) {
        *peaks.of_style(*style) = peaks.of_style(*style).max(*color);
    }
    let mut found: Vec<_> =
        peaks.styled().iter().map(|(style, peak)| (*style, peak.max_element())).collect();
    found.retain(|&(style, peak)| peak >= FAINT_STYLE && style != NO_STYLE);
    found.sort_by(|a, b| b.1.total_cmp(&a.1));
    std::array::from_fn(
        |n| if n == 0 { 0 } else { found.get(n - 1).map_or(NO_STYLE, |style| style.0) },
    )
}

/// The chart's samples, with the nearest one for each texel that has none. No filter reads those
/// inside the face, but multisampling may look a little way past its edge.
fn padded(chart: &Chart) -> Vec<u32> {
    let (mut samples, width) = (chart.samples.clone(), chart.size.x as usize);
    let carry = |last: &mut u32, sample: &mut u32| {
        *last = if *sample == NONE { *last } else { *sample };
        *sample = *last;
    };
    for row in samples.chunks_mut(width).filter(|row| row.contains(&NONE)) {
        let mut last = NONE;
        row.iter_mut().for_each(|sample| carry(&mut last, sample));
        row.iter_mut().rev().for_each(|sample| carry(&mut last, sample));
    }
    samples
}

/// The texels of one of a face's styles. Those that it has no room for are shown as they start.
fn texels(
    samples: &[u32],
    (style, styles): (u8, [u8; 4]),
    shades: &[Shade],
    stage: &Stage,
) -> Vec<[u8; 3]> {
    let is_shown = |other: u8| match style {
        0 => !styles.contains(&other) && !stage.lighting.styles_off.contains(&other),
        _ => other == style,
    };
    let color = |shade: &Shade| {
        let steady = if style == 0 { shade.steady } else { Vec3::ZERO };
        let shown = shade.styled().iter().filter(|(other, _)| is_shown(*other));
        shown.fold(steady, |sum, (_, color)| sum + color)
    };
    let texel = |&sample: &u32| {
        let color = shades.get(sample as usize).map_or(Vec3::ZERO, color);
        (stage.graded(color) * 128.0 + 0.5).as_u8vec3().to_array()
    };
    samples.iter().map(texel).collect()
}

/// A mesh's vertices are copied for each chart that uses them.
fn mapped(
    face: &Face,
    charts: &[&Chart],
    lit: impl Fn(usize, Vertex) -> Vertex,
    stage: &Stage,
) -> Face {
    let triangle = |facet: &u32| stage.facets[*facet as usize].triangle;
    if triangle(&charts[0].facets[0]).is_none() {
        return Face {
            vertices: face.vertices.iter().map(|&v| lit(0, v)).collect(),
            ..face.clone()
        };
    }
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for (number, chart) in charts.iter().enumerate() {
        let mut copies = FxHashMap::default();
        for first in chart.facets.iter().filter_map(triangle).map(|triangle| triangle as usize * 3)
        {
            indices.extend(face.indices[first..first + 3].iter().map(|&index| {
                *copies.entry(index).or_insert_with(|| {
                    vertices.push(lit(number, face.vertices[index as usize]));
                    vertices.len() as u32 - 1
                })
            }));
        }
    }
    Face { vertices, indices, material: face.material, part: face.part, ..Face::default() }
}

/// The lightmap, and the level's faces with their places in it.
pub(super) fn pack(
    mut shades: Vec<Shade>,
    samples: &Samples,
    stage: &Stage,
) -> Result<(Texture, Vec<Face>), Error> {
    fill_buried(&mut shades, samples);
    let faces = &stage.level.faces;
    let mut charts: Vec<Vec<&Chart>> = vec![Vec::new(); faces.len()];
    for chart in &samples.charts {
        stage.facets[chart.facets[0] as usize]
            .face
            .into_iter()
            .for_each(|f| charts[f as usize].push(chart));
    }
    // For each face its styles, and the texels of each style of each chart.
    let draw = |charts: &Vec<&Chart>| {
        let styles = styles_of(charts, &shades);
        let of_chart = |chart: &&Chart| {
            let (samples, used) = (padded(chart), styles.into_iter().filter(|&s| s != NO_STYLE));
            let maps: Vec<_> =
                used.map(|style| texels(&samples, (style, styles), &shades, stage)).collect();
            // Where the light is even, one texel does for all.
            if maps.iter().all(|map| map.iter().all(|texel| *texel == map[0])) {
                return (UVec2::ONE, maps.iter().map(|map| vec![map[0]]).collect());
            }
            (chart.size, maps)
        };
        (styles, charts.iter().map(of_chart).collect::<Vec<_>>())
    };
    let drawn: Vec<_> = charts.par_iter().map(draw).collect();

    // The first rectangle is for the faces that take no light.
    let fully_bright = (UVec2::ONE, vec![vec![[128; 3]]]);
    let rectangles = || std::iter::once(&fully_bright).chain(drawn.iter().flat_map(|face| &face.1));
    let sizes: Vec<_> =
        rectangles().map(|(size, maps)| size * UVec2::new(maps.len() as u32, 1)).collect();
    let mut atlas = Atlas::new(&sizes)?;
    for (number, (size, maps)) in rectangles().enumerate() {
        for (style, map) in (0..).zip(maps) {
            atlas.fill(number, style * size.x, size.x, map.iter().copied());
        }
    }
    let mut next = 1;
    let lit_face = |(number, face): (usize, &Face)| {
        let (charts, (styles, drawn)) = (&charts[number], &drawn[number]);
        let (first, offset) = (next, stage.lighting.part_position(face.part));
        next += charts.len();
        if charts.is_empty() {
            let (lightmap_uv, styles) =
                (atlas.uv(0, Vec2::splat(0.5)), [0, NO_STYLE, NO_STYLE, NO_STYLE]);
            let vertices =
                face.vertices.iter().map(|&v| Vertex { lightmap_uv, styles, ..v }).collect();
            return Face { vertices, ..face.clone() };
        }
        let lit = |chart: usize, vertex: Vertex| {
            let size = drawn[chart].0;
            let place = charts[chart].place(vertex.position + offset).min((size - 1).as_vec2());
            Vertex {
                lightmap_uv: atlas.uv(first + chart, place + 0.5),
                styles: *styles,
                style_step: size.x as f32 * atlas.texel_width(),
                ..vertex
            }
        };
        mapped(face, charts, lit, stage)
    };
    let faces = faces.iter().enumerate().map(lit_face).collect();
    Ok((atlas.finish()?, faces))
}
