//! Where a path leads, for both the guard and the generator's handler of system calls.

use std::path::{Component, Path, PathBuf};

use crate::abi::TEST_FOLDER;

/// Linux gives up on a path after so many links, and other systems sooner.
const MOST_LINKS: u32 = 40;

/// Allocators and thread pools look here for settings, which do not change their results.
const TUNING: [&[u8]; 6] = [
    b"/proc/sys/vm/",
    b"/proc/self/cgroup",
    b"/proc/self/maps",
    b"/proc/stat",
    b"/sys/devices/system/",
    b"/sys/kernel/mm/",
];

/// Gives the target of a symbolic link, and nothing for any other path.
pub type LinkReader = fn(&Path) -> Option<PathBuf>;

/// Whether code does as well if this file seems to be missing.
pub fn is_for_tuning(path: &[u8]) -> bool {
    TUNING.iter().any(|start| path.starts_with(start))
}

/// Whether a file may get this mode. A test has to be able to remove its folder, and must do the same
/// for root as for others.
pub fn keeps_its_rights(mode: u32, is_a_folder: bool) -> bool {
    !mode & if is_a_folder { 0o700 } else { 0o600 } == 0
}

/// Whether a path starts with a test's folder, and never leaves it through `..` or a link.
pub fn stays_inside(scratch: &Path, path: &Path, read_link: LinkReader) -> bool {
    let Ok(rest) = path.strip_prefix(scratch) else { return false };
    let mut rest = rest.components();
    let mut folder = scratch.to_path_buf();
    while let Some(Component::Normal(name)) = rest.next() {
        folder.push(name);
        let number = name.to_str().and_then(|name| name.strip_prefix(TEST_FOLDER));
        if number.is_some_and(|number| number.parse::<u32>().is_ok()) {
            let mut walk = Walk { folder: &folder, here: folder.clone(), links: 0, read_link };
            return walk.follow(rest.as_path());
        }
    }
    false
}

/// Resolves a path as the kernel does. Its last parts need not be there yet.
struct Walk<'a> {
    folder: &'a Path,
    here: PathBuf,
    links: u32,
    read_link: LinkReader,
}

impl Walk<'_> {
    /// Returns whether the way stays inside the folder.
    fn follow(&mut self, path: &Path) -> bool {
        if path.is_absolute() {
            self.here = self.folder.into();
            return path.strip_prefix(self.folder).is_ok_and(|rest| self.follow(rest));
        }
        path.components().all(|part| match part {
            _ if self.links > MOST_LINKS => true,
            Component::ParentDir => self.here != self.folder && self.here.pop(),
            Component::Normal(name) => match (self.read_link)(&self.here.join(name)) {
                Some(target) => {
                    self.links += 1;
                    self.follow(&target)
                }
                None => {
                    self.here.push(name);
                    true
                }
            },
            _ => true,
        })
    }
}
