//! Captures the sky and a scene's probes as cube maps, with blurred levels for rough surfaces.

use crate::attachments::{Role, drawable, one_image, viewed_as};
use crate::picture::Canvas;
use crate::renderer::Job;
use crate::{Error, Renderer};
use embrasure_scene::{
    Aabb, Camera, DrawLists, Identity, Probe, ProbeId, Shadows, View, ViewOptions,
};
use glam::Vec3;
use std::f32::consts::FRAC_PI_2;
use wgpu::TextureFormat;

const SIZE: u32 = 256;
const LEVELS: u32 = 7;
const LIVE_SIDES_PER_FRAME: u32 = 2;
/// After a jump of the clock by this many seconds, a live probe is captured whole.
const JUMP_SECONDS: f64 = 0.5;
/// The pitch and yaw of each side in quarter turns. Shaders turn z round, as cube maps are left-handed.
const SIDES: [(f32, f32); 6] =
    [(0.0, 0.0), (0.0, 2.0), (-1.0, 1.0), (1.0, 1.0), (0.0, 1.0), (0.0, -1.0)];

/// What a cube shows. With anything else in its place, it is captured again.
#[derive(Debug, PartialEq)]
struct Subject {
    probe: Option<ProbeId>,
    sky: Option<Identity>,
}

#[derive(Debug)]
struct Cube {
    subject: Subject,
    time: f64,
    next_side: u32,
}

/// The cube maps of one scene. The sky's is first.
pub(crate) struct Probes {
    pub view: wgpu::TextureView,
    cubes: Vec<Option<Cube>>,
    camera: View,
    blitter: Option<wgpu::util::TextureBlitter>,
}

fn cubes_texture(
    device: &wgpu::Device,
    size: u32,
    count: usize,
    format: TextureFormat,
) -> wgpu::TextureView {
    // The GL backend takes six layers for a plain cube map.
    let texture =
        drawable(device, [size, size, count.max(2) as u32 * 6], format, (1, LEVELS.min(size)));
    viewed_as(&texture, wgpu::TextureViewDimension::CubeArray)
}

impl Probes {
    pub fn new(device: &wgpu::Device) -> Self {
        let view = cubes_texture(device, 1, 0, TextureFormat::Rgba8Unorm);
        Self { view, cubes: Vec::new(), camera: View::new(Camera::default()), blitter: None }
    }
}

impl Renderer {
    /// Brings the cubes that the lists reflect up to date.
    pub(crate) fn refresh_probes(&mut self, job: &mut Job, lists: &DrawLists) -> Result<(), Error> {
        if lists.probes == 0 {
            return Ok(());
        }
        let (scene, probes) = (job.scene, &mut job.kept.probes);
        let count = scene.probes().map(|(id, ..)| id.slot() as usize + 2).max().unwrap_or(1);
        if probes.cubes.len() < count || probes.view.texture().format() != job.format {
            probes.view = cubes_texture(&self.device, SIZE, count, job.format);
            probes.cubes = (0..count).map(|_| None).collect();
            probes.blitter = Some(
                wgpu::util::TextureBlitterBuilder::new(&self.device, job.format)
                    .sample_type(wgpu::FilterMode::Linear)
                    .build(),
            );
        }
        // Shiny things in other cubes reflect the sky's, so that goes first.
        let sky = scene.environment.sky.as_ref().map(|_| (0, None));
        let wanted = scene
            .probes()
            .map(|probe| (probe.0.slot() + 1, Some(probe)))
            .filter(|(number, _)| lists.probes >> number & 1 == 1);
        for (number, probe) in sky.into_iter().chain(wanted) {
            let subject = Subject {
                probe: probe.map(|(id, ..)| id),
                sky: scene.environment.sky.as_ref().map(|sky| sky.model().identity()),
            };
            let is_live = probe.is_some_and(|(_, probe, _)| !matches!(probe, Probe::Fixed(_)));
            let sides = match job.kept.probes.cubes[number as usize]
                .take()
                .filter(|cube| cube.subject == subject)
            {
                Some(_) if !is_live => 0..0,
                Some(cube) if (scene.time() - cube.time).abs() < JUMP_SECONDS => {
                    cube.next_side..cube.next_side + LIVE_SIDES_PER_FRAME
                }
                _ => 0..6,
            };
            job.kept.probes.cubes[number as usize] =
                Some(Cube { subject, time: scene.time(), next_side: sides.end % 6 });
            let everything = Aabb { min: Vec3::splat(-1e30), max: Vec3::splat(1e30) };
            let (eye, excluded) = probe.map_or((Vec3::ZERO, Some(everything)), |(.., bounds)| {
                (bounds.center(), is_live.then_some(bounds))
            });
            let shadows = if probe.is_some() { lists.options.shadows } else { Shadows::Off };
            let options = ViewOptions {
                reflections: false,
                exposure: 0.0,
                display: Default::default(),
                shadows,
                ..lists.options
            };
            for side in sides {
                let (pitch, yaw) = SIDES[side as usize];
                let mut view =
                    std::mem::replace(&mut job.kept.probes.camera, View::new(Camera::default()));
                (view.camera, view.excluded, view.options) = (
                    Camera::from_angles(eye, pitch * FRAC_PI_2, yaw * FRAC_PI_2),
                    excluded,
                    options,
                );
                self.capture(job, view.cull(scene, [SIZE; 2]), number * 6 + side)?;
                job.kept.probes.camera = view;
            }
        }
        Ok(())
    }

    fn capture(&mut self, job: &mut Job, lists: &DrawLists, layer: u32) -> Result<(), Error> {
        let levels: Vec<_> = (0..LEVELS)
            .map(|level| {
                self.attachments.get(Role::ProbeLevel(level), [SIZE >> level; 2], job.format, 1)
            })
            .collect();
        self.draw_picture(
            job,
            lists,
            &Canvas {
                view: &levels[0],
                size: [SIZE; 2],
                scratch: Role::ProbeLevel(LEVELS),
                host: None,
            },
        )?;
        let Probes { view, blitter: Some(blitter), .. } = &job.kept.probes else { return Ok(()) };
        for (level, image) in (0..).zip(&levels) {
            let targets = [one_image(view.texture(), layer, level)]
                .into_iter()
                .chain(levels.get(level as usize + 1).cloned());
            targets.for_each(|target| blitter.copy(&self.device, job.encoder, image, &target));
        }
        Ok(())
    }
}
