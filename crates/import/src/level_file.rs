//! A compiled level as the `.emb` file holds it. `docs/emb-format.md` gives the layout.

mod light;

use crate::bundle::{self, BundledFiles};
use crate::entities::{self, QUAKE_EYE_HEIGHT};
use crate::{Cause, Report, sprites};
use embrasure_compile::BareLevel;
use embrasure_formats::emb::{Chunks, Reader, Writer};
use embrasure_formats::{Result as Read, zero_runs};
use embrasure_scene::{
    Aabb, Cell, Child, Contents, Entity, Face, Leaf, Level, Plane, Portal, Pvs, Role, Solid,
    SolidSide, Tree, Vertex,
};
use glam::{Vec2, Vec3};

/// The numbers that the file gives to these are their places here, and must never change.
const CONTENTS: [Contents; 6] = [
    Contents::Empty,
    Contents::Water,
    Contents::Slime,
    Contents::Lava,
    Contents::Sky,
    Contents::Solid,
];
const ROLES: [Role; 4] = [Role::Wall, Role::Clip, Role::Passable, Role::AreaPortal];
const NONE: u32 = u32::MAX;
const TAGS: [&[u8; 4]; 11] = [
    b"ENTS", b"MATS", b"FILE", b"FACE", b"TREE", b"CELL", b"PORT", b"SOLI", b"MESH", b"pvs ",
    b"lite",
];

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct MaterialName {
    /// The texture's name in the map, in lower case.
    pub name: String,
    /// Of 255, or [`COVER`](Self::COVER).
    pub opacity: u8,
}

