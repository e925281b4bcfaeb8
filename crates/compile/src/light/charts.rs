//! Lays grids of texels over the faces.
//!
//! Faces that touch in one plane form a *sheet* with one grid, so that they can share texels and
//! show no seam. Each face still has its own *chart*, a rectangle of that grid, so that light need
//! not be shared across a wall that stands between two.

use super::facets::{Facet, corner_key, edges};
use super::{Lighting, Receiver};
use glam::{IVec2, UVec2, Vec2, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// The most texels along a chart; four light styles of it fit across the largest texture.
const MAX_SIDE: f32 = 2000.0;
/// The cosine of the most that a mesh's triangle may lean from its chart.
const MAX_LEAN: f32 = 0.75;
/// Texels by which a face may reach past its chart, so that rounding adds no row.
pub(super) const SLACK: f32 = 0.004;

/// Texel centres, evenly spaced in a plane.
#[derive(Debug, Clone, Copy)]
pub(super) struct Grid {
    /// At right angles and of length one.
    pub axes: [Vec3; 2],
    /// Metres along the axes to texel (0, 0).
    pub origin: Vec2,
    /// Metres between texels.
    pub step: Vec2,
}

impl Grid {
    /// Metres along the axes from texel (0, 0).
    pub fn flatten(&self, point: Vec3) -> Vec2 {
        Vec2::new(self.axes[0].dot(point), self.axes[1].dot(point)) - self.origin
    }

    /// The point of a facet's plane that flattens to this.
    pub fn raise(&self, flat: Vec2, facet: &Facet) -> Vec3 {
        let (along, up) = (flat + self.origin, self.axes[0].cross(self.axes[1]));
        let below = self.axes[0] * along.x + self.axes[1] * along.y;
        below + up * (facet.corners[0] - below).dot(facet.normal) / up.dot(facet.normal)
    }

    /// The first texel and the number of them that cover the points.
    pub fn cover(&self, points: impl Iterator<Item = Vec3>) -> (IVec2, UVec2) {
        let (min, max) = extent(points.map(|point| self.flatten(point) / self.step));
        let (first, last) = ((min + SLACK).floor(), (max - SLACK).ceil());
        (first.as_ivec2(), (last - first + 1.0).max(Vec2::ONE).as_uvec2())
    }
}

fn extent(points: impl Iterator<Item = Vec2>) -> (Vec2, Vec2) {
    points.fold((Vec2::MAX, Vec2::MIN), |(min, max), point| (min.min(point), max.max(point)))
}

#[derive(Debug, Clone)]
pub(super) struct Chart {
    /// All of one face.
    pub facets: Vec<u32>,
    pub grid: Grid,
    pub first: IVec2,
    pub size: UVec2,
    /// The sample of each texel, row by row, once those are placed.
    pub samples: Vec<u32>,
}

impl Chart {
    /// Texels from its first one.
    pub fn place(&self, point: Vec3) -> Vec2 {
        let place = self.grid.flatten(point) / self.grid.step - self.first.as_vec2();
        place.clamp(Vec2::ZERO, (self.size - 1).as_vec2())
    }
}

/// The facets of each of a sheet's charts.
type Sheet = Vec<Vec<u32>>;

fn brush_sheets(facets: &[Facet], lighting: &Lighting) -> Vec<Sheet> {
    fn root(parents: &mut [u32], mut of: u32) -> u32 {
        while parents[of as usize] != of {
            parents[of as usize] = parents[parents[of as usize] as usize];
            of = parents[of as usize];
        }
        of
    }
    let mut kinds: Vec<(Receiver, u32)> = Vec::new();
    let mut parents: Vec<u32> = (0..facets.len() as u32).collect();
    let (mut first_at, mut lit) = (FxHashMap::default(), Vec::new());
    for (number, facet) in (0..).zip(facets) {
        let coat = lighting.coat(facet.material);
        let (Some(receiver), Some(_), None) = (coat.receiver, facet.face, facet.triangle) else {
            continue;
        };
        let kind = (receiver, coat.channels);
        let kind = kinds.iter().position(|known| *known == kind).unwrap_or_else(|| {
            kinds.push(kind);
            kinds.len() - 1
        });
        let direction = (facet.normal * 509.0).round().as_i16vec3();
        for &corner in &facet.corners {
            let key = (corner_key(facet.part, corner), direction, kind);
            let other = root(&mut parents, *first_at.entry(key).or_insert(number));
            let own = root(&mut parents, number);
            parents[own.max(other) as usize] = own.min(other);
        }
        lit.push(number);
    }
    let mut rooted: Vec<_> = lit.into_iter().map(|n| (root(&mut parents, n), n)).collect();
    rooted.sort_unstable();
    let sheet = |same: &[(u32, u32)]| same.iter().map(|&(_, facet)| vec![facet]).collect();
    rooted.chunk_by(|a, b| a.0 == b.0).map(sheet).collect()
}

/// Cuts a mesh into pieces that are flat enough to be seen from one side.
fn mesh_sheets(triangles: &[u32], facets: &[Facet]) -> Vec<Sheet> {
    let facet = |place: usize| &facets[triangles[place] as usize];
    let keys = |place: usize| {
        edges(&facet(place).corners).map(|(from, to)| (corner_key(0, from), corner_key(0, to)))
    };
    let by_edge: FxHashMap<_, usize> =
        (0..triangles.len()).flat_map(|place| keys(place).map(move |key| (key, place))).collect();
    let (mut is_taken, mut sheets) = (vec![false; triangles.len()], Vec::new());
    for seed in 0..triangles.len() {
        if std::mem::replace(&mut is_taken[seed], true) {
            continue;
        }
        let (mut members, mut next) = (vec![seed], 0);
        while let Some(&member) = members.get(next) {
            next += 1;
            for &other in keys(member).filter_map(|(from, to)| by_edge.get(&(to, from))) {
                // Staying near the seed keeps a spiral ramp from coming round over itself.
                let drift = (facet(other).center() - facet(seed).center()).dot(facet(seed).normal);
                let fits =
                    facet(other).normal.dot(facet(seed).normal) > MAX_LEAN && drift.abs() < 1.0;
                if fits && !std::mem::replace(&mut is_taken[other], true) {
                    members.push(other);
                }
            }
        }
        sheets.push(vec![members.into_iter().map(|member| triangles[member]).collect()]);
    }
    sheets
}

fn charts_of(sheet: &Sheet, facets: &[Facet], texel_size: f32) -> Vec<Chart> {
    let all = || sheet.iter().flatten().map(|&facet| &facets[facet as usize]);
    let normal = facets[sheet[0][0] as usize].normal;
    // Flat walls and floors all share the world's grid, so that a flush door does not show.
    let is_on_world_grid =
        normal.abs().max_element() > 0.999_999 && all().all(|facet| facet.normals.is_empty());
    let across = if is_on_world_grid {
        Vec3::AXES[(normal.abs().max_position() + 1) % 3]
    } else {
        let sides = all().flat_map(|facet| {
            let outline = facet.outline();
            edges(&outline).map(|(from, to)| (to - from).reject_from(normal)).collect::<Vec<_>>()
        });
        let longest = sides.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        longest.and_then(Vec3::try_normalize).unwrap_or(normal.any_orthonormal_vector())
    };
    let mut grid =
        Grid { axes: [across, normal.cross(across)], origin: Vec2::ZERO, step: Vec2::ONE };
    let (min, max) = extent(all().flat_map(|facet| &facet.corners).map(|&c| grid.flatten(c)));
    grid.step = Vec2::splat(texel_size).max((max - min) / MAX_SIDE);
    if !is_on_world_grid {
        // With texels right on its edges, a face of a curve agrees with the next.
        let span = (max - min).max(Vec2::splat(1e-3));
        (grid.origin, grid.step) = (min, span / (span / grid.step - SLACK).ceil().max(Vec2::ONE));
    }
    let chart = |members: &Vec<u32>| {
        let corners = members.iter().flat_map(|&facet| &facets[facet as usize].corners);
        let (first, size) = grid.cover(corners.copied());
        Chart { facets: members.clone(), grid, first, size, samples: Vec::new() }
    };
    sheet.iter().map(chart).collect()
}

/// The charts of each sheet, and by how many times texels had to grow to keep within the limit.
/// `size_of` gives the metres along a receiver's texels.
pub(super) fn lay_out(
    facets: &[Facet],
    lighting: &Lighting,
    size_of: impl Fn(Receiver) -> f32 + Sync,
) -> (Vec<Vec<Chart>>, f32) {
    let receiver = |facet: u32| lighting.coat(facets[facet as usize].material).receiver;
    let triangles: Vec<u32> = (0..facets.len() as u32)
        .filter(|&facet| facets[facet as usize].triangle.and(receiver(facet)).is_some())
        .collect();
    let meshes = triangles.chunk_by(|&a, &b| facets[a as usize].face == facets[b as usize].face);
    let mut sheets = brush_sheets(facets, lighting);
    sheets.extend(meshes.flat_map(|mesh| mesh_sheets(mesh, facets)));

    let (limit, mut growth) = (lighting.max_texels.min(Lighting::MAX_TEXELS) as f64, 1.0);
    let mut before = f64::MAX;
    loop {
        let of_sheet = |sheet: &Sheet| {
            charts_of(sheet, facets, size_of(receiver(sheet[0][0]).unwrap_or_default()) * growth)
        };
        let charts: Vec<Vec<Chart>> = sheets.par_iter().map(of_sheet).collect();
        let texels: f64 =
            charts.iter().flatten().map(|c| c.size.as_dvec2().element_product()).sum();
        // Every face needs four, however large they are.
        let is_least = texels > before * 0.98 && texels <= facets.len() as f64 * 9.0;
        if texels <= limit || is_least {
            return (charts, growth);
        }
        growth *= ((texels / limit).sqrt() as f32).max(1.1);
        before = texels;
    }
}
