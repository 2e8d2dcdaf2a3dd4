//! The sandbox and the process controls of macOS.

use std::ffi::{CStr, CString, c_char, c_int};
use std::io;
use std::mem::{MaybeUninit, offset_of};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use nix::sys::stat::{Mode, umask};
use sbst::abi::TraceBuffer;
use sbst::listing::{APPLE_STAT, MASKS};

pub use super::not_linux::*;
use crate::model::{RunSetup, Sandbox};

/// A later rule overrides an earlier one.
const PROFILE: &str = "(version 1)
(allow default)
(deny file-write* network* process-fork signal)
(allow signal (target self))
";

// The runtime has no `libc`, and so has these numbers written out.
const _: () = {
    use libc::stat;
    assert!(APPLE_STAT.len == size_of::<stat>() && APPLE_STAT.mode == offset_of!(stat, st_mode));
    assert!(APPLE_STAT.times[1].0 == offset_of!(stat, st_birthtime));
    assert!(APPLE_STAT.times[3].0 == offset_of!(stat, st_mtime));
    assert!(APPLE_STAT.numbers[0].0 == offset_of!(stat, st_uid));
    assert!(APPLE_STAT.numbers[3].0 == offset_of!(stat, st_blksize));
    assert!(APPLE_STAT.of_a_folder[0].0 == offset_of!(stat, st_size));
    assert!(offset_of!(libc::dirent, d_name) == 21 && size_of::<libc::dirent>() == 1048);
    assert!(libc::O_ACCMODE | libc::O_CREAT | libc::O_TRUNC | libc::O_APPEND == 0x60b);
    assert!(libc::AT_FDCWD == -2 && libc::F_GETPATH == 50 && libc::F_DUPFD_CLOEXEC == 67);
    assert!(libc::F_FULLFSYNC == 51 && libc::F_BARRIERFSYNC == 85 && libc::SIGXFSZ == 25);
    assert!(libc::FIONBIO == 0x8004_667e && libc::FIOCLEX == 0x2000_6601);
    assert!(libc::_SC_NPROCESSORS_ONLN == 58 && libc::_SC_PHYS_PAGES == 200);
};

unsafe extern "C" {
    /// With no flags, the profile is a text, as `sandbox-exec -p` takes it.
    fn sandbox_init(profile: *const c_char, flags: u64, error: &mut *const c_char) -> c_int;
}

/// Confines this process for good, and the program that it may still become.
fn confine(scratch: Option<&Path>) -> Result<()> {
    let allow = |folder: &Path| {
        let text = folder.to_string_lossy().replace('\\', r"\\").replace('"', r#"\""#);
        format!("(allow file-write* (subpath \"{text}\"))")
    };
    let profile = CString::new(PROFILE.to_owned() + &scratch.map(allow).unwrap_or_default())?;
    let mut error = c"no reason".as_ptr();
    // SAFETY: the profile ends in a zero, and so does the message that a failure leaves.
    unsafe {
        if sandbox_init(profile.as_ptr(), 0, &mut error) != 0 {
            bail!("Seatbelt refuses sbst's profile: {}", CStr::from_ptr(error).to_string_lossy());
        }
    }
    Ok(())
}

pub fn try_sandbox(_: bool) -> Result<Sandbox> {
    confine(None).map(|()| Sandbox::GuardAndSeatbelt)
}

pub fn confine_worker(_: &RunSetup, _: &'static TraceBuffer, scratch: Option<&Path>) -> Result<()> {
    perturb_files(0);
    confine(scratch)
}

pub fn confine_program(_: Sandbox, _: &[PathBuf], _: &Path, scratch: Option<&Path>) -> Result<()> {
    confine(scratch)
}

pub fn has_scratch(sandbox: Sandbox) -> bool {
    sandbox.is_confined()
}

pub fn perturb_files(perturbation: u64) {
    umask(Mode::from_bits_truncate(MASKS[perturbation as usize % MASKS.len()]));
}

/// Nothing that watches a parent outlasts `exec`, so a test program that hangs outlives a killed sbst.
pub fn end_with_parent(_: u32) -> io::Result<()> {
    Ok(())
}

pub fn thread_count(process: u32) -> Option<usize> {
    let mut about = MaybeUninit::<libc::proc_taskinfo>::uninit();
    let size = size_of_val(&about) as c_int;
    // SAFETY: the call writes at most `size` bytes, and returns how many it has written.
    unsafe {
        let into = about.as_mut_ptr().cast();
        let written = libc::proc_pidinfo(process as c_int, libc::PROC_PIDTASKINFO, 0, into, size);
        (written == size).then(|| about.assume_init().pti_threadnum as usize)
    }
}

pub fn peak_memory_of(process: u32) -> Option<u64> {
    let mut about = MaybeUninit::<libc::rusage_info_v4>::uninit();
    // SAFETY: the struct is that of the version that is asked for, and a call that succeeds fills it.
    unsafe {
        let into = about.as_mut_ptr().cast();
        (libc::proc_pid_rusage(process as c_int, libc::RUSAGE_INFO_V4, into) == 0)
            .then(|| about.assume_init().ri_lifetime_max_phys_footprint)
    }
}
