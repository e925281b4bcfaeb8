//! Writes a level again with new visibility data.

use super::{LEAF_LUMP, LUMPS, Lumps, VISIBILITY_LUMP};
use crate::binary::{Span, record, records, slice};
use crate::{Result, error};

/// What the leaves of a cluster see and hear.
#[derive(Debug, Clone)]
pub struct ClusterVisibility {
    /// A bit for each leaf, from leaf 1.
    pub row: Vec<u8>,
    /// The volumes of water, sky, slime and lava.
    pub ambient: [u8; 4],
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct ExtraLump {
    name: [u8; 24],
    span: Span,
}

fn append(file: &mut Vec<u8>, lump: &[u8]) -> Span {
    let span = Span { offset: file.len() as u32, length: lump.len() as u32 };
    file.extend_from_slice(lump);
    file.resize(file.len().next_multiple_of(4), 0);
    span
}

/// The level with new rows and sounds. `cluster_of_leaf` starts at leaf 1. Every other lump keeps its
/// bytes, BSPX lumps included.
pub fn with_visibility(
    bytes: &[u8],
    clusters: &[ClusterVisibility],
    cluster_of_leaf: &[u32],
) -> Result<Vec<u8>> {
    let lumps = Lumps::new(bytes)?;
    let mut leaf_lump: Vec<u8> = lumps.plain(LEAF_LUMP, "leaf lump")?;
    let leaf_size = if lumps.wide { 44 } else { 28 };
    if cluster_of_leaf.len() >= leaf_lump.len() / leaf_size
        || cluster_of_leaf.iter().any(|&cluster| cluster as usize >= clusters.len())
    {
        return Err(error!("the clusters do not fit the level's leaves"));
    }
    let (mut packed, mut offsets) = (Vec::new(), Vec::new());
    for cluster in clusters {
        offsets.push(packed.len() as u32);
        crate::zero_runs::pack(&cluster.row, &mut packed);
    }
    for (&cluster, record) in
        cluster_of_leaf.iter().zip(leaf_lump.chunks_exact_mut(leaf_size).skip(1))
    {
        record[4..8].copy_from_slice(&offsets[cluster as usize].to_le_bytes());
        record[leaf_size - 4..].copy_from_slice(&clusters[cluster as usize].ambient);
    }

    let header_size = 4 + size_of_val(&lumps.spans);
    let (mut file, mut spans) = (bytes[..header_size].to_vec(), lumps.spans);
    for (index, span) in spans.iter_mut().enumerate() {
        *span = match index {
            VISIBILITY_LUMP => append(&mut file, &packed),
            LEAF_LUMP => append(&mut file, &leaf_lump),
            _ => append(&mut file, span.of(bytes, &format!("lump {index}"))?),
        };
    }
    file[4..header_size].copy_from_slice(bytemuck::cast_slice(&spans));
    copy_extra_lumps(bytes, &lumps.spans, &mut file)?;
    Ok(file)
}

/// BSPX lumps are listed right after the last ordinary one, with offsets from the file's start.
fn copy_extra_lumps(old: &[u8], spans: &[Span; LUMPS], file: &mut Vec<u8>) -> Result<()> {
    let end =
        spans.iter().map(|span| span.offset as usize + span.length as usize).max().unwrap_or(0);
    let Some(extra) = old.get(end.next_multiple_of(4)..).filter(|rest| rest.starts_with(b"BSPX"))
    else {
        return Ok(());
    };
    let count: u32 = record(extra, 4, "BSPX header")?;
    let directory =
        slice(extra, 8, (count as usize).saturating_mul(size_of::<ExtraLump>()), "BSPX directory")?;
    let mut entries: Vec<ExtraLump> = records(directory, "BSPX directory")?;
    if entries.iter().map(|entry| u64::from(entry.span.length)).sum::<u64>() > old.len() as u64 {
        return Err(error!("the BSPX lumps are larger than the file"));
    }
    let directory_at = append(file, &extra[..8 + directory.len()]).offset as usize + 8;
    for entry in &mut entries {
        entry.span = append(file, entry.span.of(old, "BSPX lump")?);
    }
    file[directory_at..][..directory.len()].copy_from_slice(bytemuck::cast_slice(&entries));
    Ok(())
}
