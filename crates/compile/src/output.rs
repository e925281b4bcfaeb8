//! What a compile gives back.

use crate::{Error, Lighting, Options, Progress, light, visibility};
use embrasure_scene::{
    Cell, Face, Invalid, LevelData, LightGrid, Material, Model, ModelData, Portal, Pvs, Solid,
    Texture, Tree,
};
use glam::DVec3;

/// A compiled level that has no materials yet. Its fields are those of [`LevelData`].
#[derive(Debug, Clone, Default, PartialEq)]
pub struct BareLevel {
    /// What is drawn. Until light is baked, vertex colours shade each face by its direction.
    pub faces: Vec<Face>,
    /// The tree of the structural brushes.
    pub tree: Tree,
    /// Its open leaves.
    pub cells: Vec<Cell>,
    /// The openings between them that can be seen through.
    pub portals: Vec<Portal>,
    /// What each cell may see.
    pub pvs: Option<Pvs>,
    /// The brushes' volumes.
    pub solids: Vec<Solid>,
    /// The faces whose triangles stop traces.
    pub solid_faces: Vec<u32>,
    /// Whether the outside was filled.
    pub sealed: bool,
    /// Its baked light.
    pub light: Option<Baked>,
}

/// Baked light.
#[derive(Debug, Clone, PartialEq)]
pub struct Baked {
    /// What the faces' lightmap coordinates point into. A vertex's unused light styles are 255.
    pub lightmap: Texture,
    /// The light for objects.
    pub grid: LightGrid,
}

/// What went into a bake.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct BakeSummary {
    /// How long it took.
    pub seconds: f64,
    /// The texels of all faces, for one light style.
    pub texels: usize,
    /// The points at which light was measured. Faces that touch in one plane share theirs.
    pub samples: usize,
    /// Above 1, texels are this many times as large as was asked, to keep within their limit.
    pub texel_growth: f32,
}

impl BareLevel {
    /// Computes the PVS, if it is sealed and has none yet. Returns the seconds that took.
    pub fn add_visibility(&mut self, progress: &Progress) -> Result<f64, Error> {
        if !self.sealed || self.pvs.is_some() {
            return Ok(0.0);
        }
        let start = std::time::Instant::now();
        self.pvs = Some(visibility(self.cells.len(), &self.portals, progress)?);
        Ok(start.elapsed().as_secs_f64())
    }

    /// Bakes lightmaps and a light grid, in place of any that it has. It is quicker with a PVS. The
    /// level is left as it was if this fails.
    pub fn add_light(
        &mut self,
        lighting: &Lighting,
        options: &Options,
        progress: &Progress,
    ) -> Result<BakeSummary, Error> {
        light::bake(self, lighting, options, progress)
    }

    /// Adds the materials that the sides refer to, and their textures. If light is baked, the
    /// materials that take light are made to show it.
    pub fn with_materials(
        self,
        mut materials: Vec<Material>,
        textures: Vec<Texture>,
    ) -> Result<LevelData, Invalid> {
        let Self { mut faces, tree, cells, portals, pvs, solids, solid_faces, sealed, light } =
            self;
        let (lightmap, light_grid) = light.map(|light| (light.lightmap, light.grid)).unzip();
        if let Some(lightmap) = &lightmap {
            light::materials::apply(lightmap, &mut faces, &mut materials);
        }
        let model =
            Model::new(ModelData { faces, materials, textures, lightmap, ..ModelData::default() })?;
        Ok(LevelData {
            tree,
            cells,
            portals,
            pvs,
            solids,
            solid_faces,
            sealed,
            light_grid,
            ..LevelData::new(model)
        })
    }
}

/// A way from an occupant to the outside.
#[derive(Debug, Clone, PartialEq)]
pub struct Leak {
    /// Its place in the source's occupants.
    pub occupant: usize,
    /// Points from the occupant outwards, with nothing solid between one and the next.
    pub trail: Vec<DVec3>,
}

/// A brush that was left out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SkippedBrush {
    /// Its place in the source's brushes.
    pub brush: usize,
    /// What is wrong, to follow the words "the brush".
    pub reason: &'static str,
}

/// How long each stage took.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Seconds {
    /// From brushes to faces, tree and portals.
    pub bsp: f64,
    /// The PVS.
    pub vis: f64,
    /// Lightmaps and the light grid.
    pub light: f64,
}

/// The result of [`compile`](crate::compile).
#[derive(Debug, Clone)]
pub struct Compiled {
    /// The level.
    pub level: BareLevel,
    /// Why it is not sealed. A level with no occupant in open space is not sealed and has no leak.
    pub leak: Option<Leak>,
    /// Brushes that were left out.
    pub skipped: Vec<SkippedBrush>,
    /// Places in the occupants: those that are inside structural brushes.
    pub buried: Vec<usize>,
    /// How long it took.
    pub seconds: Seconds,
}
