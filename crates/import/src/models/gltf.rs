//! glTF models.

mod materials;
mod meshes;
mod nodes;

use super::beside::Beside;
use super::primitives::MOST_VERTICES;
use crate::{Cause, NOT_FOUND, Report};
use embrasure_formats::gltf::Document;
use embrasure_scene::PrefabData;
use glam::Vec4;
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::rc::Rc;

/// The most numbers that are unpacked or copied, however often a file names the same bytes.
const MOST_NUMBERS: usize = MOST_VERTICES * 16;
/// For each of its bytes. Instancing, shared vertices and sparse morph targets stay well below it.
const NUMBERS_A_BYTE: usize = 256;
/// What even the smallest file may unpack to.
const FREE_NUMBERS: usize = 1 << 18;

/// The elements of an accessor.
#[derive(Debug)]
struct Numbers {
    width: usize,
    all: Vec<f32>,
}

impl Numbers {
    fn len(&self) -> usize {
        self.all.len() / self.width
    }

    /// Components that it lacks are 0, but the fourth is 1.
    fn get(&self, index: usize) -> Option<Vec4> {
        let mut vector = Vec4::W.to_array();
        vector
            .iter_mut()
            .zip(self.all.chunks_exact(self.width).nth(index)?)
            .for_each(|(slot, number)| *slot = *number);
        Some(vector.into())
    }

    fn iter(&self) -> impl Iterator<Item = Vec4> {
        (0..self.len()).filter_map(|index| self.get(index))
    }
}

struct Reader<'a> {
    document: &'a Document,
    buffers: &'a [Cow<'a, [u8]>],
    known: FxHashMap<usize, Rc<Numbers>>,
    spent: usize,
    limit: usize,
}

impl Reader<'_> {
    fn spend(&mut self, numbers: usize) -> Result<(), Cause> {
        self.spent = self.spent.saturating_add(numbers);
        if self.spent > self.limit {
            Err(format!("it unpacks to more than {} numbers, the limit for its size", self.limit)
                .into())
        } else {
            Ok(())
        }
    }

    fn numbers(&mut self, accessor: usize) -> Result<Rc<Numbers>, Cause> {
        if !self.known.contains_key(&accessor) {
            let (width, all) = self.document.numbers(self.buffers, accessor)?;
            self.spend(all.len())?;
            self.known.insert(accessor, Rc::new(Numbers { width, all }));
        }
        Ok(self.known[&accessor].clone())
    }

    fn optional(&mut self, accessor: Option<&usize>) -> Result<Option<Rc<Numbers>>, Cause> {
        accessor.map(|&accessor| self.numbers(accessor)).transpose()
    }
}

pub(super) fn import(
    bytes: &[u8],
    beside: &Beside,
    report: &mut Report,
) -> Result<PrefabData, Cause> {
    let (document, binary) = Document::parse(bytes)?;
    let (mut buffers, mut total) = (Vec::new(), 0);
    for (number, buffer) in document.buffers.iter().enumerate() {
        let missing = |uri| format!("its buffer {uri:?} {NOT_FOUND}");
        buffers.push(match &buffer.uri {
            Some(uri) => beside.read_uri(uri)?.ok_or_else(|| missing(uri))?.into(),
            None => Cow::from(binary.filter(|_| number == 0).unwrap_or_default()),
        });
        total += buffers[number].len() as u64;
        if total > embrasure_formats::MAX_FILE_BYTES {
            return Err(format!(
                "its buffers have more than {} bytes",
                embrasure_formats::MAX_FILE_BYTES
            )
            .into());
        }
    }
    let backed = (bytes.len() + total as usize).saturating_mul(NUMBERS_A_BYTE);
    let limit = backed.saturating_add(FREE_NUMBERS).min(MOST_NUMBERS);
    let mut reader = Reader {
        document: &document,
        buffers: &buffers,
        known: FxHashMap::default(),
        spent: 0,
        limit,
    };
    let looks = materials::Looks::new(&reader, beside, report)?;
    let model = super::model(meshes::convert(&mut reader, looks)?)?;
    nodes::convert(&mut reader, model, report)
}
