//! Lays out the views that shadow maps are drawn from.

use super::Look;
use super::casters::{Casters, Wanted};
use crate::{Aabb, Camera, DrawLists, Lens, Light, LightKind, Plane, Volume};
use glam::{Mat4, Vec2, Vec3};
use std::hash::{Hash, Hasher};
use std::ops::Range;

const CASCADES: i32 = 6;
/// Metres: the radius of the smallest cascade that is worth having.
const FINEST_CASCADE: f32 = 4.0;

/// One shadow map. Depth is 1 nearest to the light.
#[derive(Debug, Clone, PartialEq)]
pub struct ShadowTile {
    /// Its top left corner on a page that is 3 wide and 2 high.
    pub corner: Vec2,
    /// Its side on that page.
    pub side: f32,
    /// What positions are taken relative to.
    pub origin: Vec3,
    /// From there to clip space.
    pub clip_from_relative: Mat4,
    /// A stretch of the lists' casters.
    pub draws: Range<u32>,
    /// Stays the same for as long as the map would.
    pub signature: u64,
}

impl ShadowTile {
    /// Metres from a point or spot light to the near plane of its maps.
    pub const NEAR: f32 = 1.0 / 64.0;
    /// Half the width of a cube's side, one metre from the light. Over 1, so that filtering stays inside.
    pub const CUBE_MARGIN: f32 = 1.0 + 1.0 / 64.0;
}

/// A square prism along the way that light goes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Shaft {
    /// The middle of the end that the light enters by.
    pub start: Vec3,
    pub direction: Vec3,
    pub half_width: f32,
    pub length: f32,
}

impl Shaft {
    fn planes(&self) -> [Plane; 6] {
        let (right, up) = self.direction.any_orthonormal_pair();
        let side = |normal: Vec3| Plane::through(self.start - normal * self.half_width, normal);
        let end = Plane::through(self.start + self.direction * self.length, -self.direction);
        [
            side(right),
            side(-right),
            side(up),
            side(-up),
            Plane::through(self.start, self.direction),
            end,
        ]
    }

    fn clip_from_relative(&self) -> Mat4 {
        let (right, up) = self.direction.any_orthonormal_pair();
        let [x, y] = [right, up].map(|axis| (axis / self.half_width).extend(0.0));
        Mat4::from_cols(x, y, (-self.direction / self.length).extend(1.0), glam::Vec4::W)
            .transpose()
    }
}

pub(super) struct Mapper<'a, 'b> {
    pub look: &'a Look<'b>,
    pub levels: &'a [u8],
    pub casters: &'a mut Casters,
}

impl Mapper<'_, '_> {
    fn add(
        &mut self,
        (planes, wanted): (&[Plane], Wanted),
        tile: ShadowTile,
        lists: &mut DrawLists,
    ) {
        let (volume, mut signature) = (Volume::Planes(planes), rustc_hash::FxHasher::default());
        let numbers =
            tile.clip_from_relative.to_cols_array().into_iter().chain(tile.origin.to_array());
        numbers.chain([tile.side]).for_each(|number| number.to_bits().hash(&mut signature));
        self.look.scene.generation().0.hash(&mut signature);
        self.casters.find(self.look, self.levels, &volume, wanted);
        let draws = self.casters.draw(self.look, &volume, lists, &mut signature);
        lists.tiles.push(ShadowTile { draws, signature: signature.finish(), ..tile });
    }

    /// Adds a map of a shaft, as the `number`th of those of this side on its page.
    pub fn shaft(
        &mut self,
        (shaft, wanted): (Shaft, Wanted),
        extra: &[Plane],
        (number, side): (u32, f32),
        lists: &mut DrawLists,
    ) {
        let planes: smallvec::SmallVec<Plane, 12> =
            shaft.planes().iter().chain(extra).copied().collect();
        let across = (3.0 / side) as u32;
        let corner = Vec2::new((number % across) as f32, (number / across) as f32) * side;
        let (origin, clip_from_relative) = (shaft.start, shaft.clip_from_relative());
        self.add(
            (&planes, wanted),
            ShadowTile { corner, side, origin, clip_from_relative, draws: 0..0, signature: 0 },
            lists,
        );
    }

