//! Seeded maps, and slow but plain answers about them.

use embrasure_compile::*;
use embrasure_scene::convex::DPlane;
use embrasure_scene::{Level, LevelData, Material};
use fastrand::Rng;
use glam::{DQuat, DVec3, Vec4};

pub const SIZE: DVec3 = DVec3::new(30.0, 6.0, 30.0);

pub fn point(random: &mut Rng) -> DVec3 {
    DVec3::new(random.f64(), random.f64(), random.f64()) * SIZE
}

pub fn direction(random: &mut Rng) -> DVec3 {
    (point(random) / SIZE - 0.5).normalize()
}

pub fn placed(mut brush: Brush, rotation: DQuat, position: DVec3) -> Brush {
    for side in &mut brush.sides {
        let normal = rotation * side.plane.normal;
        side.plane = DPlane { normal, offset: side.plane.offset + normal.dot(position) };
    }
    brush
}

/// A hall full of walls: some on the grid, some turned, some tumbled, and some of them detail.
pub fn cluttered(seed: u64) -> Source {
    let (mut random, mut brushes) =
        (Rng::with_seed(seed), Vec::from(Brush::room(DVec3::ZERO, SIZE, 1.0, 0)));
    for number in 0..40 {
        let half = DVec3::new(random.u8(2..7).into(), if number % 5 == 0 { 1.0 } else { 8.0 }, 0.5);
        let (rotation, position) = match number % 4 {
            0 => (DQuat::IDENTITY, point(&mut random).round()),
            1 => (DQuat::from_xyzw(0.0, 1.0, 0.0, 1.0).normalize(), point(&mut random).round()),
            2 => (DQuat::from_rotation_y(random.f64() * 7.0), point(&mut random)),
            _ => (DQuat::from_scaled_axis(direction(&mut random) * 0.6), point(&mut random)),
        };
        brushes.push(Brush {
            detail: number % 7 == 0,
            ..placed(Brush::cuboid(-half, half, 0), rotation, position)
        });
    }
    Source {
        brushes,
        occupants: (0..200).map(|_| point(&mut random)).collect(),
        ..Source::default()
    }
}

pub fn data(source: &Source) -> LevelData {
    let compiled = compile(source, &Options::default(), &Progress::default()).unwrap();
    assert!(compiled.level.sealed && compiled.skipped.is_empty());
    compiled.level.with_materials(vec![Material::phong(Vec4::ONE)], Vec::new()).unwrap()
}

pub fn level(source: &Source) -> Level {
    Level::new(data(source)).unwrap()
}

/// How far outside its nearest brush a point is by that brush's planes; negative inside.
pub fn clearance(source: &Source, point: DVec3) -> f64 {
    let outside = |brush: &Brush| {
        brush.sides.iter().map(|side| side.plane.distance(point)).fold(f64::MIN, f64::max)
    };
    source.brushes.iter().map(outside).fold(f64::MAX, f64::min)
}

/// The fraction of the way at which a line first enters a brush, found face by face.
pub fn first_hit(source: &Source, from: DVec3, to: DVec3) -> Option<f64> {
    let sides = source
        .brushes
        .iter()
        .flat_map(|brush| brush.sides.iter().map(move |side| (brush, side.plane)));
    let hit = |(brush, plane): (&Brush, DPlane)| {
        let (start, end) = (plane.distance(from), plane.distance(to));
        let fraction = (start > 0.0 && end < 0.0).then(|| start / (start - end))?;
        brush
            .sides
            .iter()
            .all(|side| side.plane.distance(from.lerp(to, fraction)) < 1e-9)
            .then_some(fraction)
    };
    sides.filter_map(hit).reduce(f64::min)
}

/// A point that is in the level and at least `room` metres from every brush.
pub fn open_point(source: &Source, level: &Level, random: &mut Rng, room: f64) -> DVec3 {
    let is_open = |&point: &DVec3| {
        clearance(source, point) > room
            && level.contents(point.as_vec3()) == embrasure_scene::Contents::Empty
    };
    std::iter::repeat_with(|| point(random)).find(is_open).unwrap()
}

/// The first face of the world whose front a ray meets, and how far away.
pub fn first_face(level: &Level, eye: DVec3, direction: DVec3) -> Option<(u32, f64)> {
    let meets = |corners: [glam::Vec3; 3]| {
        let [a, b, c] = corners.map(|corner| corner.as_dvec3() - eye);
        let normal = (b - a).cross(c - a);
        let is_inside =
            [(a, b), (b, c), (c, a)].iter().all(|(from, to)| from.cross(*to).dot(direction) <= 0.0);
        (is_inside && normal.dot(a) < 0.0).then(|| normal.dot(a) / normal.dot(direction))
    };
    let faces = (0..).zip(level.model.faces()).filter(|(_, face)| face.part == 0);
    let hits = faces.flat_map(|(number, face)| {
        level.model.triangles_of(face).filter_map(meets).map(move |distance| (number, distance))
    });
    hits.min_by(|a, b| a.1.total_cmp(&b.1))
}
