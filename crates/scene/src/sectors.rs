//! Worlds that have a 2D form: sectors, each with one floor and one ceiling, between upright walls.
//!
//! Places on the map are the scene's X and Z, in metres.

mod cells;
mod faces;
mod grid;
mod level;
mod partition;
mod walls;

pub use grid::Tile;
pub use walls::{Panel, Wall};

use crate::{Invalid, Texture, require};
use glam::Vec2;
use std::ops::Range;
use std::sync::Arc;

/// An area of the map with one floor and one ceiling. It may be any shape, or several.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sector {
    /// Of the floor and the ceiling, in metres.
    pub heights: [f32; 2],
    /// Theirs: places in [`SectorData::textures`], or [`SKY`](Self::SKY).
    pub textures: [u32; 2],
    /// Its brightness from far away; see [`Fade::Light`](crate::Fade::Light).
    pub light: f32,
    /// For a door or lift: the lowest that its floor and the highest that its ceiling will go.
    pub travel: Option<[f32; 2]>,
}

impl Sector {
    /// Stands in for a texture where the scene's sky shows. A ceiling of sky does not hide the taller
    /// sectors under the same sky.
    pub const SKY: u32 = u32::MAX;

    /// A fully lit sector that does not move.
    pub fn new(heights: [f32; 2], textures: [u32; 2]) -> Self {
        Self { heights, textures, light: 1.0, travel: None }
    }

    fn is_under_sky(&self) -> bool {
        self.textures[1] == Self::SKY
    }

    /// All that it may ever span.
    fn reach(&self) -> [f32; 2] {
        self.travel.unwrap_or(self.heights)
    }

    pub(crate) fn allows(&self, [floor, ceiling]: [f32; 2]) -> bool {
        [self.reach()[0], floor, ceiling, self.reach()[1]].is_sorted()
    }
}

/// What a [`Line`] looks like from one of its sectors. A wall or step that has no texture shows that
/// of its floor or ceiling.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Side {
    /// A place in [`SectorData::sectors`].
    pub sector: u32,
    /// The texture above the opening. Its foot is at the ceiling behind, so it rises with a door.
    pub upper: Option<u32>,
    /// The texture of a whole wall, or one that hangs once in the opening and has holes where its
    /// alpha is below a half. Its top is at the ceiling.
    pub middle: Option<u32>,
    /// The texture below the opening. Its top is at the floor behind, so it sinks with a lift.
    pub lower: Option<u32>,
    /// Metres by which the textures are moved left and up.
    pub offset: Vec2,
    /// Puts the top of the upper texture at this sector's ceiling instead.
    pub pin_upper: bool,
    /// Puts the top of the lower texture at this sector's ceiling, and the foot of the middle one on
    /// the floor, instead.
    pub pin_lower: bool,
    /// Added to the sector's light.
    pub light: f32,
}

impl Side {
    /// One whose opening is empty, with this texture above and below it.
    pub fn step(sector: u32, texture: u32) -> Self {
        Self { sector, upper: Some(texture), lower: Some(texture), ..Self::default() }
    }

    /// One with this middle texture.
    pub fn wall(sector: u32, texture: u32) -> Self {
        Self { middle: Some(texture), ..Self::step(sector, texture) }
    }
}

/// A wall if it has one side, or the border between two sectors.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Line {
    /// Its start and its end.
    pub ends: [Vec2; 2],
    /// On its right, then on its left, seen from above.
    pub sides: [Option<Side>; 2],
    /// Whether the middle texture of a border stops traces.
    pub blocks: bool,
}

impl Line {
    /// Whether one sector is on both its sides.
    fn is_inner(&self) -> bool {
        matches!(self.sides, [Some(right), Some(left)] if right.sector == left.sector)
    }
}

/// A texture of a sector world. It repeats, and shows its texels as squares from close by.
#[derive(Debug, Clone, PartialEq)]
pub struct SectorTexture {
    /// For people; it becomes its material's name.
    pub name: String,
    /// Its pixels.
    pub texture: Texture,
    /// The metres that it covers, across and down.
    pub size: Vec2,
    /// How fast its frames cycle.
    pub frames_per_second: f32,
    /// Metres a second at which it slides left and up.
    pub scroll: Vec2,
}

impl SectorTexture {
    /// A still texture that covers `size` metres.
    pub fn new(texture: Texture, size: Vec2) -> Self {
        Self { name: String::new(), texture, size, frames_per_second: 0.0, scroll: Vec2::ZERO }
    }
}

/// What [`LevelData::from_sectors`](crate::LevelData::from_sectors) makes a level from.
#[derive(Debug, Clone, Default)]
pub struct SectorData {
    /// What the sides refer to.
    pub sectors: Vec<Sector>,
    /// They should meet only at their ends, and close each sector off.
    pub lines: Vec<Line>,
    /// What the sectors and sides refer to.
    pub textures: Vec<SectorTexture>,
    /// How much brighter things are from close by; see [`Fade::Light`](crate::Fade::Light).
    pub near_light: f32,
}

impl SectorData {
    /// Metres from the origin within which everything must lie.
    pub const LIMIT: f32 = 4096.0;
    /// The most texels in all frames of all textures, with each side rounded up to a multiple of 16 and
    /// 32 added.
    pub const MAX_TEXELS: u64 = 1 << 25;

