//! The entity lump of a compiled level.

use crate::scanner::Scanner;
use crate::{Result, binary, error};

/// An entity's keys and values, in file order.
pub type Keys = Vec<(String, String)>;

pub(crate) fn key_and_value(scanner: &mut Scanner) -> Result<(String, String)> {
    let mut next = || scanner.quoted().map(|text| text.replace("\\\"", "\"").replace("\r\n", "\n"));
    Ok((next()?, next()?))
}

/// Reads a list of `{ "key" "value" ... }` blocks.
pub fn parse(bytes: &[u8]) -> Result<Vec<Keys>> {
    let text = binary::terminated(bytes);
    let mut scanner = Scanner::new(&text);
    let mut read_all = || {
        let mut entities = Vec::new();
        while scanner.peek().is_some() {
            scanner.expect(b'{')?;
            let mut keys = Keys::new();
            while !scanner.eat(b'}') {
                keys.push(key_and_value(&mut scanner)?);
            }
            entities.push(keys);
        }
        Ok(entities)
    };
    read_all().map_err(|cause: crate::Error| error!("in the entity lump, {cause}"))
}
