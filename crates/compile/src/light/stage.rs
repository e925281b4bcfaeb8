//! The level as light meets it.

use super::facets::{self, Facet};
use super::points::Point;
use super::tracer::{Tracer, Viewer};
use super::{Lighting, Quality, Receiver, Shadow, smoothing};
use crate::{BareLevel, Progress};
use embrasure_scene::{Pvs, PvsRow};
use glam::Vec3;
use smallvec::SmallVec;

/// What every step of a bake reads.
pub(super) struct Stage<'a> {
    pub level: &'a BareLevel,
    pub lighting: &'a Lighting,
    pub quality: &'a Quality,
    pub progress: &'a Progress,
    pub facets: Vec<Facet>,
    /// All that casts shadows.
    pub tracer: Tracer,
    /// The sky faces alone.
    pub sky: Tracer,
    pvs: Option<&'a Pvs>,
    /// For each cell, if the PVS can tell.
    sees_sky: Option<Vec<bool>>,
}

fn cells_that_see_sky(level: &BareLevel, lighting: &Lighting, pvs: &Pvs) -> Option<Vec<bool>> {
    let is_sky = |face: &embrasure_scene::Face| lighting.coat(face.material).shadow == Shadow::Sky;
    // The faces of other parts are in no cell.
    if level.faces.iter().any(|face| face.part != 0 && is_sky(face)) {
        return None;
    }
    let has_sky = |cell: &embrasure_scene::Cell| {
        cell.faces.iter().filter_map(|&face| level.faces.get(face as usize)).any(is_sky)
    };
    let with_sky: Vec<bool> = level.cells.iter().map(has_sky).collect();
    let sees = |cell: u32| pvs.row(cell).cells().any(|seen| with_sky[seen as usize]);
    Some((0..level.cells.len() as u32).map(sees).collect())
}

impl<'a> Stage<'a> {
    pub fn new(
        level: &'a BareLevel,
        lighting: &'a Lighting,
        quality: &'a Quality,
        progress: &'a Progress,
    ) -> Self {
        let mut facets = facets::all(level, lighting);
        smoothing::smooth(&mut facets, lighting);
        let geometry = (&facets[..], &level.faces[..]);
        let pvs = level.pvs.as_ref().filter(|_| lighting.trusts_pvs);
        let (tracer, (sky, sees_sky)) = rayon::join(
            || Tracer::new(geometry, lighting, |shadow| shadow != Shadow::None),
            || {
                let sky = Tracer::new(geometry, lighting, |shadow| shadow == Shadow::Sky);
                (sky, pvs.and_then(|pvs| cells_that_see_sky(level, lighting, pvs)))
            },
        );
        Self { level, lighting, quality, progress, facets, tracer, sky, pvs, sees_sky }
    }

    #[inline]
    pub fn receiver(&self, material: u32) -> Receiver {
        self.lighting.coat(material).receiver.unwrap_or_default()
    }

    pub fn viewer(&self, facet: &Facet) -> Viewer {
        Viewer { part: facet.part, channels: self.lighting.coat(facet.material).channels }
    }

    /// Whether a facet closes something in, so that what sees its back is inside that.
    pub fn is_skin(&self, facet: u32) -> bool {
        let material = self.facets[facet as usize].material;
        self.lighting.coat(material).holes.is_none() && !self.receiver(material).two_sided
    }

    pub fn cell_at(&self, point: Vec3) -> Option<u32> {
        self.level.tree.leaf_at(point).cell
    }

    /// What the points' cells may see; none if that may be anything.
    pub fn seen_from(&self, points: &[Point]) -> Option<SmallVec<PvsRow<'a>, 16>> {
        let pvs = self.pvs?;
        let mut cells: SmallVec<u32, 64> =
            points.iter().map(|point| point.cell).collect::<Option<_>>()?;
        cells.sort_unstable();
        cells.dedup();
        Some(cells.into_iter().map(|cell| pvs.row(cell)).collect())
    }

    pub fn may_see_sky(&self, point: &Point) -> bool {
        self.sees_sky.as_ref().zip(point.cell).is_none_or(|(sees, cell)| sees[cell as usize])
    }

    /// Light as it is stored: within its limits, and with the level's gamma.
    pub fn graded(&self, light: Vec3) -> Vec3 {
        const FULL: f32 = 255.0 / 128.0;
        let light = light.max(Vec3::ZERO);
        let light =
            light / (light.max_element() / self.lighting.maximum.clamp(1e-3, FULL)).max(1.0);
        if self.lighting.gamma == 1.0 {
            light
        } else {
            (light / FULL).powf(self.lighting.gamma.recip()) * FULL
        }
    }
}
