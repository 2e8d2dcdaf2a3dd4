//! Which files the guarded code may read and change.

use std::path::{Path, PathBuf};

use super::{Guard, Subject, Verdict};
use crate::abi::SideEffect;
use crate::places;
use crate::setup::Package;

impl Guard {
    pub(super) fn is_scratch(&self, path: &Path) -> bool {
        let read_link = |link: &Path| link.read_link().ok();
        self.scratch.as_ref().is_some_and(|it| places::stays_inside(it, path, read_link))
    }

    /// The verdict on a call that reads the file at an absolute path, if that is known.
    pub(super) fn reading(&self, path: Option<PathBuf>) -> Verdict {
        let Some(path) = path else { return Verdict::Missing(Some(SideEffect::OtherFile)) };
        // The system resolves the path, so that no link and no other spelling leads round the list.
        let real = || path.canonicalize().ok().map(plain);
        let is_hidden = |real: PathBuf| {
            // A backtrace reads the program, which is in an ignored folder.
            self.package.hidden.iter().any(|hidden| real.starts_with(hidden))
                && std::env::current_exe().and_then(|it| it.canonicalize()).map(plain).ok()
                    != Some(real)
        };
        match self.subject {
            _ if self.is_scratch(&path) => Verdict::Allow,
            Subject::Tests if real().is_some_and(is_hidden) => Verdict::Missing(None),
            Subject::Tests => Verdict::Allow,
            _ if places::is_for_tuning(path.as_os_str().as_encoded_bytes()) => {
                Verdict::Missing(None)
            }
            _ if real().is_some_and(|real| self.package.shows(&real)) => {
                Verdict::Note(SideEffect::PackageFile)
            }
            // The file may be there on another machine, and what the code would do with it has not
            // been seen.
            _ => Verdict::Missing(Some(SideEffect::OtherFile)),
        }
    }

    /// The verdict on a call that changes the files at these absolute paths.
    pub(super) fn changing<const N: usize>(&self, paths: [Option<PathBuf>; N]) -> Verdict {
        match paths.iter().all(|path| path.as_ref().is_some_and(|it| self.is_scratch(it))) {
            true => Verdict::Allow,
            false => Verdict::Refuse(SideEffect::Write),
        }
    }
}

pub fn plain_package(Package { folder, hidden }: Package) -> Package {
    Package { folder: plain(folder), hidden: hidden.into_iter().map(plain).collect() }
}

/// A path without the `\\?\` that Windows may put before its drive.
pub fn plain(path: PathBuf) -> PathBuf {
    let rest = path.to_str().and_then(|it| it.strip_prefix(r"\\?\"));
    rest.filter(|rest| rest.get(1..2) == Some(":")).map_or(path.clone(), PathBuf::from)
}