    /// The sides of a point or spot light's cube that the view can see into. `reach` holds the light
    /// and all that it falls on.
    pub fn cube(
        &mut self,
        light: &Light,
        reach: [Plane; 6],
        wanted: Wanted,
        lists: &mut DrawLists,
    ) -> Range<u32> {
        let first = lists.tiles.len() as u32;
        // Texels are at most about 2 cm wide at the default size.
        let side = (light.range / 8.0).log2().ceil().exp2().clamp(0.25, 1.0);
        for (number, camera) in (0..).zip(Camera::cube(light.position)) {
            let fov = 2.0 * ShadowTile::CUBE_MARGIN.atan();
            let lens = Lens::new(&Camera { fov, near: ShadowTile::NEAR, ..camera }, [1; 2]);
            let middle = light.position + lens.forward() * light.range;
            let across = (1.0 - lens.forward().abs()) * light.range;
            let pyramid = Aabb::around([light.position, middle - across, middle + across]);
            let is_in_cone = match light.kind {
                // A side's corners are 55 degrees from its middle.
                LightKind::Spot { outer, .. } => {
                    lens.forward().angle_between(light.direction) < outer + 0.97
                }
                _ => true,
            };
            if is_in_cone && Volume::Planes(&self.look.frustum).may_touch(pyramid) {
                let planes: smallvec::SmallVec<Plane, 11> =
                    lens.frustum().into_iter().chain(reach).collect();
                let corner = Vec2::new((number % 3) as f32, (number / 3) as f32);
                let (origin, clip_from_relative) = (light.position, lens.clip_from_relative());
                self.add(
                    (&planes, wanted),
                    ShadowTile {
                        corner,
                        side,
                        origin,
                        clip_from_relative,
                        draws: 0..0,
                        signature: 0,
                    },
                    lists,
                );
            }
        }
        first..lists.tiles.len() as u32
    }

    /// A sun's cascades, largest first. Their sizes and places change only in steps of whole texels,
    /// so shadows do not shimmer, and stay cached while the camera moves a little.
    fn sun_shafts(&self, direction: Vec3) -> impl Iterator<Item = Shaft> + use<> {
        let (bounds, lens) = (self.look.scene.bounds(), self.look.lens);
        let whole = ((bounds.half_size().length() * 1.06).max(1e-3).log2() * 4.0)
            .ceil()
            .mul_add(0.25, 0.0)
            .exp2();
        let middle = (bounds.center() / whole * 16.0).round() * whole / 16.0;
        let widest = whole.min(self.look.options.shadow_distance);
        let ratio = (widest / FINEST_CASCADE).powf(((CASCADES - 1) as f32).recip()).max(2.5);
        let (right, up) = direction.any_orthonormal_pair();
        let shaft = move |step: i32| {
            let half_width = widest / ratio.powi(step);
            // Ahead of the eye, and on the scene if the eye is away from it.
            let nearest = if step == 0 { lens.eye.clamp(bounds.min, bounds.max) } else { lens.eye };
            let wish = if half_width == whole {
                middle
            } else {
                nearest + lens.forward() * half_width * 0.6
            };
            let snapped = |axis: Vec3| {
                axis * (wish.dot(axis) / half_width * 16.0).round() * half_width / 16.0
            };
            let start = snapped(right) + snapped(up) + direction * (middle.dot(direction) - whole);
            let is_useful =
                half_width >= FINEST_CASCADE * 0.99 && bounds.distance(lens.eye) < half_width * 1.6;
            (step == 0 || is_useful).then_some(Shaft {
                start,
                direction,
                half_width,
                length: whole * 2.0,
            })
        };
        (0..if bounds.is_valid() { CASCADES } else { 0 }).filter_map(shaft)
    }

    pub fn cascades(&mut self, direction: Vec3, lists: &mut DrawLists) -> Range<u32> {
        let first = lists.tiles.len();
        for (number, shaft) in (0..).zip(self.sun_shafts(direction)) {
            self.shaft((shaft, Wanted::All), &[], (number, 1.0), lists);
        }
        lists.tiles[first..].reverse();
        first as u32..lists.tiles.len() as u32
    }

    /// Finds all that a sun's maps would hold.
    pub fn find_for_sun(&mut self, direction: Vec3) {
        let planes = self.sun_shafts(direction).next().map(|widest| widest.planes());
        let volume = Volume::Planes(planes.as_ref().map_or(&[], |planes| &planes[..]));
        self.casters.find(self.look, self.levels, &volume, Wanted::All);
    }
}
