//! A level that is put together in code.

use crate::compile::{self, Brush, GateCutter, Source};
use crate::{BrushObject, Entity, Invalid, Level, Material, Start, Texture};
use glam::{Affine3A, Vec3};

/// Brushes, doors and starts, to be compiled into a [`Level`] at run time.
#[derive(Debug, Clone, Default)]
pub struct Blueprint {
    /// The brushes and meshes.
    pub source: Source,
    /// What their sides refer to.
    pub materials: Vec<Material>,
    /// What those refer to.
    pub textures: Vec<Texture>,
    /// Where players start. Space that cannot be reached from one is filled.
    pub starts: Vec<Start>,
    doors: Vec<Entity>,
}

impl Blueprint {
    /// Adds a material, and returns the number that brushes know it by.
    pub fn add_material(&mut self, material: Material) -> u32 {
        self.materials.push(material);
        self.materials.len() as u32 - 1
    }

    /// Adds a door that [`Doors`](crate::Doors) slides in the direction given. If it fills its
    /// opening, it gets a gate of the same name, and nothing behind it is drawn while it is shut.
    pub fn add_door(&mut self, name: &str, brush: Brush, direction: Vec3) {
        let (pitch, yaw) = crate::Camera::looking_at(Vec3::ZERO, direction).angles();
        let angles = format!("{} {} 0", pitch.to_degrees(), yaw.to_degrees().rem_euclid(360.0));
        let keys = [("classname", "func_door"), ("targetname", name), ("angles", &angles)];
        self.doors.push(keys.into_iter().collect());
        self.source.brushes.push(Brush { part: self.doors.len() as u32, ..brush });
    }

    /// Compiles it. A leak is an error.
    pub fn build(mut self) -> Result<Level, compile::Error> {
        self.source.occupants.extend(self.starts.iter().map(|start| start.eye.as_dvec3()));
        let compiled = compile::compile(&self.source, &Default::default(), &Default::default())?;
        if let Some(leak) = compiled.leak {
            return Err(Invalid(format!("the level leaks along {:.2?}", leak.trail)).into());
        }
        let mut data = compiled.level.with_materials(self.materials, self.textures)?;
        let world = [("classname", "worldspawn")].into_iter().collect();
        data.entities = [world].into_iter().chain(self.doors.iter().cloned()).collect();
        let object = |part| BrushObject { entity: part, part, transform: Affine3A::IDENTITY };
        data.brush_objects = (1..=self.doors.len() as u32).map(object).collect();
        data.starts = self.starts;

        let mut cutter = GateCutter::new(&mut data)?;
        for (number, door) in (0..).zip(&self.doors) {
            cutter.add_doors(door.get("targetname").unwrap_or_default(), &[number]);
        }
        cutter.finish()?;
        Ok(Level::new(data)?)
    }
}
