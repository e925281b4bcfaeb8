//! The levels of Quake, Quake 2 and Half-Life.

use crate::bsp_tree::{self, check_total};
use crate::classic::{Classic, Kind};
use crate::entities::{self, QUAKE_EYE_HEIGHT};
use crate::images::PLACEHOLDER_SIZE;
use crate::search::Search;
use crate::texture_list::TextureList;
use crate::{Cause, Report};
use embrasure_compile::{SolidLeaves, rebuild_portals, solids_of_tree};
use embrasure_formats::Files;
use embrasure_formats::miptex::MipTexture;
use embrasure_formats::quake_bsp::{self as format, Bsp, Dialect};
use embrasure_scene::{
    Cell, Contents, Entity, Face, Leaf, Level, LevelData, Material, Model, ModelData, Pass, Pvs,
    Solid, Tree, Vertex, map_space,
};
use glam::{Vec2, Vec3, Vec4};
use std::collections::HashMap;

mod light_grid;
mod lightmaps;
mod looks;
mod quake2;
mod textures;
use lightmaps::Lightmaps;
use looks::Look;

/// `stem` is the level's name in the search path, less its extension.
pub(crate) fn import(
    bytes: &[u8],
    stem: &str,
    search: &Search,
    report: &mut Report,
) -> Result<Level, Cause> {
    let mut bsp = Bsp::parse(bytes)?;
    check_total(bsp.faces.iter().map(|face| face.corners.len()), "face corners")?;
    check_total(bsp.leaves.iter().map(|leaf| leaf.faces.len()), "leaf faces")?;
    for (lump, cause) in &bsp.skipped {
        report.warn(format!("BSPX {lump} is not used: {cause}"));
    }
    if bsp.dialect == Dialect::Quake {
        apply_lit(&mut bsp, stem, &search.files, report);
    }
    let mut entities = entities::from_keys(std::mem::take(&mut bsp.entities));
    let world = entities.first().cloned().unwrap_or_default();
    let paletted = textures::gather(&mut bsp, &world, search, report)?;
    let mut data = LevelData::new(Model::new(ModelData::default())?);
    textures::add_scenery(bsp.dialect, &mut data, &entities, &search.files, report);
    let has_sky_box = data.environment.sky.is_some();
    data.model = model(&bsp, &entities, (&paletted, has_sky_box), &search.files, report)?;
    data.light_grid = bsp.light_grid.as_ref().and_then(|grid| {
        light_grid::convert(grid)
            .inspect_err(|cause| _ = report.warn(format!("the light grid is not used: {cause}")))
            .ok()
    });
    let solid_leaves = if bsp.dialect == Dialect::Quake2 {
        quake2::add_structure(&bsp, &mut entities, &mut data)?;
        SolidLeaves::Structure
    } else {
        (data.tree, data.cells) = cells(&bsp)?;
        data.pvs = pvs(&bsp)?.filter(|pvs| !hides_clear_liquid(pvs, &data.tree, &data.model));
        data.solids = part_solids(&bsp)?;
        SolidLeaves::Everything
    };
    data.sealed = data.tree.is_closed();
    rebuild_portals(&mut data, solid_leaves)?;
    entities::finish(data, entities, QUAKE_EYE_HEIGHT, report)
}

/// Colours the light, if there is a fitting `.lit` file.
fn apply_lit(bsp: &mut Bsp, stem: &str, files: &Files, report: &mut Report) {
    let name = format!("{stem}.lit");
    if let Err(cause) =
        files.read(&name).and_then(|found| found.map_or(Ok(()), |bytes| bsp.apply_lit(&bytes)))
    {
        report.warn(format!("{name:?} is not used: {cause}"));
    }
}

