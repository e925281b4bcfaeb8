//! glTF's materials as stacks of stages.

use super::Reader;
use crate::models::beside::Beside;
use crate::models::primitives::distinct;
use crate::{Cause, Report, images};
use embrasure_formats::gltf::{self, Document, TextureInfo, item};
use embrasure_scene::{
    AlphaTest, Blend, Channel, Coords, Finish, Material, Motion, Reflected, Reflection, Sampling,
    Source, Stage, Texture, VertexTint, Wrap,
};
use glam::{Affine2, Vec3, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub(super) struct Looks<'a> {
    document: &'a Document,
    /// By image and channel. A missing image has a place only as a colour, which is the placeholder's.
    places: FxHashMap<(Option<usize>, u8), u32>,
    pub textures: Vec<Texture>,
}

fn maps(material: &gltf::Material) -> [(Channel, Option<&TextureInfo>); 5] {
    let (pbr, glossiness) =
        (&material.pbr_metallic_roughness, material.extensions.glossiness.as_ref());
    [
        (
            Channel::Color,
            glossiness.map_or(&pbr.base_color_texture, |old| &old.diffuse_texture).as_ref(),
        ),
        (Channel::Emission, material.emissive_texture.as_ref()),
        (Channel::Normal, material.normal_texture.as_ref()),
        (Channel::MetalRough, pbr.metallic_roughness_texture.as_ref()),
        (Channel::Occlusion, material.occlusion_texture.as_ref()),
    ]
}

impl<'a> Looks<'a> {
    /// Decodes the images that materials use, in parallel.
    pub fn new(reader: &Reader<'a>, beside: &Beside, report: &mut Report) -> Result<Self, Cause> {
        let (document, buffers) = (reader.document, reader.buffers);
        let uses = document
            .materials
            .iter()
            .flat_map(maps)
            .filter_map(|(channel, info)| Some((channel, info?)));
        let uses = uses.map(|(channel, info)| {
            Ok((item(&document.textures, info.index, "texture")?.source, channel))
        });
        let uses = uses.collect::<Result<Vec<_>, Cause>>()?;
        let read = |&number: &Option<usize>| {
            let image =
                item(&document.images, number.ok_or("it has no PNG or JPEG image")?, "image")?;
            let bytes = match (&image.uri, image.buffer_view) {
                (Some(uri), _) if uri.starts_with("data:") => beside.read_uri(uri)?,
                (Some(uri), _) => images::read_as_any(uri, |uri| beside.read_uri(uri))?,
                (None, view) => {
                    view.map(|view| document.view(buffers, view).map(<[u8]>::to_vec)).transpose()?
                }
            };
            // Many images may name the same bytes.
            beside
                .files
                .spend(bytes.as_ref().filter(|_| image.uri.is_none()).map_or(0, Vec::len) as u64)?;
            Ok(bytes)
        };
        let (numbers, of_use) = distinct(uses.iter().map(|(image, _)| *image));
        let decoded = images::decode_all(beside.files, numbers.par_iter().map(read).collect())?;
        let named = numbers.iter().zip(decoded).map(|(number, found)| {
            let uri = number
                .and_then(|number| document.images.get(number)?.uri.clone())
                .filter(|uri| !uri.starts_with("data:"));
            report.texture(
                &uri.unwrap_or_else(|| {
                    number.map_or("without a source".into(), |number| format!("image {number}"))
                }),
                found.and_then(|image| {
                    image
                        .map(|image| images::texture_of_files(vec![image.image], vec![image.file]))
                        .transpose()
                }),
            )
        });
        let decoded: Vec<Option<Texture>> = named.collect();

        let (mut looks, mut known) = (
            Self { document, places: FxHashMap::default(), textures: Vec::new() },
            FxHashMap::default(),
        );
        let placeholder = images::texture([images::placeholder()])?;
        for (&(image, channel), number) in uses.iter().zip(of_use) {
            let found = decoded[number as usize]
                .as_ref()
                .or((channel == Channel::Color).then_some(&placeholder));
            let (Some(texture), is_data) =
                (found, !matches!(channel, Channel::Color | Channel::Emission))
            else {
                continue;
            };
            let place = *known.entry((number, is_data)).or_insert_with(|| {
                looks.textures.push(if is_data {
                    texture.clone().into_data()
                } else {
                    texture.clone()
                });
                looks.textures.len() as u32 - 1
            });
            looks.places.insert((image, channel as u8), place);
        }
        Ok(looks)
    }

