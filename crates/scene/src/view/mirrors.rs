//! Culls a second view for each plane of mirrors, starting in the zones that those mirrors are in.

use super::pieces::Piece;
use super::{Look, View};
use crate::{Aabb, Camera, Contents, DrawLists, Level, Mirror, Outlook, Plane, Rect, ViewOptions};
use glam::{Affine3A, UVec2, Vec3};

/// Pixels. Views are sized in whole steps of this, so that their textures can be used again.
const SIZE_STEP: u32 = 32;
const SAME_PLANE: f32 = 1.0 / 512.0;

impl Mirror {
    /// The most planes of mirrors in a view. The smallest of any more show the sky or a probe.
    pub const MAX: usize = 32;
}

#[derive(Debug, Clone, Default)]
pub(super) struct Mirrors {
    /// Each plane, with the pixels and the box that its faces cover.
    planes: Vec<(Plane, Rect, Aabb)>,
    views: Vec<View>,
}

fn is_same(a: Plane, b: Plane) -> bool {
    a.normal.abs_diff_eq(b.normal, SAME_PLANE) && (a.offset - b.offset).abs() < SAME_PLANE * 4.0
}

/// The plane of a mirror, facing the eye, if the eye can see it.
fn plane_of(look: &Look, piece: &Piece) -> Option<Plane> {
    let material = &piece.parts(look.scene)?.2.material;
    let plane = material.is_mirror().then(|| piece.plane(look.scene))??;
    match plane.distance(look.lens.eye) > 0.0 {
        true => Some(plane),
        false => material.double_sided.then(|| plane.flipped()),
    }
}

/// Takes a mirror to the place that it shows, if an outlook is near it.
fn outlook(level: &Level, plane: Plane, bounds: Aabb) -> Option<Affine3A> {
    let near = level
        .outlooks
        .iter()
        .find(|outlook| bounds.distance(outlook.position) <= Outlook::REACH)?;
    let own = Camera::looking_at(Vec3::ZERO, -plane.normal).rotation;
    let from = Affine3A::from_rotation_translation(
        own,
        near.position - plane.normal * plane.distance(near.position),
    );
    Some(
        Affine3A::from_rotation_translation(near.camera.rotation, near.camera.eye) * from.inverse(),
    )
}

impl Mirrors {
    /// Gives each mirror among the pieces its view.
    pub fn cull(&mut self, look: &Look, pieces: &mut Vec<Piece>, lists: &mut DrawLists) {
        self.views
            .iter_mut()
            .zip(lists.mirrors.drain(..))
            .for_each(|(view, old)| view.lists = old.lists);
        if let Some(own) = look.lens.mirror {
            // A mirror does not show itself.
            return pieces.retain(|piece| {
                plane_of(look, piece).is_none_or(|plane| !is_same(plane.flipped(), own))
            });
        }
        if !look.options.reflections {
            return;
        }
        self.planes.clear();
        for (piece, plane) in
            pieces.iter().filter_map(|piece| Some((piece, plane_of(look, piece)?)))
        {
            let rect = look
                .lens
                .rect_around(&piece.bounds.corners())
                .filter(|_| look.may_see(piece.bounds));
            match (rect, self.planes.iter_mut().find(|(known, ..)| is_same(*known, plane))) {
                (Some(rect), Some(known)) => {
                    *known = (known.0, known.1.union(rect), known.2.union(piece.bounds))
                }
                (Some(rect), None) => self.planes.push((plane, rect, piece.bounds)),
                (None, _) => {}
            }
        }
        self.planes.sort_unstable_by_key(|(_, rect, _)| {
            std::cmp::Reverse((rect.max - rect.min).element_product())
        });
        self.planes.truncate(Mirror::MAX);
        for piece in pieces.iter_mut().filter(|_| !self.planes.is_empty()) {
            let place = |plane| self.planes.iter().position(|(known, ..)| is_same(*known, plane));
            piece.mirror = plane_of(look, piece).and_then(place).map(|place| place as u8);
        }

        self.views
            .resize_with(self.views.len().max(self.planes.len()), || View::new(Camera::default()));
        for (view, &(plane, rect, bounds)) in self.views.iter_mut().zip(&self.planes) {
            let size = UVec2::from(rect.size().map(|side| side.next_multiple_of(SIZE_STEP)));
            let max = (rect.min + size).min(look.lens.size.into());
            let rect = Rect { min: max.saturating_sub(size), max };
            (view.culling, view.options) =
                (look.culling, ViewOptions { exposure: 0.0, ..*look.options });
            view.hidden.clear();
            view.hidden.extend(look.hidden);
            view.starts.clear();
            let moved = look.scene.level().and_then(|level| outlook(level, plane, bounds));
            if let Some(level) =
                look.scene.level().filter(|_| look.flow.is_some() && moved.is_none())
            {
                let is_enclosed = level.tree.leaves_all(bounds, |leaf| {
                    view.starts.extend(leaf.cell.map(|cell| level.zones.of_cell[cell as usize]));
                    leaf.cell.is_some() || leaf.contents >= Contents::Sky
                });
                view.starts.retain(|_| is_enclosed);
            }
            let lens = moved.map_or_else(
                || look.lens.reflected(plane, rect),
                |moved| look.lens.through(plane, &moved, rect),
            );
            view.fill(look.scene, [lens; 2], None);
            lists.probes |= view.lists.probes;

            lists.mirrors.push(Mirror {
                rect,
                is_turned: moved.is_none(),
                lists: std::mem::take(&mut view.lists),
            });
        }
    }
}
