//! The potentially visible set.

use crate::bits::ones;
use crate::{Invalid, require};
use std::collections::HashMap;
use std::hash::BuildHasher;

/// The cells that one cell may see. Cells that are near each other have close numbers, so only the
/// words from its first to its last are kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct PvsRow<'a> {
    first_word: usize,
    words: &'a [u64],
}

impl<'a> PvsRow<'a> {
    /// The row in which bit `i % 64` of word `first_word + i / 64` stands for a cell.
    pub fn new(first_word: usize, words: &'a [u64]) -> Self {
        let start = words.iter().take_while(|word| **word == 0).count();
        let length = words[start..].iter().rposition(|word| *word != 0).map_or(0, |last| last + 1);
        Self { first_word: first_word + start, words: &words[start..][..length] }
    }

    /// The number of its first word that is not zero, and the words from there.
    pub fn span(self) -> (usize, &'a [u64]) {
        (self.first_word, self.words)
    }

    /// A bit for each of the 64 cells from `index * 64`.
    pub fn word(self, index: usize) -> u64 {
        self.words.get(index.wrapping_sub(self.first_word)).copied().unwrap_or(0)
    }

    /// Whether the cell is in it.
    pub fn has(self, cell: u32) -> bool {
        self.word(cell as usize / 64) >> (cell % 64) & 1 == 1
    }

    /// Its cells, in order.
    pub fn cells(self) -> impl Iterator<Item = u32> + 'a {
        (self.first_word..)
            .zip(self.words)
            .flat_map(|(index, &word)| ones(word).map(move |bit| (index * 64 + bit) as u32))
    }

    /// Sets its words in a whole row of little-endian bytes.
    pub fn write(self, row: &mut [u8]) {
        let bytes = self.words.iter().flat_map(|word| word.to_le_bytes());
        row.iter_mut().skip(self.first_word * 8).zip(bytes).for_each(|(all, byte)| *all |= byte);
    }
}

/// For each cell, the cells that might be seen from somewhere in it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pvs {
    /// For each cell: its row's first word, and its stretch of `words`. Equal rows are stored once.
    rows: Vec<(usize, std::ops::Range<usize>)>,
    words: Vec<u64>,
}

impl Pvs {
    /// The most cells in a PVS.
    pub const MAX_CELLS: usize = 1 << 18;

    /// The most bytes in its distinct rows: 1 GiB.
    pub const MAX_BYTES: usize = 1 << 30;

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
        let (mut pvs, mut known) =
            (Self { rows: Vec::with_capacity(cells), words: Vec::new() }, HashMap::new());
        let mut whole = vec![0u64; cells.div_ceil(64)];
        for cell in 0..cells {
            whole.fill(0);
            fill(cell, &mut bytemuck::cast_slice_mut(&mut whole)[..cells.div_ceil(8)]);
            whole.iter_mut().for_each(|word| *word = u64::from_le(*word));
            whole[cell / 64] |= 1 << (cell % 64);
            whole[(cells - 1) / 64] &= !0 >> (63 - (cells - 1) % 64);

            let row = PvsRow::new(0, &whole);
            let twin = *known.entry(known.hasher().hash_one(row)).or_insert(cell);
            if twin < cell && pvs.row(twin as u32) == row {
                pvs.rows.push(pvs.rows[twin].clone());
            } else {
                require!(
                    (pvs.words.len() + row.words.len()) * 8 <= Self::MAX_BYTES,
                    "the PVS takes more than the limit of {} bytes",
                    Self::MAX_BYTES
                );
                pvs.rows.push((row.first_word, pvs.words.len()..pvs.words.len() + row.words.len()));
                pvs.words.extend(row.words);
            }
        }
        Ok(pvs)
    }

    /// The PVS of other cells, each of which sees and is seen like the given ones of these together.
    ///
    /// # Panics
    /// If there is no such cell.
    pub fn remapped(&self, origins: &[impl AsRef<[u32]>]) -> Result<Self, Invalid> {
        // Mostly cells are only added, so most of a row can be copied.
        let same =
            (0..).zip(origins).take_while(|(cell, origin)| origin.as_ref() == [*cell]).count() / 8;
        let mut heirs = vec![Vec::new(); self.cells()];
        for (cell, origin) in origins.iter().enumerate().skip(same * 8) {
            origin.as_ref().iter().for_each(|&from| heirs[from as usize].push(cell));
        }
        let has_heirs: Vec<usize> =
            (0..heirs.len()).filter(|&cell| !heirs[cell].is_empty()).collect();
        let mut last: (&[u32], Vec<u8>) = (&[], vec![0; origins.len().div_ceil(8)]);
        Self::from_rows(origins.len(), |cell, row| {
            // The leaves of a cluster mostly follow each other.
            if last.0 == origins[cell].as_ref() {
                return row.copy_from_slice(&last.1);
            }
            last.0 = origins[cell].as_ref();
            for seen in last.0.iter().map(|&from| self.row(from)) {
                seen.write(&mut row[..same]);
                for &from in has_heirs.iter().filter(|&&from| seen.has(from as u32)) {
                    heirs[from].iter().for_each(|other| row[other / 8] |= 1 << (other % 8));
                }
            }
            last.1.copy_from_slice(row);
        })
    }

    /// How many cells it covers.
    pub fn cells(&self) -> usize {
        self.rows.len()
    }

    /// What a cell may see.
    ///
    /// # Panics
    /// If there is no such cell.
    pub fn row(&self, cell: u32) -> PvsRow<'_> {
        let (first_word, words) = self.rows[cell as usize].clone();
        PvsRow { first_word, words: &self.words[words] }
    }
}
