//! The options that choose how a picture is drawn. The window's panel edits the same values.

use super::values::{name, samples, stops};
use anyhow::Result;
use clap::{Args, ValueEnum};
use embrasure::{Culling, Display, Quality, Renderer, Scene, View, ViewOptions};

#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Techniques")]
pub struct Techniques {
    /// What draws the level; rays need a Doom level
    #[arg(long, value_enum, default_value_t)]
    pub renderer: Method,
    /// How to leave out what cannot be seen
    #[arg(long, value_enum, default_value_t)]
    pub cull: Cull,
    /// How objects are found
    #[arg(long, value_enum, default_value_t)]
    pub index: Index,
    /// Draw far objects with fewer triangles
    #[arg(long, value_enum, default_value_t)]
    pub lod: Switch,
    /// Light each pixel, or each vertex
    #[arg(long, value_enum, default_value_t)]
    pub shading: Shading,
    /// How lights cast shadows; `on` picks for each light
    #[arg(long, value_enum, default_value_t)]
    pub shadows: Shadows,
    /// Samples for each pixel, 1 or 4 [default: 4, or 1 on a software driver]
    #[arg(long, value_name = "N", value_parser = samples)]
    pub msaa: Option<u16>,
    /// Texture samples along a slanted surface [default: 8, or 1 on a software driver]
    #[arg(long, value_name = "N", value_parser = samples)]
    pub anisotropy: Option<u16>,
    /// Each stop doubles the light
    #[arg(long, value_name = "STOPS", default_value = "0", value_parser = stops, allow_hyphen_values = true)]
    pub exposure: f32,
    /// Views that show why, with commas between
    #[arg(long, value_enum, value_name = "VIEWS", value_delimiter = ',')]
    pub show: Vec<Show>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Switch {
    #[default]
    On,
    Off,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Method {
    #[default]
    Raster,
    Raycast,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Cull {
    None,
    Frustum,
    Pvs,
    #[default]
    Portals,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Index {
    #[default]
    Abt,
    Octree,
    Flat,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Shading {
    #[default]
    Phong,
    Gouraud,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Shadows {
    #[default]
    On,
    Stencil,
    Maps,
    Off,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Show {
    #[value(alias = "lightmaps")]
    Light,
    Depth,
    Overdraw,
    Lod,
    Wireframe,
    Portals,
    Boxes,
    Volumes,
    Map,
    Leak,
}

impl Show {
    /// What it puts in the place of the picture; none if it is drawn over it.
    pub fn display(self) -> Option<Display> {
        match self {
            Self::Light => Some(Display::Light),
            Self::Depth => Some(Display::Depth),
            Self::Overdraw => Some(Display::Overdraw),
            Self::Lod => Some(Display::Lod),
            _ => None,
        }
    }
}

impl Techniques {
    pub fn apply(&self, scene: &mut Scene, view: &mut View) {
        scene.set_index(match self.index {
            Index::Abt => embrasure::Index::Abt,
            Index::Octree => embrasure::Index::Octree,
            Index::Flat => embrasure::Index::Flat,
        });
        view.culling = match self.cull {
            Cull::None => Culling::None,
            Cull::Frustum => Culling::Frustum,
            Cull::Pvs => Culling::Pvs,
            Cull::Portals => Culling::Portals,
        };
        view.options = ViewOptions {
            lod_pixels: if self.lod == Switch::On {
                ViewOptions::default().lod_pixels
            } else {
                0.0
            },
            shading: match self.shading {
                Shading::Phong => embrasure::Shading::Phong,
                Shading::Gouraud => embrasure::Shading::Gouraud,
            },
            shadows: match self.shadows {
                Shadows::On => embrasure::Shadows::Automatic,
                Shadows::Stencil => embrasure::Shadows::Stencil,
                Shadows::Maps => embrasure::Shadows::Maps,
                Shadows::Off => embrasure::Shadows::Off,
            },
            renderer: match self.renderer {
                Method::Raster => embrasure::LevelRenderer::Raster,
                Method::Raycast => embrasure::LevelRenderer::RayCast,
            },
            exposure: self.exposure,
            display: self.show.iter().rev().find_map(|show| show.display()).unwrap_or_default(),
            ..view.options
        };
    }

    /// Fails if the device does not offer it.
    pub fn set_quality(&self, renderer: &mut Renderer) -> Result<()> {
        let default = renderer.default_quality();
        Ok(renderer.set_quality(Quality {
            samples: self.msaa.map_or(default.samples, u32::from),
            anisotropy: self.anisotropy.unwrap_or(default.anisotropy),
            ..default
        })?)
    }

    /// Turns a view on or off. Only one can take the place of the picture.
    pub fn toggle(&mut self, view: Show) {
        let was_on = self.show.contains(&view);
        self.show.retain(|&other| other != view && other.display().and(view.display()).is_none());
        self.show.extend((!was_on).then_some(view));
    }

    fn written(&self) -> [(&'static str, String); 10] {
        let count = |count: Option<u16>| count.map_or_default(|count| count.to_string());
        [
            ("renderer", name(&self.renderer)),
            ("cull", name(&self.cull)),
            ("index", name(&self.index)),
            ("lod", name(&self.lod)),
            ("shading", name(&self.shading)),
            ("shadows", name(&self.shadows)),
            ("msaa", count(self.msaa)),
            ("anisotropy", count(self.anisotropy)),
            ("exposure", self.exposure.to_string()),
            ("show", self.show.iter().map(name).collect::<Vec<_>>().join(",")),
        ]
    }

    /// The options that differ from the defaults.
    pub fn options(&self) -> impl Iterator<Item = String> {
        let pairs = self.written().into_iter().zip(Self::default().written());
        pairs
            .filter(|(own, usual)| own != usual)
            .map(|((option, value), _)| format!("--{option} {value}"))
    }
}
