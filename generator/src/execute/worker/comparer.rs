//! The other version of the crate inside a worker, and what the current job has found of it.

use super::library::Library;
use crate::execute::protocol::{Compared, Counterpart};

pub struct Comparer {
    pub library: Library,
    pub counterpart: Counterpart,
    pub compared: Compared,
    /// Whether a panic has left a lock of the other version poisoned.
    pub is_spoilt: bool,
}

impl Comparer {
    pub fn new(library: Library, counterpart: Counterpart) -> Self {
        Self { library, counterpart, compared: Compared::default(), is_spoilt: false }
    }

    /// What the job has found, and whether the worker has to be replaced.
    pub fn finish_job(&mut self) -> (Compared, bool) {
        (std::mem::take(&mut self.compared), self.is_spoilt)
    }
}
