//! A hierarchy of meshes, lights and cameras with its animations, as a glTF file holds.

use crate::{Aabb, Camera, Clip, Invalid, Light, Model, Object, Pose, require};
use glam::{Affine3A, Quat, Vec3};
use std::sync::Arc;

/// A transform in the parts that animations change: it scales, then turns, then shifts.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stance {
    /// In metres.
    pub translation: Vec3,
    /// Of length one.
    pub rotation: Quat,
    /// Along each axis.
    pub scale: Vec3,
}

impl Default for Stance {
    fn default() -> Self {
        Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }
}

impl From<Stance> for Affine3A {
    fn from(Stance { translation, rotation, scale }: Stance) -> Self {
        Self::from_scale_rotation_translation(scale, rotation, translation)
    }
}

/// One place in a hierarchy.
#[derive(Debug, Clone, Default)]
pub struct PrefabNode {
    /// For people; it may be empty.
    pub name: String,
    /// A node that comes before this one.
    pub parent: Option<u32>,
    /// From its space to its parent's, at rest.
    pub stance: Stance,
    /// Takes the place of `stance`, for a transform that shears.
    pub matrix: Option<Affine3A>,
    /// The part of the model that it shows.
    pub part: Option<u32>,
    /// Where in its space copies of that part stand. With none, there is one at its origin.
    pub copies: Vec<Affine3A>,
    /// A place in the skins. That part then follows the joints, not this node.
    pub skin: Option<u32>,
    /// In its space.
    pub light: Option<Light>,
    /// In its space.
    pub camera: Option<Camera>,
}

/// The joints of a mesh: each is a node, with the transform from the mesh to that node at rest.
pub type Skin = Vec<(u32, Affine3A)>;

/// What a [`Prefab`] is made from.
#[derive(Debug, Clone)]
pub struct PrefabData {
    /// Every mesh, as a part.
    pub model: Model,
    /// Parents before their children.
    pub nodes: Vec<PrefabNode>,
    /// What the nodes refer to.
    pub skins: Vec<Skin>,
    /// Its animations.
    pub clips: Vec<Clip>,
}

/// A checked hierarchy, which dereferences to its [`PrefabData`]. Clones share it.
#[derive(Debug, Clone)]
pub struct Prefab(Arc<PrefabData>);

impl std::ops::Deref for Prefab {
    type Target = PrefabData;

    fn deref(&self) -> &PrefabData {
        &self.0
    }
}

impl Prefab {
    /// Checks every index once.
    pub fn new(data: PrefabData) -> Result<Self, Invalid> {
        for (number, node) in (0..).zip(&data.nodes) {
            require!(
                node.parent.is_none_or(|parent| parent < number),
                "node {number} comes before its parent"
            );
            let has_skin = node.skin.is_none_or(|skin| (skin as usize) < data.skins.len());
            require!(has_skin, "node {number} has a skin that does not exist");
        }
        let joints_exist =
            data.skins.iter().flatten().all(|(node, _)| (*node as usize) < data.nodes.len());
        require!(joints_exist, "a skin has a joint that does not exist");
        data.clips.iter().try_for_each(|clip| clip.check(data.nodes.len()))?;
        Ok(Self(Arc::new(data)))
    }

    /// The first clip of this name, as a place in [`PrefabData::clips`].
    pub fn clip_named(&self, name: &str) -> Option<usize> {
        self.clips.iter().position(|clip| clip.name == name)
    }

    /// The first node of this name, as a place in [`PrefabData::nodes`].
    pub fn node_named(&self, name: &str) -> Option<usize> {
        self.nodes.iter().position(|node| node.name == name)
    }
}

/// A prefab placed in a scene, which keeps an object for each of its meshes and a light for each of
/// its lights.
#[derive(Debug, Clone)]
pub struct Actor {
    /// What it is.
    pub prefab: Prefab,
    /// From the prefab's space to the scene's.
    pub transform: Affine3A,
    /// Each is blended over those before it.
    pub playing: Vec<Playing>,
    /// Whether it reflects its surroundings as they are now, through a probe that follows it.
    pub live_reflections: bool,
    /// Whether rays and moving shapes meet it.
    pub solid: bool,
}

/// A clip that runs with the scene's clock.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Playing {
    /// A place in the prefab's clips.
    pub clip: usize,
    /// The scene's time, in seconds, at which it starts.
    pub start: f64,
    /// 1 is as it was made.
    pub speed: f32,
    /// Whether it starts again at its end, or holds still.
    pub looping: bool,
    /// How much it counts, 0 to 1.
    pub weight: f32,
}

