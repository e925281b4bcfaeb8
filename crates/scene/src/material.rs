//! How a surface looks: a stack of stages, each blended over those before it.

use crate::{Blend, Channel, Deform, Factor, Source, Stage};
use glam::{Vec3, Vec4};

/// The look of a surface, whatever file it came from.
#[derive(Debug, Clone, PartialEq)]
pub struct Material {
    /// For people; it has no effect on drawing.
    pub name: String,
    /// Bottom first, at most [`MAX_STAGES`](Self::MAX_STAGES). With none, nothing is drawn.
    pub stages: Vec<Stage>,
    /// Below 1, the stages' whole result is faded towards what is behind.
    pub opacity: f32,
    /// Whether the back is drawn too.
    pub double_sided: bool,
    /// Whether it is drawn in the sky pass, over black.
    pub sky: bool,
    /// How it fares against a surface in the same plane.
    pub coplanar: Coplanar,
    /// Transparent surfaces of a lower layer are drawn first, whatever their distance.
    pub layer: i8,
    /// Vertex movement, at most [`MAX_DEFORMS`](Self::MAX_DEFORMS).
    pub deforms: Vec<Deform>,
    /// When set, the surface has highlights; and unless a stage
    /// [takes the light](Stage::takes_light), the stages' result is lit, by ambient light too.
    pub finish: Option<Finish>,
    /// Where its light is worked out.
    pub shading: Shading,
    /// What it mirrors.
    pub reflection: Option<Reflection>,
    /// Whether it casts shadows. Sky, sprites and transparent surfaces never do.
    pub casts_shadow: bool,
    /// Whether the colours of its stages and vertices are linear even in a scene that is not, as those of
    /// a model file are.
    pub linear_colors: bool,
    /// The colour and [depth](crate::FogVolume::depth) of the fog that a level's solids of it are made of.
    pub fog: Option<(Vec3, f32)>,
}

impl Default for Material {
    /// A material that draws nothing.
    fn default() -> Self {
        Self {
            name: String::new(),
            stages: Vec::new(),
            opacity: 1.0,
            double_sided: false,
            sky: false,
            coplanar: Coplanar::Ties,
            layer: 0,
            deforms: Vec::new(),
            finish: None,
            shading: Shading::Phong,
            reflection: None,
            casts_shadow: true,
            linear_colors: false,
            fog: None,
        }
    }
}

/// Which of two surfaces in one plane shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Coplanar {
    /// Either may.
    Ties,
    /// This one, as a decal should.
    Wins,
    /// The other one.
    Loses,
}

/// How a lit surface shines.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Finish {
    /// Each light that it faces adds `specular × (reflection · view)^shininess` of its colour.
    Phong {
        /// The highlight's colour, 0 to 1.
        specular: Vec3,
        /// Higher is tighter.
        shininess: f32,
    },
    /// glTF's two numbers, turned into Phong's for each pixel as the manual's page on models says.
    MetalRough {
        /// 0 to 1.
        metallic: f32,
        /// 0 to 1.
        roughness: f32,
    },
}

/// Where light is worked out.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Shading {
    /// At each pixel.
    #[default]
    Phong,
    /// At each vertex. Shadows are still found for each pixel.
    Gouraud,
}

/// What a surface mirrors.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Reflection {
    /// Where the image comes from.
    pub image: Reflected,
    /// How much of the surface's colour it replaces when seen head on, 0 to 1.
    pub strength: f32,
    /// How much of the rest it replaces at a grazing angle, 0 to 1.
    pub fresnel: f32,
}

/// Where the image of a [`Reflection`] comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reflected {
    /// The nearest probe, or else the sky, blurred by the finish's roughness.
    Surroundings,
    /// A second view through the face, which must be flat: its mirror image, or what one of the level's
    /// [`Outlook`](crate::Outlook)s shows.
    Mirror,
    /// The same, shown through the stages in place of what is behind the surface.
    MirrorBeneath,
}

/// How a material keeps light from what is behind it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Casting {
    /// It does not.
    None,
    /// With all of its triangles.
    Whole,
    /// With holes or movement, which only a shadow map can follow.
    Shaped,
}

/// What a whole stack of stages does to the picture behind it. Any stack comes down to
/// `added + kept × behind`, so its stages share one shader; this says which terms are needed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Compositing {
    /// Nothing is kept.
    Opaque,
    /// The same share of each channel is kept.
    Over,
    /// Nothing is added, and what is kept is tinted.
    Tint,
    /// What is kept is tinted and something is added, which takes two draws.
    TintAndAdd,
}

