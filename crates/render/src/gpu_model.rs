//! A model's buffers and bind groups, uploaded once.

use crate::batch_state::{BatchState, displayed, texels_a_radian};
use crate::layouts::{bind_group, stretch};
use crate::pipelines::ShapeId;
use crate::shader::is_paired;
use crate::textures::Layout;
use crate::{Error, Renderer};
use embrasure_scene::{Batch, ColorSpace, Coords, Lens, Material, Model, Sampling, Source, Vertex};
use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use wgpu::util::DeviceExt;
use wgpu::{BindingResource, BufferUsages};

type Map = (wgpu::TextureView, wgpu::Sampler);

#[derive(Debug)]
pub(crate) struct GpuBatch {
    pub shape: ShapeId,
    bind_group: wgpu::BindGroup,
    /// The same with only the finest level of its boxes and panoramas, and the most texels that those
    /// have in a radian. A software driver samples one level in 1.8 ms at 1280x720, and picks among
    /// several in 4.7.
    finest: Option<(wgpu::BindGroup, f32)>,
}

impl GpuBatch {
    pub fn bind_group(&self, lens: &Lens) -> &wgpu::BindGroup {
        let finest = self.finest.as_ref().filter(|(_, texels)| texels * lens.pixel_size() <= 1.0);
        finest.map_or(&self.bind_group, |(group, _)| group)
    }
}

#[derive(Debug)]
pub(crate) struct GpuModel {
    pub vertices: wgpu::Buffer,
    pub layers: wgpu::Buffer,
    pub influences: Option<wgpu::Buffer>,
    pub indices: wgpu::Buffer,
    /// A [`BatchState`] for each batch.
    pub states: wgpu::Buffer,
    /// If they change, the bits of the time that they were last written for.
    pub time: Option<AtomicU64>,
    pub batches: Vec<GpuBatch>,
}

pub(crate) fn batch_states(model: &Model, space: ColorSpace, time: f64) -> Vec<BatchState> {
    model
        .batches()
        .iter()
        .map(|batch| BatchState::new(&batch.material, model.texture_groups(), space, time))
        .collect()
}

pub(crate) fn buffer<T: bytemuck::Pod>(
    device: &wgpu::Device,
    label: &'static str,
    items: &[T],
    usage: BufferUsages,
) -> Result<wgpu::Buffer, Error> {
    let contents = bytemuck::cast_slice(items);
    Error::check_limit(label, contents.len() as u64, device.limits().max_buffer_size)?;
    Ok(device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some(label),
        contents,
        usage,
    }))
}

impl Renderer {
    pub(crate) fn uploaded(
        &mut self,
        model: &Model,
        space: ColorSpace,
    ) -> Result<Arc<GpuModel>, Error> {
        let key = (model.identity(), space);
        if let Some(known) = self.models.get(&key) {
            return Ok(known.clone());
        }
        let uploaded = Arc::new(self.upload(model, space)?);
        Ok(self.models.entry(key).or_insert(uploaded).clone())
    }

