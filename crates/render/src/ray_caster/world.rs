//! A level's 2D form on the GPU, as `ray_walk.wgsl` lays it out.

use super::atlas::Atlas;
use crate::batch_state::BatchState;
use crate::buffers::Sender;
use crate::{Error, Renderer};
use bytemuck::{Pod, Zeroable};
use embrasure_scene::{ColorSpace, Heights, SectorMap, SectorTexture};
use glam::{UVec2, Vec2};
use std::sync::Arc;
use wgpu::BufferUsages;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Cell {
    first_edge: u32,
    edges: u32,
    heights: [f32; 2],
    textures: [u32; 2],
    light: f32,
    padding: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Edge {
    end: Vec2,
    twin: u32,
    behind: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Panel {
    span: [f32; 2],
    origin: f32,
    texture: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Wall {
    lower: Panel,
    middle: Panel,
    upper: Panel,
    offset: f32,
    light: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Tile {
    corner: Vec2,
    size: Vec2,
    texels_a_metre: Vec2,
    repeats_a_metre: Vec2,
    shift: Vec2,
}

fn cell(map: &SectorMap, heights: &Heights, number: u32) -> Cell {
    let own = &map.cells()[number as usize];
    let sector = &map.sectors[own.sector as usize];
    Cell {
        first_edge: own.edges.start,
        edges: own.edges.len() as u32,
        heights: map.open_span(own.sector, heights[own.sector as usize]),
        textures: sector.textures,
        light: sector.light,
        padding: 0,
    }
}

fn wall(map: &SectorMap, heights: &Heights, edge: u32) -> Wall {
    let (own, side) = (map.wall(edge, heights), &map.edges()[edge as usize].side);
    let [lower, middle, upper] = [own.lower, own.middle, own.upper]
        .map(|embrasure_scene::Panel { texture, span, origin }| Panel { span, origin, texture });
    Wall {
        lower,
        middle,
        upper,
        offset: side.offset.x,
        light: map.sectors[side.sector as usize].light + side.light,
    }
}

fn tile(own: &SectorTexture, atlas: &Atlas, number: usize, time: f64) -> Tile {
    let (corners, whole) = (&atlas.corners[number], atlas.view.texture().size());
    let [texels, whole] =
        [[own.texture.width(), own.texture.height()], [whole.width, whole.height]]
            .map(|size| UVec2::from(size).as_vec2());
    let state = own.stage(0).at(time, corners.len() as u32);
    Tile {
        corner: corners[state.frame as usize].as_vec2() / whole,
        size: texels / whole,
        texels_a_metre: texels / own.size,
        repeats_a_metre: own.size.recip(),
        shift: state.transform.translation,
    }
}

#[derive(Debug)]
pub(crate) struct World {
    pub(super) space: ColorSpace,
    pub(super) atlas: Atlas,
    pub(super) cells: wgpu::Buffer,
    pub(super) edges: wgpu::Buffer,
    pub(super) walls: wgpu::Buffer,
    pub(super) tiles: wgpu::Buffer,
    /// A [`BatchState`].
    pub(super) lighting: wgpu::Buffer,
    /// What the cells and walls were last written for.
    heights: Heights,
    /// Changed records, on their way to their places.
    changes: wgpu::Buffer,
}

impl World {
    pub(super) fn new(
        renderer: &Renderer,
        map: &SectorMap,
        heights: &Heights,
        space: ColorSpace,
    ) -> Result<Self, Error> {
        let (device, usage) = (&renderer.device, BufferUsages::STORAGE | BufferUsages::COPY_DST);
        let bytes = (map.edges().len() * size_of::<Wall>()) as u64;
        Error::check_limit(
            "the bytes of a level's walls",
            bytes,
            device.limits().max_storage_buffer_binding_size,
        )?;
        let cells: Vec<_> =
            (0..map.cells().len() as u32).map(|number| cell(map, heights, number)).collect();
        let walls: Vec<_> =
            (0..map.edges().len() as u32).map(|edge| wall(map, heights, edge)).collect();
        let edges = map.edges().iter().map(|edge| Edge {
            end: edge.ends[1],
            twin: edge.twin.unwrap_or(u32::MAX),
            behind: edge.twin.map_or(edge.cell, |twin| map.edges()[twin as usize].cell),
        });
        let lighting = BatchState::new(&super::lighting(map.near_light), &[], space, 0.0);
        Ok(Self {
            space,
            atlas: Atlas::new(&renderer.textures, &map.textures, space)?,
            cells: crate::gpu_model::buffer(device, "cells", &cells, usage)?,
            edges: crate::gpu_model::buffer(device, "edges", &edges.collect::<Vec<_>>(), usage)?,
            walls: crate::gpu_model::buffer(device, "walls", &walls, usage)?,
            tiles: crate::buffers::buffer(device, size_of::<Tile>() as u64, usage),
            lighting: crate::gpu_model::buffer(
                device,
                "lighting",
                &[lighting],
                BufferUsages::UNIFORM,
            )?,
            heights: heights.clone(),
            changes: crate::buffers::buffer(device, 1024, BufferUsages::COPY_SRC),
        })
    }

    /// Sends the textures' frames, and the cells and walls of the sectors that have moved.
    pub(super) fn update(
        &mut self,
        sender: &mut Sender,
        encoder: &mut wgpu::CommandEncoder,
        map: &SectorMap,
        heights: &Heights,
        time: f64,
    ) -> Result<(), Error> {
        let tiles: Vec<_> = map
            .textures
            .iter()
            .enumerate()
            .map(|(number, own)| tile(own, &self.atlas, number, time))
            .collect();
        sender.send(encoder, &mut self.tiles, &tiles)?;
        if Arc::ptr_eq(&self.heights, heights) {
            return Ok(());
        }
        let old = std::mem::replace(&mut self.heights, heights.clone());
        let (mut bytes, mut copies) = (Vec::new(), Vec::new());
        let mut change = |target, place: u32, record: &[u8]| {
            copies.push((
                target,
                u64::from(place) * record.len() as u64,
                bytes.len() as u64,
                record.len() as u64,
            ));
            bytes.extend_from_slice(record);
        };
        for sector in
            (0..old.len() as u32).filter(|&sector| old[sector as usize] != heights[sector as usize])
        {
            for &number in map.cells_of(sector) {
                change(&self.cells, number, bytemuck::bytes_of(&cell(map, heights, number)));
            }
            for edge in map
                .edges_of(sector)
                .flat_map(|edge| [Some(edge), map.edges()[edge as usize].twin])
                .flatten()
            {
                change(&self.walls, edge, bytemuck::bytes_of(&wall(map, heights, edge)));
            }
        }
        sender.send(encoder, &mut self.changes, &bytes)?;
        for (target, to, from, size) in copies {
            encoder.copy_buffer_to_buffer(&self.changes, from, target, to, size);
        }
        Ok(())
    }
}

#[cfg(test)]
#[test]
fn fields_lie_where_wgsl_expects_them() {
    use crate::uniforms::same_layout;
    same_layout!(in RAY_WALK, "Cell", Cell, first_edge, edges, heights, textures, light);
    same_layout!(in RAY_WALK, "Edge", Edge, end, twin, behind);
    same_layout!(in RAY_WALK, "Panel", Panel, span, origin, texture);
    same_layout!(in RAY_WALK, "Wall", Wall, lower, middle, upper, offset, light);
    same_layout!(in RAY_WALK, "Tile", Tile, corner, size, texels_a_metre, repeats_a_metre, shift);
}
