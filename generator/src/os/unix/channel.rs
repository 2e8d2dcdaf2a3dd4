//! A two-way stream of bytes between sbst and a child.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
pub use std::os::unix::net::UnixStream as Channel;

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::unistd::{dup2_stdin, dup2_stdout};

use super::process::exit_now;

/// A channel, and its other end for a child's standard streams.
pub fn channel() -> io::Result<(Channel, OwnedFd)> {
    let (ours, theirs) = Channel::pair()?;
    Ok((ours, theirs.into()))
}

/// Takes over the channel on standard input and the file on standard output, and puts the null
/// device in their place, so that the user's code can touch neither.
pub fn take_standard_streams() -> io::Result<(Channel, File)> {
    let channel = io::stdin().as_fd().try_clone_to_owned()?;
    let file = io::stdout().as_fd().try_clone_to_owned()?;
    let null = File::options().read(true).write(true).open("/dev/null")?;
    dup2_stdin(&null)?;
    dup2_stdout(&null)?;
    Ok((channel.into(), file.into()))
}

/// Ends this process, whatever its other threads are doing, once the channel's other end is closed.
pub fn exit_on_hang_up(channel: &Channel) -> ! {
    let mut watched = [PollFd::new(channel.as_fd(), PollFlags::POLLHUP)];
    while !poll(&mut watched, PollTimeout::NONE).is_ok_and(|ready| ready > 0) {}
    exit_now(0)
}
