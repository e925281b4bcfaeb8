//! Portals that open and close.

use crate::{
    Aabb, Blend, Coplanar, Face, Invalid, LevelData, Material, Model, ModelData, Source, Stage,
    Vertex,
};
use glam::{Vec2, Vec3, Vec4};

/// The portals of one opening, which are opened and closed together.
#[derive(Debug, Clone, PartialEq)]
pub struct Gate {
    /// The `targetname` of its door or area portal; it may be empty.
    pub name: String,
    /// Places in the level's portals.
    pub portals: Vec<u32>,
    /// Places in the level's brush objects: the opaque doors that fill it where they start.
    pub doors: Vec<u32>,
    /// Holds the opening and whatever fills it.
    pub bounds: Aabb,
}

/// Whether a [`Gate`] lets sight through.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum GateState {
    /// Shut while it has doors and they are all where they started, so that the picture is the same
    /// as if it were open.
    #[default]
    Automatic,
    /// It hides nothing.
    Open,
    /// It hides what is behind it in every culling mode. Where no door covers it, it shows black.
    Closed,
}

impl Material {
    /// Plain black from both sides, for what stops sight without being a wall.
    pub fn cover() -> Self {
        Self {
            double_sided: true,
            coplanar: Coplanar::Loses,
            ..Self::from_stages([Stage {
                color: Vec4::W,
                ..Stage::new(Source::White, Blend::REPLACE)
            }])
        }
    }
}

/// A model with a part for each gate, which covers its portals.
pub(crate) fn covers(level: &LevelData) -> Result<Model, Invalid> {
    let cover = |part: u32, portal: u32| {
        let corners = level.portals[portal as usize].corners.iter();
        Face {
            part,
            ..Face::polygon(
                corners.map(|&corner| Vertex::new(corner, Vec3::Y, Vec2::ZERO)).collect(),
            )
        }
    };
    let faces = (0..)
        .zip(&level.gates)
        .flat_map(|(part, gate)| gate.portals.iter().map(move |&portal| cover(part, portal)));
    Model::new(ModelData {
        faces: faces.collect(),
        materials: vec![Material::cover()],
        ..ModelData::default()
    })
}
