//! `.map` level sources: standard, Valve 220, Quake 2 and Quake 3, with brush primitives and
//! patches. Each side is read for what it is, so dialects may mix.

use crate::entities::{Keys, key_and_value};
use crate::scanner::Scanner;
use crate::{Result, error};
use glam::{DVec2, DVec3, DVec4};
use std::collections::HashMap;

/// The most entities in a file, and the most brushes and patches.
pub const MAX_THINGS: usize = 1 << 20;
/// The most sides of a brush.
pub const MAX_SIDES: usize = 1024;
/// The most control points along a patch.
pub const MAX_PATCH_SIZE: usize = 255;

/// How a texture lies on a side.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Alignment {
    /// Projected along the nearest axis.
    Standard {
        /// In texels.
        offset: DVec2,
        /// In degrees.
        rotation: f64,
        /// Map units a texel.
        scale: DVec2,
    },
    /// Valve 220.
    Axes {
        /// Across and down: a direction and an offset in texels.
        axes: [DVec4; 2],
        /// Map units a texel.
        scale: DVec2,
    },
    /// Brush primitives: two rows that take a position in the plane to repeats of the texture.
    Matrix([DVec3; 2]),
}

/// One plane of a brush.
#[derive(Debug, Clone, PartialEq)]
pub struct Side {
    /// Three points, clockwise seen from outside.
    pub points: [DVec3; 3],
    /// A place in [`Map::textures`].
    pub texture: u32,
    /// How the texture lies.
    pub alignment: Alignment,
    /// The content and surface flags of Quake 2 and 3; zero where there are none.
    pub flags: [u32; 2],
}

/// A convex solid.
#[derive(Debug, Clone, PartialEq)]
pub struct Brush {
    /// Where it starts in the file.
    pub line: u32,
    /// Its planes.
    pub sides: Vec<Side>,
}

/// A grid of quadratic Bézier patches.
#[derive(Debug, Clone, PartialEq)]
pub struct Patch {
    /// A place in [`Map::textures`].
    pub texture: u32,
    /// Control points in each row; odd, and at least 3, like the number of rows.
    pub row_length: usize,
    /// Positions and texture coordinates, row by row.
    pub points: Vec<(DVec3, DVec2)>,
}

/// A thing in the map.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Entity {
    /// Where it starts in the file.
    pub line: u32,
    /// Its keys and values.
    pub keys: Keys,
    /// Its brushes.
    pub brushes: Vec<Brush>,
    /// Its patches.
    pub patches: Vec<Patch>,
}

/// A whole file.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Map {
    /// The entities, in file order.
    pub entities: Vec<Entity>,
    /// Each texture name once, in lower case.
    pub textures: Vec<String>,
}

struct Parser<'a> {
    scanner: Scanner<'a>,
    /// The brushes and patches so far.
    shapes: usize,
    textures: Vec<String>,
    /// Holds each name as written and in lower case.
    numbers: HashMap<std::borrow::Cow<'a, str>, u32>,
}

impl Map {
    /// Reads the text.
    pub fn parse(text: &str) -> Result<Self> {
        let mut parser = Parser {
            scanner: Scanner::new(text),
            shapes: 0,
            textures: Vec::new(),
            numbers: HashMap::new(),
        };
        if parser.scanner.rest().starts_with("Version") {
            return Err(error!("it is a Doom 3 map, which is not supported"));
        }
        let mut entities = Vec::new();
        while parser.scanner.peek().is_some() {
            parser.check_room(entities.len(), "entities")?;
            entities.push(parser.entity()?);
        }
        Ok(Self { entities, textures: parser.textures })
    }
}

