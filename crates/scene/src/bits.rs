//! Walking the set bits of a word.

/// The positions of the set bits, lowest first.
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        (word != 0).then(|| {
            let position = word.trailing_zeros() as usize;
            word &= word - 1;
            position
        })
    })
}

/// Writes `first` plus each of [`ones`], and returns their count. `out` needs room for 64. They go
/// sixteen at a time, as a loop that ends at the last one is mispredicted once for each word.
#[inline(always)]
pub(crate) fn write_ones(mut word: u64, first: u32, out: &mut [u32]) -> usize {
    let (count, mut done) = (word.count_ones() as usize, 0);
    while done < count {
        for place in &mut out[done..][..16] {
            *place = first + word.trailing_zeros();
            word &= word.wrapping_sub(1);
        }
        done += 16;
    }
    count
}
