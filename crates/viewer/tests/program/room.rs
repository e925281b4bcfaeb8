//! A small map to edit: two rooms in a row along X, with a step in the first and a door between.

use embrasure::image::RgbImage;
use std::path::{Path, PathBuf};

pub fn brush(min: [i32; 3], max: [i32; 3], texture: &str) -> String {
    embrasure_samples::map::brush(min, max, &format!("{texture} 0 0 0 1 1"))
}

/// The map with more brushes, and its ceiling ending at an X of `roof`; less than 528 leaks.
pub fn map(more: &str, roof: i32) -> String {
    let walls = [
        ([-272, -144, -16], [528, 144, 0]),
        ([-272, -144, 192], [roof, 144, 208]),
        ([-272, -144, 0], [-256, 144, 192]),
        ([512, -144, 0], [528, 144, 192]),
        ([-256, -144, 0], [512, -128, 192]),
        ([-256, 128, 0], [512, 144, 192]),
        ([256, -128, 0], [272, -48, 192]),
        ([256, 48, 0], [272, 128, 192]),
        ([256, -48, 128], [272, 48, 192]),
        ([128, -128, 0], [512, 128, 16]),
    ];
    let walls = walls.map(|(min, max)| brush(min, max, "wall")).concat();
    let door = brush([260, -48, 16], [268, 48, 128], "door");
    format!(
        r#"{{ "classname" "worldspawn" "_minlight" "40"
{walls}{more}}}
{{ "classname" "func_door" "targetname" "east" "angle" "-1"
{door}}}
{{ "classname" "info_player_start" "origin" "-200 0 64" "angle" "0" }}
{{ "classname" "info_player_deathmatch" "origin" "400 0 40" "angle" "180" }}
{{ "classname" "light" "origin" "-100 0 150" "light" "400" }}
"#
    )
}

/// Writes a texture of one colour, with faint squares.
pub fn paint(game: &Path, name: &str, color: [u8; 3]) {
    let pixel = |x: u32, y: u32| {
        color.map(|level| level - level / 4 * ((x / 32 + y / 32) % 2) as u8).into()
    };
    RgbImage::from_fn(64, 64, pixel).save(game.join(format!("textures/{name}.png"))).unwrap();
}

/// Writes a game folder, and returns the path of its map.
pub fn write(game: &Path) -> PathBuf {
    ["maps", "textures"].iter().for_each(|folder| std::fs::create_dir(game.join(folder)).unwrap());
    paint(game, "wall", [160; 3]);
    paint(game, "door", [0, 0, 220]);
    let path = game.join("maps/room.map");
    std::fs::write(&path, map("", 528)).unwrap();
    path
}
