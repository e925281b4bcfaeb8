//! Orders transparent faces, and finds the pixels where no order is right.
//!
//! Two faces that overlap on the screen are put in order by a plane that parts them, as in a BSP
//! tree; after Newell, Newell and Sancha (1972). Where there is no such plane, or orders run in a
//! circle, or a face can hide itself, nothing is split: those pixels become a *tangle*.

use super::Look;
use super::pieces::Piece;
use crate::model::Form;
use crate::{Batch, Compositing, Draw, DrawLists, Plane, Rect, Sides};
use glam::Vec3;

/// Metres by which a face may reach through a plane and still count as on one side.
const TOUCHING: f32 = 1.0 / 512.0;
/// With more pairs than this to look at, it is cheaper to sort every pixel.
const MOST_PAIRS: usize = 1 << 22;
const MOST_TANGLES: usize = 4;

/// Blends that give the same result in any order among themselves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Commutes {
    No,
    Adds,
    Tints,
}

#[derive(Debug, Clone)]
struct Item {
    rect: Rect,
    layer: i8,
    form: Form,
    commutes: Commutes,
    /// Points whose convex hull holds it.
    hull: [Vec3; 8],
    plane: Option<Plane>,
}

/// Which of two faces must be drawn first.
enum Verdict {
    Either,
    First,
    Second,
    Neither,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Order {
    /// The layer, the depth with the farthest first, and the piece.
    sorted: Vec<(i8, i32, u32)>,
    /// In the order of `sorted`, as all that follows.
    items: Vec<Item>,
    /// An item, and one that goes before it.
    needs: Vec<[u32; 2]>,
    /// For each item, none until it is met, and then whether it has been drawn.
    states: Vec<Option<bool>>,
    pending: Vec<(u32, usize)>,
    /// The items that show, by how they commute.
    showing: [Vec<(u32, Rect)>; 3],
    drawn: Vec<u32>,
}

impl Item {
    fn new(look: &Look, piece: &Piece) -> Option<Self> {
        let (model, face, batch) = piece.parts(look.scene)?;
        let (material, transform) = (&batch.material, piece.transform(look.scene));
        let vertices = &model.vertices()[face.vertices.start as usize..face.vertices.end as usize];
        let (mut hull, mut plane) = (piece.bounds.corners(), piece.plane(look.scene));
        if face.form == Form::Sprite {
            let (center, forward) =
                (transform.transform_point3(vertices[0].position), look.lens.forward());
            let reach = piece.bounds.half_size().max_element();
            hull = std::array::from_fn(|n| {
                center
                    + look.lens.rotation
                        * Vec3::new([-reach, reach][n & 1], [-reach, reach][n >> 1 & 1], 0.0)
            });
            plane = Some(Plane::through(center, forward));
        } else if !material.deforms.iter().any(crate::Deform::faces_camera)
            && model.influences().is_empty()
        {
            let own = match vertices.len() {
                ..=8 => std::array::from_fn(|n| vertices[n % vertices.len()].position),
                _ => face.bounds.corners(),
            };
            let flattened = |point: Vec3| {
                plane.map_or(point, |plane| point - plane.normal * plane.distance(point))
            };
            hull = own.map(|point| flattened(transform.transform_point3(point)));
        }
        let outline = if material.deforms.is_empty() || face.form == Form::Sprite {
            hull
        } else {
            piece.bounds.corners()
        };
        let commutes = match material.compositing() {
            Compositing::Tint => Commutes::Tints,
            _ if material.only_adds() => Commutes::Adds,
            _ => Commutes::No,
        };
        let rect = look.lens.rect_around(&outline).unwrap_or_default();
        Some(Self { rect, layer: material.layer, form: face.form, commutes, hull, plane })
    }

    fn span(&self, direction: Vec3) -> (f32, f32) {
        let heights = self.hull.iter().map(|point| point.dot(direction));
        heights
            .fold((f32::MAX, f32::MIN), |(low, high), height| (low.min(height), high.max(height)))
    }

