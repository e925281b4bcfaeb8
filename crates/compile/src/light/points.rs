//! Points at which light is measured, and their grouping into neighbourhoods that share rays' work.

use super::tracer::{LANES, Rays, Viewer};
use crate::{Error, Progress};
use embrasure_scene::Aabb;
use glam::Vec3;
use rayon::prelude::*;

/// The most points in a tile.
const TILE: usize = LANES * 4;

#[derive(Debug, Clone, Copy)]
pub(super) struct Point {
    /// A little in front of its surface.
    pub position: Vec3,
    /// What light sees; zero for a point in the air, which faces every way.
    pub normal: Vec3,
    /// That of the facet itself.
    pub flat_normal: Vec3,
    pub viewer: Viewer,
    pub material: u32,
    pub cell: Option<u32>,
    /// Metres to the next one.
    pub spacing: f32,
    /// Ambient occlusion, 0 to 1.
    pub occlusion: f32,
    /// Its texel's place in a repeating pattern of four by four, row by row.
    pub phase: u8,
    pub two_sided: bool,
}

impl Point {
    /// A point of the world in the air.
    pub fn in_air(position: Vec3, cell: Option<u32>) -> Self {
        Self {
            position,
            normal: Vec3::ZERO,
            flat_normal: Vec3::ZERO,
            viewer: Viewer::WORLD,
            material: 0,
            cell,
            spacing: 0.0,
            occlusion: 0.0,
            phase: 0,
            two_sided: false,
        }
    }

    /// The share of a light that it takes from a direction; 0 from behind.
    #[inline]
    pub fn facing(&self, toward: Vec3, angle_scale: f32) -> f32 {
        let cosine = self.normal.dot(toward);
        match () {
            _ if self.normal == Vec3::ZERO => 1.0,
            _ if cosine >= 0.0 || self.two_sided => 1.0 - angle_scale + angle_scale * cosine.abs(),
            _ if self.normal == self.flat_normal => 0.0,
            // Cut off at once, it would draw a jagged line round a curve.
            _ => (1.0 - angle_scale) * (1.0 + cosine * 8.0).max(0.0),
        }
    }
}

pub(super) fn rays_from(packet: &[Point]) -> Rays {
    Rays::from(packet.iter().map(|point| point.position))
}

pub(super) fn bounds(points: &[Point]) -> Aabb {
    Aabb::around(points.iter().map(|point| point.position))
}

/// Some points, in tiles of near ones that have the same viewer and face much the same way. So are
/// the packets of [`LANES`] points that a tile is cut into.
pub(super) struct Tiles(Vec<Vec<u32>>);

/// Halves the points along their longest side, again and again, into whole tiles and packets.
fn gather(points: &mut [(Vec3, u32)]) {
    if points.len() <= LANES {
        return;
    }
    let axis = Aabb::around(points.iter().map(|point| point.0)).half_size().max_position();
    let unit = if points.len() > TILE { TILE } else { LANES };
    let middle = points.len().div_ceil(unit) / 2 * unit;
    points.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = points.split_at_mut(middle);
    if low.len() > 4096 {
        rayon::join(|| gather(low), || gather(high));
    } else {
        [low, high].into_iter().for_each(gather);
    }
}

impl Tiles {
    pub fn new(points: &[Point], wanted: impl Iterator<Item = u32>) -> Self {
        let mut kinds = std::collections::BTreeMap::<_, Vec<_>>::new();
        for number in wanted {
            let Point { position, normal, viewer, .. } = points[number as usize];
            let side = (normal * 1.3).round().as_i8vec3().to_array();
            kinds.entry((viewer.part, viewer.channels, side)).or_default().push((position, number));
        }
        kinds.par_iter_mut().for_each(|(_, kind)| gather(kind));
        let tiles = kinds.values().flat_map(|kind| kind.chunks(TILE));
        Self(tiles.map(|tile| tile.iter().map(|point| point.1).collect()).collect())
    }

    /// Of all of the points.
    pub fn of_all(points: &[Point]) -> Self {
        Self::new(points, 0..points.len() as u32)
    }

    /// Keeps only the points that pass.
    pub fn retain(&mut self, keep: impl Fn(u32) -> bool) {
        self.0.iter_mut().for_each(|tile| tile.retain(|&point| keep(point)));
        self.0.retain(|tile| !tile.is_empty());
    }

    /// A value for each point, which `work` fills in a tile at a time. Points that are in no tile
    /// get the default. It advances the progress by the number of points.
    pub fn map<T: Default + Clone + Send>(
        &self,
        points: &[Point],
        progress: &Progress,
        work: impl Fn(&[Point], &mut [T]) + Sync,
    ) -> Result<Vec<T>, Error> {
        let of_tile = |tile: &Vec<u32>| {
            let own: Vec<Point> = tile.iter().map(|&number| points[number as usize]).collect();
            let mut values = vec![T::default(); tile.len()];
            work(&own, &mut values);
            progress.advance_by(tile.len()).map(|()| values)
        };
        let found: Vec<Vec<T>> =
            self.0.par_iter().with_max_len(8).map(of_tile).collect::<Result<_, _>>()?;
        let mut all = vec![T::default(); points.len()];
        for (&number, value) in self.0.iter().flatten().zip(found.into_iter().flatten()) {
            all[number as usize] = value;
        }
        Ok(all)
    }
}
