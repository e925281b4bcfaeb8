//! Chooses where on the faces each texel's light is measured.
//!
//! A texel whose centre is off its face is measured at the nearest point on it, so no edge takes its
//! light from inside a wall. The charts of a sheet share one sample for a texel, unless something
//! stands between them.

use super::Stage;
use super::charts::{Chart, Grid, SLACK};
use super::facets::{Corners, Facet, edges};
use super::points::{Point, Tiles, rays_from};
use super::tracer::{FAR, LANES, Rays, lanes};
use crate::Error;
use embrasure_scene::Contents;
use embrasure_scene::convex::{DPlane, Polygon};
use glam::{IVec2, Vec2, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// Metres that samples keep from the edges of their faces, where other walls may stand.
pub(super) const INSET: f32 = 0.5 / 32.0;
/// Metres in front of their faces.
const LIFT: f32 = 0.25 / 32.0;
/// The same on a curve, along its smoothed normal, so that the two sides of a ridge are shadowed alike.
const CURVED_LIFT: f32 = 1.5 / 32.0;
pub(super) const NONE: u32 = u32::MAX;

pub(super) struct Samples {
    pub points: Vec<Point>,
    /// The samples before and after each one, across and then down.
    pub links: Vec<[[u32; 2]; 2]>,
    /// Whether each is inside something. Those are in no tile, and borrow their neighbours' light.
    pub is_buried: Vec<bool>,
    pub tiles: Tiles,
    pub charts: Vec<Chart>,
}

/// The point of a facet that stands for a texel.
#[derive(Clone, Copy)]
struct Spot {
    facet: u32,
    flat: Vec2,
    /// Metres squared from the texel's centre.
    error: f32,
}

/// The outline with its edges moved in, or else a small one round the middle.
fn inset(facet: &Facet, outline: &[Vec3]) -> Corners<Vec3> {
    let cut = |polygon: Polygon, (from, to): (Vec3, Vec3)| {
        let normal = (to - from).cross(facet.normal).as_dvec3().try_normalize()?;
        polygon
            .behind(&DPlane { normal, offset: normal.dot(from.as_dvec3()) - f64::from(INSET) }, 0.0)
    };
    match edges(outline).try_fold(Polygon::from_corners(outline), cut) {
        Some(polygon) if polygon.0.len() >= 3 => polygon.0.iter().map(|c| c.as_vec3()).collect(),
        _ => outline.iter().map(|corner| corner.lerp(facet.center(), 0.5)).collect(),
    }
}

fn nearest_in(polygon: &[Vec2], point: Vec2) -> Vec2 {
    let behind = edges(polygon).filter(|&(from, to)| (to - from).perp_dot(point - from) < 0.0);
    let on_edge = |(from, to): (Vec2, Vec2)| {
        from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0))
    };
    let by_distance =
        |a: &Vec2, b: &Vec2| a.distance_squared(point).total_cmp(&b.distance_squared(point));
    behind.map(on_edge).min_by(by_distance).unwrap_or(point)
}

fn texels(first: IVec2, size: glam::UVec2) -> impl Iterator<Item = IVec2> {
    (0..size.y as i32).flat_map(move |y| (0..size.x as i32).map(move |x| first + IVec2::new(x, y)))
}

/// A spot for each texel that filtering may read on the chart's facets.
fn spots(chart: &Chart, facets: &[Facet]) -> Vec<Option<Spot>> {
    let (grid, mut spots) = (&chart.grid, vec![None; chart.size.element_product() as usize]);
    for &number in &chart.facets {
        let facet = &facets[number as usize];
        let flatten = |corners: &[Vec3]| corners.iter().map(|&c| grid.flatten(c)).collect();
        let outline = facet.outline();
        let [outer, inner]: [Corners<Vec2>; 2] =
            [flatten(&outline), flatten(&inset(facet, &outline))];
        let (first, size) = grid.cover(facet.corners.iter().copied());
        for texel in texels(first, size) {
            let center = texel.as_vec2() * grid.step;
            let is_within_reach = |(from, to): (Vec2, Vec2)| {
                let outward = -(to - from).perp();
                outward.dot(center - from) <= outward.abs().dot(grid.step) * (1.0 - SLACK)
            };
            if edges(&outer).all(is_within_reach) {
                let flat = nearest_in(&inner, center);
                let spot = Spot { facet: number, flat, error: flat.distance_squared(center) };
                let place = (texel - chart.first).max(IVec2::ZERO).as_uvec2().min(chart.size - 1);
                let known: &mut Option<Spot> =
                    &mut spots[(place.y * chart.size.x + place.x) as usize];
                *known = known.filter(|known| known.error <= spot.error).or(Some(spot));
            }
        }
    }
    spots
}

