//! A two-way stream of bytes between sbst and a child.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
pub use std::os::unix::net::UnixStream as Channel;
use std::process::Command;
use std::time::Duration;

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::unistd::{dup2_stdin, dup2_stdout};

use super::process::exit_now;

/// A channel to a child's standard input and output. The child's end shows only once `command` is dropped.
pub fn connect(command: &mut Command) -> io::Result<Channel> {
    let (ours, theirs) = Channel::pair()?;
    command.stdin(OwnedFd::from(theirs.try_clone()?)).stdout(OwnedFd::from(theirs));
    Ok(ours)
}

/// As [`connect`], for a child that calls [`take_standard_streams`], which also gives it the `memory`.
pub fn connect_worker(command: &mut Command, memory: File) -> io::Result<Channel> {
    connect(command).inspect(|_| _ = command.stdout(memory))
}

/// macOS refuses this once the other end is closed, and then nothing waits any more.
pub fn set_read_timeout(channel: &mut Channel, time: Duration) {
    let _ = channel.set_read_timeout(Some(time));
}

/// As [`set_read_timeout`].
pub fn set_write_timeout(channel: &mut Channel, time: Duration) {
    let _ = channel.set_write_timeout(Some(time));
}

/// Standard input with no buffer, so that what is not read stays for another program.
pub fn standard_input() -> io::Result<File> {
    Ok(io::stdin().as_fd().try_clone_to_owned()?.into())
}

/// Takes over the channel on standard input and the file on standard output, and puts the null
/// device in their place, so that the user's code can touch neither.
pub fn take_standard_streams() -> io::Result<(Channel, File, HangUp)> {
    let channel = io::stdin().as_fd().try_clone_to_owned()?;
    let file = io::stdout().as_fd().try_clone_to_owned()?;
    let null = File::options().read(true).write(true).open("/dev/null")?;
    dup2_stdin(&null)?;
    dup2_stdout(&null)?;
    Ok((channel.try_clone()?.into(), file.into(), HangUp(channel)))
}

pub struct HangUp(OwnedFd);

impl HangUp {
    /// Ends this process, whatever its other threads are doing, once the channel's other end is closed.
    pub fn exit(self) -> ! {
        let mut watched = [PollFd::new(self.0.as_fd(), PollFlags::POLLHUP)];
        while !poll(&mut watched, PollTimeout::NONE).is_ok_and(|ready| ready > 0) {}
        exit_now(0)
    }
}
