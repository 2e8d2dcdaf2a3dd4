//! Keeps rustc's answer to a call, so that a later run with the same inputs need not make it.
//!
//! The key is a hash of contents. So saving a file unchanged, or a checkout that changes it and
//! changes it back, compiles nothing again.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::diagnostics::{self, Diagnostic};
use super::invocation::Invocation;
use super::mirror::Mirror;
use super::unit::Unit;
use crate::util::{self, Stamp, stamp};

/// The place for the answer to one call of rustc, on a mirror of a unit or of its tests.
pub struct Memo<'a> {
    pub unit: &'a Unit,
    pub mirror: &'a Mirror,
    /// Tells the call from the unit's others.
    pub name: &'a str,
    pub outputs: &'a [PathBuf],
    /// Whether the machine code may depend on the calls that came before.
    pub may_be_incremental: bool,
}

/// What rustc has said, and how long it took when it ran.
#[derive(Serialize, Deserialize)]
pub struct Compilation {
    pub said: Vec<Diagnostic>,
    pub time: Duration,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    key: u64,
    /// The outputs as rustc left them. A call that fails has none.
    outputs: Option<Vec<Stamp>>,
    compilation: Compilation,
}

impl Memo<'_> {
    /// The kept answer, or else rustc's. There is none if rustc takes longer than `time`.
    pub fn compile(
        &self,
        mut rustc: Command,
        invocation: &Invocation,
        time: Duration,
    ) -> Result<Option<Compilation>> {
        let folder = self.unit.folder.join("memos").join(self.name);
        let file = folder.join("answer.json");
        let key = self.key(&rustc);
        let stamps = || Vec::from_iter(self.outputs.iter().map(|output| stamp(output)));
        let kept = std::fs::read(&file).ok().and_then(|it| serde_json::from_slice(&it).ok());
        match kept {
            Some(Entry { key: old, outputs, compilation })
                if old == key && outputs.as_ref().is_none_or(|it| *it == stamps()) =>
            {
                log::info!("nothing has changed for `{}`", self.name);
                return Ok(Some(compilation));
            }
            // An incremental build is slower the first time, so it waits until there has been an edit.
            Some(Entry { outputs: Some(_), .. }) if self.is_incremental() => {
                let cache = folder.join("incremental");
                rustc.arg(OsString::from_iter(["-Cincremental=".as_ref(), cache.as_os_str()]));
            }
            _ => {}
        }
        let started = Instant::now();
        let Some(said) = diagnostics::compile_within(rustc, invocation, time)? else {
            return Ok(None);
        };
        let compilation = Compilation { said, time: started.elapsed() };
        log::info!("rustc took {:.2} s", compilation.time.as_secs_f64());
        let errors = || compilation.said.iter().filter(|said| said.is_error);
        // An error with no place, such as the linker's on a full disk, may be gone next time.
        let is_lasting = errors().all(|error| !error.places.is_empty());
        let entry = Entry { key, outputs: errors().next().is_none().then(stamps), compilation };
        if is_lasting {
            util::write(&file, serde_json::to_vec(&entry)?)?;
        }
        Ok(Some(entry.compilation))
    }

    /// The user's own setting of `incremental` holds.
    fn is_incremental(&self) -> bool {
        self.may_be_incremental && self.unit.invocation.flags.option("-C", "incremental").is_some()
    }

    fn key(&self, rustc: &Command) -> u64 {
        let words = rustc.get_args().filter_map(|word| word.to_str());
        let paths = words
            .flat_map(|word| word.match_indices('=').map(|(at, _)| Path::new(&word[at + 1..])));
        let is_a_library = |path: &&Path| path.is_absolute() && path.is_file();
        // Cargo writes the unit's library anew after each save.
        let own = self.unit.invocation.outputs.iter().map(PathBuf::as_path).chain(self.unit.rlib());
        let libraries = paths.filter(is_a_library).filter(|path| own.clone().all(|it| it != *path));
        let stamps = Vec::from_iter(libraries.map(stamp));
        let (unit, files) = (digest(&self.unit.invocation), self.mirror.digest());
        util::stable_hash(format!("{rustc:?}{stamps:?}{unit:?}{files}{}", self.may_be_incremental))
    }
}

/// A hash of what a call has made, which also sees what a procedural macro has read by itself.
///
/// A library's metadata has a hash of its expanded code, and is the same for the same code, unlike
/// its archive. But it does not see native code.
fn digest(invocation: &Invocation) -> Vec<Option<u64>> {
    let has_native_code = invocation.flags.iter().any(|(flag, value)| {
        flag == "-l" || value.is_some_and(|it| it.starts_with("native=") || it.contains("link-arg"))
    });
    let ends_in = |file: &Path, end: &str| file.extension().is_some_and(|it| it == end);
    let outputs = || invocation.outputs.iter();
    let files: Vec<_> = match outputs().find(|file| ends_in(file, "rmeta")) {
        Some(metadata) if !has_native_code => vec![metadata],
        _ => outputs().collect(),
    };
    files.into_iter().map(|file| std::fs::read(file).ok().map(util::stable_hash)).collect()
}
