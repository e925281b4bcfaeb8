//! What is compiled.

use embrasure_scene::convex::DPlane;
use embrasure_scene::{Contents, Face, Role};
use glam::{DVec3, DVec4};

/// Everything that a level is compiled from.
#[derive(Debug, Clone, Default)]
pub struct Source {
    /// Where two of a kind have faces in the same place, the later one's shows.
    pub brushes: Vec<Brush>,
    /// Ready-made triangles, such as curved surfaces. They seal and hide nothing.
    pub meshes: Vec<Mesh>,
    /// Points that are meant to be inside the level. Space that none can reach is filled, and one
    /// that can reach the outside is a leak.
    pub occupants: Vec<DVec3>,
    /// What is baked. Without it, faces are only shaded by their direction.
    pub lighting: Option<crate::Lighting>,
}

/// Triangles that are drawn as they are.
#[derive(Debug, Clone, PartialEq)]
pub struct Mesh {
    /// The triangles.
    pub face: Face,
    /// Whether they stop traces.
    pub is_solid: bool,
}

/// What a brush is made of. Where brushes overlap, the greatest wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fill {
    /// Nothing; its [`Surface::Hint`] sides split the tree.
    Hint,
    /// Nothing; it is kept as a volume that a game can ask about.
    Trigger,
    /// Nothing; it marks an opening that a game may close.
    AreaPortal,
    /// Stops movement, and is not drawn.
    Clip,
    /// Can be walked through but not seen through.
    Blocker,
    /// Drawn, and stops nothing.
    Illusionary,
    /// Like [`Illusionary`](Self::Illusionary), but its volume is kept, for its material to fill.
    Fog,
    /// See-through to the PVS.
    Water,
    /// Like water.
    Slime,
    /// Like water.
    Lava,
    /// Solid, but hides no faces, as it may be seen through.
    Fence,
    /// Solid, and does not cut up the faces that it only partly covers.
    Wall,
    /// Seals the level, like [`Solid`](Self::Solid).
    Sky,
    /// An ordinary brush.
    Solid,
}

impl Fill {
    pub(crate) fn is_opaque(self) -> bool {
        self >= Self::Wall
    }

    /// What a point inside reports.
    pub fn contents(self) -> Contents {
        match self {
            Self::Water => Contents::Water,
            Self::Slime => Contents::Slime,
            Self::Lava => Contents::Lava,
            Self::Sky => Contents::Sky,
            Self::Fence | Self::Wall | Self::Solid => Contents::Solid,
            Self::Hint
            | Self::Trigger
            | Self::AreaPortal
            | Self::Clip
            | Self::Blocker
            | Self::Illusionary
            | Self::Fog => Contents::Empty,
        }
    }

    /// Whether it is water, slime or lava.
    pub fn is_liquid(self) -> bool {
        (Self::Water..=Self::Lava).contains(&self)
    }

    /// What its volume does in the level; none if the volume is not kept.
    pub(crate) fn role(self) -> Option<Role> {
        match self {
            Self::Hint | Self::Blocker | Self::Illusionary => None,
            Self::AreaPortal => Some(Role::AreaPortal),
            Self::Clip => Some(Role::Clip),
            Self::Trigger | Self::Fog | Self::Water | Self::Slime | Self::Lava => {
                Some(Role::Passable)
            }
            Self::Fence | Self::Wall | Self::Sky | Self::Solid => Some(Role::Wall),
        }
    }
}

/// What becomes of a side.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Surface {
    /// It is drawn where it can be seen.
    Drawn,
    /// It is not drawn.
    Hidden,
    /// It is not drawn, and the tree is split along it early.
    Hint,
}

/// One plane of a brush.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Side {
    /// Faces outwards.
    pub plane: DPlane,
    /// A place in the materials that the level will be given.
    pub material: u32,
    /// Each texture coordinate is one of these dotted with `(x, y, z, 1)`.
    pub uv: [DVec4; 2],
    /// Whether it is drawn.
    pub surface: Surface,
}

impl Side {
    /// A drawn side whose texture repeats every two metres, projected along the nearest axis.
    pub fn new(plane: DPlane, material: u32) -> Self {
        let axes = [[DVec4::NEG_Z, DVec4::NEG_Y], [DVec4::X, DVec4::Z], [DVec4::X, DVec4::NEG_Y]];
        Self {
            plane,
            material,
            uv: axes[plane.normal.abs().max_position()].map(|axis| axis / 2.0),
            surface: Surface::Drawn,
        }
    }
}

/// The convex space behind all of its sides.
#[derive(Debug, Clone, PartialEq)]
pub struct Brush {
    /// Repeated and needless planes are left out.
    pub sides: Vec<Side>,
    /// What it is made of.
    pub fill: Fill,
    /// Detail does not split the tree, block sight or seal the level.
    pub detail: bool,
    /// 0 for the world; other parts can be moved as objects.
    pub part: u32,
    /// Whether its faces are drawn from inside too, as those of liquids usually are.
    pub mirror_inside: bool,
    /// Whether its faces stay where it meets a see-through brush of the same fill.
    pub keep_touching_faces: bool,
}

impl Brush {
    /// A solid brush of the world.
    pub fn new(sides: Vec<Side>) -> Self {
        Self {
            sides,
            fill: Fill::Solid,
            detail: false,
            part: 0,
            mirror_inside: false,
            keep_touching_faces: false,
        }
    }

    /// A solid box between two corners.
    pub fn cuboid(min: DVec3, max: DVec3, material: u32) -> Self {
        let planes = DVec3::AXES.into_iter().flat_map(|axis| [(axis, max), (-axis, min)]);
        Self::new(
            planes
                .map(|(normal, corner)| {
                    Side::new(DPlane { normal, offset: normal.dot(corner) }, material)
                })
                .collect(),
        )
    }

    /// The six walls, `thickness` metres thick, around an empty box.
    pub fn room(min: DVec3, max: DVec3, thickness: f64, material: u32) -> [Self; 6] {
        std::array::from_fn(|wall| {
            let (mut low, mut high, axis) = (min - thickness, max + thickness, wall / 2);
            if wall % 2 == 0 {
                high[axis] = min[axis]
            } else {
                low[axis] = max[axis]
            }
            Self::cuboid(low, high, material)
        })
    }

    /// Whether it shapes the tree.
    pub(crate) fn is_structural(&self) -> bool {
        let shapes_space =
            matches!(self.fill, Fill::Hint | Fill::Blocker | Fill::Sky | Fill::Solid)
                || self.fill.is_liquid();
        shapes_space && !self.detail && self.part == 0
    }
}
