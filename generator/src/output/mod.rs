//! Stage 9a: where tests go in the user's project, and the writing of them.
//!
//! The only edits to the user's own files are insertions that declare a module or a test target.

mod append;
mod declare;
mod layout;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub use layout::{Draft, Layout, TestFile};

use crate::util;

pub struct Change {
    pub path: PathBuf,
    /// The whole new text. Without one, the file is removed.
    pub text: Option<String>,
    /// Whether it loses any of what is there.
    pub replaces: bool,
}

impl Change {
    pub fn is_noop(&self) -> bool {
        std::fs::read_to_string(&self.path).ok() == self.text
    }
}

/// Copies each file that will be replaced to `folder`, by its path from `root`. Returns their count.
pub fn back_up(changes: &[Change], root: &Path, folder: &Path) -> Result<usize> {
    let replaced: Vec<_> =
        changes.iter().filter(|change| change.replaces && !change.is_noop()).collect();
    for Change { path, .. } in &replaced {
        let relative = path.strip_prefix(root).or(path.strip_prefix("/")).unwrap_or(path);
        util::write(&folder.join(relative), util::read_text(path)?)?;
    }
    Ok(replaced.len())
}

/// Makes the changes in order, each all at once. A file is there for as long as anything declares
/// it, so the project builds wherever this is cut short.
pub fn write(changes: &[Change]) -> Result<()> {
    for Change { path, text, .. } in changes.iter().filter(|change| !change.is_noop()) {
        let done = text
            .as_ref()
            .map_or_else(|| std::fs::remove_file(path), |text| write_atomically(path, text));
        done.with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

pub fn write_atomically(path: &Path, text: &str) -> std::io::Result<()> {
    // Through a symbolic link, so that the link stays one.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let about = path.metadata();
    if about.as_ref().is_ok_and(|about| !about.is_file()) {
        return std::fs::write(path, text);
    }
    std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
    // Always the same name, so that one left by a run that was killed is taken up by the next.
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let partial = path.with_file_name(format!(".{name}.sbst-partial"));
    let write = || {
        let mut file = std::fs::File::create(&partial)?;
        file.write_all(text.as_bytes())?;
        if let Ok(about) = about {
            file.set_permissions(about.permissions())?;
        }
        file.sync_all()?;
        std::fs::rename(&partial, &path)
    };
    write().inspect_err(|_| drop(std::fs::remove_file(&partial)))
}
