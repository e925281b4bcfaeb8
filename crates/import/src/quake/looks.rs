//! How a face looks: by its texture's name in Quake, by its flags in Quake 2, and by its entity's
//! render mode too in Half-Life.

use super::texture_of;
use crate::classic::{self, Classic, Kind, Surface};
use crate::lighting::Lighting;
use crate::texture_list::TextureList;
use crate::{Cause, Report};
use embrasure_formats::quake_bsp::{Bsp, Dialect, Face, quake2::surface};
use embrasure_scene::{Blend, Contents, Entity, Material, Motion, Source, Stage, Texture};
use glam::{Vec2, Vec3};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Effect {
    Plain,
    Hidden,
    Flowing,
    Additive,
    Color([u8; 3]),
}

/// Faces that look alike share a material.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Look {
    surface: Surface,
    lighting: Lighting,
    /// Of 255.
    opacity: u8,
    effect: Effect,
}

impl Look {
    pub fn new(
        bsp: &Bsp,
        face: &Face,
        lighting: Lighting,
        [world, owner]: [Option<&Entity>; 2],
    ) -> Self {
        let (name, _) = texture_of(bsp, face.texture_info);
        let opacity = classic::opacity(&name, world, owner);
        let mut look =
            Self { surface: Surface::named(&name), lighting, opacity, effect: Effect::Plain };
        match bsp.dialect {
            Dialect::Quake => {}
            Dialect::Quake2 => look.apply_flags(bsp, face.texture_info),
            Dialect::HalfLife => look.apply_render_mode(owner.unwrap_or(&Entity::default())),
        }
        look
    }

    fn apply_flags(&mut self, bsp: &Bsp, info: u32) {
        let has = |flag: u32| bsp.texture_infos[info as usize].flags & flag != 0;
        let next = |&frame: &u32| {
            bsp.texture_infos[frame as usize].next_frame.filter(|&next| next != info)
        };
        let frames = std::iter::successors(Some(info), next).take(Texture::MAX_FRAMES as usize);
        self.surface.frames = frames.map(|frame| texture_of(bsp, frame).0).collect();
        self.surface.frames_per_second = 2;
        self.surface.kind = match self.surface.kind {
            _ if has(surface::SKY) => Kind::Sky,
            _ if has(surface::WARP) => Kind::Liquid(Contents::Water),
            _ if has(surface::ALPHA_TEST) => Kind::Fence,
            Kind::Fence => Kind::Fence,
            // The game's textures are in folders. A map made for Quake has only its names to go by.
            by_name if !self.surface.name.contains('/') => by_name,
            _ => Kind::Wall,
        };
        if has(surface::THIRD_OPAQUE | surface::TWO_THIRDS_OPAQUE) {
            self.opacity = if has(surface::THIRD_OPAQUE) { 85 } else { 170 };
        }
        if has(surface::NO_DRAW) && !has(surface::SKY) {
            self.effect = Effect::Hidden;
        } else if has(surface::FLOWING) {
            self.effect = Effect::Flowing;
        }
    }

    fn apply_render_mode(&mut self, owner: &Entity) {
        self.surface.frames_per_second = 10;
        if self.surface.name.starts_with("water") {
            self.surface.kind = Kind::Liquid(Contents::Water);
        }
        let amount = owner.number("renderamt").unwrap_or(0.0) as u8;
        let color = owner.vector("rendercolor").unwrap_or_default().as_u8vec3();
        self.effect = match owner.number("rendermode").unwrap_or(0.0) as u32 {
            1..=5 if amount == 0 => Effect::Hidden,
            1 => Effect::Color(color.into()),
            2 => Effect::Plain,
            3 | 5 => Effect::Additive,
            // Mode 4 cuts the holes of `{` textures, which are always cut here.
            _ => return,
        };
        (self.opacity, self.lighting) = (amount, Lighting::FullyBright);
    }

    pub fn material(
        &self,
        has_sky_box: bool,
        classic: &mut Classic,
        textures: &mut TextureList,
        report: &mut Report,
    ) -> Result<Material, Cause> {
        let mut material = Material { name: self.surface.name.clone(), ..Material::default() };
        if has_sky_box && self.surface.kind == Kind::Sky {
            // The scene's sky shows on it.
            material.stages.push(Stage::new(Source::White, Blend::REPLACE));
            material.sky = true;
        } else if self.effect != Effect::Hidden {
            material = classic.material_of(
                &self.surface,
                (self.lighting, self.opacity),
                textures,
                report,
            )?;
        }
        match (self.effect, material.stages.first_mut()) {
            (Effect::Flowing, Some(base)) => {
                let speed = if self.surface.kind == Kind::Wall { 1.6 } else { 0.5 };
                base.motions.push(Motion::Scroll(Vec2::NEG_X * speed));
            }
            (Effect::Additive, Some(base)) => {
                base.blend = Blend::ADD;
                material.stages.truncate(1);
            }
            (Effect::Color(color), Some(base)) => {
                base.source = Source::White;
                base.color = (Vec3::from(color.map(f32::from)) / 255.0).extend(1.0);
            }
            _ => {}
        }
        Ok(material)
    }
}
