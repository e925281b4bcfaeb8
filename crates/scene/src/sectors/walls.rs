//! What stands on an edge. Both renderers draw from this.

use super::{Sector, SectorMap};

/// An upright strip of one texture. It is empty unless its top is above its bottom.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Panel {
    /// A place in the textures, or [`Sector::SKY`].
    pub texture: u32,
    /// Its bottom and top, in metres.
    pub span: [f32; 2],
    /// The height of the texture's top row.
    pub origin: f32,
}

impl Panel {
    /// Whether it shows nothing.
    pub fn is_empty(&self) -> bool {
        self.span[1] <= self.span[0]
    }
}

/// What is seen on an edge from its own cell.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Wall {
    /// From the floor to the opening; or a whole wall.
    pub lower: Panel,
    /// Hangs in the opening, and has holes.
    pub middle: Panel,
    /// From the opening to the ceiling. Sky fills the rest of the cell's height.
    pub upper: Panel,
}

impl Wall {
    /// The heights between which the cell behind shows.
    pub fn opening(&self) -> [f32; 2] {
        [self.lower.span[1], self.upper.span[0]]
    }
}

impl SectorMap {
    /// The wall on an edge, given the floor and ceiling of each sector.
    pub fn wall(&self, edge: u32, heights: &[[f32; 2]]) -> Wall {
        let side = &self.edges[edge as usize].side;
        let (own, [floor, ceiling]) =
            (&self.sectors[side.sector as usize], heights[side.sector as usize]);
        let height = |texture: u32| {
            self.textures.get(texture as usize).map_or(0.0, |texture| texture.size.y)
        };
        let panel = |texture, span, origin| Panel { texture, span, origin: origin + side.offset.y };
        let nothing = panel(Sector::SKY, [ceiling; 2], 0.0);
        let Some(behind) = self.sector_behind(edge) else {
            let texture = side.middle.unwrap_or(own.textures[0]);
            let origin = if side.pin_lower { floor + height(texture) } else { ceiling };
            return Wall {
                lower: panel(texture, [floor, ceiling], origin),
                middle: nothing,
                upper: nothing,
            };
        };
        let (other, [step, lintel]) = (&self.sectors[behind as usize], heights[behind as usize]);
        let shares_sky = own.is_under_sky() && other.is_under_sky();
        let (low, high) = (floor.max(step), ceiling.min(lintel));
        let (bottom, top, upper_top) = if shares_sky {
            let is_shut = behind != side.sector && (lintel <= floor || step >= ceiling);
            let top = if is_shut { low } else { self.open_span(side.sector, [floor, ceiling])[1] };
            (low, top, top)
        } else {
            (low.min(ceiling), high.max(low.min(ceiling)), ceiling)
        };
        let (lower, upper) =
            (side.lower.unwrap_or(other.textures[0]), side.upper.unwrap_or(other.textures[1]));
        let hanging = |texture: u32| {
            let origin = if side.pin_lower { low + height(texture) } else { high };
            let shown = origin + side.offset.y;
            panel(texture, [bottom.max(shown - height(texture)), top.min(shown)], origin)
        };
        let sky_or_ceiling = if shares_sky { lintel } else { ceiling };
        Wall {
            lower: panel(
                lower,
                [floor, bottom],
                if side.pin_lower { sky_or_ceiling } else { step },
            ),
            middle: side.middle.map_or(nothing, hanging),
            upper: panel(
                upper,
                [top, upper_top],
                if side.pin_upper { ceiling } else { lintel + height(upper) },
            ),
        }
    }
}
