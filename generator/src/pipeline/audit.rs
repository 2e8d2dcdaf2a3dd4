//! Runs the generated tests that a project has, and works out what has to change in them.

use std::time::Instant;

use anyhow::Result;

use super::Pipeline;
use super::scope::Scope;
use super::select::Selected;
use crate::existing::{self, GeneratedFile, GeneratedFiles, RegressionCheck, Successors};
use crate::instrument::ProbedCrate;
use crate::model::{Preparation, Regression, Target};
use crate::project::Invocation;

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
        if shard.is_some() {
            generated.leave_to_other_shards(|file| {
                others.iter().any(|other| other.has_label(&file.label))
            });
        }
        let check = self.regression_check(probed);
        let successors = Successors::new(
            probed.planner.catalogue,
            &probed.inventory,
            targets.iter().chain(&others),
            on_disk,
        );
        let is_restarted = |file: &GeneratedFile| {
            let is_called =
                |target: &Target| target.has_label(&file.label) && probed.is_in_focus(target.entry);
            (targets.iter().any(is_called)
                || (probed.plan.is_whole && successors.is_gone(&file.label)))
                && existing::has_gate_of(&file.original, probed.unit)
        };
        let notes = match policy.starts_afresh {
            true => check.start_afresh(&mut generated, is_restarted)?,
            false => Vec::new(),
        };
        let programs = check.programs(&generated)?;
        let is_accepted = |file: &GeneratedFile| {
            let is_named = targets.iter().any(|target| target.has_label(&file.label));
            policy.accepts_changes && (selection.targets.is_empty() || is_named)
        };
        let regressions = check.audit(&mut generated, &programs, &is_accepted, &successors)?;
        Ok(CrateAudit { tests: AuditedTests { generated, programs }, regressions, notes })
    }
}
