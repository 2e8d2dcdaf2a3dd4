//! Counts allocated memory as steps. Filling or copying memory passes no probe, so a call with a
//! large size would otherwise look as cheap as any other.

use std::ffi::c_void;
use std::ptr::null_mut;

use crate::harness::limits::charge_allocation;

type Memory = *mut c_void;

hooks! {
    fn malloc(size: usize) -> Memory {
        if charge_allocation(size) { real(size) } else { null_mut() }
    }

    fn calloc(count: usize, size: usize) -> Memory {
        if charge_allocation(count.saturating_mul(size)) { real(count, size) } else { null_mut() }
    }

    fn realloc(old: Memory, size: usize) -> Memory {
        if charge_allocation(size) { real(old, size) } else { null_mut() }
    }

    #[cfg(unix)]
    fn posix_memalign(place: *mut Memory, alignment: usize, size: usize) -> i32 {
        const NO_MEMORY: i32 = 12;
        if charge_allocation(size) { real(place, alignment, size) } else { NO_MEMORY }
    }

    #[cfg(windows)]
    fn HeapAlloc(heap: Memory, flags: u32, size: usize) -> Memory {
        if charge_allocation(size) { real(heap, flags, size) } else { null_mut() }
    }

    #[cfg(windows)]
    fn HeapReAlloc(heap: Memory, flags: u32, old: Memory, size: usize) -> Memory {
        if charge_allocation(size) { real(heap, flags, old, size) } else { null_mut() }
    }
}
