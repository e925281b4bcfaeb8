//! The light of point, spot and surface lights.

use super::facets::Facet;
use super::points::{Point, bounds, rays_from};
use super::tracer::{FAR, LANES, Rays, Viewer, lanes};
use super::{Cone, Emitter, Falloff, Lamp, Lighting, Shine, Stage};
use crate::Error;
use embrasure_scene::convex::{DPlane, Polygon};
use embrasure_scene::{Aabb, Bvh, Contents, PvsRow, sphere_directions};
use glam::{DVec3, Vec3};
use smallvec::SmallVec;

/// Metres within which a lamp that is sunk in a wall is brought out of it.
const NUDGE: f32 = 2.0 / 32.0;
/// Metres. An emitter's face is not cut where that would leave less than this.
const LEAST_PIECE: f64 = 8.0 / 32.0;

/// A lamp with no size, ready to be tested against many points.
pub(super) struct Bulb {
    pub lamp: Lamp,
    /// The cone's axis, the cosine at its edge, and how fast it brightens with the cosine.
    beam: Option<(Vec3, f32, f32)>,
    /// Metres beyond which it is too faint to matter.
    reach: f32,
    cell: Option<u32>,
}

impl Bulb {
    fn new(mut lamp: Lamp, stage: &Stage) -> Self {
        let mut rays = Rays::from(std::iter::repeat_n(lamp.position, 6));
        for (lane, axis) in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).enumerate() {
            // From a little way back, to find a surface that it lies right in.
            (0..3).for_each(|n| rays.origin[n][lane] -= axis[n] * 0.002);
            rays.aim(lane, axis, NUDGE);
        }
        let hits = stage.tracer.nearest(&rays, Viewer { part: 0, channels: lamp.shadow_channels });
        if let Some(lane) = lanes(hits.backs).find(|&lane| stage.is_skin(hits.facet[lane])) {
            lamp.position = rays.at(lane, NUDGE + 0.002);
        }
        let times_too_faint =
            lamp.shine.color.abs().max_element() / lamp.faintest.max(stage.quality.faintest);
        let reach = match lamp.falloff {
            Falloff::Linear(reach) => reach,
            Falloff::Inverse(unit) => unit * times_too_faint,
            Falloff::InverseSquare(unit) | Falloff::SoftInverseSquare(unit) => {
                unit * times_too_faint.sqrt()
            }
            Falloff::None | Falloff::Minimum => FAR,
        };
        let beam = lamp.cone.map(|Cone { direction, inner, outer }| {
            (direction, outer.cos(), (inner.cos() - outer.cos()).max(1e-6).recip())
        });
        let cell = stage.cell_at(lamp.position).filter(|_| lamp.shadow_channels & 1 == 1);
        Self { lamp, beam, reach: reach.clamp(0.0, FAR), cell }
    }

    /// The share of its light that gets to a point, if nothing is in the way.
    #[inline]
    fn strength(&self, toward: Vec3, distance: f32) -> f32 {
        let distance = distance.max(self.lamp.core);
        let faded = match self.lamp.falloff {
            Falloff::Linear(reach) => 1.0 - distance / reach,
            Falloff::Inverse(unit) => unit / distance,
            Falloff::InverseSquare(unit) => (unit / distance).powi(2),
            Falloff::SoftInverseSquare(unit) => (unit / (distance + unit)).powi(2),
            Falloff::None | Falloff::Minimum => 1.0,
        };
        self.beam.map_or(faded, |(axis, edge, rate)| {
            faded * ((-axis.dot(toward) - edge) * rate).clamp(0.0, 1.0)
        })
    }
}

