//! Keeps a record of each object on the GPU. One is sent only when it is drawn and has changed.

use crate::buffers::{buffer, grow};
use crate::layouts::{bind_group, stretch};
use crate::renderer::Job;
use crate::{Error, Renderer};
use bytemuck::{Pod, Zeroable};
use embrasure_scene::{DrawLists, DrawSource, Instance, Object, Scene};
use glam::{Affine3A, Mat4, Vec4};
use rustc_hash::FxHashMap;

/// As many as one dispatch can write, with room to spare.
const CHANGES_AT_ONCE: usize = 1 << 16;

type Rows = [Vec4; 3];

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Record {
    rows: Rows,
    tint: [u8; 4],
    numbers: u32,
    light: [u8; 8],
}

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Change {
    place: [u32; 4],
    record: Record,
}

/// The records of one scene, by the numbers of instances. The world needs none.
#[derive(Debug)]
pub(crate) struct Records {
    pub buffer: wgpu::Buffer,
    /// For each record, the stamp that its object had when it was sent.
    stamps: Vec<u32>,
}

#[derive(Debug, Default)]
pub(crate) struct Scatter {
    pipeline: Option<wgpu::ComputePipeline>,
    changes: Vec<Change>,
    joints: Vec<Rows>,
    /// By slot: where a posed object's joints start in this picture.
    first_joints: FxHashMap<u32, u32>,
}

fn rows(transform: &Affine3A) -> Rows {
    let matrix = Mat4::from(*transform).transpose();
    [matrix.x_axis, matrix.y_axis, matrix.z_axis]
}

impl Change {
    fn new(scene: &Scene, slot: u32, object: &Object, first_joint: u32) -> Self {
        let level =
            scene.level().filter(|level| level.light_grid.is_some() && level.model != object.model);
        let light = level.and_then(|level| level.light_at(object.bounds().center()));
        let numbers = first_joint << 8 | u32::from(object.frame);
        let record = Record {
            rows: rows(&object.transform),
            tint: object.tint,
            numbers,
            light: light.map_or([0; 8], |light| light.to_bytes()),
        };
        Self { place: [slot + 1, 0, 0, 0], record }
    }
}

impl Records {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { buffer: buffer(device, 1024, wgpu::BufferUsages::STORAGE), stamps: Vec::new() }
    }
}

impl Renderer {
    /// Sends the joints of a picture's objects, and the records that are out of date.
    pub(crate) fn send_objects(&mut self, job: &mut Job, lists: &DrawLists) -> Result<(), Error> {
        let (scene, records) = (job.scene, &mut job.kept.records);
        let Scatter { pipeline, changes, joints, first_joints } = &mut self.scatter;
        Error::check_limit("objects", scene.object_slots() as u64, Instance::SLOTS as u64)?;
        let count = scene.object_slots() + 1;
        if grow(
            &self.device,
            &mut records.buffer,
            "the bytes of all objects",
            (count * size_of::<Record>()) as u64,
        )? {
            records.stamps.clear();
        }
        changes.clear();
        joints.clear();
        first_joints.clear();
        records.stamps.resize(count, 0);

        let posed = lists
            .draws()
            .chain(&lists.casters)
            .filter(|draw| matches!(draw.source, DrawSource::Objects { posed: true, .. }));
        for slot in posed
            .flat_map(|draw| draw.instances.clone())
            .filter_map(|instance| lists.instances[instance as usize].slot())
        {
            let (_, object) = scene.object_in_slot(slot).ok_or(Error::StaleLists)?;
            first_joints.entry(slot).or_insert_with(|| {
                let (first, given) =
                    (joints.len() as u32, object.pose.iter().flat_map(|pose| pose.joints()));
                joints.extend(
                    given
                        .chain(std::iter::repeat(&Affine3A::IDENTITY))
                        .take(object.model.joints())
                        .map(rows),
                );
                changes.push(Change::new(scene, slot, object, first));
                records.stamps[slot as usize + 1] = scene.stamp(slot);
                first
            });
        }
        for slot in lists.instances.iter().filter_map(|instance| instance.slot()) {
            let stamp = scene.stamp(slot);
            if std::mem::replace(
                records.stamps.get_mut(slot as usize + 1).ok_or(Error::StaleLists)?,
                stamp,
            ) != stamp
            {
                changes.push(Change::new(
                    scene,
                    slot,
                    scene.object_in_slot(slot).ok_or(Error::StaleLists)?.1,
                    0,
                ));
            }
        }
        Error::check_limit("the joints in view", joints.len() as u64, 1 << 24)?;
        self.sender.send(job.encoder, &mut self.buffers.joints, joints)?;
        job.stats.objects_sent += changes.len() as u32;

        for changes in changes.chunks(CHANGES_AT_ONCE) {
            let pipeline = pipeline.get_or_insert_with(|| {
                self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label: Some("scatter"),
                    layout: None,
                    module: &crate::pipelines::module(
                        &self.device,
                        embrasure_shaders::SCATTER,
                        &["scatter"],
                    ),
                    entry_point: None,
                    compilation_options: Default::default(),
                    cache: None,
                })
            });
            self.sender.send(job.encoder, &mut self.buffers.changes, changes)?;
            let resources = [
                stretch(&self.buffers.changes, 0, size_of_val(changes)),
                records.buffer.as_entire_binding(),
            ];
            let mut pass = job.encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(pipeline);
            pass.set_bind_group(
                0,
                &bind_group(&self.device, &pipeline.get_bind_group_layout(0), resources),
                &[],
            );
            pass.dispatch_workgroups(changes.len().div_ceil(64) as u32, 1, 1);
        }
        Ok(())
    }
}

#[cfg(test)]
#[test]
fn fields_lie_where_wgsl_expects_them() {
    crate::uniforms::same_layout!("Object", Record, rows, tint, numbers, light);
}
