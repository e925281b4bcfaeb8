//! The chunk that holds baked light.

use crate::Cause;
use embrasure_compile::Baked;
use embrasure_formats::emb::{Reader, Writer};
use embrasure_scene::{Face, LightGrid, Texture};
use glam::{UVec3, Vec2, Vec3};

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct StoredVertex {
    lightmap_uv: Vec2,
    style_step: f32,
    styles: [u8; 4],
}

pub(super) fn write(out: &mut Writer, Baked { lightmap, grid }: &Baked, faces: &[Face]) {
    out.value([lightmap.width(), lightmap.height()]);
    out.list(lightmap.frames().next().unwrap_or_default(), |out, &[r, g, b, _]| {
        out.value([r, g, b])
    });
    let vertices = faces.iter().flat_map(|face| &face.vertices);
    let stored = vertices.map(|v| StoredVertex {
        lightmap_uv: v.lightmap_uv,
        style_step: v.style_step,
        styles: v.styles,
    });
    out.values(&stored.collect::<Vec<_>>());

    let (origin, step, size) = grid.layout();
    out.value([origin, step]);
    out.value(size);
    let mut points: Vec<[u8; 8]> = grid.points().collect();
    out.list(points.chunks(8), |out, eight| {
        out.value(
            eight
                .iter()
                .rev()
                .fold(0, |bits, point| bits << 1 | u8::from(*point != LightGrid::BURIED)),
        )
    });
    points.retain(|point| *point != LightGrid::BURIED);
    out.values(&points);
}

/// Also gives the faces' vertices their places in the lightmap.
pub(super) fn read(from: &mut Reader, faces: &mut [Face]) -> Result<Baked, Cause> {
    let [width, height] = from.value()?;
    let texels = from.values()?.into_iter().map(|[r, g, b]: [u8; 3]| [r, g, b, 255]);
    let lightmap = Texture::new(width, height, texels.collect())?;
    let stored: Vec<StoredVertex> = from.values()?;
    let is_sound = |stored: &StoredVertex| (stored.lightmap_uv + stored.style_step).is_finite();
    if lightmap.frame_count() != 1
        || stored.len() != faces.iter().map(|face| face.vertices.len()).sum::<usize>()
        || !stored.iter().all(is_sound)
    {
        return Err("its lightmap does not fit its faces".into());
    }
    for (vertex, stored) in faces.iter_mut().flat_map(|face| &mut face.vertices).zip(stored) {
        (vertex.lightmap_uv, vertex.style_step, vertex.styles) =
            (stored.lightmap_uv, stored.style_step, stored.styles);
    }

    let layout: (Vec3, Vec3, UVec3) = (from.value()?, from.value()?, from.value()?);
    let (bits, open): (Vec<u8>, Vec<[u8; 8]>) = (from.values()?, from.values()?);
    if (layout.2.as_dvec3().element_product() / 8.0).ceil() != bits.len() as f64
        || bits.iter().map(|eight| eight.count_ones() as usize).sum::<usize>() != open.len()
    {
        return Err("its light grid has the wrong number of points".into());
    }
    let mut open = open.into_iter();
    let is_open = bits.iter().flat_map(|eight| (0..8).map(move |bit| eight >> bit & 1 == 1));
    let points =
        is_open.map(|is_open| is_open.then(|| open.next()).flatten().unwrap_or(LightGrid::BURIED));
    Ok(Baked { lightmap, grid: LightGrid::new(layout, points)? })
}
