//! Levels, objects, lights, visibility and sorted draw lists. No GPU and no files.
//!
//! Space is right-handed, Y up, in metres. Front faces wind counter-clockwise.
//!
//! ```
//! use embrasure_scene::{Camera, Material, Model, Object, Scene, View, shapes};
//! use glam::{Vec3, Vec4};
//!
//! let cube = Model::single(shapes::cuboid(Vec3::ONE), Material::phong(Vec4::ONE))?;
//! let mut scene = Scene::default();
//! scene.add_object(Object::new(&cube));
//!
//! let mut view = View::new(Camera::looking_at(Vec3::new(0.0, 1.0, 4.0), Vec3::ZERO));
//! let lists = view.cull(&scene, [1280, 720]);
//! assert_eq!(lists.solid.len(), 1);
//! # Ok::<(), embrasure_scene::Invalid>(())
//! ```

mod animation;
mod batch;
mod bits;
mod blocks;
mod bvh;
mod camera;
mod clip;
pub mod convex;
mod draw_list;
mod entity;
mod environment;
mod flow;
mod gate;
mod geometry;
mod handle;
mod hull;
mod lens;
mod level;
mod light;
mod light_grid;
pub mod map_space;
mod material;
mod model;
mod objects;
mod packing;
mod portal;
mod prefab;
mod pvs;
mod region;
mod residents;
mod scene;
mod sectors;
pub mod shapes;
mod solid;
mod sort;
mod stage;
mod stats;
mod texture;
mod trace;
mod tree;
mod view;
mod volume;
mod world_faces;
mod zones;

pub use animation::{Deform, Motion, StageState, Wave, WaveShape};
pub use batch::{Batch, TextureGroup, TextureSlot};
pub use bvh::Bvh;
pub use camera::Camera;
pub use clip::{Clip, Interpolation, Property, Track};
pub use draw_list::{Draw, DrawLists, DrawSource, Instance, Mirror, Sides, Touches};
pub use entity::Entity;
pub use environment::{Environment, Fog, FogVolume, Sky};
pub use gate::{Gate, GateState};
pub use geometry::{Aabb, Plane, barycentric};
pub use handle::{Handle, Identity, StaleHandle};
pub use lens::{Lens, Rect};
pub use level::{BrushObject, Cell, Level, LevelData, Outlook, Space, Start};
pub use light::{Light, LightId, LightKind, LightStyles, Shadows};
pub use light_grid::{BakedLight, LightGrid, sphere_directions};
pub use material::{
    Casting, Compositing, Coplanar, Finish, Material, Pass, Reflected, Reflection, Shading,
};
pub use model::{Face, Influence, Lod, Model, ModelData, PackedFace, Pose, Vertex};
pub use objects::{Index, Object, ObjectId};
pub use packing::pack_rectangles;
pub use portal::Portal;
pub use prefab::{Actor, Playing, Prefab, PrefabData, PrefabNode, Skin, Stance};
pub use pvs::{Pvs, PvsRow};
pub use region::{Region, Shows};
pub use scene::{ActorId, ColorSpace, Probe, ProbeId, RegionId, Scene};
pub use sectors::{
    Heights, Line, Panel, Sector, SectorCell, SectorData, SectorEdge, SectorMap, SectorTexture,
    Side, Tile, Wall,
};
pub use solid::{Role, Solid, SolidSide};
pub use stage::{
    AlphaTest, Blend, Channel, Coords, Factor, Fade, Sampling, Source, Stage, VertexTint, Wrap,
};
pub use stats::Stats;
pub use texture::Texture;
pub use trace::{Hit, Shape};
pub use tree::{Child, Contents, Leaf, Node, Tree};
pub use view::{
    Clusters, Culling, Display, LevelRenderer, ObjectShadow, Rays, Shadow, ShadowTile, Technique,
    View, ViewOptions, VisibleLight,
};
pub use volume::Volume;

/// Data that contradicts itself or passes a limit. The text names the cause.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub String);

/// Returns [`Invalid`] with the message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use require;
