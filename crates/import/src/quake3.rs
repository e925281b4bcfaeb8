//! Quake 3 levels.

use crate::bsp_tree::{self, check_total};
use crate::images;
use crate::lighting::Lighting;
use crate::patches::{self, Patch};
use crate::scripts::{self, Scripts, Translator};
use crate::texture_list::TextureList;
use crate::{Cause, Report, entities, sprites};
use embrasure_compile::Atlas;
use embrasure_compile::{SolidLeaves, rebuild_portals};
use embrasure_formats::Files;
use embrasure_formats::quake3_bsp::{self as format, Bsp, LIGHTMAP_SIZE};
use embrasure_scene::{
    Aabb, BakedLight, Blend, Cell, Contents, Entity, Face, Leaf, Level, LevelData, LightGrid,
    Material, Model, ModelData, Pvs, Role, Solid, SolidSide, Source, Stage, Tree, Vertex,
    map_space,
};
use glam::{IVec3, UVec2, Vec2, Vec3, Vec3Swizzles};
use image::RgbImage;
use std::collections::HashMap;

const EYE_HEIGHT: f32 = 26.0;

/// `folder` is where lightmaps that are kept outside the file would be.
pub(crate) fn import(
    bytes: &[u8],
    folder: &str,
    files: &Files,
    report: &mut Report,
) -> Result<Level, Cause> {
    let mut bsp = Bsp::parse(bytes)?;
    check_total(bsp.faces.iter().map(|face| face.vertices.range().len()), "face vertices")?;
    check_total(bsp.faces.iter().map(|face| face.indices.range().len() / 3), "triangles")?;
    check_total(bsp.leaves.iter().map(|leaf| leaf.faces.range().len()), "leaf faces")?;
    let entities = entities::from_keys(std::mem::take(&mut bsp.entities));
    check_total(bsp.brushes.iter().map(|brush| brush.sides.range().len()), "brush sides")?;
    check_total(bsp.models.iter().map(|model| model.brushes.range().len()), "model brushes")?;
    let listed = bsp
        .leaves
        .iter()
        .filter(|leaf| leaf.cluster >= 0)
        .flat_map(|leaf| &bsp.leaf_faces[leaf.faces.range()]);
    let parts = bsp_tree::parts_of_faces(
        bsp.faces.len(),
        listed,
        bsp.models.iter().map(|model| model.faces.range()),
        &entities,
    )?;
    let lightmaps = Lightmaps::new(&bsp, folder, files)?;

    let scripts = Scripts::load(files, report);
    let mut textures = TextureList::default();
    let mut translator = Translator { textures: &mut textures, report };
    // Material 0 draws nothing.
    let (mut materials, mut known) = (vec![Material::default()], HashMap::new());
    let mut faces = geometry(&bsp, &lightmaps)?;
    for ((face, source), part) in faces.iter_mut().zip(&bsp.faces).zip(parts) {
        let entry = &bsp.shaders[source.shader as usize];
        let Some(part) = part.filter(|_| {
            !face.indices.is_empty() && entry.surface_flags & format::SURFACE_NO_DRAW == 0
        }) else {
            continue;
        };
        let lighting = lightmaps.lighting(source);
        let (number, shows_back) = *known.entry((source.shader, lighting)).or_insert_with(|| {
            let name = entry.name();
            let script = scripts.get(&name);
            materials.push(match script {
                // Scripts say for themselves whether vertex colours count.
                Some(script) if lighting == Lighting::Vertex => {
                    translator.material(script, Lighting::FullyBright)
                }
                Some(script) => translator.material(script, lighting),
                None => {
                    let image =
                        Source::texture(translator.textures.request(std::slice::from_ref(&name)));
                    Material {
                        name,
                        ..Material::from_stages([
                            Stage::new(image, Blend::REPLACE),
                            lighting.stage(),
                        ])
                    }
                }
            });
            (materials.len() as u32 - 1, script.is_some_and(scripts::shows_back))
        });
        (face.material, face.part) = (number, part);

        sprites::adapt(face, &materials[number as usize], shows_back);
    }

    // A brush side takes a material of its shader, made only for its name if no face has one.
    let mut of_shader: Vec<Option<u32>> = vec![None; bsp.shaders.len()];
    for (&(shader, _), &(number, _)) in &known {
        of_shader[shader as usize] = of_shader[shader as usize].max(Some(number));
    }
    let solids = solids(&bsp, |shader| {
        let entry = bsp.shaders.get(shader as usize)?;
        Some(*of_shader[shader as usize].get_or_insert_with(|| {
            let script = scripts
                .get(&entry.name())
                .filter(|_| entry.content_flags & format::CONTENTS_FOG != 0);
            let fog = script.and_then(scripts::fog);
            materials.push(Material { name: entry.name(), fog, ..Material::default() });
            materials.len() as u32 - 1
        }))
    });
    let is_solid = |face: &format::Face| {
        face.kind == format::Face::PATCH
            && bsp.shaders[face.shader as usize].content_flags & format::CONTENTS_SOLID != 0
    };
    let solid_faces = (0..)
        .zip(&bsp.faces)
        .filter(|(_, face)| is_solid(face))
        .map(|(number, _)| number)
        .collect();

    let textures = textures.finish(files, report)?;
    scripts::drop_idle_blends(&mut materials, &textures);
    let model = Model::new(ModelData {
        lods: Vec::new(),
        faces,
        materials,
        textures,
        lightmap: Some(lightmaps.atlas.finish()?),
    })?;
    let (tree, cells, pvs) = cells(&bsp)?;
    let mut data = LevelData {
        sealed: tree.is_closed(),
        tree,
        cells,
        pvs,
        solids,
        solid_faces,
        light_grid: light_grid(&bsp, entities.first()),
        ..LevelData::new(model)
    };
    rebuild_portals(&mut data, SolidLeaves::Structure)?;
    // Some levels list sky faces only in leaves that their own PVS hides. In no cell, they are never
    // culled by it, and the depth test makes them cheap.
    let is_sky =
        |face: u32| data.model.materials()[data.model.faces()[face as usize].material as usize].sky;
    data.cells.iter_mut().for_each(|cell| cell.faces.retain(|&face| !is_sky(face)));
    entities::scenery::add(&mut data, &entities, files, report);
    entities::finish(data, entities, EYE_HEIGHT, report)
}

