//! Watches the changes that a test program makes to files, through seccomp's notifications.
//!
//! A signal handler would not outlast `exec`, so here the kernel asks this process about each change.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::sync::{LazyLock, mpsc};

use libc::c_long;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use seccompiler::{BpfProgram, SeccompAction};

use super::calls;
use super::scratch::{self, Caller};

static FILTER: LazyLock<Option<BpfProgram>> = LazyLock::new(|| {
    // seccompiler has no action for a notification, so another is written and then replaced.
    let mut filter =
        super::compile(calls::changes().ok()?, SeccompAction::Allow, SeccompAction::Trace(0))
            .ok()?;
    let traces = filter.iter_mut().filter(|step| step.k == libc::SECCOMP_RET_TRACE);
    traces.for_each(|step| step.k = libc::SECCOMP_RET_USER_NOTIF);
    Some(filter)
});

/// A process has only one listener, and some containers have taken that.
pub fn can_watch_changes() -> bool {
    std::thread::spawn(|| listen().is_ok()).join().unwrap_or(false)
}

/// Calls `run`, which starts a program and waits for it. The sandbox refuses that program if it tries
/// a change outside a test's folder in `scratch`.
pub fn watch_changes(
    scratch: &Path,
    run: impl FnOnce() -> io::Result<Option<ExitStatus>> + Send,
) -> io::Result<Option<ExitStatus>> {
    let (sender, receiver) = mpsc::channel();
    let (stayed_inside, status) = std::thread::scope(|scope| {
        // The filter is for this thread and its children alone.
        let runner = scope.spawn(move || {
            let (has_ended, _end) = io::pipe()?;
            let _ = sender.send((listen()?, has_ended));
            run()
        });
        let stayed_inside = receiver.recv().map(|(listener, end)| answer(&listener, &end, scratch));
        (stayed_inside, runner.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let status = status?;
    Ok(match stayed_inside == Ok(true) {
        true => status,
        false => Some(ExitStatus::from_raw(libc::SIGSYS)),
    })
}

fn listen() -> io::Result<OwnedFd> {
    let filter = FILTER.as_ref().ok_or(io::ErrorKind::Unsupported)?;
    let program =
        libc::sock_fprog { len: filter.len() as u16, filter: filter.as_ptr().cast_mut().cast() };
    nix::sys::prctl::set_no_new_privs()?;
    let (mode, flags) = (libc::SECCOMP_SET_MODE_FILTER, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER);
    // SAFETY: the kernel only reads the program, whose steps have the layout of its own.
    match unsafe { libc::syscall(libc::SYS_seccomp, mode, flags, &program) } {
        -1 => Err(io::Error::last_os_error()),
        // SAFETY: the descriptor is new, and nothing else owns it.
        listener => Ok(unsafe { OwnedFd::from_raw_fd(listener as _) }),
    }
}

/// Answers until the other end of a pipe is closed. Returns whether every call was allowed.
fn answer(listener: &OwnedFd, end: &io::PipeReader, scratch: &Path) -> bool {
    let mut is_starting = true;
    loop {
        let mut sources =
            [listener.as_fd(), end.as_fd()].map(|it| PollFd::new(it, PollFlags::POLLIN));
        let _ = poll(&mut sources, PollTimeout::NONE);
        let [is_asked, has_ended] = sources.map(|it| it.revents().unwrap_or(PollFlags::empty()));
        if !has_ended.is_empty() {
            return true;
        } else if !is_asked.contains(PollFlags::POLLIN) {
            continue;
        }
        // SAFETY: it is all numbers, and the kernel wants it zeroed.
        let mut asked: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: the request writes one such struct. It fails if the caller has gone.
        if unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut asked) }
            != 0
        {
            continue;
        }
        let arguments = asked.data.args.map(|word| word as c_long);
        let call = asked.data.nr.into();
        // The program is started in its package's folder.
        let is_own = std::mem::take(&mut is_starting) && call == libc::SYS_chdir;
        if !is_own && !scratch::contains(scratch, &Thread(asked.pid), call, &arguments) {
            // The thread waits for the answer, so its number is still its own.
            let _ = kill(Pid::from_raw(asked.pid as _), Signal::SIGKILL);
            return false;
        }
        let flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as _;
        let go_on = libc::seccomp_notif_resp { id: asked.id, val: 0, error: 0, flags };
        // SAFETY: the request reads one such struct.
        unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &go_on) };
    }
}

struct Thread(u32);

impl Caller for Thread {
    fn name(&self) -> String {
        self.0.to_string()
    }

    fn text_at(&self, address: c_long) -> Option<Vec<u8>> {
        let mut bytes = vec![0; libc::PATH_MAX as usize];
        let memory = File::open(format!("/proc/{}/mem", self.0)).ok()?;
        let len = memory.read_at(&mut bytes, address as u64).ok()?;
        bytes.truncate(bytes[..len].iter().position(|&byte| byte == 0)?);
        Some(bytes)
    }
}
