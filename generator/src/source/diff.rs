//! The lines that have changed since a revision, as git sees them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;

use super::{Place, Sources};
use crate::error::Exit;

pub struct Diff {
    /// For each file, the lines that are new, and where any are gone.
    lines: BTreeMap<PathBuf, Vec<RangeInclusive<usize>>>,
}

fn git(folder: &Path, arguments: &[&str]) -> Result<String, String> {
    let output = Command::new("git")
        .arg("--literal-pathspecs")
        .args(arguments)
        .current_dir(folder)
        .stdin(Stdio::null())
        .output();
    let output = output.map_err(|error| format!("cannot run git: {error}"))?;
    let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
    if output.status.success() {
        Ok(text(&output.stdout))
    } else {
        Err(text(&output.stderr).trim_start_matches("fatal: ").into())
    }
}

impl Diff {
    /// The commit at which the work since `revision` started, so that what others have added to
    /// that branch since then does not count.
    pub fn base(folder: &Path, revision: &str) -> Result<String> {
        let commit = git(folder, &["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")]).map_err(|said| {
            let help = "--in-diff takes a branch, tag or commit of the project's git repository; in CI, fetch it first";
            Exit::Usage.because(format!("cannot find the revision `{revision}`: {said}"), help)
        })?;
        Ok(git(folder, &["merge-base", &commit, "HEAD"]).unwrap_or(commit))
    }

    /// A file that git does not track is new as a whole.
    pub fn since(base: &str, folder: &Path, sources: &Sources) -> Result<Self> {
        let ask = |arguments: &[&str]| {
            git(folder, arguments).map_err(|said| {
                anyhow::anyhow!("{said}").context("git cannot tell what has changed")
            })
        };
        let top = folder.join(ask(&["rev-parse", "--show-cdup"])?);
        let listed = |names: String| -> Vec<_> {
            names.split('\0').map(|name| crate::util::normalise(&top.join(name))).collect()
        };
        let untracked = listed(ask(&[
            "-C",
            &top.to_string_lossy(),
            "ls-files",
            "-z",
            "--others",
            "--exclude-standard",
        ])?);
        let mut lines: BTreeMap<_, _> =
            untracked.into_iter().map(|path| (path, vec![1..=usize::MAX])).collect();
        for path in listed(ask(&["diff", "-z", "--name-only", "--no-relative", base, "--"])?)
            .into_iter()
            .filter(|path| sources.files.contains_key(path))
        {
            let patch = ask(&[
                "diff",
                "-U0",
                "--inter-hunk-context=0",
                "--no-color",
                "--no-ext-diff",
                "--no-textconv",
                base,
                "--",
                &path.to_string_lossy(),
            ])?;
            lines.insert(path, patch.lines().filter_map(hunk).collect());
        }
        Ok(Self { lines })
    }

    /// Whether the function of this name at a place has changed.
    pub fn touches(&self, place: &Place, name: &str, sources: &Sources) -> bool {
        let own = sources
            .function(place, name)
            .map_or(place.line..=place.line, |spot| spot.lines.clone());
        self.lines
            .get(&place.file)
            .into_iter()
            .flatten()
            .any(|hunk| hunk.start() <= own.end() && own.start() <= hunk.end())
    }
}

/// A removal gives an empty range, from the line after it to the line before. That touches just a
/// function that has both.
fn hunk(line: &str) -> Option<RangeInclusive<usize>> {
    let new = line.strip_prefix("@@ ")?.split(' ').nth(1)?.strip_prefix('+')?;
    let (start, count) = new.split_once(',').unwrap_or((new, "1"));
    let (start, count): (usize, usize) = (start.parse().ok()?, count.parse().ok()?);
    Some(if count == 0 { start + 1..=start } else { start..=start + count - 1 })
}
