//! Sweeps a point, box or ball against one convex solid, in double precision.

use crate::convex::{self, DPlane, ROUNDING};
use crate::{Aabb, Shape};
use glam::{DAffine3, DVec3};

/// A convex solid, or a triangle as one of no thickness.
#[derive(Debug, Clone)]
pub(crate) struct Hull {
    /// Each with the material of that side.
    planes: Vec<(DPlane, Option<u32>)>,
    edges: Vec<[DVec3; 2]>,
}

/// Where a sweep meets a hull.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Contact {
    pub fraction: f64,
    pub normal: DVec3,
    pub material: Option<u32>,
    pub started_inside: bool,
}

const SKIN: f64 = Shape::SKIN as f64;
/// Metres of overlap that still count as touching, so that a shape may be placed right on a floor.
const TOUCHING: f64 = SKIN / 8.0;

/// Metres within which a ray counts as in a plane. It covers the rounding of planes to `f32`, so
/// that no ray slips through the seam between two hulls.
const SEAM: f64 = 1e-5;

impl Contact {
    fn at_start((plane, material): (DPlane, Option<u32>), started_inside: bool) -> Self {
        Self { fraction: 0.0, normal: plane.normal, material, started_inside }
    }
}

impl Hull {
    pub fn of_planes(mut planes: Vec<(DPlane, Option<u32>)>) -> Self {
        let bare: Vec<DPlane> = planes.iter().map(|(plane, _)| *plane).collect();
        let sides: Vec<_> = convex::sides(&bare).collect();
        let mut has_side = sides.iter().map(Option::is_some);
        planes.retain(|_| has_side.next() == Some(true));
        // Two sides share each edge, and run along it in opposite directions.
        let is_forward = |(from, to): &(DVec3, DVec3)| {
            (to - from).dot(DVec3::new(0.5377, 0.6843, 0.4926)) > -ROUNDING
        };
        let edges = sides
            .iter()
            .flatten()
            .flat_map(|side| side.edges())
            .filter(is_forward)
            .map(|(from, to)| [from, to])
            .collect();
        Self { planes, edges }
    }