/// Cuts a polygon along the planes of a grid.
fn diced(polygon: Polygon, spacing: f64) -> Vec<Polygon> {
    let (mut pending, mut pieces) = (vec![polygon], Vec::new());
    while let Some(polygon) = pending.pop() {
        let Aabb { min, max } = polygon.bounds();
        let cut = (0..3).find_map(|axis| {
            let (min, max) = (f64::from(min[axis]), f64::from(max[axis]));
            let offset = ((min + max) / 2.0 / spacing).round() * spacing;
            let is_worth_it = (offset - min).min(max - offset) >= LEAST_PIECE.min(spacing / 4.0);
            is_worth_it.then_some(DPlane { normal: DVec3::AXES[axis], offset })
        });
        match cut {
            Some(plane) => {
                pending.extend(polygon.split(&plane, 0.0).into_iter().filter(|p| p.0.len() > 2))
            }
            None => pieces.push(polygon),
        }
    }
    pieces
}

fn copies(emitter: &Emitter, facet: &Facet, stage: &Stage) -> Vec<Lamp> {
    let copy = |piece: Polygon| {
        let mut lamp = emitter.lamp;
        lamp.position = piece.center().as_vec3() + facet.normal * emitter.offset;
        if emitter.by_area {
            lamp.shine.color *= piece.area() as f32;
            lamp.core = lamp.core.max(emitter.spacing / 2.0);
            let outer = std::f32::consts::FRAC_PI_2;
            lamp.cone = Some(Cone { direction: facet.normal, inner: 0.0, outer });
        } else if emitter.aims {
            lamp.cone = lamp.cone.map(|cone| Cone { direction: facet.normal, ..cone });
        }
        lamp
    };
    // A liquid's surface is there twice, once for each side.
    let contents = stage.level.tree.leaf_at(facet.center() + facet.normal * 0.01).contents;
    let is_underside = (Contents::Water..=Contents::Lava).contains(&contents)
        && stage.receiver(facet.material).two_sided;
    if is_underside {
        return Vec::new();
    }
    let polygon = Polygon::from_corners(&facet.outline());
    // Maps are tuned to compilers that first cut wide faces up, and so set their lights closer.
    let is_wide = polygon.bounds().half_size().max_element() > emitter.spacing * 0.94;
    let spacing = emitter.spacing * if is_wide && !emitter.by_area { 0.75 } else { 1.0 };
    diced(polygon, spacing.into()).into_iter().map(copy).collect()
}

/// Joins the copies on a glowing surface that are near each other and face much the same way, as a
/// curve has many small triangles.
fn joined(copies: Vec<Lamp>, spacing: f32) -> Vec<Lamp> {
    let mut groups = std::collections::BTreeMap::<_, Vec<Lamp>>::new();
    for copy in copies {
        let side = copy.cone.map(|cone| (cone.direction * 1.3).round().as_i8vec3().to_array());
        groups
            .entry(((copy.position / spacing).floor().as_ivec3().to_array(), side))
            .or_default()
            .push(copy);
    }
    let join = |group: Vec<Lamp>| {
        let middle = group.iter().map(|copy| copy.position).sum::<Vec3>() / group.len() as f32;
        let off = |copy: &&Lamp| copy.position.distance_squared(middle);
        // The mean itself may lie inside a curve.
        let mut lamp = *group.iter().min_by(|a, b| off(a).total_cmp(&off(b))).unwrap_or(&group[0]);
        lamp.shine.color = group.iter().map(|copy| copy.shine.color).sum();
        lamp
    };
    groups.into_values().map(join).collect()
}

/// The points that stand for a lamp: on a spiral through its ball.
fn points_of(lamp: Lamp) -> impl Iterator<Item = Lamp> {
    let count = if lamp.radius > 0.0 { lamp.samples.max(1) } else { 1 };
    (0..).zip(sphere_directions(count)).map(move |(number, direction): (u32, Vec3)| {
        let depth = if count > 1 { (number as f32 * 0.618_034 + 0.5).fract().cbrt() } else { 0.0 };
        let share = if lamp.falloff == Falloff::Minimum { 1.0 } else { (count as f32).recip() };
        let shine = Shine { color: lamp.shine.color * share, ..lamp.shine };
        Lamp { position: lamp.position + direction * depth * lamp.radius, shine, ..lamp }
    })
}

