//! Worlds of square tiles.

use super::{Line, SectorData, Side};
use glam::{IVec2, UVec2, Vec2};

/// One square of a grid.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Tile {
    /// The sector that it is part of; none for a block of wall.
    pub sector: Option<u32>,
    /// What its neighbours see of it: its walls, or the sides of its step or door.
    pub texture: u32,
}

impl SectorData {
    /// Adds the lines of a grid of tiles that are `metres` wide. Columns run from the origin along +X
    /// and rows along +Z. Open tiles at its rim get walls of their own texture.
    pub fn add_grid(
        &mut self,
        [columns, rows]: [u16; 2],
        metres: f32,
        tile: impl Fn(UVec2) -> Tile,
    ) {
        let size = IVec2::new(columns.into(), rows.into());
        let at = |place: IVec2| {
            (place.cmpge(IVec2::ZERO) & place.cmplt(size)).all().then(|| tile(place.as_uvec2()))
        };
        let side = |own: Option<Tile>, other: Option<Tile>| {
            let (sector, texture) = (own?.sector?, other.or(own)?.texture);
            let is_border = other.is_some_and(|other| other.sector.is_some());
            Some(if is_border { Side::step(sector, texture) } else { Side::wall(sector, texture) })
        };
        for (along, across) in [(IVec2::X, IVec2::Y), (IVec2::Y, IVec2::X)] {
            for row in 0..=size.dot(across) {
                let sides = |step: i32| {
                    let place = across * row + along * step;
                    let [right, left] = if along == IVec2::X {
                        [place, place - across]
                    } else {
                        [place - across, place]
                    }
                    .map(at);
                    let differs =
                        right.and_then(|tile| tile.sector) != left.and_then(|tile| tile.sector);
                    if differs { [side(right, left), side(left, right)] } else { [None; 2] }
                };
                let mut start = (across * row).as_vec2();
                for run in
                    (0..size.dot(along)).map(sides).collect::<Vec<_>>().chunk_by(PartialEq::eq)
                {
                    let end: Vec2 = start + along.as_vec2() * run.len() as f32;
                    let line =
                        Line { ends: [start * metres, end * metres], sides: run[0], blocks: true };
                    self.lines.extend((run[0] != [None; 2]).then_some(line));
                    start = end;
                }
            }
        }
    }
}
