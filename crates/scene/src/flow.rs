//! Portal flow: follows sight from the camera's cell through the portals, narrowing a window on
//! the screen at each, after Luebke and Georges, *Portals and Mirrors* (1995). A cell that is
//! reached in several ways gets one window around them all.

use crate::blocks::SLACK;
use crate::{Aabb, Camera, LevelData, Plane, Stats};
use glam::{Mat3A, Vec2, Vec3, Vec3A, Vec4};
use std::collections::VecDeque;
use std::ops::Range;

/// Metres ahead of the eye at which portals are cut off. It is not the near plane: a portal that
/// is closer than that still lets sight through.
const NEAREST: f32 = 1e-4;
/// Metres within which the eye counts as standing in a portal, whose outline then says nothing.
const IN_PORTAL: f32 = 1.0 / 64.0;

/// A part of the view, one metre ahead of the eye: the least `x`, `y`, `-x` and `-y`, then the
/// least `x + y`, `x - y` and their negatives. The diagonals follow slanted portals more closely.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Window([Vec4; 2]);

impl Window {
    const EMPTY: Self = Self([Vec4::INFINITY; 2]);
    const EVERYTHING: Self = Self([Vec4::NEG_INFINITY; 2]);
    const DIRECTIONS: [[f32; 2]; 8] = [
        [1.0, 0.0],
        [0.0, 1.0],
        [-1.0, 0.0],
        [0.0, -1.0],
        [1.0, 1.0],
        [1.0, -1.0],
        [-1.0, -1.0],
        [-1.0, 1.0],
    ];

    fn of_view(half_extent: Vec2) -> Self {
        Self([
            -half_extent.extend(half_extent.x).extend(half_extent.y),
            Vec4::splat(-half_extent.element_sum()),
        ])
    }

    /// `point` is in the camera's space, and ahead of it.
    fn with(self, point: Vec3A) -> Self {
        let [x, y, _] = (point / -point.z).to_array();
        self.union(Self([Vec4::new(x, y, -x, -y), Vec4::new(x + y, x - y, -x - y, y - x)]))
    }

    fn union(self, other: Self) -> Self {
        Self([self.0[0].min(other.0[0]), self.0[1].min(other.0[1])])
    }

    fn intersection(self, other: Self) -> Option<Self> {
        use glam::Vec4Swizzles;
        let both = [self.0[0].max(other.0[0]), self.0[1].max(other.0[1])];
        both.iter()
            .all(|least| (least + least.zwxy()).cmplt(Vec4::ZERO).all())
            .then_some(Self(both))
    }
}

/// Goes between the scene and the windows of one camera.
pub(crate) struct Lens {
    eye: Vec3,
    to_scene: Mat3A,
    to_camera: Mat3A,
    whole_view: Window,
}

impl Lens {
    pub fn new(camera: &Camera, aspect: f32) -> Self {
        let to_scene = Mat3A::from_quat(camera.rotation);
        Self {
            eye: camera.eye,
            to_scene,
            to_camera: to_scene.transpose(),
            whole_view: Window::of_view(camera.half_extent(aspect)),
        }
    }

    /// A window's sides in the scene, facing inwards, and the plane of the eye. Their normals are
    /// not of length one.
    pub fn planes(&self, window: &Window) -> [Plane; 9] {
        std::array::from_fn(|side| {
            let normal = Window::DIRECTIONS
                .get(side)
                .map_or(Vec3::NEG_Z, |&[x, y]| Vec3::new(x, y, window.0[side / 4][side % 4]));
            Plane::through(self.eye, self.to_scene * normal)
        })
    }

    /// The window around the part of a convex polygon that is ahead.
    fn outline(&self, corners: &[Vec3]) -> Window {
        let in_camera = |corner: Vec3| self.to_camera * Vec3A::from(corner - self.eye);
        let (mut window, mut last) = (Window::EMPTY, in_camera(corners[corners.len() - 1]));
        for next in corners.iter().copied().map(in_camera) {
            if (last.z < -NEAREST) != (next.z < -NEAREST) {
                window = window
                    .with(last.lerp(next, (last.z + NEAREST) / (last.z - next.z)).with_z(-NEAREST));
            }
            if next.z < -NEAREST {
                window = window.with(next);
            }
            last = next;
        }
        window
    }
}

/// One way through a portal.
#[derive(Debug, Clone)]
struct Exit {
    /// Faces the cell that it leads into.
    plane: Plane,
    into: u32,
    gate: Option<u32>,
    corners: Range<u32>,
}

/// A level's portals, grouped by the cell that they lead out of.
#[derive(Debug, Clone, Default)]
pub(crate) struct Exits {
    all: Vec<Exit>,
    first: Vec<u32>,
    corners: Vec<Vec3>,
}

