//! Embrasure's demo level, "The Keep", as the files of a small game folder.

/// The name of the demo level among [`FILES`].
pub const DEMO: &str = "maps/keep.map";

/// The name among [`FILES`] of a guard, who stands at the origin and faces +Z. His first clip walks on the spot.
pub const MODEL: &str = "models/guard.glb";

macro_rules! files {
    ($($name:literal,)+) => { &[$(($name, include_bytes!(concat!("../demo/", $name)))),+] };
}

/// The name and bytes of every file that the demo needs.
pub const FILES: &[(&str, &[u8])] = files![
    "maps/keep.map",
    "models/guard.glb",
    "models/knot.glb",
    "scripts/keep.shader",
    "textures/keep/ashlar.png",
    "textures/keep/banner.png",
    "textures/keep/books.png",
    "textures/keep/brick.png",
    "textures/keep/carpet.png",
    "textures/keep/clouds.png",
    "textures/keep/door.png",
    "textures/keep/flags.png",
    "textures/keep/flame.png",
    "textures/keep/glass.png",
    "textures/keep/grass.png",
    "textures/keep/grate.png",
    "textures/keep/leaves.png",
    "textures/keep/marble.png",
    "textures/keep/planks.png",
    "textures/keep/pooltile.png",
    "textures/keep/rubble.png",
    "textures/keep/sky_bk.png",
    "textures/keep/sky_dn.png",
    "textures/keep/sky_ft.png",
    "textures/keep/sky_lf.png",
    "textures/keep/sky_rt.png",
    "textures/keep/sky_up.png",
    "textures/keep/slate.png",
    "textures/keep/trim.png",
    "textures/keep/water.png",
];
