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
//! let lists = view.cull(&scene, 16.0 / 9.0);
//! assert_eq!(lists.solid.len(), 1);
//! # Ok::<(), embrasure_scene::Invalid>(())
//! ```

mod animation;
mod batch;
mod bits;
mod blocks;
mod bvh;
mod camera;
pub mod convex;
mod draw_list;
mod entity;
mod flow;
mod gate;
mod geometry;
mod hull;
mod level;
mod light;
pub mod map_space;
mod material;
mod model;
mod portal;
mod pvs;
mod region;
mod residents;
mod scene;
pub mod shapes;
mod solid;
mod sort;
mod texture;
mod trace;
mod tree;
mod view;
mod world_faces;
mod zones;

pub use animation::{Deform, Motion, StageState, Wave, WaveShape};
pub use batch::{Batch, TextureGroup, TextureSlot};
pub use bvh::Bvh;
pub use camera::Camera;
pub use draw_list::{Draw, DrawLists, DrawSource, Instance, Stats};
pub use entity::Entity;
pub use gate::{Gate, GateState};
pub use geometry::{Aabb, Plane};
pub use level::{BrushObject, Cell, Level, LevelData, Start};
pub use light::{LightStyles, PointLight};
pub use material::{
    AlphaTest, Blend, Compositing, Coords, Coplanar, Factor, Material, Pass, Phong, Source, Stage,
    VertexTint,
};
pub use model::{Face, Model, ModelData, PackedFace, Vertex, WeakModel};
pub use portal::Portal;
pub use pvs::{Pvs, PvsRow};
pub use region::{Region, Shows};
pub use scene::{ColorSpace, LightId, Object, ObjectId, RegionId, Scene, StaleHandle};
pub use solid::{Role, Solid, SolidSide};
pub use texture::Texture;
pub use trace::{Hit, Shape};
pub use tree::{Child, Contents, Leaf, Node, Tree};
pub use view::{Culling, View};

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
