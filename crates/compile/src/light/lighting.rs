//! What is baked: the lights, and what surfaces do with them.
//!
//! Light is in the units of a lightmap: 1 leaves a colour as it is, and 2 is the most that is kept.

use embrasure_scene::{Invalid, Texture};
use glam::Vec3;

/// The lights of a level, and how its surfaces take them.
#[derive(Debug, Clone, PartialEq)]
pub struct Lighting {
    /// Point and spot lights.
    pub lamps: Vec<Lamp>,
    /// What shines in through sky faces, and from the open in a level that is not sealed.
    pub suns: Vec<Sun>,
    /// Surfaces that give off light.
    pub emitters: Vec<Emitter>,
    /// One for each material. Those that are left out are the default.
    pub coats: Vec<Coat>,
    /// Where each part stands while it is lit. Those that are left out stand at the origin.
    pub part_positions: Vec<Vec3>,
    /// Metres along a texel.
    pub texel_size: f32,
    /// Texels grow until there are no more than this many, at most [`MAX_TEXELS`](Self::MAX_TEXELS).
    pub max_texels: usize,
    /// How often light is reflected, at most [`MAX_BOUNCES`](Self::MAX_BOUNCES).
    pub bounces: u32,
    /// Whether lights that flicker or switch are reflected too.
    pub bounces_styles: bool,
    /// What ambient occlusion does to reflected light.
    pub bounce_dirt: Option<Dirt>,
    /// No surface gets less steady light than this.
    pub minimum: Vec3,
    /// What ambient occlusion does to minimum light.
    pub minimum_dirt: Option<Dirt>,
    /// Whether minimum light varies with a surface's direction, so that it shows shapes by itself.
    pub shades_minimum: bool,
    /// Metres within which things count towards ambient occlusion.
    pub dirt_depth: f32,
    /// Radians from the normal within which they count.
    pub dirt_angle: f32,
    /// Brighter light is scaled down to this, keeping its hue.
    pub maximum: f32,
    /// Above 1, dim light is made brighter.
    pub gamma: f32,
    /// The styles that are dark when the level starts. The light grid leaves them out.
    pub styles_off: Vec<u8>,
    /// Whether all that stops sight stops light, so that the PVS can rule lights out.
    pub trusts_pvs: bool,
}

impl Default for Lighting {
    /// Darkness.
    fn default() -> Self {
        Self {
            lamps: Vec::new(),
            suns: Vec::new(),
            emitters: Vec::new(),
            coats: Vec::new(),
            part_positions: Vec::new(),
            texel_size: 0.5,
            max_texels: Self::MAX_TEXELS,
            bounces: 0,
            bounces_styles: true,
            bounce_dirt: None,
            minimum: Vec3::ZERO,
            minimum_dirt: None,
            shades_minimum: false,
            dirt_depth: 4.0,
            dirt_angle: 88f32.to_radians(),
            maximum: 2.0,
            gamma: 1.0,
            styles_off: Vec::new(),
            trusts_pvs: true,
        }
    }
}

impl Lighting {
    /// The most texels in a level's lightmaps, for each light style.
    pub const MAX_TEXELS: usize = 1 << 23;
    /// The most bounces.
    pub const MAX_BOUNCES: u32 = 32;
    /// The most lamps, counting each copy that an emitter or a lamp's radius makes.
    pub const MAX_LAMPS: usize = 1 << 20;
    /// The most suns.
    pub const MAX_SUNS: usize = 256;

    /// An even light from nowhere, darker in corners, for a level that has no lights.
    pub fn overcast(brightness: f32) -> Self {
        Self {
            minimum: Vec3::splat(brightness),
            minimum_dirt: Some(Dirt::default()),
            shades_minimum: true,
            dirt_depth: 2.0,
            max_texels: 1 << 19,
            ..Self::default()
        }
    }

    pub(super) fn coat(&self, material: u32) -> &Coat {
        static DEFAULT: Coat = Coat::DEFAULT;
        self.coats.get(material as usize).unwrap_or(&DEFAULT)
    }

    pub(super) fn part_position(&self, part: u32) -> Vec3 {
        self.part_positions.get(part as usize).copied().unwrap_or_default()
    }

