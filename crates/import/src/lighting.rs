//! How a face gets its baked light.

use embrasure_scene::{Blend, Source, Stage, VertexTint};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Lighting {
    FullyBright,
    Vertex,
    /// With this many styles; 0 for steady light.
    Lightmap(u8),
}

impl Lighting {
    /// A stage that multiplies by the light.
    pub fn stage(self) -> Stage {
        let white = Stage {
            takes_light: self != Self::FullyBright,
            ..Stage::new(Source::White, Blend::MULTIPLY)
        };
        match self {
            Self::FullyBright => white,
            Self::Vertex => Stage { vertex_color: VertexTint::Multiply, ..white },
            Self::Lightmap(styles) => Stage { source: Source::Lightmap { styles }, ..white },
        }
    }
}
