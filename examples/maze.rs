//! A maze from a few lines of text, drawn by the ray caster:
//! `cargo run --release -p embrasure-examples --example maze`. WASD walks, dragging with the right
//! button looks around, and holding R shows the rasteriser's picture.

use embrasure::glam::{UVec2, Vec2, Vec3};
use embrasure::window::{self, KeyCode};
use embrasure::{
    Camera, Doors, Invalid, Level, LevelData, LevelRenderer, Scene, Sector, SectorData,
    SectorTexture, Sky, Texture, Tile, View, Walker,
};

/// `#` and `=` are walls, `D` is a door, `L` a lift, `^` a ledge and `*` a yard under the sky.
const MAZE: [&str; 9] = [
    "#######=======",
    "#     #*****^=",
    "# ### D*=**L^=",
    "#   # #*****^=",
    "### # ##D=====",
    "#   #    #   #",
    "# ###### # # #",
    "#      D   # #",
    "##############",
];
const TILE_METRES: f32 = 2.0;
const LEDGE: f32 = 1.5;
const LIFT: u32 = 3;

/// Bricks of one colour, `size` texels each.
fn bricks(color: Vec3, size: UVec2) -> Result<SectorTexture, Invalid> {
    let texel = |number: u32| {
        let (y, x) = (number / 64, number % 64 + number / 64 / size.y * size.x / 2);
        let shade = if x % size.x == 0 || y % size.y == 0 {
            0.4
        } else {
            0.85 + fastrand::Rng::with_seed(number.into()).f32() * 0.15
        };
        (color * shade).extend(255.0).as_u8vec4().to_array()
    };
    Ok(SectorTexture::new(
        Texture::new(64, 64, (0..64 * 64).map(texel).collect())?,
        Vec2::splat(TILE_METRES),
    ))
}

fn maze() -> Result<Level, Invalid> {
    let ([brick, stone, wood], mut data) =
        ([0, 1, 2], SectorData { near_light: 1.25, ..SectorData::default() });
    data.textures = vec![
        bricks(Vec3::new(190.0, 90.0, 60.0), UVec2::new(16, 8))?,
        bricks(Vec3::new(150.0, 155.0, 165.0), UVec2::splat(32))?,
        bricks(Vec3::new(170.0, 120.0, 50.0), UVec2::new(8, 64))?,
    ];
    let (corridor, yard) = (
        Sector { light: 0.4, ..Sector::new([0.0, 2.5], [stone, wood]) },
        Sector::new([0.0, 4.0], [stone, Sector::SKY]),
    );
    let lift = Sector { travel: Some(yard.heights), textures: [wood, Sector::SKY], ..yard };
    data.sectors = vec![corridor, yard, Sector { heights: [LEDGE, 4.0], ..yard }, lift];
    let tile = |letter| {
        let (sector, texture) = match letter {
            b'#' => (None, brick),
            b'=' => (None, stone),
            b'*' => (Some(1), brick),
            b'^' => (Some(2), stone),
            b'L' => (Some(LIFT), wood),
            b'D' => {
                data.sectors.push(Sector {
                    heights: [0.0; 2],
                    travel: Some(corridor.heights),
                    ..corridor
                });
                (Some(data.sectors.len() as u32 - 1), wood)
            }
            _ => (Some(0), brick),
        };
        Tile { sector, texture }
    };
    let (tiles, columns) = (Vec::from_iter(MAZE.concat().bytes().map(tile)), MAZE[0].len());
    data.add_grid([columns as u16, MAZE.len() as u16], TILE_METRES, |at| {
        tiles[at.y as usize * columns + at.x as usize]
    });
    let mut level = LevelData::from_sectors(data)?;
    level.environment.sky = Some(Sky::gradient([60, 110, 200], [200, 220, 240], [90; 3])?);
    Level::new(level)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut scene = Scene::new(maze()?);
    let mut view = View::new(Camera::from_angles(Vec3::new(3.0, 1.45, 3.0), 0.0, -0.3));
    let (mut walker, mut doors) = (Walker::new(view.camera.eye), Doors::new(&scene));

    Ok(window::run(window::Settings::from_env(), |screen| {
        let input = &screen.input;
        input.look(&mut view.camera);
        scene.advance(input.seconds.into());
        let floor = LEDGE * (0.5 - scene.time().cos() as f32 * 0.7).clamp(0.0, 1.0);
        let was = scene.sector_heights().map_or(0.0, |heights| heights[LIFT as usize][0]);
        scene.set_sector_heights(LIFT, [floor, 4.0]).expect("that is within its travel");
        // A floor does not push what stands on it.
        let under = scene
            .level()
            .and_then(|level| level.sector_at(Vec2::new(walker.center.x, walker.center.z)));
        walker.center.y += if under == Some(LIFT) { (floor - was).max(0.0) } else { 0.0 };
        walker.walk(
            &scene,
            input.heading(&view.camera),
            input.is_held(KeyCode::Space),
            input.seconds,
        );
        doors.update(&mut scene, &[walker.center], input.seconds);
        view.camera.eye = walker.eye();
        view.options.renderer = if input.is_held(KeyCode::KeyR) {
            LevelRenderer::Raster
        } else {
            LevelRenderer::RayCast
        };
        screen.draw(&scene, &mut view)
    })?)
}
