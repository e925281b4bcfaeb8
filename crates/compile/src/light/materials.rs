//! Makes a baked level's materials show its lightmaps.

use super::NO_STYLE;
use embrasure_scene::{Blend, Face, Material, Source, Stage, Texture, VertexTint};
use rustc_hash::FxHashMap;

/// Puts the lightmap in the plain stage that takes the light, or else in a new one if it is lit.
fn show_lightmap(material: &mut Material, styles: u8) {
    if material.takes_ambient_light() && material.stages.len() < Material::MAX_STAGES {
        material
            .stages
            .push(Stage { takes_light: true, ..Stage::new(Source::White, Blend::MULTIPLY) });
    }
    for stage in material.stages.iter_mut().filter(|stage| stage.takes_light) {
        if matches!(stage.source, Source::White | Source::Lightmap { .. }) {
            (stage.source, stage.vertex_color) = (Source::Lightmap { styles }, VertexTint::Ignore);
        }
    }
}

/// Adds a copy of a material for each number of styles that its faces have. Vertices get the steady
/// light as their colour, for the stages that are lit by that.
pub(crate) fn apply(lightmap: &Texture, faces: &mut [Face], materials: &mut Vec<Material>) {
    materials.iter_mut().for_each(|material| show_lightmap(material, 0));
    let (given, mut copies) = (materials.len(), FxHashMap::default());
    for face in faces {
        for vertex in &mut face.vertices {
            let [r, g, b, _] = lightmap.texel(0, vertex.lightmap_uv).map(|c| f32::from(c) / 128.0);
            vertex.color = [r, g, b, vertex.color[3]];
        }
        let styles = face.vertices.first().map_or([NO_STYLE; 4], |vertex| vertex.styles);
        let count = styles.iter().take_while(|&&style| style != NO_STYLE).count() as u8;
        if face.material as usize >= given {
            // It must stay out of range, to be reported.
            face.material = u32::MAX;
        } else if count > 1 {
            face.material = *copies.entry((face.material, count)).or_insert_with(|| {
                let mut copy = materials[face.material as usize].clone();
                show_lightmap(&mut copy, count);
                materials.push(copy);
                materials.len() as u32 - 1
            });
        }
    }
}