impl Parser<'_> {
    fn check_room(&mut self, count: usize, what: &str) -> Result<()> {
        if count == MAX_THINGS {
            let line = self.scanner.line();
            return Err(error!(
                "line {line}: there are more than the limit of {MAX_THINGS} {what}"
            ));
        }
        Ok(())
    }

    fn entity(&mut self) -> Result<Entity> {
        let mut entity = Entity { line: self.scanner.line(), ..Entity::default() };
        self.scanner.expect(b'{')?;
        while !self.scanner.eat(b'}') {
            match self.scanner.peek() {
                Some(b'"') => entity.keys.push(key_and_value(&mut self.scanner)?),
                Some(b'{') => self.shape(&mut entity)?,
                _ => return Err(self.scanner.expected("a quoted key, a brush or `}`")),
            }
        }
        Ok(entity)
    }

    fn shape(&mut self, entity: &mut Entity) -> Result<()> {
        self.check_room(self.shapes, "brushes and patches")?;
        self.shapes += 1;
        let line = self.scanner.line();
        self.scanner.expect(b'{')?;
        if matches!(self.scanner.peek(), Some(b'(' | b'}')) {
            entity.brushes.push(self.brush(line, false)?);
            return Ok(());
        }
        let mut before = self.scanner.clone();
        let kind = self.scanner.word_until(|byte| byte == b'{').unwrap_or_default().to_lowercase();
        match (kind.as_str(), self.scanner.eat(b'{')) {
            ("brushdef", true) => entity.brushes.push(self.brush(line, true)?),
            ("patchdef2" | "patchdef3", true) => entity.patches.push(self.patch(line)?),
            _ => return Err(before.expected("`(`, brushDef or patchDef2")),
        }
        self.scanner.expect(b'}')
    }

    fn brush(&mut self, line: u32, primitives: bool) -> Result<Brush> {
        let mut sides = Vec::new();
        while !self.scanner.eat(b'}') {
            if sides.len() == MAX_SIDES {
                return Err(error!(
                    "line {line}: a brush has more than the limit of {MAX_SIDES} sides"
                ));
            }
            sides.push(self.side(primitives)?);
        }
        sides.shrink_to_fit();
        Ok(Brush { line, sides })
    }

    fn point(&mut self) -> Result<DVec3> {
        self.scanner.numbers_in(b"()").map(DVec3::from)
    }

    fn side(&mut self, primitives: bool) -> Result<Side> {
        let points = [self.point()?, self.point()?, self.point()?];
        let (texture, alignment) = if primitives {
            self.scanner.expect(b'(')?;
            let matrix = Alignment::Matrix([self.point()?, self.point()?]);
            self.scanner.expect(b')')?;
            (self.texture()?, matrix)
        } else {
            (self.texture()?, self.alignment()?)
        };
        // Flags follow in Quake 2 and 3; other games add other numbers of values.
        let (mut extras, mut count) = ([0; 2], 0);
        while !matches!(self.scanner.peek(), Some(b'(' | b'}')) {
            let number = self.scanner.number()?;
            if let Some(extra) = extras.get_mut(count) {
                *extra = number as i64 as u32;
            }
            count += 1;
        }
        Ok(Side { points, texture, alignment, flags: if count >= 3 { extras } else { [0; 2] } })
    }

    fn alignment(&mut self) -> Result<Alignment> {
        if self.scanner.peek() == Some(b'[') {
            let axes =
                [self.scanner.numbers_in(b"[]")?, self.scanner.numbers_in(b"[]")?].map(DVec4::from);
            let [_rotation, across, down] = self.scanner.numbers()?;
            return Ok(Alignment::Axes { axes, scale: DVec2::new(across, down) });
        }
        let [x, y, rotation, across, down] = self.scanner.numbers()?;
        Ok(Alignment::Standard {
            offset: DVec2::new(x, y),
            rotation,
            scale: DVec2::new(across, down),
        })
    }

    fn texture(&mut self) -> Result<u32> {
        let name = self.scanner.word()?;
        if let Some(&number) = self.numbers.get(name) {
            return Ok(number);
        }
        let lower = name.to_lowercase().replace('\\', "/");
        let number = *self.numbers.entry(lower.clone().into()).or_insert_with(|| {
            self.textures.push(lower);
            self.textures.len() as u32 - 1
        });
        self.numbers.insert(name.into(), number);
        Ok(number)
    }

    fn patch(&mut self, line: u32) -> Result<Patch> {
        let texture = self.texture()?;
        self.scanner.expect(b'(')?;
        let size = self.scanner.numbers::<2>()?;
        if !size.iter().all(|n| (3.0..=MAX_PATCH_SIZE as f64).contains(n) && n % 2.0 == 1.0) {
            return Err(error!(
                "line {line}: a patch's sizes must be odd, from 3 to {MAX_PATCH_SIZE}"
            ));
        }
        while !self.scanner.eat(b')') {
            self.scanner.number()?;
        }
        let ([rows, row_length], mut points) = (size.map(|n| n as usize), Vec::new());
        self.scanner.expect(b'(')?;
        for _ in 0..rows {
            self.scanner.expect(b'(')?;
            for _ in 0..row_length {
                let [x, y, z, u, v] = self.scanner.numbers_in(b"()")?;
                points.push((DVec3::new(x, y, z), DVec2::new(u, v)));
            }
            self.scanner.expect(b')')?;
        }
        self.scanner.expect(b')')?;
        self.scanner.expect(b'}')?;
        Ok(Patch { texture, row_length, points })
    }
}
