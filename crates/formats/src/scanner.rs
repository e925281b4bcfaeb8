//! A cursor over the brace-and-quote text of maps, entity lumps and shader scripts.

use crate::{Error, Result, error};

#[derive(Debug, Clone)]
pub(crate) struct Scanner<'a> {
    rest: &'a str,
    line: u32,
}

/// Quake's tools take every control code for a space.
fn is_blank(byte: u8) -> bool {
    byte <= b' '
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        let (mut breaks, bytes) = (0, self.rest.as_bytes());
        for (index, &byte) in bytes[..length].iter().enumerate() {
            breaks +=
                u32::from(byte == b'\n' || (byte == b'\r' && bytes.get(index + 1) != Some(&b'\n')));
        }
        (self.line, self.rest) = (self.line + breaks, rest);
        taken
    }

    /// The text before the first byte that `stops`, or before a comment.
    fn run_until(&self, stops: impl Fn(u8) -> bool) -> &'a str {
        let bytes = self.rest.as_bytes();
        // A file's name may start with a brace.
        let is_in_path = |i: usize| bytes[i] == b'{' && bytes[..i].ends_with(b"/");
        let ends = |i: usize| {
            is_blank(bytes[i])
                || (stops(bytes[i]) && !is_in_path(i))
                || bytes[i..].starts_with(b"//")
        };
        &self.rest[..(0..bytes.len()).find(|&i| ends(i)).unwrap_or(bytes.len())]
    }

    /// Skips blanks and comments, and returns the next byte.
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            let length = match self.rest.as_bytes() {
                [] => return None,
                [byte, ..] if is_blank(*byte) => 1,
                [b'/', b'/', ..] | [b';', ..] => {
                    self.rest.find(['\n', '\r']).unwrap_or(self.rest.len())
                }
                [b'/', b'*', ..] => {
                    self.rest[2..].find("*/").map_or(self.rest.len(), |end| end + 4)
                }
                [byte, ..] => return Some(*byte),
            };
            self.take(length);
        }
    }

    /// The line of the next token, counted from 1.
    pub fn line(&mut self) -> u32 {
        self.peek();
        self.line
    }

    /// All that is left, from the next token on.
    pub fn rest(&mut self) -> &'a str {
        self.peek();
        self.rest
    }

    /// An error that says what should have come next, and what did.
    pub fn expected(&mut self, what: &str) -> Error {
        if self.peek().is_none() {
            return error!("line {}: expected {what}, but the file ends", self.line);
        }
        let found: String = self.run_until(|_| false).chars().take(40).collect();
        error!("line {}: expected {what}, found {found:?}", self.line)
    }

    /// Takes the punctuation if it comes next.
    pub fn eat(&mut self, mark: u8) -> bool {
        let found = self.peek() == Some(mark);
        if found {
            self.take(1);
        }
        found
    }

    pub fn expect(&mut self, mark: u8) -> Result<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(&format!("`{}`", char::from(mark)))) }
    }

    pub fn number(&mut self) -> Result<f64> {
        self.peek();
        let token = self.run_until(|byte| matches!(byte, b'(' | b')' | b'[' | b']' | b'}'));
        let number = token
            .parse()
            .ok()
            .filter(|n: &f64| n.is_finite())
            .ok_or_else(|| self.expected("a number"))?;
        self.rest = &self.rest[token.len()..];
        Ok(number)
    }

    pub fn numbers<const N: usize>(&mut self) -> Result<[f64; N]> {
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            *number = self.number()?;
        }
        Ok(numbers)
    }

    /// Numbers between a pair of marks.
    pub fn numbers_in<const N: usize>(&mut self, [open, close]: &[u8; 2]) -> Result<[f64; N]> {
        self.expect(*open)?;
        let numbers = self.numbers()?;
        self.expect(*close)?;
        Ok(numbers)
    }

    /// Quoted text as it stands, or everything up to a blank or a byte that `stops`.
    pub fn word_until(&mut self, stops: impl Fn(u8) -> bool) -> Result<&'a str> {
        if self.peek() == Some(b'"') {
            return self.quoted();
        }
        match self.run_until(stops).len() {
            0 => Err(self.expected("a name")),
            length => Ok(self.take(length)),
        }
    }

    pub fn word(&mut self) -> Result<&'a str> {
        self.word_until(|_| false)
    }

    /// Text in quotes. `\"` does not end it, except at the end of a line, as in `"c:\wads\"`.
    pub fn quoted(&mut self) -> Result<&'a str> {
        let line = self.line();
        self.expect(b'"')?;
        let closes = |&(at, _): &(usize, &str)| {
            let after = self.rest[at + 1..].trim_start_matches([' ', '\t']);
            let is_comment = || {
                after.starts_with("//")
                    && after.bytes().find(|byte| b"\"\n\r".contains(byte)) != Some(b'"')
            };
            !self.rest[..at].ends_with('\\')
                || after.is_empty()
                || after.starts_with(['\n', '\r'])
                || is_comment()
        };
        let unclosed = || error!("line {line}: a quote is never closed");
        let (length, _) = self.rest.match_indices('"').find(closes).ok_or_else(unclosed)?;
        let text = self.take(length);
        self.take(1);
        // Text hard against the quote means that it opened a later line's key.
        let runs_on = self
            .rest
            .bytes()
            .next()
            .is_some_and(|byte| !is_blank(byte) && !b"\"}/".contains(&byte));
        if runs_on && self.line > line { Err(unclosed()) } else { Ok(text) }
    }
}
