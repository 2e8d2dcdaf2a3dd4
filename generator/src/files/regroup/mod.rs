//! Moves the tests in files of formats 1 and 2 into files of format 3.
//!
//! A merged file is kept only if it has as many passing and ignored tests as its sources had, and
//! no more warnings. Otherwise its sources stay as they are.

mod census;
mod merge;
mod plan;

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::change::{self, FileChange};
use crate::error::Exit;
use crate::existing::{GeneratedFiles, RegressionCheck, Subjects};
use crate::util;
use census::{Census, Counts};
use plan::{Group, Planner, Staying};

#[derive(Default)]
pub struct Regrouping {
    pub changes: Vec<FileChange>,
    pub merged: Vec<MergedFile>,
    /// The old files that stay as they are, each with the reason.
    pub staying: Staying,
}

pub struct MergedFile {
    pub path: PathBuf,
    /// How many old files went into it.
    pub sources: usize,
    /// How many tests they had.
    pub tests: usize,
}

pub fn regroup(
    check: &RegressionCheck,
    subjects: &Subjects,
    on_disk: &GeneratedFiles,
) -> Result<Regrouping> {
    if on_disk.files.values().all(|file| !file.header.is_of_one_function()) {
        return Ok(Regrouping::default());
    }
    let programs = crate::existing::programs(check.project, check.unit, on_disk)?;
    let before = Census::take(check, on_disk, &programs)?;
    if let Some((file, failure)) = before.failures.first_key_value() {
        let help = "bring the tests up to date with `sbst generate --all`, and regroup them then";
        return Err(refusal("the generated tests do not pass", file, failure, help));
    }
    let planner = Planner { unit: check.unit, subjects, on_disk };
    let mut staying = planner.immovable();
    loop {
        let plan = planner.plan(&mut staying)?;
        if plan.groups.is_empty() {
            return Ok(Regrouping { staying, ..Regrouping::default() });
        }
        let after = Census::take(check, &plan.generated, &programs)?;
        let known = staying.len();
        for (path, group) in &plan.groups {
            let Some(flaw) = flaw(path, group, &before, &after) else { continue };
            let name = util::shown_path(path);
            let reason = format!("merged into {}, {flaw}", name.display());
            staying.extend(group.sources.iter().map(|source| (source.clone(), reason.clone())));
        }
        if staying.len() > known {
            continue;
        }
        if let Some((file, failure)) = after.failures.first_key_value() {
            let help = "make that file independent of the other generated ones";
            return Err(refusal("regrouping would break another file", file, failure, help));
        }
        let merged = plan.groups.into_iter().map(|(path, Group { sources, .. })| {
            let counts: Counts = sources.iter().map(|source| before.of(source)).sum();
            MergedFile { path, sources: sources.len(), tests: counts.passing + counts.ignored }
        });
        let revisions = plan.generated.revisions.clone();
        let changes = change::in_order(Vec::new(), revisions, &plan.generated)?;
        return Ok(Regrouping { changes, merged: merged.collect(), staying });
    }
}

/// How a merged file is worse than the files that it was made from.
fn flaw(path: &Path, group: &Group, before: &Census, after: &Census) -> Option<String> {
    // Beside a file that does not compile, no test of another is counted.
    if !after.failures.is_empty() {
        return after.failures.get(path).cloned();
    }
    let old: Counts = group.earlier_files().map(|file| before.of(file)).sum();
    let new = after.of(path);
    if (new.passing, new.ignored) != (old.passing, old.ignored) {
        return Some("not the same tests would run".into());
    }
    (new.warnings > old.warnings).then(|| "it would get a new warning from rustc".into())
}

fn refusal(problem: &str, file: &Path, failure: &str, help: &str) -> anyhow::Error {
    let place = util::shown_path(file);
    let message = format!("{problem}, so nothing was written\n  {}: {failure}", place.display());
    Exit::Regressions.because(util::printable_lines(&message), help)
}
