//! Rays and moving shapes against a level and objects.

use crate::hull::{Contact, Hull};
use crate::{
    Aabb, Bvh, Contents, Deform, Level, LevelData, Object, ObjectId, PackedFace, Role, Scene,
    Volume,
};
use glam::{Affine3A, Vec3};
use std::cell::Cell;

/// What is moved along a trace, centred on the line.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape {
    /// A ray. It passes through clip brushes, and stops right on what it hits.
    Point,
    /// A box along the axes, with half this size in metres.
    Box(Vec3),
    /// A ball of this radius in metres.
    Sphere(f32),
}

impl Shape {
    /// Metres that a box or ball stops short of what it hits.
    pub const SKIN: f32 = 1.0 / 512.0;

    fn reach(self) -> Vec3 {
        Self::SKIN
            + match self {
                Self::Point => Vec3::ZERO,
                Self::Box(half_size) => half_size,
                Self::Sphere(radius) => Vec3::splat(radius),
            }
    }
}

/// The first thing that a trace meets.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    /// How much of the way is free, 0 to 1.
    pub fraction: f32,
    /// The same in metres.
    pub distance: f32,
    /// Where the shape's centre stops.
    pub position: Vec3,
    /// Points away from what was hit.
    pub normal: Vec3,
    /// A place in the materials of the object's model or else the level's, if it is known.
    pub material: Option<u32>,
    /// The object; none for the world.
    pub object: Option<ObjectId>,
    /// Whether the shape overlapped it from the start.
    pub started_inside: bool,
}

/// The solids and solid triangles of one part of a level.
#[derive(Debug, Clone, Default)]
pub(crate) struct Collider {
    hulls: Vec<(Hull, Role, Contents)>,
    index: Bvh,
    /// Only the walls that reach into open leaves of the tree, which is detail for the most part.
    intruders: Bvh,
}

impl Collider {
    /// One for each part.
    pub fn all(level: &LevelData) -> Vec<Self> {
        let mut parts: Vec<Self> = Vec::new();
        let mut add = |part: u32, hull| {
            parts.resize(parts.len().max(part as usize + 1), Self::default());
            parts[part as usize].hulls.push(hull);
        };
        for solid in &level.solids {
            let planes = solid.sides.iter().map(|side| (side.plane.into(), side.material));
            add(solid.part, (Hull::of_planes(planes.collect()), solid.role, solid.contents));
        }
        for face in level.solid_faces.iter().map(|&face| &level.model.faces()[face as usize]) {
            let hulls = level.model.triangles_of(face).filter_map(|corners| {
                Hull::of_triangle(corners.map(|c| c.as_dvec3()), face.material)
            });
            hulls.for_each(|hull| add(face.part, (hull, Role::Wall, Contents::Empty)));
        }
        parts.iter_mut().for_each(|part| {
            part.index = Bvh::new(part.hulls.iter().map(|(hull, ..)| hull.bounds()))
        });
        if let Some(world) = parts.first_mut() {
            let intrudes = |bounds: Aabb| {
                !level.tree.leaves_all(bounds.grown(-Shape::SKIN * 4.0), |leaf| {
                    leaf.contents >= Contents::Sky
                })
            };
            let boxes = world.hulls.iter().map(|(hull, _, contents)| {
                Some(hull.bounds()).filter(|&bounds| *contents >= Contents::Sky && intrudes(bounds))
            });
            world.intruders = Bvh::new(boxes.map(|bounds| bounds.unwrap_or(Aabb::EMPTY)));
        }
        parts
    }

    /// The greatest contents of the solids that hold the point.
    pub fn contents(&self, point: Vec3) -> Option<Contents> {
        let near =
            self.index.touching(Aabb::around([point])).map(|hull| &self.hulls[hull as usize]);
        near.filter(|(hull, ..)| hull.holds(point.as_dvec3(), 0.0))
            .map(|(_, _, contents)| *contents)
            .max()
    }

    /// Whether a wall that the tree does not know of comes within about `margin` metres of the point.
    pub fn has_detail_near(&self, point: Vec3, margin: f32) -> bool {
        let mut near = self.intruders.touching(Aabb::around([point]).grown(margin));
        near.any(|hull| self.hulls[hull as usize].0.holds(point.as_dvec3(), margin.into()))
    }

