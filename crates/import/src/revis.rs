//! Computes the visibility data of a Quake level from its portal file.

use crate::classic::Kind;
use crate::{Error, quake};
use embrasure_compile::{Progress, visibility};
use embrasure_formats::portal_file::PortalFile;
use embrasure_formats::quake_bsp::{Bsp, ClusterVisibility, with_visibility};
use embrasure_formats::{find_path, read_file, text};
use embrasure_scene::{Contents, Portal, map_space};
use rayon::prelude::*;
use std::path::Path;

/// What [`recompute_visibility`] worked on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct VisibilitySummary {
    /// Groups of leaves that see the same.
    pub clusters: usize,
    /// Openings between them.
    pub portals: usize,
    /// The part of all pairs of clusters that may see each other, 0 to 1.
    pub visible_share: f64,
}

/// For each face, a bit for the ambient sound that it makes: water, sky, slime, lava. The games
/// have no sound for slime, so it sounds like water.
fn sounds(bsp: &Bsp) -> Vec<u8> {
    let of_info = |info| {
        let (name, _) = quake::texture_of(bsp, info);
        match Kind::of(&name) {
            Kind::Sky => 1 << 1,
            Kind::Liquid(Contents::Lava) => 1 << 3,
            Kind::Liquid(Contents::Slime) => 1,
            Kind::Liquid(_) => u8::from(name.starts_with("*water") || name.starts_with("*04water")),
            Kind::Wall | Kind::Fence => 0,
        }
    };
    let of_infos: Vec<u8> = (0..bsp.texture_infos.len() as u32).map(of_info).collect();
    bsp.faces.iter().map(|face| of_infos[face.texture_info as usize]).collect()
}

/// Reads a BSP 29 or BSP2 level and the `.prt` file beside it, and writes the level to `output`
/// with a new PVS and ambient sound levels. `output` may be the input; it stays whole on failure.
pub fn recompute_visibility(
    input: &Path,
    output: &Path,
    progress: &Progress,
) -> Result<VisibilitySummary, Error> {
    let bytes = read_file(input).map_err(Error::at(input))?;
    let beside = std::path::absolute(input.with_extension("prt")).map_err(Error::at(input))?;
    let prt = &find_path(Path::new(""), &beside.to_string_lossy()).unwrap_or(beside);
    let read_portals = || PortalFile::parse(&text(&read_file(prt)?));
    let (bsp, file) = rayon::join(|| Bsp::parse(&bytes), read_portals);
    let (bsp, file) = (bsp.map_err(Error::at(input))?, file.map_err(Error::at(prt))?);
    let leaves = bsp.models[0].visible_leaves as usize;
    if file.cluster_of_leaf.len() != leaves {
        let cause = format!(
            "it is for {} leaves and the level has {leaves}; compile the map again",
            file.cluster_of_leaf.len()
        );
        return Err(Error::at(prt)(cause));
    }

    let portal = |portal: &embrasure_formats::portal_file::Portal| Portal {
        cells: portal.clusters,
        corners: portal
            .corners
            .iter()
            .map(|corner| map_space::position(corner.as_vec3()))
            .collect(),
    };
    let portals: Vec<_> = file.portals.iter().map(portal).collect();
    let pvs = visibility(file.clusters, &portals, progress).map_err(Error::at(prt))?;

    let (sounds, mut members) = (sounds(&bsp), vec![(Vec::new(), 0); file.clusters]);
    for (leaf, &cluster) in file.cluster_of_leaf.iter().enumerate() {
        let (leaves, heard) = &mut members[cluster as usize];
        leaves.push(leaf);
        bsp.leaf_faces[bsp.leaves[leaf + 1].faces.clone()]
            .iter()
            .for_each(|&face| *heard |= sounds[face as usize]);
    }
    let cluster = |cluster: u32| {
        let (mut row, mut heard) = (vec![0; leaves.div_ceil(8)], 0);
        for (leaves, sounds) in pvs.row(cluster).cells().map(|seen| &members[seen as usize]) {
            leaves.iter().for_each(|leaf| row[leaf / 8] |= 1 << (leaf % 8));
            heard |= sounds;
        }
        ClusterVisibility { row, ambient: [0, 1, 2, 3].map(|sound| (heard >> sound & 1) * 255) }
    };
    let clusters: Vec<_> = (0..file.clusters as u32).into_par_iter().map(cluster).collect();
    crate::write_whole(
        output,
        &with_visibility(&bytes, &clusters, &file.cluster_of_leaf).map_err(Error::at(input))?,
    )?;

    let pairs: usize =
        (0..file.clusters as u32).map(|cluster| pvs.row(cluster).cells().count()).sum();
    Ok(VisibilitySummary {
        clusters: file.clusters,
        portals: portals.len(),
        visible_share: pairs as f64 / (file.clusters.max(1) as f64).powi(2),
    })
}
