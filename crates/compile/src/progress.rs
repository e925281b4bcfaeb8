//! Reporting how far a compile has come, and stopping it.

use crate::Error;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// A step of a compile, in order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    /// Nothing has begun yet.
    Reading,
    /// Removing what is inside other brushes.
    Csg,
    /// Building the tree and its portals, and filling the outside.
    Tree,
    /// Making the faces that are drawn.
    Faces,
    /// Computing the PVS.
    Visibility,
    /// Baking light.
    Light,
}

impl std::fmt::Display for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Reading => "reading",
            Self::Csg => "cutting brushes",
            Self::Tree => "building the tree",
            Self::Faces => "making faces",
            Self::Visibility => "computing visibility",
            Self::Light => "baking light",
        })
    }
}

/// Shared between a compile and the threads that watch or stop it.
#[derive(Debug, Default)]
pub struct Progress {
    step: AtomicUsize,
    done: AtomicUsize,
    total: AtomicUsize,
    cancelled: AtomicBool,
}

impl Progress {
    /// The current step, and how much of it is done from 0 to 1.
    pub fn get(&self) -> (Step, f32) {
        let step =
            [Step::Reading, Step::Csg, Step::Tree, Step::Faces, Step::Visibility, Step::Light]
                [self.step.load(Relaxed)];
        (step, (self.done.load(Relaxed) as f32 / self.total.load(Relaxed).max(1) as f32).min(1.0))
    }

    /// Makes the compile return [`Error::Cancelled`] soon.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) was called.
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    pub(crate) fn begin(&self, step: Step, total: usize) {
        self.done.store(0, Relaxed);
        self.total.store(total, Relaxed);
        self.step.store(step as usize, Relaxed);
    }

    pub(crate) fn advance(&self) -> Result<(), Error> {
        self.advance_by(1)
    }

    pub(crate) fn advance_by(&self, amount: usize) -> Result<(), Error> {
        self.done.fetch_add(amount, Relaxed);
        self.check()
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }
}
