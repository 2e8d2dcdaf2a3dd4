//! `sbst check`: searches as `generate` does, and fails if the project's tests miss what it covers.

use anyhow::Result;

use super::conclusion;
use super::deliver::Generation;
use super::generate::{self, Effort};
use super::outputs::Outputs;
use super::print::print;
use crate::error::Exit;
use crate::model::{HOW_TO_REPORT, RunOutcome};
use crate::pipeline::Scope;
use crate::project::Project;
use crate::{report, util};

pub fn run(project: &Project, scope: &Scope, effort: Effort, outputs: &Outputs) -> Result<()> {
    outputs.check_paths()?;
    let effort = Effort { searches_mutants: false, ..effort };
    generate::find_tests(project, scope, effort, |Generation { outcome, .. }| {
        outputs.write_reports(&outcome, project, scope)?;
        conclusion::refuse_regressions(&outcome, scope.policy)?;
        conclusion::refuse_an_empty_stop(&outcome)?;
        print(|out| {
            conclusion::show_unless_idle(out, scope, &outcome, |out, outcome| {
                report::show_check(out, outcome, outputs.all_findings)
            })
        })?;
        refuse_gaps(&outcome, scope)?;
        outputs.meet_demands(&outcome, scope)
    })
}

/// Fails unless the run shows that the tests cover all that the search can.
fn refuse_gaps(outcome: &RunOutcome, scope: &Scope) -> Result<()> {
    let untested = outcome.untested().count();
    let is_blind =
        outcome.coverage().0 == 0 && (outcome.tests() == 0 || outcome.branches_not_run > 0);
    if untested > 0 {
        Err(Exit::Untested.because(
            format!("the tests miss {} that sbst can cover", util::counted(untested, "branch")),
            "run `sbst generate --gaps` with the same flags, and commit what it writes",
        ))
    } else if !outcome.internal_errors.is_empty() {
        Err(Exit::Error
            .because("an internal error kept some code from being checked", HOW_TO_REPORT))
    } else if outcome.unfinished.may_hide_a_gap() {
        Err(Exit::Error.because("there was no time to check everything", conclusion::MORE_TIME))
    } else if is_blind && !scope.may_be_empty() {
        Err(Exit::NoTests.because("nothing could be tested", conclusion::why_nothing(outcome)))
    } else if outcome.branches_not_run > 0 {
        let branches = util::counted(outcome.branches_not_run, "branch");
        Err(Exit::Untested.because(
            format!("no test that `cargo test` runs takes {branches}"),
            "change the setting that the notes name, or exclude those functions in sbst.toml",
        ))
    } else {
        Ok(())
    }
}
