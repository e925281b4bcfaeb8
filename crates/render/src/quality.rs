//! Settings that trade speed for smoothness.

use crate::Error;

/// How finely a [`Renderer`](crate::Renderer) samples.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Quality {
    /// Samples in each pixel: 1 or 4, the counts that every device has.
    pub samples: u32,
    /// The most samples of a texture that is seen at a slant, 1 to 16.
    pub anisotropy: u16,
    /// Texels along the side of a shadow map: a power of two from 256 to 2048.
    pub shadow_map_size: u32,
}

impl Quality {
    /// The default on a software GPU, where multisampling alone would double a frame's time.
    pub const PLAIN: Self = Self { samples: 1, anisotropy: 1, shadow_map_size: 1024 };
    /// The default on a hardware GPU.
    pub const SMOOTH: Self = Self { samples: 4, anisotropy: 8, ..Self::PLAIN };

    pub(crate) fn check(self, device: &wgpu::Device) -> Result<(), Error> {
        let size = self.shadow_map_size;
        let problem = match () {
            _ if ![1, 4].contains(&self.samples) => "multisampling takes 1 or 4 samples",
            _ if !(1..=16).contains(&self.anisotropy) => "anisotropy goes from 1 to 16",
            _ if !size.is_power_of_two() || !(256..=2048).contains(&size) => {
                "a shadow map's size is a power of two from 256 to 2048"
            }
            _ => {
                return Error::check_limit(
                    "a page of shadow maps",
                    u64::from(size) * 3,
                    device.limits().max_texture_dimension_2d.into(),
                );
            }
        };
        Err(Error::UnsupportedQuality(problem))
    }
}
