//! Finds what casts shadows in a part of space, whether the camera sees it or not.

use super::Look;
use super::objects::{Group, SLOT_BITS, groups, item, slot_of, span};
use crate::bits::ones;

use crate::sort::radix_sort;
use crate::{Casting, Draw, DrawLists, DrawSource, Pass, Volume};
use fearless_simd::{Simd, dispatch};
use glam::Vec3;
use std::hash::{Hash, Hasher};
use std::ops::Range;

/// Which casters are wanted.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    All,
    /// All, but of the world's faces only those that face this point, which is inside the level.
    SeenFrom(Vec3),
    /// The world and its brush objects, which the baked light already knows of.
    Level,
    /// The other objects.
    Visitors,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Casters {
    /// The world's: one more than the batch of a shaped one, and then its batch and indices.
    pub faces: Vec<(u32, u32, Range<u32>)>,
    /// The objects', sorted.
    pub items: Vec<u64>,
    spare: Vec<u64>,
    /// Whether stencil volumes would be wrong there: something has holes, or glass takes light.
    pub needs_maps: bool,
    pub triangles: u64,
}

impl Casters {
    /// `levels` are the objects' levels of detail in the picture, which their shadows must match.
    pub fn find(&mut self, look: &Look, levels: &[u8], volume: &Volume, wanted: Wanted) {
        self.faces.clear();
        self.items.clear();
        self.needs_maps = false;
        let objects = &look.scene.objects;
        let world = look.scene.level().map(|level| &level.model);
        dispatch!(look.simd, simd => {
            if wanted != Wanted::Visitors {
                self.find_faces(simd, look, volume, wanted);
            }
            objects.index.search(simd, volume, &objects.placements, |slot| {
                let is_brush = objects.kinds[objects.placements[slot as usize].kind].model.as_ref() == world;
                if wanted != if is_brush { Wanted::Visitors } else { Wanted::Level } {
                    self.items.extend(item(look, slot, &mut levels[slot as usize].clone()).map(|item| item & !(0xff << SLOT_BITS)));
                }
            })
        });
        self.faces.sort_unstable_by_key(|(shaped, _, indices)| (*shaped, indices.start));
        radix_sort(&mut self.items, &mut self.spare, 0);
        self.triangles = self.faces.iter().map(|(.., indices)| indices.len() as u64 / 3).sum();
        for group in groups(look.scene, &self.items, 36) {
            for (batch, runs) in group.batches() {
                let casting =
                    if group.kind.traits.casts_shadow { batch.casting } else { Casting::None };
                self.needs_maps |= casting == Casting::Shaped
                    || (batch.pass == Pass::Transparent && batch.takes_light);
                self.triangles += u64::from(casting != Casting::None)
                    * (span(runs).len() / 3 * group.items.len()) as u64;
            }
        }
    }

    #[inline(always)]
    fn find_faces<S: Simd>(&mut self, simd: S, look: &Look, volume: &Volume, wanted: Wanted) {
        let Some(level) = look.scene.level() else { return };
        for number in level.faces.index.matching(|bounds| volume.may_touch(bounds)) {
            let block = &level.faces.blocks[number as usize];
            let mut lanes = volume.lanes(simd, &block.boxes) & block.not_hidden(simd, look.hidden);
            if let Wanted::SeenFrom(point) = wanted {
                lanes &= block.planes.facing(simd, point);
            }
            self.needs_maps |= lanes as u16 & block.traits.need_maps != 0;
            for lane in ones(lanes & u64::from(block.traits.cast)) {
                let summary = &block.summaries[lane];
                let batch = level.model.faces()[summary.face as usize].batch;
                let shaped = u32::from(block.traits.need_maps >> lane & 1) * (batch + 1);
                self.faces.push((shaped, batch, summary.indices.clone()));
            }
        }
    }

    /// The objects that cast shadows.
    pub fn groups<'a>(&'a self, look: &Look<'a>) -> impl Iterator<Item = Group<'a>> {
        groups(look.scene, &self.items, 36).filter(|group| group.kind.traits.casts_shadow)
    }

    /// Adds their draws to the lists' casters, and tells `signature` all that those depend on.
    pub fn draw(
        &self,
        look: &Look,
        volume: &Volume,
        lists: &mut DrawLists,
        signature: &mut impl Hasher,
    ) -> Range<u32> {
        // Neighbours merge, but not with the draws of the map before.
        let mut draws = std::mem::take(&mut lists.casters);
        let first = draws.len();
        let mut add = |draw: Draw| {
            if draws.len() > first { draw.append_to(&mut draws) } else { draws.push(draw) }
        };
        let follow_clock = |batch: &crate::Batch, signature: &mut _| {
            let moves = batch.casting == Casting::Shaped && batch.material.is_animated();
            moves.then(|| look.scene.time().to_bits()).hash(signature);
        };
        self.faces.hash(signature);
        for alike in self.faces.chunk_by(|a, b| a.0 == b.0) {
            let batch = alike[0].1;
            look.scene
                .level()
                .iter()
                .for_each(|level| follow_clock(&level.model.batches()[batch as usize], signature));
            alike.iter().for_each(|(.., indices)| {
                add(Draw::new(DrawSource::Level, batch, lists.add_face(indices.clone()), 0..1))
            });
        }
        for group in self.groups(look) {
            let instances = group.add_instances(lists);
            group.items.iter().for_each(|&item| {
                (item, look.scene.objects.stamps[slot_of(item) as usize]).hash(signature)
            });
            for (batch, runs) in group.batches().filter(|(batch, _)| batch.casting != Casting::None)
            {
                follow_clock(batch, signature);
                if !group.goes_by_runs() {
                    add(Draw::new(group.source, runs[0].batch, span(runs), instances.clone()));
                    continue;
                }
                for (place, &item) in instances.clone().zip(group.items) {
                    let Some((_, object)) = look.scene.objects.all.at(slot_of(item)) else {
                        continue;
                    };
                    for run in runs
                        .iter()
                        .filter(|run| volume.may_touch(run.bounds.transformed(&object.transform)))
                    {
                        add(Draw::new(
                            group.source,
                            run.batch,
                            run.indices.clone(),
                            place..place + 1,
                        ));
                    }
                }
            }
        }
        lists.casters = draws;
        first as u32..lists.casters.len() as u32
    }
}
