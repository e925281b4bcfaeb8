//! Quake 3 shader scripts.

use crate::scanner::Scanner;
use crate::{Error, Result};

/// A keyword and what follows it.
#[derive(Debug, Clone, PartialEq)]
pub struct Directive {
    /// In lower case.
    pub keyword: String,
    /// In lower case, without parentheses.
    pub arguments: Vec<String>,
}

impl Directive {
    /// An argument, or nothing if there are too few.
    pub fn word(&self, index: usize) -> &str {
        self.arguments.get(index).map_or("", String::as_str)
    }

    /// An argument as a number; like the game, 0 if it is none.
    pub fn number(&self, index: usize) -> f32 {
        parse_number(self.word(index)).unwrap_or(0.0)
    }

    /// The first argument that should be a number and is not, among a stage's motions and tints.
    pub fn bad_number(&self) -> Option<&str> {
        let numbers = match (self.keyword.as_str(), self.word(0)) {
            ("tcmod", "rotate") | ("alphagen", "const") => 1..2,
            ("tcmod", "scale" | "scroll") => 1..3,
            ("tcmod", "transform") => 1..7,
            ("rgbgen", "const") => 1..4,
            ("tcmod", "stretch") | ("rgbgen" | "alphagen", "wave") => 2..6,
            _ => 0..0,
        };
        numbers
            .map(|index| self.word(index))
            .find(|word| !word.is_empty() && parse_number(word).is_none())
    }
}

fn parse_number(word: &str) -> Option<f32> {
    word.trim_end_matches(['f', ',']).parse().ok().filter(|number: &f32| number.is_finite())
}

/// One definition.
#[derive(Debug, Clone, PartialEq)]
pub struct Shader {
    /// In lower case, with forward slashes.
    pub name: String,
    /// What stands outside the stages.
    pub directives: Vec<Directive>,
    /// What stands in each pair of inner braces.
    pub stages: Vec<Vec<Directive>>,
    /// The definition as it was written.
    pub text: String,
}

impl Shader {
    /// Whether it has this `surfaceparm`.
    pub fn has_parm(&self, parm: &str) -> bool {
        self.directives
            .iter()
            .any(|directive| directive.keyword == "surfaceparm" && directive.word(0) == parm)
    }
}

/// Keywords that start a directive even in the middle of a line.
const RUN_ON_KEYWORDS: [&str; 10] = [
    "map",
    "clampmap",
    "blendfunc",
    "rgbgen",
    "alphagen",
    "tcgen",
    "tcmod",
    "alphafunc",
    "depthfunc",
    "surfaceparm",
];

fn is_brace(byte: u8) -> bool {
    matches!(byte, b'{' | b'}')
}

/// Reads directives up to the next brace.
fn directives(scanner: &mut Scanner, into: &mut Vec<Directive>) -> Result<()> {
    let mut last_line = 0;
    while scanner.peek().is_some_and(|byte| !is_brace(byte)) {
        if scanner.eat(b'(') || scanner.eat(b')') {
            continue;
        }
        let line = scanner.line();
        let word = scanner
            .word_until(|byte| is_brace(byte) || matches!(byte, b'(' | b')'))?
            .to_lowercase();
        match into.last_mut() {
            Some(last) if line == last_line && !RUN_ON_KEYWORDS.contains(&word.as_str()) => {
                last.arguments.push(word)
            }
            _ => into.push(Directive { keyword: word, arguments: Vec::new() }),
        }
        last_line = line;
    }
    Ok(())
}

fn shader(scanner: &mut Scanner) -> Result<Shader> {
    let start = scanner.rest();
    let name = crate::paths::normalized(scanner.word_until(is_brace)?);
    let (mut outer, mut stages) = (Vec::new(), Vec::new());
    scanner.expect(b'{')?;
    directives(scanner, &mut outer)?;
    while scanner.eat(b'{') {
        directives(scanner, stages.push_mut(Vec::new()))?;
        scanner.expect(b'}')?;
        directives(scanner, &mut outer)?;
    }
    let length = start.len() - scanner.rest().len() + 1;
    scanner.expect(b'}')?;
    Ok(Shader { name, directives: outer, stages, text: start[..length].to_owned() })
}

/// Reads the definitions of a script. If it is damaged, those before the damage are still returned.
pub fn parse(text: &str) -> (Vec<Shader>, Option<Error>) {
    let (mut scanner, mut shaders) = (Scanner::new(text), Vec::new());
    while scanner.peek().is_some() {
        match shader(&mut scanner) {
            Ok(shader) => shaders.push(shader),
            Err(cause) => return (shaders, Some(cause)),
        }
    }
    (shaders, None)
}
