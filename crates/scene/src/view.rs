//! From a scene and a camera to draw lists.

use crate::bits::ones;
use crate::blocks::{LANES, SLACK};
use crate::flow::{Flow, Lens, Seen, Sight, Window};
use crate::model::Run;
use crate::sort::{BatchKey, Sorter};
use crate::world_faces::{FaceBlock, FaceMask};
use crate::{
    Aabb, Camera, Contents, Draw, DrawLists, DrawSource, Instance, Level, Pass, Plane, PointLight,
    Scene, Stats,
};
use fearless_simd::{Simd, dispatch};

/// How much work is spent on leaving things out. The picture is the same in every mode.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub enum Culling {
    /// Everything is drawn.
    None,
    /// What is outside the view is dropped.
    Frustum,
    /// Quake's method: cells that the PVS rules out or that are outside the view are dropped, and
    /// faces turned away.
    Pvs,
    /// Only what shows through the portals between it and the camera is kept.
    #[default]
    Portals,
}

/// Some faces of one block.
#[derive(Debug, Clone, Copy, Default)]
struct Marks {
    /// Those in a cell that was reached.
    listed: u16,
    /// Those that face the camera.
    facing: u16,
    /// Those of both kinds that are in their cell's part of the view.
    in_view: u16,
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
    flow: Flow,
    /// One for each block of faces; all clear between frames.
    marks: Vec<Marks>,
    marked_blocks: Vec<u32>,
    /// Places in the scene's objects, perhaps repeated.
    objects: Vec<u32>,
    lights: Vec<PointLight>,
    /// The regions that hide their contents in this frame.
    hidden: Vec<Aabb>,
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
            flow: Flow::default(),
            marks: Vec::new(),
            marked_blocks: Vec::new(),
            objects: Vec::new(),
            lights: Vec::new(),
            hidden: Vec::new(),
        }
    }

    /// Finds and sorts what the camera may see. `aspect` is the picture's width over its height.
    pub fn cull(&mut self, scene: &Scene, aspect: f32) -> &DrawLists {
        let level = scene.level();
        self.lists.clear();
        (self.lists.camera, self.lists.aspect) = (self.camera, aspect);
        self.lists.stats = Stats {
            triangles_total: scene.object_triangles
                + level.map_or(0, |level| u64::from(level.model.triangles(0))),
            objects_total: scene.objects.len() as u32,
            lights_total: scene.lights.len() as u32,
            zones_total: level.map_or(0, |level| level.zones.count() as u32),
            faces_outside_cells: level.map_or(0, |level| level.faces.count),
            ..Stats::default()
        };
        let frustum = self.camera.frustum(aspect);
        let planes = if self.culling == Culling::None { &[] } else { &frustum[..] };
        self.hidden.clear();
        let hiding = scene.regions.values().filter(|region| region.hides_from(self.camera.eye));
        self.hidden.extend(hiding.map(|region| region.bounds.grown(SLACK)));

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
        let level = scene.level();
        self.marks.resize(level.map_or(0, |level| level.faces.blocks.len()), Marks::default());
        self.flow.clear(level.map_or(0, |level| level.zones.count()));
        match level
            .filter(|_| self.culling >= Culling::Pvs)
            .and_then(|level| Some((level, self.start_cell(level)?)))
        {
            Some((level, start)) => self.mark_by_cells(simd, (scene, level), start, planes),
            None => self.mark_all(simd, scene, planes),
        }
        if let Some(level) = level {
            self.gather_faces(simd, level);
        }
        self.gather_lights(scene, planes);
        // The order must not depend on the way that they were found, or ties would not either.
        self.objects.sort_unstable();
        self.objects.dedup();
        (0..self.objects.len()).for_each(|index| self.gather_object(scene, self.objects[index]));
        self.objects.clear();
    }

    /// The camera's cell. Where the near plane cuts a wall, or a surface that the PVS does not look
    /// through, the camera sees past it, and cells are no guide.
    fn start_cell(&self, level: &Level) -> Option<u32> {
        // The outer leaves of an imported tree go on for ever, and its PVS does not.
        let start = level
            .cell_at(self.camera.eye)
            .filter(|&cell| level.cells[cell as usize].bounds.distance(self.camera.eye) <= SLACK)?;
        let is_in_pvs = |cell| level.pvs.as_ref().is_none_or(|pvs| pvs.row(start).has(cell));
        let is_open =
            |leaf: &crate::Leaf| leaf.contents < Contents::Sky && leaf.cell.is_some_and(is_in_pvs);
        let near_box = self.camera.near_box(self.lists.aspect);
        // Detail is not in the tree, and the walls behind it have no faces.
        let is_in_detail = level
            .collider(0)
            .is_some_and(|world| world.has_detail_near(self.camera.eye, near_box.half_size().x));
        (level.tree.leaves_all(near_box, is_open) && !is_in_detail).then_some(start)
    }

    #[inline(always)]
    fn mark<S: Simd>(
        &mut self,
        simd: S,
        level: &Level,
        FaceMask { block, lanes }: FaceMask,
        planes: &[Plane],
    ) {
        let (marks, faces) = (&mut self.marks[block as usize], &level.faces.blocks[block as usize]);
        if marks.listed == 0 {
            self.marked_blocks.push(block);
            let drops_backs = self.culling >= Culling::Pvs;
            marks.facing =
                if drops_backs { faces.planes.facing(simd, self.camera.eye) as u16 } else { !0 };
        }
        marks.listed |= lanes;
        let untested = lanes & marks.facing & !marks.in_view;
        if untested != 0 {
            marks.in_view |= untested & faces.boxes.inside(simd, planes) as u16;
        }
    }

    #[inline(always)]
    fn mark_all<S: Simd>(&mut self, simd: S, scene: &Scene, planes: &[Plane]) {
        if let Some(level) = scene.level() {
            for &mask in &level.faces.all {
                self.mark(simd, level, mask, planes);
            }
        }
        for (block, boxes) in scene.object_boxes.blocks.iter().enumerate() {
            self.objects.extend(
                ones(scene.object_boxes.used(block) & boxes.inside(simd, planes))
                    .map(|lane| (block * LANES + lane) as u32),
            );
        }
    }

    /// Marks the faces, and the objects of a zone, that are inside the planes.
    #[inline(always)]
    fn mark_zone<S: Simd>(
        &mut self,
        simd: S,
        (scene, level): (&Scene, &Level),
        zone: u32,
        faces: &[FaceMask],
        planes: &[Plane],
    ) {
        for &mask in faces {
            self.mark(simd, level, mask, planes);
        }
        for object in scene.residents.of(zone) {
            if scene.object_boxes.is_inside(simd, object as usize, planes) {
                self.objects.push(object);
            }
        }
    }

    #[inline(always)]
    fn mark_by_cells<S: Simd>(
        &mut self,
        simd: S,
        (scene, level): (&Scene, &Level),
        start: u32,
        frustum: &[Plane],
    ) {
        let row = level.pvs.as_ref().map(|pvs| pvs.row(start));
        if self.culling == Culling::Portals && level.has_portals() {
            let (near_box, hidden) = (self.camera.near_box(self.lists.aspect), &self.hidden);
            let is_shut = |gate: u32| {
                scene.is_gate_shut(gate, |bounds| {
                    bounds.touches(near_box) || hidden.iter().any(|region| region.touches(bounds))
                })
            };
            let lens = Lens::new(&self.camera, self.lists.aspect);
            self.flow.run(
                level.zones.of_cell[start as usize],
                &Sight { zones: &level.zones, lens: &lens, row, is_shut },
                &mut self.lists.stats,
            );

            for place in 0..self.flow.seen.len() {
                let Seen { zone, window, .. } = self.flow.seen[place];
                self.mark_zone(
                    simd,
                    (scene, level),
                    zone,
                    level.faces.of_zone.get(zone),
                    &lens.planes(&window),
                );
            }
        } else {
            for (block, boxes) in level.cell_boxes.blocks.iter().enumerate() {
                let in_pvs = level.cell_boxes.used(block)
                    & row.map_or(!0, |row| row.word(block / 4) >> (block % 4 * LANES));
                for lane in ones(if in_pvs == 0 { 0 } else { in_pvs & boxes.inside(simd, frustum) })
                {
                    let cell = block * LANES + lane;
                    for &mask in level.faces.of_cell.get(cell as u32) {
                        self.mark(simd, level, mask, &[]);
                    }
                    let zone = level.zones.of_cell[cell];
                    if self.flow.reach(zone, Window::default()).is_some() {
                        self.mark_zone(simd, (scene, level), zone, &[], frustum);
                    }
                }
            }
        }
        self.mark_zone(
            simd,
            (scene, level),
            level.no_zone(),
            level.faces.of_zone.get(level.no_zone()),
            frustum,
        );
        self.lists.stats.zones_drawn = self.flow.seen.len() as u32;
    }

    /// Hands the faces that are in view to the sorter, and clears the marks.
    #[inline(always)]
    fn gather_faces<S: Simd>(&mut self, simd: S, level: &Level) {
        let (eye, stats) = (self.camera.eye, &mut self.lists.stats);
        self.marked_blocks.sort_unstable();
        for block in self.marked_blocks.drain(..).map(|block| block as usize) {
            let Marks { listed, facing, in_view } = std::mem::take(&mut self.marks[block]);
            let (FaceBlock { boxes, summaries, .. }, in_view) =
                (&level.faces.blocks[block], u64::from(in_view));
            stats.faces_outside_cells -= listed.count_ones();
            stats.faces_turned_away += (listed & !facing).count_ones();
            stats.faces_outside_view += (listed & facing).count_ones() - in_view.count_ones();
            if in_view == 0 {
                continue;
            }
            let mut kept = in_view;
            for region in &self.hidden {
                kept &= !boxes.within(simd, region) | u64::from(level.faces.walls[block]);
            }

            stats.faces_in_hidden_regions += (in_view ^ kept).count_ones();

            let distances = boxes.squared_distances(simd, eye);
            for lane in ones(kept) {
                let summary = summaries[lane];
                stats.triangles_drawn += u64::from(summary.triangles);
                self.sorter.push_face(summary.key, distances[lane], summary.face);
            }
        }
    }

    /// Keeps the lights that reach into the view, and into a cell that was reached.
    fn gather_lights(&mut self, scene: &Scene, planes: &[Plane]) {
        let cells = scene.level().filter(|_| !self.flow.seen.is_empty());
        let is_unseen = |level: &Level, leaf: &crate::Leaf| {
            leaf.cell.map_or(leaf.contents == Contents::Solid, |cell| {
                !self.flow.has_reached(level.zones.of_cell[cell as usize])
            })
        };
        let may_show = |light: &&PointLight| {
            let place = Aabb::around([light.position]);
            planes.iter().all(|plane| plane.distance(light.position) > -light.range)
                && !self.hidden.iter().any(|region| region.holds(place))
                && cells.is_none_or(|level| {
                    !level.tree.leaves_all(place.grown(light.range), |leaf| is_unseen(level, leaf))
                })
        };
        self.lights.clear();
        self.lights.extend(scene.lights.values().filter(may_show));
        self.lists.stats.lights_drawn = self.lights.len() as u32;
    }

    fn gather_object(&mut self, scene: &Scene, place: u32) {
        let (id, object) = &scene.objects[place as usize];
        let bounds = object.bounds();
        let is_hidden =
            self.hidden.iter().any(|region| region.holds(bounds)) && !scene.is_cover(object);
        let Some(part) = object.model.part(object.part).filter(|_| bounds.is_valid() && !is_hidden)
        else {
            return;
        };
        let (instance, mut is_lit) = (self.lists.instances.len() as u32, false);
        let eye = object.transform.inverse().transform_point3(self.camera.eye);
        let is_turned_away = |run: &Run| {
            self.culling >= Culling::Pvs
                && run.plane.is_some_and(|plane| plane.distance(eye) < -SLACK)
        };
        let is_sorted_as_one = |a: &Run, b: &Run| {
            a.batch == b.batch && object.model.batches()[a.batch as usize].pass != Pass::Transparent
        };
        for group in part.runs.chunk_by(is_sorted_as_one) {
            let batch = &object.model.batches()[group[0].batch as usize];
            is_lit |= batch.material.phong.is_some();
            let middle = group.iter().fold(Aabb::EMPTY, |all, run| all.union(run.bounds)).center();
            let distance =
                object.transform.transform_point3(middle).distance_squared(self.camera.eye);
            for kept in group.split(is_turned_away).filter(|kept| !kept.is_empty()) {
                let indices = kept[0].indices.start..kept[kept.len() - 1].indices.end;
                self.lists.stats.triangles_drawn += indices.len() as u64 / 3;
                let draw = Draw {
                    batch: group[0].batch,
                    source: DrawSource::Object { instance, indices },
                };
                self.sorter.push_object(BatchKey::new(batch, None), distance, draw);
            }
        }
        let lists = &mut self.lists;
        let first_light = lists.lights.len() as u32;
        if is_lit {
            lists.lights.extend(
                self.lights.iter().filter(|light| bounds.distance(light.position) < light.range),
            );
        }
        lists
            .instances
            .push(Instance { object: *id, lights: first_light..lists.lights.len() as u32 });
        lists.stats.objects_drawn += 1;
    }
}
