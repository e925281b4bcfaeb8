//! Lines and triangles, gathered in clip space.

use embrasure::glam::{Mat4, UVec2, Vec2, Vec3, Vec4};
use embrasure::{Aabb, Lens};

/// sRGB and opacity.
pub type Color = [u8; 4];

/// What lies on a surface is drawn this much nearer, so that it shows.
const DEPTH_BIAS: f32 = 1.01;
const BOLD_PIXELS: f32 = 4.0;
/// More lines than this would fill every pixel, and no longer fit a buffer.
const MOST_LINES: usize = 4_000_000;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Vertex {
    clip: [f32; 4],
    color: Color,
}

fn vertex(clip: Vec4, color: Color) -> Vertex {
    Vertex { clip: clip.into(), color }
}

pub struct Sketch {
    /// Two vertices each.
    pub lines: Vec<Vertex>,
    /// Three each, drawn after the lines.
    pub triangles: Vec<Vertex>,
    /// In pixels.
    pub size: Vec2,
    eye: Vec3,
    near: f32,
    clip_from_relative: Mat4,
}

impl Sketch {
    pub fn new(lens: &Lens) -> Self {
        Self {
            lines: Vec::new(),
            triangles: Vec::new(),
            size: UVec2::from(lens.size).as_vec2(),
            eye: lens.eye,
            near: lens.near,
            clip_from_relative: Mat4::from_scale(Vec3::new(1.0, 1.0, DEPTH_BIAS))
                * lens.clip_from_relative(),
        }
    }

    /// `w` is 1 for a position and 0 for a direction.
    fn clip(&self, place: Vec4) -> Vec4 {
        self.clip_from_relative * (place - self.eye.extend(0.0) * place.w)
    }

    /// A thin line that walls hide. An end whose `w` is 0 is infinitely far away.
    pub fn line(&mut self, ends: [Vec4; 2], color: Color) {
        if self.lines.len() < MOST_LINES * 2 {
            self.lines.extend(ends.map(|end| vertex(self.clip(end), color)));
        }
    }

    pub fn outline(&mut self, corners: &[Vec3], color: Color) {
        for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            self.line([from.extend(1.0), to.extend(1.0)], color);
        }
    }

    pub fn cuboid(&mut self, bounds: Aabb, color: Color) {
        if !bounds.is_valid() {
            return;
        }
        for corner in bounds.corners() {
            for axis in (0..3).filter(|&axis| corner[axis] < bounds.max[axis]) {
                let mut end = corner;
                end[axis] = bounds.max[axis];
                self.line([corner.extend(1.0), end.extend(1.0)], color);
            }
        }
    }

    /// A triangle that walls hide.
    pub fn tint(&mut self, corners: [Vec3; 3], color: Color) {
        self.triangles.extend(corners.map(|corner| vertex(self.clip(corner.extend(1.0)), color)));
    }

    /// A wide line, which shows faintly through walls.
    pub fn bold_line(&mut self, ends: [Vec3; 2], color: Color) {
        let ([a, b], nearest) = (ends.map(|end| self.clip(end.extend(1.0))), self.near * 2.0);
        if a.w.max(b.w) <= nearest {
            return;
        }
        let ahead = |end: Vec4, other: Vec4| {
            if end.w < nearest {
                end.lerp(other, (nearest - end.w) / (other.w - end.w))
            } else {
                end
            }
        };
        let [a, b] = [ahead(a, b), ahead(b, a)];
        let along = (b.truncate().truncate() / b.w - a.truncate().truncate() / a.w) * self.size;
        let aside =
            (along.perp().normalize_or_zero() * BOLD_PIXELS / self.size).extend(0.0).extend(0.0);
        let corners = [(a, -1.0), (a, 1.0), (b, 1.0), (a, -1.0), (b, 1.0), (b, -1.0)]
            .map(|(end, side)| end + aside * end.w * side);
        let faint = [color[0], color[1], color[2], 80];
        self.triangles.extend(corners.map(|corner| vertex(corner.with_z(corner.w * 0.999), faint)));
        self.triangles.extend(corners.map(|corner| vertex(corner, color)));
    }

    /// A triangle in front of everything, in pixels from the top left corner.
    pub fn flat(&mut self, corners: [Vec2; 3], color: Color) {
        let clip = |pixel: Vec2| {
            ((pixel / self.size * 2.0 - 1.0) * Vec2::new(1.0, -1.0)).extend(1.0).extend(1.0)
        };
        self.triangles.extend(corners.map(|corner| vertex(clip(corner), color)));
    }
}
