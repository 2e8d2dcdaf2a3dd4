//! Gives each call the environment that its test will have: no variables, until it sets some.

use std::ffi::CStr;
#[cfg(unix)]
use std::ffi::{c_char, c_int};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::abi::{KEPT_VARIABLES, SideEffect, WITH_BACKTRACES};
use crate::harness::perturbation::{self, note_effect};

static IS_CHANGED: AtomicBool = AtomicBool::new(false);

#[cfg(target_os = "linux")]
unsafe extern "C" {
    static mut program_invocation_name: *const c_char;
    static mut environ: *mut *const c_char;
}

/// Removes every variable but some of those that a test keeps. A perturbation changes these, as
/// another machine would.
#[cold]
pub fn reset() {
    replace_all(match perturbation::current() % 2 {
        0 => &[c"TMPDIR=/tmp"],
        _ => &[c"TEMP=/var/tmp", c"TMP=/var/tmp"],
    });
    IS_CHANGED.store(false, Relaxed);
}

#[cfg(target_os = "linux")]
fn replace_all(entries: &[&'static CStr]) {
    static mut LIST: [*const c_char; 3] = [std::ptr::null(); 3];
    // SAFETY: the list ends in null and lives for ever. Calls overlap only under perturbation zero,
    // and only if they use no variable.
    unsafe {
        LIST = std::array::from_fn(|at| entries.get(at).map_or(std::ptr::null(), |it| it.as_ptr()));
        environ = (&raw mut LIST).cast();
    }
}

#[cfg(not(target_os = "linux"))]
fn replace_all(entries: &[&'static CStr]) {
    let wanted = entries.iter().filter_map(|entry| entry.to_str().ok()?.split_once('='));
    let wanted = Vec::from_iter(wanted.map(|(name, value)| (name.into(), value.into())));
    // Windows keeps the current folder of each drive under a name that starts with `=`.
    let present =
        std::env::vars_os().filter(|(name, _)| !name.as_encoded_bytes().starts_with(b"="));
    let present = Vec::from_iter(present);
    if present != wanted {
        // SAFETY: calls overlap only under perturbation zero, and only if they use no variable.
        unsafe {
            present.iter().for_each(|(name, _)| std::env::remove_var(name));
            wanted.iter().for_each(|(name, value)| std::env::set_var(name, value));
        }
    }
}

#[inline]
pub fn undo_changes() {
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

/// Notes that a variable is read. Returns whether it is to be "1", whatever it really is.
fn note_reading(name: &[u8]) -> bool {
    let effect = match name {
        // The standard library reads this variable to start a thread. No result depends on it.
        b"RUST_MIN_STACK" => return false,
        // Nor does one depend on the switches that tokio reads to build a runtime.
        _ if name.starts_with(b"TOKIO_UNSTABLE_") => return false,
        b"RUST_BACKTRACE" | b"RUST_LIB_BACKTRACE" => SideEffect::Backtrace,
        _ if KEPT_VARIABLES.iter().any(|kept| kept.as_bytes() == name) => SideEffect::Environment,
        _ => SideEffect::Variables,
    };
    note_effect(effect) == WITH_BACKTRACES && effect == SideEffect::Backtrace
}

hooks! {
    #[cfg(unix)]
    fn getenv(name: *const c_char) -> *const c_char {
        if note_reading(CStr::from_ptr(name).to_bytes()) { c"1".as_ptr() } else { real(name) }
    }

    #[cfg(unix)]
    fn setenv(name: *const c_char, value: *const c_char, overwrite: c_int) -> c_int {
        note_change();
        real(name, value, overwrite)
    }

    #[cfg(unix)]
    fn unsetenv(name: *const c_char) -> c_int {
        note_change();
        real(name)
    }

    #[cfg(unix)]
    fn putenv(entry: *mut c_char) -> c_int {
        note_change();
        real(entry)
    }

    // The only C call of `env::vars` and `env::args` is `strlen` on each entry.
    #[cfg(target_os = "linux")]
    fn strlen(text: *const c_char) -> usize {
        if text == program_invocation_name {
            note_effect(SideEffect::Environment);
        } else if !environ.is_null() && *environ == text {
            note_effect(SideEffect::Variables);
        }
        real(text)
    }

    #[cfg(target_vendor = "apple")]
    fn _NSGetEnviron() -> *mut *mut *const c_char {
        note_effect(SideEffect::Variables);
        real()
    }

    #[cfg(windows)]
    fn GetEnvironmentVariableW(name: *const u16, value: *mut u16, room: u32) -> u32 {
        let letters = (0..).map(|at| *name.add(at)).take_while(|&it| it != 0);
        let letters = Vec::from_iter(letters.map(|it| (it.min(255) as u8).to_ascii_uppercase()));
        if note_reading(&letters) && room >= 2 {
            value.copy_from([b'1'.into(), 0].as_ptr(), 2);
            return 1;
        }
        real(name, value, room)
    }

    #[cfg(windows)]
    fn SetEnvironmentVariableW(name: *const u16, value: *const u16) -> i32 {
        note_change();
        real(name, value)
    }

    #[cfg(windows)]
    fn GetEnvironmentStringsW() -> *mut u16 {
        note_effect(SideEffect::Variables);
        real()
    }
}
