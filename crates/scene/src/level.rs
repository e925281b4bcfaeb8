//! A level: geometry, the tree that divides it into cells, and what each cell can see.

use crate::blocks::Boxes;
use crate::trace::Collider;
use crate::world_faces::WorldFaces;
use crate::zones::Zones;
use crate::{Aabb, Camera, ColorSpace, Contents, Entity, Invalid, LightStyles, Model, Pvs, Tree};
use crate::{Actor, Environment, LightGrid, map_space};
use crate::{Gate, PackedFace, Portal, Region, Solid, SolidSide, require};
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

/// Makes a mirror show another place, as a teleporter may.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Outlook {
    /// A point within [`REACH`](Self::REACH) of the mirror.
    pub position: Vec3,
    /// What is seen by looking straight into the mirror there. Only its eye and rotation count.
    pub camera: Camera,
}

impl Outlook {
    /// Metres.
    pub const REACH: f32 = 2.0;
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
    /// The openings between the cells. With none, portal flow is not used.
    pub portals: Vec<Portal>,
    /// The portals that open and close.
    pub gates: Vec<Gate>,
    /// The boxes whose contents can be hidden.
    pub regions: Vec<Region>,
    /// Faces whose triangles stop traces, as curved surfaces do.
    pub solid_faces: Vec<u32>,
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
    /// The baked light for objects.
    pub light_grid: Option<LightGrid>,
    /// Its ambient light, sky and fog.
    pub environment: Environment,
    /// The models and real-time lights that stand in it.
    pub actors: Vec<Actor>,
    /// Where reflections are captured.
    pub probes: Vec<Vec3>,
    /// The mirrors that show other places.
    pub outlooks: Vec<Outlook>,
    /// Its 2D form, if it was made [from sectors](Self::from_sectors).
    pub sectors: Option<std::sync::Arc<crate::SectorMap>>,
    /// The coordinates of the file that it came from.
    pub space: Space,
}

/// The coordinates that a file uses.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Space {
    /// The scene's own.
    #[default]
    Scene,
    /// Those of [`map_space`].
    Map,
}

impl Space {
    /// A position in the file's coordinates, in the scene's.
    pub fn to_scene(self, position: Vec3) -> Vec3 {
        if self == Self::Map { map_space::position(position) } else { position }
    }

    /// A position in the scene's coordinates, in the file's.
    pub fn to_file(self, position: Vec3) -> Vec3 {
        if self == Self::Map { map_space::to_map(position) } else { position }
    }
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
            gates: Vec::new(),
            regions: Vec::new(),
            solid_faces: Vec::new(),
            solids: Vec::new(),
            sealed: false,
            entities: Vec::new(),
            brush_objects: Vec::new(),
            starts: Vec::new(),
            light_styles: LightStyles::default(),
            color_space: ColorSpace::default(),
            light_grid: None,
            environment: Environment::default(),
            actors: Vec::new(),
            probes: Vec::new(),
            outlooks: Vec::new(),
            sectors: None,
            space: Space::Scene,
        }
    }

    /// Checks that every index is in range.
    pub fn check(&self) -> Result<(), Invalid> {
        self.tree.check(self.cells.len())?;
        for (number, cell) in self.cells.iter().enumerate() {
            let in_range =
                cell.faces.iter().all(|&face| (face as usize) < self.model.faces().len());
            require!(in_range, "cell {number} lists a face that does not exist");
        }
        Portal::check_all(&self.portals, self.cells.len())?;
        let is_known =
            |places: &[u32], count: usize| places.iter().all(|&place| (place as usize) < count);
        let has_parts = |gate: &Gate| {
            is_known(&gate.portals, self.portals.len())
                && is_known(&gate.doors, self.brush_objects.len())
        };
        require!(
            self.gates.iter().all(has_parts),
            "a gate has a portal or door that does not exist"
        );
        require!(
            is_known(&self.solid_faces, self.model.faces().len()),
            "a solid face does not exist"
        );
        for (number, solid) in self.solids.iter().enumerate() {
            let is_valid = |side: &SolidSide| {
                side.plane.is_valid()
                    && is_known(side.material.as_slice(), self.model.materials().len())
            };
            let is_within_limits =
                solid.part < Model::MAX_PARTS && solid.sides.len() <= Solid::MAX_SIDES;
            require!(
                is_within_limits && solid.sides.iter().all(is_valid),
                "solid {number} has an invalid part, plane or material, or too many sides"
            );
        }
        let pvs_fits = self.pvs.as_ref().is_none_or(|pvs| pvs.cells() == self.cells.len());
        require!(pvs_fits, "the PVS is not for {} cells", self.cells.len());
        let owned =
            self.brush_objects.iter().all(|object| (object.entity as usize) < self.entities.len());
        require!(owned, "a brush object belongs to an entity that does not exist");
        Ok(())
    }
}

/// A checked level, laid out for culling. It dereferences to its [`LevelData`].
#[derive(Debug, Clone)]
pub struct Level {
    data: LevelData,
    pub(crate) cell_boxes: Boxes,
    pub(crate) zones: Zones,
    pub(crate) faces: WorldFaces,
    /// For each zone of a level with a 2D form, whether sky shows in it.
    pub(crate) sky_zones: Vec<bool>,
    /// What closed gates show.
    pub(crate) covers: Model,
    /// Built on first use, as only traces and cameras inside the level need it.
    colliders: std::sync::OnceLock<Vec<Collider>>,
}

