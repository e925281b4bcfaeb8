//! Writes a level again with new visibility data.

use super::lumps::{LEAVES, Lumps, VISIBILITY};
use super::{Dialect, bspx};
use crate::binary::Span;
use crate::{Result, error};

/// What the leaves of a cluster see and hear.
#[derive(Debug, Clone)]
pub struct ClusterVisibility {
    /// A bit for each leaf, from leaf 1.
    pub row: Vec<u8>,
    /// The volumes of water, sky, slime and lava.
    pub ambient: [u8; 4],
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
    if lumps.dialect == Dialect::Quake2 {
        return Err(error!("the visibility of a Quake 2 level cannot be replaced"));
    }
    let mut leaf_lump: Vec<u8> = lumps.plain(LEAVES)?;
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

    let header_size = 4 + size_of_val(&lumps.spans[..]);
    let (mut file, mut spans) = (bytes[..header_size].to_vec(), lumps.spans.clone());
    for (index, span) in spans.iter_mut().enumerate() {
        *span = match index {
            _ if index == VISIBILITY.1[0] => append(&mut file, &packed),
            _ if index == LEAVES.1[0] => append(&mut file, &leaf_lump),
            _ => append(&mut file, span.of(bytes, &format!("lump {index}"))?),
        };
    }
    file[4..header_size].copy_from_slice(bytemuck::cast_slice(&spans));
    copy_extra_lumps(&lumps, &mut file)?;
    Ok(file)
}

fn copy_extra_lumps(old: &Lumps, file: &mut Vec<u8>) -> Result<()> {
    let mut entries = bspx::directory(old)?;
    if entries.is_empty() {
        return Ok(());
    }
    if entries.iter().map(|entry| u64::from(entry.span.length)).sum::<u64>()
        > old.bytes.len() as u64
    {
        return Err(error!("the BSPX lumps are larger than the file"));
    }
    file.extend(b"BSPX".iter().chain(&(entries.len() as u32).to_le_bytes()));
    let directory = append(file, bytemuck::cast_slice(&entries));
    for entry in &mut entries {
        entry.span = append(file, entry.span.of(old.bytes, "BSPX lump")?);
    }
    file[directory.offset as usize..][..directory.length as usize]
        .copy_from_slice(bytemuck::cast_slice(&entries));
    Ok(())
}
