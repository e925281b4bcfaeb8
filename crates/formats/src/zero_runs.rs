//! The packing of visibility rows: a run of zero bytes becomes a zero and a count.

/// Appends the packed row.
pub fn pack(row: &[u8], into: &mut Vec<u8>) {
    for run in row.chunk_by(|a, b| *a == 0 && *b == 0).flat_map(|run| run.chunks(255)) {
        into.push(run[0]);
        into.extend((run[0] == 0).then_some(run.len() as u8));
    }
}

/// Unpacks into a zeroed row. Where the data ends early, everything is taken to be seen.
pub fn unpack(packed: &[u8], row: &mut [u8]) {
    let (mut packed, mut at) = (packed.iter(), 0);
    while at < row.len() {
        match packed.next() {
            Some(0) => at += packed.next().map_or(0, |&zeros| usize::from(zeros)),
            Some(&byte) => (row[at], at) = (byte, at + 1),
            None => return row[at..].fill(0xff),
        }
    }
}
