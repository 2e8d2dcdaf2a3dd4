//! The machine, the commit and the solvers' sources. What cannot be found out is left empty.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use sbst_search::sources;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::solver::{Engine, Solver};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Machine {
    pub toolchain: Option<String>,
    pub os: String,
    pub cpu: Option<String>,
    pub cores: Option<usize>,
    memory_mib: Option<u64>,
}

/// That of the repository which holds the experiment's file.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Revision {
    pub commit: Option<String>,
    /// The lines of `git status --porcelain`.
    pub uncommitted_changes: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Origin {
    pub sources: Vec<String>,
    pub source_hash: String,
    pub authors: Vec<String>,
}

/// The hash of some pieces laid end to end, in hexadecimal.
pub fn sha256(pieces: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let hash = pieces.into_iter().fold(Sha256::new(), Sha256::chain_update).finalize();
    hash.iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Machine {
    pub fn here() -> Self {
        let field = |file, name| {
            let text = std::fs::read_to_string(file).ok()?;
            Some(
                text.lines()
                    .find(|line| line.starts_with(name))?
                    .split_once(':')?
                    .1
                    .trim()
                    .to_owned(),
            )
        };
        let memory_kib = field("/proc/meminfo", "MemTotal")
            .and_then(|size| size.trim_end_matches(" kB").parse::<u64>().ok());
        Self {
            toolchain: said(Command::new("rustc").arg("--version")),
            os: said(Command::new("uname").arg("-srm")).unwrap_or(std::env::consts::OS.into()),
            cpu: field("/proc/cpuinfo", "model name"),
            cores: std::thread::available_parallelism().ok().map(usize::from),
            memory_mib: memory_kib.map(|size| size >> 10),
        }
    }
}

impl Revision {
    pub fn of(folder: &Path) -> Self {
        Self {
            commit: said(git(folder).args(["rev-parse", "HEAD"])),
            uncommitted_changes: lines(git(folder).args(["status", "--porcelain"])),
        }
    }
}

impl Origin {
    pub fn of(solver: &Solver, folder: &Path) -> Result<Self> {
        if let Engine::External { sources, .. } = &solver.engine {
            let read = |name: &String| {
                std::fs::read(folder.join(name)).with_context(|| format!("cannot read {name}"))
            };
            let texts: Vec<_> = sources.iter().map(read).collect::<Result<_>>()?;
            return Ok(Self::new(
                sources.iter().map(String::as_str).zip(texts.iter().map(Vec::as_slice)).collect(),
                folder,
            ));
        }
        let files = solver.strategy().iter().flat_map(sources::of).collect();
        Ok(Self::new(files, sources::FOLDER.as_ref()))
    }

    fn new(files: Vec<(&str, &[u8])>, folder: &Path) -> Self {
        let sources: Vec<_> = files.iter().map(|(name, _)| name.to_string()).collect();
        // With no path, git would give the authors of everything.
        let mut authors = if files.is_empty() {
            Vec::new()
        } else {
            lines(git(folder).args(["log", "--format=%aN", "--"]).args(&sources))
        };
        authors.sort();
        authors.dedup();
        let listing = files.iter().map(|(name, text)| format!("{}  {name}\n", sha256([text])));
        Self { source_hash: sha256(listing), sources, authors }
    }
}

fn git(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.current_dir(folder).args(["--literal-pathspecs", "--no-optional-locks"]);
    git
}

fn said(command: &mut Command) -> Option<String> {
    let output =
        command.stdin(Stdio::null()).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim_end().into())
}

fn lines(command: &mut Command) -> Vec<String> {
    said(command).unwrap_or_default().lines().map(String::from).collect()
}
