//! glTF and OBJ models.

use crate::bytes;
use crate::textures::encoded;
use image::{ImageFormat, RgbaImage};

/// A square of side 2 that faces +Z, in quantised positions of which one is sparse, as a strip.
const SQUARE: &str = r#"{ "asset": {"version": "2.0"}, "extensionsRequired": ["KHR_mesh_quantization"],
  "buffers": [{"uri": "data%20file.bin"}],
  "bufferViews": [{"buffer": 0, "byteLength": 16, "byteStride": 4}, {"buffer": 0, "byteOffset": 16, "byteLength": 12}],
  "accessors": [
    {"bufferView": 0, "componentType": 5120, "normalized": true, "count": 4, "type": "VEC3", "sparse":
      {"count": 1, "indices": {"bufferView": 1, "componentType": 5121}, "values": {"bufferView": 1, "byteOffset": 1}}},
    {"bufferView": 1, "byteOffset": 4, "componentType": 5121, "count": 4, "type": "VEC2"}],
  "images": [{"uri": "../textures/quarters.png"}], "samplers": [{"magFilter": 9728}], "textures": [{"source": 0, "sampler": 0}],
  "materials": [{"extensions": {UNLIT}, "pbrMetallicRoughness": {"metallicFactor": 0, "baseColorTexture":
    {"index": 0, "texCoord": 1, "extensions": {"KHR_texture_transform": {"offset": [0.5, 0]}}}}}],
  "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_1": 1}, "mode": 5, "material": 0}]}],
  "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": INTENSITY}]}},
  "cameras": [{"perspective": {"yfov": 1.0, "znear": 0.1}}],
  "nodes": [{"children": [1], "scale": [-1, 1, 1]}, {"mesh": 0},
    {"translation": [0, 0, 1], "camera": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}}],
  "scenes": [{"nodes": [0, 2]}] }"#;
/// The `data file.bin` of [`square`].
pub const BUFFER: [u8; 28] = [
    129, 129, 0, 0, 127, 129, 0, 0, 129, 127, 0, 0, 0, 0, 0, 0, 3, 127, 127, 0, 0, 1, 1, 1, 0, 0,
    1, 0,
];
/// The texels of [`quarters`].
pub const QUARTERS: [[u8; 4]; 4] = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]];

/// The `../textures/quarters.png` of the models.
pub fn quarters() -> Vec<u8> {
    let texel = |x, y| QUARTERS[(y * 2 + x) as usize].into();
    encoded(RgbaImage::from_fn(2, 2, texel), ImageFormat::Png)
}

/// A glTF square with a camera and a light of this intensity.
pub fn square(is_lit: bool, intensity: f32) -> String {
    SQUARE
        .replace("UNLIT", if is_lit { "" } else { r#""KHR_materials_unlit": {}"# })
        .replace("INTENSITY", &intensity.to_string())
}

/// An OBJ square with a notch.
pub const CONCAVE: &str = "mtllib my looks.mtl\r\nv -1 -1 0\r\nv 1 -1 0 # note\r\nv 1 1 0\r\nv 0 -0.5 \\\r\n 0\r\nv -1 1 0\r\nvt 0.25 0.75\r\nusemtl\tglow#1\r\nf -5/1 2/1 3/1 4/1 5/1\r\n";
/// The `my looks.mtl` of [`CONCAVE`].
pub const LIBRARY: &str = "newmtl glow#1\nKd 0\nKe 1 1 1\nmap_Ke -clamp on -s 1 1 1 C:\\art\\..\\textures\\QUARTERS.png\n";

/// A GLB of a skinned, animated and instanced triangle.
pub fn skinned() -> Vec<u8> {
    let json = r#"{"asset": {"version": "2.0"}, "buffers": [{}],
      "bufferViews": [{"buffer": 0, "byteLength": 64}, {"buffer": 0, "byteOffset": 64, "byteLength": 16}],
      "accessors": [
        {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
        {"bufferView": 1, "byteOffset": 4, "componentType": 5121, "count": 3, "type": "VEC4"},
        {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC4"},
        {"bufferView": 0, "componentType": 5126, "count": 1, "type": "MAT4"},
        {"bufferView": 1, "componentType": 5121, "count": 3, "type": "SCALAR"}],
      "materials": [{"alphaMode": "BLEND", "doubleSided": true, "emissiveFactor": [1, 0, 0]}],
      "meshes": [{"primitives": [{"indices": 4, "material": 0, "attributes":
        {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2, "COLOR_0": 2}}]}],
      "skins": [{"joints": [1], "inverseBindMatrices": 3}],
      "animations": [{"samplers": [{"input": 4, "output": 2, "interpolation": "LINEAR"}],
        "channels": [{"sampler": 0, "target": {"node": 1, "path": "rotation"}}]}],
      "nodes": [{"mesh": 0, "skin": 0, "children": [1]}, {"rotation": [0, 0, 0, 1]},
        {"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}}],
      "scenes": [{"nodes": [0, 2]}]}"#;
    let binary = bytes![glam::Mat4::IDENTITY, [0u8, 1, 2, 0], [0u8; 12]];
    let [text, data] = [json.len(), binary.len()].map(|length| length as u32);
    let header = bytes![*b"glTF", 2, 28 + text + data, text, *b"JSON"];
    [header, json.into(), bytes![data, *b"BIN\0"], binary].concat()
}
