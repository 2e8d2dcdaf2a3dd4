//! The machine, the commit and the solvers' sources. What cannot be found out is left empty.

use std::path::{Path, PathBuf};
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

/// The state of the git repository that holds the experiment's file.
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
            toolchain: output_of(Command::new("rustc").arg("--version")),
            os: output_of(Command::new("uname").arg("-srm")).unwrap_or(std::env::consts::OS.into()),
            cpu: field("/proc/cpuinfo", "model name"),
            cores: std::thread::available_parallelism().ok().map(usize::from),
            memory_mib: memory_kib.map(|size| size >> 10),
        }
    }
}

impl Revision {
    pub fn of(folder: &Path) -> Self {
        Self {
            commit: output_of(git(folder).args(["rev-parse", "HEAD"])),
            uncommitted_changes: lines(git(folder).args(["status", "--porcelain"])),
        }
    }
}

impl Origin {
    /// Hashes a solver's sources. `folder` holds the experiment's file.
    pub fn of(solver: &Solver, folder: &Path) -> Result<Self> {
        if let Engine::External { sources, .. } = &solver.engine {
            let read = |name: &String| {
                std::fs::read(folder.join(name)).with_context(|| format!("cannot read {name}"))
            };
            let texts: Vec<_> = sources.iter().map(read).collect::<Result<_>>()?;
            let names = sources.iter().map(String::as_str);
            let files: Vec<_> = names.zip(texts.iter().map(Vec::as_slice)).collect();
            return Ok(Self::new(&files, Some(folder)));
        }
        let files = solver.strategy().map_or_else(sources::of_the_library, |it| sources::of(&it));
        Ok(Self::new(&files, checkout_of(&files, folder).as_deref()))
    }

    /// The authors come from the git history of `checkout`, where the files' paths start.
    fn new(files: &[(&str, &[u8])], checkout: Option<&Path>) -> Self {
        let sources: Vec<_> = files.iter().map(|(name, _)| name.to_string()).collect();
        // With no path, git would give the authors of everything.
        let mut authors = checkout
            .filter(|_| !files.is_empty())
            .map(|folder| lines(git(folder).args(["log", "--format=%aN", "--"]).args(&sources)))
            .unwrap_or_default();
        authors.sort();
        authors.dedup();
        let listing = files.iter().map(|(name, text)| format!("{}  {name}\n", sha256([text])));
        Self { source_hash: sha256(listing), sources, authors }
    }
}

/// The folder of the search's sources, if the experiment is inside a checkout of sbst that has
/// exactly the embedded `files`. The history of any other text would credit the wrong authors.
fn checkout_of(files: &[(&str, &[u8])], experiment_folder: &Path) -> Option<PathBuf> {
    let root = output_of(git(experiment_folder).args(["rev-parse", "--show-toplevel"]))?;
    let checkout = Path::new(&root).join(sources::FOLDER);
    let is_same = |(name, text): &(&str, &[u8])| {
        std::fs::read(checkout.join(name)).is_ok_and(|found| found == *text)
    };
    files.iter().all(is_same).then_some(checkout)
}

fn git(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.current_dir(folder).args(["--literal-pathspecs", "--no-optional-locks"]);
    git
}

fn output_of(command: &mut Command) -> Option<String> {
    let output =
        command.stdin(Stdio::null()).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim_end().into())
}

fn lines(command: &mut Command) -> Vec<String> {
    output_of(command).unwrap_or_default().lines().map(String::from).collect()
}

#[test]
fn a_built_in_solver_has_authors_only_in_a_checkout_of_the_same_text() {
    let solver = &Solver::built_in()[0];
    let folder = tempfile::tempdir().unwrap();
    let origin = || Origin::of(solver, folder.path()).unwrap();
    let outside = origin();
    assert!(outside.authors.is_empty() && !outside.sources.is_empty());

    let checkout = folder.path().join(sources::FOLDER);
    for (name, text) in sources::of(&solver.strategy().unwrap()) {
        std::fs::create_dir_all(checkout.join(name).parent().unwrap()).unwrap();
        std::fs::write(checkout.join(name), text).unwrap();
    }
    let commit = "-c user.name=x -c user.email=x commit --author=Ada<ada> --no-gpg-sign -m first";
    for command in ["init", "add .", commit] {
        output_of(git(folder.path()).args(command.split(' '))).unwrap();
    }
    assert_eq!(origin().authors, ["Ada"]);

    std::fs::write(checkout.join(&outside.sources[0]), "").unwrap();
    assert!(origin().authors.is_empty());
    assert_eq!(origin().source_hash, outside.source_hash);
}
