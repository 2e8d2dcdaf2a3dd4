//! Leaves a project's Cargo.lock as it was found, though cargo makes or updates one to build.

use std::path::PathBuf;

use super::Project;

/// Puts the lock file back when it is dropped.
pub struct KeptLockFile {
    path: PathBuf,
    /// Its contents, if there was one.
    found: Option<Vec<u8>>,
}

impl Project {
    pub fn keep_lock_file(&self) -> anyhow::Result<KeptLockFile> {
        let path = self.root.join("Cargo.lock");
        Ok(KeptLockFile { found: path.exists().then(|| std::fs::read(&path)).transpose()?, path })
    }
}

impl KeptLockFile {
    pub fn restore(&self) {
        // What cargo has written is a valid lock file, so a failure here loses nothing.
        let _ = match &self.found {
            found if std::fs::read(&self.path).ok() == *found => Ok(()),
            Some(contents) => std::fs::write(&self.path, contents),
            None => std::fs::remove_file(&self.path),
        };
    }
}

impl Drop for KeptLockFile {
    fn drop(&mut self) {
        self.restore();
    }
}
