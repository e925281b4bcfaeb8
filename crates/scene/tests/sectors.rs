//! Sector worlds, checked against the shapes that they were made from.

use embrasure_scene::{
    Camera, Contents, Level, LevelData, LevelRenderer, Scene, Sector, SectorData, SectorTexture,
    Shape, Side, Texture, Tile, View,
};
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};
use std::collections::HashMap;

fn data(heights: impl IntoIterator<Item = [f32; 2]>) -> SectorData {
    SectorData {
        sectors: heights.into_iter().map(|heights| Sector::new(heights, [0; 2])).collect(),
        textures: vec![SectorTexture::new(Texture::new(1, 1, vec![[255; 4]]).unwrap(), Vec2::ONE)],
        ..SectorData::default()
    }
}

fn level(data: SectorData) -> Level {
    Level::new(LevelData::from_sectors(data).unwrap()).unwrap()
}

fn square(middle: Vec2, half: f32) -> [Vec2; 4] {
    [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
        .map(|corner| middle + Vec2::from(corner) * half)
}

fn floor_under(level: &Level, from: Vec3) -> Option<f32> {
    level
        .trace(Shape::Point, from, from - Vec3::Y * 16.0)
        .map(|hit| (hit.position.y * 64.0).round() / 64.0)
}

/// Each edge of a triangle is matched by one that runs the other way.
fn assert_has_no_cracks(level: &Level) {
    let mut balance = HashMap::new();
    for [a, b, c] in level.model.faces().iter().flat_map(|face| level.model.triangles_of(face)) {
        for [from, to] in
            [[a, b], [b, c], [c, a]].map(|ends| ends.map(|end| end.to_array().map(f32::to_bits)))
        {
            *balance.entry([from.min(to), from.max(to)]).or_insert(0) +=
                if from < to { 1 } else { -1 };
        }
    }
    assert!(!balance.is_empty() && balance.values().all(|&sum| sum == 0));
}

#[test]
fn a_grid_has_the_floors_and_walls_of_its_tiles() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20 {
        let mut data =
            data((0..4).map(|_| [random.u8(..4), random.u8(8..12)].map(|n| f32::from(n) / 4.0)));
        let tiles: Vec<_> = (0..12 * 9).map(|_| Some(random.u32(..6)).filter(|&n| n < 4)).collect();
        let sector = |at: UVec2| tiles[(at.y * 12 + at.x) as usize];
        data.add_grid([12, 9], 2.0, |at| Tile { sector: sector(at), texture: 0 });
        let level = level(data.clone());
        assert_has_no_cracks(&level);
        for _ in 0..200 {
            let point = Vec3::new(random.f32() * 24.0, 1.5, random.f32() * 18.0);
            let expected = sector((point.xz() / 2.0).as_uvec2());
            assert_eq!(level.sector_at(point.xz()), expected);
            match expected {
                Some(sector) => assert_eq!(
                    floor_under(&level, point),
                    Some(data.sectors[sector as usize].heights[0])
                ),
                None => assert_eq!(level.contents(point), Contents::Solid),
            }
        }
    }
}

#[test]
fn slanted_shapes_keep_their_areas_and_leave_no_cracks() {
    let mut random = fastrand::Rng::with_seed(2);
    for round in 0..20 {
        let (mut data, middle) = (
            data((0..10).map(|n| [n as f32 / 8.0, 4.0 - n as f32 / 16.0])),
            Vec2::splat(round as f32 * 40.0),
        );
        data.sectors[round % 10].textures[1] = Sector::SKY;
        data.sectors[0].textures[1] = Sector::SKY;
        data.add_outline(&square(middle, 16.0), Some(Side::wall(0, 0)), None);
        let area = |corners: &[Vec2]| {
            (0..corners.len())
                .map(|n| {
                    (corners[n] - middle).perp_dot(corners[(n + 1) % corners.len()] - middle) / 2.0
                })
                .sum::<f32>()
        };
        let mut areas = vec![1024.0];
        for star in 0..9 {
            let (count, own) = (
                random.u8(3..40),
                middle + (UVec2::new(star % 3, star / 3).as_vec2() - 1.0) * 10.0,
            );
            let turn =
                |n: u8| Vec2::from_angle(f32::from(n) * std::f32::consts::TAU / f32::from(count));
            let corners: Vec<_> =
                (0..count).map(|n| own + turn(n) * (1.0 + random.f32() * 3.0)).collect();
            data.add_outline(&corners, Some(Side::step(star + 1, 0)), Some(Side::step(0, 0)));
            areas[0] -= area(&corners);
            areas.push(area(&corners));
        }
        let level = level(data);
        assert_has_no_cracks(&level);
        let map = level.sectors.as_ref().unwrap();
        for (sector, expected) in (0..).zip(areas) {
            let edges = map
                .edges_of(sector)
                .map(|edge| map.edges()[edge as usize].ends.map(|end| end - middle));
            assert!(
                (edges.map(|[from, to]| from.perp_dot(to) / 2.0).sum::<f32>() - expected).abs()
                    < 0.02
            );
        }
    }
}

