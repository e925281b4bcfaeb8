//! Turns a BSPX light grid into the scene's.

use embrasure_formats::quake_bsp as format;
use embrasure_scene::{BakedLight, Invalid, LightGrid, map_space};
use glam::{UVec3, Vec3, Vec3Swizzles};

const FACINGS: [Vec3; 6] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];

/// Where all sides are alike, the light is taken to come from above.
fn light(sides: [[u8; 3]; 6]) -> BakedLight {
    let sides = sides.map(|side| Vec3::from(side.map(f32::from)) / 128.0);
    let pull = sides.iter().zip(FACINGS).map(|(side, facing)| facing * side.element_sum());
    BakedLight {
        ambient: sides.iter().sum::<Vec3>() / 6.0 * 0.6,
        directed: sides.into_iter().fold(Vec3::ZERO, Vec3::max) * 0.8,
        direction: map_space::direction(pull.sum::<Vec3>().normalize_or(Vec3::Z)),
    }
}

pub(super) fn convert(grid: &format::LightGrid) -> Result<LightGrid, Invalid> {
    // The map's +Y is the scene's -Z, so its rows count the other way.
    let (size, last_row) = (grid.size.xzy(), grid.size.y.saturating_sub(1));
    let mut points = vec![LightGrid::BURIED; size.as_dvec3().element_product() as usize];
    for point in &grid.points {
        let UVec3 { x, y, z } = point.place;
        points[(((last_row - y) * size.y + z) * size.x + x) as usize] =
            light(point.sides).to_bytes();
    }
    let origin = map_space::position(grid.origin + Vec3::Y * grid.step * last_row as f32);
    LightGrid::new((origin, grid.step.xzy() / map_space::UNITS_PER_METRE, size), points)
}