    pub(super) fn shines(&self) -> impl Iterator<Item = &Shine> {
        let lamps = self.lamps.iter().chain(self.emitters.iter().map(|emitter| &emitter.lamp));
        lamps.map(|lamp| &lamp.shine).chain(self.suns.iter().map(|sun| &sun.shine))
    }

    pub(super) fn check(&self) -> Result<(), crate::Error> {
        crate::Error::check_limit("bounces", self.bounces as usize, Self::MAX_BOUNCES as usize)?;
        crate::Error::check_limit("suns", self.suns.len(), Self::MAX_SUNS)?;
        let own_sizes = self.coats.iter().filter_map(|coat| coat.receiver?.texel_size);
        let spacings = self.emitters.iter().map(|emitter| emitter.spacing);
        let mut sizes = own_sizes.chain(spacings).chain([self.texel_size, self.dirt_depth]);
        let positions = self.lamps.iter().map(|lamp| &lamp.position).chain(&self.part_positions);
        let mut vectors = positions.chain(self.shines().map(|shine| &shine.color));
        if sizes.all(|size| size > 0.0 && size.is_finite()) && vectors.all(|v| v.is_finite()) {
            return Ok(());
        }
        Err(Invalid("lighting needs sizes above 0, and finite positions and colours".into()).into())
    }
}

/// How ambient occlusion darkens a light: by `scale × occlusion^gain`, where occlusion is 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Dirt {
    /// Higher is darker.
    pub scale: f32,
    /// Lower reaches further from corners.
    pub gain: f32,
}

impl Default for Dirt {
    fn default() -> Self {
        Self { scale: 1.0, gain: 1.0 }
    }
}

impl Dirt {
    /// The share of a light that is left.
    pub(super) fn leaves(dirt: Option<Self>, occlusion: f32) -> f32 {
        dirt.filter(|_| occlusion > 0.0).map_or(1.0, |Self { scale, gain }| {
            let curved = if gain == 1.0 { occlusion } else { occlusion.powf(gain) };
            (1.0 - curved * scale).clamp(0.0, 1.0)
        })
    }
}

/// What every kind of light has.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Shine {
    /// At full strength. A negative one takes light away.
    pub color: Vec3,
    /// The light style that scales it at run time; 0 for steady light. 255 is not a style.
    pub style: u8,
    /// The share of it that follows the cosine of the angle at which it arrives, 0 to 1.
    pub angle_scale: f32,
    /// What ambient occlusion does to it.
    pub dirt: Option<Dirt>,
    /// Scales what is reflected of it.
    pub bounce_scale: f32,
}

impl Shine {
    /// Steady light that follows Lambert's law.
    pub fn new(color: Vec3) -> Self {
        Self { color, style: 0, angle_scale: 1.0, dirt: None, bounce_scale: 1.0 }
    }
}

/// How a lamp fades over a distance of `d` metres.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Falloff {
    /// `1 - d / n`, down to nothing.
    Linear(f32),
    /// `n / d`.
    Inverse(f32),
    /// `(n / d)²`.
    InverseSquare(f32),
    /// `(n / (d + n))²`, which has no hot spot.
    SoftInverseSquare(f32),
    /// It does not.
    None,
    /// It does not, and only raises what it can see to its own level.
    Minimum,
}

/// The beam of a spot light.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cone {
    /// Where it points; of length one.
    pub direction: Vec3,
    /// Radians from the axis at which it starts to fade.
    pub inner: f32,
    /// Radians from the axis at which it ends.
    pub outer: f32,
}

/// A point or spot light.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lamp {
    /// In metres.
    pub position: Vec3,
    /// Its light.
    pub shine: Shine,
    /// How it fades.
    pub falloff: Falloff,
    /// Metres within which it gets no brighter.
    pub core: f32,
    /// It ends where its light is fainter than this, which saves time.
    pub faintest: f32,
    /// Without one, it shines all round.
    pub cone: Option<Cone>,
    /// Metres; above 0, its shadows have soft edges.
    pub radius: f32,
    /// How many points stand for it if it has a radius.
    pub samples: u32,
    /// It lights the surfaces whose [channels](Coat::channels) share a bit with these.
    pub channels: u32,
    /// It is stopped by those that share a bit with these.
    pub shadow_channels: u32,
}

