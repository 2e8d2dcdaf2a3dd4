//! What is done to a child in the same way on every system.

use std::io;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use super::family::process::{in_own_group, kill};

/// Keeps Ctrl-C from a child, whose work is still wanted after the first one. On Linux it ends with sbst.
pub fn shield(command: &mut Command) -> &mut Command {
    super::system::tie_to_this_thread(command);
    in_own_group(command)
}

/// Whether seccomp or the guard ended a process for a call that it forbids.
pub fn was_refused(status: ExitStatus) -> bool {
    status.code() == Some(sbst::setup::REFUSED) || super::system::is_a_trap(status)
}

/// Waits for a child that has its own group, and ends it if the time runs out first.
pub fn wait_at_most(child: &mut Child, time: Duration) -> io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    while child.try_wait()?.is_none() && started.elapsed() < time {
        std::thread::sleep(
            (started.elapsed() / 8).clamp(Duration::from_micros(200), Duration::from_millis(10)),
        );
    }
    let status = child.try_wait()?;
    if status.is_none() {
        kill(child)?;
    }
    Ok(status)
}
