//! Wavefront OBJ geometry and MTL materials.

use crate::{Error, Result, error};
use glam::{Vec2, Vec3};

/// A corner of a polygon or line: places in the lists of an [`Obj`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Corner {
    /// In its positions.
    pub position: u32,
    /// In its texture coordinates.
    pub uv: Option<u32>,
    /// In its normals.
    pub normal: Option<u32>,
}

/// What an [`Element`]'s corners make.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// One polygon.
    Polygon,
    /// A chain of lines.
    Lines,
    /// A point each.
    Points,
}

/// One `f`, `l` or `p` statement.
#[derive(Debug, Clone)]
pub struct Element {
    /// Which.
    pub kind: Kind,
    /// Its stretch of the corners.
    pub corners: std::ops::Range<usize>,
    /// A place in the material names.
    pub material: usize,
    /// Polygons of the same group above 0 are shaded as one surface.
    pub smoothing: u32,
}

/// An OBJ file.
#[derive(Debug, Clone, Default)]
pub struct Obj {
    /// Each with its colour, if it has one.
    pub positions: Vec<(Vec3, Option<Vec3>)>,
    /// With v counting upwards.
    pub uvs: Vec<Vec2>,
    /// Of any length.
    pub normals: Vec<Vec3>,
    /// Those of all elements.
    pub corners: Vec<Corner>,
    /// In file order.
    pub elements: Vec<Element>,
    /// The first is empty, for elements that name none.
    pub materials: Vec<String>,
    /// What follows each `mtllib`: one file's name, which may have spaces, or several.
    pub libraries: Vec<String>,
}

/// A `#` after a space starts a comment, but for those in names: `Material #25`, or `#ff0000` alone.
fn uncommented(line: &str) -> &str {
    let is_in_name = |before: &str, after: &str| {
        let mut words = before.split_whitespace();
        let keyword = words.next().unwrap_or_default().to_ascii_lowercase();
        ["usemtl", "newmtl", "mtllib", "map_", "bump", "norm"]
            .iter()
            .any(|start| keyword.starts_with(start))
            && after.starts_with(|next: char| {
                next.is_ascii_digit() || (words.next().is_none() && !next.is_whitespace())
            })
    };
    let mut marks = line.match_indices('#').map(|(at, _)| (&line[..at], &line[at + 1..]));
    let comment = marks.find(|(before, after)| {
        before.chars().next_back().is_none_or(char::is_whitespace) && !is_in_name(before, after)
    });
    comment.map_or(line, |(before, _)| before.trim_end())
}

/// Some programs write their locale's decimal comma, or Windows' old `-1.#IND` for not a number.
fn number(word: &str) -> Result<f32> {
    let unusual =
        |_| if word.contains(".#") { Ok(f32::NAN) } else { word.replace(',', ".").parse() };
    word.parse().or_else(unusual).map_err(|_| error!("{word:?} is not a number"))
}

/// Calls `read` with each statement's keyword, in lower case, and the rest of it. It goes on past
/// each error that is asked for.
fn statements(
    text: &str,
    mut read: impl FnMut(&str, &str) -> Result<()>,
) -> impl Iterator<Item = Error> {
    let mut joined = String::new();
    (1u64..).zip(text.lines().flat_map(|line| line.split('\r'))).filter_map(
        move |(number, line)| {
            let line = uncommented(line.trim());
            joined.extend([line.trim_end_matches('\\'), " "]);
            if line.ends_with('\\') {
                return None;
            }
            let (keyword, rest) = joined.split_once(char::is_whitespace).unwrap_or_default();
            let failure = read(&keyword.to_ascii_lowercase(), rest.trim()).err();
            joined.clear();
            failure.map(|cause| error!("line {number}: {cause}"))
        },
    )
}

