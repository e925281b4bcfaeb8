//! Finds the objects in view, picks their levels of detail, and groups them into instanced draws.
//!
//! Searches only set a bit for each slot, so the result does not depend on the way that an object
//! was found. Each object then becomes a 64-bit item, and sorting those makes the groups:
//!
//! ```text
//! 63 .. 39 | 38 .. 36        | 35 .. 32   | 31 .. 28              | 27 .. 0
//! kind     | level of detail | depth step | depth within the step | slot
//! ```

use super::pieces::Piece;
use super::{Culling, Gathered, Look};
use crate::bits::{ones, write_ones};
use crate::blocks::{BoxBlock, LANES, SLACK};
use crate::model::{Part, Run};
use crate::objects::{Kind, Share, fill_block, test_each};
use crate::sort::{BatchKey, depth_code, radix_sort};
use crate::{
    Aabb, Draw, DrawLists, DrawSource, Instance, Model, Pass, Plane, Scene, Touches, Volume,
};
use fearless_simd::{Simd, dispatch};
use rayon::prelude::*;
use std::ops::Range;

pub(super) const SLOT_BITS: u32 = 28;
/// Each thread gets at least this many objects, as waking one costs as much as culling them.
const OBJECTS_PER_THREAD: usize = 1 << 15;
/// The objects that are fetched from memory together.
const BATCH: usize = 256;
/// A zone with more objects than this is searched through the index.
const CROWDED: usize = 512;
/// An object goes to a coarser level only when its error is this share of what is allowed.
const HYSTERESIS: f32 = 0.75;
/// The level of an object that has not been seen yet.
const UNSEEN: u8 = u8::MAX;

#[inline(always)]
pub(super) fn slot_of(item: u64) -> u32 {
    item as u32 & ((1 << SLOT_BITS) - 1)
}

/// An object's item, unless it is left out. `level` is the one that it was last drawn at.
#[inline(always)]
pub(super) fn item(look: &Look, slot: u32, level: &mut u8) -> Option<u64> {
    let objects = &look.scene.objects;
    let placement = &objects.placements[slot as usize];
    let (kind, distance) =
        (&objects.kinds[placement.kind], placement.center.distance_squared(look.lens.eye));
    if look.is_hidden(placement.bounds()) && !look.scene.is_cover(kind.model.as_ref()?) {
        return None;
    }
    let mut chosen = 0;
    if !kind.ignores_distance {
        if kind.traits.has_max_distance && distance.sqrt() > objects.all.at(slot)?.1.max_distance {
            return None;
        }
        let coarser = &kind.model.as_ref()?.part(kind.traits.part)?.coarser;
        let pixel = look.lens.pixel_size() * placement.bounds().distance(look.lens.eye);
        let allowed = look.options.lod_pixels * pixel / placement.scale;
        let within = |allowed: f32| coarser.partition_point(|lod| lod.error < allowed) as u8;
        *level = (*level).max(within(allowed * HYSTERESIS)).min(within(allowed));
        chosen = *level;
    }
    Some(packed(placement.kind, chosen, distance, slot))
}

#[inline(always)]
fn packed(kind: u32, level: u8, squared_distance: f32, slot: u32) -> u64 {
    let depth = u64::from(depth_code(squared_distance) >> 4);
    u64::from(kind) << 39 | u64::from(level) << 36 | depth << SLOT_BITS | u64::from(slot)
}

/// Objects of one kind at one level of detail.
pub(super) struct Group<'a> {
    pub items: &'a [u64],
    pub kind: &'a Kind,
    pub model: &'a Model,
    pub part: &'a Part,
    pub source: DrawSource,
    pub level: u8,
}

/// The groups of sorted items, which are alike in the bits from `first_bit` up.
pub(super) fn groups<'a>(
    scene: &'a Scene,
    items: &'a [u64],
    first_bit: u32,
) -> impl Iterator<Item = Group<'a>> {
    items.chunk_by(move |a, b| (a ^ b) >> first_bit == 0).filter_map(|items| {
        let (number, level) = ((items[0] >> 39) as u32, (items[0] >> 36 & 7) as usize);
        let kind = &scene.objects.kinds[number];
        let model = kind.model.as_ref()?;
        let finest = model.part(kind.traits.part)?;
        let part = level
            .checked_sub(1)
            .map_or(Some(finest), |level| model.part(finest.coarser[level].stand_in))?;
        let source = kind.source(number);
        Some(Group { items, kind, model, part, source, level: level as u8 })
    })
}