    /// `state` is the batch's stretch of the model's states.
    fn upload_batch(
        &mut self,
        (model, batch, space): (&Model, &Batch, ColorSpace),
        lightmap: &Map,
        state: BindingResource,
    ) -> Result<GpuBatch, Error> {
        let groups = model.texture_groups();
        let may_pair =
            self.driver.is_software && self.quality.anisotropy == 1 && space == ColorSpace::Gamma;
        // OpenGL keeps the range of levels in the texture, not in a view.
        let has_finest = self.driver.is_software && !self.driver.is_opengl;
        let (mut maps, mut finest) = (vec![lightmap.clone()], vec![lightmap.clone()]);
        let mut densest: Option<f32> = None;
        for stage in &batch.material.stages {
            let Source::Texture { index, sampling, .. } = stage.source else { continue };
            let sampling = if stage.coords == Coords::Box { Sampling::CLAMPED } else { sampling };
            let layout = if may_pair && is_paired(stage, groups) {
                Layout::Paired
            } else {
                Layout::Levels(space)
            };
            let mut array = self.textures.array(model, &groups[index as usize], layout)?;
            let sampler = self.textures.sampler(sampling, self.quality.anisotropy);
            maps.push((array.clone(), sampler.clone()));
            if let Some(texels) = texels_a_radian(stage, groups).filter(|_| has_finest) {
                (array, densest) = (finest_level(&array), Some(texels.max(densest.unwrap_or(0.0))));
            }
            finest.push((array, sampler));
        }
        let bound = |maps: &[Map]| {
            let pairs = maps.iter().flat_map(|(view, sampler)| {
                [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]
            });
            let layout = &self.layouts.batches[maps.len() - 1];
            bind_group(&self.device, layout, [state.clone()].into_iter().chain(pairs))
        };
        Ok(GpuBatch {
            bind_group: bound(&maps),
            finest: densest.map(|texels| (bound(&finest), texels)),
            shape: self.pipelines.shape_of(batch, groups, may_pair),
        })
    }

    fn upload(&mut self, model: &Model, space: ColorSpace) -> Result<GpuModel, Error> {
        let device = &self.device.clone();
        let lightmap = (
            self.textures.lightmap(model)?,
            // It has one level. Limiting the sampler to that only slows a software driver.
            self.textures.sampler(Sampling::CLAMPED, 1),
        );
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        let states = buffer(device, "materials", &batch_states(model, space, 0.0), usage)?;
        let batches = model.batches().iter().enumerate().map(|(number, batch)| {
            let state = stretch(&states, number * size_of::<BatchState>(), size_of::<BatchState>());
            self.upload_batch((model, batch, space), &lightmap, state)
        });
        let influences = Some(model.influences()).filter(|all| !all.is_empty());
        Ok(GpuModel {
            batches: batches.collect::<Result<_, Error>>()?,
            vertices: buffer(device, "vertices", &vertices(model, space), BufferUsages::VERTEX)?,
            layers: buffer(device, "texture layers", &vertex_layers(model), BufferUsages::VERTEX)?,
            influences: influences
                .map(|all| buffer(device, "influences", all, BufferUsages::VERTEX))
                .transpose()?,
            indices: buffer(device, "indices", model.indices(), BufferUsages::INDEX)?,
            states,
            time: model.materials().iter().any(Material::is_animated).then(AtomicU64::default),
        })
    }
}

fn finest_level(array: &wgpu::TextureView) -> wgpu::TextureView {
    array.texture().create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2Array),
        mip_level_count: Some(1),
        ..Default::default()
    })
}

/// The model's vertices, with their colours in the scene's space.
fn vertices(model: &Model, space: ColorSpace) -> Cow<'_, [Vertex]> {
    let mut all = Cow::from(model.vertices());
    for face in model.faces().iter().filter(|face| {
        space == ColorSpace::Gamma && model.materials()[face.material as usize].linear_colors
    }) {
        let own = &mut all.to_mut()[face.vertices.start as usize..face.vertices.end as usize];
        own.iter_mut().for_each(|vertex| vertex.color = displayed(vertex.color.into()).into());
    }
    all
}

/// For each vertex, the array layer of each stage of its material.
fn vertex_layers(model: &Model) -> Vec<[u8; Material::MAX_STAGES]> {
    let mut all = vec![[0; Material::MAX_STAGES]; model.vertices().len()];
    for face in model.faces() {
        let stages = &model.materials()[face.material as usize].stages;
        let layer = |stage| {
            stages
                .get(stage)
                .and_then(|stage: &embrasure_scene::Stage| stage.source.index())
                .map_or(0, |index| model.texture_slots()[index].layer)
        };
        all[face.vertices.start as usize..face.vertices.end as usize]
            .fill(std::array::from_fn(layer));
    }
    all
}
