//! From a scene and a camera to draw lists.

mod casters;
mod clusters;
mod lights;
mod mirrors;
mod object_shadows;
mod objects;
mod options;
mod pieces;
mod rays;
mod rehearsal;
mod shadow_maps;
mod shadow_volumes;
mod shadows;
mod transparent;
mod world;

pub use clusters::Clusters;
pub use lights::VisibleLight;
pub use object_shadows::ObjectShadow;
pub use options::{Culling, Display, ViewOptions};
pub use rays::{LevelRenderer, Rays};
pub use shadow_maps::ShadowTile;
pub use shadows::{Shadow, Technique};

use crate::blocks::SLACK;
use crate::flow::{Flow, Outliner, Sight};
use crate::sort::Sorter;
use crate::{
    Aabb, Camera, Contents, Draw, DrawLists, DrawSource, Leaf, Lens, Level, Plane, Scene, Stats,
    Volume,
};
use fearless_simd::{Simd, dispatch};

/// A camera and the memory that culling for it needs. Once warm, a frame allocates nothing, unless
/// the scene is large enough for threads. It remembers levels of detail and fading shadows.
#[derive(Debug, Clone)]
pub struct View {
    /// Where it looks from.
    pub camera: Camera,
    /// How it culls.
    pub culling: Culling,
    /// How it draws.
    pub options: ViewOptions,
    /// When set, what this camera would keep is drawn, to be looked at from elsewhere.
    pub frozen: Option<Camera>,
    /// What lies wholly inside this box is left out, such as the player's own body.
    pub excluded: Option<Aabb>,
    simd: fearless_simd::Level,
    lists: DrawLists,
    flow: Flow,
    /// The regions that hide their contents in this frame.
    hidden: Vec<Aabb>,
    /// The zones that sight starts in; none if cells are no guide.
    starts: Vec<u32>,
    world: world::Marks,
    objects: objects::Marks,
    lights: lights::Chooser,
    shadows: shadows::Planner,
    gathered: Gathered,
    order: transparent::Order,
    mirrors: mirrors::Mirrors,
}

/// What every step of one frame's culling reads.
struct Look<'a> {
    scene: &'a Scene,
    lens: Lens,
    frustum: [Plane; 5],
    culling: Culling,
    options: &'a ViewOptions,
    hidden: &'a [Aabb],
    /// The zones that portal flow reached. Lights go by it in every culling mode.
    flow: Option<&'a Flow>,
    /// The camera's cell.
    cell: Option<u32>,
    simd: fearless_simd::Level,
}

impl Look<'_> {
    /// The planes that surfaces are culled by.
    fn planes(&self) -> &[Plane] {
        if self.culling == Culling::None { &[] } else { &self.frustum }
    }

    fn is_hidden(&self, bounds: Aabb) -> bool {
        self.hidden.iter().any(|region| region.holds(bounds))
    }

    /// Whether the box is in the frustum and in a zone that sight reaches, in any culling mode.
    fn may_see(&self, bounds: Aabb) -> bool {
        let is_unseen = |(level, flow): (&Level, &Flow)| {
            level.tree.leaves_all(bounds, |leaf| match leaf.cell {
                Some(cell) => !flow.has_reached(level.zones.of_cell[cell as usize]),
                None => leaf.contents >= Contents::Sky,
            })
        };
        Volume::Planes(&self.frustum).may_touch(bounds)
            && !self.scene.level().zip(self.flow).is_some_and(is_unseen)
    }
}

/// What has been kept, on its way into the lists.
#[derive(Debug, Clone, Default)]
struct Gathered {
    sorter: Sorter,
    pieces: Vec<pieces::Piece>,
}

/// The camera's cell. Where the near plane cuts a wall, or a surface that the PVS does not look
/// through, the camera sees past it, and cells are no guide.
fn start_cell(level: &Level, lens: &Lens) -> Option<u32> {
    // The outer leaves of an imported tree go on for ever, and its PVS does not.
    let start = level
        .cell_at(lens.eye)
        .filter(|&cell| level.cells[cell as usize].bounds.distance(lens.eye) <= SLACK)?;
    let is_in_pvs = |cell| level.pvs.as_ref().is_none_or(|pvs| pvs.row(start).has(cell));
    let is_open = |leaf: &Leaf| leaf.contents < Contents::Sky && leaf.cell.is_some_and(is_in_pvs);
    let near_box = lens.near_box();
    // Detail is not in the tree, and the walls behind it have no faces.
    let is_in_detail = level
        .collider(0)
        .is_some_and(|world| world.has_detail_near(lens.eye, near_box.half_size().x));
    (level.tree.leaves_all(near_box, is_open) && !is_in_detail).then_some(start)
}

impl View {
    /// A view with the default culling and options.
    pub fn new(camera: Camera) -> Self {
        Self {
            camera,
            culling: Culling::default(),
            options: ViewOptions::default(),
            frozen: None,
            excluded: None,
            simd: fearless_simd::Level::new(),
            lists: DrawLists::default(),
            flow: Flow::default(),
            hidden: Vec::new(),
            starts: Vec::new(),
            world: Default::default(),
            objects: Default::default(),
            lights: Default::default(),
            shadows: Default::default(),
            gathered: Default::default(),
            order: Default::default(),
            mirrors: Default::default(),
        }
    }

