//! Finds the world's faces that are in view, and the objects in their cells.

use super::pieces::Piece;
use super::{Culling, Gathered, Look, objects};
use crate::bits::ones;
use crate::blocks::LANES;
use crate::flow::{Flow, Outliner, Window};
use crate::world_faces::{FaceBlock, FaceMask};
use crate::{DrawLists, DrawSource, Instance, Level, LightKind, Plane, Stats, Touches, Volume};
use fearless_simd::Simd;

/// Some faces of one block.
#[derive(Debug, Clone, Copy, Default)]
struct Lanes {
    /// Those in a cell that was reached.
    listed: u16,
    /// Those that face the camera.
    facing: u16,
    /// Those of both kinds that are in their cell's part of the view.
    in_view: u16,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Marks {
    /// One for each block of faces; all clear between frames.
    blocks: Vec<Lanes>,
    marked: Vec<u32>,
    /// Notes the zones that have been looked into where portals are not followed.
    visited: Flow,
}

impl Marks {
    #[inline(always)]
    fn mark_faces<S: Simd>(
        &mut self,
        simd: S,
        (look, level): (&Look, &Level),
        faces: &[FaceMask],
        planes: &[Plane],
    ) {
        for &FaceMask { block, lanes } in faces {
            let (marks, faces) =
                (&mut self.blocks[block as usize], &level.faces.blocks[block as usize]);
            if marks.listed == 0 {
                self.marked.push(block);
                let drops_backs = look.culling >= Culling::Pvs;
                marks.facing =
                    if drops_backs { faces.planes.facing(simd, look.lens.eye) as u16 } else { !0 };
            }
            marks.listed |= lanes;
            let untested = lanes & marks.facing & !marks.in_view;
            if untested != 0 {
                marks.in_view |= untested & faces.boxes.inside(simd, planes) as u16;
            }
        }
    }

    #[inline(always)]
    pub fn mark<S: Simd>(
        &mut self,
        simd: S,
        look: &Look,
        objects: &mut objects::Marks,
        stats: &mut Stats,
    ) {
        let Some(level) = look.scene.level() else { return objects.mark_all(look) };
        self.blocks.resize(level.faces.blocks.len(), Lanes::default());
        match (look.culling, look.flow, look.cell) {
            (Culling::Portals, Some(flow), _) => {
                let outliner = Outliner::new(&look.lens);
                for seen in &flow.seen {
                    let mut planes = outliner.planes(&seen.window);
                    planes[4] = look.lens.mirror.unwrap_or(planes[4]);
                    self.mark_faces(
                        simd,
                        (look, level),
                        level.faces.of_zone.get(seen.zone),
                        &planes,
                    );
                    objects.mark_zone(simd, look.scene, seen.zone, &planes);
                }
                stats.zones_drawn = flow.seen.len() as u32;
            }
            (Culling::Portals | Culling::Pvs, _, Some(cell)) => {
                self.mark_by_pvs(simd, (look, level), cell, objects);
                stats.zones_drawn = self.visited.seen.len() as u32;
            }
            _ => {
                let volume = Volume::Planes(look.planes());
                for block in level.faces.index.matching(|bounds| volume.may_touch(bounds)) {
                    self.mark_faces(
                        simd,
                        (look, level),
                        &[level.faces.whole(block)],
                        look.planes(),
                    );
                }
                let listed =
                    self.marked.iter().map(|&block| level.faces.whole(block).lanes.count_ones());
                let unlisted = level.faces.count - listed.sum::<u32>();
                stats.faces_outside_cells -= unlisted;
                stats.faces_outside_view += unlisted;
                return objects.mark_all(look);
            }
        }
        self.mark_faces(
            simd,
            (look, level),
            level.faces.of_zone.get(level.no_zone()),
            &look.frustum,
        );
        objects.mark_zone(simd, look.scene, level.no_zone(), &look.frustum);
    }