/// The passes of a frame, in order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pass {
    /// Front to back, writing depth.
    Solid,
    /// Where no solid surface is nearer, writing depth.
    Sky,
    /// Back to front, writing no depth.
    Transparent,
}

impl Material {
    /// The most stages in a material.
    pub const MAX_STAGES: usize = 8;
    /// The most deforms in a material.
    pub const MAX_DEFORMS: usize = 3;

    /// A material of just these stages.
    pub fn from_stages(stages: impl Into<Vec<Stage>>) -> Self {
        Self { stages: stages.into(), ..Self::default() }
    }

    /// A lit material of one colour, transparent if its alpha is below 1.
    pub fn phong(color: Vec4) -> Self {
        let blend = if color.w < 1.0 { Blend::ALPHA } else { Blend::REPLACE };
        Self {
            finish: Some(Finish::Phong { specular: Vec3::splat(0.5), shininess: 32.0 }),
            ..Self::from_stages([Stage { color, ..Stage::new(Source::White, blend) }])
        }
    }

    /// What the stages together do to the picture behind the surface.
    pub fn compositing(&self) -> Compositing {
        let is_backed = self.reflection.is_some_and(|r| r.image == Reflected::MirrorBeneath);
        let (mut adds, mut keeps, mut tints) =
            (self.reflection.is_some(), !self.sky && !is_backed, false);
        for (index, stage) in self.stages.iter().enumerate() {
            if stage.channel != Channel::Color {
                adds |= stage.channel == Channel::Emission;
                continue;
            }
            let Blend { over, under } = stage.blend;
            if stage.covers() && (index == 0 || stage.alpha_test.is_none()) {
                (keeps, tints) = (false, false);
            }
            adds |= !matches!(over, Factor::Zero | Factor::Other);
            tints |=
                [over, under].iter().any(|f| matches!(f, Factor::Other | Factor::OneMinusOther));
        }
        match (keeps, tints, adds) {
            (false, ..) if self.opacity < 1.0 && !self.sky => Compositing::Over,
            (false, ..) => Compositing::Opaque,
            (true, false, _) => Compositing::Over,
            (true, true, false) => Compositing::Tint,
            (true, true, true) => Compositing::TintAndAdd,
        }
    }

    /// Whether nothing behind it ever shows: it has no holes and does not move.
    pub fn hides_everything(&self) -> bool {
        let has_no_holes = self.stages.first().is_some_and(|stage| stage.alpha_test.is_none());
        has_no_holes && self.deforms.is_empty() && self.compositing() == Compositing::Opaque
    }

    /// Whether real-time light falls on it.
    pub fn takes_light(&self) -> bool {
        !self.sky && (self.finish.is_some() || self.stages.iter().any(|stage| stage.takes_light))
    }

    /// Whether it has no baked light of its own, and is lit by the ambient light or the light grid.
    pub fn takes_ambient_light(&self) -> bool {
        self.takes_light() && !self.stages.iter().any(|stage| stage.takes_light)
    }

    /// Whether it changes with time.
    pub fn is_animated(&self) -> bool {
        self.deforms.iter().any(|deform| !deform.faces_camera())
            || self.stages.iter().any(Stage::is_animated)
    }

    /// Whether it keeps all of what is behind it.
    pub(crate) fn only_adds(&self) -> bool {
        let adds = |blend: Blend| {
            blend.under == Factor::One
                && !matches!(blend.over, Factor::Other | Factor::OneMinusOther)
        };
        self.reflection.is_none()
            && self.stages.iter().all(|stage| stage.channel != Channel::Color || adds(stage.blend))
    }

    /// Whether it needs a second view.
    pub fn is_mirror(&self) -> bool {
        self.reflection.is_some_and(|reflection| reflection.image != Reflected::Surroundings)
    }

    /// How it keeps light from what is behind it.
    pub fn casting(&self) -> Casting {
        let is_decal = self.coplanar == Coplanar::Wins;
        match () {
            _ if !self.casts_shadow || is_decal || self.pass() != Pass::Solid => Casting::None,
            _ if self.deforms.iter().any(Deform::faces_camera) => Casting::None,
            _ if self.hides_everything() => Casting::Whole,
            _ => Casting::Shaped,
        }
    }

    /// The pass that draws it.
    pub fn pass(&self) -> Pass {
        match self.compositing() {
            _ if self.sky => Pass::Sky,
            Compositing::Opaque => Pass::Solid,
            _ => Pass::Transparent,
        }
    }
}
