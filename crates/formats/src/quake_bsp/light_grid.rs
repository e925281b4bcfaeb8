//! The BSPX lumps that hold baked light at points in open space.

use crate::binary::Stream;
use crate::{Result, error};
use glam::{UVec3, Vec3};

/// Light at evenly spaced points.
#[derive(Debug, Clone)]
pub struct LightGrid {
    /// The point with the least coordinates, in map units.
    pub origin: Vec3,
    /// Map units between points.
    pub step: Vec3,
    /// Points along each axis.
    pub size: UVec3,
    /// Whether the sides of a point can differ.
    pub is_directional: bool,
    /// Those that are not inside a wall.
    pub points: Vec<GridPoint>,
}

/// One point of a [`LightGrid`].
#[derive(Debug, Clone, Copy)]
pub struct GridPoint {
    /// Steps from the origin; less than the grid's size.
    pub place: UVec3,
    /// All styles' light on surfaces that face +X, -X, +Y, -Y, +Z and -Z.
    pub sides: [[u8; 3]; 6],
}

const MAX_POINTS: f64 = (1 << 24) as f64;
const BURIED: u8 = 255;

fn sides(stream: &mut Stream, styles: u8, is_directional: bool) -> Result<[[u8; 3]; 6]> {
    let mut sum = [[0u8; 3]; 6];
    for _ in 0..styles {
        let (_style, mut sides): (u8, _) = (stream.next()?, [[0u8; 3]; 6]);
        if is_directional {
            let lit: u8 = stream.next()?;
            for side in (0..6).filter(|side| lit >> side & 1 == 1) {
                sides[side] = stream.next()?;
            }
        } else {
            sides = [stream.next()?; 6];
        }
        let pairs = sum.as_flattened_mut().iter_mut().zip(sides.as_flattened());
        pairs.for_each(|(sum, more)| *sum = sum.saturating_add(*more));
    }
    Ok(sum)
}

/// The leaves of the octree say where they are, so its nodes are not needed.
pub(super) fn parse(lump: &[u8], is_directional: bool) -> Result<LightGrid> {
    let mut stream = Stream::new(lump, "light grid");
    let (step, size, origin): (Vec3, UVec3, Vec3) =
        (stream.next()?, stream.next()?, stream.next()?);
    if size.as_dvec3().element_product() > MAX_POINTS {
        return Err(error!("it has more than {MAX_POINTS} points"));
    }
    let (_styles, _root, nodes): (u8, u32, u32) = (stream.next()?, stream.next()?, stream.next()?);
    stream.take((nodes as usize).saturating_mul(44))?;
    let (mut points, mut room) = (Vec::new(), size.as_dvec3().element_product());
    for _ in 0..stream.next::<u32>()? {
        let [first, count]: [UVec3; 2] = stream.next()?;
        room -= count.as_dvec3().element_product();
        if room < 0.0 || first.saturating_add(count).cmpgt(size).any() {
            return Err(error!("a leaf reaches outside the grid"));
        }
        stream.take(is_directional.into())?;
        for number in 0..count.as_dvec3().element_product() as u32 {
            let (row, styles) = (number / count.x, stream.next()?);
            if styles != BURIED {
                let place = first + UVec3::new(number % count.x, row % count.y, row / count.y);
                points
                    .push(GridPoint { place, sides: sides(&mut stream, styles, is_directional)? });
            }
        }
    }
    Ok(LightGrid { origin, step, size, is_directional, points })
}
