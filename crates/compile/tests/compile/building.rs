use crate::maps::*;
use embrasure_compile::*;
use embrasure_scene::Contents;
use fastrand::Rng;
use glam::{DQuat, DVec3};
use std::collections::HashMap;

fn room_with(extra: impl IntoIterator<Item = Brush>) -> Source {
    let brushes = Brush::room(DVec3::ZERO, SIZE, 1.0, 0).into_iter().chain(extra).collect();
    Source { brushes, meshes: Vec::new(), lighting: None, occupants: vec![DVec3::ONE] }
}

#[test]
fn the_pvs_never_denies_a_clear_line_and_does_deny_many_blocked_ones() {
    let (mut clear, mut denied) = (0, 0);
    for seed in 0..6 {
        let (source, mut random) = (cluttered(seed), Rng::with_seed(seed));
        let level = level(&source);
        for _ in 0..6000 {
            let from = open_point(&source, &level, &mut random, 0.01);
            let far = from + direction(&mut random) * DVec3::new(60.0, 6.0, 60.0);
            // As far as it is clear, since the longest lines are the hardest.
            let end = from.lerp(far, first_hit(&source, from, far).unwrap_or(1.0) * 0.99);
            if clearance(&source, end) > 0.002 {
                assert!(level.sees(from.as_vec3(), end.as_vec3()), "seed {seed}: {from} to {end}");
                clear += 1;
            }
            denied += u32::from(
                !level
                    .sees(from.as_vec3(), open_point(&source, &level, &mut random, 0.01).as_vec3()),
            );
        }
    }
    assert!(clear > 30_000 && denied > 15_000, "{clear} clear, {denied} denied");
}

#[test]
fn faces_are_exactly_the_surface_of_the_brushes() {
    for seed in 10..14 {
        let (source, mut random) = (cluttered(seed), Rng::with_seed(seed));
        let level = level(&source);
        for _ in 0..400 {
            let (eye, way) =
                (open_point(&source, &level, &mut random, 0.01), direction(&mut random));
            let expected = first_hit(&source, eye, eye + way * 100.0).unwrap() * 100.0;
            let (_, found) = first_face(&level, eye, way).expect("a hole");
            assert!((found - expected).abs() < 0.01, "seed {seed}: {found} for {expected}");

            let anywhere = point(&mut random);
            assert!(
                clearance(&source, anywhere) > -0.01
                    || level.contents(anywhere.as_vec3()) == Contents::Solid
            );
        }
        let is_buried =
            |[a, b, c]: [glam::Vec3; 3]| clearance(&source, ((a + b + c) / 3.0).as_dvec3()) < -0.01;
        assert!(
            !level
                .model
                .faces()
                .iter()
                .flat_map(|face| level.model.triangles_of(face))
                .any(is_buried)
        );
    }
}

#[test]
fn every_edge_is_shared_whole_so_there_are_no_cracks() {
    let slab = |min: [f64; 3], max: [f64; 3]| Brush::cuboid(min.into(), max.into(), 0);
    let tumbled = placed(
        slab([-2.0; 3], [2.0; 3]),
        DQuat::from_scaled_axis(DVec3::new(0.3, 0.5, 0.2)),
        DVec3::new(20.3, 0.4, 20.7),
    );
    let step = Brush { detail: true, ..slab([6.0, 0.0, 4.0], [9.0, 1.0, 7.0]) };
    let level = level(&room_with([slab([4.0, 0.0, 0.0], [6.0, 3.0, 9.0]), step, tumbled]));
    let mut balance = HashMap::new();
    for [a, b, c] in level.model.faces().iter().flat_map(|face| level.model.triangles_of(face)) {
        assert!((b - a).cross(c - a).length() > 1e-4, "a flat triangle");
        for edge in [(a, b), (b, c), (c, a)] {
            let [from, to] = [edge.0, edge.1].map(|end| (end + 0.0).to_array().map(f32::to_bits));
            *balance.entry((from.min(to), from.max(to))).or_insert(0) +=
                if from < to { 1 } else { -1 };
        }
    }
    assert!(balance.values().all(|&unmatched| unmatched == 0));
}