    pub fn of_triangle([a, b, c]: [DVec3; 3], material: u32) -> Option<Self> {
        let (front, edges) = (DPlane::from_points([a, b, c])?, vec![[a, b], [b, c], [c, a]]);
        let rim =
            edges.iter().map(|&[from, to]| DPlane::from_points([from, to, from + front.normal]));
        let planes = [Some(front), Some(front.flipped())]
            .into_iter()
            .chain(rim)
            .map(|plane| Some((plane?, Some(material))));
        Some(Self { planes: planes.collect::<Option<_>>()?, edges })
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.edges.as_flattened().iter().map(|corner| corner.as_vec3()))
            .grown(Shape::SKIN)
    }

    pub fn holds(&self, point: DVec3, margin: f64) -> bool {
        self.planes.iter().all(|(plane, _)| plane.distance(point) <= margin)
    }

    pub fn transformed(&self, transform: &DAffine3) -> Self {
        let for_normals = transform.matrix3.inverse().transpose();
        let plane = |&(plane, material): &(DPlane, Option<u32>)| {
            let normal = (for_normals * plane.normal).normalize();
            (
                DPlane {
                    normal,
                    offset: normal.dot(transform.transform_point3(plane.normal * plane.offset)),
                },
                material,
            )
        };
        let edges = self.edges.iter().map(|edge| edge.map(|end| transform.transform_point3(end)));
        Self { planes: self.planes.iter().map(plane).collect(), edges: edges.collect() }
    }

    pub fn sweep(&self, shape: Shape, from: DVec3, to: DVec3) -> Option<Contact> {
        match shape {
            Shape::Point => self.cast_ray(from, to),
            Shape::Sphere(radius) => self.sweep_ball(radius.into(), from, to),
            Shape::Box(half_size) => {
                let grown = |(plane, material): (DPlane, _)| {
                    (
                        DPlane {
                            offset: plane.offset + plane.normal.abs().dot(half_size.as_dvec3()),
                            ..plane
                        },
                        material,
                    )
                };
                clip(self.planes.iter().copied().chain(self.bevels()).map(grown), from, to)
            }
        }
    }

    /// With the hull's own, these are all the planes that can separate it from an upright box.
    fn bevels(&self) -> impl Iterator<Item = (DPlane, Option<u32>)> {
        let crossed = self
            .edges
            .iter()
            .flat_map(|&[from, to]| DVec3::AXES.map(|axis| (to - from).normalize().cross(axis)));
        let slanted = crossed
            .filter(|normal| normal.length() > 1e-6)
            .map(DVec3::normalize)
            .filter(|normal| normal.abs().max_element() < 1.0);
        DVec3::AXES.into_iter().chain(slanted).flat_map(|normal| {
            let heights = self.edges.as_flattened().iter().map(|corner| corner.dot(normal));
            let (low, high) = heights
                .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), height| {
                    (height.min(low), height.max(high))
                });
            [
                (DPlane { normal, offset: high }, None),
                (DPlane { normal: -normal, offset: -low }, None),
            ]
        })
    }

    /// The plane that touches the hull where it is nearest to the point.
    fn tangent(&self, point: DVec3) -> Option<(DPlane, Option<u32>)> {
        let &(face, material) = self
            .planes
            .iter()
            .max_by(|a, b| a.0.distance(point).total_cmp(&b.0.distance(point)))?;
        let foot = point - face.normal * face.distance(point).max(0.0);
        if self.planes.iter().all(|(plane, _)| plane.distance(foot) <= ROUNDING) {
            return Some((face, material));
        }
        let on_edge = |&[from, to]: &[DVec3; 2]| {
            from.lerp(
                to,
                ((point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE))
                    .clamp(0.0, 1.0),
            )
        };
        let nearest = self
            .edges
            .iter()
            .map(on_edge)
            .min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)))?;
        let normal = (point - nearest).normalize_or(face.normal);
        Some((DPlane { normal, offset: normal.dot(nearest) }, material))
    }

    fn cast_ray(&self, from: DVec3, to: DVec3) -> Option<Contact> {
        let (mut entered, mut leave, mut touches) = (None::<Contact>, 1.0_f64, false);
        for &(plane, material) in &self.planes {
            let (start, end) = (plane.distance(from), plane.distance(to));
            touches |= start >= -SEAM;
            if end > SEAM {
                (start < -SEAM).then_some(())?;
                leave = leave.min((start - SEAM) / (start - end));
            } else if start >= -SEAM && start.max(-end) > SEAM {
                let fraction = (start / (start - end)).clamp(0.0, 1.0);
                entered = entered
                    .filter(|last| last.fraction >= fraction)
                    .or(Some(Contact { fraction, ..Contact::at_start((plane, material), false) }));
            }
        }
        if touches {
            entered.filter(|contact| contact.fraction <= leave)
        } else {
            Some(Contact::at_start(self.tangent(from)?, true))
        }
    }

    /// Where a point that moves towards the hull first comes within `distance` of it. That distance
    /// is convex along a line, so stepping to each tangent plane in turn never overshoots.
    fn approach(&self, distance: f64, from: DVec3, to: DVec3) -> Option<Contact> {
        let (mut fraction, mut side) = (0.0, self.tangent(from)?);
        for _ in 0..64 {
            let (start, end) = (side.0.distance(from) - distance, side.0.distance(to) - distance);
            if end >= start.min(0.0) {
                return None;
            }
            if start + (end - start) * fraction <= SKIN / 16.0 {
                break;
            }
            fraction = start / (start - end);
            side = self.tangent(from.lerp(to, fraction))?;
        }
        Some(Contact { fraction, ..Contact::at_start(side, false) })
    }

    /// Keeps the same distances as [`clip`].
    fn sweep_ball(&self, radius: f64, from: DVec3, to: DVec3) -> Option<Contact> {
        let nearest = self.tangent(from)?;
        if nearest.0.distance(from) < radius - TOUCHING {
            return Some(Contact::at_start(nearest, true));
        }
        let hit = self.approach(radius + SKIN / 2.0, from, to)?;
        Some(Contact {
            fraction: self.approach(radius + SKIN, from, to).map_or(0.0, |stop| stop.fraction),
            ..hit
        })
    }
}

/// Sweeps a point against the space behind the planes. It hits on coming within half the skin, and
/// stops a whole skin away, so that it can then slide along without hitting again.
fn clip(
    planes: impl Iterator<Item = (DPlane, Option<u32>)>,
    from: DVec3,
    to: DVec3,
) -> Option<Contact> {
    let (mut enter, mut leave) = (f64::NEG_INFINITY, 1.0_f64);
    // The plane entered last; and the one that the start is furthest in front of.
    let (mut entered, mut nearest) = (None, None::<(f64, Contact)>);
    for side @ (plane, _) in planes {
        let (start, end) = (plane.distance(from), plane.distance(to));
        if start >= -TOUCHING && end >= start.min(SKIN / 2.0) {
            return None;
        }
        let (contact, crossing) =
            (Contact::at_start(side, start < -TOUCHING), (start - SKIN / 2.0) / (start - end));
        if start > SKIN / 2.0 && crossing > enter + ROUNDING {
            (enter, entered) = (
                crossing,
                Some(Contact { fraction: ((start - SKIN) / (start - end)).max(0.0), ..contact }),
            );
        } else if end > start {
            leave = leave.min(crossing);
        }
        if nearest.is_none_or(|(height, _)| start > height + ROUNDING) {
            nearest = Some((start, contact));
        }
    }
    (enter <= leave).then_some(entered.or(nearest.map(|(_, contact)| contact))?)
}
