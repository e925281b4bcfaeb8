//! The column ray caster, which stands in for the world's solid surfaces. A compute pass walks the
//! rays and notes what each pixel hits; one triangle over the picture then shades that.

mod atlas;
mod world;

pub(crate) use world::World;

use crate::buffers::buffer;
use crate::features::Features;
use crate::layouts::bind_group;
use crate::pipelines::{Formats, Recipe, module};
use crate::renderer::Job;
use crate::{Error, FrameStats, Renderer};
use bytemuck::{Pod, Zeroable};
use embrasure_scene::{
    Batch, Draw, DrawLists, DrawSource, Material, Pass, Sampling, Stage, Touches,
};
use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;
use wgpu::BindingResource::{Sampler, TextureView};

/// As `ray_walk.wgsl` has it.
const COLUMNS_A_GROUP: u32 = 32;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Rays {
    corner: Vec3,
    pixel_size: f32,
    step: Vec3,
    near: f32,
    eye: Vec3,
    cell: u32,
    inset: Vec2,
    size: [u32; 2],
}

/// What a draw of the hits writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Writes {
    /// Colour and depth, but not where the sky shows. The view's group must be set.
    Color(Features),
    /// The depth that this leaves out, once the backdrop is drawn, so that sky hides what is behind it.
    SkyDepth,
    /// The depth of every pixel.
    Depth,
}

/// What is made when the first ray is cast.
#[derive(Debug)]
struct Parts {
    walk: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
    rays: wgpu::Buffer,
    hits: wgpu::TextureView,
}

#[derive(Debug, Default)]
pub(crate) struct RayCaster {
    parts: Option<Parts>,
    pipelines: FxHashMap<(Writes, Formats), wgpu::RenderPipeline>,
    /// Set if the picture that is being drawn has rays.
    cast: Option<Cast>,
}

#[derive(Debug)]
struct Cast {
    group: wgpu::BindGroup,
    /// What may fall on the hits.
    touches: Touches,
    has_sky: bool,
}

fn hit_texture(device: &wgpu::Device, [width, height]: [u32; 2]) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("ray hits"),
        // Whole blocks, as `rays.wgsl` lays them out.
        size: wgpu::Extent3d {
            width: width.next_multiple_of(256),
            height: height.next_multiple_of(32),
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba32Uint,
        usage: wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

impl Parts {
    fn new(device: &wgpu::Device) -> Self {
        let uniform = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let [colors, numbers] =
            [wgpu::TextureSampleType::Float { filterable: true }, wgpu::TextureSampleType::Uint]
                .map(|sample_type| wgpu::BindingType::Texture {
                    sample_type,
                    view_dimension: Default::default(),
                    multisampled: false,
                });
        let entries = [
            (0, uniform),
            (1, uniform),
            (2, colors),
            (3, numbers),
            (4, wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering)),
        ]
        .map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::FRAGMENT,
            ty,
            count: None,
        });
        Self {
            walk: device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some("ray walk"),
                layout: None,
                module: &module(device, embrasure_shaders::RAY_WALK, &["walk"]),
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            }),
            layout: device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &entries,
            }),
            rays: buffer(device, size_of::<Rays>() as u64, wgpu::BufferUsages::UNIFORM),
            hits: hit_texture(device, [1; 2]),
        }
    }
}

/// The part of a sector world's materials that is not their texture.
fn lighting(near_light: f32) -> Material {
    Material::from_stages([Stage::sector_light(near_light)])
}

