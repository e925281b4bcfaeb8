//! The choices that a view offers.

use crate::{Shading, Shadows};

/// How much work is spent on leaving things out. The picture is the same in every mode.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub enum Culling {
    /// Everything is drawn.
    None,
    /// What is outside the view is dropped.
    Frustum,
    /// Quake's method: cells that the PVS rules out or that are outside the view are dropped, and
    /// faces turned away.
    Pvs,
    /// Only what shows through the portals between it and the camera is kept.
    #[default]
    Portals,
}

/// What the pixels show.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Display {
    /// The scene.
    #[default]
    Normal,
    /// Its light alone, baked and real-time, on grey.
    Light,
    /// Distance from the eye: white is near, and it halves every 16 metres.
    Depth,
    /// How often each pixel is shaded: blue for once, then through green to red and white.
    Overdraw,
    /// For measuring: the red byte is how often solid and sky surfaces shaded the pixel.
    SolidCounts,
    /// Objects by level of detail: green for the finest, through yellow and red to blue.
    Lod,
}

impl Display {
    /// Whether pixels are counted rather than shaded.
    pub fn counts(self) -> bool {
        matches!(self, Self::Overdraw | Self::SolidCounts)
    }
}

/// How a [`View`](crate::View) draws.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ViewOptions {
    /// The pixels of error that a level of detail may have; 0 always draws the finest.
    pub lod_pixels: f32,
    /// [`Shading::Gouraud`] overrides every material's choice.
    pub shading: Shading,
    /// Anything but [`Shadows::Automatic`] overrides the choice of every light that casts shadows.
    pub shadows: Shadows,
    /// How many lights cast shadows at once, up to [`Shadow::MAX`](crate::Shadow::MAX).
    pub shadow_budget: usize,
    /// Metres from the eye within which suns cast shadows.
    pub shadow_distance: f32,
    /// Whether transparent surfaces come out right where they cross. Without it they are only sorted
    /// by their middles.
    pub exact_transparency: bool,
    /// Whether mirrors and probes show. Without it, all reflections show the sky.
    pub reflections: bool,
    /// Stops by which the picture is brightened: each doubles the light.
    pub exposure: f32,
    /// What the pixels show.
    pub display: Display,
    /// What draws the level's solid surfaces.
    pub renderer: super::LevelRenderer,
}

impl Default for ViewOptions {
    fn default() -> Self {
        Self {
            lod_pixels: 0.5,
            shading: Shading::Phong,
            shadows: Shadows::Automatic,
            shadow_budget: crate::Shadow::MAX,
            shadow_distance: 250.0,
            exact_transparency: true,
            reflections: true,
            exposure: 0.0,
            display: Display::Normal,
            renderer: super::LevelRenderer::Raster,
        }
    }
}
