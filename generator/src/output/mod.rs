//! Stage 8a: where tests go in the user's project, and the writing of them.
//!
//! The only edits to the user's own files are insertions that declare a module or a test target.

mod declare;
mod header;
mod layout;
mod rustfmt;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub use layout::{Draft, Layout, TestFile};

/// The whole new text of a file.
pub struct Change {
    pub path: PathBuf,
    pub text: String,
}

impl Change {
    /// Whether it overwrites generated tests with other ones.
    pub fn replaces_tests(&self) -> bool {
        header::is_generated(&self.text) && self.path.exists() && !self.is_noop()
    }

    fn is_noop(&self) -> bool {
        std::fs::read(&self.path).is_ok_and(|old| old == self.text.as_bytes())
    }
}

/// Writes the changes in order, each all at once. A file comes before whatever declares it, so the
/// project builds wherever this is cut short.
pub fn write(changes: &[Change]) -> Result<()> {
    for Change { path, text } in changes.iter().filter(|change| !change.is_noop()) {
        write_atomically(path, text).with_context(|| format!("cannot write {}", path.display()))?;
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
