//! What surrounds everything in a scene: ambient light, sky and fog.

use crate::{
    Aabb, Blend, Coords, Deform, Face, Invalid, Material, Model, ModelData, Sampling, Source,
    Stage, Texture, Wrap, require, shapes,
};
use glam::{Vec3, Vec4};

/// The light and air of a scene. Colours are in its colour space.
#[derive(Debug, Clone, PartialEq)]
pub struct Environment {
    /// Light that reaches lit materials from all sides, where the level has no baked light.
    pub ambient: Vec3,
    /// Multiplies the part of it that comes from below.
    pub ground: Vec3,
    /// What shows where nothing is drawn; premultiplied by its alpha.
    pub background: Vec4,
    /// Shows in place of the background, and on the level's sky faces.
    pub sky: Option<Sky>,
    /// Fog that is everywhere.
    pub fog: Option<Fog>,
    /// Fog that fills boxes.
    pub fog_volumes: Vec<FogVolume>,
}

impl Default for Environment {
    fn default() -> Self {
        Self {
            ambient: Vec3::splat(0.2),
            ground: Vec3::ONE,
            background: Vec4::W,
            sky: None,
            fog: None,
            fog_volumes: Vec::new(),
        }
    }
}

/// Leaves `exp(-(density × metres)²)` of a surface's colour.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Fog {
    /// What distant things fade to.
    pub color: Vec3,
    /// For each metre.
    pub density: f32,
    /// How much of the sky it hides, 0 to 1.
    pub sky: f32,
}

/// Hides `sqrt(metres of it looked through / depth)` of a surface's colour.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FogVolume {
    /// What it fills.
    pub bounds: Aabb,
    /// What things in it fade to.
    pub color: Vec3,
    /// Metres of it that hide everything.
    pub depth: f32,
}

/// A picture that is infinitely far away. Clones share it.
#[derive(Debug, Clone, PartialEq)]
pub struct Sky(Model);

impl Sky {
    /// The batch of [`model`](Self::model) that is drawn on a level's sky faces.
    pub const ON_FACES: u32 = 1;

    fn new(texture: Texture, coords: Coords) -> Result<Self, Invalid> {
        let sampling = Sampling { wrap: [Wrap::Repeat, Wrap::Clamp], ..Sampling::default() };
        let source = Source::Texture { index: 0, sampling, frames_per_second: 0.0 };
        let stage = Stage { coords, ..Stage::new(source, Blend::REPLACE) };
        let on_faces = Material { sky: true, ..Material::from_stages([stage]) };
        let backdrop =
            Material { double_sided: true, deforms: vec![Deform::Backdrop], ..on_faces.clone() };
        let faces: Vec<Face> = vec![shapes::cuboid(Vec3::splat(2.0))];
        let (materials, textures) = (vec![backdrop, on_faces], vec![texture]);
        Ok(Self(Model::new(ModelData { faces, materials, textures, ..ModelData::default() })?))
    }

    /// From a texture of six frames, in the order of [`Coords::Box`].
    pub fn cube(sides: Texture) -> Result<Self, Invalid> {
        require!(sides.frame_count() == 6, "a sky cube needs six frames");
        Self::new(sides, Coords::Box)
    }

    /// From one image that goes all the way round, and from straight up to straight down. Its
    /// middle is at -Z.
    pub fn panorama(image: Texture) -> Result<Self, Invalid> {
        Self::new(image, Coords::Panorama)
    }

    /// Fades between three sRGB colours.
    pub fn gradient(zenith: [u8; 3], horizon: [u8; 3], nadir: [u8; 3]) -> Result<Self, Invalid> {
        const ROWS: u32 = 128;
        let row = |row: u32| {
            let down = (row as f32 + 0.5) / ROWS as f32 * 2.0 - 1.0;
            let [near, far] = [horizon, if down < 0.0 { zenith } else { nadir }]
                .map(|color| Vec3::from(color.map(f32::from)).extend(255.0));
            far.lerp(near, (1.0 - down.abs()).powi(3)).round().as_u8vec4().to_array()
        };
        Self::panorama(Texture::new(1, ROWS, (0..ROWS).map(row).collect())?)
    }

    /// A box that stays around the eye.
    pub fn model(&self) -> &Model {
        &self.0
    }
}

impl FogVolume {
    /// How many in one view a renderer has a quick way for. More are drawn too.
    pub const QUICK: usize = 4;

    /// A box, infinite on some sides, that holds all which is seen through it from the eye.
    pub(crate) fn hidden_from(&self, eye: Vec3) -> Aabb {
        let Aabb { min, max } = self.bounds;
        Aabb {
            min: Vec3::select(eye.cmplt(min), min, Vec3::NEG_INFINITY),
            max: Vec3::select(eye.cmpgt(max), max, Vec3::INFINITY),
        }
    }
}
