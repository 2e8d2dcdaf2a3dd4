//! Answers the system calls that the filter traps in a worker, and notes what each was after.
//!
//! This only keeps the search going and informed. It is the kernel that refuses the call.

use std::ffi::{CStr, OsStr};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use libc::{c_int, c_long, c_void};
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};
use sbst::abi::{SideEffect, TraceBuffer};

use super::calls::{self, PASS};

/// Allocators and thread pools look here for settings, which do not change their results.
const TUNING: [&[u8]; 6] = [
    b"/proc/sys/vm/",
    b"/proc/self/cgroup",
    b"/proc/self/maps",
    b"/proc/stat",
    b"/sys/devices/system/",
    b"/sys/kernel/mm/",
];

static TRACE: OnceLock<&TraceBuffer> = OnceLock::new();
static PACKAGE: OnceLock<Package> = OnceLock::new();
static IS_LOADED: AtomicBool = AtomicBool::new(false);

/// The files that may be read. No path has a link in it.
struct Package {
    folder: PathBuf,
    hidden: Vec<PathBuf>,
}

impl Package {
    /// Whether a path may be read. A folder that holds something hidden may not, as it would show
    /// the hidden name.
    fn shows(&self, path: &Path) -> bool {
        path.starts_with(&self.folder)
            && !self.hidden.iter().any(|one| path.starts_with(one) || one.starts_with(path))
    }
}

pub fn install(trace: &'static TraceBuffer, package: &Path, hidden: &[PathBuf]) -> io::Result<()> {
    let folder = package.canonicalize()?;
    TRACE.get_or_init(|| trace);
    PACKAGE.get_or_init(|| Package { folder, hidden: hidden.into() });
    let action =
        SigAction::new(SigHandler::SigAction(on_trap), SaFlags::SA_SIGINFO, SigSet::empty());
    // SAFETY: the handler neither allocates nor locks, and the earlier handler is not used.
    unsafe { sigaction(Signal::SIGSYS, &action) }?;
    Ok(())
}

/// Ends the time in which shared libraries can be read.
pub fn finish_loading() {
    IS_LOADED.store(true, Relaxed);
}

/// The handler of `SIGSYS`. It neither allocates nor locks.
extern "C" fn on_trap(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes the context of the thread that it interrupted, which is this one.
    let (machine, errno) = unsafe {
        (&mut (*context.cast::<libc::ucontext_t>()).uc_mcontext, libc::__errno_location())
    };
    // SAFETY: `errno` is this thread's own.
    let saved = unsafe { *errno };
    let (call, arguments) = registers::call(machine);
    let (effect, result) = answer(call, arguments);
    if let Some((trace, effect)) = TRACE.get().zip(effect) {
        trace.touch(effect);
    }
    registers::set_result(machine, result);
    // SAFETY: as above.
    unsafe { *errno = saved };
}

fn answer(call: c_long, arguments: [c_long; 6]) -> (Option<SideEffect>, c_long) {
    let [a, b, c, d, e, _] = arguments;
    // SAFETY: this is the call that the user's code made, and none of these calls has a sixth
    // argument.
    let repeat = || match unsafe { libc::syscall(call, a, b, c, d, e, PASS) } {
        -1 => -c_long::from(io::Error::last_os_error().raw_os_error().unwrap_or(libc::EIO)),
        result => result,
    };
    let missing = -c_long::from(libc::ENOENT);
    match calls::purpose(call, &arguments) {
        SideEffect::OtherFile => {
            let is_relative = calls::is_relative_to_a_descriptor(call);
            let (folder, address) = if is_relative { (a, b) } else { (libc::AT_FDCWD.into(), a) };
            if address == 0 {
                return (None, repeat());
            }
            // SAFETY: the code gave it as a path. If it is none, the crash is that code's own.
            let path = unsafe { CStr::from_ptr(address as *const _) };
            let name = path.to_bytes();
            let is_open_file = name.is_empty() && folder as c_int >= 0;
            let is_for_loader =
                !IS_LOADED.load(Relaxed) && (!calls::opens(call) || is_library(name));
            if is_open_file || is_for_loader {
                (None, repeat())
            } else if TUNING.iter().any(|start| name.starts_with(start)) {
                (None, missing)
            } else if is_in_package(folder, path) {
                (Some(SideEffect::PackageFile), repeat())
            } else {
                // The file may be there on another machine, and what the code would do with it has
                // not been seen.
                (Some(SideEffect::OtherFile), missing)
            }
        }
        read @ (SideEffect::Random | SideEffect::Environment | SideEffect::StandardInput) => {
            (Some(read), repeat())
        }
        effect => (Some(effect), -c_long::from(libc::EPERM)),
    }
}

/// `libc.so.6` is one, and so is the loader's own `ld.so.cache`.
fn is_library(path: &[u8]) -> bool {
    let name = path.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
    name.split(|&byte| byte == b'.').skip(1).any(|part| part == b"so")
}

/// Whether a path leads to a file that may be read. The kernel resolves it, so that no link and no
/// other spelling leads round the list.
fn is_in_package(folder: c_long, path: &CStr) -> bool {
    let mut link = [0u8; 32];
    let mut real = [0u8; libc::PATH_MAX as usize];
    let flags = libc::O_PATH | libc::O_CLOEXEC;
    // SAFETY: both paths end in a zero, the buffer has the length that is given, and the descriptor
    // is this function's own.
    let len = unsafe {
        let file = libc::syscall(libc::SYS_openat, folder, path.as_ptr(), flags, 0, 0, PASS);
        if file < 0 || write!(&mut link[..], "/proc/self/fd/{file}").is_err() {
            return false;
        }
        let link = link.as_ptr();
        let into = real.as_mut_ptr();
        let room = real.len();
        let len = libc::syscall(libc::SYS_readlinkat, libc::AT_FDCWD, link, into, room, 0, PASS);
        libc::close(file as c_int);
        len
    };
    let real = usize::try_from(len).map(|len| Path::new(OsStr::from_bytes(&real[..len])));
    PACKAGE.get().zip(real.ok()).is_some_and(|(package, real)| package.shows(real))
}

#[cfg(target_arch = "x86_64")]
mod registers {
    use libc::{REG_R8, REG_R9, REG_R10, REG_RAX, REG_RDI, REG_RDX, REG_RSI, c_long, mcontext_t};

    pub fn call(machine: &mcontext_t) -> (c_long, [c_long; 6]) {
        let read = |register| machine.gregs[register as usize];
        (read(REG_RAX), [REG_RDI, REG_RSI, REG_RDX, REG_R10, REG_R8, REG_R9].map(read))
    }

    pub fn set_result(machine: &mut mcontext_t, result: c_long) {
        machine.gregs[REG_RAX as usize] = result;
    }
}

#[cfg(target_arch = "aarch64")]
mod registers {
    use libc::{c_long, mcontext_t};

    pub fn call(machine: &mcontext_t) -> (c_long, [c_long; 6]) {
        (machine.regs[8] as c_long, std::array::from_fn(|at| machine.regs[at] as c_long))
    }

    pub fn set_result(machine: &mut mcontext_t, result: c_long) {
        machine.regs[0] = result as u64;
    }
}