/// A spot's position, and the normal that light sees there.
fn lifted(spot: Spot, grid: &Grid, stage: &Stage) -> (Vec3, Vec3) {
    let facet = &stage.facets[spot.facet as usize];
    let on_face = grid.raise(spot.flat, facet);
    let normal = facet.normal_at(on_face);
    let is_curved = !facet.normals.is_empty() && normal.dot(facet.normal) > 0.0;
    // In a valley the normal leans away from the next face, and on a ridge over the edge.
    let lift = if is_curved { normal * CURVED_LIFT } else { Vec3::ZERO };
    (on_face + facet.normal * LIFT + lift, normal)
}

fn point(spot: Spot, texel: IVec2, grid: &Grid, stage: &Stage) -> Point {
    let (facet, (position, normal)) =
        (&stage.facets[spot.facet as usize], lifted(spot, grid, stage));
    Point {
        normal,
        flat_normal: facet.normal,
        viewer: stage.viewer(facet),
        material: facet.material,
        spacing: grid.step.max_element(),
        phase: (texel.y & 3) as u8 * 4 + (texel.x & 3) as u8,
        two_sided: stage.receiver(facet.material).two_sided,
        ..Point::in_air(position, stage.cell_at(position))
    }
}

/// Gives a sheet's charts their samples, numbered from 0.
fn place(charts: &mut [Chart], stage: &Stage) -> Vec<Point> {
    let grid = charts[0].grid;
    let all: Vec<Vec<Option<Spot>>> = charts.iter().map(|c| spots(c, &stage.facets)).collect();
    let of_chart = |chart: &Chart, number: usize| {
        let numbered = texels(chart.first, chart.size).zip(&all[number]).enumerate();
        numbered.filter_map(|(place, (texel, spot))| Some((place, texel, (*spot)?)))
    };
    let mut shared: FxHashMap<IVec2, (Spot, u32)> = FxHashMap::default();
    for (_, texel, spot) in charts.iter().zip(0..).flat_map(|(chart, n)| of_chart(chart, n)) {
        let best = &mut shared.entry(texel).or_insert((spot, NONE)).0;
        if spot.error < best.error {
            *best = spot;
        }
    }
    let mut points = Vec::with_capacity(shared.len());
    for (number, chart) in charts.iter_mut().enumerate() {
        chart.samples = vec![NONE; all[number].len()];
        let mut borrowed = Vec::new();
        for (place, texel, own) in of_chart(chart, number) {
            let (best, sample) = shared.entry(texel).or_insert((own, NONE));
            if *sample == NONE {
                *sample = points.len() as u32;
                points.push(point(*best, texel, &grid, stage));
            }
            chart.samples[place] = *sample;
            if best.facet != own.facet {
                borrowed.push((place, texel, own));
            }
        }
        let viewer = stage.viewer(&stage.facets[chart.facets[0] as usize]);
        for packet in borrowed.chunks(LANES) {
            let mut rays =
                Rays::from(packet.iter().map(|&(_, _, own)| lifted(own, &grid, stage).0));
            for (lane, &(place, ..)) in packet.iter().enumerate() {
                let way = points[chart.samples[place] as usize].position - rays.at(lane, 0.0);
                rays.aim(lane, way.normalize_or_zero(), way.length());
            }
            for (place, texel, own) in lanes(stage.tracer.blocked(&rays, viewer)).map(|n| packet[n])
            {
                chart.samples[place] = points.len() as u32;
                points.push(point(own, texel, &grid, stage));
            }
        }
    }
    points
}

