//! Tiny frames that between them draw in every way that a scene's real frames will.

use super::{Culling, View, ViewOptions};
use crate::{
    Camera, Compositing, Draw, DrawLists, DrawSource, FogVolume, Lens, Level, LightKind, Material,
    Mirror, Rect, Scene, Touches,
};
use std::collections::HashSet;

const SIZE: [u32; 2] = [32, 18];
const STARTS: usize = 16;
const TURNS: u8 = 8;

/// One face or triangle for each different kind of draw.
fn thinned(draws: impl IntoIterator<Item = Draw>) -> Vec<Draw> {
    let mut met = HashSet::new();
    let is_new =
        |draw: &Draw| met.insert((draw.source, draw.batch, draw.touches, draw.sides, draw.mirror));
    let thin = |draw: Draw| Draw {
        triangles: draw.triangles.start
            ..draw.triangles.start + if draw.source == DrawSource::Level { 1 } else { 3 },
        instances: draw.instances.start..draw.instances.start + 1,
        ..draw
    };
    draws.into_iter().filter(is_new).map(thin).collect()
}

impl Scene {
    /// Lists for a renderer to draw before the first frame. They have every surface in every kind of
    /// fog, with and without mirrors and sorting by pixel. Point and spot lights are as they fall all
    /// round the first starts now; elsewhere and later they may combine in other ways.
    pub fn rehearsals(&self, options: ViewOptions) -> Vec<DrawLists> {
        let camera = self.level().map_or_else(Camera::default, Level::default_camera);
        let mut view = View { culling: Culling::None, options, ..View::new(camera) };
        let whole = view.cull(self, SIZE);
        let volumes = &self.environment.fog_volumes;
        let foggy = |count| {
            self.unlit_rehearsal(DrawLists {
                fog_volumes: volumes[..count].to_vec(),
                ..whole.clone()
            })
        };
        let mut all: Vec<_> = (0..=volumes.len().min(FogVolume::QUICK + 1)).map(foggy).collect();
        // Pixels are sorted more cheaply where nothing tints.
        let mut untinted = all[0].clone();
        let is_over = |draw: &Draw| {
            self.material_of(draw).is_some_and(|own| own.compositing() == Compositing::Over)
        };
        untinted.transparent.retain(is_over);
        all.push(untinted);
        // A sky is sampled more cheaply once it is magnified.
        let lens = Lens::new(&Camera { fov: 1e-3, ..camera }, SIZE);
        let skies = all.iter().map(|lists| {
            let (solid, transparent, tangles, mirrors) = Default::default();
            DrawLists { lens, solid, transparent, tangles, mirrors, ..lists.clone() }
        });
        all.extend(skies.collect::<Vec<_>>());

        let has_lamps = self.lights().any(|(_, light)| light.kind != LightKind::Sun);
        let starts = self
            .level()
            .filter(|_| has_lamps || self.actors().next().is_some())
            .into_iter()
            .flat_map(|level| &level.starts);
        view.culling = Culling::default();
        for (start, turn) in
            starts.take(STARTS).flat_map(|start| (0..TURNS).map(move |turn| (start, turn)))
        {
            let yaw = start.yaw + std::f32::consts::TAU * f32::from(turn) / f32::from(TURNS);
            view.camera = Camera::from_angles(start.eye, 0.0, yaw);
            all.push(view.cull(self, SIZE).clone());
        }
        all
    }

    fn material_of(&self, draw: &Draw) -> Option<&Material> {
        Some(&self.model_of(draw.source)?.batches()[draw.batch as usize].material)
    }

    fn unlit_rehearsal(&self, mut lists: DrawLists) -> DrawLists {
        let is_mirror = |draw: &Draw| {
            lists.options.reflections && self.material_of(draw).is_some_and(Material::is_mirror)
        };
        let ways = |draw: &Draw| {
            let plain = Draw { touches: Touches::default(), mirror: None, ..draw.clone() };
            [is_mirror(draw).then(|| Draw { mirror: Some(0), ..plain.clone() }), Some(plain)]
        };
        [lists.solid, lists.sky, lists.transparent] =
            [&lists.solid, &lists.sky, &lists.transparent]
                .map(|draws| thinned(draws.iter().flat_map(ways).flatten()));
        // Half of the picture is sorted by pixel.
        let sorts = lists.options.exact_transparency && !lists.transparent.is_empty();
        lists.tangles = sorts.then(|| Rect::of_size([SIZE[0] / 2, SIZE[1]])).into_iter().collect();
        lists.transparent_rects = vec![Rect::of_size(SIZE); lists.transparent.len()];
        let empty = DrawLists { lens: lists.lens, ..DrawLists::default() };
        lists.mirrors = vec![Mirror { rect: Rect::of_size(SIZE), is_turned: true, lists: empty }];
        lists
    }
}
