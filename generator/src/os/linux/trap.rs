//! Answers the system calls that the filter traps in a worker, and notes what each was after.
//!
//! This only keeps the search going and informed. It is the kernel that refuses the call.

use std::ffi::{CStr, CString, OsStr};
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use libc::{c_int, c_long, c_void};
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};
use sbst::abi::{SCRATCH_PLACES, SideEffect, TraceBuffer};
use sbst::setup::Package;

use super::calls::{self, Name, PASS};
use super::listing;
use super::scratch::{self, Caller};

static TRACE: OnceLock<&TraceBuffer> = OnceLock::new();
static PACKAGE: OnceLock<Package> = OnceLock::new();
static SCRATCH: OnceLock<PathBuf> = OnceLock::new();
static HAS_MOVED: AtomicBool = AtomicBool::new(false);
static IS_LOADED: AtomicBool = AtomicBool::new(false);

pub fn install(
    trace: &'static TraceBuffer,
    package: &Path,
    hidden: &[PathBuf],
    scratch: Option<&Path>,
) -> io::Result<()> {
    let folder = package.canonicalize()?;
    TRACE.get_or_init(|| trace);
    PACKAGE.get_or_init(|| Package { folder, hidden: hidden.into() });
    scratch.map(|scratch| SCRATCH.get_or_init(|| scratch.into()));
    let action = |handler| SigAction::new(handler, SaFlags::SA_SIGINFO, SigSet::empty());
    // SAFETY: no earlier handler is used. These take no lock but the allocator's, and that only for
    // calls which no allocator makes.
    unsafe {
        sigaction(Signal::SIGSYS, &action(SigHandler::SigAction(on_trap)))?;
        sigaction(Signal::SIGXFSZ, &action(SigHandler::Handler(on_huge_file)))?;
    }
    Ok(())
}

/// Ends the time in which shared libraries can be read.
pub fn finish_loading() {
    IS_LOADED.store(true, Relaxed);
}

/// Makes the package's folder the current one again, if a call has entered a test's own.
pub fn return_to_the_package() {
    let package = PACKAGE.get().filter(|_| HAS_MOVED.swap(false, Relaxed));
    if let Some(Ok(path)) = package.map(|it| CString::new(it.folder.as_os_str().as_bytes())) {
        // SAFETY: the path ends in a zero.
        unsafe { libc::syscall(libc::SYS_chdir, path.as_ptr(), 0, 0, 0, 0, PASS) };
    }
}

/// No test should fill the disk.
extern "C" fn on_huge_file(_: c_int) {
    TRACE.get().inspect(|trace| trace.touch(SideEffect::Write));
}

/// The handler of `SIGSYS`.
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
    let repeat = || {
        let result = repeat();
        match usize::try_from(result) {
            // SAFETY: the kernel has just filled this struct of the caller's.
            Ok(0) if call == libc::SYS_statx => listing::disguise(unsafe { &mut *(e as *mut _) }),
            Ok(len) if call == libc::SYS_getdents64 => {
                // SAFETY: the kernel has just written so many bytes there.
                listing::reorder(unsafe { std::slice::from_raw_parts_mut(b as *mut _, len) })
            }
            _ => {}
        }
        result
    };
    let missing = -c_long::from(libc::ENOENT);
    let is_scratch =
        || SCRATCH.get().is_some_and(|it| scratch::contains(it, &Worker, call, &arguments));
    match calls::purpose(call, &arguments) {
        _ if call == libc::SYS_getdents64 => (None, repeat()),
        _ if call == libc::SYS_chdir && is_scratch() => {
            HAS_MOVED.store(true, Relaxed);
            (Some(SideEffect::Variables), repeat())
        }
        _ if call == libc::SYS_chdir => (Some(SideEffect::OtherCall), missing),
        _ if call == libc::SYS_getcwd && HAS_MOVED.load(Relaxed) => (None, repeat()),
        // Nothing that the search writes has to outlast a power cut.
        SideEffect::Write if [libc::SYS_fsync, libc::SYS_fdatasync].contains(&call) => (None, 0),
        SideEffect::Write if is_scratch() => (None, repeat()),
        SideEffect::OtherFile => {
            let is_relative = matches!(calls::names(call), [Name::InFolder(_)]);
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
            } else if sbst::places::is_for_tuning(name) {
                (None, missing)
            } else if is_scratch() || (calls::reads_a_link(call) && leads_to_scratch(name)) {
                (None, repeat())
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

struct Worker;

impl Caller for Worker {
    fn name(&self) -> String {
        "self".into()
    }

    fn text_at(&self, address: c_long) -> Option<Vec<u8>> {
        // SAFETY: the code gave it as a path. If it is none, the crash is that code's own.
        (address != 0).then(|| unsafe { CStr::from_ptr(address as *const _) }.to_bytes().into())
    }
}

/// Whether a folder is on the way to a test's own. `canonicalize` asks if each of those is a link.
fn leads_to_scratch(path: &[u8]) -> bool {
    let places = SCRATCH.get().into_iter().flat_map(|root| SCRATCH_PLACES.map(|it| root.join(it)));
    places
        .into_iter()
        .any(|place| path.starts_with(b"/") && place.starts_with(OsStr::from_bytes(path)))
}

/// `libc.so.6` is one, and so is the loader's own `ld.so.cache`.
fn is_library(path: &[u8]) -> bool {
    let name = path.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
    name.split(|&byte| byte == b'.').skip(1).any(|part| part == b"so")
}

/// Whether a path leads to a file that may be read. The kernel resolves it, so that no link and no
/// other spelling leads round the list.
fn is_in_package(folder: c_long, path: &CStr) -> bool {
    let flags = libc::O_PATH | libc::O_CLOEXEC;
    // SAFETY: the path ends in a zero.
    let file = unsafe { libc::syscall(libc::SYS_openat, folder, path.as_ptr(), flags, 0, 0, PASS) };
    // SAFETY: the descriptor is new, and nothing else owns it.
    let file = (file >= 0).then(|| unsafe { OwnedFd::from_raw_fd(file as c_int) });
    let link = file.as_ref().map(|file| format!("/proc/self/fd/{}", file.as_raw_fd()));
    let real = link.and_then(|link| scratch::read_link(link.as_ref()));
    PACKAGE.get().zip(real).is_some_and(|(package, real)| package.shows(&real))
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
