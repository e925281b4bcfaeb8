//! A level: geometry, the tree that divides it into cells, and what each cell can see.

use crate::blocks::{Boxes, LANES, PlaneBlock};
use crate::{Aabb, Camera, ColorSpace, Contents, Entity, Invalid, LightStyles, Model, Pvs, Tree};
use crate::{Bvh, Portal, Solid, require, sort::BatchKey};
use glam::{Affine3A, Vec3};

/// A piece of open space that is seen or not as a whole.
#[derive(Debug, Clone, PartialEq)]
pub struct Cell {
    /// Holds all of it.
    pub bounds: Aabb,
    /// The world's faces that are in it or on its boundary.
    pub faces: Vec<u32>,
}

/// A door, lift or other movable piece of a level.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct BrushObject {
    /// Its place in the level's entities.
    pub entity: u32,
    /// Its part of the level's model.
    pub part: u32,
    /// Where it starts.
    pub transform: Affine3A,
}

/// Where a player starts.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Start {
    /// The eye, in metres.
    pub eye: Vec3,
    /// Radians from +X, counter-clockwise seen from above.
    pub yaw: f32,
}

impl Start {
    /// The player's view.
    pub fn camera(&self) -> Camera {
        Camera::from_angles(self.eye, 0.0, self.yaw)
    }
}

/// What a [`Level`] is made from.
#[derive(Debug, Clone)]
pub struct LevelData {
    /// All geometry. Part 0 is the world.
    pub model: Model,
    /// Divides space into cells.
    pub tree: Tree,
    /// What the tree's leaves refer to.
    pub cells: Vec<Cell>,
    /// Without it, every cell may see every other.
    pub pvs: Option<Pvs>,
    /// The openings between the cells.
    pub portals: Vec<Portal>,
    /// The volumes of the world and of its brush objects.
    pub solids: Vec<Solid>,
    /// Whether walls close the level off from the space around it.
    pub sealed: bool,
    /// Every entity; the first describes the world.
    pub entities: Vec<Entity>,
    /// The pieces that become objects in a scene.
    pub brush_objects: Vec<BrushObject>,
    /// The preferred one first.
    pub starts: Vec<Start>,
    /// How the baked light flickers.
    pub light_styles: LightStyles,
    /// The space its art was made to be blended in.
    pub color_space: ColorSpace,
}

impl LevelData {
    /// A level of just this geometry, with no cells.
    pub fn new(model: Model) -> Self {
        Self {
            model,
            tree: Tree::default(),
            cells: Vec::new(),
            pvs: None,
            portals: Vec::new(),
            solids: Vec::new(),
            sealed: false,
            entities: Vec::new(),
            brush_objects: Vec::new(),
            starts: Vec::new(),
            light_styles: LightStyles::default(),
            color_space: ColorSpace::default(),
        }
    }

    fn check(&self) -> Result<(), Invalid> {
        self.tree.check(self.cells.len())?;
        for (number, cell) in self.cells.iter().enumerate() {
            let in_range =
                cell.faces.iter().all(|&face| (face as usize) < self.model.faces().len());
            require!(in_range, "cell {number} lists a face that does not exist");
        }
        Portal::check_all(&self.portals, self.cells.len())?;
        let pvs_fits = self.pvs.as_ref().is_none_or(|pvs| pvs.cells() == self.cells.len());
        require!(pvs_fits, "the PVS is not for {} cells", self.cells.len());
        let owned =
            self.brush_objects.iter().all(|object| (object.entity as usize) < self.entities.len());
        require!(owned, "a brush object belongs to an entity that does not exist");
        Ok(())
    }
}

/// Some of the sixteen faces of one block.
#[derive(Debug, Clone, Copy)]
pub(crate) struct FaceMask {
    pub block: u32,
    pub lanes: u16,
}

/// What a frame reads about a face, kept small to spare the cache.
#[derive(Debug, Clone, Copy)]
pub(crate) struct FaceSummary {
    pub key: BatchKey,
    pub triangles: u32,
}

/// A checked level, laid out for culling. It dereferences to its [`LevelData`].
#[derive(Debug, Clone)]
pub struct Level {
    data: LevelData,
    pub(crate) cell_boxes: Boxes,
    pub(crate) face_boxes: Boxes,
    pub(crate) face_planes: Vec<PlaneBlock>,
    pub(crate) face_summaries: Vec<FaceSummary>,
    /// For each block, the faces that are in the world and draw something.
    pub(crate) world_lanes: Vec<u16>,
    /// Built on first use, as drawing does not need it.
    solid_index: std::sync::OnceLock<Bvh>,
    cell_masks: Vec<FaceMask>,
    cell_mask_starts: Vec<u32>,
}