impl<'a> Group<'a> {
    /// Whether each object's runs are culled, rather than all objects drawn whole and instanced.
    pub fn goes_by_runs(&self) -> bool {
        (self.kind.members == 1 || self.part.is_huge()) && !self.kind.traits.posed
    }

    /// Its runs, batch by batch.
    pub fn batches(&self) -> impl Iterator<Item = (&'a crate::Batch, &'a [Run])> + use<'a> {
        let (batches, runs) = (self.model.batches(), &self.part.runs);
        runs.chunk_by(|a, b| a.batch == b.batch)
            .map(move |runs| (&batches[runs[0].batch as usize], runs))
    }

    pub fn add_instances(&self, lists: &mut DrawLists) -> Range<u32> {
        let first = lists.instances.len() as u32;
        lists.instances.extend(self.items.iter().map(|&item| Instance::of_slot(slot_of(item))));
        first..lists.instances.len() as u32
    }
}

pub(super) fn span(runs: &[Run]) -> Range<u32> {
    runs[0].indices.start..runs[runs.len() - 1].indices.end
}

#[derive(Debug, Clone, Default)]
pub(super) struct Marks {
    /// For each thread, a bit for each slot.
    bits: Vec<Vec<u64>>,
    /// For each thread; in the end the first holds all.
    items: Vec<Vec<u64>>,
    spare: Vec<u64>,
    residents: Vec<u32>,
    /// By slot: the level of detail that was last drawn.
    pub levels: Vec<u8>,
}

#[inline(always)]
fn set(bits: &mut [u64], slot: u32) {
    bits[slot as usize / 64] |= 1 << (slot % 64);
}

/// Adds the items of the marked objects that are in view. `levels` starts at the slot given with it.
#[inline(always)]
fn add_items<S: Simd>(
    simd: S,
    look: &Look,
    marked: impl Iterator<Item = (usize, u64)>,
    (first, levels): (usize, &mut [u8]),
    items: &mut Vec<u64>,
) {
    let (objects, planes) = (&look.scene.objects, look.planes());
    let (mut marked, mut slots) = (marked.peekable(), [0; BATCH + 64]);
    let (mut blocks, mut kinds) = ([BoxBlock::default(); (BATCH + 64) / LANES], [0; BATCH + 64]);
    while marked.peek().is_some() {
        let mut count = 0;
        while let Some((word, bits)) = marked.next_if(|_| count < BATCH) {
            count += write_ones(bits, word as u32 * 64, &mut slots[count..]);
        }
        // A loop this tight has many cache misses under way at once.
        for (kind, &slot) in kinds.iter_mut().zip(&slots[..count]) {
            *kind = objects.placements[slot as usize].kind;
        }
        let chunks = || slots[..count].chunks(LANES);
        // All are filled before any is read, as a wide load waits for the narrow stores under it.
        for (slots, block) in chunks().zip(&mut blocks) {
            fill_block(block, slots, &objects.placements);
        }
        for ((slots, block), kinds) in chunks().zip(&blocks).zip(kinds.chunks(LANES)) {
            let distances = block.squared_distances(simd, look.lens.eye);
            for lane in ones(block.inside(simd, planes) & ((1 << slots.len()) - 1)) {
                let (slot, kind) = (slots[lane], kinds[lane]);
                if look.hidden.is_empty() && objects.kinds[kind].ignores_distance {
                    items.push(packed(kind, 0, distances[lane], slot));
                } else {
                    items.extend(item(look, slot, &mut levels[slot as usize - first]));
                }
            }
        }
    }
}

impl Marks {
    pub fn begin(&mut self, scene: &Scene) {
        let slots = scene.objects.all.slots();
        let threads = match slots / OBJECTS_PER_THREAD {
            0 | 1 => 1,
            enough => enough.min(rayon::current_num_threads()),
        };
        self.bits.resize(threads, Vec::new());
        self.items.resize(threads, Vec::new());
        self.levels.resize(slots, UNSEEN);
        for bits in &mut self.bits {
            bits.clear();
            bits.resize(slots.div_ceil(64), 0);
        }
    }

