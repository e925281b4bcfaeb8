//! BSPX: named lumps that follow the ordinary ones.

use super::lumps::Lumps;
use super::{Bsp, Dialect, LightLayout, light_grid};
use crate::binary::{Span, record, records, slice, terminated};
use crate::{Result, error};
use bytemuck::{Pod, Zeroable};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    name: [u8; 24],
    /// From the start of the file.
    pub span: Span,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Decoupled {
    size: [u16; 2],
    offset: i32,
    axes: [[f32; 4]; 2],
}

/// It lies right after the last ordinary lump.
pub(super) fn directory(lumps: &Lumps) -> Result<Vec<Entry>> {
    let ends = lumps.spans.iter().map(|span| span.offset as usize + span.length as usize);
    let rest = lumps.bytes.get(ends.max().unwrap_or(0).next_multiple_of(4)..);
    let Some(rest) = rest.filter(|rest| rest.starts_with(b"BSPX")) else { return Ok(Vec::new()) };
    let length =
        (record::<u32>(rest, 4, "BSPX header")? as usize).saturating_mul(size_of::<Entry>());
    records(slice(rest, 8, length, "BSPX directory")?, "BSPX directory")
}

fn for_each_face<T: Pod>(
    bsp: &mut Bsp,
    lump: &[u8],
    apply: impl Fn(&mut super::Face, T),
) -> Result<()> {
    let all: Vec<T> = records(lump, "lump")?;
    if all.len() != bsp.faces.len() {
        return Err(error!("it is for {} faces and the level has {}", all.len(), bsp.faces.len()));
    }
    bsp.faces.iter_mut().zip(all).for_each(|(face, record)| apply(face, record));
    Ok(())
}

type Reader = fn(&mut Bsp, &[u8]) -> Result<()>;

/// A later one overrides an earlier one, whatever their order in the file.
const KNOWN: [(&str, Reader); 7] = [
    ("RGBLIGHTING", |bsp, lump| match bsp.dialect {
        Dialect::Quake => bsp.set_colors(lump),
        _ => Ok(()),
    }),
    ("LMSHIFT", |bsp, lump| {
        for_each_face(bsp, lump, |face, shift: u8| {
            face.light_layout = LightLayout::Spaced(1 << shift.min(15));
        })
    }),
    ("LMOFFSET", |bsp, lump| {
        let dialect = bsp.dialect;
        for_each_face(bsp, lump, |face, offset| face.light_offset = dialect.light_offset(offset))
    }),
    ("LMSTYLE", |bsp, lump| for_each_face(bsp, lump, |face, styles| face.styles = styles)),
    ("DECOUPLED_LM", |bsp, lump| {
        let dialect = bsp.dialect;
        for_each_face(bsp, lump, |face, Decoupled { size, offset, axes }| {
            face.light_layout = LightLayout::Own { size, axes };
            face.light_offset = dialect.light_offset(offset);
        })
    }),
    ("LIGHTGRID_OCTREE", |bsp, lump| {
        light_grid::parse(lump, false).map(|grid| bsp.light_grid = Some(grid))
    }),
    // The first of its grids covers the level; each starts with its length.
    ("LIGHTGRIDS", |bsp, lump| {
        let grid = light_grid::parse(lump.get(4..).unwrap_or_default(), true);
        grid.map(|grid| bsp.light_grid = Some(grid))
    }),
];

/// Takes in the known lumps. The level can be drawn without them, so a damaged one is only noted.
pub(super) fn apply(lumps: &Lumps, bsp: &mut Bsp) {
    let entries = directory(lumps).unwrap_or_else(|cause| {
        bsp.skipped.push(("directory", cause));
        Vec::new()
    });
    for (name, read) in KNOWN {
        if let Some(entry) = entries.iter().find(|entry| terminated(&entry.name) == name)
            && let Err(cause) = entry.span.of(lumps.bytes, "lump").and_then(|lump| read(bsp, lump))
        {
            bsp.skipped.push((name, cause));
        }
    }
}
