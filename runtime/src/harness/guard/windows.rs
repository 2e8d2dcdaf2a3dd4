//! The guard's rules for Windows, where a test has no temporary folder and so may change no file.

use std::ffi::{CStr, OsString, c_char};
use std::os::windows::ffi::OsStringExt;
use std::path::{Component, PathBuf, Prefix};

use super::Verdict::{self, Allow, Note, Refuse};
use super::trampolines::Call;
use super::{Guard, Rule, files, look_up};
use crate::abi::SideEffect::*;

pub const USUAL_FAILURE: isize = 0;
pub const MISSING: u32 = 2;
pub const FORBIDDEN: u32 = 5;
/// How the functions of `ntdll` say that access is denied.
const DENIED: isize = 0xc000_0022;

/// Each right to change a file, its attributes, its owner or its rights, and each that includes one.
const CHANGING: u32 = 0x520d_0116;
const OPEN_EXISTING: i32 = 3;
const DELETE_ON_CLOSE: i32 = 0x0400_0000;
const STANDARD_INPUT: i32 = -10;

/// No handle that these can write to leads to a network or to a file. A library's functions are reached
/// only through `GetProcAddress`, which has a rule.
pub const HARMLESS: &str = "__* _Cxx* _errno _initterm* _cexit _c_exit _crt_* _amsg_exit _onexit _lock _unlock \
    _aligned_* _configthreadlocale _configure_* _execute_onexit_table _get_initial_* _initialize_* _register_* \
    _seh_filter_* _set_* _fpreset terminate lstrlen* Rtl* Heap* GetProcessHeap Virtual* LocalFree Tls* Fls* \
    GetLastError SetLastError FormatMessage* MultiByteToWideChar WideCharToMultiByte CompareStringOrdinal \
    AddVectoredExceptionHandler SetUnhandledExceptionFilter UnhandledExceptionFilter RaiseException \
    IsDebuggerPresent IsProcessorFeaturePresent GetStartupInfo* ExitProcess \
    GetCurrentProcess GetCurrentThread GetCurrentThreadId SetThread* GetThreadDescription SwitchToThread SleepEx \
    WaitFor* WakeByAddress* Wake* SleepConditionVariable* Initialize* InitOnce* Acquire* TryAcquire* Release* \
    EnterCriticalSection LeaveCriticalSection DeleteCriticalSection DeleteProcThreadAttributeList \
    CreateEvent* SetEvent ResetEvent CreateMutex* SetWaitableTimer QueryPerformanceFrequency \
    CreateIoCompletionPort GetQueuedCompletionStatus* PostQueuedCompletionStatus CancelIo* GetOverlappedResult \
    CloseHandle DuplicateHandle SetHandleInformation CreatePipe GetStdHandle GetFileType GetConsoleOutputCP \
    WriteFile WriteFileEx NtWriteFile WriteConsoleW FlushFileBuffers SetFilePointerEx GetFileSizeEx \
    GetFileInformationByHandle* GetFinalPathNameByHandleW GetFullPathNameW FindNextFileW FindClose \
    FreeEnvironmentStringsW GetModuleHandle* LoadLibrary* FreeLibrary \
    Sym* StackWalk* EnumerateLoadedModules* WSAStartup WSACleanup WSAGetLastError";

const fn rule(names: &'static str, failure: isize, check: fn(&Guard, &Call) -> Verdict) -> Rule {
    Rule { names, failure, check }
}

