//! Answers the system calls that the filter traps in a worker, and notes what each was after.
//!
//! This only keeps the search going and informed. It is the kernel that refuses the call.

use std::ffi::CStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::OnceLock;

use libc::{c_int, c_long, c_void};
use sbst::abi::{Contact, TraceBuffer};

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
/// The package's folder, with a slash at its end. Until it is set, every read goes through.
static PACKAGE: OnceLock<Vec<u8>> = OnceLock::new();

pub fn install(trace: &'static TraceBuffer) -> io::Result<()> {
    TRACE.get_or_init(|| trace);
    // SAFETY: zeroes are a valid `sigaction`, and the handler has the form that `SA_SIGINFO` asks for.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_trap as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO;
        crate::os::check(libc::sigaction(libc::SIGSYS, &action, std::ptr::null_mut()))
    }
}

/// From now on, only the files of this package can be read.
pub fn watch_reads(package: &Path) {
    PACKAGE.get_or_init(|| package.join("").as_os_str().as_bytes().to_vec());
}

/// It neither allocates nor locks.
extern "C" fn on_trap(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes the context of the thread that it interrupted, which is this one.
    let (machine, errno) = unsafe {
        (&mut (*context.cast::<libc::ucontext_t>()).uc_mcontext, libc::__errno_location())
    };
    // SAFETY: `errno` is this thread's own.
    let saved = unsafe { *errno };
    let (call, arguments) = registers::call(machine);
    let (contact, result) = answer(call, arguments);
    if let Some((trace, contact)) = TRACE.get().zip(contact) {
        trace.touch(contact);
    }
    registers::set_result(machine, result);
    // SAFETY: as above.
    unsafe { *errno = saved };
}

fn answer(call: c_long, arguments: [c_long; 6]) -> (Option<Contact>, c_long) {
    let [a, b, c, d, e, _] = arguments;
    // SAFETY: it is the call that the code made, and none of these has a sixth argument.
    let repeat = || match unsafe { libc::syscall(call, a, b, c, d, e, PASS) } {
        -1 => -c_long::from(io::Error::last_os_error().raw_os_error().unwrap_or(libc::EIO)),
        result => result,
    };
    let missing = -c_long::from(libc::ENOENT);
    match (calls::purpose(call, &arguments), PACKAGE.get()) {
        (Contact::OtherFile, None) => (None, repeat()),
        (Contact::OtherFile, Some(package)) => {
            let address = arguments[usize::from(calls::is_relative_to_a_descriptor(call))];
            let path = if address == 0 {
                b""
            } else {
                // SAFETY: the code gave it as a path. If it is none, the crash is that code's own.
                unsafe { CStr::from_ptr(address as *const _) }.to_bytes()
            };
            let is_open_file =
                path.is_empty() && calls::is_relative_to_a_descriptor(call) && a as c_int >= 0;
            let stays_inside = !path.split(|&byte| byte == b'/').any(|part| part == b"..");
            if is_open_file || address == 0 {
                (None, repeat())
            } else if TUNING.iter().any(|start| path.starts_with(start)) {
                (None, missing)
            } else if stays_inside && (!path.starts_with(b"/") || path.starts_with(package)) {
                // What would be done with a file that is not there yet has not been seen.
                let result = repeat();
                (Some(if result < 0 { Contact::OtherFile } else { Contact::PackageFile }), result)
            } else {
                (Some(Contact::OtherFile), missing)
            }
        }
        (read @ (Contact::Random | Contact::Environment | Contact::StandardInput), _) => {
            (Some(read), repeat())
        }
        (effect, _) => (Some(effect), -c_long::from(libc::EPERM)),
    }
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
