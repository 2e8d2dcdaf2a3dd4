//! A folder of results. `runs.jsonl` is only ever appended to, and all else comes from it.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use crate::manifest::{FORMAT, Manifest};
use crate::run::Run;

const RUNS: &str = "runs.jsonl";
/// A solver is disqualified by this many failed runs.
pub(crate) const MOST_FAILURES: usize = 3;

/// The runs of an experiment so far.
pub struct Results {
    /// The folder that holds the results.
    pub folder: PathBuf,
    /// The experiment that the runs belong to.
    pub manifest: Manifest,
    /// The runs, in the order in which they were made.
    pub runs: Vec<Run>,
}

/// Results that are being added to.
pub struct Store {
    /// The results so far.
    pub results: Results,
    file: File,
}

/// A line of `runs.jsonl`. The first line also has the manifest, so that the file stands alone.
#[derive(Serialize, Deserialize)]
struct Line<R, M> {
    #[serde(flatten)]
    run: R,
    #[serde(skip_serializing_if = "Option::is_none")]
    manifest: Option<M>,
}

#[derive(Deserialize)]
struct Version {
    format: u32,
}

impl Results {
    /// Reads a folder of results. A last line with no line end was cut short, and is ignored.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(RUNS);
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let mut manifest = None;
        let mut runs = Vec::new();
        for (number, text) in (1..)
            .zip(whole_lines(&bytes).split(|&byte| byte == b'\n'))
            .filter(|(_, text)| !text.trim_ascii().is_empty())
        {
            let damaged = || format!("line {number} of {} is damaged", path.display());
            let Version { format } = serde_json::from_slice(text).with_context(damaged)?;
            if format != FORMAT {
                bail!("{} has format {format}, which needs a newer sbst", path.display());
            }
            let line: Line<Run, Manifest> = serde_json::from_slice(text).with_context(damaged)?;
            manifest = manifest.or(line.manifest);
            runs.push(line.run);
        }
        let beside = || serde_json::from_slice(&fs::read(folder.join("manifest.json")).ok()?).ok();
        let manifest = manifest
            .or_else(beside)
            .with_context(|| format!("{} has no manifest", folder.display()))?;
        Ok(Self { folder: folder.into(), manifest, runs })
    }

    /// Whether every run has been made or skipped.
    pub fn is_finished(&self) -> bool {
        self.runs.len() as u64 >= self.manifest.planned_runs()
    }

    pub(crate) fn failures(&self, solver: &str) -> impl Iterator<Item = &Run> {
        self.runs.iter().filter(move |run| run.solver == solver && run.status.is_failure())
    }

    pub(crate) fn is_disqualified(&self, solver: &str) -> bool {
        self.failures(solver).count() >= MOST_FAILURES
    }

    /// The last finished results of the same experiment before these.
    pub fn previous(&self) -> Option<Self> {
        let own = self.folder.canonicalize().ok()?;
        let earlier = newest_first(own.parent()?).into_iter().filter(|folder| *folder < own);
        let same =
            |other: &Self| other.manifest.configuration.name == self.manifest.configuration.name;
        earlier
            .filter_map(|folder| Self::read(&folder).ok())
            .find(|other| other.is_finished() && same(other))
    }
}

impl Store {
    /// Starts a folder inside the experiment's `home`.
    pub fn create(home: &Path, manifest: Manifest) -> Result<Self> {
        let stamp = manifest.started.replace(':', "-");
        let names =
            std::iter::once(stamp.clone()).chain((2..).map(|again| format!("{stamp}-{again:02}")));
        let folder =
            names.map(|name| home.join(name)).find(|folder| !folder.exists()).unwrap_or_default();
        let create = || {
            fs::create_dir_all(&folder)?;
            fs::write(
                folder.join("manifest.json"),
                serde_json::to_string_pretty(&manifest)? + "\n",
            )?;
            File::options().append(true).create_new(true).open(folder.join(RUNS))
        };
        let file = create().with_context(|| format!("cannot write in {}", folder.display()))?;
        Ok(Self { results: Results { folder, manifest, runs: Vec::new() }, file })
    }

    /// Resumes the newest results in `home`, if they are unfinished. The inner error says why they
    /// cannot be resumed.
    pub fn resume(home: &Path, manifest: &Manifest) -> Result<Option<Result<Self, String>>> {
        let Some(folder) = newest_first(home).into_iter().next() else { return Ok(None) };
        let results = Results::read(&folder)?;
        if results.is_finished() {
            return Ok(None);
        } else if let Some(reason) = results.manifest.difference(manifest) {
            return Ok(Some(Err(format!("{} is unfinished, but {reason}", folder.display()))));
        }
        let open = || {
            let file = File::options().append(true).open(folder.join(RUNS))?;
            file.set_len(whole_lines(&fs::read(folder.join(RUNS))?).len() as u64).map(|()| file)
        };
        Ok(Some(Ok(Self {
            results,
            file: open().with_context(|| format!("cannot write in {}", folder.display()))?,
        })))
    }

    pub(crate) fn append(&mut self, run: Run) -> Result<()> {
        let line = Line {
            run: &run,
            manifest: self.results.runs.is_empty().then_some(&self.results.manifest),
        };
        let written = self.file.write_all((serde_json::to_string(&line)? + "\n").as_bytes());
        written.with_context(|| {
            format!("cannot write {}", self.results.folder.join(RUNS).display())
        })?;
        self.results.runs.push(run);
        Ok(())
    }
}

fn whole_lines(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1)]
}

fn newest_first(home: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(home).into_iter().flatten().flatten();
    let is_stamped =
        |entry: &fs::DirEntry| entry.file_name().as_encoded_bytes()[0].is_ascii_digit();
    let mut folders: Vec<_> = entries
        .filter(is_stamped)
        .map(|entry| entry.path())
        .filter(|folder| folder.join(RUNS).exists())
        .collect();
    folders.sort_by(|a, b| b.cmp(a));
    folders
}