    fn against(&self, other: &Self, eye: Vec3) -> Verdict {
        let between = other.hull.iter().sum::<Vec3>() - self.hull.iter().sum::<Vec3>();
        let normals = [self.plane, other.plane].into_iter().flatten().map(|plane| plane.normal);
        for direction in normals.chain(Vec3::AXES).chain(between.try_normalize()) {
            let (own, theirs, eye) =
                (self.span(direction), other.span(direction), eye.dot(direction));
            let (is_below, is_above) = (own.1 <= theirs.0 + TOUCHING, theirs.1 <= own.0 + TOUCHING);
            let (gap, eye_below, eye_above) = match (is_below, is_above) {
                // In one plane.
                (true, true) => return Verdict::Either,
                (true, false) => ((own.1, theirs.0), Verdict::Second, Verdict::First),
                (false, true) => ((theirs.1, own.0), Verdict::First, Verdict::Second),
                (false, false) => continue,
            };
            return match () {
                _ if eye < gap.0 => eye_below,
                _ if eye > gap.1 => eye_above,
                _ => Verdict::Either,
            };
        }
        Verdict::Neither
    }
}

/// Adds a rectangle to some that share no row, merging as needed.
fn tangle(tangles: &mut Vec<Rect>, mut rect: Rect) {
    let first = tangles.partition_point(|other| other.max.y <= rect.min.y);
    let end = tangles.partition_point(|other| other.min.y < rect.max.y);
    rect = tangles.drain(first..end).fold(rect, Rect::union);
    tangles.insert(first, rect);
    let gap = |upper: &usize| tangles[upper + 1].min.y - tangles[*upper].max.y;
    if let Some(upper) =
        (0..tangles.len() - 1).min_by_key(gap).filter(|_| tangles.len() > MOST_TANGLES)
    {
        tangles[upper] = tangles[upper].union(tangles.remove(upper + 1));
    }
}

impl Order {
    /// Moves the pieces, which are all transparent, into the lists.
    pub fn finish(&mut self, look: &Look, pieces: &mut Vec<Piece>, lists: &mut DrawLists) {
        let (mut sprites, forward) = (0, look.lens.forward());
        self.sorted.clear();
        self.sorted.extend((0..).zip(pieces.iter()).filter_map(|(number, piece)| {
            let (_, face, batch) = piece.parts(look.scene)?;
            sprites += usize::from(face.form == Form::Sprite);
            let depth = (piece.bounds.center() - look.lens.eye).dot(forward).max(0.0);
            Some((batch.material.layer, -(depth.to_bits() as i32), number))
        }));
        self.sorted.sort_unstable();
        self.items.clear();
        self.needs.clear();
        // Sprites lie across the view, so depth alone orders them.
        if look.options.exact_transparency && sprites < self.sorted.len() {
            self.items.extend(
                self.sorted
                    .iter()
                    .filter_map(|(.., piece)| Item::new(look, &pieces[*piece as usize])),
            );
            self.compare(look.lens.eye, sprites, &mut lists.tangles);
        }
        self.needs.sort_unstable();

        self.states.clear();
        self.states.resize(self.sorted.len(), None);
        for next in 0..self.sorted.len() as u32 {
            self.meet(next);
            while let Some((item, need)) = self.pending.last_mut() {
                let Some(&[item, before]) = self.needs.get(*need).filter(|[own, _]| own == item)
                else {
                    let item = *item as usize;
                    self.pending.pop();
                    self.states[item] = Some(true);
                    self.drawn.push(item as u32);
                    continue;
                };
                *need += 1;
                let shared =
                    self.items[item as usize].rect.intersection(self.items[before as usize].rect);
                if let Some(circle) = shared.filter(|_| self.states[before as usize] == Some(false))
                {
                    tangle(&mut lists.tangles, circle);
                }
                self.meet(before);
            }
        }
        let piece = |item: u32| &pieces[self.sorted[item as usize].2 as usize];
        let adds = |item: u32| {
            self.items.get(item as usize).is_some_and(|item| item.commutes == Commutes::Adds)
        };
        for run in self.drawn.chunk_by_mut(|&a, &b| adds(a) && adds(b)) {
            // Any order is right for them, so those of a batch can share a draw.
            run.sort_unstable_by_key(|&item| {
                (piece(item).parts(look.scene).map(|(_, face, _)| face.batch), item)
            });
        }
        self.drawn.iter().for_each(|&item| self.emit(look, piece(item), item as usize, lists));
        self.drawn.clear();
        pieces.clear();
    }

