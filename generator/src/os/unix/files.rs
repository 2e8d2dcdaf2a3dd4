//! Locks, links, and the identity of files.

use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
pub use std::os::unix::fs::symlink;
use std::path::Path;

use nix::fcntl::{Flock, FlockArg};

/// A lock that lasts until it is dropped, or until the process ends.
pub type FileLock = Flock<File>;

/// Locks a file or a folder. If another process has the lock, this calls `waiting` and then waits.
pub fn lock(path: &Path, waiting: impl FnOnce()) -> io::Result<FileLock> {
    Flock::lock(File::open(path)?, FlockArg::LockExclusiveNonblock).or_else(|(file, _)| {
        waiting();
        Flock::lock(file, FlockArg::LockExclusive).map_err(|(_, error)| error.into())
    })
}

pub fn remove_link(link: &Path) -> io::Result<()> {
    std::fs::remove_file(link)
}

/// A path as a program has printed it, which need not be UTF-8.
pub fn path_from_bytes(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

/// The standard output or error, if the path leads there. The shell may be appending it to a log.
pub fn own_stream(path: &Path) -> Option<File> {
    let identity = |about: Metadata| (about.dev(), about.ino());
    let wanted = path.metadata().map(identity).ok()?;
    [io::stdout().as_fd().try_clone_to_owned(), io::stderr().as_fd().try_clone_to_owned()]
        .into_iter()
        .flatten()
        .map(File::from)
        .find(|stream| stream.metadata().is_ok_and(|about| identity(about) == wanted))
}