    fn stage(&self, channel: Channel, info: &TextureInfo) -> Option<Stage> {
        let texture = &self.document.textures[info.index];
        let sampler = texture
            .sampler
            .and_then(|sampler| self.document.samplers.get(sampler))
            .cloned()
            .unwrap_or_default();
        let wrap = [sampler.wrap_s, sampler.wrap_t].map(|code| match code {
            33071 => Wrap::Clamp,
            33648 => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        let sampling = Sampling {
            wrap,
            blocky: sampler.mag_filter == 9728,
            no_mipmaps: matches!(sampler.min_filter, 9728 | 9729),
        };
        let source = Source::Texture {
            index: *self.places.get(&(texture.source, channel as u8))?,
            sampling,
            frames_per_second: 0.0,
        };
        let transform = info.extensions.transform.as_ref();
        let set = transform.and_then(|transform| transform.tex_coord).unwrap_or(info.tex_coord);
        let motion = |t: &gltf::TextureTransform| {
            Motion::Transform(Affine2::from_scale_angle_translation(
                t.scale.into(),
                -t.rotation,
                t.offset.into(),
            ))
        };
        Some(Stage {
            channel,
            coords: if set == 0 { Coords::Vertex } else { Coords::Second },
            motions: transform.map(motion).into_iter().collect(),
            color: Vec4::ONE.with_x(info.scale * info.strength),
            ..Stage::new(source, Blend::REPLACE)
        })
    }

    pub fn material(&self, number: Option<usize>, has_colors: bool) -> Result<Material, Cause> {
        // The specification's default is bare metal, which no file that leaves materials out means.
        let mut plain = gltf::Material::default();
        (
            plain.pbr_metallic_roughness.metallic_factor,
            plain.pbr_metallic_roughness.roughness_factor,
        ) = (0.0, 0.8);
        let source = number
            .map_or(Ok(&plain), |number| item(&self.document.materials, number, "material"))?;
        let (pbr, extensions, white) = (
            &source.pbr_metallic_roughness,
            &source.extensions,
            Stage::new(Source::White, Blend::REPLACE),
        );
        let [base, glow, normal, metal_rough, occlusion] =
            maps(source).map(|(channel, info)| self.stage(channel, info?));
        let (color, metallic, roughness) = match &extensions.glossiness {
            Some(old) => (old.diffuse_factor, 0.0, 1.0 - old.glossiness_factor * 0.6),
            None => (pbr.base_color_factor, pbr.metallic_factor, pbr.roughness_factor),
        };
        // A clear coat gives the tightest highlight.
        let coat = &extensions.clearcoat;
        let roughness = (roughness
            + (coat.clearcoat_roughness_factor.max(0.15) - roughness).min(0.0)
                * coat.clearcoat_factor
                * 0.7)
            .clamp(0.0, 1.0);

        let tint = if has_colors { VertexTint::Multiply } else { VertexTint::Ignore };
        let mut base = Stage {
            color: color.into(),
            vertex_color: tint,
            vertex_alpha: tint,
            ..base.unwrap_or(white.clone())
        };
        match source.alpha_mode.as_str() {
            "BLEND" => base.blend = Blend::ALPHA,
            "MASK" => base.alpha_test = Some(AlphaTest::AtLeast(source.alpha_cutoff)),
            _ => {}
        }
        let mut material = Material {
            name: source.name.clone(),
            double_sided: source.double_sided,
            ..Material::from_stages([base])
        };
        if extensions.unlit.is_some() {
            return Ok(material);
        }
        let emission = Vec3::from(source.emissive_factor) * extensions.emission.emissive_strength;
        if emission != Vec3::ZERO && glow.is_some() == source.emissive_texture.is_some() {
            // One that glows all over is a bulb, and probably has a light inside.
            material.casts_shadow = glow.is_some() || emission.max_element() < 0.5;
            material.stages.push(Stage {
                channel: Channel::Emission,
                color: emission.extend(1.0),
                ..glow.unwrap_or(white)
            });
        }
        material.stages.extend(normal);
        if extensions.transmission.transmission_factor > 0.5 {
            // Thin glass: it tints what is behind it, and shines.
            let glass = &mut material.stages[0];
            (glass.blend, glass.color) =
                (Blend::MULTIPLY, glass.color * Vec3::splat(0.92).extend(1.0));
            material.finish = Some(Finish::Phong { specular: Vec3::splat(0.6), shininess: 256.0 });
            material.reflection =
                Some(Reflection { image: Reflected::Surroundings, strength: 0.06, fresnel: 0.8 });
            return Ok(material);
        }
        let is_shiny = metal_rough.is_some() || metallic > 0.5 || roughness < 0.5;
        material.stages.extend([metal_rough, occlusion].into_iter().flatten());
        material.finish =
            Some(Finish::MetalRough { metallic: metallic.clamp(0.0, 1.0), roughness });
        material.reflection = is_shiny.then_some(Reflection {
            image: Reflected::Surroundings,
            strength: 1.0,
            fresnel: 1.0,
        });
        Ok(material)
    }
}
