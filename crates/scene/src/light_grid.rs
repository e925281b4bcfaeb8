//! Baked light at points in open space, for the objects there.

use crate::{Aabb, Contents, Invalid, Level, Shape, Source, require};
use glam::{UVec3, Vec2, Vec3};
use std::sync::{Arc, OnceLock};

/// The baked light at a point, in the units of a lightmap: 1 leaves a colour as it is.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct BakedLight {
    /// What comes from all sides.
    pub ambient: Vec3,
    /// What a surface gets on top by facing `direction`.
    pub directed: Vec3,
    /// Towards the light that dominates; of length one.
    pub direction: Vec3,
}

impl BakedLight {
    /// Sums lights, each given by its colour and the direction towards it.
    pub fn from_lights(lights: impl Iterator<Item = (Vec3, Vec3)> + Clone) -> Self {
        // The square favours the strongest, as a mean of two lamps points at neither.
        let pull =
            lights.clone().map(|(color, toward)| toward * color.element_sum().max(0.0).powi(2));
        let mut sum =
            Self { direction: pull.sum::<Vec3>().normalize_or(Vec3::Y), ..Self::default() };
        for (color, toward) in lights {
            let share = toward.dot(sum.direction).max(0.0);
            sum.directed += color * share * 0.7;
            sum.ambient += color * (0.4 - share * 0.1);
        }
        sum
    }

    /// The form that a grid stores: ambient and directed light with 128 for 1, then the angle down
    /// from +Y and the one round from +X towards +Z, in 255ths of a turn. It is never all zeros.
    pub fn to_bytes(self) -> [u8; 8] {
        let [[r, g, b], [dr, dg, db]] = [self.ambient, self.directed].map(|color| {
            (color / (color.max_element() * 0.5).max(1.0) * 128.0 + 0.5).as_u8vec3().to_array()
        });
        let Vec3 { x, y, z } = self.direction;
        let turns = |radians: f32| (radians / std::f32::consts::TAU).rem_euclid(1.0) * 255.0;
        let (down, round) = (turns(y.clamp(-1.0, 1.0).acos()), turns(z.atan2(x)));
        [
            r,
            g,
            b,
            dr,
            dg,
            db,
            down.round() as u8,
            if round < 0.5 { 255 } else { round.round() as u8 },
        ]
    }

    fn from_bytes(bytes: [u8; 8]) -> Self {
        let [r, g, b, dr, dg, db, down, round] = bytes.map(f32::from);
        let [down, round] =
            [down, round].map(|n| Vec2::from_angle(n * std::f32::consts::TAU / 255.0));
        Self {
            ambient: Vec3::new(r, g, b) / 128.0,
            directed: Vec3::new(dr, dg, db) / 128.0,
            direction: Vec3::new(round.x * down.y, down.x, round.y * down.y),
        }
    }
}

/// Baked light at evenly spaced points. Clones share it.
#[derive(Debug, Clone, PartialEq)]
pub struct LightGrid {
    origin: Vec3,
    step: Vec3,
    size: UVec3,
    points: Arc<Vec<OnceLock<[u8; 8]>>>,
}

impl LightGrid {
    /// The most points in a grid.
    pub const MAX_POINTS: u64 = 1 << 24;
    /// A point that is inside a wall.
    pub const BURIED: [u8; 8] = [0; 8];

    /// A grid of `size` points, `step` metres apart, with x counting fastest and z slowest. Points
    /// are as [`BakedLight::to_bytes`] gives them. Those that are left out are worked out from the
    /// level's lightmaps when they are first needed.
    pub fn new(
        (origin, step, size): (Vec3, Vec3, UVec3),
        points: impl IntoIterator<Item = [u8; 8]>,
    ) -> Result<Self, Invalid> {
        let count = size.as_dvec3().element_product();
        require!(
            (1.0..=Self::MAX_POINTS as f64).contains(&count)
                && (origin + step).is_finite()
                && step.min_element() > 0.0,
            "a light grid needs 1 to {} points, some way apart",
            Self::MAX_POINTS
        );
        let all = points.into_iter().map(OnceLock::from).chain(std::iter::repeat(OnceLock::new()));
        Ok(Self { origin, step, size, points: Arc::new(all.take(count as usize).collect()) })
    }

    /// The origin, step and size of a grid that covers the box with at most `most` points, no closer
    /// than `step` metres.
    pub fn layout_for(bounds: Aabb, step: f32, most: u32) -> (Vec3, Vec3, UVec3) {
        let size = |step: f32| (bounds.half_size().max(Vec3::ZERO) * 2.0 / step).ceil() + 1.0;
        let mut steps = std::iter::successors(Some(step), |step| Some(step * 1.25)).take(256);
        let step = steps.find(|&step| size(step).element_product() <= most as f32).unwrap_or(step);
        // Off the round numbers, where walls are.
        (bounds.min + step * 0.27, Vec3::splat(step), size(step).as_uvec3())
    }

