//! Turns a map's entities into what the compiler takes.

use super::alignment::projection;
use super::light::{Manner, Recipe, gives_light};
use super::traits::{Meaning, Traits};
use crate::bundle::Bundle;
use crate::entities::Purpose;
use crate::level_file::MaterialName;
use crate::patches::{self, Patch};
use crate::{Cause, classic};
use embrasure_compile::{Brush, Fill, Mesh, Side, Source, Surface};
use embrasure_formats::map as format;
use embrasure_scene::convex::{self, DPlane};
use embrasure_scene::map_space::{self, UNITS_PER_METRE};
use embrasure_scene::{Aabb, Bvh, Entity, Face, Vertex};
use glam::{DVec2, DVec3, Vec3};
use std::collections::HashMap;

const SCALE: f64 = UNITS_PER_METRE as f64;

#[derive(Default)]
pub(super) struct Geometry {
    pub source: Source,
    /// Where each of the source's brushes starts in the file.
    pub brush_lines: Vec<u32>,
    pub materials: Vec<MaterialName>,
    pub recipe: Recipe,
    /// The structural brushes that have no drawn side.
    invisible: Vec<usize>,
}

impl Geometry {
    /// The source with its invisible brushes made into barriers that stop no sight, if it has any.
    /// That is how they are meant, unless they seal the level.
    pub fn with_barriers(&self) -> Option<Source> {
        let mut source = (!self.invisible.is_empty()).then(|| self.source.clone())?;
        for &number in &self.invisible {
            let brush = &mut source.brushes[number];
            brush.fill = Fill::Fence;
            brush.sides.iter_mut().for_each(|side| side.surface = Surface::Hidden);
        }
        Some(source)
    }
}

/// Detail that a region can hide must not remove the faces that it covers.
fn keep_faces_behind_hidden_detail(brushes: &mut [Brush], regions: &[(u32, DVec3)]) {
    let bounds = |brush: &Brush| {
        convex::bounds(&brush.sides.iter().map(|side| side.plane).collect::<Vec<_>>())
    };
    let region = |&(part, origin): &(u32, DVec3)| {
        let own = brushes
            .iter()
            .filter(|brush| brush.part == part)
            .map(bounds)
            .fold(Aabb::EMPTY, Aabb::union);
        own.transformed(&glam::Affine3A::from_translation(map_space::position(origin.as_vec3())))
    };
    let regions = Bvh::new(regions.iter().map(region));
    for brush in brushes.iter_mut().filter(|brush| {
        regions.bounds().is_valid()
            && brush.detail
            && matches!(brush.fill, Fill::Solid | Fill::Wall)
    }) {
        if regions.touching(bounds(brush).grown(-1.0 / 256.0)).next().is_some() {
            brush.fill = Fill::Fence;
        }
    }
}

/// What an entity's class and keys say about its brushes.
#[derive(Clone, Copy)]
struct Owner {
    /// 0 for one that is merged into the world.
    part: u32,
    is_detail: bool,
    /// Takes the place of [`Fill::Solid`].
    solid: Fill,
    mirror_inside: Option<bool>,
    keep_touching_faces: bool,
    /// In map units. Its brushes are kept relative to this.
    origin: DVec3,
}

impl Owner {
    fn new(entity: &Entity, next_part: u32) -> Self {
        let (part, is_detail, solid) = match entity.class().to_lowercase().as_str() {
            "worldspawn" | "func_group" => (0, false, Fill::Solid),
            "func_detail" => (0, true, Fill::Solid),
            "func_detail_wall" => (0, true, Fill::Wall),
            "func_detail_fence" => (0, true, Fill::Fence),
            "func_detail_illusionary" => (0, true, Fill::Illusionary),
            "func_illusionary_visblocker" => (0, false, Fill::Blocker),
            _ => match Purpose::of(entity) {
                Purpose::Solid => (next_part, false, Fill::Solid),
                Purpose::Illusionary => (next_part, false, Fill::Illusionary),
                Purpose::AreaPortal => (next_part, false, Fill::AreaPortal),
                Purpose::Trigger | Purpose::Region => (next_part, false, Fill::Trigger),
            },
        };
        let flag = |key| entity.number(key).map(|value| value != 0.0);
        let (mirror_inside, keep_touching_faces) =
            (flag("_mirrorinside"), flag("_noclipfaces").unwrap_or(false));
        Self { part, is_detail, solid, mirror_inside, keep_touching_faces, origin: DVec3::ZERO }
    }

    fn fill(&self, textures_say: Fill, is_see_through: bool) -> Fill {
        match (self.solid, textures_say) {
            (Fill::Blocker | Fill::Trigger | Fill::AreaPortal, _) => self.solid,
            (Fill::Solid | Fill::Wall, Fill::Solid) if is_see_through => Fill::Fence,
            (_, Fill::Solid) => self.solid,
            _ => textures_say,
        }
    }
}

