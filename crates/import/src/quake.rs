//! Quake levels.

use crate::bsp_tree::{self, check_total};
use crate::classic::{self, Classic, Kind};
use crate::entities::{self, QUAKE_EYE_HEIGHT};
use crate::images::{PLACEHOLDER_SIZE, TextureList};
use crate::{Cause, Report};
use embrasure_compile::{SolidLeaves, rebuild_portals, solids_of_tree};
use embrasure_formats::Files;
use embrasure_formats::quake_bsp::{self as format, Bsp};
use embrasure_scene::{
    Cell, Contents, Entity, Face, Leaf, Level, LevelData, Material, Model, ModelData, Pass, Pvs,
    Solid, Tree, Vertex, map_space,
};
use glam::{Vec2, Vec3, Vec4};
use std::collections::HashMap;

mod lightmaps;
use lightmaps::Lightmaps;

/// `stem` is the level's name in the search path, less its extension.
pub(crate) fn import(
    bytes: &[u8],
    stem: &str,
    files: &Files,
    report: &mut Report,
) -> Result<Level, Cause> {
    let mut bsp = Bsp::parse(bytes)?;
    check_total(bsp.faces.iter().map(|face| face.corners.len()), "face corners")?;
    check_total(bsp.leaves.iter().map(|leaf| leaf.faces.len()), "leaf faces")?;
    let entities = entities::from_keys(std::mem::take(&mut bsp.entities));
    let model = model(
        &bsp,
        &entities,
        Lightmaps::new(&bsp, colors(&bsp, stem, files, report))?,
        files,
        report,
    )?;
    let (tree, cells) = cells(&bsp)?;
    let pvs = pvs(&bsp)?.filter(|pvs| !hides_clear_liquid(pvs, &tree, &model));
    let mut data = LevelData {
        sealed: tree.is_closed(),
        tree,
        cells,
        pvs,
        solids: part_solids(&bsp)?,
        ..LevelData::new(model)
    };
    rebuild_portals(&mut data, SolidLeaves::Everything)?;
    entities::finish(data, entities, QUAKE_EYE_HEIGHT, report)
}

/// The lighting lump in colour: from the `.lit` file if there is a fitting one.
fn colors(bsp: &Bsp, stem: &str, files: &Files, report: &mut Report) -> Vec<[u8; 3]> {
    let name = format!("{stem}.lit");
    let lit = files.read(&name).and_then(|found| {
        found.map(|bytes| format::parse_lit(&bytes, bsp.lighting.len())).transpose()
    });
    let lit = lit.unwrap_or_else(|cause| {
        report.warn(format!("{name:?} is not used: {cause}"));
        None
    });
    lit.unwrap_or_else(|| bsp.lighting.iter().map(|&level| [level; 3]).collect())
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
    lightmaps: Lightmaps,
    files: &Files,
    report: &mut Report,
) -> Result<Model, Cause> {
    let listed = bsp.leaves.iter().skip(1).flat_map(|leaf| &bsp.leaf_faces[leaf.faces.clone()]);
    let parts = bsp_tree::parts_of_faces(
        bsp.faces.len(),
        listed,
        bsp.models.iter().map(format::Model::faces),
        entities,
    )?;
    let owners = entities::owners(entities);
    let paletted = bsp
        .textures
        .iter()
        .flatten()
        .map(|texture| (texture.name.to_lowercase(), texture.clone()))
        .collect();
    let (mut classic, mut textures) = (Classic::new(files, &paletted)?, TextureList::default());
    // Material 0 draws nothing.
    let (mut materials, mut known) = (vec![Material::default()], HashMap::new());

    let mut faces = Vec::with_capacity(bsp.faces.len());
    for (number, (source, part)) in bsp.faces.iter().zip(parts).enumerate() {
        let Some(part) = part else {
            faces.push(Face::default());
            continue;
        };
        let (name, size) = texture_of(bsp, source.texture_info);
        let look = (
            lightmaps.lighting(number),
            classic::opacity(&name, entities.first(), owners.get(&part).copied()),
        );
        let material = *known.entry((name.clone(), look)).or_insert(materials.len());
        if material == materials.len() {
            materials.push(classic.material(&name, look, &mut textures, report)?);
        }
        let normal = map_space::direction(bsp.planes[source.plane as usize].normal)
            * if source.flipped { -1.0 } else { 1.0 };
        let vertex = |&corner: &Vec3| {
            let axes = bsp.texture_infos[source.texture_info as usize].axes;
            let texels = Vec2::from(axes.map(|axis| Vec4::from(axis).dot(corner.extend(1.0))));
            lightmaps.lit(
                number,
                texels,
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
    leaf: impl Fn(u32) -> Leaf,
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
    let cell = |leaf: &format::Leaf| Cell {
        // The corners may have been cut to whole units.
        bounds: map_space::bounds(leaf.bounds[0] - 1.0, leaf.bounds[1] + 1.0),
        faces: bsp.leaf_faces[leaf.faces.clone()].to_vec(),
    };
    Ok((tree, bsp.leaves[1..=world.visible_leaves as usize].iter().map(cell).collect()))
}

fn pvs(bsp: &Bsp) -> Result<Option<Pvs>, Cause> {
    let build = || {
        Pvs::from_rows(bsp.models[0].visible_leaves as usize, |cell, row| {
            bsp.visibility_row(&bsp.leaves[cell + 1], row)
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
