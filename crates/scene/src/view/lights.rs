//! Finds the lights that reach into the view.

use super::Look;
use crate::scene::Spread;
use crate::{Aabb, DrawLists, Light, LightId, LightKind, Volume};

/// A light that reaches into the view.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct VisibleLight {
    /// Which one.
    pub id: LightId,
    /// As it is in this frame: its brightness follows its style, and its direction has length one.
    pub light: Light,
    /// It lights nothing outside this box, which ends at the walls of the rooms that it shines into.
    pub reach: Aabb,
    /// A place in the lists' shadows.
    pub shadow: Option<u8>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Chooser {
    spread: Spread,
}

impl Chooser {
    pub fn choose(&mut self, look: &Look, lists: &mut DrawLists) {
        let (scene, frustum) = (look.scene, Volume::Planes(&look.frustum));
        let is_seen = |spread: &Spread| {
            let is_reached =
                |flow: &crate::flow::Flow| spread.zones.iter().any(|&zone| flow.has_reached(zone));
            (spread.zones.is_empty() || look.flow.is_none_or(is_reached))
                && frustum.may_touch(spread.bounds)
        };
        for (id, (light, spread)) in scene.lights.iter().filter(|(_, (light, _))| light.shines()) {
            let mut reach = spread.bounds;
            if light.kind != LightKind::Sun {
                let (center, radius) = light.sphere();
                if !is_seen(spread)
                    || look.frustum.iter().any(|plane| plane.distance(center) < -radius)
                    || look.is_hidden(Aabb::around([light.position]))
                {
                    continue;
                }
                if spread.passes_gates {
                    self.spread.find(scene.level(), light, |gate| {
                        scene.is_gate_shut(gate, |at| at.distance(light.position) == 0.0)
                    });
                    reach = self.spread.bounds;
                    if !is_seen(&self.spread) {
                        continue;
                    }
                }
            }
            let brightness = light.brightness * scene.light_styles.at(light.style, scene.time());
            let light =
                Light { brightness, direction: light.direction.normalize_or_zero(), ..*light };
            lists.lights.push(VisibleLight { id, light, reach, shadow: None });
        }
        lists
            .lights
            .sort_unstable_by_key(|seen| (seen.light.kind != LightKind::Sun, seen.id.slot()));
        lists.stats.lights_drawn = lists.lights.len() as u32;
    }
}
