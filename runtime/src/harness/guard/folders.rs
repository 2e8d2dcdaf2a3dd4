//! Gives a folder's entries in the order that the perturbation asks for.

use std::ffi::CStr;
use std::sync::{Mutex, PoisonError};

use super::trampolines::Call;
use crate::harness::perturbation;
use crate::listing;

/// Where a `dirent` has its name, and the size of the largest.
const NAME: usize = if cfg!(target_vendor = "apple") { 21 } else { 19 };
const SIZE: usize = 1048;

#[repr(C, align(8))]
struct Entry([u8; SIZE]);

impl Entry {
    fn name(&self) -> &[u8] {
        self.0[NAME..].split(|&byte| byte == 0).next().unwrap_or_default()
    }
}

/// A folder that is being read.
struct Listing {
    stream: usize,
    entries: Vec<Entry>,
    given: usize,
}

static LISTINGS: Mutex<Vec<Listing>> = Mutex::new(Vec::new());

/// The next entry for `readdir` or the like, or null. `read` makes the real call, and gives its entry.
fn next(call: &Call, read: impl Fn() -> *const u8) -> *const Entry {
    let mut listings = LISTINGS.lock().unwrap_or_else(PoisonError::into_inner);
    let stream = call.words[0];
    let at = listings.iter().position(|it| it.stream == stream).unwrap_or_else(|| {
        let real = std::iter::repeat_with(read).take_while(|entry| !entry.is_null());
        let mut entries = Vec::from_iter(real.map(|real| {
            let mut entry = Entry([0; SIZE]);
            // SAFETY: the system has just given this entry, which reaches to the zero after its name.
            unsafe {
                let len = NAME + CStr::from_ptr(real.add(NAME).cast()).count_bytes();
                entry.0[..len].copy_from_slice(std::slice::from_raw_parts(real, len));
            }
            entry
        }));
        listing::reorder(&mut entries, Entry::name, perturbation::current());
        listings.push(Listing { stream, entries, given: 0 });
        // The caller tells the end from an error by this.
        super::system::set_error(0);
        listings.len() - 1
    });
    let Listing { entries, given, .. } = &mut listings[at];
    *given += 1;
    entries.get(*given - 1).map_or(std::ptr::null(), |entry| entry)
}

/// Answers `readdir`.
pub fn read(call: &Call) -> usize {
    next(call, || std::ptr::with_exposed_provenance(call.forward())).expose_provenance()
}

/// Answers `readdir_r`, which copies the entry to its second argument and points the third to it.
pub fn read_into(call: &Call) -> usize {
    let (own, result) = (call.pointer::<u8>(1), call.pointer::<*const u8>(2));
    // SAFETY: the caller gives room for an entry and for a pointer, and a call that succeeds sets that.
    unsafe {
        let read = || if call.forward() as i32 == 0 { *result } else { std::ptr::null() };
        *result = next(call, read).as_ref().map_or(std::ptr::null(), |entry| {
            own.copy_from(entry.0.as_ptr(), NAME + entry.name().len() + 1);
            own
        });
    }
    0
}

/// Drops the entries of a folder that is closed or rewound.
pub fn forget(call: &Call) {
    LISTINGS.lock().unwrap_or_else(PoisonError::into_inner).retain(|it| it.stream != call.words[0]);
}