impl Exits {
    pub fn new(level: &LevelData) -> Self {
        let mut gates = vec![None; level.portals.len()];
        for (number, gate) in (0..).zip(&level.gates) {
            gate.portals.iter().for_each(|&portal| gates[portal as usize] = Some(number));
        }
        let (mut exits, mut corners) = (Vec::with_capacity(level.portals.len() * 2), Vec::new());
        for (portal, gate) in level.portals.iter().zip(gates) {
            let (Some(plane), [back, front], first) =
                (portal.plane(), portal.cells, corners.len() as u32)
            else {
                continue;
            };
            corners.extend_from_slice(&portal.corners);
            let exit =
                |plane, into| Exit { plane, into, gate, corners: first..corners.len() as u32 };
            exits.extend([(back, exit(plane, front)), (front, exit(plane.flipped(), back))]);
        }
        exits.sort_by_key(|(from, _)| *from);
        let first = (0..=level.cells.len() as u32)
            .map(|cell| exits.partition_point(|(from, _)| *from < cell) as u32)
            .collect();
        Self { all: exits.into_iter().map(|(_, exit)| exit).collect(), first, corners }
    }

    fn of(&self, cell: u32) -> &[Exit] {
        &self.all[self.first[cell as usize] as usize..self.first[cell as usize + 1] as usize]
    }

    /// The cells that a portal leads to from this one.
    pub fn neighbours(&self, cell: u32) -> impl Iterator<Item = u32> {
        self.of(cell).iter().map(|exit| exit.into)
    }

    /// `height` is that of the eye over the exit's plane.
    fn outline(&self, exit: &Exit, height: f32, lens: &Lens) -> Window {
        let corners = &self.corners[exit.corners.start as usize..exit.corners.end as usize];
        let is_in_it = height > -IN_PORTAL
            && Aabb::around(corners.iter().copied()).distance(lens.eye) < IN_PORTAL;
        if is_in_it { Window::EVERYTHING } else { lens.outline(corners) }
    }
}

/// A cell that sight reaches.
#[derive(Debug, Clone)]
pub(crate) struct Seen {
    pub cell: u32,
    pub window: Window,
    is_queued: bool,
    /// Where the outlines of its exits start, once they have been worked out.
    outlines: Option<u32>,
}

/// The working memory of the flow. Its cost follows what is seen, not the size of the level.
#[derive(Debug, Clone, Default)]
pub(crate) struct Flow {
    pub seen: Vec<Seen>,
    /// For each cell, its place in `seen`; stale unless that entry names the cell.
    places: Vec<u32>,
    outlines: Vec<Window>,
    queue: VecDeque<u32>,
}

impl Flow {
    fn place(&self, cell: u32) -> Option<usize> {
        Some(self.places[cell as usize] as usize)
            .filter(|&place| self.seen.get(place).is_some_and(|seen| seen.cell == cell))
    }

    pub fn has_reached(&self, cell: u32) -> bool {
        self.place(cell).is_some()
    }

    /// Starts a frame in which no cell is seen yet.
    pub fn clear(&mut self, cells: usize) {
        self.seen.clear();
        self.outlines.clear();
        self.places.resize(cells, 0);
    }

    /// Widens a cell's window, and returns its place if it needs to be followed on.
    pub fn reach(&mut self, cell: u32, window: Window) -> Option<u32> {
        let Some(place) = self.place(cell) else {
            self.places[cell as usize] = self.seen.len() as u32;
            self.seen.push(Seen { cell, window, is_queued: true, outlines: None });
            return Some(self.places[cell as usize]);
        };
        let seen = &mut self.seen[place];
        let wider = seen.window.union(window);
        let has_grown = std::mem::replace(&mut seen.window, wider) != wider;
        (has_grown && !std::mem::replace(&mut seen.is_queued, true)).then_some(place as u32)
    }

    pub fn run(
        &mut self,
        level: &crate::Level,
        start: u32,
        lens: &Lens,
        is_shut: impl Fn(u32) -> bool,
        stats: &mut Stats,
    ) {
        let exits = &level.exits;
        let row = level.pvs.as_ref().map(|pvs| pvs.row(start));
        let first = self.reach(start, lens.whole_view);
        self.queue.extend(first);
        while let Some(place) = self.queue.pop_front() {
            let seen = &mut self.seen[place as usize];
            let (cell, window) = (seen.cell, seen.window);
            seen.is_queued = false;
            let first_outline = *seen.outlines.get_or_insert_with(|| {
                let outline = |exit: &Exit| {
                    let height = exit.plane.distance(lens.eye);
                    let is_in_pvs = || {
                        row.is_none_or(|row| {
                            row[exit.into as usize / 64] >> (exit.into % 64) & 1 == 1
                        })
                    };
                    let stopped_by = match () {
                        _ if height > SLACK => return Window::EMPTY,
                        _ if !is_in_pvs() => &mut stats.portals_outside_pvs,
                        _ if exit.gate.is_some_and(&is_shut) => &mut stats.portals_shut,
                        _ => {
                            stats.portals_projected += 1;
                            return exits.outline(exit, height, lens);
                        }
                    };
                    *stopped_by += 1;
                    Window::EMPTY
                };
                let first = self.outlines.len() as u32;
                self.outlines.extend(exits.of(cell).iter().map(outline));
                first
            });
            for (outline, exit) in (first_outline as usize..).zip(exits.of(cell)) {
                let next = window
                    .intersection(self.outlines[outline])
                    .and_then(|narrowed| self.reach(exit.into, narrowed));
                self.queue.extend(next);
            }
        }
    }
}
