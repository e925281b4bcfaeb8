//! Keeps shadow maps on the pages of one texture array, and draws those that have changed.

use crate::attachments::{DEPTH_FORMAT, depth, drawable, one_image, set_viewport, viewed_as};
use crate::commands::{Purpose, anywhere};
use crate::pipelines::Formats;
use crate::renderer::{Driver, Job};
use crate::{Error, Renderer, uniforms};
use embrasure_scene::{DrawLists, LightId, Rect, ShadowTile, Technique};
use std::ops::Range;

const FORMATS: Formats = Formats { color: None, depth: Some(DEPTH_FORMAT), samples: 1 };
/// Pages are added up to this many before one is taken from another light of the same frame.
const MOST_PAGES: usize = 13;

/// What a page is kept for: a light, or else the shadows of objects. A sun has one for each lens that
/// it is seen through in a frame, as cascades follow the camera.
type Owner = (Option<LightId>, u32);

#[derive(Debug, Clone, Default)]
struct Page {
    owner: Option<Owner>,
    /// The frame and the picture that last used it.
    used: (u64, u64),
    /// The texels and signature of each map on it.
    maps: Vec<(Rect, u64)>,
}

#[derive(Debug)]
pub(crate) struct ShadowMaps {
    pub view: wgpu::TextureView,
    pub sampler: wgpu::Sampler,
    pages: Vec<Page>,
    now: (u64, u64),
}

/// A map that has to be drawn.
pub(crate) struct Stale {
    page: u32,
    rect: Rect,
    lens: u32,
    commands: Range<usize>,
}

pub(crate) struct MapPlan {
    /// For each of the lists' tiles.
    pub pages: Vec<u32>,
    pub stale: Vec<Stale>,
}

fn pages_texture(
    device: &wgpu::Device,
    driver: Driver,
    size: u32,
    count: usize,
) -> wgpu::TextureView {
    let size = [size * 3, size * 2, driver.array_layers(count as u32)];
    let texture = drawable(device, size, DEPTH_FORMAT, (1, 1));
    viewed_as(&texture, wgpu::TextureViewDimension::D2Array)
}

impl ShadowMaps {
    pub fn new(device: &wgpu::Device, driver: Driver) -> Self {
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        Self { view: pages_texture(device, driver, 1, 1), sampler, pages: Vec::new(), now: (0, 0) }
    }

    pub fn next_frame(&mut self) {
        self.now = (self.now.0 + 1, 0);
    }

    fn page_for(&mut self, owner: Owner) -> usize {
        let own = self.pages.iter().position(|page| page.owner == Some(owner));
        let oldest = (0..self.pages.len()).min_by_key(|&page| self.pages[page].used);
        // Another view of the same frame may have been recorded just before.
        let is_idle = |&page: &usize| {
            self.pages[page].used.0 + 4 < self.now.0 || self.pages.len() == MOST_PAGES
        };
        let page = own.or(oldest.filter(is_idle)).unwrap_or(self.pages.len());
        self.pages.resize(self.pages.len().max(page + 1), Page::default());
        (self.pages[page].owner, self.pages[page].used) = (Some(owner), self.now);
        page
    }
}

fn texels(tile: &ShadowTile, size: u32) -> Rect {
    Rect {
        min: (tile.corner * size as f32).as_uvec2(),
        max: ((tile.corner + tile.side) * size as f32).as_uvec2(),
    }
}

impl Renderer {
    pub(crate) fn plan_shadow_maps(
        &mut self,
        job: &mut Job,
        lists: &DrawLists,
    ) -> Result<MapPlan, Error> {
        let (maps, size) = (&mut self.shadow_maps, self.quality.shadow_map_size);
        maps.now.1 += 1;
        let of_lights = lists.shadows.iter().filter_map(|shadow| {
            let Technique::Maps(tiles) = &shadow.technique else { return None };
            let is_second_view = (shadow.light as usize) < lists.suns()
                && (lists.lens.mirror.is_some() || !lists.options.reflections);
            Some((
                (Some(lists.lights[shadow.light as usize].id), is_second_view.into()),
                tiles.clone(),
            ))
        });
        let of_objects = lists
            .object_shadows
            .first()
            .map(|first| ((None, 0), first.tile..lists.tiles.len() as u32));
        let mut plan = MapPlan { pages: vec![0; lists.tiles.len()], stale: Vec::new() };
        for (owner, tiles) in of_lights.chain(of_objects).filter(|(_, tiles)| !tiles.is_empty()) {
            plan.pages[tiles.start as usize..tiles.end as usize].fill(maps.page_for(owner) as u32);
        }
        let texture = maps.view.texture();
        if !maps.pages.is_empty()
            && (texture.width() != size * 3
                || (texture.depth_or_array_layers() as usize) < maps.pages.len())
        {
            maps.view = pages_texture(&self.device, self.driver, size, maps.pages.len());
            maps.pages.iter_mut().for_each(|page| page.maps.clear());
        }
        for (tile, &page) in lists.tiles.iter().zip(&plan.pages) {
            let (kept, rect) =
                (&mut self.shadow_maps.pages[page as usize].maps, texels(tile, size));
            if !kept.contains(&(rect, tile.signature)) {
                kept.retain(|(other, _)| other.intersection(rect).is_none());
                kept.push((rect, tile.signature));
                let draws = &lists.casters[tile.draws.start as usize..tile.draws.end as usize];
                let commands =
                    self.plan(job, lists, anywhere(draws), (Purpose::Shadow, FORMATS))?;
                plan.stale.push(Stale {
                    page,
                    rect,
                    lens: self.plan.add_lens(uniforms::Lens::of_tile(tile)),
                    commands,
                });
            }
        }
        Ok(plan)
    }

    pub(crate) fn draw_shadow_maps(
        &mut self,
        job: &mut Job,
        plan: &MapPlan,
        group: Option<&wgpu::BindGroup>,
    ) {
        job.stats.shadow_maps_drawn += plan.stale.len() as u32;
        for on_page in plan.stale.chunk_by(|a, b| a.page == b.page) {
            let (view, clear) = (
                one_image(self.shadow_maps.view.texture(), on_page[0].page, 0),
                self.pipelines.clear_depth(FORMATS),
            );
            let mut pass = self.timer.begin(
                job.encoder,
                "shadow maps",
                None,
                Some(depth(&view, wgpu::LoadOp::Load)),
            );
            for map in on_page {
                set_viewport(&mut pass, map.rect);
                pass.set_pipeline(&clear);
                pass.draw(0..3, 0..1);
                pass.set_bind_group(0, group, &[map.lens]);
                self.issue(&mut pass, &self.plan.commands[map.commands.clone()], &mut job.stats);
            }
        }
    }
}
