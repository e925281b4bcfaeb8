//! A Doom level and its art.

use crate::{bytes, padded};

/// Names and contents.
pub type Lumps = Vec<(&'static str, Vec<u8>)>;

/// A PWAD of these lumps.
pub fn wad(lumps: &Lumps) -> Vec<u8> {
    let (mut file, mut offset) = (bytes![*b"PWAD", lumps.len() as u32, 12], 12 + lumps.len() * 16);
    for (name, lump) in lumps {
        file.extend(bytes![offset as u32, lump.len() as u32, padded::<8>(name)]);
        offset += lump.len();
    }
    file.extend(lumps.iter().flat_map(|(_, lump)| lump));
    file
}

/// Two texels wide and two high; the right column is one index higher.
fn picture(index: u8) -> Vec<u8> {
    let column = |index: u8| [0, 2, 0, index, index, 0, 255];
    bytes![[2u16, 2, 1, 2], [16, 23], column(index), column(index + 1)]
}

/// `WALL` is 8 by 48 texels, with one patch at 4, 6. The red of a colour is its index.
pub fn art() -> Lumps {
    let palette: [[u8; 3]; 256] = std::array::from_fn(|index| [index as u8, 0, 0]);
    let texture = |name| bytes![padded::<8>(name), [0u16, 0, 8, 48, 0, 0, 1], [4u16, 6, 0, 0, 0]];
    let mut lumps = vec![
        ("PLAYPAL", bytes![palette]),
        ("PNAMES", bytes![1, padded::<8>("patch")]),
        ("TEXTURE1", [bytes![2, 12, 44], texture("WALL"), texture("SKY1")].concat()),
        ("PATCH", picture(50)),
        ("S_START", Vec::new()),
    ];
    for (index, name) in
        (10..).step_by(10).zip(["HEADA1", "HEADA2A8", "HEADA3A7", "HEADA4A6", "HEADA5"])
    {
        lumps.push((name, picture(index)));
    }
    lumps.extend([("S_END", Vec::new()), ("F_START", Vec::new())]);
    lumps.extend(
        (1..).zip(["NUKAGE1", "NUKAGE2", "NUKAGE3"]).map(|(index, name)| (name, vec![index; 4096])),
    );
    lumps
}

/// A room of 128 units under the sky, and to its east a shut door, whose line has `flags`.
pub fn map(is_hexen: bool, flags: u16) -> Lumps {
    let line = |ends: [u16; 2], sides: [i16; 2]| match (is_hexen, sides[1] >= 0) {
        (true, is_door) => bytes![ends, flags, [u8::from(is_door) * 12, 0, 0, 0, 0, 0], sides],
        (false, is_door) => bytes![ends, flags, [u16::from(is_door), 0], sides],
    };
    let thing = |x: i16, kind: i16, flags: i16| match is_hexen {
        true => bytes![[0, x, 64, 0, 90, kind, flags | 0x100], [0u8; 6]],
        false => bytes![[x, 64, 90, kind, flags]],
    };
    let side = |sector: u16, names: [&str; 3]| bytes![[2i16, 12], names.map(padded::<8>), sector];
    let sector = |heights: [i16; 2], ceiling| {
        bytes![heights, ["NUKAGE2", ceiling].map(padded::<8>), [160u16, 0, 0]]
    };
    let (room, door) = ([0, -1], [3, -1]);
    let lines = [
        ([0, 1], room),
        ([1, 2], room),
        ([2, 3], [1, 2]),
        ([3, 0], room),
        ([2, 4], door),
        ([4, 5], door),
        ([5, 3], door),
    ];
    let mut lumps = vec![
        ("MAP01", Vec::new()),
        (
            "THINGS",
            [thing(32, 1, 7), thing(64, 3005, 7), thing(96, 3005, 4), thing(8, 999, 7)].concat(),
        ),
        ("LINEDEFS", lines.into_iter().flat_map(|(ends, sides)| line(ends, sides)).collect()),
        (
            "SIDEDEFS",
            [
                side(0, ["-", "-", "wall"]),
                side(0, ["WALL", "-", "-"]),
                side(1, ["-"; 3]),
                side(1, ["-", "-", "WALL"]),
            ]
            .concat(),
        ),
        ("VERTEXES", bytes![[[0i16, 0], [0, 128], [128, 128], [128, 0], [144, 128], [144, 0]]]),
        ("NODES", b"XNOD".to_vec()),
        ("SECTORS", [sector([0, 128], "F_SKY1"), sector([0, 0], "NUKAGE1")].concat()),
    ];
    lumps.extend(is_hexen.then(|| ("BEHAVIOR", Vec::new())));
    lumps
}