    /// Finds and sorts what the camera may see in a picture of `size` pixels.
    pub fn cull(&mut self, scene: &Scene, size: [u32; 2]) -> &DrawLists {
        self.hidden.clear();
        let hiding = scene.regions.iter().filter(|(_, region)| region.hides_from(self.camera.eye));
        let boxes = hiding.map(|(_, region)| region.bounds).chain(self.excluded);
        self.hidden.extend(boxes.map(|bounds| bounds.grown(SLACK)));

        let renderer = self.options.renderer;
        self.lists.rays = renderer.rays(scene, &self.camera).filter(|_| self.frozen.is_none());
        let [culled, drawn] = [self.frozen.unwrap_or(self.camera), self.camera]
            .map(|camera| renderer.lens(scene, &camera, size));
        let cell = scene
            .level()
            .filter(|_| !scene.touches_sector(culled.near_box()))
            .and_then(|level| Some((level, start_cell(level, &culled)?)));
        self.starts.clear();
        self.starts.extend(cell.map(|(level, cell)| level.zones.of_cell[cell as usize]));
        self.fill(scene, [culled, drawn], cell.map(|(_, cell)| cell));
        self.look_for_sky(scene);
        &self.lists
    }

    /// The result of the last [`cull`](Self::cull).
    pub fn lists(&self) -> &DrawLists {
        &self.lists
    }

    /// Whether the last [`cull`](Self::cull) looked into a cell of the level.
    pub fn has_reached(&self, level: &Level, cell: u32) -> bool {
        let zone = level.zones.of_cell.get(cell as usize);
        self.flow.seen.is_empty() || zone.is_some_and(|&zone| self.flow.has_reached(zone))
    }

    /// Fills the lists, once `hidden` and `starts` are set. The lenses are the one that is culled for
    /// and the one that is drawn through.
    fn fill(&mut self, scene: &Scene, lenses: [Lens; 2], cell: Option<u32>) {
        let (level, lists) = (scene.level(), &mut self.lists);
        lists.clear();
        (lists.lens, lists.options, lists.scene) = (lenses[1], self.options, scene.generation());
        lists.stats = Stats {
            triangles_total: scene.objects.kinds.triangles
                + level.map_or(0, |level| u64::from(level.model.triangles(0))),
            objects_total: scene.objects.all.len() as u32,
            lights_total: scene.lights.len() as u32,
            zones_total: level.map_or(0, |level| level.zones.count() as u32),
            faces_outside_cells: level.map_or(0, |level| level.faces.count),
            ..Stats::default()
        };
        self.flow.clear(lists.stats.zones_total as usize);
        if let Some(level) = level.filter(|level| level.has_portals()) {
            let (near_box, hidden) = (lenses[0].near_box(), &self.hidden);
            let is_shut = |gate: u32| {
                scene.is_gate_shut(gate, |bounds| {
                    bounds.touches(near_box) || hidden.iter().any(|region| region.touches(bounds))
                })
            };
            let row = level.pvs.as_ref().zip(cell).map(|(pvs, cell)| pvs.row(cell));
            let sight =
                Sight { zones: &level.zones, lens: &Outliner::new(&lenses[0]), row, is_shut };
            self.flow.run(&self.starts, &sight, &mut lists.stats);
        }
        dispatch!(self.simd, simd => self.gather(simd, scene, lenses, cell));
    }

    #[inline(always)]
    fn gather<S: Simd>(
        &mut self,
        simd: S,
        scene: &Scene,
        [culled, drawn]: [Lens; 2],
        cell: Option<u32>,
    ) {
        let (lists, gathered) = (&mut self.lists, &mut self.gathered);
        let look = Look {
            scene,
            lens: culled,
            frustum: culled.frustum(),
            culling: self.culling,
            options: &self.options,
            hidden: &self.hidden,
            flow: Some(&self.flow).filter(|flow| !flow.seen.is_empty()),
            cell,
            simd: self.simd,
        };
        self.objects.begin(scene);
        self.world.mark(simd, &look, &mut self.objects, &mut lists.stats);
        self.objects.collect(&look);
        self.lights.choose(&look, lists);
        let volumes = scene.environment.fog_volumes.iter();
        lists.fog_volumes.extend(volumes.filter(|volume| look.may_see(volume.bounds)));

        let seen = Look { lens: drawn, frustum: drawn.frustum(), ..look };
        self.shadows.plan(&seen, &self.objects.levels, lists);
        lists.clusters.fill(&drawn, &lists.lights, &lists.object_shadows);

        self.world.gather(simd, &look, gathered, lists);
        self.objects.gather(&look, gathered, lists);
        self.mirrors.cull(&seen, &mut gathered.pieces, lists);
        pieces::sort_solid(&seen, gathered, lists);
        gathered.sorter.finish(lists);
        self.order.finish(&seen, &mut gathered.pieces, lists);
        if let Some(sky) = &scene.environment.sky {
            lists.sky.push(Draw::new(
                DrawSource::Sky,
                0,
                0..sky.model().indices().len() as u32,
                0..1,
            ));
        }
    }
}