impl Playing {
    /// The clip over and over, from time 0.
    pub fn looped(clip: usize) -> Self {
        Self { clip, start: 0.0, speed: 1.0, looping: true, weight: 1.0 }
    }
}

impl Actor {
    /// The prefab at the origin, at rest.
    pub fn new(prefab: &Prefab) -> Self {
        Self {
            prefab: prefab.clone(),
            transform: Affine3A::IDENTITY,
            playing: Vec::new(),
            live_reflections: false,
            solid: true,
        }
    }

    /// The same actor, moved to a position in metres.
    pub fn at(mut self, position: Vec3) -> Self {
        self.transform.translation = position.into();
        self
    }

    /// The same actor, playing one clip over and over.
    pub fn looping(self, clip: usize) -> Self {
        Self { playing: vec![Playing::looped(clip)], ..self }
    }

    /// From each node's space to the prefab's, at `time` seconds.
    pub fn node_transforms(&self, time: f64) -> Vec<Affine3A> {
        let nodes = &self.prefab.nodes;
        let mut stances: Vec<Stance> = nodes.iter().map(|node| node.stance).collect();
        for playing in &self.playing {
            if let Some(clip) = self.prefab.clips.get(playing.clip) {
                let seconds = (time - playing.start) * f64::from(playing.speed);
                let length = f64::from(clip.seconds().max(f32::MIN_POSITIVE));
                let seconds = if playing.looping { seconds.rem_euclid(length) } else { seconds };
                clip.apply(seconds as f32, playing.weight, &mut stances);
            }
        }
        let mut all: Vec<Affine3A> = Vec::with_capacity(nodes.len());
        for (node, stance) in nodes.iter().zip(stances) {
            let own = node.matrix.unwrap_or_else(|| stance.into());
            all.push(node.parent.map_or(own, |parent| all[parent as usize] * own));
        }
        all
    }

    /// Its objects, always in the same order, given where its nodes are.
    pub fn objects<'a>(&'a self, nodes: &'a [Affine3A]) -> impl Iterator<Item = Object> + 'a {
        let pose =
            |skin: &Skin| skin.iter().map(|&(joint, bind)| nodes[joint as usize] * bind).collect();
        let poses: Vec<Pose> = self.prefab.skins.iter().map(pose).collect();
        self.prefab.nodes.iter().zip(nodes).flat_map(move |(node, place)| {
            let pose = node.skin.map(|skin| poses[skin as usize].clone());
            let place = if pose.is_some() { self.transform } else { self.transform * *place };
            let copies =
                if node.copies.is_empty() { &[Affine3A::IDENTITY][..] } else { &node.copies };
            copies.iter().filter_map(move |copy| {
                Some(Object {
                    part: node.part?,
                    transform: place * *copy,
                    pose: pose.clone(),
                    solid: self.solid,
                    ..Object::new(&self.prefab.model)
                })
            })
        })
    }

    /// Its lights, likewise.
    pub fn lights<'a>(&'a self, nodes: &'a [Affine3A]) -> impl Iterator<Item = Light> + 'a {
        self.prefab.nodes.iter().zip(nodes).filter_map(|(node, place)| {
            let (light, place) = (node.light?, self.transform * *place);
            let position = place.transform_point3(light.position);
            Some(Light { position, direction: place.transform_vector3(light.direction), ..light })
        })
    }

    /// Its cameras at `time` seconds.
    pub fn cameras(&self, time: f64) -> impl Iterator<Item = Camera> {
        self.prefab.nodes.iter().zip(self.node_transforms(time)).filter_map(|(node, place)| {
            let (camera, place) = (node.camera?, self.transform * place);
            let back = place.matrix3.z_axis.try_normalize()?;
            let right = place.matrix3.y_axis.cross(back).try_normalize()?;
            let turn =
                Quat::from_rotation_axes(right.into(), back.cross(right).into(), back.into());
            let eye = Vec3::from(place.translation) + turn * camera.eye;
            Some(Camera { eye, rotation: turn * camera.rotation, ..camera })
        })
    }

    /// The box around it at `time` seconds.
    pub fn bounds(&self, time: f64) -> Aabb {
        let nodes = self.node_transforms(time);
        let boxes = self.objects(&nodes).map(|object| object.bounds());
        boxes.filter(|bounds| bounds.is_valid()).fold(Aabb::EMPTY, Aabb::union)
    }
}
