//! Draws a frame, and over it the views that show why it is as it is.

mod map;
mod pipelines;
mod sketch;

use crate::cli::Show;
use crate::pick::Picked;
use crate::source::Subject;
use anyhow::Result;
use embrasure::glam::{Vec2, Vec3, Vec4};
use embrasure::{
    Camera, Canvas, DrawLists, FrameStats, GateState, Lens, LightKind, Technique, View, each_drawn,
    wgpu,
};
use pipelines::{DEPTH_FORMAT, Pipelines};
use sketch::{Color, Sketch};

const WHITE: Color = [255, 255, 255, 150];
const CYAN: Color = [40, 220, 255, 220];
const GREEN: Color = [60, 255, 90, 220];
const YELLOW: Color = [255, 220, 40, 220];
const VIOLET: Color = [220, 110, 255, 220];
const RED: Color = [255, 30, 30, 255];

/// What goes over a frame.
pub struct Overlay<'a> {
    pub show: &'a [Show],
    pub picked: Option<&'a Picked>,
}

/// What that needs on the GPU. It belongs to one device.
#[derive(Default)]
pub struct Painter {
    pipelines: Pipelines,
    depth: Option<wgpu::TextureView>,
}

impl Painter {
    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        subject: &Subject,
        view: &mut View,
        overlay: &Overlay,
    ) -> Result<FrameStats> {
        let has_lines = |show: &Show| {
            show.display().is_none() && (*show != Show::Leak || !subject.leak.is_empty())
        };
        if !overlay.show.iter().any(has_lines) && overlay.picked.is_none() && view.frozen.is_none()
        {
            return Ok(canvas.draw(&subject.scene, view)?);
        }
        let size = canvas.target.size;
        let fits =
            |depth: &wgpu::TextureView| [depth.texture().width(), depth.texture().height()] == size;
        let depth = match self.depth.take().filter(fits) {
            Some(depth) => depth,
            None => canvas.gpu.texture(size, DEPTH_FORMAT)?.create_view(&Default::default()),
        };
        let depth = self.depth.insert(depth);
        let drawn = canvas.draw_into(
            &canvas.target.clone().with_depth(depth.clone()),
            &subject.scene,
            view,
        )?;
        self.pipelines.draw(canvas, depth, &overlay.sketch(subject, view));
        Ok(drawn)
    }
}

impl Overlay<'_> {
    fn sketch(&self, subject: &Subject, view: &View) -> Sketch {
        let mut sketch = Sketch::new(&view.lists().lens);
        for show in self.show {
            match show {
                Show::Wireframe => {
                    each_drawn(&subject.scene, view.lists(), |id, object, indices| {
                        let color = if id.is_some() { GREEN } else { WHITE };
                        object
                            .triangles(indices)
                            .for_each(|corners| sketch.outline(&corners, color));
                    })
                }
                Show::Portals => portals(&mut sketch, subject, view),
                Show::Boxes => boxes(&mut sketch, subject, view),
                Show::Volumes => volumes(&mut sketch, view.lists()),
                Show::Leak => {
                    subject.leak.array_windows().for_each(|&leg| sketch.bold_line(leg, RED))
                }
                _ => {}
            }
        }
        for corners in self
            .picked
            .iter()
            .flat_map(|Picked { pick, .. }| pick.object.triangles(pick.face.indices.clone()))
        {
            sketch.tint(corners, [255, 150, 0, 70]);
        }
        if let Some(frozen) = &view.frozen {
            frustum(&mut sketch, frozen, view.lists().lens.size);
        }
        if self.show.contains(&Show::Map) {
            map::draw(&mut sketch, subject, view);
        }
        sketch
    }
}

/// Those of the cells that sight reached: cyan if it went through, and gates in green or red.
fn portals(sketch: &mut Sketch, Subject { level, scene, .. }: &Subject, view: &View) {
    for portal in &level.portals {
        match portal.cells.map(|cell| view.has_reached(level, cell)) {
            [true, true] => sketch.outline(&portal.corners, CYAN),
            [false, false] => {}
            _ => sketch.outline(&portal.corners, VIOLET),
        }
    }
    for (number, gate) in level.gates.iter().enumerate() {
        let is_in_place = |&door: &u32| {
            let object = scene.object(scene.brush_objects()[door as usize]);
            object.is_ok_and(|object| {
                object.transform == level.brush_objects[door as usize].transform
            })
        };
        let is_shut = match scene.gate(number) {
            Ok(GateState::Automatic) => {
                !gate.doors.is_empty() && gate.doors.iter().all(is_in_place)
            }
            state => state == Ok(GateState::Closed),
        };
        sketch.cuboid(gate.bounds, if is_shut { RED } else { GREEN });
    }
}

/// The tree's cells that sight reached, the leaves of the objects' index, and regions.
fn boxes(sketch: &mut Sketch, Subject { level, scene, .. }: &Subject, view: &View) {
    let cells = (0..).zip(&level.cells).filter(|(number, _)| view.has_reached(level, *number));
    cells.for_each(|(_, cell)| sketch.cuboid(cell.bounds, YELLOW));
    scene.index_regions().for_each(|bounds| sketch.cuboid(bounds, GREEN));
    scene.regions().for_each(|(_, region)| sketch.cuboid(region.bounds, VIOLET));
}

fn volumes(sketch: &mut Sketch, lists: &DrawLists) {
    for shadow in &lists.shadows {
        let Technique::Volumes { vertices, .. } = &shadow.technique else { continue };
        let light = lists.lights[shadow.light as usize].light;
        let place = |corner: Vec4| match light.kind {
            _ if corner.w != 0.0 => corner,
            LightKind::Sun => light.direction.extend(0.0),
            _ => (corner.truncate() - light.position).extend(0.0),
        };
        for corners in
            lists.volumes[vertices.start as usize..vertices.end as usize].as_chunks::<3>().0
        {
            let [a, b, c] = corners.map(place);
            [[a, b], [b, c], [c, a]].into_iter().for_each(|edge| sketch.line(edge, YELLOW));
        }
    }
}

/// The view of the camera that the culling is frozen at.
fn frustum(sketch: &mut Sketch, camera: &Camera, size: [u32; 2]) {
    let (lens, far) = (Lens::new(camera, size), Vec2::new(size[0] as f32, size[1] as f32));
    let rays = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|corner| lens.ray(corner * far));
    let ahead: [Vec3; 4] = rays.map(|ray| lens.eye + ray * 2.0);
    for (corner, ray) in rays.into_iter().enumerate() {
        sketch.line([ahead[corner].extend(1.0), ray.extend(0.0)], YELLOW);
        sketch.bold_line([lens.eye, ahead[corner]], YELLOW);
        sketch.bold_line([ahead[corner], ahead[(corner + 1) % 4]], YELLOW);
    }
}