fn to_scene(map: DVec3) -> DVec3 {
    DVec3::new(map.x, map.z, -map.y)
}

/// In map units.
fn plane_of(side: &format::Side) -> Option<DPlane> {
    let [a, b, c] = side.points;
    DPlane::from_points([a, c, b])
}

fn in_scene(plane: DPlane, origin: DVec3) -> DPlane {
    DPlane { normal: to_scene(plane.normal), offset: -plane.distance(origin) / SCALE }
}

struct Converter<'a, 'b> {
    names: &'a [String],
    bundle: &'a mut Bundle<'b>,
    /// For each texture that has been met: its traits, and its size in texels.
    textures: Vec<Option<(Traits, DVec2)>>,
    material_numbers: HashMap<(u32, u8, usize), u32>,
    /// That of the entity whose brushes are being converted, as a place in the recipe.
    manner: usize,
    geometry: Geometry,
}

impl Converter<'_, '_> {
    fn texture(&mut self, number: u32) -> (Traits, DVec2) {
        *self.textures[number as usize].get_or_insert_with(|| {
            let name = &self.names[number as usize];
            let size = self.bundle.add(name);
            (Traits::of_texture(name, self.bundle.script(name)), size.as_dvec2())
        })
    }

    /// The first of the sides with the most say decides.
    fn meaning(&mut self, brush: &format::Brush) -> Meaning {
        let sides = brush
            .sides
            .iter()
            .rev()
            .map(|side| self.texture(side.texture).0.with_flags(side.flags));
        sides
            .filter(|side| side.say() > 0)
            .max_by_key(Traits::say)
            .map_or(Meaning::Filled(Fill::Solid), |side| side.meaning)
    }

    fn material(&mut self, texture: u32, opacity: u8) -> u32 {
        *self.material_numbers.entry((texture, opacity, self.manner)).or_insert_with(|| {
            let script = self.bundle.script(&self.names[texture as usize]);
            let lines = script.iter().flat_map(|(script, _)| &script.directives);
            let lights = lines.filter(|line| gives_light(line)).cloned().collect();
            self.geometry.recipe.materials.push((self.manner, lights));
            self.geometry
                .materials
                .push(MaterialName { name: self.names[texture as usize].clone(), opacity });
            self.geometry.materials.len() as u32 - 1
        })
    }

    /// The middle of the entity's origin brush, in map units.
    fn origin_brush(&mut self, source: &format::Entity) -> Option<Vec3> {
        let brush = source.brushes.iter().find(|brush| self.meaning(brush) == Meaning::Origin)?;
        let planes: Vec<_> = brush
            .sides
            .iter()
            .filter_map(plane_of)
            .map(|plane| in_scene(plane, DVec3::ZERO))
            .collect();
        let bounds = convex::bounds(&planes);
        bounds.is_valid().then(|| map_space::to_map(bounds.center()))
    }

    fn brush(
        &mut self,
        source: &format::Brush,
        owner: &Owner,
        opacity: &mut impl FnMut(u32) -> u8,
    ) {
        let Meaning::Filled(textures_say) = self.meaning(source) else { return };
        let traits: Vec<_> = source
            .sides
            .iter()
            .map(|side| self.texture(side.texture).0.with_flags(side.flags))
            .collect();
        let detail = owner.is_detail || traits.iter().any(|side| side.is_detail);
        let fill = owner.fill(textures_say, traits.iter().any(|side| side.is_see_through));
        // A script says for itself whether its back shows.
        let has_script =
            traits.iter().any(|side| side.has_script && side.surface == Surface::Drawn);
        let mirror_inside = owner
            .mirror_inside
            .unwrap_or((textures_say.is_liquid() || fill == Fill::Blocker) && !has_script);
        let stops_sight =
            !detail && owner.part == 0 && matches!(fill, Fill::Blocker | Fill::Sky | Fill::Solid);
        let recipe = &mut self.geometry.recipe;
        recipe.has_clear_walls |=
            stops_sight && (fill == Fill::Blocker || !recipe.manners[self.manner].stops_light());
        // Caulk is meant to stop sight, from behind curves and detail.
        let is_invisible = |(side, traits): (&format::Side, &Traits)| {
            traits.surface == Surface::Hidden
                && !self.names[side.texture as usize].ends_with("caulk")
        };
        if stops_sight && fill == Fill::Solid && source.sides.iter().zip(&traits).all(is_invisible)
        {
            self.geometry.invisible.push(self.geometry.source.brushes.len());
        }

        let side = |(side, traits): (&format::Side, Traits)| {
            // Three points on a line give no plane. The rest may still close the brush.
            let plane = plane_of(side)?;
            // Nothing may show through what stops sight, or the picture would depend on the culling.
            let (opacity, surface) = match stops_sight {
                true if traits.is_see_through || traits.surface != Surface::Drawn => {
                    (MaterialName::COVER, Surface::Drawn)
                }
                true => (255, Surface::Drawn),
                false => (traits.opacity.min(opacity(side.texture)), traits.surface),
            };
            let uv = projection(&side.alignment, plane.normal, self.texture(side.texture).1).map(
                |axis| {
                    (to_scene(axis.truncate()) * SCALE).extend(axis.dot(owner.origin.extend(1.0)))
                },
            );
            Some(Side {
                plane: in_scene(plane, owner.origin),
                material: self.material(side.texture, opacity),
                uv,
                surface,
            })
        };
        let sides = source.sides.iter().zip(traits).filter_map(side).collect();
        self.geometry.source.brushes.push(Brush {
            sides,
            fill,
            detail,
            part: owner.part,
            mirror_inside,
            keep_touching_faces: owner.keep_touching_faces,
        });
        self.geometry.brush_lines.push(source.line);
    }
}

