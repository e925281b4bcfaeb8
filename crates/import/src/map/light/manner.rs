//! What a brush entity's keys say about light, and the coats that follow for its materials.

use super::keys::Keys;
use super::{World, mean_color};
use crate::classic::{self, Kind};
use crate::level_file::MaterialName;
use embrasure_compile::{Coat, Receiver, Shadow, Smoothing};
use embrasure_scene::map_space::UNITS_PER_METRE;
use embrasure_scene::{Casting, Entity, Material, Texture, VertexTint};
use glam::Vec3;

/// Maps are tuned to bounces that are this much stronger than their surfaces' colours would give.
const BOUNCE_GAIN: f32 = 1.4;

/// How an entity's brushes take and stop light. Those of different manners get different materials.
#[derive(Debug, Clone, PartialEq)]
pub(in crate::map) struct Manner {
    /// In the map's light levels.
    minimum: Vec3,
    without_minimum: Vec<String>,
    shadow: Shadow,
    /// Whether a key asks for its shadow, so that even its invisible sides cast one.
    insists_on_shadow: bool,
    smoothing: Option<Smoothing>,
    texel_size: Option<f32>,
    channels: u32,
    two_sided: Option<bool>,
    ignores_lights: bool,
    takes_dirt: bool,
    bounces: bool,
    pub(super) emitter_group: i32,
}

pub(super) fn texel_size(keys: Keys) -> Option<f32> {
    keys.positive("_world_units_per_luxel _lightmap_scale").map(|units| units / UNITS_PER_METRE)
}

fn smoothing(keys: Keys) -> Option<Smoothing> {
    let degrees = keys.positive("_phong_angle").or(keys.is_on("_phong").then_some(89.0))?;
    Some(Smoothing {
        convex: degrees.to_radians(),
        concave: keys.positive("_phong_angle_concave").unwrap_or(degrees).to_radians(),
        group: keys.number("_phong_group").unwrap_or(0.0) as i32,
    })
}

impl Manner {
    /// `is_world` says whether the entity's brushes are merged into the world.
    pub fn of(entity: &Entity, is_world: bool, worldspawn: &Entity) -> Self {
        let keys = Keys(entity);
        // On the world, these keys are about the whole level.
        let nothing = Entity::default();
        let own = if std::ptr::eq(entity, worldspawn) { Keys(&nothing) } else { keys };
        let is_editors = entity.get("_tb_type").is_some();
        let channels = keys.number("_object_channel_mask").map_or(1, |mask| mask as i32 as u32);
        let shadow = match keys.switch("_shadow") {
            Some(false) => Shadow::None,
            Some(true) => Shadow::All,
            None if is_world || channels != 1 => Shadow::All,
            None if keys.is_on("_shadowworldonly") => Shadow::OwnPartAndWorld,
            None if keys.is_on("_shadowself _selfshadow") => Shadow::OwnPart,
            None => Shadow::None,
        };
        let excluded = ["_minlight_exclude", "_minlight_exclude2", "_minlight_exclude3"];
        Self {
            minimum: own.tint("_minlight_color _mincolor")
                * own.positive("_minlight").unwrap_or(0.0),
            without_minimum: excluded
                .iter()
                .filter_map(|key| Some(own.text(key)?.to_lowercase()))
                .collect(),
            shadow,
            insists_on_shadow: !is_world && shadow != Shadow::None,
            smoothing: smoothing(keys).or(smoothing(Keys(worldspawn)).filter(|_| is_editors)),
            texel_size: texel_size(own),
            channels,
            two_sided: keys.number("_light_twosided").map(|flag| flag > 0.0),
            ignores_lights: keys.is_on("_lightignore"),
            takes_dirt: own.switch("_dirt") != Some(false),
            bounces: own.switch("_bounce") != Some(false) && channels == 1,
            emitter_group: keys.number("_surflight_group").unwrap_or(0.0) as i32,
        }
    }

    /// Whether its brushes stop every light that the world's do.
    pub fn stops_light(&self) -> bool {
        self.shadow == Shadow::All && self.channels & 1 == 1
    }

    pub(super) fn coat(
        &self,
        name: &MaterialName,
        (look, textures): (&Material, &[Texture]),
        world: &World,
    ) -> Coat {
        if look.sky {
            return Coat { receiver: None, shadow: Shadow::Sky, ..Coat::default() };
        }
        let (short, is_liquid) =
            (classic::short_name(&name.name), matches!(Kind::of(&name.name), Kind::Liquid(_)));
        let is_undrawn = look.stages.is_empty();
        let casts_undrawn = is_undrawn
            && self.shadow != Shadow::None
            && (self.insists_on_shadow || short == "caulk");
        let casts = casts_undrawn || !(is_undrawn || is_liquid || look.casting() == Casting::None);
        let is_lit = look.takes_light()
            || look.stages.iter().any(|stage| stage.vertex_color != VertexTint::Ignore);
        let is_excluded =
            self.without_minimum.iter().any(|excluded| excluded == short || *excluded == name.name);
        let receiver = Receiver {
            texel_size: self.texel_size,
            minimum: if is_excluded { Vec3::ZERO } else { self.minimum * world.unit },
            ignores_lights: self.ignores_lights,
            two_sided: self.two_sided.unwrap_or(is_liquid || look.double_sided),
            takes_dirt: self.takes_dirt,
        };
        let cut_out = look.stages.first().filter(|stage| stage.alpha_test.is_some());
        let color_share = world.keys.positive("_bouncecolorscale").map(|share| share.min(1.0));
        let color = color_share.map_or(Vec3::splat(0.5), |share| {
            Vec3::splat(0.5).lerp(mean_color(look, textures), share)
        });
        let strength =
            world.keys.number("_bouncescale").unwrap_or(1.0).clamp(0.0, 8.0) * BOUNCE_GAIN;
        Coat {
            receiver: is_lit.then_some(receiver),
            shadow: if casts { self.shadow } else { Shadow::None },
            casts_undrawn,
            holes: cut_out.and_then(|stage| textures.get(stage.source.index()?).cloned()),
            reflectance: if self.bounces { color * strength } else { Vec3::ZERO },
            smoothing: self.smoothing,
            channels: self.channels,
        }
    }
}