/// A point is inside something if it sees the backs of its faces.
fn find_buried(tile: &[Point], is_buried: &mut [bool], stage: &Stage) {
    const LOOKS: [[f32; 3]; 4] =
        [[0.8, 0.52, 0.3], [-0.52, 0.8, 0.3], [-0.72, -0.48, 0.5], [0.33, -0.5, 0.8]];
    for (packet, is_buried) in tile.chunks(LANES).zip(is_buried.chunks_mut(LANES)) {
        let (mut rays, mut backs) = (rays_from(packet), [0; LANES]);
        for (number, [x, y, z]) in LOOKS.into_iter().enumerate() {
            if number == LOOKS.len() - 1 && backs == [0; LANES] {
                break;
            }
            for (lane, point) in packet.iter().enumerate() {
                let (across, down) = point.flat_normal.any_orthonormal_pair();
                rays.aim(lane, across * x + down * y + point.flat_normal * z, FAR);
            }
            let hits = stage.tracer.nearest(&rays, packet[0].viewer);
            lanes(hits.backs).for_each(|n| backs[n] += u32::from(stage.is_skin(hits.facet[n])));
        }
        for ((is_buried, point), backs) in is_buried.iter_mut().zip(packet).zip(backs) {
            let is_in_wall = || {
                stage.lighting.trusts_pvs
                    && point.cell.is_none()
                    && stage.level.tree.leaf_at(point.position).contents >= Contents::Sky
            };
            *is_buried = backs >= 2 || is_in_wall();
        }
    }
}

impl Samples {
    pub fn new(mut sheets: Vec<Vec<Chart>>, stage: &Stage) -> Result<Self, Error> {
        let of_sheet =
            |charts: &mut Vec<Chart>| stage.progress.check().map(|()| place(charts, stage));
        let placed: Vec<_> = sheets.par_iter_mut().map(of_sheet).collect::<Result<_, _>>()?;
        let mut points = Vec::with_capacity(placed.iter().map(Vec::len).sum());
        for (charts, own) in sheets.iter_mut().zip(placed) {
            let samples = charts.iter_mut().flat_map(|chart| &mut chart.samples);
            samples.filter(|s| **s != NONE).for_each(|sample| *sample += points.len() as u32);
            points.extend(own);
        }
        let charts: Vec<Chart> = sheets.into_iter().flatten().collect();

        let mut links = vec![[[NONE; 2]; 2]; points.len()];
        for chart in &charts {
            let width = chart.size.x as usize;
            for (place, &sample) in chart.samples.iter().enumerate().filter(|(_, s)| **s != NONE) {
                let across = chart.samples.get(place + 1).filter(|_| (place + 1) % width != 0);
                for (axis, next) in
                    [across, chart.samples.get(place + width)].into_iter().enumerate()
                {
                    let Some(&next) = next.filter(|next| **next != NONE) else { continue };
                    for (from, side, to) in [(sample, 1, next), (next, 0, sample)] {
                        let link = &mut links[from as usize][axis][side];
                        *link = to.min(*link);
                    }
                }
            }
        }
        let mut tiles = Tiles::of_all(&points);
        let is_buried =
            tiles.map(&points, stage.progress, |tile, out| find_buried(tile, out, stage))?;
        tiles.retain(|sample| !is_buried[sample as usize]);
        Ok(Self { points, links, is_buried, tiles, charts })
    }

    /// Whether it exists and is in the open.
    pub fn is_live(&self, sample: u32) -> bool {
        self.is_buried.get(sample as usize) == Some(&false)
    }

    /// A sample's two neighbours along an axis, with itself for any that is missing.
    pub fn neighbours(&self, sample: usize, axis: usize) -> [usize; 2] {
        self.links[sample][axis]
            .map(|other| if self.is_live(other) { other as usize } else { sample })
    }

    /// Takes the mean over each repeat of a pattern of `period` texels, which is 1, 2 or 4. `mix`
    /// gives a weighted sum.
    pub fn blur<T: Send + Sync>(
        &self,
        mut values: Vec<T>,
        period: u8,
        mix: impl Fn([(&T, f32); 3]) -> T + Sync,
    ) -> Vec<T> {
        // The two together weigh five texels as 1, 2, 2, 2, 1.
        for side in [0.25, 0.5].into_iter().take(period.ilog2() as usize) {
            for axis in 0..2 {
                let blurred = |sample: usize| {
                    let [before, after] = self.neighbours(sample, axis).map(|other| &values[other]);
                    mix([(before, side), (&values[sample], 1.0 - side * 2.0), (after, side)])
                };
                values = (0..values.len()).into_par_iter().map(blurred).collect();
            }
        }
        values
    }
}