impl MaterialName {
    /// Plain black whatever the name, for a surface that stops sight but has no look of its own.
    pub const COVER: u8 = 0;
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct LevelFile {
    pub level: BareLevel,
    pub entities: Vec<Entity>,
    pub materials: Vec<MaterialName>,
    pub files: BundledFiles,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct StoredVertex {
    position: Vec3,
    normal: Vec3,
    uv: Vec2,
}

fn place_in<T: PartialEq>(options: &[T], value: T) -> u32 {
    options.iter().position(|option| *option == value).map_or(NONE, |place| place as u32)
}

fn write_plane(out: &mut Writer, plane: Plane) {
    out.value(plane.normal);
    out.value(plane.offset);
}

fn read_plane(from: &mut Reader) -> Read<Plane> {
    Ok(Plane { normal: from.value()?, offset: from.value()? })
}

fn read_optional(from: &mut Reader) -> Read<Option<u32>> {
    Ok(Some(from.value()?).filter(|&number| number != NONE))
}

impl LevelFile {
    pub fn into_level(self, report: &mut Report) -> Result<Level, Cause> {
        let (data, entities) = self.dressed(report)?;
        entities::finish(data, entities, QUAKE_EYE_HEIGHT, report)
    }

    pub fn into_preview(self, report: &mut Report) -> Result<Level, Cause> {
        let (data, entities) = self.dressed(report)?;
        Ok(Level::new(entities::without_gates(data, entities, QUAKE_EYE_HEIGHT))?)
    }

    /// The level with its materials and scenery.
    fn dressed(
        mut self,
        report: &mut Report,
    ) -> Result<(embrasure_scene::LevelData, Vec<Entity>), Cause> {
        let (looks, textures, files) = bundle::looks(&self.materials, self.files, report)?;
        for face in &mut self.level.faces {
            if let Some((material, shows_back)) = looks.get(face.material as usize) {
                sprites::adapt(face, material, *shows_back);
            }
        }
        let mut data = self
            .level
            .with_materials(looks.into_iter().map(|(material, _)| material).collect(), textures)?;
        entities::scenery::add(&mut data, &self.entities, &files, report);
        Ok((data, self.entities))
    }

    pub fn to_bytes(&self) -> Read<Vec<u8>> {
        let (level, mut out) = (&self.level, Writer::default());
        out.chunk(b"ENTS", |out| {
            out.list(&self.entities, |out, entity| {
                out.list(&entity.keys, |out, (key, value)| {
                    [key, value].iter().for_each(|text| out.values(text.as_bytes()))
                });
            });
        });
        out.chunk(b"MATS", |out| {
            out.list(&self.materials, |out, material| {
                out.values(material.name.as_bytes());
                out.value(material.opacity);
            });
        });
        out.chunk(b"FILE", |out| {
            out.list(&self.files, |out, (name, bytes)| {
                [name.as_bytes(), bytes].iter().for_each(|b| out.values(b))
            })
        });
        out.chunk(b"FACE", |out| {
            out.list(&level.faces, |out, face| {
                out.value([face.material, face.part]);
                out.list(&face.vertices, |out, &Vertex { position, normal, uv, .. }| {
                    out.value(StoredVertex { position, normal, uv })
                });
                out.values(&face.indices);
            });
        });
        out.chunk(b"TREE", |out| {
            out.value(u32::from(level.sealed));
            out.list(&level.tree.nodes, |out, node| {
                write_plane(out, node.plane);
                out.value(node.children.map(|child| match child {
                    Child::Node(node) => node,
                    Child::Leaf(leaf) => !leaf,
                }));
            });
            out.list(&level.tree.leaves, |out, leaf| {
                out.value([place_in(&CONTENTS, leaf.contents), leaf.cell.unwrap_or(NONE)])
            });
        });
        out.chunk(b"CELL", |out| {
            out.list(&level.cells, |out, cell| {
                out.value([cell.bounds.min, cell.bounds.max]);
                out.values(&cell.faces);
            });
        });
        out.chunk(b"PORT", |out| {
            out.list(&level.portals, |out, portal| {
                out.value(portal.cells);
                out.values(&portal.corners);
            });
        });
        out.chunk(b"SOLI", |out| {
            out.list(&level.solids, |out, solid| {
                out.value([
                    place_in(&CONTENTS, solid.contents),
                    place_in(&ROLES, solid.role),
                    solid.part,
                ]);
                out.list(&solid.sides, |out, side| {
                    write_plane(out, side.plane);
                    out.value(side.material.unwrap_or(NONE));
                });
            });
        });
        out.chunk(b"MESH", |out| out.values(&level.solid_faces));
        if let Some(pvs) = &level.pvs {
            let write_row = |out: &mut Writer, cell: u32| {
                let (mut row, mut packed) = (vec![0; pvs.cells().div_ceil(8)], Vec::new());
                pvs.row(cell).write(&mut row);
                zero_runs::pack(&row, &mut packed);
                out.values(&packed);
            };
            out.chunk(b"pvs ", |out| out.list(0..pvs.cells() as u32, write_row));
        }
        if let Some(baked) = &level.light {
            out.chunk(b"lite", |out| light::write(out, baked, &level.faces));
        }
        out.finish()
    }

    /// Indices are checked when it becomes a level.
    pub fn parse(bytes: &[u8]) -> Result<Self, Cause> {
        let chunks = Chunks::parse(bytes, &TAGS)?;
        let vertex = |stored: StoredVertex| {
            embrasure_compile::shaded(Vertex::new(stored.position, stored.normal, stored.uv))
        };
        let face = |from: &mut Reader| {
            let (material, part) = (from.value()?, from.value()?);
            Ok(Face {
                influences: Vec::new(),
                material,
                part,
                vertices: from.values()?.into_iter().map(vertex).collect(),
                indices: from.values()?,
            })
        };
        let side = |from: &mut Reader| {
            Ok(SolidSide { plane: read_plane(from)?, material: read_optional(from)? })
        };
        let solid = |from: &mut Reader| {
            Ok(Solid {
                contents: from.one_of(&CONTENTS)?,
                role: from.one_of(&ROLES)?,
                part: from.value()?,
                sides: from.list(side)?,
            })
        };
        let cell = |from: &mut Reader| {
            Ok(Cell {
                bounds: Aabb { min: from.value()?, max: from.value()? },
                faces: from.values()?,
            })
        };
        let rows: Option<Vec<Vec<u8>>> =
            chunks.optional(b"pvs ").map(|mut from| from.list(Reader::values)).transpose()?;
        let mut tree = chunks.get(b"TREE")?;
        let mut level = BareLevel {
            light: None,
            sealed: tree.one_of(&[false, true])?,
            tree: Tree {
                nodes: tree
                    .list(|from| Ok(crate::bsp_tree::node(read_plane(from)?, from.value()?)))?,
                leaves: tree.list(|from| {
                    Ok(Leaf { contents: from.one_of(&CONTENTS)?, cell: read_optional(from)? })
                })?,
            },
            faces: chunks.get(b"FACE")?.list(face)?,
            cells: chunks.get(b"CELL")?.list(cell)?,
            portals: chunks
                .get(b"PORT")?
                .list(|from| Ok(Portal { cells: from.value()?, corners: from.values()? }))?,
            solids: chunks.get(b"SOLI")?.list(solid)?,
            solid_faces: chunks.get(b"MESH")?.values()?,
            pvs: rows
                .map(|rows| {
                    Pvs::from_rows(rows.len(), |cell, row| zero_runs::unpack(&rows[cell], row))
                })
                .transpose()?,
        };
        if let Some(mut from) = chunks.optional(b"lite") {
            level.light = Some(light::read(&mut from, &mut level.faces)?);
        }
        Ok(Self {
            level,
            entities: chunks.get(b"ENTS")?.list(|from| {
                Ok(Entity { keys: from.list(|from| Ok((from.text()?, from.text()?)))? })
            })?,
            materials: chunks
                .get(b"MATS")?
                .list(|from| Ok(MaterialName { name: from.text()?, opacity: from.value()? }))?,
            files: chunks
                .get(b"FILE")?
                .list(|from| Ok((from.text()?, from.values()?)))?
                .into_iter()
                .collect(),
        })
    }
}
