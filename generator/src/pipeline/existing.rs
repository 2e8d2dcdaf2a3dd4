//! The first half of the work on one crate: the tests that it has.

use anyhow::Result;
use sbst_search::TargetId;

use super::extend::Run;
use super::{Effort, Instrumented, Scope};
use crate::kept::{RegressionCheck, Successors, Traced, Tracer};
use crate::project::{Invocation, Project, Tests};
use crate::report::{Progress, Report};
use crate::shelf::{self, GeneratedFile, GeneratedFiles};
use crate::suite::{Known, KnownFailure, Target};
use crate::util;

/// The generated tests, once they all pass, and how to compile them.
pub struct Audited {
    pub generated: GeneratedFiles,
    programs: Vec<Invocation>,
}

fn is_for(target: &Target, label: &str) -> bool {
    util::printable(&target.entry.label()) == label
}

impl Instrumented<'_> {
    fn check<'k>(&'k self, project: &'k Project, effort: &Effort) -> RegressionCheck<'k> {
        let (masked, jobs) = (self.build.masked.as_ref(), effort.jobs.get());
        RegressionCheck { project, unit: self.unit, setup: &self.setup, masked, jobs }
    }

    pub(super) fn audit(
        &self,
        project: &Project,
        scope: &Scope,
        effort: &Effort,
        progress: &Progress,
        report: &mut Report,
    ) -> Result<Audited> {
        let (mut generated, targets, others) =
            (self.generated.clone(), self.targets(), self.callable(true));
        if scope.shard.is_some() {
            generated.foreign = generated
                .files
                .iter()
                .filter(|(_, file)| others.iter().any(|other| is_for(other, &file.label)))
                .map(|(path, _)| path.clone())
                .collect();
            generated.files.retain(|path, _| !generated.foreign.contains(path));
        }
        report.out_of_scope.extend(self.diff.iter().flat_map(|diff| diff.out_of_scope.clone()));
        let check = self.check(project, effort);
        let successors = Successors::new(
            self.planner.catalogue,
            &self.inventory,
            targets.iter().chain(&others),
            self.generated,
        );
        if scope.policy.starts_afresh {
            report.notes.extend(check.start_afresh(&mut generated, |file| {
                let is_called = targets
                    .iter()
                    .any(|target| is_for(target, &file.label) && self.is_in_focus(target.entry));
                (is_called || (self.plan.is_whole && successors.is_gone(&file.label)))
                    && shelf::has_gate_of(&file.original, self.unit)
            })?);
        }
        progress.stage("running the tests that are there");
        let programs = check.programs(&generated)?;
        let is_named =
            |file: &GeneratedFile| targets.iter().any(|target| is_for(target, &file.label));
        let accepts = |file: &GeneratedFile| {
            scope.policy.accepts_changes && (scope.selection.targets.is_empty() || is_named(file))
        };
        report.regressions.extend(check.audit(&mut generated, &programs, &accepts, &successors)?);
        Ok(Audited { generated, programs })
    }

    pub(super) fn tracer<'t>(&'t self, run: &'t Run, generated: &'t GeneratedFiles) -> Tracer<'t> {
        Tracer {
            check: self.check(run.project, &run.effort),
            generated,
            build: &self.build,
            texts: &self.build.texts,
            runtime: &self.runtime,
            inventory: &self.inventory,
        }
    }

    /// One of the user's own test programs that cannot take probes counts for nothing.
    pub(super) fn trace(
        &self,
        run: &Run,
        Audited { generated, programs }: &Audited,
        report: &mut Report,
    ) -> Result<Vec<Traced>> {
        let (tracer, all) = (self.tracer(run, generated), run.scope.policy.counts_all_tests);
        let mut traced = Vec::new();
        for program in programs {
            traced.extend(tracer.trace(program, all)?);
        }
        let mut own = if all { run.project.tests(self.unit, Tests::All)? } else { Vec::new() };
        own.retain(|one| {
            programs.iter().all(|other| other.resolve(&other.root) != one.resolve(&one.root))
        });
        for program in own {
            match tracer.trace(&program, true) {
                Ok(tests) => traced.extend(tests),
                Err(error) => report.notes.push(format!("{error:#}; they are not counted")),
            }
        }
        Ok(traced)
    }

    pub(super) fn known(
        &self,
        traced: &[Traced],
        generated: &GeneratedFiles,
        targets: &[Target],
        run: &Run,
    ) -> Known {
        let target = |test: &Traced| {
            let label = &generated.files.get(test.file.as_ref()?)?.label;
            targets.iter().position(|target| is_for(target, label)).map(TargetId)
        };
        // A reproduction that passes now shows nothing any more.
        let shows_a_failure =
            |test: &&Traced| if test.passes { test.panic.is_some() } else { test.reason.is_some() };
        let failing = traced.iter().filter(shows_a_failure);
        // A test that was moved to another file is still known by its name.
        let is_about = |test: &Traced, target: &Target| {
            target
                .entry
                .probes
                .first()
                .is_some_and(|&own| test.covered.contains(&self.inventory.graph.entry(own)))
                && test.path.contains(&format!("::{}_", target.function.name))
        };
        let moved = (0..targets.len())
            .filter(|&at| traced.iter().any(|test| is_about(test, &targets[at])))
            .map(TargetId);
        let unchanged = self.inventory.entries.iter().filter(|entry| !self.is_in_focus(entry));
        Known {
            covered: traced.iter().flat_map(|test| test.covered.iter().copied()).collect(),
            infected: traced.iter().flat_map(|test| test.infected.iter().copied()).collect(),
            out_of_scope: unchanged
                .flat_map(|entry| &entry.probes)
                .flat_map(|&function| self.inventory.graph.goals(function))
                .collect(),
            served: match run.scope.policy.counts_all_tests {
                true => (0..targets.len()).map(TargetId).collect(),
                false => traced.iter().filter_map(target).chain(moved).collect(),
            },
            failures: failing
                .map(|test| KnownFailure {
                    test: test.path.clone(),
                    target: target(test),
                    place: test.panic.as_ref().and_then(|panic| panic.place.clone()),
                    reason: test.reason.clone(),
                })
                .collect(),
        }
    }
}
