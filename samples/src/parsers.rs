//! For each parser, levels that lead through it, and the way from changed bytes to a culled frame.

use crate::{archives, bytes, doom, lump_file, map, models, room, textures, wall};
use embrasure_compile::{Options, Progress};
use embrasure_import::{Error, LoadOptions, Loaded, load, load_from_memory, recompute_visibility};
use embrasure_scene::{Level, Scene, Shape, View};
use glam::Vec3;
use image::ImageFormat;

/// What a fuzz target or mutation test is aimed at.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Parser {
    /// PAK and PK3.
    Archive,
    /// Doom WADs.
    Doom,
    /// `.emb`, behind its checksum.
    Emb,
    /// glTF, GLB and their buffers.
    Gltf,
    /// `.map`, and the compiler.
    Map,
    /// OBJ and MTL.
    Obj,
    /// `.prt`, and the PVS made from it.
    PortalFile,
    /// The levels of Quake, Half-Life and Quake 2, with BSPX and `.lit`.
    QuakeBsp,
    /// The levels of Quake 3.
    Quake3Bsp,
    /// Shader scripts.
    ShaderScript,
    /// WAD2, WAD3, WAL, palettes and images.
    Texture,
}

/// A level, and which of its files is changed.
#[derive(Debug, Clone)]
pub struct Case {
    parser: Parser,
    /// The first is opened.
    files: Vec<(&'static str, Vec<u8>)>,
    changed: usize,
}

impl Parser {
    /// Each, with the name of its fuzz target.
    pub const ALL: [(Self, &str); 11] = [
        (Self::Archive, "archive"),
        (Self::Doom, "doom"),
        (Self::Emb, "emb"),
        (Self::Gltf, "gltf"),
        (Self::Map, "map"),
        (Self::Obj, "obj"),
        (Self::PortalFile, "portal_file"),
        (Self::QuakeBsp, "quake_bsp"),
        (Self::Quake3Bsp, "quake3_bsp"),
        (Self::ShaderScript, "shader_script"),
        (Self::Texture, "texture"),
    ];

