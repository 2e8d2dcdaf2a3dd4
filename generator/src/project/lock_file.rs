//! Leaves a project's Cargo.lock as it was found, though cargo makes or updates one to build.

use std::path::PathBuf;
use std::sync::OnceLock;

use super::Project;

/// Puts the lock file back when it is dropped.
pub struct KeptLockFile {
    path: PathBuf,
    /// Its contents, if there was one.
    found: Option<Vec<u8>>,
    /// Its contents after the build. Any later change is the user's.
    built: OnceLock<Option<Vec<u8>>>,
}

impl Project {
    pub fn keep_lock_file(&self) -> anyhow::Result<KeptLockFile> {
        let path = self.root.join("Cargo.lock");
        let found = path.exists().then(|| std::fs::read(&path)).transpose()?;
        Ok(KeptLockFile { found, path, built: OnceLock::new() })
    }
}

impl KeptLockFile {
    pub fn note_the_build(&self) {
        self.built.get_or_init(|| std::fs::read(&self.path).ok());
    }

    pub fn restore(&self) {
        let now = std::fs::read(&self.path).ok();
        if now == self.found || self.built.get().is_some_and(|built| *built != now) {
            return;
        }
        // What cargo has written is a valid lock file, so a failure here loses nothing.
        let _ = match &self.found {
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

#[test]
fn only_what_the_build_wrote_is_taken_back() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Cargo.lock");
    for (last, left) in [("built", "found"), ("updated", "updated")] {
        let found = Some("found".into());
        let kept = KeptLockFile { path: path.clone(), found, built: OnceLock::new() };
        std::fs::write(&path, "built").unwrap();
        kept.note_the_build();
        std::fs::write(&path, last).unwrap();
        drop(kept);
        assert_eq!(std::fs::read_to_string(&path).unwrap(), left);
    }
}
