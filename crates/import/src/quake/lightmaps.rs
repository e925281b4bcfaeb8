//! Finds each face's lightmaps in the lighting lump, and packs them side by side.

use crate::Cause;
use crate::lighting::Lighting;
use embrasure_compile::Atlas;
use embrasure_formats::quake_bsp::{Bsp, Dialect, Face, LightLayout, quake2::surface};
use embrasure_scene::Vertex;
use glam::{UVec2, Vec2, Vec3, Vec4};

const NO_STYLE: u8 = 255;
/// Only newer compilers light these.
const UNLIT_IN_QUAKE2: u32 =
    surface::SKY | surface::WARP | surface::THIRD_OPAQUE | surface::TWO_THIRDS_OPAQUE;

/// The lightmap texels that a face covers, in each of its styles.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Extent {
    /// From a position in map units to lightmap texels, across and down.
    axes: [Vec4; 2],
    size: UVec2,
    styles: [u8; 4],
    count: u32,
    offset: usize,
}

impl Extent {
    fn bytes(&self) -> usize {
        self.size.element_product() as usize * self.count as usize * 3
    }
}

/// The file does not store sizes, and compilers round differently while finding them: x87 code
/// keeps the sum wide and stores a float, others stay in one width throughout.
const ROUNDINGS: [fn(Vec4, Vec3) -> f64; 3] = [
    |axis, p| f64::from(axis.as_dvec4().dot(p.as_dvec3().extend(1.0)) as f32),
    |axis, p| f64::from(axis.x * p.x + axis.y * p.y + axis.z * p.z + axis.w),
    |axis, p| axis.as_dvec4().dot(p.as_dvec3().extend(1.0)),
];

fn extent(bsp: &Bsp, face: &Face, project: fn(Vec4, Vec3) -> f64) -> Option<Extent> {
    let along_texture = |axis: [f32; 4], spacing: u16| {
        let values = bsp.corners[face.corners.clone()]
            .iter()
            .map(|&corner| project(axis.into(), corner) / f64::from(spacing));
        let (min, max) = values
            .fold((f64::INFINITY, f64::NEG_INFINITY), |(min, max), v| (v.min(min), v.max(max)));
        (
            Vec4::from(axis) / f32::from(spacing) - Vec4::W * min.floor() as f32,
            (max.ceil() - min.floor() + 1.0) as u32,
        )
    };
    let [across, down] = match face.light_layout {
        LightLayout::Spaced(spacing) => bsp.texture_infos[face.texture_info as usize]
            .axes
            .map(|axis| along_texture(axis, spacing)),
        LightLayout::Own { size, axes } => [0, 1].map(|n| (axes[n].into(), size[n].into())),
    };
    let count = face.styles.iter().take_while(|&&style| style != NO_STYLE).count() as u32;
    let size = UVec2::new(across.1, down.1);
    let is_sane = count > 0 && size.min_element() > 0 && size.max_element() <= 2048;
    is_sane.then_some(Extent {
        axes: [across.0, down.0],
        size,
        styles: face.styles,
        count,
        offset: face.light_offset?,
    })
}

pub(super) struct Lightmaps {
    pub atlas: Atlas,
    extents: Vec<Option<Extent>>,
    fully_bright: Vec<bool>,
}

impl Lightmaps {
    pub fn new(bsp: &Bsp) -> Result<Self, Cause> {
        let colors = &bsp.lighting;
        let mut starts: Vec<usize> =
            bsp.faces.iter().filter_map(|face| face.light_offset).chain([colors.len()]).collect();
        starts.sort_unstable();
        // The right size is the one that reaches the next face's light, give or take padding.
        let misfit = |extent: &Extent| {
            let next = starts
                .get(starts.partition_point(|&start| start <= extent.offset))
                .copied()
                .unwrap_or(0);
            next.checked_sub(extent.offset + extent.bytes())
                .map(|spare| spare / 3)
                .map_or(usize::MAX, |spare| usize::from(spare > 3) * 4 + spare.min(3))
        };
        let best = |face| {
            ROUNDINGS
                .into_iter()
                .filter_map(|rounding| extent(bsp, face, rounding))
                .min_by_key(misfit)
        };
        let is_there = |extent: &Extent| extent.offset + extent.bytes() <= colors.len();
        let extents: Vec<_> = bsp.faces.iter().map(|face| best(face).filter(is_there)).collect();

        // A face that no light reaches has no data, and gets one black texel.
        let sizes: Vec<_> = extents
            .iter()
            .map(|e| e.map_or(UVec2::ONE, |e| e.size * UVec2::new(e.count, 1)))
            .collect();
        let mut atlas = Atlas::new(&sizes)?;
        for (number, extent) in
            extents.iter().enumerate().filter_map(|(number, extent)| Some((number, (*extent)?)))
        {
            let maps = colors[extent.offset..][..extent.bytes()]
                .as_chunks()
                .0
                .chunks_exact(extent.size.element_product() as usize);
            for (style, map) in (0..).zip(maps) {
                atlas.fill(number, style * extent.size.x, extent.size.x, map.iter().copied());
            }
        }
        let is_lit = extents.iter().any(Option::is_some);
        let takes_no_light = |(face, extent): (&Face, &Option<Extent>)| {
            let flags = bsp.texture_infos[face.texture_info as usize].flags;
            !is_lit
                || match bsp.dialect {
                    Dialect::Quake2 => flags & UNLIT_IN_QUAKE2 != 0 && extent.is_none(),
                    _ => flags & 1 == 1,
                }
        };
        let fully_bright = bsp.faces.iter().zip(&extents).map(takes_no_light).collect();
        Ok(Self { atlas, extents, fully_bright })
    }

    pub fn lighting(&self, face: usize) -> Lighting {
        match self.extents[face] {
            _ if self.fully_bright[face] => Lighting::FullyBright,
            None | Some(Extent { styles: [0, NO_STYLE, ..], .. }) => Lighting::Lightmap(0),
            Some(extent) => Lighting::Lightmap(extent.count as u8),
        }
    }

    /// Gives lightmap coordinates to a vertex that lies at `corner`, in map units.
    pub fn lit(&self, face: usize, corner: Vec3, vertex: Vertex) -> Vertex {
        let Some(extent) = self.extents[face] else {
            return Vertex { lightmap_uv: self.atlas.uv(face, Vec2::splat(0.5)), ..vertex };
        };
        Vertex {
            lightmap_uv: self
                .atlas
                .uv(face, Vec2::from(extent.axes.map(|axis| axis.dot(corner.extend(1.0)))) + 0.5),
            styles: extent.styles,
            style_step: extent.size.x as f32 * self.atlas.texel_width(),
            ..vertex
        }
    }
}