impl Lamp {
    /// A point light with hard shadows.
    pub fn new(position: Vec3, color: Vec3, falloff: Falloff) -> Self {
        Self {
            position,
            shine: Shine::new(color),
            falloff,
            core: 0.0,
            faintest: 0.0,
            cone: None,
            radius: 0.0,
            samples: 16,
            channels: 1,
            shadow_channels: 1,
        }
    }
}

/// The part of the sky that a light comes from.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Sky {
    /// A disc.
    Disc {
        /// Towards its middle; of length one.
        toward: Vec3,
        /// Radians; above 0, its shadows have soft edges.
        radius: f32,
    },
    /// All that is above the horizon, brightest overhead.
    Above,
    /// All that is below it.
    Below,
}

/// Light from far away. It falls on channel 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sun {
    /// Its light, summed over all directions.
    pub shine: Shine,
    /// Where it comes from.
    pub sky: Sky,
    /// It comes through the sky faces whose [channels](Coat::channels) share a bit with these.
    pub sky_channels: u32,
}

impl Sun {
    /// One that comes through every sky face.
    pub fn new(sky: Sky, color: Vec3) -> Self {
        Self { shine: Shine::new(color), sky, sky_channels: u32::MAX }
    }
}

/// A lamp that is copied over the faces of some materials.
#[derive(Debug, Clone, PartialEq)]
pub struct Emitter {
    /// Places in the level's materials.
    pub materials: Vec<u32>,
    /// Each copy is this one moved, with any cone turned along the face's normal if `aims` is set.
    pub lamp: Lamp,
    /// Whether cones follow the faces.
    pub aims: bool,
    /// Whether each copy's light is scaled by the square metres that it stands for, and by the
    /// cosine of the angle at which it leaves, as from a real glowing surface.
    pub by_area: bool,
    /// Metres between copies.
    pub spacing: f32,
    /// Metres in front of the faces.
    pub offset: f32,
}

/// Whom a surface keeps light from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shadow {
    /// No one.
    None,
    /// Its own part.
    OwnPart,
    /// Its own part and the world.
    OwnPartAndWorld,
    /// Everything.
    All,
    /// Everything, but suns shine from it.
    Sky,
}

/// How a surface takes light.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Receiver {
    /// Metres along a texel, in place of the level's.
    pub texel_size: Option<f32>,
    /// It gets no less steady light than this, or than the level's minimum.
    pub minimum: Vec3,
    /// Whether it gets only minimum light.
    pub ignores_lights: bool,
    /// Whether light from behind counts too, as on a liquid.
    pub two_sided: bool,
    /// Whether ambient occlusion darkens it.
    pub takes_dirt: bool,
}

impl Default for Receiver {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Receiver {
    const DEFAULT: Self = Self {
        texel_size: None,
        minimum: Vec3::ZERO,
        ignores_lights: false,
        two_sided: false,
        takes_dirt: true,
    };
}

/// Which neighbouring faces are lit as one curved surface. Both must agree.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Smoothing {
    /// The most radians between their normals at a ridge.
    pub convex: f32,
    /// The same in a valley.
    pub concave: f32,
    /// Only faces of one group are joined.
    pub group: i32,
}

/// What the faces of a material do with light.
#[derive(Debug, Clone, PartialEq)]
pub struct Coat {
    /// Without one, they have no lightmap and are fully bright.
    pub receiver: Option<Receiver>,
    /// Whom they keep light from.
    pub shadow: Shadow,
    /// Whether brush sides that are not drawn keep light out all the same.
    pub casts_undrawn: bool,
    /// Light passes where this texture's alpha is below a half.
    pub holes: Option<Texture>,
    /// The share of red, green and blue that they reflect.
    pub reflectance: Vec3,
    /// Without it, each brush face is lit as flat.
    pub smoothing: Option<Smoothing>,
    /// Bits that say which lights they take and stop.
    pub channels: u32,
}

impl Default for Coat {
    /// A grey wall.
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Coat {
    const DEFAULT: Self = Self {
        receiver: Some(Receiver::DEFAULT),
        shadow: Shadow::All,
        casts_undrawn: false,
        holes: None,
        reflectance: Vec3::splat(0.5),
        smoothing: None,
        channels: 1,
    };
}