    fn meet(&mut self, item: u32) {
        if self.states[item as usize].is_none() {
            self.states[item as usize] = Some(false);
            self.pending.push((item, self.needs.partition_point(|[own, _]| *own < item)));
        }
    }

    fn compare(&mut self, eye: Vec3, sprites: usize, tangles: &mut Vec<Rect>) {
        let items = || (0..).zip(&self.items).filter(|(_, item)| item.rect != Rect::default());
        if (self.items.len() - sprites) * self.items.len() > MOST_PAIRS {
            return items().for_each(|(_, item)| tangle(tangles, item.rect));
        }
        self.showing.iter_mut().for_each(Vec::clear);
        items().for_each(|(number, item)| {
            self.showing[item.commutes as usize].push((number, item.rect))
        });
        let mut last_sprite = None;
        for (number, item) in items() {
            if item.form == Form::Sprite {
                self.needs.extend(last_sprite.replace(number).map(|last| [number, last]));
                continue;
            }
            if item.form == Form::Any && item.commutes == Commutes::No {
                tangle(tangles, item.rect);
            }
            let matters = |&(kind, _): &(usize, _)| {
                item.commutes == Commutes::No || kind != item.commutes as usize
            };
            for &(other_number, rect) in
                self.showing.iter().enumerate().filter(matters).flat_map(|(_, all)| all)
            {
                let Some(shared) = item.rect.intersection(rect) else { continue };
                let other = &self.items[other_number as usize];
                if item.layer != other.layer
                    || (other_number >= number && other.form != Form::Sprite)
                {
                    continue;
                }
                match item.against(other, eye) {
                    Verdict::Either => {}
                    Verdict::First => self.needs.push([other_number, number]),
                    Verdict::Second => self.needs.push([number, other_number]),
                    Verdict::Neither => tangle(tangles, shared),
                }
            }
        }
    }

    fn emit(&self, look: &Look, piece: &Piece, item: usize, lists: &mut DrawLists) {
        let Some((_, face, batch @ Batch { material, .. })) = piece.parts(look.scene) else {
            return;
        };
        let draw = piece.draw(look, (face, batch), lists);
        let has_two_sides =
            material.double_sided && look.options.exact_transparency && !material.only_adds();
        let order: &[Sides] = match face.form {
            Form::Convex if has_two_sides && material.deforms.is_empty() => {
                &[Sides::Backs, Sides::Fronts]
            }
            Form::Concave if has_two_sides => &[Sides::Fronts, Sides::Backs],
            _ => &[Sides::All],
        };
        for &sides in order {
            let (draw, rect) =
                (Draw { sides, ..draw.clone() }, self.items.get(item).map(|item| item.rect));
            let overlap = rect
                .zip(lists.transparent_rects.last())
                .and_then(|(own, last)| own.intersection(*last));
            // Such a draw tints with all of its faces before it adds any.
            if material.compositing() == Compositing::TintAndAdd && overlap.is_some() {
                lists.transparent.push(draw);
            } else {
                draw.append_to(&mut lists.transparent);
            }
            if let Some(rect) = &rect {
                lists.transparent_rects.resize(lists.transparent.len(), *rect);
                lists
                    .transparent_rects
                    .iter_mut()
                    .rev()
                    .take(1)
                    .for_each(|last| *last = last.union(*rect));
            }
        }
    }
}
