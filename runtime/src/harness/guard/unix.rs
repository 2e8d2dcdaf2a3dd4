//! The guard's rules for the C libraries of Linux and macOS.

use std::ffi::{CStr, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use super::Verdict::{self, Allow, Answer, Missing, Note, Refuse};
use super::trampolines::Call;
use super::{Guard, HAS_MOVED, Rule, Subject, folders, look_up};
use crate::abi::SideEffect::{self, *};
use crate::harness::perturbation::{self, note_effect};
use crate::{listing, places};

const IS_APPLE: bool = cfg!(target_vendor = "apple");

pub const USUAL_FAILURE: isize = -1;
pub const FORBIDDEN: c_int = 1;
pub const MISSING: c_int = 2;

const CURRENT_FOLDER: c_int = if IS_APPLE { -2 } else { -100 };
/// The flags of `open` that write, create, truncate or append.
const WRITING: c_int = if IS_APPLE { 0x60b } else { 0o3103 };
/// The commands of `fcntl` that copy a descriptor, or get or set its flags.
const PLAIN_COMMANDS: [c_int; 6] = [0, 1, 2, 3, 4, if IS_APPLE { 67 } else { 1030 }];
/// The commands by which macOS writes a file through to the disk.
const SYNCING_COMMANDS: &[c_int] = if IS_APPLE { &[51, 85] } else { &[] };
/// `FIONBIO`, `FIONREAD` and `FIOCLEX`.
const PLAIN_REQUESTS: [u32; 3] =
    if IS_APPLE { [0x8004_667e, 0x4004_667f, 0x2000_6601] } else { [0x5421, 0x541b, 0x5451] };
/// The numbers of `getrandom`, and of `futex`, `gettid` and `membarrier`, for `syscall`.
const SYSTEM_CALLS: (c_int, [c_int; 3]) =
    if cfg!(target_arch = "x86_64") { (318, [202, 186, 324]) } else { (278, [98, 178, 283]) };
/// Only the standard library asks for random bytes with this flag, for the keys of its hash maps.
const INSECURE: c_int = 4;

/// No descriptor that these can write to leads to a network, or to a file outside the scratch folder.
pub const HARMLESS: &str = "pthread_* sched_yield sem_init sem_post sem_wait sem_destroy pause \
    sigaction sigaddset sigaltstack sigemptyset sigfillset sigprocmask sigsetjmp siglongjmp \
    mmap mmap64 munmap mremap mprotect madvise mlock munlock malloc_* aligned_alloc vm_protect getpagesize \
    write writev pread pread64 lseek lseek64 close dup dup2 dup3 dirfd fdopendir fstatfs fstatfs64 \
    copy_file_range sendfile sendfile64 splice fcopyfile copyfile_state_* \
    pipe pipe2 socketpair send recv recvfrom recvmsg shutdown getsockopt setsockopt freeaddrinfo gai_strerror \
    poll ppoll select epoll_* eventfd timerfd_* kqueue kevent waitid waitpid posix_spawn_file_* posix_spawnattr_* \
    gettid getauxval gnu_get_libc_version clock_getres dl_iterate_phdr dladdr dlerror _dyld_* dyld_stub_binder \
    dispatch_semaphore_* dispatch_time dispatch_release dispatch_once* os_unfair_lock_* os_sync_* __ulock_* \
    _NSGetArgc _tlv_* __cxa_* __gxx_* __errno_location __error __tls_get_addr __libc_start_main __gmon_start__ \
    __stack_chk_* __chkstk_darwin __assert* __ctype_* __maskrune __pthread_* __register_atfork __xpg_* __isoc* \
    __mem* __str* __bzero __fprintf_chk __printf_chk __snprintf_chk __sprintf_chk __vsnprintf_chk \
    __sched_cpucount _Zn* _Zd* _ITM_*";

const fn rule(names: &'static str, check: fn(&Guard, &Call) -> Verdict) -> Rule {
    Rule { names, failure: USUAL_FAILURE, check }
}

/// A rule for functions that return a pointer.
const fn or_null(names: &'static str, check: fn(&Guard, &Call) -> Verdict) -> Rule {
    Rule { names, failure: 0, check }
}

pub static RULES: &[Rule] = &[
    rule("open open64 __open_2 __open64_2", |guard, call| {
        opening(guard, call.path(0), call.int(1))
    }),
    rule("openat openat64", |guard, call| opening(guard, call.path_in(0), call.int(2))),
    or_null("fopen fopen64", |guard, call| {
        let writes = call.text(1).iter().any(|letter| b"wa+".contains(letter));
        opening(guard, call.path(0), if writes { WRITING } else { 0 })
    }),
    rule("access readlink statfs statfs64 statvfs statvfs64", |guard, call| {
        guard.reading(call.path(0))
    }),
    or_null("opendir realpath", |guard, call| guard.reading(call.path(0))),
    rule("faccessat readlinkat", |guard, call| guard.reading(call.path_in(0))),
    rule("stat lstat stat64 lstat64", |guard, call| {
        describing(guard, call, guard.reading(call.path(0)), 1)
    }),
    rule("fstatat fstatat64", |guard, call| {
        describing(guard, call, guard.reading(call.path_in(0)), 2)
    }),
    rule("fstat fstat64", |guard, call| describing(guard, call, Allow, 1)),
    rule("statx", |guard, call| {
        let is_an_open_file = call.words[1] == 0 || (call.text(1).is_empty() && call.int(0) >= 0);
        let verdict = if is_an_open_file { Allow } else { guard.reading(call.path_in(0)) };
        disguised(guard, call, verdict, (4, &listing::STATX))
    }),
    or_null("readdir readdir64", |guard, call| in_a_search(guard, || folders::read(call))),
    rule("readdir_r readdir64_r", |guard, call| in_a_search(guard, || folders::read_into(call))),
    rule("closedir rewinddir", |_, call| {
        folders::forget(call);
        Allow
    }),
    rule("creat creat64 mkdir rmdir unlink remove truncate truncate64 utimes", |guard, call| {
        guard.changing([call.path(0)])
    }),
    rule("mkdirat unlinkat utimensat setattrlistat", |guard, call| {
        guard.changing([call.path_in(0)])
    }),
    rule("rename link", |guard, call| guard.changing([call.path(0), call.path(1)])),
    rule("renameat renameat2 linkat", |guard, call| {
        guard.changing([call.path_in(0), call.path_in(2)])
    }),
    rule("symlink", |guard, call| guard.changing([call.path(1)])),
    rule("symlinkat fclonefileat", |guard, call| guard.changing([call.path_in(1)])),
    rule(
        "ftruncate ftruncate64 fallocate fallocate64 futimens fsetattrlist flock pwrite pwrite64",
        |guard, call| guard.changing([path_of(call.int(0))]),
    ),
    rule("chmod", |guard, call| setting_mode(guard, call.path(0), call.int(1))),
    rule("fchmod", |guard, call| setting_mode(guard, path_of(call.int(0)), call.int(1))),
    rule("fchmodat", |guard, call| setting_mode(guard, call.path_in(0), call.int(2))),
    // Nothing that is written has to outlast a power cut.
    rule("fsync fdatasync", |_, _| Answer(0)),
    rule("chown lchown fchown fchownat mknod mkfifo mkstemp mkstemp64 setxattr", |_, _| {
        Refuse(Write)
    }),
    rule("chdir", |guard, call| match guard.changing([call.path(0)]) {
        Allow => {
            HAS_MOVED.store(true, Relaxed);
            Note(Variables)
        }
        _ => Refuse(OtherCall),
    }),
    or_null("getcwd", |_, _| if HAS_MOVED.load(Relaxed) { Allow } else { Note(Environment) }),
    rule("read readv", |_, call| if call.int(0) == 0 { Note(StandardInput) } else { Allow }),
    rule("fcntl fcntl64", |_, call| match call.int(1) {
        command if PLAIN_COMMANDS.contains(&command) => Allow,
        command if SYNCING_COMMANDS.contains(&command) => Answer(0),
        command if IS_APPLE && command == GET_PATH => Allow,
        _ => Refuse(OtherCall),
    }),
    rule("ioctl", |_, call| match PLAIN_REQUESTS.contains(&(call.int(1) as u32)) {
        true => Allow,
        false => Missing(Some(Environment)),
    }),
    rule("getrandom", |_, call| if call.int(2) == INSECURE { Allow } else { Note(Random) }),
    rule(
        "getentropy arc4random arc4random_buf arc4random_uniform CCRandomGenerateBytes rand random",
        |_, _| Note(Random),
    ),
    rule(
        "isatty uname sysinfo sysctl sysctlbyname confstr gethostname getuid geteuid getgid getegid getppid \
         getpwuid_r getrlimit getrlimit64 getrusage sched_getcpu _NSGetExecutablePath \
         time gettimeofday clock mach_absolute_time mach_continuous_time localtime_r tzset",
        |_, _| Note(Environment),
    ),
    rule(
        "socket connect bind listen accept accept4 sendto sendmsg getaddrinfo __res_init",
        |_, _| Refuse(Network),
    ),
    rule(
        "fork vfork execv execve execvp posix_spawn posix_spawnp pidfd_spawnp system kill killpg",
        |_, _| Refuse(Process),
    ),
    rule("syscall", |_, call| match call.int(0) {
        number if IS_APPLE || !SYSTEM_CALLS.1.contains(&number) && number != SYSTEM_CALLS.0 => {
            Refuse(OtherCall)
        }
        number if number == SYSTEM_CALLS.0 && call.int(3) != INSECURE => Note(Random),
        _ => Allow,
    }),
    or_null("dlopen popen tmpfile", |_, _| Refuse(OtherCall)),
    or_null("dlsym", |_, call| look_up(call, str::from_utf8(call.text(1)).ok())),
];

fn opening(guard: &Guard, path: Option<PathBuf>, flags: c_int) -> Verdict {
    if flags & WRITING == 0 { guard.reading(path) } else { guard.changing([path]) }
}

fn setting_mode(guard: &Guard, path: Option<PathBuf>, mode: c_int) -> Verdict {
    guard.changing([path.filter(|path| places::keeps_its_rights(mode as u32, path.is_dir()))])
}

fn in_a_search(guard: &Guard, answer: impl FnOnce() -> usize) -> Verdict {
    if guard.subject == Subject::Search { Answer(answer()) } else { Allow }
}

/// For a call that fills a `struct stat`. On Linux the standard library asks `statx` instead.
fn describing(guard: &Guard, call: &Call, verdict: Verdict, at: usize) -> Verdict {
    if IS_APPLE { disguised(guard, call, verdict, (at, &listing::APPLE_STAT)) } else { verdict }
}

fn disguised(
    guard: &Guard,
    call: &Call,
    verdict: Verdict,
    (at, layout): (usize, &listing::Layout),
) -> Verdict {
    let Allow = verdict else { return verdict };
    in_a_search(guard, || {
        let result = call.forward();
        if result as c_int == 0 {
            // SAFETY: the system has just filled this struct of the caller's.
            let file = unsafe { std::slice::from_raw_parts_mut(call.pointer(at), layout.len) };
            listing::disguise(file, layout, perturbation::current());
        }
        result
    })
}

impl Call {
    fn text(&self, at: usize) -> &[u8] {
        if self.words[at] == 0 {
            return b"";
        }
        // SAFETY: the code gave it as a text. If it is none, the crash is that code's own.
        unsafe { CStr::from_ptr(self.pointer(at)) }.to_bytes()
    }

    fn path(&self, at: usize) -> Option<PathBuf> {
        self.path_from(CURRENT_FOLDER, at)
    }

    /// For a folder's descriptor, after which comes a path from there.
    fn path_in(&self, at: usize) -> Option<PathBuf> {
        self.path_from(self.int(at), at + 1)
    }

    fn path_from(&self, folder: c_int, at: usize) -> Option<PathBuf> {
        let path = Path::new(OsStr::from_bytes(self.text(at)));
        match folder {
            _ if path.is_absolute() => Some(path.into()),
            CURRENT_FOLDER if path.as_os_str().is_empty() => None,
            CURRENT_FOLDER => Some(std::env::current_dir().ok()?.join(path)),
            _ => Some(path_of(folder)?.join(path)),
        }
    }
}

/// The command by which macOS gives the path of a descriptor.
const GET_PATH: c_int = 50;

unsafe extern "C" {
    #[cfg_attr(not(target_os = "linux"), link_name = "__error")]
    safe fn __errno_location() -> *mut c_int;
    safe fn _exit(status: c_int) -> !;
    fn fcntl(descriptor: c_int, command: c_int, ...) -> c_int;
    fn dlopen(library: *const c_char, flags: c_int) -> usize;
    fn dlsym(library: usize, name: *const c_char) -> usize;
    fn signal(number: c_int, handler: extern "C" fn(c_int)) -> usize;
}

/// Whether one of the system's own libraries is loaded and has this function.
pub fn defines(name: &CStr) -> bool {
    const LIBRARIES: &[&CStr] = if IS_APPLE {
        &[c"/usr/lib/libSystem.B.dylib", c"/usr/lib/libc++.1.dylib"]
    } else {
        &[c"libc.so.6", c"libm.so.6", c"libpthread.so.0", c"libgcc_s.so.1", c"libstdc++.so.6"]
    };
    /// `RTLD_LAZY | RTLD_NOLOAD`.
    const ONLY_IF_LOADED: c_int = if IS_APPLE { 0x11 } else { 0x5 };
    LIBRARIES.iter().any(|library| {
        // SAFETY: both names end in a zero, and no code runs, as nothing is loaded.
        unsafe {
            let library = dlopen(library.as_ptr(), ONLY_IF_LOADED);
            library != 0 && dlsym(library, name.as_ptr()) != 0
        }
    })
}

fn path_of(descriptor: c_int) -> Option<PathBuf> {
    if !IS_APPLE {
        return std::fs::read_link(format!("/proc/self/fd/{descriptor}")).ok();
    }
    let mut path = [0u8; 1024];
    // SAFETY: the buffer has the size that this command asks for.
    (unsafe { fcntl(descriptor, GET_PATH, path.as_mut_ptr()) } == 0).then_some(())?;
    Some(OsStr::from_bytes(CStr::from_bytes_until_nul(&path).ok()?.to_bytes()).into())
}

/// No test should fill the disk, so a write past the limit on a file's size counts as one outside.
pub fn notice_huge_files() {
    const FILE_TOO_LARGE: c_int = 25;
    extern "C" fn note(_: c_int) {
        note_effect(SideEffect::Write);
    }
    // SAFETY: the handler only changes an atomic.
    unsafe { signal(FILE_TOO_LARGE, note) };
}

pub fn set_error(error: c_int) {
    // SAFETY: `errno` is this thread's own.
    unsafe { *__errno_location() = error };
}

pub fn end(status: i32) -> ! {
    _exit(status)
}