/// Every lamp of a level, and every copy.
pub(super) fn bulbs(stage: &Stage) -> Result<Vec<Bulb>, Error> {
    let check = |count: f64| Error::check_limit("lights", count as usize, Lighting::MAX_LAMPS);
    let mut lamps = stage.lighting.lamps.clone();
    for emitter in &stage.lighting.emitters {
        let emits =
            |facet: &&Facet| facet.face.is_some() && emitter.materials.contains(&facet.material);
        let mut own = Vec::new();
        for facet in stage.facets.iter().filter(emits) {
            let span = Aabb::around(facet.corners.iter().copied()).half_size().length();
            let least = (facet.area() / emitter.spacing).max(span) / emitter.spacing;
            check((lamps.len() + own.len()) as f64 + f64::from(least))?;
            own.extend(copies(emitter, facet, stage));
        }
        lamps.extend(if emitter.by_area { joined(own, emitter.spacing) } else { own });
    }
    for lamp in &mut lamps {
        lamp.samples = lamp.samples.min(stage.quality.lamp_samples);
    }
    check(
        lamps.iter().map(|lamp| if lamp.radius > 0.0 { lamp.samples.into() } else { 1.0 }).sum(),
    )?;
    Ok(lamps.into_iter().flat_map(points_of).map(|lamp| Bulb::new(lamp, stage)).collect())
}

/// Some bulbs, indexed by where they reach.
pub(super) struct Lamps<'a> {
    bulbs: Vec<&'a Bulb>,
    index: Bvh,
}

impl<'a> Lamps<'a> {
    pub fn new(all: &'a [Bulb], takes: impl Fn(&Lamp) -> bool) -> Self {
        let bulbs: Vec<_> =
            all.iter().filter(|bulb| bulb.reach > 0.0 && takes(&bulb.lamp)).collect();
        let boxes = bulbs.iter().map(|bulb| Aabb::around([bulb.lamp.position]).grown(bulb.reach));
        Self { index: Bvh::new(boxes), bulbs }
    }

    pub fn is_empty(&self) -> bool {
        self.bulbs.is_empty()
    }

    /// Calls `arrive` for each bulb that a point sees, with the point's place in the tile, the light,
    /// how much of that it takes, and where from.
    pub fn shine(
        &self,
        tile: &[Point],
        stage: &Stage,
        mut arrive: impl FnMut(usize, &Shine, f32, Vec3),
    ) {
        let (viewer, around) = (tile[0].viewer, bounds(tile));
        let rows: Option<SmallVec<PvsRow, 16>> = stage.seen_from(tile);
        let may_reach = |bulb: &&Bulb| {
            bulb.lamp.channels & viewer.channels != 0
                && around.distance(bulb.lamp.position) < bulb.reach
                && bulb
                    .cell
                    .zip(rows.as_ref())
                    .is_none_or(|(cell, rows)| rows.iter().any(|row| row.has(cell)))
        };
        let near = self.index.touching(around).map(|number| self.bulbs[number as usize]);
        let near: Vec<&Bulb> = near.filter(may_reach).collect();
        for (first, packet) in (0..).step_by(LANES).zip(tile.chunks(LANES)) {
            let (mut rays, around) = (rays_from(packet), bounds(packet));
            for bulb in near.iter().filter(|bulb| around.distance(bulb.lamp.position) < bulb.reach)
            {
                let (lamp, mut amounts, mut lit) = (&bulb.lamp, [0.0; LANES], 0);
                rays.clear();
                for (lane, point) in packet.iter().enumerate() {
                    let way = lamp.position - point.position;
                    let distance = way.length().max(0.01);
                    let toward = way * distance.recip();
                    let facing = point.facing(toward, lamp.shine.angle_scale);
                    amounts[lane] = facing * bulb.strength(toward, distance);
                    if amounts[lane] > 0.0 && distance < bulb.reach {
                        rays.aim(lane, toward, distance - 0.002);
                        lit |= 1 << lane;
                    }
                }
                if lit != 0 {
                    lit &= !stage
                        .tracer
                        .blocked(&rays, Viewer { channels: lamp.shadow_channels, ..viewer });
                }
                for lane in lanes(lit) {
                    arrive(first + lane, &lamp.shine, amounts[lane], rays.direction(lane));
                }
            }
        }
    }
}
