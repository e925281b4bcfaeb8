//! Decides which lights cast shadows, and how.

use super::casters::{Casters, Wanted};
use super::shadow_maps::Mapper;
use super::shadow_volumes::Volumes;
use super::{Look, VisibleLight, object_shadows};
use crate::{Aabb, DrawLists, LightId, LightKind, Rect, Shadows, Volume};
use std::ops::Range;

const FADE_SECONDS: f64 = 0.25;
/// The share that a shadow fades in a frame if the scene's clock stands still.
const FADE_PER_FRAME: f32 = 1.0 / 16.0;
/// A light must be this much more important to take another's place.
const LOYALTY: f32 = 1.3;
/// With more triangles than this around a light, maps are faster than volumes.
const MOST_VOLUME_TRIANGLES: u64 = 400;

/// The shadow of one light.
#[derive(Debug, Clone, PartialEq)]
pub struct Shadow {
    /// A place in the lists' lights.
    pub light: u32,
    /// How much of the light it removes: below 1 while it fades in or out.
    pub strength: f32,
    /// How it is made.
    pub technique: Technique,
}

impl Shadow {
    /// The most lights that cast shadows in one view.
    pub const MAX: usize = 8;
}

/// How a [`Shadow`] is made.
#[derive(Debug, Clone, PartialEq)]
pub enum Technique {
    /// By stencil volumes.
    Volumes {
        /// A stretch of the lists' volumes.
        vertices: Range<u32>,
        /// The pixels that the light may reach.
        rect: Rect,
    },
    /// By a stretch of the lists' tiles, which share a page: sides of a cube, or a sun's cascades
    /// from the smallest up.
    Maps(Range<u32>),
}

#[derive(Debug, Clone, Default)]
pub(super) struct Planner {
    /// The lights that cast shadows, and how strongly.
    holders: Vec<(LightId, f32)>,
    /// The lights that were in view in the last frame, and the time then.
    last_seen: Vec<LightId>,
    last_time: f64,
    ranked: Vec<(f32, LightId)>,
    casters: Casters,
    volumes: Volumes,
    visitors: object_shadows::Visitors,
}

impl Planner {
    /// Lets the most important lights have shadows. One that is in view already fades in, and only
    /// after the one that it replaces has faded out.
    fn choose(&mut self, look: &Look, lights: &[VisibleLight]) {
        let budget = if look.options.shadows == Shadows::Off {
            0
        } else {
            look.options.shadow_budget.min(Shadow::MAX)
        };
        self.ranked.clear();
        for &VisibleLight { id, light, .. } in
            lights.iter().filter(|seen| seen.light.shadows != Shadows::Off)
        {
            // Without its flicker, or it would come and go.
            let brightness =
                look.scene.light(id).map_or(0.0, |light| (light.color * light.brightness).length());
            let size = light.range.min((16.0 * brightness / light.decay).sqrt()).min(1e6);
            let share = size / (size + light.position.distance(look.lens.eye));
            let importance = if light.kind == LightKind::Sun { 1e3 } else { share.powi(3) };
            let holds = self.holders.iter().any(|(holder, _)| *holder == id);
            self.ranked
                .push((importance * brightness.min(2.0) * if holds { LOYALTY } else { 1.0 }, id));
        }
        self.holders.retain(|(id, _)| self.ranked.iter().any(|(_, own)| own == id));
        self.holders.truncate(budget);
        self.ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.slot().cmp(&b.1.slot())));
        self.ranked.truncate(budget);

        let seconds = look.scene.time() - std::mem::replace(&mut self.last_time, look.scene.time());
        let step =
            if seconds == 0.0 { FADE_PER_FRAME } else { (seconds.abs() / FADE_SECONDS) as f32 };
        self.holders.retain_mut(|(id, strength)| {
            let is_wanted = self.ranked.iter().any(|(_, own)| own == id);
            *strength = (*strength + if is_wanted { step } else { -step }).min(1.0);
            *strength > 0.0
        });
        for &(_, id) in &self.ranked {
            if self.holders.len() < budget && self.holders.iter().all(|(holder, _)| *holder != id) {
                self.holders
                    .push((id, if self.last_seen.contains(&id) { step.min(1.0) } else { 1.0 }));
            }
        }
        self.last_seen.clear();
        self.last_seen.extend(
            lights
                .iter()
                .filter(|seen| budget > 0 && seen.light.shadows != Shadows::Off)
                .map(|seen| seen.id),
        );
    }

    pub fn plan(&mut self, look: &Look, levels: &[u8], lists: &mut DrawLists) {
        self.choose(look, &lists.lights);
        for &(id, strength) in &self.holders {
            let Some(number) = lists.lights.iter().position(|seen| seen.id == id) else { continue };
            let VisibleLight { light, reach, .. } = lists.lights[number];
            let is_enclosed = look
                .scene
                .level()
                .is_some_and(|level| level.sealed && level.cell_at(light.position).is_some());
            let wanted = if is_enclosed && light.kind != LightKind::Sun {
                Wanted::SeenFrom(light.position)
            } else {
                Wanted::All
            };
            let mut mapper = Mapper { look, levels, casters: &mut self.casters };
            let technique = match (look.options.shadows, light.shadows, light.kind) {
                (Shadows::Stencil, _, LightKind::Sun)
                | (Shadows::Automatic, Shadows::Stencil, LightKind::Sun) => {
                    mapper.find_for_sun(light.direction);
                    let vertices = self.volumes.add(look, (id, &light), &self.casters, lists);
                    Technique::Volumes { vertices, rect: Rect::of_size(look.lens.size) }
                }
                (.., LightKind::Sun) => Technique::Maps(mapper.cascades(light.direction, lists)),
                (of_view, of_light, _) => {
                    // A caster may stand between a spot and the box around its cone.
                    let planes = reach.union(Aabb::around([light.position])).planes();
                    mapper.casters.find(look, levels, &Volume::Planes(&planes), wanted);
                    let Casters { triangles, needs_maps, .. } = *mapper.casters;
                    let uses_volumes =
                        match if of_view == Shadows::Automatic { of_light } else { of_view } {
                            _ if triangles == 0 => continue,
                            Shadows::Automatic => !needs_maps && triangles <= MOST_VOLUME_TRIANGLES,
                            chosen => chosen == Shadows::Stencil,
                        };
                    if uses_volumes {
                        let rect = look.lens.rect_around(&reach.corners()).unwrap_or_default();
                        Technique::Volumes {
                            vertices: self.volumes.add(look, (id, &light), &self.casters, lists),
                            rect,
                        }
                    } else {
                        Technique::Maps(mapper.cube(&light, planes, wanted, lists))
                    }
                }
            };
            lists.lights[number].shadow = Some(lists.shadows.len() as u8);
            lists.shadows.push(Shadow { light: number as u32, strength, technique });
        }
        self.volumes.end_frame(lists);
        if look.options.shadows != Shadows::Off {
            self.visitors.plan(&mut Mapper { look, levels, casters: &mut self.casters }, lists);
        }
    }
}