    pub fn mark_all(&mut self, look: &Look) {
        let (objects, volume, of) =
            (&look.scene.objects, Volume::Planes(look.planes()), self.bits.len());
        let search = |(number, bits): (usize, &mut Vec<u64>)| {
            let wanted = (&volume, Share { number, of });
            // They are tested later, in the order that they lie in memory.
            let mark = |slots: &[u32], _| slots.iter().for_each(|&slot| set(bits, slot));
            dispatch!(look.simd, simd => objects.index.search_roughly(simd, wanted, mark))
        };
        match of {
            1 => search((0, &mut self.bits[0])),
            _ => self.bits.par_iter_mut().enumerate().for_each(search),
        }
    }

    #[inline(always)]
    pub fn mark_zone<S: Simd>(&mut self, simd: S, scene: &Scene, zone: u32, planes: &[Plane; 5]) {
        let (objects, bits, volume) = (&scene.objects, &mut self.bits[0], Volume::Planes(planes));
        match scene.residents.count(zone) {
            0 => {}
            1..=CROWDED => {
                self.residents.clear();
                self.residents.extend(scene.residents.of(zone));
                test_each(simd, &volume, (&self.residents, &objects.placements), &mut |slot| {
                    set(bits, slot)
                });
            }
            _ => {
                let mut all = smallvec::SmallVec::<Plane, 11>::from(planes);
                let bounds = scene.level().and_then(|level| level.zones.bounds.get(zone as usize));
                all.extend(bounds.into_iter().flat_map(|bounds| bounds.grown(SLACK).planes()));
                objects.index.search(simd, &Volume::Planes(&all), &objects.placements, |slot| {
                    if scene.residents.is_in(slot, zone) {
                        set(bits, slot);
                    }
                });
            }
        }
    }

    /// Makes sorted items of the marked objects.
    pub fn collect(&mut self, look: &Look) {
        let (bits, words) = (&self.bits, self.bits[0].len().div_ceil(self.bits.len()).max(1));
        let collect = |(share, (items, levels)): (usize, (&mut Vec<u64>, &mut [u8]))| {
            let marked = (share * words..)
                .take(levels.len().div_ceil(64))
                .map(|word| (word, bits.iter().fold(0, |all, bits| all | bits[word])));
            dispatch!(look.simd, simd => add_items(simd, look, marked, (share * words * 64, levels), items))
        };
        self.items.iter_mut().for_each(Vec::clear);
        match bits.len() {
            1 => collect((0, (&mut self.items[0], &mut self.levels))),
            _ => self
                .items
                .par_iter_mut()
                .zip(self.levels.par_chunks_mut(words * 64))
                .enumerate()
                .for_each(collect),
        }
        if let [all, others @ ..] = &mut self.items[..] {
            others.iter_mut().for_each(|items| all.append(items));
            radix_sort(all, &mut self.spare, SLOT_BITS);
        }
    }

    pub fn gather(&self, look: &Look, gathered: &mut Gathered, lists: &mut DrawLists) {
        lists.stats.objects_drawn = self.items[0].len() as u32;
        for group in groups(look.scene, &self.items[0], 32) {
            if lists.rays.is_some() && look.scene.is_sector_part(slot_of(group.items[0])) {
                lists.stats.objects_drawn -= group.items.len() as u32;
                continue;
            }
            let is_solid = |batch: &crate::Batch| {
                batch.pass != Pass::Transparent && !batch.material.is_mirror()
            };
            let mut instances = 0..0;
            if group.batches().any(|(batch, _)| is_solid(batch)) {
                instances = group.add_instances(lists);
            }
            let reflects = group
                .batches()
                .any(|(batch, _)| is_solid(batch) && batch.material.reflection.is_some());
            if reflects || look.options.display == super::Display::Lod {
                for (place, &item) in instances.clone().zip(group.items) {
                    let center = look.scene.objects.placements[slot_of(item) as usize].center;
                    let is_shown = look.options.display == super::Display::Lod;
                    let image = if is_shown {
                        group.level
                    } else {
                        super::pieces::probe(look, center, lists)
                    };
                    lists.instances[place as usize] =
                        lists.instances[place as usize].reflecting(image);
                }
            }
            for (batch, runs) in group.batches() {
                // Salted, so that the batches of different models seldom interleave.
                let key = BatchKey::new(
                    batch,
                    runs[0].batch.wrapping_add(group.model.indices().len() as u32),
                );
                match is_solid(batch) {
                    false => gather_pieces(look, &group, runs, gathered, lists),
                    true if group.goes_by_runs() => {
                        for (place, &item) in instances.clone().zip(group.items) {
                            let whole =
                                Draw::new(group.source, runs[0].batch, 0..0, place..place + 1);
                            gather_runs(look, (slot_of(item), runs), (key, whole), gathered, lists);
                        }
                    }
                    true => {
                        let first =
                            &look.scene.objects.placements[slot_of(group.items[0]) as usize];
                        let reach =
                            if group.items.len() == 1 { first.bounds() } else { EVERYWHERE };
                        let draw =
                            Draw::new(group.source, runs[0].batch, span(runs), instances.clone());
                        lists.stats.triangles_drawn +=
                            (draw.triangles.len() / 3 * instances.len()) as u64;
                        let draw = Draw { touches: touches(lists, batch, reach), ..draw };
                        gathered.sorter.push_draw(
                            key,
                            first.center.distance_squared(look.lens.eye),
                            draw,
                        );
                    }
                }
            }
        }
    }
}

