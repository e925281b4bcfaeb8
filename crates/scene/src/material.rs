//! How a surface looks: a stack of stages, each blended over those before it.

use crate::{Deform, Motion, Wave};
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
    /// When set, the stages' result is lit by the scene's ambient light and point lights.
    pub phong: Option<Phong>,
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
            phong: None,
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

/// The highlight of a lit material.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Phong {
    /// Its colour, 0 to 1.
    pub specular: Vec3,
    /// The exponent; higher is tighter.
    pub shininess: f32,
}

/// One layer of a material.
#[derive(Debug, Clone, PartialEq)]
pub struct Stage {
    /// What is sampled.
    pub source: Source,
    /// Where a texture is sampled.
    pub coords: Coords,
    /// Changes to the coordinates, applied in order.
    pub motions: Vec<Motion>,
    /// Multiplies the sample; in the scene's colour space.
    pub color: Vec4,
    /// Multiplies red, green and blue over time; clamped to 0..=1.
    pub color_wave: Option<Wave>,
    /// Multiplies alpha over time; clamped to 0..=1.
    pub alpha_wave: Option<Wave>,
    /// What the vertices' red, green and blue do.
    pub vertex_color: VertexTint,
    /// What the vertices' alpha does.
    pub vertex_alpha: VertexTint,
    /// How the stage combines with what is under it.
    pub blend: Blend,
    /// Failing in the first stage cuts a hole in the surface; in a later one it skips that stage.
    pub alpha_test: Option<AlphaTest>,
}

/// What a stage samples.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Source {
    /// Opaque white.
    White,
    /// The model's lightmap, in which a texel of 128 leaves a colour as it is.
    Lightmap {
        /// How many of each vertex's light styles are summed, up to 4; 0 for steady light.
        styles: u8,
    },
    /// One of the model's textures.
    Texture {
        /// Its place in the model's list.
        index: u32,
        /// Whether the edge texels stretch outwards, rather than the image repeating.
        clamp: bool,
        /// How fast the frames cycle.
        frames_per_second: f32,
    },
}

impl Source {
    /// A still, repeating texture.
    pub fn texture(index: u32) -> Self {
        Self::Texture { index, clamp: false, frames_per_second: 0.0 }
    }
}

/// Where texture coordinates come from.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Coords {
    /// The vertices' own.
    Vertex,
    /// The view direction mirrored in the surface, for a shiny look.
    Reflection,
    /// The position in metres, dotted with each of the two vectors.
    Projected([Vec3; 2]),
    /// The view direction, met with a cloud shell above a round world.
    Clouds {
        /// The shell's height, as a share of the world's radius.
        height: f32,
    },
    /// The view direction, on a flattened dome.
    Dome,
    /// The view direction, on a box of six frames: +X, -X, +Y, -Y, +Z, -Z, seen from inside.
    /// The sides are upright; top and bottom are as seen by tilting the head while facing +X.
    Box,
}

/// What a vertex colour does to a stage.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum VertexTint {
    /// Nothing.
    Ignore,
    /// Multiplies it.
    Multiply,
    /// Multiplies it by one minus the value.
    Inverse,
}

/// Which pixels a stage keeps.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum AlphaTest {
    /// Those whose alpha is at least this.
    AtLeast(f32),
    /// Those whose alpha is below this.
    Below(f32),
}

/// A weight in a [`Blend`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Factor {
    /// 0.
    Zero,
    /// 1.
    One,
    /// The stage's alpha.
    Alpha,
    /// One minus the stage's alpha.
    OneMinusAlpha,
    /// The colour of the other operand.
    Other,
    /// One minus the colour of the other operand.
    OneMinusOther,
}

/// `result = stage colour × over + colour beneath × under`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Blend {
    /// The weight of the stage.
    pub over: Factor,
    /// The weight of what is beneath it.
    pub under: Factor,
}

impl Blend {
    /// Hides what is beneath.
    pub const REPLACE: Self = Self { over: Factor::One, under: Factor::Zero };
    /// Brightens what is beneath.
    pub const ADD: Self = Self { over: Factor::One, under: Factor::One };
    /// Tints what is beneath.
    pub const MULTIPLY: Self = Self { over: Factor::Other, under: Factor::Zero };
    /// Covers what is beneath by the stage's alpha.
    pub const ALPHA: Self = Self { over: Factor::Alpha, under: Factor::OneMinusAlpha };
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

impl Stage {
    /// A still stage with no tint.
    pub fn new(source: Source, blend: Blend) -> Self {
        Self {
            source,
            coords: Coords::Vertex,
            motions: Vec::new(),
            color: Vec4::ONE,
            color_wave: None,
            alpha_wave: None,
            vertex_color: VertexTint::Ignore,
            vertex_alpha: VertexTint::Ignore,
            blend,
            alpha_test: None,
        }
    }

    /// Whether the stage's result is the same whatever is beneath it.
    pub(crate) fn covers(&self) -> bool {
        self.blend.under == Factor::Zero
            && !matches!(self.blend.over, Factor::Other | Factor::OneMinusOther)
    }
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
            phong: Some(Phong { specular: Vec3::splat(0.5), shininess: 32.0 }),
            ..Self::from_stages([Stage { color, ..Stage::new(Source::White, blend) }])
        }
    }

    /// What the stages together do to the picture behind the surface.
    pub fn compositing(&self) -> Compositing {
        let (mut adds, mut keeps, mut tints) = (false, !self.sky, false);
        for (index, stage) in self.stages.iter().enumerate() {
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

    /// The pass that draws it.
    pub fn pass(&self) -> Pass {
        match self.compositing() {
            _ if self.sky => Pass::Sky,
            Compositing::Opaque => Pass::Solid,
            _ => Pass::Transparent,
        }
    }
}
