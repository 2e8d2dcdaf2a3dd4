//! Runs the generated tests that a project has, and works out what has to change in them.

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::Result;

use super::Pipeline;
use super::scope::Scope;
use super::select::Selected;
use crate::existing::{
    self, Contents, ExistingTests, GeneratedFile, GeneratedFiles, RegressionCheck, Subjects,
    Successors,
};
use crate::instrument::ProbedCrate;
use crate::model::{Preparation, Regression, Suite, Target};
use crate::project::{self, Invocation, Unit};

/// A crate's generated tests as they will be once they all pass.
pub struct AuditedTests {
    pub generated: GeneratedFiles,
    /// How to compile each program that has some of them.
    pub programs: Vec<Invocation>,
}

/// What came of the audit of one crate.
struct CrateAudit {
    tests: AuditedTests,
    regressions: Vec<Regression>,
    notes: Vec<String>,
}

impl Pipeline<'_> {
    /// Returns the tests of each crate, and all that a report says of the stages so far.
    pub fn audit(
        &self,
        selected: &Selected,
        probed: &[ProbedCrate],
    ) -> Result<(Vec<AuditedTests>, Preparation)> {
        let mut tests = Vec::new();
        let mut preparation = Preparation {
            internal_errors: selected.internal_errors.clone(),
            ..Preparation::default()
        };
        preparation.seconds.build = self.project.opened.elapsed().as_secs_f64();
        let started = Instant::now();
        for (selected, probed) in selected.crates.iter().zip(probed) {
            let audit = self.audit_crate(probed, &selected.parsed.generated)?;
            tests.push(audit.tests);
            preparation.regressions.extend(audit.regressions);
            preparation.notes.extend(audit.notes);
            preparation
                .out_of_scope
                .extend(probed.diff.iter().flat_map(|diff| diff.out_of_scope.clone()));
            preparation.internal_errors.extend_from_slice(&probed.plan.internal_errors);
        }
        preparation.seconds.verify = started.elapsed().as_secs_f64();
        Ok((tests, preparation))
    }

    /// With `--accept`, the generated files without the reproductions whose findings are excused.
    pub(super) fn remove_excused(
        &self,
        probed: &ProbedCrate,
        existing: &ExistingTests,
        suite: &mut Suite,
    ) -> Result<Option<GeneratedFiles>> {
        let Scope { policy, shard, .. } = self.scope;
        if !policy.accepts_changes
            || policy.starts_afresh
            || shard.is_some()
            || suite.excused.is_empty()
        {
            return Ok(None);
        }
        let mut generated = existing.generated.clone();
        let excused = existing.traced.iter().filter(|it| suite.excused.contains(&it.path));
        let excused = excused.filter_map(|it| Some((it.file.as_deref()?, it.path.as_str())));
        suite.removed = self.regression_check(probed).remove_tests(&mut generated, excused)?;
        suite.excused.retain(|path| !suite.removed.contains(path));
        // The audit takes out the imports that only those tests have used.
        Ok(Some(self.audit_crate(probed, &generated)?.tests.generated))
    }

    pub(super) fn regression_check<'c>(&'c self, probed: &'c ProbedCrate) -> RegressionCheck<'c> {
        RegressionCheck {
            project: self.project,
            unit: probed.unit,
            setup: &probed.setup,
            masked: probed.build.masked.as_ref(),
            jobs: self.scope.jobs.get(),
        }
    }

    fn audit_crate(&self, probed: &ProbedCrate, on_disk: &GeneratedFiles) -> Result<CrateAudit> {
        self.progress.stage("running the tests that are there");
        let Scope { selection, policy, shard, .. } = self.scope;
        let targets = probed.targets();
        let others = probed.excluded_targets();
        let mut generated = on_disk.clone();
        let subjects = Subjects::of(probed.planner.catalogue);
        if shard.is_some() {
            leave_to_other_shards(&mut generated, probed.unit, &subjects, &targets, &others);
        }
        let check = self.regression_check(probed);
        // A file may have a function of another shard, which only the file's shard can change.
        let everyone = || targets.iter().chain(others.iter().filter(|_| shard.is_some()));
        let successors = Successors::new(
            &subjects,
            probed.planner.catalogue,
            &probed.inventory,
            targets.iter().chain(&others),
            on_disk,
        );
        let in_focus = everyone().filter(|target| probed.is_in_focus(target.entry));
        let in_focus: BTreeSet<_> = in_focus.map(Target::label).collect();
        let is_restarted = |function: &str| {
            in_focus.contains(function) || (probed.plan.is_whole && successors.is_gone(function))
        };
        let notes = match policy.starts_afresh {
            true => check.start_afresh(&mut generated, is_restarted)?,
            false => Vec::new(),
        };
        let programs = existing::programs(self.project, probed.unit, &generated)?;
        let named: BTreeSet<_> = everyone().map(Target::label).collect();
        let is_accepted = |function: &str| {
            policy.accepts_changes && (selection.targets.is_empty() || named.contains(function))
        };
        let regressions = check.audit(&mut generated, &programs, &is_accepted, &successors)?;
        Ok(CrateAudit { tests: AuditedTests { generated, programs }, regressions, notes })
    }
}

/// Sets aside the files that have tests of the `others`, and are for none of the `own` targets.
fn leave_to_other_shards(
    generated: &mut GeneratedFiles,
    unit: &Unit,
    subjects: &Subjects,
    own: &[Target],
    others: &[Target],
) {
    let subject = |it: &Target| (it.module.is_none(), subjects.subject(&it.label()).label());
    let own_subjects: BTreeSet<_> = own.iter().map(subject).collect();
    let [own, others] =
        [own, others].map(|targets| targets.iter().map(Target::label).collect::<BTreeSet<_>>());
    let api_index = project::api_index(unit);
    generated.leave_to_other_shards(|GeneratedFile { header, index, original }| {
        let contents = Contents::of(original);
        let has_any = |labels: &BTreeSet<_>| contents.functions().any(|it| labels.contains(it));
        let is_of_own_subject = !header.is_of_one_function()
            && own_subjects.contains(&(*index == api_index, header.label.clone()));
        has_any(&others) && !has_any(&own) && !is_of_own_subject
    });
}