/// Light is stored at a quarter of its strength. This returns it from 0 to 1, and keeps the hue of
/// what would be brighter, as the game does in a window.
fn light(stored: [u8; 3]) -> Vec3 {
    let color = Vec3::from(stored.map(f32::from)) * (4.0 / 255.0);
    color / color.max_element().max(1.0)
}

/// None if it does not have the size that the world calls for.
fn light_grid(bsp: &Bsp, world: Option<&Entity>) -> Option<LightGrid> {
    let step =
        world.and_then(|world| world.vector("gridsize")).unwrap_or(Vec3::new(64.0, 64.0, 128.0));
    let [first, last] =
        [(bsp.models[0].bounds[0] / step).ceil(), (bsp.models[0].bounds[1] / step).floor()];
    let size = (last - first + 1.0).as_uvec3();
    if size.as_dvec3().element_product() != bsp.light_grid.len() as f64 {
        return None;
    }
    // The scene's y is the map's z, and its z runs against the map's y.
    let places = (0..size.y).rev().flat_map(|y| {
        (0..size.z).flat_map(move |z| (0..size.x).map(move |x| (z * size.y + y) * size.x + x))
    });
    let points = places.map(|place| match bsp.light_grid[place as usize] {
        [0, 0, 0, 0, 0, 0, ..] => LightGrid::BURIED,
        [r, g, b, directed @ .., down, round] => {
            let [down, round] = [down, round]
                .map(|angle| Vec2::from_angle(f32::from(angle) * std::f32::consts::TAU / 256.0));
            let direction = map_space::direction((round * down.y).extend(down.x));
            BakedLight { ambient: light([r, g, b]) * 0.6, directed: light(directed), direction }
                .to_bytes()
        }
    });
    let origin = map_space::position(first.with_y(last.y) * step);
    LightGrid::new((origin, map_space::position(step).abs(), size.xzy()), points).ok()
}

