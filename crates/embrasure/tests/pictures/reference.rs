//! A ray caster that tries every triangle, for pictures to be checked against.

use embrasure::glam::{Affine3A, EulerRot, Quat, Vec2, Vec3, Vec4};
use embrasure::image::RgbaImage;
use embrasure::*;
use fastrand::Rng;

pub struct Meeting<'a> {
    pub distance: f32,
    /// On the side that the ray comes from.
    pub normal: Vec3,
    pub is_front: bool,
    pub object: ObjectId,
    pub material: &'a Material,
}

struct Piece<'a> {
    object: ObjectId,
    material: &'a Material,
    bounds: Aabb,
    /// Fronts wind counter-clockwise, even under a mirroring transform.
    triangles: Vec<[Vec3; 3]>,
}

pub struct Reference<'a>(Vec<Piece<'a>>);

impl<'a> Reference<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let mut pieces = Vec::new();
        for (id, object) in scene.objects() {
            for face in object.model.faces().iter().filter(|face| face.part == object.part) {
                let is_mirrored = object.transform.matrix3.determinant() < 0.0;
                let all: Vec<_> = object
                    .triangles(face.indices.clone())
                    .map(|[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] })
                    .collect();
                pieces.extend(all.chunks(24).map(|triangles| Piece {
                    object: id,
                    material: &object.model.materials()[face.material as usize],
                    bounds: Aabb::around(triangles.as_flattened().iter().copied()),
                    triangles: triangles.to_vec(),
                }));
            }
        }
        Self(pieces)
    }

    /// Every triangle along a ray, nearest first.
    pub fn all(&self, from: Vec3, direction: Vec3) -> Vec<Meeting<'a>> {
        let mut all = Vec::new();
        let is_near = |piece: &&Piece| {
            (piece.bounds.center() - from).cross(direction).length_squared()
                <= piece.bounds.half_size().length_squared()
        };
        for piece in self.0.iter().filter(is_near) {
            for corners in &piece.triangles {
                let [a, b, c] = corners.map(|corner| corner - from);
                let sides = Vec3::new(
                    a.cross(b).dot(direction),
                    b.cross(c).dot(direction),
                    c.cross(a).dot(direction),
                );
                let normal = (b - a).cross(c - a).normalize();
                let (distance, is_front) =
                    (a.dot(normal) / direction.dot(normal), direction.dot(normal) < 0.0);
                if (sides.min_element() > 0.0 || sides.max_element() <= 0.0) && distance > 0.0 {
                    let normal = if is_front { normal } else { -normal };
                    all.push(Meeting {
                        distance,
                        normal,
                        is_front,
                        object: piece.object,
                        material: piece.material,
                    });
                }
            }
        }
        all.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        all
    }

    /// Those of [`all`](Self::all) that a camera would draw.
    pub fn seen(
        &self,
        from: Vec3,
        direction: Vec3,
    ) -> impl DoubleEndedIterator<Item = Meeting<'a>> + use<'a> {
        self.all(from, direction)
            .into_iter()
            .filter(|meeting| meeting.is_front || meeting.material.double_sided)
    }
}

/// The colours that a picture should have, from 0 to 1.
pub struct Expected {
    side: u32,
    colors: Vec<Vec3>,
}

impl Expected {
    /// `color` gets the direction through each pixel.
    pub fn new(camera: &Camera, side: u32, color: impl Fn(Vec3) -> Vec3) -> Self {
        let lens = Lens::new(camera, [side; 2]);
        let pixel = |number: u32| {
            color(lens.ray(Vec2::new((number % side) as f32, (number / side) as f32) + 0.5))
        };
        Self { side, colors: (0..side * side).map(pixel).collect() }
    }

    /// The pixels that are more than `tolerance` of 255 off.
    pub fn misses(&self, picture: &RgbaImage, tolerance: f32) -> Vec<[u32; 2]> {
        let pairs = picture.enumerate_pixels().zip(&self.colors);
        let is_off = |found: [u8; 4], expected: &Vec3| {
            (Vec3::from_slice(&found.map(f32::from)) - expected.min(Vec3::ONE) * 255.0)
                .abs()
                .max_element()
                > tolerance
        };
        pairs
            .filter(|((.., found), expected)| is_off(found.0, expected))
            .map(|((x, y, _), _)| [x, y])
            .collect()
    }

    /// Fails unless `least` of the pixels match, and then leaves both pictures to be looked at.
    #[track_caller]
    pub fn assert_share(&self, picture: &RgbaImage, (tolerance, least): (f32, f32), name: &str) {
        let share = 1.0 - self.misses(picture, tolerance).len() as f32 / self.colors.len() as f32;
        println!("{name}: {:.3}% match", share * 100.0);
        if share < least {
            self.leave(picture, name);
            panic!("{name}: only {share} of the pixels match");
        }
    }

    pub fn leave(&self, picture: &RgbaImage, name: &str) {
        let bytes = self
            .colors
            .iter()
            .flat_map(|color| (color.extend(1.0) * 255.0).as_u8vec4().to_array())
            .collect();
        for (image, kind) in [
            (picture, "actual"),
            (&RgbaImage::from_raw(self.side, self.side, bytes).unwrap(), "expected"),
        ] {
            image.save(format!("{}/{name}.{kind}.png", env!("CARGO_TARGET_TMPDIR"))).unwrap();
        }
    }
}

pub fn point(random: &mut Rng, reach: f32) -> Vec3 {
    (Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0) * reach
}

pub fn tumbled(random: &mut Rng, position: Vec3) -> Affine3A {
    let [x, y, z] = point(random, 3.2).to_array();
    Affine3A::from_rotation_translation(Quat::from_euler(EulerRot::XYZ, x, y, z), position)
}

pub fn gamma_scene() -> Scene {
    let mut scene = Scene::default();
    scene.color_space = ColorSpace::Gamma;
    scene
}

/// An unlit material, transparent if its alpha is below 1.
pub fn flat(color: impl Into<Vec4>) -> Material {
    let color = color.into();
    Material::from_stages([Stage {
        color,
        ..Stage::new(Source::White, if color.w < 1.0 { Blend::ALPHA } else { Blend::REPLACE })
    }])
}

pub fn matte() -> Material {
    Material {
        finish: Some(Finish::Phong { specular: Vec3::ZERO, shininess: 1.0 }),
        ..flat(Vec4::ONE)
    }
}

pub fn both_sides(material: Material) -> Material {
    Material { double_sided: true, ..material }
}

pub fn add(scene: &mut Scene, face: Face, material: Material, transform: Affine3A) -> ObjectId {
    scene.add_object(Object { transform, ..Object::new(&Model::single(face, material).unwrap()) })
}

pub fn at(position: impl Into<Vec3>) -> Affine3A {
    Affine3A::from_translation(position.into())
}

pub fn floor(side: f32) -> Face {
    shapes::rectangle(Vec3::X * side, Vec3::NEG_Z * side)
}

pub fn knot(size: f32) -> Face {
    let curve = |share: f32| {
        let [round, through] =
            [2.0, 3.0].map(|turns| Vec2::from_angle(share * turns * std::f32::consts::TAU));
        Vec3::new(round.x * (2.0 + through.x), through.y, round.y * (2.0 + through.x)) * size / 3.0
    };
    shapes::tube(curve, size * 0.16, 48, 6)
}
