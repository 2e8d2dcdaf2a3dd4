//! Writes into the user's project, after a copy of whatever is replaced.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::existing::GeneratedFiles;
use crate::project::Revisions;
use crate::util;

pub struct FileChange {
    pub path: PathBuf,
    /// The whole new text. Without one, the file is removed.
    pub text: Option<String>,
    /// Whether the change loses any of the file's present text.
    pub replaces: bool,
}

impl FileChange {
    pub fn is_noop(&self) -> bool {
        std::fs::read_to_string(&self.path).ok() == self.text
    }
}

/// The changes that write the `texts` and make the other `revisions`. Generated files come before
/// whatever declares them, new ones first, and removals come last.
pub fn in_order(
    texts: Vec<(PathBuf, String)>,
    mut revisions: Revisions,
    generated: &GeneratedFiles,
) -> Result<Vec<FileChange>> {
    let mut changes = Vec::new();
    for (path, text) in texts {
        let replaces = revisions.remove(&path).is_some();
        changes.push(FileChange { path, text: Some(text), replaces });
    }
    let revisions = revisions.into_iter();
    changes.extend(revisions.map(|(path, text)| FileChange { path, text, replaces: true }));
    for change in &mut changes {
        change.replaces &= generated.files.contains_key(&change.path) && change.path.exists();
        generated.check_unchanged(&change.path)?;
    }
    changes.sort_by_key(|FileChange { path, text, replaces }| {
        (text.is_none(), !generated.files.contains_key(path), *replaces)
    });
    Ok(changes)
}

/// Copies each file that will be replaced to `folder`, by its path from `root`. Returns their count.
pub fn back_up(changes: &[FileChange], root: &Path, folder: &Path) -> Result<usize> {
    let replaced: Vec<_> =
        changes.iter().filter(|change| change.replaces && !change.is_noop()).collect();
    for FileChange { path, .. } in &replaced {
        let relative = util::without_root(path.strip_prefix(root).unwrap_or(path));
        util::write(&folder.join(relative), util::read_text(path)?)?;
    }
    Ok(replaced.len())
}

/// Makes the changes in order, each all at once. A file is there for as long as anything declares
/// it, so the project builds wherever this is cut short.
pub fn apply(changes: &[FileChange]) -> Result<()> {
    for FileChange { path, text, .. } in changes.iter().filter(|change| !change.is_noop()) {
        let done = text
            .as_ref()
            .map_or_else(|| std::fs::remove_file(path), |text| util::write_atomically(path, text));
        done.with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