impl std::ops::Deref for Level {
    type Target = LevelData;

    fn deref(&self) -> &LevelData {
        &self.data
    }
}

impl Level {
    /// Radians across a view that frames a model without distorting it.
    pub const FRAMING_FOV: f32 = std::f32::consts::FRAC_PI_3;

    /// Checks every index once, so that frames need not.
    pub fn new(mut data: LevelData) -> Result<Self, Invalid> {
        data.check()?;
        let faces = data.model.faces();
        // A face that sways or faces the camera can reach out of the cells that list it.
        let moves = |face: &PackedFace| {
            face.part == 0 && !data.model.materials()[face.material as usize].deforms.is_empty()
        };
        for (number, face) in (0..).zip(faces).filter(|(_, face)| moves(face)) {
            data.tree.leaves_all(face.bounds, |leaf| {
                leaf.cell.into_iter().for_each(|cell| data.cells[cell as usize].faces.push(number));
                true
            });
        }
        let zones = Zones::new(&data);
        Ok(Self {
            cell_boxes: data.cells.iter().map(|cell| cell.bounds).collect(),
            faces: WorldFaces::new(&data, &zones),
            covers: crate::gate::covers(&data)?,
            sky_zones: data.sectors.as_ref().map_or_default(|map| map.sky_zones(&zones)),
            colliders: Default::default(),
            zones,
            data,
        })
    }

    /// The cell that holds the point; none inside a wall or outside the level.
    pub fn cell_at(&self, point: Vec3) -> Option<u32> {
        let leaf = self.tree.leaf_at(point);
        leaf.cell.filter(|_| leaf.contents < Contents::Sky)
    }

    /// What fills the world at the point.
    pub fn contents(&self, point: Vec3) -> Contents {
        match self.collider(0).and_then(|world| world.contents(point)) {
            // To the tree, sky is just another wall.
            Some(Contents::Sky) => Contents::Sky,
            _ if self.is_in_mover(point) => Contents::Solid,
            found => found.unwrap_or(Contents::Empty).max(self.tree.leaf_at(point).contents),
        }
    }

    /// Whether the cell of `to` is in the PVS of the cell of `from`. A point in no cell sees
    /// nothing and is not seen.
    pub fn sees(&self, from: Vec3, to: Vec3) -> bool {
        let cells = self.cell_at(from).zip(self.cell_at(to));
        cells.is_some_and(|(from, to)| self.pvs.as_ref().is_none_or(|pvs| pvs.row(from).has(to)))
    }

    /// The box around the world and its actors.
    pub fn bounds(&self) -> Aabb {
        self.actors.iter().fold(self.model.bounds(0), |all, actor| all.union(actor.bounds(0.0)))
    }

    /// The first start, or else the first camera of an actor.
    pub fn own_camera(&self) -> Option<Camera> {
        let of_actor = || self.actors.iter().find_map(|actor| actor.cameras(0.0).next());
        self.starts.first().map(Start::camera).or_else(of_actor)
    }

    /// A view of all of it from outside. `fov` is in radians, and `aspect` is width over height.
    pub fn framing_camera(&self, fov: f32, aspect: f32) -> Camera {
        let bounds = self.bounds();
        let Vec3 { x, y, z } = bounds.half_size();
        let direction = match () {
            _ if !bounds.is_valid() => return Camera { fov, ..Camera::default() },
            _ if z < x.min(y) * 0.35 => Vec3::NEG_Z,
            _ if y < x.min(z) * 0.35 => Vec3::new(-0.3, -0.8, -1.0),
            _ => Vec3::new(-0.5, -0.35, -1.0),
        };
        Camera::framing(bounds, direction, fov, aspect)
    }

    /// Its own camera, or else one that frames it in a picture of 16 by 9.
    pub fn default_camera(&self) -> Camera {
        self.own_camera().unwrap_or_else(|| self.framing_camera(Self::FRAMING_FOV, 16.0 / 9.0))
    }

    /// The first gate of this name, as a place in [`LevelData::gates`].
    pub fn gate_named(&self, name: &str) -> Option<usize> {
        self.gates.iter().position(|gate| gate.name == name)
    }

    /// The nearest gate within `reach` metres of the point.
    pub fn gate_near(&self, point: Vec3, reach: f32) -> Option<usize> {
        let distances = self.gates.iter().map(|gate| gate.bounds.distance(point)).enumerate();
        distances
            .filter(|(_, distance)| *distance <= reach)
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(gate, _)| gate)
    }

    pub(crate) fn has_portals(&self) -> bool {
        !self.portals.is_empty()
    }

    /// Stands in for a zone, for the faces and objects that are in no cell. It is always looked at.
    pub(crate) fn no_zone(&self) -> u32 {
        self.zones.count() as u32
    }

    pub(crate) fn collider(&self, part: u32) -> Option<&Collider> {
        self.colliders.get_or_init(|| Collider::all(self)).get(part as usize)
    }
}