struct Lightmaps {
    atlas: Atlas,
    sizes: Vec<UVec2>,
    /// A level that was never lit has black vertices.
    has_vertex_light: bool,
}

impl Lightmaps {
    fn new(bsp: &Bsp, folder: &str, files: &Files) -> Result<Self, Cause> {
        let side = LIGHTMAP_SIZE as u32;
        let inside = bsp.lightmaps.as_chunks::<{ LIGHTMAP_SIZE * LIGHTMAP_SIZE }>().0.iter();
        let mut pages: Vec<_> = inside
            .filter_map(|page| RgbImage::from_raw(side, side, page.as_flattened().to_vec()))
            .collect();
        if pages.is_empty() {
            while let Some(page) = images::load(files, &format!("{folder}/lm_{:04}", pages.len()))?
            {
                pages.push(image::DynamicImage::from(page).into_rgb8());
            }
        }
        let sizes: Vec<UVec2> = pages.iter().map(|page| page.dimensions().into()).collect();
        let mut atlas = Atlas::new(&sizes)?;
        for (number, page) in pages.iter().enumerate() {
            let texel =
                |pixel: &image::Rgb<u8>| (light(pixel.0) * 128.0 + 0.5).as_u8vec3().to_array();
            atlas.fill(number, 0, page.width(), page.pixels().map(texel));
        }
        Ok(Self {
            atlas,
            sizes,
            has_vertex_light: bsp.vertices.iter().any(|vertex| vertex.color[..3] != [0; 3]),
        })
    }

    fn page(&self, face: &format::Face) -> Option<usize> {
        usize::try_from(face.lightmap).ok().filter(|&page| page < self.sizes.len())
    }

    fn lighting(&self, face: &format::Face) -> Lighting {
        self.page(face).map_or(Lighting::Vertex, |_| Lighting::Lightmap(0))
    }

    fn vertex(&self, face: &format::Face, source: &format::Vertex) -> Vertex {
        let [r, g, b, alpha] = source.color;
        let color = if self.has_vertex_light { light([r, g, b]) } else { Vec3::ONE };
        let in_atlas = |page| self.atlas.uv(page, source.lightmap_uv * self.sizes[page].as_vec2());
        Vertex {
            lightmap_uv: self.page(face).map_or_default(in_atlas),
            color: color.extend(f32::from(alpha) / 255.0).into(),
            ..Vertex::new(
                map_space::position(source.position),
                map_space::direction(source.normal),
                source.uv,
            )
        }
    }
}

/// The triangles of every face, with material 0.
fn geometry(bsp: &Bsp, lightmaps: &Lightmaps) -> Result<Vec<Face>, Cause> {
    let vertices = |face: &format::Face| -> Vec<Vertex> {
        bsp.vertices[face.vertices.range()]
            .iter()
            .map(|vertex| lightmaps.vertex(face, vertex))
            .collect()
    };
    let patch = |face: &format::Face| {
        let ([width, height], mut points) = (face.patch_size.map(|n| n as usize), vertices(face));
        points.truncate(width * height);
        Patch { width, points }
    };
    let patches: Vec<_> =
        bsp.faces.iter().filter(|face| face.kind == format::Face::PATCH).map(patch).collect();
    let mut curved = patches::tessellate(&patches)?.into_iter();
    let face = |face: &format::Face| match face.kind {
        format::Face::PATCH => curved.next().unwrap_or_default(),
        format::Face::POLYGON | format::Face::MESH => {
            let indices = bsp.indices[face.indices.range()]
                .as_chunks()
                .0
                .iter()
                .flat_map(|&[a, b, c]| [a, c, b])
                .collect();
            Face { vertices: vertices(face), indices, ..Face::default() }
        }
        _ => Face::default(),
    };
    Ok(bsp.faces.iter().map(face).collect())
}

