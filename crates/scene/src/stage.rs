//! The layers that a material is stacked from.

use crate::{Motion, Wave};
use glam::{Vec3, Vec4};

/// One layer of a material.
#[derive(Debug, Clone, PartialEq)]
pub struct Stage {
    /// What it is for.
    pub channel: Channel,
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
    /// Multiplies alpha according to the view.
    pub fade: Option<Fade>,
    /// Whether this stage is the surface's baked light, so that real-time light adds to it: to the
    /// lightmap, or else to the vertex tint.
    pub takes_light: bool,
}

/// What a stage gives a material. Only colour stages blend.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Channel {
    /// Its colour.
    Color,
    /// Light that it gives off, added after shading.
    Emission,
    /// Its normal: red is along the texture's width, green up its height and blue outwards, with
    /// 128 for none. The red of the stage's colour scales the tilt.
    Normal,
    /// Green multiplies the roughness and blue the metalness of a [`Finish`](crate::Finish).
    MetalRough,
    /// Red multiplies the ambient light. The red of the stage's colour says how much.
    Occlusion,
}

/// How a stage's alpha follows the view.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fade {
    /// It rises from 0 at the eye to 1 at this many metres.
    Distance(f32),
    /// It is the highlight of a light at this position, with an exponent of 4.
    Highlight(Vec3),
    /// Alpha stays, and the vertex tint is light that fades with distance: it gains this many metres
    /// over the depth, but at most 0.75, and is then kept between 1/32 and 1.
    Light(f32),
}

/// What is sampled outside a texture.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The image again.
    #[default]
    Repeat,
    /// Its edge.
    Clamp,
    /// Its mirror image.
    Mirror,
}

/// How a texture is sampled. The default repeats and filters smoothly.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Sampling {
    /// Across, then down.
    pub wrap: [Wrap; 2],
    /// Whether magnified texels show as squares.
    pub blocky: bool,
    /// Whether the full-size image is used at any distance.
    pub no_mipmaps: bool,
}

impl Sampling {
    /// The edge texels stretch outwards.
    pub const CLAMPED: Self = Self { wrap: [Wrap::Clamp; 2], blocky: false, no_mipmaps: false };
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
        /// How it wraps and filters.
        sampling: Sampling,
        /// How fast the frames cycle.
        frames_per_second: f32,
    },
}

impl Source {
    /// A still, repeating texture.
    pub fn texture(index: u32) -> Self {
        Self::Texture { index, sampling: Sampling::default(), frames_per_second: 0.0 }
    }

    /// The place of its texture, if it is one.
    pub fn index(&self) -> Option<usize> {
        if let Self::Texture { index, .. } = self { Some(*index as usize) } else { None }
    }
}

/// Where texture coordinates come from.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Coords {
    /// The vertices' own.
    Vertex,
    /// The vertices' second set, which is also the lightmap's.
    Second,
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
    /// The view direction, as longitude and latitude.
    Panorama,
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
    /// Like [`ALPHA`](Self::ALPHA), for colours that are already multiplied by their alpha.
    pub const PREMULTIPLIED: Self = Self { over: Factor::One, under: Factor::OneMinusAlpha };
    /// Covers what is beneath by the stage's alpha.
    pub const ALPHA: Self = Self { over: Factor::Alpha, under: Factor::OneMinusAlpha };
}

impl Stage {
    /// A still stage with no tint.
    pub fn new(source: Source, blend: Blend) -> Self {
        Self {
            channel: Channel::Color,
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
            fade: None,
            takes_light: false,
        }
    }

    /// Whether the stage's result is the same whatever is beneath it.
    pub(crate) fn covers(&self) -> bool {
        self.channel == Channel::Color
            && self.blend.under == Factor::Zero
            && !matches!(self.blend.over, Factor::Other | Factor::OneMinusOther)
    }
}
