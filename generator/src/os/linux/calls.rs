//! Which system calls the user's code may make. Whatever is not listed is refused.

use std::collections::BTreeMap;

use anyhow::Result;
use libc::*;
use sbst::abi::SideEffect;
use seccompiler::{SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompRule};

/// A watched call goes through if this is its sixth argument. The value is no secret, because
/// watched calls only read.
pub const PASS: u64 = 0x5b57_5b57;
pub const WRITING: c_int = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC | O_APPEND;

/// Lists calls that every architecture has, and then the older ones that x86-64 still has.
macro_rules! calls {
    ($($common:ident)* ; $($old:ident)*) => {
        &[$($common,)* $(#[cfg(target_arch = "x86_64")] $old,)*]
    };
}

/// Calls that affect nothing outside the process. No descriptor that a worker has leads to a file
/// or a network.
const HARMLESS: &[c_long] = calls! {
    SYS_brk SYS_mmap SYS_munmap SYS_mremap SYS_mprotect SYS_madvise SYS_mlock SYS_munlock SYS_membarrier
    SYS_write SYS_writev SYS_pread64 SYS_lseek SYS_close SYS_fstat SYS_fstatfs SYS_getdents64
    SYS_dup SYS_dup3 SYS_pipe2 SYS_eventfd2 SYS_socketpair SYS_recvfrom SYS_recvmsg SYS_shutdown
    SYS_ppoll SYS_pselect6 SYS_epoll_create1 SYS_epoll_ctl SYS_epoll_pwait
    SYS_futex SYS_set_robust_list SYS_set_tid_address SYS_rseq SYS_sched_yield SYS_sched_getaffinity
    SYS_clone3 SYS_exit SYS_exit_group SYS_restart_syscall SYS_getcpu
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
    SYS_openat2 SYS_unlinkat SYS_mkdirat SYS_renameat2 SYS_linkat SYS_symlinkat SYS_mknodat SYS_truncate
    SYS_ftruncate SYS_fallocate SYS_fchmod SYS_fchmodat SYS_fchown SYS_fchownat SYS_utimensat SYS_setxattr;
    SYS_creat SYS_unlink SYS_rmdir SYS_mkdir SYS_rename SYS_renameat SYS_link SYS_symlink SYS_mknod
    SYS_chmod SYS_chown SYS_lchown
};
const USE_THE_NETWORK: &[c_long] =
    calls! { SYS_socket SYS_connect SYS_bind SYS_listen SYS_sendto SYS_sendmsg; };
const USE_PROCESSES: &[c_long] = calls! {
    SYS_clone SYS_execve SYS_execveat SYS_kill SYS_tkill SYS_tgkill SYS_ptrace SYS_pidfd_open SYS_pidfd_send_signal;
    SYS_fork SYS_vfork
};

/// The calls that go through, each with the rules of which any one must hold. If reads are
/// `watched`, they go through only with the pass.
pub fn allowed(watched: bool) -> Result<BTreeMap<i64, Vec<SeccompRule>>> {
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
        HARMLESS.iter().map(|&call| (call, Vec::new())).collect();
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
    for &call in [LOOK_UP_FILES, ASK_ABOUT_THE_MACHINE, &[SYS_getrandom, SYS_read, SYS_readv]]
        .concat()
        .iter()
    {
        allow(call, vec![pass()])?;
    }
    for &(call, flags) in OPEN {
        allow(call, vec![Some(masked(flags, WRITING, 0)), pass()])?;
    }
    if watched {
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
        None if is_among(CHANGE_FILES) => SideEffect::Write,
        None if is_among(USE_THE_NETWORK) => SideEffect::Network,
        None if is_among(USE_PROCESSES) => SideEffect::Process,
        None => SideEffect::OtherCall,
    }
}

pub fn opens(call: c_long) -> bool {
    OPEN.iter().any(|(open, _)| *open == call)
}

/// Whether a call on a file starts with a folder's descriptor, and not with the path.
pub fn is_relative_to_a_descriptor(call: c_long) -> bool {
    [SYS_openat, SYS_newfstatat, SYS_statx, SYS_readlinkat, SYS_faccessat, SYS_faccessat2]
        .contains(&call)
}
