//! Decides whether a system call stays inside a test's own temporary folder.
//!
//! Landlock keeps writes to the scratch folder, of which that is a part. But it refuses them silently,
//! and a test that tries one must not be written.

use std::ffi::{CString, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libc::{c_int, c_long};
use sbst::places::{self, stays_inside};

use super::calls::{self, Name, PASS};

/// The process that made a call.
pub trait Caller {
    /// Its name under `/proc`.
    fn name(&self) -> String;
    /// The C string at an address of its memory.
    fn text_at(&self, address: c_long) -> Option<Vec<u8>>;
}

/// Whether every file that a call names is in a test's folder, somewhere in the `scratch` folder.
pub fn contains(
    scratch: &Path,
    caller: &dyn Caller,
    call: c_long,
    arguments: &[c_long; 6],
) -> bool {
    let is_inside = |&name: &Name| {
        let Some(path) = path_of(name, caller, arguments) else { return false };
        let keeps_its_rights = |mode| places::keeps_its_rights(mode as u32, is_a_folder(&path));
        stays_inside(scratch, &path, read_link)
            && calls::new_mode(call, arguments).is_none_or(keeps_its_rights)
    };
    let names = calls::names(call);
    !names.is_empty() && names.iter().all(is_inside)
}

fn path_of(name: Name, caller: &dyn Caller, arguments: &[c_long; 6]) -> Option<PathBuf> {
    let link = |name: &str| read_link(format!("/proc/{}/{name}", caller.name()).as_ref());
    let open = |descriptor: c_long| match descriptor as c_int {
        libc::AT_FDCWD => link("cwd"),
        descriptor => link(&format!("fd/{descriptor}")),
    };
    let (folder, address) = match name {
        Name::Path(at) => (libc::AT_FDCWD.into(), arguments[at]),
        Name::InFolder(at) if arguments[at + 1] != 0 => (arguments[at], arguments[at + 1]),
        Name::InFolder(at) | Name::Open(at) => return open(arguments[at]),
    };
    let path = PathBuf::from(OsStr::from_bytes(&caller.text_at(address)?));
    if path.is_absolute() { Some(path) } else { Some(open(folder)?.join(path)) }
}

/// The standard library's calls have no pass, so a worker's handler cannot use those.
pub fn read_link(path: &Path) -> Option<PathBuf> {
    let path = CString::new(path.as_os_str().as_bytes()).ok()?;
    let mut target = [0u8; libc::PATH_MAX as usize];
    let (into, room) = (target.as_mut_ptr(), target.len());
    // SAFETY: the path ends in a zero, and the buffer has the length that is given.
    let len = unsafe {
        libc::syscall(libc::SYS_readlinkat, libc::AT_FDCWD, path.as_ptr(), into, room, 0, PASS)
    };
    Some(OsStr::from_bytes(&target[..usize::try_from(len).ok()?]).into())
}

fn is_a_folder(path: &Path) -> bool {
    let Ok(inside) = CString::new([path.as_os_str().as_bytes(), b"/."].concat()) else {
        return false;
    };
    // SAFETY: the path ends in a zero.
    unsafe {
        libc::syscall(libc::SYS_faccessat, libc::AT_FDCWD, inside.as_ptr(), 0, 0, 0, PASS) == 0
    }
}

#[test]
fn no_spelling_and_no_link_leads_out_of_a_tests_folder() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("sbst-test-3");
    std::fs::create_dir_all(folder.join("deep")).unwrap();
    let outside = scratch.path().join("missing");
    let links: [(&str, &Path); 5] = [
        ("down", "deep".as_ref()),
        ("deep/up", "..".as_ref()),
        ("circle", "circle".as_ref()),
        ("whole", &folder.join("deep")),
        ("out", &outside),
    ];
    for (name, target) in links {
        std::os::unix::fs::symlink(target, folder.join(name)).unwrap();
    }
    let stays = |path: &str| stays_inside(scratch.path(), &folder.join(path), read_link);
    for path in ["", "new/newer", "deep/../a", "down/up/a", "circle", "whole/../a"] {
        assert!(stays(path), "{path}");
    }
    for path in ["..", "../sbst-test-3/a", "new/../../a", "down/up/../a", "out", "/etc/passwd"] {
        assert!(!stays(path), "{path}");
    }
    assert!(!stays_inside(scratch.path(), &folder.with_extension("bak"), read_link));
}