    fn sweep(
        &self,
        shape: Shape,
        [from, to]: [Vec3; 2],
        transform: Option<&Affine3A>,
    ) -> Option<Contact> {
        let inverse = transform.map_or(Affine3A::IDENTITY, Affine3A::inverse);
        let (start, reach) =
            (inverse.transform_point3(from), inverse.matrix3.abs() * shape.reach());
        let per_metre = crate::volume::per_metre(inverse.transform_vector3(to - from));
        let (limit, mut best) = (Cell::new(1.0), None::<Contact>);
        let is_on_the_way = |bounds: Aabb| {
            let (near, far) = (
                (bounds.min - reach - start) * per_metre,
                (bounds.max + reach - start) * per_metre,
            );
            near.min(far).max_element().max(0.0) <= near.max(far).min_element().min(limit.get())
        };
        for (hull, role, _) in
            self.index.matching(is_on_the_way).map(|hull| &self.hulls[hull as usize])
        {
            if *role == Role::Wall || (*role == Role::Clip && shape != Shape::Point) {
                let moved = transform.map(|transform| hull.transformed(&transform.as_daffine3()));
                best = earlier(
                    best,
                    moved.as_ref().unwrap_or(hull).sweep(shape, from.as_dvec3(), to.as_dvec3()),
                    |contact| contact,
                );
                limit.set(best.map_or(1.0, |best| best.fraction as f32));
            }
        }
        best
    }
}

fn earlier<T: Copy>(a: Option<T>, b: Option<T>, contact: impl Fn(&T) -> &Contact) -> Option<T> {
    a.into_iter().chain(b).min_by(|a, b| {
        let (a, b) = (contact(a), contact(b));
        b.started_inside.cmp(&a.started_inside).then(a.fraction.total_cmp(&b.fraction))
    })
}

impl Level {
    /// Moves a shape against the world alone. A trace that is not finite hits nothing.
    pub fn trace(&self, shape: Shape, from: Vec3, to: Vec3) -> Option<Hit> {
        trace_among(Some(self), shape, [from, to], &[])
    }

    /// The face of a part that is at a point and faces about this way.
    pub fn face_at(&self, point: Vec3, normal: Vec3, part: u32) -> Option<&PackedFace> {
        const NEAR: f32 = 1.0 / 64.0;
        let faces = self.model.faces();
        let covers = |face: &&PackedFace| {
            face.part == part
                && face.plane.is_none_or(|plane| plane.normal.dot(normal) > 0.5)
                && self.model.covers(face, point, NEAR)
        };
        if part != 0 {
            return faces.iter().find(covers);
        }
        let blocks = self.faces.index.touching(Aabb::around([point]).grown(NEAR));
        let near = blocks.flat_map(|block| &self.faces.blocks[block as usize].summaries);
        near.map(|summary| &faces[summary.face as usize]).find(covers)
    }
}

/// Moves a shape against the triangles of an object, as it is posed now.
fn sweep_triangles(object: &Object, shape: Shape, [from, to]: [Vec3; 2]) -> Option<Contact> {
    let (model, part) = (&object.model, object.model.part(object.part)?);
    let triangle =
        |number: u32| part.indices.start + number * 3..part.indices.start + number * 3 + 3;
    let against = |number: u32| {
        let (first, corners) = (triangle(number).start, object.triangles(triangle(number)).next()?);
        Volume::Sweep { from, to, half_size: shape.reach() }
            .may_touch(Aabb::around(corners))
            .then_some(())?;
        let vertex = model.indices()[first as usize];
        let face =
            &model.faces()[model.faces().partition_point(|face| face.vertices.end <= vertex)];
        let is_sprite =
            model.materials()[face.material as usize].deforms.iter().any(Deform::faces_camera);
        let hull = Hull::of_triangle(corners.map(|corner| corner.as_dvec3()), face.material)
            .filter(|_| !is_sprite)?;
        hull.sweep(shape, from.as_dvec3(), to.as_dvec3())
    };
    let first = |best, next| earlier(best, next, |contact| contact);
    let all = 0..part.indices.len() as u32 / 3;
    if object.pose.is_some() || !object.transform.matrix3.determinant().is_normal() {
        return all.map(against).fold(None, first);
    }
    let index = part.triangle_index.get_or_init(|| {
        Bvh::new(Object::new(model).triangles(part.indices.clone()).map(Aabb::around))
    });
    let inverse = object.transform.inverse();
    let [from, to] = [from, to].map(|end| inverse.transform_point3(end));
    let way = Volume::Sweep { from, to, half_size: inverse.matrix3.abs() * shape.reach() };
    index.matching(|bounds| way.may_touch(bounds)).map(against).fold(None, first)
}

