//! The level's floors from above, coloured by what the camera may see of their cells.

use super::sketch::Sketch;
use crate::source::Subject;
use embrasure::View;
use embrasure::glam::{Vec2, Vec3, Vec3Swizzles};

/// The most of the picture's width and height that it takes.
const SHARE: Vec2 = Vec2::new(0.4, 0.55);
const MARGIN_PIXELS: f32 = 8.0;
/// For cells that are ruled out, that are in the PVS, and that sight reached.
const COLORS: [Vec3; 3] =
    [Vec3::splat(120.0), Vec3::new(230.0, 170.0, 40.0), Vec3::new(60.0, 240.0, 90.0)];

pub fn draw(sketch: &mut Sketch, Subject { level, .. }: &Subject, view: &View) {
    let (model, camera) = (&level.model, view.frozen.unwrap_or(view.camera));
    let row = level.pvs.as_ref().zip(level.cell_at(camera.eye)).map(|(pvs, cell)| pvs.row(cell));
    let mut ranks = vec![0; model.faces().len()];
    for (number, cell) in (0..).zip(&level.cells) {
        let rank = if view.has_reached(level, number) {
            2
        } else {
            usize::from(row.is_some_and(|row| row.has(number)))
        };
        cell.faces.iter().for_each(|&face| ranks[face as usize] = ranks[face as usize].max(rank));
    }
    let mut floors: Vec<_> = model.faces().iter().zip(ranks).collect();
    floors.retain(|(face, _)| {
        face.part == 0
            && !face.indices.is_empty()
            && face.plane.is_none_or(|plane| plane.normal.y > 0.5)
    });
    floors.sort_by(|(a, a_rank), (b, b_rank)| {
        a_rank.cmp(b_rank).then(a.bounds.max.y.total_cmp(&b.bounds.max.y))
    });
    let Some(bounds) = floors.iter().map(|(face, _)| face.bounds).reduce(|a, b| a.union(b)) else {
        return;
    };

    let extent = (bounds.max - bounds.min).max(Vec3::splat(1e-3));
    let scale = (sketch.size * SHARE / extent.xz()).min_element();
    let (size, corner) = (
        extent.xz() * scale,
        Vec2::new(sketch.size.x - extent.x * scale - MARGIN_PIXELS, MARGIN_PIXELS),
    );
    let on_map = |point: Vec3| corner + (point - bounds.min).xz() * scale;
    for far in [Vec2::X, Vec2::Y] {
        let backing = [Vec2::ZERO, far, Vec2::ONE].map(|at| corner - 4.0 + at * (size + 8.0));
        sketch.flat(backing, [10, 10, 16, 225]);
    }
    for (face, rank) in floors {
        let height = (face.bounds.max.y - bounds.min.y) / extent.y;
        let color = (COLORS[rank] * (0.55 + 0.45 * height)).extend(255.0).as_u8vec4().to_array();
        model.triangles_of(face).for_each(|corners| sketch.flat(corners.map(on_map), color));
    }
    let (place, ahead) = (on_map(camera.eye), camera.forward().xz().normalize_or(Vec2::NEG_Y));
    let edge = |side: f32| place + Vec2::from_angle(camera.fov * side).rotate(ahead) * 26.0;
    sketch.flat([place, edge(-0.5), edge(0.5)], [255, 255, 255, 110]);
    let arrow = [ahead * 7.0, (ahead.perp() - ahead) * 4.0, (-ahead.perp() - ahead) * 4.0];
    sketch.flat(arrow.map(|point| place + point), super::RED);
}
