//! Lays rectangles out in one image.

use crate::Texture;
use glam::UVec2;

/// Puts rectangles on shelves, tallest first. Returns the size of the whole, which may be past
/// [`Texture::MAX_SIZE`], and the top left corner of each.
pub fn pack_rectangles(sizes: &[UVec2]) -> (UVec2, Vec<UVec2>) {
    let area: u64 = sizes.iter().map(|size| u64::from(size.x) * u64::from(size.y)).sum();
    let widest = sizes.iter().map(|size| size.x).max().unwrap_or(1);
    let width = area.isqrt().max(widest.into()).next_power_of_two().min(Texture::MAX_SIZE.into());
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    order.sort_by_key(|&index| std::cmp::Reverse(sizes[index].y));

    let mut whole = UVec2::new(widest.max(width as u32), 1);
    let (mut corners, mut next) = (vec![UVec2::ZERO; sizes.len()], UVec2::ZERO);
    for index in order {
        if next.x.saturating_add(sizes[index].x) > whole.x {
            next = UVec2::new(0, whole.y);
        }
        corners[index] = next;
        next.x += sizes[index].x;
        whole.y = whole.y.max(next.y.saturating_add(sizes[index].y));
    }
    (whole, corners)
}
