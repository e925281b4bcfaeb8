//! Between the scene and the pixels of one picture.

use crate::{Aabb, Camera, Plane};
use glam::{Mat3, Mat4, Quat, UVec2, Vec2, Vec3, Vec4};

/// Pixels of a picture, counted from its top left corner.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Rect {
    /// The first column and row.
    pub min: UVec2,
    /// The column and row after the last.
    pub max: UVec2,
}

impl Rect {
    /// All of a picture.
    pub fn of_size(size: [u32; 2]) -> Self {
        Self { min: UVec2::ZERO, max: size.into() }
    }

    /// Its width and height.
    pub fn size(self) -> [u32; 2] {
        self.max.saturating_sub(self.min).into()
    }

    /// The pixels that are in both, if there are any.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let both = Self { min: self.min.max(other.min), max: self.max.min(other.max) };
        both.min.cmplt(both.max).all().then_some(both)
    }

    /// The smallest one around both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

/// A camera fitted to a picture.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Lens {
    /// Position in metres.
    pub eye: Vec3,
    /// With no rotation it looks along -Z, with +Y up.
    pub rotation: Quat,
    /// The picture's bottom left and top right corners, one metre ahead.
    pub window: [Vec2; 2],
    /// Metres to the near plane.
    pub near: f32,
    /// The picture's width and height in pixels.
    pub size: [u32; 2],
    /// For a view through a mirror: takes the place of the near plane.
    pub mirror: Option<Plane>,
}

impl Lens {
    /// The camera's view of a picture of `size` pixels.
    pub fn new(camera: &Camera, size: [u32; 2]) -> Self {
        let size = size.map(|side| side.max(1));
        let half = Vec2::new(1.0, size[1] as f32 / size[0] as f32) * (camera.fov * 0.5).tan();
        let Camera { eye, rotation, near, .. } = *camera;
        Self { eye, rotation, window: [-half, half], near, size, mirror: None }
    }

    /// The direction of view.
    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// The metres that a pixel covers, one metre ahead.
    pub fn pixel_size(&self) -> f32 {
        (self.window[1].x - self.window[0].x) / self.size[0] as f32
    }

    /// The direction, of length one, through a place in the picture. The middle of the top left
    /// pixel is (0.5, 0.5).
    pub fn ray(&self, pixel: Vec2) -> Vec3 {
        self.rotation * self.in_window(pixel).extend(-1.0).normalize()
    }

    fn in_window(&self, pixel: Vec2) -> Vec2 {
        let ([min, max], share) = (self.window, pixel / UVec2::from(self.size).as_vec2());
        min + (max - min) * Vec2::new(share.x, 1.0 - share.y)
    }

    /// Metres to the farthest corner of the window.
    fn corner_distance(&self) -> f32 {
        self.window[0].abs().max(self.window[1].abs()).extend(1.0).length()
    }

    /// Takes a position *relative to the eye* to clip space, which keeps its precision far from
    /// the origin. Depth is 1 at the near plane and 0 at infinity.
    pub fn clip_from_relative(&self) -> Mat4 {
        let [min, max] = self.window;
        let (middle, half) = ((min + max) / 2.0, (max - min) / 2.0);
        let row = |x, y, z| (self.rotation * Vec3::new(x, y, z)).extend(0.0);
        let ahead = row(0.0, 0.0, -1.0);
        let depth = self.mirror.map_or(Vec4::W * self.near, |plane| {
            // Tilted, after Lengyel (2005), and scaled so that nothing in view goes below 0.
            ahead - plane.normal.extend(plane.distance(self.eye)) / self.corner_distance()
        });
        let [x, y] = [row(1.0, 0.0, middle.x) / half.x, row(0.0, 1.0, middle.y) / half.y];
        Mat4::from_cols(x, y, depth, ahead).transpose()
    }

    /// The four sides of the view and the near plane, facing inwards.
    pub fn frustum(&self) -> [Plane; 5] {
        let ([min, max], forward) = (self.window, self.forward());
        let side =
            |x, y, z| Plane::through(self.eye, self.rotation * Vec3::new(x, y, z).normalize());
        [
            side(1.0, 0.0, min.x),
            side(-1.0, 0.0, -max.x),
            side(0.0, 1.0, min.y),
            side(0.0, -1.0, -max.y),
            self.mirror.unwrap_or(Plane::through(self.eye + forward * self.near, forward)),
        ]
    }

    /// A box around the eye and all that lies before the near plane.
    pub(crate) fn near_box(&self) -> Aabb {
        Aabb::around([self.eye]).grown(self.near * self.corner_distance())
    }

    /// The pixels that the convex hull of at most eight points may cover.
    pub(crate) fn rect_around(&self, points: &[Vec3]) -> Option<Rect> {
        let (to_camera, nearest) = (Mat3::from_quat(self.rotation).transpose(), self.near * 0.5);
        let points: smallvec::SmallVec<Vec3, 8> =
            points.iter().map(|point| to_camera * (point - self.eye)).collect();
        let (mut min, mut max) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
        let mut add = |at: Vec2| (min, max) = (min.min(at), max.max(at));
        for ahead in points.iter().filter(|point| point.z <= -nearest) {
            add(ahead.truncate() / -ahead.z);
            for behind in points.iter().filter(|point| point.z > -nearest) {
                let crossing = ahead.lerp(*behind, (ahead.z + nearest) / (ahead.z - behind.z));
                add(crossing.truncate() / nearest);
            }
        }
        let [left, top] = [self.window[0].x, self.window[1].y];
        let pixel = |x: f32, y: f32| Vec2::new(x - left, top - y) / self.pixel_size();
        let (min, max) = (pixel(min.x, max.y).floor(), pixel(max.x, min.y).ceil());
        Rect { min: min.as_uvec2(), max: max.as_uvec2() }.intersection(Rect::of_size(self.size))
    }

    /// The view that some of its pixels have through a window, once `moved` has taken both elsewhere.
    pub(crate) fn through(&self, window: Plane, moved: &glam::Affine3A, pixels: Rect) -> Self {
        let [first, last] = [pixels.min, pixels.max].map(|at| self.in_window(at.as_vec2()));
        Self {
            eye: moved.transform_point3(self.eye),
            rotation: Quat::from_affine3a(moved) * self.rotation,
            window: [Vec2::new(first.x, last.y), Vec2::new(last.x, first.y)],
            near: self.near,
            size: pixels.size(),
            mirror: Some(window.flipped().moved(moved)),
        }
    }

    /// The view that some of its pixels have in a mirror. That picture is turned left to right,
    /// so that front faces keep their winding.
    pub(crate) fn reflected(&self, mirror: Plane, pixels: Rect) -> Self {
        let axis = |axis: Vec3| (self.rotation * axis).reflect(mirror.normal);
        let [first, last] = [pixels.min, pixels.max].map(|at| self.in_window(at.as_vec2()));
        Self {
            eye: self.eye - mirror.normal * 2.0 * mirror.distance(self.eye),
            rotation: Quat::from_rotation_axes(axis(Vec3::NEG_X), axis(Vec3::Y), axis(Vec3::Z)),
            window: [Vec2::new(-last.x, last.y), Vec2::new(-first.x, first.y)],
            near: self.near,
            size: pixels.size(),
            // Past rounding, but no more: a wall that meets the mirror is cut off by this much.
            mirror: Some(Plane { offset: mirror.offset + 1.0 / 16384.0, ..mirror }),
        }
    }
}
