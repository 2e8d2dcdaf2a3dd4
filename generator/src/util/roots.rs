//! Absolute paths as relative ones, so that a folder can hold a copy of any file.
//!
//! Windows has a root for each drive and share, so there the root becomes the first folders.

use std::path::{Component, Path, PathBuf, Prefix};

const SHARES: &str = "UNC";

/// The part of an absolute path that has no name of a folder in it.
pub fn root_of(path: &Path) -> &Path {
    path.ancestors().last().unwrap_or(path)
}

/// `/a/b` gives `a/b`, and `C:\a` gives `C\a`.
pub fn without_root(path: &Path) -> PathBuf {
    let parts = path.components().map(|part| match part {
        Component::RootDir => PathBuf::new(),
        Component::Prefix(prefix) => match prefix.kind() {
            Prefix::Disk(drive) | Prefix::VerbatimDisk(drive) => {
                char::from(drive).to_string().into()
            }
            Prefix::UNC(host, share) | Prefix::VerbatimUNC(host, share) => {
                Path::new(SHARES).join(host).join(share)
            }
            Prefix::Verbatim(name) | Prefix::DeviceNS(name) => name.into(),
        },
        part => part.as_os_str().into(),
    });
    parts.collect()
}

/// Undoes [`without_root`].
pub fn with_root(path: &Path) -> PathBuf {
    let mut parts = path.components();
    match parts.next().filter(|_| cfg!(windows)).map(|it| it.as_os_str().to_string_lossy()) {
        None => Path::new("/").join(path),
        Some(first) if first == SHARES => format!(r"\\{}", parts.as_path().display()).into(),
        Some(drive) => Path::new(&format!(r"{drive}:\")).join(parts),
    }
}

#[test]
fn a_path_gets_its_root_back() {
    let pairs: &[_] = match cfg!(windows) {
        true => &[(r"C:\a\b", r"C\a\b"), (r"\\host\share\a", r"UNC\host\share\a")],
        false => &[("/a/../b", "a/../b"), ("/UNC/a", "UNC/a")],
    };
    for (absolute, relative) in pairs.iter().map(|&(a, b)| (Path::new(a), Path::new(b))) {
        assert_eq!((&*without_root(absolute), &*with_root(relative)), (relative, absolute));
    }
}