    /// Its origin, step and size.
    pub fn layout(&self) -> (Vec3, Vec3, UVec3) {
        (self.origin, self.step, self.size)
    }

    /// The points that are known so far.
    pub fn points(&self) -> impl Iterator<Item = [u8; 8]> {
        self.points.iter().map_while(|point| point.get().copied())
    }
}

/// `count` directions that are spread evenly over a sphere, from the top down.
pub fn sphere_directions(count: u32) -> impl Iterator<Item = Vec3> + Clone {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    (0..count).map(move |number| {
        let y = 1.0 - (number as f32 + 0.5) * 2.0 / count as f32;
        let round = Vec2::from_angle(number as f32 * GOLDEN_ANGLE) * (1.0 - y * y).sqrt();
        Vec3::new(round.x, y, round.y)
    })
}

impl Level {
    /// The baked light at a point, from the nearest grid points that no wall parts from it. None if
    /// the level has no light grid.
    pub fn light_at(&self, point: Vec3) -> Option<BakedLight> {
        let grid = self.light_grid.as_ref()?;
        let place =
            ((point - grid.origin) / grid.step).max(Vec3::ZERO).min((grid.size - 1).as_vec3());
        let (mut sum, mut total) = (BakedLight::default(), 0.0);
        for corner in 0..8 {
            let at = place.as_uvec3() + UVec3::new(corner & 1, corner >> 1 & 1, corner >> 2);
            let at = at.min(grid.size - 1);
            let position = grid.origin + at.as_vec3() * grid.step;
            let stored = &grid.points[((at.z * grid.size.y + at.y) * grid.size.x + at.x) as usize];
            let bytes = *stored.get_or_init(|| self.light_from_lightmaps(position));
            if bytes != LightGrid::BURIED {
                let nearness = (1.0 - (place - at.as_vec3()).abs()).element_product().max(1e-4);
                // Those behind a wall count only if there are no others.
                let weight =
                    nearness * if self.tree.is_open_between(point, position) { 1.0 } else { 1e-7 };
                let light = BakedLight::from_bytes(bytes);
                sum.ambient += light.ambient * weight;
                sum.directed += light.directed * weight;
                sum.direction += light.direction * weight * (light.directed.element_sum() + 1e-3);
                total += weight;
            }
        }
        if total == 0.0 {
            return Some(BakedLight::from_bytes(self.light_from_lightmaps(point)));
        }
        Some(BakedLight {
            ambient: sum.ambient / total,
            directed: sum.directed / total,
            direction: (sum.direction / total).normalize_or(Vec3::Y),
        })
    }

    /// Lightmaps do not say where their light came from, but the brightest surfaces face it.
    fn light_from_lightmaps(&self, point: Vec3) -> [u8; 8] {
        if self.contents(point) >= Contents::Sky {
            return LightGrid::BURIED;
        }
        let seen = sphere_directions(32).filter_map(|direction| {
            let hit = self.trace(Shape::Point, point, point + direction * 64.0)?;
            let light = self.baked_at(self.face_at(hit.position, hit.normal, 0)?, hit.position)?;
            Some((light, hit.normal, (1.0 + hit.distance * hit.distance).recip()))
        });
        let (mut sum, mut toward, mut total) = (Vec3::ZERO, Vec3::ZERO, 1e-9);
        for (light, normal, weight) in seen {
            sum += light * weight;
            toward += normal * light.element_sum() * weight;
            total += weight;
        }
        // Lamps tend to be overhead, and a shadow cast upwards looks wrong.
        let direction = (toward.normalize_or_zero() * 0.6 + Vec3::Y).normalize();
        BakedLight { ambient: sum / total * 0.6, directed: sum / total * 0.8, direction }.to_bytes()
    }

    /// What a face's lightmaps hold at a point on it, at time 0.
    pub(crate) fn baked_at(&self, face: &crate::PackedFace, point: Vec3) -> Option<Vec3> {
        let stages = &self.model.materials()[face.material as usize].stages;
        let styles = stages.iter().find_map(|stage| match stage.source {
            Source::Lightmap { styles } => Some(styles),
            _ => None,
        })?;
        let (map, vertex) = (self.model.lightmap()?, self.model.vertex_at(face, point)?);
        let style = |number: u8| {
            let texel =
                map.texel(0, vertex.lightmap_uv + Vec2::X * vertex.style_step * f32::from(number));
            let brightness = self.light_styles.at(vertex.styles[usize::from(number)], 0.0);
            Vec3::from_slice(&texel.map(f32::from)) / 128.0
                * if styles == 0 { 1.0 } else { brightness }
        };
        Some((0..styles.max(1)).map(style).sum())
    }
}