#[test]
fn a_floor_of_tiles_merges_and_detail_splits_no_cell() {
    let tile = |n: u32| DVec3::new(f64::from(n % 5), 0.0, f64::from(n / 5)) * 6.0;
    let tiled = level(&room_with(
        (0..25).map(|n| Brush::cuboid(tile(n), tile(n) + DVec3::new(6.0, 0.5, 6.0), 0)),
    ));
    assert!(tiled.model.faces().len() <= 10, "{} faces", tiled.model.faces().len());

    let pillar = Brush::cuboid(DVec3::splat(2.0), DVec3::splat(4.0), 0);
    let furnished = level(&room_with([
        Brush { detail: true, ..pillar.clone() },
        Brush { part: 1, ..placed(pillar, DQuat::IDENTITY, DVec3::X * 9.0) },
    ]));
    assert_eq!(
        (furnished.cells.len(), furnished.contents(glam::Vec3::splat(3.0))),
        (1, Contents::Solid)
    );
}

#[test]
fn liquids_are_seen_through_and_blockers_are_not() {
    for (fill, sees) in [(Fill::Water, true), (Fill::Blocker, false)] {
        let level = level(&room_with([Brush {
            fill,
            ..Brush::cuboid(DVec3::X * 10.0, SIZE.with_x(12.0), 0)
        }]));
        assert_eq!(level.sees(glam::Vec3::ONE, glam::Vec3::new(20.0, 1.0, 1.0)), sees);
        assert_eq!(level.contents(glam::Vec3::new(11.0, 1.0, 1.0)), fill.contents());
    }
}

#[test]
fn a_leak_trail_runs_through_open_space_to_the_outside() {
    let mut source = cluttered(3);
    source.brushes.remove(3);
    let compiled = compile(&source, &Options::default(), &Progress::default()).unwrap();
    let leak = compiled.leak.unwrap();
    assert!(
        !compiled.level.sealed && compiled.level.pvs.is_none() && !compiled.level.faces.is_empty()
    );
    assert_eq!(leak.trail[0], source.occupants[leak.occupant]);
    assert!(leak.trail.last().unwrap().clamp(DVec3::ZERO, SIZE) != *leak.trail.last().unwrap());
    source.brushes.retain(|brush| !brush.detail);
    assert!(leak.trail.windows(2).all(|leg| {
        (0..20).all(|step| clearance(&source, leg[0].lerp(leg[1], f64::from(step) / 20.0)) > -1e-3)
    }));
}

#[test]
fn broken_brushes_are_healed_or_skipped() {
    let good = Brush::cuboid(DVec3::splat(2.0), DVec3::splat(4.0), 0);
    let doubled = Brush::new([&good.sides[..], &good.sides[..]].concat());
    let (flat, open) = (
        Brush::cuboid(DVec3::ONE, DVec3::new(5.0, 1.0, 5.0), 0),
        Brush::new(good.sides[1..].to_vec()),
    );
    let build = |source| compile(&source, &Options::default(), &Progress::default()).unwrap();
    let compiled = build(room_with([doubled, flat, open]));
    assert_eq!(compiled.skipped.iter().map(|skipped| skipped.brush).collect::<Vec<_>>(), [7, 8]);
    assert_eq!(compiled.level, build(room_with([good])).level);
}

#[test]
fn the_result_is_the_same_for_any_number_of_threads() {
    let with = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            compile(&cluttered(5), &Options::default(), &Progress::default()).unwrap().level
        })
    };
    assert!(with(1) == with(2) && with(1) == with(7));
}

#[test]
fn progress_is_reported_and_a_compile_can_be_cancelled() {
    let progress = Progress::default();
    compile(&cluttered(1), &Options::default(), &progress).unwrap();
    assert_eq!(progress.get(), (Step::Visibility, 1.0));
    progress.cancel();
    assert_eq!(
        compile(&cluttered(1), &Options::default(), &progress).unwrap_err(),
        Error::Cancelled
    );
}