fn trace_among<'a>(
    level: Option<&Level>,
    shape: Shape,
    line: [Vec3; 2],
    objects: &[(ObjectId, &'a Object)],
) -> Option<Hit> {
    let [from, to] = line;
    if !(from + to + shape.reach()).is_finite() {
        return None;
    }
    let first_contact = |line: [Vec3; 2]| {
        let world = level.and_then(|level| level.collider(0)?.sweep(shape, line, None));
        let of_object = |&(id, object): &(ObjectId, &'a Object)| {
            let contact = match level.filter(|level| level.model == object.model) {
                Some(_) if !object.transform.matrix3.determinant().is_normal() => None,
                Some(level) => {
                    level.collider(object.part)?.sweep(shape, line, Some(&object.transform))
                }
                None => sweep_triangles(object, shape, line),
            };
            Some((contact?, Some((id, object))))
        };
        let world = world.map(|contact| (contact, None));
        objects
            .iter()
            .map(of_object)
            .fold(world, |best, next| earlier(best, next, |(contact, _)| contact))
    };
    // The outside of a sealed level is solid, although no brush is there.
    let is_solid = |leaf: &crate::Leaf| leaf.contents == Contents::Solid;
    let is_outside =
        level.is_some_and(|level| level.tree.leaves_all(Aabb::around([from]), is_solid));
    let outside = Contact {
        fraction: 0.0,
        normal: (from - to).normalize_or(Vec3::Y).as_dvec3(),
        material: None,
        started_inside: true,
    };
    let (contact, object) = if is_outside { (outside, None) } else { first_contact(line)? };

    let (mut fraction, mut position) =
        (contact.fraction as f32, from.as_dvec3().lerp(to.as_dvec3(), contact.fraction).as_vec3());
    // Rounding the stop to `f32` must not put the shape inside something that it was touching.
    if shape != Shape::Point && fraction > 0.0 && first_contact([position; 2]).is_some() {
        (fraction, position) = (0.0, from);
    }
    let normal = contact.normal.as_vec3();
    let of_face = || {
        let inverse = object.map_or(Affine3A::IDENTITY, |(_, object)| object.transform.inverse());
        let touch = inverse.transform_point3(position - normal * normal.abs().dot(shape.reach()));
        let part = object.map_or(0, |(_, object)| object.part);
        Some(level?.face_at(touch, inverse.transform_vector3(normal), part)?.material)
    };
    Some(Hit {
        fraction,
        distance: fraction * from.distance(to),
        position,
        normal,
        material: contact.material.or_else(of_face),
        object: object.map(|(id, _)| id),
        started_inside: contact.started_inside,
    })
}

impl Scene {
    /// Moves a shape against the level and every solid object, where they are now.
    pub fn trace(&self, shape: Shape, from: Vec3, to: Vec3) -> Option<Hit> {
        let near = self.objects_in(Volume::Sweep { from, to, half_size: shape.reach() });
        // The clip brushes of a brush object may reach past what it shows, or it may show nothing.
        let is_brush =
            |object: &Object| self.level().is_some_and(|level| level.model == object.model);
        let with_object = |&id: &ObjectId| {
            Some((id, self.object(id).ok().filter(|object| object.solid && !object.hidden)?))
        };
        let swept = Aabb { min: from.min(to) - shape.reach(), max: from.max(to) + shape.reach() };
        let is_near = |(_, object): &(ObjectId, &Object)| {
            let collider = self.level().and_then(|level| level.collider(object.part));
            collider.is_some_and(|collider| {
                collider.index.bounds().transformed(&object.transform).touches(swept)
            })
        };
        let brushes = self.brush_objects().iter().filter_map(with_object).filter(is_near);
        let others = near
            .iter()
            .filter_map(with_object)
            .filter(|(id, object)| !is_brush(object) || !self.brush_objects().contains(id));
        trace_among(self.level(), shape, [from, to], &brushes.chain(others).collect::<Vec<_>>())
    }

    /// Moves a box or ball as far as it can go, sliding along what it meets, and returns where it
    /// ends. One that starts inside something stays where it is.
    pub fn slide(&self, shape: Shape, from: Vec3, movement: Vec3) -> Vec3 {
        let (mut position, mut left, mut last_normal) = (from, movement, None::<Vec3>);
        for _ in 0..4 {
            let Some(hit) = self.trace(shape, position, position + left) else {
                return position + left;
            };
            left = (left * (1.0 - hit.fraction)).reject_from_normalized(hit.normal);
            // Between two surfaces, only their crease is free.
            let other = last_normal.replace(hit.normal).filter(|other| left.dot(*other) < 0.0);
            if let Some(other) = other {
                left = left.project_onto_normalized(other.cross(hit.normal).normalize_or_zero());
            }
            if hit.started_inside || left.length() < Shape::SKIN / 8.0 {
                return hit.position;
            }
            // A slight lift keeps rounding from turning the slide back into the surface.
            (position, left) =
                (hit.position, left + (hit.normal + other.unwrap_or_default()) * Shape::SKIN / 8.0);
        }
        position
    }
}
