//! Which system calls the user's code may make. Whatever is not listed is refused.

use std::collections::BTreeMap;

use anyhow::Result;
use libc::*;
use sbst::abi::SideEffect;
use seccompiler::{SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompRule};

/// A watched call goes through if this is its sixth argument. The value is no secret: such a call
/// only reads, or else Landlock keeps it to the scratch folder.
pub const PASS: u64 = 0x5b57_5b57;
pub const WRITING: c_int = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC | O_APPEND;

/// Lists calls that every architecture has, and then the older ones that x86-64 still has.
macro_rules! calls {
    ($($common:ident)* ; $($old:ident)*) => {
        &[$($common,)* $(#[cfg(target_arch = "x86_64")] $old,)*]
    };
}

/// Calls that affect nothing outside the process. No descriptor that a worker can write to leads
/// to a network, or to a file outside its scratch folder.
const HARMLESS: &[c_long] = calls! {
    SYS_brk SYS_mmap SYS_munmap SYS_mremap SYS_mprotect SYS_madvise SYS_mlock SYS_munlock SYS_membarrier
    SYS_write SYS_writev SYS_pread64 SYS_lseek SYS_close SYS_fstat SYS_fstatfs
    SYS_dup SYS_dup3 SYS_pipe2 SYS_eventfd2 SYS_socketpair SYS_recvfrom SYS_recvmsg SYS_shutdown
    SYS_ppoll SYS_pselect6 SYS_epoll_create1 SYS_epoll_ctl SYS_epoll_pwait SYS_timerfd_create SYS_timerfd_settime
    SYS_futex SYS_set_robust_list SYS_set_tid_address SYS_rseq SYS_sched_yield SYS_sched_getaffinity
    SYS_exit SYS_exit_group SYS_restart_syscall SYS_getcpu
    SYS_rt_sigaction SYS_rt_sigprocmask SYS_rt_sigreturn SYS_sigaltstack
    SYS_nanosleep SYS_clock_nanosleep SYS_clock_gettime SYS_clock_getres SYS_gettimeofday
    SYS_getpid SYS_gettid SYS_getrusage;
    SYS_poll SYS_select SYS_pipe SYS_dup2 SYS_epoll_wait SYS_arch_prctl SYS_time
};

/// Calls that only read, but whose answers differ from one run or machine to the next.
const LOOK_UP_FILES: &[c_long] = calls! {
    SYS_newfstatat SYS_statx SYS_statfs SYS_readlinkat SYS_faccessat SYS_faccessat2;
    SYS_stat SYS_lstat SYS_readlink SYS_access
};
const ASK_ABOUT_THE_MACHINE: &[c_long] = calls! {
    SYS_getcwd SYS_uname SYS_sysinfo SYS_getuid SYS_geteuid SYS_getgid SYS_getegid SYS_getppid;
};
const ASK_ABOUT_THE_TERMINAL: [Ioctl; 3] = [TCGETS, TCGETS2, TIOCGWINSZ];
/// The calls that open a file, each with the index of its argument for flags.
const OPEN: &[(c_long, u8)] = &[
    (SYS_openat, 2),
    #[cfg(target_arch = "x86_64")]
    (SYS_open, 1),
];

const CHANGE_FILES: &[c_long] = calls! {
    SYS_openat2 SYS_mknodat SYS_fchown SYS_fchownat SYS_setxattr;
    SYS_mknod SYS_chown SYS_lchown
};

/// The arguments with which a call names a file, by their indices.
#[derive(Clone, Copy)]
pub enum Name {
    Path(usize),
    /// A folder's descriptor. The next argument is a path from there.
    InFolder(usize),
    Open(usize),
}

/// The calls that may change or enter the files of a scratch folder, each with how it names them. No call of
/// [`CHANGE_FILES`] may.
const CHANGE_SCRATCH: &[(&[c_long], &[Name])] = &[
    (
        calls! { SYS_truncate SYS_chdir; SYS_creat SYS_unlink SYS_rmdir SYS_mkdir SYS_chmod },
        &[Name::Path(0)],
    ),
    (calls! { ; SYS_rename SYS_link }, &[Name::Path(0), Name::Path(1)]),
    (calls! { ; SYS_symlink }, &[Name::Path(1)]),
    (calls! { SYS_unlinkat SYS_mkdirat SYS_fchmodat SYS_utimensat; }, &[Name::InFolder(0)]),
    (calls! { SYS_renameat2 SYS_linkat; SYS_renameat }, &[Name::InFolder(0), Name::InFolder(2)]),
    (calls! { SYS_symlinkat; }, &[Name::InFolder(1)]),
    (
        calls! { SYS_ftruncate SYS_fallocate SYS_fchmod SYS_fsync SYS_fdatasync SYS_flock SYS_pwrite64; },
        &[Name::Open(0)],
    ),
];
/// The calls that set a file's permissions, each with the index of its argument for those.
const SET_MODE: &[(c_long, usize)] = &[
    (SYS_fchmod, 1),
    (SYS_fchmodat, 2),
    #[cfg(target_arch = "x86_64")]
    (SYS_chmod, 1),
];
/// Calls whose arguments a filter cannot check. If they seem to be missing, libraries use others.
pub const MISSING: &[c_long] = calls! { SYS_clone3 SYS_copy_file_range SYS_sendfile SYS_splice; };
const USE_THE_NETWORK: &[c_long] =
    calls! { SYS_socket SYS_connect SYS_bind SYS_listen SYS_sendto SYS_sendmsg; };
const USE_PROCESSES: &[c_long] = calls! {
    SYS_clone SYS_execve SYS_execveat SYS_kill SYS_tkill SYS_tgkill SYS_ptrace SYS_pidfd_open SYS_pidfd_send_signal;
    SYS_fork SYS_vfork
};

/// The calls that go through, each with the rules of which any one must hold. If reads are
/// `watched`, they go through only with the pass. So do changes, if there is a scratch folder.
pub fn allowed(watched: bool, has_scratch: bool) -> Result<BTreeMap<i64, Vec<SeccompRule>>> {
    let test =
        |index, op, value: u64| SeccompCondition::new(index, SeccompCmpArgLen::Dword, op, value);
    let is = |index, value: u64| test(index, SeccompCmpOp::Eq, value);
    let masked = |index, mask: c_int, value: c_int| {
        test(index, SeccompCmpOp::MaskedEq(mask as u64), value as u64)
    };
    let is_null =
        |index| SeccompCondition::new(index, SeccompCmpArgLen::Qword, SeccompCmpOp::Eq, 0);
    let pass = || watched.then(|| is(5, PASS));

    let mut calls: BTreeMap<i64, Vec<SeccompRule>> =
        HARMLESS.iter().chain(MISSING).map(|&call| (call, Vec::new())).collect();
    let mut allow = |call: c_long,
                     conditions: Vec<Option<Result<SeccompCondition, _>>>|
     -> Result<()> {
        let conditions = conditions
            .into_iter()
            .flatten()
            .collect::<Result<Vec<_>, seccompiler::BackendError>>()?;
        let rules = calls.entry(call).or_default();
        rules.extend((!conditions.is_empty()).then(|| SeccompRule::new(conditions)).transpose()?);
        Ok(())
    };
    let others = &[SYS_getrandom, SYS_read, SYS_readv, SYS_getdents64];
    for call in [LOOK_UP_FILES, ASK_ABOUT_THE_MACHINE, others].concat() {
        allow(call, vec![pass()])?;
    }
    for &(call, flags) in OPEN {
        allow(call, vec![(!has_scratch).then(|| masked(flags, WRITING, 0)), pass()])?;
    }
    for call in change_scratch().filter(|_| has_scratch) {
        allow(call, vec![pass()])?;
    }
    if watched {
        allow(SYS_umask, vec![pass()])?;
        allow(SYS_read, vec![Some(test(0, SeccompCmpOp::Ne, 0))])?;
        allow(SYS_readv, vec![Some(test(0, SeccompCmpOp::Ne, 0))])?;
        // Only the standard library asks this way, for the keys of its hash maps.
        allow(SYS_getrandom, vec![Some(is(2, GRND_INSECURE.into()))])?;
    } else {
        allow(SYS_execve, Vec::new())?;
    }
    allow(SYS_clone, vec![Some(masked(0, CLONE_THREAD, CLONE_THREAD))])?;
    // `abort` signals its own process.
    allow(SYS_tgkill, vec![Some(is(0, std::process::id().into()))])?;
    allow(SYS_sendto, vec![Some(is_null(4))])?;
    allow(SYS_prlimit64, vec![Some(is_null(2))])?;
    for option in [PR_SET_NAME, PR_GET_NAME, PR_SET_VMA] {
        allow(SYS_prctl, vec![Some(is(0, option as u64))])?;
    }
    for command in [F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_DUPFD, F_DUPFD_CLOEXEC] {
        allow(SYS_fcntl, vec![Some(is(1, command as u64))])?;
    }
    for request in [FIONBIO, FIONREAD] {
        allow(SYS_ioctl, vec![Some(is(1, request as _))])?;
    }
    for request in ASK_ABOUT_THE_TERMINAL {
        allow(SYS_ioctl, vec![Some(is(1, request as _)), pass()])?;
    }
    Ok(calls)
}

fn change_scratch() -> impl Iterator<Item = c_long> {
    CHANGE_SCRATCH.iter().flat_map(|(calls, _)| calls.iter().copied())
}

/// The calls that [`allowed`] adds for a scratch folder, in the same form.
pub fn changes() -> Result<BTreeMap<i64, Vec<SeccompRule>>> {
    let mut calls: BTreeMap<_, _> = change_scratch().map(|call| (call, Vec::new())).collect();
    for &(call, flags) in OPEN {
        for bit in (0..c_int::BITS).map(|at| 1u64 << at).filter(|bit| WRITING as u64 & bit != 0) {
            let has_it = SeccompCmpOp::MaskedEq(bit);
            let condition = SeccompCondition::new(flags, SeccompCmpArgLen::Dword, has_it, bit)?;
            calls.entry(call).or_default().push(SeccompRule::new(vec![condition])?);
        }
    }
    Ok(calls)
}

/// How a call names the files that it is about. There are none if it may not touch even scratch files.
pub fn names(call: c_long) -> &'static [Name] {
    let from_a_folder =
        [SYS_openat, SYS_newfstatat, SYS_statx, SYS_readlinkat, SYS_faccessat, SYS_faccessat2];
    match CHANGE_SCRATCH.iter().find(|(calls, _)| calls.contains(&call)) {
        Some((_, names)) => names,
        None if from_a_folder.contains(&call) => &[Name::InFolder(0)],
        None if opens(call) || LOOK_UP_FILES.contains(&call) => &[Name::Path(0)],
        None => &[],
    }
}

/// The permissions that a call gives a file which is already there.
pub fn new_mode(call: c_long, arguments: &[c_long; 6]) -> Option<c_long> {
    SET_MODE.iter().find(|(known, _)| *known == call).map(|&(_, at)| arguments[at])
}

pub fn reads_a_link(call: c_long) -> bool {
    let readers: &[c_long] = calls! { SYS_readlinkat; SYS_readlink };
    readers.contains(&call)
}

/// The side effect that a trapped call would have had.
pub fn purpose(call: c_long, arguments: &[c_long; 6]) -> SideEffect {
    let is_among = |calls: &[c_long]| calls.contains(&call);
    match OPEN.iter().find(|(open, _)| *open == call) {
        Some(&(_, flags)) if arguments[usize::from(flags)] as c_int & WRITING != 0 => {
            SideEffect::Write
        }
        Some(_) => SideEffect::OtherFile,
        None if is_among(LOOK_UP_FILES) => SideEffect::OtherFile,
        None if is_among(ASK_ABOUT_THE_MACHINE) => SideEffect::Environment,
        None if call == SYS_ioctl && ASK_ABOUT_THE_TERMINAL.contains(&(arguments[1] as _)) => {
            SideEffect::Environment
        }
        None if is_among(&[SYS_read, SYS_readv]) => SideEffect::StandardInput,
        None if is_among(&[SYS_getrandom]) => SideEffect::Random,
        None if is_among(CHANGE_FILES) || !names(call).is_empty() => SideEffect::Write,
        None if is_among(USE_THE_NETWORK) => SideEffect::Network,
        None if is_among(USE_PROCESSES) => SideEffect::Process,
        None => SideEffect::OtherCall,
    }
}

pub fn opens(call: c_long) -> bool {
    OPEN.iter().any(|(open, _)| *open == call)
}