impl Renderer {
    /// Records the walk of a picture's rays, if it has any.
    pub(crate) fn cast_rays(&mut self, job: &mut Job, lists: &DrawLists) -> Result<(), Error> {
        self.ray_caster.cast = None;
        let (Some(start), scene) = (lists.rays, job.scene) else { return Ok(()) };
        let map = scene.level().and_then(|level| level.sectors.as_ref());
        let (map, heights) = map.zip(scene.sector_heights()).ok_or(Error::StaleLists)?;
        let world = match job.kept.world.take().filter(|world| world.space == scene.color_space) {
            Some(world) => world,
            None => World::new(self, map, heights, scene.color_space)?,
        };
        let world = job.kept.world.insert(world);
        world.update(&mut self.sender, job.encoder, map, heights, scene.time())?;

        let (device, lens) = (&self.device, &lists.lens);
        let parts = self.ray_caster.parts.get_or_insert_with(|| Parts::new(device));
        let room = glam::UVec2::new(parts.hits.texture().width(), parts.hits.texture().height());
        if room.cmplt(lens.size.into()).any() {
            parts.hits = hit_texture(device, room.max(lens.size.into()).into());
        }
        let rays = Rays {
            corner: lens.rotation * Vec3::new(lens.window[0].x, lens.window[1].y, -1.0),
            pixel_size: lens.pixel_size(),
            step: lens.rotation * Vec3::X * lens.pixel_size(),
            near: lens.near,
            eye: lens.eye,
            cell: start.cell,
            inset: start.inset,
            size: lens.size,
        };
        self.sender.send(job.encoder, &mut parts.rays, &[rays])?;

        let buffers = [&parts.rays, &world.cells, &world.edges, &world.walls, &world.tiles];
        let sampler = self.textures.sampler(Sampling { blocky: true, ..Sampling::CLAMPED }, 1);
        let textures =
            [TextureView(&world.atlas.view), TextureView(&parts.hits), Sampler(&sampler)];
        let resources =
            buffers.map(wgpu::Buffer::as_entire_binding).into_iter().chain(textures.clone());
        let mut pass = job.encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&parts.walk);
        pass.set_bind_group(
            0,
            &bind_group(device, &parts.walk.get_bind_group_layout(0), resources),
            &[],
        );
        pass.dispatch_workgroups(lens.size[0].div_ceil(COLUMNS_A_GROUP), 1, 1);

        let resources = [&world.lighting, &parts.rays]
            .map(wgpu::Buffer::as_entire_binding)
            .into_iter()
            .chain(textures);
        let group = bind_group(device, &parts.layout, resources);
        let touches = Touches {
            misses_fog: false,
            lights: lists.lights.len() > lists.suns(),
            object_shadows: !lists.object_shadows.is_empty(),
        };
        self.ray_caster.cast = Some(Cast { group, touches, has_sky: start.may_meet_sky });
        Ok(())
    }
}

fn shader(features: Features) -> String {
    let is_set = |name: &str| Features::from_name(name).is_some_and(|flag| features.contains(flag));
    embrasure_shaders::select(
        &[embrasure_shaders::SURFACE, embrasure_shaders::RAY_SHADE].concat(),
        is_set,
    )
}

impl Renderer {
    /// Draws the hits of the last rays, if the picture has any.
    pub(crate) fn draw_hits(
        &mut self,
        pass: &mut wgpu::RenderPass,
        mut writes: Writes,
        formats: Formats,
        stats: &mut FrameStats,
    ) {
        let RayCaster {
            parts: Some(parts),
            cast: Some(Cast { group, touches, has_sky }),
            pipelines,
        } = &mut self.ray_caster
        else {
            return;
        };
        if writes == Writes::SkyDepth && !*has_sky {
            return;
        }
        if let Writes::Color(features) = &mut writes {
            let draw = Draw { touches: *touches, ..Draw::new(DrawSource::Level, 0, 0..0, 0..0) };
            // With its texture beneath, the light stage is solid.
            let batch = Batch { pass: Pass::Solid, ..Batch::new(lighting(0.0)) };
            // There are no vertices to light.
            *features = features.for_draw(&draw, &batch) - Features::GOURAUD;
        }
        pass.set_pipeline(pipelines.entry((writes, formats)).or_insert_with(|| {
            let (features, entry_point, view) = match writes {
                Writes::Color(features) => (features, "ray_color", Some(&self.layouts.view)),
                Writes::SkyDepth | Writes::Depth => (Features::empty(), "ray_depth", None),
            };
            let source = shader(features);
            let recipe = Recipe {
                groups: &[view, Some(&parts.layout)],
                writes_color: view.is_some(),
                depth: (true, wgpu::CompareFunction::Always),
                ..Recipe::covering(&source, Some((entry_point, None)))
            };
            stats.pipelines_built += 1;
            recipe.build(&self.device, formats)
        }));
        pass.set_bind_group(1, &*group, &[]);
        pass.draw(0..3, 0..1);
        stats.draw_calls += 1;
    }
}

#[cfg(test)]
#[test]
fn fields_lie_where_wgsl_expects_them() {
    crate::uniforms::same_layout!(in RAY_WALK, "Rays", Rays, corner, pixel_size, step, near, eye, cell, inset, size);
}
