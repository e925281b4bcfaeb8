//! Portal flow: follows sight from the camera's zone through the portals, narrowing a window on
//! the screen at each, after Luebke and Georges, *Portals and Mirrors* (1995). A zone that is
//! reached in several ways gets one window around them all.

use crate::blocks::SLACK;
use crate::zones::Zones;
use crate::{Aabb, Lens, Plane, PvsRow, Stats};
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

    fn of_view([min, max]: [Vec2; 2]) -> Self {
        let corners = [min, max, min.with_x(max.x), max.with_x(min.x)];
        corners.iter().fold(Self::EMPTY, |all, corner| all.with(corner.extend(-1.0).into()))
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
pub(crate) struct Outliner {
    eye: Vec3,
    to_scene: Mat3A,
    to_camera: Mat3A,
    whole_view: Window,
}

impl Outliner {
    pub fn new(camera: &Lens) -> Self {
        let to_scene = Mat3A::from_quat(camera.rotation);
        Self {
            eye: camera.eye,
            to_scene,
            to_camera: to_scene.transpose(),
            whole_view: Window::of_view(camera.window),
        }
    }

    /// A window's sides in the scene, facing inwards, less the diagonals, and the plane of the eye. Their normals are
    /// not of length one.
    pub fn planes(&self, window: &Window) -> [Plane; 5] {
        std::array::from_fn(|side| {
            let normal = [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0]]
                .get(side)
                .map_or(Vec3::NEG_Z, |&[x, y]| Vec3::new(x, y, window.0[0][side]));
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

/// What decides where sight can go in one frame.
pub(crate) struct Sight<'a, F> {
    pub zones: &'a Zones,
    pub lens: &'a Outliner,
    /// What the camera's cell may see.
    pub row: Option<PvsRow<'a>>,
    /// Takes a gate.
    pub is_shut: F,
}

/// A zone that sight reaches.
#[derive(Debug, Clone)]
pub(crate) struct Seen {
    pub zone: u32,
    pub window: Window,
    is_queued: bool,
    /// The outlines of its exits, once they have been worked out.
    outlines: Option<Range<usize>>,
}

/// The working memory of the flow. Its cost follows what is seen, not the size of the level.
#[derive(Debug, Clone, Default)]
pub(crate) struct Flow {
    pub seen: Vec<Seen>,
    /// For each zone, its place in `seen`; stale unless that entry names the zone.
    places: Vec<u32>,
    /// Each with the zone behind it.
    outlines: Vec<(Window, u32)>,
    queue: VecDeque<u32>,
}

impl Flow {
    fn place(&self, zone: u32) -> Option<usize> {
        Some(self.places[zone as usize] as usize)
            .filter(|&place| self.seen.get(place).is_some_and(|seen| seen.zone == zone))
    }

    pub fn has_reached(&self, zone: u32) -> bool {
        self.place(zone).is_some()
    }

    /// Starts a frame in which no zone is seen yet.
    pub fn clear(&mut self, zones: usize) {
        self.seen.clear();
        self.outlines.clear();
        self.places.resize(zones, 0);
    }

    /// Widens a zone's window, and returns its place if it needs to be followed on.
    pub fn reach(&mut self, zone: u32, window: Window) -> Option<u32> {
        let Some(place) = self.place(zone) else {
            self.places[zone as usize] = self.seen.len() as u32;
            self.seen.push(Seen { zone, window, is_queued: true, outlines: None });
            return Some(self.places[zone as usize]);
        };
        let seen = &mut self.seen[place];
        let wider = seen.window.union(window);
        let has_grown = std::mem::replace(&mut seen.window, wider) != wider;
        (has_grown && !std::mem::replace(&mut seen.is_queued, true)).then_some(place as u32)
    }

    /// Notes the exits of a zone that are open and in view, and returns where they went.
    fn project(
        &mut self,
        zone: u32,
        sight: &Sight<impl Fn(u32) -> bool>,
        stats: &mut Stats,
    ) -> Range<usize> {
        let Sight { zones, lens, row, is_shut } = sight;
        let first = self.outlines.len();
        for exit in zones.exits(zone) {
            let height = exit.plane.distance(lens.eye);
            let is_in_row =
                |row: PvsRow| zones.cells_behind(exit).iter().any(|&cell| row.has(cell));
            if height > SLACK {
                continue;
            } else if !row.is_none_or(is_in_row) {
                stats.portals_outside_pvs += 1;
            } else if exit.gate.is_some_and(is_shut) {
                stats.portals_shut += 1;
            } else {
                stats.portals_projected += 1;
                let corners = zones.corners(exit);
                let is_in_it = height > -IN_PORTAL
                    && Aabb::around(corners.iter().copied()).distance(lens.eye) < IN_PORTAL;
                let outline = if is_in_it { lens.whole_view } else { lens.outline(corners) };
                self.outlines.extend(
                    outline.intersection(lens.whole_view).map(|outline| (outline, exit.into)),
                );
            }
        }
        first..self.outlines.len()
    }

    /// Flows from some zones. What is seen ends up in the zones' order, which is that of their faces.
    pub fn run(&mut self, starts: &[u32], sight: &Sight<impl Fn(u32) -> bool>, stats: &mut Stats) {
        for &start in starts {
            let first = self.reach(start, sight.lens.whole_view);
            self.queue.extend(first);
        }
        while let Some(place) = self.queue.pop_front().map(|place| place as usize) {
            let Seen { zone, window, outlines, .. } = self.seen[place].clone();
            let outlines = outlines.unwrap_or_else(|| self.project(zone, sight, stats));
            self.seen[place] =
                Seen { zone, window, is_queued: false, outlines: Some(outlines.clone()) };
            for outline in outlines {
                let (outline, into) = self.outlines[outline];
                let next =
                    window.intersection(outline).and_then(|narrowed| self.reach(into, narrowed));
                self.queue.extend(next);
            }
        }
        self.seen.sort_unstable_by_key(|seen| seen.zone);
        (0..).zip(&self.seen).for_each(|(place, seen)| self.places[seen.zone as usize] = place);
    }
}