/// The texture of a texture info: its lower-case name and its size in texels.
pub(crate) fn texture_of(bsp: &Bsp, info: u32) -> (String, Vec2) {
    let slot = bsp.texture_infos[info as usize].texture;
    match bsp.textures.get(slot as usize) {
        Some(Some(texture)) => (
            texture.name.to_lowercase(),
            Vec2::new(texture.width as f32, texture.height as f32).max(Vec2::ONE),
        ),
        _ => (format!("slot {slot}"), Vec2::splat(PLACEHOLDER_SIZE as f32)),
    }
}

fn model(
    bsp: &Bsp,
    entities: &[Entity],
    (paletted, has_sky_box): (&HashMap<String, MipTexture>, bool),
    files: &Files,
    report: &mut Report,
) -> Result<Model, Cause> {
    let lightmaps = Lightmaps::new(bsp)?;
    let listed = bsp.leaves.iter().skip(1).flat_map(|leaf| &bsp.leaf_faces[leaf.faces.clone()]);
    let parts = bsp_tree::parts_of_faces(
        bsp.faces.len(),
        listed,
        bsp.models.iter().map(|model| model.faces.clone()),
        entities,
    )?;
    let owners = entities::owners(entities);
    let (mut classic, mut textures) = (Classic::new(files, paletted)?, TextureList::default());
    // Material 0 draws nothing.
    let (mut materials, mut known) = (vec![Material::default()], HashMap::new());

    let mut faces = Vec::with_capacity(bsp.faces.len());
    for (number, (source, part)) in bsp.faces.iter().zip(parts).enumerate() {
        let Some(part) = part else {
            faces.push(Face::default());
            continue;
        };
        let (_, size) = texture_of(bsp, source.texture_info);
        let look = Look::new(
            bsp,
            source,
            lightmaps.lighting(number),
            [entities.first(), owners.get(&part).copied()],
        );
        let material = *known.entry(look.clone()).or_insert(materials.len());
        if material == materials.len() {
            materials.push(look.material(has_sky_box, &mut classic, &mut textures, report)?);
        }
        let normal = map_space::direction(bsp.planes[source.plane as usize].normal)
            * if source.flipped { -1.0 } else { 1.0 };
        let vertex = |&corner: &Vec3| {
            let axes = bsp.texture_infos[source.texture_info as usize].axes;
            let texels = Vec2::from(axes.map(|axis| Vec4::from(axis).dot(corner.extend(1.0))));
            lightmaps.lit(
                number,
                corner,
                Vertex::new(map_space::position(corner), normal, texels / size),
            )
        };
        let vertices = bsp.corners[source.corners.clone()].iter().rev().map(vertex).collect();
        faces.push(Face { material: material as u32, part, ..Face::polygon(vertices) });
    }
    let textures = textures.finish(files, report)?;
    Ok(Model::new(ModelData {
        lods: Vec::new(),
        faces,
        materials,
        textures,
        lightmap: Some(lightmaps.atlas.finish()?),
    })?)
}

fn contents(leaf: &format::Leaf) -> Contents {
    match leaf.contents {
        -2 => Contents::Solid,
        -3 | -14..=-9 => Contents::Water,
        -4 => Contents::Slime,
        -5 => Contents::Lava,
        -6 => Contents::Sky,
        _ => Contents::Empty,
    }
}

/// One model's tree. The nodes of all models share a lump; `is_used` keeps each to one place.
fn tree(
    bsp: &Bsp,
    root: i32,
    is_used: &mut [bool],
    mut leaf: impl FnMut(u32) -> Leaf,
) -> Result<Tree, Cause> {
    let (mut tree, mut sources) = (Tree { nodes: Vec::new(), leaves: Vec::new() }, Vec::new());
    let mut renumbered = |child: i32, sources: &mut Vec<usize>| {
        if child < 0 {
            tree.leaves.push(leaf(!child as u32));
            return Ok(-(tree.leaves.len() as i32));
        }
        sources.push(child as usize);
        let is_new = !std::mem::replace(&mut is_used[child as usize], true);
        is_new
            .then_some(sources.len() as i32 - 1)
            .ok_or_else(|| format!("node {child} is reached twice"))
    };
    renumbered(root, &mut sources)?;
    while let Some(node) = sources.get(tree.nodes.len()).map(|&source| &bsp.nodes[source]) {
        let plane = bsp.planes[node.plane as usize];
        let children = [
            renumbered(node.children[0], &mut sources)?,
            renumbered(node.children[1], &mut sources)?,
        ];
        tree.nodes.push(bsp_tree::node(map_space::plane(plane.normal, plane.offset), children));
    }
    Ok(tree)
}