#[test]
fn a_sector_that_is_not_closed_or_refers_to_itself_has_a_whole_floor() {
    let corners =
        [(0.0, 0.0), (8.0, 0.0), (8.0, 4.0), (4.0, 5.0), (4.0, 8.0), (0.0, 8.0)].map(Vec2::from);
    for missing in 0..6 {
        let mut data = data([[0.0, 3.0], [-2.0, 3.0]]);
        data.add_outline(&corners, Some(Side::wall(0, 0)), None);
        data.lines.remove(missing);
        data.add_outline(
            &square(Vec2::splat(2.0), 1.0),
            Some(Side::step(1, 0)),
            Some(Side::step(1, 0)),
        );
        let level = level(data);
        assert_has_no_cracks(&level);
        for place in (0..64)
            .map(|n| UVec2::new(n % 8, n / 8).as_vec2() + 0.4)
            .filter(|at| at.min_element() < 4.0)
        {
            assert_eq!(
                floor_under(&level, Vec3::new(place.x, 1.0, place.y)),
                Some(0.0),
                "at {place} without wall {missing}"
            );
        }
    }
}

#[test]
fn a_door_stops_sight_only_while_it_is_shut_and_rays_need_no_triangles() {
    let mut data = data([[0.0, 3.0], [0.0, 0.0]]);
    data.sectors[1].travel = Some([0.0, 2.5]);
    data.add_grid([9, 1], 2.0, |at| Tile { sector: Some(u32::from(at.x == 4)), texture: 0 });
    let (mut scene, eye) = (Scene::new(level(data)), Vec3::new(1.0, 1.0, 1.0));
    let mut view = View::new(Camera::from_angles(eye, 0.0, 0.0));
    for (ceiling, is_open) in [(0.0, false), (2.0, true), (0.0, false)] {
        scene.set_sector_heights(1, [0.0, ceiling]).unwrap();
        view.cull(&scene, [64, 64]);
        let level = scene.level().unwrap();
        assert_eq!(view.has_reached(level, level.cell_at(eye.with_x(17.0)).unwrap()), is_open);
        assert_eq!(scene.trace(Shape::Point, eye, eye.with_x(17.0)).is_none(), is_open);
    }
    assert!(
        [(1, [0.0, 2.6]), (1, [1.0, 0.5]), (1, [f32::NAN; 2]), (0, [0.0, 3.0]), (7, [0.0; 2])]
            .into_iter()
            .all(|(sector, new)| scene.set_sector_heights(sector, new).is_err())
    );

    view.options.renderer = LevelRenderer::RayCast;
    let lists = view.cull(&scene, [64, 64]);
    assert!(lists.rays.is_some() && lists.draws().next().is_none());
    view.camera.eye.x = 9.0;
    assert!(view.cull(&scene, [64, 64]).rays.is_none(), "the eye is in the door");
}

#[test]
fn data_that_contradicts_itself_is_refused() {
    let breaks: [fn(&mut SectorData); 7] = [
        |data| {
            let first = data.lines[0];
            let along = |n: i32| embrasure_scene::Line {
                ends: [Vec2::new(n as f32 / 8.0, -1.0), first.ends[0]],
                ..first
            };
            data.lines.extend((0..8000).map(along));
        },
        |data| data.lines.clear(),
        |data| data.sectors.clear(),
        |data| data.textures.clear(),
        |data| data.sectors[0].heights = [1.0, 0.0],
        |data| data.lines[0].ends[0].x = f32::NAN,
        |data| data.textures[0].size = Vec2::ZERO,
    ];
    for damage in breaks {
        let mut data = data([[0.0, 3.0]]);
        data.add_outline(&square(Vec2::ZERO, 1.0), Some(Side::wall(0, 0)), None);
        damage(&mut data);
        assert!(LevelData::from_sectors(data).is_err());
    }
}