/// Up to `N` numbers, of which the first `least` must be there, and how many there were.
fn numbers<const N: usize>(text: &str, least: usize) -> Result<([f32; N], usize)> {
    let (mut all, mut count) = ([0.0; N], 0);
    for (slot, word) in all.iter_mut().zip(text.split_whitespace()) {
        *slot = number(word)?;
        count += 1;
    }
    if count < least { Err(error!("{least} numbers were expected")) } else { Ok((all, count)) }
}

/// Adds to a list that is not yet at the limit.
fn push<T>(list: &mut Vec<T>, item: T, what: &str) -> Result<()> {
    if list.len() == Obj::MAX_CORNERS {
        return Err(error!("there are more than the limit of {} {what}", Obj::MAX_CORNERS));
    }
    list.push(item);
    Ok(())
}

impl Obj {
    /// The most corners, and the most positions.
    pub const MAX_CORNERS: usize = 1 << 24;

    /// Statements about curves, groups and display are skipped.
    pub fn parse(text: &str) -> Result<Self> {
        let (mut obj, mut material, mut smoothing) = (Self::default(), 0, 0);
        let mut names = std::collections::HashMap::from([(String::new(), 0)]);
        statements(text, |keyword, rest| {
            match keyword {
                "v" => {
                    let (all, count) = numbers::<6>(rest, 3)?;
                    let position =
                        Some(Vec3::from_slice(&all)).filter(|position| position.is_finite());
                    let position = position.ok_or_else(|| error!("the position is not finite"))?;
                    let color = (count == 6).then(|| Vec3::from_slice(&all[3..]));
                    push(&mut obj.positions, (position, color), "positions")?;
                }
                "vt" => obj.uvs.push(numbers::<2>(rest, 1)?.0.into()),
                "vn" => obj.normals.push(numbers::<3>(rest, 3)?.0.into()),
                "f" | "l" | "p" => {
                    let first = obj.corners.len();
                    for word in rest.split_whitespace() {
                        let corner = obj.corner(word)?;
                        push(&mut obj.corners, corner, "corners")?;
                    }
                    let kind = match keyword {
                        "f" => Kind::Polygon,
                        "l" => Kind::Lines,
                        _ => Kind::Points,
                    };
                    obj.elements.push(Element {
                        kind,
                        corners: first..obj.corners.len(),
                        material,
                        smoothing,
                    });
                }
                "s" => smoothing = rest.parse().unwrap_or(u32::from(rest == "on")),
                "usemtl" => {
                    let next = names.len();
                    material = *names.entry(rest.to_owned()).or_insert(next);
                }
                "mtllib" => obj.libraries.push(rest.to_owned()),
                _ => {}
            }
            Ok(())
        })
        .next()
        .map_or(Ok(()), Err)?;
        obj.materials.resize(names.len(), String::new());
        names.into_iter().for_each(|(name, place)| obj.materials[place] = name);
        Ok(obj)
    }

    fn corner(&self, word: &str) -> Result<Corner> {
        let mut parts = word.split('/');
        let mut place = |count: usize| {
            let Some(part) = parts.next().filter(|part| !part.is_empty()) else { return Ok(None) };
            let number: i64 = part.parse().map_err(|_| error!("{word:?} is not a corner"))?;
            let place = if number < 0 { count as i64 + number } else { number - 1 };
            (0..count as i64).contains(&place).then_some(Some(place as u32)).ok_or_else(|| {
                error!("the corner {word:?} names something that has not been given")
            })
        };
        let position =
            place(self.positions.len())?.ok_or_else(|| error!("{word:?} is not a corner"))?;
        // Some programs write the indices of lists that they leave out.
        let mut optional = |count: usize| {
            place(count).or_else(|cause| if count == 0 { Ok(None) } else { Err(cause) })
        };
        Ok(Corner {
            position,
            uv: optional(self.uvs.len())?,
            normal: optional(self.normals.len())?,
        })
    }
}

