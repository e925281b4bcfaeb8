//! The shadows that objects cast in baked light, from the light that dominates where they stand.

use super::casters::Wanted;
use super::objects::slot_of;
use super::shadow_maps::{Mapper, Shaft};
use crate::{Aabb, BakedLight, Casting, DrawLists, Volume};
use glam::Vec3;

/// Metres from the eye at which these shadows have faded away.
const DISTANCE: f32 = 32.0;
/// Metres past an object at which its shadow has faded away, on top of its own size.
const LENGTH: f32 = 4.0;
/// The radius in metres up to which objects that touch share a shadow.
const LARGEST_GROUP: f32 = 3.0;

/// The shadow of objects that stand together in baked light.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ObjectShadow {
    /// The light where they stand. The shadow takes away the directed part, down to the ambient.
    pub light: BakedLight,
    /// Holds all that it falls on.
    pub reach: Aabb,
    /// The place in the lists' tiles of a map of the objects. The next is one of the level behind
    /// them, so that only the first surface there is darkened.
    pub tile: u32,
}

impl ObjectShadow {
    /// The most of them in one view. They fill one page.
    pub const MAX: usize = 12;
}

#[derive(Debug, Clone, Default)]
pub(super) struct Visitors {
    /// How large each group of objects looks, and its box.
    groups: Vec<(f32, Aabb)>,
}

impl Visitors {
    pub fn plan(&mut self, mapper: &mut Mapper, lists: &mut DrawLists) {
        let (look, eye) = (mapper.look, mapper.look.lens.eye);
        let has_visitors = look.scene.objects.all.len() > look.scene.brush_objects().len();
        let Some(level) =
            look.scene.level().filter(|level| level.light_grid.is_some() && has_visitors)
        else {
            return;
        };
        mapper.casters.find(
            look,
            mapper.levels,
            &Volume::Sphere { center: eye, radius: DISTANCE },
            Wanted::Visitors,
        );
        let size = |bounds: Aabb| {
            let (radius, distance) = (bounds.half_size().length(), bounds.distance(eye));
            radius / (radius + distance) * (1.0 - distance / DISTANCE)
        };
        self.groups.clear();
        for group in mapper.casters.groups(look) {
            let casts = group.batches().any(|(batch, _)| {
                batch.casting != Casting::None && batch.material.takes_ambient_light()
            });
            let boxes = group
                .items
                .iter()
                .map(|&item| look.scene.objects.placements[slot_of(item) as usize].bounds());
            let may_show = |bounds: &Aabb| casts && look.may_see(bounds.grown(LENGTH));
            self.groups.extend(boxes.filter(may_show).map(|bounds| (size(bounds), bounds)));
        }
        self.groups.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let mut count = 0;
        for next in 0..self.groups.len() {
            let (own_size, bounds) = self.groups[next];
            let joins = |(_, other): &&mut (f32, Aabb)| {
                other.holds(bounds)
                    || (other.touches(bounds)
                        && other.union(bounds).half_size().length() < LARGEST_GROUP)
            };
            if let Some((_, other)) = self.groups[..count].iter_mut().find(joins) {
                *other = other.union(bounds);
            } else if count <= ObjectShadow::MAX {
                self.groups[count] = (own_size, bounds);
                count += 1;
            }
        }
        // A shadow has faded away by the time that another takes its place.
        let left_out =
            if count > ObjectShadow::MAX { self.groups[ObjectShadow::MAX].0 } else { 0.0 };
        for (number, &(size, bounds)) in (0..).zip(&self.groups[..count.min(ObjectShadow::MAX)]) {
            let Some(mut light) = level.light_at(bounds.center()) else { return };
            let nearness = (1.0 - bounds.distance(eye) / DISTANCE) * 4.0;
            light.directed *= ((size / left_out - 1.0) * 4.0).min(nearness).clamp(0.0, 1.0);
            // A little to spare, so that the map's edge is clear.
            let (direction, half_width) = (-light.direction, bounds.half_size().length() * 1.02);
            let length = LENGTH + half_width * 2.0;
            let own = Shaft {
                start: bounds.center() - direction * half_width,
                direction,
                half_width,
                length: length + half_width,
            };
            let (ends, tile): ([Vec3; 2], _) =
                ([bounds.center(), bounds.center() + direction * length], lists.tiles.len() as u32);
            mapper.shaft((own, Wanted::Visitors), &bounds.planes(), (number * 2, 0.5), lists);
            mapper.shaft(
                (Shaft { start: bounds.center(), length, ..own }, Wanted::Level),
                &[],
                (number * 2 + 1, 0.5),
                lists,
            );
            lists.object_shadows.push(ObjectShadow {
                light,
                reach: Aabb::around(ends).grown(half_width),
                tile,
            });
        }
    }
}
