//! The `.prt` files that Quake compilers write for their visibility stage.

use crate::scanner::Scanner;
use crate::{Result, error};
use glam::DVec3;

/// An opening between two clusters.
#[derive(Debug, Clone, PartialEq)]
pub struct Portal {
    /// The clusters on its two sides. The corners wind counter-clockwise seen from the second.
    pub clusters: [u32; 2],
    /// At least three, in map units.
    pub corners: Vec<DVec3>,
}

/// A PRT1, PRT2 or PRT1-AM file.
#[derive(Debug, Clone, PartialEq)]
pub struct PortalFile {
    /// How many clusters there are.
    pub clusters: usize,
    /// The cluster of each leaf, from leaf 1.
    pub cluster_of_leaf: Vec<u32>,
    /// The openings.
    pub portals: Vec<Portal>,
}

/// The most leaves or clusters in a file.
const MAX_LEAVES: usize = 1 << 20;

fn whole_below(scanner: &mut Scanner, limit: usize, what: &str) -> Result<usize> {
    let mut before = scanner.clone();
    match scanner.number() {
        Ok(number) if number.fract() == 0.0 && (0.0..limit as f64).contains(&number) => {
            Ok(number as usize)
        }
        _ => Err(before.expected(&format!("{what} below {limit}"))),
    }
}

fn portal(scanner: &mut Scanner, clusters: usize) -> Result<Portal> {
    let (line, count) = (scanner.line(), whole_below(scanner, 1024, "a number of corners")?);
    let mut cluster = || whole_below(scanner, clusters, "a cluster").map(|cluster| cluster as u32);
    let clusters = [cluster()?, cluster()?];
    if count < 3 {
        return Err(error!("line {line}: a portal has only {count} corners"));
    }
    let corners =
        (0..count).map(|_| scanner.numbers_in(b"()").map(DVec3::from)).collect::<Result<_>>()?;
    Ok(Portal { clusters, corners })
}

impl PortalFile {
    /// Reads and checks the text.
    pub fn parse(text: &str) -> Result<Self> {
        let scanner = &mut Scanner::new(text);
        let format = scanner.word().unwrap_or_default();
        let mut count = |limit| whole_below(scanner, limit, "a count");
        let (leaves, clusters, portals) = match format {
            "PRT1" => {
                count(MAX_LEAVES).and_then(|leaves| Ok((leaves, leaves, count(text.len())?)))?
            }
            "PRT2" => (count(MAX_LEAVES)?, count(MAX_LEAVES)?, count(text.len())?),
            "PRT1-AM" => {
                let (clusters, portals) = (count(MAX_LEAVES)?, count(text.len())?);
                (count(MAX_LEAVES)?, clusters, portals)
            }
            _ => return Err(error!("it is not a PRT1 or PRT2 portal file")),
        };
        if clusters > leaves {
            return Err(error!("it has {clusters} clusters for only {leaves} leaves"));
        }
        let portals = (0..portals).map(|_| portal(scanner, clusters)).collect::<Result<_>>()?;
        let cluster_of_leaf = match format {
            "PRT1" => (0..leaves as u32).collect(),
            "PRT2" => leaves_of_each_cluster(scanner, leaves, clusters)?,
            _ => (0..leaves)
                .map(|_| Ok(whole_below(scanner, clusters, "a cluster")? as u32))
                .collect::<Result<_>>()?,
        };
        Ok(Self { clusters, cluster_of_leaf, portals })
    }
}

/// PRT2 ends with a line for each cluster: its leaves, then -1.
fn leaves_of_each_cluster(
    scanner: &mut Scanner,
    leaves: usize,
    clusters: usize,
) -> Result<Vec<u32>> {
    let mut cluster_of_leaf = vec![None; leaves];
    for cluster in 0..clusters as u32 {
        while scanner.peek() != Some(b'-') {
            cluster_of_leaf[whole_below(scanner, leaves, "a leaf")?] = Some(cluster);
        }
        scanner.number()?;
    }
    let found = |(leaf, cluster): (usize, Option<u32>)| {
        cluster.ok_or_else(|| error!("leaf {leaf} is in no cluster"))
    };
    cluster_of_leaf.into_iter().enumerate().map(found).collect()
}