/// An image of a material, with its options.
#[derive(Debug, Clone, PartialEq)]
pub struct Map {
    /// As written.
    pub file: String,
    /// Multiplies the texture coordinates.
    pub scale: Vec2,
    /// Is then added to them.
    pub offset: Vec2,
    /// Whether it does not repeat.
    pub clamped: bool,
}

impl Map {
    fn parse(mut text: &str) -> Self {
        let mut map =
            Self { file: String::new(), scale: Vec2::ONE, offset: Vec2::ZERO, clamped: false };
        while let Some((option, rest)) =
            text.split_once(char::is_whitespace).filter(|_| text.starts_with('-'))
        {
            let most = match option {
                "-s" | "-o" | "-t" => 3,
                "-mm" => 2,
                _ => 1,
            };
            let mut values = Vec::new();
            text = rest.trim_start();
            while let Some((word, rest)) =
                text.split_once(char::is_whitespace).filter(|(word, _)| {
                    values.is_empty() || (values.len() < most && number(word).is_ok())
                })
            {
                values.push(word);
                text = rest.trim_start();
            }
            let pair = |or: f32| {
                Vec2::from(
                    [0, 1].map(|n| values.get(n).and_then(|word| number(word).ok()).unwrap_or(or)),
                )
            };
            match option {
                "-s" => map.scale = pair(1.0),
                "-o" => map.offset = pair(0.0),
                "-clamp" => map.clamped = values == ["on"],
                _ => {}
            }
        }
        Self { file: text.trim_matches('"').to_owned(), ..map }
    }
}

/// One material of an MTL file.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Mtl {
    /// After `newmtl`.
    pub name: String,
    /// `Kd`.
    pub diffuse: Option<Vec3>,
    /// `Ks`.
    pub specular: Vec3,
    /// `Ke`.
    pub emission: Vec3,
    /// `Ns`.
    pub shininess: Option<f32>,
    /// `d`, or one minus `Tr` where that is missing.
    pub opacity: Option<f32>,
    /// `map_Kd`.
    pub diffuse_map: Option<Map>,
    /// `map_Ke`.
    pub emission_map: Option<Map>,
    /// `map_d`.
    pub opacity_map: Option<Map>,
    /// `norm`, `bump` or `map_Bump`.
    pub bump_map: Option<Map>,
}

impl Mtl {
    /// Every material of a file, and the first of the statements that could not be read. Those
    /// are skipped.
    pub fn parse_all(text: &str) -> (Vec<Self>, Option<Error>) {
        let mut all: Vec<Self> = Vec::new();
        let problems = statements(text, |keyword, rest| {
            all.extend(
                (keyword == "newmtl").then(|| Self { name: rest.to_owned(), ..Self::default() }),
            );
            let Some(material) = all.last_mut().filter(|_| {
                !rest.is_empty() && !rest.starts_with("spectral") && !rest.starts_with("xyz")
            }) else {
                return Ok(());
            };
            let color = || {
                numbers::<3>(rest, 1)
                    .map(|(all, count)| if count < 3 { Vec3::splat(all[0]) } else { all.into() })
            };
            let number =
                || numbers::<1>(rest.trim_start_matches("-halo"), 1).map(|([number], _)| number);
            match keyword {
                "kd" => material.diffuse = Some(color()?),
                "ks" => material.specular = color()?,
                "ke" => material.emission = color()?,
                "ns" => material.shininess = Some(number()?),
                "d" => material.opacity = Some(number()?),
                "tr" => material.opacity = material.opacity.or(Some(1.0 - number()?)),
                "map_kd" => material.diffuse_map = Some(Map::parse(rest)),
                "map_ke" => material.emission_map = Some(Map::parse(rest)),
                "map_d" => material.opacity_map = Some(Map::parse(rest)),
                "norm" | "bump" | "map_bump" => material.bump_map = Some(Map::parse(rest)),
                _ => {}
            }
            Ok(())
        });
        let first = problems.reduce(|first, _| first);
        (all, first)
    }
}
