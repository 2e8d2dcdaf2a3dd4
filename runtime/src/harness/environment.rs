//! Gives each call the environment that its test will have: no variables, until it sets some.
//!
//! The linker sends the C library's functions here, as it does to [`perturbation`].

// Only the generator's build links with `--wrap`.
#![cfg_attr(not(sbst_unstable), allow(dead_code))]

use std::ffi::{CStr, c_char, c_int};
use std::ptr::null;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::perturbation::{self, note_effect};
use crate::abi::{KEPT_VARIABLES, SideEffect, WITH_BACKTRACES};

static IS_CHANGED: AtomicBool = AtomicBool::new(false);
static mut ENTRIES: [*const c_char; 3] = [null(); 3];

unsafe extern "C" {
    static mut program_invocation_name: *const c_char;
    static mut environ: *mut *const c_char;
    fn __real_strlen(text: *const c_char) -> usize;
    fn __real_getenv(name: *const c_char) -> *mut c_char;
    fn __real_setenv(name: *const c_char, value: *const c_char, overwrite: c_int) -> c_int;
    fn __real_unsetenv(name: *const c_char) -> c_int;
    fn __real_putenv(entry: *mut c_char) -> c_int;
}

/// Removes every variable but some of those that a test keeps. A perturbation changes these, as
/// another machine would.
#[cold]
pub(super) fn reset() {
    IS_CHANGED.store(false, Relaxed);
    let entries = match perturbation::current() % 2 {
        0 => [c"TMPDIR=/tmp".as_ptr(), null(), null()],
        _ => [c"TEMP=/var/tmp".as_ptr(), c"TMP=/var/tmp".as_ptr(), null()],
    };
    // SAFETY: the list ends in null and lives for ever. Calls overlap only under perturbation zero,
    // and only if they use no variable.
    unsafe {
        ENTRIES = entries;
        environ = (&raw mut ENTRIES).cast();
    }
}

#[inline]
pub(super) fn undo_changes() {
    if IS_CHANGED.load(Relaxed) {
        reset();
    }
}

fn note_change() {
    note_effect(SideEffect::Variables);
    IS_CHANGED.store(true, Relaxed);
}

/// Sets a variable for the rest of the call.
pub fn set_variable(name: &str, value: &str) {
    // SAFETY: a call that does this overlaps no other, and has not yet started a thread.
    unsafe { std::env::set_var(name, value) }
}

#[cfg_attr(sbst_unstable, unsafe(no_mangle))]
unsafe extern "C" fn __wrap_getenv(name: *const c_char) -> *mut c_char {
    // SAFETY: the caller passes a C string, as the original requires.
    match unsafe { CStr::from_ptr(name) }.to_bytes() {
        // The standard library reads this variable to start a thread. No result depends on it.
        b"RUST_MIN_STACK" => {}
        // Nor does one depend on the switches that tokio reads to build a runtime.
        name if name.starts_with(b"TOKIO_UNSTABLE_") => {}
        b"RUST_BACKTRACE" | b"RUST_LIB_BACKTRACE" => {
            if note_effect(SideEffect::Backtrace) == WITH_BACKTRACES {
                return c"1".as_ptr().cast_mut();
            }
        }
        name if KEPT_VARIABLES.iter().any(|kept| kept.as_bytes() == name) => {
            note_effect(SideEffect::Environment);
        }
        _ => drop(note_effect(SideEffect::Variables)),
    }
    // SAFETY: as above.
    unsafe { __real_getenv(name) }
}

/// Notices `env::vars` and `env::args`, whose only C call is `strlen` on each entry.
#[cfg_attr(sbst_unstable, unsafe(no_mangle))]
unsafe extern "C" fn __wrap_strlen(text: *const c_char) -> usize {
    // SAFETY: `environ` is null or a list that ends in null, and the caller passes a C string.
    unsafe {
        if text == program_invocation_name {
            note_effect(SideEffect::Environment);
        } else if !environ.is_null() && *environ == text {
            note_effect(SideEffect::Variables);
        }
        __real_strlen(text)
    }
}

#[cfg_attr(sbst_unstable, unsafe(no_mangle))]
unsafe extern "C" fn __wrap_setenv(
    name: *const c_char,
    value: *const c_char,
    overwrite: c_int,
) -> c_int {
    note_change();
    // SAFETY: the caller passes what the original requires.
    unsafe { __real_setenv(name, value, overwrite) }
}

#[cfg_attr(sbst_unstable, unsafe(no_mangle))]
unsafe extern "C" fn __wrap_unsetenv(name: *const c_char) -> c_int {
    note_change();
    // SAFETY: the caller passes what the original requires.
    unsafe { __real_unsetenv(name) }
}

#[cfg_attr(sbst_unstable, unsafe(no_mangle))]
unsafe extern "C" fn __wrap_putenv(entry: *mut c_char) -> c_int {
    note_change();
    // SAFETY: the caller passes what the original requires.
    unsafe { __real_putenv(entry) }
}
