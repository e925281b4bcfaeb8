//! The triangles and materials of a sector world.

use super::{Panel, Sector, SectorMap, SectorTexture};
use crate::{
    AlphaTest, Blend, Face, Fade, Invalid, Material, Model, ModelData, Motion, Sampling, Source,
    Stage, Vertex, VertexTint,
};
use glam::{Vec2, Vec3, Vec4};
use std::collections::HashMap;

impl SectorTexture {
    /// The stage that shows it, given its place in a model's textures.
    pub fn stage(&self, index: u32) -> Stage {
        let sampling = Sampling { blocky: true, ..Sampling::default() };
        let source = Source::Texture { index, sampling, frames_per_second: self.frames_per_second };
        let scroll = (self.scroll != Vec2::ZERO).then(|| Motion::Scroll(self.scroll / self.size));
        Stage { motions: scroll.into_iter().collect(), ..Stage::new(source, Blend::REPLACE) }
    }
}

impl Stage {
    /// Multiplies by the light in the vertices' colours, with a [`Fade::Light`] of `near_light`.
    pub fn sector_light(near_light: f32) -> Self {
        Self {
            vertex_color: VertexTint::Multiply,
            fade: Some(Fade::Light(near_light)),
            takes_light: true,
            ..Self::new(Source::White, Blend::MULTIPLY)
        }
    }
}

pub(super) fn lifted(place: Vec2, height: f32) -> Vec3 {
    Vec3::new(place.x, height, place.y)
}

/// Makes faces for one set of heights.
pub(super) struct Builder<'a> {
    map: &'a SectorMap,
    heights: &'a [[f32; 2]],
    /// The heights at which walls end at each corner. The others there get vertices at the same
    /// heights, so that no crack opens between them.
    joints: HashMap<[u32; 2], Vec<f32>>,
    data: ModelData,
    /// By texture, and whether it has holes.
    materials: HashMap<(u32, bool), u32>,
    /// The faces that stop traces.
    pub solid: Vec<u32>,
}

fn key(corner: Vec2) -> [u32; 2] {
    corner.to_array().map(f32::to_bits)
}

impl<'a> Builder<'a> {
    /// `edges` are those that will be added.
    pub fn new(
        map: &'a SectorMap,
        heights: &'a [[f32; 2]],
        edges: impl Iterator<Item = u32>,
    ) -> Self {
        let mut joints: HashMap<_, Vec<f32>> = HashMap::new();
        for edge in edges {
            let (ends, panels) =
                (map.edges[edge as usize].ends, Self::opaque_panels(map, heights, edge));
            for (end, panel) in panels
                .iter()
                .filter(|panel| !panel.is_empty())
                .flat_map(|panel| ends.map(|end| (end, panel)))
            {
                let known = joints.entry(key(end)).or_default();
                for height in panel.span {
                    if let Err(place) = known.binary_search_by(|known| known.total_cmp(&height)) {
                        known.insert(place, height);
                    }
                }
            }
        }
        // Every model has all the textures, so that a renderer uploads them once.
        let textures = map.textures.iter().map(|own| own.texture.clone()).collect();
        let data = ModelData { textures, ..ModelData::default() };
        Self { map, heights, joints, data, materials: HashMap::new(), solid: Vec::new() }
    }

    fn opaque_panels(map: &SectorMap, heights: &[[f32; 2]], edge: u32) -> [Panel; 3] {
        let (wall, sector) = (map.wall(edge, heights), map.edges[edge as usize].side.sector);
        let span = [wall.upper.span[1], map.open_span(sector, heights[sector as usize])[1]];
        [wall.lower, wall.upper, Panel { texture: Sector::SKY, span, origin: 0.0 }]
    }

    fn material(&self, texture: u32, has_holes: bool) -> Material {
        let Some(own) = self.map.textures.get(texture as usize) else {
            let black = Stage { color: Vec4::W, ..Stage::new(Source::White, Blend::REPLACE) };
            return Material { name: "sky".into(), sky: true, ..Material::from_stages([black]) };
        };
        let base = Stage {
            alpha_test: has_holes.then_some(AlphaTest::AtLeast(0.5)),
            ..own.stage(texture)
        };
        Material {
            name: own.name.clone(),
            ..Material::from_stages([base, Stage::sector_light(self.map.near_light)])
        }
    }

