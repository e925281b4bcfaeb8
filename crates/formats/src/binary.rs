//! Bounds-checked access to binary files.

use crate::{Result, error};
use bytemuck::{Pod, Zeroable};
use std::ops::Range;

/// A stretch of a file, as headers give it.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Span {
    pub offset: u32,
    pub length: u32,
}

impl Span {
    pub fn of<'a>(self, bytes: &'a [u8], what: &str) -> Result<&'a [u8]> {
        // Writers leave any offset in an empty lump.
        let offset = if self.length == 0 { 0 } else { self.offset };
        slice(bytes, offset as usize, self.length as usize, what)
    }
}

pub(crate) fn slice<'a>(
    bytes: &'a [u8],
    offset: usize,
    length: usize,
    what: &str,
) -> Result<&'a [u8]> {
    let found = bytes.get(offset..).and_then(|rest| rest.get(..length));
    found.ok_or_else(|| {
        error!("the {what} runs past the end of the data; the file is cut short or damaged")
    })
}

pub(crate) fn record<T: Pod>(bytes: &[u8], offset: usize, what: &str) -> Result<T> {
    slice(bytes, offset, size_of::<T>(), what).map(bytemuck::pod_read_unaligned)
}

pub(crate) fn check_whole(bytes: &[u8], record_size: usize, what: &str) -> Result<()> {
    if !bytes.len().is_multiple_of(record_size) {
        return Err(error!(
            "the {what} has {} bytes, not a multiple of {record_size}",
            bytes.len()
        ));
    }
    Ok(())
}

pub(crate) fn records<T: Pod>(bytes: &[u8], what: &str) -> Result<Vec<T>> {
    check_whole(bytes, size_of::<T>(), what)?;
    Ok(bytemuck::pod_collect_to_vec(bytes))
}

/// Text that ends at the first zero byte, if there is one.
pub(crate) fn terminated(bytes: &[u8]) -> String {
    crate::text(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

/// Checks that each item refers only to things that exist.
pub(crate) fn check<T>(
    items: &[T],
    item: &str,
    target: &str,
    valid: impl Fn(&T) -> bool,
) -> Result<()> {
    match items.iter().position(|item| !valid(item)) {
        Some(index) => Err(error!("{item} {index} refers to {target} that the file does not have")),
        None => Ok(()),
    }
}

/// `count` items from `first`. An empty run is in range wherever it starts.
pub(crate) fn run(first: u32, count: u32) -> Range<usize> {
    if count == 0 { 0..0 } else { first as usize..(first as usize).saturating_add(count as usize) }
}

/// Whether a tree child, which is a node or the complement of a leaf, exists.
pub(crate) fn child_exists(child: i32, nodes: usize, leaves: usize) -> bool {
    if child >= 0 { (child as usize) < nodes } else { (!child as usize) < leaves }
}

/// The fields of a record whose size has been checked.
pub(crate) struct Fields<'a>(pub &'a [u8]);

impl Fields<'_> {
    pub fn next<T: Pod>(&mut self) -> T {
        let (field, rest) = self.0.split_at(size_of::<T>());
        self.0 = rest;
        bytemuck::pod_read_unaligned(field)
    }
}

/// Data of no fixed size, read from start to end.
pub(crate) struct Stream<'a> {
    rest: &'a [u8],
    what: &'a str,
}

impl<'a> Stream<'a> {
    pub fn new(bytes: &'a [u8], what: &'a str) -> Self {
        Self { rest: bytes, what }
    }

    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let taken = slice(self.rest, 0, length, self.what)?;
        self.rest = &self.rest[length..];
        Ok(taken)
    }

    pub fn next<T: Pod>(&mut self) -> Result<T> {
        self.take(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }
}
