//! Brushes as polygons, checked and indexed.

use crate::{Brush, Fill, Side, SkippedBrush, TOLERANCE};
use embrasure_scene::convex::{self, DPlane, Polygon, WORLD_LIMIT};
use embrasure_scene::{Aabb, Bvh};
use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub(crate) struct ShapeSide<'a> {
    pub side: &'a Side,
    /// Equal for sides in the same plane; the lowest bit tells its two directions apart.
    pub plane_id: u32,
    pub polygon: Polygon,
}

pub(crate) struct Shape<'a> {
    pub brush: &'a Brush,
    pub sides: Vec<ShapeSide<'a>>,
    /// A little larger than the brush.
    pub bounds: Aabb,
}

impl<'a> Shape<'a> {
    fn new(brush: &'a Brush) -> Result<Self, &'static str> {
        let planes: Vec<DPlane> = brush.sides.iter().map(|side| side.plane).collect();
        if planes.iter().any(|plane| !plane.normal.is_normalized() || !plane.offset.is_finite()) {
            return Err("has a plane that is not finite or has no unit normal");
        }
        let with_polygon = |(side, polygon): (_, Option<Polygon>)| {
            Some(ShapeSide { side, plane_id: 0, polygon: polygon? })
        };
        let sides: Vec<_> =
            brush.sides.iter().zip(convex::sides(&planes)).filter_map(with_polygon).collect();
        let corners = || sides.iter().flat_map(|side| &side.polygon.0);
        if corners().any(|corner| corner.abs().max_element() > WORLD_LIMIT) {
            return Err("is not closed, or reaches past the edge of the world");
        }
        let has_depth = |side: &ShapeSide| {
            corners().any(|&corner| side.side.plane.distance(corner) < -TOLERANCE)
        };
        if sides.len() < 4 || !sides.iter().all(has_depth) {
            return Err("has no volume");
        }
        let bounds =
            Aabb::around(corners().map(|corner| corner.as_vec3())).grown(TOLERANCE as f32 * 8.0);
        Ok(Self { brush, sides, bounds })
    }

    /// A point inside.
    pub fn middle(&self) -> DVec3 {
        self.sides.iter().map(|side| side.polygon.center()).sum::<DVec3>() / self.sides.len() as f64
    }

    /// Whether the point is inside, or outside by at most `margin` metres.
    fn holds(&self, point: DVec3, margin: f64) -> bool {
        self.sides.iter().all(|side| side.side.plane.distance(point) <= margin)
    }
}

pub(crate) struct Shapes<'a> {
    pub all: Vec<Shape<'a>>,
    pub index: Bvh,
}

impl<'a> Shapes<'a> {
    pub fn new(brushes: &'a [Brush]) -> (Self, Vec<SkippedBrush>) {
        let (mut all, mut skipped) = (Vec::with_capacity(brushes.len()), Vec::new());
        for (brush, shape) in
            brushes.par_iter().map(Shape::new).collect::<Vec<_>>().into_iter().enumerate()
        {
            match shape {
                Ok(shape) => all.push(shape),
                Err(reason) => skipped.push(SkippedBrush { brush, reason }),
            }
        }
        let mut ids = FxHashMap::default();
        for side in all.iter_mut().flat_map(|shape| &mut shape.sides) {
            let DPlane { normal, offset } = side.side.plane;
            let key = (normal * 1e6).extend(offset * 8.0 / TOLERANCE).round().as_i64vec4();
            let (forward, backward, next) =
                (key.to_array(), (-key).to_array(), ids.len() as u32 * 2);
            side.plane_id =
                *ids.entry(forward.max(backward)).or_insert(next) + u32::from(forward < backward);
        }
        (Self { index: Bvh::new(all.iter().map(|shape| shape.bounds)), all }, skipped)
    }

    /// The fills of the wanted brushes at a point. Opaque ones are taken to be slightly larger,
    /// so that cracks between them count as filled.
    pub fn fills_at(
        &self,
        point: DVec3,
        is_wanted: fn(&Brush) -> bool,
    ) -> impl Iterator<Item = Fill> {
        let near = self
            .index
            .touching(Aabb::around([point.as_vec3()]))
            .map(|shape| &self.all[shape as usize]);
        let margin = |shape: &Shape| if shape.brush.fill.is_opaque() { TOLERANCE } else { 0.0 };
        near.filter(move |shape| is_wanted(shape.brush) && shape.holds(point, margin(shape)))
            .map(|shape| shape.brush.fill)
    }

    /// The shapes that the point is in.
    pub fn holding(&self, point: DVec3) -> impl Iterator<Item = u32> {
        self.index
            .touching(Aabb::around([point.as_vec3()]))
            .filter(move |&shape| self.all[shape as usize].holds(point, 0.0))
    }

    pub fn side(&self, piece: &Piece) -> &ShapeSide<'a> {
        &self.all[piece.shape as usize].sides[piece.side as usize]
    }
}

/// A part of a brush's side.
#[derive(Debug, Clone)]
pub(crate) struct Piece {
    pub shape: u32,
    pub side: u32,
    pub polygon: Polygon,
}
