//! The end of `generate` and `explore`: writes the new tests, and shows what was found.

use std::io::{self, Write};

use anyhow::Result;

use super::conclusion;
use super::outputs::Outputs;
use super::print::print;
use crate::error::Exit;
use crate::files::{self, FileChange};
use crate::model::RunOutcome;
use crate::pipeline::Scope;
use crate::project::Project;
use crate::{report, util};

/// A run's outcome, and the changes that would write its tests.
pub struct Generation {
    pub outcome: RunOutcome,
    pub changes: Vec<FileChange>,
}

/// What becomes of the tests and of the outcome.
pub struct Delivery<'a> {
    /// Whether the files are printed instead of written.
    pub is_dry_run: bool,
    pub outputs: &'a Outputs,
}

impl Delivery<'_> {
    /// Writes the tests and the reports, shows the outcome, and fails if the run fell short.
    pub(super) fn deliver(
        &self,
        project: &Project,
        scope: &Scope,
        Generation { outcome, changes }: &Generation,
    ) -> Result<()> {
        write_or_show(changes, project, self.is_dry_run)?;
        self.outputs.write_reports(outcome, project, scope)?;
        conclusion::refuse_regressions(outcome, scope.policy)?;
        conclusion::refuse_an_empty_stop(outcome)?;
        let show = |out: &mut dyn Write| {
            report::show_regressions(out, &outcome.regressions)?;
            report::show_recorded(out, &outcome.recorded_anew)?;
            conclusion::show_unless_idle(out, scope, outcome, |out, outcome| {
                let (details, all_findings) =
                    (self.outputs.reports.details, self.outputs.all_findings);
                match details || all_findings || outcome.exploration.is_some() {
                    true => report::show_report(out, outcome, all_findings),
                    false => report::show_summary(out, outcome),
                }
            })
        };
        match self.is_dry_run {
            true => show(&mut anstream::stderr())?,
            false => print(show)?,
        }
        if outcome.tests() + outcome.coverage().0 == 0 && !scope.may_be_empty() {
            return Err(
                Exit::NoTests.because("no tests were generated", conclusion::why_nothing(outcome))
            );
        }
        self.outputs.meet_demands(outcome, scope)
    }
}

/// Makes the changes, or in a dry run prints them.
pub fn write_or_show(changes: &[FileChange], project: &Project, is_dry_run: bool) -> Result<()> {
    if is_dry_run {
        return print(|out| changes.iter().try_for_each(|change| show_change(out, change)));
    }
    let _turn = project.lock_for_writing()?;
    let folder = project.backup_folder();
    let replaced = files::back_up(changes, &project.root, &folder)?;
    files::apply(changes)?;
    if replaced > 0 {
        anstream::eprintln!(
            "note: {} has the earlier text of {}",
            util::shown_path(&folder).display(),
            util::counted(replaced, "file")
        );
    }
    Ok(())
}

fn show_change(out: &mut dyn Write, change: &FileChange) -> io::Result<()> {
    let path = util::shown_path(&change.path);
    match &change.text {
        _ if change.is_noop() => Ok(()),
        Some(text) => writeln!(out, "// ==> {}\n{text}", path.display()),
        None => writeln!(out, "// ==> {} is removed\n", path.display()),
    }
}
