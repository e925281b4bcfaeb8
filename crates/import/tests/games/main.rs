//! The levels of Quake 2, Half-Life and Doom: small ones that are written here, and real ones.

mod doom;
mod quake_family;

use embrasure_import::{LoadOptions, Loaded, load_from_memory};

/// Values as little-endian bytes, one after the other.
macro_rules! bytes {
    ($($value:expr),* $(,)?) => { [$(bytemuck::bytes_of(&$value)),*].concat() };
}
pub(crate) use bytes;

fn padded<const N: usize>(name: &str) -> [u8; N] {
    std::array::from_fn(|place| name.as_bytes().get(place).copied().unwrap_or(0))
}

/// Loads the first file, with the others beside it.
fn open(files: &[(&str, &[u8])]) -> Result<Loaded, embrasure_import::Error> {
    load_from_memory(files[0].0, files, &LoadOptions::default())
}

/// Damages one of the files at a time. Each result is a level or an error, and both must occur.
fn survives_damage(files: &[(&str, &[u8])], rounds: usize) {
    let (mut random, mut refused) = (fastrand::Rng::with_seed(9), 0);
    for _ in 0..rounds {
        let victim = if random.bool() { 0 } else { random.usize(..files.len()) };
        let mut damaged = files[victim].1.to_vec();
        for _ in 0..random.usize(1..4) {
            let (place, any) = (random.usize(..damaged.len()), random.u8(..));
            damaged[place] = [0, 1, 0x7f, 0x80, 0xff, any][random.usize(..6)];
        }
        if random.u8(..16) == 0 {
            damaged.truncate(random.usize(..damaged.len()));
        }
        let mut files = files.to_vec();
        files[victim].1 = &damaged;
        refused += usize::from(open(&files).is_err());
    }
    assert!((1..rounds).contains(&refused), "{refused} of {rounds} were refused");
}
