//! Reads numbers out of buffers, however they are packed.

use super::{Document, SparsePart, item};
use crate::{Result, error};

/// The most elements of an accessor that no buffer backs.
const MOST_UNBACKED: usize = 1 << 22;

/// The bytes of a component, what a normalised one is divided by, and how it is read.
type Component = (usize, f64, fn(&[u8]) -> f64);

fn component(code: u32) -> Result<Component> {
    Ok(match code {
        5120 => (1, 127.0, |b| (b[0] as i8).into()),
        5121 => (1, 255.0, |b| b[0].into()),
        5122 => (2, 32767.0, |b| i16::from_le_bytes([b[0], b[1]]).into()),
        5123 => (2, 65535.0, |b| u16::from_le_bytes([b[0], b[1]]).into()),
        5125 => (4, 1.0, |b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
        5126 => (4, 1.0, |b| f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
        _ => return Err(error!("{code} is not a component type")),
    })
}

impl Document {
    /// The bytes of a buffer view. `buffers` has those of each buffer.
    pub fn view<'a>(&self, buffers: &'a [impl AsRef<[u8]>], index: usize) -> Result<&'a [u8]> {
        let view = item(&self.buffer_views, index, "buffer view")?;
        let bytes = item(buffers, view.buffer, "buffer")?.as_ref().get(view.byte_offset..);
        bytes
            .and_then(|bytes| bytes.get(..view.byte_length))
            .ok_or_else(|| error!("buffer view {index} reaches past the end of its buffer"))
    }

    fn components<'a>(
        &self,
        buffers: &'a [impl AsRef<[u8]>],
        part: &SparsePart,
        [count, width]: [usize; 2],
    ) -> Result<impl Iterator<Item = f64> + 'a> {
        let ((size, _, read), bytes) =
            (component(part.component_type)?, self.view(buffers, part.buffer_view)?);
        let stride = self.buffer_views[part.buffer_view].byte_stride.max(size * width);
        let length = count
            .checked_sub(1)
            .map_or(0, |last| last.saturating_mul(stride).saturating_add(size * width));
        let bytes = bytes
            .get(part.byte_offset..)
            .and_then(|bytes| bytes.get(..length))
            .ok_or_else(|| error!("it reaches past the end of its buffer view"))?;
        Ok(bytes
            .chunks(stride)
            .flat_map(move |element| element[..size * width].chunks_exact(size).map(read)))
    }

    /// The components in each of an accessor's elements, and all of those components. Every index below
    /// 2^24 is exact.
    pub fn numbers(&self, buffers: &[impl AsRef<[u8]>], index: usize) -> Result<(usize, Vec<f32>)> {
        let accessor = item(&self.accessors, index, "accessor")?;
        let read = || {
            let width = match accessor.kind.as_str() {
                "SCALAR" => 1,
                "VEC2" => 2,
                "VEC3" => 3,
                "VEC4" => 4,
                "MAT4" => 16,
                other => return Err(error!("its type {other:?} is not supported")),
            };
            let (component_type, unit) =
                (accessor.component_type, component(accessor.component_type)?.1);
            let value = |number: f64| if accessor.normalized && unit > 1.0 { (number / unit).max(-1.0) } else { number } as f32;
            let mut all: Vec<f32> = match accessor.buffer_view {
                Some(buffer_view) => {
                    let part = SparsePart {
                        buffer_view,
                        byte_offset: accessor.byte_offset,
                        component_type,
                    };
                    self.components(buffers, &part, [accessor.count, width])?.map(value).collect()
                }
                None if accessor.count <= MOST_UNBACKED / width => {
                    vec![0.0; accessor.count * width]
                }
                None => {
                    return Err(error!(
                        "it has no buffer view, and more than {MOST_UNBACKED} numbers"
                    ));
                }
            };
            if let Some(sparse) = &accessor.sparse {
                let mut values = self.components(
                    buffers,
                    &SparsePart { component_type, ..sparse.values },
                    [sparse.count, width],
                )?;
                for place in self.components(buffers, &sparse.indices, [sparse.count, 1])? {
                    let element = all
                        .chunks_exact_mut(width)
                        .nth(place as usize)
                        .ok_or_else(|| error!("a sparse index is out of range"))?;
                    element
                        .iter_mut()
                        .zip(&mut values)
                        .for_each(|(slot, number)| *slot = value(number));
                }
            }
            Ok((width, all))
        };
        read().map_err(|cause| error!("accessor {index}: {cause}"))
    }
}
