//! The folder that a call has in place of the system's temporary one.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::perturbation::note_effect;
use crate::abi::{SCRATCH_PLACES, SideEffect};

static ROOT: OnceLock<PathBuf> = OnceLock::new();
static USES: AtomicUsize = AtomicUsize::new(0);

pub(super) fn set_root(path: PathBuf) {
    ROOT.get_or_init(|| path);
}

/// How often the folder has been asked for.
pub(super) fn uses() -> usize {
    USES.load(Relaxed)
}

/// Where a test's own folder goes. A perturbation moves it, so that no test asserts its path.
pub fn temp_dir() -> PathBuf {
    USES.fetch_add(1, Relaxed);
    let place = SCRATCH_PLACES[note_effect(SideEffect::Scratch) as usize % SCRATCH_PLACES.len()];
    ROOT.get().expect("the library is loaded").join(place)
}

/// Notes that a searched text stands for a path. One with a zero in it is refused, as any use of its
/// file would fail unnoticed.
pub fn searched_path<P: AsRef<OsStr>>(path: P) -> Option<P> {
    note_effect(SideEffect::SearchedPath);
    (!path.as_ref().as_encoded_bytes().contains(&0)).then_some(path)
}
