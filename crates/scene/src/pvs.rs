//! The potentially visible set.

use crate::{Invalid, require};
use std::collections::HashMap;

/// For each cell, the cells that might be seen from somewhere in it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pvs {
    /// Where each cell's row starts in `words`. Equal rows are stored once.
    starts: Vec<usize>,
    words: Vec<u64>,
}

impl Pvs {
    /// The most cells in a PVS.
    pub const MAX_CELLS: usize = 1 << 18;

    /// Builds it row by row. `fill` gets a cell and a zeroed row, and sets bit `i % 8` of byte
    /// `i / 8` for each cell `i` that it sees. A cell always sees itself.
    pub fn from_rows(
        cells: usize,
        mut fill: impl FnMut(usize, &mut [u8]),
    ) -> Result<Self, Invalid> {
        require!(
            cells <= Self::MAX_CELLS,
            "{cells} cells are more than the limit of {}",
            Self::MAX_CELLS
        );
        let mut known = HashMap::new();
        let mut words = Vec::new();
        let mut bytes = vec![0; cells.div_ceil(64) * 8];
        let starts = (0..cells).map(|cell| {
            bytes.fill(0);
            fill(cell, &mut bytes[..cells.div_ceil(8)]);
            bytes[cell / 8] |= 1 << (cell % 8);
            bytes[(cells - 1) / 8] &= 0xff >> (7 - (cells - 1) % 8);
            let row = bytes.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word));
            let hash = std::hash::BuildHasher::hash_one(known.hasher(), &bytes);
            let start = *known.entry(hash).or_insert(words.len());
            if words[start..].iter().copied().take(row.len()).eq(row.clone()) {
                return start;
            }
            words.extend(row);
            words.len() - bytes.len() / 8
        });
        Ok(Self { starts: starts.collect(), words })
    }

    /// The PVS of other cells, each of which sees and is seen like the given ones of these together.
    ///
    /// # Panics
    /// If there is no such cell.
    pub fn remapped(&self, origins: &[impl AsRef<[u32]>]) -> Result<Self, Invalid> {
        // Mostly cells are only added, so most of a row can be copied.
        let same =
            (0..).zip(origins).take_while(|(cell, origin)| origin.as_ref() == [*cell]).count() / 8;
        let mut seen = vec![0u64; self.cells().div_ceil(64)];
        Self::from_rows(origins.len(), |cell, row| {
            seen.fill(0);
            for &from in origins[cell].as_ref() {
                seen.iter_mut().zip(self.row(from)).for_each(|(all, word)| *all |= word);
            }
            row[..same]
                .iter_mut()
                .zip(seen.iter().flat_map(|word| word.to_le_bytes()))
                .for_each(|(new, old)| *new = old);
            for (other, origin) in origins.iter().enumerate().skip(same * 8) {
                row[other / 8] |= u8::from(
                    origin.as_ref().iter().any(|&to| seen[to as usize / 64] >> (to % 64) & 1 == 1),
                ) << (other % 8);
            }
        })
    }

    /// How many cells it covers.
    pub fn cells(&self) -> usize {
        self.starts.len()
    }

    /// What `cell` sees: bit `i % 64` of word `i / 64` stands for cell `i`.
    ///
    /// # Panics
    /// If there is no such cell.
    pub fn row(&self, cell: u32) -> &[u64] {
        &self.words[self.starts[cell as usize]..][..self.cells().div_ceil(64)]
    }

    /// Whether `to` might be seen from `from`.
    ///
    /// # Panics
    /// If there is no such cell.
    pub fn sees(&self, from: u32, to: u32) -> bool {
        self.row(from)[to as usize / 64] >> (to % 64) & 1 == 1
    }
}