impl std::ops::Deref for Level {
    type Target = LevelData;

    fn deref(&self) -> &LevelData {
        &self.data
    }
}

impl Level {
    /// Checks every index once, so that frames need not.
    pub fn new(data: LevelData) -> Result<Self, Invalid> {
        data.check()?;
        let faces = data.model.faces();
        let world_lanes: Vec<u16> = (faces.chunks(LANES))
            .map(|block| {
                let drawn =
                    block.iter().map(|face| u16::from(face.part == 0 && !face.indices.is_empty()));
                drawn.enumerate().map(|(lane, bit)| bit << lane).sum()
            })
            .collect();

        let (mut cell_masks, mut cell_mask_starts) = (Vec::new(), vec![0]);
        for cell in &data.cells {
            let mut sorted = cell.faces.clone();
            sorted.sort_unstable();
            for run in sorted.chunk_by(|a, b| a / LANES as u32 == b / LANES as u32) {
                let block = run[0] / LANES as u32;
                let lanes = run.iter().fold(0, |lanes, face| lanes | 1 << (face % LANES as u32));
                cell_masks.push(FaceMask { block, lanes: lanes & world_lanes[block as usize] });
            }
            cell_mask_starts.push(cell_masks.len() as u32);
        }

        let summary = |face: &crate::PackedFace| FaceSummary {
            key: BatchKey::new(&data.model.batches()[face.batch as usize], Some(face.batch)),
            triangles: face.indices.len() as u32 / 3,
        };
        // A face that sways or faces the camera can reach out of the cells that list it.
        let reach = |cell: &Cell| {
            let moves = |face: &&crate::PackedFace| {
                !data.model.materials()[face.material as usize].deforms.is_empty()
            };
            let moving = cell.faces.iter().map(|&face| &faces[face as usize]).filter(moves);
            moving.fold(cell.bounds, |all, face| all.union(face.bounds))
        };
        Ok(Self {
            cell_boxes: data.cells.iter().map(reach).collect(),
            face_boxes: faces.iter().map(|face| face.bounds).collect(),
            face_planes: faces
                .chunks(LANES)
                .map(|b| PlaneBlock::new(b.iter().map(|f| f.plane)))
                .collect(),
            face_summaries: faces.iter().map(summary).collect(),
            world_lanes,
            solid_index: Default::default(),
            cell_masks,
            cell_mask_starts,
            data,
        })
    }

    /// The cell that holds the point; none inside a wall or outside the level.
    pub fn cell_at(&self, point: Vec3) -> Option<u32> {
        self.tree.leaf_at(point).cell
    }

    /// What fills the world at the point.
    pub fn contents(&self, point: Vec3) -> Contents {
        let index = self.solid_index.get_or_init(|| crate::solid::index(&self.solids));
        let solids =
            index.touching(Aabb::around([point])).map(|solid| &self.solids[solid as usize]);
        match solids.filter(|solid| solid.contains(point)).map(|solid| solid.contents).max() {
            // To the tree, sky is just another wall.
            Some(Contents::Sky) => Contents::Sky,
            found => found.unwrap_or(Contents::Empty).max(self.tree.leaf_at(point).contents),
        }
    }

    /// Whether the cell of `to` is in the PVS of the cell of `from`. A point in no cell sees
    /// nothing and is not seen.
    pub fn sees(&self, from: Vec3, to: Vec3) -> bool {
        let cells = self.cell_at(from).zip(self.cell_at(to));
        cells.is_some_and(|(from, to)| self.pvs.as_ref().is_none_or(|pvs| pvs.sees(from, to)))
    }

    /// The first start, or else a view of the whole world from outside.
    pub fn default_camera(&self) -> Camera {
        let bounds = self.model.bounds(0);
        match self.starts.first() {
            Some(start) => start.camera(),
            None if bounds.is_valid() => {
                let away = Vec3::new(0.6, 0.5, 0.6) * bounds.half_size().length() * 2.2;
                Camera::looking_at(bounds.center() + away, bounds.center())
            }
            None => Camera::default(),
        }
    }

    pub(crate) fn face_masks(&self, cell: usize) -> &[FaceMask] {
        &self.cell_masks
            [self.cell_mask_starts[cell] as usize..self.cell_mask_starts[cell + 1] as usize]
    }
}
