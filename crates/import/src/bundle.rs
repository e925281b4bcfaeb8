//! Gathers the files that a map's textures need, so that its level is self-contained, and makes
//! materials from them again.

use crate::classic::{self, Classic, PALETTE_FILE};
use crate::images::{self, PLACEHOLDER_SIZE};
use crate::level_file::MaterialName;
use crate::lighting::Lighting;
use crate::scripts::{self, Scripts, Translator};
use crate::texture_list::TextureList;
use crate::{Cause, Report};
use embrasure_formats::Files;
use embrasure_formats::miptex::{MipTexture, Wad};
use embrasure_formats::shader_script::Shader;
use embrasure_scene::{Material, Pass, Texture};
use glam::UVec2;
use std::collections::{BTreeMap, HashMap};

/// Names and bytes.
pub(crate) type BundledFiles = BTreeMap<String, Vec<u8>>;

const SCRIPT_FILE: &str = "scripts/level.shader";
/// The folders of texture lumps from WAD2 and from WAD3 files.
const LUMP_FOLDERS: [&str; 2] = ["wad2/", "wad3/"];

/// Editors leave the `textures` folder out of a shader's name.
fn script_for<'a>(scripts: &'a Scripts, name: &str) -> Option<&'a Shader> {
    scripts.get(&format!("textures/{name}")).or_else(|| scripts.get(name))
}

pub(crate) struct Bundle<'a> {
    search: &'a Files,
    wads: &'a [Wad],
    scripts: Scripts,
    report: &'a mut Report,
    /// The textures that are drawn by a script, and whether anything shows through them.
    scripted: HashMap<String, bool>,
    files: BundledFiles,
}

impl<'a> Bundle<'a> {
    pub fn new(search: &'a Files, wads: &'a [Wad], report: &'a mut Report) -> Result<Self, Cause> {
        let files = search
            .read(PALETTE_FILE)?
            .map(|palette| (PALETTE_FILE.to_owned(), palette))
            .into_iter()
            .collect();
        Ok(Self {
            search,
            wads,
            scripts: Scripts::load(search, report),
            report,
            scripted: HashMap::new(),
            files,
        })
    }

    /// Takes in a texture, named in lower case, and returns its size in texels. A WAD's texture
    /// goes before a script, and a script before an image file.
    pub fn add(&mut self, name: &str) -> UVec2 {
        let is_in_wad = self.wads.iter().any(|wad| wad.lump(classic::short_name(name)) != Ok(None));
        let found = match script_for(&self.scripts, name).filter(|_| !is_in_wad).cloned() {
            Some(script) => Ok(self.add_script(name, &script)),
            None if classic::is_tool(name) => Ok(Some(UVec2::ONE)),
            None => {
                // A frame that cannot be read only ends the animation.
                let frames = classic::frame_names(name).into_iter().filter(|frame| frame != name);
                frames.for_each(|frame| _ = self.add_classic(&frame));
                self.add_classic(name)
            }
        };
        self.report.texture(name, found).unwrap_or(UVec2::splat(PLACEHOLDER_SIZE))
    }

    /// The script of a texture that has been added, and whether anything shows through it.
    pub fn script(&self, name: &str) -> Option<(&Shader, bool)> {
        script_for(&self.scripts, name).zip(self.scripted.get(name).copied())
    }

    /// Takes in a file of the search path as it is. One that cannot be read is missed on loading.
    pub fn add_file(&mut self, name: String) {
        self.files.extend(self.search.read(&name).ok().flatten().map(|bytes| (name, bytes)));
    }

    pub fn finish(self) -> BundledFiles {
        self.files
    }

