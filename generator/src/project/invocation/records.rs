//! Finds the recorded call that made a file.
//!
//! The records are kept, because cargo does not call the wrapper for a crate that is unchanged.

use std::path::{Path, PathBuf};

use cargo_metadata::Artifact;

use super::Invocation;
use crate::util::stamp;

#[derive(Clone, Debug, Default)]
pub struct Records {
    pub folder: PathBuf,
    /// The user's `rustc-wrapper`. No record has it, as cargo builds nothing again when it changes.
    pub wrapper: Option<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "cargo did not let sbst see how `{0}` is compiled; is `RUSTC_WRAPPER` forced under `[env]`?"
)]
pub struct NoRecord(String);

impl Records {
    /// The record of the call whose dep-info has this stem.
    pub fn path(&self, stem: &str) -> PathBuf {
        self.folder.join(format!("{stem}.json"))
    }

    /// The call that made a library or a test program, which has the name of its record.
    pub fn maker_of(&self, made: &Path) -> Option<Invocation> {
        let stem = made.file_stem()?.to_str()?;
        let has_prefix = made.extension().is_some_and(|it| it != "dll" && it != "exe");
        let name = if has_prefix { stem.strip_prefix("lib")? } else { stem };
        self.read(&self.path(name))
    }

    /// The call that made an artifact. A crate has a record for each set of flags and toolchain that
    /// it was ever built with, and cargo does not say which is current, but the output shows it.
    pub fn of_artifact(&self, artifact: &Artifact) -> Result<Invocation, NoRecord> {
        let name = artifact.target.name.replace('-', "_");
        let made_it = |invocation: &Invocation| {
            let made = artifact.filenames.first();
            made.is_some_and(|made| invocation.outputs.iter().any(|it| is_copy(it, made.as_ref())))
        };
        let files = std::fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let files = files.filter(|file| file.file_name().to_string_lossy().starts_with(&name));
        files.filter_map(|file| self.read(&file.path())).find(made_it).ok_or(NoRecord(name))
    }

    fn read(&self, record: &Path) -> Option<Invocation> {
        let stored = serde_json::from_slice(&std::fs::read(record).ok()?).ok()?;
        Some(Invocation { records: self.clone(), ..stored })
    }
}

/// Cargo links or copies an output to where it reports it, and either keeps its size and time.
fn is_copy(a: &Path, b: &Path) -> bool {
    stamp(a).is_some() && stamp(a) == stamp(b)
}
