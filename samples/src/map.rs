//! `.map` sources.

/// A box, with `rest` after the three points of each side.
pub fn brush([x0, y0, z0]: [i32; 3], [x1, y1, z1]: [i32; 3], rest: &str) -> String {
    let sides = [
        format!("( {x0} 0 0 ) ( {x0} 1 0 ) ( {x0} 0 1 )"),
        format!("( {x1} 0 0 ) ( {x1} 0 1 ) ( {x1} 1 0 )"),
        format!("( 0 {y0} 0 ) ( 0 {y0} 1 ) ( 1 {y0} 0 )"),
        format!("( 0 {y1} 0 ) ( 1 {y1} 0 ) ( 0 {y1} 1 )"),
        format!("( 0 0 {z0} ) ( 1 0 {z0} ) ( 0 1 {z0} )"),
        format!("( 0 0 {z1} ) ( 0 1 {z1} ) ( 1 0 {z1} )"),
    ];
    format!("{{\n{}}}\n", sides.map(|points| format!("{points} {rest}\n")).concat())
}

/// A cube from 64 to 96.
pub fn block(texture: &str) -> String {
    brush([64; 3], [96; 3], &format!("{texture} 0 0 0 1 1"))
}

/// An entity with these keys and brushes.
pub fn entity(keys: &[(&str, &str)], brushes: &str) -> String {
    format!(
        "{{\n{}{brushes}}}\n",
        keys.iter().map(|(key, value)| format!("\"{key}\" \"{value}\"\n")).collect::<String>()
    )
}

/// The six brushes of [`room`].
pub fn walls() -> String {
    let wall = |side: usize| {
        let (mut min, mut max) = ([-16; 3], [272; 3]);
        if side.is_multiple_of(2) {
            max[side / 2] = 0
        } else {
            min[side / 2] = 256
        }
        brush(min, max, "wall 0 0 0 1 1")
    };
    (0..6).map(wall).collect()
}

/// A sealed room of 256 units, with more brushes in the world and more entities after it.
pub fn room(world: &str, entities: &str) -> String {
    entity(&[("classname", "worldspawn")], &(walls() + world))
        + &entity(&[("classname", "info_player_start"), ("origin", "32 32 32")], "")
        + entities
}

/// A room with one of everything that a map can hold.
pub fn furnished() -> String {
    let slab =
        |x, texture: &str| brush([x, 0, 0], [x + 8, 256, 256], &format!("{texture} 0 0 0 1 1"));
    let primitive = brush([8; 3], [16; 3], "( ( 0.125 0 1 ) ( 0 0.25 2 ) ) wall 0 0 0");
    let column =
        |x, z| format!("( ( {x} 64 {z} 0 0 ) ( {x} 96 {z} 0 0.5 ) ( {x} 128 {z} 0 1 ) )\n");
    let columns = column(64, 0) + &column(128, 128) + &column(192, 0);
    let world = block("*water")
        + &brush([0, 0, 240], [64, 64, 256], "sky1 [ 0 1 0 3 ] [ 1 0 1 -2 ] 45 2 4")
        + &format!(
            "{{\nbrushDef\n{primitive}}}\n{{\npatchDef2\n{{\nwall\n( 3 3 0 0 0 )\n(\n{columns})\n}}\n}}\n"
        );
    let lamp = [
        ("classname", "light"),
        ("origin", "40 40 99"),
        ("light", "200"),
        ("_color", "1 .5 0"),
        ("style", "2"),
        ("mangle", "0 -90 0"),
        ("wait", "1"),
        ("delay", "2"),
    ];
    let entities = [
        entity(
            &[("classname", "func_door"), ("targetname", "door"), ("origin", "0 0 0")],
            &slab(200, "wall"),
        ),
        entity(&[("classname", "func_detail"), ("_phong", "1")], &block("{grate")),
        entity(&[("classname", "func_region"), ("spawnflags", "2")], &slab(220, "trigger")),
        entity(
            &[
                ("classname", "misc_model"),
                ("model", "a.obj"),
                ("origin", "9 9 9"),
                ("angles", "0 9 0"),
                ("modelscale", "2"),
            ],
            "",
        ),
        entity(&lamp, ""),
    ];
    let keys = "\"worldspawn\"\n\"_sunlight\" \"90\"\n\"_bounce\" \"1\"\n\"fog\" \"0.1 1 1 1\"\n\"wad\" \"a.wad\"";
    room(&world, &entities.concat()).replace("\"worldspawn\"", keys)
}

/// A `.emb` file with the checksum that its contents call for.
pub fn resealed(mut bytes: Vec<u8>) -> Vec<u8> {
    if let Some((header, body)) = bytes.split_at_mut_checked(16) {
        header[12..].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
    }
    bytes
}
