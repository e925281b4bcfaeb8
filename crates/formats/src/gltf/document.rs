//! The parts of glTF's JSON that are used.
#![expect(missing_docs, reason = "each field is the property of that name in the specification")]

use serde::Deserialize;
use std::collections::BTreeMap;

/// Declares structs whose missing properties take the defaults given.
macro_rules! objects {
    ($($name:ident { $($(#[$attribute:meta])* $field:ident: $kind:ty $(= $default:expr)?),* $(,)? })*) => {$(
        #[derive(Debug, Clone, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name { $($(#[$attribute])* pub $field: $kind),* }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: objects!(@or $($default)?)),* }
            }
        }
    )*};
    (@or) => { Default::default() };
    (@or $default:expr) => { $default };
}

/// Accessors, by the name of what they hold.
pub type Attributes = BTreeMap<String, usize>;

objects! {
    Preamble { asset: Asset, extensions_required: Vec<String> }
    Asset { version: String }
    Document {
        scene: usize,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        animations: Vec<Animation>,
        cameras: Vec<Camera>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<BufferView>,
        buffers: Vec<Buffer>,
        extensions: DocumentExtensions,
    }
    DocumentExtensions { #[serde(rename = "KHR_lights_punctual")] punctual: Lights }
    Lights { lights: Vec<Light> }
    Light {
        #[serde(rename = "type")] kind: String,
        color: [f32; 3] = [1.0; 3],
        intensity: f32 = 1.0,
        range: Option<f32>,
        spot: Spot,
    }
    Spot { inner_cone_angle: f32, outer_cone_angle: f32 = std::f32::consts::FRAC_PI_4 }
    Scene { nodes: Vec<usize> }
    Node {
        name: String,
        children: Vec<usize>,
        matrix: Option<[f32; 16]>,
        translation: [f32; 3],
        rotation: [f32; 4] = [0.0, 0.0, 0.0, 1.0],
        scale: [f32; 3] = [1.0; 3],
        mesh: Option<usize>,
        skin: Option<usize>,
        camera: Option<usize>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "KHR_lights_punctual")] punctual: NodeLight,
        #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Instancing,
    }
    NodeLight { light: Option<usize> }
    Instancing { attributes: Attributes }
    Mesh { primitives: Vec<Primitive>, weights: Vec<f32> }
    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: u32 = 4,
        targets: Vec<Attributes>,
    }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize> }
    Animation { name: String, channels: Vec<Channel>, samplers: Vec<Keys> }
    Channel { sampler: usize, target: ChannelTarget }
    ChannelTarget { node: Option<usize>, path: String }
    Keys { input: usize, output: usize, interpolation: String }
    Camera { perspective: Perspective, orthographic: Option<Orthographic> }
    Perspective { yfov: f32 = 0.8, aspect_ratio: Option<f32>, znear: f32 }
    Orthographic { xmag: f32, ymag: f32, znear: f32 }
    Material {
        name: String,
        pbr_metallic_roughness: MetallicRoughness,
        normal_texture: Option<TextureInfo>,
        occlusion_texture: Option<TextureInfo>,
        emissive_texture: Option<TextureInfo>,
        emissive_factor: [f32; 3],
        alpha_mode: String,
        alpha_cutoff: f32 = 0.5,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    MetallicRoughness {
        base_color_factor: [f32; 4] = [1.0; 4],
        base_color_texture: Option<TextureInfo>,
        metallic_factor: f32 = 1.0,
        roughness_factor: f32 = 1.0,
        metallic_roughness_texture: Option<TextureInfo>,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_unlit")] unlit: Option<serde::de::IgnoredAny>,
        #[serde(rename = "KHR_materials_emissive_strength")] emission: EmissiveStrength,
        #[serde(rename = "KHR_materials_transmission")] transmission: Transmission,
        #[serde(rename = "KHR_materials_clearcoat")] clearcoat: Clearcoat,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")] glossiness: Option<SpecularGlossiness>,
    }
    EmissiveStrength { emissive_strength: f32 = 1.0 }
    Transmission { transmission_factor: f32 }
    Clearcoat { clearcoat_factor: f32, clearcoat_roughness_factor: f32 }
    SpecularGlossiness {
        diffuse_factor: [f32; 4] = [1.0; 4],
        diffuse_texture: Option<TextureInfo>,
        glossiness_factor: f32 = 1.0,
    }
    TextureInfo {
        index: usize,
        tex_coord: usize,
        scale: f32 = 1.0,
        strength: f32 = 1.0,
        extensions: TextureExtensions,
    }
    TextureExtensions { #[serde(rename = "KHR_texture_transform")] transform: Option<TextureTransform> }
    TextureTransform { offset: [f32; 2], rotation: f32, scale: [f32; 2] = [1.0; 2], tex_coord: Option<usize> }
    Texture { sampler: Option<usize>, source: Option<usize> }
    Sampler { mag_filter: u32, min_filter: u32, wrap_s: u32, wrap_t: u32 }
    Image { uri: Option<String>, buffer_view: Option<usize> }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        #[serde(rename = "type")] kind: String,
        sparse: Option<Sparse>,
    }
    Sparse { count: usize, indices: SparsePart, values: SparsePart }
    SparsePart { buffer_view: usize, byte_offset: usize, component_type: u32 }
    BufferView { buffer: usize, byte_offset: usize, byte_length: usize, byte_stride: usize }
    Buffer { uri: Option<String> }
}