    /// Each corner comes with its place on the texture, in metres.
    fn add(
        &mut self,
        (texture, has_holes): (u32, bool),
        (normal, light, part): (Vec3, f32, u32),
        corners: impl Iterator<Item = (Vec3, Vec2)>,
    ) {
        let count = self.materials.len() as u32;
        let material = *self.materials.entry((texture, has_holes)).or_insert(count);
        if material == count {
            self.data.materials.push(self.material(texture, has_holes));
        }
        let size = self.map.textures.get(texture as usize).map_or(Vec2::ONE, |own| own.size);
        let vertex = |(position, metres): (Vec3, Vec2)| Vertex {
            color: [light, light, light, 1.0],
            ..Vertex::new(position, normal, metres / size)
        };
        self.solid.push(self.data.faces.len() as u32);
        self.data.faces.push(Face {
            material,
            part,
            ..Face::polygon(corners.map(vertex).collect())
        });
    }

    /// Adds a cell's floor and ceiling, and returns their places among the faces.
    pub fn add_flats(&mut self, cell: u32, part: u32) -> std::ops::Range<u32> {
        let (map, first) = (self.map, self.data.faces.len() as u32);
        let number = map.cells[cell as usize].sector;
        let (sector, [floor, top]) =
            (&map.sectors[number as usize], map.open_span(number, self.heights[number as usize]));
        if floor < top {
            let at = |height| move |place| (lifted(place, height), place);
            self.add(
                (sector.textures[0], false),
                (Vec3::Y, sector.light, part),
                map.outline(cell).rev().map(at(floor)),
            );
            self.add(
                (sector.textures[1], false),
                (Vec3::NEG_Y, sector.light, part),
                map.outline(cell).map(at(top)),
            );
        }
        first..self.data.faces.len() as u32
    }

    /// Adds what stands on an edge, likewise.
    pub fn add_wall(&mut self, number: u32, part: u32) -> std::ops::Range<u32> {
        let (map, first) = (self.map, self.data.faces.len() as u32);
        let edge = &map.edges[number as usize];
        let ([left, right], light) =
            (edge.ends, map.sectors[edge.side.sector as usize].light + edge.side.light);
        let normal = lifted((right - left).perp().normalize(), 0.0);
        let opaque = Self::opaque_panels(map, self.heights, number).map(|panel| (panel, false));
        let panels = opaque.into_iter().chain([(map.wall(number, self.heights).middle, true)]);
        for (panel, has_holes) in panels.filter(|(panel, _)| !panel.is_empty()) {
            let [bottom, top] = panel.span;
            let upwards = |end: Vec2| {
                let joints = self.joints.get(&key(end)).into_iter().flatten().copied();
                let between =
                    joints.filter(|&height| !has_holes && bottom < height && height < top);
                let across = edge.side.offset.x + end.distance(left);
                [bottom].into_iter().chain(between).chain([top]).map(move |height| {
                    (lifted(end, height), Vec2::new(across, panel.origin - height))
                })
            };
            let corners: Vec<_> = upwards(right).chain(upwards(left).rev()).collect();
            self.add((panel.texture, has_holes), (normal, light, part), corners.into_iter());
            if has_holes && !edge.blocks {
                self.solid.pop();
            }
        }
        first..self.data.faces.len() as u32
    }

    pub fn finish(self) -> Result<Model, Invalid> {
        Model::new(self.data)
    }
}

impl SectorMap {
    /// The moving sector whose part holds an edge's wall.
    pub(super) fn mover_of(&self, edge: u32) -> Option<u32> {
        let both = [Some(self.edges[edge as usize].side.sector), self.sector_behind(edge)];
        both.into_iter().flatten().find(|&sector| self.sectors[sector as usize].travel.is_some())
    }

    /// The faces of a moving sector's part, at other heights.
    pub(crate) fn moved_part(&self, sector: u32, heights: &[[f32; 2]]) -> Result<Model, Invalid> {
        let outer = self.edges_of(sector).filter(|&edge| self.sector_behind(edge) != Some(sector));
        let facing = outer.filter_map(|edge| self.edges[edge as usize].twin);
        let edges: Vec<_> = self
            .edges_of(sector)
            .chain(facing.filter(|&edge| self.mover_of(edge) == Some(sector)))
            .collect();
        let mut builder = Builder::new(self, heights, edges.iter().copied());
        self.cells_of(sector).iter().for_each(|&cell| _ = builder.add_flats(cell, 0));
        edges.into_iter().for_each(|edge| _ = builder.add_wall(edge, 0));
        builder.finish()
    }
}
