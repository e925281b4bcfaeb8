//! glTF 2.0, as JSON or in a GLB container.

mod accessor;
mod document;

pub use document::*;

use crate::{Result, error};
use serde_json::Value;

/// The extensions that a file may require. Those of materials only refine a look.
const UNDERSTOOD: [&str; 6] = [
    "KHR_lights_punctual",
    "KHR_materials_",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    "EXT_mesh_gpu_instancing",
    "KHR_xmp",
];

/// Whether the bytes start like a GLB container.
pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(b"glTF")
}

/// One of a document's lists' items, or an error that names the list.
pub fn item<'a, T>(list: &'a [T], index: usize, what: &str) -> Result<&'a T> {
    list.get(index).ok_or_else(|| error!("{what} {index} does not exist"))
}

/// The JSON chunk, and the binary one if there is any.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let chunk =
        |at: usize| Some((bytes.get(at + 4..at + 8)?, bytes.get(at + 8..)?.get(..word(at)?)?));
    let cut = || error!("it is cut short");
    match word(4).ok_or_else(cut)? {
        2 => {}
        version => return Err(error!("it is glTF version {version}, and only 2 is supported")),
    }
    let (_, json) = chunk(12).ok_or_else(cut)?;
    let next = 20 + json.len();
    let binary =
        (next + 8 <= word(8).ok_or_else(cut)?).then(|| chunk(next).ok_or_else(cut)).transpose()?;
    Ok((json, binary.filter(|(kind, _)| kind == b"BIN\0").map(|(_, bytes)| bytes)))
}

/// The specification lets an integer be written `36.0` or `3.6e1`, which serde takes for a float.
fn with_integers(json: &str) -> Option<Document> {
    let mut root: Value = serde_json::from_str(json).ok()?;
    let mut pending = vec![&mut root];
    while let Some(value) = pending.pop() {
        let is_whole = |number: &f64| f64::from(*number as u32) == *number;
        match (value.as_f64().filter(is_whole), value) {
            (Some(whole), value) => *value = (whole as u32).into(),
            (_, Value::Array(items)) => pending.extend(items),
            (_, Value::Object(fields)) => pending.extend(fields.values_mut()),
            _ => {}
        }
    }
    serde_json::from_value(root).ok()
}

impl Document {
    /// The document, and the buffer that a GLB container brings along. Indices are checked where they
    /// are followed, with [`item`].
    pub fn parse(bytes: &[u8]) -> Result<(Self, Option<&[u8]>)> {
        let (json, binary) = if is_binary(bytes) { chunks(bytes)? } else { (bytes, None) };
        let json = crate::text(json);
        let json = json.trim_end_matches('\0');
        // First by itself, as an extension or another version may change the shape of the rest.
        let unreadable = |cause: serde_json::Error| {
            error!(
                "its JSON cannot be read: {}",
                cause.to_string().escape_debug().to_string().replace("\\\"", "\"")
            )
        };
        let Preamble { asset, extensions_required } =
            serde_json::from_str(json).map_err(unreadable)?;
        if !asset.version.starts_with('2') {
            return Err(error!("it is glTF version {:?}, and only 2 is supported", asset.version));
        }
        if let Some(name) = extensions_required
            .iter()
            .find(|name| !UNDERSTOOD.iter().any(|known| name.starts_with(known)))
        {
            return Err(error!("it requires the extension {name:?}, which is not supported"));
        }
        // Only the first attempt knows line numbers.
        let document = serde_json::from_str(json).or_else(|cause| with_integers(json).ok_or(cause));
        Ok((document.map_err(unreadable)?, binary))
    }
}
