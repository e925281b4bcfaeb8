//! From a scene and a camera to draw lists.

use crate::bits::ones;
use crate::blocks::LANES;
use crate::scene::Placed;
use crate::sort::{BatchKey, Sorter};
use crate::{Camera, Draw, DrawLists, DrawSource, Instance, Level, Plane, Scene, Stats};
use fearless_simd::{Simd, dispatch};

/// How much work is spent on leaving things out. The picture is the same in every mode.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Culling {
    /// Everything is drawn.
    None,
    /// What is outside the view is dropped.
    Frustum,
    /// So are cells that the PVS rules out, and faces turned away.
    #[default]
    Pvs,
}

/// A camera and the memory that culling for it needs. Once warm, a frame allocates nothing.
#[derive(Debug, Clone)]
pub struct View {
    /// Where it looks from.
    pub camera: Camera,
    /// How it culls.
    pub culling: Culling,
    simd: fearless_simd::Level,
    lists: DrawLists,
    sorter: Sorter,
    /// The cells kept, one word for each block.
    kept_cells: Vec<u16>,
    /// The faces still to be tested, one word for each block; all zero between frames.
    candidates: Vec<u16>,
}

impl View {
    /// A view with the default culling.
    pub fn new(camera: Camera) -> Self {
        Self {
            camera,
            culling: Culling::default(),
            simd: fearless_simd::Level::new(),
            lists: DrawLists::default(),
            sorter: Sorter::default(),
            kept_cells: Vec::new(),
            candidates: Vec::new(),
        }
    }

    /// Finds and sorts what the camera may see. `aspect` is the picture's width over its height.
    pub fn cull(&mut self, scene: &Scene, aspect: f32) -> &DrawLists {
        let level = scene.level();
        self.lists.clear();
        (self.lists.camera, self.lists.aspect) = (self.camera, aspect);
        self.lists.stats = Stats {
            triangles_total: scene.object_triangles
                + level.map_or(0, |l| u64::from(l.model.triangles(0))),
            objects_total: scene.objects.len() as u32,
            cells_total: level.map_or(0, |level| level.cells.len() as u32),
            ..Stats::default()
        };
        let frustum = self.camera.frustum(aspect);
        let planes = if self.culling == Culling::None { &[] } else { &frustum[..] };
        dispatch!(self.simd, simd => self.gather(simd, scene, planes));
        let faces = level.map_or(&[][..], |level| level.model.faces());
        self.sorter.finish(&mut self.lists, |face| faces[face as usize].batch);
        &self.lists
    }

    /// The result of the last [`cull`](Self::cull).
    pub fn lists(&self) -> &DrawLists {
        &self.lists
    }

    #[inline(always)]
    fn gather<S: Simd>(&mut self, simd: S, scene: &Scene, planes: &[Plane]) {
        self.kept_cells.clear();
        if let Some(level) = scene.level() {
            self.candidates.resize(level.world_lanes.len(), 0);
            match level.cell_at(self.camera.eye).filter(|_| self.culling == Culling::Pvs) {
                Some(cell) => self.gather_cells(simd, level, cell, planes),
                None => self.candidates.copy_from_slice(&level.world_lanes),
            }
            self.gather_faces(simd, level, planes);
        }
        for (block, boxes) in scene.object_boxes.blocks.iter().enumerate() {
            for lane in ones(scene.object_boxes.used(block) & boxes.inside(simd, planes)) {
                self.gather_object(scene, &scene.objects[block * LANES + lane]);
            }
        }
    }

    /// Makes candidates of the faces of every cell that is in the PVS and in view.
    #[inline(always)]
    fn gather_cells<S: Simd>(&mut self, simd: S, level: &Level, from: u32, planes: &[Plane]) {
        let row = level.pvs.as_ref().map(|pvs| pvs.row(from));
        for (block, boxes) in level.cell_boxes.blocks.iter().enumerate() {
            let mut kept = level.cell_boxes.used(block);
            kept &= row.map_or(!0, |row| row[block / 4] >> (block % 4 * LANES));
            if kept != 0 {
                kept &= boxes.inside(simd, planes);
            }
            self.kept_cells.push(kept as u16);
            self.lists.stats.cells_drawn += kept.count_ones();
            for lane in ones(kept) {
                for mask in level.face_masks(block * LANES + lane) {
                    self.candidates[mask.block as usize] |= mask.lanes;
                }
            }
        }
    }

    /// Tests the candidates, and hands those that pass to the sorter.
    #[inline(always)]
    fn gather_faces<S: Simd>(&mut self, simd: S, level: &Level, planes: &[Plane]) {
        let eye = self.camera.eye;
        for (block, candidates) in self.candidates.iter_mut().enumerate() {
            let mut kept = u64::from(std::mem::take(candidates));
            if kept == 0 {
                continue;
            }
            let boxes = &level.face_boxes.blocks[block];
            kept &= boxes.inside(simd, planes);
            if self.culling == Culling::Pvs {
                kept &= level.face_planes[block].facing(simd, eye);
            }
            let distances = boxes.squared_distances(simd, eye);
            for lane in ones(kept) {
                let face = block * LANES + lane;
                let summary = level.face_summaries[face];
                self.lists.stats.triangles_drawn += u64::from(summary.triangles);
                self.sorter.push_face(summary.key, distances[lane], face as u32);
            }
        }
    }

    fn gather_object(&mut self, scene: &Scene, Placed { id, object, cells }: &Placed) {
        let is_kept = |&cell: &u32| {
            self.kept_cells[cell as usize / LANES] >> (cell as usize % LANES) & 1 == 1
        };
        // An object in no cell is outside the level, about which cells know nothing.
        let hidden = !self.kept_cells.is_empty() && !cells.is_empty() && !cells.iter().any(is_kept);
        let Some(part) = object.model.part(object.part).filter(|_| !hidden) else { return };
        let bounds = object.bounds();
        if !bounds.is_valid() {
            return;
        }
        let instance = self.lists.instances.len() as u32;
        let mut lit = false;
        for run in &part.runs {
            let batch = &object.model.batches()[run.batch as usize];
            lit |= batch.material.phong.is_some();
            let distance = object
                .transform
                .transform_point3(run.bounds.center())
                .distance_squared(self.camera.eye);
            let source = DrawSource::Object { instance, indices: run.indices.clone() };
            self.sorter.push_object(
                BatchKey::new(batch, None),
                distance,
                Draw { batch: run.batch, source },
            );
        }
        let lists = &mut self.lists;
        let first_light = lists.lights.len() as u32;
        if lit {
            lists.lights.extend(
                scene.lights.values().filter(|light| bounds.distance(light.position) < light.range),
            );
        }
        lists
            .instances
            .push(Instance { object: *id, lights: first_light..lists.lights.len() as u32 });
        lists.stats.objects_drawn += 1;
        lists.stats.triangles_drawn += u64::from(part.triangles);
    }
}