    fn add_classic(&mut self, name: &str) -> Result<Option<UVec2>, Cause> {
        for wad in self.wads.iter().rev() {
            if let Some(lump) = wad.lump(classic::short_name(name))? {
                let texture = MipTexture::parse(lump, wad.has_palettes)?;
                self.files.insert(
                    format!("{}{name}", LUMP_FOLDERS[usize::from(wad.has_palettes)]),
                    lump.to_vec(),
                );
                return Ok(Some(UVec2::new(texture.width, texture.height).max(UVec2::ONE)));
            }
        }
        self.add_image(classic::find_image(self.search, name)?)
    }

    fn add_image(&mut self, found: Option<(String, Vec<u8>)>) -> Result<Option<UVec2>, Cause> {
        let Some((name, bytes)) = found else { return Ok(None) };
        let size = UVec2::from(images::size(&bytes)?).max(UVec2::ONE);
        self.files.insert(name, bytes);
        Ok(Some(size))
    }

    /// The size is that of the image which the editor shows for it, or else of its first stage.
    fn add_script(&mut self, name: &str, script: &Shader) -> Option<UVec2> {
        let mut textures = TextureList::default();
        let material = Translator { textures: &mut textures, report: self.report }
            .material(script, Lighting::Vertex);
        let has_holes = material.stages.first().is_some_and(|stage| stage.alpha_test.is_some());
        self.scripted.insert(
            name.to_owned(),
            has_holes || (material.pass() == Pass::Transparent && !material.stages.is_empty()),
        );
        self.files
            .entry(SCRIPT_FILE.to_owned())
            .or_default()
            .extend(script.text.bytes().chain(*b"\n"));

        let mut first_size = None;
        for image in textures.requested() {
            let added = images::find(self.search, image).and_then(|found| self.add_image(found));
            first_size = first_size.or(self.report.texture(image, added));
        }
        let for_editor = script
            .directives
            .iter()
            .filter(|directive| directive.keyword == "qer_editorimage")
            .map(|directive| directive.word(0));
        let size_of = |image| {
            Some(
                UVec2::from(images::size(&images::find(self.search, image).ok()??.1).ok()?)
                    .max(UVec2::ONE),
            )
        };
        Some(
            for_editor
                .chain([script.name.as_str()])
                .find_map(size_of)
                .or(first_size)
                .unwrap_or(UVec2::splat(PLACEHOLDER_SIZE)),
        )
    }
}

/// A material and whether it shows the backs of its faces instead of their fronts.
pub(crate) type Look = (Material, bool);

/// The looks of the names, their textures, and the files as a search path.
pub(crate) fn looks(
    names: &[MaterialName],
    bundled: BundledFiles,
    report: &mut Report,
) -> Result<(Vec<Look>, Vec<Texture>, Files), Cause> {
    let mut paletted = HashMap::new();
    for (file, bytes) in &bundled {
        for (folder, has_palette) in LUMP_FOLDERS.into_iter().zip([false, true]) {
            if let Some(name) = file.strip_prefix(folder) {
                paletted.insert(name.to_owned(), MipTexture::parse(bytes, has_palette)?);
            }
        }
    }
    let mut files = Files::default();
    files.add_memory(bundled);
    let (scripts, mut classic, mut textures) =
        (Scripts::load(&files, report), Classic::new(&files, &paletted)?, TextureList::default());
    let look = |MaterialName { name, opacity }: &MaterialName| match script_for(&scripts, name) {
        _ if *opacity == MaterialName::COVER => {
            Ok((Material { name: name.clone(), double_sided: false, ..Material::cover() }, false))
        }
        Some(script) => {
            let material =
                Translator { textures: &mut textures, report }.material(script, Lighting::Vertex);
            Ok((
                Material { opacity: f32::from(*opacity) / 255.0, ..material },
                scripts::shows_back(script),
            ))
        }
        None => Ok((
            classic.material(name, (Lighting::Vertex, *opacity), &mut textures, report)?,
            false,
        )),
    };
    let looks = names.iter().map(look).collect::<Result<_, Cause>>()?;
    Ok((looks, textures.finish(&files, report)?, files))
}
