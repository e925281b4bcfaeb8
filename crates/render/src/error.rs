//! What can go wrong in drawing.

/// Why a frame was not drawn. The renderer stays usable.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The target's format is not one of the 8-bit RGBA or BGRA ones, `Rgb10a2Unorm`,
    /// `Rg11b10Ufloat`, `Rgba16Float` or `Rgba32Float`.
    #[error("cannot draw into a target of format {0:?}")]
    UnsupportedFormat(wgpu::TextureFormat),
    /// The target cannot be drawn into as it is. The text says why.
    #[error("{0}")]
    UnsuitableTarget(&'static str),
    /// A setting of a [`Quality`](crate::Quality) is out of range. The text says which.
    #[error("{0}")]
    UnsupportedQuality(&'static str),
    /// Something is larger than the device allows.
    #[error("{what}: {size} is more than the limit of {limit}")]
    TooLarge {
        /// What it is.
        what: &'static str,
        /// Its size in bytes or texels.
        size: u64,
        /// The limit, which mostly is the device's.
        limit: u64,
    },
    /// The lists name something that the scene does not have.
    #[error("the draw lists were not culled from this scene as it is now")]
    StaleLists,
}

impl Error {
    /// [`TooLarge`](Self::TooLarge) if `size` is above `limit`.
    pub fn check_limit(what: &'static str, size: u64, limit: u64) -> Result<(), Self> {
        if size > limit { Err(Self::TooLarge { what, size, limit }) } else { Ok(()) }
    }
}
