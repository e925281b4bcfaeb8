//! Handles, and the storage that hands them out.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Stands for one thing in one scene and its clones. It never comes to stand for another.
pub struct Handle<T> {
    pub(crate) slot: u32,
    serial: u64,
    kind: PhantomData<fn() -> T>,
}

/// What the handle stood for has been removed, or never was in this scene.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("what the handle stands for is not in the scene")]
pub struct StaleHandle;

impl<T> Handle<T> {
    /// A small number that nothing else of its kind in the scene has now.
    pub fn slot(self) -> u32 {
        self.slot
    }
}

// Deriving these would ask the same of `T`.
impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.serial == other.serial
    }
}

impl<T> Eq for Handle<T> {}

impl<T> std::hash::Hash for Handle<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.serial.hash(state);
    }
}

impl<T> std::fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Handle({})", self.slot)
    }
}

/// Stores a `V` for each handle to a `T`. Unlike a slot map it can be read by slot, which is what
/// indexes and the GPU go by, and it refuses the handles of other scenes.
#[derive(Debug, Clone)]
pub(crate) struct Arena<T, V = T> {
    slots: Vec<(Handle<T>, Option<V>)>,
    free: Vec<u32>,
}

impl<T, V> Default for Arena<T, V> {
    fn default() -> Self {
        Self { slots: Vec::new(), free: Vec::new() }
    }
}

impl<T, V> Arena<T, V> {
    pub fn insert(&mut self, value: V) -> Handle<T> {
        static SERIALS: AtomicU64 = AtomicU64::new(0);
        let slot = self.free.pop().unwrap_or(self.slots.len() as u32);
        let handle = Handle { slot, serial: SERIALS.fetch_add(1, Relaxed), kind: PhantomData };
        match self.slots.get_mut(slot as usize) {
            Some(reused) => *reused = (handle, Some(value)),
            None => self.slots.push((handle, Some(value))),
        }
        handle
    }

    pub fn get(&self, handle: Handle<T>) -> Result<&V, StaleHandle> {
        let found = self.at(handle.slot).filter(|(own, _)| *own == handle);
        found.map(|(_, value)| value).ok_or(StaleHandle)
    }

    pub fn get_mut(&mut self, handle: Handle<T>) -> Result<&mut V, StaleHandle> {
        let found = self.slots.get_mut(handle.slot as usize).filter(|(own, _)| *own == handle);
        found.and_then(|(_, value)| value.as_mut()).ok_or(StaleHandle)
    }

    pub fn remove(&mut self, handle: Handle<T>) -> Result<V, StaleHandle> {
        self.get(handle)?;
        self.free.push(handle.slot);
        self.slots[handle.slot as usize].1.take().ok_or(StaleHandle)
    }

    pub fn at(&self, slot: u32) -> Option<(Handle<T>, &V)> {
        let (handle, value) = self.slots.get(slot as usize)?;
        Some((*handle, value.as_ref()?))
    }

    /// In the order of their slots.
    pub fn iter(&self) -> impl Iterator<Item = (Handle<T>, &V)> + Clone {
        self.slots.iter().filter_map(|(handle, value)| Some((*handle, value.as_ref()?)))
    }

    pub fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    /// One more than the greatest slot that has been used.
    pub fn slots(&self) -> usize {
        self.slots.len()
    }
}

/// Identifies shared data without keeping it alive, for use as a cache key.
#[derive(Clone)]
pub struct Identity(std::sync::Weak<dyn Send + Sync>);

impl Identity {
    pub(crate) fn of<T: Send + Sync + 'static>(shared: &std::sync::Arc<T>) -> Self {
        Self(std::sync::Arc::<T>::downgrade(shared))
    }

    /// Whether what it stands for still exists.
    pub fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }
}

impl PartialEq for Identity {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

impl Eq for Identity {}

impl std::hash::Hash for Identity {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.as_ptr().addr().hash(state);
    }
}

impl std::fmt::Debug for Identity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Identity")
    }
}