    #[inline(always)]
    fn mark_by_pvs<S: Simd>(
        &mut self,
        simd: S,
        (look, level): (&Look, &Level),
        start: u32,
        objects: &mut objects::Marks,
    ) {
        let row = level.pvs.as_ref().map(|pvs| pvs.row(start));
        self.visited.clear(level.zones.count());
        for (block, boxes) in level.cell_boxes.blocks.iter().enumerate() {
            let in_pvs = level.cell_boxes.used(block)
                & row.map_or(!0, |row| row.word(block / 4) >> (block % 4 * LANES));
            for lane in
                ones(if in_pvs == 0 { 0 } else { in_pvs & boxes.inside(simd, &look.frustum) })
            {
                let cell = block * LANES + lane;
                self.mark_faces(simd, (look, level), level.faces.of_cell.get(cell as u32), &[]);
                let zone = level.zones.of_cell[cell];
                if self.visited.reach(zone, Window::default()).is_some() {
                    objects.mark_zone(simd, look.scene, zone, &look.frustum);
                }
            }
        }
    }

    /// Hands on the faces that are in view, and clears the marks.
    #[inline(always)]
    pub fn gather<S: Simd>(
        &mut self,
        simd: S,
        look: &Look,
        gathered: &mut Gathered,
        lists: &mut DrawLists,
    ) {
        let Some(level) = look.scene.level() else { return };
        let stats = &mut lists.stats;
        self.marked.sort_unstable();
        for block in self.marked.drain(..).map(|block| block as usize) {
            let Lanes { listed, facing, in_view } = std::mem::take(&mut self.blocks[block]);
            stats.faces_outside_cells -= listed.count_ones();
            stats.faces_turned_away += (listed & !facing).count_ones();
            stats.faces_outside_view += (listed & facing).count_ones() - in_view.count_ones();
            if in_view == 0 || lists.rays.is_some() {
                continue;
            }
            let FaceBlock { boxes, summaries, traits, .. } = &level.faces.blocks[block];
            let kept = u64::from(in_view) & level.faces.blocks[block].not_hidden(simd, look.hidden);
            stats.faces_in_hidden_regions += in_view.count_ones() - kept.count_ones();

            let (mut unlit, mut shaded) = (kept & u64::from(traits.take_light), 0);
            for light in lists.lights.iter().filter(|seen| seen.light.kind != LightKind::Sun) {
                if unlit == 0 {
                    break;
                }
                let (center, radius) = light.light.sphere();
                unlit &= !(boxes.near(simd, center, radius) & boxes.touching(simd, &light.reach));
            }
            for shadow in &lists.object_shadows {
                shaded |= boxes.touching(simd, &shadow.reach) & u64::from(traits.take_light);
            }
            let mut fogged = 0;
            for volume in &lists.fog_volumes {
                fogged |= boxes.touching(simd, &volume.hidden_from(lists.lens.eye));
            }
            let (lit, distances) = (
                u64::from(traits.take_light) & !unlit,
                boxes.squared_distances(simd, look.lens.eye),
            );
            for lane in ones(kept) {
                let summary = &summaries[lane];
                let touches = Touches {
                    lights: lit >> lane & 1 == 1,
                    object_shadows: shaded >> lane & 1 == 1,
                    misses_fog: fogged >> lane & 1 == 0,
                };
                stats.triangles_drawn += summary.indices.len() as u64 / 3;
                if traits.stand_alone >> lane & 1 == 0 {
                    gathered.sorter.push_face(
                        summary.key,
                        touches,
                        distances[lane],
                        summary.indices.clone(),
                    );
                    continue;
                }
                let face = &level.model.faces()[summary.face as usize];
                gathered.pieces.push(Piece {
                    source: DrawSource::Level,
                    face: summary.face,
                    indices: summary.indices.clone(),
                    instance: Instance::WORLD,
                    bounds: face.bounds,
                    touches,
                    mirror: None,
                });
            }
        }
    }
}