/// The brushes that hold or stop anything.
fn solids(bsp: &Bsp, mut material_of: impl FnMut(u32) -> Option<u32>) -> Vec<Solid> {
    let [lava, slime, water] = format::CONTENTS_LIQUIDS;
    let meanings = [
        (format::CONTENTS_AREA_PORTAL, Contents::Empty, Role::AreaPortal),
        (format::CONTENTS_SOLID, Contents::Solid, Role::Wall),
        (format::CONTENTS_PLAYER_CLIP, Contents::Empty, Role::Clip),
        (lava, Contents::Lava, Role::Passable),
        (slime, Contents::Slime, Role::Passable),
        (water, Contents::Water, Role::Passable),
        (format::CONTENTS_TRIGGER | format::CONTENTS_FOG, Contents::Empty, Role::Passable),
    ];
    let brushes = (0..).zip(&bsp.models).flat_map(|(part, model)| {
        bsp.brushes[model.brushes.range()].iter().map(move |brush| (part, brush))
    });
    let solid = |(part, brush): (u32, &format::Brush)| {
        let shader = &bsp.shaders[brush.shader as usize];
        let &(_, contents, role) =
            meanings.iter().find(|(flag, ..)| shader.content_flags & flag != 0)?;
        let side = |side: &format::BrushSide| {
            let plane = bsp.planes[side.plane as usize];
            SolidSide {
                plane: map_space::plane(plane.normal, plane.offset),
                material: material_of(side.shader),
            }
        };
        let contents = if shader.surface_flags & format::SURFACE_SKY != 0 && role == Role::Wall {
            Contents::Sky
        } else {
            contents
        };
        Some(Solid {
            sides: bsp.brush_sides[brush.sides.range()].iter().map(side).collect(),
            contents,
            role,
            part,
        })
    };
    brushes.filter_map(solid).collect()
}

/// Each open leaf becomes a cell, and sees what its cluster does.
fn cells(bsp: &Bsp) -> Result<(Tree, Vec<Cell>, Option<Pvs>), Cause> {
    let (mut cells, mut leaves, mut clusters) = (Vec::new(), Vec::new(), Vec::new());
    for leaf in &bsp.leaves {
        let cluster = u32::try_from(leaf.cluster).ok();
        leaves.push(Leaf {
            contents: cluster.map_or(Contents::Solid, |_| Contents::Empty),
            cell: cluster.and(Some(cells.len() as u32)),
        });
        if let Some(cluster) = cluster {
            // The corners were cut to whole units.
            let [min, max] = leaf.bounds.map(|corner| IVec3::from(corner).as_vec3());
            cells.push(Cell {
                bounds: map_space::bounds(min - 1.0, max + 1.0),
                faces: bsp.leaf_faces[leaf.faces.range()].to_vec(),
            });
            clusters.push([cluster]);
        }
    }
    let node = |node: &format::Node| {
        let plane = bsp.planes[node.plane as usize];
        bsp_tree::node(map_space::plane(plane.normal, plane.offset), node.children)
    };
    let pvs = bsp.visibility.as_ref().map(|stored| {
        let of_clusters = |cluster: usize, row: &mut [u8]| {
            row.copy_from_slice(&stored.rows[cluster * stored.row_bytes..][..row.len()])
        };
        Pvs::from_rows(stored.clusters, of_clusters)?.remapped(&clusters)
    });
    let mut tree = Tree { nodes: bsp.nodes.iter().map(node).collect(), leaves };
    // Only a sealed level gets a PVS, but its compiler may leave leaves open at the edge of its box.
    let bounds = cells.iter().fold(Aabb::EMPTY, |all, cell| all.union(cell.bounds));
    if pvs.is_some() && bounds.is_valid() {
        tree.enclose(bounds);
    }
    Ok((tree, cells, pvs.transpose()?))
}