const EVERYWHERE: Aabb = Aabb { min: glam::Vec3::MIN, max: glam::Vec3::MAX };

fn touches(lists: &DrawLists, batch: &crate::Batch, bounds: Aabb) -> Touches {
    let mut local = lists.lights.iter().filter(|seen| seen.light.kind != crate::LightKind::Sun);
    Touches {
        misses_fog: !lists
            .fog_volumes
            .iter()
            .any(|volume| volume.hidden_from(lists.lens.eye).touches(bounds)),
        lights: batch.takes_light && local.any(|seen| seen.reach.touches(bounds)),
        object_shadows: batch.takes_light
            && !batch.material.takes_ambient_light()
            && lists.object_shadows.iter().any(|shadow| shadow.reach.touches(bounds)),
    }
}

/// The runs of one batch of one object that are in view.
fn gather_runs(
    look: &Look,
    (slot, runs): (u32, &[Run]),
    (key, whole): (BatchKey, Draw),
    gathered: &mut Gathered,
    lists: &mut DrawLists,
) {
    let Some((_, object)) = look.scene.objects.all.at(slot) else { return };
    let (eye, volume) =
        (object.transform.inverse().transform_point3(look.lens.eye), Volume::Planes(look.planes()));
    let is_turned_away = |run: &Run| {
        look.culling >= Culling::Pvs && run.plane.is_some_and(|plane| plane.distance(eye) < -SLACK)
    };
    // A few small runs are sorted as one, so that they can share a draw.
    for runs in runs.chunks(if span(runs).len() < 3072 { runs.len() } else { 1 }) {
        let bounds = runs
            .iter()
            .fold(Aabb::EMPTY, |all, run| all.union(run.bounds))
            .transformed(&object.transform);
        if volume.may_touch(bounds) {
            let touches = touches(lists, &object.model.batches()[whole.batch as usize], bounds);
            for kept in runs.split(is_turned_away).filter(|kept| !kept.is_empty()) {
                lists.stats.triangles_drawn += span(kept).len() as u64 / 3;
                let draw = Draw { triangles: span(kept), touches, ..whole.clone() };
                gathered.sorter.push_draw(
                    key,
                    bounds.center().distance_squared(look.lens.eye),
                    draw,
                );
            }
        }
    }
}

/// Transparent faces and mirrors are dealt with one by one.
fn gather_pieces(
    look: &Look,
    group: &Group,
    runs: &[Run],
    gathered: &mut Gathered,
    lists: &mut DrawLists,
) {
    let batch = &group.model.batches()[runs[0].batch as usize];
    for slot in group.items.iter().map(|&item| slot_of(item)) {
        let whole = look.scene.objects.placements[slot as usize].bounds();
        for run in runs {
            let is_whole = group.part.runs.len() == 1 || group.kind.traits.posed;
            let object = look.scene.objects.all.at(slot).filter(|_| !is_whole);
            let bounds =
                object.map_or(whole, |(_, object)| run.bounds.transformed(&object.transform));
            lists.stats.triangles_drawn += run.indices.len() as u64 / 3;
            gathered.pieces.push(Piece {
                source: group.source,
                face: run.face,
                indices: run.indices.clone(),
                instance: Instance::of_slot(slot),
                bounds,
                touches: touches(lists, batch, bounds),
                mirror: None,
            });
        }
    }
}