    /// The levels that lead through it.
    pub fn cases(self) -> Vec<Case> {
        let each = |files: &[(&'static str, Vec<u8>)], changed: &[usize]| -> Vec<Case> {
            changed
                .iter()
                .map(|&changed| Case { parser: self, files: files.to_vec(), changed })
                .collect()
        };
        let alone = |name, bytes| each(&[(name, bytes)], &[0]);
        let quake = || ("a.bsp", wall::quake(false, "wall", 254));
        let quake2 = [
            ("a.bsp", room::quake2(0, "", &[room::light_grid(), room::decoupled_lightmap()])),
            ("textures/e1/floor.wal", textures::wal(9)),
            ("pics/colormap.pcx", textures::pcx(0)),
        ];
        let half_life = [
            ("a.bsp", room::half_life(r#""rendermode" "2" "renderamt" "51""#)),
            ("walls.wad", textures::wad(b"WAD3", "panel", 240)),
        ];
        let quake3 = |script: &str, changed| {
            let files = [
                ("a.bsp", wall::quake3_furnished()),
                ("scripts/a.shader", script.into()),
                ("wall.png", textures::png(2, 2)),
            ];
            each(&files, &[changed])
        };
        let gltf = [
            ("a/b.gltf", models::square(true, 1.0).into()),
            ("a/data file.bin", models::BUFFER.into()),
            ("textures/quarters.png", models::quarters()),
        ];
        let obj = [
            ("a.obj", models::CONCAVE.into()),
            ("my looks.mtl", models::LIBRARY.into()),
            gltf[2].clone(),
        ];
        let groups = match self {
            Self::Archive => {
                let files = [("maps/a.bsp", &half_life[0].1[..]), ("walls.wad", &half_life[1].1)];
                vec![alone("a.pak", archives::pak(&files)), alone("a.pk3", archives::pk3(&files))]
            }
            Self::Doom => [false, true].map(|is_hexen| alone("a.wad", doom_level(is_hexen))).into(),
            Self::Emb => vec![alone(
                "a.emb",
                include_bytes!("../../crates/import/tests/version-1.emb").into(),
            )],
            Self::Gltf => vec![each(&gltf, &[0, 1]), alone("a.glb", models::skinned())],
            Self::Map => {
                let beside = [("a.wad", textures::wad(b"WAD2", "wall", 5)), obj[0].clone()];
                let with =
                    |text: String| each(&[&[("a.map", text.into())], &beside[..]].concat(), &[0]);
                vec![with(map::furnished()), with(map::room("", ""))]
            }
            Self::Obj => vec![each(&obj, &[0, 1])],
            Self::PortalFile => PORTAL_FILES
                .map(|(header, ending)| {
                    let text = [header, PORTALS, ending].concat();
                    each(&[("a.bsp", four_leaves()), ("a.prt", text.into())], &[1])
                })
                .into(),
            Self::QuakeBsp => vec![
                each(&[quake(), ("a.lit", bytes![*b"QLIT", 1, [64u8; 150]])], &[0, 1]),
                alone("a.bsp", wall::quake(true, "*water", 0)),
                alone("a.bsp", wall::quake(false, "sky1", 0)),
                each(&quake2, &[0]),
                each(&half_life, &[0]),
            ],
            Self::Quake3Bsp => wall::SCRIPTS.map(|script| quake3(script, 0)).into(),
            Self::ShaderScript => wall::SCRIPTS.map(|script| quake3(script, 1)).into(),
            Self::Texture => {
                let image = |file| {
                    each(
                        &[("a.bsp", wall::quake3_furnished()), ("textures/test/wall.tga", file)],
                        &[1],
                    )
                };
                let images =
                    [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Tga, ImageFormat::Bmp]
                        .map(|format| image(textures::halves([200; 3], format)));
                vec![
                    each(&quake2, &[1, 2]),
                    each(&half_life, &[1]),
                    each(
                        &[half_life[0].clone(), ("walls.wad", textures::wad(b"WAD2", "panel", 5))],
                        &[1],
                    ),
                    each(&[quake(), ("gfx/palette.lmp", bytes![textures::palette()])], &[1]),
                    image(textures::pcx(3)),
                    images.concat(),
                ]
            }
        };
        groups.concat()
    }
}

/// What comes before and after [`PORTALS`].
const PORTAL_FILES: [(&str, &str); 3] = [
    ("PRT1\n4\n3\n", ""),
    ("PRT2\n4\n4\n3\n", "0 -1\n1 -1\n2 -1\n3 -1\n"),
    ("PRT1-AM\n4\n3\n4\n", "0\n1\n2\n3\n"),
];
const PORTALS: &str = "3 0 1 (0 0 0 ) (0 8.5 0 ) (0 0 8 )\n4 1 2 (9 0 0 ) (9 8 0 ) (9 8 8 ) (9 0 8 )\n3 2 3 (20 0 0 ) (20 8 0 ) (20 0 8 )\n";

/// A Quake level with nothing but leaves.
fn four_leaves() -> Vec<u8> {
    let mut lumps = vec![Vec::new(); 15];
    lumps[10] = [-2, -1, -1, -1, -1].map(|contents| bytes![contents, -1, [0; 5]]).concat();
    lumps[14] = bytes![[0f32; 9], [-2, 0, 0, 0], 4, [0, 0]];
    lump_file(&bytes![29], &lumps, &[])
}

/// Without the large lumps, so that most changes matter.
fn doom_level(is_hexen: bool) -> Vec<u8> {
    let mut lumps = [doom::map(is_hexen, 0), doom::art()].concat();
    lumps.retain(|(name, _)| !name.starts_with("NUKAGE"));
    lumps.push(("ANIMATED", bytes![1u8, *b"SKY1\0\0\0\0\0", *b"WALL\0\0\0\0\0", 8]));
    if is_hexen {
        // With no sky, a load is quick.
        lumps[6].1[12] = b'X';
    }
    doom::wad(&lumps)
}

impl Case {
    /// The names and contents of its files.
    pub fn files(&self) -> &[(&'static str, Vec<u8>)] {
        &self.files
    }

    /// The changed file as it was.
    pub fn whole(&self) -> &[u8] {
        &self.files[self.changed].1
    }

    /// Loads the level with other bytes in the changed file.
    pub fn load(&self, bytes: &[u8]) -> Result<Loaded, Error> {
        let resealed = (self.parser == Parser::Emb).then(|| map::resealed(bytes.into()));
        let mut files: Vec<_> =
            self.files.iter().map(|(name, bytes)| (*name, &bytes[..])).collect();
        files[self.changed].1 = resealed.as_deref().unwrap_or(bytes);
        let compile = Options { draft: true, texel_size: Some(4.0), ..Options::default() };
        let options = LoadOptions { compile, ..LoadOptions::default() };
        if !matches!(self.parser, Parser::Archive | Parser::PortalFile) {
            return load_from_memory(files[0].0, &files, &options);
        }
        let folder = tempfile::tempdir().expect("there is a temporary folder");
        for (name, bytes) in &files {
            std::fs::write(folder.path().join(name), bytes).expect("it can be written to");
        }
        let path = folder.path().join(files[0].0);
        if self.parser == Parser::PortalFile {
            recompute_visibility(&path, &path, &Progress::default())?;
        }
        load(path, &options)
    }

    /// Loads and uses the level, and says whether it was accepted.
    ///
    /// # Panics
    /// If a message would send a control code to the terminal.
    pub fn run(&self, bytes: &[u8]) -> bool {
        let (is_accepted, messages) = match self.load(bytes) {
            Ok(Loaded { level, report }) => {
                exercise(level);
                (true, report.warnings)
            }
            Err(error) => (false, vec![error.to_string()]),
        };
        assert!(!messages.concat().contains(char::is_control), "{messages:?}");
        is_accepted
    }

    /// Runs a fuzzer's input, whose first byte picks the case.
    pub fn fuzz(cases: &[Self], input: &[u8]) {
        if let Some((&pick, bytes)) = input.split_first() {
            cases[usize::from(pick) % cases.len()].run(bytes);
        }
    }
}

/// Does what a game's first frame would: animates, culls, and moves a player.
pub fn exercise(level: Level) {
    let mut view = View::new(level.default_camera());
    let mut scene = Scene::new(level);
    scene.set_time(0.5);
    let eye = view.cull(&scene, [64; 2]).lens.eye;
    scene.slide(Shape::Sphere(0.5), eye, Vec3::splat(9.0));
    scene.trace(Shape::Point, eye, eye + Vec3::X * 9.0);
}