/// The solid leaves of each brush entity.
fn part_solids(bsp: &Bsp) -> Result<Vec<Solid>, Cause> {
    let (mut solids, mut is_used) = (Vec::new(), vec![false; bsp.nodes.len()]);
    // Some compilers give a model that has no tree of its own the root 0.
    for (part, model) in (0..).zip(&bsp.models).skip(1).filter(|(_, model)| model.root != 0) {
        let tree = tree(bsp, model.root, &mut is_used, |leaf| Leaf {
            contents: contents(&bsp.leaves[leaf as usize]),
            cell: None,
        })?;
        solids.extend(solids_of_tree(
            &tree,
            map_space::bounds(model.bounds[0] - 2.0, model.bounds[1] + 2.0),
            part,
        )?);
    }
    Ok(solids)
}

fn cell(bsp: &Bsp, leaf: &format::Leaf) -> Cell {
    Cell {
        // The corners may have been cut to whole units.
        bounds: map_space::bounds(leaf.bounds[0] - 1.0, leaf.bounds[1] + 1.0),
        faces: bsp.leaf_faces[leaf.faces.clone()].to_vec(),
    }
}

/// Leaf `n + 1` becomes cell `n`, as in the rows of the PVS.
fn cells(bsp: &Bsp) -> Result<(Tree, Vec<Cell>), Cause> {
    let world = &bsp.models[0];
    let leaf = |(number, leaf): (u32, &format::Leaf)| {
        let is_open =
            contents(leaf) < Contents::Sky && (1..=world.visible_leaves).contains(&number);
        Leaf { contents: contents(leaf), cell: is_open.then(|| number - 1) }
    };
    let tree = tree(bsp, world.root, &mut vec![false; bsp.nodes.len()], |number| {
        leaf((number, &bsp.leaves[number as usize]))
    })?;
    let cell = |leaf| cell(bsp, leaf);
    Ok((tree, bsp.leaves[1..=world.visible_leaves as usize].iter().map(cell).collect()))
}

fn pvs(bsp: &Bsp) -> Result<Option<Pvs>, Cause> {
    let build = || {
        Pvs::from_rows(bsp.models[0].visible_leaves as usize, |cell, row| {
            bsp.visibility_row(bsp.leaves[cell + 1].visibility_offset, row)
        })
    };
    Ok((!bsp.visibility.is_empty()).then(build).transpose()?)
}

/// Whether the PVS was made for opaque liquids although the level draws one see-through.
fn hides_clear_liquid(pvs: &Pvs, tree: &Tree, model: &Model) -> bool {
    let cells_of = |contents| {
        tree.leaves
            .iter()
            .filter(move |leaf| leaf.contents == contents)
            .filter_map(|leaf| leaf.cell)
    };
    let world = model.faces().iter().filter(|face| face.part == 0);
    let clear = world
        .map(|face| &model.materials()[face.material as usize])
        .filter(|material| material.pass() == Pass::Transparent);
    let liquids: std::collections::HashSet<_> = (clear.map(|material| Kind::of(&material.name)))
        .filter_map(|kind| if let Kind::Liquid(contents) = kind { Some(contents) } else { None })
        .collect();
    liquids.into_iter().any(|liquid| {
        cells_of(liquid).next().is_some()
            && !cells_of(liquid)
                .any(|wet| cells_of(Contents::Empty).any(|dry| pvs.row(wet).has(dry)))
    })
}
