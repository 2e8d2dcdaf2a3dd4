//! Locks, links, and the identity of files.

use std::fs::File;
use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::path::Path;

use same_file::Handle;
use windows_sys::Win32::Storage::FileSystem::{
    LOCKFILE_EXCLUSIVE_LOCK, LOCKFILE_FAIL_IMMEDIATELY, LockFileEx,
};
use windows_sys::Win32::System::IO::OVERLAPPED;

use super::handles::checked;

/// A lock that lasts until it is dropped, or until the process ends.
pub type FileLock = File;

/// Locks a file or a folder. If another process has the lock, this calls `waiting` and then waits.
pub fn lock(path: &Path, waiting: impl FnOnce()) -> io::Result<FileLock> {
    let path = if path.is_dir() { &path.join(".lock") } else { path };
    let file = File::options().write(true).create(true).truncate(false).open(path)?;
    let take = |flags| {
        // A lock keeps others from its bytes, so it is on one that the file never has.
        let mut place = OVERLAPPED::default();
        place.Anonymous.Anonymous.OffsetHigh = 1;
        let flags = LOCKFILE_EXCLUSIVE_LOCK | flags;
        // SAFETY: the file is not open for overlapped calls, so the call is done with `place` as it returns.
        checked(unsafe { LockFileEx(file.as_raw_handle(), flags, 0, 1, 0, &mut place) })
    };
    take(LOCKFILE_FAIL_IMMEDIATELY).or_else(|_| {
        waiting();
        take(0)
    })?;
    Ok(file)
}

/// The standard output or error, if the path leads there. The shell may be appending it to a log.
pub fn own_stream(path: &Path) -> Option<File> {
    let wanted = Handle::from_path(path).ok()?;
    let streams = [
        (Handle::stdout(), io::stdout().as_handle().try_clone_to_owned()),
        (Handle::stderr(), io::stderr().as_handle().try_clone_to_owned()),
    ];
    let (_, stream) =
        streams.into_iter().find(|(it, _)| it.as_ref().is_ok_and(|it| *it == wanted))?;
    stream.ok().map(File::from)
}

/// A symbolic link takes a privilege here, so a folder gets a junction, and a file is copied.
pub fn symlink(original: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    match original.as_ref().is_dir() {
        true => junction::create(original, link),
        false => std::fs::copy(original, link).map(drop),
    }
}

pub fn remove_link(link: &Path) -> io::Result<()> {
    std::fs::remove_dir(link)
}

/// A path as git has printed it, which is UTF-8 here.
pub fn path_from_bytes(bytes: &[u8]) -> &Path {
    Path::new(str::from_utf8(bytes).unwrap_or_default())
}
