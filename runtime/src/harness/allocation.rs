//! Counts allocated memory as steps. Filling or copying memory passes no probe, so a call with a
//! large size would otherwise look as cheap as any other. The linker's `--wrap` sends each call of
//! the allocator here.

// Only the generator's build links with `--wrap`.
#![cfg_attr(not(sbst_unstable), allow(dead_code))]

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use super::limits::charge_allocation;

const NO_MEMORY: c_int = 12;

unsafe extern "C" {
    safe fn __real_malloc(size: usize) -> *mut c_void;
    safe fn __real_calloc(count: usize, size: usize) -> *mut c_void;
    safe fn __real_posix_memalign(place: &mut *mut c_void, alignment: usize, size: usize) -> c_int;
    fn __real_realloc(old: *mut c_void, size: usize) -> *mut c_void;
}

#[cfg_attr(sbst_unstable, unsafe(no_mangle))]
extern "C" fn __wrap_malloc(size: usize) -> *mut c_void {
    if charge_allocation(size) { __real_malloc(size) } else { null_mut() }
}

#[cfg_attr(sbst_unstable, unsafe(no_mangle))]
extern "C" fn __wrap_calloc(count: usize, size: usize) -> *mut c_void {
    if charge_allocation(count.saturating_mul(size)) {
        __real_calloc(count, size)
    } else {
        null_mut()
    }
}

#[cfg_attr(sbst_unstable, unsafe(no_mangle))]
extern "C" fn __wrap_posix_memalign(
    place: &mut *mut c_void,
    alignment: usize,
    size: usize,
) -> c_int {
    if charge_allocation(size) { __real_posix_memalign(place, alignment, size) } else { NO_MEMORY }
}

#[cfg_attr(sbst_unstable, unsafe(no_mangle))]
unsafe extern "C" fn __wrap_realloc(old: *mut c_void, size: usize) -> *mut c_void {
    // SAFETY: the caller passes what the original requires.
    if charge_allocation(size) { unsafe { __real_realloc(old, size) } } else { null_mut() }
}