    /// Adds the lines round a shape, whose corners may go either way round. Without an `outside`,
    /// they are the walls of a room; without an `inside`, those of a pillar.
    pub fn add_outline(&mut self, corners: &[Vec2], inside: Option<Side>, outside: Option<Side>) {
        let pairs = || corners.iter().zip(corners.iter().cycle().skip(1));
        let is_clockwise = pairs().map(|(from, to)| from.perp_dot(*to)).sum::<f32>() > 0.0;
        let sides = if is_clockwise { [inside, outside] } else { [outside, inside] };
        self.lines.extend(pairs().map(|(&from, &to)| Line {
            ends: [from, to],
            sides,
            blocks: true,
        }));
    }

    fn check(&self) -> Result<(), Invalid> {
        let has_texture =
            |&texture: &u32| texture == Sector::SKY || (texture as usize) < self.textures.len();
        let is_near = |metres: f32| metres.abs() <= Self::LIMIT;
        for (number, sector) in self.sectors.iter().enumerate() {
            require!(
                sector.allows(sector.heights) && sector.reach().into_iter().all(is_near),
                "sector {number} has its floor above its ceiling, or either of them out of range"
            );
            require!(
                sector.textures.iter().all(has_texture),
                "sector {number} has a texture that does not exist"
            );
        }
        for (number, line) in self.lines.iter().enumerate() {
            let exists = |side: &Side| {
                (side.sector as usize) < self.sectors.len()
                    && [side.upper, side.middle, side.lower].iter().flatten().all(has_texture)
            };
            require!(
                line.sides.iter().flatten().all(exists),
                "line {number} has a sector or texture that does not exist"
            );
            require!(
                line.ends.iter().flat_map(Vec2::to_array).all(is_near),
                "line {number} is more than {} metres from the origin",
                Self::LIMIT
            );
        }
        let mut texels = 0;
        for SectorTexture { name, texture, size, .. } in &self.textures {
            require!(
                size.is_finite() && size.min_element() > 0.0,
                "texture {name:?} covers no area"
            );
            let [width, height] =
                [texture.width(), texture.height()].map(|side| side.next_multiple_of(16) + 32);
            texels += u64::from(width * height) * u64::from(texture.frame_count());
        }
        require!(
            texels <= Self::MAX_TEXELS,
            "the textures have more than {} texels",
            Self::MAX_TEXELS
        );
        Ok(())
    }
}

/// A convex piece of one sector.
#[derive(Debug, Clone)]
pub struct SectorCell {
    /// A place in the sectors.
    pub sector: u32,
    /// Places in the edges; they go round clockwise, seen from above.
    pub edges: Range<u32>,
}

/// A stretch of a cell's outline that has one thing behind it. The cell is on its right.
#[derive(Debug, Clone)]
pub struct SectorEdge {
    /// Its start and its end. Cells that meet have exactly the same corners there.
    pub ends: [Vec2; 2],
    /// A place in the cells.
    pub cell: u32,
    /// The same edge as the cell behind has it; none for a wall.
    pub twin: Option<u32>,
    /// Its offset counts from the edge's own start.
    pub side: Side,
    blocks: bool,
}

/// The 2D form of a level, cut into the cells that rays walk through. They are the level's own
/// cells, in the same order. It dereferences to its [`SectorData`].
#[derive(Debug)]
pub struct SectorMap {
    data: SectorData,
    cells: Vec<SectorCell>,
    edges: Vec<SectorEdge>,
    cells_of_sector: Vec<Vec<u32>>,
    /// For each sector under the sky, the highest ceiling under the same sky.
    lids: Vec<Option<f32>>,
    /// The sectors that can move, in order. Each is a brush object, and a part from 1 up.
    pub(crate) movers: Vec<u32>,
    pub(crate) first_heights: Heights,
}

/// The floor and ceiling of each sector, in metres. Clones share it.
pub type Heights = Arc<[[f32; 2]]>;

impl std::ops::Deref for SectorMap {
    type Target = SectorData;

    fn deref(&self) -> &SectorData {
        &self.data
    }
}

impl SectorMap {
    /// The cells.
    pub fn cells(&self) -> &[SectorCell] {
        &self.cells
    }

    /// The edges of all cells.
    pub fn edges(&self) -> &[SectorEdge] {
        &self.edges
    }

    /// The sectors that can move. Each is the level's brush object of the same place.
    pub fn movers(&self) -> &[u32] {
        &self.movers
    }

    /// The places of a sector's cells.
    pub fn cells_of(&self, sector: u32) -> &[u32] {
        &self.cells_of_sector[sector as usize]
    }

    /// The places of the edges of a sector's cells.
    pub fn edges_of(&self, sector: u32) -> impl Iterator<Item = u32> {
        self.cells_of(sector).iter().flat_map(|&cell| self.cells[cell as usize].edges.clone())
    }

    /// The sector on the other side of an edge.
    pub fn sector_behind(&self, edge: u32) -> Option<u32> {
        Some(self.edges[self.edges[edge as usize].twin? as usize].side.sector)
    }

    /// The heights between which a sector is open, given those of its floor and ceiling. Under the
    /// sky, that is up to the highest ceiling under the same sky.
    pub fn open_span(&self, sector: u32, [floor, ceiling]: [f32; 2]) -> [f32; 2] {
        [floor, self.lids[sector as usize].unwrap_or(ceiling)]
    }

    /// Whether a cell's floor or ceiling reaches in between two heights.
    pub(crate) fn fills(&self, cell: u32, [low, high]: [f32; 2], heights: &Heights) -> bool {
        let sector = self.cells[cell as usize].sector;
        let [floor, top] = self.open_span(sector, heights[sector as usize]);
        low < floor || high >= top
    }

    pub(crate) fn outline(
        &self,
        cell: u32,
    ) -> impl DoubleEndedIterator<Item = Vec2> + ExactSizeIterator {
        self.cells[cell as usize].edges.clone().map(|edge| self.edges[edge as usize].ends[0])
    }
}