pub static RULES: &[Rule] = &[
    rule("CreateFileW", -1, |guard, call| {
        let only_reads = call.int(1) as u32 & CHANGING == 0
            && call.int(4) == OPEN_EXISTING
            && call.int(5) & DELETE_ON_CLOSE == 0;
        if only_reads { reading(guard, call.path(0)) } else { guard.changing([call.path(0)]) }
    }),
    rule("GetFileAttributesW", -1, |guard, call| reading(guard, call.path(0))),
    rule("GetFileAttributesExW", 0, |guard, call| reading(guard, call.path(0))),
    rule("FindFirstFileW FindFirstFileExW", -1, |guard, call| {
        reading(
            guard,
            call.path(0).map(|it| if it.ends_with("*") { it.with_file_name("") } else { it }),
        )
    }),
    rule(
        "CreateDirectoryW RemoveDirectoryW DeleteFileW MoveFileExW CopyFileExW CreateHardLinkW \
         CreateSymbolicLinkW SetFileAttributesW SetFileInformationByHandle SetFileTime LockFileEx",
        0,
        |_, _| Refuse(Write),
    ),
    rule("NtCreateFile NtOpenFile", DENIED, |_, _| Refuse(Write)),
    rule("ReadFile ReadFileEx NtReadFile ReadConsoleW", 0, |_, call| {
        if call.words[0] == GetStdHandle(STANDARD_INPUT) { Note(StandardInput) } else { Allow }
    }),
    rule("ProcessPrng BCryptGenRandom SystemFunction036", 0, |_, _| Note(Random)),
    rule(
        "GetConsoleMode GetConsoleScreenBufferInfo GetCurrentDirectoryW GetTempPathW GetTempPath2W \
         GetModuleFileNameW GetUserProfileDirectoryW GetSystemDirectoryW GetWindowsDirectoryW \
         GetComputerNameExW GetHostNameW GetTickCount GetTickCount64 GetSystemTime GetLocalTime \
         GetTimeZoneInformation GetTimeZoneInformationForYear GetDynamicTimeZoneInformation",
        0,
        |_, _| Note(Environment),
    ),
    rule("WSASocketW socket connect bind listen getaddrinfo GetAddrInfoW", -1, |_, _| {
        Refuse(Network)
    }),
    rule("CreateProcessW OpenProcess", 0, |_, _| Refuse(Process)),
    rule("NtCreateNamedPipeFile", DENIED, |_, _| Refuse(Process)),
    rule("TerminateProcess", 0, |_, call| {
        if call.words[0] == GetCurrentProcess() { Allow } else { Refuse(Process) }
    }),
    rule("GetProcAddress", 0, |_, call| {
        // A small number is the function's ordinal, and not the address of its name.
        // SAFETY: the code gave it as a text. If it is none, the crash is that code's own.
        let name = (call.words[1] > 0xffff).then(|| unsafe { CStr::from_ptr(call.pointer(1)) });
        look_up(call, name.and_then(|name| name.to_str().ok()))
    }),
];

/// Even to look at a path may reach another machine, a pipe or a device.
fn reading(guard: &Guard, path: Option<PathBuf>) -> Verdict {
    let is_local = |path: &PathBuf| {
        let is_on_a_drive = matches!(
            path.components().next(),
            Some(Component::Prefix(prefix)) if matches!(prefix.kind(), Prefix::Disk(_))
        );
        is_on_a_drive || path.starts_with(&guard.package.folder)
    };
    if path.as_ref().is_none_or(is_local) { guard.reading(path) } else { Refuse(OtherCall) }
}

impl Call {
    fn path(&self, at: usize) -> Option<PathBuf> {
        let start = std::ptr::NonNull::new(self.pointer::<u16>(at))?;
        // SAFETY: the code gave it as a path. If it is none, the crash is that code's own.
        let letters = (0..).map(|at| unsafe { start.add(at).read() }).take_while(|&it| it != 0);
        std::path::absolute(OsString::from_wide(&Vec::from_iter(letters))).ok().map(files::plain)
    }
}

#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn GetStdHandle(which: i32) -> usize;
    safe fn GetCurrentProcess() -> usize;
    safe fn SetLastError(error: u32);
    fn GetModuleHandleA(library: *const c_char) -> usize;
    fn GetProcAddress(library: usize, name: *const c_char) -> usize;
}

/// Whether one of the system's own libraries is loaded and has this function.
pub fn defines(name: &CStr) -> bool {
    let libraries =
        [c"kernel32", c"kernelbase", c"ntdll", c"ucrtbase", c"vcruntime140", c"msvcrt", c"dbghelp"];
    libraries.iter().any(|library| {
        // SAFETY: both names end in a zero.
        unsafe {
            let library = GetModuleHandleA(library.as_ptr());
            library != 0 && GetProcAddress(library, name.as_ptr()) != 0
        }
    })
}

pub fn set_error(error: u32) {
    SetLastError(error);
}

pub fn end(status: i32) -> ! {
    std::process::exit(status)
}