/// The file lists a patch column by column.
fn patch(source: &format::Patch, origin: DVec3) -> Patch {
    let width = source.points.len() / source.row_length;
    let point = |index: usize| {
        let (position, uv) = source.points[index % width * source.row_length + index / width];
        Vertex::new(map_space::position((position - origin).as_vec3()), Vec3::ZERO, uv.as_vec2())
    };
    Patch { width, points: (0..source.points.len()).map(point).collect() }
}

/// Gives each brush entity its `model` key, and its `origin` where a brush or target marks one.
pub(super) fn convert(
    sources: &[format::Entity],
    entities: &mut [Entity],
    names: &[String],
    bundle: &mut Bundle,
) -> Result<Geometry, Cause> {
    let mut converter = Converter {
        names,
        bundle,
        textures: vec![None; names.len()],
        material_numbers: HashMap::new(),
        manner: 0,
        geometry: Geometry::default(),
    };
    let mut order: Vec<usize> = (0..sources.len())
        .filter(|&n| !sources[n].brushes.is_empty() || !sources[n].patches.is_empty())
        .collect();
    order.sort_by_key(|&number| entities[number].number("_chop_order").unwrap_or(0.0) as i32);

    let (mut next_part, mut patches, mut patch_owners, mut regions) =
        (1, Vec::new(), Vec::new(), Vec::new());
    for number in order {
        let (source, entity) = (&sources[number], &entities[number]);
        let mut owner = Owner::new(entity, next_part);
        let (manner, manners) = (
            Manner::of(entity, owner.part == 0, &entities[0]),
            &mut converter.geometry.recipe.manners,
        );
        converter.manner = manners.iter().position(|known| *known == manner).unwrap_or_else(|| {
            manners.push(manner);
            manners.len() - 1
        });
        if owner.part != 0 {
            next_part += 1;
            let target = entity.get("target").filter(|_| entity.class().starts_with("rotate_"));
            let pivot = || {
                target.and_then(|_| {
                    entities
                        .iter()
                        .find(|other| other.get("targetname") == target)?
                        .vector("origin")
                })
            };
            let marked = converter.origin_brush(source).or_else(pivot);
            let entity = &mut entities[number];
            entity.set("model", format!("*{}", owner.part));
            marked.into_iter().for_each(|Vec3 { x, y, z }| {
                entity.set("origin", format!("{} {} {}", x + 0.0, y + 0.0, z + 0.0))
            });
            owner.origin = entity.vector("origin").unwrap_or_default().as_dvec3();
            regions.extend(
                (Purpose::of(entity) == Purpose::Region).then_some((owner.part, owner.origin)),
            );
        }
        let (world, own, mut known) =
            (entities.first(), entities.get(number).filter(|_| owner.part != 0), HashMap::new());
        let mut opacity = |texture: u32| {
            *known
                .entry(texture)
                .or_insert_with(|| classic::opacity(&names[texture as usize], world, own))
        };
        source.brushes.iter().for_each(|brush| converter.brush(brush, &owner, &mut opacity));
        for source in &source.patches {
            let (traits, _) = converter.texture(source.texture);
            if traits.surface == Surface::Drawn {
                let is_solid =
                    traits.meaning == Meaning::Filled(Fill::Solid) && owner.solid >= Fill::Fence;
                patches.push(patch(source, owner.origin));
                patch_owners.push((
                    converter.material(source.texture, opacity(source.texture)),
                    owner.part,
                    is_solid,
                ));
            }
        }
    }
    let mut geometry = converter.geometry;
    let mesh = |(face, (material, part, is_solid))| Mesh {
        face: Face { material, part, ..face },
        is_solid,
    };
    geometry.source.meshes =
        patches::tessellate(&patches)?.into_iter().zip(patch_owners).map(mesh).collect();
    keep_faces_behind_hidden_detail(&mut geometry.source.brushes, &regions);
    Ok(geometry)
}
